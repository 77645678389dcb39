// The attribute mode of meshopt.h, and its filters.
#pragma once

#include "formats/meshopt.h"

namespace vt {

// Elements are coded in groups of this many, and the groups in blocks.
constexpr usize MESHOPT_GROUP_SIZE = 16;
constexpr usize MESHOPT_BLOCK_BYTES = 8192;
constexpr usize MESHOPT_MAX_BLOCK_SIZE = 256;
constexpr usize MESHOPT_MAX_STRIDE = 256;

constexpr usize meshopt_block_size(usize stride) {
    return min(MESHOPT_BLOCK_BYTES / stride / MESHOPT_GROUP_SIZE * MESHOPT_GROUP_SIZE, MESHOPT_MAX_BLOCK_SIZE);
}

// Both take a view that has passed meshopt_check, and give the same result. The first picks the fastest code.
bool meshopt_decode_attributes(const MeshoptView& view, u8* destination, Error* error);
bool meshopt_decode_attributes_scalar(const MeshoptView& view, u8* destination, Error* error);

// In place. `count` is a multiple of four.
void meshopt_apply_filter(MeshoptFilter filter, u8* elements, usize count, usize stride);

} // namespace vt
