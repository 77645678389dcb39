// KTX 2.0 files as KHR_texture_basisu uses them, and those with plain 8-bit pixels. Only the largest level is read.
#include "formats/basis.h"
#include "formats/image_codecs.h"
#include "jobs/pool.h"

#if VT_HAS_ZSTD
#include <zstd.h>
#include <zstd_errors.h>
#endif

namespace vt {
namespace {

struct Header {
    u8 identifier[12];
    u32 vk_format;
    u32 type_size;
    u32 width;
    u32 height;
    u32 depth;
    u32 layer_count;
    u32 face_count;
    u32 level_count;
    u32 supercompression;
    u32 descriptor_offset;
    u32 descriptor_size;
    u32 metadata_offset;
    u32 metadata_size;
    u64 global_data_offset;
    u64 global_data_size;
    u64 level_offset; // the first entry of the level index
    u64 level_size;
    u64 level_raw_size;
};
static_assert(sizeof(Header) == 104);

enum Supercompression : u32 { UNCOMPRESSED, BASIS_LZ, ZSTANDARD, ZLIB };

// The data format descriptor: where its fields are, and their values.
constexpr usize DESCRIPTOR_BLOCK_SIZE_AT = 10, DESCRIPTOR_MODEL_AT = 12, DESCRIPTOR_SAMPLES_AT = 28;
constexpr usize SAMPLE_SIZE = 16, SAMPLE_CHANNEL_AT = 3;
constexpr u32 MODEL_ETC1S = 163, MODEL_UASTC = 166;
constexpr u32 ETC1S_GGG = 4;
constexpr u32 UASTC_RGBA = 3, UASTC_RRRG = 5, UASTC_RG = 6;

enum class Coding : u8 { Plain, Etc1s, Uastc };

// What is left to do to decoded pixels. One channel (RRR) stays grey, and two become red and green alone.
enum class Fixup : u8 { None, Opaque, RedGreen, GreenFromAlpha };

struct Ktx2 {
    Header header;
    Coding coding;
    Fixup fixup;
    u32 plain_channels;
    u32 blocks_x;
    u32 blocks_y;
    Bytes level;
    Bytes global_data;
};

constexpr u64 ZSTD_MAX_RATIO = 32768;
constexpr usize BLOCKS_PER_JOB = 8192;

} // namespace

// ---- The container ----

// The UNORM and SRGB forms of R8, R8G8, R8G8B8 and R8G8B8A8; otherwise 0.
static u32 plain_channel_count(u32 vk_format) {
    constexpr u32 FORMATS[4][2] = {{9, 15}, {16, 22}, {23, 29}, {37, 43}};
    for (u32 i = 0; i < 4; i++)
        if (vk_format == FORMATS[i][0] || vk_format == FORMATS[i][1]) return i + 1;
    return 0;
}

static bool read_coding(Bytes file, Ktx2* ktx, Error* error) {
    const Header& header = ktx->header;
    if (header.vk_format != 0) {
        ktx->coding = Coding::Plain;
        ktx->plain_channels = plain_channel_count(header.vk_format);
        return ktx->plain_channels || fail(error, ErrorCode::Unsupported,
                                           "VkFormat %u is none of ETC1S, UASTC and plain 8-bit", header.vk_format);
    }
    if (!range_fits(header.descriptor_offset, header.descriptor_size, file.count) ||
        header.descriptor_size < DESCRIPTOR_SAMPLES_AT + SAMPLE_SIZE)
        return fail(error, ErrorCode::Format, "the data format descriptor is missing or cut short");
    const Bytes descriptor = file.sub(header.descriptor_offset, header.descriptor_size);
    const auto channel = [&](usize sample) {
        const usize end = DESCRIPTOR_SAMPLES_AT + (sample + 1) * SAMPLE_SIZE;
        const usize size = min<usize>(descriptor.count, 4 + load_unaligned<u16>(&descriptor[DESCRIPTOR_BLOCK_SIZE_AT]));
        return end <= size ? descriptor[end - SAMPLE_SIZE + SAMPLE_CHANNEL_AT] & 15u : NONE;
    };
    const u32 model = descriptor[DESCRIPTOR_MODEL_AT];
    if (model == MODEL_ETC1S) {
        ktx->coding = Coding::Etc1s;
        ktx->fixup = channel(1) == ETC1S_GGG ? Fixup::GreenFromAlpha : Fixup::None;
    } else if (model == MODEL_UASTC) {
        ktx->coding = Coding::Uastc;
        ktx->fixup = channel(0) == UASTC_RGBA   ? Fixup::None
                     : channel(0) == UASTC_RRRG ? Fixup::GreenFromAlpha
                     : channel(0) == UASTC_RG   ? Fixup::RedGreen
                                                : Fixup::Opaque;
    } else {
        return fail(error, ErrorCode::Unsupported, "colour model %u is neither ETC1S nor UASTC LDR 4x4", model);
    }
    return true;
}

// Of a level that is not ETC1S, without supercompression.
static usize raw_size(const Ktx2& ktx) {
    if (ktx.coding == Coding::Uastc) return usize(ktx.blocks_x) * ktx.blocks_y * UASTC_BLOCK_BYTES;
    return usize(ktx.header.width) * ktx.header.height * ktx.plain_channels;
}

static bool check_supercompression(const Ktx2& ktx, Error* error) {
    const u32 scheme = ktx.header.supercompression;
    if (scheme >= ZLIB)
        return fail(error, ErrorCode::Unsupported, "supercompression scheme %u is neither BasisLZ nor Zstandard",
                    scheme);
    if ((scheme == BASIS_LZ) != (ktx.coding == Coding::Etc1s))
        return fail(error, ErrorCode::Format, "ETC1S and BasisLZ must go together");
    if (scheme == ZSTANDARD && !VT_HAS_ZSTD)
        return fail(error, ErrorCode::Unsupported, "Zstandard needs libzstd, which this build was made without");
    if (scheme != BASIS_LZ && raw_size(ktx) / (scheme == ZSTANDARD ? ZSTD_MAX_RATIO : 1) > ktx.level.count)
        return fail(error, ErrorCode::Format, "%zu bytes cannot hold %ux%u pixels", ktx.level.count, ktx.header.width,
                    ktx.header.height);
    return true;
}

static bool read_container(Bytes file, Ktx2* ktx, Error* error) {
    if (file.count < sizeof(Header)) return fail(error, ErrorCode::Format, "the file is cut short");
    const Header& header = ktx->header = load_unaligned<Header>(file.data);
    if (header.depth > 1 || header.layer_count > 1 || header.face_count != 1)
        return fail(error, ErrorCode::Unsupported, "a texture must be one 2D image, not a volume, an array or a cube");
    if (!image_check_size(header.width, header.height, error)) return false;
    if (!range_fits(header.level_offset, header.level_size, file.count) ||
        !range_fits(header.global_data_offset, header.global_data_size, file.count))
        return fail(error, ErrorCode::Format, "the file is cut short");
    ktx->level = file.sub(header.level_offset, header.level_size);
    ktx->global_data = file.sub(header.global_data_offset, header.global_data_size);
    ktx->blocks_x = div_ceil(header.width, 4);
    ktx->blocks_y = div_ceil(header.height, 4);
    return read_coding(file, ktx, error) && check_supercompression(*ktx, error);
}

// The level's raw_size bytes, or null.
static const u8* raw_level(const Ktx2& ktx, [[maybe_unused]] Arena* arena, [[maybe_unused]] Error* error) {
#if VT_HAS_ZSTD
    if (ktx.header.supercompression == ZSTANDARD) {
        u8* raw = arena_push_uninit<u8>(arena, raw_size(ktx));
        const usize result = raw ? ZSTD_decompress(raw, raw_size(ktx), ktx.level.data, ktx.level.count) : 0;
        if (result == raw_size(ktx)) return raw;
        if (!raw || ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
            fail_memory(error);
        else
            fail(error, ErrorCode::Format, "the Zstandard data is damaged or cut short");
        return nullptr;
    }
#endif
    return ktx.level.data;
}

// ---- Pixels ----

template <typename Change>
VT_INLINE static void change_pixels(u8* rgba, usize count, Change change) {
    // Whole vectors first, in a shape that the compiler turns into SIMD.
    usize i = 0;
    for (u32 four[4]; i + 4 <= count; i += 4) {
        memcpy(four, rgba + 4 * i, sizeof(four));
        for (u32& pixel : four) pixel = change(pixel) | OPAQUE_BLACK;
        memcpy(rgba + 4 * i, four, sizeof(four));
    }
    for (; i < count; i++) store_unaligned(rgba + 4 * i, change(load_unaligned<u32>(rgba + 4 * i)) | OPAQUE_BLACK);
}

static void apply_fixup(Fixup fixup, u8* rgba, usize count) {
    switch (fixup) {
    case Fixup::None: return;
    case Fixup::Opaque: return change_pixels(rgba, count, [](u32 pixel) { return pixel; });
    case Fixup::RedGreen: return change_pixels(rgba, count, [](u32 pixel) { return pixel & 0xffff; });
    case Fixup::GreenFromAlpha:
        return change_pixels(rgba, count, [](u32 pixel) { return (pixel & 0xff) | pixel >> 24 << 8; });
    }
}

// decode(index, rgba, pitch) writes a whole block, so those that overhang the image go through a buffer.
template <typename Decode>
static void decode_blocks(const Ktx2& ktx, u8* rgba, Pool* pool, const Decode& decode) {
    const usize width = ktx.header.width, height = ktx.header.height, pitch = 4 * width;
    const auto decode_row = [&](usize block_y) {
        const usize rows = min<usize>(4, height - 4 * block_y), whole_blocks = rows == 4 ? width / 4 : 0;
        const usize first = block_y * ktx.blocks_x;
        u8* out = rgba + 4 * block_y * pitch;
        for (usize x = 0; x < whole_blocks; x++) decode(first + x, out + 16 * x, pitch);
        for (usize x = whole_blocks; x < ktx.blocks_x; x++) {
            u8 block[64];
            decode(first + x, block, 16);
            for (usize row = 0; row < rows; row++)
                memcpy(out + row * pitch + 16 * x, block + 16 * row, min<usize>(16, pitch - 16 * x));
        }
        apply_fixup(ktx.fixup, out, rows * width);
    };
    const usize grain = div_ceil(BLOCKS_PER_JOB, ktx.blocks_x);
    parallel_for(pool, Priority::Normal, ktx.blocks_y, grain, [&](usize begin, usize end) {
        for (usize block_y = begin; block_y < end; block_y++) decode_row(block_y);
    });
}

static void expand_plain(const u8* raw, u32 channels, usize count, u8* rgba) {
    if (channels == 4) {
        memcpy(rgba, raw, 4 * count);
        return;
    }
    for (usize i = 0; i < count; i++, raw += channels) {
        const u32 green = raw[channels > 1 ? 1 : 0], blue = channels == 2 ? 0 : raw[channels - 1];
        store_unaligned(rgba + 4 * i, pack_rgba(raw[0], green, blue, 255));
    }
}

bool ktx2_probe(Bytes file, ImageInfo* info, Error* error) {
    Ktx2 ktx = {};
    if (!read_container(file, &ktx, error)) return false;
    info->width = ktx.header.width;
    info->height = ktx.header.height;
    return true;
}

bool ktx2_decode(Bytes file, u8* rgba, Pool* pool, Error* error) {
    Scratch scratch;
    Ktx2 ktx = {};
    if (!read_container(file, &ktx, error)) return false;
    if (ktx.coding == Coding::Etc1s) {
        const Etc1sSource source = {ktx.global_data, ktx.level, max(ktx.header.level_count, 1u), ktx.blocks_x,
                                    ktx.blocks_y};
        Etc1sImage image;
        if (!etc1s_unpack(source, scratch, pool, &image, error)) return false;
        decode_blocks(ktx, rgba, pool,
                      [&](usize index, u8* out, usize pitch) { etc1s_decode_block(image, index, out, pitch); });
        return true;
    }
    const u8* raw = raw_level(ktx, scratch, error);
    if (!raw) return false;
    if (ktx.coding == Coding::Plain) {
        expand_plain(raw, ktx.plain_channels, usize(ktx.header.width) * ktx.header.height, rgba);
        return true;
    }
    decode_blocks(ktx, rgba, pool, [&](usize index, u8* out, usize pitch) {
        uastc_decode_block(raw + index * UASTC_BLOCK_BYTES, out, pitch);
    });
    return true;
}

} // namespace vt
