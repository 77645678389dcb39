// The camera, and what the pointer does in the viewport.
#include "app/viewer.h"

namespace vt {

void steering_refresh(Viewer* viewer) {
    Steering* steering = &viewer->steering;
    if (!has_model(viewer) || steering->is_steered) return;
    attempt(viewer, stage_camera, viewer->document.stage, viewer->layout.viewport_size, &steering->camera);
}

Orbit* steering_take(Viewer* viewer) {
    Steering* steering = &viewer->steering;
    if (!steering->is_steered) steering->orbit = orbit_from_camera(steering->camera);
    if (viewer->document.stage.camera != NONE) steering->camera = orbit_camera(steering->orbit);
    steering->is_steered = true;
    viewer->document.stage.camera = NONE;
    return &steering->orbit;
}

void steering_commit(Viewer* viewer) {
    viewer->steering.camera = orbit_camera(viewer->steering.orbit);
    note_movement(viewer);
}

static bool frame_node(Viewer* viewer, u32 node, vt_camera* camera, Error* error) {
    const Orbit& orbit = viewer->steering.orbit;
    const Size size = viewer->layout.viewport_size;
    if (node == NONE) return stage_frame(viewer->document.stage, orbit, size, camera, error);
    vt_bounds bounds = {sizeof bounds};
    if (!api_call(error, vt_node_bounds, context_of(viewer), viewer->document.instance, node, &bounds)) return false;
    Orbit fitted = orbit;
    orbit_fit(&fitted, point_from_array(bounds.min), point_from_array(bounds.max), f64(size.width) / size.height);
    *camera = orbit_camera(fitted);
    return true;
}

void steering_frame(Viewer* viewer, u32 node) {
    Orbit* orbit = steering_take(viewer);
    vt_camera camera;
    if (!attempt(viewer, frame_node, viewer, node, &camera)) return;
    const Orbit fitted = orbit_from_camera(camera);
    *orbit =
        orbit_around(fitted.target, orbit->axis, orbit->direction, fitted.distance, fitted.fov, fitted.orthographic);
    steering_commit(viewer);
}

void steering_look_from(Viewer* viewer, Direction direction) {
    const bool was_framing =
        !viewer->steering.is_steered && !viewer->options.eye.given && !viewer->options.target.given;
    const bool was_files = viewer->document.stage.camera != NONE;
    Orbit* orbit = steering_take(viewer);
    if (was_files) orbit->axis = {0, 1, 0};
    orbit->direction = direction;
    steering_commit(viewer);
    if (was_framing) steering_frame(viewer, NONE);
}

void steering_toggle_orthographic(Viewer* viewer) {
    steering_take(viewer)->orthographic ^= true;
    viewer->steering.flies = false;
    steering_commit(viewer);
}

void steering_use_camera(Viewer* viewer, u32 camera) {
    Stage stage = viewer->document.stage;
    stage.camera = camera;
    if (camera == NONE) {
        steering_take(viewer);
        return steering_commit(viewer);
    }
    vt_camera placed;
    if (!attempt(viewer, stage_camera, stage, viewer->layout.viewport_size, &placed)) return;
    viewer->document.stage = stage;
    viewer->steering = {placed};
}

// ---- The pointer ----------------------------------------------------------------------------------------------------

static bool cast_ray(Viewer* viewer, vt_hit* hit, Error* error) {
    constexpr f64 REACH = 4;
    const Size size = viewer->layout.viewport_size;
    const f64 scale = viewer->scale;
    vt_ray ray = {sizeof ray};
    *hit = {sizeof *hit};
    return api_call(error, vt_camera_ray, &viewer->steering.camera, size.width, size.height,
                    viewer->ui.pointer.x * scale + 0.5, viewer->ui.pointer.y * scale + 0.5, REACH * scale, &ray) &&
           api_call(error, vt_scene_raycast, context_of(viewer), viewer->document.stage.scene, &ray, hit);
}

static void click(Viewer* viewer, bool is_double) {
    vt_hit hit;
    if (Error error; !cast_ray(viewer, &hit, &error)) return show_problem(viewer, SUBJECT_OTHER, error, "Cannot pick");
    if (!is_double) {
        select_node(viewer, hit.node);
        viewer->panel.primitive = hit.instance.id ? hit.primitive : 0;
        return;
    }
    if (!hit.instance.id) return steering_frame(viewer, NONE);
    orbit_centre(steering_take(viewer), point_from_array(hit.point));
    steering_commit(viewer);
}

static void drag(Viewer* viewer) {
    constexpr f32 CLICK_SLACK = 3;
    const Ui& ui = viewer->ui;
    Steering* steering = &viewer->steering;
    Point motion = ui.motion;
    if (!steering->is_dragging) {
        motion = {ui.pointer.x - ui.pressed_at.x, ui.pointer.y - ui.pressed_at.y};
        if (hypotf(motion.x, motion.y) < CLICK_SLACK) return;
    }
    steering->is_dragging = true;
    const f64 height = viewer->layout.viewport.height;
    (steering->pans    ? orbit_pan
     : steering->flies ? orbit_look
                       : orbit_turn)(steering_take(viewer), motion.x / height, motion.y / height);
    steering_commit(viewer);
}

static void turn_wheel(Viewer* viewer, f64 notches) {
    const Rect viewport = viewer->layout.viewport;
    const Point pointer = viewer->ui.pointer, centre = centre_of(viewport);
    if (Steering* steering = &viewer->steering; steering->flies) {
        steering->fly_speed = clamp(steering->fly_speed * pow(1.25, notches), 0.001, 100);
        return show_toast(viewer, "Speed ×%.3g", steering->fly_speed);
    }
    orbit_zoom_at(steering_take(viewer), notches, (pointer.x - centre.x) / viewport.height,
                  (pointer.y - centre.y) / viewport.height);
    steering_commit(viewer);
}

void steering_describe(Viewer* viewer) {
    Ui* ui = &viewer->ui;
    Steering* steering = &viewer->steering;
    const Touch touch = ui_touch(ui, ui_id("viewport"), viewer->layout.viewport, true);
    if (touch.pressed) {
        steering->is_dragging = false;
        steering->pans = ui->event.button != VT_BUTTON_LEFT || ui->event.shift;
        ui->grabbed = touch.double_clicked;
    }
    if (touch.held && ui->event.kind == VT_EVENT_POINTER_MOVE) drag(viewer);
    if (touch.clicked && !steering->is_dragging && !steering->pans) click(viewer, ui->grabbed != 0);
    if (const f64 notches = ui_wheel(ui, ui_id("viewport"), viewer->layout.viewport)) turn_wheel(viewer, notches);
}

// ---- Flying ---------------------------------------------------------------------------------------------------------

struct FlyKey {
    u32 place;
    DVec3 step;
};

constexpr FlyKey FLY_KEYS[] = {{VT_KEY_SHIFT, {}}, {'w', {0, 0, 1}}, {'s', {0, 0, -1}}, {'a', {-1, 0, 0}},
                               {'d', {1, 0, 0}},   {'e', {0, 1, 0}}, {'c', {0, -1, 0}}};
constexpr u32 HURRY_BIT = 1;

void steering_toggle_flight(Viewer* viewer) {
    Steering* steering = &viewer->steering;
    steering->flies ^= true;
    steering->fly_speed = 1;
    steering->held_keys = 0;
    if (!steering->flies || !steering->camera.orthographic) return;
    steering_take(viewer)->orthographic = false;
    steering_commit(viewer);
}

static void fly_for(Viewer* viewer, f64 seconds) {
    constexpr f64 DIAGONALS_PER_SECOND = 0.35, HURRY = 4;
    const Steering& steering = viewer->steering;
    const vt_scene_info& facts = viewer->document.facts;
    DVec3 step = {};
    for (u32 i = 0; i < count_of(FLY_KEYS); i++) step += FLY_KEYS[i].step * (steering.held_keys >> i & 1);
    const f64 speed = length(point_from_array(facts.max) - point_from_array(facts.min)) * DIAGONALS_PER_SECOND *
                      steering.fly_speed * (steering.held_keys & HURRY_BIT ? HURRY : 1);
    orbit_fly(steering_take(viewer), normalize(step) * (speed * seconds));
    steering_commit(viewer);
}

bool steering_fly_key(Viewer* viewer, const vt_event& event) {
    constexpr f64 TAP_SECONDS = 0.03; // a key may be up again before a slow frame is over
    Steering* steering = &viewer->steering;
    for (u32 i = 0; steering->flies && i < count_of(FLY_KEYS); i++) {
        if (event.place != FLY_KEYS[i].place) continue;
        if (steering->held_keys <= HURRY_BIT) steering->flown_at = clock_seconds();
        steering->held_keys = (steering->held_keys & ~(1u << i)) | u32(event.kind == VT_EVENT_KEY_DOWN) << i;
        if (event.kind == VT_EVENT_KEY_DOWN && !event.repeat && event.place != VT_KEY_SHIFT)
            fly_for(viewer, TAP_SECONDS);
        return true;
    }
    return false;
}

void steering_fly(Viewer* viewer) {
    constexpr f64 LONGEST_STEP_SECONDS = 0.25;
    Steering* steering = &viewer->steering;
    if (!steering->flies || steering->held_keys <= HURRY_BIT) return;
    const f64 now = clock_seconds();
    fly_for(viewer, min(now - std::exchange(steering->flown_at, now), LONGEST_STEP_SECONDS));
}

} // namespace vt
