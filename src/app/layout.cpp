#include "app/layout.h"

namespace vt {

constexpr f64 GOLDEN_ANGLE = 2.39996322972865332;

// In [0, 1): SplitMix64 (Steele, Lea and Flood, 2014), which no library's version can change.
static f64 next_random(u64* state) {
    u64 bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return f64((bits ^ bits >> 31) >> 11) * 0x1p-53;
}

// Points a golden angle apart, each in a band of equal area: a Fibonacci lattice. The seed turns it about its pole. It
// then carries a sphere's pole to anywhere, and moves a hemisphere's points up or down within their bands.
Direction layout_direction(ViewLayout layout, u32 view, u32 views, Direction first, u64 seed) {
    if (layout == ViewLayout::Ring) return {first.azimuth + 360.0 * view / views, first.elevation};
    const f64 azimuth = fmod(2 * M_PI * next_random(&seed) + GOLDEN_ANGLE * view, 2 * M_PI);
    const f64 lift = next_random(&seed), heading = 360 * next_random(&seed);
    if (layout == ViewLayout::Hemisphere) return {azimuth / DEGREE, asin((view + 0.25 + 0.5 * lift) / views) / DEGREE};

    const f64 y = (2.0 * view + 1) / views - 1, radius = sqrt(1 - y * y);
    const f64 x = radius * sin(azimuth), z = radius * cos(azimuth);
    const f64 cosine = 2 * lift - 1, sine = sqrt(1 - cosine * cosine);
    return {heading + atan2(x, y * sine + z * cosine) / DEGREE, asin(clamp(y * cosine - z * sine, -1, 1)) / DEGREE};
}

} // namespace vt
