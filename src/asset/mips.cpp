#include "asset/mips.h"

#include "base/math.h"
#include "base/simd.h"

namespace vt {
namespace {

constexpr u32 TEXELS_PER_PIECE = 128 * 1024;
constexpr u32 LINEAR_STEPS = 1 << 14; // a fifth of an sRGB code where the curve is steepest

struct SrgbTables {
    u16 to_linear[256]; // out of 65535
    u8 from_linear[LINEAR_STEPS];
};

SrgbTables srgb_tables_make() {
    SrgbTables tables;
    for (u32 i = 0; i < 256; i++) tables.to_linear[i] = u16(lrintf(srgb8_to_linear(u8(i)) * 65535));
    for (u32 i = 0; i < LINEAR_STEPS; i++) tables.from_linear[i] = linear_to_srgb8((f32(i) + 0.5f) / LINEAR_STEPS);
    return tables;
}

const SrgbTables& srgb_tables() {
    static const SrgbTables tables = srgb_tables_make();
    return tables;
}

struct Level {
    u8* texels;
    u32 width;
    u32 height;
};

u8* level_row(const Level& level, usize y) { return level.texels + y * mip_pitch(level.width); }

// From the last row up, since each moves further than the one before.
void level_spread(const Level& level) {
    const usize row_size = usize(level.width) * 4;
    if (row_size == mip_pitch(level.width)) return;
    for (usize y = level.height - 1; y > 0; y--) memmove(level_row(level, y), level.texels + y * row_size, row_size);
}

// Returns the level's end.
u8* level_pad(const Level& level) {
    const usize row_size = usize(level.width) * 4, padding = mip_pitch(level.width) - row_size;
    for (usize y = 0; padding && y < level.height; y++) memset(level_row(level, y) + row_size, 0, padding);
    u8* end = level.texels + mip_level_size(level.width, level.height);
    memset(level_row(level, level.height), 0, usize(end - level_row(level, level.height)));
    return end;
}

// Even sizes: each texel is the mean of a 2x2 block.

// Four blocks side by side, one vector for each corner.
struct Blocks {
    u8x16 a, b, c, d;
};

VT_INLINE Blocks blocks_load(const u8* top, const u8* bottom) {
    const f32x4 t0 = f32x4_load(top), t1 = f32x4_load(top + 16), b0 = f32x4_load(bottom), b1 = f32x4_load(bottom + 16);
    return {as_u8x16(f32x4_shuffle<0, 2, 0, 2>(t0, t1)), as_u8x16(f32x4_shuffle<1, 3, 1, 3>(t0, t1)),
            as_u8x16(f32x4_shuffle<0, 2, 0, 2>(b0, b1)), as_u8x16(f32x4_shuffle<1, 3, 1, 3>(b0, b1))};
}

// Ties go to the even value. Rounding them up would brighten each level by an eighth of a code.
VT_INLINE u16x8 quarter(u16x8 sum) {
    const u16x8 one = u16x8_splat(1);
    return u16x8_shift_right<2>(sum + one + (u16x8_shift_right<2>(sum) & one));
}

VT_INLINE u8x16 blocks_mean(const Blocks& q) {

    const u16x8 a = as_u16x8(q.a), b = as_u16x8(q.b), c = as_u16x8(q.c), d = as_u16x8(q.d);
    const u16x8 odd =
        u16x8_shift_right<8>(a) + u16x8_shift_right<8>(b) + u16x8_shift_right<8>(c) + u16x8_shift_right<8>(d);
    const u16x8 even = a + b + c + d - u16x8_shift_left<8>(odd);
    return as_u8x16(quarter(even) | u16x8_shift_left<8>(quarter(odd)));
}

// Four bits for each block, set for the colours that need linear light. Where the values lie within 4 + least / 16 of
// one another, the sRGB curve is so nearly straight that their plain mean is off by a quarter of a code at most.
VT_INLINE u32 blocks_contrast(const Blocks& q) {
    const u8x16 least = u8x16_min(u8x16_min(q.a, q.b), u8x16_min(q.c, q.d));
    const u8x16 most = u8x16_max(u8x16_max(q.a, q.b), u8x16_max(q.c, q.d));
    const u8x16 allowed = u8x16_shift_right<4>(least) + u8x16_splat(4);
    return ~u8x16_mask(u8x16_less_equal(most - least, allowed)) & 0x7777;
}

VT_INLINE void block_mean_in_linear_light(const SrgbTables& tables, const u8* top, const u8* bottom, u8* out) {
    const u16* linear = tables.to_linear;
#pragma GCC unroll 3
    for (u32 c = 0; c < 3; c++)
        out[c] =
            tables.from_linear[(linear[top[c]] + linear[top[c + 4]] + linear[bottom[c]] + linear[bottom[c + 4]]) >> 4];
}

// `width` is a multiple of four. The tables are null for data.
void halve_row(const u8* top, const u8* bottom, u8* out, u32 width, const SrgbTables* tables) {
    const usize next_rows = 2 * usize(bottom - top);
    for (u32 x = 0; x < width; x += 4, top += 32, bottom += 32, out += 16) {
        __builtin_prefetch(top + next_rows);
        __builtin_prefetch(bottom + next_rows);
        const Blocks blocks = blocks_load(top, bottom);
        u8x16_store(out, blocks_mean(blocks));
        if (!tables || blocks_contrast(blocks) == 0) continue;
#pragma GCC unroll 4
        for (usize i = 0; i < 4; i++) block_mean_in_linear_light(*tables, top + 8 * i, bottom + 8 * i, out + 4 * i);
    }
}

// Any size: along an odd side each texel covers two and a bit of those before it, which makes a box filter of three
// taps (Guthe and Heckbert, "Non-Power-of-Two Mipmap Creation", 2005).

struct Taps {
    usize at[3];
    f32 weight[3];
};

VT_INLINE Taps taps_for(usize index, u32 side) {
    if (side == 1) return {{0, 0, 0}, {1, 0, 0}};
    if (side % 2 == 0) return {{2 * index, 2 * index + 1, 2 * index + 1}, {0.5f, 0.5f, 0}};
    const usize half = side / 2;
    const f32 unit = 1 / f32(side);
    return {{2 * index, 2 * index + 1, 2 * index + 2},
            {f32(half - index) * unit, f32(half) * unit, f32(index + 1) * unit}};
}

VT_INLINE f32x4 texel_load(const u8* texel, const SrgbTables* tables) {
    if (!tables) return i32x4_to_f32x4(u16x8_widen_low(u8x16_widen_low(u8x16_load4(texel))));
    const u16* linear = tables->to_linear;
    return i32x4_to_f32x4(i32x4_set(linear[texel[0]], linear[texel[1]], linear[texel[2]], texel[3]));
}

VT_INLINE void texel_store(u8* texel, f32x4 value, const SrgbTables* tables) {
    i32 lanes[4];
    i32x4_store(lanes, f32x4_round_to_i32x4(value));
    for (u32 c = 0; c < 3; c++) texel[c] = tables ? tables->from_linear[min(lanes[c], 65535) >> 2] : u8(lanes[c]);
    texel[3] = u8(lanes[3]);
}

void filter_row(const Level& from, const Level& to, usize y, u32 first_x, const SrgbTables* tables) {
    const Taps down = taps_for(y, from.height);
    const u8* rows[3] = {level_row(from, down.at[0]), level_row(from, down.at[1]), level_row(from, down.at[2])};
    auto column = [&](usize x) {
        const f32x4 sum =
            texel_load(rows[0] + 4 * x, tables) * down.weight[0] + texel_load(rows[1] + 4 * x, tables) * down.weight[1];
        return down.weight[2] == 0 ? sum : sum + texel_load(rows[2] + 4 * x, tables) * down.weight[2];
    };
    f32x4 left = column(taps_for(first_x, from.width).at[0]);
    for (usize x = first_x; x < to.width; x++) {
        const Taps across = taps_for(x, from.width);
        const f32x4 right = column(min<usize>(2 * x + 2, from.width - 1)); // also the next texel's left
        const f32x4 mean = left * across.weight[0] + column(across.at[1]) * across.weight[1] + right * across.weight[2];
        texel_store(level_row(to, y) + 4 * x, mean, tables);
        left = right;
    }
}

void level_reduce(const Level& from, const Level& to, const SrgbTables* tables, Pool* pool) {
    const u32 quick_width = from.width % 2 == 0 && from.height % 2 == 0 ? to.width & ~3u : 0;
    parallel_for(pool, Priority::Normal, to.height, div_ceil(TEXELS_PER_PIECE, to.width), [&](usize begin, usize end) {
        for (usize y = begin; y < end; y++) {
            if (quick_width)
                halve_row(level_row(from, 2 * y), level_row(from, 2 * y + 1), level_row(to, y), quick_width, tables);
            if (quick_width < to.width) filter_row(from, to, y, quick_width, tables);
        }
    });
}

} // namespace

u64 mip_chain_size(u32 width, u32 height) {
    u64 size = 0;
    for (u32 level = 0; level < mip_level_count(width, height); level++)
        size += mip_level_size(mip_side(width, level), mip_side(height, level));
    return size;
}

void mips_generate(u8* chain, u32 width, u32 height, bool srgb, Pool* pool) {
    const TraceSpan span(pool_trace(pool), "make mips");
    const SrgbTables* tables = srgb ? &srgb_tables() : nullptr;
    Level from = {chain, width, height};
    level_spread(from);
    while (from.width > 1 || from.height > 1) {
        const Level to = {level_pad(from), mip_side(from.width, 1), mip_side(from.height, 1)};
        level_reduce(from, to, tables, pool);
        from = to;
    }
    level_pad(from);
}

} // namespace vt
