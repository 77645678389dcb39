// A posed model with all that the GPU needs to draw it.
#pragma once

#include "render/draws.h"
#include "render/gpu_model.h"
#include "render/trace_scene.h"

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
    u32 animation;
    Aabb bounds; // of the model, all through it
};

struct Scene {
    u64 serial;
    Arena arena;
    Pose* pose;
    DrawList list;
    GroundFit ground;

    const GpuModel* gpu_model; // null for a scene that is only to be described
    GpuBuffer memory;
    SceneBuffers buffers;
    u32 deformation_groups;
    GpuBuffer raster_lists; // see compute_raster.h
    bool is_numbered;
    TraceScene traced;
    // The pose's versions that the GPU has.
    u64 geometry_version;
    u64 material_version;
};

struct SceneChoice {
    u32 scene;
    u32 variant; // or NONE
};

// Null on failure. Without a renderer and a GPU model, it can be posed and measured but not drawn.
Scene* scene_create(Renderer* renderer, const Model& model, const GpuModel* gpu_model, SceneChoice choice, Pool* pool,
                    Error* error);
// Does not wait for the GPU. Null is allowed.
void scene_destroy(Renderer* renderer, Scene* scene);

// The render-space box of the model through the whole of its present animation, which the ground lies under.
Aabb scene_ground_bounds(Scene* scene, Pool* pool);

} // namespace vt
