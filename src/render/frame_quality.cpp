// Decides which steps a frame takes: one at normal quality, and at high as many as its rays need.
#include "render/frame.h"

namespace vt {
namespace {

struct RayBudget {
    u32 total; // for each pixel
    u32 each_step;
};

// A step is kept to a fraction of a second, so that a viewer still answers and no watchdog resets the GPU.
RayBudget ray_budget(const Renderer& renderer, const Target& target) {
    const bool is_software = adapter_is_software(*renderer.device.adapter);
    const u64 rays_each_step = is_software ? 1 << 18 : 1 << 23;
    const u64 fitting = max<u64>(rays_each_step / target_pixels(target), 1);
    return {is_software ? 64u : 512u, min(1u << floor_log2(fitting), SCOUT_RAYS)};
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

// Progress is shown each time the rays have doubled, once there are enough to look better than normal quality.
bool add_rays(Renderer* renderer, Scene* scene, Target* target, const FrameSettings& settings, Error* error) {
    const RayBudget budget = ray_budget(*renderer, *target);
    Convergence* state = &target->convergence;
    const Range rays = {state->rays, min(budget.each_step, budget.total - state->rays)};
    const u32 reached = rays.first + rays.count;
    const bool shows_progress =
        settings.quality == Quality::Progressive && reached >= SCOUT_RAYS && is_power_of_two(reached);
    const FrameStep step = {rays, reached == budget.total || shows_progress};
    if (!trace_scene_update(renderer, scene, error) || !frame_submit(renderer, scene, target, settings, step, error))
        return false;
    state->rays = reached;
    state->is_pending = reached < budget.total;
    return true;
}

} // namespace

bool frame_draw(Renderer* renderer, Scene* scene, Target* target, const FrameSettings& settings, Error* error) {
    constexpr FrameStep NORMAL = {{}, true};
    Convergence* state = &target->convergence;
    if (settings.quality == Quality::Normal || settings.channel != NONE || scene->list.draws.count == 0) {
        *state = {};
        return frame_submit(renderer, scene, target, settings, NORMAL, error);
    }

    const u64 subject = subject_of(*scene, settings);
    if (state->subject != subject) {
        *state = {subject, 0, true};
        if (settings.quality == Quality::Progressive)
            return frame_submit(renderer, scene, target, settings, NORMAL, error);
    }
    do {
        if (!add_rays(renderer, scene, target, settings, error)) return false;
    } while (settings.quality == Quality::High && state->is_pending);
    return true;
}

} // namespace vt
