// Opens a model and the files that it names, and records every path that was consulted on the way.
#include "formats/gltf_internal.h"
#include "formats/uri.h"
#include "os/lost_pages.h"

namespace vt {

constexpr usize LONGEST_PATH = 4096;

// The messages of os/file.h start with the path, which the callers here give in their own way. Returns false.
static bool drop_path(Error* error, Str path) {
    if (!error || !str_starts_with(error->message, path)) return false;
    const Str rest = str_sub(error->message, path.count);
    return str_starts_with(rest, ": ") && fail(error, error->code, "%s", rest.data + 2);
}

// A path that leads nowhere is judged by the nearest folder on its way that exists.
static bool is_within_root(const GltfFiles& files, Str path) {
    if (!files.root.data) return true;
    Scratch scratch;
    Str real;
    while (!path_real(scratch, path.data, &real, nullptr)) {
        const Str folder = str_copy(scratch, path_dirname(path));
        if (!folder.data || folder.count >= path.count) return false;
        path = folder;
    }
    return path_is_inside(real, files.root);
}

// The path to open: with a root, the one without links, which must lie inside it. The message does not tell whether
// one outside it exists.
static bool confine(const GltfFiles& files, Arena* arena, Str* path, Error* error) {
    if (!files.root.data) return true;
    Str real;
    const bool exists = path_real(arena, path->data, &real, error);
    if (exists ? !path_is_inside(real, files.root) : !is_within_root(files, *path))
        return fail(error, ErrorCode::Io, "lies outside the root folder");
    if (!exists) return drop_path(error, *path);
    *path = real;
    return true;
}

static bool map_watched(const char* path, Mapping mapping, MappedFile* file, Error* error) {
    if (!file_map(path, file, error, mapping)) return false;
    if (mapping == Mapping::Copy || lost_pages_watch(file->bytes)) return true;
    file_unmap(file);
    return file_map(path, file, error, Mapping::Copy);
}

static bool map_once(GltfFiles* files, Str path, MappedFile* file, Error* error) {
    Scratch scratch;
    FileStamp stamp;
    if (!confine(*files, scratch, &path, error)) return false;
    if (!file_stamp(path.data, &stamp, error)) return drop_path(error, path);
    const u64 key = hash_bytes(bytes_of(stamp));
    if (const u32* place = map_find(&files->by_stamp, key); place && files->mapped[*place].stamp == stamp) {
        *file = files->mapped[*place];
        return true;
    }
    const u64 copied = files->mapping == Mapping::Copy ? stamp.size : 0;
    if (copied > files->copy_room)
        return fail(error, ErrorCode::Unsupported, "a copy of the model's files would pass the limit on decoded size");
    files->copy_room -= copied;
    if (!array_reserve(&files->mapped, files->mapped.count + 1)) return fail_memory(error);
    if (!map_watched(path.data, files->mapping, file, error)) return drop_path(error, path);
    files->mapped.data[files->mapped.count++] = *file;
    return map_insert(&files->by_stamp, key, u32(files->mapped.count - 1)) || fail_memory(error);
}

static bool record(Gltf* gltf, Str path, const MappedFile* file, Error* error) {
    const GltfFile entry = {str_copy(&gltf->arena, path), file != nullptr, file ? file->stamp : FileStamp{}};
    return (entry.path.data && array_push(&gltf->files->consulted, entry)) || fail_memory(error);
}

static bool map_and_record(Gltf* gltf, Str path, Bytes* bytes, Error* error) {
    MappedFile file = {};
    const bool mapped = map_once(gltf->files, path, &file, error);
    *bytes = file.bytes;
    return record(gltf, path, mapped ? &file : nullptr, error) && mapped;
}

// Other spellings of a path

// The text with each character changed; terminated, and null when memory runs out.
template <typename Change>
static Str changed(Arena* arena, Str text, Change change) {
    char* copy = arena_push<char>(arena, text.count + 1);
    for (usize i = 0; copy && i < text.count; i++) copy[i] = change(text[i]);
    return {copy, copy ? text.count : 0};
}

static Str spelling_key(Arena* arena, Str folder, Str name) {
    const Str lower = changed(arena, name, ascii_lower);
    return lower.data ? str_format(arena, "%s/%s", folder.data, lower.data) : Str{};
}

// Lists each folder once, however many names are looked for in it. It has no links. False when memory runs out.
static bool learn_spellings(Gltf* gltf, Arena* scratch, Str folder) {
    GltfFiles* files = gltf->files;
    const Str mark = spelling_key(scratch, folder, "");
    if (!mark.data) return false;
    if (map_find(&files->spellings, mark)) return true;
    Slice<FolderEntry> entries = {};
    if (!is_within_root(*files, folder) || !folder_list(&gltf->arena, folder.data, &entries, nullptr)) entries = {};
    for (usize i = 0; i <= entries.count; i++) {
        const Str name = i < entries.count ? entries[i].name : "";
        const Str key = spelling_key(&gltf->arena, folder, name);
        if (!key.data || !map_insert(&files->spellings, key, name)) return false;
    }
    return true;
}

// Follows the path a name at a time, taking one that differs in letter case where the exact one is missing. Null when
// memory runs out.
static Str respell(Gltf* gltf, Arena* scratch, Str name) {
    Str path = path_is_absolute(name) ? "/" : gltf->files->folder;
    while (name.count && path.data) {
        const Str folder = path, step = str_split(&name, '/');
        path = path_join(scratch, folder, step);
        if (!path.data || file_kind(path.data) != FileKind::Missing) continue;
        Str real;
        if (Error cause; !path_real(scratch, folder.data, &real, &cause)) {
            if (cause.code == ErrorCode::OutOfMemory) return {};
            real = "";
        }
        const Str key = spelling_key(scratch, real, step);
        if (!key.data || !learn_spellings(gltf, scratch, real)) return {};
        const Str* spelling = map_find(&gltf->files->spellings, key);
        if (!spelling) return name.count ? str_format(scratch, "%s/%.*s", path.data, VT_STR_ARGS(name)) : path;
        path = path_join(scratch, folder, *spelling);
    }
    return path;
}

namespace {

struct Located {
    Str path;
    const char* lapse; // what had to be forgiven to find it, or null
};

} // namespace

// Tries the spellings that a URI may stand for, the right one first. If none exists, the result is that one.
static bool locate(Gltf* gltf, Arena* scratch, Str literal, Located* located, Error* error) {
    char* buffer = arena_push_uninit<char>(scratch, literal.count);
    if (!buffer) return fail_memory(error);
    const Str decoded = {buffer, uri_percent_decode(literal, buffer)};
    if (str_find(decoded, '\0') != NOT_FOUND) return fail(error, ErrorCode::Format, "has a zero byte in it");
    const auto with_slashes = [&](Str name) {
        return changed(scratch, name, [](char c) { return c == '\\' ? '/' : c; });
    };
    const struct {
        Str name;
        bool any_case;
        const char* lapse;
    } attempts[] = {
        {decoded, false, nullptr},
        {literal, false, "has a '%' that is not percent-encoded"},
        {with_slashes(decoded), false, "has backslashes in place of '/'"},
        {with_slashes(literal), false, "has backslashes in place of '/'"},
        {with_slashes(decoded), true, "differs from the file's name in letter case"},
        {with_slashes(literal), true, "differs from the file's name in letter case"},
    };
    *located = {};
    for (const auto& attempt : attempts) {
        if (!attempt.name.data) return fail_memory(error);
        const Str path = attempt.any_case ? respell(gltf, scratch, attempt.name)
                                          : path_join(scratch, gltf->files->folder, attempt.name);
        if (!path.data) return fail_memory(error);
        const bool exists = file_kind(path.data) != FileKind::Missing;
        if (exists || !located->path.data) *located = {path, attempt.lapse};
        if (exists) break;
        if (!record(gltf, path, nullptr, error)) return false;
    }
    return true;
}

// The path within a URI that has no scheme, or the file scheme and no host.
static bool local_path(Str uri, Str* path, Error* error) {
    *path = uri;
    if (uri.count > LONGEST_PATH) return fail(error, ErrorCode::Format, "is too long for a path");
    const Str scheme = uri_scheme(uri);
    if (scheme.count) *path = str_sub(uri, scheme.count + 1);
    const bool has_host = str_starts_with(*path, "//") && !str_starts_with(*path, "///");
    if (!has_host && (scheme.count == 0 || str_equal_ignore_case(scheme, "file"))) return true;
    // Without a host, what looks like a scheme may be the start of a file's name.
    *path = uri;
    return !has_host || fail(error, ErrorCode::Unsupported, "is not a local file, and nothing is fetched");
}

// Maps the file that /table/index/uri names. Sets *warning, or leaves it alone.
static bool open_uri(Gltf* gltf, const char* table, u32 index, Str uri, Bytes* bytes, Str* warning, Error* error) {
    Scratch scratch;
    Str name;
    Located located = {};
    const bool opened = (gltf->files->folder.data ||
                         fail(error, ErrorCode::InvalidArgument, "a model in memory has no folder to look in")) &&
                        local_path(uri, &name, error) && locate(gltf, scratch, name, &located, error) &&
                        map_and_record(gltf, located.path, bytes, error) &&
                        (!gltf_is_lfs_pointer(*bytes) ||
                         fail(error, ErrorCode::Format, "is a Git LFS pointer; run `git lfs pull` to fetch it"));
    if (!opened) return error_prefix(error, "/%s/%u/uri: %s: ", table, index, gltf_quote(uri).text);
    if (!located.lapse) return true;
    *warning = str_format(&gltf->arena, "/%s/%u/uri: %s %s", table, index, gltf_quote(uri).text, located.lapse);
    return warning->data || fail_memory(error);
}

static bool open_buffer(Gltf* gltf, u32 index, Error* error) {
    const GltfBuffer& buffer = gltf->buffers[index];
    if (buffer.fallback || buffer.bytes.data) return true;
    Bytes bytes = {};
    Str warning = {};
    return open_uri(gltf, "buffers", index, buffer.uri, &bytes, &warning, error) &&
           (!warning.data || gltf_warn(gltf, error, "%s", warning.data)) && gltf_bind_buffer(gltf, index, bytes, error);
}

static bool find_folder(Gltf* gltf, const char* path, Str* absolute, Error* error) {
    Str here = "/";
    if (!path_is_absolute(path) && !path_real(&gltf->arena, ".", &here, error)) return false;
    *absolute = path_join(&gltf->arena, here, path);
    if (absolute->data) gltf->files->folder = str_copy(&gltf->arena, path_dirname(*absolute));
    return gltf->files->folder.data || fail_memory(error);
}

bool gltf_open(const char* path, const GltfOpenOptions& options, Gltf* gltf, Error* error) {
    GltfFiles* files = gltf_files(gltf, error);
    if (!files) return false;
    if (options.root && !path_real(&gltf->arena, options.root, &files->root, error))
        return error_prefix(error, "the root folder ");
    files->mapping = options.mapping;
    files->copy_room = limits_filled(options.limits).decoded_bytes;
    Bytes bytes = options.contents;
    Str absolute = {};
    if (path && !find_folder(gltf, path, &absolute, error)) return false;
    if (!bytes.data) {
        if (!map_and_record(gltf, absolute, &bytes, error)) return false;
        // All of a .gltf is about to be read; the binary chunk of a GLB is better faulted in by the threads that use
        // it.
        if (!str_starts_with(str_from_bytes(bytes), "glTF")) file_prefault(bytes);
    }
    if (!gltf_parse(bytes, gltf, error, options.limits)) return false;
    for (u32 i = 0; i < gltf->buffers.count; i++)
        if (!open_buffer(gltf, i, error)) return false;
    gltf_bind_views(gltf);
    return true;
}

// Images

static bool add_image_warning(Gltf* gltf, Str warning, Error* error) {
    Array<Str>& warnings = gltf->warnings;
    if (!array_push(&warnings, warning)) return fail_memory(error);
    usize at = warnings.count - 1;
    for (usize left = gltf->files->image_warnings++; left > 0 && str_compare(warnings[at - 1], warning) > 0;
         left--, at--)
        swap(warnings[at - 1], warnings[at]);
    if (gltf->files->image_warnings > GLTF_MAX_MESSAGES) {
        gltf->files->image_warnings--;
        warnings.count--;
    }
    return true;
}

static bool open_image(Gltf* gltf, u32 index, Bytes* bytes, Error* error) {
    const ScopedLock lock(&gltf->files->mutex);
    Str warning = {};
    return open_uri(gltf, "images", index, gltf->images[index].uri, bytes, &warning, error) &&
           (!warning.data || add_image_warning(gltf, warning, error));
}

static bool decode_image(Gltf* gltf, u32 index, Bytes* bytes, Error* error) {
    const Str uri = gltf->images[index].uri;
    mutex_lock(&gltf->files->mutex);
    u8* room = arena_push_uninit<u8>(&gltf->arena, uri_data_capacity(uri));
    mutex_unlock(&gltf->files->mutex);
    if (!room) return fail_memory(error);
    return uri_data_decode(uri, room, bytes, error) || error_prefix(error, "/images/%u/uri: ", index);
}

bool gltf_image_bytes(Gltf* gltf, u32 image, Bytes* bytes, Error* error) {
    const GltfImage& source = gltf->images[image];
    if (source.view != NONE) {
        *bytes = gltf->views[source.view].bytes;
        return bytes->data || fail(error, ErrorCode::Format, "/images/%u/bufferView: has no data", image);
    }
    if (source.uri.count == 0)
        return fail(error, ErrorCode::Format, "/images/%u: has neither uri nor bufferView", image);
    Bytes& known = gltf->files->images[image];
    *bytes = known;
    if (!known.data && !(uri_is_data(source.uri) ? decode_image : open_image)(gltf, image, bytes, error)) return false;
    known = *bytes;
    return true;
}

static bool add_named_file(Gltf* gltf, Str uri, Array<Str>* paths, Error* error) {
    Scratch scratch;
    Str name;
    Located located = {};
    Error cause;
    if (uri.count == 0 || uri_is_data(uri)) return true;
    if (!local_path(uri, &name, &cause) || !locate(gltf, scratch, name, &located, &cause))
        return cause.code != ErrorCode::OutOfMemory || fail_memory(error); // else it names no file
    if (!is_within_root(*gltf->files, located.path) || file_kind(located.path.data) == FileKind::Folder) return true;
    const Str path = str_copy(&gltf->arena, located.path);
    return (path.data && array_push(paths, path)) || fail_memory(error);
}

bool gltf_named_files(Gltf* gltf, Array<Str>* paths, Error* error) {
    if (!gltf->files || !gltf->files->folder.data) return true;
    for (const GltfBuffer& buffer : gltf->buffers)
        if (!add_named_file(gltf, buffer.uri, paths, error)) return false;
    for (const GltfImage& image : gltf->images)
        if (!add_named_file(gltf, image.uri, paths, error)) return false;
    return true;
}

bool gltf_files_held_still(const Gltf& gltf, Error* error) {
    if (!gltf.files) return true;
    for (const GltfFile& file : gltf.files->consulted) {
        if (!file.exists) continue;
        FileStamp now = {};
        const bool is_there = file_stamp(file.path.data, &now, nullptr) && now.inode == file.stamp.inode;
        // A mapped file that has lost its name may have been changed first, and can no longer be asked.
        if (is_there ? now.size != file.stamp.size || now.modified_ns != file.stamp.modified_ns
                     : gltf.files->mapping == Mapping::InPlace)
            return fail(error, ErrorCode::Io, "%s changed while it was being read", file.path.data);
    }
    for (const MappedFile& file : gltf.files->mapped)
        if (lost_pages_found(file.bytes))
            return fail(error, ErrorCode::Io, "a part of one of its files could not be read");
    return true;
}

bool gltf_consulted_files(Gltf* gltf, Slice<const GltfFile>* files, Error* error) {
    *files = {};
    if (!gltf->files || gltf->files->consulted.count == 0) return true;
    const Array<GltfFile>& consulted = gltf->files->consulted;
    GltfFile* list = arena_copy(&gltf->arena, consulted.data, consulted.count);
    if (!list) return fail_memory(error);
    sort(list + 1, consulted.count - 1,
         [](const GltfFile& a, const GltfFile& b) { return str_compare(a.path, b.path) < 0; });
    // A file that changed between two looks stays twice, so that no cache entry is ever valid for it.
    usize count = 1;
    for (usize i = 1; i < consulted.count; i++)
        if (list[i].path != list[count - 1].path || list[i].stamp != list[count - 1].stamp) list[count++] = list[i];
    *files = {list, count};
    return true;
}

} // namespace vt
