// A context on the program's own Vulkan device.
#include "api/context.h"
#include "render/handover.h"

#include <vitrine/vulkan.h>

namespace vt {
namespace {

Features read_features(const VkPhysicalDeviceFeatures2& chain) {
    Features features = {};
    for (auto* link = reinterpret_cast<const VkBaseInStructure*>(&chain); link; link = link->pNext) {
        if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2)
            memcpy(&features.core, link, sizeof features.core);
        if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES)
            memcpy(&features.v12, link, sizeof features.v12);
        if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES)
            memcpy(&features.v13, link, sizeof features.v13);
    }
    return features;
}

bool read_host(const vt_vulkan_desc* given, HostDevice* host, Error* error) {
    vt_vulkan_desc desc;
    if (!read_struct(given, &desc, error) ||
        !require(desc.get_instance_proc_addr && desc.instance && desc.physical_device && desc.device && desc.features &&
                     desc.queue,
                 "a member of the Vulkan description is null", error))
        return false;
    const Features features = read_features(*desc.features);
    if (const char* missing = features_first_missing(features))
        return fail(error, ErrorCode::Unsupported,
                    "the device was made without %s; vt_vulkan_enable_features turns on what is needed", missing);
    *host = {desc.get_instance_proc_addr,
             desc.instance,
             desc.physical_device,
             desc.device,
             desc.queue_family,
             desc.queue,
             features.core.features.samplerAnisotropy != 0,
             features.v12.shaderBufferInt64Atomics != 0};
    return true;
}

} // namespace
} // namespace vt

using namespace vt;

void vt_vulkan_enable_features(VkPhysicalDeviceFeatures* core, VkPhysicalDeviceVulkan12Features* v12,
                               VkPhysicalDeviceVulkan13Features* v13) {
    if (!core || !v12 || !v13) return;
    Features features = {{.features = *core}, *v12, *v13};
    features_add_required(&features);
    *core = features.core.features;
    *v12 = features.v12;
    *v13 = features.v13;
}

vt_result vt_context_create_on_vulkan(const vt_context_desc* given, const vt_vulkan_desc* vulkan, vt_context** context,
                                      vt_error* out) {
    return guarded(out, [&](Error* error) {
        vt_context_desc desc;
        HostDevice host;
        return read_struct(given, &desc, error) && read_host(vulkan, &host, error) &&
               require(!desc.device && !desc.no_device && !desc.windows && !desc.validate,
                       "a context on the program's device cannot choose a device, windows or validation", error) &&
               context_create(desc, host, context, error);
    });
}

void vt_vulkan_lock_queue(vt_context* context) {
    if (context) mutex_lock(&context->renderer.device.queue_mutex);
}

void vt_vulkan_unlock_queue(vt_context* context) {
    if (context) mutex_unlock(&context->renderer.device.queue_mutex);
}

vt_result vt_target_to_vulkan(vt_context* context, vt_target handle, const vt_vulkan_image* given, vt_error* out) {
    return guarded(context, out, [&](Error* error) {
        vt_vulkan_image image;
        Target** target = find(context->targets, handle.id, "target", error);
        Device* device = &context->renderer.device;
        if (!target || !read_struct(given, &image, error)) return false;
        PixelRegion region = bit_cast<PixelRegion>(image.region);
        if (region.width == 0 && region.height == 0) region = {region.x, region.y, (*target)->width, (*target)->height};
        const u32 limit = device->adapter->properties.limits.maxImageDimension2D;
        if (!require(device->instance.is_borrowed, "the context was not made on the program's device", error) ||
            !require((*target)->has_picture, "nothing has been drawn in the target at its present size", error) ||
            !require(image.image, "the image is null", error) ||
            !require(region.width && region.height && u64(region.x) + region.width <= limit &&
                         u64(region.y) + region.height <= limit,
                     "the region is empty, or beyond any image", error))
            return false;
        const VkImageLayout after = image.layout_after ? image.layout_after : VK_IMAGE_LAYOUT_GENERAL;
        if (!target_hand_over(device, *target,
                              {image.image, image.format, image.layout_before, after, region, image.wait, image.signal},
                              error))
            return false;
        picture_delivered(context);
        return true;
    });
}
