#include "formats/deflate.h"

#include "base/simd.h"

namespace vt {
namespace {

using Code = DeflateCode;

constexpr u32 END_OF_BLOCK = 256;
constexpr u32 SYMBOL_COUNT = DEFLATE_SYMBOL_COUNT;
constexpr u32 MAX_CODE_BITS = 14; // four codes and a spare byte fit in 64 bits
constexpr usize MIN_MATCH = 3;
constexpr usize MAX_MATCH = DEFLATE_MAX_MATCH;
constexpr usize DISTANCE = 2; // OpenEXR's filter turns a constant 32-bit value into two alternating bytes

struct MatchSymbol {
    u32 symbol;
    Code extra;
};

} // namespace

// ---- The checksum ----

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
void deflate_fit(const DeflateSample& sample, DeflateCodes* codes) {
    const u64* counts = sample.counts;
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
        const u32 size = code.size + match.extra.size;
        codes->matches[length] = {code.bits | match.extra.bits << code.size | u32(DISTANCE - 1) << size, size + 1};
    }
}

// ---- The stream ----

// Zero if the word repeats what lies DISTANCE before it.
template <typename Word>
VT_INLINE static Word change_at(const u8* at) {
    return load_unaligned<Word>(at) ^ load_unaligned<Word>(at - DISTANCE);
}

// Splits the data into literal(byte), quad(four bytes) and match(length).
template <typename Literal, typename Quad, typename Match>
VT_INLINE static void scan(Bytes data, Literal literal, Quad quad, Match match) {
    const u8 *at = data.begin(), *end = data.end();
    for (usize head = min(data.count, 4 + data.count % 4); head; head--) literal(*at++);
    while (at < end) {
        if (end - at < 16 || (change_at<u64>(at) | change_at<u32>(at + 8)) != 0) {
            quad(at);
            at += 4;
            continue;
        }
        const u8* start = at;
        while (end - at >= 16 && (change_at<u64>(at) | change_at<u64>(at + 8)) == 0) at += 16;
        while (at < end && change_at<u32>(at) == 0) at += 4;
        for (usize left = usize(at - start); left;) {
            const usize length = left <= MAX_MATCH ? left : min(left - MIN_MATCH, MAX_MATCH);
            match(length);
            left -= length;
        }
    }
}

void deflate_sample(DeflateSample* sample, Bytes data) {
    u64* counts = sample->counts;
    scan(
        data, [&](u8 byte) { counts[byte]++; },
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
VT_INLINE static BitWriter put_symbols(BitWriter writer, Bytes data, const DeflateCodes& codes) {
    scan(
        data, [&](u8 byte) { put_code(&writer, codes.symbols[byte]); },
        [&](const u8* bytes) {
            const Code *table = codes.symbols, a = table[bytes[0]], b = table[bytes[1]];
            const Code c = table[bytes[2]], d = table[bytes[3]];
            const u64 first = a.bits | b.bits << a.size, second = c.bits | d.bits << c.size;
            put_bits(&writer, first | second << (a.size + b.size), a.size + b.size + c.size + d.size);
        },
        [&](usize length) { put_code(&writer, codes.matches[length]); });
    return writer;
}

static void put_stream_header(BitWriter* writer, const DeflateCodes& codes) {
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

Deflater deflate_begin(const DeflateCodes* codes, u8* out) {
    Deflater deflater = {codes, {out, 0, 0}, {}};
    put_stream_header(&deflater.writer, *codes);
    return deflater;
}

VT_INLINE static void put_data(Deflater* deflater, Bytes data) {
    adler_add(&deflater->adler, data.data, data.count);
    deflater->writer = put_symbols(deflater->writer, data, *deflater->codes);
}

// For the shifts by a variable that come with AVX2.
VT_KERNEL_AVX2 static void put_data_avx2(Deflater* deflater, Bytes data) { put_data(deflater, data); }

void deflate_put(Deflater* deflater, Bytes data) {
    cpu_has_avx2() ? put_data_avx2(deflater, data) : put_data(deflater, data);
}

void deflate_end(Deflater* deflater) {
    BitWriter* writer = &deflater->writer;
    put_code(writer, deflater->codes->symbols[END_OF_BLOCK]);
    put_bits(writer, 0, -writer->count % 8);
    put_bits(writer, __builtin_bswap32(u32(deflater->adler.sum_of_sums << 16 | deflater->adler.sum)), 32);
}

} // namespace vt
