// Morphs and skins the vertices of one primitive of one placement, on the CPU.
#pragma once

#include "scene/pose.h"

namespace vt {

struct Poser {
    const Model* model;
    const Primitive* primitive;
    const f32* weights;      // or null
    const Transform* joints; // or null
    Mat4 transform;
    const Aabb* joint_bounds; // of the vertices that each joint pulls
};

Poser poser_make(const Pose& pose, u32 placement_index, const Primitive& primitive);

// How far morphing with these weights, which may be null, can move a vertex along each axis.
Aabb morph_range(const Model& model, const Primitive& primitive, const f32* weights);

// Into render space.
void pose_vertices(const Poser& poser, Slice<const u32> vertices, Vec3* positions);

// These two are for triangles. Each gives a render-space box that holds the posed vertices of that run of them.
Aabb poser_cluster_box(const Poser& poser, u32 cluster);
Aabb poser_part_box(const Poser& poser, u32 part);

} // namespace vt
