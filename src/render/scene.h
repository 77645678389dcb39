// Posed models with all that the GPU needs to draw them. Its tables hold those of every instance, one after the other.
#pragma once

#include "render/draws.h"
#include "render/gpu_model.h"
#include "render/trace_scene.h"
#include "scene/player.h"
#include "scene/world.h"

namespace vt {

inline constexpr u32 MATERIAL_STRIDE = align_up<u32>(sizeof(Material), GPU_ALIGNMENT);

// Parts of one buffer.
struct SceneBuffers {
    GpuSpan transforms;
    GpuSpan nodes; // of each transform
    GpuSpan boxes; // the pose's, when any draw is deformed
    GpuSpan joints;
    GpuSpan weights;
    GpuSpan materials;
    GpuSpan draws;
    GpuSpan visible;
    GpuSpan commands;
    GpuSpan bins;
    GpuSpan deformations;
    GpuSpan deformation_of_group;
    GpuSpan morph_targets;
    GpuSpan deformed_vertices;
};

// Where the ground lies for one animation.
struct GroundFit {
    bool is_known;
    Aabb bounds; // of the unedited model, all through it, in its pose's render space
};

// The versions of an instance that the GPU has, or zeros.
struct HeldVersions {
    u64 geometry;
    u64 material;
    u64 place;
};

// A model as it is placed in a scene.
struct SceneInstance {
    Arena arena;
    Actor actor;
    const GpuModel* gpu_model; // null in a scene that is only to be described
    u32 file_scene;
    Player player;
    GroundFit* ground; // for all animations at once, for none, and then for each
    u64 handle;        // for the API

    // Its part of the scene's tables.
    u32 first_joint;
    u32 first_weight;
    u32 first_material;
    u32 first_morph_target;
    bool sends_materials; // instances of one model share theirs, unless they can change
    HeldVersions held;
};

struct SceneMaterial {
    const Material* values;
    const GpuModel* gpu_model; // whose triangles it is for
    u32 index;                 // in that model
};

struct Scene {
    Array<SceneInstance*> instances;
    World world;   // has their actors, in the same order
    Pool* pool;    // null until an instance comes
    u32 light_tag; // for the API

    // The rest is made again whenever an instance comes or goes.
    bool is_laid_out;
    u64 serial;
    Arena arena;
    Slice<SceneMaterial> materials;
    DrawList list;
    GpuBuffer memory;
    SceneBuffers buffers;
    u32 deformation_groups;
    GpuBuffer raster_lists; // see compute_raster.h
    bool is_numbered;
    TraceScene traced;
};

struct SceneChoice {
    u32 scene;
    u32 variant; // or NONE
};

// An empty one, or null.
Scene* scene_create(Error* error);
// Does not wait for the GPU. Null is allowed, for the renderer too if the scene was never laid out.
void scene_destroy(Renderer* renderer, Scene* scene);

// Null on failure. Without a GPU model, the scene can be posed and measured but not drawn.
SceneInstance* scene_add(Scene* scene, const Model& model, const GpuModel* gpu_model, SceneChoice choice,
                         const DAffine& root, Pool* pool, Error* error);
void scene_remove(Scene* scene, SceneInstance* instance);

// Brings the world up to date and, given a renderer, the tables that follow from which instances there are.
[[nodiscard]] bool scene_update(Renderer* renderer, Scene* scene, Error* error);

// The render-space box of the instances that are shown, through the whole of the animations that they play. The ground
// lies under it. It does not follow the weights of clips or the edits of nodes.
Aabb scene_ground_bounds(Scene* scene, Pool* pool);

} // namespace vt
