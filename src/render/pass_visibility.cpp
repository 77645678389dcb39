// Finds the nearest opaque or masked surface of every sample: its depth and, for compute shading, its triangle.
#include "render/compute_raster.h"
#include "render/passes.h"

#include <stdlib.h>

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

// A software device fills memory faster than it runs a shader, and a Hopper card much slower.
void clear_samples(Recording* frame) {
    const GpuSpan& samples = frame->target->buffers.samples;
    if (adapter_is_software(*frame->device->adapter) || getenv("VT_FILL")) {
        record_clear(frame, samples);
        record_barrier(frame);
    } else {
        const u32 groups = u32(samples.size / (SAMPLES_CLEARED_BY_A_GROUP * sizeof(u64)));
        record_push(frame, {.count = groups});
        dispatch_list(frame, Program::ClearSamples, groups);
    }
    end_pass(frame, "clear");
}

// The pyramid that the second round is culled by also serves the next frame's first.
void draw_in_compute(Recording* frame) {
    const RasterPass pass = camera_pass(*frame, nullptr);
    const bool occludes = has_option(*frame, OPTION_PYRAMID);
    if (occludes && !frame->target->history.has_pyramid) make_pyramid(frame);
    clear_samples(frame);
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
