// Finds the nearest opaque or masked surface of every sample: its depth and, for compute shading, its triangle.
#include "render/passes.h"

namespace vt {

void pass_visibility(Recording* frame) {
    const Target& target = *frame->target;
    const bool has_ids = frame->needs.ids;
    RasterPass pass = camera_pass(*frame, has_ids ? &target.ids : nullptr);
    pass.writes_depth = true;
    image_transition(*frame->device, frame->commands, target.depth, VK_IMAGE_LAYOUT_UNDEFINED,
                     VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL);
    raster_begin(frame, pass);
    draw_batches(frame, has_ids ? Program::Ids : Program::Depth, Coverage::Opaque);
    draw_batches(frame, has_ids ? Program::IdsCutout : Program::DepthCutout, Coverage::Masked);
    raster_end(frame, pass);
    image_transition(*frame->device, frame->commands, target.depth, VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL,
                     VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL);
    end_pass(frame, has_ids ? "visibility" : "depth");
}

} // namespace vt
