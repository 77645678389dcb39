// A material that a program has made in code.
#pragma once

#include "render/own_shader.h"

namespace vt {

inline constexpr u32 OWN_SLOT_COUNT = SLOT_EMISSIVE + 1;

struct MaterialRecipe {
    Material values; // with the features that the program asks for, and no slots
    TextureUse maps[OWN_SLOT_COUNT];
    ShaderInputs inputs; // its shader may be null
};

struct OwnMaterial {
    std::atomic<u32> references;
    usize index; // in OwnAssets::materials
    u64 version; // grows whenever it may look different
    u64 shape;   // a hash of what a scene's tables are built on
    bool has_holes;
    bool is_cut_by_shader; // so the passes that need only alpha have to run it too
    Material values;
    TextureUse maps[OWN_SLOT_COUNT];
    ShaderInputs inputs;
    u8 parameters[MAX_PARAMETER_BYTES];
};

// Gives one reference, or null.
OwnMaterial* own_material_create(Renderer* renderer, const MaterialRecipe& recipe, Error* error);
void own_material_set(Renderer* renderer, OwnMaterial* material, const MaterialRecipe& recipe);
void own_material_release(Renderer* renderer, OwnMaterial* material);

// For any thread, since a worker may destroy a scene. What has lost its last reference waits to be collected.
inline void own_material_let_go(OwnMaterial* material) { material->references--; }
void own_materials_collect(Renderer* renderer);
// Gives up the shaders and textures of all of them, once nothing more will be drawn.
void own_materials_empty(Renderer* renderer);

// Calls `visit(const TextureUse&)` for each texture that it has.
template <typename Visit>
void own_material_textures(const OwnMaterial& material, Visit visit) {
    for (const TextureUse& use : material.maps)
        if (use.texture) visit(use);
    for (const TextureUse& use : material.inputs.textures)
        if (use.texture) visit(use);
}

} // namespace vt
