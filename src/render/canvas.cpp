// A canvas's list, and the boxes, lines and images in it.
#include "render/canvas.h"

namespace vt {
namespace {

constexpr usize MAX_QUADS = GIB / sizeof(Quad); // shaders find a quad by a 32-bit offset
constexpr f32 LARGE_AREA = 96 * 96;             // from here on, a simpler shader is worth a draw of its own
constexpr f32 FAR_AWAY = 1 << 20;               // floats still hold sixteenths of a pixel
constexpr Brush SHAPES = {PAINT_SHAPE};

bool is_large(Region region) {
    return !region_is_empty(region) && region_size(region).x * region_size(region).y >= LARGE_AREA;
}
Region shrunk(Region region, f32 by) { return {region.low + Vec2{by, by}, region.high - Vec2{by, by}}; }
Vec4 corners(Vec2 low, Vec2 high) { return {low.x, low.y, high.x, high.y}; }
Vec2 magnitudes(Vec2 v) { return {fabsf(v.x), fabsf(v.y)}; }

bool can_join(const QuadBatch& batch, const Brush& brush, Region clip) {
    const Brush& had = batch.brush;
    return had.paint == brush.paint && had.is_solid == brush.is_solid && had.texture == brush.texture &&
           had.whole_size == brush.whole_size && (had.page == brush.page || max(had.page, brush.page) == NONE) &&
           batch.clip.low == clip.low && batch.clip.high == clip.high;
}

// `extent` holds all that the quad covers within the clip.
bool add_quad(Canvas* canvas, const Brush& brush, Region extent, const Quad& quad) {
    Array<QuadBatch>& batches = canvas->batches;
    if (batches.count == 0 || !can_join(batches[batches.count - 1], brush, canvas->clip)) {
        if (!array_push(&batches, {brush, canvas->clip, u32(canvas->quads.count)})) return false;
        if (brush.texture) texture_retain(brush.texture);
    }
    if (canvas->quads.count == MAX_QUADS || !array_push(&canvas->quads, quad)) return false;
    QuadBatch& batch = batches[batches.count - 1];
    batch.brush.page = min(batch.brush.page, brush.page);
    batch.count++;
    canvas->bounds = {min(canvas->bounds.low, extent.low), max(canvas->bounds.high, extent.high)};
    return true;
}

bool add_turned(Canvas* canvas, const Brush& brush, const Quad& quad) {
    const Vec2 axis = magnitudes(quad.axis);
    const Vec2 reach = {dot(axis, quad.reach), dot(Vec2{axis.y, axis.x}, quad.reach)};
    const Region extent = region_overlap({quad.center - reach, quad.center + reach}, canvas->clip);
    return region_is_empty(extent) || add_quad(canvas, brush, extent, quad);
}

bool add_box_part(Canvas* canvas, Region box, Region part, const BoxStyle& style) {
    const Vec2 reach = region_size(box) / 2, center = box.low + reach;
    return canvas_add_upright(canvas, SHAPES, part,
                              {.color = style.color,
                               .border_color = style.border_color,
                               .local = corners(part.low - center, part.high - center),
                               .shape = {reach.x, reach.y, style.radius, style.border}});
}

// Cuts the line to the region (Liang and Barsky), so that one from far away keeps its precision. False if none is left.
bool cut_line(Region region, Vec2* from, Vec2* to) {
    const f64 start[] = {from->x, from->y}, run[] = {f64(to->x) - from->x, f64(to->y) - from->y};
    const f64 low[] = {region.low.x, region.low.y}, high[] = {region.high.x, region.high.y};
    f64 enters = 0, leaves = 1;
    for (u32 i = 0; i < 2; i++) {
        if (run[i] == 0) continue;
        const f64 a = (low[i] - start[i]) / run[i], b = (high[i] - start[i]) / run[i];
        enters = max(enters, min(a, b));
        leaves = min(leaves, max(a, b));
    }
    *from = {f32(start[0] + enters * run[0]), f32(start[1] + enters * run[1])};
    *to = {f32(start[0] + leaves * run[0]), f32(start[1] + leaves * run[1])};
    return enters < leaves;
}

// `texels` is the size of the source, and `pixels` the size at which it is drawn.
u32 image_paint(const GpuTexture& texture, const ImageStyle& style, Vec2 texels, Vec2 pixels) {
    const Vec2 start = style.source.low;
    const bool is_exact = style.rotation == 0 && texels == pixels && start == Vec2{floorf(start.x), floorf(start.y)};
    const bool needs_mips = texture.image.desc.levels > 1 && (texels.x > pixels.x || texels.y > pixels.y);
    const u32 filter = style.is_nearest || is_exact ? PAINT_NEAREST : needs_mips ? PAINT_FILTERED : PAINT_WEIGHTED;
    return filter | (style.is_opaque ? PAINT_OPAQUE : 0) | (style.rotation != 0 ? PAINT_EDGES : 0);
}

} // namespace

Canvas* canvas_create(Font* font, Error* error) {
    auto* canvas = static_cast<Canvas*>(calloc(1, sizeof(Canvas)));
    if (!canvas) {
        font_close(font);
        fail_memory(error);
        return nullptr;
    }
    canvas->font = font;
    for (CanvasSlot& slot : canvas->slots) slot.uploads.kind = MemoryKind::Upload;
    return canvas;
}

void canvas_destroy(Renderer* renderer, Canvas* canvas) {
    Device* device = &renderer->device;
    canvas_reset(renderer, canvas);
    for (CanvasSlot& slot : canvas->slots) {
        commands_destroy(device, &slot.commands);
        gpu_arena_release(device, &slot.uploads, 0);
        for (DescriptorSet& set : slot.sets) descriptor_set_free(device, &set);
        array_free(&slot.sets);
    }
    glyph_atlas_free(device, &canvas->atlas);
    array_free(&canvas->quads);
    array_free(&canvas->batches);
    font_close(canvas->font);
    free(canvas);
}

void canvas_reset(Renderer* renderer, Canvas* canvas) {
    for (const QuadBatch& batch : canvas->batches) {
        if (batch.brush.texture) texture_release(renderer, batch.brush.texture);
    }
    array_clear(&canvas->batches);
    array_clear(&canvas->quads);
    glyph_atlas_trim(&renderer->device, &canvas->atlas);
    canvas->scale = 1;
    canvas->fault.code = ErrorCode::None;
    canvas->clip = EVERYWHERE;
    canvas->bounds = {EVERYWHERE.high, EVERYWHERE.low};
}

bool canvas_add_upright(Canvas* canvas, const Brush& brush, Region region, Quad quad) {
    const Region shown = region_overlap(region, canvas->clip);
    if (region_is_empty(shown)) return true;
    const Vec2 first = {quad.local.x, quad.local.y}, last = {quad.local.z, quad.local.w};
    const Vec2 step = (last - first) / region_size(region);
    quad.local = corners(first + (shown.low - region.low) * step, last + (shown.high - region.high) * step);
    quad.reach = region_size(shown) / 2;
    quad.center = shown.low + quad.reach;
    quad.axis = {1, 0};
    return add_quad(canvas, brush, shown, quad);
}

bool canvas_fill(Canvas* canvas, Region region, u32 color) {
    region = region_overlap(region, canvas->clip);
    if (u8(color) == 0) return true;
    if (!is_large(region)) return add_box_part(canvas, region, region, {color});
    return canvas_add_upright(canvas, {.is_solid = u8(color) == 255}, region, {.color = color});
}

bool canvas_box(Canvas* canvas, Region region, BoxStyle style) {
    const Region box = region_snap(region_overlap(region, shrunk(EVERYWHERE, -FAR_AWAY)));
    if (region_is_empty(box)) return true;
    const f32 limit = min(region_size(box).x, region_size(box).y) / 2;
    style.radius = min(style.radius, limit);
    style.border = style.border > 0 ? clamp(nearest_pixel(style.border), 1, ceilf(limit)) : 0;
    // An arc keeps within 1 - sqrt(1/2) of its radius from the corner, along the diagonal.
    const f32 inner_radius = max(style.radius - style.border, 0.0f);
    const Region core = shrunk(box, style.border + (inner_radius > 0 ? ceilf(0.3f * inner_radius) + 1 : 0));
    if (!is_large(region_overlap(core, canvas->clip))) return add_box_part(canvas, box, box, style);
    const Region rim[] = {{box.low, {box.high.x, core.low.y}},
                          {{box.low.x, core.low.y}, {core.low.x, core.high.y}},
                          {{core.high.x, core.low.y}, {box.high.x, core.high.y}},
                          {{box.low.x, core.high.y}, box.high}};
    if (!canvas_fill(canvas, core, style.color)) return false;
    for (const Region& part : rim) {
        if (!add_box_part(canvas, box, part, style)) return false;
    }
    return true;
}

bool canvas_line(Canvas* canvas, Vec2 from, Vec2 to, f32 width, u32 color) {
    width = min(width, FAR_AWAY);
    if (width == 0 || !cut_line(shrunk(canvas->clip, -width - 2), &from, &to)) return true;
    const f32 span = length(to - from);
    if (span == 0) return true;
    // A line under a pixel wide would fall between samples and look beaded, so it is made fainter instead.
    if (width < 1) color = (color & ~255u) | u32(nearest_pixel(f32(u8(color)) * width));
    const Vec2 half = {span / 2, max(width, 1.0f) / 2}, reach = half + Vec2{PAINT_FRINGE, PAINT_FRINGE};
    return add_turned(canvas, SHAPES,
                      {(from + to) / 2, (to - from) / span, reach, color, 0, corners(-reach, reach), {half.x, half.y}});
}

bool canvas_image(Canvas* canvas, Region region, GpuTexture* texture, const ImageStyle& style) {
    if (style.rotation == 0) region = region_snap(region);
    if (region_is_empty(region)) return true;
    const Vec2 size = region_size(region);
    Brush brush = {.is_solid = u8(style.tint) == 255 && style.rotation == 0, .texture = texture};
    Region source = style.source;
    if (source.low == source.high) {
        const bool is_target = texture->kind == TextureKind::Target;
        source = {{}, is_target ? Vec2{1, 1} : Vec2{f32(texture->image.desc.width), f32(texture->image.desc.height)}};
        if (is_target) brush.whole_size = size;
    }
    const Vec2 texels = brush.whole_size.x > 0 ? Vec2{} : magnitudes(region_size(source));
    brush.paint = image_paint(*texture, style, texels, size);
    Quad quad = {.color = style.tint,
                 .local = corners(source.low, source.high),
                 .shape = corners(min(source.low, source.high), max(source.low, source.high))};
    if (style.rotation == 0) return canvas_add_upright(canvas, brush, region, quad);

    const Vec2 fringe = region_size(source) / size * PAINT_FRINGE;
    quad.center = region.low + size / 2;
    quad.axis = {cosf(style.rotation), sinf(style.rotation)};
    quad.reach = size / 2 + Vec2{PAINT_FRINGE, PAINT_FRINGE};
    quad.local = corners(source.low - fringe, source.high + fringe);
    return add_turned(canvas, brush, quad);
}

} // namespace vt
