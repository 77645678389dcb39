// Each operation on the processor's instructions, against its definition in plain C++.
#include "base/simd_scalar.h"
#include "base/simd_wide.h"

#include <gtest/gtest.h>
#include <random>

using namespace vt;

TEST(Simd, CompositeOperations) {
    f32 values[16];
    for (int i = 0; i < 16; i++) values[i] = f32(i);
    f32x4 a = f32x4_load(values), b = f32x4_load(values + 4), c = f32x4_load(values + 8), d = f32x4_load(values + 12);
    EXPECT_EQ(f32x4_lane<2>(f32x4_sum(b)), 22);
    f32x4_transpose(&a, &b, &c, &d);
    const f32x4 rows[4] = {a, b, c, d};
    for (int i = 0; i < 4; i++) f32x4_store(values + 4 * i, rows[i]);
    for (int i = 0; i < 16; i++) EXPECT_EQ(values[i], i / 4 + i % 4 * 4);

    const u8 indices[16] = {15, 0x11, 0x80, 2};
    char found[9] = "--------";
    u8x16_store4(found, u8x16_lookup<false>(u8x16_load("abcdefghijklmnop"), u8x16_load(indices)));
    EXPECT_EQ(std::string(found, 5), std::string("pb\0c-", 5));
    u8x16_store8(found, u8x16_load("abcdefghijklmnop"));
    EXPECT_STREQ(found, "abcdefgh");
}

TEST(Simd, FindsTheNthSetBit) {
    const u64 bits = 0x8000000000100006, expected[] = {2, 4, 0x100000, 0x8000000000000000, 0};
    for (u32 n = 0; n < count_of(expected); n++) {
        EXPECT_EQ(nth_set_bit<false>(bits, n), expected[n]);
        EXPECT_EQ(simd_scalar::deposit_bits(u64(1) << n, bits), expected[n]);
        EXPECT_TRUE(!cpu_has_avx2() || nth_set_bit<true>(bits, n) == expected[n]);
    }
}

#if VT_SIMD_X86

using Evaluate = void(const u8* a, const u8* b, const u8* c, u8* result);

// Words that are hard cases as floats, or as integers of some width. Only `a` gets a NaN, since which of two NaNs an
// operation passes on is left open.
static void fill(std::mt19937* random, u8* bytes, bool allow_nan) {
    constexpr u32 EDGES[] = {0,          1,          0x80000000, 0x7fffffff, 0xffffffff, 0x80008000, 0x7f7f7f7f,
                             0x00ff0100, 0x7f800000, 0xff800000, 0x3f000000, 0xc0200000, 0x4f000000};
    for (int i = 0; i < 32; i += 4) {
        const u32 kinds[] = {u32((*random)()), EDGES[(*random)() % count_of(EDGES)],
                             bit_cast<u32>(f32(i32((*random)() % 800) - 400) / 4)};
        const u32 word = kinds[(*random)() % 3];
        store_unaligned(bytes + i, allow_nan || !isnan(bit_cast<f32>(word)) ? word : word ^ 0x00800000);
    }
}

static void compare_twins(const char* expression, Evaluate* x86, Evaluate* scalar) {
    std::mt19937 random(7);
    for (int round = 0; round < 500; round++) {
        u8 a[33], b[33], c[33], from_x86[32] = {}, from_scalar[32] = {};
        for (u8* input : {a, b, c}) fill(&random, input + 1, input == a);
        x86(a + 1, b + 1, c + 1, from_x86);
        scalar(a + 1, b + 1, c + 1, from_scalar);
        ASSERT_EQ(memcmp(from_x86, from_scalar, 32), 0) << expression << ", round " << round;
    }
}

// The expression is compiled twice, once inside each namespace, where it finds that namespace's operations.
#define EVALUATE(name, target, ...)                                                                                    \
    target static void name(const u8* a, const u8* b, const u8* c, u8* result) {                                       \
        const auto value = __VA_ARGS__;                                                                                \
        memcpy(result, &value, sizeof(value));                                                                         \
    }
#define TWINS(name, feature, target, ...)                                                                              \
    namespace vt::simd_x86 {                                                                                           \
    EVALUATE(name, target, __VA_ARGS__)                                                                                \
    }                                                                                                                  \
    namespace vt::simd_scalar {                                                                                        \
    EVALUATE(name, , __VA_ARGS__)                                                                                      \
    }                                                                                                                  \
    static const bool name##_listed = list_twins({#__VA_ARGS__, feature, simd_x86::name, simd_scalar::name});

struct Twins {
    const char* expression;
    bool supported;
    Evaluate *x86, *scalar;
};

static std::vector<Twins> all_twins;

static bool list_twins(Twins twins) {
    all_twins.push_back(twins);
    return true;
}

TEST(Simd, TwinsAgree) {
    ASSERT_FALSE(all_twins.empty());
    for (const Twins& twins : all_twins) {
        if (twins.supported) compare_twins(twins.expression, twins.x86, twins.scalar);
    }
}

#define EXPANDED_TWINS(...) TWINS(__VA_ARGS__)
#define SSE2(...) EXPANDED_TWINS(VT_JOIN(twin_, __LINE__), true, , __VA_ARGS__)
#define SSSE3(...) EXPANDED_TWINS(VT_JOIN(twin_, __LINE__), cpu_has_ssse3(), , __VA_ARGS__)
#define AVX2(...) EXPANDED_TWINS(VT_JOIN(twin_, __LINE__), cpu_has_avx2(), VT_TARGET_AVX2, __VA_ARGS__)

// clang-format off
SSE2(u8x16_load4(a))
SSE2(u8x16_load8(a))
SSE2(u8x16_splat(load_unaligned<u8>(a)))
SSE2(u8x16_load(a) + u8x16_load(b))
SSE2(u8x16_load(a) - u8x16_load(b))
SSE2(u8x16_load(a) & u8x16_load(b))
SSE2(u8x16_load(a) | u8x16_load(b))
SSE2(u8x16_load(a) ^ u8x16_load(b))
SSE2(u8x16_and_not(u8x16_load(a), u8x16_load(b)))
SSE2(u8x16_select(u8x16_load(a), u8x16_load(b), u8x16_load(c)))
SSE2(u8x16_equal(u8x16_load(a), u8x16_load(b)))
SSE2(u8x16_min(u8x16_load(a), u8x16_load(b)))
SSE2(u8x16_max(u8x16_load(a), u8x16_load(b)))
SSE2(u8x16_add_saturate(u8x16_load(a), u8x16_load(b)))
SSE2(u8x16_sub_saturate(u8x16_load(a), u8x16_load(b)))
SSE2(u8x16_greater_signed(u8x16_load(a), u8x16_load(b)))
SSE2(u8x16_less_equal(u8x16_load(a), u8x16_load(b)))
SSE2(u8x16_shift_right<3>(u8x16_load(a)))
SSE2(u8x16_mask(u8x16_load(a)))
SSE2(u8x16_average(u8x16_load(a), u8x16_load(b)))
SSE2(u8x16_zip_low(u8x16_load(a), u8x16_load(b)))
SSE2(u8x16_zip_high(u8x16_load(a), u8x16_load(b)))
SSE2(u8x16_shift_lanes_up<3>(u8x16_load(a)))
SSE2(u8x16_widen_low(u8x16_load(a)))
SSE2(u8x16_widen_high(u8x16_load(a)))
SSSE3(u8x16_shuffle(u8x16_load(a), u8x16_load(b)))
SSSE3(u8x16_multiply_add_pairs(u8x16_load(a), u8x16_load(b)))

SSE2(u16x8_splat(load_unaligned<u16>(a)))
SSE2(u16x8_load(a) + u16x8_load(b))
SSE2(u16x8_load(a) - u16x8_load(b))
SSE2(u16x8_load(a) & u16x8_load(b))
SSE2(u16x8_load(a) | u16x8_load(b))
SSE2(u16x8_load(a) ^ u16x8_load(b))
SSE2(u16x8_load(a) * u16x8_load(b))
SSE2(u16x8_multiply_high(u16x8_load(a), u16x8_load(b)))
SSE2(u16x8_shift_left<3>(u16x8_load(a)))
SSE2(u16x8_shift_right<3>(u16x8_load(a)))
SSE2(u16x8_shift_right_signed<3>(u16x8_load(a)))
SSE2(u16x8_zip_low(u16x8_load(a), u16x8_load(b)))
SSE2(u16x8_zip_high(u16x8_load(a), u16x8_load(b)))
SSE2(u16x8_widen_low(u16x8_load(a)))
SSE2(u16x8_pack(u16x8_load(a), u16x8_load(b)))
SSE2(u16x8_multiply_add_pairs(u16x8_load(a), u16x8_load(b)))

SSE2(i32x4_splat(load_unaligned<i32>(a)))
SSE2(i32x4_load(a) + i32x4_load(b))
SSE2(i32x4_load(a) - i32x4_load(b))
SSE2(i32x4_load(a) & i32x4_load(b))
SSE2(i32x4_load(a) | i32x4_load(b))
SSE2(i32x4_load(a) ^ i32x4_load(b))
SSE2(i32x4_and_not(i32x4_load(a), i32x4_load(b)))
SSE2(i32x4_select(i32x4_load(a), i32x4_load(b), i32x4_load(c)))
SSE2(i32x4_equal(i32x4_load(a), i32x4_load(b)))
SSE2(i32x4_set(a[0], a[1], a[2], a[3]))
SSE2(i32x4_load(a) * i32x4_load(b))
SSE2(i32x4_greater(i32x4_load(a), i32x4_load(b)))
SSE2(i32x4_min(i32x4_load(a), i32x4_load(b)))
SSE2(i32x4_max(i32x4_load(a), i32x4_load(b)))
SSE2(i32x4_shift_left<3>(i32x4_load(a)))
SSE2(i32x4_shift_right<3>(i32x4_load(a)))
SSE2(i32x4_swizzle<2, 0, 3, 1>(i32x4_load(a)))
SSE2(i32x4_lane<3>(i32x4_load(a)))
SSE2(i32x4_zip_low(i32x4_load(a), i32x4_load(b)))
SSE2(i32x4_zip_high(i32x4_load(a), i32x4_load(b)))
SSE2(i32x4_zip_low_pairs(i32x4_load(a), i32x4_load(b)))
SSE2(i32x4_zip_high_pairs(i32x4_load(a), i32x4_load(b)))
SSE2(i32x4_pack_signed(i32x4_load(a), i32x4_load(b)))
SSE2(i32x4_to_f32x4(i32x4_load(a)))

SSE2(f32x4_splat(load_unaligned<f32>(a)))
SSE2(f32x4_set(a[0], a[1], a[2], a[3]))
SSE2(f32x4_load(a) + f32x4_load(b))
SSE2(f32x4_load(a) - f32x4_load(b))
SSE2(f32x4_load(a) * f32x4_load(b))
SSE2(f32x4_load(a) / f32x4_load(b))
SSE2(f32x4_load(a) & f32x4_load(b))
SSE2(f32x4_load(a) | f32x4_load(b))
SSE2(f32x4_load(a) ^ f32x4_load(b))
SSE2(f32x4_load(a) * load_unaligned<f32>(b))
SSE2(-f32x4_load(a))
SSE2(f32x4_abs(f32x4_load(a)))
SSE2(f32x4_sqrt(f32x4_load(a)))
SSE2(f32x4_min(f32x4_load(a), f32x4_load(b)))
SSE2(f32x4_max(f32x4_load(a), f32x4_load(b)))
SSE2(f32x4_equal(f32x4_load(a), f32x4_load(b)))
SSE2(f32x4_less(f32x4_load(a), f32x4_load(b)))
SSE2(f32x4_less_equal(f32x4_load(a), f32x4_load(b)))
SSE2(f32x4_select(f32x4_load(a), f32x4_load(b), f32x4_load(c)))
SSE2(f32x4_mask(f32x4_load(a)))
SSE2(f32x4_shuffle<2, 0, 3, 1>(f32x4_load(a), f32x4_load(b)))
SSE2(f32x4_lane<3>(f32x4_load(a)))
SSE2(f32x4_round_to_i32x4(f32x4_load(a)))
SSE2(f32x4_truncate_to_i32x4(f32x4_load(a)))

AVX2(u8x32_splat(load_unaligned<u8>(a)))
AVX2(u8x32_load(a) + u8x32_load(b))
AVX2(u8x32_load(a) - u8x32_load(b))
AVX2(u8x32_load(a) & u8x32_load(b))
AVX2(u8x32_load(a) | u8x32_load(b))
AVX2(u8x32_load(a) ^ u8x32_load(b))
AVX2(u8x32_equal(u8x32_load(a), u8x32_load(b)))
AVX2(u8x32_shift_right<3>(u8x32_load(a)))
AVX2(u8x32_mask(u8x32_load(a)))
AVX2(u8x32_repeat(u8x16_load(a)))
AVX2(u8x32_shuffle(u8x32_load(a), u8x32_load(b)))
AVX2(u8x32_low(u8x32_load(a)))
AVX2(u8x32_high(u8x32_load(a)))
AVX2(u8x32_multiply_add_pairs(u8x32_load(a), u8x32_load(b)))
AVX2(u8x32_multiply_add_word_pairs(u8x32_load(a), u8x32_load(b)))

// clang-format on

#endif
