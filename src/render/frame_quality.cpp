// Decides which steps a frame takes: one at normal quality, at high as many as its rays need, and one each for
// a survey, a wireframe and an outline.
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

u64 hash_subject(Renderer* renderer, Scene* scene, const FrameSettings& s) {
    // Fitting the ground poses the scene, which changes its versions, so that comes first.
    const Aabb fitted = s.has_ground || s.has_grid ? scene_ground_bounds(scene, renderer->pool) : Aabb{};
    const Aabb ground = s.has_ground ? fitted : Aabb{};
    const World& world = scene->world;
    const View& view = s.view;
    const DVec3 axes[] = {view.eye, view.up, view.back, to_dvec3(s.to_sun), to_dvec3(s.background_color)};
    const f64 numbers[] = {view.lens.yfov, view.lens.height,       view.lens.znear,
                           view.lens.zfar, s.environment_rotation, s.exposure};
    const u64 choices[] = {scene->serial,
                           world.geometry_version,
                           world.material_version,
                           world.light_version,
                           s.environment->serial,
                           view.lens.orthographic,
                           s.has_sun,
                           s.has_shadows,
                           s.has_ground,
                           s.is_metered,
                           u64(s.background),
                           s.tonemap,
                           s.planes};
    return hash_bytes(bytes_of(axes),
                      hash_bytes(bytes_of(numbers), hash_bytes(bytes_of(choices), hash_bytes(bytes_of(ground)))));
}

// Progress is shown each time the rays have grown fourfold. Once they are all there, every further step is the picture.
Convergence after_step(Convergence state, const FrameStep& step, u32 height, u32 all_rays, bool shows_progress) {
    state.row = (step.rows.first + step.rows.count) % height;
    if (step.kind == StepKind::TracedPicture) {
        state.is_pending = state.rays < all_rays;
        if (state.is_pending) state.next = StepKind::Trace;
    } else if (state.row == 0 && step.kind == StepKind::Filter) {
        state.next = StepKind::TracedPicture;
        state.has_filtered = true;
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

// Calls `take(target, settings, step)` for a step that needs only to know which surface is nearest.
template <typename Take>
bool in_survey(Renderer* renderer, Target* target, const FrameSettings& settings, FrameStep step, Take take,
               Error* error) {
    const FrameSettings plain = {.view = settings.view,
                                 .environment = settings.environment,
                                 .exposure = 1,
                                 .channel = NONE,
                                 .raster = settings.raster,
                                 .disabled = settings.disabled,
                                 .planes = step.kind == StepKind::Survey ? settings.planes : 0,
                                 .outlined_instance = settings.outlined_instance,
                                 .outlined = settings.outlined};
    Target* survey = target_survey(renderer, target, error);
    return survey && take(survey, plain, step);
}

template <typename Take>
bool each_mark(Renderer* renderer, Target* target, const FrameSettings& settings, Take take, Error* error) {
    return (!settings.has_wireframe || in_survey(renderer, target, settings, {StepKind::Wires}, take, error)) &&
           (!settings.outlined_instance || in_survey(renderer, target, settings, {StepKind::Silhouette}, take, error));
}

bool draw_picture(Renderer* renderer, Scene* scene, Target* target, const FrameSettings& settings, Error* error) {
    auto submit = [&](Target* into, const FrameSettings& how, FrameStep step) {
        return frame_submit(renderer, scene, into, how, step, error);
    };
    Convergence* state = &target->convergence;
    if (!traces_rays(*scene, settings)) {
        *state = {};
        return each_mark(renderer, target, settings, submit, error) && submit(target, settings, NORMAL);
    }

    const u64 subject = hash_subject(renderer, scene, settings);
    if (state->subject != subject) *state = {.subject = subject, .next = StepKind::Trace, .is_pending = true};
    auto show_progress = [&] {
        return submit(target, settings, state->has_filtered ? FrameStep{StepKind::TracedPicture} : NORMAL);
    };
    // Other overlays show at once, and cost no rays.
    const u64 overlays =
        hash_combine(u64(settings.outlined) << 2 | u64(settings.has_grid) << 1 | u64(settings.has_wireframe),
                     settings.outlined_instance ? settings.outlined_instance->handle : 0) |
        1;
    if (state->overlays != overlays) {
        if (!each_mark(renderer, target, settings, submit, error)) return false;
        state->overlays = overlays;
        if (settings.quality == Quality::Progressive) return show_progress();
    }
    do {
        if (!converge_a_step(renderer, scene, target, settings, error)) return false;
    } while (settings.quality == Quality::High && state->is_pending);
    return !target->is_painted_over || show_progress();
}

} // namespace

bool frame_draw(Renderer* renderer, Scene* scene, Target* target, const FrameSettings& settings, Error* error) {
    target->drawn_planes &= PICTURE_PLANES;
    auto submit = [&](Target* into, const FrameSettings& how, FrameStep step) {
        return frame_submit(renderer, scene, into, how, step, error);
    };
    if ((settings.planes & ~PICTURE_PLANES) && !in_survey(renderer, target, settings, SURVEY, submit, error))
        return false;
    if (!(settings.planes & PICTURE_PLANES)) {
        target->has_picture = false;
        target->convergence = {};
    } else if (!draw_picture(renderer, scene, target, settings, error)) {
        if (!target->has_picture) target->drawn_planes = 0;
        target->convergence = {};
        return false;
    }
    target->drawn_planes = settings.planes;
    views_note_whole_frame(&target->views);
    return true;
}

bool frame_prepare(Renderer* renderer, Scene* scene, Target* target, const FrameSettings& settings, bool* is_ready,
                   Error* error) {
    Array<PipelineKey> missing = {};
    defer { array_free(&missing); };
    auto rehearse = [&](Target* into, const FrameSettings& how, FrameStep step) {
        return frame_rehearse(renderer, scene, into, how, step, &missing, error);
    };
    if (settings.planes & PICTURE_PLANES) {
        constexpr FrameStep TRACED[] = {
            {StepKind::Trace, 0, {0, TILE}}, {StepKind::Filter, 0, {0, TILE}}, {StepKind::TracedPicture}};
        // A progressive picture goes on to rays once it has been drawn and nothing has changed.
        const bool is_repeat = target->convergence.subject == hash_subject(renderer, scene, settings);
        const bool needs_rays = traces_rays(*scene, settings) && (settings.quality == Quality::High || is_repeat);
        for (const FrameStep& step : needs_rays ? slice_of(TRACED) : Slice<const FrameStep>{&NORMAL, 1}) {
            if (!rehearse(target, settings, step)) return false;
        }
        if (!each_mark(renderer, target, settings, rehearse, error)) return false;
    }
    if ((settings.planes & ~PICTURE_PLANES) && !in_survey(renderer, target, settings, SURVEY, rehearse, error))
        return false;
    *is_ready = missing.count == 0 || renderer_compile_in_background(renderer, missing);
    return true;
}

} // namespace vt
