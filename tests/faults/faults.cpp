#include "faults/faults.h"

#include <algorithm>
#include <mutex>

namespace vt {
namespace {

std::atomic<i64> countdown = -1;
std::atomic<bool> has_failed;

bool must_fail() {
    if (countdown < 0 || countdown-- != 0) return false;
    has_failed = true;
    errno = ENOMEM;
    return true;
}

// It cannot allocate for itself.
struct {
    std::mutex mutex;
    bool is_on;
    void* blocks[1 << 14];
    usize count;
} live;

void* note(void* block) {
    const std::lock_guard lock(live.mutex);
    if (live.is_on && block) {
        VT_ASSERT(live.count < count_of(live.blocks));
        live.blocks[live.count++] = block;
    }
    return block;
}

void forget(void* block) {
    const std::lock_guard lock(live.mutex);
    for (usize i = live.count; i-- > 0;) {
        if (live.blocks[i] == block) return void(live.blocks[i] = live.blocks[--live.count]);
    }
}

Vulkan real;

} // namespace

void fail_allocation_after(i64 count) {
    has_failed = false;
    countdown = count;
}

bool stop_failing() {
    countdown = -1;
    return has_failed;
}

void start_counting_blocks() {
    const std::lock_guard lock(live.mutex);
    live.is_on = true;
    live.count = 0;
}

usize stop_counting_blocks() {
    const std::lock_guard lock(live.mutex);
    live.is_on = false;
    return live.count;
}

void let_device_fail(vt_context* context) {
    Vulkan* vk = &asset_worker_renderer(&context->worker, nullptr)->device.vk;
    real = *vk;
#define MAY_FAIL(name)                                                                                                 \
    vk->name = [](auto... given) { return must_fail() ? VK_ERROR_OUT_OF_DEVICE_MEMORY : real.name(given...); }
    MAY_FAIL(AllocateMemory);
    MAY_FAIL(AllocateDescriptorSets);
    MAY_FAIL(AllocateCommandBuffers);
    MAY_FAIL(CreateBuffer);
    MAY_FAIL(CreateImage);
    MAY_FAIL(CreateImageView);
    MAY_FAIL(CreateSampler);
    MAY_FAIL(CreateCommandPool);
    MAY_FAIL(CreateDescriptorPool);
    MAY_FAIL(CreateShaderModule);
}

} // namespace vt

using namespace vt;

#define WRAP(Result, name, ...)                                                                                        \
    extern "C" Result __real_##name(__VA_ARGS__);                                                                      \
    extern "C" Result __wrap_##name(__VA_ARGS__)

WRAP(void*, malloc, size_t size) { return must_fail() ? nullptr : note(__real_malloc(size)); }
WRAP(void*, calloc, size_t count, size_t size) { return must_fail() ? nullptr : note(__real_calloc(count, size)); }
WRAP(void*, aligned_alloc, size_t step, size_t size) {
    return must_fail() ? nullptr : note(__real_aligned_alloc(step, size));
}

WRAP(void*, realloc, void* old, size_t size) {
    if (must_fail()) return nullptr;
    forget(old);
    return note(__real_realloc(old, size));
}

WRAP(void, free, void* block) {
    forget(block);
    __real_free(block);
}

WRAP(void*, _ZN2vt14pages_allocateEm, usize size) {
    return must_fail() ? nullptr : note(__real__ZN2vt14pages_allocateEm(size));
}

WRAP(void, _ZN2vt10pages_freeEPhm, u8* pages, usize size) {
    forget(pages);
    __real__ZN2vt10pages_freeEPhm(pages, size);
}

WRAP(u8*, _ZN2vt16arena_push_bytesEPNS_5ArenaEmm, Arena* arena, usize size, usize step) {
    return must_fail() ? nullptr : __real__ZN2vt16arena_push_bytesEPNS_5ArenaEmm(arena, size, step);
}

WRAP(u8*, _ZN2vt21arena_push_bytes_slowEPNS_5ArenaEmm, Arena* arena, usize size, usize step) {
    return must_fail() ? nullptr : __real__ZN2vt21arena_push_bytes_slowEPNS_5ArenaEmm(arena, size, step);
}

WRAP(bool, _ZN2vt12gpu_allocateEPNS_6DeviceEPNS_8GpuArenaEmPNS_7GpuSpanEPNS_5ErrorE, Device* device, GpuArena* arena,
     u64 size, GpuSpan* span, Error* error) {
    return must_fail() ? fail_memory(error)
                       : __real__ZN2vt12gpu_allocateEPNS_6DeviceEPNS_8GpuArenaEmPNS_7GpuSpanEPNS_5ErrorE(
                             device, arena, size, span, error);
}
