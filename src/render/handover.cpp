#include "render/handover.h"

namespace vt {
namespace {

enum class Encoding { Unsupported, AsStored, Linear };

Encoding encoding_of(const Device& device, VkFormat format) {
    Encoding encoding = Encoding::Unsupported;
    switch (format) {
    case VK_FORMAT_R8G8B8A8_UNORM:
    case VK_FORMAT_B8G8R8A8_UNORM:
    case VK_FORMAT_A2B10G10R10_UNORM_PACK32:
    case VK_FORMAT_A2R10G10B10_UNORM_PACK32:
    case VK_FORMAT_R16G16B16A16_UNORM: encoding = Encoding::AsStored; break;
    case VK_FORMAT_R8G8B8A8_SRGB:
    case VK_FORMAT_B8G8R8A8_SRGB:
    case VK_FORMAT_R16G16B16A16_SFLOAT:
    case VK_FORMAT_R32G32B32A32_SFLOAT: encoding = Encoding::Linear; break;
    default: return encoding;
    }
    VkFormatProperties properties;
    device.vk.GetPhysicalDeviceFormatProperties(device.adapter->handle, format, &properties);
    return properties.optimalTilingFeatures & VK_FORMAT_FEATURE_BLIT_DST_BIT ? encoding : Encoding::Unsupported;
}

constexpr VkImageLayout GENERAL = VK_IMAGE_LAYOUT_GENERAL;

// A blit decodes only what is declared to be sRGB, and an image that shaders store to cannot be.
bool prepare_decoded(Device* device, Target* target, Error* error) {
    if (target->decoded.view) return true;
    image_destroy(device, &target->decoded);
    const ImageDesc desc = {VK_FORMAT_R8G8B8A8_SRGB, target->width, target->height,
                            TEXTURE_USAGE | VK_IMAGE_USAGE_TRANSFER_SRC_BIT};
    return image_create(device, &target->image_memory, desc, &target->decoded, error);
}

void record_decoded(const Device& device, VkCommandBuffer commands, const Target& target) {
    const VkImageCopy all = {TOP_LEVEL, {}, TOP_LEVEL, {}, {target.width, target.height, 1}};
    image_transition(device, commands, target.decoded, VK_IMAGE_LAYOUT_UNDEFINED, GENERAL);
    device.vk.CmdCopyImage(commands, target.picture.handle, GENERAL, target.decoded.handle, GENERAL, 1, &all);
    barrier(device, commands);
}

} // namespace

bool target_hand_over(Device* device, Target* target, const HostImage& host, Error* error) {
    const Encoding encoding = encoding_of(*device, host.format);
    if (encoding == Encoding::Unsupported)
        return fail(error, ErrorCode::Unsupported,
                    "a picture cannot be copied to an image of VkFormat %d; 8-bit RGBA and BGRA work everywhere",
                    int(host.format));
    Commands* slot = &target->handovers[target->handover_count++ % count_of(target->handovers)];
    const bool decodes = encoding == Encoding::Linear;
    if ((decodes && !prepare_decoded(device, target, error)) || !commands_begin(device, slot, error)) return false;
    VkCommandBuffer commands = slot->buffer;
    barrier(*device, commands);
    if (decodes) record_decoded(*device, commands, *target);

    const PixelRegion to = host.region;
    const VkImageBlit blit = {TOP_LEVEL,
                              {{}, {i32(target->width), i32(target->height), 1}},
                              TOP_LEVEL,
                              {{i32(to.x), i32(to.y), 0}, {i32(to.x + to.width), i32(to.y + to.height), 1}}};
    const bool stretches = to.width != target->width || to.height != target->height;
    constexpr VkImageSubresourceRange RANGE = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
    constexpr VkImageLayout WRITTEN = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    image_transition(*device, commands, host.image, RANGE, host.before, WRITTEN);
    device->vk.CmdBlitImage(commands, (decodes ? target->decoded : target->picture).handle, GENERAL, host.image,
                            WRITTEN, 1, &blit, stretches ? VK_FILTER_LINEAR : VK_FILTER_NEAREST);
    image_transition(*device, commands, host.image, RANGE, WRITTEN, host.after);
    return commands_submit(device, slot, error, host.wait, host.signal);
}

} // namespace vt
