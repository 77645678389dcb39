// Draws blended surfaces and glass into a list for each pixel, and sorts the lists. Their order is thus right within
// one mesh and where surfaces cross, whatever order they are drawn in.
#include "render/passes.h"

namespace vt {
namespace {

void add_layers(Recording* frame, Coverage coverage) {
    const RasterPass pass = camera_pass(*frame, nullptr);
    raster_begin(frame, pass);
    draw_batches(frame, Program::Layer, coverage);
    raster_end(frame, pass);
    end_pass(frame, coverage == Coverage::Glass ? "glass" : "blend");
    dispatch_pixels(frame, Program::SortLayers, pass.width, pass.height);
    end_pass(frame, "sort");
}

void make_backdrop(Recording* frame) {
    const Image& image = frame->target->backdrop;
    dispatch_pixels(frame, Program::Backdrop, image.desc.width, image.desc.height);
    auto side = [&](u32 level) -> BlitSide {
        return {image.handle, VK_IMAGE_LAYOUT_GENERAL, level, mip_size(image.desc.width, level),
                mip_size(image.desc.height, level)};
    };
    for (u32 level = 1; level < image.desc.levels; level++) {
        image_blit(*frame->device, frame->commands, side(level - 1), side(level));
        record_barrier(frame);
    }
    end_pass(frame, "backdrop");
}

} // namespace

void pass_layers(Recording* frame) {
    if (frame->needs.backdrop)
        image_transition(*frame->device, frame->commands, frame->target->backdrop, VK_IMAGE_LAYOUT_UNDEFINED,
                         VK_IMAGE_LAYOUT_GENERAL);
    if (frame->scene->list.has_blended) add_layers(frame, Coverage::Blended);
    if (!frame->needs.backdrop) return;
    make_backdrop(frame);
    add_layers(frame, Coverage::Glass);
}

} // namespace vt
