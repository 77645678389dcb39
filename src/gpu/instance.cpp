#include "gpu/instance.h"

#include "base/arena.h"
#include "base/str.h"
#include "gpu/diagnosis.h"

#include <stdio.h>
#include <stdlib.h>

namespace vt {
namespace {

constexpr const char* VALIDATION_LAYER = "VK_LAYER_KHRONOS_validation";
constexpr const char* DRIVER_ADVICE =
    "It takes the GPU's own, or Mesa's software one (Debian and Ubuntu: mesa-vulkan-drivers).";

// clang-format off
#define VT_REQUIRED_FEATURES(X) \
    X(core.features, depthClamp) X(core.features, drawIndirectFirstInstance) X(core.features, fragmentStoresAndAtomics) \
    X(core.features, fullDrawIndexUint32) X(core.features, geometryShader) X(core.features, multiDrawIndirect) \
    X(core.features, shaderInt64) X(v12, bufferDeviceAddress) X(v12, scalarBlockLayout) X(v12, timelineSemaphore) \
    X(v13, dynamicRendering) X(v13, maintenance4) X(v13, shaderDemoteToHelperInvocation) X(v13, synchronization2)
// clang-format on

void features_link(Features* features) {
    *features = {{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &features->v12},
                 {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &features->v13},
                 {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES}};
}

VkBool32 report_finding(VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT,
                        const VkDebugUtilsMessengerCallbackDataEXT* data, void* user) {
    static_cast<Instance*>(user)->findings++;
    fprintf(stderr, "Vulkan validation: %s\n", data->pMessage);
    return VK_FALSE;
}

// Adds to the error a line for each cause. Returns false.
bool add_causes(const Instance& instance, Error* error) {
    if (!error || error->code != ErrorCode::NoDevice) return false;
    Scratch scratch;
    const Str causes = str_trim(diagnose(scratch, host_real(), instance));
    return causes.count && fail(error, error->code, "%s\n%.*s", error->message, VT_STR_ARGS(causes));
}

struct Names {
    const char* names[8];
    u32 count;
};

// Given the extension, Mesa tries to connect, and complains aloud when nothing says where to.
bool may_have_wayland() {
    constexpr const char* VARIABLES[] = {"WAYLAND_DISPLAY", "WAYLAND_SOCKET", "XDG_RUNTIME_DIR"};
    for (const char* name : VARIABLES) {
        const char* value = getenv(name); // NOLINT(concurrency-mt-unsafe): nothing of ours sets variables
        if (value && *value) return true;
    }
    return false;
}

void add_surface_extensions(const Vulkan& vk, Names* extensions) {
    constexpr const char* WAYLAND = "VK_KHR_wayland_surface";
    constexpr const char* WANTED[] = {"VK_KHR_surface", "VK_KHR_xcb_surface", "VK_KHR_xlib_surface", WAYLAND};
    VkExtensionProperties offered[128];
    u32 count = count_of(offered);
    if (vk.EnumerateInstanceExtensionProperties(nullptr, &count, offered) < VK_SUCCESS) return;
    for (const char* name : WANTED) {
        if (str_equal(name, WAYLAND) && !may_have_wayland()) continue;
        bool is_offered = false;
        for (u32 i = 0; i < count; i++) is_offered |= str_equal(name, offered[i].extensionName);
        if (is_offered) extensions->names[extensions->count++] = name;
    }
}

bool create_handle(Instance* instance, InstanceOptions options, PFN_vkGetInstanceProcAddr find, Error* error) {
    Vulkan& vk = instance->vk;
#define VT_LOAD_FUNCTION(name) vk.name = reinterpret_cast<PFN_vk##name>(find(instance->handle, "vk" #name));
    VT_VULKAN_GLOBAL_FUNCTIONS(VT_LOAD_FUNCTION)

    const VkValidationFeatureEnableEXT synchronization = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    const VkDebugUtilsMessengerCreateInfoEXT messenger = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity =
            VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = report_finding,
        .pUserData = instance};
    const VkValidationFeaturesEXT checks = {VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT, &messenger, 1, &synchronization};

    Names extensions = {};
    if (options.windows) add_surface_extensions(vk, &extensions);
    if (options.validate) {
        extensions.names[extensions.count++] = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
        extensions.names[extensions.count++] = VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME;
    }
    const VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pEngineName = "Vitrine", .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                       .pNext = options.validate ? &checks : nullptr,
                                       .pApplicationInfo = &application,
                                       .enabledLayerCount = options.validate ? 1u : 0u,
                                       .ppEnabledLayerNames = &VALIDATION_LAYER,
                                       .enabledExtensionCount = extensions.count,
                                       .ppEnabledExtensionNames = extensions.names};
    VkInstance handle = nullptr;
    const VkResult result = vk.CreateInstance(&info, nullptr, &handle);
    if (result == VK_ERROR_LAYER_NOT_PRESENT)
        return fail(error, ErrorCode::NoDevice,
                    "Vulkan's validation layers are not installed (on Debian: apt install vulkan-validationlayers)");
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER) {
        fail(error, ErrorCode::NoDevice, "no Vulkan driver was found. %s", DRIVER_ADVICE);
        return add_causes(*instance, error);
    }
    // Some loaders take a manifest that they cannot parse for a lack of memory.
    if (result == VK_ERROR_OUT_OF_HOST_MEMORY && diagnose_finds_bad_manifest(host_real())) {
        fail(error, ErrorCode::NoDevice, "the Vulkan loader cannot start.");
        return add_causes(*instance, error);
    }
    if (!vulkan_check(result, "start Vulkan", error)) return add_causes(*instance, error);

    instance->handle = handle;
    VT_VULKAN_INSTANCE_FUNCTIONS(VT_LOAD_FUNCTION)
    return !options.validate ||
           vulkan_check(vk.CreateDebugUtilsMessengerEXT(handle, &messenger, nullptr, &instance->messenger),
                        "listen to the validation layers", error);
}

// `wanted` is NONE for the first that will do.
void find_queue(const Vulkan& vk, Adapter* adapter, u32 wanted) {
    constexpr VkQueueFlags NEEDED = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    VkQueueFamilyProperties families[16];
    u32 count = count_of(families);
    vk.GetPhysicalDeviceQueueFamilyProperties(adapter->handle, &count, families);
    adapter->queue_family = NONE;
    for (u32 i = 0; i < count && adapter->queue_family == NONE; i++) {
        if ((families[i].queueFlags & NEEDED) != NEEDED || (wanted != NONE && i != wanted)) continue;
        adapter->queue_family = i;
        adapter->has_timestamps = families[i].timestampValidBits > 0;
    }
}

void describe_adapter(const Vulkan& vk, Adapter* adapter, u32 queue_family = NONE) {
    VkPhysicalDeviceDriverProperties driver = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceSubgroupProperties subgroups = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES, &driver};
    VkPhysicalDeviceProperties2 properties = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &subgroups};
    vk.GetPhysicalDeviceProperties2(adapter->handle, &properties);
    adapter->properties = properties.properties;
    snprintf(adapter->driver, sizeof adapter->driver, "%.100s %.150s", driver.driverName, driver.driverInfo);

    VkPhysicalDeviceMemoryProperties memory;
    vk.GetPhysicalDeviceMemoryProperties(adapter->handle, &memory);
    for (u32 i = 0; i < memory.memoryHeapCount; i++) {
        if (memory.memoryHeaps[i].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT)
            adapter->memory_bytes = max<u64>(adapter->memory_bytes, memory.memoryHeaps[i].size);
    }

    const u32 version = adapter->properties.apiVersion;
    if (version < VK_API_VERSION_1_3) {
        snprintf(adapter->problem, sizeof adapter->problem, "its driver has Vulkan %u.%u, and 1.3 is needed",
                 VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version));
        return;
    }
    Features features;
    features_link(&features);
    vk.GetPhysicalDeviceFeatures2(adapter->handle, &features.core);
    adapter->has_anisotropy = features.core.features.samplerAnisotropy;
    adapter->can_raster_in_compute =
        features.v12.shaderBufferInt64Atomics && (subgroups.supportedOperations & VK_SUBGROUP_FEATURE_ARITHMETIC_BIT);
    find_queue(vk, adapter, queue_family);

    const char* missing = features_first_missing(features);
    if (!(subgroups.supportedOperations & VK_SUBGROUP_FEATURE_BALLOT_BIT)) missing = "subgroup ballots";
    if (adapter->queue_family == NONE) missing = "a queue for graphics and compute";
    if (missing) snprintf(adapter->problem, sizeof adapter->problem, "it lacks %s", missing);
}

u32 preference(const Adapter& adapter) {
    if (adapter.problem[0]) return 0;
    switch (adapter.properties.deviceType) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return 4;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return 3;
    case VK_PHYSICAL_DEVICE_TYPE_CPU: return 1;
    default: return 2;
    }
}

void borrow(Instance* instance, const HostDevice& host) {
    Vulkan& vk = instance->vk;
    const PFN_vkGetInstanceProcAddr find = host.find;
    instance->handle = host.instance;
    instance->is_borrowed = true;
    VT_VULKAN_INSTANCE_FUNCTIONS(VT_LOAD_FUNCTION)
    Adapter* adapter = &instance->adapters[instance->adapter_count++];
    adapter->handle = host.adapter;
    describe_adapter(vk, adapter, host.queue_family);
    adapter->has_anisotropy &= host.has_anisotropy;
    adapter->can_raster_in_compute &= host.has_wide_atomics;
}

} // namespace

const char* features_first_missing(const Features& features) {
#define VT_CHECK_FEATURE(group, name)                                                                                  \
    if (!features.group.name) return #name;
    VT_REQUIRED_FEATURES(VT_CHECK_FEATURE)
    return nullptr;
}

void features_require(Features* features) {
    features_link(features);
    features_add_required(features);
}

void features_add_required(Features* features) {
#define VT_SET_FEATURE(group, name) features->group.name = VK_TRUE;
    VT_REQUIRED_FEATURES(VT_SET_FEATURE)
}

bool instance_create(Instance* instance, InstanceOptions options, Error* error) {
    if (options.host.device) {
        borrow(instance, options.host);
        return true;
    }
    Error cause;
    PFN_vkGetInstanceProcAddr find = nullptr;
    if (!library_open(&instance->loader, "libvulkan.so.1", &cause) ||
        !library_function(instance->loader, "vkGetInstanceProcAddr", &find, &cause)) {
        fail(error, ErrorCode::NoDevice,
             "the Vulkan loader is missing (%s). Install it (Debian and Ubuntu: libvulkan1).", cause.message);
        return add_causes(*instance, error);
    }
    const ScopedLock lock(&display_connection_mutex);
    if (!create_handle(instance, options, find, error)) return false;

    VkPhysicalDevice handles[MAX_ADAPTERS];
    u32 count = MAX_ADAPTERS;
    if (instance->vk.EnumeratePhysicalDevices(instance->handle, &count, handles) < VK_SUCCESS || count == 0) {
        fail(error, ErrorCode::NoDevice, "no Vulkan driver offers a device. %s", DRIVER_ADVICE);
        return add_causes(*instance, error);
    }
    instance->adapter_count = count;
    for (u32 i = 0; i < count; i++) {
        instance->adapters[i].handle = handles[i];
        describe_adapter(instance->vk, &instance->adapters[i]);
    }
    return true;
}

// The loader stays open: drivers leave threads and exit handlers behind that would outlive their code.
void instance_destroy(Instance* instance) {
    if (instance->messenger) instance->vk.DestroyDebugUtilsMessengerEXT(instance->handle, instance->messenger, nullptr);
    if (instance->handle && !instance->is_borrowed) instance->vk.DestroyInstance(instance->handle, nullptr);
    instance->messenger = VK_NULL_HANDLE;
    instance->handle = nullptr;
}

u32 instance_choose_adapter(const Instance& instance, const char* wanted, Error* error) {
    u32 index = NONE;
    const bool is_index = str_parse_u32(wanted, &index) && index < MAX_ADAPTERS;
    u32 best = NONE;
    for (u32 i = 0; i < instance.adapter_count; i++) {
        const Adapter& adapter = instance.adapters[i];
        if (is_index ? i != index : !str_contains_ignore_case(adapter.properties.deviceName, wanted)) continue;
        if (best == NONE || preference(adapter) > preference(instance.adapters[best])) best = i;
    }
    if (best == NONE) {
        fail(error, ErrorCode::NoDevice, "there is no device \"%s\" among the %u found", wanted,
             instance.adapter_count);
        add_causes(instance, error);
        return NONE;
    }
    const Adapter& adapter = instance.adapters[best];
    if (!adapter.problem[0]) return best;
    fail(error, ErrorCode::NoDevice, "cannot use %s: %s", adapter.properties.deviceName, adapter.problem);
    return NONE;
}

} // namespace vt
