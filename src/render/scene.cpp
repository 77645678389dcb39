#include "render/scene.h"

#include "render/scene_layout.h"
#include "render/scene_materials.h"
#include "scene/bounds.h"
#include "scene/edits.h"

namespace vt {
namespace {

constexpr u32 GROUND_POSES = 24;
constexpr u32 GROUND_SPECIALS = 2; // the entries before the first animation's

void instance_free(SceneInstance* instance) {
    instance_drop_materials(instance);
    arena_release(&instance->arena);
    free(instance);
}

// Going through an animation is slow, so it is done once for all the instances of a model. Sets *has_posed if so.
Aabb fit_ground(const Scene& scene, SceneInstance* instance, u32 animation, Pool* pool, bool* has_posed) {
    static_assert(ANIMATION_ALL + GROUND_SPECIALS == 0);
    const u32 index = animation + GROUND_SPECIALS;
    GroundFit& fit = instance->ground[index];
    Pose* pose = instance->actor.pose;
    for (usize i = 0; !fit.is_known && i < scene.instances.count; i++) {
        const SceneInstance& other = *scene.instances[i];
        if (other.actor.pose->model == pose->model && other.file_scene == instance->file_scene)
            fit = other.ground[index];
    }
    if (fit.is_known) return fit.bounds;
    fit = {true, AABB_EMPTY};
    pose_ignore_edits(pose, true);
    pose_sweep_clip(pose, animation, GROUND_POSES, pool,
                    [&] { fit.bounds = aabb_union(fit.bounds, pose_exact_bounds(*pose, pool)); });
    pose_ignore_edits(pose, false);
    pose_update(pose, pool);
    *has_posed = true;
    return fit.bounds;
}

} // namespace

Scene* scene_create(Error* error) {
    auto* scene = static_cast<Scene*>(calloc(1, sizeof(Scene)));
    if (!scene) fail_memory(error);
    return scene;
}

void scene_destroy(Renderer* renderer, Scene* scene) {
    if (!scene) return;
    if (scene->serial) scene_drop_layout(&renderer->device, scene);
    for (SceneInstance* instance : scene->instances) instance_free(instance);
    array_free(&scene->instances);
    world_free(&scene->world);
    arena_release(&scene->arena);
    free(scene);
}

SceneInstance* scene_add(Scene* scene, const Model& model, const GpuModel* gpu_model, SceneChoice choice,
                         const DAffine& root, Pool* pool, Error* error) {
    auto* instance = static_cast<SceneInstance*>(calloc(1, sizeof(SceneInstance)));
    if (!instance || !array_push(&scene->instances, instance)) {
        free(instance);
        fail_memory(error);
        return nullptr;
    }
    instance->gpu_model = gpu_model;
    instance->file_scene = choice.scene;
    instance->ground = arena_push<GroundFit>(&instance->arena, model.animations.count + GROUND_SPECIALS);
    scene->pool = pool;
    Pose* pose = pose_create(&instance->arena, model, choice.scene, pool, error);
    if (pose && ((instance->ground && world_add(&scene->world, &instance->actor, pose, root, choice.variant)) ||
                 fail_memory(error))) {
        scene->is_laid_out = false;
        return instance;
    }
    scene->instances.count--;
    instance_free(instance);
    return nullptr;
}

void scene_remove(Scene* scene, SceneInstance* instance) {
    usize index = 0;
    while (scene->instances[index] != instance) index++;
    world_remove(&scene->world, index);
    for (; index + 1 < scene->instances.count; index++) scene->instances[index] = scene->instances[index + 1];
    scene->instances.count--;
    scene->is_laid_out = false;
    instance_free(instance);
}

bool scene_update(Renderer* renderer, Scene* scene, Error* error) {
    if (!world_update(&scene->world, scene->pool)) return fail_memory(error);
    if (renderer && (!scene->is_laid_out || scene_has_reshaped_material(*scene)))
        scene->is_laid_out = scene_lay_out(renderer, scene, error);
    if (renderer && scene->is_laid_out) scene_follow_materials(*renderer, scene);
    scene->world.material_version += scene->own_looks;
    return !renderer || scene->is_laid_out;
}

Aabb scene_ground_bounds(Scene* scene, Pool* pool) {
    Aabb bounds = AABB_EMPTY;
    bool has_posed = false;
    for (SceneInstance* instance : scene->instances) {
        if (!pose_is_shown(*instance->actor.pose)) continue;
        const Mix mix = pose_mix(*instance->actor.pose);
        for (u32 i = 0; i < max(mix.count, 1u); i++) {
            const u32 animation = mix.count ? mix.clips[i].animation : ANIMATION_NONE;
            const Aabb own = fit_ground(*scene, instance, animation, pool, &has_posed);
            bounds = aabb_union(bounds, actor_box(instance->actor, own));
        }
    }
    // The lights are those that it had room for before, so this cannot fail.
    if (has_posed && world_update(&scene->world, pool)) scene->world.material_version += scene->own_looks;
    return bounds;
}

} // namespace vt
