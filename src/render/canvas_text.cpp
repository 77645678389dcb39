// Sets text on a canvas. A line starts on a whole pixel, and each glyph is rasterised for its place within one, so
// letters are evenly spaced and no bitmap is ever resampled.
#include "render/canvas.h"

namespace vt {
namespace {

constexpr f32 OVERHANG = 2;   // how far from its pen a glyph can reach, in ems
constexpr f32 LEEWAY = 1e-2f; // so that a line fits the width that it was measured to have

f32 line_pitch(const FontMetrics& metrics) { return nearest_pixel(metrics.line_height); }

// False when memory runs out, which font_ellipsise does not tell from a lack of room.
bool fit(Font* font, Str* line, const TextStyle& style, Arena* arena) {
    if (style.max_width == 0) return true;
    const f32 room = style.max_width + LEEWAY;
    const bool had_text = line->count;
    *line = font_ellipsise(font, *line, style.size, room, style.cut, arena);
    return line->count || !had_text || font_measure(font, "\u2026", style.size) > room;
}

bool add_glyph(Canvas* canvas, Vec2 pen, u32 code_point, const TextStyle& style) {
    const f32 steps = nearest_pixel(pen.x * GLYPH_SHIFTS), column = floorf(steps / GLYPH_SHIFTS);
    const AtlasGlyph* glyph =
        glyph_atlas_find(&canvas->atlas, canvas->font, {code_point, style.size, u32(steps - column * GLYPH_SHIFTS)});
    if (!glyph) return false;
    const Vec2 corner = {column + f32(glyph->left), pen.y + f32(glyph->top)};
    const Vec2 size = {f32(glyph->width), f32(glyph->height)}, source = {f32(glyph->x), f32(glyph->y)};
    return canvas_add_upright(canvas, {.paint = PAINT_SHAPE, .page = glyph->page}, {corner, corner + size},
                              {.color = style.color,
                               .local = {source.x, source.y, source.x + size.x, source.y + size.y},
                               .shape = {0, 0, PAINT_GLYPH, 0}});
}

bool add_line(Canvas* canvas, Vec2 pen, Str line, const TextStyle& style) {
    Font* font = canvas->font;
    const Region clip = canvas->clip;
    const f32 margin = OVERHANG * style.size;
    if (pen.y + margin < clip.low.y || pen.y - margin > clip.high.y) return true;
    Scratch scratch;
    if (!fit(font, &line, style, scratch)) return false;
    if (style.align != 0) pen.x -= style.align * font_measure(font, line, style.size);
    const f32 start = nearest_pixel(pen.x);
    f32 advance = 0;
    for (u32 previous = 0; line.count && start + advance - margin < clip.high.x;) {
        const u32 code_point = utf8_next(&line);
        advance += font_kerning(font, previous, code_point, style.size);
        pen.x = start + advance;
        if (pen.x + margin > clip.low.x && !add_glyph(canvas, pen, code_point, style)) return false;
        advance += font_advance(font, code_point, style.size);
        previous = code_point;
    }
    return true;
}

} // namespace

bool canvas_text(Canvas* canvas, Vec2 place, Str text, const TextStyle& style) {
    const FontMetrics metrics = font_metrics(canvas->font, style.size);
    if (style.anchor == TextAnchor::Top) place.y += (line_pitch(metrics) + metrics.ascent - metrics.descent) / 2;
    if (style.anchor == TextAnchor::Middle) place.y += metrics.cap_height / 2;
    for (place.y = nearest_pixel(place.y); text.count; place.y += line_pitch(metrics)) {
        if (!add_line(canvas, place, str_split(&text, '\n'), style)) return false;
    }
    return true;
}

bool canvas_measure(const Canvas& canvas, Str text, const TextStyle& style, Vec2* size) {
    const f32 pitch = line_pitch(font_metrics(canvas.font, style.size));
    *size = {0, pitch};
    for (const char byte : text) size->y += byte == '\n' ? pitch : 0;
    while (text.count) {
        Scratch scratch;
        Str line = str_split(&text, '\n');
        if (!fit(canvas.font, &line, style, scratch)) return false;
        size->x = max(size->x, font_measure(canvas.font, line, style.size));
    }
    return true;
}

} // namespace vt
