// Draws the shadow cascades, but for those whose maps already hold the same casters from the same view.
#include "render/compute_raster.h"
#include "render/passes.h"

namespace vt {
namespace {

void draw_cutouts(Recording* frame, Program program) {
    draw_batches(frame, program, Coverage::Masked);
    draw_batches(frame, program, Coverage::Blended);
    draw_batches(frame, program, Coverage::Glass);
}

void draw_with_hardware(Recording* frame, Push view, u32 map) {
    pass_cull(frame, view);
    const RasterPass pass = {view, frame->target->shadows.layers[map], nullptr, true, 1};
    raster_begin(frame, pass);
    draw_batches(frame, Program::Shadow, Coverage::Opaque);
    draw_cutouts(frame, Program::ShadowCutout);
    raster_end(frame, pass);
    end_pass(frame, "shadows");
}

void draw_in_compute(Recording* frame, Push view, u32 map) {
    view.index = ROUND_SHADOWS + map;
    record_push(frame, view);
    dispatch_pixels(frame, Program::ClearShadows, view.width / 2, view.height / 2);
    end_pass(frame, "clear");
    compute_raster_round(frame, view, view.index);
    if (!pass_cull(frame, view)) return;
    const RasterPass pass = {view};
    raster_begin(frame, pass);
    draw_cutouts(frame, Program::ShadowTexels);
    raster_end(frame, pass);
    end_pass(frame, "shadows");
}

} // namespace

void pass_shadows(Recording* frame) {
    const ShadowMaps& maps = frame->target->shadows;
    const bool reuses = is_enabled(*frame->settings, Optimization::ShadowReuse);
    u32 stale = 0;
    for (u32 i = 0; i < frame->needs.shadow_maps; i++)
        stale |= u32(!reuses || maps.contents[i] != frame->shadow_contents[i]) << i;
    if (!stale) return;

    // The pyramid knows only what the camera sees.
    const u32 options = frame->options;
    frame->options &= ~OPTION_PYRAMID;
    defer { frame->options = options; };

    const bool computes = has_option(*frame, OPTION_COMPUTED_SHADOWS);
    const VkImageLayout written = computes ? VK_IMAGE_LAYOUT_GENERAL : VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL;
    const VkImageLayout read = computes ? VK_IMAGE_LAYOUT_GENERAL : VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL;
    image_transition(*frame->device, frame->commands, maps.image, maps.is_drawn ? read : VK_IMAGE_LAYOUT_UNDEFINED,
                     written);
    for (u32 i = 0; i < frame->needs.shadow_maps; i++) {
        if (!(stale >> i & 1)) continue;
        (computes ? draw_in_compute
                  : draw_with_hardware)(frame, view_push(*frame, frame->shadow_views[i], ViewKind::Shadow), i);
    }
    image_transition(*frame->device, frame->commands, maps.image, written, read);
}

} // namespace vt
