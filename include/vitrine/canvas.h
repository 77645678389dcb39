/* Textures, and a 2D layer of shapes, images and text. The conventions are those of vitrine.h.
 *
 *     vt_canvas canvas;
 *     vt_rect button = {10, 10, 120, 28};
 *     vt_rect_style face = {sizeof face, 0x303640FF, 6};
 *     vt_text_style label = {sizeof label, 0xFFFFFFFF, 14, VT_ALIGN_CENTER, VT_ANCHOR_MIDDLE};
 *
 *     vt_canvas_create(context, NULL, &canvas, &error);
 *     vt_canvas_rect(context, canvas, button, &face);
 *     vt_canvas_text(context, canvas, 70, 24, "Open", &label);
 *     vt_canvas_draw(context, canvas, target, NULL, &error);
 *
 * - X runs right and Y down from the target's top left corner; the first pixel's centre is at 0.5, 0.5. A unit is a
 *   pixel, times the canvas's scale.
 * - Colours are 0xRRGGBBAA in sRGB with straight alpha, and are blended as sRGB values, as on a web page.
 */
#ifndef VITRINE_CANVAS_H
#define VITRINE_CANVAS_H

#include "vitrine.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Textures: images on the GPU --------------------------------------------------------------------------------- */

typedef struct vt_texture {
    uint64_t id;
} vt_texture;

typedef struct vt_texture_desc {
    uint32_t struct_size;
    uint32_t width;
    uint32_t height;
    const uint8_t* rgba; /* straight alpha, top row first, no padding; copied */
    vt_color_space color_space;
    bool no_mips; /* for one that is never drawn much smaller than it is */
} vt_texture_desc;

VT_API vt_result vt_texture_create(vt_context* context, const vt_texture_desc* desc, vt_texture* texture,
                                   vt_error* error);

/* One of a model's textures, by the index that inspect.h gives for a material's slot. It keeps the model in memory. */
VT_API vt_result vt_texture_from_model(vt_context* context, vt_model model, uint32_t index, vt_texture* texture,
                                       vt_error* error);

/* Always shows the target's latest picture, at its latest size. It has no mips. Using it fails while the target has no
 * picture, and once the target is released. */
VT_API vt_result vt_texture_from_target(vt_context* context, vt_target target, vt_texture* texture, vt_error* error);

/* A canvas that shows the texture keeps it until the canvas is reset. */
VT_API void vt_texture_release(vt_context* context, vt_texture texture);

typedef struct vt_texture_info {
    uint32_t struct_size;
    uint32_t width;
    uint32_t height;
    uint32_t levels; /* 1 without mips */
    vt_color_space color_space;
} vt_texture_info;

VT_API vt_result vt_texture_describe(vt_context* context, vt_texture texture, vt_texture_info* info, vt_error* error);

/* ---- Canvases: lists of things to draw, in order ----------------------------------------------------------------- */

typedef struct vt_canvas {
    uint64_t id;
} vt_canvas;

typedef struct vt_canvas_desc {
    uint32_t struct_size;
    const char* font; /* a TrueType or OpenType file that you trust, or "builtin"; default: $VITRINE_FONT, else a sans
                         of the system, else the built-in font */
} vt_canvas_desc;

/* Does not wait for the device. */
VT_API vt_result vt_canvas_create(vt_context* context, const vt_canvas_desc* desc, vt_canvas* canvas, vt_error* error);
VT_API void vt_canvas_release(vt_context* context, vt_canvas canvas);

/* Empties the list, and forgets the clip and any fault. `scale` is the pixels to a unit from now on; 0 means 1. */
VT_API void vt_canvas_reset(vt_context* context, vt_canvas canvas, float scale);

typedef struct vt_canvas_draw_desc {
    uint32_t struct_size;
    bool clear; /* start from `clear_color`, not from the target's last picture. One with no picture always does */
    uint32_t clear_color;
} vt_canvas_draw_desc;

/* Starts to draw the list, which stays as it is. The result is the target's picture, to present, read or show as a
 * texture. The functions below return nothing: their first fault since the reset is kept, and fails this call. */
VT_API vt_result vt_canvas_draw(vt_context* context, vt_canvas canvas, vt_target target,
                                const vt_canvas_draw_desc* desc, vt_error* error);

typedef struct vt_point {
    float x, y;
} vt_point;

typedef struct vt_rect {
    float x, y, width, height;
} vt_rect;

/* What is added from now on shows only inside `rect`, rounded to whole pixels. It replaces the last clip; NULL is none.
 */
VT_API void vt_canvas_clip(vt_context* context, vt_canvas canvas, const vt_rect* rect);

typedef struct vt_rect_style {
    uint32_t struct_size;
    uint32_t color;
    float radius; /* of the corners; half the side makes a disc */
    float border; /* its width. It lies inside the rectangle, in place of `color` */
    uint32_t border_color;
} vt_rect_style;

/* The edges and the border are rounded to whole pixels, so that they are sharp at any scale. */
VT_API void vt_canvas_rect(vt_context* context, vt_canvas canvas, vt_rect rect, const vt_rect_style* style);

/* Anti-aliased, and cut square at its two points. */
VT_API void vt_canvas_line(vt_context* context, vt_canvas canvas, vt_point from, vt_point to, float width,
                           uint32_t color);

/* Filled and anti-aliased. It may be concave and wind either way, but should not cross itself. */
VT_API void vt_canvas_polygon(vt_context* context, vt_canvas canvas, const vt_point* points, uint32_t count,
                              uint32_t color);

typedef struct vt_image_style {
    uint32_t struct_size;
    vt_rect source; /* in texels; default: all. A negative width or height mirrors */
    uint32_t tint;  /* multiplies the texels; default: white. So to fade out, end at 0xFFFFFF00 */
    float rotation; /* clockwise about the centre of `rect` */
    bool nearest;   /* show texels as squares */
    bool opaque;    /* ignore the texture's alpha */
} vt_image_style;

/* Stretches the texture over `rect`, which is rounded to whole pixels unless it is rotated. At its own size, the
 * texture is copied exactly. */
VT_API void vt_canvas_image(vt_context* context, vt_canvas canvas, vt_rect rect, vt_texture texture,
                            const vt_image_style* style);

/* Where a text's x lies. */
typedef enum vt_align { VT_ALIGN_LEFT = 0, VT_ALIGN_CENTER = 1, VT_ALIGN_RIGHT = 2 } vt_align;

/* Where its y lies, in its first line. */
typedef enum vt_anchor {
    VT_ANCHOR_TOP = 0,
    VT_ANCHOR_MIDDLE = 1, /* half way up a capital, which centres a label */
    VT_ANCHOR_BASELINE = 2
} vt_anchor;

typedef struct vt_text_style {
    uint32_t struct_size;
    uint32_t color; /* default: white */
    float size;     /* of an em; default 14. At most 1024 pixels */
    vt_align align;
    vt_anchor anchor;
    float max_width; /* a longer line is cut to fit, with an ellipsis; default: no limit */
    bool cut_middle; /* not at the end: for paths */
} vt_text_style;

/* A code point is one glyph, set from left to right. '\n' starts a line. */
VT_API void vt_canvas_text(vt_context* context, vt_canvas canvas, float x, float y, const char* text,
                           const vt_text_style* style);

/* The width of the widest line and the height of all lines, as vt_canvas_text would set them. Zero after a fault. */
VT_API vt_point vt_canvas_measure(vt_context* context, vt_canvas canvas, const char* text, const vt_text_style* style);

#ifdef __cplusplus
}
#endif

#endif
