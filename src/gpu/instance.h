// The Vulkan loader, an instance of it, and the devices that it offers.
#pragma once

#include "gpu/vulkan.h"
#include "os/library.h"
#include "os/thread.h"

#include <atomic>

namespace vt {

inline constexpr u32 MAX_ADAPTERS = 32;

// A device that could be opened.
struct Adapter {
    VkPhysicalDevice handle;
    VkPhysicalDeviceProperties properties;
    u64 memory_bytes;
    u32 queue_family;
    bool has_timestamps;
    bool has_anisotropy;
    bool can_raster_in_compute; // it has 64-bit atomics and subgroup sums
    char driver[256];
    char problem[256]; // empty when it has all that we need
};

// Must stay where it is.
struct Instance {
    Vulkan vk;
    Library loader;
    VkInstance handle;
    bool is_borrowed; // from a host, with its device
    VkDebugUtilsMessengerEXT messenger;
    std::atomic<u32> findings; // by the validation layers
    Adapter adapters[MAX_ADAPTERS];
    u32 adapter_count;
};

// A program's own device, to be used in place of opening one.
struct HostDevice {
    PFN_vkGetInstanceProcAddr find;
    VkInstance instance;
    VkPhysicalDevice adapter;
    VkDevice device;
    u32 queue_family;
    VkQueue queue;
    bool has_anisotropy;
    bool has_wide_atomics;
};

struct InstanceOptions {
    bool windows;
    bool validate;
    HostDevice host; // zeros for none
};

// Held by whoever may connect to an X server, as drivers do when an instance is made. libXau builds the name of the
// authority file in a static buffer, so of two connections at once either can be refused.
inline Mutex display_connection_mutex;

// Starts from a zeroed struct, and fails unless there is at least one adapter. Destroy it after a failure too.
[[nodiscard]] bool instance_create(Instance* instance, InstanceOptions options, Error* error);
void instance_destroy(Instance* instance);

// `wanted` is an index, a part of a name in either case, or null or empty for the best. NONE on failure.
u32 instance_choose_adapter(const Instance& instance, const char* wanted, Error* error);

inline bool adapter_is_software(const Adapter& adapter) {
    return adapter.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
}

// The features that we need of a device. The links are set by features_require, so it must stay where it is.
struct Features {
    VkPhysicalDeviceFeatures2 core;
    VkPhysicalDeviceVulkan12Features v12;
    VkPhysicalDeviceVulkan13Features v13;
};

void features_require(Features* features);
// Only turns on those that are needed.
void features_add_required(Features* features);
// The name of a needed one that is off, or null.
const char* features_first_missing(const Features& features);

} // namespace vt
