// Sorts boxes into a four-wide tree by the surface area heuristic. Private to bvh*.cpp.
#pragma once

#include "base/geometry.h"
#include "jobs/pool.h"

namespace vt {

// A triangle or an instance.
struct BvhItem {
    Vec3 min;
    u32 source;
    Vec3 max;
    u32 triangle; // NONE for an instance
};

// A node. Its children are runs of items: a run of one is a leaf, and a run of none is no child.
struct BvhBranch {
    u32 ends[3];     // of the first three runs
    u32 branches[4]; // of the runs of two or more
    u32 cell_count;  // of all that is below it
};

struct BvhShape {
    Slice<BvhItem> items;
    BvhBranch* branches; // room for one more than the items; each is kept at the index where its items first divide
    u32 root;
};

// The runs of a branch over the items from `begin` to `end`.
struct BvhRuns {
    u32 starts[5];
    bool any_instance;
};
BvhRuns bvh_runs(const BvhShape& shape, u32 branch, u32 begin, u32 end);

// Above this many items, the children of a branch are worked on in parallel.
inline constexpr u32 BVH_PARALLEL_ITEMS = 4096;

// Reorders the items and fills in the rest. No leaf has more than `max_depth` branches above it, which is 16 or more.
void bvh_split(BvhShape* shape, u32 max_depth, Pool* pool);

} // namespace vt
