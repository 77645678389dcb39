// What all frames on one device share.
#pragma once

#include "asset/model.h"
#include "gpu/upload.h"
#include "render/foresight.h"
#include "render/gpu_trace.h"
#include "render/own_assets.h"
#include "render/shaders.h"

namespace vt {

inline constexpr u32 FRAMES_IN_FLIGHT = 2;
inline constexpr u32 MAX_TIMED_PASSES = 128;

// What a frame holds until the GPU is done with it.
struct FrameSlot {
    Commands commands;
    GpuArena uploads;
    GpuArena readbacks;
    GpuArena constants;
    DescriptorSet frame_set;
    DescriptorSet material_set;
    OwnSets own_sets;
    VkQueryPool timestamps;
    const char* pass_names[MAX_TIMED_PASSES];
    u32 pass_count;
    f64 cpu_ms;
    u32 options;              // OPTION_ bits
    const Counters* counters; // valid once the GPU is done
};

// Every binding must hold an image of its kind, whether or not a pipeline reads it.
struct Placeholders {
    Image texture;
    Image multisampled;
    Image shadow_maps;
    Image shadow_texels;
};

// Must stay where it is.
struct Renderer {
    Device device;
    Device mute_device; // for rehearsing a frame
    Pool* pool;         // gone before the renderer is destroyed
    Trace* trace;
    Uploader uploader;
    bool reads_in_place; // models need no upload: see gpu/in_place.h
    VkDescriptorSetLayout set_layouts[SET_COUNT];
    VkPipelineLayout layout;
    Pipelines pipelines;
    Foresight foresight;
    Slice<DescriptorPools> descriptor_pools; // one for each worker, then one for the thread that draws

    Mutex sampler_mutex;
    Map<Sampler, VkSampler> samplers;
    VkSampler table_sampler; // trilinear and clamped
    VkSampler shadow_sampler;
    VkSampler texel_sampler; // nearest and clamped

    GpuArena images;
    Placeholders placeholders;
    Image lobe_tables;
    DescriptorSet no_textures;
    OwnAssets own;

    FrameSlot slots[FRAMES_IN_FLIGHT];
    u64 frame_count;
    GpuTrace gpu_trace;
    std::atomic<u64> serials; // numbers scenes and environments, so that a new one is never taken for an old one
};

struct RendererOptions {
    const char* device;
    InstanceOptions instance;
    const Cache* cache; // may be null
};

// Starts from a zeroed struct. Destroy it after a failure too.
[[nodiscard]] bool renderer_create(Renderer* renderer, const RendererOptions& options, Pool* pool, Error* error);
// The pool may be gone by now.
void renderer_destroy(Renderer* renderer);

// Any thread may ask. The renderer keeps the sampler.
[[nodiscard]] bool renderer_sampler(Renderer* renderer, Sampler wanted, VkSampler* sampler, Error* error);

// Makes the pipelines that a frame lacks, for the thread that draws.
[[nodiscard]] bool renderer_compile(Renderer* renderer, Slice<const PipelineKey> keys, Error* error);

// The same without waiting. True when none is left to wait for.
bool renderer_compile_in_background(Renderer* renderer, Slice<const PipelineKey> keys);

// The calling thread's.
DescriptorPools* renderer_descriptor_pools(Renderer* renderer);

inline VkDescriptorImageInfo sampled(const Image& image, VkSampler sampler = VK_NULL_HANDLE) {
    return {sampler, image.view, VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL};
}

// An image that is filled once and then only read.
inline constexpr VkImageUsageFlags TEXTURE_USAGE = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;

} // namespace vt
