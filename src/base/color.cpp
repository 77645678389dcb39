// The number formats of colour that math.h declares: half floats and sRGB.
#include "base/math.h"

namespace vt {

constexpr u32 HALF_REBIAS = (127 - 15) << 23;

u16 f32_to_half(f32 value) {
    const u32 sign = bit_cast<u32>(value) >> 16 & 0x8000;
    const f32 size = fabsf(value);
    if (!(size < 65520.0f)) return u16(sign | (isnan(size) ? 0x7e00 : 0x7c00));
    // Floats just above 0.5 are spaced as subnormal halves are, so the addition does the rounding.
    if (size < 0x1p-14f) return u16(sign | (bit_cast<u32>(size + 0.5f) - bit_cast<u32>(0.5f)));
    const u32 bits = bit_cast<u32>(size) - HALF_REBIAS;
    return u16(sign | (bits + 0xfff + (bits >> 13 & 1)) >> 13);
}

f32 half_to_f32(u16 half) {
    const u32 sign = u32(half & 0x8000) << 16;
    const u32 size = half & 0x7fff;
    if (size < 0x400) return bit_cast<f32>(sign | bit_cast<u32>(f32(size) * 0x1p-24f));
    return bit_cast<f32>(sign | ((size << 13) + (size >= 0x7c00 ? 2 * HALF_REBIAS : HALF_REBIAS)));
}

f32 srgb_to_linear(f32 encoded) {
    return encoded <= 0.04045f ? encoded / 12.92f : powf((encoded + 0.055f) / 1.055f, 2.4f);
}

f32 linear_to_srgb(f32 linear) {
    return linear <= 0.0031308f ? linear * 12.92f : 1.055f * powf(linear, 1 / 2.4f) - 0.055f;
}

// srgb_to_linear for the compiler, which has no pow: x^2.4 is x^2 times the fifth root of x^2, by Newton's method.
static constexpr f64 decode_exactly(f64 encoded) {
    if (encoded <= 0.04045) return encoded / 12.92;
    const f64 base = (encoded + 0.055) / 1.055;
    f64 root = 1;
    for (int i = 0; i < 16; i++) root = (4 * root + base * base / (root * root * root * root)) / 5;
    return base * base * root;
}

constexpr Srgb8Table SRGB8_TO_LINEAR = [] {
    Srgb8Table table = {};
    for (u32 code = 0; code < 256; code++) table.values[code] = f32(decode_exactly(code / 255.0));
    return table;
}();

// Everything below this encodes as 0. From here to 1, floats are put in buckets by their top 16 bits, which are narrow
// enough that at most one step between codes falls in each.
constexpr f32 DARKEST = 0x1p-13f;
constexpr u32 FIRST_BUCKET = bit_cast<u32>(DARKEST) >> 16;
constexpr u32 BUCKET_COUNT = (bit_cast<u32>(1.0f) >> 16) - FIRST_BUCKET + 1;

struct SrgbEncoder {
    f32 next_code_from[256]; // the least value that encodes as more than the index
    u8 first_code[BUCKET_COUNT];
};

constexpr SrgbEncoder SRGB_ENCODER = [] {
    SrgbEncoder encoder = {};
    for (u32 code = 0; code < 256; code++) {
        const f64 step = decode_exactly((code + 0.5) / 255);
        encoder.next_code_from[code] = bit_cast<f32>(bit_cast<u32>(f32(step)) + (f32(step) < step ? 1 : 0));
    }
    u8 code = 0;
    for (u32 bucket = 0; bucket < BUCKET_COUNT; bucket++) {
        while (bit_cast<f32>((FIRST_BUCKET + bucket) << 16) >= encoder.next_code_from[code]) code++;
        encoder.first_code[bucket] = code;
    }
    return encoder;
}();

u8 linear_to_srgb8(f32 linear) {
    linear = clamp(linear, DARKEST, 1);
    const u8 code = SRGB_ENCODER.first_code[(bit_cast<u32>(linear) >> 16) - FIRST_BUCKET];
    return u8(code + (linear >= SRGB_ENCODER.next_code_from[code] ? 1 : 0));
}

} // namespace vt
