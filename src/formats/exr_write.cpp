// A single-part OpenEXR file: attributes, a table of offsets, and blocks of sixteen lines. A line holds its channels
// one after another, in the order of their names.
#include "base/simd.h"
#include "base/str.h"
#include "formats/array_write.h"
#include "formats/deflate.h"
#include "formats/image_codecs.h"

namespace vt {
namespace {

constexpr u32 BLOCK_LINES = 16;
constexpr u32 SAMPLE_LINE_STEP = 13; // a prime, so as not to keep step with a pattern in the picture
constexpr usize MAX_CHANNELS = 1024;
constexpr usize MAX_SHORT_NAME = 31;
constexpr usize MAX_NAME = 255;
constexpr u32 MAGIC = 20000630;
constexpr u32 VERSION = 2;
constexpr u32 FLAG_LONG_NAMES = 0x400;
constexpr u8 ZIP_COMPRESSION = 3;
constexpr u8 INCREASING_Y = 0;
constexpr usize SLACK = 8; // halves are stored four at a time

struct ChannelRecord {
    ExrType type;
    u32 linear;
    u32 sampling[2];
};

struct Planes {
    Slice<const ExrChannel> channels; // sorted
    u32 width;
    u32 height;
    usize line_size;
    u8* lines;    // a block as it is stored without compression
    u8* filtered; // and as DEFLATE takes it
};

} // namespace

// ---- Blocks ----

// Rounds to the nearest even. The sign fills the upper half of each lane.
VT_INLINE static i32x4 to_halves(f32x4 values) {
    constexpr i32 REBIAS = (127 - 15) << 23, SMALLEST_NORMAL = REBIAS + (1 << 23), INFINITE = 0x7f800000;
    const f32x4 size = f32x4_abs(values), subnormal_grid = f32x4_splat(0.5f); // whose last place is 2^-24
    const i32x4 bits = as_i32x4(size), odd = i32x4_shift_right<13>(bits) & i32x4_splat(1);
    const i32x4 normal =
        i32x4_min(i32x4_shift_right<13>(bits + i32x4_splat(0xfff - REBIAS) + odd), i32x4_splat(0x7c00));
    const i32x4 subnormal = as_i32x4(size + subnormal_grid) - as_i32x4(subnormal_grid);
    const i32x4 quiet = i32x4_greater(bits, i32x4_splat(INFINITE)) & i32x4_splat(0x200);
    const i32x4 sign = i32x4_shift_right<16>(as_i32x4(values)) & i32x4_splat(~0x7fff);
    return i32x4_select(i32x4_greater(i32x4_splat(SMALLEST_NORMAL), bits), subnormal, normal) | quiet | sign;
}

static u8* put_halves(const f32* from, usize stride, u32 count, u8* to) {
    const auto put_four = [&](usize x, f32x4 values) {
        const i32x4 halves = to_halves(values);
        u8x16_store8(to + 2 * x, as_u8x16(i32x4_pack_signed(halves, halves)));
    };
    usize x = 0;
    for (; x + 4 <= count; x += 4) {
        const f32* at = from + x * stride;
        put_four(x, f32x4_set(at[0], at[stride], at[2 * stride], at[3 * stride]));
    }
    for (; x < count; x++) put_four(x, f32x4_splat(from[x * stride]));
    return to + 2 * usize(count);
}

template <typename T>
static u8* put_words(const T* from, usize stride, u32 count, u8* to) {
    if (stride == 1)
        memcpy(to, from, 4 * usize(count));
    else
        for (usize x = 0; x < count; x++) memcpy(to + 4 * x, from + x * stride, 4);
    return to + 4 * usize(count);
}

static void gather_lines(const Planes& planes, u32 first, u32 count) {
    u8* to = planes.lines;
    for (usize y = first; y < first + count; y++) {
        for (const ExrChannel& channel : planes.channels) {
            const usize start = y * planes.width * channel.stride;
            switch (channel.stored) {
            case ExrType::Uint: to = put_words(channel.words + start, channel.stride, planes.width, to); break;
            case ExrType::Half: to = put_halves(channel.floats + start, channel.stride, planes.width, to); break;
            case ExrType::Float: to = put_words(channel.floats + start, channel.stride, planes.width, to); break;
            }
        }
    }
}

// The even bytes and then the odd ones, each but the first as its difference from the one before, plus 128.
static void filter(const u8* from, usize size, u8* to) {
    const usize half = size / 2;
    const auto differences = [](const u8* at) {
        return as_u16x8((u8x16_load(at) - u8x16_load(at - 2)) ^ u8x16_splat(128));
    };
    to[0] = from[0];
    to[half] = u8(from[1] - from[size - 2] + 128);
    usize i = 1;
    for (const u16x8 low = u16x8_splat(0xff); i + 16 <= half; i += 16) {
        const u16x8 a = differences(from + 2 * i), b = differences(from + 2 * i + 16);
        u8x16_store(to + i, u16x8_pack(a & low, b & low));
        u8x16_store(to + half + i, u16x8_pack(u16x8_shift_right<8>(a), u16x8_shift_right<8>(b)));
    }
    for (; i < half; i++) {
        to[i] = u8(from[2 * i] - from[2 * i - 2] + 128);
        to[half + i] = u8(from[2 * i + 1] - from[2 * i - 1] + 128);
    }
}

static Bytes filtered_lines(const Planes& planes, u32 first, u32 count) {
    gather_lines(planes, first, count);
    filter(planes.lines, count * planes.line_size, planes.filtered);
    return {planes.filtered, count * planes.line_size};
}

static bool put_block(const Planes& planes, const DeflateCodes& codes, u32 first, Array<u8>* out) {
    const Bytes filtered = filtered_lines(planes, first, min(BLOCK_LINES, planes.height - first));
    u8* block = array_extend(out, 8 + deflate_bound(filtered.count));
    if (!block) return false;
    u8* data = block + 8;
    Deflater deflater = deflate_begin(&codes, data);
    deflate_put(&deflater, filtered);
    deflate_end(&deflater);
    // A reader knows a block without compression by its size.
    const usize size = min(usize(deflater.writer.cursor - data), filtered.count);
    if (size == filtered.count) memcpy(data, planes.lines, size);
    store_unaligned(block, first);
    store_unaligned(block + 4, u32(size));
    out->count = usize(data + size - out->data);
    return true;
}

static bool put_blocks(const Planes& planes, usize file_start, Array<u8>* out) {
    DeflateSample sample = {};
    for (u32 y = planes.height / 2 % SAMPLE_LINE_STEP; y < planes.height; y += SAMPLE_LINE_STEP)
        deflate_sample(&sample, filtered_lines(planes, y, 1));
    DeflateCodes codes;
    deflate_fit(sample, &codes);

    const usize table = out->count, count = div_ceil(planes.height, BLOCK_LINES);
    if (!array_extend(out, 8 * count)) return false;
    for (usize i = 0; i < count; i++) {
        store_unaligned(out->data + table + 8 * i, u64(out->count - file_start));
        if (!put_block(planes, codes, u32(i) * BLOCK_LINES, out)) return false;
    }
    return true;
}

// ---- The header ----

template <typename T>
static bool put_value(Array<u8>* out, const T& value) {
    return array_append(out, bytes_of(value).data, sizeof(T));
}

static bool put_name(Array<u8>* out, Str name) { return array_append(out, str_bytes(name).data, name.count + 1); }

template <typename T>
static bool put_attribute(Array<u8>* out, const char* name, const char* type, const T& value) {
    return put_name(out, name) && put_name(out, type) && put_value(out, u32(sizeof(T))) && put_value(out, value);
}

static bool put_header(const Planes& planes, Array<u8>* out) {
    u32 version = VERSION, list_size = 1;
    for (const ExrChannel& channel : planes.channels) {
        if (strlen(channel.name) > MAX_SHORT_NAME) version |= FLAG_LONG_NAMES;
        list_size += u32(strlen(channel.name) + 1 + sizeof(ChannelRecord));
    }
    bool ok = put_value(out, MAGIC) && put_value(out, version) && put_name(out, "channels") &&
              put_name(out, "chlist") && put_value(out, list_size);
    for (const ExrChannel& channel : planes.channels)
        ok = ok && put_name(out, channel.name) && put_value(out, ChannelRecord{channel.stored, 0, {1, 1}});
    const u32 window[4] = {0, 0, planes.width - 1, planes.height - 1};
    const f32 center[2] = {};
    return ok && put_name(out, "") && put_attribute(out, "compression", "compression", ZIP_COMPRESSION) &&
           put_attribute(out, "dataWindow", "box2i", window) && put_attribute(out, "displayWindow", "box2i", window) &&
           put_attribute(out, "lineOrder", "lineOrder", INCREASING_Y) &&
           put_attribute(out, "pixelAspectRatio", "float", 1.0f) &&
           put_attribute(out, "screenWindowCenter", "v2f", center) &&
           put_attribute(out, "screenWindowWidth", "float", 1.0f) && put_name(out, "");
}

static bool sort_channels(Slice<const ExrChannel> channels, ExrChannel* sorted, Error* error) {
    for (usize i = 0; i < channels.count; i++) {
        const ExrChannel& channel = channels[i];
        const Str name = channel.name;
        if (name.count == 0 || name.count > MAX_NAME)
            return fail(error, ErrorCode::InvalidArgument, "the name of an EXR channel must be 1 to %zu bytes",
                        MAX_NAME);
        if (channel.stored == ExrType::Uint ? !channel.words : !channel.floats)
            return fail(error, ErrorCode::InvalidArgument, "the EXR channel %s has no values of its type",
                        channel.name);
        usize place = i;
        for (; place > 0 && str_compare(sorted[place - 1].name, name) > 0; place--) sorted[place] = sorted[place - 1];
        if (place > 0 && name == sorted[place - 1].name)
            return fail(error, ErrorCode::InvalidArgument, "two EXR channels are named %s", channel.name);
        sorted[place] = channel;
    }
    return true;
}

bool exr_encode(Slice<const ExrChannel> channels, u32 width, u32 height, Array<u8>* out, Error* error) {
    if (!image_check_size(width, height, nullptr))
        return fail(error, ErrorCode::InvalidArgument, "an EXR cannot be %ux%u: each side must be 1 to %u pixels",
                    width, height, IMAGE_MAX_SIDE);
    usize line_size = 0;
    for (const ExrChannel& channel : channels) line_size += usize(width) * (channel.stored == ExrType::Half ? 2 : 4);
    const usize block_size = line_size * min(BLOCK_LINES, height);
    if (channels.count == 0 || channels.count > MAX_CHANNELS || block_size > INT32_MAX)
        return fail(error, ErrorCode::InvalidArgument, "an EXR of %ux%u cannot have %zu channels", width, height,
                    channels.count);

    Scratch scratch;
    ExrChannel* sorted = arena_push_uninit<ExrChannel>(scratch, channels.count);
    const Planes planes = {{sorted, channels.count},
                           width,
                           height,
                           line_size,
                           arena_push_uninit<u8>(scratch, block_size + SLACK),
                           arena_push_uninit<u8>(scratch, block_size)};
    if (!sorted || !planes.lines || !planes.filtered) return fail_memory(error);
    if (!sort_channels(channels, sorted, error)) return false;
    const usize start = out->count;
    if (put_header(planes, out) && put_blocks(planes, start, out)) return true;
    out->count = start;
    return fail_memory(error);
}

} // namespace vt
