#include "gpu/manifests.h"

#include "formats/json.h"
#include "os/file.h"
#include "os/library.h"

#include <fnmatch.h>

namespace vt {
namespace {

struct KnownDriver {
    const char* prefix; // of the manifest's name
    DriverKind kind;
    Vendor vendor;
};

constexpr KnownDriver KNOWN_DRIVERS[] = {
    {"nvidia", DriverKind::Other, Vendor::Nvidia},
    {"amd", DriverKind::Other, Vendor::Amd},
    {"lvp", DriverKind::Software},
    {"vk_swiftshader", DriverKind::Software},
    {"radeon", DriverKind::Mesa, Vendor::Amd},
    {"intel", DriverKind::Mesa, Vendor::Intel},
    {"nouveau", DriverKind::Mesa}, // without its vendor, for it cannot stand in for NVIDIA's own
    {"asahi", DriverKind::Mesa},
    {"broadcom", DriverKind::Mesa},
    {"dzn", DriverKind::Mesa},
    {"freedreno", DriverKind::Mesa},
    {"gfxstream", DriverKind::Mesa},
    {"panfrost", DriverKind::Mesa},
    {"powervr", DriverKind::Mesa},
    {"virtio", DriverKind::Mesa}};

constexpr const char* NAMES_OF_32_BIT[] = {".i386.", ".i586.", ".i686.", ".armv7l.", ".armv8l.", "icd32."};

// Where drivers are put, with "vulkan/icd.d" to follow.
constexpr const char* USUAL_PLACES[] = {"/etc",
                                        "/usr/local/share",
                                        "/usr/share",
                                        "/usr/local/nvidia/share",
                                        "/usr/local/nvidia/etc",
                                        "/run/opengl-driver/share"};

struct Finder {
    Arena* arena;
    const Host& host;
    ManifestSearch search;
    bool is_searched;
};

bool parse(Arena* arena, Str text, Manifest* manifest, Error* error) {
    Str format = {}, version = {}, library = {}, bits = {};
    JsonReader json = json_begin(text, arena, error);
    for (Str key : json_object(&json)) {
        if (key == "file_format_version")
            json_read(&json, &format);
        else if (key != "ICD")
            json_skip(&json);
        else
            for (Str member : json_object(&json)) {
                if (member == "library_path")
                    json_read(&json, &library);
                else if (member == "api_version")
                    json_read(&json, &version);
                else if (member == "library_arch")
                    json_read(&json, &bits);
                else
                    json_skip(&json);
            }
    }
    if (!json_end(&json)) return false;
    const char* missing = !library.count   ? "/ICD/library_path"
                          : !version.count ? "/ICD/api_version"
                          : !format.count  ? "/file_format_version"
                                           : nullptr;
    if (missing) return fail(error, ErrorCode::Format, "%s is missing", missing);
    manifest->is_32_bit |= bits == "32";
    const bool is_bare_name = str_find(library, '/') == NOT_FOUND;
    manifest->library =
        (is_bare_name ? str_copy(arena, library) : path_join(arena, path_dirname(manifest->path), library)).data;
    return manifest->library || fail_memory(error);
}

void read_manifest(Arena* arena, Manifest* manifest) {
    Bytes bytes;
    Error error;
    if (file_read(arena, manifest->path, &bytes, &error)) {
        if (parse(arena, str_from_bytes(bytes), manifest, &error)) return;
        error_prefix(&error, "%s: not a valid driver manifest: ", manifest->path);
    }
    const char* fault = str_copy(arena, error.message).data;
    manifest->fault = fault ? fault : manifest->path;
}

bool matches_any(Arena* arena, Str patterns, const char* name) {
    while (patterns.count) {
        const char* pattern = str_copy(arena, str_split(&patterns, ',')).data;
        if (pattern && fnmatch(pattern, name, FNM_CASEFOLD) == 0) return true;
    }
    return false;
}

const char* filter_against(const Finder& finder, const char* name) {
    constexpr const char *SELECT = "VK_LOADER_DRIVERS_SELECT", *DISABLE = "VK_LOADER_DRIVERS_DISABLE";
    const Str selected = host_variable(finder.host, SELECT);
    if (selected.count) return matches_any(finder.arena, selected, name) ? nullptr : SELECT;
    return matches_any(finder.arena, host_variable(finder.host, DISABLE), name) ? DISABLE : nullptr;
}

void add_file(Finder* finder, const char* path, const char* named_by) {
    if (!path) return;
    for (const Manifest& known : finder->search.manifests)
        if (str_equal(known.path, path)) return;
    const char* name = path_basename(path).data;
    Manifest manifest = {path, named_by, filter_against(*finder, name), finder->is_searched};
    for (const KnownDriver& driver : KNOWN_DRIVERS) {
        if (!str_starts_with(name, driver.prefix)) continue;
        manifest.kind = driver.kind;
        manifest.vendor = driver.vendor;
    }
    for (const char* part : NAMES_OF_32_BIT) manifest.is_32_bit |= str_find(name, part) != NOT_FOUND;
    read_manifest(finder->arena, &manifest);
    if (str_find(manifest.library, "_nvidia.so") != NOT_FOUND) manifest.vendor = Vendor::Nvidia;
    (void)array_push(&finder->search.manifests, manifest);
}

void add_folder(Finder* finder, const char* folder) {
    if (!folder || (finder->is_searched && !array_push(&finder->search.folders, folder))) return;
    Slice<FolderEntry> entries;
    if (!folder_list(finder->arena, folder, &entries, nullptr)) return;
    for (const FolderEntry& entry : entries)
        if (str_ends_with(entry.name, ".json"))
            add_file(finder, path_join(finder->arena, folder, entry.name).data, nullptr);
}

// Of files and folders.
void add_list(Finder* finder, const char* variable) {
    for (Str rest = host_variable(finder->host, variable); rest.count;) {
        const Str path = str_copy(finder->arena, str_split(&rest, ':'));
        if (!path.count) continue;
        if (file_kind(path.data) == FileKind::Folder)
            add_folder(finder, path.data);
        else
            add_file(finder, path.data, variable);
    }
}

void add_places(Finder* finder, const char* prefix, Str places) {
    while (places.count) {
        Str place = str_split(&places, ':');
        if (!place.count) continue;
        if (str_ends_with(place, "/")) place.count--;
        add_folder(finder, str_format(finder->arena, "%s%.*s/vulkan/icd.d", prefix, VT_STR_ARGS(place)).data);
    }
}

// The variable's places, or else the defaults under `prefix`.
void add_xdg(Finder* finder, const char* variable, const char* prefix, Str defaults) {
    const Str places = host_variable(finder->host, variable);
    if (places.count)
        add_places(finder, "", places);
    else if (prefix)
        add_places(finder, prefix, defaults);
}

void add_usual_search(Finder* finder) {
    const char *home = host_variable(finder->host, "HOME"), *root = finder->host.root;
    add_list(finder, "VK_ADD_DRIVER_FILES");
    add_xdg(finder, "XDG_CONFIG_HOME", home, "/.config");
    add_xdg(finder, "XDG_CONFIG_DIRS", root, "/etc/xdg");
    add_places(finder, root, "/etc");
    add_xdg(finder, "XDG_DATA_HOME", home, "/.local/share");
    add_xdg(finder, "XDG_DATA_DIRS", root, "/usr/local/share:/usr/share");
}

} // namespace

ManifestSearch manifests_find(Arena* arena, const Host& host) {
    constexpr const char* REPLACEMENTS[] = {"VK_DRIVER_FILES", "VK_ICD_FILENAMES"};
    Finder finder = {arena, host, {}, true};
    for (const char* variable : REPLACEMENTS)
        if (!finder.search.replaced_by && host_variable(host, variable)) finder.search.replaced_by = variable;
    if (finder.search.replaced_by)
        add_list(&finder, finder.search.replaced_by);
    else
        add_usual_search(&finder);
    finder.is_searched = false;
    for (const char* place : USUAL_PLACES) add_places(&finder, host.root, place);
    return finder.search;
}

void manifests_free(ManifestSearch* search) {
    array_free(&search->manifests);
    array_free(&search->folders);
}

bool manifest_try_library(const Manifest& manifest, Error* error) {
    constexpr const char* ENTRY_POINTS[] = {"vk_icdGetInstanceProcAddr", "vk_icdNegotiateLoaderICDInterfaceVersion",
                                            "vkGetInstanceProcAddr"};
    Library library;
    if (!library_open(&library, manifest.library, error)) return false;
    defer { library_close(&library); };
    for (const char* name : ENTRY_POINTS)
        if (library_find(library, name, nullptr)) return true;
    return fail(error, ErrorCode::Unsupported, "%s is not a Vulkan driver: it has no %s", manifest.library,
                ENTRY_POINTS[0]);
}

} // namespace vt
