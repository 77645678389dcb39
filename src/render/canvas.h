// The 2D layer. All that is added to a canvas becomes quads, in batches that are each one draw. Everything here is in
// pixels, finite, and in colours of 0xRRGGBBAA; what returns false has run out of memory.
#pragma once

#include "render/glyph_atlas.h"
#include "render/target.h"
#include "render/texture.h"
#include "shared/paint.h"

namespace vt {

struct Region {
    Vec2 low, high;
};

inline constexpr Region EVERYWHERE = {{0, 0}, {MAX_TARGET_SIDE, MAX_TARGET_SIDE}};

inline Vec2 region_size(Region region) { return region.high - region.low; }
inline bool region_is_empty(Region region) { return !(region.low.x < region.high.x && region.low.y < region.high.y); }
inline Region region_overlap(Region a, Region b) { return {max(a.low, b.low), min(a.high, b.high)}; }
inline f32 nearest_pixel(f32 place) { return floorf(place + 0.5f); }
inline Region region_snap(Region region) {
    return {{nearest_pixel(region.low.x), nearest_pixel(region.low.y)},
            {nearest_pixel(region.high.x), nearest_pixel(region.high.y)}};
}

// What the quads of a batch have in common.
struct Brush {
    u32 paint;       // PAINT_ bits. A target's size is known only when the canvas is drawn, so they may yet change
    bool is_solid;   // the quads' colours have full alpha, and they cover whole pixels
    u32 page = NONE; // of the atlas
    GpuTexture* texture;
    Vec2 whole_size; // of quads that show all of a target, in units of its size; else zero
};

struct QuadBatch {
    Brush brush; // holds a reference to its texture
    Region clip;
    u32 first;
    u32 count;
};

// What one drawing holds until the GPU is done with it.
struct CanvasSlot {
    Commands commands;
    GpuArena uploads;
    Array<DescriptorSet> sets;
};

struct Canvas {
    Font* font;
    f32 scale;     // pixels to the program's unit
    Error fault;   // the first since the reset
    Region clip;   // of whole pixels, within EVERYWHERE
    Region bounds; // of all quads
    Array<Quad> quads;
    Array<QuadBatch> batches;
    GlyphAtlas atlas;
    CanvasSlot slots[FRAMES_IN_FLIGHT];
    u64 drawings;
};

// Takes the font, also when it fails. The renderer need not have started until the canvas is drawn or given a texture.
Canvas* canvas_create(Font* font, Error* error);
void canvas_destroy(Renderer* renderer, Canvas* canvas);
void canvas_reset(Renderer* renderer, Canvas* canvas);

// A quad that lies along the axes, cut to the clip. Its place is taken from `region`.
[[nodiscard]] bool canvas_add_upright(Canvas* canvas, const Brush& brush, Region region, Quad quad);
// Whole pixels of one colour.
[[nodiscard]] bool canvas_fill(Canvas* canvas, Region region, u32 color);

struct BoxStyle {
    u32 color;
    u32 border_color;
    f32 radius;
    f32 border;
};

struct ImageStyle {
    Region source; // in texels, and reversed to mirror; all zero for all of it
    u32 tint;
    f32 rotation; // in radians
    bool is_nearest;
    bool is_opaque;
};

[[nodiscard]] bool canvas_box(Canvas* canvas, Region region, BoxStyle style);
[[nodiscard]] bool canvas_line(Canvas* canvas, Vec2 from, Vec2 to, f32 width, u32 color);
[[nodiscard]] bool canvas_image(Canvas* canvas, Region region, GpuTexture* texture, const ImageStyle& style);
[[nodiscard]] bool canvas_polygon(Canvas* canvas, Slice<const Vec2> points, u32 color);

enum class TextAnchor : u32 { Top, Middle, Baseline };

struct TextStyle {
    u32 color;
    f32 size;
    f32 align; // the share of a line's width that lies left of its place
    TextAnchor anchor;
    f32 max_width;
    Cut cut;
};

[[nodiscard]] bool canvas_text(Canvas* canvas, Vec2 place, Str text, const TextStyle& style);
[[nodiscard]] bool canvas_measure(const Canvas& canvas, Str text, const TextStyle& style, Vec2* size);

// Over the target's picture, or over `clear_color` if it `clears` or there is none.
[[nodiscard]] bool canvas_draw(Renderer* renderer, Canvas* canvas, Target* target, bool clears, u32 clear_color,
                               Error* error);

} // namespace vt
