// From JPEG's coefficients to pixels: ITU T.81, A.3.3, and the colour space of JFIF.
#include "base/simd.h"
#include "formats/jpeg_progressive.h"

namespace vt {
namespace {

// Eight 32-bit values.
struct Wide {
    i32x4 low, high;
};

// Two rows, interleaved so that one instruction weighs and adds them.
struct RowPair {
    u16x8 low, high;
};

// Cn is sqrt(2) * cos(n * pi / 16), with thirteen bits of fraction.
constexpr i32 C1 = 11363, C2 = 10703, C3 = 9633, C4 = 8192, C5 = 6436, C6 = 4433, C7 = 2260;

} // namespace

// ---- The inverse DCT ----

VT_INLINE static Wide operator+(Wide a, Wide b) { return {a.low + b.low, a.high + b.high}; }
VT_INLINE static Wide operator-(Wide a, Wide b) { return {a.low - b.low, a.high - b.high}; }
VT_INLINE static RowPair pair_rows(u16x8 a, u16x8 b) { return {u16x8_zip_low(a, b), u16x8_zip_high(a, b)}; }

VT_INLINE static Wide weigh(RowPair rows, i32 first, i32 second) {
    const u16x8 weights = as_u16x8(i32x4_splat(i32(u32(second) << 16 | u16(first))));
    return {u16x8_multiply_add_pairs(rows.low, weights), u16x8_multiply_add_pairs(rows.high, weights)};
}

// Transforms down the rows. Outputs n and 7 - n share their even terms, and have opposite odd ones.
template <int SHIFT>
VT_INLINE static void transform(u16x8 v[8], i32 offset) {
    const RowPair r04 = pair_rows(v[0], v[4]), r26 = pair_rows(v[2], v[6]);
    const RowPair r13 = pair_rows(v[1], v[3]), r57 = pair_rows(v[5], v[7]);
    const i32x4 bias = i32x4_splat((offset << SHIFT) + (1 << (SHIFT - 1)));
    const auto narrow = [](Wide a) {
        return i32x4_pack_signed(i32x4_shift_right<SHIFT>(a.low), i32x4_shift_right<SHIFT>(a.high));
    };
    const auto output = [&](usize n, Wide even, Wide odd) {
        v[n] = narrow(even + odd);
        v[7 - n] = narrow(even - odd);
    };
    const Wide outer = weigh(r04, C4, C4) + Wide{bias, bias}, outer_turn = weigh(r26, C2, C6);
    output(0, outer + outer_turn, weigh(r13, C1, C3) + weigh(r57, C5, C7));
    output(3, outer - outer_turn, weigh(r13, C7, -C5) + weigh(r57, C3, -C1));
    const Wide inner = weigh(r04, C4, -C4) + Wide{bias, bias}, inner_turn = weigh(r26, C6, -C2);
    output(1, inner + inner_turn, weigh(r13, C3, -C7) + weigh(r57, -C1, -C5));
    output(2, inner - inner_turn, weigh(r13, C5, -C1) + weigh(r57, C7, C3));
}

// Three perfect shuffles move each index's three row bits into its column bits.
VT_INLINE static void transpose(u16x8 v[8]) {
#pragma GCC unroll 3
    for (int round = 0; round < 3; round++) {
        const RowPair pairs[] = {pair_rows(v[0], v[4]), pair_rows(v[1], v[5]), pair_rows(v[2], v[6]),
                                 pair_rows(v[3], v[7])};
#pragma GCC unroll 4
        for (usize i = 0; i < 4; i++) {
            v[2 * i] = pairs[i].low;
            v[2 * i + 1] = pairs[i].high;
        }
    }
}

void jpeg_inverse_dct(const JpegBlock& coefficients, const JpegBlock& steps, u8* samples, usize pitch) {
    u16x8 v[8];
#pragma GCC unroll 8
    for (usize i = 0; i < 8; i++) v[i] = u16x8_load(coefficients.values + 8 * i) * u16x8_load(steps.values + 8 * i);
    transform<11>(v, 0); // keeps two bits of fraction
    transpose(v);
    transform<18>(v, 128); // drops them, and divides by eight
#pragma GCC unroll 8
    for (usize y = 0; y < 8; y++) u8x16_store8(samples + y * pitch, u16x8_pack(v[y], v[y]));
}

void jpeg_fill_block(i32 coefficient, u8* samples, usize pitch) {
    const u8x16 sample = u8x16_splat(u8(clamp(128 + ((coefficient + 4) >> 3), 0, 255)));
#pragma GCC unroll 8
    for (usize y = 0; y < 8; y++) u8x16_store8(samples + y * pitch, sample);
}

// ---- Colour. Chroma at half resolution is interpolated linearly, 3:1 between the two nearest samples. ----

// Writes 64 times the chroma at the height of image row `y`, and repeats the edges at out[-1] and out[width].
static void chroma_row(const JpegPlane& plane, bool half_height, usize y, u16* out) {
    const usize near = half_height ? y / 2 : y;
    const usize far = !half_height ? y : y % 2 ? min<usize>(near + 1, plane.height - 1) : max<usize>(near, 1) - 1;
    const u8 *near_row = plane.samples + near * plane.pitch, *far_row = plane.samples + far * plane.pitch;
    for (usize x = 0, width = plane.width; x < width; x += 8)
        u16x8_store(out + x, u8x16_widen_low(u8x16_load8(near_row + x)) * u16x8_splat(48) +
                                 u16x8_shift_left<4>(u8x16_widen_low(u8x16_load8(far_row + x))));
    out[-1] = out[0];
    out[plane.width] = out[plane.width - 1];
}

// Gives 256 times the chroma of the eight pixels from `x`.
VT_INLINE static u16x8 chroma_at(const u16* row, bool half_width, usize x) {
    if (!half_width) return u16x8_shift_left<2>(u16x8_load(row + x));
    const u16x8 near = u16x8_load(row + x / 2) * u16x8_splat(3);
    return u16x8_zip_low(near + u16x8_load(row + x / 2 - 1), near + u16x8_load(row + x / 2 + 1));
}

// 64 * factor * (chroma - 128)
VT_INLINE static u16x8 chroma_term(u16x8 chroma, f64 factor) {
    const u16 fixed = u16(factor * 16384);
    return u16x8_multiply_high(chroma, u16x8_splat(fixed)) - u16x8_splat(fixed / 2);
}

VT_INLINE static void convert_eight(const u8* luma, u16x8 blue, u16x8 red, u8* rgba) {
    const u16x8 y = u16x8_shift_left<6>(u8x16_widen_low(u8x16_load8(luma))) + u16x8_splat(32);
    const u16x8 r = u16x8_shift_right_signed<6>(y + chroma_term(red, 1.402));
    const u16x8 g = u16x8_shift_right_signed<6>(y - chroma_term(blue, 0.344136) - chroma_term(red, 0.714136));
    const u16x8 b = u16x8_shift_right_signed<6>(y + chroma_term(blue, 1.772));
    const u8x16 rb = u16x8_pack(r, b), ga = u16x8_pack(g, u16x8_splat(255));
    const u16x8 rg = as_u16x8(u8x16_zip_low(rb, ga)), ba = as_u16x8(u8x16_zip_high(rb, ga));
    u16x8_store(rgba, u16x8_zip_low(rg, ba));
    u16x8_store(rgba + 16, u16x8_zip_high(rg, ba));
}

bool jpeg_convert_rows(Slice<const JpegPlane> planes, usize begin, usize end, u8* rgba) {
    const JpegPlane &luma = planes[0], &chroma = planes[planes.count - 1];
    const usize width = luma.width, room = width + 32;
    const bool half_width = chroma.width < luma.width, half_height = chroma.height < luma.height;
    Scratch scratch;
    u16* rows = arena_push_uninit<u16>(scratch, 2 * room);
    if (!rows) return false;
    for (usize i = 0; i < 2 * room; i++) rows[i] = 64 * 128; // no colour
    u16 *blue = rows + 8, *red = blue + room;

    for (usize y = begin; y < end; y++) {
        if (planes.count == 3) {
            chroma_row(planes[1], half_height, y, blue);
            chroma_row(planes[2], half_height, y, red);
        }
        const u8* samples = luma.samples + y * luma.pitch;
        u8 *out = rgba + y * width * 4, last[32];
        for (usize x = 0; x < width; x += 8)
            convert_eight(samples + x, chroma_at(blue, half_width, x), chroma_at(red, half_width, x),
                          x + 8 <= width ? out + 4 * x : last);
        memcpy(out + width / 8 * 32, last, width % 8 * 4);
    }
    return true;
}

} // namespace vt
