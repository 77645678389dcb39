// The grid, the wireframe and the outline. The last two are marked in steps of their own, and resolve.comp draws all
// three.
#include "render/passes.h"
#include "scene/subtree.h"

#include <math.h>

namespace vt {
namespace {

constexpr f32 GRID_REACH = 5; // in radii of the model

void plan_grid(Recording* frame) {
    Aabb model = scene_ground_bounds(frame->scene, frame->renderer->pool);
    if (aabb_is_empty(model) || !(length(aabb_half_size(model)) > 0)) model = {{-1, 0, -1}, {1, 1, 1}};
    Overlays& overlays = frame->constants.overlays;
    overlays.grid_center = {aabb_center(model).x, model.min.y, aabb_center(model).z};
    overlays.grid_radius = GRID_REACH * length(aabb_half_size(model));
    const f64 step = pow(10, ceil(log10(f64(overlays.grid_radius) / 2)));
    const DVec3 center = frame->scene->world.origin + to_dvec3(overlays.grid_center);
    overlays.grid_step = f32(step);
    overlays.grid_phase =
        to_vec3(DVec3{remainder(center.x, step), remainder(center.y, step), remainder(center.z, step)});
    overlays.grid_axes = to_vec3(-center);
}

} // namespace

bool overlays_plan(Recording* frame, Arena* scratch) {
    const FrameSettings& settings = *frame->settings;
    frame->needs.wires = frame->step.kind == StepKind::Wires;
    frame->needs.silhouette = frame->step.kind == StepKind::Silhouette;
    if (frame->needs.silhouette) {
        frame->outlined =
            subtree_placements(scratch, frame->scene->world, settings.outlined_instance->actor, settings.outlined);
        return frame->outlined.data != nullptr;
    }
    if (!step_makes_picture(frame->step)) return true;
    if (settings.has_grid) plan_grid(frame);
    frame->options |= (settings.has_grid ? OPTION_GRID : 0) | (settings.has_wireframe ? OPTION_WIREFRAME : 0) |
                      (settings.outlined_instance ? OPTION_OUTLINE : 0);
    return true;
}

void pass_marks(Recording* frame) {
    const Target& target = *frame->target;
    if (frame->needs.wires)
        dispatch_pixels(frame, Program::Wires, target.width, target.height);
    else
        dispatch_pixels(frame, Program::Silhouette, div_ceil(target.width, SILHOUETTE_RUN), target.height);
    end_pass(frame, "marks");
}

} // namespace vt
