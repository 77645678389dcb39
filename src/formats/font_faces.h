// The parts behind font.h: outline files, where systems keep them, and the built-in strokes.
#pragma once

#include "formats/font.h"

namespace vt {

struct Outlines;

Outlines* outlines_open(const char* path, Error* error);
void outlines_close(Outlines* face);
FontMetrics outlines_metrics(const Outlines* face, f32 size);
u32 outlines_find(const Outlines* face, u32 code_point); // 0 if it has no such glyph
f32 outlines_advance(const Outlines* face, u32 glyph, f32 size);
f32 outlines_kerning(const Outlines* face, u32 left, u32 right, f32 size);
bool outlines_rasterise(const Outlines* face, u32 glyph, f32 size, f32 shift, Arena* arena, GlyphBitmap* bitmap);

// In the order in which a glyph is sought.
enum class FontRole { Sans, Broad, Cjk, Korean, Symbols, MoreSymbols, Count };
// The best installed font for the role, or null. Its path is put in the arena.
Outlines* system_font_open(FontRole role, Arena* arena, Str* path);

FontMetrics strokes_metrics(f32 size);
f32 strokes_advance(u32 code_point, f32 size);
bool strokes_rasterise(u32 code_point, f32 size, f32 shift, Arena* arena, GlyphBitmap* bitmap);

} // namespace vt
