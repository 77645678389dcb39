#include "app/commands.h"
#include "app/stage.h"
#include "app/window.h"
#include "os/clock.h"
#include "os/file.h"

namespace vt {

constexpr Size DEFAULT_WINDOW_SIZE = {1280, 720};
constexpr f64 LOAD_POLL_SECONDS = 0.005;

struct Viewer {
    Session session;
    Window* window;
    vt_target target;
    Size size; // of the target
    bool minimised;
    char title[512];
    Status status;

    Arena arena;
    Array<Input> files;
    usize current;
    vt_model loading; // the stage keeps the last model on show until another has loaded
    bool load_failed;

    Stage stage;
    bool playing;
    f64 clock; // when the pose was last moved on
    vt_camera camera;
    Orbit orbit;
    bool steered; // until then the camera is the one that the options ask for
    bool changed; // since the last picture
};

// ---- Files
// -----------------------------------------------------------------------------------------------------------

static void note_failure(Viewer* viewer, const Error& error) {
    viewer->status = max(viewer->status, report_file_error(viewer->files[viewer->current].path, error));
    viewer->load_failed = true;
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

static void finish_load(Viewer* viewer) {
    const Session& session = viewer->session;
    if (!viewer->loading.id || vt_model_state(session.context, viewer->loading) == VT_STATE_LOADING) return;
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
    viewer->steered = false;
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

// ---- One turn of the loop
// --------------------------------------------------------------------------------------------

static bool follow_window(Viewer* viewer, Error* error) {
    const Size size = window_size(viewer->window);
    if (viewer->minimised && size.width) viewer->clock = clock_seconds();
    viewer->minimised = !size.width;
    if (viewer->minimised || (size.width == viewer->size.width && size.height == viewer->size.height)) return true;
    viewer->size = size;
    viewer->changed = true;
    if (!api_call(error, vt_target_resize, viewer->session.context, viewer->target, size.width, size.height))
        return false;
    return !viewer->stage.scene.id || viewer->steered || stage_camera(viewer->stage, size, &viewer->camera, error);
}

static bool play(Viewer* viewer, const WindowEvents& events, Error* error) {
    const f64 now = clock_seconds(), elapsed = now - std::exchange(viewer->clock, now);
    const bool was_playing = viewer->playing;
    if (events.toggle_play && stage_can_play(viewer->stage)) viewer->playing = !viewer->playing;
    if (!was_playing || !viewer->playing || viewer->minimised) return true;
    viewer->changed = true;
    if (!stage_play(&viewer->stage, elapsed, error)) return false;
    const bool rides_camera = !viewer->steered && viewer->stage.camera != NONE;
    return !rides_camera || stage_camera(viewer->stage, viewer->size, &viewer->camera, error);
}

static bool steer(Viewer* viewer, const WindowEvents& events, Error* error) {
    const bool dragged = events.turn.x != 0 || events.turn.y != 0 || events.pan.x != 0 || events.pan.y != 0;
    if (!dragged && events.wheel == 0 && !events.frame) return true;
    Orbit* orbit = &viewer->orbit;
    if (!viewer->steered) *orbit = orbit_from_camera(viewer->camera);
    viewer->steered = viewer->changed = true;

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

static bool wants_picture(const Viewer& viewer) {
    if (viewer.minimised || !viewer.stage.scene.id) return false;
    // Refining a model that is about to be replaced would only slow the load.
    return viewer.changed || viewer.playing ||
           (!viewer.loading.id && !vt_target_converged(viewer.session.context, viewer.target));
}

static bool draw(Viewer* viewer, const WindowEvents& events, Error* error) {
    vt_context* context = viewer->session.context;
    const bool renders = wants_picture(*viewer);
    if (renders) {
        vt_render_desc look = viewer->session.look;
        look.camera = &viewer->camera;
        if (!api_call(error, vt_render, context, viewer->stage.scene, viewer->target, &look)) return false;
        viewer->changed = false;
    }
    const bool presents = renders || (events.exposed && !viewer->minimised);
    return !presents || api_call(error, vt_target_present, context, viewer->target);
}

static bool run(Viewer* viewer, Error* error) {
    for (;;) {
        const f64 patience = wants_picture(*viewer) ? 0 : viewer->loading.id ? LOAD_POLL_SECONDS : UNTIL_EVENT;
        const WindowEvents events = window_poll(viewer->window, patience);
        if (events.quit) return true;
        if (!follow_window(viewer, error)) return false;
        change_file(viewer, events);
        finish_load(viewer);
        // Someone who named one file, and a bad one, wants the message rather than an empty window.
        const bool is_only_file = viewer->files.count == 1 && viewer->session.options->operands.count;
        if (viewer->status == Status::NoDevice || (viewer->load_failed && is_only_file)) return true;
        if (viewer->stage.scene.id &&
            (!play(viewer, events, error) || !steer(viewer, events, error) || !draw(viewer, events, error)))
            return false;
        update_title(viewer);
    }
}

static bool open_window(Viewer* viewer, Error* error) {
    const Options& options = *viewer->session.options;
    viewer->size = options.size.value_or(DEFAULT_WINDOW_SIZE);
    viewer->window = window_open(viewer->size, error);
    if (!viewer->window) return false;
    update_title(viewer);
    const vt_target_desc desc = {sizeof desc,     viewer->size.width,  viewer->size.height,
                                 options.samples, window_make_surface, viewer->window};
    return session_wait(&viewer->session, error) &&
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
