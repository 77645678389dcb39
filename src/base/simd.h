// The only door to intrinsics. simd_x86.h and simd_scalar.h define the same operations, with the same results, in
// vt::simd_x86 and vt::simd_scalar; one of them is brought into vt. The scalar file is the one to read for what an
// operation means. A new operation goes into both, and into tests/base/simd_test.cpp.
//
// SSE2 is the baseline. An operation marked VT_TARGET_SSSE3 or VT_TARGET_AVX2 may run only after the matching check:
//
//     template <bool SSSE3> VT_INLINE void decode(...) { ... u8x16_lookup<SSSE3>(table, indices) ... }
//     VT_KERNEL_SSSE3 static void decode_ssse3(...) { decode<true>(...); }
//     ...
//     cpu_has_ssse3() ? decode_ssse3(...) : decode<false>(...);
//
// simd_wide.h has the operations that need AVX2.
#pragma once

#include "base/base.h"

// -DVT_SIMD_X86=0 builds with the scalar twin on x86 too.
#ifndef VT_SIMD_X86
#ifdef __x86_64__
#define VT_SIMD_X86 1
#else
#define VT_SIMD_X86 0
#endif
#endif

#if VT_SIMD_X86
#define VT_TARGET_SSSE3 __attribute__((target("ssse3")))
#define VT_TARGET_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt,pclmul")))
#include "base/simd_x86.h"
#else
#define VT_TARGET_SSSE3
#define VT_TARGET_AVX2
#include "base/simd_scalar.h"
#endif

// Everything a kernel calls is inlined into it, and so compiled for its instruction set.
#define VT_KERNEL_SSSE3 VT_TARGET_SSSE3 __attribute__((flatten))
#define VT_KERNEL_AVX2 VT_TARGET_AVX2 __attribute__((flatten))

namespace vt {

#if VT_SIMD_X86
using namespace simd_x86;
#else
using namespace simd_scalar;
#endif

// For a pass over more memory than the cache holds: the processor's own prefetching stops at the end of each page. The
// address need not be valid.
VT_INLINE void prefetch_ahead(const void* at) {
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(at) + 4 * KIB));
}

// u8x16_shuffle for a kernel that is compiled both with and without SSSE3.
template <bool SSSE3>
VT_INLINE u8x16 u8x16_lookup(u8x16 table, u8x16 indices) {
    if constexpr (SSSE3) return u8x16_shuffle(table, indices);
    u8 from[16], lanes[16];
    u8x16_store(from, table);
    u8x16_store(lanes, indices);
    for (u8& lane : lanes) lane = lane & 0x80 ? 0 : from[lane & 15];
    return u8x16_load(lanes);
}

VT_INLINE f32x4 f32x4_clamp(f32x4 a, f32x4 low, f32x4 high) { return f32x4_min(f32x4_max(a, low), high); }

// Through the integer shuffle, which in SSE2 leaves its source alone and so saves a copy.
template <int X, int Y, int Z, int W>
VT_INLINE f32x4 f32x4_swizzle(f32x4 a) {
    return as_f32x4(i32x4_swizzle<X, Y, Z, W>(as_i32x4(a)));
}
template <int LANE>
VT_INLINE f32x4 f32x4_broadcast(f32x4 a) {
    return f32x4_swizzle<LANE, LANE, LANE, LANE>(a);
}

// The sum of the lanes, in every lane.
VT_INLINE f32x4 f32x4_sum(f32x4 a) {
    const f32x4 pairs = a + f32x4_swizzle<1, 0, 3, 2>(a);
    return pairs + f32x4_swizzle<2, 3, 0, 1>(pairs);
}

VT_INLINE void f32x4_transpose(f32x4* a, f32x4* b, f32x4* c, f32x4* d) {
    const i32x4 ab_low = i32x4_zip_low(as_i32x4(*a), as_i32x4(*b)),
                ab_high = i32x4_zip_high(as_i32x4(*a), as_i32x4(*b));
    const i32x4 cd_low = i32x4_zip_low(as_i32x4(*c), as_i32x4(*d)),
                cd_high = i32x4_zip_high(as_i32x4(*c), as_i32x4(*d));
    *a = as_f32x4(i32x4_zip_low_pairs(ab_low, cd_low));
    *b = as_f32x4(i32x4_zip_high_pairs(ab_low, cd_low));
    *c = as_f32x4(i32x4_zip_low_pairs(ab_high, cd_high));
    *d = as_f32x4(i32x4_zip_high_pairs(ab_high, cd_high));
}

} // namespace vt
