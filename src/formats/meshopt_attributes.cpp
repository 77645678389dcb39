// KHR_meshopt_compression, appendix A, mode 0. A block stores one plane of deltas for each byte of the element, and
// four planes make a channel. Unpacking a group and summing a channel each come in a scalar and a SIMD form.
#include "formats/meshopt_attributes.h"

#include "base/simd.h"

namespace vt {
namespace {

enum ChannelMode : u8 { BYTE_DELTAS, SHORT_DELTAS, XOR_DELTAS };
enum PlaneControl : u8 { NARROW_GROUPS, WIDE_GROUPS, ALL_ZERO, LITERAL, VERSION_0 };

using Planes = u8[4][MESHOPT_MAX_BLOCK_SIZE];

struct Stream {
    const u8* data;
    const u8* end; // of the blocks; the tail after them is as long as any group, which makes reading one safe
    u32 version;
    u8 previous[MESHOPT_MAX_STRIDE];
    u8 channel_modes[MESHOPT_MAX_STRIDE / 4];
};

} // namespace

static u32 rotate_right(u32 value, u32 count) { return value >> (count & 31) | value << (-count & 31); }

// ---- Scalar ----

// Sixteen values of 1, 2 or 4 bits. One that is all ones stands for the next whole byte after them.
template <u32 BITS>
VT_INLINE static const u8* unpack_group_scalar(const u8* data, u8* out) {
    constexpr u32 ESCAPE = (1u << BITS) - 1;
    const u8* extra = data + 2 * usize(BITS);
    for (u32 i = 0; i < MESHOPT_GROUP_SIZE; i++) {
        const u32 bit = i * BITS % 8, value = data[i * BITS / 8] >> (BITS == 1 ? bit : 8 - BITS - bit) & ESCAPE;
        out[i] = value == ESCAPE ? *extra++ : u8(value);
    }
    return extra;
}

template <typename Lane>
static u32 add_deltas(u32 previous, u32 deltas) {
    u32 sum = 0;
    for (u32 shift = 0; shift < 32; shift += 8 * sizeof(Lane)) {
        const u32 delta = Lane(deltas >> shift);
        sum |= u32(Lane((previous >> shift) + (delta >> 1 ^ -(delta & 1)))) << shift;
    }
    return sum;
}

template <ChannelMode MODE>
VT_INLINE static void sum_channel_scalar(const Planes planes, usize count, u32 value, u32 rotation, u8* out,
                                         usize stride) {
    for (usize i = 0; i < count; i++, out += stride) {
        const u32 deltas = planes[0][i] | planes[1][i] << 8 | planes[2][i] << 16 | u32(planes[3][i]) << 24;
        if constexpr (MODE == BYTE_DELTAS) value = add_deltas<u8>(value, deltas);
        if constexpr (MODE == SHORT_DELTAS) value = add_deltas<u16>(value, deltas);
        if constexpr (MODE == XOR_DELTAS) value ^= rotate_right(deltas, rotation);
        store_unaligned(out, value);
    }
}

// ---- SIMD ----

template <u32 BITS>
VT_INLINE static const u8* unpack_group_simd(const u8* data, u8* out) {
    const u8x16 escape = u8x16_splat((1u << BITS) - 1), one = u8x16_splat(1);
    u8x16 values = u8x16_load8(data);
    // Counting the escapes in a plain register lets the next group start before this one's vectors are done.
    u64 escapes = load_unaligned<u64>(data);
    if constexpr (BITS == 1) {
        constexpr u8 BYTE_OF[16] = {0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1};
        constexpr u8 BIT_OF[16] = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
        values = u8x16_min(u8x16_lookup<true>(values, u8x16_load(BYTE_OF)) & u8x16_load(BIT_OF), one);
        escapes &= 0xffff;
    } else {
        values = u8x16_zip_low(u8x16_shift_right<4>(values), values);
        if constexpr (BITS == 2) values = u8x16_zip_low(u8x16_shift_right<2>(values), values);
        values = values & escape;
        escapes &= escapes >> 1;
        escapes &= BITS == 2 ? 0x55555555 : escapes >> 2 & 0x1111111111111111;
    }
    // The running count of escapes tells each of them which extra byte is its own.
    const u8x16 escaped = u8x16_equal(values, escape);
    u8x16 rank = escaped & one;
    rank = rank + u8x16_shift_lanes_up<1>(rank);
    rank = rank + u8x16_shift_lanes_up<2>(rank);
    rank = rank + u8x16_shift_lanes_up<4>(rank);
    rank = rank + u8x16_shift_lanes_up<8>(rank);
    const u8* extra = data + 2 * usize(BITS);
    u8x16_store(out, u8x16_select(escaped, u8x16_lookup<true>(u8x16_load(extra), rank - one), values));
    return extra + count_bits(escapes);
}

template <ChannelMode MODE>
VT_INLINE static u8x16 combine(u8x16 a, u8x16 b) {
    if constexpr (MODE == BYTE_DELTAS) return a + b;
    if constexpr (MODE == SHORT_DELTAS) return as_u8x16(as_u16x8(a) + as_u16x8(b));
    return a ^ b;
}

template <ChannelMode MODE>
VT_INLINE static u8x16 unzigzag(u16x8 deltas) {
    const u8x16 bytes = as_u8x16(deltas);
    if constexpr (MODE == BYTE_DELTAS) return u8x16_shift_right<1>(bytes) ^ (u8x16_zero() - (bytes & u8x16_splat(1)));
    if constexpr (MODE == SHORT_DELTAS)
        return as_u8x16(u16x8_shift_right<1>(deltas) ^ (u16x8_zero() - (deltas & u16x8_splat(1))));
    return bytes;
}

// XOR commutes with rotation, so the sums are kept rotated, and turned back one by one as they are stored.
template <ChannelMode MODE>
VT_INLINE static void sum_channel_simd(const Planes planes, usize count, u32 value, u32 rotation, u8* out,
                                       usize stride) {
    if constexpr (MODE != XOR_DELTAS) rotation = 0;
    i32x4 carry = i32x4_splat(i32(rotate_right(value, -rotation)));
    const auto store = [&](i32 element) {
        store_unaligned(out, rotate_right(u32(element), rotation));
        out += stride;
    };
    const auto sum_four = [&](u16x8 deltas) {
        u8x16 sums = unzigzag<MODE>(deltas);
        sums = combine<MODE>(sums, u8x16_shift_lanes_up<4>(sums));
        sums = combine<MODE>(sums, u8x16_shift_lanes_up<8>(sums));
        const i32x4 elements = as_i32x4(combine<MODE>(sums, as_u8x16(carry)));
        carry = i32x4_swizzle<3, 3, 3, 3>(elements);
        store(i32x4_lane<0>(elements));
        store(i32x4_lane<1>(elements));
        store(i32x4_lane<2>(elements));
        store(i32x4_lane<0>(carry));
    };
    const auto sum_eight = [&](u8x16 low_halves, u8x16 high_halves) {
        sum_four(u16x8_zip_low(as_u16x8(low_halves), as_u16x8(high_halves)));
        sum_four(u16x8_zip_high(as_u16x8(low_halves), as_u16x8(high_halves)));
    };
    for (usize i = 0; i < count; i += MESHOPT_GROUP_SIZE) {
        const u8x16 a = u8x16_load(planes[0] + i), b = u8x16_load(planes[1] + i);
        const u8x16 c = u8x16_load(planes[2] + i), d = u8x16_load(planes[3] + i);
        sum_eight(u8x16_zip_low(a, b), u8x16_zip_low(c, d));
        sum_eight(u8x16_zip_high(a, b), u8x16_zip_high(c, d));
    }
}

// ---- Blocks ----

template <bool SIMD>
VT_INLINE static const u8* unpack_group(const u8* data, u32 bits, u8* out) {
    switch (bits) {
    case 0: memset(out, 0, MESHOPT_GROUP_SIZE); return data;
    case 1: return SIMD ? unpack_group_simd<1>(data, out) : unpack_group_scalar<1>(data, out);
    case 2: return SIMD ? unpack_group_simd<2>(data, out) : unpack_group_scalar<2>(data, out);
    case 4: return SIMD ? unpack_group_simd<4>(data, out) : unpack_group_scalar<4>(data, out);
    default: memcpy(out, data, MESHOPT_GROUP_SIZE); return data + MESHOPT_GROUP_SIZE;
    }
}

// Null when there are fewer bytes.
static const u8* take(Stream* stream, usize size) {
    if (size > usize(stream->end - stream->data)) return nullptr;
    stream->data += size;
    return stream->data - size;
}

static u32 two_bit_field(const u8* fields, usize index) { return fields[index / 4] >> (2 * (index % 4)) & 3; }

template <bool SIMD>
VT_INLINE static bool unpack_plane(Stream* stream, u32 control, usize count, u8* plane) {
    const usize groups = div_ceil(count, MESHOPT_GROUP_SIZE);
    if (control == ALL_ZERO) {
        memset(plane, 0, groups * MESHOPT_GROUP_SIZE);
        return true;
    }
    const u8* header = take(stream, control == LITERAL ? count : div_ceil<usize>(groups, 4));
    if (!header) return false;
    if (control == LITERAL) {
        memcpy(plane, header, count);
        return true;
    }
    const u32 widths = control == VERSION_0 ? 0x8420 : control == WIDE_GROUPS ? 0x8421 : 0x4210; // a digit a mode
    const u8 *data = stream->data, *end = stream->end;
    for (usize group = 0; group < groups; group++) {
        const u32 bits = widths >> (4 * two_bit_field(header, group)) & 15;
        data = unpack_group<SIMD>(data, bits, plane + group * MESHOPT_GROUP_SIZE);
        if (data > end) return false;
    }
    stream->data = data;
    return true;
}

template <bool SIMD, ChannelMode MODE>
VT_INLINE static void sum_channel(const Planes planes, usize count, u32 value, u32 rotation, u8* out, usize stride) {
    if constexpr (SIMD)
        sum_channel_simd<MODE>(planes, count, value, rotation, out, stride);
    else
        sum_channel_scalar<MODE>(planes, count, value, rotation, out, stride);
}

// May write `count` rounded up to a whole group.
template <bool SIMD>
VT_INLINE static bool decode_block(Stream* stream, usize count, usize stride, Planes planes, u8* block) {
    const u8* controls = take(stream, stream->version == 0 ? 0 : stride / 4);
    if (!controls) return false;
    for (usize offset = 0; offset < stride; offset += 4) {
        for (usize byte = 0; byte < 4; byte++) {
            const u32 control = stream->version == 0 ? u32(VERSION_0) : two_bit_field(controls, offset + byte);
            if (!unpack_plane<SIMD>(stream, control, count, planes[byte])) return false;
        }
        const u32 mode = stream->channel_modes[offset / 4], first = load_unaligned<u32>(stream->previous + offset);
        if (mode == BYTE_DELTAS)
            sum_channel<SIMD, BYTE_DELTAS>(planes, count, first, 0, block + offset, stride);
        else if (mode == SHORT_DELTAS)
            sum_channel<SIMD, SHORT_DELTAS>(planes, count, first, 0, block + offset, stride);
        else
            sum_channel<SIMD, XOR_DELTAS>(planes, count, first, mode >> 4, block + offset, stride);
    }
    memcpy(stream->previous, block + (count - 1) * stride, stride);
    return true;
}

static bool wrong_length(const MeshoptView& view, Error* error) {
    return fail(error, ErrorCode::Format, "meshopt: the length of the data does not match its %zu elements",
                view.count);
}

static bool open_stream(const MeshoptView& view, Stream* stream, Error* error) {
    stream->version = view.source[0] & 15;
    const usize mode_count = stream->version == 0 ? 0 : view.stride / 4;
    const usize tail_size = max<usize>(view.stride + mode_count, stream->version == 0 ? 32 : 24);
    if (view.source.count < 1 + tail_size) return wrong_length(view, error);
    stream->data = view.source.data + 1;
    stream->end = view.source.end() - tail_size;
    memcpy(stream->previous, view.source.end() - mode_count - view.stride, view.stride);
    memcpy(stream->channel_modes, view.source.end() - mode_count, mode_count);
    for (const u8 mode : stream->channel_modes)
        if (mode > SHORT_DELTAS && (mode & 15) != XOR_DELTAS)
            return fail(error, ErrorCode::Format, "meshopt: the channel mode 0x%02x is unknown", mode);
    return true;
}

template <bool SIMD>
VT_INLINE static bool decode(const MeshoptView& view, u8* destination, Error* error) {
    Stream stream = {};
    if (!open_stream(view, &stream, error)) return false;
    alignas(CACHE_LINE) Planes planes = {};
    alignas(CACHE_LINE) u8 block[MESHOPT_BLOCK_BYTES] = {};
    const usize block_size = meshopt_block_size(view.stride);
    for (usize first = 0; first < view.count; first += block_size) {
        const usize count = min(block_size, view.count - first);
        if (!decode_block<SIMD>(&stream, count, view.stride, planes, block)) return wrong_length(view, error);
        meshopt_apply_filter(view.filter, block, align_up(count, 4), view.stride);
        memcpy(destination + first * view.stride, block, count * view.stride);
    }
    return stream.data == stream.end || wrong_length(view, error);
}

// The vectors are 16 bytes wide; AVX2 vouches for the shuffle and the bit count.
VT_KERNEL_AVX2 static bool decode_avx2(const MeshoptView& view, u8* destination, Error* error) {
    return decode<true>(view, destination, error);
}

bool meshopt_decode_attributes_scalar(const MeshoptView& view, u8* destination, Error* error) {
    return decode<false>(view, destination, error);
}

bool meshopt_decode_attributes(const MeshoptView& view, u8* destination, Error* error) {
    return (cpu_has_avx2() ? decode_avx2 : meshopt_decode_attributes_scalar)(view, destination, error);
}

} // namespace vt
