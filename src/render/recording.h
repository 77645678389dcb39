// A frame while it is being recorded, and the few kinds of command that its passes are made of.
#pragma once

#include "render/frame.h"

namespace vt {

struct Recording {
    Renderer* renderer;
    Scene* scene;
    Target* target;
    const FrameSettings* settings;
    FrameStep step;
    FrameSlot* slot;
    const Device* device;
    VkCommandBuffer commands;

    // From frame_plan.
    u32 options; // OPTION_ bits
    Frame constants;
    Slice<PunctualLight> lights;
    Mat4 shadow_views[MAX_SHADOW_MAPS];
    TargetNeeds needs;
    u64 shadow_contents[MAX_SHADOW_MAPS];
    Slice<u32> light_masks;
    Slice<u32> outlined;

    VkPipeline bound_pipeline;
    const GpuModel* bound_model; // for its indices
    // Work whose pipeline is not made yet is left out and noted here. The frame is then recorded again, after all that
    // is missing has been compiled together.
    Array<PipelineKey> missing;
    bool has_failed;
    Error* error;
};

inline bool has_option(const Recording& frame, u32 bits) { return (frame.options & bits) != 0; }

inline bool computes_any_view(const Recording& frame) {
    return has_option(frame, OPTION_COMPUTED_SAMPLES | OPTION_COMPUTED_SHADOWS);
}

inline bool is_rehearsal(const Recording& frame) { return frame.device == &frame.renderer->mute_device; }

enum class ViewKind : u32 { Camera, Shadow };

// What shaders are told of a view that they cull for or draw.
Push view_push(const Recording& frame, const Mat4& view_projection, ViewKind kind);
bool is_left_to_hardware(const Recording& frame, const Batch& batch, ViewKind kind);

// Debug views show every surface as if it were opaque. A survey does too, but cuts out blended ones.
Coverage batch_coverage(const Recording& frame, const Batch& batch);

// Memory that lasts as long as the frame. It has a null `mapped` after a failure, which fails the frame.
GpuSpan frame_allocate(Recording* frame, GpuArena* arena, u64 size);
void record_copy(Recording* frame, const GpuSpan& from, const GpuSpan& to);
void record_clear(Recording* frame, const GpuSpan& span, u32 word = 0);
void record_barrier(Recording* frame);
void record_push(Recording* frame, const Push& push);

// Closes the pass that has been recorded since the last call, and times it.
void end_pass(Recording* frame, const char* name);

// Each dispatch is followed by a barrier.
void dispatch_pixels(Recording* frame, Program program, u32 width, u32 height);
void dispatch_list(Recording* frame, Program program, u32 groups);
// `arguments` holds the size of the dispatch.
void dispatch_indirect(Recording* frame, Program program, const GpuSpan& arguments, u64 offset);
// One indirect dispatch for each opaque or masked batch, over its bin of fragments.
void dispatch_bins(Recording* frame, Program program);

struct RasterPass {
    Push view;
    VkImageView depth; // null when the fragment shader does all the writing
    // May be null. It is not cleared: on an H100 that takes longer than all the rest of a frame, and the depth already
    // says which samples were drawn.
    const Image* color;
    bool writes_depth; // else the depth is read, in VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL
    f32 clear_depth;
};

// The camera's view of the target, over the depth that is there.
RasterPass camera_pass(const Recording& frame, const Image* color);

// These move the colour image into its attachment layout, and out to be read.
void raster_begin(Recording* frame, const RasterPass& pass);
void raster_end(Recording* frame, const RasterPass& pass);

// Draws what the last culling left of the batches with this coverage.
void draw_batches(Recording* frame, Program program, Coverage coverage);

} // namespace vt
