#include "render/capture.h"

#include "render/target.h"

namespace vt {
namespace {

u64 plane_size(const Target& target, u32 plane) {
    return target.drawn_planes >> plane & 1 ? target_pixels(target) * PLANE_PIXEL_BYTES[plane] : 0;
}

void copy_plane(const Device& device, VkCommandBuffer commands, const Target& target, u32 plane, VkBuffer to,
                u64 offset) {
    if (plane == PLANE_COLOR) {
        const VkBufferImageCopy region = {
            .bufferOffset = offset, .imageSubresource = TOP_LEVEL, .imageExtent = {target.width, target.height, 1}};
        device.vk.CmdCopyImageToBuffer(commands, target.picture.handle, VK_IMAGE_LAYOUT_GENERAL, to, 1, &region);
        return;
    }
    const GpuSpan& from = (plane == PLANE_RADIANCE ? target : *target.survey).planes[plane].span;
    const VkBufferCopy region = {from.offset, offset, plane_size(target, plane)};
    device.vk.CmdCopyBuffer(commands, from.buffer, to, 1, &region);
}

} // namespace

bool capture_start(Device* device, Capture* capture, const Target& target, Error* error) {
    u64 size = 0;
    for (u32 plane = 0; plane < PLANE_COUNT; plane++) size += align_up(plane_size(target, plane), GPU_ALIGNMENT);
    capture->memory.arena.kind = MemoryKind::Readback;
    if (!gpu_buffer_reserve(device, &capture->memory, size, error) ||
        !commands_begin(device, &capture->commands, error))
        return false;
    capture->width = target.width;
    capture->height = target.height;

    const GpuSpan& span = capture->memory.span;
    VkCommandBuffer commands = capture->commands.buffer;
    barrier(*device, commands);
    u64 offset = 0;
    for (u32 plane = 0; plane < PLANE_COUNT; plane++) {
        capture->planes[plane] = plane_size(target, plane) ? span.mapped + offset : nullptr;
        if (capture->planes[plane]) copy_plane(*device, commands, target, plane, span.buffer, span.offset + offset);
        offset += align_up(plane_size(target, plane), GPU_ALIGNMENT);
    }
    barrier(*device, commands);
    return commands_submit(device, &capture->commands, error);
}

void capture_free(Device* device, Capture* capture) {
    commands_destroy(device, &capture->commands);
    gpu_buffer_release(device, &capture->memory);
}

} // namespace vt
