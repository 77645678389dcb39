// Meters the exposure if asked, then composites and tone-maps the samples into the picture.
#include "render/passes.h"

namespace vt {

void pass_resolve(Recording* frame) {
    const Target& target = *frame->target;
    if (has_option(*frame, OPTION_METERED)) {
        dispatch_list(frame, Program::Meter, 1);
        end_pass(frame, "meter");
    }
    image_transition(*frame->device, frame->commands, target.picture, VK_IMAGE_LAYOUT_UNDEFINED,
                     VK_IMAGE_LAYOUT_GENERAL);
    dispatch_pixels(frame, Program::Resolve, target.width, target.height);
    end_pass(frame, "resolve");
}

} // namespace vt
