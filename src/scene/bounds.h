// Exact answers about a pose, from its vertices morphed and skinned on the CPU. Pose::bounds is the cheap estimate.
// A frame waits for these, so they run at its priority.
#pragma once

#include "scene/pose.h"

namespace vt {

// The render-space box of the visible vertices that indices refer to; empty (min above max) when there are none.
// Where so many instances vie for a side that visiting them would take seconds, it is slightly too large instead.
Aabb pose_exact_bounds(const Pose& pose, Pool* pool);

// How far those vertices reach along each of up to MAX_REACH_DIRECTIONS directions: the largest dot(direction, vertex),
// or minus infinity when there are no vertices. An answer may be too large by `slack`, as a share of the scene's size.
inline constexpr u32 MAX_REACH_DIRECTIONS = 16;
void pose_reach(const Pose& pose, Slice<const Vec3> directions, f32 slack, f32* reach, Pool* pool);

inline constexpr Vec3 BOX_DIRECTIONS[] = {{-1, 0, 0}, {0, -1, 0}, {0, 0, -1}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

inline Aabb box_of_reach(const f32 (&reach)[6]) {
    const Aabb box = {Vec3{} - Vec3{reach[0], reach[1], reach[2]}, {reach[3], reach[4], reach[5]}};
    return aabb_is_empty(box) ? AABB_EMPTY : box;
}

// Triangles as drawn: every visible placement counts.
u64 pose_triangle_count(const Pose& pose);

// Writes the render-space positions of all of a primitive's vertices. `primitive` indexes Model::primitives and belongs
// to the placement's mesh.
void pose_positions(const Pose& pose, u32 placement, u32 primitive, Vec3* positions);

} // namespace vt
