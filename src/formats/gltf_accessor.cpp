#include "formats/gltf_accessor.h"

#include "base/simd.h"

#include <limits>

namespace vt {

namespace {

// Elements in memory, which need not be aligned.
struct Run {
    const u8* data;
    usize stride;
    usize count;
};

} // namespace

// Four integers of 8 or 16 bits, widened.
template <typename In>
static VT_INLINE i32x4 load_four(const u8* source) {
    constexpr int UNUSED_BITS = 32 - 8 * sizeof(In);
    const i32x4 lanes =
        u16x8_widen_low(sizeof(In) == 1 ? u8x16_widen_low(u8x16_load4(source)) : as_u16x8(u8x16_load8(source)));
    return std::is_signed_v<In> ? i32x4_shift_right<UNUSED_BITS>(i32x4_shift_left<UNUSED_BITS>(lanes)) : lanes;
}

// The specification divides, and a product with the reciprocal is not always the same float.
template <typename In, typename Out>
static VT_INLINE void convert_four(const u8* source, bool normalized, Out* out) {
    if constexpr (std::is_same_v<In, Out>) {
        memcpy(out, source, 4 * sizeof(Out));
    } else if constexpr (std::is_same_v<Out, u32>) {
        i32x4_store(out, load_four<In>(source));
    } else if constexpr (sizeof(In) == 4) {
        for (u32 i = 0; i < 4; i++) out[i] = f32(load_unaligned<In>(source + 4 * i));
    } else {
        const f32x4 values = i32x4_to_f32x4(load_four<In>(source));
        const f32x4 highest = f32x4_splat(std::numeric_limits<In>::max());
        f32x4_store(out, normalized ? f32x4_max(values / highest, f32x4_splat(-1)) : values);
    }
}

// Touches nothing beyond the `count` values.
template <typename In, typename Out>
static void convert_values(const u8* source, usize count, bool normalized, Out* out) {
    if constexpr (std::is_same_v<In, Out>) {
        memcpy(out, source, count * sizeof(Out));
    } else {
        for (; count >= 4; count -= 4, source += 4 * sizeof(In), out += 4) convert_four<In>(source, normalized, out);
        if (count == 0) return;
        u8 last[4 * sizeof(In)] = {};
        Out converted[4];
        memcpy(last, source, count * sizeof(In));
        convert_four<In>(last, normalized, converted);
        memcpy(out, converted, count * sizeof(Out));
    }
}

template <typename In, typename Out>
static void convert_run(const GltfAccessor& accessor, Run run, Out* out) {
    const bool normalized = accessor.normalized;
    const usize width = gltf_component_count(accessor.type), columns = gltf_column_count(accessor.type);
    if (run.stride == width * sizeof(In)) return convert_values<In>(run.data, run.count * width, normalized, out);

    // A strided vector is converted as four values; the next element overwrites those that were too many.
    usize done = 0;
    if (columns == 1)
        for (; done + 3 < run.count; done++)
            convert_four<In>(run.data + done * run.stride, normalized, out + done * width);
    const usize rows = width / columns, column_stride = align_up(rows * sizeof(In), 4);
    for (; done < run.count; done++)
        for (usize column = 0; column < columns; column++)
            convert_values<In>(run.data + done * run.stride + column * column_stride, rows, normalized,
                               out + done * width + column * rows);
}

template <typename Out>
static void convert(const GltfAccessor& accessor, Run run, Out* out) {
    switch (accessor.component) {
    case GltfComponent::U8: return convert_run<u8>(accessor, run, out);
    case GltfComponent::U16: return convert_run<u16>(accessor, run, out);
    case GltfComponent::U32: return convert_run<u32>(accessor, run, out);
    default: break;
    }
    if constexpr (std::is_same_v<Out, f32>) {
        if (accessor.component == GltfComponent::I8)
            convert_run<i8>(accessor, run, out);
        else if (accessor.component == GltfComponent::I16)
            convert_run<i16>(accessor, run, out);
        else
            convert_run<f32>(accessor, run, out);
    }
}

// Null, with an error, when the view has no data yet.
static const u8* view_data(const Gltf& gltf, u32 view, u64 offset, Error* error) {
    if (const u8* data = gltf.views[view].bytes.data) return data + offset;
    fail(error, ErrorCode::InvalidArgument, "/bufferViews/%u: has not been loaded or decoded", view);
    return nullptr;
}

static u32 sparse_index(const u8* indices, GltfComponent component, usize position) {
    if (component == GltfComponent::U8) return indices[position];
    return component == GltfComponent::U16 ? load_unaligned<u16>(indices + 2 * position)
                                           : load_unaligned<u32>(indices + 4 * position);
}

// The indices ought to increase, but nothing here depends on it.
template <typename Out>
static bool apply_sparse(const Gltf& gltf, u32 index, u32 first, u32 count, Out* out, Error* error) {
    const GltfAccessor& accessor = gltf.accessors[index];
    const GltfSparse& sparse = *accessor.sparse;
    const u8* indices = view_data(gltf, sparse.index_view, sparse.index_offset, error);
    const u8* values = view_data(gltf, sparse.value_view, sparse.value_offset, error);
    if (!indices || !values) return false;
    const usize size = gltf_element_size(accessor.type, accessor.component),
                width = gltf_component_count(accessor.type);
    for (usize i = 0; i < sparse.count; i++) {
        const u32 element = sparse_index(indices, sparse.index_component, i);
        if (element >= accessor.count)
            return fail(error, ErrorCode::Format,
                        "/accessors/%u/sparse/indices: index %u is out of range: there are %u elements", index, element,
                        accessor.count);
        if (element - first < count) convert(accessor, {values + i * size, size, 1}, out + (element - first) * width);
    }
    return true;
}

template <typename Out>
static bool read_elements(const Gltf& gltf, u32 index, u32 first, u32 count, Out* out, Error* error) {
    const GltfAccessor& accessor = gltf.accessors[index];
    VT_ASSERT(range_fits(first, count, accessor.count));
    if (count == 0) return true;
    const u8* data = accessor.decoded;
    usize stride = gltf_element_size(accessor.type, accessor.component);
    if (!data && accessor.view != NONE) {
        data = view_data(gltf, accessor.view, accessor.offset, error);
        if (!data) return false;
        stride = max<usize>(stride, gltf.views[accessor.view].stride);
    }
    if (data)
        convert(accessor, {data + first * stride, stride, count}, out);
    else
        memset(out, 0, usize(count) * gltf_component_count(accessor.type) * sizeof(Out));
    return !accessor.sparse || apply_sparse(gltf, index, first, count, out, error);
}

bool gltf_read_f32(const Gltf& gltf, u32 accessor, u32 first, u32 count, f32* out, Error* error) {
    return read_elements(gltf, accessor, first, count, out, error);
}

bool gltf_read_u32(const Gltf& gltf, u32 accessor, u32 first, u32 count, u32* out, Error* error) {
    if (!gltf_is_unsigned(gltf.accessors[accessor].component))
        return fail(error, ErrorCode::Format, "/accessors/%u: must hold unsigned integers", accessor);
    return read_elements(gltf, accessor, first, count, out, error);
}

bool gltf_read_f32(const Gltf& gltf, u32 accessor, f32* out, Error* error) {
    return gltf_read_f32(gltf, accessor, 0, gltf.accessors[accessor].count, out, error);
}

bool gltf_read_u32(const Gltf& gltf, u32 accessor, u32* out, Error* error) {
    return gltf_read_u32(gltf, accessor, 0, gltf.accessors[accessor].count, out, error);
}

} // namespace vt
