// Text as coverage bitmaps, from the system's fonts or, where there are none, from a built-in one.
//
// `size` is the height of an em in pixels; for a dense screen, multiply it by the screen's scale. A code point is one
// glyph, set left to right, with no shaping. Any thread may use a Font at any time.
#pragma once

#include "base/error.h"
#include "base/str.h"

namespace vt {

struct Font;

constexpr f32 FONT_MAX_SIZE = 1024; // sizes are clamped to [1, this]

// All give null on failure. A code point that a font lacks is sought in the system's CJK and symbol fonts, which are
// opened only then, and next in the built-in font, which draws a box for what it lacks too.

// What $VITRINE_FONT names, a file or "builtin"; else a well-known sans of the system; else the built-in font.
Font* font_open_default(Error* error);
// TrueType, OpenType, or the first of a collection. Unlike a model, the file is trusted: only its layout is checked.
Font* font_open(const char* path, Error* error);
// Opens no file, fallbacks included, so it draws the same on every machine.
Font* font_open_builtin(Error* error);
void font_close(Font* font);
// Empty for the built-in font.
Str font_path(const Font* font);

struct FontMetrics {
    f32 ascent, descent; // from the baseline, both positive
    f32 cap_height;      // a label looks centred when this is
    f32 line_height;
};
FontMetrics font_metrics(const Font* font, f32 size);

// Takes a code point off text that is not empty. A byte that starts no well-formed sequence gives U+FFFD.
u32 utf8_next(Str* text);

f32 font_advance(Font* font, u32 code_point, f32 size);
// To add to the advance of `left`, which may be 0 at the start of a line.
f32 font_kerning(Font* font, u32 left, u32 right, f32 size);

struct GlyphBitmap {
    i32 left, top;     // of the first pixel, from the pen's pixel on the baseline; y grows downwards
    u32 width, height; // 0 for a space
    u8* coverage;      // packed rows, top first
};
// `shift`, in [0, 1), is how far into its pixel the pen stands. False when memory runs out.
[[nodiscard]] bool font_rasterise(Font* font, u32 code_point, f32 size, f32 shift, Arena* arena, GlyphBitmap* bitmap);

// Advances and kerning of one line.
f32 font_measure(Font* font, Str text, f32 size);

enum class Cut { End, Middle };
// The text itself if it fits; else as much as fits with an ellipsis; else, or when memory runs out, nothing.
Str font_ellipsise(Font* font, Str text, f32 size, f32 width, Cut cut, Arena* arena);

} // namespace vt
