// Finds the nearest opaque or masked surface of every sample: its depth and, for compute shading, its triangle.
#include "render/compute_raster.h"
#include "render/passes.h"

namespace vt {
namespace {

void draw_with_hardware(Recording* frame) {
    const Target& target = *frame->target;
    const bool has_ids = frame->needs.ids;
    RasterPass pass = camera_pass(*frame, has_ids ? &target.ids : nullptr);
    pass.writes_depth = true;
    pass_cull(frame, pass.view);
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

void make_pyramid(Recording* frame) {
    for (u32 level = 0; level < PYRAMID_LEVELS; level++) {
        record_push(frame, {.index = level});
        dispatch_pixels(frame, Program::Pyramid, pyramid_side(frame->target->width, level),
                        pyramid_side(frame->target->height, level));
    }
    end_pass(frame, "pyramid");
}

// The pyramid that the second round is culled by also serves the next frame's first.
void draw_in_compute(Recording* frame) {
    const RasterPass pass = camera_pass(*frame, nullptr);
    const bool occludes = has_option(*frame, OPTION_PYRAMID);
    if (occludes && !frame->target->history.has_pyramid) make_pyramid(frame);
    record_clear(frame, frame->target->buffers.samples);
    record_barrier(frame);
    end_pass(frame, "clear");
    compute_raster_round(frame, pass.view, ROUND_FIRST);
    if (occludes) {
        make_pyramid(frame);
        compute_raster_round(frame, pass.view, ROUND_SECOND);
    }
    if (!pass_cull(frame, pass.view)) return;
    raster_begin(frame, pass);
    draw_batches(frame, Program::Samples, Coverage::Opaque);
    draw_batches(frame, Program::SamplesCutout, Coverage::Masked);
    raster_end(frame, pass);
    end_pass(frame, "visibility");
}

} // namespace

void pass_visibility(Recording* frame) {
    if (has_option(*frame, OPTION_COMPUTED_SAMPLES))
        draw_in_compute(frame);
    else
        draw_with_hardware(frame);
}

} // namespace vt
