// Images, their views and their layouts.
#pragma once

#include "asset/mips.h"
#include "gpu/memory.h"

namespace vt {

// Zero levels, layers or samples mean one.
struct ImageDesc {
    VkFormat format;
    u32 width;
    u32 height;
    VkImageUsageFlags usage;
    u32 levels;
    u32 layers;
    u32 samples;
    VkImageViewType type = VK_IMAGE_VIEW_TYPE_2D;
};

struct Image {
    VkImage handle;
    VkImageView view; // of all of it
    ImageDesc desc;
};

// Destroy it after a failure too.
[[nodiscard]] bool image_create(Device* device, GpuArena* arena, const ImageDesc& desc, Image* image, Error* error);
// The GPU must be done with it. A zeroed image is allowed.
void image_destroy(Device* device, Image* image);

// Views that the caller destroys: of one layer's largest level, and of every layer's.
[[nodiscard]] bool image_top_view(Device* device, const Image& image, VkImageView* view, Error* error);
[[nodiscard]] bool image_layer_view(Device* device, const Image& image, u32 layer, VkImageView* view, Error* error);

// The largest level of a colour image's first layer.
constexpr VkImageSubresourceLayers TOP_LEVEL = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};

VkImageSubresourceRange image_range(const Image& image);

// Also a full barrier for the image. From VK_IMAGE_LAYOUT_UNDEFINED, the contents are given up.
void image_transition(const Device& device, VkCommandBuffer commands, VkImage image, VkImageSubresourceRange range,
                      VkImageLayout from, VkImageLayout to);

inline void image_transition(const Device& device, VkCommandBuffer commands, const Image& image, VkImageLayout from,
                             VkImageLayout to) {
    image_transition(device, commands, image.handle, image_range(image), from, to);
}

struct BlitSide {
    VkImage image;
    VkImageLayout layout;
    u32 level;
    u32 width;
    u32 height;
};

// Scales all of one level onto all of another.
void image_blit(const Device& device, VkCommandBuffer commands, BlitSide from, BlitSide to, u32 layers = 1);

} // namespace vt
