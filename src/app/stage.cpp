#include "app/stage.h"

#include "app/suggestion.h"

namespace vt {

constexpr u32 MAX_CHOICES_SHOWN = 8;

// Finds an entry by index, else by name. A null `wanted` gives NONE.
static bool pick(vt_context* context, vt_model model, vt_list list, const char* noun, const char* wanted, u32* index,
                 Error* error) {
    *index = NONE;
    if (!wanted) return true;
    const u32 count = vt_model_count(context, model, list);
    if (str_parse_u32(wanted, index) && *index < count) return true;
    Suggestion suggestion = {wanted};
    for (*index = 0; *index < count; ++*index) {
        const Str name = vt_model_name(context, model, list, *index);
        if (name == wanted) return true;
        suggestion_consider(&suggestion, name);
    }

    Scratch scratch;
    Str choices = count ? "" : " none";
    for (u32 i = 0; i < min(count, MAX_CHOICES_SHOWN); i++) {
        const char* name = vt_model_name(context, model, list, i);
        choices = str_format(scratch, *name ? "%.*s%s %u '%.60s'" : "%.*s%s %u%s", VT_STR_ARGS(choices), i ? "," : "",
                             i, name);
    }
    return fail(error, ErrorCode::InvalidArgument, "there is no %s '%s'; the file has%.*s%s%s", noun, wanted,
                VT_STR_ARGS(choices), count > MAX_CHOICES_SHOWN ? " and more" : "", suggestion_text(suggestion).text);
}

static bool moves(const Options& options) {
    return options.command == Command::View || options.command == Command::Bench || options_ask_sequence(options);
}

static bool pick_animation(const Session& session, vt_model model, i32* animation, Error* error) {
    const Options& options = *session.options;
    const Str wanted = options.animation;
    *animation = VT_ANIMATION_NONE;
    if (options.may_stand_still && vt_model_count(session.context, model, VT_LIST_ANIMATIONS) == 0) return true;
    if (wanted.count && wanted != "all" && wanted != "none") {
        u32 index;
        if (!pick(session.context, model, VT_LIST_ANIMATIONS, "animation", wanted.data, &index, error)) return false;
        *animation = i32(index);
    } else if (wanted != "none" && vt_model_count(session.context, model, VT_LIST_ANIMATIONS) > 0) {
        if (wanted == "all")
            *animation = VT_ANIMATION_ALL;
        else if (options.time.given || moves(options))
            *animation = 0;
    }
    return true;
}

static bool pose(const Stage& stage, Error* error) {
    return api_call(error, vt_scene_animate, stage.session->context, stage.scene, stage.animation, stage.time);
}

bool stage_pick(Stage* stage, const Session& session, vt_model model, Edits* edits, Error* error) {
    const Options& options = *session.options;
    vt_context* context = session.context;
    *stage = {.session = &session, .time = options.time.value_or(-INFINITY)};
    return api_call(error, vt_model_wait, context, model) &&
           pick(context, model, VT_LIST_SCENES, "scene", options.scene, &stage->file_scene, error) &&
           pick(context, model, VT_LIST_VARIANTS, "variant", options.variant, &stage->variant, error) &&
           pick(context, model, VT_LIST_CAMERAS, "camera", options.camera, &stage->camera, error) &&
           pick(context, model, VT_LIST_NODES, "node", options.isolate, &edits->isolated, error) &&
           pick_animation(session, model, &stage->animation, error) &&
           edits_parse(options.hide, options.morph, edits, error);
}

bool stage_set_animation(Stage* stage, vt_model model, i32 animation, Error* error) {
    f64 start = 0, end = 0;
    if (animation != VT_ANIMATION_NONE &&
        !api_call(error, vt_model_animation_range, stage->session->context, model, animation, &start, &end))
        return false;
    const bool is_at_rest = animation == VT_ANIMATION_NONE && stage->animation == VT_ANIMATION_NONE;
    stage->animation = animation;
    stage->start = start;
    stage->end = end;
    stage->time = clamp(stage->time, start, end);
    return is_at_rest || pose(*stage, error);
}

bool stage_build(Stage* stage, vt_model model, Error* error) {
    const vt_scene_desc desc = {sizeof desc, model, VT_PICK(stage->file_scene), VT_PICK(stage->variant)};
    return api_call(error, vt_scene_create, stage->session->context, &desc, &stage->scene) &&
           stage_set_animation(stage, model, stage->animation, error);
}

bool stage_open(Stage* stage, const Session& session, vt_model model, Error* error) {
    Edits edits = {};
    defer { edits_free(&edits); };
    if (stage_pick(stage, session, model, &edits, error) && stage_build(stage, model, error) &&
        edits_apply(edits, session.context, vt_scene_instance(session.context, stage->scene, 0), error))
        return true;
    stage_close(stage);
    return false;
}

void stage_close(Stage* stage) {
    if (stage->scene.id) vt_scene_release(stage->session->context, stage->scene);
    *stage = {};
}

bool stage_play(Stage* stage, f64 seconds, Error* error) {
    if (!stage_can_play(*stage)) return true;
    stage->time = stage->start + fmod(stage->time - stage->start + seconds, stage->end - stage->start);
    return pose(*stage, error);
}

bool stage_seek(Stage* stage, f64 time, Error* error) {
    if (stage->animation == VT_ANIMATION_NONE || time == stage->time) return true;
    stage->time = time;
    return pose(*stage, error);
}

static bool find_centre(const Stage& stage, DVec3* centre, Error* error) {
    vt_scene_info info = {sizeof info};
    if (!api_call(error, vt_scene_describe, stage.session->context, stage.scene, &info)) return false;
    *centre = lerp(point_from_array(info.min), point_from_array(info.max), 0.5);
    return true;
}

bool stage_frame(const Stage& stage, Orbit orbit, Size size, vt_camera* camera, Error* error) {
    vt_framing framing = {.struct_size = sizeof framing,
                          .orthographic = orbit.orthographic,
                          .whole_animation = moves(*stage.session->options) && stage_can_play(stage),
                          .azimuth = orbit.direction.azimuth,
                          .elevation = orbit.direction.elevation,
                          .fov = orbit.fov,
                          .aspect = f64(size.width) / size.height};
    point_to_array(orbit.axis, framing.up);
    *camera = {sizeof *camera};
    if (!api_call(error, vt_scene_frame, stage.session->context, stage.scene, &framing, camera)) return false;
    // The same picture, with an up that tells a viewer what to turn about.
    point_to_array(point_from_array(orbit_camera(orbit).up), camera->up);
    return true;
}

static bool file_camera(const Stage& stage, vt_camera* camera, Error* error) {
    const Options& options = *stage.session->options;
    if (!api_call(error, vt_scene_camera, stage.session->context, stage.scene, stage.camera, camera)) return false;
    if (!camera->orthographic) camera->fov = options.fov.value_or(camera->fov);
    camera->orthographic |= options.ortho;
    return true;
}

bool stage_camera(const Stage& stage, Size size, vt_camera* camera, Error* error) {
    const Options& options = *stage.session->options;
    *camera = {sizeof *camera, options.ortho};
    if (stage.camera != NONE) return file_camera(stage, camera, error);

    DVec3 target = options.target.value;
    if (options.eye.given) {
        if (!options.target.given && !find_centre(stage, &target, error)) return false;
        point_to_array(options.eye.value, camera->eye);
        point_to_array(target, camera->target);
        point_to_array(options.up.value, camera->up);
        camera->fov = options.fov.value_or(DEFAULT_FOV);
        return true;
    }

    const Direction direction = options.orbit.value_or({VT_DEFAULT_AZIMUTH, VT_DEFAULT_ELEVATION});
    const Orbit orbit =
        orbit_around({}, options.up.value, direction, 1, options.fov.value_or(DEFAULT_FOV), options.ortho);
    if (!stage_frame(stage, orbit, size, camera, error)) return false;
    if (options.target.given) {
        point_to_array(target + (point_from_array(camera->eye) - point_from_array(camera->target)), camera->eye);
        point_to_array(target, camera->target);
    }
    return true;
}

} // namespace vt
