// The two codecs of Basis Universal, which code an image as blocks of 4x4 pixels.
#pragma once

#include "base/arena.h"
#include "base/error.h"

namespace vt {

struct Pool;

constexpr usize UASTC_BLOCK_BYTES = 16;

// Writes four rows of four RGBA8 pixels, `pitch` bytes apart. An invalid block is magenta, as the format demands.
void uastc_decode_block(const u8* block, u8* rgba, usize pitch);

// The four colours that a block may use, darkest first, as opaque RGBA8.
struct Etc1sPalette {
    u32 colors[4];
};

struct Etc1sBlock {
    u16 palette;
    u16 selector;
};

// An image whose entropy coding has been undone, and whose indices are all in range.
struct Etc1sImage {
    const Etc1sPalette* palettes;
    const u32* selectors; // two bits a pixel, in reading order
    const Etc1sBlock* color;
    const Etc1sBlock* alpha; // or null
};

// What KTX2 holds for BasisLZ.
struct Etc1sSource {
    Bytes global_data;
    Bytes level;     // the first
    u32 image_count; // in the whole file
    u32 blocks_x;
    u32 blocks_y;
};

// Unpacks the first image into `arena`.
[[nodiscard]] bool etc1s_unpack(const Etc1sSource& source, Arena* arena, Pool* pool, Etc1sImage* image, Error* error);
// As uastc_decode_block.
void etc1s_decode_block(const Etc1sImage& image, usize index, u8* rgba, usize pitch);

} // namespace vt
