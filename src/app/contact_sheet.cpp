#include "app/contact_sheet.h"

#include "base/math.h"
#include "formats/font.h"

#include <math.h>

namespace vt {
namespace {

constexpr u32 MAX_SIDE = 8192;
constexpr u32 ROOMY_TILE = 112;    // smaller pictures are centred on a tile this wide, for the caption's sake
constexpr u32 CAPTIONED_TILE = 48; // narrower tiles have no caption

struct Rgb {
    u8 red, green, blue;
};

// Tiles are darker than the page so that a white model shows.
constexpr Rgb PAGE = {250, 250, 251}, TILE = {228, 229, 233}, INK = {48, 50, 56};
constexpr Rgb FAILED_TILE = {250, 226, 224}, FAILED_INK = {186, 44, 38};

// A cell is a tile with a band for its caption below.
struct Layout {
    Size picture, tile;
    u32 columns, gap, band;
    f32 text_size;
    u64 width, height;
};

// A part of the sheet, outside which nothing is drawn; so threads that fill different cells share no pixel.
struct Canvas {
    u8* rgba;
    usize stride;
    Size size;
};

} // namespace

struct ContactSheet {
    Layout layout;
    Size thumbnail;
    usize cells;
    Font* font;
    u8* rgba;
};

namespace {

u32 scaled(u32 length, u32 numerator, u32 denominator) {
    return max(1u, u32((u64(length) * numerator + denominator / 2) / denominator));
}

Layout lay_out(usize cells, Size thumbnail, u32 columns, u32 tile_width) {
    Layout layout = {};
    const u32 width = min(tile_width, thumbnail.width);
    layout.picture = {width, scaled(thumbnail.height, width, thumbnail.width)};
    layout.tile = {tile_width, layout.picture.height + min(tile_width - width, layout.picture.height * 8)};
    layout.gap = clamp(tile_width / 14, 1, 40);
    layout.text_size = roundf(clamp(9 + f32(tile_width) / 48, 10, 32));
    layout.band = tile_width >= CAPTIONED_TILE ? u32(layout.text_size * 1.8f) : 0;

    const u64 across = u64(layout.tile.width) + layout.gap, down = u64(layout.tile.height) + layout.band + layout.gap;
    const f64 square = round(sqrt(f64(cells) * f64(down) / f64(across)));
    const u64 wanted = clamp(columns ? u64(columns) : u64(min(square, f64(MAX_SIDE))), 1, cells);
    const u64 rows = div_ceil<u64>(cells, wanted);
    layout.columns = u32(columns ? wanted : div_ceil<u64>(cells, rows));
    layout.width = layout.columns * across + layout.gap;
    layout.height = min<u64>(rows, MAX_SIDE) * down + layout.gap;
    return layout;
}

bool choose_layout(usize cells, Size thumbnail, u32 columns, Layout* layout, Error* error) {
    if (!cells || !thumbnail.width || !thumbnail.height)
        return fail(error, ErrorCode::InvalidArgument, "a contact sheet needs at least one picture");
    for (u32 width = clamp(thumbnail.width, ROOMY_TILE, MAX_SIDE); width > 0; width--) {
        *layout = lay_out(cells, thumbnail, columns, width);
        if (layout->width <= MAX_SIDE && layout->height <= MAX_SIDE) return true;
    }
    return fail(error, ErrorCode::InvalidArgument, "%zu pictures, %u to a row, do not fit on a contact sheet of %ux%u",
                cells, layout->columns, MAX_SIDE, MAX_SIDE);
}

u8* pixel_at(const Canvas& canvas, u32 x, u32 y) { return canvas.rgba + y * canvas.stride + usize(x) * 4; }

Canvas part_of(const Canvas& canvas, u32 x, u32 y, Size size) { return {pixel_at(canvas, x, y), canvas.stride, size}; }

Canvas whole_page(const ContactSheet* sheet) {
    return {sheet->rgba, sheet->layout.width * 4, {u32(sheet->layout.width), u32(sheet->layout.height)}};
}

void fill(const Canvas& canvas, Rgb color) {
    const u8 pixel[] = {color.red, color.green, color.blue, 255};
    for (u32 y = 0; y < canvas.size.height; y++)
        for (u32 x = 0; x < canvas.size.width; x++) memcpy(pixel_at(canvas, x, y), pixel, sizeof pixel);
}

// In sRGB, as text is on screens: in linear light, thin dark strokes look faint.
void paint(const Canvas& canvas, i32 x, i32 y, Rgb color, f32 coverage) {
    if (u32(x) >= canvas.size.width || u32(y) >= canvas.size.height || coverage <= 0) return;
    u8* pixel = pixel_at(canvas, u32(x), u32(y));
    const u8 channels[] = {color.red, color.green, color.blue};
    for (u32 c = 0; c < 3; c++) pixel[c] = u8(lrintf(f32(pixel[c]) + f32(channels[c] - pixel[c]) * min(coverage, 1.f)));
}

// How much of source pixel `from` lies under pixel `to`, where the source's are `to_count` long.
f32 overlap(u64 from, u64 from_count, u64 to, u64 to_count) {
    return f32(min((from + 1) * to_count, (to + 1) * from_count) - max(from * to_count, to * from_count));
}

// Each pixel is the mean of the area that it covers, in linear light and weighted by alpha, over the tile's colour.
void draw_picture(const Canvas& canvas, const u8* rgba, Size from) {
    const Size to = canvas.size;
    const f32 behind[] = {srgb8_to_linear(TILE.red), srgb8_to_linear(TILE.green), srgb8_to_linear(TILE.blue)};
    const f32 per_weight = 1 / (255 * f32(from.width) * f32(from.height));
    for (u64 y = 0; y < to.height; y++) {
        for (u64 x = 0; x < to.width; x++) {
            const u64 first_column = x * from.width / to.width;
            f32 sum[3] = {};
            for (u64 v = y * from.height / to.height; v * to.height < (y + 1) * from.height; v++) {
                const f32 tall = overlap(v, from.height, y, to.height);
                for (u64 u = first_column; u * to.width < (x + 1) * from.width; u++) {
                    const u8* source = rgba + (v * from.width + u) * 4;
                    const f32 weight = tall * overlap(u, from.width, x, to.width) * f32(source[3]);
                    for (u32 c = 0; c < 3; c++) sum[c] += weight * (srgb8_to_linear(source[c]) - behind[c]);
                }
            }
            u8* pixel = pixel_at(canvas, u32(x), u32(y));
            for (u32 c = 0; c < 3; c++) pixel[c] = linear_to_srgb8(behind[c] + sum[c] * per_weight);
        }
    }
}

// A cross in a ring.
void draw_failure(const Canvas& tile) {
    const f32 side = f32(min(tile.size.width, tile.size.height));
    const f32 ring = max(side * 0.16f, min(side * 0.35f, 10.0f)), pen = max(ring * 0.08f, 0.6f), arm = ring * 0.5f;
    for (u32 y = 0; y < tile.size.height; y++) {
        for (u32 x = 0; x < tile.size.width; x++) {
            const f32 dx = fabsf(f32(x) + 0.5f - f32(tile.size.width) / 2);
            const f32 dy = fabsf(f32(y) + 0.5f - f32(tile.size.height) / 2);
            if (max(dx, dy) > ring + pen + 1) continue;
            const f32 along = min((dx + dy) / 2, arm * sqrtf(0.5f));
            const f32 distance = min(fabsf(hypotf(dx, dy) - ring), hypotf(dx - along, dy - along));
            paint(tile, i32(x), i32(y), FAILED_INK, pen + 0.5f - distance);
        }
    }
}

void round_corners(const Canvas& tile) {
    const i32 radius = i32(min(min(tile.size.width, tile.size.height) / 28, 14u));
    const i32 right = i32(tile.size.width) - 1, bottom = i32(tile.size.height) - 1;
    for (i32 y = 0; y < radius; y++) {
        for (i32 x = 0; x < radius; x++) {
            const f32 outside = hypotf(f32(radius - x) - 0.5f, f32(radius - y) - 0.5f) - f32(radius) + 0.5f;
            for (u32 corner = 0; corner < 4; corner++)
                paint(tile, corner & 1 ? right - x : x, corner & 2 ? bottom - y : y, PAGE, outside);
        }
    }
}

void draw_glyph(const Canvas& canvas, const GlyphBitmap& glyph, i32 pen, i32 baseline, Rgb color) {
    for (u32 y = 0; y < glyph.height; y++)
        for (u32 x = 0; x < glyph.width; x++)
            paint(canvas, pen + glyph.left + i32(x), baseline + glyph.top + i32(y), color,
                  f32(glyph.coverage[y * glyph.width + x]) / 255);
}

// Names in a batch tend to differ at their ends, so it is the middle that goes.
void draw_caption(const Canvas& band, Font* font, Str caption, f32 size, Rgb color) {
    const Scratch scratch;
    Str text = font_ellipsise(font, caption, size, f32(band.size.width) - 2, Cut::Middle, scratch);
    const i32 baseline = i32(lrintf(size * 1.4f));
    f32 pen = (f32(band.size.width) - font_measure(font, text, size)) / 2;
    for (u32 previous = 0; text.count;) {
        const u32 code_point = utf8_next(&text);
        pen += font_kerning(font, previous, code_point, size);
        GlyphBitmap glyph;
        if (font_rasterise(font, code_point, size, pen - floorf(pen), scratch, &glyph))
            draw_glyph(band, glyph, i32(floorf(pen)), baseline, color);
        pen += font_advance(font, code_point, size);
        previous = code_point;
    }
}

} // namespace

ContactSheet* contact_sheet_create(usize cells, Size thumbnail, u32 columns, Error* error) {
    Layout layout = {};
    if (!choose_layout(cells, thumbnail, columns, &layout, error)) return nullptr;
    Font* font = font_open_default(error);
    if (!font) return nullptr;
    auto* sheet = static_cast<ContactSheet*>(malloc(sizeof(ContactSheet) + layout.width * layout.height * 4));
    if (!sheet) {
        font_close(font);
        fail_memory(error);
        return nullptr;
    }
    *sheet = {layout, thumbnail, cells, font, reinterpret_cast<u8*>(sheet + 1)};
    fill(whole_page(sheet), PAGE);
    return sheet;
}

void contact_sheet_destroy(ContactSheet* sheet) {
    if (sheet) font_close(sheet->font);
    free(sheet);
}

void contact_sheet_put(ContactSheet* sheet, usize cell, const u8* rgba, Str caption) {
    VT_ASSERT(cell < sheet->cells);
    const Layout& layout = sheet->layout;
    const u32 x = layout.gap + u32(cell % layout.columns) * (layout.tile.width + layout.gap);
    const u32 y = layout.gap + u32(cell / layout.columns) * (layout.tile.height + layout.band + layout.gap);

    const Canvas tile = part_of(whole_page(sheet), x, y, layout.tile);
    fill(tile, rgba ? TILE : FAILED_TILE);
    const u32 left = (layout.tile.width - layout.picture.width) / 2;
    const u32 top = (layout.tile.height - layout.picture.height) / 2;
    if (rgba)
        draw_picture(part_of(tile, left, top, layout.picture), rgba, sheet->thumbnail);
    else
        draw_failure(tile);
    round_corners(tile);

    if (!layout.band) return;
    const Canvas band = part_of(tile, 0, layout.tile.height, {layout.tile.width, layout.band});
    fill(band, PAGE);
    draw_caption(band, sheet->font, caption, layout.text_size, rgba ? INK : FAILED_INK);
}

SheetPixels contact_sheet_pixels(const ContactSheet* sheet) { return {whole_page(sheet).size, sheet->rgba}; }

} // namespace vt
