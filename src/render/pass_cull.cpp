// Fills the hardware's draw commands for one view. The views of a frame take turns with the same lists.
#include "render/passes.h"

namespace vt {

bool pass_cull(Recording* frame, Push view) {
    const bool is_shadow = view.flags & CULL_FOR_SHADOWS;
    bool has_work = !(view.flags & CULL_OPAQUE);
    for (const Batch& batch : frame->scene->list.batches)
        has_work |= is_left_to_hardware(*frame, batch, is_shadow ? ViewKind::Shadow : ViewKind::Camera);
    if (!has_work) return false;
    view.count = frame->scene->world.any_mirrored ? 2u : 1u;
    record_push(frame, view);
    dispatch_list(frame, Program::Cull, div_ceil(frame->constants.draw_count, GROUP));
    end_pass(frame, "cull");
    return true;
}

} // namespace vt
