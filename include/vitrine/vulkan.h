/* Vitrine on a program's own Vulkan device, drawing into the program's own images. The conventions are those of
 * vitrine.h.
 *
 *     vt_vulkan_enable_features(&core.features, &v12, &v13);     before vkCreateDevice
 *     vt_context_create_on_vulkan(NULL, &host, &context, &error);
 *     vt_render(context, scene, target, NULL, &error);
 *     vt_target_to_vulkan(context, target, &image, &error);
 *
 * The program owns its instance, device, queue, images and semaphores. The first three must outlive the context.
 */
#ifndef VITRINE_VULKAN_H
#define VITRINE_VULKAN_H

#include <vitrine/vitrine.h>
#include <vulkan/vulkan_core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Turns on the features that Vitrine cannot do without, and leaves the rest. Where the device offers them, also turn on
 * samplerAnisotropy for sharper textures and shaderBufferInt64Atomics for large scenes. */
VT_API void vt_vulkan_enable_features(VkPhysicalDeviceFeatures* core, VkPhysicalDeviceVulkan12Features* v12,
                                      VkPhysicalDeviceVulkan13Features* v13);

typedef struct vt_vulkan_desc {
    uint32_t struct_size;
    PFN_vkGetInstanceProcAddr get_instance_proc_addr;
    VkInstance instance; /* made for Vulkan 1.3 or later */
    VkPhysicalDevice physical_device;
    VkDevice device;
    const VkPhysicalDeviceFeatures2* features; /* the chain that the device was made with */
    uint32_t queue_family;                     /* it must do both graphics and compute */
    VkQueue queue;
} vt_vulkan_desc;

/* As vt_context_create. The description may not ask for a device, windows or validation: those are the program's. */
VT_API vt_result vt_context_create_on_vulkan(const vt_context_desc* desc, const vt_vulkan_desc* vulkan,
                                             vt_context** context, vt_error* error);

/* Vitrine's threads submit to the queue while models load. So a program that shares it puts these round each use of its
 * own, vkDeviceWaitIdle included, and calls no other function of the context in between. Any thread may call them. */
VT_API void vt_vulkan_lock_queue(vt_context* context);
VT_API void vt_vulkan_unlock_queue(vt_context* context);

typedef struct vt_vulkan_image {
    uint32_t struct_size;
    VkImage image; /* 2D with one sample and VK_IMAGE_USAGE_TRANSFER_DST_BIT, owned by the queue's family */
    VkFormat
        format; /* a UNORM one gets sRGB values as they are; an SRGB or SFLOAT one reads as linear. Alpha is straight */
    VkImageLayout layout_before;
    VkImageLayout layout_after; /* default: VK_IMAGE_LAYOUT_GENERAL */
    vt_region region;           /* of its first level and layer; default: the picture's size, at 0, 0 */
    VkSemaphore wait;           /* binary ones; either may be null */
    VkSemaphore signal;
} vt_vulkan_image;

/* Submits a copy of the target's last picture, stretched to the region, and may be three copies ahead of the GPU. It is
 * ordered against all earlier and later work on the queue, so the semaphores are needed only for other queues and for a
 * swapchain. */
VT_API vt_result vt_target_to_vulkan(vt_context* context, vt_target target, const vt_vulkan_image* image,
                                     vt_error* error);

#ifdef __cplusplus
}
#endif

#endif
