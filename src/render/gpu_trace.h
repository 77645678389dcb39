// Puts the passes of frames in the renderer's trace. Without a trace these do nothing.
#pragma once

#include "base/base.h"

namespace vt {

struct Renderer;

struct GpuTrace {
    bool is_on;
    u64 tick; // of the GPU's clock, at about this time of the CPU's
    u64 ns;
    u64 frames_seen;
};

// Reads both clocks. Call it before the first frame.
void gpu_trace_start(Renderer* renderer);
// Waits for and records every frame but the `left` newest. A frame's times last only until its slot is used again.
void gpu_trace_collect(Renderer* renderer, u32 left);

} // namespace vt
