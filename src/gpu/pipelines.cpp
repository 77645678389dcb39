#include "gpu/pipelines.h"

#include "base/arena.h"

namespace vt {
namespace {

constexpr const char* CACHE_KIND = "pipelines";

struct Stages {
    VkSpecializationMapEntry entries[SPECIALIZATION_COUNT];
    VkSpecializationInfo specialization;
    VkPipelineShaderStageCreateInfo stages[2];
    u32 count;
};

VkResult add_stage(const Device& device, Stages* stages, VkShaderStageFlagBits stage, Spirv code) {
    if (!code.count) return VK_SUCCESS;
    const VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                           code.count * sizeof(u32), code.data};
    VkShaderModule module;
    if (const VkResult result = device.vk.CreateShaderModule(device.handle, &info, nullptr, &module)) return result;
    stages->stages[stages->count++] = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                       nullptr,
                                       0,
                                       stage,
                                       module,
                                       "main",
                                       &stages->specialization};
    return VK_SUCCESS;
}

VkResult create_graphics(const Pipelines& pipelines, const PipelineRecipe& recipe, const PipelineKey& key,
                         const Stages& stages, VkPipeline* pipeline) {
    const u32 color_count = recipe.color != VK_FORMAT_UNDEFINED;
    const VkPipelineVertexInputStateCreateInfo vertices = {VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    const VkPipelineInputAssemblyStateCreateInfo assembly = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, .topology = key.topology};
    const VkPipelineViewportStateCreateInfo viewport = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1, .scissorCount = 1};
    const VkPipelineRasterizationStateCreateInfo raster = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
        .depthClampEnable = recipe.clamps_depth,
        .depthBiasEnable = recipe.biases_depth && key.has_depth,
        .depthBiasConstantFactor = 16,
        .depthBiasSlopeFactor = 0.05f,
        .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo multisample = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VkSampleCountFlagBits(key.samples)};
    const VkPipelineDepthStencilStateCreateInfo depth = {.sType =
                                                             VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
                                                         .depthTestEnable = key.has_depth,
                                                         .depthWriteEnable = recipe.writes_depth,
                                                         .depthCompareOp = recipe.depth_test};
    const VkPipelineColorBlendAttachmentState over = {.blendEnable = recipe.blends,
                                                      .srcColorBlendFactor = VK_BLEND_FACTOR_ONE,
                                                      .dstColorBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
                                                      .srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
                                                      .dstAlphaBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
                                                      .colorWriteMask = 0xf};
    const VkPipelineColorBlendStateCreateInfo blend = {.sType =
                                                           VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                       .attachmentCount = color_count,
                                                       .pAttachments = &over};
    constexpr VkDynamicState DYNAMIC[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR,
                                          VK_DYNAMIC_STATE_CULL_MODE, VK_DYNAMIC_STATE_FRONT_FACE};
    const VkPipelineDynamicStateCreateInfo dynamic = {VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, nullptr, 0,
                                                      count_of(DYNAMIC), DYNAMIC};
    const VkPipelineRenderingCreateInfo attachments = {.sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                                       .colorAttachmentCount = color_count,
                                                       .pColorAttachmentFormats = &recipe.color,
                                                       .depthAttachmentFormat =
                                                           key.has_depth ? DEPTH_FORMAT : VK_FORMAT_UNDEFINED};
    const VkGraphicsPipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                               .pNext = &attachments,
                                               .stageCount = stages.count,
                                               .pStages = stages.stages,
                                               .pVertexInputState = &vertices,
                                               .pInputAssemblyState = &assembly,
                                               .pViewportState = &viewport,
                                               .pRasterizationState = &raster,
                                               .pMultisampleState = &multisample,
                                               .pDepthStencilState = &depth,
                                               .pColorBlendState = &blend,
                                               .pDynamicState = &dynamic,
                                               .layout = pipelines.layout};
    const Device& device = *pipelines.device;
    return device.vk.CreateGraphicsPipelines(device.handle, pipelines.driver_cache, 1, &info, nullptr, pipeline);
}

VkResult create_pipeline(const Pipelines& pipelines, const PipelineRecipe& recipe, const PipelineKey& key,
                         VkPipeline* pipeline) {
    const Device& device = *pipelines.device;
    Stages stages = {.specialization = {SPECIALIZATION_COUNT, stages.entries, sizeof key.constants, key.constants}};
    for (u32 i = 0; i < SPECIALIZATION_COUNT; i++) stages.entries[i] = {i, u32(i * sizeof(u32)), sizeof(u32)};
    defer {
        for (u32 i = 0; i < stages.count; i++)
            device.vk.DestroyShaderModule(device.handle, stages.stages[i].module, nullptr);
    };
    if (const VkResult result = add_stage(device, &stages, VK_SHADER_STAGE_COMPUTE_BIT, recipe.compute)) return result;
    if (const VkResult result = add_stage(device, &stages, VK_SHADER_STAGE_VERTEX_BIT, recipe.vertex)) return result;
    if (const VkResult result = add_stage(device, &stages, VK_SHADER_STAGE_FRAGMENT_BIT, recipe.fragment))
        return result;
    if (!recipe.compute.count) return create_graphics(pipelines, recipe, key, stages, pipeline);
    const VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .stage = stages.stages[0], .layout = pipelines.layout};
    return device.vk.CreateComputePipelines(device.handle, pipelines.driver_cache, 1, &info, nullptr, pipeline);
}

bool has_same_code(const PipelineRecipe& a, const PipelineRecipe& b) {
    return a.compute.data == b.compute.data && a.vertex.data == b.vertex.data && a.fragment.data == b.fragment.data;
}

PipelineRecipe recipe_of(const Pipelines& pipelines, const PipelineKey& key) {
    PipelineRecipe recipe = pipelines.recipes[key.recipe];
    if (key.fragment) recipe.fragment = *map_find(&pipelines.fragments, key.fragment);
    return recipe;
}

// Under the lock, which it gives up meanwhile.
VkResult compile(Pipelines* pipelines, const PipelineKey& key) {
    map_find(&pipelines->entries, key)->state = PipelineState::Compiling;
    const PipelineRecipe recipe = recipe_of(*pipelines, key);
    mutex_unlock(&pipelines->mutex);
    VkPipeline pipeline = VK_NULL_HANDLE;
    const VkResult result = create_pipeline(*pipelines, recipe, key, &pipeline);
    mutex_lock(&pipelines->mutex);
    if (!has_same_code(recipe, recipe_of(*pipelines, key))) {
        if (result == VK_SUCCESS) pipelines->device->vk.DestroyPipeline(pipelines->device->handle, pipeline, nullptr);
        return compile(pipelines, key);
    }
    PipelineEntry* entry = map_find(&pipelines->entries, key);
    entry->handle = result == VK_SUCCESS ? pipeline : VK_NULL_HANDLE;
    entry->state = result == VK_SUCCESS ? PipelineState::Made : PipelineState::Failed;
    pipelines->finished++;
    futex_wake_all(&pipelines->finished);
    return result;
}

// Under the lock, likewise.
void await_a_compilation(Pipelines* pipelines) {
    const u32 finished = pipelines->finished;
    mutex_unlock(&pipelines->mutex);
    futex_wait(&pipelines->finished, finished);
    mutex_lock(&pipelines->mutex);
}

// Waits for another thread that is at it already.
VkResult make_one(Pipelines* pipelines, const PipelineKey& key) {
    const ScopedLock lock(&pipelines->mutex);
    for (;;) {
        const PipelineState state = map_find(&pipelines->entries, key)->state;
        if (state == PipelineState::Made) return VK_SUCCESS;
        if (state != PipelineState::Compiling) return compile(pipelines, key);
        await_a_compilation(pipelines);
    }
}

void make_next_queued(Pipelines* pipelines) {
    const ScopedLock lock(&pipelines->mutex);
    if (pipelines->next_queued == pipelines->queue.count) return;
    const PipelineKey key = pipelines->queue[pipelines->next_queued++];
    const PipelineEntry* entry = map_find(&pipelines->entries, key); // gone if its fragment shader is
    if (!entry || entry->state != PipelineState::Queued) return;
    const TraceSpan span(pipelines->trace, "compile in advance");
    (void)compile(pipelines, key);
}

// A new driver or new shaders start an empty cache, so one never grows with pipelines that nothing will ask for.
u64 disk_key(const Device& device, Slice<const PipelineRecipe> recipes) {
    const VkPhysicalDeviceProperties& properties = device.adapter->properties;
    u64 hash =
        hash_bytes(bytes_of(properties.pipelineCacheUUID), hash_combine(properties.deviceID, properties.driverVersion));
    for (const PipelineRecipe& recipe : recipes) {
        const Spirv stages[] = {recipe.compute, recipe.vertex, recipe.fragment};
        for (const Spirv code : stages) hash = hash_bytes(slice_bytes(code), hash);
    }
    return hash;
}

void destroy_retired(Pipelines* pipelines, u64 finished_ticket) {
    for (usize i = pipelines->retired.count; i-- > 0;) {
        if (pipelines->retired[i].ticket > finished_ticket) continue;
        pipelines->device->vk.DestroyPipeline(pipelines->device->handle, pipelines->retired[i].handle, nullptr);
        array_remove_swap(&pipelines->retired, i);
    }
}

void save_driver_cache(const Pipelines& pipelines) {
    const Device& device = *pipelines.device;
    usize size = 0;
    if (device.vk.GetPipelineCacheData(device.handle, pipelines.driver_cache, &size, nullptr) != VK_SUCCESS) return;
    if (size <= sizeof(VkPipelineCacheHeaderVersionOne)) return; // the driver keeps its pipelines elsewhere
    Scratch scratch;
    u8* data = arena_push_uninit<u8>(scratch, size);
    if (!data || device.vk.GetPipelineCacheData(device.handle, pipelines.driver_cache, &size, data) != VK_SUCCESS)
        return;
    if (hash_bytes(data, size) != pipelines.disk_hash)
        cache_write(pipelines.disk, {CACHE_KIND, pipelines.disk_key}, {}, {data, size}, nullptr, nullptr);
}

} // namespace

bool pipelines_create(Pipelines* pipelines, Device* device, Slice<const PipelineRecipe> recipes,
                      VkPipelineLayout layout, const Cache* disk, Error* error) {
    pipelines->device = device;
    pipelines->recipes = recipes;
    pipelines->layout = layout;
    pipelines->disk = disk;
    pipelines->disk_key = disk_key(*device, recipes);

    CacheEntry entry = {};
    defer { cache_release(&entry); };
    VkPipelineCacheCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
    if (disk && cache_read(disk, {CACHE_KIND, pipelines->disk_key}, nullptr, &entry)) {
        info.initialDataSize = entry.data.count;
        info.pInitialData = entry.data.data;
        pipelines->disk_hash = hash_bytes(entry.data);
    }
    return vulkan_check(device->vk.CreatePipelineCache(device->handle, &info, nullptr, &pipelines->driver_cache),
                        "make a pipeline cache", error);
}

void pipelines_destroy(Pipelines* pipelines) {
    Device* device = pipelines->device;
    if (!device) return;
    if (pipelines->disk && pipelines->entries.count) save_driver_cache(*pipelines);
    for (const auto& entry : pipelines->entries)
        device->vk.DestroyPipeline(device->handle, entry.value.handle, nullptr);
    destroy_retired(pipelines, ~u64(0));
    array_free(&pipelines->retired);
    map_free(&pipelines->fragments);
    map_free(&pipelines->entries);
    array_free(&pipelines->queue);
    device->vk.DestroyPipelineCache(device->handle, pipelines->driver_cache, nullptr);
}

VkPipeline pipeline_find(Pipelines* pipelines, const PipelineKey& key) {
    const ScopedLock lock(&pipelines->mutex);
    PipelineEntry* entry = map_find_or_insert(&pipelines->entries, key);
    if (!entry) return VK_NULL_HANDLE;
    entry->was_wanted = true;
    return entry->handle;
}

bool pipelines_make(Pipelines* pipelines, Slice<const PipelineKey> keys, Pool* pool, Priority priority, Error* error) {
    Map<PipelineKey, bool> seen = {};
    Array<PipelineKey> missing = {};
    defer {
        map_free(&seen);
        array_free(&missing);
    };
    for (const PipelineKey& key : keys) {
        if (pipeline_find(pipelines, key) || map_find(&seen, key)) continue;
        const ScopedLock lock(&pipelines->mutex);
        if (!map_find(&pipelines->entries, key) || !map_insert(&seen, key, true) || !array_push(&missing, key))
            return fail_memory(error);
    }
    std::atomic<VkResult> failure = VK_SUCCESS;
    parallel_for(pool, priority, missing.count, 1, [&](usize index, usize) {
        if (const VkResult result = make_one(pipelines, missing[index])) failure = result;
    });
    return vulkan_check(failure, "compile a shader", error);
}

bool pipelines_start(Pipelines* pipelines, Slice<const PipelineKey> keys, Pool* pool) {
    bool is_done = true;
    usize added = 0;
    mutex_lock(&pipelines->mutex);
    pipelines->trace = pool_trace(pool);
    for (const PipelineKey& key : keys) {
        PipelineEntry* entry = map_find_or_insert(&pipelines->entries, key);
        if (entry && entry->state == PipelineState::Missing && array_push(&pipelines->queue, key)) {
            entry->state = PipelineState::Queued;
            added++;
        }
        is_done &= !entry || (entry->state != PipelineState::Queued && entry->state != PipelineState::Compiling);
    }
    mutex_unlock(&pipelines->mutex);
    while (added--) pool_submit(pool, Priority::Background, make_next_queued, pipelines);
    return is_done;
}

void pipelines_cancel(Pipelines* pipelines, bool spares_wanted) {
    const ScopedLock lock(&pipelines->mutex);
    for (usize i = pipelines->next_queued; i < pipelines->queue.count; i++) {
        PipelineEntry* entry = map_find(&pipelines->entries, pipelines->queue[i]);
        if (entry && entry->state == PipelineState::Queued && !(spares_wanted && entry->was_wanted))
            entry->state = PipelineState::Missing;
    }
}

bool pipelines_replace(Pipelines* pipelines, Slice<const PipelineRecipe> recipes) {
    destroy_retired(pipelines, device_finished_ticket(pipelines->device));
    const ScopedLock lock(&pipelines->mutex);
    if (!array_reserve(&pipelines->retired, pipelines->retired.count + pipelines->entries.count)) return false;
    for (auto& [key, entry] : pipelines->entries) {
        // One that is queued will read the new code, and one that is compiling starts again.
        const bool is_settled = entry.state == PipelineState::Made || entry.state == PipelineState::Failed;
        if (!is_settled || has_same_code(pipelines->recipes[key.recipe], recipes[key.recipe])) continue;
        (void)array_push(&pipelines->retired, {entry.handle, pipelines->device->last_ticket});
        entry = {};
    }
    pipelines->recipes = recipes;
    pipelines->disk = nullptr;
    return true;
}

u32 pipelines_add_fragment(Pipelines* pipelines, Spirv code) {
    const ScopedLock lock(&pipelines->mutex);
    return map_insert(&pipelines->fragments, pipelines->fragments_added + 1, code) ? ++pipelines->fragments_added : 0;
}

void pipelines_remove_fragment(Pipelines* pipelines, u32 fragment) {
    Device* device = pipelines->device;
    destroy_retired(pipelines, device_finished_ticket(device));
    const ScopedLock lock(&pipelines->mutex);
    auto find_one = [&]() -> const MapEntry<PipelineKey, PipelineEntry>* {
        for (const auto& entry : pipelines->entries) {
            if (entry.key.fragment == fragment) return &entry;
        }
        return nullptr;
    };
    while (const auto* entry = find_one()) {
        if (entry->value.state == PipelineState::Compiling) {
            await_a_compilation(pipelines);
            continue;
        }
        if (!array_push(&pipelines->retired, {entry->value.handle, device->last_ticket})) {
            device_wait(device, device->last_ticket, nullptr);
            device->vk.DestroyPipeline(device->handle, entry->value.handle, nullptr);
        }
        map_erase(&pipelines->entries, entry->key);
    }
    map_erase(&pipelines->fragments, fragment);
}

} // namespace vt
