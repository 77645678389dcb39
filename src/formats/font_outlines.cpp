// TrueType and OpenType files, through stb_truetype.
#include "formats/font_faces.h"
#include "os/file.h"

#include <stdlib.h>

// Static, so that a program which embeds the library can have an stb of its own.
#define STB_TRUETYPE_IMPLEMENTATION
#define STBTT_STATIC
#define STBTT_assert(condition) ((void)0)
#pragma GCC diagnostic ignored "-Wunused-function"
#include <stb/stb_truetype.h>

namespace vt {

struct Outlines {
    MappedFile file;
    stbtt_fontinfo info;
    f32 ems_per_unit;
};

namespace {

constexpr f32 MAX_GLYPH_EMS = 16;

u32 big_u32(const u8* at) { return __builtin_bswap32(load_unaligned<u32>(at)); }
u32 big_u16(const u8* at) { return __builtin_bswap16(load_unaligned<u16>(at)); }

// stb checks no offset, so a file that was cut short has to be caught here.
bool find_directory(Bytes file, u32* start, Error* error) {
    constexpr u32 HEADER = 12, RECORD = 16;
    const int offset = file.count >= HEADER + RECORD ? stbtt_GetFontOffsetForIndex(file.data, 0) : -1;
    if (offset < 0) return fail(error, ErrorCode::Format, "not a TrueType or OpenType font");
    *start = u32(offset);
    if (!range_fits(*start, HEADER, file.count)) return fail(error, ErrorCode::Format, "the font is cut short");
    const u64 tables = big_u16(file.data + *start + 4);
    bool whole = range_fits(*start + HEADER, tables * RECORD, file.count);
    for (u64 i = 0; whole && i < tables; i++) {
        const u8* record = file.data + *start + HEADER + i * RECORD;
        whole = range_fits(big_u32(record + 8), big_u32(record + 12), file.count);
    }
    return whole || fail(error, ErrorCode::Format, "the font is cut short");
}

bool read_tables(Outlines* face, Error* error) {
    u32 start = 0;
    if (!find_directory(face->file.bytes, &start, error)) return false;
    if (!stbtt_InitFont(&face->info, face->file.bytes.data, int(start)))
        return fail(error, ErrorCode::Unsupported, "the font has no Unicode map, or no TrueType or CFF outlines");
    face->ems_per_unit = stbtt_ScaleForMappingEmToPixels(&face->info, 1);
    return face->ems_per_unit <= 1.0f / 16 || fail(error, ErrorCode::Format, "the font has under 16 units to the em");
}

} // namespace

Outlines* outlines_open(const char* path, Error* error) {
    Outlines* face = static_cast<Outlines*>(calloc(1, sizeof(Outlines)));
    if (!face) {
        fail_memory(error);
        return nullptr;
    }
    if (file_map(path, &face->file, error)) {
        if (read_tables(face, error)) return face;
        error_prefix(error, "%s: ", path);
    }
    outlines_close(face);
    return nullptr;
}

void outlines_close(Outlines* face) {
    if (face) file_unmap(&face->file);
    free(face);
}

FontMetrics outlines_metrics(const Outlines* face, f32 size) {
    const f32 scale = face->ems_per_unit * size;
    int ascent = 0, descent = 0, gap = 0, cap = 0;
    stbtt_GetFontVMetrics(&face->info, &ascent, &descent, &gap);
    if (const u32 glyph = outlines_find(face, 'H'))
        stbtt_GetGlyphBox(&face->info, int(glyph), nullptr, nullptr, nullptr, &cap);
    return {f32(ascent) * scale, f32(-descent) * scale, cap > 0 ? f32(cap) * scale : 0.7f * size,
            f32(ascent - descent + gap) * scale};
}

u32 outlines_find(const Outlines* face, u32 code_point) {
    const int glyph = code_point <= 0x10ffff ? stbtt_FindGlyphIndex(&face->info, int(code_point)) : 0;
    return glyph > 0 && glyph < face->info.numGlyphs ? u32(glyph) : 0;
}

f32 outlines_advance(const Outlines* face, u32 glyph, f32 size) {
    int advance = 0;
    stbtt_GetGlyphHMetrics(&face->info, int(glyph), &advance, nullptr);
    return f32(advance) * face->ems_per_unit * size;
}

f32 outlines_kerning(const Outlines* face, u32 left, u32 right, f32 size) {
    return f32(stbtt_GetGlyphKernAdvance(&face->info, int(left), int(right))) * face->ems_per_unit * size;
}

bool outlines_rasterise(const Outlines* face, u32 glyph, f32 size, f32 shift, Arena* arena, GlyphBitmap* bitmap) {
    const f32 scale = face->ems_per_unit * size;
    int left = 0, top = 0, right = 0, bottom = 0;
    stbtt_GetGlyphBitmapBoxSubpixel(&face->info, int(glyph), scale, scale, shift, 0, &left, &top, &right, &bottom);
    const int width = right - left, height = bottom - top;
    if (width <= 0 || height <= 0 || f32(max(width, height)) > MAX_GLYPH_EMS * size) return true;
    u8* coverage = arena_push<u8>(arena, usize(width) * usize(height));
    if (!coverage) return false;
    stbtt_MakeGlyphBitmapSubpixel(&face->info, coverage, width, height, width, scale, scale, shift, 0, int(glyph));
    *bitmap = {left, top, u32(width), u32(height), coverage};
    return true;
}

} // namespace vt
