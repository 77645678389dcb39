// Writes zlib streams (RFC 1950 and 1951) of filtered pictures. These are runs and small noise, where searching for
// matches buys little, so a stream is one block of literals and of runs that repeat the last two bytes, under a Huffman
// code that is fitted to a sample. The bytes are the same on every processor.
#pragma once

#include "base/base.h"

namespace vt {

constexpr u32 DEFLATE_SYMBOL_COUNT = 286;
constexpr usize DEFLATE_MAX_MATCH = 258;

struct DeflateSample {
    u64 counts[DEFLATE_SYMBOL_COUNT];
};

struct DeflateCode {
    u32 bits;
    u32 size;
};

struct DeflateCodes {
    DeflateCode symbols[DEFLATE_SYMBOL_COUNT];
    DeflateCode matches[DEFLATE_MAX_MATCH + 1]; // by length: the symbol, its extra bits and the distance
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

// Between calls, the caller may take the bytes before `writer.cursor` and move it back.
struct Deflater {
    const DeflateCodes* codes;
    BitWriter writer;
    Adler adler;
};

// Room for `size` bytes of input, with the start and the end of a stream.
constexpr usize deflate_bound(usize size) { return 2 * size + KIB; }

void deflate_sample(DeflateSample* sample, Bytes data);
// The codes serve any data and any number of streams.
void deflate_fit(const DeflateSample& sample, DeflateCodes* codes);

Deflater deflate_begin(const DeflateCodes* codes, u8* out);
void deflate_put(Deflater* deflater, Bytes data);
void deflate_end(Deflater* deflater);

} // namespace vt
