// Descriptor set layouts from tables, and pools that each belong to one thread, so that no lock guards them.
#pragma once

#include "gpu/device.h"

namespace vt {

// Bindings first to first + count - 1, each one descriptor.
struct BindingRun {
    u32 first;
    u32 count;
    VkDescriptorType type;
    VkShaderStageFlags stages;
};

[[nodiscard]] bool set_layout_create(Device* device, Slice<const BindingRun> table, VkDescriptorSetLayout* layout,
                                     Error* error);

// One thread's pools. Zeroed, it is ready for use. A set must be freed on the thread that allocated it.
struct DescriptorPools {
    Array<VkDescriptorPool> pools;
    usize turn;
};

struct DescriptorSet {
    VkDescriptorSet handle;
    VkDescriptorPool pool;
};

[[nodiscard]] bool descriptor_set_allocate(Device* device, DescriptorPools* pools, VkDescriptorSetLayout layout,
                                           DescriptorSet* set, Error* error);
// The GPU must be done with it. A zeroed set is allowed.
void descriptor_set_free(Device* device, DescriptorSet* set);
void descriptor_pools_destroy(Device* device, DescriptorPools* pools);

inline constexpr u32 MAX_DESCRIPTOR_WRITES = 32;

// Gathers writes for one call. Zero it, and keep it where it is.
struct DescriptorWrites {
    VkWriteDescriptorSet writes[MAX_DESCRIPTOR_WRITES];
    VkDescriptorImageInfo images[MAX_DESCRIPTOR_WRITES];
    VkDescriptorBufferInfo buffers[MAX_DESCRIPTOR_WRITES];
    u32 count;
};

void write_image(DescriptorWrites* writes, VkDescriptorSet set, u32 binding, VkDescriptorType type,
                 VkDescriptorImageInfo image);
void write_buffer(DescriptorWrites* writes, VkDescriptorSet set, u32 binding, VkDescriptorType type,
                  VkDescriptorBufferInfo buffer);
void writes_apply(const Device& device, const DescriptorWrites& writes);

} // namespace vt
