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

// Progress is shown each time the rays have doubled. Asking again for a picture that has converged only shades it
// again.
bool add_rays(Renderer* renderer, Scene* scene, Target* target, const FrameSettings& settings, Error* error) {
    const RayBudget budget = ray_budget(*renderer, *target);
    const Convergence before = target->convergence;
    const Range rows = {before.row, before.rays < budget.rays ? min(budget.rows, target->height - before.row) : 0};
    const bool ends_round = rows.first + rows.count == target->height;
    const u32 rays = before.rays + (ends_round ? ROUND_RAYS : 0);
    const bool shows_progress = settings.quality == Quality::Progressive && ends_round && is_power_of_two(rays);
    const FrameStep step = {true, before.rays, rows, rays == budget.rays || shows_progress};
    if (!trace_scene_update(renderer, scene, error) || !frame_submit(renderer, scene, target, settings, step, error))
        return false;
    target->convergence = {before.subject, rays, ends_round ? 0 : rows.first + rows.count, rays < budget.rays};
    return true;
}

} // namespace

bool frame_draw(Renderer* renderer, Scene* scene, Target* target, const FrameSettings& settings, Error* error) {
    constexpr FrameStep NORMAL = {.makes_picture = true};
    Convergence* state = &target->convergence;
    if (settings.quality == Quality::Normal || settings.channel != NONE || scene->list.draws.count == 0) {
        *state = {};
        return frame_submit(renderer, scene, target, settings, NORMAL, error);
    }

    const u64 subject = subject_of(*scene, settings);
    if (state->subject != subject) {
        *state = {.subject = subject, .is_pending = true};
        if (settings.quality == Quality::Progressive)
            return frame_submit(renderer, scene, target, settings, NORMAL, error);
    }
    do {
        if (!add_rays(renderer, scene, target, settings, error)) return false;
    } while (settings.quality == Quality::High && state->is_pending);
    return true;
}

} // namespace vt
