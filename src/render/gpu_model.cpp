#include "render/gpu_model.h"

namespace vt {
namespace {

constexpr u64 MAX_IMAGE_BLOCK = 256 * MIB;

TextureLevels usable_levels(const Renderer& renderer, const Model& model, usize texture) {
    return texture_levels_within(model, model.textures[texture],
                                 renderer.device.adapter->properties.limits.maxImageDimension2D);
}

ImageDesc texture_desc(const Renderer& renderer, const Model& model, usize texture) {
    const TextureLevels levels = usable_levels(renderer, model, texture);
    const VkFormat format = model.textures[texture].srgb ? VK_FORMAT_R8G8B8A8_SRGB : VK_FORMAT_R8G8B8A8_UNORM;
    return {format, levels.width, levels.height, TEXTURE_USAGE, levels.count};
}

bool allocate_textures(const Model& model, GpuModel* gpu) {
    if (gpu->textures.data) return true;
    gpu->image_memory.kind = MemoryKind::Images;
    gpu->image_memory.block_size = min<u64>(model.pixels.count + model.pixels.count / 32, MAX_IMAGE_BLOCK);
    gpu->textures = arena_push_slice<Image>(&gpu->arena, model.textures.count);
    return gpu->textures.data != nullptr;
}

// What a texture's image still lacks.
enum class Need : u8 { Nothing, Layout, Texels };

bool create_textures(Renderer* renderer, GpuModel* gpu, Need* needs, Error* error) {
    Device* device = &renderer->device;
    const Model& model = *gpu->model;
    const bool is_shared = renderer->reads_in_place && shared_pages_import(device, model.pixels, &gpu->pixel_pages);
    for (usize i = 0; i < model.textures.count; i++) {
        Image* image = &gpu->textures[i];
        if (image->handle) continue;
        const ImageDesc desc = texture_desc(*renderer, model, i);
        const u8* texels = usable_levels(*renderer, model, i).texels;
        needs[i] =
            is_shared && image_in_place(device, gpu->pixel_pages, desc, texels, image) ? Need::Layout : Need::Texels;
        if (needs[i] == Need::Texels && !image_create(device, &gpu->image_memory, desc, image, error)) return false;
    }
    return true;
}

bool create_geometry(Renderer* renderer, GpuModel* gpu, Error* error) {
    Device* device = &renderer->device;
    const Bytes bytes = slice_bytes(gpu->model->geometry);
    if (renderer->reads_in_place && shared_pages_import(device, bytes, &gpu->geometry_pages)) {
        if (buffer_in_place(device, gpu->geometry_pages, bytes, &gpu->geometry.span)) return true;
        shared_pages_free(device, &gpu->geometry_pages);
    }
    return gpu_buffer_reserve(device, &gpu->geometry, bytes.count, error);
}

bool create_texture_set(Renderer* renderer, GpuModel* gpu, usize material, Error* error) {
    const u32 slots = gpu->model->materials[material].slots;
    const MaterialBindings& bindings = gpu->model->bindings[material];
    DescriptorSet* set = &gpu->texture_sets[material];
    if (slots == 0) return true;
    if (!descriptor_set_allocate(&renderer->device, renderer_descriptor_pools(renderer),
                                 renderer->set_layouts[SET_TEXTURES], set, error))
        return false;
    DescriptorWrites writes = {};
    for (u32 slot = 0; slot < SLOT_COUNT; slot++) {
        VkDescriptorImageInfo image = sampled(renderer->placeholders.texture, renderer->table_sampler);
        if (slots >> slot & 1) {
            image.imageView = gpu->textures[bindings.textures[slot]].view;
            if (!renderer_sampler(renderer, bindings.samplers[slot], &image.sampler, error)) return false;
        }
        write_image(&writes, set->handle, slot, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, image);
    }
    writes_apply(renderer->device, writes);
    return true;
}

bool send(Renderer* renderer, const GpuModel& gpu, const Need* needs, const std::atomic<bool>& cancel, Error* error) {
    const Model& model = *gpu.model;
    Uploader* uploader = &renderer->uploader;
    if (!gpu.geometry_pages.memory && !upload_buffer(uploader, gpu.geometry.span, slice_bytes(model.geometry), error))
        return false;
    for (usize i = 0; i < model.textures.count; i++) {
        if (cancel) return fail(error, ErrorCode::Cancelled, "the load was cancelled");
        if (needs[i] == Need::Layout && !upload_nothing(uploader, gpu.textures[i], error)) return false;
        if (needs[i] == Need::Texels &&
            !upload_texture(uploader, gpu.textures[i], usable_levels(*renderer, model, i).texels, error))
            return false;
    }
    return true;
}

} // namespace

// A failure leaves the texture to gpu_model_create, which meets the same fault and reports it.
void gpu_model_send_early(Renderer* renderer, const Model& model, u32 texture, GpuModel* gpu) {
    const ScopedLock lock(&gpu->early_mutex);
    if (renderer->reads_in_place || gpu->has_early_failure || !allocate_textures(model, gpu)) return;
    Device* device = &renderer->device;
    Image* image = &gpu->textures[texture];
    const bool is_sent =
        image_create(device, &gpu->image_memory, texture_desc(*renderer, model, texture), image, nullptr) &&
        upload_texture(&renderer->uploader, *image, usable_levels(*renderer, model, texture).texels, nullptr);
    if (upload_flush(&renderer->uploader, nullptr) && is_sent) return;
    gpu->has_early_failure = true;
    device_wait(device, device->last_ticket, nullptr);
    image_destroy(device, image);
}

bool gpu_model_create(Renderer* renderer, const Model& model, const std::atomic<bool>& cancel, GpuModel* gpu,
                      Error* error) {
    const TraceSpan span(renderer->trace, "give the model to the device");
    gpu->model = &model;
    gpu->texture_sets = arena_push_slice<DescriptorSet>(&gpu->arena, model.materials.count);
    Need* needs = arena_push<Need>(&gpu->arena, model.textures.count);
    if (!allocate_textures(model, gpu) || !gpu->texture_sets.data || !needs) return fail_memory(error);
    if (!create_geometry(renderer, gpu, error) || !create_textures(renderer, gpu, needs, error)) return false;
    for (usize i = 0; i < model.materials.count; i++) {
        if (!create_texture_set(renderer, gpu, i, error)) return false;
    }
    // Copies that were recorded name these images, so they go to the GPU even when the rest never will.
    const bool is_sent = send(renderer, *gpu, needs, cancel, error);
    return upload_flush(&renderer->uploader, is_sent ? error : nullptr) && is_sent;
}

void gpu_model_destroy(Renderer* renderer, GpuModel* gpu) {
    if (!gpu->model && !gpu->textures.data) return;
    Device* device = &renderer->device;
    device_wait(device, device->last_ticket, nullptr);
    for (DescriptorSet& set : gpu->texture_sets) descriptor_set_free(device, &set);
    for (Image& image : gpu->textures) image_destroy(device, &image);
    gpu_arena_release(device, &gpu->image_memory, 0);
    if (gpu->geometry_pages.memory) device->vk.DestroyBuffer(device->handle, gpu->geometry.span.buffer, nullptr);
    gpu_buffer_release(device, &gpu->geometry);
    shared_pages_free(device, &gpu->geometry_pages);
    shared_pages_free(device, &gpu->pixel_pages);
    arena_release(&gpu->arena);
    gpu->model = nullptr;
    gpu->textures = {};
}

TextureLevels texture_levels_within(const Model& model, const Texture& texture, u32 side) {
    TextureLevels levels = {texture.width, texture.height, texture.levels, model.pixels.data + texture.offset};
    while (max(levels.width, levels.height) > side && levels.count > 1) {
        levels.texels += mip_level_size(levels.width, levels.height);
        levels = {mip_side(levels.width, 1), mip_side(levels.height, 1), levels.count - 1, levels.texels};
    }
    return levels;
}

} // namespace vt
