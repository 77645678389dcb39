// Pipelines, made on first need from the rows of a table, and the driver's cache of them on disk.
#pragma once

#include "asset/cache.h"
#include "base/map.h"
#include "gpu/device.h"

namespace vt {

using Spirv = Slice<const u32>;

inline constexpr VkFormat DEPTH_FORMAT = VK_FORMAT_D32_SFLOAT;
inline constexpr u32 SPECIALIZATION_COUNT = 4;

// A row: a compute shader, or the shaders of a raster pass. Culling and winding are dynamic.
struct PipelineRecipe {
    Spirv compute;
    Spirv vertex;
    Spirv fragment; // may be empty
    VkFormat color; // may be undefined, for no colour attachment
    VkCompareOp depth_test;
    bool writes_depth;
    bool clamps_depth;
    bool biases_depth; // up by more than rounding, so that a decal passes on the surface that it lies on
    bool blends;       // a premultiplied colour over what is there
};

struct PipelineKey {
    u32 recipe;
    u32 constants[SPECIALIZATION_COUNT]; // by constant_id
    VkPrimitiveTopology topology;
    u32 samples;
    u32 has_depth; // else a raster pass has no attachment at all
    u32 fragment;  // from pipelines_add_fragment, in place of the recipe's; or 0
};

enum class PipelineState : u8 { Missing, Queued, Compiling, Failed, Made };

struct PipelineEntry {
    VkPipeline handle;
    PipelineState state;
    bool was_wanted; // as opposed to made in advance and never asked for
};

struct RetiredPipeline {
    VkPipeline handle;
    u64 ticket; // the last that can use it
};

// Must stay where it is. Any thread may ask for pipelines.
struct Pipelines {
    Device* device;
    Slice<const PipelineRecipe> recipes;
    VkPipelineLayout layout;
    VkPipelineCache driver_cache;
    const Cache* disk; // may be null
    u64 disk_key;
    u64 disk_hash; // of what is there now
    Mutex mutex;
    Map<PipelineKey, PipelineEntry> entries;
    Array<PipelineKey> queue; // for background jobs, from `next_queued` on
    usize next_queued;
    Array<RetiredPipeline> retired;
    Map<u32, Spirv> fragments;
    u32 fragments_added;
    Trace* trace;
    std::atomic<u32> finished; // counts compilations, for those who wait for one
};

// Starts from a zeroed struct. Destroy it after a failure too.
[[nodiscard]] bool pipelines_create(Pipelines* pipelines, Device* device, Slice<const PipelineRecipe> recipes,
                                    VkPipelineLayout layout, const Cache* disk, Error* error);
// Writes the driver's cache to disk if it has changed.
void pipelines_destroy(Pipelines* pipelines);

// Null when it is not made yet.
VkPipeline pipeline_find(Pipelines* pipelines, const PipelineKey& key);
// Makes those that are missing, in parallel. A key may come more than once.
[[nodiscard]] bool pipelines_make(Pipelines* pipelines, Slice<const PipelineKey> keys, Pool* pool, Priority priority,
                                  Error* error);

// Queues background jobs for those that are missing, and says whether none is left to wait for. A failure is left for
// pipelines_make to meet. The pool must be gone before the pipelines are destroyed.
bool pipelines_start(Pipelines* pipelines, Slice<const PipelineKey> keys, Pool* pool);
// Drops what is queued and not yet begun: all of it, or what was never asked for.
void pipelines_cancel(Pipelines* pipelines, bool spares_wanted);

// For the thread that draws, between frames. Takes the same rows with some of their code replaced, and drops the
// pipelines of those. The old rows and code must outlive the pipelines. Nothing goes to disk afterwards.
[[nodiscard]] bool pipelines_replace(Pipelines* pipelines, Slice<const PipelineRecipe> recipes);

// For the thread that draws. Gives a number for PipelineKey::fragment, or 0 when memory runs out. The code must last
// until it is removed, which drops its pipelines and waits for any that is compiling.
u32 pipelines_add_fragment(Pipelines* pipelines, Spirv code);
void pipelines_remove_fragment(Pipelines* pipelines, u32 fragment);

} // namespace vt
