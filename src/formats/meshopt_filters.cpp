// KHR_meshopt_compression, appendix B, on four elements at a time. Invalid input gives meaningless numbers, and no
// more.
#include "base/simd.h"
#include "formats/meshopt_attributes.h"

namespace vt {
namespace {

// The components of four elements, sign-extended.
struct Quad {
    i32x4 x, y, z, w;
};

} // namespace

template <int BITS, int INDEX>
VT_INLINE static i32x4 signed_field(i32x4 words) {
    return i32x4_shift_right<32 - BITS>(i32x4_shift_left<32 - BITS*(INDEX + 1)>(words));
}

template <int BITS, int INDEX>
VT_INLINE static i32x4 to_field(i32x4 values) {
    return i32x4_shift_left<BITS * INDEX>(values & i32x4_splat((1 << BITS) - 1));
}

template <int BITS>
VT_INLINE static Quad load_quad(const u8* elements) {
    if constexpr (BITS == 8) {
        const i32x4 words = i32x4_load(elements);
        return {signed_field<8, 0>(words), signed_field<8, 1>(words), signed_field<8, 2>(words),
                signed_field<8, 3>(words)};
    } else {
        const f32x4 first = f32x4_load(elements), second = f32x4_load(elements + 16);
        const i32x4 xy = as_i32x4(f32x4_shuffle<0, 2, 0, 2>(first, second));
        const i32x4 zw = as_i32x4(f32x4_shuffle<1, 3, 1, 3>(first, second));
        return {signed_field<16, 0>(xy), signed_field<16, 1>(xy), signed_field<16, 0>(zw), signed_field<16, 1>(zw)};
    }
}

template <int BITS>
VT_INLINE static void store_quad(u8* elements, const Quad& quad) {
    const i32x4 xy = to_field<BITS, 0>(quad.x) | to_field<BITS, 1>(quad.y);
    const i32x4 zw = to_field<BITS, 0>(quad.z) | to_field<BITS, 1>(quad.w);
    if constexpr (BITS == 8) {
        i32x4_store(elements, xy | i32x4_shift_left<16>(zw));
    } else {
        i32x4_store(elements, i32x4_zip_low(xy, zw));
        i32x4_store(elements + 16, i32x4_zip_high(xy, zw));
    }
}

// The vector is normalised at the end, so it may stay in units of the encoded 1.0 until then.
template <int BITS>
static void decode_octahedral(u8* elements) {
    const Quad in = load_quad<BITS>(elements);
    const f32x4 sign = f32x4_splat(-0.0f);
    f32x4 x = i32x4_to_f32x4(in.x), y = i32x4_to_f32x4(in.y);
    const f32x4 z = i32x4_to_f32x4(in.z) - f32x4_abs(x) - f32x4_abs(y), fold = f32x4_min(z, f32x4_zero());
    x = x + (fold ^ (x & sign));
    y = y + (fold ^ (y & sign));
    const f32x4 scale = f32x4_splat((1 << (BITS - 1)) - 1) / f32x4_sqrt(x * x + y * y + z * z);
    store_quad<BITS>(elements, {f32x4_round_to_i32x4(x * scale), f32x4_round_to_i32x4(y * scale),
                                f32x4_round_to_i32x4(z * scale), in.w});
}

static void decode_quaternion(u8* elements) {
    const Quad in = load_quad<16>(elements);
    const f32x4 scale = f32x4_splat(0.70710678f) / i32x4_to_f32x4(in.w | i32x4_splat(3));
    const f32x4 x = i32x4_to_f32x4(in.x) * scale, y = i32x4_to_f32x4(in.y) * scale, z = i32x4_to_f32x4(in.z) * scale;
    const f32x4 w = f32x4_sqrt(f32x4_max(f32x4_splat(1) - x * x - y * y - z * z, f32x4_zero()));
    const auto quantize = [](f32x4 value) { return f32x4_round_to_i32x4(value * 32767.0f); };
    u8 decoded[32];
    store_quad<16>(decoded, {quantize(w), quantize(x), quantize(y), quantize(z)});
    for (usize offset = 0; offset < sizeof(decoded); offset += 8) {
        const u64 value = load_unaligned<u64>(decoded + offset);
        const u32 turn = 16 * (elements[offset + 6] & 3); // to the place of the largest component
        store_unaligned(elements + offset, value << turn | value >> (-turn & 63));
    }
}

static void decode_exponential(u8* values) {
    const i32x4 words = i32x4_load(values);
    const f32x4 power = as_f32x4(i32x4_shift_left<23>(i32x4_shift_right<24>(words) + i32x4_splat(127)));
    f32x4_store(values, power * i32x4_to_f32x4(signed_field<24, 0>(words)));
}

template <int BITS>
static void decode_color(u8* elements) {
    const Quad in = load_quad<BITS>(elements);
    const i32x4 luma = to_field<BITS, 0>(in.x), orange = in.y, green = in.z, marked_alpha = to_field<BITS, 0>(in.w);
    // The highest bit of alpha marks the precision.
    i32x4 full = marked_alpha | i32x4_shift_right<1>(marked_alpha);
    full = full | i32x4_shift_right<2>(full);
    full = full | i32x4_shift_right<4>(full);
    full = full | i32x4_shift_right<8>(full);
    const i32x4 alpha = marked_alpha & i32x4_shift_right<1>(full);
    const f32x4 scale = f32x4_splat((1 << BITS) - 1) / i32x4_to_f32x4(full);
    const auto expand = [&](i32x4 value) { return f32x4_round_to_i32x4(i32x4_to_f32x4(value) * scale); };
    store_quad<BITS>(elements, {expand(luma + orange - green), expand(luma + green), expand(luma - orange - green),
                                expand(i32x4_shift_left<1>(alpha) | (alpha & i32x4_splat(1)))});
}

template <void DECODE(u8*)>
static void decode_each(u8* data, usize size, usize step) {
    for (usize offset = 0; offset < size; offset += step) DECODE(data + offset);
}

void meshopt_apply_filter(MeshoptFilter filter, u8* elements, usize count, usize stride) {
    const usize size = count * stride;
    switch (filter) {
    case MeshoptFilter::None: return;
    case MeshoptFilter::Octahedral:
        return stride == 4 ? decode_each<decode_octahedral<8>>(elements, size, 16)
                           : decode_each<decode_octahedral<16>>(elements, size, 32);
    case MeshoptFilter::Quaternion: return decode_each<decode_quaternion>(elements, size, 32);
    case MeshoptFilter::Exponential: return decode_each<decode_exponential>(elements, size, 16);
    case MeshoptFilter::Color:
        return stride == 4 ? decode_each<decode_color<8>>(elements, size, 16)
                           : decode_each<decode_color<16>>(elements, size, 32);
    }
}

} // namespace vt
