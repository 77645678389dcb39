// Textures: images on the GPU that a program can name.
#include "api/context.h"
#include "render/texture.h"

#include <vitrine/canvas.h>

namespace vt {
namespace {

// `make(Renderer*, Error*)` gives a reference to a texture, or null.
template <typename Make>
vt_result give_texture(vt_context* context, vt_texture* handle, vt_error* out, Make make) {
    return guarded(context, out, [&](Error* error) {
        if (!require(handle, "there is nowhere to put the texture", error)) return false;
        Renderer* renderer = asset_worker_renderer(&context->worker, error);
        GpuTexture* texture = renderer ? make(renderer, error) : nullptr;
        if (!texture) return false;
        handle->id = handle_add(&context->textures, texture);
        if (handle->id == 0) texture_release(renderer, texture);
        return handle->id != 0 || fail_memory(error);
    });
}

} // namespace
} // namespace vt

using namespace vt;

vt_result vt_texture_create(vt_context* context, const vt_texture_desc* given, vt_texture* handle, vt_error* out) {
    return give_texture(context, handle, out, [&](Renderer* renderer, Error* error) -> GpuTexture* {
        vt_texture_desc desc;
        if (!read_struct(given, &desc, error) ||
            !require(desc.width && desc.height && desc.rgba, "a texture needs a width, a height and pixels", error) ||
            !require(u32(desc.color_space) <= VT_COLOR_SPACE_LINEAR, "there is no such colour space", error))
            return nullptr;
        return texture_from_pixels(
            renderer, {desc.width, desc.height, desc.rgba, desc.color_space == VT_COLOR_SPACE_SRGB, !desc.no_mips},
            error);
    });
}

vt_result vt_texture_from_model(vt_context* context, vt_model model, uint32_t index, vt_texture* handle,
                                vt_error* out) {
    return give_texture(context, handle, out, [&](Renderer*, Error* error) {
        Load* load = ready_model(context, model, error);
        return load ? texture_from_model(load, index, error) : nullptr;
    });
}

vt_result vt_texture_from_target(vt_context* context, vt_target target, vt_texture* handle, vt_error* out) {
    return give_texture(context, handle, out, [&](Renderer*, Error* error) {
        Target** found = find(context->targets, target.id, "target", error);
        return found ? texture_from_target(*found, error) : nullptr;
    });
}

void vt_texture_release(vt_context* context, vt_texture handle) {
    GpuTexture** texture = context ? handle_find(context->textures, handle.id) : nullptr;
    if (!texture) return;
    texture_release(&context->renderer, *texture);
    handle_remove(&context->textures, handle.id);
}

vt_result vt_texture_describe(vt_context* context, vt_texture handle, vt_texture_info* info, vt_error* out) {
    return guarded(context, out, [&](Error* error) {
        GpuTexture** texture = find(context->textures, handle.id, "texture", error);
        ImageDesc size;
        if (!texture || !texture_size(**texture, &size, error)) return false;
        const vt_color_space space = (*texture)->is_srgb ? VT_COLOR_SPACE_SRGB : VT_COLOR_SPACE_LINEAR;
        return write_struct<vt_texture_info>({0, size.width, size.height, size.levels, space}, info, error);
    });
}
