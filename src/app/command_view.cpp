// The viewer's start, loop and end.
#include "app/commands.h"
#include "app/viewer.h"

namespace vt {

constexpr Size DEFAULT_WINDOW_SIZE = {1280, 720};

static const char* state_text(const Viewer* viewer) {
    if (viewer->files.loading.id) return " (loading)";
    if (viewer->files.has_failed) return " (cannot be opened)";
    if (viewer->picture.is_first) return " (loading)";
    return stage_can_play(viewer->document.stage) && !viewer->playing ? " (paused)" : "";
}

static void update_title(Viewer* viewer) {
    Scratch scratch;
    const OpenFiles& files = viewer->files;
    Str title = "Drop a glTF file here - Vitrine";
    if (files.list.count) {
        const char* name = text_escape(scratch, str_sub(path_basename(files.list[files.current].path), 0, 100));
        const Str place =
            files.list.count > 1 ? str_format(scratch, " [%zu/%zu]", files.current + 1, files.list.count) : "";
        title = str_format(scratch, "%s%.*s%s - Vitrine", name, VT_STR_ARGS(place), state_text(viewer));
    }
    if (!title.data || title == viewer->title) return;
    snprintf(viewer->title, sizeof viewer->title, "%s", title.data);
    vt_window_set_title(viewer->window, viewer->title);
}

static bool follow_window(Viewer* viewer, Error* error) {
    vt_window_info window = {sizeof window};
    if (!api_call(error, vt_window_describe, viewer->window, &window)) return false;
    const Size size = {window.width, window.height};
    if (viewer->is_minimised && size.width) {
        viewer->clock = clock_seconds();
        viewer->shown_digest = 0;
    }
    viewer->is_minimised = !size.width;
    viewer->scale = window.scale;
    if (viewer->is_minimised || size == viewer->size) return true;
    viewer->size = size;
    return api_call(error, vt_target_resize, context_of(viewer), viewer->target, size.width, size.height);
}

static void play(Viewer* viewer) {
    const f64 now = clock_seconds(), elapsed = now - std::exchange(viewer->clock, now);
    Stage* stage = &viewer->document.stage;
    if (!viewer->playing || viewer->is_minimised || viewer->picture.is_first) return;
    viewer->playing = attempt(viewer, stage_play, stage, elapsed);
    if (stage->camera != NONE) steering_refresh(viewer);
    note_movement(viewer);
}

// True if the window must be presented again.
static bool handle_events(Viewer* viewer) {
    Array<const char*> dropped = {};
    defer { array_free(&dropped); };
    bool exposed = false;
    while (const vt_event* event = vt_window_next_event(viewer->window)) {
        exposed |= event->kind == VT_EVENT_EXPOSE;
        viewer->quits |= event->kind == VT_EVENT_CLOSE;
        if (event->kind == VT_EVENT_DROP) (void)array_push(&dropped, event->path);
        if (event->kind <= VT_EVENT_WHEEL) interface_handle(viewer, *event);
    }
    if (dropped.count && !viewer->quits) files_open(viewer, dropped);
    return exposed;
}

static bool run(Viewer* viewer, Error* error) {
    for (f64 wake_at = 0;;) {
        if (!api_call(error, vt_window_poll, viewer->window, wake_at - clock_seconds()) ||
            !follow_window(viewer, error))
            return false;
        play(viewer);
        const bool exposed = handle_events(viewer);
        if (viewer->quits) return true;
        steering_fly(viewer);
        wake_at = live_follow(viewer);
        if (!environment_follow(viewer, error)) return false;
        files_follow(viewer);
        if (viewer->status == Status::NoDevice) return true;
        if (!viewer->is_minimised) {
            if (!picture_update(viewer, exposed, error)) return false;
            wake_at = min(wake_at, min(picture_next_time(viewer), viewer->ui.wake_at));
        }
        if (viewer->files.loading.id || viewer->files.search.paths.count || viewer->environment.loading.id)
            wake_at = min(wake_at, clock_seconds() + POLL_SECONDS);
        update_title(viewer);
    }
}

static bool create_targets(Viewer* viewer, Error* error) {
    vt_context* context = context_of(viewer);
    const Size size = viewer->size;
    const vt_target_desc window = {sizeof window, size.width, size.height, 1, vt_window_surface, viewer->window};
    const vt_target_desc scene = {sizeof scene, size.width, size.height, viewer->options.samples};
    viewer->ui.context = context;
    viewer->ui.pointer = {-1, -1};
    if (!api_call(error, vt_canvas_create, context, nullptr, &viewer->ui.canvas) ||
        !session_wait_for_device(&viewer->session, error) ||
        !api_call(error, vt_target_create, context, &window, &viewer->target) ||
        !api_call(error, vt_target_create, context, &scene, &viewer->picture.target) ||
        !api_call(error, vt_texture_from_target, context, viewer->picture.target, &viewer->picture.texture))
        return false;
    if (viewer->options.present != VT_PRESENT_VSYNC) set_present_mode(viewer, viewer->options.present);
    return true;
}

static f32 read_forced_scale() {
    const Str text = getenv("VITRINE_SCALE");
    f32 scale = 0;
    if (!text.count || (str_parse_f32(text, &scale) && scale >= 0.5f && scale <= 4)) return scale;
    print_line(stderr, "vitrine: VITRINE_SCALE takes a number from 0.5 to 4, not '%s' (note)", text.data);
    return 0;
}

static bool open_window(Viewer* viewer, Error* error) {
    const Maybe<Size> size = viewer->options.size;
    viewer->size = size.value_or(DEFAULT_WINDOW_SIZE);
    const vt_window_desc desc = {sizeof desc,         nullptr,    viewer->size.width,
                                 viewer->size.height, size.given, read_forced_scale()};
    if (!api_call(error, vt_window_create, &desc, &viewer->window)) {
        if (error->code == ErrorCode::NoDevice)
            fail(error, error->code,
                 "%s\nWithout a display, write a picture with 'vitrine render FILE -o picture.png'. "
                 "Over SSH, connect with 'ssh -X'.",
                 error->message);
        return false;
    }
    update_title(viewer);
    live_start(viewer);
    return create_targets(viewer, error);
}

// The device, the environment and the model all start before the window, and none is waited for.
static bool start_loads(Viewer* viewer, Error* error) {
    Lighting* lighting = &viewer->environment;
    if (!session_open(&viewer->session, viewer->options, nullptr, error)) return false;
    lighting->loading = std::exchange(viewer->session.look.environment, {});
    path_set(&lighting->wanted, viewer->options.env);
    if (!viewer->options.env) environment_load(viewer, "studio");
    if (viewer->files.list.count) files_load(viewer);
    return true;
}

static Status view(Viewer* viewer) {
    if (viewer->options.operands.count && !files_collect(viewer, viewer->options.operands)) return viewer->status;
    Error error;
    // A lone name that is mistyped needs no window.
    FileStamp stamp;
    const OpenFiles& files = viewer->files;
    const bool done = (!files.are_neighbours || file_stamp(files.list[files.current].path, &stamp, &error)) &&
                      start_loads(viewer, &error) && open_window(viewer, &error) && run(viewer, &error);
    live_stop(viewer);
    files_stop_search(viewer);
    document_close(&viewer->document);
    return session_close(&viewer->session, done ? viewer->status : max(viewer->status, report_error(error)));
}

Status command_view(const Options& options) {
    Viewer viewer = {&options, options};
    const Status status = view(&viewer);
    vt_window_destroy(viewer.window);
    array_free(&viewer.files.list);
    array_free(&viewer.picture.guides);
    arena_release(&viewer.files.arena);
    arena_release(&viewer.browser.arena);
    arena_release(&viewer.ui.arena);
    return status;
}

} // namespace vt
