#include "gpu/host.h"

#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

namespace vt {
namespace {

constexpr u32 PCI_CLASS_DISPLAY = 3;

const char* join(Arena* arena, Str folder, Str name) {
    const char* path = path_join(arena, folder, name).data;
    return path ? path : "";
}

u32 read_hex(Arena* arena, Str folder, Str name) {
    const Str text = file_read_status(arena, join(arena, folder, name));
    return text.count ? u32(strtoul(text.data, nullptr, 16)) : 0;
}

Slice<FolderEntry> list(Arena* arena, const char* folder) {
    Slice<FolderEntry> entries = {};
    return folder_list(arena, folder, &entries, nullptr) ? entries : Slice<FolderEntry>{};
}

} // namespace

Host host_real() { return {"", environ}; }

const char* host_variable(const Host& host, Str name) {
    for (const char* const* entry = host.environment; entry && *entry; entry++)
        if (str_starts_with(*entry, name) && (*entry)[name.count] == '=') return *entry + name.count + 1;
    return nullptr;
}

const char* host_path(Arena* arena, const Host& host, Str path) {
    const char* whole = str_format(arena, "%s%.*s", host.root, VT_STR_ARGS(path)).data;
    return whole ? whole : "";
}

Card host_find_card(Arena* arena, const Host& host, Vendor vendor) {
    // A sandbox may show these and no PCI bus.
    constexpr const char* NVIDIA_SIGNS[] = {"/dev/nvidiactl", "/proc/driver/nvidia"};
    for (const char* sign : NVIDIA_SIGNS) {
        const char* path = host_path(arena, host, sign);
        if (vendor == Vendor::Nvidia && file_kind(path) != FileKind::Missing) return {path, true};
    }
    Card card = {};
    const char* bus = host_path(arena, host, "/sys/bus/pci/devices");
    for (const FolderEntry& entry : list(arena, bus)) {
        const Str device = join(arena, bus, entry.name);
        if (read_hex(arena, device, "vendor") != u32(vendor) ||
            read_hex(arena, device, "class") >> 16 != PCI_CLASS_DISPLAY)
            continue;
        card = {device, file_kind(join(arena, device, "driver")) != FileKind::Missing};
        if (card.has_kernel_driver) break;
    }
    return card;
}

Nodes host_find_nodes(Arena* arena, const Host& host, Str folder, Str prefix) {
    const char* path = host_path(arena, host, folder);
    Nodes nodes = {};
    bool any_allowed = false;
    for (const FolderEntry& entry : list(arena, path)) {
        u32 number;
        if (!str_starts_with(entry.name, prefix) || !str_parse_u32(str_sub(entry.name, prefix.count), &number))
            continue;
        const char* node = join(arena, path, entry.name);
        // Opening it would wake the card.
        if (faccessat(AT_FDCWD, node, R_OK | W_OK, AT_EACCESS) == 0)
            any_allowed = true;
        else if (!nodes.cause)
            nodes = {nodes.count, node, errno};
        nodes.count++;
    }
    return any_allowed ? Nodes{nodes.count} : nodes;
}

} // namespace vt
