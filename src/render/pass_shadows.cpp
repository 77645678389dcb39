// Draws the shadow cascades, unless the target's maps already hold the same casters from the same views.
#include "render/passes.h"

namespace vt {

void pass_shadows(Recording* frame) {
    const ShadowMaps& maps = frame->target->shadows;
    if (!has_option(*frame, OPTION_SHADOWS) || maps.contents == frame->shadow_contents) return;
    image_transition(*frame->device, frame->commands, maps.image, VK_IMAGE_LAYOUT_UNDEFINED,
                     VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL);
    for (u32 i = 0; i < frame->needs.shadow_maps; i++) {
        pass_cull(frame, frame->shadow_views[i]);
        const RasterPass pass = {maps.layers[i], nullptr, maps.image.desc.width, maps.image.desc.height,
                                 true,           1,       frame->shadow_views[i]};
        raster_begin(frame, pass);
        draw_batches(frame, Program::Shadow, Coverage::Opaque);
        draw_batches(frame, Program::ShadowCutout, Coverage::Masked);
        draw_batches(frame, Program::ShadowCutout, Coverage::Blended);
        draw_batches(frame, Program::ShadowCutout, Coverage::Glass);
        raster_end(frame, pass);
        end_pass(frame, "shadows");
    }
    image_transition(*frame->device, frame->commands, maps.image, VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL,
                     VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL);
}

} // namespace vt
