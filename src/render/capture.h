// A copy of a target's planes in the CPU's memory, which the GPU makes while later frames are recorded.
#pragma once

#include "gpu/memory.h"

namespace vt {

struct Target;

// In the order of the public vt_plane bits.
enum PlaneIndex : u32 { PLANE_COLOR, PLANE_RADIANCE, PLANE_DEPTH, PLANE_NORMAL, PLANE_ALBEDO, PLANE_NODE, PLANE_COUNT };
inline constexpr u32 PLANE_PIXEL_BYTES[PLANE_COUNT] = {4, 16, 4, 12, 16, 4};
inline constexpr u32 PICTURE_PLANES = 1 << PLANE_COLOR | 1 << PLANE_RADIANCE;

// Starts zeroed, and may be started again and again.
struct Capture {
    GpuBuffer memory;
    Commands commands; // the planes are there once the GPU has passed its ticket
    u32 width;
    u32 height;
    const u8* planes[PLANE_COUNT]; // null for those that were not drawn
};

[[nodiscard]] bool capture_start(Device* device, Capture* capture, const Target& target, Error* error);
// Waits for the GPU, and leaves it ready to be started again.
void capture_free(Device* device, Capture* capture);

} // namespace vt
