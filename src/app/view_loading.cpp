// Loads models and environments in the background. A failure leaves the last good one on show.
#include "app/viewer.h"

namespace vt {

// ---- Models ---------------------------------------------------------------------------------------------------------

static const char* current_path(const Viewer* viewer) { return viewer->files.list[viewer->files.current].path; }

// A save that went wrong is the editor's business, and does not change how the program ends.
static void note_failure(Viewer* viewer, const Error& error) {
    const Status status = report_file_error(current_path(viewer), error);
    if (!viewer->files.is_reload || status == Status::NoDevice) viewer->status = max(viewer->status, status);
    viewer->files.has_failed = true;
    show_problem(viewer, SUBJECT_MODEL, error, "Cannot %s %.*s", viewer->files.is_reload ? "reload" : "open",
                 VT_STR_ARGS(path_basename(current_path(viewer))));
}

void files_load(Viewer* viewer) {
    OpenFiles* files = &viewer->files;
    vt_model_release(context_of(viewer), std::exchange(files->loading, {}));
    files->is_reload = has_model(viewer) && Str(files->shown.text) == current_path(viewer);
    files->has_failed = false;
    files->started_at = files->progress_at = clock_seconds();
    files->progress = 0;
    viewer->live.due[SUBJECT_MODEL] = 0;
    live_watch_model(viewer, current_path(viewer));
    if (Error error; !session_load(viewer->session, current_path(viewer), VT_CACHE_READ_WRITE, &files->loading, &error))
        note_failure(viewer, error);
}

static bool was_named(const Options& given, Str path) {
    for (const Str operand : given.operands) {
        const bool is_below = str_ends_with(operand, "/") || str_starts_with(str_sub(path, operand.count), "/");
        if (operand == path || (str_starts_with(path, operand) && is_below)) return true;
    }
    return !given.operands.count;
}

static Options options_for(const Options& given, Str path) {
    Options options = given;
    if (was_named(given, path)) return options;
    options.scene = options.variant = options.camera = options.hide = options.isolate = options.morph = nullptr;
    if (Str(options.animation) != "none" && Str(options.animation) != "all") options.animation = nullptr;
    options.eye = options.target = {};
    return options;
}

static void replace_document(Viewer* viewer, const Document& document) {
    if (viewer->document.model.id == document.model.id) viewer->document.model = {};
    document_close(&viewer->document);
    viewer->document = document;
    viewer->playing &= stage_can_play(document.stage);
    viewer->picture.changed = true;
    viewer->picture.refinement_failed = false;
    viewer->ui.menu = {};
    if (document.selected != NONE) tree_open_above(&viewer->document.tree, document.selected);
    list_nodes(viewer);
}

static bool show_new(Viewer* viewer, vt_model model, Error* error) {
    const Options before = std::exchange(viewer->options, options_for(*viewer->given, current_path(viewer)));
    Document document;
    vt_camera camera;
    if (!document_open(&document, viewer->session, model, error) ||
        (document.stage.camera != NONE && !stage_camera(document.stage, viewer->size, &camera, error))) {
        document.model = {};
        document_close(&document);
        viewer->options = before;
        return false;
    }
    viewer->panel = {viewer->panel.is_wanted, viewer->panel.tab};
    viewer->playing = !viewer->options.time.given;
    replace_document(viewer, document);
    path_set(&viewer->files.shown, current_path(viewer));
    viewer->steering = {};
    viewer->picture.pace = pace_start(viewer->session.device.kind == VT_DEVICE_SOFTWARE);
    viewer->picture.is_first = true;
    viewer->picture.full_size = {};
    interface_lay_out(viewer);
    return true;
}

static bool show_again(Viewer* viewer, const Stage& choices, vt_model model, Error* error) {
    Document document;
    vt_camera camera = {sizeof camera};
    if (!document_open_like(&document, viewer->document, choices, model, error)) return false;
    Stage* stage = &document.stage;
    if (stage->camera != NONE &&
        vt_scene_camera(context_of(viewer), stage->scene, stage->camera, &camera, nullptr) != VT_OK)
        stage->camera = NONE;
    if (stage->camera == NONE) steering_take(viewer);
    replace_document(viewer, document);
    steering_refresh(viewer);
    return true;
}

void files_restage(Viewer* viewer, const Stage& choices) {
    const bool is_other_scene = choices.file_scene != viewer->document.stage.file_scene;
    if (attempt(viewer, show_again, viewer, choices, viewer->document.model) && is_other_scene &&
        viewer->document.stage.camera == NONE)
        steering_frame(viewer, NONE);
}

void files_follow(Viewer* viewer) {
    constexpr f64 PROGRESS_SECONDS = 0.1; // painting more often would only slow the load
    OpenFiles* files = &viewer->files;
    files_follow_search(viewer);
    if (!files->loading.id) return;
    if (vt_model_state(context_of(viewer), files->loading) == VT_STATE_LOADING) {
        if (clock_seconds() < files->progress_at + PROGRESS_SECONDS) return;
        files->progress = vt_model_progress(context_of(viewer), files->loading);
        files->progress_at = clock_seconds();
        return;
    }
    const vt_model model = std::exchange(files->loading, {});
    session_report_warnings(viewer->session, current_path(viewer), model);
    Error error;
    if (!(files->is_reload ? show_again(viewer, viewer->document.stage, model, &error)
                           : show_new(viewer, model, &error))) {
        vt_model_release(context_of(viewer), model);
        return note_failure(viewer, error);
    }
    clear_problem(viewer, SUBJECT_MODEL);
    clear_problem(viewer, SUBJECT_OTHER);
    if (files->is_reload) show_toast(viewer, "Reloaded %.*s", VT_STR_ARGS(path_basename(files->shown.text)));
}

// ---- Environments ---------------------------------------------------------------------------------------------------

static void note_environment_failure(Viewer* viewer, const Error& error) {
    report_error(error);
    show_problem(viewer, SUBJECT_ENVIRONMENT, error, "Cannot open %.*s",
                 VT_STR_ARGS(path_basename(viewer->environment.wanted.text)));
}

void environment_load(Viewer* viewer, const char* source) {
    Lighting* lighting = &viewer->environment;
    vt_environment_release(context_of(viewer), std::exchange(lighting->loading, {}));
    path_set(&lighting->wanted, source);
    live_watch_environment(viewer, lighting->wanted.text);
    if (Error error;
        !api_call(&error, vt_environment_load, context_of(viewer), lighting->wanted.text, &lighting->loading))
        note_environment_failure(viewer, error);
}

bool environment_follow(Viewer* viewer, Error* error) {
    vt_context* context = context_of(viewer);
    Lighting* lighting = &viewer->environment;
    vt_environment* in_use = &viewer->session.look.environment;
    if (!lighting->loading.id || vt_environment_state(context, lighting->loading) == VT_STATE_LOADING) return true;
    vt_environment loaded = std::exchange(lighting->loading, {});
    defer { vt_environment_release(context, loaded); };
    if (!api_call(error, vt_environment_wait, context, loaded)) {
        if (!in_use->id && Str(lighting->wanted.text) == (viewer->options.env ? viewer->options.env : "studio"))
            return false;
        note_environment_failure(viewer, *error);
        if (!in_use->id) environment_load(viewer, "studio");
        return true;
    }
    lighting->puts_out_sun = Str(lighting->wanted.text) != "studio" || Str(viewer->options.env) == "studio";
    lighting->source = lighting->wanted;
    if (in_use->id) clear_problem(viewer, SUBJECT_ENVIRONMENT);
    swap(*in_use, loaded);
    note_change(viewer);
    return true;
}

} // namespace vt
