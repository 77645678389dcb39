#include "gpu/image.h"

namespace vt {
namespace {

bool create_view(Device* device, const Image& image, VkImageViewType type, VkImageSubresourceRange range,
                 VkImageView* view, Error* error) {
    const VkImageViewCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                        .image = image.handle,
                                        .viewType = type,
                                        .format = image.desc.format,
                                        .subresourceRange = range};
    return vulkan_check(device->vk.CreateImageView(device->handle, &info, nullptr, view), "make an image view", error);
}

} // namespace

bool image_create(Device* device, GpuArena* arena, const ImageDesc& desc, Image* image, Error* error) {
    *image = {.desc = desc};
    image->desc.levels = max(desc.levels, 1u);
    image->desc.layers = max(desc.layers, 1u);
    image->desc.samples = max(desc.samples, 1u);
    const u32 limit = device->adapter->properties.limits.maxImageDimension2D;
    if (max(desc.width, desc.height) > limit)
        return fail(error, ErrorCode::Unsupported, "an image of %ux%u is past this GPU's limit of %u a side",
                    desc.width, desc.height, limit);

    const VkImageCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .flags = desc.type == VK_IMAGE_VIEW_TYPE_CUBE ? VkImageCreateFlags(VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT) : 0,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = desc.format,
        .extent = {desc.width, desc.height, 1},
        .mipLevels = image->desc.levels,
        .arrayLayers = image->desc.layers,
        .samples = VkSampleCountFlagBits(image->desc.samples),
        .usage = desc.usage};
    return vulkan_check(device->vk.CreateImage(device->handle, &info, nullptr, &image->handle), "make an image",
                        error) &&
           gpu_bind_image(device, arena, image->handle, error) &&
           create_view(device, *image, desc.type, image_range(*image), &image->view, error);
}

void image_destroy(Device* device, Image* image) {
    if (!image->handle) return;
    device->vk.DestroyImageView(device->handle, image->view, nullptr);
    device->vk.DestroyImage(device->handle, image->handle, nullptr);
    *image = {};
}

bool image_layer_view(Device* device, const Image& image, u32 layer, VkImageView* view, Error* error) {
    return create_view(device, image, VK_IMAGE_VIEW_TYPE_2D, {image_range(image).aspectMask, 0, 1, layer, 1}, view,
                       error);
}

bool image_top_view(Device* device, const Image& image, VkImageView* view, Error* error) {
    return create_view(device, image, image.desc.type, {image_range(image).aspectMask, 0, 1, 0, image.desc.layers},
                       view, error);
}

VkImageSubresourceRange image_range(const Image& image) {
    const bool is_depth = image.desc.usage & VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
    return {VkImageAspectFlags(is_depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT), 0, image.desc.levels,
            0, image.desc.layers};
}

void image_transition(const Device& device, VkCommandBuffer commands, VkImage image, VkImageSubresourceRange range,
                      VkImageLayout from, VkImageLayout to) {
    const VkImageMemoryBarrier2 change = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2,
                                          .srcStageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                                          .srcAccessMask = VK_ACCESS_2_MEMORY_WRITE_BIT,
                                          .dstStageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                                          .dstAccessMask = VK_ACCESS_2_MEMORY_READ_BIT | VK_ACCESS_2_MEMORY_WRITE_BIT,
                                          .oldLayout = from,
                                          .newLayout = to,
                                          .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                          .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                          .image = image,
                                          .subresourceRange = range};
    const VkDependencyInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO, .imageMemoryBarrierCount = 1, .pImageMemoryBarriers = &change};
    device.vk.CmdPipelineBarrier2(commands, &info);
}

void image_blit(const Device& device, VkCommandBuffer commands, BlitSide from, BlitSide to, u32 layers) {
    const VkImageBlit region = {{VK_IMAGE_ASPECT_COLOR_BIT, from.level, 0, layers},
                                {{}, {i32(from.width), i32(from.height), 1}},
                                {VK_IMAGE_ASPECT_COLOR_BIT, to.level, 0, layers},
                                {{}, {i32(to.width), i32(to.height), 1}}};
    const bool scales = from.width != to.width || from.height != to.height;
    device.vk.CmdBlitImage(commands, from.image, from.layout, to.image, to.layout, 1, &region,
                           scales ? VK_FILTER_LINEAR : VK_FILTER_NEAREST);
}

} // namespace vt
