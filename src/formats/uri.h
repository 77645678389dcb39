// The parts of URIs (RFC 3986) and data URIs (RFC 2397) that glTF needs.
#pragma once

#include "base/error.h"
#include "base/str.h"

namespace vt {

// Empty when there is none. A single letter is a Windows drive, not a scheme.
Str uri_scheme(Str uri);

// Replaces each %XX by its byte, and leaves a stray '%' as it is. `out` needs room for the text; returns the length.
usize uri_percent_decode(Str text, char* out);

inline bool uri_is_data(Str uri) { return str_equal_ignore_case(str_sub(uri, 0, 5), "data:"); }
// The room that uri_data_decode needs.
usize uri_data_capacity(Str uri);
// The payload, be it base64 or percent-encoded, as a part of `out`.
[[nodiscard]] bool uri_data_decode(Str uri, u8* out, Bytes* payload, Error* error);

} // namespace vt
