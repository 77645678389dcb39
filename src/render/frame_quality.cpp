// Decides which steps a frame takes: one at normal quality, at high as many as its rays need, and one for a survey.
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
    const u64 choices[] = {scene.serial,
                           pose.geometry_version,
                           pose.material_version,
                           pose.light_version,
                           s.environment->serial,
                           view.lens.orthographic,
                           s.has_sun,
                           s.has_shadows,
                           s.has_ground,
                           s.is_metered,
                           u64(s.background),
                           s.tonemap,
                           s.planes};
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

constexpr FrameStep NORMAL = {StepKind::Picture};
constexpr FrameStep SURVEY = {StepKind::Survey};

bool traces_rays(const Scene& scene, const FrameSettings& settings) {
    return settings.quality != Quality::Normal && settings.channel == NONE && scene.list.draws.count > 0;
}

// Only what decides which surface is nearest.
FrameSettings survey_settings(const FrameSettings& settings) {
    return {.view = settings.view,
            .environment = settings.environment,
            .exposure = 1,
            .channel = NONE,
            .raster = settings.raster,
            .disabled = settings.disabled,
            .planes = settings.planes};
}

bool draw_picture(Renderer* renderer, Scene* scene, Target* target, const FrameSettings& settings, Error* error) {
    Convergence* state = &target->convergence;
    if (!traces_rays(*scene, settings)) {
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

} // namespace

bool frame_draw(Renderer* renderer, Scene* scene, Target* target, const FrameSettings& settings, Error* error) {
    target->drawn_planes &= PICTURE_PLANES;
    if (settings.planes & ~PICTURE_PLANES) {
        Target* survey = target_survey(renderer, target, error);
        if (!survey || !frame_submit(renderer, scene, survey, survey_settings(settings), SURVEY, error)) return false;
    }
    if (!(settings.planes & PICTURE_PLANES)) {
        target->has_picture = false;
        target->convergence = {};
    } else if (!draw_picture(renderer, scene, target, settings, error)) {
        if (!target->has_picture) target->drawn_planes = 0;
        return false;
    }
    target->drawn_planes = settings.planes;
    return true;
}

bool frame_prepare(Renderer* renderer, Scene* scene, Target* target, const FrameSettings& settings, bool* is_ready,
                   Error* error) {
    Array<PipelineKey> missing = {};
    defer { array_free(&missing); };
    auto rehearse = [&](FrameStep step) {
        return frame_rehearse(renderer, scene, target, settings, step, &missing, error);
    };
    if (settings.planes & PICTURE_PLANES) {
        constexpr Range ROWS = {0, TILE};
        const bool starts_with_rays = settings.quality == Quality::High && traces_rays(*scene, settings);
        if (!(starts_with_rays ? rehearse({StepKind::Trace, 0, ROWS}) && rehearse({StepKind::Filter, 0, ROWS}) &&
                                     rehearse({StepKind::TracedPicture})
                               : rehearse(NORMAL)))
            return false;
    }
    if (settings.planes & ~PICTURE_PLANES) {
        Target* survey = target_survey(renderer, target, error);
        if (!survey || !frame_rehearse(renderer, scene, survey, survey_settings(settings), SURVEY, &missing, error))
            return false;
    }
    *is_ready = missing.count == 0 || renderer_compile_in_background(renderer, missing);
    return true;
}

} // namespace vt
