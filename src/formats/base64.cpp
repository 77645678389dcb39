// The vector kernels follow Muła and Lemire, "Faster Base64 Encoding and Decoding Using AVX2 Instructions" (2018). They
// stop at the first block with anything but the standard alphabet in it, and the scalar decoder takes over there.
#include "formats/base64.h"

#include "base/simd_wide.h"

namespace vt {

namespace {

constexpr u8 SPACE = 0x40, INVALID = 0x80;

struct Tables {
    u8 values[256];
    // A character is in the standard alphabet when the entries for its two nibbles share no bit.
    u8 by_high_nibble[16];
    u8 by_low_nibble[16];
    u8 offsets[16]; // from a character to its value, by its high nibble; '/' takes the entry before that of '+'
};

constexpr Tables make_tables() {
    constexpr Str ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    Tables tables = {};
    for (u8& value : tables.values) value = INVALID;
    for (u32 nibble = 0; nibble < 16; nibble++) {
        tables.by_high_nibble[nibble] = nibble < 8 ? u8(1 << nibble) : 1;
        tables.by_low_nibble[nibble] = 0xff;
    }
    for (u32 value = 0; value < 64; value++) {
        const u8 c = u8(ALPHABET.data[value]);
        tables.values[c] = u8(value);
        tables.by_low_nibble[c & 15] &= u8(~tables.by_high_nibble[c >> 4]);
        tables.offsets[(c >> 4) - (c == '/')] = u8(value - c);
    }
    tables.values[u8('-')] = 62;
    tables.values[u8('_')] = 63;
    for (char c : Str(" \t\r\n")) tables.values[u8(c)] = SPACE;
    return tables;
}

constexpr Tables TABLES = make_tables();
// Multipliers that join four values into 24 bits, and the shuffle that lines those up.
constexpr u8 JOIN_BYTES[16] = {64, 1, 64, 1, 64, 1, 64, 1, 64, 1, 64, 1, 64, 1, 64, 1};
constexpr u16 JOIN_WORDS[8] = {4096, 1, 4096, 1, 4096, 1, 4096, 1};
constexpr u8 GATHER[16] = {2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12, 0x80, 0x80, 0x80, 0x80};

} // namespace

// The kernels return how many characters they decoded.
VT_KERNEL_AVX2 static usize decode_avx2(Str text, u8* out) {
    const u8x32 by_high_nibble = u8x32_repeat(u8x16_load(TABLES.by_high_nibble));
    const u8x32 by_low_nibble = u8x32_repeat(u8x16_load(TABLES.by_low_nibble));
    const u8x32 offsets = u8x32_repeat(u8x16_load(TABLES.offsets)), gather = u8x32_repeat(u8x16_load(GATHER));
    const u8x32 join_bytes = u8x32_repeat(u8x16_load(JOIN_BYTES)), join_words = u8x32_repeat(u8x16_load(JOIN_WORDS));
    usize done = 0;
    for (; text.count - done >= 32; done += 32, out += 24) {
        prefetch_ahead(text.data + done);
        prefetch_ahead(out);
        const u8x32 block = u8x32_load(text.data + done);
        const u8x32 high = u8x32_shift_right<4>(block);
        const u8x32 foreign =
            u8x32_shuffle(by_high_nibble, high) & u8x32_shuffle(by_low_nibble, block & u8x32_splat(15));
        if (u8x32_mask(u8x32_equal(foreign, u8x32_zero())) != 0xffffffff) break;
        const u8x32 values = block + u8x32_shuffle(offsets, high + u8x32_equal(block, u8x32_splat('/')));
        const u8x32 groups = u8x32_multiply_add_word_pairs(u8x32_multiply_add_pairs(values, join_bytes), join_words);
        const u8x32 bytes = u8x32_shuffle(groups, gather);
        u8x16_store(out, u8x32_low(bytes));
        u8x16_store(out + 12, u8x32_high(bytes));
    }
    return done;
}

VT_KERNEL_SSSE3 static usize decode_ssse3(Str text, u8* out) {
    usize done = 0;
    for (; text.count - done >= 16; done += 16, out += 12) {
        const u8x16 block = u8x16_load(text.data + done);
        const u8x16 high = u8x16_shift_right<4>(block);
        const u8x16 foreign = u8x16_shuffle(u8x16_load(TABLES.by_high_nibble), high) &
                              u8x16_shuffle(u8x16_load(TABLES.by_low_nibble), block & u8x16_splat(15));
        if (u8x16_mask(u8x16_equal(foreign, u8x16_zero())) != 0xffff) break;
        const u8x16 values =
            block + u8x16_shuffle(u8x16_load(TABLES.offsets), high + u8x16_equal(block, u8x16_splat('/')));
        const u16x8 pairs = u8x16_multiply_add_pairs(values, u8x16_load(JOIN_BYTES));
        const i32x4 groups = u16x8_multiply_add_pairs(pairs, u16x8_load(JOIN_WORDS));
        u8x16_store(out, u8x16_shuffle(as_u8x16(groups), u8x16_load(GATHER)));
    }
    return done;
}

usize base64_decode_scalar(Str text, u8* out) {
    usize length = text.count;
    while (length > 0 && (text[length - 1] == '=' || TABLES.values[u8(text[length - 1])] == SPACE)) length--;
    usize size = 0;
    u32 bits = 0, bit_count = 0;
    for (char c : str_sub(text, 0, length)) {
        const u8 value = TABLES.values[u8(c)];
        if (value == INVALID) return NOT_FOUND;
        if (value == SPACE) continue;
        bits = bits << 6 | value;
        bit_count += 6;
        if (bit_count >= 8) out[size++] = u8(bits >> (bit_count -= 8));
    }
    return bit_count == 6 ? NOT_FOUND : size;
}

usize base64_decode(Str text, u8* out) {
    usize done = cpu_has_avx2() ? decode_avx2(text, out) : 0;
    if (cpu_has_ssse3()) done += decode_ssse3(str_sub(text, done), out + done / 4 * 3);
    const usize rest = base64_decode_scalar(str_sub(text, done), out + done / 4 * 3);
    return rest == NOT_FOUND ? NOT_FOUND : done / 4 * 3 + rest;
}

} // namespace vt
