// Scenes and their cameras.
#include "api/world.h"
#include "base/defaults.h"

#include <math.h>

namespace vt {
namespace {

bool read_fov(f64 degrees, f32* fov, Error* error) {
    *fov = radians(f32(degrees == 0 ? DEFAULT_FOV : degrees));
    return require(degrees >= 0 && degrees < 180, "the field of view must be between 0 and 180 degrees", error);
}

bool read_pick(u32 pick, usize count, const char* what, u32* index, Error* error) {
    if (pick != 0) *index = pick - 1;
    return pick <= count ||
           fail(error, ErrorCode::InvalidArgument, "there is no %s %u: the model has %zu", what, pick - 1, count);
}

// `distance` is how far off to put the target, which for an orthographic view then sets the angle.
vt_camera to_public(const View& view, f64 distance) {
    const Lens& lens = view.lens;
    const f64 fov = lens.orthographic ? 2 * atan(lens.height / (2 * distance)) : lens.yfov;
    vt_camera camera = {
        .orthographic = lens.orthographic, .fov = fov * (180 / M_PI), .near_clip = lens.znear, .far_clip = lens.zfar};
    // Zero would ask for a fitted plane, where the file puts it at the eye.
    if (lens.clips_behind && lens.znear == 0) camera.near_clip = distance * 1e-9;
    write_vector(view.eye, camera.eye);
    write_vector(view.eye - view.back * distance, camera.target);
    write_vector(view.up, camera.up);
    return camera;
}

// A file's camera looks at nothing in particular; a viewer does best to orbit about the depth of the model.
f64 distance_to_model(const View& view, const World& world) {
    if (aabb_is_empty(world.bounds)) return 1;
    const f64 depth = dot(view.eye - (world.origin + to_dvec3(aabb_center(world.bounds))), view.back);
    const f64 distance = max(depth, 0.1 * length(to_dvec3(aabb_half_size(world.bounds))));
    return distance > 0 ? distance : 1;
}

SceneInstance* first_instance(vt_context* context, vt_scene handle, Error* error) {
    Scene** scene = find(context->scenes, handle.id, "scene", error);
    return scene && require((*scene)->instances.count, "the scene is empty", error) ? (*scene)->instances[0] : nullptr;
}

bool frame_world(vt_context* context, const World& world, const vt_framing& given, View* view, Error* error) {
    Framing framing = {
        radians(f32(given.azimuth)), radians(f32(given.elevation)), 0, given.aspect == 0 ? 1 : f32(given.aspect),
        given.orthographic,          read_vector(given.up)};
    if (!read_fov(given.fov, &framing.yfov, error) ||
        !require(is_finite(Vec3{framing.azimuth, framing.elevation, framing.aspect}) && framing.aspect > 0 &&
                     is_finite(framing.up),
                 "the framing's angles and axis must be finite and its aspect positive", error))
        return false;
    *view = (given.whole_animation ? view_frame_animation : view_frame)(world, framing, context->pool);
    return true;
}

// `scene` is null after a failure. `model` is that of its one instance, if it has one.
bool adopt_scene(vt_context* context, Scene* scene, Load* model, vt_scene* handle, Error* error) {
    if (!scene) return false;
    const u64 id = handle_add(&context->scenes, scene);
    if (id != 0 && (!model || adopt_instance(context, {scene, scene->instances[0], model}, error))) {
        handle->id = id;
        return true;
    }
    if (id != 0) handle_remove(&context->scenes, id);
    scene_destroy(&context->renderer, scene);
    return fail_memory(error);
}

} // namespace

Scene* find_scene(vt_context* context, vt_scene handle, Error* error) {
    Scene** scene = find(context->scenes, handle.id, "scene", error);
    return scene && scene_update(nullptr, *scene, error) ? *scene : nullptr;
}

bool read_choice(const Model& model, u32 scene, u32 variant, SceneChoice* choice, Error* error) {
    *choice = {model.facts.default_scene, NONE};
    return read_pick(scene, model.facts.file_scene_count, "scene", &choice->scene, error) &&
           read_pick(variant, model.variants.count, "variant", &choice->variant, error);
}

bool view_from_public(const vt_camera* given, View* view, Error* error) {
    vt_camera camera;
    f32 fov;
    if (!read_struct(given, &camera, error) || !read_fov(camera.fov, &fov, error)) return false;
    const DVec3 eye = read_vector(camera.eye);
    const DVec3 target = read_vector(camera.target);
    const DVec3 up = read_vector(camera.up);
    const bool are_clips_ordered =
        camera.near_clip >= 0 && (camera.far_clip == 0 || camera.far_clip > camera.near_clip);
    if (!require(is_finite(eye) && is_finite(target) && is_finite(up), "the camera is not finite", error) ||
        !require(are_clips_ordered, "the camera's clip distances are negative or out of order", error))
        return false;
    *view = view_look_at(eye, target, up == DVec3{} ? DVec3{0, 1, 0} : up, fov, camera.orthographic);
    view->lens.znear = camera.near_clip;
    view->lens.zfar = camera.far_clip;
    view->lens.clips_behind = camera.near_clip > 0;
    return true;
}

bool frame_scene(vt_context* context, Scene* scene, const vt_framing& given, View* view, Error* error) {
    return frame_world(context, scene->world, given, view, error);
}

bool write_framed_camera(vt_context* context, const World& world, const vt_framing* given, vt_camera* camera,
                         Error* error) {
    vt_framing framing;
    View view;
    return read_struct(given, &framing, error) && frame_world(context, world, framing, &view, error) &&
           write_struct(to_public(view, view.focus), camera, error);
}

} // namespace vt

using namespace vt;

vt_result vt_scene_create(vt_context* context, const vt_scene_desc* given, vt_scene* scene, vt_error* out) {
    return guarded(context, out, [&](Error* error) {
        vt_scene_desc desc;
        if (!read_struct(given, &desc, error) || !require(scene, "there is nowhere to put the scene", error))
            return false;
        Load* load = ready_model(context, desc.model, error);
        SceneChoice choice;
        return load && read_choice(load->asset.model, desc.scene, desc.variant, &choice, error) &&
               adopt_scene(context, load_make_scene(load, choice, error), load, scene, error);
    });
}

vt_result vt_scene_create_empty(vt_context* context, vt_scene* scene, vt_error* out) {
    return guarded(context, out, [&](Error* error) {
        return require(scene, "there is nowhere to put the scene", error) &&
               adopt_scene(context, scene_create(error), nullptr, scene, error);
    });
}

void vt_scene_release(vt_context* context, vt_scene handle) {
    Scene** found = context ? handle_find(context->scenes, handle.id) : nullptr;
    if (!found) return;
    Scene* scene = *found;
    handle_remove(&context->scenes, handle.id);
    Load* last = nullptr;
    for (const SceneInstance* instance : scene->instances) {
        if (last) load_release(last);
        last = handle_find(context->instances, instance->handle)->model;
        handle_remove(&context->instances, instance->handle);
    }
    if (!last) return scene_destroy(&context->renderer, scene);
    load_destroy_scene(last, scene);
    load_release(last);
}

vt_result vt_scene_animate(vt_context* context, vt_scene handle, int32_t animation, double seconds, vt_error* out) {
    return guarded(context, out, [&](Error* error) {
        SceneInstance* instance = first_instance(context, handle, error);
        u32 index;
        if (!instance || !animation_index(*instance->actor.pose->model, animation, &index, error) ||
            !require(!isnan(seconds), "the time is not a number", error))
            return false;
        instance->player.count = 0;
        pose_animate(instance->actor.pose, index, f32(seconds), context->pool);
        return true;
    });
}

vt_result vt_scene_describe(vt_context* context, vt_scene handle, vt_scene_info* info, vt_error* out) {
    return guarded(context, out, [&](Error* error) {
        const Scene* scene = find_scene(context, handle, error);
        if (!scene) return false;
        const World& world = scene->world;
        vt_scene_info result = {0, u32(world.lights.count), world_triangle_count(world)};
        const Aabb bounds = world_exact_bounds(world, context->pool);
        if (!aabb_is_empty(bounds)) {
            write_vector(world.origin + to_dvec3(bounds.min), result.min);
            write_vector(world.origin + to_dvec3(bounds.max), result.max);
        }
        return write_struct(result, info, error);
    });
}

vt_result vt_scene_frame(vt_context* context, vt_scene handle, const vt_framing* given, vt_camera* camera,
                         vt_error* out) {
    return guarded(context, out, [&](Error* error) {
        const Scene* scene = find_scene(context, handle, error);
        return scene && write_framed_camera(context, scene->world, given, camera, error);
    });
}

vt_result vt_scene_camera(vt_context* context, vt_scene handle, uint32_t index, vt_camera* camera, vt_error* out) {
    return guarded(context, out, [&](Error* error) {
        const Scene* scene = find_scene(context, handle, error);
        if (!scene) return false;
        const SceneInstance* instance = first_instance(context, handle, error);
        if (!instance) return false;
        for (PosedCamera posed : instance->actor.pose->cameras) {
            if (posed.index != index) continue;
            posed.world = instance->actor.root * posed.world;
            const View view = view_from_camera(posed);
            return write_struct(to_public(view, distance_to_model(view, scene->world)), camera, error);
        }
        return fail(error, ErrorCode::InvalidArgument, "no node of the scene carries camera %u", index);
    });
}
