// Where the numbers and textures of a glTF material go in a Material. Cooking and KHR_animation_pointer both use this.
#pragma once

#include "formats/gltf.h"
#include "shared/material.h"

namespace vt {

// Specular-glossiness puts its factors in the places of metallic-roughness's.
enum class Workflow : u8 { Any, MetallicRoughness, SpecularGlossiness };

struct MaterialFactor {
    const char* path; // within the material
    u32 offset;       // in floats, into Material
    u32 source;       // in bytes, into GltfMaterial
    u32 width;
    f32 low;
    f32 high;
    Workflow workflow;
};

// The number that a texture carries with it.
struct TextureFactor {
    GltfSlot slot;
    const char* name;
    u32 offset; // in floats, into Material
};

#define VT_FLOAT_OFFSET(Type, member) u32(offsetof(Type, member) / sizeof(f32))
#define FACTOR(path, member, source, ...)                                                                              \
    {                                                                                                                  \
        path, VT_FLOAT_OFFSET(Material, member), offsetof(GltfMaterial, source),                                       \
            sizeof(Material::member) / sizeof(f32), __VA_ARGS__                                                        \
    }
#define KHR(name) "extensions/KHR_materials_" name

// clang-format off
inline constexpr MaterialFactor MATERIAL_FACTORS[] = {
    FACTOR("pbrMetallicRoughness/baseColorFactor", base_color, base_color, 0, 1, Workflow::MetallicRoughness),
    FACTOR("pbrMetallicRoughness/metallicFactor", metallic, metallic, 0, 1, Workflow::MetallicRoughness),
    FACTOR("pbrMetallicRoughness/roughnessFactor", roughness, roughness, 0, 1, Workflow::MetallicRoughness),
    FACTOR("alphaCutoff", alpha_cutoff, alpha_cutoff, 0, FLT_MAX),
    // Above 1 breaks the specification, but it is how exporters wrote a bright glow before emissive_strength.
    FACTOR("emissiveFactor", emissive, emissive, 0, FLT_MAX),
    FACTOR(KHR("emissive_strength/emissiveStrength"), emissive_strength, emissive_strength, 0, FLT_MAX),
    FACTOR(KHR("ior/ior"), ior, ior, 0, FLT_MAX),
    FACTOR(KHR("specular/specularFactor"), specular, specular, 0, 1, Workflow::MetallicRoughness),
    FACTOR(KHR("specular/specularColorFactor"), specular_color, specular_color, 0, FLT_MAX,
           Workflow::MetallicRoughness),
    FACTOR(KHR("clearcoat/clearcoatFactor"), clearcoat, clearcoat, 0, 1),
    FACTOR(KHR("clearcoat/clearcoatRoughnessFactor"), clearcoat_roughness, clearcoat_roughness, 0, 1),
    FACTOR(KHR("sheen/sheenColorFactor"), sheen_color, sheen_color, 0, 1),
    FACTOR(KHR("sheen/sheenRoughnessFactor"), sheen_roughness, sheen_roughness, 0, 1),
    FACTOR(KHR("transmission/transmissionFactor"), transmission, transmission, 0, 1),
    FACTOR(KHR("volume/thicknessFactor"), thickness, thickness, 0, FLT_MAX),
    FACTOR(KHR("volume/attenuationDistance"), attenuation_distance, attenuation_distance, 0, FLT_MAX),
    FACTOR(KHR("volume/attenuationColor"), attenuation_color, attenuation_color, 0, 1),
    FACTOR(KHR("dispersion/dispersion"), dispersion, dispersion, 0, FLT_MAX),
    FACTOR(KHR("diffuse_transmission/diffuseTransmissionFactor"), diffuse_transmission, diffuse_transmission, 0, 1),
    FACTOR(KHR("diffuse_transmission/diffuseTransmissionColorFactor"), diffuse_transmission_color,
           diffuse_transmission_color, 0, 1),
    FACTOR(KHR("iridescence/iridescenceFactor"), iridescence, iridescence, 0, 1),
    FACTOR(KHR("iridescence/iridescenceIor"), iridescence_ior, iridescence_ior, 1, FLT_MAX),
    FACTOR(KHR("iridescence/iridescenceThicknessMinimum"), iridescence_thickness_min, iridescence_thickness_min, 0,
           FLT_MAX),
    FACTOR(KHR("iridescence/iridescenceThicknessMaximum"), iridescence_thickness_max, iridescence_thickness_max, 0,
           FLT_MAX),
    FACTOR(KHR("anisotropy/anisotropyStrength"), anisotropy, anisotropy, 0, 1),
    FACTOR(KHR("anisotropy/anisotropyRotation"), anisotropy_rotation, anisotropy_rotation, -FLT_MAX, FLT_MAX),
    FACTOR(KHR("pbrSpecularGlossiness/diffuseFactor"), base_color, diffuse, 0, 1, Workflow::SpecularGlossiness),
    FACTOR(KHR("pbrSpecularGlossiness/specularFactor"), specular_color, glossy_specular, 0, 1,
           Workflow::SpecularGlossiness),
    FACTOR(KHR("pbrSpecularGlossiness/glossinessFactor"), roughness, glossiness, 0, 1, Workflow::SpecularGlossiness),
};
// clang-format on

#undef KHR
#undef FACTOR

inline constexpr TextureFactor TEXTURE_FACTORS[] = {
    {GltfSlot::Normal, "scale", VT_FLOAT_OFFSET(Material, normal_scale)},
    {GltfSlot::Occlusion, "strength", VT_FLOAT_OFFSET(Material, occlusion_strength)},
    {GltfSlot::ClearcoatNormal, "scale", VT_FLOAT_OFFSET(Material, clearcoat_normal_scale)},
};

inline bool factor_applies(const MaterialFactor& factor, const GltfMaterial& material) {
    return factor.workflow == Workflow::Any ||
           (factor.workflow == Workflow::SpecularGlossiness) == material.specular_glossiness;
}

// One of the SLOT_ constants, or NONE for a texture of the workflow that the material does not use.
inline u32 material_slot(const GltfMaterial& material, GltfSlot slot) {
    static_assert(u32(GltfSlot::Anisotropy) == SLOT_ANISOTROPY && u32(GltfSlot::Diffuse) == SLOT_COUNT);
    switch (slot) {
    case GltfSlot::BaseColor:
    case GltfSlot::MetallicRoughness:
    case GltfSlot::Specular:
    case GltfSlot::SpecularColor: return material.specular_glossiness ? NONE : u32(slot);
    case GltfSlot::Diffuse: return material.specular_glossiness ? SLOT_BASE_COLOR : NONE;
    case GltfSlot::SpecularGlossiness: return material.specular_glossiness ? SLOT_METAL_ROUGHNESS : NONE;
    default: return u32(slot);
    }
}

inline bool slot_holds_color(const Material& material, u32 slot) {
    return slot == SLOT_BASE_COLOR || slot == SLOT_EMISSIVE || slot == SLOT_SPECULAR_COLOR ||
           slot == SLOT_SHEEN_COLOR || slot == SLOT_DIFFUSE_TRANSMISSION_COLOR ||
           (slot == SLOT_METAL_ROUGHNESS && material.features & FEATURE_SPECULAR_GLOSSINESS);
}

// Brings the two UV feature bits into line with the slots.
inline void material_update_uv_features(Material* material) {
    material->features &= ~(FEATURE_SECOND_UV | FEATURE_FURTHER_UV);
    for (u32 slot = 0; slot < SLOT_COUNT; slot++) {
        const u32 set = material->mappings[slot].set;
        if (material->slots >> slot & 1 && set > 0)
            material->features |= set == 1 ? FEATURE_SECOND_UV : FEATURE_FURTHER_UV;
    }
}

} // namespace vt
