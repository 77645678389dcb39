// How far two pictures of one size differ. A colour channel's difference is the largest that any background would let
// show, so colour under zero alpha counts for nothing, and every change of alpha for something.
#pragma once

#include "base/base.h"

namespace vt {

// In levels, from 0 to 255.
struct Difference {
    f64 mean;
    f64 largest;
    f64 psnr; // in decibels; infinite for equal pictures
    u64 differing_pixels;
};

// Pixels are RGBA with straight alpha, and there is at least one.
Difference difference_measure(Bytes a, Bytes b);
// Replaces `a` with a dim grey copy, on which each pixel that differs has a colour from a fixed scale.
void difference_paint(Slice<u8> a, Bytes b);

} // namespace vt
