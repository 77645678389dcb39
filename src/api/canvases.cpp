// Canvases: checks what a program adds, and turns its units into pixels.
#include "api/context.h"
#include "render/canvas.h"

#include <vitrine/canvas.h>

namespace vt {
namespace {

constexpr u32 WHITE = 0xffffffff;
constexpr f32 DEFAULT_TEXT_SIZE = 14;

Canvas* find_canvas(vt_context* context, vt_canvas handle) {
    Canvas** canvas = context ? handle_find(context->canvases, handle.id) : nullptr;
    return canvas ? *canvas : nullptr;
}

// Runs `body(Canvas*, Error*)` and keeps its fault. A stale canvas is left for vt_canvas_draw to report.
template <typename Body>
void with_canvas(vt_context* context, vt_canvas handle, const char* function, Body body) {
    Canvas* canvas = find_canvas(context, handle);
    if (canvas && canvas->fault.code == ErrorCode::None && !body(canvas, &canvas->fault))
        error_prefix(&canvas->fault, "%s: ", function);
}

bool read_point(const Canvas& canvas, vt_point given, Vec2* point, Error* error) {
    *point = Vec2{given.x, given.y} * canvas.scale;
    return require(is_finite(*point), "a coordinate is not finite", error);
}

bool read_rect(const Canvas& canvas, vt_rect given, Region* region, Error* error) {
    return read_point(canvas, {given.x, given.y}, &region->low, error) &&
           read_point(canvas, {given.x + given.width, given.y + given.height}, &region->high, error);
}

bool read_length(const Canvas& canvas, f32 given, const char* name, f32* pixels, Error* error) {
    *pixels = given * canvas.scale;
    return (isfinite(*pixels) && *pixels >= 0) ||
           fail(error, ErrorCode::InvalidArgument, "the %s is negative or not finite", name);
}

bool read_text_style(const Canvas& canvas, const char* text, const vt_text_style* given, TextStyle* style,
                     Error* error) {
    static_assert(u32(TextAnchor::Middle) == VT_ANCHOR_MIDDLE && u32(TextAnchor::Baseline) == VT_ANCHOR_BASELINE);
    vt_text_style desc;
    if (!require(text, "the text is null", error) || !read_struct(given, &desc, error) ||
        !require(u32(desc.align) <= VT_ALIGN_RIGHT && u32(desc.anchor) <= VT_ANCHOR_BASELINE,
                 "there is no such alignment or anchor", error))
        return false;
    *style = {.color = desc.color ? desc.color : WHITE,
              .align = f32(desc.align) / 2,
              .anchor = TextAnchor(desc.anchor),
              .cut = desc.cut_middle ? Cut::Middle : Cut::End};
    return read_length(canvas, desc.size == 0 ? DEFAULT_TEXT_SIZE : desc.size, "size", &style->size, error) &&
           read_length(canvas, desc.max_width, "max_width", &style->max_width, error) &&
           require(style->size <= FONT_MAX_SIZE, "the size is over 1024 pixels", error);
}

Font* open_font(const char* name, Error* error) {
    if (!name || !*name) return font_open_default(error);
    return str_equal(name, "builtin") ? font_open_builtin(error) : font_open(name, error);
}

} // namespace
} // namespace vt

using namespace vt;

vt_result vt_canvas_create(vt_context* context, const vt_canvas_desc* given, vt_canvas* handle, vt_error* out) {
    return guarded(context, out, [&](Error* error) {
        vt_canvas_desc desc;
        if (!read_struct(given, &desc, error) || !require(handle, "there is nowhere to put the canvas", error))
            return false;
        Font* font = open_font(desc.font, error);
        Canvas* canvas = font ? canvas_create(font, error) : nullptr;
        if (!canvas) return false;
        canvas_reset(&context->renderer, canvas);
        handle->id = handle_add(&context->canvases, canvas);
        if (handle->id == 0) canvas_destroy(&context->renderer, canvas);
        return handle->id != 0 || fail_memory(error);
    });
}

void vt_canvas_release(vt_context* context, vt_canvas handle) {
    Canvas* canvas = find_canvas(context, handle);
    if (!canvas) return;
    canvas_destroy(&context->renderer, canvas);
    handle_remove(&context->canvases, handle.id);
}

void vt_canvas_reset(vt_context* context, vt_canvas handle, float scale) {
    if (Canvas* canvas = find_canvas(context, handle)) canvas_reset(&context->renderer, canvas);
    with_canvas(context, handle, __func__, [&](Canvas* canvas, Error* error) {
        return scale == 0 || read_length(*canvas, scale, "scale", &canvas->scale, error);
    });
}

vt_result vt_canvas_draw(vt_context* context, vt_canvas handle, vt_target target_handle,
                         const vt_canvas_draw_desc* given, vt_error* out) {
    return guarded(context, out, [&](Error* error) {
        vt_canvas_draw_desc desc;
        Canvas** canvas = find(context->canvases, handle.id, "canvas", error);
        Target** target = canvas ? find(context->targets, target_handle.id, "target", error) : nullptr;
        if (!target || !read_struct(given, &desc, error)) return false;
        if ((*canvas)->fault.code != ErrorCode::None) {
            *error = (*canvas)->fault;
            return false;
        }
        return canvas_draw(&context->renderer, *canvas, *target, desc.clear, desc.clear_color, error);
    });
}

void vt_canvas_clip(vt_context* context, vt_canvas handle, const vt_rect* rect) {
    with_canvas(context, handle, __func__, [&](Canvas* canvas, Error* error) {
        Region region = EVERYWHERE;
        if (rect && !read_rect(*canvas, *rect, &region, error)) return false;
        canvas->clip = region_overlap(region_snap(region), EVERYWHERE);
        return true;
    });
}

void vt_canvas_rect(vt_context* context, vt_canvas handle, vt_rect rect, const vt_rect_style* given) {
    with_canvas(context, handle, __func__, [&](Canvas* canvas, Error* error) {
        vt_rect_style desc;
        Region region;
        if (!read_struct(given, &desc, error) || !read_rect(*canvas, rect, &region, error)) return false;
        BoxStyle style = {desc.color, desc.border_color};
        return read_length(*canvas, desc.radius, "radius", &style.radius, error) &&
               read_length(*canvas, desc.border, "border", &style.border, error) &&
               (canvas_box(canvas, region, style) || fail_memory(error));
    });
}

void vt_canvas_line(vt_context* context, vt_canvas handle, vt_point from, vt_point to, float width, uint32_t color) {
    with_canvas(context, handle, __func__, [&](Canvas* canvas, Error* error) {
        Vec2 start, end;
        return read_point(*canvas, from, &start, error) && read_point(*canvas, to, &end, error) &&
               read_length(*canvas, width, "width", &width, error) &&
               (canvas_line(canvas, start, end, width, color) || fail_memory(error));
    });
}

void vt_canvas_polygon(vt_context* context, vt_canvas handle, const vt_point* given, uint32_t count, uint32_t color) {
    with_canvas(context, handle, __func__, [&](Canvas* canvas, Error* error) {
        if (!require(given || count == 0, "the points are null", error)) return false;
        Scratch scratch;
        Vec2* points = arena_push_uninit<Vec2>(scratch, count);
        if (!points) return fail_memory(error);
        for (u32 i = 0; i < count; i++) {
            if (!read_point(*canvas, given[i], &points[i], error)) return false;
        }
        return canvas_polygon(canvas, {points, count}, color) || fail_memory(error);
    });
}

void vt_canvas_image(vt_context* context, vt_canvas handle, vt_rect rect, vt_texture texture_handle,
                     const vt_image_style* given) {
    with_canvas(context, handle, __func__, [&](Canvas* canvas, Error* error) {
        vt_image_style desc;
        Region region;
        GpuTexture** texture = find(context->textures, texture_handle.id, "texture", error);
        if (!texture || !read_struct(given, &desc, error) || !read_rect(*canvas, rect, &region, error)) return false;
        const Vec2 first = {desc.source.x, desc.source.y}, last = first + Vec2{desc.source.width, desc.source.height};
        const ImageStyle style = {{first, last},
                                  desc.tint ? desc.tint : WHITE,
                                  radians(fmodf(desc.rotation, 360)),
                                  desc.nearest,
                                  desc.opaque};
        return require(is_finite(last) && isfinite(desc.rotation), "the source or the rotation is not finite", error) &&
               (canvas_image(canvas, region, *texture, style) || fail_memory(error));
    });
}

void vt_canvas_text(vt_context* context, vt_canvas handle, float x, float y, const char* text,
                    const vt_text_style* given) {
    with_canvas(context, handle, __func__, [&](Canvas* canvas, Error* error) {
        TextStyle style;
        Vec2 place;
        return read_text_style(*canvas, text, given, &style, error) && read_point(*canvas, {x, y}, &place, error) &&
               (canvas_text(canvas, place, text, style) || fail_memory(error));
    });
}

vt_point vt_canvas_measure(vt_context* context, vt_canvas handle, const char* text, const vt_text_style* given) {
    vt_point size = {};
    with_canvas(context, handle, __func__, [&](Canvas* canvas, Error* error) {
        TextStyle style;
        Vec2 pixels;
        if (!read_text_style(*canvas, text, given, &style, error)) return false;
        if (!canvas_measure(*canvas, text, style, &pixels)) return fail_memory(error);
        size = {pixels.x / canvas->scale, pixels.y / canvas->scale};
        return true;
    });
    return size;
}
