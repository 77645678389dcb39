// Base64 (RFC 4648), as data URIs carry it.
#pragma once

#include "base/str.h"

namespace vt {

// The room that decoding needs, which includes some for wide stores.
constexpr usize base64_capacity(usize text_length) { return text_length / 4 * 3 + 16; }

// Returns the number of bytes, or NOT_FOUND when the text is not base64. Padding is optional, white space is skipped
// and the URL-safe alphabet is understood.
usize base64_decode(Str text, u8* out);
// The same without SIMD.
usize base64_decode_scalar(Str text, u8* out);

} // namespace vt
