// Encoders for planes of numbers. Any thread may call them at any time. Both take the top row first, and append a whole
// file to `out`, which a failure leaves as it was.
#pragma once

#include "base/array.h"
#include "base/error.h"

namespace vt {

enum class ExrType : u32 { Uint, Half, Float };

struct ExrChannel {
    const char* name;
    ExrType stored;
    const f32* floats; // for Half and Float
    const u32* words;  // for Uint
    u32 stride;        // elements from one pixel to the next
};

// OpenEXR scan lines with lossless ZIP compression. The channels may come in any order.
[[nodiscard]] bool exr_encode(Slice<const ExrChannel> channels, u32 width, u32 height, Array<u8>* out, Error* error);

// NumPy's .npy, of shape (height, width), or (height, width, channels) for more than one channel.
[[nodiscard]] bool npy_encode(const f32* values, u32 width, u32 height, u32 channels, Array<u8>* out, Error* error);
[[nodiscard]] bool npy_encode(const i32* values, u32 width, u32 height, u32 channels, Array<u8>* out, Error* error);

} // namespace vt
