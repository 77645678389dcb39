// Works out which lights can reach which part of a scene: see LightGrid in shaders/shared/frame.h.
#pragma once

#include "asset/model.h"
#include "base/arena.h"
#include "base/geometry.h"
#include "shared/frame.h"

namespace vt {

// Sets all of *grid but its address, and returns the masks, or a null slice when memory runs out. A light is left out
// only where its range or its cone makes it exactly zero. The outermost slabs go on beyond `bounds` for ever.
Slice<u32> light_grid_build(Arena* arena, Slice<const PunctualLight> lights, const Aabb& bounds, LightGrid* grid);

} // namespace vt
