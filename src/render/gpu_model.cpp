#include "render/gpu_model.h"

namespace vt {
namespace {

constexpr u32 TEXEL_SIZE = 4;
constexpr u64 MAX_IMAGE_BLOCK = 256 * MIB;

TextureLevels usable_levels(const Renderer& renderer, const Model& model, usize texture) {
    return texture_levels_within(model, model.textures[texture],
                                 renderer.device.adapter->properties.limits.maxImageDimension2D);
}

bool create_textures(Renderer* renderer, GpuModel* gpu, Error* error) {
    const Model& model = *gpu->model;
    gpu->image_memory.kind = MemoryKind::Images;
    gpu->image_memory.block_size = min<u64>(model.pixels.count + model.pixels.count / 32, MAX_IMAGE_BLOCK);
    for (usize i = 0; i < model.textures.count; i++) {
        const TextureLevels levels = usable_levels(*renderer, model, i);
        const VkFormat format = model.textures[i].srgb ? VK_FORMAT_R8G8B8A8_SRGB : VK_FORMAT_R8G8B8A8_UNORM;
        const ImageDesc desc = {format, levels.width, levels.height, TEXTURE_USAGE, levels.count};
        if (!image_create(&renderer->device, &gpu->image_memory, desc, &gpu->textures[i], error)) return false;
    }
    return true;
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

bool send(Renderer* renderer, const GpuModel& gpu, const std::atomic<bool>& cancel, Error* error) {
    const Model& model = *gpu.model;
    if (!upload_buffer(&renderer->uploader, gpu.geometry.span, slice_bytes(model.geometry), error)) return false;
    for (usize i = 0; i < model.textures.count; i++) {
        if (cancel) return fail(error, ErrorCode::Cancelled, "the load was cancelled");
        if (!upload_image(&renderer->uploader, gpu.textures[i], TEXEL_SIZE, usable_levels(*renderer, model, i).texels,
                          error))
            return false;
    }
    return true;
}

} // namespace

bool gpu_model_create(Renderer* renderer, const Model& model, const std::atomic<bool>& cancel, GpuModel* gpu,
                      Error* error) {
    gpu->model = &model;
    gpu->textures = arena_push_slice<Image>(&gpu->arena, model.textures.count);
    gpu->texture_sets = arena_push_slice<DescriptorSet>(&gpu->arena, model.materials.count);
    if (!gpu->textures.data || !gpu->texture_sets.data) return fail_memory(error);
    if (!gpu_buffer_reserve(&renderer->device, &gpu->geometry, slice_bytes(model.geometry).count, error) ||
        !create_textures(renderer, gpu, error))
        return false;
    for (usize i = 0; i < model.materials.count; i++) {
        if (!create_texture_set(renderer, gpu, i, error)) return false;
    }
    // Copies that were recorded name these images, so they go to the GPU even when the rest never will.
    const bool is_sent = send(renderer, *gpu, cancel, error);
    return upload_flush(&renderer->uploader, is_sent ? error : nullptr) && is_sent;
}

void gpu_model_destroy(Renderer* renderer, GpuModel* gpu) {
    if (!gpu->model) return;
    Device* device = &renderer->device;
    device_wait(device, device->last_ticket, nullptr);
    for (DescriptorSet& set : gpu->texture_sets) descriptor_set_free(device, &set);
    for (Image& image : gpu->textures) image_destroy(device, &image);
    gpu_arena_release(device, &gpu->image_memory, 0);
    gpu_buffer_release(device, &gpu->geometry);
    arena_release(&gpu->arena);
    gpu->model = nullptr;
}

TextureLevels texture_levels_within(const Model& model, const Texture& texture, u32 side) {
    TextureLevels levels = {texture.width, texture.height, texture.levels, model.pixels.data + texture.offset};
    while (max(levels.width, levels.height) > side && levels.count > 1) {
        levels.texels += usize(levels.width) * levels.height * TEXEL_SIZE;
        levels = {mip_size(levels.width, 1), mip_size(levels.height, 1), levels.count - 1, levels.texels};
    }
    return levels;
}

} // namespace vt
