// What a renderer keeps for the materials, shaders and effects that are a program's own. For the thread that draws.
#pragma once

#include "gpu/descriptors.h"
#include "gpu/image.h"

namespace vt {

struct OwnMaterial;
struct Target;

inline constexpr u32 EFFECTS_IN_FLIGHT = 8;

// Descriptor sets that are written anew for each submission.
struct OwnSets {
    Array<DescriptorSet> textures;
    Array<DescriptorSet> inputs; // each has its own pool, since the shared ones hold no storage buffers
};

// A copy of one of a target's planes, in a format to be sampled in. It is filled by each submission that reads it.
struct TargetCopy {
    const Target* target; // only tells copies apart, and may be gone
    Image image;
    GpuArena memory;
    u64 last_use; // in OwnAssets::bindings
};

struct EffectSlot {
    Commands commands;
    GpuArena uploads;
    GpuArena constants;
    OwnSets sets;
};

struct OwnAssets {
    Array<OwnMaterial*> materials;
    Array<TargetCopy*> copies;
    u64 bindings; // counts the submissions that have been recorded

    GpuBuffer storages[2]; // they take turns
    u32 storage;
    u64 storage_size;
    u64 storage_hash;

    EffectSlot effect_slots[EFFECTS_IN_FLIGHT];
    u64 effect_count;
};

// The GPU must be idle.
void own_sets_destroy(Device* device, OwnSets* sets);
void target_copy_destroy(Device* device, TargetCopy* copy);
void own_assets_destroy(Device* device, OwnAssets* assets);

} // namespace vt
