// A software device's memory is the process's own, so it can read a cooked model where that lies, with no upload.
// Nothing here is an error: what cannot be had in place is left zeroed, and the caller uploads it.
#pragma once

#include "gpu/image.h"

namespace vt {

struct SharedPages {
    VkDeviceMemory memory;
    u32 memory_type;
    Bytes bytes; // whole pages
};

inline bool device_reads_in_place(const Device& device) {
    return device.imports_host_memory && adapter_is_software(*device.adapter);
}

// The bytes must stay as they are until shared_pages_free, which comes after all that was made from them is destroyed.
[[nodiscard]] bool shared_pages_import(Device* device, Bytes bytes, SharedPages* pages);
void shared_pages_free(Device* device, SharedPages* pages);

// For reading only. The caller destroys span->buffer.
[[nodiscard]] bool buffer_in_place(Device* device, const SharedPages& pages, Bytes bytes, GpuSpan* span);
// `texels` is a chain as asset/mips.h lays it out, and the device must want that very layout. The image is then made
// ready to sample by upload_nothing.
[[nodiscard]] bool image_in_place(Device* device, const SharedPages& pages, const ImageDesc& desc, const u8* texels,
                                  Image* image);

} // namespace vt
