// What stands behind a Pose; private to this folder. rig_create.cpp lays it out once, rig_plan.cpp lists what an
// animation can move whenever another is chosen, and rig_update.cpp goes through those lists for each frame.
#pragma once

#include "scene/edits.h"

namespace vt {

// Nodes in one piece of parallel work, and the largest subtree that one thread takes whole.
inline constexpr u32 RIG_NODE_GRAIN = 512;
inline constexpr u32 RIG_MIN_PLACEMENT_GRAIN = 16;
inline constexpr u32 RIG_LOOKAHEAD = 24; // nodes
// Copying this many elements that have not changed costs about as much as starting another copy.
inline constexpr u32 RIG_RUN_GAP = 32;

struct RigNode {
    // These two repeat the model's, whose nodes can be too many to go through more than once.
    u32 mesh;
    u32 parent;
    u32 subtree;      // its size, this node included
    u32 first_weight; // into Rig::weights, or NONE
    u32 skin;         // into Rig::skins, or NONE
    u32 batch;        // into Plan::batches; NONE unless it moves in a branch
    bool is_plain;    // it has no skin, light, camera, copies or morph weights
    bool in_scene;
    bool hidden; // by itself or by an ancestor
    bool moving; // under the present plan
};

struct RigSkin {
    Range joints; // of Model::joints
    u32 first_joint;
    u32 next_in_batch; // or NONE
    // The first mesh without morph targets that uses the skin, or NONE, and its box. That is found while the joints are
    // in the cache, and once for all the placements that share it.
    u32 mesh;
    Aabb box;
    bool mirrored;
    bool moving;
};

struct RigMesh {
    Aabb bounds;        // of all its primitives
    Aabb rigid_bounds;  // of those without influences
    u32 joint_limit;    // 0 when none has influences
    Aabb* joint_bounds; // of the vertices that each joint pulls; null unless the scene skins this mesh
};

// The channels that move one node, material, light or camera, as a list through Plan::links in the file's order.
struct Target {
    u32 first_link;
    bool moving; // also when it only has to go back to rest
};

struct ChannelLink {
    u32 channel;
    u32 next;
};

// What a run of placements adds up to.
struct PlacementSummary {
    Aabb bounds;
    bool any_mirrored;
    bool changed;
};

// Indices, in storage that is large enough for any plan.
using PlanList = Slice<u32>;

// Whole subtrees, and the skins that need no other batch's nodes. One thread takes a skeleton from its keys to its box,
// and a crowd needs the pool woken only once.
struct NodeBatch {
    Range nodes;    // of Plan::branches
    u32 first_skin; // of a list through RigSkin::next_in_batch, or NONE
    u32 last_skin;
    u64 joint_count;
};

struct Plan {
    Slice<Target> targets; // the storage of the next five
    Target* transforms;    // by node; visibility too
    Target* weights;       // by node
    Target* materials;     // UV transforms too
    Target* lights;
    Target* cameras;
    ChannelLink* links;

    // A target's list goes through the clips in order, and down through the links. Each clip's are from its entry on.
    Mix mix; // only its animations count
    u32 least_links[MAX_CLIPS];

    // Moving nodes, parents first. The trunk is those with large subtrees; the rest hang from it as whole subtrees,
    // which are gathered into batches that do not depend on each other.
    PlanList trunk;
    PlanList branches;
    Slice<NodeBatch> batches;

    PlanList morphing_nodes;
    PlanList loose_skins; // the moving ones that are in no batch
    PlanList moving_placements;
    u32 placement_grain;
    PlanList moving_materials;
    bool lights_move;
    bool cameras_move;
    PlacementSummary still; // of the placements that do not move

    TimeRange times; // of the first clip

    bool lasting; // false when it also lists what has to be put to rest, which is needed only once
};

struct NodeEdit {
    Trs local;   // the parts that are not set are at rest
    u32 touched; // RigEdits::updates, when it last changed
    u8 set;      // EDIT_ bits
    u8 planned;  // those that the plan takes to be moving
    bool shown;
};

// What edits.h sets. The arrays are null until they are needed.
struct RigEdits {
    NodeEdit* nodes;
    f32* weights;    // beside Rig::weights; NaN where none is set
    PlanList recent; // the nodes that have `planned` bits
    u32 updates;
    bool* is_left_out; // by node; counts while `isolates`
    bool isolates;
    bool hides_all;
    bool are_ignored;
};

struct Rig {
    Arena* arena;
    Slice<u32> order; // every node of the model in depth-first order, since joints may be outside the scene
    RigNode* nodes;
    DAffine* worlds;
    Slice<RigSkin> skins;
    RigMesh* meshes;
    Slice<u32> light_nodes;

    // The writable side of the pose's slices.
    Transform* transforms;
    Aabb* boxes;
    Transform* joints;
    f32* weights;
    Material* materials; // null unless an animation moves one
    PosedLight* lights;
    PosedCamera* cameras;

    u32* copies;                 // by placement: its index in Model::copies, or NONE
    f32* next_weights;           // staged, to tell whether they changed
    f32* clip_weights;           // one clip's, on their way into a blend
    PlacementSummary* summaries; // one for each grain of moving placements

    Plan plan;
    bool redoes_all; // the next plan takes everything to be moving
    Mix mix;
    RigEdits edits;
    Slice<SkeletonJoint> skeleton; // null until it is asked for
};

// Fills pose->rig and the pose's slices, but not their values.
bool rig_create(Pose* pose, Arena* arena, u32 scene, Pool* pool, Error* error);

// Plans to play the mix, to follow the recent edits, and to put to rest what only the previous plan's clips move.
void rig_plan(Pose* pose);
void rig_update(Pose* pose, Pool* pool, Priority priority);

struct NodeValues {
    DVec3 translation;
    Quat rotation;
    Vec3 scale;
    f32 visible;
};

// As the last update found them. Of a node with a matrix, only the visibility and what was edited mean anything.
NodeValues rig_node_values(const Pose& pose, u32 node);

// Counts an update, and now and then lets the plan drop the edited nodes that have come to rest.
void rig_forget_idle_edits(Rig* rig);

// The node and all below it, parents first. NONE stands for all of the nodes.
Slice<const u32> rig_subtree(const Rig& rig, u32 node);

// For a pass over all of a model's nodes. The hardware's prefetcher stops at the end of each page. GCC drops a
// call that only prefetches, unless it is inlined first.
VT_INLINE void rig_prefetch_node(const Model& model, usize index) {
    if (index >= model.nodes.count) return;
    __builtin_prefetch(&model.nodes[index]);
    __builtin_prefetch(&model.nodes[index].translation);
}

inline bool rig_is_mirrored(const Transform& transform) {
    return daffine_determinant(transform_to_daffine(transform)) < 0;
}

} // namespace vt
