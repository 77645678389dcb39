#include "app/commands.h"
#include "app/pace.h"
#include "app/stage.h"
#include "app/window.h"
#include "os/clock.h"
#include "os/file.h"

namespace vt {

constexpr Size DEFAULT_WINDOW_SIZE = {1280, 720};
constexpr f64 LOAD_POLL_SECONDS = 0.005;
constexpr f64 QUICK_LOAD_SECONDS = 0.15; // painting an empty window first would only hold up such a load
constexpr f64 SETTLE_SECONDS = 0.3;      // a shorter pause is a part of the movement

struct Viewer {
    Session session;
    Window* window;
    vt_target target;
    Size size;         // of the window
    Size picture_size; // smaller during a movement that would otherwise be slow
    Pace pace;
    f64 opened_at;
    bool minimised;
    char title[512];
    Status status;

    Arena arena;
    Array<Input> files;
    usize current;
    vt_model loading; // the stage keeps the last model on show until this one has loaded or failed
    bool load_failed;
    bool awaits_environment;
    vt_environment darkness; // for the empty window, which must not wait for a real one

    Stage stage;
    bool playing;
    f64 clock; // when the pose was last moved on
    vt_camera camera;
    Orbit orbit;
    bool steered; // until then the camera is the one that the options ask for
    bool changed; // since the last picture
    bool moved;   // likewise, and more is likely to follow
    f64 still_at; // when the last movement will count as over
    bool refinement_failed;
};

// ---- Files ----------------------------------------------------------------------------------------------------------

static void note_failure(Viewer* viewer, const Error& error) {
    viewer->status = max(viewer->status, report_file_error(viewer->files[viewer->current].path, error));
    viewer->load_failed = viewer->changed = true;
    viewer->playing = false;
    stage_close(&viewer->stage);
}

static void start_load(Viewer* viewer, usize index) {
    if (viewer->loading.id) vt_model_release(viewer->session.context, viewer->loading);
    viewer->loading = {};
    viewer->current = index;
    viewer->load_failed = false;
    Error error;
    if (!session_load(viewer->session, viewer->files[index].path, VT_CACHE_READ_WRITE, &viewer->loading, &error))
        note_failure(viewer, error);
}

static bool follow_environment(Viewer* viewer, Error* error) {
    vt_context* context = viewer->session.context;
    const vt_environment environment = viewer->session.look.environment;
    if (!viewer->awaits_environment || vt_environment_state(context, environment) == VT_STATE_LOADING) return true;
    viewer->awaits_environment = false;
    return api_call(error, vt_environment_wait, context, environment);
}

// A model stays off the stage until there is light to show it in.
static void finish_load(Viewer* viewer) {
    const Session& session = viewer->session;
    if (!viewer->loading.id || vt_model_state(session.context, viewer->loading) == VT_STATE_LOADING ||
        viewer->awaits_environment)
        return;
    const vt_model model = std::exchange(viewer->loading, {});
    defer { vt_model_release(session.context, model); };
    session_report_warnings(session, viewer->files[viewer->current].path, model);

    Stage stage;
    vt_camera camera;
    if (Error error;
        !stage_open(&stage, session, model, &error) || !stage_camera(stage, viewer->size, &camera, &error)) {
        stage_close(&stage);
        return note_failure(viewer, error);
    }
    stage_close(&viewer->stage);
    viewer->stage = stage;
    viewer->camera = camera;
    viewer->playing = stage_can_play(viewer->stage) && !session.options->time.given;
    viewer->clock = clock_seconds();
    viewer->steered = viewer->refinement_failed = false;
    viewer->pace = pace_start(session.device.kind == VT_DEVICE_SOFTWARE);
    viewer->changed = true;
}

static void change_file(Viewer* viewer, const WindowEvents& events) {
    const usize count = viewer->files.count;
    if (events.dropped.count) {
        viewer->status = max(viewer->status, inputs_collect(&viewer->arena, events.dropped, &viewer->files));
        if (viewer->files.count > count) start_load(viewer, count);
    } else if (events.step && count > 1) {
        const i64 index = (i64(viewer->current) + events.step) % i64(count);
        start_load(viewer, usize(index < 0 ? index + i64(count) : index));
    }
}

static const char* state_text(const Viewer& viewer) {
    if (viewer.loading.id) return " (loading)";
    if (viewer.load_failed) return " (cannot be opened)";
    return stage_can_play(viewer.stage) && !viewer.playing ? " (paused)" : "";
}

static void update_title(Viewer* viewer) {
    Scratch scratch;
    Str title = "Drop a glTF file here - Vitrine";
    if (viewer->files.count) {
        const char* name = text_escape(scratch, str_sub(path_basename(viewer->files[viewer->current].path), 0, 100));
        const Str place =
            viewer->files.count > 1 ? str_format(scratch, " [%zu/%zu]", viewer->current + 1, viewer->files.count) : "";
        title = str_format(scratch, "%s%.*s%s - Vitrine", name, VT_STR_ARGS(place), state_text(*viewer));
    }
    if (!title.data || title == viewer->title) return;
    snprintf(viewer->title, sizeof viewer->title, "%s", title.data);
    window_set_title(viewer->window, viewer->title);
}

// ---- Input ----------------------------------------------------------------------------------------------------------

static bool follow_window(Viewer* viewer, Error* error) {
    const Size size = window_size(viewer->window);
    if (viewer->minimised && size.width) viewer->clock = clock_seconds();
    viewer->minimised = !size.width;
    if (viewer->minimised || size == viewer->size) return true;
    viewer->size = viewer->picture_size = size;
    viewer->changed = viewer->moved = true;
    if (!api_call(error, vt_target_resize, viewer->session.context, viewer->target, size.width, size.height))
        return false;
    return !viewer->stage.scene.id || viewer->steered || stage_camera(viewer->stage, size, &viewer->camera, error);
}

static bool play(Viewer* viewer, const WindowEvents& events, Error* error) {
    const f64 now = clock_seconds(), elapsed = now - std::exchange(viewer->clock, now);
    const bool was_playing = viewer->playing;
    if (events.toggle_play && stage_can_play(viewer->stage)) viewer->playing = !viewer->playing;
    if (!was_playing || !viewer->playing || viewer->minimised) return true;
    viewer->changed = viewer->moved = true;
    if (!stage_play(&viewer->stage, elapsed, error)) return false;
    const bool rides_camera = !viewer->steered && viewer->stage.camera != NONE;
    return !rides_camera || stage_camera(viewer->stage, viewer->size, &viewer->camera, error);
}

static bool steer(Viewer* viewer, const WindowEvents& events, Error* error) {
    const bool dragged = events.turn.x != 0 || events.turn.y != 0 || events.pan.x != 0 || events.pan.y != 0;
    if (!dragged && events.wheel == 0 && !events.frame) return true;
    Orbit* orbit = &viewer->orbit;
    if (!viewer->steered) *orbit = orbit_from_camera(viewer->camera);
    viewer->steered = viewer->changed = viewer->moved = true;

    orbit_turn(orbit, events.turn.x, events.turn.y);
    orbit_pan(orbit, events.pan.x, events.pan.y);
    orbit_zoom(orbit, events.wheel);
    if (events.frame) {
        vt_camera framed;
        if (!stage_frame(viewer->stage, *orbit, viewer->size, &framed, error)) return false;
        const Orbit fitted = orbit_from_camera(framed);
        *orbit = orbit_around(fitted.target, orbit->axis, orbit->direction, fitted.distance, fitted.fov,
                              fitted.orthographic);
    }
    viewer->camera = orbit_camera(*orbit);
    return true;
}

// ---- Pictures -------------------------------------------------------------------------------------------------------

// When the next picture is wanted if nothing else happens: a time of clock_seconds, or UNTIL_EVENT.
static f64 next_picture_time(const Viewer& viewer) {
    if (viewer.minimised) return UNTIL_EVENT;
    if (!viewer.stage.scene.id && viewer.changed) {
        if (vt_environment_state(viewer.session.context, viewer.darkness) == VT_STATE_LOADING)
            return clock_seconds() + LOAD_POLL_SECONDS;
        if (viewer.loading.id) return viewer.opened_at + QUICK_LOAD_SECONDS;
    }
    if (viewer.changed || viewer.playing) return 0;
    // Improving the picture of a model that is about to be replaced would only slow the load.
    const bool can_improve =
        viewer.picture_size != viewer.size || !vt_target_converged(viewer.session.context, viewer.target);
    return can_improve && !viewer.loading.id ? viewer.still_at : UNTIL_EVENT;
}

static bool render(const Viewer& viewer, Error* error) {
    vt_render_desc look = viewer.session.look;
    look.camera = &viewer.camera;
    if (viewer.refinement_failed) look.quality = VT_QUALITY_NORMAL;
    if (!viewer.stage.scene.id)
        look = {.struct_size = sizeof look,
                .environment = viewer.darkness,
                .background = VT_BACKGROUND_COLOR,
                .background_color = look.background == VT_BACKGROUND_COLOR ? look.background_color : WINDOW_BACKGROUND};
    return api_call(error, vt_render, viewer.session.context, viewer.stage.scene, viewer.target, &look);
}

static bool present(const Viewer& viewer, Error* error) {
    return api_call(error, vt_target_present, viewer.session.context, viewer.target);
}

static bool draw_anew(Viewer* viewer, Error* error) {
    const bool has_model = viewer->stage.scene.id != 0;
    const Size size =
        has_model && (viewer->moved || viewer->playing) ? pace_size(viewer->pace, viewer->size) : viewer->size;
    const f64 start = clock_seconds();
    if (!api_call(error, vt_target_resize_picture, viewer->session.context, viewer->target, size.width, size.height) ||
        !render(*viewer, error) || !present(*viewer, error))
        return false;
    const f64 end = clock_seconds();
    if (has_model) pace_note(&viewer->pace, viewer->size, size, end - start);
    if (viewer->moved) viewer->still_at = end + SETTLE_SECONDS;
    viewer->picture_size = size;
    viewer->changed = viewer->moved = false;
    return true;
}

// Tracing rays takes much more memory than the normal picture, which is still worth having without it.
static bool refine(Viewer* viewer, Error* error) {
    if (render(*viewer, error)) return present(*viewer, error);
    if (error->code != ErrorCode::OutOfMemory && error->code != ErrorCode::Unsupported) return false;
    print_line(stderr, "%s: the picture stays at normal quality: %s (note)", viewer->files[viewer->current].path,
               error->message);
    viewer->refinement_failed = viewer->changed = true;
    return true;
}

static bool draw(Viewer* viewer, const WindowEvents& events, Error* error) {
    if (next_picture_time(*viewer) <= clock_seconds()) {
        const bool is_new = viewer->changed || viewer->playing || viewer->picture_size != viewer->size;
        return is_new ? draw_anew(viewer, error) : refine(viewer, error);
    }
    return !events.exposed || viewer->minimised || viewer->changed || present(*viewer, error);
}

// ---- The loop -------------------------------------------------------------------------------------------------------

static bool run(Viewer* viewer, Error* error) {
    for (;;) {
        const f64 longest_wait = viewer->loading.id || viewer->awaits_environment ? LOAD_POLL_SECONDS : UNTIL_EVENT;
        const WindowEvents events =
            window_poll(viewer->window, min(next_picture_time(*viewer) - clock_seconds(), longest_wait));
        if (events.quit) return true;
        if (!follow_environment(viewer, error) || !follow_window(viewer, error)) return false;
        change_file(viewer, events);
        finish_load(viewer);
        // Someone who named one file, and a bad one, wants the message rather than an empty window.
        const bool is_only_file = viewer->files.count == 1 && viewer->session.options->operands.count;
        if (viewer->status == Status::NoDevice || (viewer->load_failed && is_only_file)) return true;
        if (viewer->stage.scene.id && (!play(viewer, events, error) || !steer(viewer, events, error))) return false;
        if (!draw(viewer, events, error)) return false;
        update_title(viewer);
    }
}

static bool open_window(Viewer* viewer, Error* error) {
    const Options& options = *viewer->session.options;
    viewer->size = viewer->picture_size = options.size.value_or(DEFAULT_WINDOW_SIZE);
    viewer->window = window_open(viewer->size, error);
    if (!viewer->window) return false;
    update_title(viewer);
    const vt_target_desc desc = {sizeof desc,     viewer->size.width,  viewer->size.height,
                                 options.samples, window_make_surface, viewer->window};
    viewer->awaits_environment = options.env != nullptr;
    viewer->opened_at = clock_seconds();
    viewer->changed = true;
    return api_call(error, vt_environment_load, viewer->session.context, "none", &viewer->darkness) &&
           session_wait_for_device(&viewer->session, error) &&
           api_call(error, vt_target_create, viewer->session.context, &desc, &viewer->target);
}

Status command_view(const Options& options) {
    Viewer viewer = {};
    defer {
        window_close(viewer.window);
        array_free(&viewer.files);
        arena_release(&viewer.arena);
    };
    Error error;
    viewer.status = inputs_collect(&viewer.arena, options.operands, &viewer.files);
    if (options.operands.count && !viewer.files.count) return viewer.status;
    if (FileStamp stamp; viewer.files.count == 1 && !file_stamp(viewer.files[0].path, &stamp, &error))
        return report_file_error(viewer.files[0].path, error);

    bool done = session_open(&viewer.session, options, nullptr, &error);
    if (done && viewer.files.count) start_load(&viewer, 0);
    done = done && open_window(&viewer, &error) && run(&viewer, &error);
    return session_close(&viewer.session, done ? viewer.status : max(viewer.status, report_error(error)));
}

} // namespace vt
