// Writes PNG in one pass, a row at a time.
#include "base/arena.h"
#include "formats/deflate.h"
#include "formats/image_codecs.h"
#include "formats/image_write.h"
#include "formats/png_filter.h"

namespace vt {
namespace {

constexpr usize SAMPLE_ROW_STEP = 13; // a prime, so as not to keep step with a pattern in the picture
constexpr usize CHUNK_SIZE = 256 * KIB;

struct CrcTables {
    u32 after_zeros[16][256];
};

} // namespace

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
    u8* chunk = arena_push_uninit<u8>(scratch, CHUNK_SIZE + deflate_bound(1 + row_size));
    if (!zeros || !filtered || !chunk) return false;
    const auto filter = [&](usize y) {
        filter_row(rgba + y * row_size, y ? rgba + (y - 1) * row_size : zeros, row_size, filtered);
        return Bytes{filtered, 1 + row_size};
    };

    DeflateSample sample = {};
    for (usize y = height / 2 % SAMPLE_ROW_STEP; y < height; y += SAMPLE_ROW_STEP) deflate_sample(&sample, filter(y));
    DeflateCodes codes;
    deflate_fit(sample, &codes);

    Deflater deflater = deflate_begin(&codes, chunk);
    u8*& cursor = deflater.writer.cursor;
    for (usize y = 0; y < height; y++) {
        if (usize(cursor - chunk) >= CHUNK_SIZE) {
            if (!put_chunk(out, "IDAT", chunk, usize(cursor - chunk))) return false;
            cursor = chunk;
        }
        deflate_put(&deflater, filter(y));
    }
    deflate_end(&deflater);
    return put_chunk(out, "IDAT", chunk, usize(cursor - chunk));
}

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
