// The SIMD operations in plain C++: their definition, and what processors other than x86 run. Include simd.h, not this.
//
// Loads and stores need no alignment. Integer arithmetic wraps. A comparison gives all ones or all zeros in each lane,
// select takes `a` where the mask is set, and `mask` gathers the top bit of each lane, the first in bit 0.
#pragma once

#include "base/base.h"

#include <math.h>
#include <stdlib.h>

// The vector whose lane `i` is the expression.
#define VT_LANES(Vector, expression) make_lanes<Vector>([&]([[maybe_unused]] int i) { return expression; })

namespace vt::simd_scalar {

struct u8x16 {
    u8 v[16];
};
struct u16x8 {
    u16 v[8];
};
struct i32x4 {
    i32 v[4];
};
struct f32x4 {
    f32 v[4];
};
struct u8x32 {
    u8 v[32];
};

template <typename Vector, typename Lane>
inline Vector make_lanes(Lane lane) {
    Vector result;
    for (int i = 0; i < int(count_of(result.v)); i++) result.v[i] = std::remove_extent_t<decltype(Vector::v)>(lane(i));
    return result;
}

template <typename Vector>
inline u32 top_bits(Vector a) {
    u32 bits = 0;
    for (usize i = 0; i < count_of(a.v); i++) bits |= u32(a.v[i]) >> (8 * sizeof(a.v[i]) - 1) << i;
    return bits;
}

inline bool cpu_has_ssse3() { return false; }
inline bool cpu_has_avx2() { return false; }
// A pause inside a spin loop.
inline void cpu_relax() { __asm__ volatile("" ::: "memory"); }
// Spreads the low bits of `value` over the set bits of `mask`. Needs AVX2.
inline u64 deposit_bits(u64 value, u64 mask) {
    u64 result = 0;
    for (; mask; mask &= mask - 1, value >>= 1) result |= (value & 1) * (mask & -mask);
    return result;
}

// Reinterpretation

template <typename From>
inline u8x16 as_u8x16(From a) {
    return bit_cast<u8x16>(a);
}
template <typename From>
inline u16x8 as_u16x8(From a) {
    return bit_cast<u16x8>(a);
}
template <typename From>
inline i32x4 as_i32x4(From a) {
    return bit_cast<i32x4>(a);
}
template <typename From>
inline f32x4 as_f32x4(From a) {
    return bit_cast<f32x4>(a);
}

// Sixteen bytes

inline u8x16 u8x16_zero() { return {}; }
inline u8x16 u8x16_splat(u8 value) { return VT_LANES(u8x16, value); }
inline u8x16 u8x16_load(const void* source) { return load_unaligned<u8x16>(source); }
inline void u8x16_store(void* destination, u8x16 a) { store_unaligned(destination, a); }
inline u8x16 operator+(u8x16 a, u8x16 b) { return VT_LANES(u8x16, a.v[i] + b.v[i]); }
inline u8x16 operator-(u8x16 a, u8x16 b) { return VT_LANES(u8x16, a.v[i] - b.v[i]); }
inline u8x16 operator&(u8x16 a, u8x16 b) { return VT_LANES(u8x16, a.v[i] & b.v[i]); }
inline u8x16 operator|(u8x16 a, u8x16 b) { return VT_LANES(u8x16, a.v[i] | b.v[i]); }
inline u8x16 operator^(u8x16 a, u8x16 b) { return VT_LANES(u8x16, a.v[i] ^ b.v[i]); }
inline u8x16 u8x16_and_not(u8x16 a, u8x16 b) { return VT_LANES(u8x16, a.v[i] & ~b.v[i]); }
inline u8x16 u8x16_select(u8x16 mask, u8x16 a, u8x16 b) { return (a & mask) | u8x16_and_not(b, mask); }
inline u8x16 u8x16_equal(u8x16 a, u8x16 b) { return VT_LANES(u8x16, a.v[i] == b.v[i] ? -1 : 0); }
// The first four or eight bytes only; a load zeroes the rest.
inline u8x16 u8x16_load4(const void* source) { return VT_LANES(u8x16, i < 4 ? static_cast<const u8*>(source)[i] : 0); }
inline u8x16 u8x16_load8(const void* source) { return VT_LANES(u8x16, i < 8 ? static_cast<const u8*>(source)[i] : 0); }
inline void u8x16_store4(void* destination, u8x16 a) { memcpy(destination, a.v, 4); }
inline void u8x16_store8(void* destination, u8x16 a) { memcpy(destination, a.v, 8); }
inline u8x16 u8x16_min(u8x16 a, u8x16 b) { return VT_LANES(u8x16, min(a.v[i], b.v[i])); }
inline u8x16 u8x16_max(u8x16 a, u8x16 b) { return VT_LANES(u8x16, max(a.v[i], b.v[i])); }
inline u8x16 u8x16_add_saturate(u8x16 a, u8x16 b) { return VT_LANES(u8x16, min(a.v[i] + b.v[i], 255)); }
inline u8x16 u8x16_sub_saturate(u8x16 a, u8x16 b) { return VT_LANES(u8x16, max(a.v[i] - b.v[i], 0)); }
inline u8x16 u8x16_greater_signed(u8x16 a, u8x16 b) { return VT_LANES(u8x16, i8(a.v[i]) > i8(b.v[i]) ? -1 : 0); }
inline u8x16 u8x16_less_equal(u8x16 a, u8x16 b) { return VT_LANES(u8x16, a.v[i] <= b.v[i] ? -1 : 0); }
template <int N>
inline u8x16 u8x16_shift_right(u8x16 a) {
    return VT_LANES(u8x16, a.v[i] >> N);
}
inline u32 u8x16_mask(u8x16 a) { return top_bits(a); }
inline u8x16 u8x16_average(u8x16 a, u8x16 b) { return VT_LANES(u8x16, (a.v[i] + b.v[i] + 1) / 2); }
inline u8x16 u8x16_zip_low(u8x16 a, u8x16 b) { return VT_LANES(u8x16, (i % 2 ? b : a).v[i / 2]); }
inline u8x16 u8x16_zip_high(u8x16 a, u8x16 b) { return VT_LANES(u8x16, (i % 2 ? b : a).v[8 + i / 2]); }
template <int N>
inline u8x16 u8x16_shift_lanes_up(u8x16 a) {
    return VT_LANES(u8x16, i >= N ? a.v[i - N] : 0);
}
inline u16x8 u8x16_widen_low(u8x16 a) { return VT_LANES(u16x8, a.v[i]); }
inline u16x8 u8x16_widen_high(u8x16 a) { return VT_LANES(u16x8, a.v[8 + i]); }
// These two need SSSE3. The second takes `b` as signed, and adds neighbouring products with signed saturation.
inline u8x16 u8x16_shuffle(u8x16 table, u8x16 indices) {
    return VT_LANES(u8x16, indices.v[i] & 0x80 ? 0 : table.v[indices.v[i] & 15]);
}
inline u16x8 u8x16_multiply_add_pairs(u8x16 a, u8x16 b) {
    return VT_LANES(u16x8, clamp(a.v[2 * i] * i8(b.v[2 * i]) + a.v[2 * i + 1] * i8(b.v[2 * i + 1]), -32768, 32767));
}

// Eight 16-bit integers

inline u16x8 u16x8_zero() { return {}; }
inline u16x8 u16x8_splat(u16 value) { return VT_LANES(u16x8, value); }
inline u16x8 u16x8_load(const void* source) { return load_unaligned<u16x8>(source); }
inline void u16x8_store(void* destination, u16x8 a) { store_unaligned(destination, a); }
inline u16x8 operator+(u16x8 a, u16x8 b) { return VT_LANES(u16x8, a.v[i] + b.v[i]); }
inline u16x8 operator-(u16x8 a, u16x8 b) { return VT_LANES(u16x8, a.v[i] - b.v[i]); }
inline u16x8 operator&(u16x8 a, u16x8 b) { return VT_LANES(u16x8, a.v[i] & b.v[i]); }
inline u16x8 operator|(u16x8 a, u16x8 b) { return VT_LANES(u16x8, a.v[i] | b.v[i]); }
inline u16x8 operator^(u16x8 a, u16x8 b) { return VT_LANES(u16x8, a.v[i] ^ b.v[i]); }
inline u16x8 operator*(u16x8 a, u16x8 b) { return VT_LANES(u16x8, u32(a.v[i]) * b.v[i]); }
inline u16x8 u16x8_multiply_high(u16x8 a, u16x8 b) { return VT_LANES(u16x8, u32(a.v[i]) * b.v[i] >> 16); }
template <int N>
inline u16x8 u16x8_shift_left(u16x8 a) {
    return VT_LANES(u16x8, a.v[i] << N);
}
template <int N>
inline u16x8 u16x8_shift_right(u16x8 a) {
    return VT_LANES(u16x8, a.v[i] >> N);
}
template <int N>
inline u16x8 u16x8_shift_right_signed(u16x8 a) {
    return VT_LANES(u16x8, i16(a.v[i]) >> N);
}
inline u16x8 u16x8_zip_low(u16x8 a, u16x8 b) { return VT_LANES(u16x8, (i % 2 ? b : a).v[i / 2]); }
inline u16x8 u16x8_zip_high(u16x8 a, u16x8 b) { return VT_LANES(u16x8, (i % 2 ? b : a).v[4 + i / 2]); }
inline i32x4 u16x8_widen_low(u16x8 a) { return VT_LANES(i32x4, a.v[i]); }
// These two take the lanes as signed.
inline u8x16 u16x8_pack(u16x8 a, u16x8 b) { return VT_LANES(u8x16, clamp<i32>(i16((i < 8 ? a : b).v[i % 8]), 0, 255)); }
inline i32x4 u16x8_multiply_add_pairs(u16x8 a, u16x8 b) {
    return VT_LANES(i32x4, i64(i16(a.v[2 * i])) * i16(b.v[2 * i]) + i64(i16(a.v[2 * i + 1])) * i16(b.v[2 * i + 1]));
}

// Four 32-bit integers

inline i32x4 i32x4_zero() { return {}; }
inline i32x4 i32x4_splat(i32 value) { return VT_LANES(i32x4, value); }
inline i32x4 i32x4_load(const void* source) { return load_unaligned<i32x4>(source); }
inline void i32x4_store(void* destination, i32x4 a) { store_unaligned(destination, a); }
inline i32x4 operator+(i32x4 a, i32x4 b) { return VT_LANES(i32x4, u32(a.v[i]) + b.v[i]); }
inline i32x4 operator-(i32x4 a, i32x4 b) { return VT_LANES(i32x4, u32(a.v[i]) - b.v[i]); }
inline i32x4 operator&(i32x4 a, i32x4 b) { return VT_LANES(i32x4, a.v[i] & b.v[i]); }
inline i32x4 operator|(i32x4 a, i32x4 b) { return VT_LANES(i32x4, a.v[i] | b.v[i]); }
inline i32x4 operator^(i32x4 a, i32x4 b) { return VT_LANES(i32x4, a.v[i] ^ b.v[i]); }
inline i32x4 i32x4_and_not(i32x4 a, i32x4 b) { return VT_LANES(i32x4, a.v[i] & ~b.v[i]); }
inline i32x4 i32x4_select(i32x4 mask, i32x4 a, i32x4 b) { return (a & mask) | i32x4_and_not(b, mask); }
inline i32x4 i32x4_equal(i32x4 a, i32x4 b) { return VT_LANES(i32x4, a.v[i] == b.v[i] ? -1 : 0); }
inline i32x4 i32x4_set(i32 x, i32 y, i32 z, i32 w) { return {{x, y, z, w}}; }
inline i32x4 operator*(i32x4 a, i32x4 b) { return VT_LANES(i32x4, u32(a.v[i]) * u32(b.v[i])); }
inline i32x4 i32x4_greater(i32x4 a, i32x4 b) { return VT_LANES(i32x4, a.v[i] > b.v[i] ? -1 : 0); }
inline i32x4 i32x4_min(i32x4 a, i32x4 b) { return VT_LANES(i32x4, min(a.v[i], b.v[i])); }
inline i32x4 i32x4_max(i32x4 a, i32x4 b) { return VT_LANES(i32x4, max(a.v[i], b.v[i])); }
template <int N>
inline i32x4 i32x4_shift_left(i32x4 a) {
    return VT_LANES(i32x4, u32(a.v[i]) << N);
}
template <int N>
inline i32x4 i32x4_shift_right(i32x4 a) {
    return VT_LANES(i32x4, a.v[i] >> N);
}
template <int X, int Y, int Z, int W>
inline i32x4 i32x4_swizzle(i32x4 a) {
    return {{a.v[X], a.v[Y], a.v[Z], a.v[W]}};
}
template <int N>
inline i32 i32x4_lane(i32x4 a) {
    return a.v[N];
}
inline i32x4 i32x4_zip_low(i32x4 a, i32x4 b) { return VT_LANES(i32x4, (i % 2 ? b : a).v[i / 2]); }
inline i32x4 i32x4_zip_high(i32x4 a, i32x4 b) { return VT_LANES(i32x4, (i % 2 ? b : a).v[2 + i / 2]); }
inline i32x4 i32x4_zip_low_pairs(i32x4 a, i32x4 b) { return VT_LANES(i32x4, (i < 2 ? a : b).v[i % 2]); }
inline i32x4 i32x4_zip_high_pairs(i32x4 a, i32x4 b) { return VT_LANES(i32x4, (i < 2 ? a : b).v[2 + i % 2]); }
inline u16x8 i32x4_pack_signed(i32x4 a, i32x4 b) {
    return VT_LANES(u16x8, clamp((i < 4 ? a : b).v[i % 4], -32768, 32767));
}
inline f32x4 i32x4_to_f32x4(i32x4 a) { return VT_LANES(f32x4, a.v[i]); }

// Four floats

inline f32x4 f32x4_zero() { return {}; }
inline f32x4 f32x4_splat(f32 value) { return VT_LANES(f32x4, value); }
inline f32x4 f32x4_set(f32 x, f32 y, f32 z, f32 w) { return {{x, y, z, w}}; }
inline f32x4 f32x4_load(const void* source) { return load_unaligned<f32x4>(source); }
inline void f32x4_store(void* destination, f32x4 a) { store_unaligned(destination, a); }
inline f32x4 operator+(f32x4 a, f32x4 b) { return VT_LANES(f32x4, a.v[i] + b.v[i]); }
inline f32x4 operator-(f32x4 a, f32x4 b) { return VT_LANES(f32x4, a.v[i] - b.v[i]); }
inline f32x4 operator*(f32x4 a, f32x4 b) { return VT_LANES(f32x4, a.v[i] * b.v[i]); }
inline f32x4 operator/(f32x4 a, f32x4 b) { return VT_LANES(f32x4, a.v[i] / b.v[i]); }
inline f32x4 operator&(f32x4 a, f32x4 b) { return as_f32x4(as_i32x4(a) & as_i32x4(b)); }
inline f32x4 operator|(f32x4 a, f32x4 b) { return as_f32x4(as_i32x4(a) | as_i32x4(b)); }
inline f32x4 operator^(f32x4 a, f32x4 b) { return as_f32x4(as_i32x4(a) ^ as_i32x4(b)); }
inline f32x4 operator*(f32x4 a, f32 b) { return a * f32x4_splat(b); }
inline f32x4 operator-(f32x4 a) { return VT_LANES(f32x4, -a.v[i]); }
inline f32x4 f32x4_abs(f32x4 a) { return VT_LANES(f32x4, fabsf(a.v[i])); }
inline f32x4 f32x4_sqrt(f32x4 a) { return VT_LANES(f32x4, sqrtf(a.v[i])); }
inline f32x4 f32x4_min(f32x4 a, f32x4 b) { return VT_LANES(f32x4, min(a.v[i], b.v[i])); }
inline f32x4 f32x4_max(f32x4 a, f32x4 b) { return VT_LANES(f32x4, max(a.v[i], b.v[i])); }
inline f32x4 f32x4_equal(f32x4 a, f32x4 b) { return as_f32x4(VT_LANES(i32x4, a.v[i] == b.v[i] ? -1 : 0)); }
inline f32x4 f32x4_less(f32x4 a, f32x4 b) { return as_f32x4(VT_LANES(i32x4, a.v[i] < b.v[i] ? -1 : 0)); }
inline f32x4 f32x4_less_equal(f32x4 a, f32x4 b) { return as_f32x4(VT_LANES(i32x4, a.v[i] <= b.v[i] ? -1 : 0)); }
inline f32x4 f32x4_select(f32x4 mask, f32x4 a, f32x4 b) {
    return as_f32x4(i32x4_select(as_i32x4(mask), as_i32x4(a), as_i32x4(b)));
}
inline u32 f32x4_mask(f32x4 a) { return top_bits(as_i32x4(a)); }
template <int X, int Y, int Z, int W>
inline f32x4 f32x4_shuffle(f32x4 a, f32x4 b) {
    return {{a.v[X], a.v[Y], b.v[Z], b.v[W]}};
}
template <int N>
inline f32 f32x4_lane(f32x4 a) {
    return a.v[N];
}
// Rounding is to the nearest, and ties to even. NaN and values out of range give INT32_MIN.
inline i32x4 f32x4_round_to_i32x4(f32x4 a) {
    return VT_LANES(i32x4, fabsf(a.v[i]) < 0x1p31f ? i32(rintf(a.v[i])) : INT32_MIN);
}
inline i32x4 f32x4_truncate_to_i32x4(f32x4 a) {
    return VT_LANES(i32x4, fabsf(a.v[i]) < 0x1p31f ? i32(a.v[i]) : INT32_MIN);
}

// Thirty-two bytes, which need AVX2

inline u8x32 u8x32_zero() { return {}; }
inline u8x32 u8x32_splat(u8 value) { return VT_LANES(u8x32, value); }
inline u8x32 u8x32_load(const void* source) { return load_unaligned<u8x32>(source); }
inline u8x32 operator+(u8x32 a, u8x32 b) { return VT_LANES(u8x32, a.v[i] + b.v[i]); }
inline u8x32 operator-(u8x32 a, u8x32 b) { return VT_LANES(u8x32, a.v[i] - b.v[i]); }
inline u8x32 operator&(u8x32 a, u8x32 b) { return VT_LANES(u8x32, a.v[i] & b.v[i]); }
inline u8x32 operator|(u8x32 a, u8x32 b) { return VT_LANES(u8x32, a.v[i] | b.v[i]); }
inline u8x32 operator^(u8x32 a, u8x32 b) { return VT_LANES(u8x32, a.v[i] ^ b.v[i]); }
inline u8x32 u8x32_equal(u8x32 a, u8x32 b) { return VT_LANES(u8x32, a.v[i] == b.v[i] ? -1 : 0); }
template <int N>
inline u8x32 u8x32_shift_right(u8x32 a) {
    return VT_LANES(u8x32, a.v[i] >> N);
}
inline u32 u8x32_mask(u8x32 a) { return top_bits(a); }
inline u8x32 u8x32_repeat(u8x16 a) { return VT_LANES(u8x32, a.v[i % 16]); }
// Each half of the indices looks in its own half of the table.
inline u8x32 u8x32_shuffle(u8x32 table, u8x32 indices) {
    return VT_LANES(u8x32, indices.v[i] & 0x80 ? 0 : table.v[(i & 16) + (indices.v[i] & 15)]);
}
inline u8x16 u8x32_low(u8x32 a) { return u8x16_load(a.v); }
inline u8x16 u8x32_high(u8x32 a) { return u8x16_load(a.v + 16); }
// u8x16_multiply_add_pairs and u16x8_multiply_add_pairs on each half, with the wider lanes held as bytes.
inline u8x32 u8x32_multiply_add_pairs(u8x32 a, u8x32 b) {
    const u16x8 halves[] = {u8x16_multiply_add_pairs(u8x32_low(a), u8x32_low(b)),
                            u8x16_multiply_add_pairs(u8x32_high(a), u8x32_high(b))};
    return u8x32_load(halves);
}
inline u8x32 u8x32_multiply_add_word_pairs(u8x32 a, u8x32 b) {
    const i32x4 halves[] = {u16x8_multiply_add_pairs(u16x8_load(a.v), u16x8_load(b.v)),
                            u16x8_multiply_add_pairs(u16x8_load(a.v + 16), u16x8_load(b.v + 16))};
    return u8x32_load(halves);
}

} // namespace vt::simd_scalar
