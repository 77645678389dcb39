// PNG's row filters, shared by the reader and the writer.
#pragma once

#include "base/simd.h"

namespace vt {

enum PngFilter : u8 { PNG_FILTER_NONE, PNG_FILTER_SUB, PNG_FILTER_UP, PNG_FILTER_AVERAGE, PNG_FILTER_PAETH };

// Paeth's predictor without leaving eight bits. It chooses the larger of `left` and `up` when `corner` lies in the
// lowest third between the two, or below; the smaller when it lies in the highest third, or above; else `corner`.
VT_INLINE u8x16 png_paeth(u8x16 left, u8x16 up, u8x16 corner) {
    const u8x16 to_low = u8x16_sub_saturate(corner, u8x16_min(left, up));
    const u8x16 to_high = u8x16_sub_saturate(u8x16_max(left, up), corner);
    const u8x16 take_high = u8x16_less_equal(u8x16_add_saturate(to_low, to_low), to_high);
    const u8x16 take_low = u8x16_less_equal(u8x16_add_saturate(to_high, to_high), to_low);
    return corner + (to_high & take_high) - (to_low & take_low);
}

} // namespace vt
