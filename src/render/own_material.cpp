#include "render/own_material.h"

namespace vt {
namespace {

void retain_parts(const OwnMaterial& material) {
    own_material_textures(material, [](const TextureUse& use) { texture_retain(use.texture); });
    if (material.inputs.shader) material.inputs.shader->references++;
}

void release_parts(Renderer* renderer, OwnMaterial* material) {
    own_material_textures(*material, [&](const TextureUse& use) {
        use.texture->ticket = renderer->device.last_ticket;
        texture_release(renderer, use.texture);
    });
    if (material->inputs.shader) own_shader_release(renderer, material->inputs.shader);
    for (TextureUse& use : material->maps) use = {};
    material->inputs = {};
}

void destroy(Renderer* renderer, OwnMaterial* material) {
    Array<OwnMaterial*>& all = renderer->own.materials;
    all[all.count - 1]->index = material->index;
    array_remove_swap(&all, material->index);
    release_parts(renderer, material);
    free(material);
}

// A surface with a shader is drawn by the hardware in every pass, so that they all agree on its samples. Masks are, so
// an opaque one becomes a mask that cuts nothing.
void describe(OwnMaterial* material, const MaterialRecipe& recipe) {
    const OwnShader* shader = recipe.inputs.shader;
    Material& values = material->values = recipe.values;
    const bool has_alpha = values.features & (FEATURE_MASK | FEATURE_BLEND);
    material->is_cut_by_shader = shader && (shader->discards || (has_alpha && own_shader_gives_alpha(*shader)));
    material->has_holes = has_alpha || material->is_cut_by_shader;
    if (shader && !has_alpha) {
        values.features |= FEATURE_MASK;
        values.alpha_cutoff = 0;
    }
    u64 wraps = 0;
    for (u32 slot = 0; slot < OWN_SLOT_COUNT; slot++) {
        material->maps[slot] = recipe.maps[slot];
        values.slots |= u32(recipe.maps[slot].texture != nullptr) << slot;
        wraps = wraps << 8 | u64(recipe.maps[slot].sampler.wrap_u);
    }
    if (values.slots >> SLOT_NORMAL & 1) values.features |= FEATURE_DERIVED_TANGENTS;
    material->shape = hash_combine(u64(values.features) << 32 | values.slots, wraps << 1 | u64(shader != nullptr));

    const Bytes parameters = recipe.inputs.parameters;
    if (parameters.count) memcpy(material->parameters, parameters.data, parameters.count);
    material->inputs = recipe.inputs;
    material->inputs.parameters.data = material->parameters;
}

bool is_same(Slice<const TextureUse> a, Slice<const TextureUse> b) {
    for (usize i = 0; i < a.count; i++) {
        if (a[i].texture != b[i].texture || memcmp(&a[i].sampler, &b[i].sampler, sizeof(Sampler)) != 0) return false;
    }
    return true;
}

bool is_same(const OwnMaterial& a, const OwnMaterial& b) {
    return str_from_bytes(bytes_of(a.values)) == str_from_bytes(bytes_of(b.values)) && a.has_holes == b.has_holes &&
           is_same(slice_of(a.maps), slice_of(b.maps)) && a.inputs.shader == b.inputs.shader &&
           is_same(slice_of(a.inputs.textures), slice_of(b.inputs.textures)) &&
           str_from_bytes(a.inputs.parameters) == str_from_bytes(b.inputs.parameters);
}

} // namespace

OwnMaterial* own_material_create(Renderer* renderer, const MaterialRecipe& recipe, Error* error) {
    auto* material = static_cast<OwnMaterial*>(calloc(1, sizeof(OwnMaterial)));
    if (!material || !array_push(&renderer->own.materials, material)) {
        free(material);
        fail_memory(error);
        return nullptr;
    }
    material->references = 1;
    material->index = renderer->own.materials.count - 1;
    own_material_set(renderer, material, recipe);
    return material;
}

void own_material_set(Renderer* renderer, OwnMaterial* material, const MaterialRecipe& recipe) {
    OwnMaterial next = {};
    describe(&next, recipe);
    if (is_same(next, *material)) return;
    retain_parts(next);
    release_parts(renderer, material);
    describe(material, recipe);
    material->version++;
}

void own_material_release(Renderer* renderer, OwnMaterial* material) {
    if (--material->references == 0) destroy(renderer, material);
}

void own_materials_collect(Renderer* renderer) {
    const Array<OwnMaterial*>& all = renderer->own.materials;
    for (usize i = all.count; i-- > 0;) {
        if (all[i]->references == 0) destroy(renderer, all[i]);
    }
}

void own_materials_empty(Renderer* renderer) {
    for (OwnMaterial* material : renderer->own.materials) release_parts(renderer, material);
}

} // namespace vt
