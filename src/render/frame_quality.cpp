// Decides which steps a frame takes: one at normal quality, and at high as many as its rays need.
#include "render/frame.h"

namespace vt {
namespace {

struct RayBudget {
    u32 rays; // for each pixel
    u32 rows; // in a step
};

// A step is kept to a fraction of a second, so that a viewer still answers and no watchdog resets the GPU.
RayBudget ray_budget(const Renderer& renderer, const Target& target) {
    const bool is_software = adapter_is_software(*renderer.device.adapter);
    const u32 rays_in_a_step = is_software ? 1 << 17 : 1 << 23;
    return {is_software ? 64u : 512u, max(rays_in_a_step / (ROUND_RAYS * TILE * target.width), 1u) * TILE};
}

u64 subject_of(const Scene& scene, const FrameSettings& s) {
    const Pose& pose = *scene.pose;
    const View& view = s.view;
    const DVec3 axes[] = {view.eye, view.up, view.back, to_dvec3(s.to_sun), to_dvec3(s.background_color)};
    const f64 numbers[] = {view.lens.yfov, view.lens.height,       view.lens.znear,
                           view.lens.zfar, s.environment_rotation, s.exposure};
    const u64 choices[] = {scene.serial,       pose.geometry_version, pose.material_version,
                           pose.light_version, s.environment->serial, view.lens.orthographic,
                           s.has_sun,          s.has_shadows,         s.has_ground,
                           s.is_metered,       u64(s.background),     s.tonemap};
    return hash_bytes(bytes_of(axes), hash_bytes(bytes_of(numbers), hash_bytes(bytes_of(choices))));
}

// Progress is shown each time the rays have grown fourfold. Once they are all there, every further step is the picture.
Convergence after_step(Convergence state, const FrameStep& step, u32 height, u32 all_rays, bool shows_progress) {
    state.row = (step.rows.first + step.rows.count) % height;
    if (step.kind == StepKind::TracedPicture) {
        state.is_pending = state.rays < all_rays;
        if (state.is_pending) state.next = StepKind::Trace;
    } else if (state.row == 0 && step.kind == StepKind::Filter) {
        state.next = StepKind::TracedPicture;
    } else if (state.row == 0) {
        state.rays += ROUND_RAYS;
        const bool is_fourfold = is_power_of_two(state.rays) && floor_log2(state.rays / ROUND_RAYS) % 2 == 0;
        if (state.rays == all_rays || (shows_progress && is_fourfold)) state.next = StepKind::Filter;
    }
    return state;
}

bool converge_a_step(Renderer* renderer, Scene* scene, Target* target, const FrameSettings& settings, Error* error) {
    const RayBudget budget = ray_budget(*renderer, *target);
    const Convergence state = target->convergence;
    const u32 rows = state.next == StepKind::Trace ? budget.rows : state.next == StepKind::Filter ? 4 * budget.rows : 0;
    const FrameStep step = {state.next, state.rays, {state.row, min(rows, target->height - state.row)}};
    if (!trace_scene_update(renderer, scene, error) || !frame_submit(renderer, scene, target, settings, step, error))
        return false;
    target->convergence =
        after_step(state, step, target->height, budget.rays, settings.quality == Quality::Progressive);
    return true;
}

} // namespace

bool frame_draw(Renderer* renderer, Scene* scene, Target* target, const FrameSettings& settings, Error* error) {
    constexpr FrameStep NORMAL = {StepKind::Picture};
    Convergence* state = &target->convergence;
    if (settings.quality == Quality::Normal || settings.channel != NONE || scene->list.draws.count == 0) {
        *state = {};
        return frame_submit(renderer, scene, target, settings, NORMAL, error);
    }

    // Fitting the ground poses the scene, which changes its versions, so that comes first.
    const Aabb ground = settings.has_ground ? scene_ground_bounds(scene, renderer->pool) : Aabb{};
    const u64 subject = hash_bytes(bytes_of(ground), subject_of(*scene, settings));
    if (state->subject != subject) {
        *state = {.subject = subject, .next = StepKind::Trace, .is_pending = true};
        if (settings.quality == Quality::Progressive)
            return frame_submit(renderer, scene, target, settings, NORMAL, error);
    }
    do {
        if (!converge_a_step(renderer, scene, target, settings, error)) return false;
    } while (settings.quality == Quality::High && state->is_pending);
    return true;
}

} // namespace vt
