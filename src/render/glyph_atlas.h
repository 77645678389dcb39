// Glyphs, rasterised when first needed and packed on shelves in as many pages as one canvas takes.
#pragma once

#include "base/map.h"
#include "formats/font.h"
#include "gpu/image.h"

namespace vt {

inline constexpr u32 GLYPH_SHIFTS = 4; // places for the pen within a pixel

struct GlyphKey {
    u32 code_point;
    f32 size;
    u32 shift;
};

struct AtlasGlyph {
    u32 page;
    i32 left, top; // as in GlyphBitmap
    u16 x, y, width, height;
};

struct AtlasPage {
    u32 width, height;
    u8* coverage;
    u32 shelf_top, shelf_bottom, shelf_end; // of the one that is being filled
    u32 first_unsent;                       // the rows from here to `shelf_bottom` are not on the GPU; or NONE
    bool is_used;                           // since the last glyph_atlas_trim
    bool is_sent;                           // the image has a layout
    Image image;
};

// Starts zeroed.
struct GlyphAtlas {
    Map<GlyphKey, AtlasGlyph> glyphs;
    Array<AtlasPage> pages;
    GpuArena memory;
    u64 ticket; // of the last submission that reads it
};

// Null when memory runs out. Good until the next call.
const AtlasGlyph* glyph_atlas_find(GlyphAtlas* atlas, Font* font, GlyphKey key);

// Starts afresh if it has grown large with glyphs that are no longer wanted. Nothing may refer to any of them.
void glyph_atlas_trim(Device* device, GlyphAtlas* atlas);
void glyph_atlas_free(Device* device, GlyphAtlas* atlas);

// Records the copying of new glyphs, through `staging`. Call glyph_atlas_sent once that has been submitted.
[[nodiscard]] bool glyph_atlas_send(Device* device, GlyphAtlas* atlas, VkCommandBuffer commands, GpuArena* staging,
                                    Error* error);
void glyph_atlas_sent(GlyphAtlas* atlas, u64 ticket);

} // namespace vt
