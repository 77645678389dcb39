// What rays need of a scene: a tree over its posed triangles, and plain copies of its materials. Made when high quality
// first asks, and made again when the pose has moved.
#pragma once

#include "render/renderer.h"
#include "shared/tracing.h"

namespace vt {

struct Scene;

inline constexpr u32 PROXY_SLOTS[PROXY_COUNT] = {SLOT_BASE_COLOR, SLOT_METAL_ROUGHNESS, SLOT_EMISSIVE};
inline constexpr u32 OWN_PROXY_SIDE = 128; // for a program's own textures, which the GPU copies

struct TraceScene {
    u64 geometry_version; // of the pose in the tree; 0 for none
    bool is_instanced;
    GpuBuffer cells;

    bool has_tables;
    bool has_clearcoat;
    GpuArena table_memory;
    GpuSpan draws_of_placements;
    GpuSpan draws_of_primitives;
    GpuSpan proxy_materials;
    GpuSpan proxy_texels;
};

[[nodiscard]] bool trace_scene_update(Renderer* renderer, Scene* scene, Error* error);
void trace_scene_release(Device* device, TraceScene* traced);

} // namespace vt
