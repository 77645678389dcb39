#include "api/context.h"

namespace vt {
namespace {

// A scene that is laid out again has a new serial, so no shadow map, depth history or ray of the old one is reused.
void forget_what_was_drawn(vt_context* context) {
    handles_visit(context->scenes, [](Scene* scene) { scene->is_laid_out = false; });
    handles_visit(context->targets, [](Target* target) { target->convergence = {.is_pending = true}; });
}

bool swap_in(vt_context* context, vt_builtin_shaders_status* status, Error* error) {
    ShaderReload* reload = &context->shader_reload;
    Renderer* renderer = asset_worker_renderer(&context->worker, error);
    if (!renderer || !shader_reload_apply(reload, &renderer->pipelines, &status->changed, error)) return false;
    if (status->changed) forget_what_was_drawn(context);
    return shader_reload_resume(reload, error);
}

} // namespace
} // namespace vt

using namespace vt;

vt_result vt_builtin_shaders_reload(vt_context* context, const char* folder, vt_error* out) {
    return guarded(context, out, [&](Error* error) {
        return require(folder, "the folder is null", error) &&
               require(context->worker.renderer, "the context was made without a device", error) &&
               shader_reload_start(&context->shader_reload, folder, error);
    });
}

vt_result vt_builtin_shaders_poll(vt_context* context, vt_builtin_shaders_status* result, vt_error* out) {
    return guarded(context, out, [&](Error* error) {
        vt_builtin_shaders_status status = {};
        bool is_compiled;
        if (!write_struct(status, result, error) || !shader_reload_poll(&context->shader_reload, &is_compiled, error))
            return false;
        const bool is_sound = !is_compiled || swap_in(context, &status, error);
        status.is_working = shader_reload_is_working(context->shader_reload);
        return write_struct(status, result, error) && is_sound;
    });
}
