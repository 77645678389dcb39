// Posed models with all that the GPU needs to draw them. Its tables hold those of every instance, one after the other.
#pragma once

#include "render/draws.h"
#include "render/gpu_model.h"
#include "render/own_material.h"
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
    bool lacks_own_materials; // of those that it sends: see SceneOwnMaterial
};

// A material of the program's own, as one instance has it.
struct MaterialUse {
    OwnMaterial* material; // one reference
    bool has_parameters;
    Array<u8> parameters;
    u32 own;              // into Scene::own_materials
    u32 parameter_offset; // in the frame that is being recorded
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

    Slice<OwnMaterial*> replacements; // for each of the model's materials, once any has been replaced
    Array<MaterialUse> uses;          // each of those once

    // Its part of the scene's tables.
    u32 first_joint;
    u32 first_weight;
    u32 first_material;
    u32 first_morph_target;
    bool sends_materials; // instances of one model share theirs, unless they can change
    HeldVersions held;
};

// A material of the program's own, on the instances of one model.
struct SceneOwnMaterial {
    OwnMaterial* material;
    u32 index;             // among the scene's materials
    SceneInstance* sender; // the first that has it
    u64 shape;             // as it was laid out
    u64 version;           // that the GPU has, or that the sender knows it to lack
    u32 first_proxy_texel;

    // For the frame that is being recorded.
    bool is_shown;
    u32 parameter_offset;
    VkDescriptorSet textures;
    VkDescriptorSet inputs;
};

struct SceneMaterial {
    const Material* values;
    const GpuModel* gpu_model; // whose triangles it is for
    u32 index;                 // in that model
    SceneOwnMaterial* own;     // in place of that, or null
};

struct Scene {
    Array<SceneInstance*> instances;
    World world;   // has their actors, in the same order
    Pool* pool;    // null until an instance comes
    u32 light_tag; // for the API

    // The rest is made again whenever an instance comes or goes, or changes its materials.
    bool is_laid_out;
    u64 serial;
    Arena arena;
    Slice<SceneMaterial> materials;
    Slice<SceneOwnMaterial> own_materials;
    bool has_shaders;
    u64 own_looks;   // a hash of how those look, which is added to World::material_version
    u64 own_shadows; // likewise, of what their shadows depend on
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

// The version of all that the materials' shadows depend on.
inline u64 scene_caster_version(const Scene& scene) {
    return scene.world.material_version - scene.own_looks + scene.own_shadows;
}

// Brings the world up to date and, given a renderer, the tables that follow from which instances there are.
[[nodiscard]] bool scene_update(Renderer* renderer, Scene* scene, Error* error);

// The render-space box of the instances that are shown, through the whole of the animations that they play. The ground
// lies under it. It does not follow the weights of clips or the edits of nodes.
Aabb scene_ground_bounds(Scene* scene, Pool* pool);

} // namespace vt
