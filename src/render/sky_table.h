// The table from which traced rays pick directions in proportion to an environment's brightness.
#pragma once

#include "asset/environment.h"
#include "shared/tracing.h"

namespace vt {

struct SkyTable {
    u32 size;               // texels along a face
    Slice<SkyTexel> texels; // in the cube map's own order; null when memory runs out
    f32 mean;               // of the cube's texels over the sphere and the three channels
};

// A black cube gives every direction the same chance.
SkyTable sky_table_build(Arena* arena, const CubeMap& radiance);

} // namespace vt
