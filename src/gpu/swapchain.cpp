#include "gpu/swapchain.h"

namespace vt {
namespace {

constexpr const char* ACTION = "show the picture";
constexpr VkPresentModeKHR MODES[] = {VK_PRESENT_MODE_FIFO_KHR, VK_PRESENT_MODE_MAILBOX_KHR,
                                      VK_PRESENT_MODE_IMMEDIATE_KHR};
constexpr const char* MODE_NAMES[] = {"vsync", "mailbox", "immediate"};

bool create_semaphore(Device* device, VkSemaphore* semaphore, Error* error) {
    const VkSemaphoreCreateInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    return *semaphore ||
           vulkan_check(device->vk.CreateSemaphore(device->handle, &info, nullptr, semaphore), ACTION, error);
}

// The picture is already encoded, so the window's format must not encode it again.
bool choose_format(Device* device, VkSurfaceKHR surface, VkSurfaceFormatKHR* chosen, Error* error) {
    VkSurfaceFormatKHR formats[64];
    u32 count = count_of(formats);
    if (!vulkan_check(device->vk.GetPhysicalDeviceSurfaceFormatsKHR(device->adapter->handle, surface, &count, formats),
                      ACTION, error))
        return false;
    constexpr VkFormat PLAIN[] = {VK_FORMAT_B8G8R8A8_UNORM, VK_FORMAT_R8G8B8A8_UNORM,
                                  VK_FORMAT_A2R10G10B10_UNORM_PACK32, VK_FORMAT_A2B10G10R10_UNORM_PACK32};
    for (const VkFormat format : PLAIN) {
        for (u32 i = 0; i < count; i++) {
            *chosen = formats[i];
            if (chosen->format == format && chosen->colorSpace == VK_COLOR_SPACE_SRGB_NONLINEAR_KHR) return true;
        }
    }
    return fail(error, ErrorCode::NoDevice, "the window offers no 8-bit or 10-bit sRGB format");
}

bool find_modes(Device* device, Swapchain* swapchain, Error* error) {
    VkPresentModeKHR offered[16];
    u32 count = count_of(offered);
    if (!vulkan_check(device->vk.GetPhysicalDeviceSurfacePresentModesKHR(device->adapter->handle, swapchain->surface,
                                                                         &count, offered),
                      ACTION, error))
        return false;
    for (u32 i = 0; i < count; i++) {
        for (u32 mode = 0; mode < count_of(MODES); mode++) swapchain->modes |= u32(offered[i] == MODES[mode]) << mode;
    }
    return true;
}

bool rebuild(Device* device, Swapchain* swapchain, Error* error) {
    const Vulkan& vk = device->vk;
    device_wait_idle(device);
    vk.DestroySwapchainKHR(device->handle, swapchain->handle, nullptr);
    swapchain->handle = VK_NULL_HANDLE;

    VkSurfaceCapabilitiesKHR limits;
    VkSurfaceFormatKHR format = {};
    if (!choose_format(device, swapchain->surface, &format, error) ||
        !vulkan_check(vk.GetPhysicalDeviceSurfaceCapabilitiesKHR(device->adapter->handle, swapchain->surface, &limits),
                      ACTION, error))
        return false;
    const VkExtent2D wanted = swapchain->wanted_extent;
    swapchain->extent = limits.currentExtent;
    if (limits.currentExtent.width == NONE)
        swapchain->extent = {clamp(wanted.width, limits.minImageExtent.width, limits.maxImageExtent.width),
                             clamp(wanted.height, limits.minImageExtent.height, limits.maxImageExtent.height)};
    if (swapchain->extent.width == 0 || swapchain->extent.height == 0) return true;

    const VkSwapchainCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
        .surface = swapchain->surface,
        .minImageCount = min(max(limits.minImageCount, 3u), limits.maxImageCount ? limits.maxImageCount : NONE),
        .imageFormat = format.format,
        .imageColorSpace = format.colorSpace,
        .imageExtent = swapchain->extent,
        .imageArrayLayers = 1,
        .imageUsage = VK_IMAGE_USAGE_TRANSFER_DST_BIT,
        .preTransform = limits.currentTransform,
        .compositeAlpha = VkCompositeAlphaFlagBitsKHR(1u << lowest_bit(limits.supportedCompositeAlpha)),
        .presentMode = MODES[u32(swapchain->mode)],
        .clipped = VK_TRUE};
    VkSwapchainKHR handle;
    if (!vulkan_check(vk.CreateSwapchainKHR(device->handle, &info, nullptr, &handle), ACTION, error)) return false;
    swapchain->handle = handle;
    u32 count = 0;
    if (!vulkan_check(vk.GetSwapchainImagesKHR(device->handle, handle, &count, nullptr), ACTION, error)) return false;
    if (count > MAX_SWAPCHAIN_IMAGES) return fail(error, ErrorCode::NoDevice, "the window wants %u images", count);
    if (!vulkan_check(vk.GetSwapchainImagesKHR(device->handle, handle, &count, swapchain->images), ACTION, error))
        return false;
    for (u32 i = 0; i < count; i++) {
        if (!create_semaphore(device, &swapchain->drawn[i], error)) return false;
    }
    swapchain->image_count = count;
    swapchain->is_stale = false;
    return true;
}

void record_copy(const Device& device, VkCommandBuffer commands, const Image& picture, VkImage window,
                 VkExtent2D extent) {
    constexpr VkImageSubresourceRange ALL = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
    constexpr VkImageLayout DESTINATION = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    barrier(device, commands);
    image_transition(device, commands, window, ALL, VK_IMAGE_LAYOUT_UNDEFINED, DESTINATION);
    image_blit(device, commands, {picture.handle, VK_IMAGE_LAYOUT_GENERAL, 0, picture.desc.width, picture.desc.height},
               {window, DESTINATION, 0, extent.width, extent.height});
    image_transition(device, commands, window, ALL, DESTINATION, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
}

// A window that has changed under us is no failure: the swapchain is marked to be made again.
bool check_present(Swapchain* swapchain, VkResult result, Error* error) {
    swapchain->is_stale |= result != VK_SUCCESS;
    return result == VK_ERROR_OUT_OF_DATE_KHR || vulkan_check(result, ACTION, error);
}

bool present_once(Device* device, Swapchain* swapchain, const Image& picture, Error* error) {
    const u64 turn = swapchain->presented++ % PRESENTS_IN_FLIGHT;
    Commands* commands = &swapchain->commands[turn];
    if (!commands_begin(device, commands, error)) return false;
    u32 index = 0;
    const VkResult acquired = device->vk.AcquireNextImageKHR(device->handle, swapchain->handle, UINT64_MAX,
                                                             swapchain->acquired[turn], VK_NULL_HANDLE, &index);
    if (!check_present(swapchain, acquired, error)) return false;
    if (acquired == VK_ERROR_OUT_OF_DATE_KHR) return true;

    record_copy(*device, commands->buffer, picture, swapchain->images[index], swapchain->extent);
    if (!commands_submit(device, commands, error, swapchain->acquired[turn], swapchain->drawn[index])) return false;
    const VkPresentInfoKHR info = {
        VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, nullptr, 1, &swapchain->drawn[index], 1, &swapchain->handle, &index};
    const ScopedLock lock(&device->queue_mutex);
    return check_present(swapchain, device->vk.QueuePresentKHR(device->queue, &info), error);
}

} // namespace

bool swapchain_create(Device* device, Swapchain* swapchain, VkSurfaceKHR surface, Error* error) {
    *swapchain = {.surface = surface, .is_stale = true};
    VkBool32 is_supported = VK_FALSE;
    if (device->presents)
        device->vk.GetPhysicalDeviceSurfaceSupportKHR(device->adapter->handle, device->adapter->queue_family, surface,
                                                      &is_supported);
    if (!is_supported)
        return fail(error, ErrorCode::NoDevice, "%s cannot show a window on this display",
                    device->adapter->properties.deviceName);
    for (VkSemaphore& semaphore : swapchain->acquired) {
        if (!create_semaphore(device, &semaphore, error)) return false;
    }
    return find_modes(device, swapchain, error);
}

bool swapchain_set_mode(Swapchain* swapchain, PresentMode mode, Error* error) {
    if (!(swapchain->modes >> u32(mode) & 1))
        return fail(error, ErrorCode::Unsupported, "the window has no %s presentation", MODE_NAMES[u32(mode)]);
    swapchain->is_stale |= mode != swapchain->mode;
    swapchain->mode = mode;
    return true;
}

void swapchain_destroy(Device* device, Swapchain* swapchain) {
    if (!swapchain->surface) return;
    const Vulkan& vk = device->vk;
    device_wait_idle(device);
    for (Commands& commands : swapchain->commands) commands_destroy(device, &commands);
    if (swapchain->handle) vk.DestroySwapchainKHR(device->handle, swapchain->handle, nullptr);
    for (VkSemaphore semaphore : swapchain->acquired) vk.DestroySemaphore(device->handle, semaphore, nullptr);
    for (VkSemaphore semaphore : swapchain->drawn) vk.DestroySemaphore(device->handle, semaphore, nullptr);
    vk.DestroySurfaceKHR(device->instance.handle, swapchain->surface, nullptr);
    *swapchain = {};
}

// A picture that met a changed window is shown again, since it may be the last for a long time.
bool swapchain_present(Device* device, Swapchain* swapchain, const Image& picture, Error* error) {
    for (u32 attempt = 0; attempt < 2; attempt++) {
        if (swapchain->is_stale && !rebuild(device, swapchain, error)) return false;
        if (!swapchain->handle) return true;
        if (!present_once(device, swapchain, picture, error)) return false;
        if (!swapchain->is_stale) break;
    }
    return true;
}

} // namespace vt
