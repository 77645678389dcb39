// Mip chains of RGBA8 images, laid out as a Texture's.
#pragma once

#include "jobs/pool.h"

namespace vt {

inline u32 mip_level_count(u32 width, u32 height) { return floor_log2(max(width, height)) + 1; }
inline u32 mip_side(u32 side, u32 level) { return max(side >> level, 1u); }

// In bytes. Rows are padded with zeros to whole cache lines, and levels to a multiple of four rows. That is how Mesa's
// software device keeps an image, so it can sample a cooked texture where it lies.
inline usize mip_pitch(u32 width) { return align_up<usize>(usize(width) * 4, 64); }
inline u64 mip_level_size(u32 width, u32 height) { return mip_pitch(width) * align_up<u64>(height, 4); }
// Down to 1x1.
u64 mip_chain_size(u32 width, u32 height);

// Pads the first level, which comes as a decoder leaves it, and fills those that follow. Each texel is the mean of the
// area that it covers in the level before: in linear light for the colour of an sRGB image, and of the stored values
// otherwise.
void mips_generate(u8* chain, u32 width, u32 height, bool srgb, Pool* pool);

} // namespace vt
