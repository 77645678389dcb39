#include "render/scene.h"

#include "render/scene_layout.h"
#include "scene/bounds.h"

namespace vt {
namespace {

constexpr u32 GROUND_POSES = 24;

void instance_free(SceneInstance* instance) {
    arena_release(&instance->arena);
    free(instance);
}

// True when it had to go through the animation.
bool fit_ground(SceneInstance* instance, Pool* pool) {
    Pose* pose = instance->actor.pose;
    const u32 animation = pose_moment(*pose).animation;
    if (instance->ground.is_known && instance->ground.animation == animation) return false;
    Aabb bounds = AABB_EMPTY;
    pose_sweep(pose, GROUND_POSES, pool, [&] { bounds = aabb_union(bounds, pose_exact_bounds(*pose, pool)); });
    instance->ground = {true, animation, bounds};
    return true;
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
    instance->variant = choice.variant;
    Pose* pose = pose_create(&instance->arena, model, choice.scene, pool, error);
    if (pose && (world_add(&scene->world, &instance->actor, pose, root) || fail_memory(error))) {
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
    if (!world_update(&scene->world)) return fail_memory(error);
    if (renderer && !scene->is_laid_out) scene->is_laid_out = scene_lay_out(renderer, scene, error);
    return !renderer || scene->is_laid_out;
}

Aabb scene_ground_bounds(Scene* scene, Pool* pool) {
    Aabb bounds = AABB_EMPTY;
    bool has_posed = false;
    for (SceneInstance* instance : scene->instances) {
        has_posed |= fit_ground(instance, pool);
        bounds = aabb_union(bounds, actor_box(instance->actor, instance->ground.bounds));
    }
    // The lights are those that it had room for before, so this cannot fail.
    if (has_posed) (void)world_update(&scene->world);
    return bounds;
}

} // namespace vt
