// Our own decoder for the usual progressive JPEG: grey or YCbCr, with chroma at full or half resolution, and no restart
// markers. The libraries pass over all the coefficients once for each scan, and are several times slower.
#pragma once

#include "formats/image.h"

namespace vt {

// The byte after 0xff (ITU T.81, table B.1).
enum JpegMarker : u8 {
    MARKER_SOF0 = 0xc0,
    MARKER_SOF2 = 0xc2,
    MARKER_DHT = 0xc4,
    MARKER_JPG = 0xc8,
    MARKER_DAC = 0xcc,
    MARKER_RST0 = 0xd0,
    MARKER_EOI = 0xd9,
    MARKER_SOS = 0xda,
    MARKER_DQT = 0xdb,
    MARKER_DRI = 0xdd,
    MARKER_APP0 = 0xe0,
    MARKER_ADOBE = 0xee,
};

// False for any other file, and for a damaged one, which are left to the library and its messages.
bool jpeg_decode_progressive(Bytes file, const ImageInfo& info, u8* rgba, Pool* pool);

// ---- Its two halves: jpeg_progressive.cpp gives coefficients, and jpeg_pixels.cpp makes pixels of them. ----

// Column by column: the horizontal frequency times eight, plus the vertical one.
struct alignas(16) JpegBlock {
    i16 values[64];
};

// The samples of one component, with at least JPEG_PLANE_SLACK readable bytes after the last.
struct JpegPlane {
    u8* samples;
    usize pitch;
    u32 width;
    u32 height;
};

constexpr usize JPEG_PLANE_SLACK = 16;

// Scales the coefficients by the quantizer's steps, and writes 8x8 samples.
void jpeg_inverse_dct(const JpegBlock& coefficients, const JpegBlock& steps, u8* samples, usize pitch);
// The same for a block that has only its first coefficient, given scaled.
void jpeg_fill_block(i32 coefficient, u8* samples, usize pitch);
// From Y alone, or from Y, Cb and Cr, to RGBA8 rows of the first plane's size. False when memory runs out.
bool jpeg_convert_rows(Slice<const JpegPlane> planes, usize begin, usize end, u8* rgba);

} // namespace vt
