// UASTC blocks: Khronos Data Format Specification 1.4, "Universal ASTC Compressed Texture Images".
#include "base/simd.h"
#include "formats/basis.h"
#include "formats/image_codecs.h"

namespace vt {
namespace {

using u128 = unsigned __int128;

// Which set of endpoints each pixel uses.
struct Pattern {
    u8 subsets[16];
    u8 anchors[3]; // the first pixel of each subset, in rising order

    constexpr Pattern(const char (&digits)[17]) : subsets(), anchors() {
        for (u32 pixel = 0, seen = 0; pixel < 16; pixel++) {
            subsets[pixel] = u8(digits[pixel] - '0');
            if (!(seen >> subsets[pixel] & 1)) anchors[count_bits(seen)] = u8(pixel);
            seen |= 1u << subsets[pixel];
        }
    }
};

constexpr Pattern ONE_SUBSET[] = {"0000000000000000"};
constexpr Pattern TWO_SUBSETS[] = {
    "0011001100110011", "0001000100010001", "1000100010001000", "0001001100110111", "1111111011101100",
    "0011011101111111", "1110110010000000", "1111111011001000", "0000000000010011", "1100100000000000",
    "0000000101111111", "1111111111101000", "1110100000000000", "1111111100000000", "0000111111111111",
    "1111111111110000", "1000111011111111", "1111111101110001", "0111001100010000", "0011000100000000",
    "0000100011001110", "1111111101110011", "1000110011001110", "0011000100010000", "1111011101110011",
    "0110011001100110", "1111000000001111", "1010101010101010", "1111000011110000", "1001001101101100"};
constexpr Pattern THREE_SUBSETS[] = {"0000000011221122", "1111111100002222", "1111000000002222", "1111222200000000",
                                     "1120112011201120", "0112011201120112", "0211021102110211", "2000200021112111",
                                     "2012201220122012", "1111000022221111", "0022001100110022"};
constexpr Pattern MODE_7_SUBSETS[] = {"0000111100000000", "0010001000100010", "1100110010000000", "0000000100110011",
                                      "1111111100001111", "0100010001000100", "0001001111111111", "0111001100110011",
                                      "1100000000111100", "0111011100000000", "0000000011101110", "1100000000001100",
                                      "0111001100000000", "0000000111111111", "1111111111110110", "1100110011001000",
                                      "1111111110001000", "0011011011001000", "1111011100000000"};

struct Mode {
    u32 code; // the block's first bits
    u32 code_bits;
    u32 hint_bits; // for transcoders to other block formats
    u32 subsets;
    u32 planes;
    u32 components; // 2 is luminance and alpha
    u32 endpoint_bits;
    u32 endpoint_radix; // above those bits sits a trit (3), a quint (5) or nothing (1)
    u32 weight_bits;
};

constexpr u32 SOLID_MODE = 8;
constexpr u32 MODE_COUNT = 19;

// clang-format off
constexpr Mode MODES[MODE_COUNT] = {
    // code    hints subsets planes components endpoints weights
    {0x01, 4,  15,   1,      1,     3,         6, 3,     4}, // 0
    {0x35, 6,  15,   1,      1,     3,         8, 1,     2}, // 1
    {0x1d, 5,  15,   2,      1,     3,         4, 1,     3}, // 2
    {0x03, 5,  15,   3,      1,     3,         2, 3,     2}, // 3
    {0x13, 5,  15,   2,      1,     3,         3, 5,     2}, // 4
    {0x0b, 5,  15,   1,      1,     3,         8, 1,     3}, // 5
    {0x1b, 5,  15,   1,      2,     3,         5, 5,     2}, // 6
    {0x07, 5,  15,   2,      1,     3,         3, 5,     2}, // 7
    {0x17, 5},                                               // 8
    {0x0f, 5,  23,   2,      1,     4,         4, 1,     2}, // 9
    {0x02, 3,  17,   1,      1,     4,         4, 3,     4}, // 10
    {0x00, 2,  17,   1,      2,     4,         4, 3,     2}, // 11
    {0x06, 3,  17,   1,      1,     4,         6, 3,     3}, // 12
    {0x1f, 5,  23,   1,      2,     4,         8, 1,     1}, // 13
    {0x0d, 5,  23,   1,      1,     4,         8, 1,     2}, // 14
    {0x05, 7,  23,   1,      1,     2,         8, 1,     4}, // 15
    {0x15, 6,  23,   2,      1,     2,         8, 1,     2}, // 16
    {0x25, 6,  23,   1,      2,     2,         8, 1,     2}, // 17
    {0x09, 4,  15,   1,      1,     3,         5, 1,     5}, // 18
};
// clang-format on

constexpr u32 ERROR_COLOR = pack_rgba(255, 0, 255, 255);

struct ByteTable {
    u8 values[256];
};

// With a constant mode and unrolled loops, every position is a constant.
struct BitCursor {
    u128 bits;
    u32 position;
};

struct Endpoints {
    u32 low[3];
    u32 high[3];
};

using BlockDecoder = void (*)(u128 bits, u8* rgba, usize pitch);

struct DecoderTable {
    BlockDecoder by_first_bits[128];
};

} // namespace

// ---- Tables ----

static constexpr u32 replicate_bits(u32 value, u32 from, u32 to) {
    u32 repeated = 0, size = 0;
    for (; size < to; size += from) repeated = repeated << from | value;
    return repeated >> (size - to);
}

// ASTC's endpoint unquantization, for the five ranges with a trit or a quint that UASTC uses.
static constexpr u32 unquantize_endpoint(u32 value, u32 bits, u32 radix) {
    if (radix == 1) return replicate_bits(value, bits, 8);
    const u32 digit = value >> bits, middle = (value & ((1u << bits) - 1)) >> 1, mirror = value & 1 ? 0x1ff : 0;
    const u32 scaled = bits == 2   ? digit * 93 + middle * 0x116
                       : bits == 3 ? digit * 26 + (middle << 7 | middle << 1 | middle >> 1)
                       : bits == 4 ? digit * 22 + (middle << 6 | middle)
                       : bits == 5 ? digit * 6 + (middle << 5 | middle >> 3)
                                   : digit * 5 + (middle << 4 | middle >> 4);
    return (mirror & 0x80) | (scaled ^ mirror) >> 2;
}

template <u32 BITS, u32 RADIX>
static constexpr ByteTable ENDPOINT_VALUES = [] {
    ByteTable table = {};
    for (u32 value = 0; value < RADIX << BITS; value++)
        table.values[value] = u8(unquantize_endpoint(value, BITS, RADIX));
    return table;
}();

template <u32 BITS>
static constexpr ByteTable WEIGHT_VALUES = [] {
    ByteTable table = {};
    for (u32 value = 0; value < 1u << BITS; value++) {
        const u32 weight = replicate_bits(value, BITS, 6);
        table.values[value] = u8(weight + (weight > 32));
    }
    return table;
}();

static constexpr Slice<const Pattern> patterns_of(u32 mode) {
    if (mode == 7) return slice_of(MODE_7_SUBSETS);
    return MODES[mode].subsets == 3   ? slice_of(THREE_SUBSETS)
           : MODES[mode].subsets == 2 ? slice_of(TWO_SUBSETS)
                                      : slice_of(ONE_SUBSET);
}

// ---- Fields ----

VT_INLINE static u32 take(BitCursor* cursor, u32 count) {
    const u32 value = u32(cursor->bits >> cursor->position) & ((1u << count) - 1);
    cursor->position += count;
    return value;
}

template <Mode MODE>
VT_INLINE static Endpoints take_endpoints(BitCursor* cursor) {
    constexpr u32 COUNT = 2 * MODE.components * MODE.subsets, RADIX = MODE.endpoint_radix;
    u32 values[COUNT] = {};
    if constexpr (RADIX > 1) {
        // The digits come first, five trits or three quints to a number that takes as few bits as it can.
        constexpr u32 GROUP = RADIX == 3 ? 5 : 3, TRIT_BITS[] = {0, 2, 4, 5, 7, 8}, QUINT_BITS[] = {0, 3, 5, 7};
        u32 digits = 0;
#pragma GCC unroll 18
        for (u32 i = 0; i < COUNT; i++) {
            if (i % GROUP == 0) digits = take(cursor, (RADIX == 3 ? TRIT_BITS : QUINT_BITS)[min(GROUP, COUNT - i)]);
            values[i] = digits % RADIX << MODE.endpoint_bits;
            digits /= RADIX;
        }
    }
#pragma GCC unroll 18
    for (u32& value : values)
        value = ENDPOINT_VALUES<MODE.endpoint_bits, RADIX>.values[value | take(cursor, MODE.endpoint_bits)];

    const auto color = [](const u32* v) {
        if constexpr (MODE.components == 2)
            return pack_rgba(v[0], v[0], v[0], v[2]);
        else if constexpr (MODE.components == 3)
            return pack_rgba(v[0], v[2], v[4], 255);
        else
            return pack_rgba(v[0], v[2], v[4], v[6]);
    };
    Endpoints endpoints = {};
#pragma GCC unroll 3
    for (usize subset = 0; subset < MODE.subsets; subset++) {
        endpoints.low[subset] = color(values + 2 * subset * MODE.components);
        endpoints.high[subset] = color(values + 2 * subset * MODE.components + 1);
    }
    return endpoints;
}

// Gives each plane's sixteen weights, from 0 to 64.
template <Mode MODE>
VT_INLINE static void take_weights(const BitCursor& cursor, const Pattern& pattern, u8x16 planes[2]) {
    constexpr u32 BITS = MODE.weight_bits;
    using Field = std::conditional_t<16 * BITS * MODE.planes <= 64, u64, u128>;
    Field field = Field(cursor.bits >> cursor.position);
    // The top bit of an anchor's weight is zero and not stored. Putting it back makes all weights equally wide.
#pragma GCC unroll 3
    for (u32 i = 0; i < MODE.subsets * MODE.planes; i++) {
        const u32 anchor = MODE.planes == 2 ? i : pattern.anchors[i];
        field += field & ~Field(0) << (anchor * BITS + BITS - 1);
    }
#pragma GCC unroll 2
    for (u32 plane = 0; plane < MODE.planes; plane++) {
        u32 rows[4] = {};
#pragma GCC unroll 16
        for (u32 pixel = 0; pixel < 16; pixel++) {
            const u32 index = u32(field >> ((pixel * MODE.planes + plane) * BITS)) & ((1u << BITS) - 1);
            rows[pixel / 4] |= u32(WEIGHT_VALUES<BITS>.values[index]) << (8 * (pixel % 4));
        }
        planes[plane] = as_u8x16(i32x4_set(i32(rows[0]), i32(rows[1]), i32(rows[2]), i32(rows[3])));
    }
}

// ---- Pixels ----

// From a byte for each of the block's pixels to four bytes for each pixel of one row.
VT_INLINE static u8x16 row_of(u8x16 pixels, usize row) {
    const u8x16 doubled = row < 2 ? u8x16_zip_low(pixels, pixels) : u8x16_zip_high(pixels, pixels);
    return row % 2 == 0 ? u8x16_zip_low(doubled, doubled) : u8x16_zip_high(doubled, doubled);
}

// The format mixes endpoints that are multiplied by 257, and keeps the top byte: (257 * mix + 32) >> 14. This is the
// same in sixteen bits. sRGB textures take this form too, as they do in the reference transcoder.
VT_INLINE static u8x16 interpolate(u8x16 low, u8x16 high, u8x16 weights) {
    const auto half = [](u16x8 from, u16x8 to, u16x8 weight) {
        const u16x8 mix = u16x8_shift_left<6>(from) + (to - from) * weight;
        return u16x8_shift_right<6>(mix + u16x8_shift_right<8>(mix + u16x8_splat(32)));
    };
    return u16x8_pack(half(u8x16_widen_low(low), u8x16_widen_low(high), u8x16_widen_low(weights)),
                      half(u8x16_widen_high(low), u8x16_widen_high(high), u8x16_widen_high(weights)));
}

static u8x16 splat_color(u32 color) { return as_u8x16(i32x4_splat(i32(color))); }

static void fill_block(u32 color, u8* rgba, usize pitch) {
    for (usize row = 0; row < 4; row++) u8x16_store(rgba + row * pitch, splat_color(color));
}

static void decode_invalid(u128, u8* rgba, usize pitch) { fill_block(ERROR_COLOR, rgba, pitch); }
static void decode_solid(u128 bits, u8* rgba, usize pitch) {
    fill_block(u32(bits >> MODES[SOLID_MODE].code_bits), rgba, pitch);
}

template <u32 INDEX>
static void decode_interpolated(u128 bits, u8* rgba, usize pitch) {
    constexpr Mode MODE = MODES[INDEX];
    constexpr Slice<const Pattern> PATTERNS = patterns_of(INDEX);
    BitCursor cursor = {bits, MODE.code_bits + MODE.hint_bits};
    const u32 pattern_index = take(&cursor, floor_log2(next_power_of_two(PATTERNS.count)));
    if (pattern_index >= PATTERNS.count) return decode_invalid(bits, rgba, pitch);
    const Pattern& pattern = PATTERNS[pattern_index];
    const u32 second_plane_channel = MODE.planes == 2 && MODE.components > 2 ? take(&cursor, 2) : 3;
    const Endpoints endpoints = take_endpoints<MODE>(&cursor);
    u8x16 planes[2];
    take_weights<MODE>(cursor, pattern, planes);

#pragma GCC unroll 4
    for (usize row = 0; row < 4; row++) {
        u8x16 low = splat_color(endpoints.low[0]), high = splat_color(endpoints.high[0]),
              weights = row_of(planes[0], row);
        if constexpr (MODE.planes == 2)
            weights = u8x16_select(splat_color(0xffu << (8 * second_plane_channel)), row_of(planes[1], row), weights);
#pragma GCC unroll 2
        for (u8 subset = 1; subset < MODE.subsets; subset++) {
            const u8x16 inside = row_of(u8x16_equal(u8x16_load(pattern.subsets), u8x16_splat(subset)), row);
            low = u8x16_select(inside, splat_color(endpoints.low[subset]), low);
            high = u8x16_select(inside, splat_color(endpoints.high[subset]), high);
        }
        u8x16_store(rgba + row * pitch, interpolate(low, high, weights));
    }
}

template <u32 INDEX = 0>
static constexpr BlockDecoder decoder_for(u32 first_bits) {
    if constexpr (INDEX == MODE_COUNT)
        return decode_invalid;
    else if (first_bits % (1u << MODES[INDEX].code_bits) != MODES[INDEX].code)
        return decoder_for<INDEX + 1>(first_bits);
    else if constexpr (INDEX == SOLID_MODE)
        return decode_solid;
    else
        return decode_interpolated<INDEX>;
}

static constexpr DecoderTable DECODERS = [] {
    DecoderTable table = {};
    for (u32 first_bits = 0; first_bits < 128; first_bits++) table.by_first_bits[first_bits] = decoder_for(first_bits);
    return table;
}();

void uastc_decode_block(const u8* block, u8* rgba, usize pitch) {
    DECODERS.by_first_bits[block[0] & 127](load_unaligned<u128>(block), rgba, pitch);
}

} // namespace vt
