// Lights the opaque and masked surfaces: in compute from their bins, or by drawing them again over their own depth.
#include "render/passes.h"

namespace vt {

void pass_shade(Recording* frame) {
    if (!has_option(*frame, OPTION_FORWARD)) {
        dispatch_bins(frame, Program::Shade);
        end_pass(frame, "shade");
        return;
    }
    const RasterPass pass = camera_pass(*frame, &frame->target->forward);
    raster_begin(frame, pass);
    draw_batches(frame, Program::Forward, Coverage::Opaque);
    draw_batches(frame, Program::Forward, Coverage::Masked);
    raster_end(frame, pass);
    end_pass(frame, "forward");
}

} // namespace vt
