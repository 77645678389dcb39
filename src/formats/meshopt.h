// Buffer views compressed with EXT_meshopt_compression or KHR_meshopt_compression.
#pragma once

#include "base/error.h"

namespace vt {

enum class MeshoptMode : u8 { Attributes, Triangles, Indices };
enum class MeshoptFilter : u8 { None, Octahedral, Quaternion, Exponential, Color };

struct MeshoptView {
    MeshoptMode mode;
    MeshoptFilter filter;
    usize count;
    usize stride;
    Bytes source;
};

// Checks the fields against each other, and that the source is long enough to hold `count` elements at all. Call it
// before allocating the destination.
[[nodiscard]] bool meshopt_check(const MeshoptView& view, Error* error);

// Checks, then writes count * stride bytes at the start of `destination`, which needs no alignment. Safe on any input
// and any thread. Decoded indices are not compared with a vertex count.
[[nodiscard]] bool meshopt_decode(const MeshoptView& view, Slice<u8> destination, Error* error);

} // namespace vt
