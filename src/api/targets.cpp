// Targets: pictures in memory and in windows.
#include "api/context.h"

namespace vt {
namespace {

constexpr u32 DEFAULT_SIDE = 1024;

bool attach_window(Device* device, Target* target, const vt_target_desc& desc, Error* error) {
    if (!device->presents)
        return fail(error, ErrorCode::NoDevice, "%s cannot show windows, or the context was made without them",
                    device->adapter->properties.deviceName);
    const u64 surface = desc.make_surface(device->instance.handle, desc.user);
    if (surface == 0) return fail(error, ErrorCode::NoDevice, "the window has no Vulkan surface");
    if (!swapchain_create(device, &target->window, bit_cast<VkSurfaceKHR>(surface), error)) return false;
    swapchain_resize(&target->window, target->width, target->height);
    return true;
}

} // namespace
} // namespace vt

using namespace vt;

vt_result vt_target_create(vt_context* context, const vt_target_desc* given, vt_target* handle, vt_error* out) {
    return guarded(context, out, [&](Error* error) {
        vt_target_desc desc;
        if (!read_struct(given, &desc, error) || !require(handle, "there is nowhere to put the target", error) ||
            !require(desc.samples <= 1 || desc.samples == 4, "a target has 1 sample or 4", error))
            return false;
        Renderer* renderer = asset_worker_renderer(&context->worker, error);
        if (!renderer) return false;
        const TraceSpan span(pool_trace(context->pool), "create a target");
        Target* target =
            target_create(renderer, desc.width ? desc.width : DEFAULT_SIDE, desc.height ? desc.height : DEFAULT_SIDE,
                          desc.samples ? desc.samples : 4, error);
        if (!target) return false;
        if (!desc.make_surface || attach_window(&renderer->device, target, desc, error)) {
            handle->id = handle_add(&context->targets, target);
            if (handle->id != 0) return true;
            fail_memory(error);
        }
        target_destroy(renderer, target);
        return false;
    });
}

vt_result vt_target_resize(vt_context* context, vt_target handle, uint32_t width, uint32_t height, vt_error* out) {
    const vt_result result = vt_target_resize_picture(context, handle, width, height, out);
    if (result == VT_OK) swapchain_resize(&(*handle_find(context->targets, handle.id))->window, width, height);
    return result;
}

vt_result vt_target_resize_picture(vt_context* context, vt_target handle, uint32_t width, uint32_t height,
                                   vt_error* out) {
    return guarded(context, out, [&](Error* error) {
        Target** target = find(context->targets, handle.id, "target", error);
        return target && target_resize(&context->renderer, *target, width, height, error);
    });
}

void vt_target_release(vt_context* context, vt_target handle) {
    Target** target = context ? handle_find(context->targets, handle.id) : nullptr;
    if (!target) return;
    target_destroy(&context->renderer, *target);
    handle_remove(&context->targets, handle.id);
    free_spare_captures(context);
}

vt_result vt_target_present(vt_context* context, vt_target handle, vt_error* out) {
    return guarded(context, out, [&](Error* error) {
        const TraceSpan span(pool_trace(context->pool), "present");
        Device* device = &context->renderer.device;
        Target** target = find(context->targets, handle.id, "target", error);
        if (!target ||
            !require((*target)->has_picture, "nothing has been drawn in the target at its present size", error) ||
            !require((*target)->window.surface, "the target has no window", error) ||
            !swapchain_present(device, &(*target)->window, (*target)->picture, error))
            return false;
        picture_delivered(context);
        return device_check_findings(*device, error);
    });
}

vt_result vt_target_set_present_mode(vt_context* context, vt_target handle, vt_present_mode mode, vt_error* out) {
    static_assert(u32(PresentMode::Mailbox) == VT_PRESENT_MAILBOX &&
                  u32(PresentMode::Immediate) == VT_PRESENT_IMMEDIATE);
    return guarded(context, out, [&](Error* error) {
        Target** target = find(context->targets, handle.id, "target", error);
        return target && require((*target)->window.surface, "the target has no window", error) &&
               require(u32(mode) < u32(PresentMode::Count), "there is no such presentation mode", error) &&
               swapchain_set_mode(&(*target)->window, PresentMode(mode), error);
    });
}

vt_result vt_target_describe(vt_context* context, vt_target handle, vt_target_info* info, vt_error* out) {
    return guarded(context, out, [&](Error* error) {
        Target** found = find(context->targets, handle.id, "target", error);
        if (!found) return false;
        const Target& target = **found;
        return write_struct<vt_target_info>({0, target.width, target.height, target.has_picture,
                                             vt_present_mode(target.window.mode), target.window.modes},
                                            info, error);
    });
}
