// Estimates from the depth buffer, at half resolution, how much of the environment each pixel can see.
#include "render/passes.h"

namespace vt {

void pass_occlusion(Recording* frame) {
    const u32 width = div_ceil(frame->target->width, 2u);
    const u32 height = div_ceil(frame->target->height, 2u);
    dispatch_pixels(frame, Program::Distances, width, height);
    dispatch_pixels(frame, Program::Occlude, width, height);
    dispatch_pixels(frame, Program::BlurOcclusion, width, height);
    end_pass(frame, "occlusion");
}

} // namespace vt
