#include "gpu/diagnosis.h"

#include "gpu/manifests.h"

#include <errno.h>

namespace vt {
namespace {

struct Diagnosis {
    Arena* arena;
    const Host& host;
    const Instance& instance;
    ManifestSearch search;
    Str text;
};

// What became of one vendor's manifests.
struct Drivers {
    bool any_found;
    const Manifest* loadable; // wherever it lies
};

VT_PRINTF(2, 3) void say(Diagnosis* diagnosis, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const Str line = str_format_list(diagnosis->arena, format, arguments);
    va_end(arguments);
    const Str text = str_format(diagnosis->arena, "%.*s%.*s\n", VT_STR_ARGS(diagnosis->text), VT_STR_ARGS(line));
    if (line.data && text.data) diagnosis->text = text;
}

Slice<const Adapter> adapters_of(const Diagnosis& diagnosis) {
    return {diagnosis.instance.adapters, diagnosis.instance.adapter_count};
}

bool offers(const Diagnosis& diagnosis, Vendor vendor) {
    for (const Adapter& adapter : adapters_of(diagnosis))
        if (adapter.properties.vendorID == u32(vendor)) return true;
    return false;
}

bool offers_gpu(const Diagnosis& diagnosis) {
    for (const Adapter& adapter : adapters_of(diagnosis))
        if (!adapter_is_software(adapter)) return true;
    return false;
}

// ---- Manifests ----

void explain_unsearched(Diagnosis* diagnosis, const Manifest& manifest) {
    if (const char* variable = diagnosis->search.replaced_by)
        say(diagnosis, "%s is not read, because %s is set and leaves it out. Add it there.", manifest.path, variable);
    else
        say(diagnosis, "%s lies where the Vulkan loader does not look. Set VK_ADD_DRIVER_FILES to that path.",
            manifest.path);
}

void explain_fault(Diagnosis* diagnosis, const Manifest& manifest) {
    if (manifest.named_by)
        say(diagnosis, "%s. Correct or unset %s, which names it.", manifest.fault, manifest.named_by);
    else
        say(diagnosis, "%s. Install its driver again, or remove the file.", manifest.fault);
}

// A malformed manifest may stop the loader altogether, whatever driver it is for.
bool may_stop_loader(const Diagnosis& diagnosis, const Manifest& manifest) {
    return manifest.fault && manifest.is_searched && diagnosis.instance.adapter_count == 0;
}

// Adds it to `drivers`, unless it is for other programs.
void check_manifest(Diagnosis* diagnosis, const Manifest& manifest, Drivers* drivers) {
    if (manifest.is_32_bit && !manifest.named_by) return;
    Error error;
    const bool is_tried = !manifest.fault && !manifest.is_32_bit && !manifest.skipped_by;
    const bool is_unloadable = is_tried && !manifest_try_library(manifest, &error);
    const bool is_32_bit = manifest.is_32_bit || (is_unloadable && str_find(error.message, "ELFCLASS32") != NOT_FOUND);
    if (is_32_bit && !manifest.named_by) return;
    drivers->any_found = true;
    if (is_tried && !is_unloadable) drivers->loadable = &manifest;

    if (!manifest.is_searched) explain_unsearched(diagnosis, manifest);
    if (may_stop_loader(*diagnosis, manifest)) return; // it has been explained
    if (manifest.fault)
        explain_fault(diagnosis, manifest);
    else if (is_32_bit)
        say(diagnosis, "%s is for 32-bit programs. Name the 64-bit manifest in %s.", manifest.path, manifest.named_by);
    else if (manifest.skipped_by)
        say(diagnosis, "%s is skipped because of %s. Change or unset that.", manifest.path, manifest.skipped_by);
    else if (is_unloadable)
        say(diagnosis, "%s: %s. Install the driver and the libraries it needs, or add their folder to LD_LIBRARY_PATH.",
            manifest.path, error.message);
}

// Those that the loader does not read matter only when none that it reads would serve.
template <typename Wanted>
Drivers check_manifests(Diagnosis* diagnosis, Wanted is_wanted) {
    Drivers drivers = {};
    for (const Manifest& manifest : diagnosis->search.manifests)
        if (is_wanted(manifest) && (manifest.is_searched || !drivers.loadable))
            check_manifest(diagnosis, manifest, &drivers);
    return drivers;
}

void check_any_manifest(Diagnosis* diagnosis) {
    const ManifestSearch& search = diagnosis->search;
    for (const Manifest& manifest : search.manifests)
        if (manifest.is_searched) return;
    if (const char* variable = search.replaced_by)
        return say(diagnosis, "%s is set to \"%s\", which holds no driver manifest. Correct or unset it.", variable,
                   host_variable(diagnosis->host, variable));
    Str list = {};
    for (const char* folder : search.folders)
        list = str_format(diagnosis->arena, "%.*s%s%s", VT_STR_ARGS(list), list.count ? ", " : "", folder);
    say(diagnosis, "There is no driver manifest in %.*s. Install a driver, or name its manifest in VK_DRIVER_FILES.",
        VT_STR_ARGS(list));
}

// ---- Cards ----

void check_access(Diagnosis* diagnosis, const Nodes& nodes) {
    if (nodes.cause == EACCES)
        say(diagnosis,
            "This user may not open %.*s. Join the group that owns it, usually render or video (docker run "
            "--group-add).",
            VT_STR_ARGS(nodes.denied));
    else if (nodes.cause)
        say(diagnosis,
            "This process may not open %.*s. Ask the scheduler or the container for the GPU (Slurm: --gres=gpu:1).",
            VT_STR_ARGS(nodes.denied));
}

// Whether the card is within this process's reach.
bool check_reach(Diagnosis* diagnosis, const char* maker, const Card& card, const Nodes& nodes, const char* files,
                 const char* flag) {
    if (nodes.count) return !nodes.cause;
    if (card.has_kernel_driver)
        say(diagnosis,
            "There is an %s GPU (%.*s) but no %s. Pass it into the container (docker run %s), or check the host's "
            "kernel driver.",
            maker, VT_STR_ARGS(card.evidence), files, flag);
    else
        say(diagnosis, "The %s GPU at %.*s has no kernel driver. Install and load one on the host.", maker,
            VT_STR_ARGS(card.evidence));
    return false;
}

void explain_silent_driver(Diagnosis* diagnosis, const Drivers& drivers, const char* advice) {
    if (diagnosis->instance.loader.handle && drivers.loadable && drivers.loadable->is_searched)
        say(diagnosis, "The driver of %s loads but offers no device. %s; VK_LOADER_DEBUG=all shows more.",
            drivers.loadable->path, advice);
}

// NVIDIA's container runtime brings in the Vulkan driver only with this capability, which is not among its defaults.
bool check_nvidia_capabilities(Diagnosis* diagnosis) {
    const char* given = host_variable(diagnosis->host, "NVIDIA_DRIVER_CAPABILITIES");
    if (!given && !host_variable(diagnosis->host, "NVIDIA_VISIBLE_DEVICES")) return true;
    for (Str rest = given; rest.count;)
        if (const Str name = str_trim(str_split(&rest, ',')); name == "graphics" || name == "all") return true;
    say(diagnosis,
        "NVIDIA_DRIVER_CAPABILITIES (%s) lacks graphics, so the container has no Vulkan driver from NVIDIA. Start it "
        "with -e NVIDIA_DRIVER_CAPABILITIES=all.",
        given ? given : "not set");
    return false;
}

void check_nvidia(Diagnosis* diagnosis) {
    if (offers(*diagnosis, Vendor::Nvidia)) return;
    const Card card = host_find_card(diagnosis->arena, diagnosis->host, Vendor::Nvidia);
    const Drivers drivers = check_manifests(diagnosis, [&](const Manifest& manifest) {
        return manifest.vendor == Vendor::Nvidia && (card.evidence.count || manifest.is_searched);
    });
    if (!card.evidence.count) {
        if (drivers.loadable && !offers_gpu(*diagnosis))
            say(diagnosis,
                "NVIDIA's driver is installed (%s), but no card of theirs is in sight. Pass one into the container "
                "(docker run --gpus all).",
                drivers.loadable->path);
        return;
    }
    if (!drivers.loadable && check_nvidia_capabilities(diagnosis) && !drivers.any_found)
        say(diagnosis,
            "There is an NVIDIA GPU (%.*s) but no nvidia_icd.json. Install the driver's graphics part (Debian: "
            "nvidia-vulkan-icd; Ubuntu: libnvidia-gl-VERSION), or start the container with "
            "NVIDIA_DRIVER_CAPABILITIES=all.",
            VT_STR_ARGS(card.evidence));
    const Nodes nodes = host_find_nodes(diagnosis->arena, diagnosis->host, "/dev", "nvidia");
    check_access(diagnosis, nodes);
    if (check_reach(diagnosis, "NVIDIA", card, nodes, "/dev/nvidia0 or the like", "--gpus all"))
        explain_silent_driver(
            diagnosis, drivers,
            "Check that libEGL.so.1 is installed (Debian and Ubuntu: libegl1) and that nvidia-smi works");
}

// Returns whether there is such a card that Vulkan does not offer.
bool check_mesa_card(Diagnosis* diagnosis, Vendor vendor, const char* maker, const Nodes& nodes) {
    if (offers(*diagnosis, vendor)) return false;
    const Card card = host_find_card(diagnosis->arena, diagnosis->host, vendor);
    const Drivers drivers = check_manifests(diagnosis, [&](const Manifest& manifest) {
        return manifest.vendor == vendor && (card.evidence.count || manifest.named_by);
    });
    if (!card.evidence.count) {
        if (drivers.loadable && !diagnosis->instance.adapter_count)
            say(diagnosis, "%s is for %s GPUs, and none is in sight. Correct or unset %s, which names it.",
                drivers.loadable->path, maker, drivers.loadable->named_by);
        return false;
    }
    if (!drivers.any_found)
        say(diagnosis,
            "There is an %s GPU (%.*s) but no driver manifest for it. Install Mesa's drivers (Debian and Ubuntu: "
            "mesa-vulkan-drivers).",
            maker, VT_STR_ARGS(card.evidence));
    if (check_reach(diagnosis, maker, card, nodes, "render node in /dev/dri", "--device /dev/dri"))
        explain_silent_driver(diagnosis, drivers, "The card may be too new for this Mesa, or too old for Vulkan");
    return true;
}

bool matters_without_vendor(const Diagnosis& diagnosis, const Manifest& manifest) {
    if (manifest.vendor != Vendor::Unknown) return false;
    if (manifest.named_by) return true;
    if (manifest.kind == DriverKind::Software) return diagnosis.instance.adapter_count == 0;
    return manifest.kind == DriverKind::Other && manifest.is_searched;
}

} // namespace

Str diagnose(Arena* arena, const Host& host, const Instance& instance) {
    Diagnosis diagnosis = {arena, host, instance, manifests_find(arena, host), ""};
    defer { manifests_free(&diagnosis.search); };
    for (const Adapter& adapter : adapters_of(diagnosis))
        if (adapter.problem[0])
            say(&diagnosis, "%s cannot be used: %s. Try a newer driver.", adapter.properties.deviceName,
                adapter.problem);

    for (const Manifest& manifest : diagnosis.search.manifests)
        if (may_stop_loader(diagnosis, manifest)) explain_fault(&diagnosis, manifest);

    check_nvidia(&diagnosis);
    const Nodes render_nodes = host_find_nodes(arena, host, "/dev/dri", "renderD");
    const bool lacks_amd = check_mesa_card(&diagnosis, Vendor::Amd, "AMD", render_nodes);
    const bool lacks_intel = check_mesa_card(&diagnosis, Vendor::Intel, "Intel", render_nodes);
    if (lacks_amd || lacks_intel || !offers_gpu(diagnosis)) check_access(&diagnosis, render_nodes);
    if (offers_gpu(diagnosis)) return diagnosis.text;

    check_manifests(&diagnosis, [&](const Manifest& manifest) { return matters_without_vendor(diagnosis, manifest); });
    if (instance.adapter_count == 0) check_any_manifest(&diagnosis);
    return diagnosis.text;
}

bool diagnose_finds_bad_manifest(const Host& host) {
    Scratch scratch;
    ManifestSearch search = manifests_find(scratch, host);
    defer { manifests_free(&search); };
    for (const Manifest& manifest : search.manifests)
        if (manifest.fault && manifest.is_searched) return true;
    return false;
}

} // namespace vt
