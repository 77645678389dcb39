// What a program sets in a pose, over the file and its animations, and what it reads back. An edit takes effect with
// the next pose_update. That goes through all the nodes when one is edited that has not been of late, and otherwise
// costs in proportion to what moves. Those that return a bool fail only for lack of memory, and then change nothing.
#pragma once

#include "asset/node_lists.h"
#include "scene/pose.h"

namespace vt {

inline constexpr u32 EDIT_TRANSLATION = 1 << 0;
inline constexpr u32 EDIT_ROTATION = 1 << 1;
inline constexpr u32 EDIT_SCALE = 1 << 2;
inline constexpr u32 EDIT_WEIGHTS = 1 << 3;
inline constexpr u32 EDIT_VISIBILITY = 1 << 4;
inline constexpr u32 EDIT_TRANSFORM = EDIT_TRANSLATION | EDIT_ROTATION | EDIT_SCALE;

[[nodiscard]] bool pose_move_node(Pose* pose, u32 node, u32 parts, const Trs& local);
[[nodiscard]] bool pose_show_node(Pose* pose, u32 node, bool shown);
// They must be finite, and lie within pose_node_weights.
[[nodiscard]] bool pose_set_weights(Pose* pose, u32 node, u32 first, Slice<const f32> weights);
// NONE stands for every node.
void pose_reset_node(Pose* pose, u32 node, u32 parts);

// Hides the meshes that are not at or below the node. NONE undoes that.
[[nodiscard]] bool pose_isolate(Pose* pose, u32 node);
void pose_show(Pose* pose, bool shown);
bool pose_is_shown(const Pose& pose);

// Sets all of the above aside, or brings it back.
void pose_ignore_edits(Pose* pose, bool ignore);

// The values below are those of the last pose_update.

struct PosedNode {
    Trs local;
    u32 edited; // EDIT_ bits
    bool shown; // by itself
    bool visible;
};

PosedNode pose_node(const Pose& pose, u32 node);
// Into the file's space.
const DAffine& pose_node_world(const Pose& pose, u32 node);
// Empty for a node outside the scene.
Slice<const f32> pose_node_weights(const Pose& pose, u32 node);

struct SkeletonJoint {
    u32 node;
    u32 parent; // in the same list: the nearest joint above, or NONE
};

// The joints that are in the scene or that move a mesh of it, parents first. Null when memory runs out.
Slice<const SkeletonJoint> pose_skeleton(Pose* pose);

} // namespace vt
