#include "gpu/memory.h"

#include <stdlib.h>

namespace vt {
namespace {

constexpr u64 MIN_BLOCK_SIZE = 256 * KIB;
constexpr u64 MAX_GROWN_BLOCK_SIZE = 64 * MIB;
constexpr u64 MAX_SPARE_BYTES = 512 * MIB;
constexpr VkMemoryPropertyFlags MAPPABLE = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;

bool is_mapped(MemoryKind kind) { return kind == MemoryKind::Upload || kind == MemoryKind::Readback; }

u32 find_memory_type(const Device& device, u32 allowed, VkMemoryPropertyFlags flags) {
    for (u32 i = 0; i < device.memory.memoryTypeCount; i++) {
        if ((allowed >> i & 1) && (device.memory.memoryTypes[i].propertyFlags & flags) == flags) return i;
    }
    return NONE;
}

u32 choose_memory_type(const Device& device, MemoryKind kind, u32 allowed) {
    const VkMemoryPropertyFlags needed = is_mapped(kind) ? MAPPABLE : 0;
    const VkMemoryPropertyFlags liked = kind == MemoryKind::Readback ? VK_MEMORY_PROPERTY_HOST_CACHED_BIT
                                        : kind == MemoryKind::Upload ? VkMemoryPropertyFlagBits{}
                                                                     : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    const u32 type = find_memory_type(device, allowed, needed | liked);
    return type != NONE ? type : find_memory_type(device, allowed, needed);
}

// Gives the block its buffer, unless it is for images, and its memory, which `pages` may supply.
VkResult block_build(Device* device, GpuBlock* block, u32 allowed_types, u8* pages) {
    const Vulkan& vk = device->vk;
    const bool has_address = block->kind != MemoryKind::Images && !pages;
    VkMemoryRequirements needs = {block->size, 1, allowed_types};
    if (block->kind != MemoryKind::Images) {
        constexpr VkBufferUsageFlags ANY_USE = VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                                               VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
                                               VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
                                               VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
        const VkExternalMemoryBufferCreateInfo external = {VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO,
                                                           nullptr, HOST_PAGES};
        const VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                         .pNext = pages ? &external : nullptr,
                                         .size = block->size,
                                         .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | (pages ? 0 : ANY_USE)};
        if (const VkResult result = vk.CreateBuffer(device->handle, &info, nullptr, &block->buffer)) return result;
        vk.GetBufferMemoryRequirements(device->handle, block->buffer, &needs);
    }
    block->memory_type = choose_memory_type(*device, block->kind, needs.memoryTypeBits & allowed_types);
    if (block->memory_type == NONE) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    const u32 heap = device->memory.memoryTypes[block->memory_type].heapIndex;
    if (needs.size > device->memory.memoryHeaps[heap].size) return VK_ERROR_OUT_OF_DEVICE_MEMORY;

    const VkImportMemoryHostPointerInfoEXT import = {VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT, nullptr,
                                                     HOST_PAGES, pages};
    const VkMemoryAllocateFlagsInfo flags = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                             VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, block->memory_type};
    if (has_address) info.pNext = &flags;
    if (pages) info.pNext = &import;
    if (const VkResult result = vk.AllocateMemory(device->handle, &info, nullptr, &block->memory)) return result;
    if (!block->buffer) return VK_SUCCESS;
    if (const VkResult result = vk.BindBufferMemory(device->handle, block->buffer, block->memory, 0)) return result;

    const VkBufferDeviceAddressInfo address = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr, block->buffer};
    if (has_address) block->address = vk.GetBufferDeviceAddress(device->handle, &address);
    void* mapped = pages;
    const VkResult result = is_mapped(block->kind) && !pages
                                ? vk.MapMemory(device->handle, block->memory, 0, VK_WHOLE_SIZE, 0, &mapped)
                                : VK_SUCCESS;
    block->mapped = static_cast<u8*>(mapped);
    return result;
}

GpuBlock* block_create(Device* device, MemoryKind kind, u64 size, u32 allowed_types, u8* pages, Error* error) {
    auto* block = static_cast<GpuBlock*>(calloc(1, sizeof(GpuBlock)));
    if (!block) {
        fail_memory(error);
        return nullptr;
    }
    block->kind = kind;
    block->size = size;
    const VkResult result = block_build(device, block, allowed_types, pages);
    if (result == VK_SUCCESS) return block;
    gpu_block_free(device, block);
    vulkan_check(result, "allocate memory", error);
    error_prefix(error, "%llu MiB are needed at once: ", static_cast<unsigned long long>(div_ceil<u64>(size, MIB)));
    return nullptr;
}

GpuBlock* take_spare_block(Device* device, MemoryKind kind, u64 size, u32 allowed_types) {
    const u64 finished = device_finished_ticket(device);
    const ScopedLock lock(&device->spare_mutex);
    GpuBlock** best = nullptr;
    for (GpuBlock** link = &device->spare_blocks; *link; link = &(*link)->next) {
        const GpuBlock* block = *link;
        const bool fits = block->size >= size && block->size / 2 <= size;
        if (block->kind != kind || !(allowed_types >> block->memory_type & 1) || !fits || block->ticket > finished)
            continue;
        if (!best || block->size < (*best)->size) best = link;
    }
    if (!best) return nullptr;
    GpuBlock* block = *best;
    *best = block->next;
    return block;
}

GpuBlock* block_acquire(Device* device, MemoryKind kind, u64 size, u32 allowed_types, Error* error) {
    if (GpuBlock* block = take_spare_block(device, kind, size, allowed_types)) return block;
    if (GpuBlock* block = block_create(device, kind, size, allowed_types, nullptr, error)) return block;
    gpu_free_spare_blocks(device);
    return block_create(device, kind, size, allowed_types, nullptr, error);
}

// Not under the spare blocks' lock: freeing can take milliseconds, and a frame may want a block meanwhile.
void free_blocks(Device* device, GpuBlock* blocks) {
    while (GpuBlock* block = blocks) {
        blocks = block->next;
        device_wait(device, block->ticket, nullptr);
        gpu_block_free(device, block);
    }
}

// Keeps the most recent spare blocks, and frees the rest as the GPU finishes with them.
void recycle_blocks(Device* device, GpuBlock* blocks, u64 ticket) {
    if (!blocks) return;
    const u64 finished = device_finished_ticket(device);
    GpuBlock* surplus = nullptr;
    defer { free_blocks(device, surplus); };
    const ScopedLock lock(&device->spare_mutex);
    while (GpuBlock* block = blocks) {
        blocks = block->next;
        block->ticket = ticket;
        block->next = device->spare_blocks;
        device->spare_blocks = block;
    }
    u64 kept = 0;
    for (GpuBlock** link = &device->spare_blocks; *link;) {
        GpuBlock* block = *link;
        if (kept + block->size > MAX_SPARE_BYTES && block->ticket <= finished) {
            *link = std::exchange(block->next, surplus);
            surplus = block;
        } else {
            kept += block->size;
            link = &block->next;
        }
    }
}

struct Place {
    GpuBlock* block;
    u64 offset;
};

bool arena_take(Device* device, GpuArena* arena, const VkMemoryRequirements& needs, Place* place, Error* error) {
    if (needs.size > UINT64_MAX / 4) return fail_memory(error);
    const u64 size = align_up<u64>(max<u64>(needs.size, 1), GPU_ALIGNMENT);
    const u64 alignment = max<u64>(needs.alignment, GPU_ALIGNMENT);
    GpuBlock* newest = arena->newest.load();
    if (newest && (needs.memoryTypeBits >> newest->memory_type & 1) && newest->used.load() + size <= newest->size) {
        const u64 offset = align_up(newest->used.fetch_add(size + alignment - GPU_ALIGNMENT), alignment);
        *place = {newest, offset};
        if (offset + size <= newest->size) return true;
    }

    // Threads that get here together each add a block, and none waits for another.
    const u64 grown = newest ? min(2 * newest->size, MAX_GROWN_BLOCK_SIZE) : max(arena->block_size, MIN_BLOCK_SIZE);
    GpuBlock* block = block_acquire(device, arena->kind, max(size, grown), needs.memoryTypeBits, error);
    if (!block) return false;
    block->used = size;
    block->next = newest;
    while (!arena->newest.compare_exchange_weak(block->next, block)) {
    }
    *place = {block, 0};
    return true;
}

} // namespace

bool gpu_allocate(Device* device, GpuArena* arena, u64 size, GpuSpan* span, Error* error) {
    Place place;
    if (!arena_take(device, arena, {size, GPU_ALIGNMENT, ~0u}, &place, error)) return false;
    const GpuBlock& block = *place.block;
    *span = {block.buffer, place.offset, size, block.address + place.offset,
             block.mapped ? block.mapped + place.offset : nullptr};
    return true;
}

bool gpu_bind_image(Device* device, GpuArena* arena, VkImage image, Error* error) {
    VkMemoryRequirements needs;
    device->vk.GetImageMemoryRequirements(device->handle, image, &needs);
    Place place;
    return arena_take(device, arena, needs, &place, error) &&
           vulkan_check(device->vk.BindImageMemory(device->handle, image, place.block->memory, place.offset),
                        "give an image its memory", error);
}

void gpu_arena_release(Device* device, GpuArena* arena, u64 ticket) {
    recycle_blocks(device, arena->newest.exchange(nullptr), ticket);
}

void gpu_arena_rewind(Device* device, GpuArena* arena) {
    GpuBlock* newest = arena->newest.load();
    if (!newest) return;
    recycle_blocks(device, newest->next, 0);
    newest->next = nullptr;
    newest->used = 0;
}

GpuBlock* gpu_block_import(Device* device, Slice<u8> pages) {
    VkMemoryHostPointerPropertiesEXT properties = {VK_STRUCTURE_TYPE_MEMORY_HOST_POINTER_PROPERTIES_EXT};
    if (!device->imports_host_memory ||
        device->vk.GetMemoryHostPointerPropertiesEXT(device->handle, HOST_PAGES, pages.data, &properties) != VK_SUCCESS)
        return nullptr;
    return block_create(device, MemoryKind::Upload, pages.count, properties.memoryTypeBits, pages.data, nullptr);
}

void gpu_block_free(Device* device, GpuBlock* block) {
    device->vk.DestroyBuffer(device->handle, block->buffer, nullptr);
    device->vk.FreeMemory(device->handle, block->memory, nullptr);
    free(block);
}

void gpu_free_spare_blocks(Device* device) {
    mutex_lock(&device->spare_mutex);
    GpuBlock* blocks = std::exchange(device->spare_blocks, nullptr);
    mutex_unlock(&device->spare_mutex);
    free_blocks(device, blocks);
}

bool gpu_buffer_reserve(Device* device, GpuBuffer* buffer, u64 size, Error* error) {
    if (buffer->span.buffer && size <= buffer->span.size) return true;
    gpu_buffer_release(device, buffer);
    return gpu_allocate(device, &buffer->arena, size, &buffer->span, error);
}

void gpu_buffer_release(Device* device, GpuBuffer* buffer) {
    gpu_arena_release(device, &buffer->arena, device->last_ticket);
    buffer->span = {};
}

} // namespace vt
