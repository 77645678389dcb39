// Draws blended surfaces and glass into a list for each pixel, and sorts the lists. Their order is thus right within
// one mesh and where surfaces cross, whatever order they are drawn in. Surfaces with a program's own shader are lit
// here too, blended or not.
#include "render/passes.h"

namespace vt {
namespace {

void draw_layers(Recording* frame) {
    const RasterPass pass = camera_pass(*frame, nullptr);
    raster_begin(frame, pass);
    if (frame->scene->has_shaders) draw_batches(frame, Program::CustomLayer, Coverage::Masked);
    draw_batches(frame, Program::Layer, Coverage::Blended);
    draw_batches(frame, Program::Layer, Coverage::Glass);
    if (frame->needs.backdrop) draw_batches(frame, Program::HiddenGlass, Coverage::Glass);
    raster_end(frame, pass);
    end_pass(frame, "layers");
    dispatch_pixels(frame, Program::SortLayers, pass.view.width, pass.view.height);
    end_pass(frame, "sort");
}

void make_backdrop(Recording* frame) {
    const Image& image = frame->target->backdrop;
    image_transition(*frame->device, frame->commands, image, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
    dispatch_pixels(frame, Program::Backdrop, image.desc.width, image.desc.height);
    auto side = [&](u32 level) -> BlitSide {
        return {image.handle, VK_IMAGE_LAYOUT_GENERAL, level, mip_side(image.desc.width, level),
                mip_side(image.desc.height, level)};
    };
    for (u32 level = 1; level < image.desc.levels; level++) {
        image_blit(*frame->device, frame->commands, side(level - 1), side(level), image.desc.layers);
        record_barrier(frame);
    }
    end_pass(frame, "backdrop");
}

} // namespace

void pass_layers(Recording* frame) {
    draw_layers(frame);
    if (!frame->needs.backdrop) return;
    make_backdrop(frame);
    dispatch_indirect(frame, Program::Refract, frame->target->buffers.counters, offsetof(Counters, refraction_groups));
    end_pass(frame, "refract");
}

} // namespace vt
