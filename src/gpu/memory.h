// Linear allocation of GPU memory. An arena belongs to a model, a scene, a target or a frame; any number of threads may
// allocate from it, each with one atomic add. Its blocks go back to the device all at once, with the ticket of their
// last use, and are handed out again when the GPU has passed that ticket.
#pragma once

#include "gpu/device.h"

namespace vt {

constexpr auto HOST_PAGES = VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT;

enum class MemoryKind : u32 {
    Buffers,  // on the device
    Images,   // likewise; apart from buffers, which some devices want on other pages
    Upload,   // mapped, for the CPU to write
    Readback, // mapped, for the CPU to read
};

inline constexpr u64 GPU_ALIGNMENT = 256; // the most that any device asks of a buffer offset

struct GpuBlock {
    GpuBlock* next;
    MemoryKind kind;
    u32 memory_type;
    VkDeviceMemory memory;
    VkBuffer buffer; // spans the block, unless it is for images
    VkDeviceAddress address;
    u8* mapped;
    u64 size;
    std::atomic<u64> used; // may pass `size`, once the block is full
    u64 ticket;            // while it is spare
};

// `GpuArena arena = {MemoryKind::Buffers};` is ready for use.
struct GpuArena {
    MemoryKind kind;
    u64 block_size; // the least that a new block has; an owner that knows its whole need says so here
    std::atomic<GpuBlock*> newest;
};

struct GpuSpan {
    VkBuffer buffer;
    u64 offset;
    u64 size;
    VkDeviceAddress address;
    u8* mapped; // for Upload and Readback
};

[[nodiscard]] bool gpu_allocate(Device* device, GpuArena* arena, u64 size, GpuSpan* span, Error* error);
[[nodiscard]] bool gpu_bind_image(Device* device, GpuArena* arena, VkImage image, Error* error);

// These two are for the arena's owner, while nobody allocates. Rewinding keeps the newest block; the GPU must be done.
void gpu_arena_release(Device* device, GpuArena* arena, u64 ticket);
void gpu_arena_rewind(Device* device, GpuArena* arena);

// A block over the caller's own pages, or null if the device cannot read them. It is in no arena.
GpuBlock* gpu_block_import(Device* device, Slice<u8> pages);
void gpu_block_free(Device* device, GpuBlock* block);

// Waits for the GPU where it must.
void gpu_free_spare_blocks(Device* device);

// A buffer in an arena of its own, for what is sized by need and may have to grow.
struct GpuBuffer {
    GpuArena arena;
    GpuSpan span;
};

// Growing loses the contents.
[[nodiscard]] bool gpu_buffer_reserve(Device* device, GpuBuffer* buffer, u64 size, Error* error);
void gpu_buffer_release(Device* device, GpuBuffer* buffer);

} // namespace vt
