#include "gpu/in_place.h"

#include "asset/mips.h"
#include "base/pages.h"

namespace vt {
namespace {

u64 offset_of(const SharedPages& pages, const u8* bytes) { return u64(bytes - pages.bytes.data); }

bool meets(const VkMemoryRequirements& needs, const SharedPages& pages, u64 offset) {
    return (needs.memoryTypeBits >> pages.memory_type & 1) && offset % needs.alignment == 0 &&
           range_fits(offset, needs.size, pages.bytes.count);
}

bool allows_linear(const Device& device, const ImageDesc& desc) {
    VkImageFormatProperties limits;
    return device.vk.GetPhysicalDeviceImageFormatProperties(device.adapter->handle, desc.format, VK_IMAGE_TYPE_2D,
                                                            VK_IMAGE_TILING_LINEAR, desc.usage, 0,
                                                            &limits) == VK_SUCCESS &&
           desc.levels <= limits.maxMipLevels && desc.width <= limits.maxExtent.width &&
           desc.height <= limits.maxExtent.height;
}

bool has_cooked_layout(const Device& device, const Image& image) {
    u64 offset = 0;
    for (u32 level = 0; level < image.desc.levels; level++) {
        const u32 width = mip_side(image.desc.width, level);
        const VkImageSubresource part = {VK_IMAGE_ASPECT_COLOR_BIT, level, 0};
        VkSubresourceLayout layout;
        device.vk.GetImageSubresourceLayout(device.handle, image.handle, &part, &layout);
        if (layout.offset != offset || layout.rowPitch != mip_pitch(width)) return false;
        offset += mip_level_size(width, mip_side(image.desc.height, level));
    }
    return true;
}

bool build_image(const Device& device, const SharedPages& pages, u64 offset, Image* image) {
    const Vulkan& vk = device.vk;
    const ImageDesc& desc = image->desc;
    const VkExternalMemoryImageCreateInfo external = {VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO, nullptr,
                                                      HOST_PAGES};
    const VkImageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                    .pNext = &external,
                                    .imageType = VK_IMAGE_TYPE_2D,
                                    .format = desc.format,
                                    .extent = {desc.width, desc.height, 1},
                                    .mipLevels = desc.levels,
                                    .arrayLayers = 1,
                                    .samples = VK_SAMPLE_COUNT_1_BIT,
                                    .tiling = VK_IMAGE_TILING_LINEAR,
                                    .usage = desc.usage};
    if (!allows_linear(device, desc) || vk.CreateImage(device.handle, &info, nullptr, &image->handle) != VK_SUCCESS)
        return false;
    VkMemoryRequirements needs;
    vk.GetImageMemoryRequirements(device.handle, image->handle, &needs);
    const VkImageViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                        .image = image->handle,
                                        .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                        .format = desc.format,
                                        .subresourceRange = image_range(*image)};
    return meets(needs, pages, offset) && has_cooked_layout(device, *image) &&
           vk.BindImageMemory(device.handle, image->handle, pages.memory, offset) == VK_SUCCESS &&
           vk.CreateImageView(device.handle, &view, nullptr, &image->view) == VK_SUCCESS;
}

} // namespace

bool shared_pages_import(Device* device, Bytes bytes, SharedPages* pages) {
    const usize lead = reinterpret_cast<uintptr_t>(bytes.data) % page_size();
    u8* start = const_cast<u8*>(bytes.data) - lead;
    *pages = {.bytes = {start, align_up(lead + bytes.count, page_size())}};
    VkMemoryHostPointerPropertiesEXT properties = {VK_STRUCTURE_TYPE_MEMORY_HOST_POINTER_PROPERTIES_EXT};
    if (bytes.count == 0 ||
        device->vk.GetMemoryHostPointerPropertiesEXT(device->handle, HOST_PAGES, start, &properties) != VK_SUCCESS ||
        properties.memoryTypeBits == 0)
        return false;
    pages->memory_type = lowest_bit(properties.memoryTypeBits);
    const u32 heap = device->memory.memoryTypes[pages->memory_type].heapIndex;
    if (pages->bytes.count > device->memory.memoryHeaps[heap].size) return false;

    const VkMemoryAllocateFlagsInfo flags = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                             VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    const VkImportMemoryHostPointerInfoEXT import = {VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT, &flags,
                                                     HOST_PAGES, start};
    const VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &import, pages->bytes.count,
                                       pages->memory_type};
    if (device->vk.AllocateMemory(device->handle, &info, nullptr, &pages->memory) == VK_SUCCESS) return true;
    *pages = {};
    return false;
}

void shared_pages_free(Device* device, SharedPages* pages) {
    device->vk.FreeMemory(device->handle, pages->memory, nullptr);
    *pages = {};
}

bool buffer_in_place(Device* device, const SharedPages& pages, Bytes bytes, GpuSpan* span) {
    const Vulkan& vk = device->vk;
    const VkExternalMemoryBufferCreateInfo external = {VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, nullptr,
                                                       HOST_PAGES};
    const VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                     .pNext = &external,
                                     .size = bytes.count,
                                     .usage = VK_BUFFER_USAGE_INDEX_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                              VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
    VkBuffer buffer;
    if (!pages.memory || vk.CreateBuffer(device->handle, &info, nullptr, &buffer) != VK_SUCCESS) return false;
    VkMemoryRequirements needs;
    vk.GetBufferMemoryRequirements(device->handle, buffer, &needs);
    const u64 offset = offset_of(pages, bytes.data);
    if (!meets(needs, pages, offset) ||
        vk.BindBufferMemory(device->handle, buffer, pages.memory, offset) != VK_SUCCESS) {
        vk.DestroyBuffer(device->handle, buffer, nullptr);
        return false;
    }
    const VkBufferDeviceAddressInfo address = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr, buffer};
    *span = {buffer, 0, bytes.count, vk.GetBufferDeviceAddress(device->handle, &address)};
    return true;
}

bool image_in_place(Device* device, const SharedPages& pages, const ImageDesc& desc, const u8* texels, Image* image) {
    if (!pages.memory) return false;
    *image = {.desc = desc};
    image->desc.layers = image->desc.samples = 1;
    if (build_image(*device, pages, offset_of(pages, texels), image)) return true;
    image_destroy(device, image);
    *image = {};
    return false;
}

} // namespace vt
