// Fills the draw commands for one view. The views of a frame take turns with the same lists.
#include "render/passes.h"

namespace vt {

void pass_cull(Recording* frame, const Mat4& view_projection) {
    record_push(frame, {.view_projection = view_projection, .count = frame->scene->pose->any_mirrored ? 2u : 1u});
    dispatch_list(frame, Program::Cull, div_ceil(frame->constants.draw_count, GROUP));
    end_pass(frame, "cull");
}

} // namespace vt
