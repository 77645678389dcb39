#include "gpu/device.h"

#include "base/arena.h"
#include "base/str.h"
#include "gpu/memory.h"

namespace vt {
namespace {

bool has_extension(const Device& device, const char* name) {
    const auto enumerate = device.vk.EnumerateDeviceExtensionProperties;
    u32 count = 0;
    if (enumerate(device.adapter->handle, nullptr, &count, nullptr) < VK_SUCCESS) return false;
    Scratch scratch;
    auto* offered = arena_push_uninit<VkExtensionProperties>(scratch, count);
    if (!offered || enumerate(device.adapter->handle, nullptr, &count, offered) < VK_SUCCESS) return false;
    for (u32 i = 0; i < count; i++) {
        if (str_equal(name, offered[i].extensionName)) return true;
    }
    return false;
}

bool create_handle(Device* device, bool windows, Error* error) {
    const char* extensions[2];
    u32 extension_count = 0;
    device->imports_host_memory = has_extension(*device, VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME);
    if (device->imports_host_memory) extensions[extension_count++] = VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME;
    device->presents = windows && has_extension(*device, VK_KHR_SWAPCHAIN_EXTENSION_NAME);
    if (device->presents) extensions[extension_count++] = VK_KHR_SWAPCHAIN_EXTENSION_NAME;

    Features features;
    features_require(&features);
    features.core.features.samplerAnisotropy = device->adapter->has_anisotropy;
    features.v12.shaderBufferInt64Atomics = device->adapter->can_raster_in_compute;
    const f32 priority = 1;
    const VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueFamilyIndex = device->adapter->queue_family,
                                           .queueCount = 1,
                                           .pQueuePriorities = &priority};
    const VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                     .pNext = &features.core,
                                     .queueCreateInfoCount = 1,
                                     .pQueueCreateInfos = &queue,
                                     .enabledExtensionCount = extension_count,
                                     .ppEnabledExtensionNames = extensions};
    VkDevice handle = nullptr;
    const VkResult result = device->vk.CreateDevice(device->adapter->handle, &info, nullptr, &handle);
    if (result == VK_SUCCESS) device->handle = handle;
    return vulkan_check(result, "open the GPU", error);
}

template <typename Result, typename... Arguments>
void make_mute(Result (**function)(Arguments...)) {
    *function = [](Arguments...) { return Result(); };
}

VkSemaphoreSubmitInfo semaphore_use(VkSemaphore semaphore, u64 value) {
    return {VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, nullptr, semaphore, value, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
}

} // namespace

bool device_create(Device* device, const char* wanted, InstanceOptions options, Error* error) {
    if (!instance_create(&device->instance, options, error)) return false;
    const u32 index = instance_choose_adapter(device->instance, wanted, error);
    if (index == NONE) return false;
    device->adapter = &device->instance.adapters[index];
    device->vk = device->instance.vk;
    device->handle = options.host.device;
    device->queue = options.host.queue;
    if (!device->handle && !create_handle(device, options.windows, error)) return false;

    Vulkan& vk = device->vk;
#define VT_LOAD_FUNCTION(name)                                                                                         \
    vk.name = reinterpret_cast<PFN_vk##name>(vk.GetDeviceProcAddr(device->handle, "vk" #name));
    VT_VULKAN_DEVICE_FUNCTIONS(VT_LOAD_FUNCTION)
    vk.GetPhysicalDeviceMemoryProperties(device->adapter->handle, &device->memory);
    if (!device->queue) vk.GetDeviceQueue(device->handle, device->adapter->queue_family, 0, &device->queue);
    const VkSemaphoreTypeCreateInfo type = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                            VK_SEMAPHORE_TYPE_TIMELINE};
    const VkSemaphoreCreateInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type};
    return vulkan_check(vk.CreateSemaphore(device->handle, &info, nullptr, &device->timeline), "make a timeline",
                        error);
}

void device_destroy(Device* device) {
    if (device->handle) {
        device_wait_idle(device);
        gpu_free_spare_blocks(device);
        device->vk.DestroySemaphore(device->handle, device->timeline, nullptr);
        if (!device->instance.is_borrowed) device->vk.DestroyDevice(device->handle, nullptr);
        device->handle = nullptr;
    }
    instance_destroy(&device->instance);
}

void device_make_mute(Device* device, const Device& real) {
    device->adapter = real.adapter;
#define VT_MUTE_FUNCTION(name) make_mute(&device->vk.name);
    VT_VULKAN_DEVICE_FUNCTIONS(VT_MUTE_FUNCTION)
}

bool commands_begin(Device* device, Commands* commands, Error* error) {
    const Vulkan& vk = device->vk;
    const char* action = "record commands";
    if (!commands->pool) {
        const VkCommandPoolCreateInfo info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                              VK_COMMAND_POOL_CREATE_TRANSIENT_BIT, device->adapter->queue_family};
        if (!vulkan_check(vk.CreateCommandPool(device->handle, &info, nullptr, &commands->pool), action, error))
            return false;
    }
    if (!commands->buffer) {
        const VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                                  commands->pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
        if (!vulkan_check(vk.AllocateCommandBuffers(device->handle, &info, &commands->buffer), action, error))
            return false;
    }
    const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                            VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    return device_wait(device, commands->ticket, error) &&
           vulkan_check(vk.ResetCommandPool(device->handle, commands->pool, 0), action, error) &&
           vulkan_check(vk.BeginCommandBuffer(commands->buffer, &begin), action, error);
}

bool commands_submit(Device* device, Commands* commands, Error* error, VkSemaphore wait, VkSemaphore signal) {
    if (!vulkan_check(device->vk.EndCommandBuffer(commands->buffer), "record commands", error)) return false;
    const ScopedLock lock(&device->queue_mutex);
    const u64 ticket = device->last_ticket + 1;
    const VkSemaphoreSubmitInfo waits = semaphore_use(wait, 0);
    const VkSemaphoreSubmitInfo signals[] = {semaphore_use(device->timeline, ticket), semaphore_use(signal, 0)};
    const VkCommandBufferSubmitInfo buffer = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr, commands->buffer};
    const VkSubmitInfo2 info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                                .waitSemaphoreInfoCount = wait ? 1u : 0u,
                                .pWaitSemaphoreInfos = &waits,
                                .commandBufferInfoCount = 1,
                                .pCommandBufferInfos = &buffer,
                                .signalSemaphoreInfoCount = signal ? 2u : 1u,
                                .pSignalSemaphoreInfos = signals};
    if (!vulkan_check(device->vk.QueueSubmit2(device->queue, 1, &info, VK_NULL_HANDLE), "submit work", error))
        return false;
    device->last_ticket = commands->ticket = ticket;
    return true;
}

void commands_destroy(Device* device, Commands* commands) {
    if (!commands->pool) return;
    device_wait(device, commands->ticket, nullptr);
    device->vk.DestroyCommandPool(device->handle, commands->pool, nullptr);
    *commands = {};
}

bool device_wait(Device* device, u64 ticket, Error* error) {
    if (ticket == 0) return true;
    const VkSemaphoreWaitInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, nullptr, 0, 1, &device->timeline, &ticket};
    return vulkan_check(device->vk.WaitSemaphores(device->handle, &info, UINT64_MAX), "wait for the GPU", error);
}

void device_wait_idle(Device* device) {
    const ScopedLock lock(&device->queue_mutex);
    device->vk.QueueWaitIdle(device->queue);
}

bool device_poll(Device* device, u64 ticket, bool* is_done) {
    u64 finished = 0;
    const VkResult result = device->vk.GetSemaphoreCounterValue(device->handle, device->timeline, &finished);
    *is_done = finished >= ticket;
    return result == VK_SUCCESS;
}

u64 device_finished_ticket(Device* device) {
    u64 ticket = 0;
    return device->vk.GetSemaphoreCounterValue(device->handle, device->timeline, &ticket) == VK_SUCCESS ? ticket : 0;
}

bool device_check_findings(const Device& device, Error* error) {
    const u32 findings = device.instance.findings;
    return findings == 0 || fail(error, ErrorCode::Validation, "Vulkan's validation layers made %u findings", findings);
}

void barrier(const Device& device, VkCommandBuffer commands) {
    const VkMemoryBarrier2 all = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER_2,
                                  .srcStageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                                  .srcAccessMask = VK_ACCESS_2_MEMORY_WRITE_BIT,
                                  .dstStageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_2_HOST_BIT,
                                  .dstAccessMask = VK_ACCESS_2_MEMORY_READ_BIT | VK_ACCESS_2_HOST_READ_BIT |
                                                   VK_ACCESS_2_MEMORY_WRITE_BIT};
    const VkDependencyInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO, .memoryBarrierCount = 1, .pMemoryBarriers = &all};
    device.vk.CmdPipelineBarrier2(commands, &info);
}

} // namespace vt
