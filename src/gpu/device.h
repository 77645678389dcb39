// An open GPU with its one queue. Every submission takes the next number of a timeline, a *ticket*, so that one
// comparison tells whether the GPU is done with anything. Any thread may call these functions.
#pragma once

#include "base/array.h"
#include "gpu/instance.h"
#include "os/thread.h"

namespace vt {

struct GpuBlock;

// Must stay where it is.
struct Device {
    Instance instance;
    Vulkan vk;
    const Adapter* adapter;
    VkDevice handle;
    VkPhysicalDeviceMemoryProperties memory;
    bool imports_host_memory;
    bool presents;

    Mutex queue_mutex;
    VkQueue queue;
    VkSemaphore timeline;
    std::atomic<u64> last_ticket;

    Mutex spare_mutex;
    GpuBlock* spare_blocks; // see gpu/memory.h
};

// Starts from a zeroed struct. Destroy it after a failure too.
[[nodiscard]] bool device_create(Device* device, const char* wanted, InstanceOptions options, Error* error);
void device_destroy(Device* device);
// Makes a zeroed struct stand for `real` in all that records commands, and do nothing. It needs no destroying.
void device_make_mute(Device* device, const Device& real);

// A command buffer with a pool of its own, so that any one thread at a time may record it.
struct Commands {
    VkCommandPool pool;
    VkCommandBuffer buffer;
    u64 ticket; // of its last submission
};

// Waits until the GPU is done with its last contents, and starts to record. A zeroed struct is made on first use.
[[nodiscard]] bool commands_begin(Device* device, Commands* commands, Error* error);
// The two semaphores, which are for windows, may be null.
[[nodiscard]] bool commands_submit(Device* device, Commands* commands, Error* error, VkSemaphore wait = VK_NULL_HANDLE,
                                   VkSemaphore signal = VK_NULL_HANDLE);
void commands_destroy(Device* device, Commands* commands);

bool device_wait(Device* device, u64 ticket, Error* error);
void device_wait_idle(Device* device);
// False when the device is lost.
[[nodiscard]] bool device_poll(Device* device, u64 ticket, bool* is_done);
u64 device_finished_ticket(Device* device);

// Fails when the validation layers have found anything.
bool device_check_findings(const Device& device, Error* error);

// Orders all that was recorded before against all that comes after. Passes depend on one another through buffer
// addresses, one after the other, so a finer barrier would leave the GPU nothing more to overlap.
void barrier(const Device& device, VkCommandBuffer commands);

} // namespace vt
