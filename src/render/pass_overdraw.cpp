// Counts how many surfaces cover each pixel, for the debug view of that name.
#include "render/passes.h"

namespace vt {

void pass_overdraw(Recording* frame) {
    const RasterPass pass = camera_pass(*frame, nullptr);
    raster_begin(frame, pass);
    draw_batches(frame, Program::Overdraw, Coverage::Opaque);
    draw_batches(frame, Program::Overdraw, Coverage::Masked);
    raster_end(frame, pass);
    end_pass(frame, "overdraw");
}

} // namespace vt
