// The operations of simd_scalar.h on 32 bytes. They stand apart because their system header takes longer to compile
// than most of our files. A function that holds a u8x32 must itself be marked VT_TARGET_AVX2 or VT_KERNEL_AVX2.
#pragma once

#include "base/simd.h"

#if VT_SIMD_X86

#include <immintrin.h>

namespace vt::simd_x86 {

struct u8x32 {
    __m256i v;
};

VT_TARGET_AVX2 inline u64 deposit_bits(u64 value, u64 mask) { return _pdep_u64(value, mask); }

VT_TARGET_AVX2 inline u8x32 u8x32_zero() { return {_mm256_setzero_si256()}; }
VT_TARGET_AVX2 inline u8x32 u8x32_splat(u8 value) { return {_mm256_set1_epi8(char(value))}; }
VT_TARGET_AVX2 inline u8x32 u8x32_load(const void* source) {
    return {_mm256_loadu_si256(static_cast<const __m256i*>(source))};
}
VT_TARGET_AVX2 inline u8x32 operator+(u8x32 a, u8x32 b) { return {_mm256_add_epi8(a.v, b.v)}; }
VT_TARGET_AVX2 inline u8x32 operator-(u8x32 a, u8x32 b) { return {_mm256_sub_epi8(a.v, b.v)}; }
VT_TARGET_AVX2 inline u8x32 operator&(u8x32 a, u8x32 b) { return {_mm256_and_si256(a.v, b.v)}; }
VT_TARGET_AVX2 inline u8x32 operator|(u8x32 a, u8x32 b) { return {_mm256_or_si256(a.v, b.v)}; }
VT_TARGET_AVX2 inline u8x32 operator^(u8x32 a, u8x32 b) { return {_mm256_xor_si256(a.v, b.v)}; }
VT_TARGET_AVX2 inline u8x32 u8x32_equal(u8x32 a, u8x32 b) { return {_mm256_cmpeq_epi8(a.v, b.v)}; }
template <int N>
VT_TARGET_AVX2 inline u8x32 u8x32_shift_right(u8x32 a) {
    return u8x32{_mm256_srli_epi16(a.v, N)} & u8x32_splat(0xff >> N);
}
VT_TARGET_AVX2 inline u32 u8x32_mask(u8x32 a) { return u32(_mm256_movemask_epi8(a.v)); }
VT_TARGET_AVX2 inline u8x32 u8x32_repeat(u8x16 a) { return {_mm256_broadcastsi128_si256(a.v)}; }
VT_TARGET_AVX2 inline u8x32 u8x32_shuffle(u8x32 table, u8x32 indices) {
    return {_mm256_shuffle_epi8(table.v, indices.v)};
}
VT_TARGET_AVX2 inline u8x16 u8x32_low(u8x32 a) { return {_mm256_castsi256_si128(a.v)}; }
VT_TARGET_AVX2 inline u8x16 u8x32_high(u8x32 a) { return {_mm256_extracti128_si256(a.v, 1)}; }
VT_TARGET_AVX2 inline u8x32 u8x32_multiply_add_pairs(u8x32 a, u8x32 b) { return {_mm256_maddubs_epi16(a.v, b.v)}; }
VT_TARGET_AVX2 inline u8x32 u8x32_multiply_add_word_pairs(u8x32 a, u8x32 b) { return {_mm256_madd_epi16(a.v, b.v)}; }

} // namespace vt::simd_x86

#endif

namespace vt {

// The set bit that has `n` others below it, or zero. `n` is less than 64.
template <bool AVX2>
VT_INLINE u64 nth_set_bit(u64 bits, u32 n) {
    if constexpr (AVX2) return deposit_bits(u64(1) << n, bits);
    for (; n; n--) bits &= bits - 1;
    return bits & -bits;
}

} // namespace vt
