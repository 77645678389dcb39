#include "render/scene_materials.h"

#include "render/target.h"

namespace vt {
namespace {

void use_free(MaterialUse* use) {
    array_free(&use->parameters);
    own_material_let_go(use->material);
}

bool has_material(const SceneInstance& instance, const OwnMaterial* material) {
    for (const OwnMaterial* replacement : instance.replacements) {
        if (replacement == material) return true;
    }
    return false;
}

bool list_replacements(Scene* scene, const SceneInstance& instance, DrawSource* source) {
    const Slice<Replacement> replacements = arena_push_slice<Replacement>(&scene->arena, instance.replacements.count);
    for (usize i = 0; i < replacements.count; i++) {
        if (const MaterialUse* use = instance_find_use(instance, instance.replacements[i]))
            replacements[i] = {&use->material->values, scene->own_materials[use->own].index};
    }
    source->replacements = replacements;
    return replacements.data != nullptr;
}

} // namespace

MaterialUse* instance_find_use(const SceneInstance& instance, const OwnMaterial* material) {
    for (MaterialUse& use : instance.uses) {
        if (use.material == material) return &use;
    }
    return nullptr;
}

bool instance_set_material(Scene* scene, SceneInstance* instance, Range replaced, OwnMaterial* material, Error* error) {
    if (!instance->replacements.data)
        instance->replacements =
            arena_push_slice<OwnMaterial*>(&instance->arena, instance->actor.pose->model->materials.count);
    if (!instance->replacements.data) return fail_memory(error);
    if (material && !instance_find_use(*instance, material)) {
        if (!array_push(&instance->uses, {material})) return fail_memory(error);
        material->references++;
    }
    for (OwnMaterial*& replacement : instance->replacements.sub(replaced.first, replaced.count))
        scene->is_laid_out &= std::exchange(replacement, material) == material;
    for (usize i = instance->uses.count; i-- > 0;) {
        if (has_material(*instance, instance->uses[i].material)) continue;
        use_free(&instance->uses[i]);
        array_remove(&instance->uses, i);
    }
    return true;
}

bool use_set_parameters(MaterialUse* use, Bytes parameters, Error* error) {
    const bool has_parameters = parameters.data != nullptr;
    if (has_parameters == use->has_parameters && str_from_bytes(parameters) == str_from_bytes(use->parameters))
        return true;
    if (!array_resize(&use->parameters, parameters.count)) return fail_memory(error);
    if (has_parameters && parameters.count) memcpy(use->parameters.data, parameters.data, parameters.count);
    use->has_parameters = has_parameters;
    use->material->version++;
    return true;
}

void instance_drop_materials(SceneInstance* instance) {
    for (MaterialUse& use : instance->uses) use_free(&use);
    array_free(&instance->uses);
}

bool scene_list_own_materials(Scene* scene, Slice<DrawSource> sources, u64* material_count, Error* error) {
    struct Key {
        uintptr_t material;
        uintptr_t model;
    };
    Map<Key, u32> numbers = {};
    Array<SceneOwnMaterial> list = {};
    defer {
        map_free(&numbers);
        array_free(&list);
    };
    scene->has_shaders = false;
    for (SceneInstance* instance : scene->instances) {
        for (MaterialUse& use : instance->uses) {
            const Key key = {reinterpret_cast<uintptr_t>(use.material),
                             reinterpret_cast<uintptr_t>(instance->gpu_model)};
            bool is_new;
            u32* number = map_find_or_insert(&numbers, key, &is_new);
            if (!number ||
                (is_new && !array_push(&list, {use.material, u32((*material_count)++), instance, use.material->shape})))
                return fail_memory(error);
            if (is_new) *number = u32(list.count - 1);
            use.own = *number;
            scene->has_shaders |= use.material->inputs.shader != nullptr;
        }
    }
    scene->own_materials = {arena_copy(&scene->arena, list.data, list.count), list.count};
    if (!scene->own_materials.data) return fail_memory(error);
    for (usize i = 0; i < sources.count; i++) {
        if (scene->instances[i]->uses.count && !list_replacements(scene, *scene->instances[i], &sources[i]))
            return fail_memory(error);
    }
    return true;
}

bool scene_has_reshaped_material(const Scene& scene) {
    for (const SceneOwnMaterial& own : scene.own_materials) {
        if (own.shape != own.material->shape) return true;
    }
    return false;
}

void scene_follow_materials(const Renderer& renderer, Scene* scene) {
    scene->own_looks = scene->own_shadows = 0;
    for (SceneOwnMaterial& own : scene->own_materials) {
        const OwnMaterial& material = *own.material;
        own.sender->held.lacks_own_materials |= std::exchange(own.version, material.version) != material.version;
        const OwnShader* shader = material.inputs.shader;
        const bool reads_storage = shader && own_shader_reads(*shader, CUSTOM_STORAGE);
        u64 looks = hash_combine(material.version, reads_storage ? renderer.own.storage_hash : 0);
        own_material_textures(material, [&](const TextureUse& use) {
            if (use.texture->target) looks = hash_combine(looks, use.texture->target->picture_version);
        });
        scene->own_looks = hash_combine(scene->own_looks, looks);
        if (material.has_holes) scene->own_shadows = hash_combine(scene->own_shadows, looks);
    }
}

} // namespace vt
