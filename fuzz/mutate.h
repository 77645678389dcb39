// Changes that keep an input's form. Nearly all of libFuzzer's own break the JSON or a length, and end at the first
// check.
#pragma once

#include "targets.h"

namespace vt {

// Changes the first `size` bytes of `room`, and returns the new size.
usize mutate(InputForm form, Slice<u8> room, usize size, u32 seed);

} // namespace vt
