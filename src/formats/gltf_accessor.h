// Reads the elements of any accessor into plain arrays. Any number of threads may read at once.
#pragma once

#include "formats/gltf.h"

namespace vt {

constexpr u32 gltf_component_size(GltfComponent component) {
    constexpr u8 SIZES[] = {1, 1, 2, 2, 4, 4};
    return SIZES[u32(component)];
}

constexpr bool gltf_is_unsigned(GltfComponent component) {
    return component == GltfComponent::U8 || component == GltfComponent::U16 || component == GltfComponent::U32;
}

constexpr u32 gltf_component_count(GltfType type) {
    constexpr u8 COUNTS[] = {1, 2, 3, 4, 4, 9, 16};
    return COUNTS[u32(type)];
}

constexpr u32 gltf_column_count(GltfType type) {
    return type < GltfType::Mat2 ? 1 : u32(type) - u32(GltfType::Mat2) + 2;
}

// In bytes, with the padding that starts each column of a matrix at a multiple of four.
constexpr u32 gltf_element_size(GltfType type, GltfComponent component) {
    const u32 columns = gltf_column_count(type);
    const u32 column_size = gltf_component_count(type) / columns * gltf_component_size(component);
    return columns == 1 ? column_size : columns * align_up(column_size, 4);
}

// Each fills `out` with count * gltf_component_count(type) values. Normalized integers become 0 to 1, or -1 to 1;
// floats are copied as they are, NaN included. Reading fails for a sparse index out of range, and for a view that has
// not been loaded or decoded.
[[nodiscard]] bool gltf_read_f32(const Gltf& gltf, u32 accessor, f32* out, Error* error);
// For accessors of unsigned integers, and fails for others.
[[nodiscard]] bool gltf_read_u32(const Gltf& gltf, u32 accessor, u32* out, Error* error);

// The same for the elements from `first` to `first + count`, so that a large accessor can be read in parts.
[[nodiscard]] bool gltf_read_f32(const Gltf& gltf, u32 accessor, u32 first, u32 count, f32* out, Error* error);
[[nodiscard]] bool gltf_read_u32(const Gltf& gltf, u32 accessor, u32 first, u32 count, u32* out, Error* error);

} // namespace vt
