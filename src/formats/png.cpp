// Reads PNG (ISO/IEC 15948) in all its forms. Checksums are not verified, and 16-bit samples keep their high byte.
#include "formats/image_codecs.h"
#include "formats/image_stb.h"
#include "formats/png_filter.h"

#include <stdlib.h>

#if VT_HAS_LIBDEFLATE
#include <libdeflate.h>
#endif

namespace vt {
namespace {

enum ColorType : u8 { GREY = 0, RGB = 2, PALETTE = 3, GREY_ALPHA = 4, RGBA = 6 };

struct Png {
    u32 width;
    u32 height;
    u32 depth; // bits a sample
    u32 channels;
    u8 color_type;
    bool interlaced;
    bool has_key; // one colour is transparent
    u32 key[3];
    u32 palette[256];
    Bytes stream; // the IDAT chunks, joined
};

struct Chunk {
    const u8* type;
    Bytes data;
};

// The pixels at (x + i * step_x, y + j * step_y).
struct Pass {
    u32 x, y, step_x, step_y;
};

constexpr Pass WHOLE_IMAGE[] = {{0, 0, 1, 1}};
constexpr Pass ADAM7[] = {{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4},
                          {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}};

constexpr usize SIGNATURE_SIZE = 8;
constexpr u64 DEFLATE_MAX_RATIO = 1032;

} // namespace

static Slice<const Pass> passes_of(const Png& png) { return png.interlaced ? slice_of(ADAM7) : slice_of(WHOLE_IMAGE); }
static u32 pass_width(const Png& png, Pass pass) { return (png.width + pass.step_x - 1 - pass.x) / pass.step_x; }
static usize row_size(const Png& png, u32 width) { return div_ceil<usize>(usize(width) * png.channels * png.depth, 8); }

static u32 pass_height(const Png& png, Pass pass) {
    return pass_width(png, pass) ? (png.height + pass.step_y - 1 - pass.y) / pass.step_y : 0;
}

// Of all rows, each with its filter byte.
static usize filtered_size(const Png& png) {
    usize size = 0;
    for (const Pass pass : passes_of(png)) size += (1 + row_size(png, pass_width(png, pass))) * pass_height(png, pass);
    return size;
}

// ---- Chunks ----

static bool chunk_is(const Chunk& chunk, const char* type) { return memcmp(chunk.type, type, 4) == 0; }

// False at the end, and at a chunk that is not whole.
static bool next_chunk(Bytes* rest, Chunk* chunk) {
    if (rest->count < 12) return false;
    const usize size = load_big_endian32(rest->data);
    if (size > rest->count - 12) return false;
    *chunk = {rest->data + 4, rest->sub(8, size)};
    *rest = rest->from(12 + size);
    return !chunk_is(*chunk, "IEND");
}

// Zero when the two do not go together.
static u32 channel_count(u8 color_type, u32 depth) {
    const bool whole_bytes = depth == 8 || depth == 16, packed = depth == 1 || depth == 2 || depth == 4;
    switch (color_type) {
    case GREY: return whole_bytes || packed ? 1 : 0;
    case PALETTE: return depth == 8 || packed ? 1 : 0;
    case GREY_ALPHA: return whole_bytes ? 2 : 0;
    case RGB: return whole_bytes ? 3 : 0;
    case RGBA: return whole_bytes ? 4 : 0;
    default: return 0;
    }
}

static bool read_header(Bytes file, Png* png, Error* error) {
    Bytes rest = file.from(SIGNATURE_SIZE);
    Chunk chunk;
    if (!next_chunk(&rest, &chunk)) return fail(error, ErrorCode::Format, "the file is cut short");
    if (chunk_is(chunk, "CgBI")) return fail(error, ErrorCode::Unsupported, "this is Apple's private variant (CgBI)");
    if (!chunk_is(chunk, "IHDR") || chunk.data.count != 13) return fail(error, ErrorCode::Format, "there is no header");
    const u8* header = chunk.data.data;
    png->width = load_big_endian32(header);
    png->height = load_big_endian32(header + 4);
    png->depth = header[8];
    png->color_type = header[9];
    png->interlaced = header[12];
    png->channels = channel_count(png->color_type, png->depth);
    if (!png->channels)
        return fail(error, ErrorCode::Format, "there is no colour type %u with %u bits", png->color_type, png->depth);
    if (header[10] != 0 || header[11] != 0 || header[12] > 1)
        return fail(error, ErrorCode::Format, "the compression, filter or interlace method is unknown");
    if (!image_check_size(png->width, png->height, error)) return false;
    if (filtered_size(*png) / DEFLATE_MAX_RATIO > file.count)
        return fail(error, ErrorCode::Format, "%zu bytes cannot hold %ux%u pixels", file.count, png->width,
                    png->height);
    return true;
}

static void read_colors(Bytes palette, Bytes transparency, Png* png) {
    for (usize i = 0; i < count_of(png->palette); i++) {
        const u32 alpha = i < transparency.count ? transparency[i] : 255;
        png->palette[i] = i < palette.count / 3
                              ? pack_rgba(palette[3 * i], palette[3 * i + 1], palette[3 * i + 2], alpha)
                              : OPAQUE_BLACK;
    }
    png->has_key = (png->color_type == GREY || png->color_type == RGB) && transparency.count == 2 * png->channels;
    if (!png->has_key) return;
    for (usize c = 0; c < 3; c++)
        png->key[c] = load_big_endian16(&transparency[2 * (c % png->channels)]) & ((1u << png->depth) - 1);
}

static bool read_chunks(Bytes file, Arena* arena, Png* png, Error* error) {
    Bytes palette = {}, transparency = {};
    usize stream_size = 0;
    Chunk chunk;
    for (Bytes rest = file.from(SIGNATURE_SIZE); next_chunk(&rest, &chunk);) {
        if (chunk_is(chunk, "PLTE")) palette = chunk.data;
        if (chunk_is(chunk, "tRNS")) transparency = chunk.data;
        if (!chunk_is(chunk, "IDAT")) continue;
        png->stream = chunk.data;
        stream_size += chunk.data.count;
    }
    if (stream_size < 2) return fail(error, ErrorCode::Format, "there is no image data; the file may be cut short");
    if (png->color_type == PALETTE && palette.count < 3) return fail(error, ErrorCode::Format, "there is no palette");
    read_colors(palette, transparency, png);
    if (png->stream.count == stream_size) return true;

    u8* joined = arena_push_uninit<u8>(arena, stream_size);
    if (!joined) return fail_memory(error);
    png->stream = {joined, 0};
    for (Bytes rest = file.from(SIGNATURE_SIZE); next_chunk(&rest, &chunk);) {
        if (!chunk_is(chunk, "IDAT") || chunk.data.count > stream_size - png->stream.count) continue;
        memcpy(joined + png->stream.count, chunk.data.data, chunk.data.count);
        png->stream.count += chunk.data.count;
    }
    return true;
}

// The stream must give at least `needed` bytes, and fit in `out`.
static bool inflate(Bytes zlib_stream, Slice<u8> out, usize needed, Error* error) {
    if (zlib_stream.count < 2 || (zlib_stream[0] & 15) != 8 || (zlib_stream[1] & 32) != 0)
        return fail(error, ErrorCode::Format, "the image data is not a zlib stream");
    const Bytes stream = zlib_stream.from(2);
    usize written = 0;
#if VT_HAS_LIBDEFLATE
    libdeflate_decompressor* inflater = libdeflate_alloc_decompressor();
    if (!inflater) return fail_memory(error);
    const bool ok = libdeflate_deflate_decompress(inflater, stream.data, stream.count, out.data, out.count, &written) ==
                    LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
#else
    const bool ok = stb_inflate(stream, out, &written);
#endif
    return (ok && written >= needed) || fail(error, ErrorCode::Format, "the image data is damaged or cut short");
}

static bool check_filter(u8 filter, Error* error) {
    return filter <= PNG_FILTER_PAETH || fail(error, ErrorCode::Format, "a row has the unknown filter %u", filter);
}

// ---- Any form, a byte at a time ----

static u8 predict(u8 filter, int left, int up, int corner) {
    if (filter == PNG_FILTER_SUB) return u8(left);
    if (filter == PNG_FILTER_UP) return u8(up);
    if (filter == PNG_FILTER_AVERAGE) return u8((left + up) / 2);
    const int off_left = abs(up - corner), off_up = abs(left - corner), off_corner = abs(left + up - 2 * corner);
    return u8(off_left <= min(off_up, off_corner) ? left : off_up <= off_corner ? up : corner);
}

static void unfilter_row(u8 filter, u8* row, const u8* above, usize size, usize step) {
    if (filter == PNG_FILTER_NONE) return;
    for (usize i = 0; i < step; i++) row[i] += predict(filter, 0, above[i], 0);
    for (usize i = step; i < size; i++) row[i] += predict(filter, row[i - step], above[i], above[i - step]);
}

static u32 read_sample(const u8* row, usize index, u32 depth) {
    if (depth == 16) return load_big_endian16(row + 2 * index);
    const usize bit = index * depth;
    return row[bit / 8] >> (8 - depth - bit % 8) & ((1u << depth) - 1);
}

static u32 read_pixel(const Png& png, const u8* row, usize x) {
    if (png.color_type == PALETTE) return png.palette[read_sample(row, x, png.depth)];
    const auto sample = [&](u32 channel) { return read_sample(row, x * png.channels + channel, png.depth); };
    const auto to_byte = [&](u32 value) {
        return png.depth == 16 ? value >> 8 : value * 255 / ((1u << png.depth) - 1);
    };
    const bool grey = png.channels < 3;
    const u32 r = sample(0), g = grey ? r : sample(1), b = grey ? r : sample(2);
    const bool keyed = png.has_key && r == png.key[0] && g == png.key[1] && b == png.key[2];
    const u32 alpha = png.channels % 2 == 0 ? to_byte(sample(png.channels - 1)) : keyed ? 0 : 255;
    return pack_rgba(to_byte(r), to_byte(g), to_byte(b), alpha);
}

static bool decode_bytewise(const Png& png, u8* filtered, u8* rgba, Arena* arena, Error* error) {
    const u8* zeros = arena_push<u8>(arena, row_size(png, png.width));
    if (!zeros) return fail_memory(error);
    for (const Pass pass : passes_of(png)) {
        const u32 width = pass_width(png, pass);
        const usize size = row_size(png, width);
        const u8* above = zeros;
        for (usize y = 0; y < pass_height(png, pass); y++, filtered += 1 + size) {
            if (!check_filter(filtered[0], error)) return false;
            unfilter_row(filtered[0], filtered + 1, above, size, row_size(png, 1));
            above = filtered + 1;
            u8* out = rgba + 4 * ((pass.y + y * pass.step_y) * png.width + pass.x);
            for (usize x = 0; x < width; x++) store_unaligned(out + 4 * x * pass.step_x, read_pixel(png, above, x));
        }
    }
    return true;
}

// ---- The common forms, four rows at a time ----
//
// A pixel depends on those to its left and above, so one row offers no parallel work; a diagonal does. Lane r of a
// vector holds the pixel of row r that lies r columns to the left. Filters never mix the bytes of a pixel, so the rows
// are first spread to RGBA8, still filtered, and one kernel serves every colour type and both depths.

constexpr usize BAND_ROWS = 4;
constexpr usize BAND_MARGIN = 8; // pixels on either side of a row; those on the left stay zero

static bool suits_bands(const Png& png) {
    return png.depth >= 8 && png.color_type != PALETTE && !png.interlaced && !png.has_key;
}

// Without alpha in the file, the fourth byte of a pixel is left meaningless.
template <bool SSSE3>
VT_INLINE static void spread_row(const Png& png, const u8* row, u32* out) {
    const usize sample_size = png.depth / 8, pixel_size = png.channels * sample_size, size = png.width * pixel_size;
    const usize green = png.channels < 3 ? 0 : sample_size, blue = 2 * green, alpha = pixel_size - sample_size;
    if (png.color_type == RGBA && png.depth == 8) {
        memcpy(out, row, size);
        return;
    }
    usize x = 0;
    if constexpr (SSSE3) {
        const u32 offsets = pack_rgba(0, u32(green), u32(blue), u32(alpha)), next = u32(pixel_size) * 0x01010101u;
        const u8x16 order =
            as_u8x16(i32x4_set(i32(offsets), i32(offsets + next), i32(offsets + 2 * next), i32(offsets + 3 * next)));
        for (const usize pixels = pixel_size <= 4 ? 4 : 2; x * pixel_size + 16 <= size; x += pixels)
            u8x16_store(out + x, u8x16_shuffle(u8x16_load(row + x * pixel_size), order));
    }
    for (const u8* in = row + x * pixel_size; in < row + size; in += pixel_size)
        out[x++] = pack_rgba(in[0], in[green], in[blue], in[alpha]);
}

VT_INLINE static void transpose(i32x4 v[4]) {
    const i32x4 low01 = i32x4_zip_low(v[0], v[1]), low23 = i32x4_zip_low(v[2], v[3]);
    const i32x4 high01 = i32x4_zip_high(v[0], v[1]), high23 = i32x4_zip_high(v[2], v[3]);
    v[0] = i32x4_zip_low_pairs(low01, low23);
    v[1] = i32x4_zip_high_pairs(low01, low23);
    v[2] = i32x4_zip_low_pairs(high01, high23);
    v[3] = i32x4_zip_high_pairs(high01, high23);
}

// None, Sub and Up are Paeth with some neighbours taken as zero, so the rows of a band may differ in their filters.
VT_INLINE static void unfilter_band(const u8 filters[4], const u32* above, u32* band, usize pitch, usize width) {
    const auto lanes_with = [&](u8 filter) {
        return as_u8x16(i32x4_equal(i32x4_set(filters[0], filters[1], filters[2], filters[3]), i32x4_splat(filter)));
    };
    const u8x16 use_corner = lanes_with(PNG_FILTER_PAETH), use_average = lanes_with(PNG_FILTER_AVERAGE);
    const u8x16 use_left = use_corner | lanes_with(PNG_FILTER_SUB), use_up = use_corner | lanes_with(PNG_FILTER_UP);
    u8x16 left = u8x16_zero(), corner = u8x16_zero();
    for (usize x = 0; x < width + BAND_ROWS - 1; x += 4) {
        i32x4 v[4];
#pragma GCC unroll 4
        for (usize r = 0; r < 4; r++) v[r] = i32x4_load(band + r * pitch + x - r);
        transpose(v);
#pragma GCC unroll 4
        for (usize i = 0; i < 4; i++) {
            const u8x16 up = u8x16_shift_lanes_up<4>(left) | u8x16_load4(above + x + i);
            const u8x16 average = u8x16_average(left, up) - ((left ^ up) & u8x16_splat(1));
            left = as_u8x16(v[i]) + (average & use_average) + png_paeth(left & use_left, up & use_up, corner);
            corner = up & use_corner;
            v[i] = as_i32x4(left);
        }
        transpose(v);
#pragma GCC unroll 4
        for (usize r = 0; r < 4; r++) i32x4_store(band + r * pitch + x - r, v[r]);
    }
}

VT_INLINE static void copy_row(const u32* row, usize width, u32 set_bits, u8* out) {
    usize x = 0;
    for (; x + 4 <= width; x += 4) i32x4_store(out + 4 * x, i32x4_load(row + x) | i32x4_splat(i32(set_bits)));
    for (; x < width; x++) store_unaligned(out + 4 * x, row[x] | set_bits);
}

// A band is read whole before it is written, so `filtered` may be the far end of `rgba`.
template <bool SSSE3>
VT_INLINE static bool decode_bands(const Png& png, const u8* filtered, u8* rgba, Arena* arena, Error* error) {
    const usize pitch = png.width + 2 * BAND_MARGIN, stride = 1 + row_size(png, png.width);
    u32* memory = arena_push<u32>(arena, 2 * BAND_ROWS * pitch);
    if (!memory) return fail_memory(error);
    u32* band = memory + BAND_MARGIN;
    u32* previous = band + BAND_ROWS * pitch;
    for (usize y = 0; y < png.height; y += BAND_ROWS, swap(band, previous)) {
        const usize rows = min<usize>(BAND_ROWS, png.height - y);
        u8 filters[BAND_ROWS] = {};
        for (usize r = 0; r < rows; r++, filtered += stride) {
            filters[r] = filtered[0];
            if (!check_filter(filters[r], error)) return false;
            spread_row<SSSE3>(png, filtered + 1, band + r * pitch);
        }
        if (load_unaligned<u32>(filters)) unfilter_band(filters, previous + 3 * pitch, band, pitch, png.width);
        for (usize r = 0; r < rows; r++)
            copy_row(band + r * pitch, png.width, png.channels % 2 ? OPAQUE_BLACK : 0, rgba + (y + r) * png.width * 4);
    }
    return true;
}

// The vectors stay 16 bytes wide; AVX2 is for its shuffle and its three-operand instructions.
VT_KERNEL_AVX2 static bool decode_bands_avx2(const Png& png, const u8* filtered, u8* rgba, Arena* arena, Error* error) {
    return decode_bands<true>(png, filtered, rgba, arena, error);
}

static bool decode_rows(const Png& png, u8* filtered, u8* rgba, Arena* arena, Error* error) {
    if (!suits_bands(png)) return decode_bytewise(png, filtered, rgba, arena, error);
    return cpu_has_avx2() ? decode_bands_avx2(png, filtered, rgba, arena, error)
                          : decode_bands<false>(png, filtered, rgba, arena, error);
}

bool png_probe(Bytes file, ImageInfo* info, Error* error) {
    Png png = {};
    if (!read_header(file, &png, error)) return false;
    info->width = png.width;
    info->height = png.height;
    return true;
}

bool png_decode(Bytes file, Slice<u8> rgba, Error* error) {
    Scratch scratch;
    Png png = {};
    if (!read_header(file, &png, error) || !read_chunks(file, scratch, &png, error)) return false;
    const usize size = filtered_size(png);
    if (suits_bands(png) && size <= rgba.count) {
        const Slice<u8> far_end = rgba.from(rgba.count - size);
        if (inflate(png.stream, far_end, size, nullptr))
            return decode_rows(png, far_end.data, rgba.data, scratch, error);
    }
    // Some writers put a little more in the stream than the image needs.
    const usize capacity = size + row_size(png, png.width) + 4 * KIB;
    u8* filtered = arena_push_uninit<u8>(scratch, capacity);
    if (!filtered) return fail_memory(error);
    return inflate(png.stream, {filtered, capacity}, size, error) &&
           decode_rows(png, filtered, rgba.data, scratch, error);
}

} // namespace vt
