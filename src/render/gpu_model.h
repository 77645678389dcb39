// A cooked model's geometry and textures on the GPU.
#pragma once

#include "asset/mips.h"
#include "gpu/in_place.h"
#include "render/renderer.h"

namespace vt {

// Create and destroy it on one thread, whose descriptor pools it uses. The model's bytes must outlive it.
struct GpuModel {
    const Model* model;
    Arena arena;
    SharedPages geometry_pages; // these two only where the device reads the model in place
    SharedPages pixel_pages;
    GpuBuffer geometry;
    GpuArena image_memory;
    Slice<Image> textures;
    Slice<DescriptorSet> texture_sets; // by material; zeroed for one without textures

    Mutex early_mutex;
    bool has_early_failure;
};

// Before gpu_model_create, and from any thread: sends one texture of a model that is still being cooked.
void gpu_model_send_early(Renderer* renderer, const Model& model, u32 texture, GpuModel* gpu);

// Starts from a zeroed struct. All memory is found before the rest is sent. Destroy it after a failure too.
[[nodiscard]] bool gpu_model_create(Renderer* renderer, const Model& model, const std::atomic<bool>& cancel,
                                    GpuModel* gpu, Error* error);
// Waits for the GPU.
void gpu_model_destroy(Renderer* renderer, GpuModel* gpu);

// The address of a stream of the model's geometry, or 0 for NONE.
inline Address geometry_address(const GpuModel& gpu, u32 words) {
    return words == NONE ? 0 : gpu.geometry.span.address + u64(words) * sizeof(u32);
}

// A texture's levels from the first that is at most `side` wide and high, padded as asset/mips.h says.
struct TextureLevels {
    u32 width;
    u32 height;
    u32 count;
    const u8* texels;
};

TextureLevels texture_levels_within(const Model& model, const Texture& texture, u32 side);

} // namespace vt
