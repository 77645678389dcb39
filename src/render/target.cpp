#include "render/target.h"

#include "render/texture.h"

namespace vt {
namespace {

constexpr VkImageUsageFlags COLOR_USAGE = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_SAMPLED_BIT;
constexpr VkImageUsageFlags DEPTH_USAGE = VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT | VK_IMAGE_USAGE_SAMPLED_BIT;
constexpr VkImageUsageFlags TEXEL_USAGE = VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_SAMPLED_BIT;
constexpr VkImageUsageFlags COMPUTED_USAGE =
    VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | TEXTURE_USAGE;

constexpr u64 MIN_SLICES = 1 << 17, MAX_SLICES = 1 << 23; // of large triangles, in one round

bool check_size(const Renderer& renderer, u32 width, u32 height, Error* error) {
    const VkPhysicalDeviceLimits& limits = renderer.device.adapter->properties.limits;
    const u32 limit = min(MAX_TARGET_SIDE, min(limits.maxFramebufferWidth, limits.maxFramebufferHeight));
    return (min(width, height) > 0 && max(width, height) <= limit) ||
           fail(error, ErrorCode::InvalidArgument, "a picture cannot be %ux%u: each side must be from 1 to %u", width,
                height, limit);
}

void release_shadow_maps(Device* device, ShadowMaps* maps) {
    if (maps->image.handle) device_wait(device, device->last_ticket, nullptr);
    for (VkImageView& view : maps->layers) {
        device->vk.DestroyImageView(device->handle, view, nullptr);
        view = VK_NULL_HANDLE;
    }
    image_destroy(device, &maps->image);
    gpu_arena_release(device, &maps->memory, 0);
    for (u64& contents : maps->contents) contents = 0;
    maps->is_drawn = false;
}

void release_sized_parts(Device* device, Target* target) {
    device_wait(device, device->last_ticket, nullptr);
    device->vk.DestroyImageView(device->handle, target->backdrop_top, nullptr);
    target->backdrop_top = VK_NULL_HANDLE;
    Image* images[] = {&target->picture, &target->paint_layer, &target->decoded, &target->depth,
                       &target->ids,     &target->forward,     &target->backdrop};
    for (Image* image : images) image_destroy(device, image);
    release_shadow_maps(device, &target->shadows);
    gpu_arena_release(device, &target->image_memory, 0);
    gpu_arena_release(device, &target->buffer_memory, 0);
    GpuBuffer* buffers[] = {&target->layers, &target->refractions, &target->guides, &target->traced_means,
                            &target->traced_filtered};
    for (GpuBuffer* buffer : buffers) gpu_buffer_release(device, buffer);
    for (GpuBuffer& plane : target->planes) gpu_buffer_release(device, &plane);
    capture_free(device, &target->readback);
    target->drawn_planes = 0;
    target->convergence = {};
    target->buffers = {};
    target->history = {};
    target->layers_wanted = 0;
    target->has_picture = false;
}

bool prepare_shadow_maps(Device* device, ShadowMaps* maps, u32 size, const TargetNeeds& needs, Error* error) {
    const u32 count = needs.shadow_maps;
    const VkFormat format = needs.computed_shadows ? SHADOW_TEXEL_FORMAT : DEPTH_FORMAT;
    const ImageDesc& had = maps->image.desc;
    if (count == 0 || (maps->image.view && had.format == format && had.layers >= count)) return true;
    release_shadow_maps(device, maps);
    const VkImageUsageFlags usage = needs.computed_shadows ? TEXEL_USAGE : DEPTH_USAGE;
    const ImageDesc desc = {format, size, size, usage, 1, count, 1, VK_IMAGE_VIEW_TYPE_2D_ARRAY};
    bool is_made = image_create(device, &maps->memory, desc, &maps->image, error);
    for (u32 i = 0; is_made && !needs.computed_shadows && i < count; i++)
        is_made = image_layer_view(device, maps->image, i, &maps->layers[i], error);
    if (!is_made) release_shadow_maps(device, maps);
    return is_made;
}

bool prepare_image(Device* device, Target* target, Image* image, const ImageDesc& desc, Error* error) {
    if (image->view) return true;
    image_destroy(device, image);
    return image_create(device, &target->image_memory, desc, image, error);
}

bool prepare_picture(Device* device, Target* target, Error* error) {
    return prepare_image(device, target, &target->picture,
                         {PICTURE_FORMAT, target->width, target->height, COMPUTED_USAGE | COLOR_USAGE}, error);
}

bool prepare_images(Device* device, Target* target, const TargetNeeds& needs, Error* error) {
    auto prepare = [&](bool is_needed, Image* image, const ImageDesc& desc) {
        return !is_needed || prepare_image(device, target, image, desc, error);
    };
    const u32 width = target->width;
    const u32 height = target->height;
    const ImageDesc backdrop = {HDR_FORMAT,
                                width,
                                height,
                                COMPUTED_USAGE,
                                floor_log2(max(width, height)) + 1,
                                2,
                                1,
                                VK_IMAGE_VIEW_TYPE_2D_ARRAY};
    return prepare_picture(device, target, error) &&
           prepare(!needs.computed_samples, &target->depth,
                   {DEPTH_FORMAT, width, height, DEPTH_USAGE, 1, 1, target->samples}) &&
           prepare(needs.ids && !needs.computed_samples, &target->ids,
                   {ID_FORMAT, width, height, COLOR_USAGE, 1, 1, target->samples}) &&
           prepare(needs.forward, &target->forward, {HDR_FORMAT, width, height, COLOR_USAGE, 1, 1, target->samples}) &&
           prepare(needs.backdrop, &target->backdrop, backdrop) &&
           (!needs.backdrop || target->backdrop_top ||
            image_top_view(device, target->backdrop, &target->backdrop_top, error)) &&
           prepare_shadow_maps(device, &target->shadows, target_shadow_map_size(*target), needs, error);
}

bool prepare_layers(Device* device, Target* target, const TargetNeeds& needs, Error* error) {
    static_assert(sizeof(Refraction) == sizeof(Layer));
    const u64 size = min(max(target->layers_wanted, 2 * target_pixels(*target)), MAX_LAYERS) * sizeof(Layer);
    return (!needs.layers || gpu_buffer_reserve(device, &target->layers, size, error)) &&
           (!needs.backdrop || gpu_buffer_reserve(device, &target->refractions, size, error));
}

bool prepare_buffers(Device* device, Target* target, const TargetNeeds& needs, Error* error) {
    auto prepare = [&](bool is_needed, GpuSpan* span, u64 size) {
        return !is_needed || span->buffer || gpu_allocate(device, &target->buffer_memory, size, span, error);
    };
    const u64 pixels = target_pixels(*target);
    const u64 half_pixels = u64(div_ceil(target->width, 2u)) * div_ceil(target->height, 2u);
    const u64 samples = pixels * target->samples;
    const u64 slices = align_up<u64>(clamp(samples / 8, MIN_SLICES, MAX_SLICES), GROUP);
    const bool computes = needs.computed_samples || needs.computed_shadows;
    TargetBuffers& buffers = target->buffers;
    return prepare(true, &buffers.counters, sizeof(Counters)) &&
           prepare(computes, &buffers.rounds, (ROUND_SHADOWS + MAX_SHADOW_MAPS) * sizeof(RasterRound)) &&
           prepare(computes, &buffers.slices, slices * 2 * sizeof(u32)) &&
           prepare(needs.computed_samples, &buffers.samples, samples * sizeof(u64)) &&
           prepare(needs.pyramid, &buffers.pyramid, pyramid_level_start(*target, PYRAMID_LEVELS) * sizeof(f32)) &&
           prepare(needs.ids, &buffers.fragments, samples * sizeof(u32)) &&
           prepare(needs.ids, &buffers.owners, pixels * sizeof(u32)) &&
           prepare(needs.colors, &buffers.colors, samples * 4 * sizeof(u16)) &&
           prepare(needs.occlusion, &buffers.distances, half_pixels * sizeof(f32)) &&
           prepare(needs.occlusion, &buffers.raw_occlusion, half_pixels * sizeof(u32)) &&
           prepare(needs.occlusion, &buffers.occlusion, half_pixels * sizeof(u32)) &&
           prepare(needs.layer_heads, &buffers.layer_heads, pixels * sizeof(u32)) &&
           prepare(needs.backdrop, &buffers.hidden_glass, pixels * sizeof(u32)) &&
           prepare(needs.wires, &buffers.wires, pixels * sizeof(f32)) &&
           prepare(needs.silhouette, &buffers.silhouette,
                   u64(div_ceil(target->width, SILHOUETTE_RUN)) * target->height * sizeof(u32)) &&
           prepare_layers(device, target, needs, error);
}

bool prepare_tracing(Device* device, Target* target, u64 lobes, Error* error) {
    const u64 pixels = target_pixels(*target);
    return lobes == 0 ||
           (gpu_buffer_reserve(device, &target->guides, pixels * sizeof(Guide), error) &&
            gpu_buffer_reserve(device, &target->traced_means, lobes * pixels * sizeof(LobeMeans), error) &&
            gpu_buffer_reserve(device, &target->traced_filtered, lobes * pixels * 6 * sizeof(u16), error));
}

bool prepare_planes(Device* device, Target* target, u32 planes, Error* error) {
    for (u32 plane = PLANE_RADIANCE; plane < PLANE_COUNT; plane++) {
        const u64 size = target_pixels(*target) * PLANE_PIXEL_BYTES[plane];
        if ((planes >> plane & 1) && !gpu_buffer_reserve(device, &target->planes[plane], size, error)) return false;
    }
    return true;
}

} // namespace

Target* target_create(Renderer* renderer, u32 width, u32 height, u32 samples, Error* error) {
    if (!check_size(*renderer, width, height, error)) return nullptr;
    auto* target = static_cast<Target*>(calloc(1, sizeof(Target)));
    if (!target) {
        fail_memory(error);
        return nullptr;
    }
    target->width = width;
    target->height = height;
    target->samples = samples;
    target->image_memory.kind = target->shadows.memory.kind = MemoryKind::Images;
    return target;
}

void target_destroy(Renderer* renderer, Target* target) {
    swapchain_destroy(&renderer->device, &target->window);
    release_sized_parts(&renderer->device, target);
    if (target->survey) target_destroy(renderer, target->survey);
    views_release(renderer, &target->views);
    for (Commands& commands : target->handovers) commands_destroy(&renderer->device, &commands);
    if (target->texture) {
        target->texture->target = nullptr;
        texture_release(renderer, target->texture);
    }
    free(target);
}

bool target_resize(Renderer* renderer, Target* target, u32 width, u32 height, Error* error) {
    if (width == target->width && height == target->height) return true;
    if (!check_size(*renderer, width, height, error)) return false;
    release_sized_parts(&renderer->device, target);
    if (target->survey) target_destroy(renderer, std::exchange(target->survey, nullptr));
    views_release(renderer, &target->views);
    target->width = width;
    target->height = height;
    return true;
}

Target* target_survey(Renderer* renderer, Target* target, Error* error) {
    if (!target->survey) target->survey = target_create(renderer, target->width, target->height, 1, error);
    return target->survey;
}

bool target_prepare(Renderer* renderer, Target* target, const TargetNeeds& needs, Error* error) {
    return prepare_images(&renderer->device, target, needs, error) &&
           prepare_buffers(&renderer->device, target, needs, error) &&
           prepare_planes(&renderer->device, target, needs.planes, error) &&
           prepare_tracing(&renderer->device, target, needs.traced_lobes, error);
}

bool target_prepare_painting(Renderer* renderer, Target* target, bool needs_layer, Error* error) {
    const ImageDesc layer = {HDR_FORMAT, target->width, target->height, COLOR_USAGE};
    return prepare_picture(&renderer->device, target, error) &&
           (!needs_layer || prepare_image(&renderer->device, target, &target->paint_layer, layer, error));
}

void target_drop_layers(Renderer* renderer, Target* target) {
    gpu_buffer_release(&renderer->device, &target->layers);
    gpu_buffer_release(&renderer->device, &target->refractions);
    target->layers_wanted = 0;
}

u32 target_shadow_map_size(const Target& target) { return max(target.width, target.height) <= 512 ? 1024 : 2048; }

u32 pyramid_level_start(const Target& target, u32 level) {
    u32 start = 0;
    for (u32 i = 0; i < level; i++) start += pyramid_side(target.width, i) * pyramid_side(target.height, i);
    return start;
}

} // namespace vt
