// The decoders behind image.h. A probe fills in the size. A decoder is given only a file that its probe accepted, with
// that size and room for it.
#pragma once

#include "formats/image.h"

namespace vt {

bool png_probe(Bytes file, ImageInfo* info, Error* error);
bool png_decode(Bytes file, Slice<u8> rgba, Error* error);

bool jpeg_probe(Bytes file, ImageInfo* info, Error* error);
bool jpeg_decode(Bytes file, const ImageInfo& info, u8* rgba, Pool* pool, Error* error);

bool webp_probe(Bytes file, ImageInfo* info, Error* error);
bool webp_decode(Bytes file, const ImageInfo& info, u8* rgba, Error* error);

bool ktx2_probe(Bytes file, ImageInfo* info, Error* error);
bool ktx2_decode(Bytes file, u8* rgba, Pool* pool, Error* error);

// Refuses a side of zero or above IMAGE_MAX_SIDE.
bool image_check_size(u32 width, u32 height, Error* error);

inline u32 load_big_endian16(const u8* bytes) { return __builtin_bswap16(load_unaligned<u16>(bytes)); }
inline u32 load_big_endian32(const u8* bytes) { return __builtin_bswap32(load_unaligned<u32>(bytes)); }

// A pixel as it lies in memory.
constexpr u32 pack_rgba(u32 r, u32 g, u32 b, u32 a) { return r | g << 8 | b << 16 | a << 24; }
constexpr u32 OPAQUE_BLACK = pack_rgba(0, 0, 0, 255);

} // namespace vt
