#include "app/commands.h"
#include "app/session.h"

namespace vt {

constexpr u32 MAX_DEVICES = 64;

static const char* kind_name(vt_device_kind kind) {
    switch (kind) {
    case VT_DEVICE_DISCRETE: return "discrete GPU";
    case VT_DEVICE_INTEGRATED: return "integrated GPU";
    case VT_DEVICE_SOFTWARE: return "software";
    default: return "other";
    }
}

Status command_devices() {
    vt_device_info devices[MAX_DEVICES] = {{sizeof(vt_device_info)}};
    u32 count;
    Error error;
    if (!api_call(&error, vt_list_devices, devices, MAX_DEVICES, &count)) return report_error(error);

    bool any_usable = false, any_gpu = false;
    for (const vt_device_info& device : Slice<vt_device_info>{devices, min(count, MAX_DEVICES)}) {
        print_line(stdout, "%u  %s%s", device.index, device.name, device.is_default ? "  (default)" : "");
        print_line(stdout, "   %s, %s, %s", kind_name(device.kind), format_bytes(device.memory_bytes).text,
                   device.driver);
        if (*device.problem) print_line(stdout, "   cannot be used: %s", device.problem);
        any_usable |= !*device.problem;
        any_gpu |= device.kind != VT_DEVICE_SOFTWARE;
    }
    fflush(stdout);
    if (!any_usable) {
        fail(&error, ErrorCode::NoDevice,
             "no device can be used. Update the GPU's driver, or install Mesa's software one "
             "(Debian and Ubuntu: mesa-vulkan-drivers).");
        return report_error(error);
    }
    if (!any_gpu)
        print_line(stderr, "vitrine: no GPU was found. If this machine has one, install its Vulkan driver; in a "
                           "container, pass it in with graphics (NVIDIA_DRIVER_CAPABILITIES=all, or /dev/dri).");
    return Status::Success;
}

} // namespace vt
