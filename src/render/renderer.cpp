#include "render/renderer.h"

#include "gpu/in_place.h"
#include "render/baked.h"

namespace vt {
namespace {

constexpr f32 MAX_ANISOTROPY = 16;

bool create_layouts(Renderer* renderer, Error* error) {
    Device* device = &renderer->device;
    for (u32 set = 0; set < SET_COUNT; set++) {
        if (!set_layout_create(device, set_bindings(set), &renderer->set_layouts[set], error)) return false;
    }
    const VkPushConstantRange push = {ALL_STAGES, 0, sizeof(Push)};
    const VkPipelineLayoutCreateInfo info = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, SET_COUNT, renderer->set_layouts, 1, &push};
    return vulkan_check(device->vk.CreatePipelineLayout(device->handle, &info, nullptr, &renderer->layout),
                        "make a pipeline layout", error);
}

VkSamplerCreateInfo sampler_info(Sampler sampler) {
    constexpr VkSamplerAddressMode WRAPS[] = {VK_SAMPLER_ADDRESS_MODE_REPEAT, VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                                              VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT};
    auto filter = [](Filter f) { return f == Filter::Linear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST; };
    // A quarter of a level keeps the minification filter in use without ever reaching the next mip.
    return {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
            .magFilter = filter(sampler.magnify),
            .minFilter = filter(sampler.minify),
            .mipmapMode =
                sampler.mip == MipFilter::Linear ? VK_SAMPLER_MIPMAP_MODE_LINEAR : VK_SAMPLER_MIPMAP_MODE_NEAREST,
            .addressModeU = WRAPS[u32(sampler.wrap_u)],
            .addressModeV = WRAPS[u32(sampler.wrap_v)],
            .maxLod = sampler.mip == MipFilter::None ? 0.25f : VK_LOD_CLAMP_NONE};
}

bool create_sampler(Device* device, const VkSamplerCreateInfo& info, VkSampler* sampler, Error* error) {
    return vulkan_check(device->vk.CreateSampler(device->handle, &info, nullptr, sampler), "make a sampler", error);
}

bool create_own_samplers(Renderer* renderer, Error* error) {
    constexpr Sampler NEAREST = {Wrap::Clamp, Wrap::Clamp, Filter::Nearest, Filter::Nearest, MipFilter::None};
    VkSamplerCreateInfo shadow = sampler_info({.wrap_u = Wrap::Clamp, .wrap_v = Wrap::Clamp, .mip = MipFilter::None});
    shadow.compareEnable = VK_TRUE;
    shadow.compareOp = VK_COMPARE_OP_LESS_OR_EQUAL;
    shadow.maxLod = 0;
    return create_sampler(&renderer->device, sampler_info({Wrap::Clamp, Wrap::Clamp}), &renderer->table_sampler,
                          error) &&
           create_sampler(&renderer->device, shadow, &renderer->shadow_sampler, error) &&
           create_sampler(&renderer->device, sampler_info(NEAREST), &renderer->texel_sampler, error);
}

bool create_placeholders(Renderer* renderer, Error* error) {
    auto create = [&](Image* image, const ImageDesc& desc) {
        return image_create(&renderer->device, &renderer->images, desc, image, error) &&
               upload_nothing(&renderer->uploader, *image, error);
    };
    constexpr VkImageUsageFlags COLOR = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
    constexpr VkImageUsageFlags DEPTH = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
    Placeholders& images = renderer->placeholders;
    if (!create(&images.texture, {VK_FORMAT_R8G8B8A8_UNORM, 1, 1, VK_IMAGE_USAGE_SAMPLED_BIT}) ||
        !create(&images.multisampled, {VK_FORMAT_R8G8B8A8_UNORM, 1, 1, COLOR, 1, 1, 4}) ||
        !create(&images.shadow_maps, {DEPTH_FORMAT, 1, 1, DEPTH, 1, 1, 1, VK_IMAGE_VIEW_TYPE_2D_ARRAY}) ||
        !create(&images.shadow_texels,
                {SHADOW_TEXEL_FORMAT, 1, 1, VK_IMAGE_USAGE_SAMPLED_BIT, 1, 1, 1, VK_IMAGE_VIEW_TYPE_2D_ARRAY}) ||
        !descriptor_set_allocate(&renderer->device, renderer_descriptor_pools(renderer),
                                 renderer->set_layouts[SET_TEXTURES], &renderer->no_textures, error))
        return false;
    DescriptorWrites writes = {};
    for (u32 slot = 0; slot < SLOT_COUNT; slot++)
        write_image(&writes, renderer->no_textures.handle, slot, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                    sampled(images.texture, renderer->table_sampler));
    writes_apply(renderer->device, writes);
    return true;
}

bool create_lobe_tables(Renderer* renderer, Error* error) {
    const ImageDesc desc = {HDR_FORMAT,
                            LOBE_TABLE_SIZE,
                            LOBE_TABLE_SIZE,
                            TEXTURE_USAGE,
                            1,
                            LOBE_TABLE_COUNT,
                            1,
                            VK_IMAGE_VIEW_TYPE_2D_ARRAY};
    return image_create(&renderer->device, &renderer->images, desc, &renderer->lobe_tables, error) &&
           upload_image(&renderer->uploader, renderer->lobe_tables, 4 * sizeof(u16), baked_lobe_texels().data, error);
}

bool create_slot(Renderer* renderer, FrameSlot* slot, Error* error) {
    Device* device = &renderer->device;
    DescriptorPools* pools = renderer_descriptor_pools(renderer);
    slot->uploads.kind = MemoryKind::Upload;
    slot->readbacks.kind = MemoryKind::Readback;
    const VkQueryPoolCreateInfo queries = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0,
                                           VK_QUERY_TYPE_TIMESTAMP, MAX_TIMED_PASSES + 1};
    return descriptor_set_allocate(device, pools, renderer->set_layouts[SET_FRAME], &slot->frame_set, error) &&
           descriptor_set_allocate(device, pools, renderer->set_layouts[SET_MATERIAL], &slot->material_set, error) &&
           (!device->adapter->has_timestamps ||
            vulkan_check(device->vk.CreateQueryPool(device->handle, &queries, nullptr, &slot->timestamps),
                         "make timers", error));
}

bool open_device(Renderer* renderer, const RendererOptions& options, Error* error) {
    const TraceSpan span(renderer->trace, "open the device");
    return device_create(&renderer->device, options.device, options.instance, error);
}

void destroy_objects(Renderer* renderer) {
    Device* device = &renderer->device;
    const Vulkan& vk = device->vk;
    device_wait_idle(device);
    gpu_trace_collect(renderer, 0);
    uploader_destroy(&renderer->uploader);
    own_assets_destroy(device, &renderer->own);
    for (FrameSlot& slot : renderer->slots) {
        commands_destroy(device, &slot.commands);
        own_sets_destroy(device, &slot.own_sets);
        gpu_arena_release(device, &slot.uploads, 0);
        gpu_arena_release(device, &slot.readbacks, 0);
        gpu_arena_release(device, &slot.constants, 0);
        vk.DestroyQueryPool(device->handle, slot.timestamps, nullptr);
    }
    foresight_finish(renderer->foresight, renderer->pipelines);
    pipelines_destroy(&renderer->pipelines);
    for (DescriptorPools& pools : renderer->descriptor_pools) descriptor_pools_destroy(device, &pools);
    Image* images[] = {&renderer->placeholders.texture, &renderer->placeholders.multisampled,
                       &renderer->placeholders.shadow_maps, &renderer->placeholders.shadow_texels,
                       &renderer->lobe_tables};
    for (Image* image : images) image_destroy(device, image);
    gpu_arena_release(device, &renderer->images, 0);
    for (const auto& entry : renderer->samplers) vk.DestroySampler(device->handle, entry.value, nullptr);
    vk.DestroySampler(device->handle, renderer->table_sampler, nullptr);
    vk.DestroySampler(device->handle, renderer->shadow_sampler, nullptr);
    vk.DestroySampler(device->handle, renderer->texel_sampler, nullptr);
    vk.DestroyPipelineLayout(device->handle, renderer->layout, nullptr);
    for (VkDescriptorSetLayout layout : renderer->set_layouts)
        vk.DestroyDescriptorSetLayout(device->handle, layout, nullptr);
}

} // namespace

bool renderer_create(Renderer* renderer, const RendererOptions& options, Pool* pool, Error* error) {
    Device* device = &renderer->device;
    const TraceSpan span(pool_trace(pool), "start the renderer");
    renderer->pool = pool;
    renderer->trace = pool_trace(pool);
    renderer->images.kind = MemoryKind::Images;
    const usize threads = pool_thread_count(pool) + 1;
    renderer->descriptor_pools = {static_cast<DescriptorPools*>(calloc(threads, sizeof(DescriptorPools))), threads};
    if (!renderer->descriptor_pools.data) return fail_memory(error);
    if (!open_device(renderer, options, error) ||
        !uploader_create(&renderer->uploader, device, pool, UPLOAD_RING_SIZE, error) ||
        !create_layouts(renderer, error) ||
        !pipelines_create(&renderer->pipelines, device, program_recipes(), renderer->layout, options.cache, error))
        return false;
    foresight_start(&renderer->foresight, &renderer->pipelines, pool);
    if (!create_own_samplers(renderer, error) || !create_placeholders(renderer, error) ||
        !create_lobe_tables(renderer, error))
        return false;
    for (FrameSlot& slot : renderer->slots) {
        if (!create_slot(renderer, &slot, error)) return false;
    }
    device_make_mute(&renderer->mute_device, *device);
    renderer->reads_in_place = device_reads_in_place(*device);
    gpu_trace_start(renderer);
    return upload_flush(&renderer->uploader, error);
}

void renderer_destroy(Renderer* renderer) {
    if (renderer->device.handle) destroy_objects(renderer);
    const TraceSpan span(renderer->trace, "close the device");
    device_destroy(&renderer->device);
    map_free(&renderer->samplers);
    free(renderer->descriptor_pools.data);
}

bool renderer_sampler(Renderer* renderer, Sampler wanted, VkSampler* sampler, Error* error) {
    const ScopedLock lock(&renderer->sampler_mutex);
    VkSampler* kept = map_find_or_insert(&renderer->samplers, wanted);
    if (!kept) return fail_memory(error);
    if (!*kept) {
        // Anisotropic filtering costs a software device many times what the rest of the shading does.
        const Adapter& adapter = *renderer->device.adapter;
        const bool is_smooth =
            wanted.magnify == Filter::Linear && wanted.minify == Filter::Linear && wanted.mip != MipFilter::None;
        VkSamplerCreateInfo info = sampler_info(wanted);
        info.anisotropyEnable = is_smooth && adapter.has_anisotropy && !adapter_is_software(adapter);
        info.maxAnisotropy = min(MAX_ANISOTROPY, adapter.properties.limits.maxSamplerAnisotropy);
        if (!create_sampler(&renderer->device, info, kept, error)) return false;
    }
    *sampler = *kept;
    return true;
}

bool renderer_compile(Renderer* renderer, Slice<const PipelineKey> keys, Error* error) {
    const TraceSpan span(renderer->trace, "compile");
    pipelines_cancel(&renderer->pipelines, true);
    return pipelines_make(&renderer->pipelines, keys, renderer->pool, Priority::High, error);
}

bool renderer_compile_in_background(Renderer* renderer, Slice<const PipelineKey> keys) {
    pipelines_cancel(&renderer->pipelines, true);
    return pipelines_start(&renderer->pipelines, keys, renderer->pool);
}

DescriptorPools* renderer_descriptor_pools(Renderer* renderer) {
    return &renderer->descriptor_pools[min(pool_current_worker(renderer->pool), pool_thread_count(renderer->pool))];
}

} // namespace vt
