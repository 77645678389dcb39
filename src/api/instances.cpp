// Models as they are placed in scenes.
#include "api/world.h"

#include "scene/edits.h"

namespace vt {
namespace {

constexpr f64 LARGEST_NUMBER = 1e30;

DAffine to_matrix(const Trs& trs) { return daffine_from_trs(trs.translation, trs.rotation, trs.scale); }

} // namespace

bool read_transform(const vt_transform* given, Trs* trs, Error* error) {
    const vt_transform transform = given ? *given : vt_transform{};
    struct Numbers {
        f64 all[10];
    };
    for (const f64 number : bit_cast<Numbers>(transform).all) {
        if (!require(fabs(number) <= LARGEST_NUMBER, "a number of the transform is not finite, or beyond 1e30", error))
            return false;
    }
    const f64* q = transform.rotation;
    const f64 size = sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    const DVec3 scale = read_vector(transform.scale);
    *trs = {read_vector(transform.translation),
            size > 0 ? Quat{f32(q[0] / size), f32(q[1] / size), f32(q[2] / size), f32(q[3] / size)} : QUAT_IDENTITY,
            scale == DVec3{} ? vec3_splat(1) : to_vec3(scale)};
    return true;
}

vt_transform public_transform(const Trs& trs) {
    vt_transform transform = {.rotation = {trs.rotation.x, trs.rotation.y, trs.rotation.z, trs.rotation.w}};
    write_vector(trs.translation, transform.translation);
    write_vector(to_dvec3(trs.scale), transform.scale);
    return transform;
}

bool adopt_instance(vt_context* context, const InstanceEntry& entry, Error* error) {
    entry.instance->handle = handle_add(&context->instances, entry);
    if (entry.instance->handle == 0) return fail_memory(error);
    load_retain(entry.model);
    return true;
}

} // namespace vt

using namespace vt;

vt_instance vt_scene_instance(vt_context* context, vt_scene handle, uint32_t index) {
    Scene** scene = context ? handle_find(context->scenes, handle.id) : nullptr;
    return {scene && index < (*scene)->instances.count ? (*scene)->instances[index]->handle : 0};
}

vt_result vt_instance_create(vt_context* context, vt_scene handle, const vt_instance_desc* given, vt_instance* instance,
                             vt_error* out) {
    return guarded(context, out, [&](Error* error) {
        Scene** scene = find(context->scenes, handle.id, "scene", error);
        vt_instance_desc desc;
        Trs place;
        if (!scene || !read_struct(given, &desc, error) || !read_transform(&desc.transform, &place, error) ||
            !require(instance, "there is nowhere to put the instance", error))
            return false;
        Load* load = ready_model(context, desc.model, error);
        SceneChoice choice;
        if (!load || !read_choice(load->asset.model, desc.scene, desc.variant, &choice, error)) return false;
        SceneInstance* made = load_place(load, *scene, choice, to_matrix(place), error);
        if (!made) return error_prefix(error, "%s: ", model_label(load->path));
        if (!adopt_instance(context, {*scene, made, load}, error)) {
            scene_remove(*scene, made);
            return false;
        }
        instance->id = made->handle;
        return true;
    });
}

void vt_instance_release(vt_context* context, vt_instance instance) {
    const InstanceEntry* entry = context ? handle_find(context->instances, instance.id) : nullptr;
    if (!entry) return;
    scene_remove(entry->scene, entry->instance);
    own_materials_collect(&context->renderer);
    load_release(entry->model);
    handle_remove(&context->instances, instance.id);
}

vt_result vt_instance_set_transform(vt_context* context, vt_instance instance, const vt_transform* transform,
                                    vt_error* out) {
    return with_instance(context, instance, out, [&](const InstanceEntry& entry, Error* error) {
        Trs place;
        if (!read_transform(transform, &place, error)) return false;
        world_move(entry.scene->world, &entry.instance->actor, to_matrix(place));
        return true;
    });
}

vt_result vt_instance_set_shown(vt_context* context, vt_instance instance, bool shown, vt_error* out) {
    return with_instance(context, instance, out, [&](const InstanceEntry& entry, Error*) {
        pose_show(entry.instance->actor.pose, shown);
        return true;
    });
}
