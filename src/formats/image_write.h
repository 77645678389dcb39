// Encoders for rendered pictures. Any thread may call them at any time.
#pragma once

#include "base/array.h"
#include "base/error.h"

namespace vt {

// Both take width * height * 4 bytes, top row first, and append a whole file to `out`, which a failure leaves as it
// was.

// Always 8-bit RGBA, with straight alpha.
[[nodiscard]] bool png_encode(const u8* rgba, u32 width, u32 height, Array<u8>* out, Error* error);
// Alpha is dropped, so composite first. `quality` is 1 to 100; above 90 the colour keeps its full resolution.
[[nodiscard]] bool jpeg_encode(const u8* rgba, u32 width, u32 height, u32 quality, Array<u8>* out, Error* error);

} // namespace vt
