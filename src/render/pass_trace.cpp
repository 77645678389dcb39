// High quality: finds each pixel's lobes, traces rays for them, and pools the results for the shading to use.
#include "render/passes.h"

namespace vt {

void pass_guides(Recording* frame) {
    dispatch_pixels(frame, Program::ClearGuides, frame->target->width, frame->target->height);
    dispatch_bins(frame, Program::Guide);
    end_pass(frame, "guides");
}

void pass_trace(Recording* frame) {
    record_push(frame, {.index = frame->step.rays, .count = frame->step.rows.first});
    dispatch_pixels(frame, Program::Trace, frame->target->width, frame->step.rows.count);
    end_pass(frame, "trace");
}

void pass_filter_traced(Recording* frame) {
    record_push(frame, {.count = frame->step.rows.first});
    dispatch_pixels(frame, Program::FilterTraced, frame->target->width, frame->step.rows.count);
    end_pass(frame, "filter");
}

} // namespace vt
