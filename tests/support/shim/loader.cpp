// Stands in for the Vulkan loader, passes everything on to the one in $SHIM_LOADER, and makes trouble on request.
//
// A device that is given an image of 37 by 41 texels is lost at its next submission. $SHIM_FAULT strikes once, at the
// submission whose number is $SHIM_AT: "lose" loses the device, "hang" never returns, and a number is a signal to send.
// $SHIM_MEMORY is the MiB that the device has.
#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include <atomic>
#include <dlfcn.h>
#include <map>
#include <mutex>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace {

PFN_vkGetDeviceProcAddr find_in_device;
PFN_vkCreateDevice create_device;
PFN_vkCreateImage create_image;
PFN_vkAllocateMemory allocate_memory;
PFN_vkFreeMemory free_memory;
PFN_vkQueueSubmit2 submit;
PFN_vkQueueWaitIdle wait_for_queue;
PFN_vkWaitSemaphores wait_for_semaphores;
PFN_vkGetSemaphoreCounterValue read_semaphore;
std::atomic<bool> is_doomed, is_lost;
std::atomic<int> submissions;
std::mutex memory_mutex;
std::map<VkDeviceMemory, VkDeviceSize> allocated;

VkResult on_create_device(VkPhysicalDevice adapter, const VkDeviceCreateInfo* info, const VkAllocationCallbacks* memory,
                          VkDevice* device) {
    is_doomed = is_lost = false;
    return create_device(adapter, info, memory, device);
}

VkResult on_create_image(VkDevice device, const VkImageCreateInfo* info, const VkAllocationCallbacks* memory,
                         VkImage* image) {
    if (info->extent.width == 37 && info->extent.height == 41) is_doomed = true;
    return create_image(device, info, memory, image);
}

VkResult on_allocate(VkDevice device, const VkMemoryAllocateInfo* info, const VkAllocationCallbacks* callbacks,
                     VkDeviceMemory* memory) {
    const std::lock_guard lock(memory_mutex);
    VkDeviceSize total = info->allocationSize;
    for (const auto& [other, size] : allocated) total += size;
    if (const char* most = getenv("SHIM_MEMORY"); most && total > VkDeviceSize(atoi(most)) << 20)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    const VkResult result = allocate_memory(device, info, callbacks, memory);
    if (result == VK_SUCCESS) allocated[*memory] = info->allocationSize;
    return result;
}

void on_free(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks* callbacks) {
    const std::lock_guard lock(memory_mutex);
    allocated.erase(memory);
    free_memory(device, memory, callbacks);
}

void strike(const char* fault) {
    if (strcmp(fault, "lose") == 0) {
        is_doomed = true;
    } else if (strcmp(fault, "hang") == 0) {
        dprintf(STDOUT_FILENO, "hanging\n");
        for (;;) pause();
    } else {
        kill(getpid(), atoi(fault));
    }
}

VkResult on_submit(VkQueue queue, uint32_t count, const VkSubmitInfo2* infos, VkFence fence) {
    if (const char* at = getenv("SHIM_AT"); at && ++submissions == atoi(at)) strike(getenv("SHIM_FAULT"));
    if (!is_doomed) return submit(queue, count, infos, fence);
    wait_for_queue(queue); // a device that is really lost touches no more memory
    is_lost = true;
    return VK_ERROR_DEVICE_LOST;
}

VkResult on_wait(VkDevice device, const VkSemaphoreWaitInfo* info, uint64_t timeout) {
    return is_lost ? VK_ERROR_DEVICE_LOST : wait_for_semaphores(device, info, timeout);
}

VkResult on_read(VkDevice device, VkSemaphore semaphore, uint64_t* value) {
    return is_lost ? VK_ERROR_DEVICE_LOST : read_semaphore(device, semaphore, value);
}

PFN_vkVoidFunction on_find_in_device(VkDevice device, const char* name);

PFN_vkVoidFunction intercept(const char* name, PFN_vkVoidFunction found) {
    auto hook = [&]<typename Function>(const char* wanted, Function* real, Function ours) {
        if (!found || strcmp(name, wanted) != 0) return;
        *real = reinterpret_cast<Function>(found);
        if (ours) found = reinterpret_cast<PFN_vkVoidFunction>(ours);
    };
    hook("vkGetDeviceProcAddr", &find_in_device, &on_find_in_device);
    hook("vkCreateDevice", &create_device, &on_create_device);
    hook("vkCreateImage", &create_image, &on_create_image);
    hook("vkAllocateMemory", &allocate_memory, &on_allocate);
    hook("vkFreeMemory", &free_memory, &on_free);
    hook("vkQueueSubmit2", &submit, &on_submit);
    hook("vkQueueWaitIdle", &wait_for_queue, PFN_vkQueueWaitIdle{});
    hook("vkWaitSemaphores", &wait_for_semaphores, &on_wait);
    hook("vkGetSemaphoreCounterValue", &read_semaphore, &on_read);
    return found;
}

PFN_vkVoidFunction on_find_in_device(VkDevice device, const char* name) {
    return intercept(name, find_in_device(device, name));
}

} // namespace

extern "C" PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char* name) {
    static const auto find = reinterpret_cast<PFN_vkGetInstanceProcAddr>(
        dlsym(dlopen(getenv("SHIM_LOADER"), RTLD_NOW), "vkGetInstanceProcAddr"));
    return intercept(name, find(instance, name));
}

// When this library is preloaded, files that serve as memory are spared a soft limit on the size of files.
extern "C" int ftruncate(int file, off_t size) noexcept {
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    const rlimit lifted = {limit.rlim_max, limit.rlim_max};
    setrlimit(RLIMIT_FSIZE, &lifted);
    const int result = int(syscall(SYS_ftruncate, file, size));
    setrlimit(RLIMIT_FSIZE, &limit);
    return result;
}

extern "C" int ftruncate64(int file, off64_t size) noexcept { return ftruncate(file, size); }
