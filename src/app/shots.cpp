#include "app/shots.h"

#include "app/layout.h"

namespace vt {

constexpr f64 FILL = 0.9;             // of the picture, as when a single view is framed
constexpr f64 STILL_TURN_SECONDS = 4; // for a turntable that has only a rate to go by
// With more directions than these, the model's box stands for its vertices.
constexpr u32 MAX_FITTED_STILL = 512, MAX_FITTED_MOVING = 64;

struct PosedBox {
    DVec3 min, max;
};

static DVec3 box_centre(const PosedBox& box) { return lerp(box.min, box.max, 0.5); }

static f64 count_frames(const BatchPlan& plan, const Stage& stage) {
    if (plan.frames) return plan.frames;
    const f64 seconds = plan.options.turntable && !stage_can_play(stage) ? STILL_TURN_SECONDS : stage.end - stage.time;
    // Keys are floats, so one may lie a little past a whole frame.
    return max(ceil(seconds * plan.options.fps.value * (1 - 1e-6)), 1.0);
}

// The end is left out, so that a loop shows no pose twice.
static void set_times(const BatchPlan& plan, const Stage& stage, Slice<ShotCamera> cameras) {
    const Options& options = plan.options;
    const usize frames = cameras.count / plan.views;
    const f64 span = options_ask_sequence(options) ? stage.end - stage.time : 0;
    for (usize i = 0; i < cameras.count; i++) {
        const usize frame = i / plan.views;
        const f64 elapsed = options.fps.given ? f64(frame) / options.fps.value : span * f64(frame) / f64(frames);
        const f64 time = plan.has_recorded_times ? plan.cameras.cameras[i].time : stage.time + elapsed;
        cameras[i].time = clamp(time, stage.start, stage.end);
    }
}

// A camera file brings its own, so that the space stays the same when some of its frames are taken out.
static Slice<f64> times_to_measure(Arena* arena, const BatchPlan& plan, const Stage& stage,
                                   Slice<const ShotCamera> cameras) {
    if (plan.has_recorded_times && plan.cameras.measured_times.count && stage_can_play(stage))
        return plan.cameras.measured_times;
    const usize frames = cameras.count / plan.views;
    const Slice<f64> times =
        arena_push_slice<f64>(arena, stage_can_play(stage) ? min<usize>(frames, MAX_MEASURED_POSES) : 1);
    for (usize i = 0; i < times.count; i++)
        times[i] = cameras[i * (frames - 1) / max<usize>(times.count - 1, 1) * plan.views].time;
    return times;
}

static bool measure(Stage* stage, Slice<const f64> times, PosedBox* box, Error* error) {
    for (usize i = 0; i < times.count; i++) {
        vt_scene_info info = {sizeof info};
        if (!stage_seek(stage, clamp(times[i], stage->start, stage->end), error) ||
            !api_call(error, vt_scene_describe, stage->session->context, stage->scene, &info))
            return false;
        const PosedBox posed = {point_from_array(info.min), point_from_array(info.max)};
        *box = i ? PosedBox{min(box->min, posed.min), max(box->max, posed.max)} : posed;
    }
    return true;
}

static Normalization fit_unit_cube(const PosedBox& box) {
    const f64 side = max_component(box.max - box.min);
    return {box_centre(box), side > 0 ? 1 / side : 1};
}

static void place(ShotCamera* slot, ShotCamera camera) {
    camera.time = slot->time;
    *slot = camera;
}

// What placing the cameras of one model takes.
struct Set {
    const BatchPlan& plan;
    Stage* stage;
    PosedBox box;
    Normalization space;
    Slice<ShotCamera> cameras;
};

static DVec3 to_file_space(const Set& set, DVec3 point) { return point / set.space.scale + set.space.center; }

static void place_from_file(const Set& set) {
    const Slice<ShotCamera> given = set.plan.cameras.cameras;
    const DVec3 centre = (box_centre(set.box) - set.space.center) * set.space.scale;
    const f64 size = length(set.box.max - set.box.min) * set.space.scale;
    for (usize i = 0; i < set.cameras.count; i++) {
        ShotCamera camera = given[i % given.count];
        if (camera.focus == 0) camera.focus = max(dot(camera.eye - centre, camera.back), size > 0 ? 0.1 * size : 1);
        place(&set.cameras[i], camera);
    }
}

// One camera, which stands still unless it is the model's own.
static bool place_single(const Set& set, Error* error) {
    Options options = set.plan.options;
    options.eye.value = to_file_space(set, options.eye.value);
    options.target.value = to_file_space(set, options.target.value);
    Session session = *set.stage->session;
    session.options = &options;
    vt_camera camera;
    for (usize i = 0; i < set.cameras.count; i++) {
        if (i == 0 || set.stage->camera != NONE) {
            if (!stage_seek(set.stage, set.cameras[i].time, error)) return false;
            Stage stage = *set.stage;
            stage.session = &session;
            if (!stage_camera(stage, set.plan.size, &camera, error)) return false;
        }
        place(&set.cameras[i], shot_camera_from(camera, set.plan.size, set.space));
    }
    return true;
}

static Orbit orbit_of_shot(const Set& set, Orbit first, usize shot) {
    const Options& options = set.plan.options;
    const u32 views = set.plan.views;
    const usize frame = shot / views, frames = set.cameras.count / views;
    first.direction = layout_direction(options.layout, u32(shot % views), views, first.direction, options.seed.value);
    if (options.turntable) first.direction.azimuth += 360 * f64(frame) / f64(frames);
    return first;
}

// How far from the target an eye must be to see a point, or for an orthographic view to span it.
static f64 distance_to_show(const Set& set, const Orbit& orbit, DVec3 point) {
    const ShotCamera axes = shot_camera_from(orbit_camera(orbit), set.plan.size, {{}, 1});
    const DVec3 offset = point - orbit.target;
    const f64 aspect = f64(set.plan.size.width) / set.plan.size.height;
    const f64 aside = max(fabs(dot(offset, axes.up)), fabs(dot(offset, axes.right)) / aspect);
    return aside / (FILL * tan(orbit.fov * M_PI / 360)) + (orbit.orthographic ? 0 : dot(offset, axes.back));
}

// A view holds the model if it holds the box's corners, or else the closest view from the same direction.
static bool fit_distance(const Set& set, Orbit* first, Error* error) {
    const Options& options = set.plan.options;
    const usize directions = options.turntable ? set.cameras.count : set.plan.views;
    const bool moves = options_ask_sequence(options) && stage_can_play(*set.stage);
    const PosedBox& box = set.box;
    f64 distance = 0;
    for (usize i = 0; i < directions; i++) {
        const Orbit orbit = orbit_of_shot(set, *first, i);
        f64 needed = 0;
        for (u32 corner = 0; corner < 8; corner++) {
            const DVec3 point = {corner & 1 ? box.max.x : box.min.x, corner & 2 ? box.max.y : box.min.y,
                                 corner & 4 ? box.max.z : box.min.z};
            needed = max(needed, distance_to_show(set, orbit, point));
        }
        if (needed > distance && directions <= (moves ? MAX_FITTED_MOVING : MAX_FITTED_STILL)) {
            vt_camera close;
            if (!stage_frame(*set.stage, orbit, set.plan.size, &close, error)) return false;
            const DVec3 eye = point_from_array(close.eye);
            const f64 span = length(eye - point_from_array(close.target)) * tan(close.fov * M_PI / 360);
            const f64 widening = orbit.orthographic ? span / tan(orbit.fov * M_PI / 360) : 0;
            needed = min(needed, distance_to_show(set, orbit, eye) + widening);
        }
        distance = max(distance, needed);
    }
    first->distance = distance > 0 ? distance : 1;
    return true;
}

// An orthographic picture is the same from any distance, but its depths are positive only from outside the model.
static void step_outside(const PosedBox& box, Orbit* orbit) {
    const f64 clear = 1.01 * (length(box_centre(box) - orbit->target) + 0.5 * length(box.max - box.min));
    if (!orbit->orthographic || orbit->distance >= clear) return;
    orbit->fov = atan(tan(orbit->fov * M_PI / 360) * orbit->distance / clear) * 360 / M_PI;
    orbit->distance = clear;
}

static bool place_around(const Set& set, Error* error) {
    const Options& options = set.plan.options;
    const DVec3 target = options.target.given ? to_file_space(set, options.target.value) : box_centre(set.box);
    const f64 size = length(set.box.max - set.box.min);
    Orbit first =
        orbit_around(target, options.up.value, options.orbit.value_or({VT_DEFAULT_AZIMUTH, VT_DEFAULT_ELEVATION}),
                     size > 0 ? size : 1, options.fov.value_or(DEFAULT_FOV), options.ortho);
    if (options.eye.given) {
        vt_camera camera = orbit_camera(first);
        point_to_array(to_file_space(set, options.eye.value), camera.eye);
        point_to_array(first.axis, camera.up);
        first = orbit_from_camera(camera);
    } else {
        if (!fit_distance(set, &first, error)) return false;
        step_outside(set.box, &first);
    }
    for (usize i = 0; i < set.cameras.count; i++)
        place(&set.cameras[i], shot_camera_from(orbit_camera(orbit_of_shot(set, first, i)), set.plan.size, set.space));
    return true;
}

bool shots_make(Arena* arena, const BatchPlan& plan, Stage* stage, Shots* shots, Error* error) {
    const Options& options = plan.options;
    const f64 count = count_frames(plan, *stage) * plan.views;
    if (count > MAX_SHOTS)
        return fail(error, ErrorCode::Unsupported, "at this rate the animation makes more than %u pictures", MAX_SHOTS);
    Set set = {plan, stage, {}, {{}, 1}, arena_push_slice<ShotCamera>(arena, usize(count))};
    if (!set.cameras.data) return fail_memory(error);
    set_times(plan, *stage, set.cameras);

    const Slice<f64> times = times_to_measure(arena, plan, *stage, set.cameras);
    if (!times.data) return fail_memory(error);
    const bool circles = options.views || options.turntable;
    if ((circles || options.cameras || options.normalize) && !measure(stage, times, &set.box, error)) return false;
    if (options.normalize) set.space = fit_unit_cube(set.box);
    if (options.cameras)
        place_from_file(set);
    else if (!(circles ? place_around(set, error) : place_single(set, error)))
        return false;
    *shots = {set.cameras, set.space, stage->animation, times};
    return true;
}

} // namespace vt
