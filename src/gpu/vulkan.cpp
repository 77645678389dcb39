#include "gpu/vulkan.h"

namespace vt {

bool vulkan_check(VkResult result, const char* action, Error* error) {
    if (result >= VK_SUCCESS) return true;
    switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY: return fail(error, ErrorCode::OutOfMemory, "cannot %s: out of memory", action);
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
    case VK_ERROR_TOO_MANY_OBJECTS:
        return fail(error, ErrorCode::OutOfMemory, "cannot %s: the GPU is out of memory", action);
    case VK_ERROR_DEVICE_LOST: return fail(error, ErrorCode::DeviceLost, "cannot %s: the GPU was lost", action);
    case VK_ERROR_SURFACE_LOST_KHR: return fail(error, ErrorCode::NoDevice, "cannot %s: the window is gone", action);
    default: return fail(error, ErrorCode::NoDevice, "cannot %s: the Vulkan driver gave error %d", action, int(result));
    }
}

} // namespace vt
