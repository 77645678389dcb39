// A tree over a world's triangles, for tracing rays in render space. shaders/shared/bvh.h has the layout.
#pragma once

#include "scene/world.h"
#include "shared/bvh.h"

namespace vt {

union BvhCell {
    BvhNode node;
    BvhTriangle triangle;
    Transform instance;
    BvhLink links[4];
};
static_assert(sizeof(BvhCell) == BVH_CELL_BYTES && sizeof(BvhNode) == BVH_CELL_BYTES);

struct Bvh {
    Slice<const BvhCell> cells; // copied to the GPU as they are; at least one, and about 1.5 for each triangle stored
    bool instanced;             // whether any cell is an instance
};

struct BvhOptions {
    // Up to this many triangles as drawn, all are stored in render space, which is the quickest to trace. Beyond it,
    // the rigid placements of a mesh share one tree.
    u64 flatten_limit = 1'000'000;
};

// The cells live in `arena`, and are the same on any number of threads. They hold until World::geometry_version
// changes.
[[nodiscard]] bool bvh_build(Bvh* bvh, Arena* arena, const World& world, const BvhOptions& options, Pool* pool,
                             Error* error);

// The nearest hit, from either side, with t in (t_min, t_max); t_min is not negative, and the direction need not be a
// unit. With `any_hit`, the first one found will do.
BvhHit bvh_trace(const Bvh& bvh, const Line& line, f32 t_min, f32 t_max, bool any_hit = false);

} // namespace vt
