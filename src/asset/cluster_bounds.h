// Boxes and normal cones for runs of triangles, as shared/clusters.h describes them.
#pragma once

#include "asset/model.h"

namespace vt {

constexpr u32 PART_TRIANGLES = PART_SIZE * CLUSTER_SIZE;
constexpr u32 CLUSTER_BOUNDS_WORDS = sizeof(ClusterBounds) / sizeof(u32);

constexpr u32 cluster_count(u32 index_count) { return div_ceil(index_count / 3, CLUSTER_SIZE); }
constexpr u32 part_count(u32 index_count) { return div_ceil(index_count / 3, PART_TRIANGLES); }
// Of a primitive's clusters and parts together.
constexpr u32 cluster_table_words(u32 index_count) {
    return (cluster_count(index_count) + part_count(index_count)) * CLUSTER_BOUNDS_WORDS;
}

// Without a cone.
ClusterBounds cluster_bounds_of_box(const Aabb& box);
// Of the part that these indices make, and in `clusters` of each of its clusters. Reads one float beyond a position.
ClusterBounds part_bounds(const Vec3* positions, Slice<const u32> indices, ClusterBounds* clusters);

} // namespace vt
