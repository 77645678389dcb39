// When the scene is drawn and how large, and when the window is composed from that picture and the interface.
#include "app/viewer.h"

namespace vt {

bool sun_is_on(const Viewer* viewer) {
    const vt_sun sun = viewer->session.look.sun;
    return sun == VT_SUN_AUTO ? !viewer->environment.puts_out_sun && !viewer->document.facts.lights : sun == VT_SUN_ON;
}

static vt_render_desc present_look(const Viewer* viewer) {
    vt_render_desc look = viewer->session.look;
    look.camera = &viewer->steering.camera;
    look.sun = sun_is_on(viewer) ? VT_SUN_ON : VT_SUN_OFF;
    look.outline = VT_PICK(viewer->document.selected);
    if (viewer->picture.refinement_failed) look.quality = VT_QUALITY_NORMAL;
    return look;
}

static bool is_stale(const SceneView& picture) { return picture.changed || picture.size != picture.full_size; }

static f64 due_time(const Viewer* viewer) {
    const SceneView& picture = viewer->picture;
    if (!has_model(viewer) || !viewer->session.look.environment.id) return UNTIL_EVENT;
    if (picture.changed || viewer->playing || viewer->steering.held_keys > 1) return 0;
    if (picture.wants_screenshot && is_stale(picture)) return 0;
    // Improving the picture of a model that is about to be replaced would only slow the load.
    const bool can_improve =
        picture.size.width && (is_stale(picture) || !vt_target_converged(context_of(viewer), picture.target));
    return can_improve && !viewer->files.loading.id ? picture.still_at : UNTIL_EVENT;
}

f64 picture_next_time(const Viewer* viewer) {
    constexpr f64 COMPILER_POLL_SECONDS = 0.015;
    return max(due_time(viewer), viewer->picture.compiling_since != 0 ? clock_seconds() + COMPILER_POLL_SECONDS : 0);
}

static bool compose(Viewer* viewer, bool is_exposed, Error* error) {
    interface_paint(viewer);
    const bool is_new = std::exchange(viewer->shown_digest, viewer->ui.digest) != viewer->ui.digest;
    const vt_canvas_draw_desc desc = {sizeof desc, true, COLOR_WELL};
    if (is_new && !api_call(error, vt_canvas_draw, context_of(viewer), viewer->ui.canvas, viewer->target, &desc))
        return false;
    return !(is_new || is_exposed) || api_call(error, vt_target_present, context_of(viewer), viewer->target);
}

static bool is_slow(const Viewer* viewer) {
    return viewer->session.device.kind == VT_DEVICE_SOFTWARE || viewer->picture.pace.level > 0;
}

// A model or a window that is too large for the device is no reason to close it.
static bool survive(Viewer* viewer, bool was_refining, const Error& error) {
    SceneView* picture = &viewer->picture;
    if (error.code != ErrorCode::OutOfMemory && error.code != ErrorCode::Unsupported &&
        error.code != ErrorCode::InvalidArgument)
        return false;
    vt_target_info info = {sizeof info};
    vt_target_describe(context_of(viewer), picture->target, &info, nullptr);
    if (!info.has_picture || !was_refining) picture->size = {};
    picture->changed = picture->refinement_failed = was_refining;
    picture->compiling_since = 0;
    if (was_refining) {
        // Tracing rays takes much more memory than the normal picture, which is still worth having without it.
        print_line(stderr, "%s: the picture stays at normal quality: %s (note)", viewer->files.shown.text,
                   error.message);
        return true;
    }
    viewer->status = max(viewer->status, report_file_error(viewer->files.shown.text, error));
    viewer->playing = picture->is_first = picture->wants_screenshot = false;
    show_problem(viewer, SUBJECT_OTHER, error, "Cannot draw this picture");
    return true;
}

static bool draw_anew(Viewer* viewer, const vt_render_desc& look, Error* error) {
    SceneView* picture = &viewer->picture;
    const bool moves = (picture->moved || viewer->playing) && !picture->wants_screenshot;
    const Size size = moves ? pace_size(picture->pace, picture->full_size) : picture->full_size;
    // A button answers before the slow picture that it asked for.
    if (!moves && picture->changed && !picture->is_first && is_slow(viewer) && !compose(viewer, false, error))
        return false;
    const f64 start = clock_seconds();
    if (!api_call(error, vt_target_resize, context_of(viewer), picture->target, size.width, size.height) ||
        !api_call(error, vt_render, context_of(viewer), viewer->document.stage.scene, picture->target, &look))
        return false;
    picture->serial++;
    picture->size = size;
    picture->drawn_for = picture->full_size;
    picture->is_first = false;
    guides_build(viewer);
    // Waiting costs a slow device nothing, and keeps the composing out of the time, since no pace makes that quicker.
    if (is_slow(viewer))
        timings_note(viewer);
    else if (!compose(viewer, false, error))
        return false;
    const f64 end = clock_seconds();
    pace_note(&picture->pace, picture->full_size, size, end - start);
    if (picture->moved || viewer->playing) picture->still_at = end + SETTLE_SECONDS;
    picture->changed = picture->moved = false;
    return true;
}

static bool draw(Viewer* viewer, Error* error) {
    vt_context* context = context_of(viewer);
    SceneView* picture = &viewer->picture;
    const vt_scene scene = viewer->document.stage.scene;
    const vt_render_desc look = present_look(viewer);
    bool is_ready;
    if (!api_call(error, vt_render_prepare, context, scene, picture->target, &look, &is_ready)) return false;
    if (is_ready || picture->compiling_since == 0) picture->compiling_since = is_ready ? 0 : clock_seconds();
    if (!is_ready) return true;
    if (is_stale(*picture)) return draw_anew(viewer, look, error);
    picture->serial++;
    return api_call(error, vt_render, context, scene, picture->target, &look);
}

bool picture_update(Viewer* viewer, bool is_exposed, Error* error) {
    SceneView* picture = &viewer->picture;
    interface_lay_out(viewer);
    if (viewer->playing) note_movement(viewer);
    if (!viewer->shown_digest && !picture->size.width && !compose(viewer, false, error)) return false;
    if (due_time(viewer) <= clock_seconds()) {
        const bool refines = !is_stale(*picture);
        if (!draw(viewer, error) && !survive(viewer, refines, *error)) return false;
    }
    if (picture->wants_screenshot && !is_stale(*picture)) {
        picture->wants_screenshot = false;
        export_screenshot(viewer);
    }
    return compose(viewer, is_exposed, error);
}

} // namespace vt
