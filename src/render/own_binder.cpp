#include "render/own_binder.h"

#include "render/target.h"

namespace vt {
namespace {

constexpr u64 COPY_LIFETIME = 256; // in submissions that do not read it

void drop_copy(Renderer* renderer, usize index) {
    device_wait(&renderer->device, renderer->device.last_ticket, nullptr);
    target_copy_destroy(&renderer->device, renderer->own.copies[index]);
    array_remove_swap(&renderer->own.copies, index);
}

TargetCopy* find_copy(Renderer* renderer, const Target& target, VkFormat format, Error* error) {
    Array<TargetCopy*>& copies = renderer->own.copies;
    for (usize i = copies.count; i-- > 0;) {
        const ImageDesc& desc = copies[i]->image.desc;
        if (copies[i]->target != &target || desc.format != format) continue;
        if (desc.width == target.width && desc.height == target.height) return copies[i];
        drop_copy(renderer, i);
    }
    auto* copy = static_cast<TargetCopy*>(calloc(1, sizeof(TargetCopy)));
    if (!copy || !array_push(&copies, copy)) {
        free(copy);
        fail_memory(error);
        return nullptr;
    }
    copy->target = &target;
    copy->memory.kind = MemoryKind::Images;
    if (image_create(&renderer->device, &copy->memory, {format, target.width, target.height, TEXTURE_USAGE},
                     &copy->image, error))
        return copy;
    drop_copy(renderer, copies.count - 1);
    return nullptr;
}

// `fill(VkImage)` is called once in a submission.
template <typename Fill>
bool use_copy(Binder* binder, const Target& target, VkFormat format, VkImageView* view, Fill fill) {
    Renderer* renderer = binder->renderer;
    TargetCopy* copy = find_copy(renderer, target, format, binder->error);
    if (!copy) return false;
    *view = copy->image.view;
    if (std::exchange(copy->last_use, renderer->own.bindings) == renderer->own.bindings) return true;
    image_transition(renderer->device, binder->commands, copy->image, VK_IMAGE_LAYOUT_UNDEFINED,
                     VK_IMAGE_LAYOUT_GENERAL);
    fill(copy->image.handle);
    return true;
}

bool is_part_of(const Target& part, const Target& whole) {
    for (const TargetView& view : whole.views.list) {
        if (is_part_of(part, *view.target)) return true;
    }
    return &part == &whole || &part == whole.survey;
}

bool allocate_input_set(Renderer* renderer, DescriptorSet* set, Error* error) {
    constexpr VkDescriptorPoolSize SIZES[] = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC, 1},
                                              {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1},
                                              {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, CUSTOM_TEXTURE_COUNT}};
    const Device& device = renderer->device;
    const char* action = "allocate descriptors";
    const VkDescriptorPoolCreateInfo pool = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, count_of(SIZES), SIZES};
    if (!set->pool &&
        !vulkan_check(device.vk.CreateDescriptorPool(device.handle, &pool, nullptr, &set->pool), action, error))
        return false;
    const VkDescriptorSetAllocateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, set->pool, 1,
                                              &renderer->set_layouts[SET_CUSTOM]};
    return vulkan_check(device.vk.AllocateDescriptorSets(device.handle, &info, &set->handle), action, error);
}

} // namespace

Binder binder_begin(Renderer* renderer, VkCommandBuffer commands, OwnSets* sets, Error* error) {
    OwnAssets& own = renderer->own;
    own.bindings++;
    for (usize i = own.copies.count; i-- > 0;) {
        if (own.bindings - own.copies[i]->last_use > COPY_LIFETIME) drop_copy(renderer, i);
    }
    return {renderer, commands, sets, error};
}

bool texture_use_check(const TextureUse& use, const Target& drawn, Error* error) {
    const Target* shown = use.texture ? use.texture->target : nullptr;
    if (shown && is_part_of(drawn, *shown))
        return fail(error, ErrorCode::InvalidArgument, "a texture shows the target that is being drawn in");
    TextureView view;
    return !use.texture || texture_view(*use.texture, &view, error);
}

bool binder_copy_picture(Binder* binder, const Target& target, VkFormat format, VkImageView* view) {
    return use_copy(binder, target, format, view, [&](VkImage to) {
        const VkImageCopy region = {TOP_LEVEL, {}, TOP_LEVEL, {}, {target.width, target.height, 1}};
        binder->renderer->device.vk.CmdCopyImage(binder->commands, target.picture.handle, VK_IMAGE_LAYOUT_GENERAL, to,
                                                 VK_IMAGE_LAYOUT_GENERAL, 1, &region);
    });
}

bool binder_copy_depth(Binder* binder, const Target& target, VkImageView* view) {
    return use_copy(binder, target, VK_FORMAT_R32_SFLOAT, view, [&](VkImage to) {
        const GpuSpan& from = target.survey->planes[PLANE_DEPTH].span;
        const VkBufferImageCopy region = {from.offset, 0, 0, TOP_LEVEL, {}, {target.width, target.height, 1}};
        binder->renderer->device.vk.CmdCopyBufferToImage(binder->commands, from.buffer, to, VK_IMAGE_LAYOUT_GENERAL, 1,
                                                         &region);
    });
}

bool binder_texture(Binder* binder, const TextureUse& use, VkDescriptorImageInfo* image) {
    Renderer* renderer = binder->renderer;
    *image = sampled(use.texture ? use.texture->image : renderer->placeholders.texture, renderer->table_sampler);
    if (!use.texture) return true;
    // A picture's own format does not decode sRGB, which must be done before it is filtered.
    if (use.texture->target) {
        image->imageLayout = VK_IMAGE_LAYOUT_GENERAL;
        if (!binder_copy_picture(binder, *use.texture->target, VK_FORMAT_R8G8B8A8_SRGB, &image->imageView))
            return false;
    }
    return renderer_sampler(renderer, use.sampler, &image->sampler, binder->error);
}

DescriptorSet* descriptor_sets_next(Array<DescriptorSet>* sets, usize* used, Error* error) {
    if (*used < sets->count || array_push(sets, {})) return &(*sets)[(*used)++];
    fail_memory(error);
    return nullptr;
}

bool texture_set_write(Renderer* renderer, DescriptorSet* set, Slice<const VkDescriptorImageInfo> images,
                       Error* error) {
    const bool is_new = !set->handle;
    if (is_new && !descriptor_set_allocate(&renderer->device, renderer_descriptor_pools(renderer),
                                           renderer->set_layouts[SET_TEXTURES], set, error))
        return false;
    DescriptorWrites writes = {};
    const VkDescriptorImageInfo nothing = sampled(renderer->placeholders.texture, renderer->table_sampler);
    for (u32 slot = 0; slot < (is_new ? SLOT_COUNT : images.count); slot++)
        write_image(&writes, set->handle, slot, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                    slot < images.count ? images[slot] : nothing);
    writes_apply(renderer->device, writes);
    return true;
}

bool binder_texture_set(Binder* binder, Slice<const VkDescriptorImageInfo> images, VkDescriptorSet* handle) {
    DescriptorSet* set = descriptor_sets_next(&binder->sets->textures, &binder->used_textures, binder->error);
    if (!set || !texture_set_write(binder->renderer, set, images, binder->error)) return false;
    *handle = set->handle;
    return true;
}

bool binder_input_set(Binder* binder, const ShaderInputs& inputs, const GpuSpan& parameters, VkDescriptorSet* handle) {
    Renderer* renderer = binder->renderer;
    DescriptorSet* set = descriptor_sets_next(&binder->sets->inputs, &binder->used_inputs, binder->error);
    if (!set || (!set->handle && !allocate_input_set(renderer, set, binder->error))) return false;
    const OwnAssets& own = renderer->own;
    const GpuSpan& storage = own.storages[own.storage].span;
    DescriptorWrites writes = {};
    write_buffer(&writes, set->handle, CUSTOM_PARAMETERS, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC,
                 {parameters.buffer, parameters.offset, parameter_stride(*inputs.shader)});
    // A range cannot be empty, and one byte holds no element either.
    write_buffer(&writes, set->handle, CUSTOM_STORAGE, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                 {storage.buffer, storage.offset, max<u64>(own.storage_size, 1)});
    for (u32 i = 0; i < CUSTOM_TEXTURE_COUNT; i++) {
        VkDescriptorImageInfo image;
        if (!binder_texture(binder, inputs.textures[i], &image)) return false;
        write_image(&writes, set->handle, CUSTOM_TEXTURES + i, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, image);
    }
    writes_apply(renderer->device, writes);
    *handle = set->handle;
    return true;
}

void parameters_write(const OwnShader& shader, Bytes given, u8* block) {
    const usize size = own_shader_parameter_size(shader), kept = min(size, given.count);
    if (kept) memcpy(block, given.data, kept);
    if (kept < size) memset(block + kept, 0, size - kept);
}

} // namespace vt
