// The operations of simd_scalar.h on SSE2 and SSSE3. Include simd.h, not this.
#pragma once

#include "base/base.h"

#include <tmmintrin.h>

namespace vt::simd_x86 {

struct u8x16 {
    __m128i v;
};
struct u16x8 {
    __m128i v;
};
struct i32x4 {
    __m128i v;
};
struct f32x4 {
    __m128 v;
};

inline bool cpu_has_ssse3() { return __builtin_cpu_supports("ssse3"); }
inline bool cpu_has_avx2() {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
           __builtin_cpu_supports("popcnt") && __builtin_cpu_supports("pclmul");
}
VT_INLINE void cpu_relax() { _mm_pause(); }

// Reinterpretation

template <typename From>
VT_INLINE u8x16 as_u8x16(From a) {
    return {reinterpret_cast<__m128i>(a.v)};
}
template <typename From>
VT_INLINE u16x8 as_u16x8(From a) {
    return {reinterpret_cast<__m128i>(a.v)};
}
template <typename From>
VT_INLINE i32x4 as_i32x4(From a) {
    return {reinterpret_cast<__m128i>(a.v)};
}
template <typename From>
VT_INLINE f32x4 as_f32x4(From a) {
    return {reinterpret_cast<__m128>(a.v)};
}

// Sixteen bytes

VT_INLINE u8x16 u8x16_zero() { return {_mm_setzero_si128()}; }
VT_INLINE u8x16 u8x16_splat(u8 value) { return {_mm_set1_epi8(char(value))}; }
VT_INLINE u8x16 u8x16_load(const void* source) { return {_mm_loadu_si128(static_cast<const __m128i*>(source))}; }
VT_INLINE void u8x16_store(void* destination, u8x16 a) { _mm_storeu_si128(static_cast<__m128i*>(destination), a.v); }
VT_INLINE u8x16 operator+(u8x16 a, u8x16 b) { return {_mm_add_epi8(a.v, b.v)}; }
VT_INLINE u8x16 operator-(u8x16 a, u8x16 b) { return {_mm_sub_epi8(a.v, b.v)}; }
VT_INLINE u8x16 operator&(u8x16 a, u8x16 b) { return {_mm_and_si128(a.v, b.v)}; }
VT_INLINE u8x16 operator|(u8x16 a, u8x16 b) { return {_mm_or_si128(a.v, b.v)}; }
VT_INLINE u8x16 operator^(u8x16 a, u8x16 b) { return {_mm_xor_si128(a.v, b.v)}; }
VT_INLINE u8x16 u8x16_and_not(u8x16 a, u8x16 b) { return {_mm_andnot_si128(b.v, a.v)}; }
VT_INLINE u8x16 u8x16_select(u8x16 mask, u8x16 a, u8x16 b) { return (a & mask) | u8x16_and_not(b, mask); }
VT_INLINE u8x16 u8x16_equal(u8x16 a, u8x16 b) { return {_mm_cmpeq_epi8(a.v, b.v)}; }
VT_INLINE u8x16 u8x16_load4(const void* source) { return {_mm_cvtsi32_si128(load_unaligned<i32>(source))}; }
VT_INLINE u8x16 u8x16_load8(const void* source) { return {_mm_cvtsi64_si128(load_unaligned<i64>(source))}; }
VT_INLINE void u8x16_store4(void* destination, u8x16 a) { store_unaligned(destination, _mm_cvtsi128_si32(a.v)); }
VT_INLINE void u8x16_store8(void* destination, u8x16 a) { store_unaligned(destination, _mm_cvtsi128_si64(a.v)); }
VT_INLINE u8x16 u8x16_min(u8x16 a, u8x16 b) { return {_mm_min_epu8(a.v, b.v)}; }
VT_INLINE u8x16 u8x16_max(u8x16 a, u8x16 b) { return {_mm_max_epu8(a.v, b.v)}; }
VT_INLINE u8x16 u8x16_add_saturate(u8x16 a, u8x16 b) { return {_mm_adds_epu8(a.v, b.v)}; }
VT_INLINE u8x16 u8x16_sub_saturate(u8x16 a, u8x16 b) { return {_mm_subs_epu8(a.v, b.v)}; }
VT_INLINE u8x16 u8x16_greater_signed(u8x16 a, u8x16 b) { return {_mm_cmpgt_epi8(a.v, b.v)}; }
VT_INLINE u8x16 u8x16_less_equal(u8x16 a, u8x16 b) { return u8x16_equal(u8x16_min(a, b), a); }
template <int N>
VT_INLINE u8x16 u8x16_shift_right(u8x16 a) {
    return u8x16{_mm_srli_epi16(a.v, N)} & u8x16_splat(0xff >> N);
}
VT_INLINE u32 u8x16_mask(u8x16 a) { return u32(_mm_movemask_epi8(a.v)); }
VT_INLINE u8x16 u8x16_average(u8x16 a, u8x16 b) { return {_mm_avg_epu8(a.v, b.v)}; }
VT_INLINE u8x16 u8x16_zip_low(u8x16 a, u8x16 b) { return {_mm_unpacklo_epi8(a.v, b.v)}; }
VT_INLINE u8x16 u8x16_zip_high(u8x16 a, u8x16 b) { return {_mm_unpackhi_epi8(a.v, b.v)}; }
template <int N>
VT_INLINE u8x16 u8x16_shift_lanes_up(u8x16 a) {
    return {_mm_slli_si128(a.v, N)};
}
VT_INLINE u16x8 u8x16_widen_low(u8x16 a) { return as_u16x8(u8x16_zip_low(a, u8x16_zero())); }
VT_INLINE u16x8 u8x16_widen_high(u8x16 a) { return as_u16x8(u8x16_zip_high(a, u8x16_zero())); }
VT_TARGET_SSSE3 inline u8x16 u8x16_shuffle(u8x16 table, u8x16 indices) {
    return {_mm_shuffle_epi8(table.v, indices.v)};
}
VT_TARGET_SSSE3 inline u16x8 u8x16_multiply_add_pairs(u8x16 a, u8x16 b) { return {_mm_maddubs_epi16(a.v, b.v)}; }

// Eight 16-bit integers

VT_INLINE u16x8 u16x8_zero() { return {_mm_setzero_si128()}; }
VT_INLINE u16x8 u16x8_splat(u16 value) { return {_mm_set1_epi16(i16(value))}; }
VT_INLINE u16x8 u16x8_load(const void* source) { return {_mm_loadu_si128(static_cast<const __m128i*>(source))}; }
VT_INLINE void u16x8_store(void* destination, u16x8 a) { _mm_storeu_si128(static_cast<__m128i*>(destination), a.v); }
VT_INLINE u16x8 operator+(u16x8 a, u16x8 b) { return {_mm_add_epi16(a.v, b.v)}; }
VT_INLINE u16x8 operator-(u16x8 a, u16x8 b) { return {_mm_sub_epi16(a.v, b.v)}; }
VT_INLINE u16x8 operator&(u16x8 a, u16x8 b) { return {_mm_and_si128(a.v, b.v)}; }
VT_INLINE u16x8 operator|(u16x8 a, u16x8 b) { return {_mm_or_si128(a.v, b.v)}; }
VT_INLINE u16x8 operator^(u16x8 a, u16x8 b) { return {_mm_xor_si128(a.v, b.v)}; }
VT_INLINE u16x8 operator*(u16x8 a, u16x8 b) { return {_mm_mullo_epi16(a.v, b.v)}; }
VT_INLINE u16x8 u16x8_multiply_high(u16x8 a, u16x8 b) { return {_mm_mulhi_epu16(a.v, b.v)}; }
template <int N>
VT_INLINE u16x8 u16x8_shift_left(u16x8 a) {
    return {_mm_slli_epi16(a.v, N)};
}
template <int N>
VT_INLINE u16x8 u16x8_shift_right(u16x8 a) {
    return {_mm_srli_epi16(a.v, N)};
}
template <int N>
VT_INLINE u16x8 u16x8_shift_right_signed(u16x8 a) {
    return {_mm_srai_epi16(a.v, N)};
}
VT_INLINE u16x8 u16x8_zip_low(u16x8 a, u16x8 b) { return {_mm_unpacklo_epi16(a.v, b.v)}; }
VT_INLINE u16x8 u16x8_zip_high(u16x8 a, u16x8 b) { return {_mm_unpackhi_epi16(a.v, b.v)}; }
VT_INLINE i32x4 u16x8_widen_low(u16x8 a) { return as_i32x4(u16x8_zip_low(a, u16x8_zero())); }
VT_INLINE u8x16 u16x8_pack(u16x8 a, u16x8 b) { return {_mm_packus_epi16(a.v, b.v)}; }
VT_INLINE i32x4 u16x8_multiply_add_pairs(u16x8 a, u16x8 b) { return {_mm_madd_epi16(a.v, b.v)}; }

// Four 32-bit integers

VT_INLINE i32x4 i32x4_zero() { return {_mm_setzero_si128()}; }
VT_INLINE i32x4 i32x4_splat(i32 value) { return {_mm_set1_epi32(value)}; }
VT_INLINE i32x4 i32x4_load(const void* source) { return {_mm_loadu_si128(static_cast<const __m128i*>(source))}; }
VT_INLINE void i32x4_store(void* destination, i32x4 a) { _mm_storeu_si128(static_cast<__m128i*>(destination), a.v); }
VT_INLINE i32x4 operator+(i32x4 a, i32x4 b) { return {_mm_add_epi32(a.v, b.v)}; }
VT_INLINE i32x4 operator-(i32x4 a, i32x4 b) { return {_mm_sub_epi32(a.v, b.v)}; }
VT_INLINE i32x4 operator&(i32x4 a, i32x4 b) { return {_mm_and_si128(a.v, b.v)}; }
VT_INLINE i32x4 operator|(i32x4 a, i32x4 b) { return {_mm_or_si128(a.v, b.v)}; }
VT_INLINE i32x4 operator^(i32x4 a, i32x4 b) { return {_mm_xor_si128(a.v, b.v)}; }
VT_INLINE i32x4 i32x4_and_not(i32x4 a, i32x4 b) { return {_mm_andnot_si128(b.v, a.v)}; }
VT_INLINE i32x4 i32x4_select(i32x4 mask, i32x4 a, i32x4 b) { return (a & mask) | i32x4_and_not(b, mask); }
VT_INLINE i32x4 i32x4_equal(i32x4 a, i32x4 b) { return {_mm_cmpeq_epi32(a.v, b.v)}; }
VT_INLINE i32x4 i32x4_set(i32 x, i32 y, i32 z, i32 w) { return {_mm_setr_epi32(x, y, z, w)}; }
VT_INLINE i32x4 operator*(i32x4 a, i32x4 b) {
    return {reinterpret_cast<__m128i>(reinterpret_cast<__v4su>(a.v) * reinterpret_cast<__v4su>(b.v))};
}
VT_INLINE i32x4 i32x4_greater(i32x4 a, i32x4 b) { return {_mm_cmpgt_epi32(a.v, b.v)}; }
VT_INLINE i32x4 i32x4_min(i32x4 a, i32x4 b) { return i32x4_select(i32x4_greater(a, b), b, a); }
VT_INLINE i32x4 i32x4_max(i32x4 a, i32x4 b) { return i32x4_select(i32x4_greater(a, b), a, b); }
template <int N>
VT_INLINE i32x4 i32x4_shift_left(i32x4 a) {
    return {_mm_slli_epi32(a.v, N)};
}
template <int N>
VT_INLINE i32x4 i32x4_shift_right(i32x4 a) {
    return {_mm_srai_epi32(a.v, N)};
}
template <int X, int Y, int Z, int W>
VT_INLINE i32x4 i32x4_swizzle(i32x4 a) {
    return {_mm_shuffle_epi32(a.v, _MM_SHUFFLE(W, Z, Y, X))};
}
template <int N>
VT_INLINE i32 i32x4_lane(i32x4 a) {
    return _mm_cvtsi128_si32(_mm_shuffle_epi32(a.v, N));
}
VT_INLINE i32x4 i32x4_zip_low(i32x4 a, i32x4 b) { return {_mm_unpacklo_epi32(a.v, b.v)}; }
VT_INLINE i32x4 i32x4_zip_high(i32x4 a, i32x4 b) { return {_mm_unpackhi_epi32(a.v, b.v)}; }
VT_INLINE i32x4 i32x4_zip_low_pairs(i32x4 a, i32x4 b) { return {_mm_unpacklo_epi64(a.v, b.v)}; }
VT_INLINE i32x4 i32x4_zip_high_pairs(i32x4 a, i32x4 b) { return {_mm_unpackhi_epi64(a.v, b.v)}; }
VT_INLINE u16x8 i32x4_pack_signed(i32x4 a, i32x4 b) { return {_mm_packs_epi32(a.v, b.v)}; }
VT_INLINE f32x4 i32x4_to_f32x4(i32x4 a) { return {_mm_cvtepi32_ps(a.v)}; }

// Four floats

VT_INLINE f32x4 f32x4_zero() { return {_mm_setzero_ps()}; }
VT_INLINE f32x4 f32x4_splat(f32 value) { return {_mm_set1_ps(value)}; }
VT_INLINE f32x4 f32x4_set(f32 x, f32 y, f32 z, f32 w) { return {_mm_setr_ps(x, y, z, w)}; }
VT_INLINE f32x4 f32x4_load(const void* source) { return as_f32x4(u8x16_load(source)); }
VT_INLINE void f32x4_store(void* destination, f32x4 a) { u8x16_store(destination, as_u8x16(a)); }
VT_INLINE f32x4 operator+(f32x4 a, f32x4 b) { return {_mm_add_ps(a.v, b.v)}; }
VT_INLINE f32x4 operator-(f32x4 a, f32x4 b) { return {_mm_sub_ps(a.v, b.v)}; }
VT_INLINE f32x4 operator*(f32x4 a, f32x4 b) { return {_mm_mul_ps(a.v, b.v)}; }
VT_INLINE f32x4 operator/(f32x4 a, f32x4 b) { return {_mm_div_ps(a.v, b.v)}; }
VT_INLINE f32x4 operator&(f32x4 a, f32x4 b) { return {_mm_and_ps(a.v, b.v)}; }
VT_INLINE f32x4 operator|(f32x4 a, f32x4 b) { return {_mm_or_ps(a.v, b.v)}; }
VT_INLINE f32x4 operator^(f32x4 a, f32x4 b) { return {_mm_xor_ps(a.v, b.v)}; }
VT_INLINE f32x4 operator*(f32x4 a, f32 b) { return a * f32x4_splat(b); }
VT_INLINE f32x4 operator-(f32x4 a) { return a ^ f32x4_splat(-0.0f); }
VT_INLINE f32x4 f32x4_abs(f32x4 a) { return {_mm_andnot_ps(_mm_set1_ps(-0.0f), a.v)}; }
VT_INLINE f32x4 f32x4_sqrt(f32x4 a) { return {_mm_sqrt_ps(a.v)}; }
VT_INLINE f32x4 f32x4_min(f32x4 a, f32x4 b) { return {_mm_min_ps(a.v, b.v)}; }
VT_INLINE f32x4 f32x4_max(f32x4 a, f32x4 b) { return {_mm_max_ps(a.v, b.v)}; }
VT_INLINE f32x4 f32x4_equal(f32x4 a, f32x4 b) { return {_mm_cmpeq_ps(a.v, b.v)}; }
VT_INLINE f32x4 f32x4_less(f32x4 a, f32x4 b) { return {_mm_cmplt_ps(a.v, b.v)}; }
VT_INLINE f32x4 f32x4_less_equal(f32x4 a, f32x4 b) { return {_mm_cmple_ps(a.v, b.v)}; }
VT_INLINE f32x4 f32x4_select(f32x4 mask, f32x4 a, f32x4 b) {
    return as_f32x4(i32x4_select(as_i32x4(mask), as_i32x4(a), as_i32x4(b)));
}
VT_INLINE u32 f32x4_mask(f32x4 a) { return u32(_mm_movemask_ps(a.v)); }
template <int X, int Y, int Z, int W>
VT_INLINE f32x4 f32x4_shuffle(f32x4 a, f32x4 b) {
    return {_mm_shuffle_ps(a.v, b.v, _MM_SHUFFLE(W, Z, Y, X))};
}
template <int N>
VT_INLINE f32 f32x4_lane(f32x4 a) {
    return a.v[N];
}
VT_INLINE i32x4 f32x4_round_to_i32x4(f32x4 a) { return {_mm_cvtps_epi32(a.v)}; }
VT_INLINE i32x4 f32x4_truncate_to_i32x4(f32x4 a) { return {_mm_cvttps_epi32(a.v)}; }

} // namespace vt::simd_x86
