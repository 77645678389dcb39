// An environment's cube maps on the GPU.
#pragma once

#include "asset/environment.h"
#include "render/renderer.h"

namespace vt {

inline constexpr u32 ENVIRONMENT_CUBES = 4;

struct GpuEnvironment {
    u64 serial;
    f32 scale;
    f32 mean_radiance;
    u32 sky_size;
    GpuBuffer sky_table;
    GpuArena image_memory;
    Image cubes[ENVIRONMENT_CUBES]; // in the order of their bindings, from BIND_RADIANCE
};

// Starts from a zeroed struct. Destroy it after a failure too.
[[nodiscard]] bool gpu_environment_create(Renderer* renderer, const Environment& environment, GpuEnvironment* gpu,
                                          Error* error);
// Waits for the GPU.
void gpu_environment_destroy(Renderer* renderer, GpuEnvironment* gpu);

} // namespace vt
