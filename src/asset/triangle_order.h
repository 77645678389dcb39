// Orders a list of triangles so that each cluster, and each part, is a compact patch that suits a vertex cache.
#pragma once

#include "base/math.h"
#include "jobs/pool.h"

namespace vt {

// Leaves alone what would gain little, and keeps the order of each triangle's corners. The result is the same on any
// number of threads. Positions are finite, and one float beyond a position is read. `cancel` may be null; once it turns
// true the indices are of no use. Fails only for lack of memory.
[[nodiscard]] bool triangles_order(const Vec3* positions, Slice<u32> indices, Pool* pool,
                                   const std::atomic<bool>* cancel);

} // namespace vt
