// What stb does for a build without libjpeg-turbo or libdeflate. The linker drops whatever is not called.
#pragma once

#include "base/array.h"
#include "formats/image.h"

namespace vt {

bool stb_jpeg_decode(Bytes file, const ImageInfo& info, u8* rgba, Error* error);
// Appends to `out`, and may leave a part of the file there when it fails.
bool stb_jpeg_encode(const u8* rgba, u32 width, u32 height, u32 quality, Array<u8>* out, Error* error);
// Inflates a DEFLATE stream that is followed by its zlib checksum. False if it is damaged or does not fit.
bool stb_inflate(Bytes stream, Slice<u8> out, usize* written);

} // namespace vt
