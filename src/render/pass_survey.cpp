// Fills the planes that describe the nearest surface of each pixel.
#include "render/passes.h"

namespace vt {

void pass_survey(Recording* frame) {
    for (u32 plane = PLANE_DEPTH; plane < PLANE_COUNT; plane++) {
        if (frame->needs.planes >> plane & 1)
            record_clear(frame, frame->target->planes[plane].span, plane == PLANE_NODE ? NONE : 0);
    }
    record_barrier(frame);
    dispatch_bins(frame, Program::Survey);
    end_pass(frame, "survey");
}

} // namespace vt
