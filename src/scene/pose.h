// One scene of a model at one moment, as the tables that the renderer copies to the GPU.
//
// Transforms are composed in double precision and handed out as floats in *render space*: the file's space less
// Pose::origin. A model that stands millions of units from its file's origin thus keeps its detail.
#pragma once

#include "asset/model.h"
#include "base/arena.h"
#include "base/error.h"
#include "jobs/pool.h"
#include "scene/transform.h"

namespace vt {

inline constexpr u32 ANIMATION_NONE = NONE;
inline constexpr u32 ANIMATION_ALL = NONE - 1;

// One drawn copy of a mesh.
struct Placement {
    u32 node;
    u32 mesh;
    u32 first_joint;  // into Pose::joints; NONE unless the node has a skin and the mesh has influences
    u32 first_weight; // into Pose::weights, for Mesh::target_count weights; NONE when the mesh has no targets
};

struct PosedLight {
    Light light;
    Vec3 position;
    Vec3 direction; // the way the light travels; unit length
    u32 node;
};

struct PosedCamera {
    Camera camera;
    u32 index; // into Model::cameras
    u32 node;
    DAffine world; // into the file's space
};

// The parts of one of a pose's tables that the present animation can move. A copy of the table that was taken at
// version `since` or later is up to date everywhere else.
struct MovingRuns {
    u64 since;
    Slice<Range> runs; // in order; two that would lie close together are one
};

struct Rig;

// The slices never move, and only `lights` changes its length. A vertex is at
//     transform * skin(position + sum of weight * displacement)
// where skin() blends the joints of a placement that has them, for a primitive that has influences, and else does
// nothing.
struct Pose {
    const Model* model;
    DVec3 origin; // near the rest pose, and zero unless that is further from zero than it is large

    Slice<const Placement> placements; // sorted by mesh, then node
    // One for each placement: world * copy * mesh pivot, or all zeros while hidden. A skinned placement has the
    // identity, or diag(-1, 1, 1) when its skeleton is mirrored, with the joints to match. So a negative determinant
    // always means that the winding is reversed.
    Slice<const Transform> transforms;
    Slice<const Aabb> boxes;       // one for each placement, around its posed vertices; empty while hidden
    Slice<const Transform> joints; // inverse bind matrices included; nodes that use one skin share a run
    Slice<const f32> weights;
    Slice<const Material> materials;
    Slice<const PosedLight> lights;   // the visible ones, by node
    Slice<const PosedCamera> cameras; // by node

    bool any_mirrored;
    Aabb bounds; // holds every visible vertex; empty (min above max) when nothing is visible

    // These start at 1 and grow only when a value has changed.
    u64 geometry_version; // transforms, joints and weights
    u64 material_version;
    u64 light_version;

    MovingRuns moving_placements; // transforms and boxes
    MovingRuns moving_joints;
    MovingRuns moving_weights;
    MovingRuns moving_materials; // by material_version

    bool is_stale; // something was set that pose_update has yet to work out
    Rig* rig;
};

// Returns the rest pose, which lives in `arena`, or null. The model must outlive it, and the arena stay where it is.
Pose* pose_create(Arena* arena, const Model& model, u32 scene, Pool* pool, Error* error);

inline constexpr u32 MAX_CLIPS = 8;

struct MixedClip {
    u32 animation;
    f32 time; // within its range
    f32 weight;
};

// The pose is the weighted mean of the clips. The rest pose stands in for what a clip does not move, and makes up what
// the weights lack of 1. No animation comes twice, and ANIMATION_ALL comes alone.
struct Mix {
    u32 count;
    MixedClip clips[MAX_CLIPS];
};

// Takes effect with the next pose_update. Whatever only the previous clips moved then goes back to rest. When several
// channels of a clip move one thing, the last in the file wins.
void pose_set_mix(Pose* pose, const Mix& mix);
const Mix& pose_mix(const Pose& pose);

// Allocates nothing, and gives the same result on any number of threads. Choosing other animations goes through all
// the nodes; playing them costs in proportion to what they move.
void pose_update(Pose* pose, Pool* pool);

// Poses by one clip, at once. `animation` is an index, ANIMATION_ALL or ANIMATION_NONE. Time is clamped to its range.
void pose_animate(Pose* pose, u32 animation, f32 time, Pool* pool);

struct TimeRange {
    f32 start;
    f32 end;
};
// For ANIMATION_ALL, the range that holds every animation's; for ANIMATION_NONE, zeros.
TimeRange animation_range(const Model& model, u32 animation);

// Calls `visit()` for each distinct pose among so many, at least two, through one animation, and then goes back.
template <typename Visit>
void pose_sweep_clip(Pose* pose, u32 animation, u32 samples, Pool* pool, Visit visit) {
    const Mix now = pose_mix(*pose);
    const TimeRange range = animation_range(*pose->model, animation);
    u64 visited = 0;
    for (u32 i = 0; i < samples; i++) {
        pose_animate(pose, animation, lerp(range.start, range.end, f32(i) / f32(samples - 1)), pool);
        if (std::exchange(visited, pose->geometry_version) != pose->geometry_version) visit();
    }
    pose_set_mix(pose, now);
    pose_update(pose, pool);
}

inline bool mix_blends(const Mix& mix) { return mix.count > 1 || (mix.count == 1 && mix.clips[0].weight < 1); }

// Likewise through each clip that is playing. A blend is visited as it is now.
template <typename Visit>
void pose_sweep(Pose* pose, u32 samples, Pool* pool, Visit visit) {
    const Mix now = pose_mix(*pose);
    pose_update(pose, pool);
    if (now.count == 0 || mix_blends(now)) visit();
    for (u32 i = 0; i < now.count; i++) pose_sweep_clip(pose, now.clips[i].animation, samples, pool, visit);
}

} // namespace vt
