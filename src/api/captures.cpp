// Reading pictures back, at once or while further ones are drawn.
#include "api/context.h"

namespace vt {
namespace {

Target* find_drawn_target(vt_context* context, vt_target handle, Error* error) {
    Target** target = find(context->targets, handle.id, "target", error);
    return target && require((*target)->drawn_planes, "nothing has been drawn in the target at its present size", error)
               ? *target
               : nullptr;
}

bool deliver(vt_context* context, const Capture& capture, vt_pixels* pixels, Error* error) {
    const TraceSpan span(pool_trace(context->pool), "read the picture");
    Device* device = &context->renderer.device;
    if (!device_wait(device, capture.commands.ticket, error)) return false;
    picture_delivered(context);
    auto floats = [&](PlaneIndex plane) { return reinterpret_cast<const f32*>(capture.planes[plane]); };
    const vt_pixels result = {.width = capture.width,
                              .height = capture.height,
                              .rgba = capture.planes[PLANE_COLOR],
                              .radiance = floats(PLANE_RADIANCE),
                              .depth = floats(PLANE_DEPTH),
                              .normal = floats(PLANE_NORMAL),
                              .albedo = floats(PLANE_ALBEDO),
                              .node = reinterpret_cast<const i32*>(capture.planes[PLANE_NODE])};
    return device_check_findings(*device, error) && write_struct(result, pixels, error);
}

Capture* take_capture(vt_context* context) {
    Array<Capture*>& spares = context->spare_captures;
    return spares.count ? spares.data[--spares.count] : static_cast<Capture*>(calloc(1, sizeof(Capture)));
}

} // namespace

void free_capture(vt_context* context, Capture* capture) {
    capture_free(&context->renderer.device, capture);
    free(capture);
}

void free_spare_captures(vt_context* context) {
    for (Capture* capture : context->spare_captures) free_capture(context, capture);
    array_free(&context->spare_captures);
}

} // namespace vt

using namespace vt;

vt_result vt_target_read(vt_context* context, vt_target handle, vt_pixels* pixels, vt_error* out) {
    return guarded(context, out, [&](Error* error) {
        Target* target = find_drawn_target(context, handle, error);
        return target && capture_start(&context->renderer.device, &target->readback, *target, error) &&
               deliver(context, target->readback, pixels, error);
    });
}

vt_result vt_capture_start(vt_context* context, vt_target target_handle, vt_capture* handle, vt_error* out) {
    return guarded(context, out, [&](Error* error) {
        const Target* target = find_drawn_target(context, target_handle, error);
        if (!target || !require(handle, "there is nowhere to put the capture", error)) return false;
        const TraceSpan span(pool_trace(context->pool), "start a capture");
        Capture* capture = take_capture(context);
        if (!capture) return fail_memory(error);
        if (capture_start(&context->renderer.device, capture, *target, error)) {
            handle->id = handle_add(&context->captures, capture);
            if (handle->id != 0) return true;
            fail_memory(error);
        }
        free_capture(context, capture);
        return false;
    });
}

vt_state vt_capture_state(vt_context* context, vt_capture handle) {
    Capture** capture = context ? handle_find(context->captures, handle.id) : nullptr;
    if (capture && context->is_in_lockstep)
        device_wait(&context->renderer.device, (*capture)->commands.ticket, nullptr);
    bool is_done;
    if (!capture || !device_poll(&context->renderer.device, (*capture)->commands.ticket, &is_done))
        return VT_STATE_FAILED;
    return is_done ? VT_STATE_READY : VT_STATE_LOADING;
}

vt_result vt_capture_wait(vt_context* context, vt_capture handle, vt_pixels* pixels, vt_error* out) {
    return guarded(context, out, [&](Error* error) {
        Capture** capture = find(context->captures, handle.id, "capture", error);
        return capture && deliver(context, **capture, pixels, error);
    });
}

void vt_capture_release(vt_context* context, vt_capture handle) {
    Capture** capture = context ? handle_find(context->captures, handle.id) : nullptr;
    if (!capture) return;
    if (!array_push(&context->spare_captures, *capture)) free_capture(context, *capture);
    handle_remove(&context->captures, handle.id);
}
