#include "app/difference.h"

#include <math.h>
#include <stdlib.h>

namespace vt {

constexpr f64 STEPS = 255; // in a level, which makes colour times alpha a whole number

// What shows is linear in the background, so the most shows over black or over white.
static u32 channel_steps(const u8* a, const u8* b, usize channel) {
    const i32 over_black = a[channel] * a[3] - b[channel] * b[3], over_white = over_black - 255 * (a[3] - b[3]);
    return u32(max(abs(over_black), abs(over_white)));
}

Difference difference_measure(Bytes a, Bytes b) {
    u64 sum = 0, differing = 0;
    u32 largest = 0;
    f64 squares = 0;
    for (usize at = 0; at < a.count; at += 4) {
        if (memcmp(&a[at], &b[at], 4) == 0) continue;
        const u64 before = sum;
        for (usize channel = 0; channel < 3; channel++) {
            const u32 steps = channel_steps(&a[at], &b[at], channel);
            sum += steps;
            squares += f64(steps) * steps;
            largest = max(largest, steps);
        }
        differing += sum != before;
    }
    const f64 samples = 0.75 * f64(a.count);
    const f64 psnr = sum ? 20 * log10(255 * STEPS / sqrt(squares / samples)) : HUGE_VAL;
    return {f64(sum) / (samples * STEPS), largest / STEPS, psnr, differing};
}

static void paint_heat(u8* pixel, f64 levels) {
    // At 1, 4, 16, 64 and 256 levels.
    constexpr u8 SCALE[][3] = {{0, 80, 255}, {190, 40, 220}, {255, 70, 40}, {255, 210, 0}, {255, 255, 255}};
    const f64 place = log2(max(levels, 1.0)) / 2;
    const usize stop = usize(place);
    for (usize channel = 0; channel < 3; channel++) {
        const f64 low = SCALE[stop][channel], high = SCALE[stop + 1][channel];
        pixel[channel] = u8(lround(low + (high - low) * (place - f64(stop))));
    }
}

// From 16 to 79 for what is opaque, so that a black shape stands out from an empty background.
static u8 dim_grey(const u8* pixel) { return u8((16 + (pixel[0] + 2 * pixel[1] + pixel[2]) / 16) * pixel[3] / 255); }

void difference_paint(Slice<u8> a, Bytes b) {
    for (usize at = 0; at < a.count; at += 4) {
        u8* pixel = &a[at];
        u32 steps = 0;
        for (usize channel = 0; channel < 3; channel++) steps = max(steps, channel_steps(pixel, &b[at], channel));
        if (steps)
            paint_heat(pixel, steps / STEPS);
        else
            memset(pixel, dim_grey(pixel), 3);
        pixel[3] = 255;
    }
}

} // namespace vt
