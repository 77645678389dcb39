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

// An error has room for only the first few causes, so they are asked for again.
static Status report_no_device(Error error) {
    if (error.code != ErrorCode::NoDevice) return report_error(error);
    error.message[strcspn(error.message, "\n")] = 0;
    const Status status = report_error(error);
    report_device_faults(nullptr);
    return status;
}

Status command_devices() {
    vt_device_info devices[MAX_DEVICES] = {{sizeof(vt_device_info)}};
    u32 count;
    Error error;
    if (!api_call(&error, vt_list_devices, devices, MAX_DEVICES, &count)) return report_no_device(error);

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
        return report_no_device(error);
    }
    if (!any_gpu) print_line(stderr, "vitrine: no GPU was found, so drawing will be in software.");
    if (!report_device_faults(nullptr) && !any_gpu)
        print_line(stderr, "This system shows no sign of one. Into a container, pass it with --device /dev/dri, or "
                           "with --gpus all and NVIDIA_DRIVER_CAPABILITIES=all.");
    return Status::Success;
}

} // namespace vt
