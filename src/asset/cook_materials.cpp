// Materials. Until cook_images_open has run, their bindings hold the document's texture numbers.
#include "asset/cook.h"
#include "asset/material_factors.h"
#include "asset/packing.h"

namespace vt {
namespace {

static_assert(VT_FLOAT_OFFSET(Material, features) <= 64, "Cook::animated_factors has a bit for each float");

f32* material_floats(Material* material) { return reinterpret_cast<f32*>(material); }

void factors_copy(Cook* cook, usize index, const GltfMaterial& source, Material* material) {
    material->metallic = material->specular = 1; // specular-glossiness has neither
    for (const MaterialFactor& factor : MATERIAL_FACTORS) {
        if (!factor_applies(factor, source)) continue;
        bool clamped = false;
        for (u32 i = 0; i < factor.width; i++) {
            const f32 value = load_unaligned<f32>(bytes_of(source).data + factor.source + i * sizeof(f32));
            material_floats(material)[factor.offset + i] = clamp(value, factor.low, factor.high);
            clamped |= value < factor.low || value > factor.high;
        }
        if (clamped)
            cook_warn(cook, "/materials/%zu/%s: the value is out of range, and was clamped", index, factor.path);
    }
    for (const TextureFactor& factor : TEXTURE_FACTORS) {
        const GltfTextureInfo* texture = gltf_material_texture(source, factor.slot);
        material_floats(material)[factor.offset] = texture ? texture->strength : 1;
    }
}

// Whether a factor is other than zero, or an animation could make it so.
template <typename T>
bool is_active(const Material& material, const T& factor, u64 animated) {
    const usize offset = usize(bytes_of(factor).data - bytes_of(material).data) / sizeof(f32);
    return !(factor == T{}) || animated >> offset & 1;
}

u32 features_find(const GltfMaterial& source, const Material& m, u64 animated) {
    auto active = [&](const auto& factor) { return is_active(m, factor, animated); };
    u32 features = 0;
    if (source.alpha_mode == GltfAlphaMode::Mask && active(m.alpha_cutoff)) features |= FEATURE_MASK;
    if (source.alpha_mode == GltfAlphaMode::Blend) features |= FEATURE_BLEND;
    if (source.double_sided) features |= FEATURE_DOUBLE_SIDED;
    if (source.unlit) return features | FEATURE_UNLIT;
    // The layered extensions are defined on metallic-roughness alone.
    if (source.specular_glossiness) return features | FEATURE_SPECULAR_GLOSSINESS;
    if (active(m.clearcoat)) features |= FEATURE_CLEARCOAT;
    if (active(m.sheen_color)) features |= FEATURE_SHEEN;
    if (active(m.iridescence)) features |= FEATURE_IRIDESCENCE;
    if (active(m.anisotropy)) features |= FEATURE_ANISOTROPY;
    if (active(m.transmission)) features |= FEATURE_TRANSMISSION;
    if (active(m.diffuse_transmission)) features |= FEATURE_DIFFUSE_TRANSMISSION;
    if (active(m.thickness) && features & (FEATURE_TRANSMISSION | FEATURE_DIFFUSE_TRANSMISSION))
        features |= FEATURE_VOLUME;
    if (active(m.dispersion) && features & FEATURE_TRANSMISSION && features & FEATURE_VOLUME)
        features |= FEATURE_DISPERSION;
    return features;
}

// A texture that cannot change the picture is not decoded.
bool slot_matters(const Material& m, u32 slot, u64 animated) {
    if (m.features & FEATURE_UNLIT) return slot == SLOT_BASE_COLOR;
    switch (slot) {
    case SLOT_OCCLUSION: return is_active(m, m.occlusion_strength, animated);
    case SLOT_EMISSIVE: return is_active(m, m.emissive, animated) && is_active(m, m.emissive_strength, animated);
    case SLOT_CLEARCOAT:
    case SLOT_CLEARCOAT_ROUGHNESS:
    case SLOT_CLEARCOAT_NORMAL: return m.features & FEATURE_CLEARCOAT;
    case SLOT_SHEEN_COLOR:
    case SLOT_SHEEN_ROUGHNESS: return m.features & FEATURE_SHEEN;
    case SLOT_TRANSMISSION: return m.features & FEATURE_TRANSMISSION;
    case SLOT_THICKNESS: return m.features & FEATURE_VOLUME;
    case SLOT_DIFFUSE_TRANSMISSION:
    case SLOT_DIFFUSE_TRANSMISSION_COLOR: return m.features & FEATURE_DIFFUSE_TRANSMISSION;
    case SLOT_IRIDESCENCE:
    case SLOT_IRIDESCENCE_THICKNESS: return m.features & FEATURE_IRIDESCENCE;
    case SLOT_ANISOTROPY: return m.features & FEATURE_ANISOTROPY;
    default: return true;
    }
}

Wrap wrap_from(GltfWrap wrap) {
    if (wrap == GltfWrap::ClampToEdge) return Wrap::Clamp;
    return wrap == GltfWrap::MirroredRepeat ? Wrap::Mirror : Wrap::Repeat;
}

Sampler sampler_from(const GltfSampler& source) {
    const Filter magnify = source.mag_filter == GltfFilter::Nearest ? Filter::Nearest : Filter::Linear;
    auto with = [&](Filter minify, MipFilter mip) {
        return Sampler{wrap_from(source.wrap_s), wrap_from(source.wrap_t), magnify, minify, mip};
    };
    switch (source.min_filter) {
    case GltfFilter::Nearest: return with(Filter::Nearest, MipFilter::None);
    case GltfFilter::Linear: return with(Filter::Linear, MipFilter::None);
    case GltfFilter::NearestMipmapNearest: return with(Filter::Nearest, MipFilter::Nearest);
    case GltfFilter::LinearMipmapNearest: return with(Filter::Linear, MipFilter::Nearest);
    case GltfFilter::NearestMipmapLinear: return with(Filter::Nearest, MipFilter::Linear);
    default: return with(Filter::Linear, MipFilter::Linear);
    }
}

void material_cook(Cook* cook, usize index, const GltfMaterial& source, u64 animated) {
    Material& material = cook->materials[index];
    MaterialBindings& bindings = cook->bindings[index];
    bindings.name = cook_text(cook, source.name);
    factors_copy(cook, index, source, &material);
    material.features = features_find(source, material, animated);
    for (UvMapping& mapping : material.mappings) mapping = {{1, 0, 0}, 0, {0, 1, 0}, 0};
    for (u32& texture : bindings.textures) texture = NONE;
    for (const GltfTextureInfo& info : source.textures) {
        const u32 slot = material_slot(source, info.slot);
        if (slot == NONE || info.texture == NONE || !slot_matters(material, slot, animated)) continue;
        material.slots |= 1u << slot;
        material.mappings[slot] =
            uv_mapping({info.offset[0], info.offset[1]}, info.rotation, {info.scale[0], info.scale[1]}, info.texcoord);
        bindings.textures[slot] = info.texture;
        const u32 sampler = cook->gltf->textures[info.texture].sampler;
        if (sampler != NONE) bindings.samplers[slot] = sampler_from(cook->gltf->samplers[sampler]);
    }
    material_update_uv_features(&material);
}

} // namespace

bool cook_materials(Cook* cook) {
    const Slice<const GltfMaterial> sources = cook->gltf->materials;
    cook->materials = cook_table(cook, &cook->model.materials, sources.count + 1);
    cook->bindings = cook_table(cook, &cook->model.bindings, sources.count + 1);
    if (!cook->materials.data || !cook->bindings.data) return false;
    for (usize i = 0; i < sources.count; i++) material_cook(cook, i, sources[i], cook->animated_factors[i]);
    material_cook(cook, sources.count, GltfMaterial{}, 0);
    return true;
}

} // namespace vt
