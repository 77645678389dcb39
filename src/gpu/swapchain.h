// Shows finished pictures in a window.
#pragma once

#include "gpu/image.h"

namespace vt {

inline constexpr u32 MAX_SWAPCHAIN_IMAGES = 16;
inline constexpr u32 PRESENTS_IN_FLIGHT = 2;

// In the order of the public vt_present_mode.
enum class PresentMode : u32 { Vsync, Mailbox, Immediate, Count };

struct Swapchain {
    VkSurfaceKHR surface;
    VkSwapchainKHR handle; // null until the first picture, and while the window has no area
    VkExtent2D extent;
    VkExtent2D wanted_extent; // for a window that takes its size from the swapchain, as Wayland's do
    PresentMode mode;
    u32 modes; // a bit for each that the surface has
    bool is_stale;
    u32 image_count;
    VkImage images[MAX_SWAPCHAIN_IMAGES];
    VkSemaphore drawn[MAX_SWAPCHAIN_IMAGES];
    VkSemaphore acquired[PRESENTS_IN_FLIGHT];
    Commands commands[PRESENTS_IN_FLIGHT];
    u64 presented;
};

// Takes the surface, also when it fails: destroy it then too.
[[nodiscard]] bool swapchain_create(Device* device, Swapchain* swapchain, VkSurfaceKHR surface, Error* error);
// A zeroed one is allowed.
void swapchain_destroy(Device* device, Swapchain* swapchain);

inline void swapchain_resize(Swapchain* swapchain, u32 width, u32 height) {
    swapchain->is_stale |= width != swapchain->wanted_extent.width || height != swapchain->wanted_extent.height;
    swapchain->wanted_extent = {width, height};
}

[[nodiscard]] bool swapchain_set_mode(Swapchain* swapchain, PresentMode mode, Error* error);

// The picture holds sRGB bytes, in VK_IMAGE_LAYOUT_GENERAL, and is stretched to the window. A minimised window is
// skipped.
[[nodiscard]] bool swapchain_present(Device* device, Swapchain* swapchain, const Image& picture, Error* error);

} // namespace vt
