#include "gpu/descriptors.h"

namespace vt {
namespace {

constexpr u32 SETS_PER_POOL = 64;
constexpr VkDescriptorPoolSize POOL_SIZES[] = {
    {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, SETS_PER_POOL * 20},
    {VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, SETS_PER_POOL},
    {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, SETS_PER_POOL},
    {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, SETS_PER_POOL},
    {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, SETS_PER_POOL},
};

VkResult allocate_from(Device* device, VkDescriptorPool pool, VkDescriptorSetLayout layout, DescriptorSet* set) {
    const VkDescriptorSetAllocateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool, 1,
                                              &layout};
    set->pool = pool;
    return device->vk.AllocateDescriptorSets(device->handle, &info, &set->handle);
}

VkWriteDescriptorSet* add_write(DescriptorWrites* writes, VkDescriptorSet set, u32 binding, VkDescriptorType type) {
    VT_ASSERT(writes->count < MAX_DESCRIPTOR_WRITES);
    const u32 index = writes->count++;
    writes->writes[index] = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                             .dstSet = set,
                             .dstBinding = binding,
                             .descriptorCount = 1,
                             .descriptorType = type};
    return &writes->writes[index];
}

} // namespace

bool set_layout_create(Device* device, Slice<const BindingRun> table, VkDescriptorSetLayout* layout, Error* error) {
    VkDescriptorSetLayoutBinding bindings[MAX_DESCRIPTOR_WRITES];
    u32 count = 0;
    for (const BindingRun& run : table) {
        VT_ASSERT(count + run.count <= count_of(bindings));
        for (u32 i = 0; i < run.count; i++) bindings[count++] = {run.first + i, run.type, 1, run.stages};
    }
    const VkDescriptorSetLayoutCreateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0,
                                                  count, bindings};
    return vulkan_check(device->vk.CreateDescriptorSetLayout(device->handle, &info, nullptr, layout),
                        "make a descriptor layout", error);
}

bool descriptor_set_allocate(Device* device, DescriptorPools* pools, VkDescriptorSetLayout layout, DescriptorSet* set,
                             Error* error) {
    // The pool that had room goes last, and is tried first. Then come some of the others, in turn.
    constexpr usize MOST_TRIED = 32;
    Array<VkDescriptorPool>& list = pools->pools;
    for (usize tried = 0; tried < min(list.count, MOST_TRIED); tried++) {
        const usize i = tried == 0 ? list.count - 1 : pools->turn++ % (list.count - 1);
        if (allocate_from(device, list[i], layout, set) != VK_SUCCESS) continue;
        swap(list[i], list[list.count - 1]);
        return true;
    }
    *set = {};
    if (!array_reserve(&list, list.count + 1)) return fail_memory(error);
    const VkDescriptorPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                             .flags = VK_DESCRIPTOR_POOL_CREATE_FREE_DESCRIPTOR_SET_BIT,
                                             .maxSets = SETS_PER_POOL,
                                             .poolSizeCount = count_of(POOL_SIZES),
                                             .pPoolSizes = POOL_SIZES};
    VkDescriptorPool pool;
    const char* action = "allocate descriptors";
    if (!vulkan_check(device->vk.CreateDescriptorPool(device->handle, &info, nullptr, &pool), action, error))
        return false;
    list.data[list.count++] = pool;
    return vulkan_check(allocate_from(device, pool, layout, set), action, error);
}

void descriptor_set_free(Device* device, DescriptorSet* set) {
    if (set->handle) device->vk.FreeDescriptorSets(device->handle, set->pool, 1, &set->handle);
    *set = {};
}

void descriptor_pools_destroy(Device* device, DescriptorPools* pools) {
    for (VkDescriptorPool pool : pools->pools) device->vk.DestroyDescriptorPool(device->handle, pool, nullptr);
    array_free(&pools->pools);
}

void write_image(DescriptorWrites* writes, VkDescriptorSet set, u32 binding, VkDescriptorType type,
                 VkDescriptorImageInfo image) {
    VkWriteDescriptorSet* write = add_write(writes, set, binding, type);
    write->pImageInfo = &(writes->images[writes->count - 1] = image);
}

void write_buffer(DescriptorWrites* writes, VkDescriptorSet set, u32 binding, VkDescriptorType type,
                  VkDescriptorBufferInfo buffer) {
    VkWriteDescriptorSet* write = add_write(writes, set, binding, type);
    write->pBufferInfo = &(writes->buffers[writes->count - 1] = buffer);
}

void writes_apply(const Device& device, const DescriptorWrites& writes) {
    device.vk.UpdateDescriptorSets(device.handle, writes.count, writes.writes, 0, nullptr);
}

} // namespace vt
