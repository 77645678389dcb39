#include "api/context.h"

#include "gpu/diagnosis.h"
#include "os/clock.h"
#include "render/canvas.h"

#include <stdio.h>

namespace vt {

vt_result report(const Error& error, vt_error* out) {
    static_assert(int(ErrorCode::InvalidArgument) == VT_ERROR_ARGUMENT &&
                  int(ErrorCode::Validation) == VT_ERROR_VALIDATION);
    static_assert(sizeof error.message == sizeof out->message);
    VT_ASSERT(error.code != ErrorCode::None);
    const vt_result code = vt_result(error.code);
    if (out) {
        out->code = code;
        snprintf(out->message, sizeof out->message, "%s", error.message);
    }
    return code;
}

void picture_delivered(vt_context* context) { handles_visit(context->models, load_store); }

namespace {

bool start(vt_context* context, const vt_context_desc& desc, const HostDevice& host, Error* error) {
    const u64 seed = hash_combine(reinterpret_cast<uintptr_t>(context), clock_now_ns());
    u32* tags[] = {&context->models.tag,  &context->environments.tag, &context->scenes.tag,   &context->instances.tag,
                   &context->targets.tag, &context->captures.tag,     &context->textures.tag, &context->canvases.tag,
                   &context->shaders.tag, &context->materials.tag};
    for (u32 i = 0; i < count_of(tags); i++) *tags[i] = u32(hash_combine(seed, i));

    const bool has_folder = cache_init(&context->cache, desc.cache_dir, &context->cache_error);
    const char* device = str_copy(&context->arena, desc.device).data;
    if (!device) return fail_memory(error);
    const RendererOptions options = {
        device, {desc.windows, desc.validate, host}, has_folder && !desc.no_cache ? &context->cache : nullptr};
    context->pool = pool_create(desc.threads, error, trace_from_public(desc.trace));
    return context->pool && asset_worker_start(&context->worker, context->pool,
                                               desc.no_device ? nullptr : &context->renderer, options, error);
}

vt_device_info describe_adapter(const Instance& instance, u32 index) {
    const Adapter& adapter = instance.adapters[index];
    vt_device_info info = {.index = index, .memory_bytes = adapter.memory_bytes};
    switch (adapter.properties.deviceType) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: info.kind = VT_DEVICE_DISCRETE; break;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: info.kind = VT_DEVICE_INTEGRATED; break;
    case VK_PHYSICAL_DEVICE_TYPE_CPU: info.kind = VT_DEVICE_SOFTWARE; break;
    default: info.kind = VT_DEVICE_OTHER;
    }
    info.is_default = instance_choose_adapter(instance, nullptr, nullptr) == index;
    snprintf(info.name, sizeof info.name, "%s", adapter.properties.deviceName);
    snprintf(info.driver, sizeof info.driver, "%s", adapter.driver);
    snprintf(info.problem, sizeof info.problem, "%s", adapter.problem);
    return info;
}

bool require_cache_folder(const vt_context& context, Error* error) {
    if (context.cache_error.code != ErrorCode::None) *error = context.cache_error;
    return context.cache_error.code == ErrorCode::None;
}

} // namespace

bool context_create(const vt_context_desc& desc, const HostDevice& host, vt_context** context, Error* error) {
    if (!require(context, "there is nowhere to put the context", error)) return false;
    *context = static_cast<vt_context*>(aligned_alloc(alignof(vt_context), sizeof(vt_context)));
    if (!*context) return fail_memory(error);
    memset(static_cast<void*>(*context), 0, sizeof(vt_context));
    if (start(*context, desc, host, error)) return true;
    vt_context_destroy(std::exchange(*context, nullptr));
    return false;
}

} // namespace vt

using namespace vt;

vt_result vt_context_create(const vt_context_desc* given, vt_context** context, vt_error* out) {
    return guarded(out, [&](Error* error) {
        vt_context_desc desc;
        return read_struct(given, &desc, error) && context_create(desc, {}, context, error);
    });
}

vt_result vt_context_wait(vt_context* context, vt_error* out) {
    return guarded(context, out, [&](Error* error) {
        Renderer* renderer = asset_worker_renderer(&context->worker, error);
        return renderer && device_wait(&renderer->device, renderer->device.last_ticket, error) &&
               device_check_findings(renderer->device, error);
    });
}

vt_result vt_context_destroy(vt_context* context) {
    if (!context) return VT_OK;
    const TraceSpan span(pool_trace(context->pool), "destroy the context");
    Renderer* renderer = &context->renderer;
    handles_visit(context->canvases, [&](Canvas* canvas) { canvas_destroy(renderer, canvas); });
    own_materials_empty(renderer);
    handles_visit(context->shaders, [&](OwnShader* shader) { own_shader_release(renderer, shader); });
    handles_visit(context->textures, [&](GpuTexture* texture) { texture_release(renderer, texture); });
    handles_visit(context->targets, [&](Target* target) { target_destroy(renderer, target); });
    handles_visit(context->captures, [&](Capture* capture) { free_capture(context, capture); });
    free_spare_captures(context);
    handles_visit(context->scenes, [&](Scene* scene) { scene_destroy(renderer, scene); });
    handles_visit(context->instances, [](const InstanceEntry& entry) { load_release(entry.model); });
    scene_destroy(renderer, context->empty_scene);
    handles_visit(context->models, load_release);
    handles_visit(context->environments, load_release);
    if (context->studio) load_release(context->studio);
    asset_worker_stop(&context->worker);
    // A driver runs code of its own when a thread that has used it ends, so the threads must go before the driver.
    if (context->pool) pool_destroy(context->pool);
    renderer_destroy(renderer);
    shader_reload_destroy(&context->shader_reload);
    const bool is_clean = device_check_findings(renderer->device, nullptr);

    array_free(&context->models.slots);
    array_free(&context->environments.slots);
    array_free(&context->scenes.slots);
    array_free(&context->instances.slots);
    array_free(&context->targets.slots);
    array_free(&context->captures.slots);
    array_free(&context->textures.slots);
    array_free(&context->canvases.slots);
    array_free(&context->shaders.slots);
    array_free(&context->materials.slots);
    arena_release(&context->arena);
    free(context);
    return is_clean ? VT_OK : VT_ERROR_VALIDATION;
}

vt_result vt_list_devices(vt_device_info* devices, uint32_t capacity, uint32_t* count, vt_error* out) {
    return guarded(out, [&](Error* error) {
        if (!require(count && (devices || capacity == 0), "there is nowhere to put the devices", error)) return false;
        *count = 0;
        Scratch scratch;
        auto* instance = arena_push<Instance>(scratch);
        if (!instance) return fail_memory(error);
        defer { instance_destroy(instance); };
        if (!instance_create(instance, {}, error)) return false;
        *count = instance->adapter_count;
        for (u32 i = 0; i < min(capacity, *count); i++)
            if (!write_element(describe_adapter(*instance, i), devices, i, error)) return false;
        return true;
    });
}

vt_result vt_explain_devices(vt_context* context, char* text, uint32_t capacity, vt_error* out) {
    return guarded(out, [&](Error* error) {
        if (!require(text && capacity, "there is nowhere to put the text", error)) return false;
        *text = 0;
        Scratch scratch;
        auto* own = arena_push<Instance>(scratch);
        if (!own) return fail_memory(error);
        defer { instance_destroy(own); };
        const bool has_device = context && asset_worker_renderer(&context->worker, error);
        if (!has_device) (void)instance_create(own, {}, nullptr);
        const Str causes = diagnose(scratch, host_real(), has_device ? context->renderer.device.instance : *own);
        snprintf(text, capacity, "%.*s", VT_STR_ARGS(causes));
        return true;
    });
}

vt_result vt_context_device(vt_context* context, vt_device_info* info, vt_error* out) {
    return guarded(context, out, [&](Error* error) {
        if (!asset_worker_renderer(&context->worker, error)) return false;
        const Device& device = context->renderer.device;
        return write_struct(describe_adapter(device.instance, u32(device.adapter - device.instance.adapters)), info,
                            error);
    });
}

uint32_t vt_context_threads(const vt_context* context) { return context ? pool_thread_count(context->pool) : 0; }

vt_result vt_cache_describe(vt_context* context, vt_cache_info* info, vt_error* out) {
    return guarded(context, out, [&](Error* error) {
        CacheStats stats;
        if (!require_cache_folder(*context, error) || !cache_stats(&context->cache, &stats, error)) return false;
        vt_cache_info result = {0, stats.entries, stats.bytes, context->cache.limit};
        snprintf(result.directory, sizeof result.directory, "%s", context->cache.folder);
        return write_struct(result, info, error);
    });
}

vt_result vt_cache_clear(vt_context* context, vt_error* out) {
    return guarded(context, out, [&](Error* error) {
        return require_cache_folder(*context, error) && cache_clear(&context->cache, error);
    });
}
