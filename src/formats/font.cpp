#include "formats/font_faces.h"
#include "os/thread.h"

#include <stdlib.h>

namespace vt {

struct Font {
    Arena arena;
    Str path;
    Outlines* main; // null for the built-in font

    Mutex mutex; // for the arena and what follows
    u32 roles_tried;
    Outlines* fallbacks[u32(FontRole::Count)];
};

namespace {

constexpr u32 REPLACEMENT = 0xfffd;
constexpr Str ELLIPSIS = "\xe2\x80\xa6";

struct Glyph {
    const Outlines* face; // null for the built-in font
    u32 index;
};

f32 usable(f32 size) { return clamp(size, 1, FONT_MAX_SIZE); }

Font* font_create(Error* error) {
    Arena arena = {};
    Font* font = arena_push<Font>(&arena);
    if (font)
        font->arena = arena;
    else
        fail_memory(error);
    return font;
}

Glyph find_fallback(Font* font, u32 code_point) {
    const ScopedLock lock(&font->mutex);
    for (u32 role = 0; role < u32(FontRole::Count); role++) {
        if (role == font->roles_tried) {
            Str path = {};
            font->fallbacks[font->roles_tried++] = system_font_open(FontRole(role), &font->arena, &path);
        }
        const Outlines* face = font->fallbacks[role];
        if (const u32 index = face ? outlines_find(face, code_point) : 0) return {face, index};
    }
    return {};
}

Glyph find_glyph(Font* font, u32 code_point) {
    if (!font->main || code_point < ' ') return {};
    if (const u32 index = outlines_find(font->main, code_point)) return {font->main, index};
    return find_fallback(font, code_point);
}

// The bytes of the first `count` code points.
usize prefix_bytes(Str text, usize count) {
    Str rest = text;
    for (; count && rest.count; count--) utf8_next(&rest);
    return text.count - rest.count;
}

// Keeps `kept` of the text's `total` code points.
Str shorten(Str text, usize total, usize kept, Cut cut, char* out) {
    const usize last = cut == Cut::Middle ? kept / 2 : 0;
    const Str pieces[] = {str_sub(text, 0, prefix_bytes(text, kept - last)), ELLIPSIS,
                          str_sub(text, prefix_bytes(text, total - last))};
    usize length = 0;
    for (const Str piece : pieces) {
        memcpy(out + length, piece.data, piece.count);
        length += piece.count;
    }
    return {out, length};
}

} // namespace

Font* font_open_builtin(Error* error) { return font_create(error); }

Font* font_open(const char* path, Error* error) {
    Font* font = font_create(error);
    if (!font) return nullptr;
    font->path = str_copy(&font->arena, path);
    if (font->path.data)
        font->main = outlines_open(path, error);
    else
        fail_memory(error);
    if (font->main) return font;
    font_close(font);
    return nullptr;
}

Font* font_open_default(Error* error) {
    const Str chosen = getenv("VITRINE_FONT");
    if (chosen == "builtin") return font_open_builtin(error);
    if (chosen.count) {
        Font* font = font_open(chosen.data, error);
        if (!font) error_prefix(error, "VITRINE_FONT: ");
        return font;
    }
    Font* font = font_create(error);
    if (!font) return nullptr;
    font->main = system_font_open(FontRole::Sans, &font->arena, &font->path);
    font->roles_tried = 1;
    return font;
}

void font_close(Font* font) {
    if (!font) return;
    outlines_close(font->main);
    for (Outlines* face : font->fallbacks) outlines_close(face);
    Arena arena = font->arena;
    arena_release(&arena);
}

Str font_path(const Font* font) { return font->path; }

FontMetrics font_metrics(const Font* font, f32 size) {
    return font->main ? outlines_metrics(font->main, usable(size)) : strokes_metrics(usable(size));
}

u32 utf8_next(Str* text) {
    const auto [code_point, bytes] = utf8_decode(*text);
    *text = str_sub(*text, max(bytes, 1u));
    return bytes ? code_point : REPLACEMENT;
}

f32 font_advance(Font* font, u32 code_point, f32 size) {
    const Glyph glyph = find_glyph(font, code_point);
    if (!glyph.face) return strokes_advance(code_point, usable(size));
    return outlines_advance(glyph.face, glyph.index, usable(size));
}

f32 font_kerning(Font* font, u32 left, u32 right, f32 size) {
    const Glyph first = find_glyph(font, left), second = find_glyph(font, right);
    if (!first.face || first.face != second.face) return 0;
    return outlines_kerning(first.face, first.index, second.index, usable(size));
}

bool font_rasterise(Font* font, u32 code_point, f32 size, f32 shift, Arena* arena, GlyphBitmap* bitmap) {
    *bitmap = {};
    const Glyph glyph = find_glyph(font, code_point);
    if (!glyph.face) return strokes_rasterise(code_point, usable(size), clamp(shift, 0, 1), arena, bitmap);
    return outlines_rasterise(glyph.face, glyph.index, usable(size), clamp(shift, 0, 1), arena, bitmap);
}

f32 font_measure(Font* font, Str text, f32 size) {
    f32 width = 0;
    for (u32 previous = 0; text.count;) {
        const u32 code_point = utf8_next(&text);
        width += font_kerning(font, previous, code_point, size) + font_advance(font, code_point, size);
        previous = code_point;
    }
    return width;
}

Str font_ellipsise(Font* font, Str text, f32 size, f32 width, Cut cut, Arena* arena) {
    if (font_measure(font, text, size) <= width) return text;
    char* out = arena_push_uninit<char>(arena, text.count + ELLIPSIS.count);
    if (!out || !text.count || !(font_measure(font, ELLIPSIS, size) <= width)) return "";
    usize total = 0;
    for (Str rest = text; rest.count; total++) utf8_next(&rest);
    usize fits = 0, too_many = total;
    while (fits + 1 < too_many) {
        const usize kept = (fits + too_many) / 2;
        (font_measure(font, shorten(text, total, kept, cut, out), size) <= width ? fits : too_many) = kept;
    }
    return shorten(text, total, fits, cut, out);
}

} // namespace vt
