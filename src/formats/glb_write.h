// Writes plain meshes as a GLB, so that what a program makes takes the same way through the cooker as a file.
#pragma once

#include "base/array.h"
#include "base/error.h"
#include "base/str.h"

namespace vt {

struct GlbAttribute {
    const char* name;
    u32 width;         // floats for each vertex, from 2 to 4
    const f32* values; // finite; null to leave it out
};

struct GlbMesh {
    Str name;
    u32 mode; // as in glTF
    u32 vertex_count;
    GlbAttribute attributes[5]; // the position first
    Slice<const u32> indices;   // may be empty
};

// Each mesh gets a node in the scene, and a white material that is rough and not metallic. Appends to `out`.
[[nodiscard]] bool glb_write(Slice<const GlbMesh> meshes, Array<u8>* out, Error* error);

} // namespace vt
