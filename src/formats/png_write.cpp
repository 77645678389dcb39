// Writes PNG in one pass, a row at a time. A filtered render is runs of zeros and small noise, where searching for
// matches buys little, so the DEFLATE stream (RFC 1951) is one block of literals and runs of zeros, under a Huffman
// code that is fitted to a sample of the rows.
#include "base/arena.h"
#include "formats/image_codecs.h"
#include "formats/image_write.h"
#include "formats/png_filter.h"

namespace vt {
namespace {

constexpr u32 END_OF_BLOCK = 256;
constexpr u32 SYMBOL_COUNT = 286;
constexpr u32 MAX_CODE_BITS = 14; // four codes and a spare byte fit in 64 bits
constexpr usize MIN_MATCH = 3;
constexpr usize MAX_MATCH = 258;
constexpr usize SAMPLE_ROW_STEP = 13; // a prime, so as not to keep step with a pattern in the picture
constexpr usize CHUNK_SIZE = 256 * KIB;

struct Code {
    u32 bits;
    u32 size;
};

struct Codes {
    Code symbols[SYMBOL_COUNT];
    Code matches[MAX_MATCH + 1]; // by length: the symbol, its extra bits and a distance of 1
};

struct MatchSymbol {
    u32 symbol;
    Code extra;
};

struct BitWriter {
    u8* cursor; // with eight bytes of room past what is written
    u64 pending;
    u32 count;
};

struct Adler {
    u64 sum = 1;
    u64 sum_of_sums = 0;
};

struct CrcTables {
    u32 after_zeros[16][256];
};

} // namespace

// ---- Checksums ----

static constexpr CrcTables make_crc_tables() {
    CrcTables tables = {};
    for (u32 byte = 0; byte < 256; byte++) {
        u32 crc = byte;
        for (auto& table : tables.after_zeros) {
            for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1 ? 0xedb88320u : 0);
            table[byte] = crc;
        }
    }
    return tables;
}

// Slicing, after Kounavis and Berry, "A Systematic Approach to Building High Performance Software-based CRC
// Generators".
static u32 crc32(const u8* data, usize size) {
    static constexpr CrcTables TABLES = make_crc_tables();
    u32 crc = ~0u;
    for (; size >= 16; size -= 16, data += 16) {
        u32 next = 0;
#pragma GCC unroll 16
        for (int i = 15; i >= 0; i--) next ^= TABLES.after_zeros[15 - i][i < 4 ? data[i] ^ u8(crc >> 8 * i) : data[i]];
        crc = next;
    }
    for (; size; size--) crc = crc >> 8 ^ TABLES.after_zeros[0][u8(crc) ^ *data++];
    return ~crc;
}

static u64 add_lanes(i32x4 a) {
    return u64(i32x4_lane<0>(a)) + u64(i32x4_lane<1>(a)) + u64(i32x4_lane<2>(a)) + u64(i32x4_lane<3>(a));
}

static void adler_add(Adler* adler, const u8* data, usize size) {
    constexpr u16 WEIGHTS[16] = {16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1};
    const u16x8 ones = u16x8_splat(1);
    while (size >= 16) {
        // Sixteen-bit lanes sum each column, for as long as they stay positive.
        const usize steps = min<usize>(size / 16, 128);
        u16x8 low = u16x8_zero(), high = u16x8_zero();
        i32x4 sums = i32x4_zero(), earlier_sums = i32x4_zero();
        for (usize i = 0; i < steps; i++, data += 16) {
            const u16x8 first = u8x16_widen_low(u8x16_load(data)), second = u8x16_widen_high(u8x16_load(data));
            low = low + first;
            high = high + second;
            earlier_sums = earlier_sums + sums;
            sums = sums + u16x8_multiply_add_pairs(first + second, ones);
        }
        const i32x4 weighted = u16x8_multiply_add_pairs(low, u16x8_load(WEIGHTS)) +
                               u16x8_multiply_add_pairs(high, u16x8_load(WEIGHTS + 8));
        adler->sum_of_sums += 16 * (steps * adler->sum + add_lanes(earlier_sums)) + add_lanes(weighted);
        adler->sum += add_lanes(sums);
        size -= 16 * steps;
    }
    for (; size; size--) adler->sum_of_sums += adler->sum += *data++;
    adler->sum %= 65521;
    adler->sum_of_sums %= 65521;
}

// ---- The Huffman code ----

static MatchSymbol match_symbol(usize length) {
    if (length == MAX_MATCH) return {285, {}};
    const u32 offset = u32(length - MIN_MATCH), extra = offset < 8 ? 0 : floor_log2(offset) - 2;
    return {257 + 4 * extra + (offset >> extra), {offset & ((1u << extra) - 1), extra}};
}

static u32 reverse_bits(u32 value, u32 count) {
    u32 reversed = 0;
    for (u32 i = 0; i < count; i++) reversed = reversed << 1 | (value >> i & 1);
    return reversed;
}

// Huffman's algorithm with two queues (van Leeuwen), with no symbol rarer than `floor`. False if a code is too long.
static bool fit_code_sizes(const u64* counts, const u32* rarest_first, u64 floor, Code* codes) {
    constexpr u32 NODE_COUNT = 2 * SYMBOL_COUNT - 1;
    u64 weights[NODE_COUNT] = {};
    u32 parents[NODE_COUNT] = {}, depths[NODE_COUNT] = {};
    for (u32 i = 0; i < SYMBOL_COUNT; i++) weights[i] = max(counts[rarest_first[i]], floor);
    for (u32 leaf = 0, branch = SYMBOL_COUNT, node = SYMBOL_COUNT; node < NODE_COUNT; node++) {
        for (int side = 0; side < 2; side++) {
            const bool take_leaf = leaf < SYMBOL_COUNT && (branch == node || weights[leaf] <= weights[branch]);
            const u32 child = take_leaf ? leaf++ : branch++;
            weights[node] += weights[child];
            parents[child] = node;
        }
    }
    for (u32 node = NODE_COUNT - 1; node-- > 0;) depths[node] = depths[parents[node]] + 1;
    for (u32 i = 0; i < SYMBOL_COUNT; i++) codes[rarest_first[i]].size = depths[i];
    return depths[0] <= MAX_CODE_BITS;
}

// Every symbol gets a code, since the rows outside the sample may need any.
static void make_codes(const u64* counts, Codes* codes) {
    u32 order[SYMBOL_COUNT];
    u64 total = 0;
    for (u32 symbol = 0; symbol < SYMBOL_COUNT; symbol++) {
        u32 place = symbol;
        for (; place > 0 && counts[order[place - 1]] > counts[symbol]; place--) order[place] = order[place - 1];
        order[place] = symbol;
        total += counts[symbol];
    }
    for (u64 floor = (total >> MAX_CODE_BITS) + 1; !fit_code_sizes(counts, order, floor, codes->symbols);) floor *= 2;

    for (u32 size = 1, next = 0; size <= MAX_CODE_BITS; size++, next *= 2)
        for (Code& code : codes->symbols)
            if (code.size == size) code.bits = reverse_bits(next++, size);
    for (usize length = MIN_MATCH; length <= MAX_MATCH; length++) {
        const MatchSymbol match = match_symbol(length);
        const Code code = codes->symbols[match.symbol];
        codes->matches[length] = {code.bits | match.extra.bits << code.size, code.size + match.extra.size + 1};
    }
}

// ---- Rows ----

// Writes the filter byte and the row. `above` is all zeros for the first.
VT_INLINE static void filter_row(const u8* row, const u8* above, usize size, u8* out) {
    *out++ = PNG_FILTER_PAETH;
    u8x16_store4(out, u8x16_load4(row) - u8x16_load4(above));
    usize i = 4;
    for (; i + 16 <= size; i += 16) {
        const u8x16 guess = png_paeth(u8x16_load(row + i - 4), u8x16_load(above + i), u8x16_load(above + i - 4));
        u8x16_store(out + i, u8x16_load(row + i) - guess);
    }
    for (; i < size; i += 4) {
        const u8x16 guess = png_paeth(u8x16_load4(row + i - 4), u8x16_load4(above + i), u8x16_load4(above + i - 4));
        u8x16_store4(out + i, u8x16_load4(row + i) - guess);
    }
}

// Splits a row into literal(byte), quad(four bytes) and match(length), where a match repeats the zero before it.
template <typename Literal, typename Quad, typename Match>
VT_INLINE static void scan_row(const u8* row, usize size, Literal literal, Quad quad, Match match) {
    literal(*row++);
    for (const u8* end = row + size; row < end;) {
        if (end - row < 16 || (load_unaligned<u64>(row) | load_unaligned<u32>(row + 8)) != 0) {
            quad(row);
            row += 4;
            continue;
        }
        const u8* start = row;
        while (end - row >= 16 && (load_unaligned<u64>(row) | load_unaligned<u64>(row + 8)) == 0) row += 16;
        while (row < end && load_unaligned<u32>(row) == 0) row += 4;
        if (start[-1] != 0) literal(*start++);
        for (usize left = usize(row - start); left;) {
            const usize length = left <= MAX_MATCH ? left : min(left - MIN_MATCH, MAX_MATCH);
            match(length);
            left -= length;
        }
    }
}

static void count_row(const u8* row, usize size, u64* counts) {
    scan_row(
        row, size, [&](u8 byte) { counts[byte]++; },
        [&](const u8* bytes) {
            for (int i = 0; i < 4; i++) counts[bytes[i]]++;
        },
        [&](usize length) { counts[match_symbol(length).symbol]++; });
}

// Takes up to 56 bits.
VT_INLINE static void put_bits(BitWriter* writer, u64 bits, u32 size) {
    writer->pending |= bits << writer->count;
    writer->count += size;
    store_unaligned(writer->cursor, writer->pending);
    writer->cursor += writer->count / 8;
    writer->pending >>= writer->count & 56;
    writer->count %= 8;
}

VT_INLINE static void put_code(BitWriter* writer, Code code) { put_bits(writer, code.bits, code.size); }

// The writer travels by value, or its fields would be reloaded after every byte that is stored.
VT_INLINE static BitWriter put_row(BitWriter writer, const u8* row, usize size, const Codes& codes) {
    scan_row(
        row, size, [&](u8 byte) { put_code(&writer, codes.symbols[byte]); },
        [&](const u8* bytes) {
            const Code *table = codes.symbols, a = table[bytes[0]], b = table[bytes[1]];
            const Code c = table[bytes[2]], d = table[bytes[3]];
            const u64 first = a.bits | b.bits << a.size, second = c.bits | d.bits << c.size;
            put_bits(&writer, first | second << (a.size + b.size), a.size + b.size + c.size + d.size);
        },
        [&](usize length) { put_code(&writer, codes.matches[length]); });
    return writer;
}

static void put_stream_header(BitWriter* writer, const Codes& codes) {
    put_bits(writer, 0x0178, 16); // zlib
    put_bits(writer, 0b101, 3);   // the last block, with its own codes
    put_bits(writer, SYMBOL_COUNT - 257, 5);
    put_bits(writer, 2 - 1, 5); // two distances, the fewest that make a complete code
    put_bits(writer, 19 - 4, 4);
    // The sizes 0 to 15 are sent in four bits each, and the three codes for repeats go unused.
    for (int i = 0; i < 19; i++) put_bits(writer, i < 3 ? 0 : 4, 3);
    for (const Code& code : codes.symbols) put_bits(writer, reverse_bits(code.size, 4), 4);
    for (int i = 0; i < 2; i++) put_bits(writer, reverse_bits(1, 4), 4);
}

// ---- The file ----

static bool put_chunk(Array<u8>* out, const char* type, const u8* data, usize size) {
    u8* chunk = array_extend(out, 12 + size);
    if (!chunk) return false;
    store_unaligned(chunk, __builtin_bswap32(u32(size)));
    memcpy(chunk + 4, type, 4);
    if (size) memcpy(chunk + 8, data, size);
    store_unaligned(chunk + 8 + size, __builtin_bswap32(crc32(chunk + 4, 4 + size)));
    return true;
}

static bool put_header(Array<u8>* out, u32 width, u32 height) {
    constexpr u8 SIGNATURE[] = {0x89, 'P', 'N', 'G', '\r', '\n', 0x1a, '\n'};
    u8 header[13] = {0, 0, 0, 0, 0, 0, 0, 0, 8, 6}; // eight bits, RGBA
    store_unaligned(header, __builtin_bswap32(width));
    store_unaligned(header + 4, __builtin_bswap32(height));
    return array_append(out, SIGNATURE, sizeof(SIGNATURE)) && put_chunk(out, "IHDR", header, sizeof(header));
}

VT_INLINE static bool put_pixels(Array<u8>* out, const u8* rgba, usize row_size, usize height) {
    Scratch scratch;
    const u8* zeros = arena_push<u8>(scratch, row_size);
    u8* filtered = arena_push_uninit<u8>(scratch, 1 + row_size);
    u8* chunk = arena_push_uninit<u8>(scratch, CHUNK_SIZE + 2 * row_size + KIB);
    if (!zeros || !filtered || !chunk) return false;
    const auto filter = [&](usize y) {
        filter_row(rgba + y * row_size, y ? rgba + (y - 1) * row_size : zeros, row_size, filtered);
    };

    u64 counts[SYMBOL_COUNT] = {};
    for (usize y = height / 2 % SAMPLE_ROW_STEP; y < height; y += SAMPLE_ROW_STEP) {
        filter(y);
        count_row(filtered, row_size, counts);
    }
    Codes codes;
    make_codes(counts, &codes);

    BitWriter writer = {chunk, 0, 0};
    Adler adler;
    put_stream_header(&writer, codes);
    for (usize y = 0; y < height; y++) {
        if (usize(writer.cursor - chunk) >= CHUNK_SIZE) {
            if (!put_chunk(out, "IDAT", chunk, usize(writer.cursor - chunk))) return false;
            writer.cursor = chunk;
        }
        filter(y);
        adler_add(&adler, filtered, 1 + row_size);
        writer = put_row(writer, filtered, row_size, codes);
    }
    put_code(&writer, codes.symbols[END_OF_BLOCK]);
    put_bits(&writer, 0, -writer.count % 8);
    put_bits(&writer, __builtin_bswap32(u32(adler.sum_of_sums << 16 | adler.sum)), 32);
    return put_chunk(out, "IDAT", chunk, usize(writer.cursor - chunk));
}

// For the shifts by a variable that come with AVX2.
VT_KERNEL_AVX2 static bool put_pixels_avx2(Array<u8>* out, const u8* rgba, usize row_size, usize height) {
    return put_pixels(out, rgba, row_size, height);
}

bool png_encode(const u8* rgba, u32 width, u32 height, Array<u8>* out, Error* error) {
    if (!image_check_size(width, height, nullptr))
        return fail(error, ErrorCode::InvalidArgument, "a PNG cannot be %ux%u: each side must be 1 to %u pixels", width,
                    height, IMAGE_MAX_SIDE);
    const usize start = out->count, row_size = usize(width) * 4;
    if (put_header(out, width, height) &&
        (cpu_has_avx2() ? put_pixels_avx2(out, rgba, row_size, height) : put_pixels(out, rgba, row_size, height)) &&
        put_chunk(out, "IEND", nullptr, 0))
        return true;
    out->count = start;
    return fail_memory(error);
}

} // namespace vt
