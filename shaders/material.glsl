// Reads a glTF material at a point: factors times textures, and nothing about light.
#ifndef MATERIAL_GLSL
#define MATERIAL_GLSL

#include "surface.glsl"

layout(set = SET_MATERIAL, binding = 0, scalar) uniform MaterialBlock { Material materials[1]; };

#define material materials[push.zero] // see `frame`

#ifdef IMPLICIT_DERIVATIVES
#define SAMPLE(map, uv) (has_feature(FEATURE_FURTHER_UV) ? textureGrad(map, uv.at, uv.dx, uv.dy) : texture(map, uv.at))
#else
#define SAMPLE(map, uv) textureGrad(map, uv.at, uv.dx, uv.dy)
#endif

Uv mapped_uv(Surface surface, uint slot) {
    UvMapping mapping = material.mappings[slot];
    Uv uv = surface_uv(surface, mapping.set);
    mat2 rows = mat2(mapping.u.xy, mapping.v.xy);
    return Uv(uv.at * rows + vec2(mapping.u.z, mapping.v.z), uv.dx * rows, uv.dy * rows);
}

// Declares a slot's sampler, and a function that gives its texel, or white when the material has no such texture.
#define DECLARE_SLOT(slot, map, read)                                                                                  \
    layout(set = SET_TEXTURES, binding = slot) uniform sampler2D map;                                                  \
    vec4 read(Surface surface) {                                                                                       \
        if (!has_slot(slot)) return vec4(1);                                                                           \
        Uv uv = mapped_uv(surface, slot);                                                                              \
        return SAMPLE(map, uv);                                                                                        \
    }

DECLARE_SLOT(SLOT_BASE_COLOR, base_color_map, base_color_texel)
DECLARE_SLOT(SLOT_METAL_ROUGHNESS, metal_roughness_map, metal_roughness_texel)
DECLARE_SLOT(SLOT_NORMAL, normal_map, normal_texel)
DECLARE_SLOT(SLOT_OCCLUSION, occlusion_map, occlusion_texel)
DECLARE_SLOT(SLOT_EMISSIVE, emissive_map, emissive_texel)
DECLARE_SLOT(SLOT_SPECULAR, specular_map, specular_texel)
DECLARE_SLOT(SLOT_SPECULAR_COLOR, specular_color_map, specular_color_texel)
DECLARE_SLOT(SLOT_CLEARCOAT, clearcoat_map, clearcoat_texel)
DECLARE_SLOT(SLOT_CLEARCOAT_ROUGHNESS, clearcoat_roughness_map, clearcoat_roughness_texel)
DECLARE_SLOT(SLOT_CLEARCOAT_NORMAL, clearcoat_normal_map, clearcoat_normal_texel)
DECLARE_SLOT(SLOT_SHEEN_COLOR, sheen_color_map, sheen_color_texel)
DECLARE_SLOT(SLOT_SHEEN_ROUGHNESS, sheen_roughness_map, sheen_roughness_texel)
DECLARE_SLOT(SLOT_TRANSMISSION, transmission_map, transmission_texel)
DECLARE_SLOT(SLOT_THICKNESS, thickness_map, thickness_texel)
DECLARE_SLOT(SLOT_DIFFUSE_TRANSMISSION, diffuse_transmission_map, diffuse_transmission_texel)
DECLARE_SLOT(SLOT_DIFFUSE_TRANSMISSION_COLOR, diffuse_transmission_color_map, diffuse_transmission_color_texel)
DECLARE_SLOT(SLOT_IRIDESCENCE, iridescence_map, iridescence_texel)
DECLARE_SLOT(SLOT_IRIDESCENCE_THICKNESS, iridescence_thickness_map, iridescence_thickness_texel)
DECLARE_SLOT(SLOT_ANISOTROPY, anisotropy_map, anisotropy_texel)

struct Inputs {
    vec3 base_color;
    float alpha;
    float metallic;
    float roughness;
    float occlusion;
    vec3 emissive;
    vec3 normal_map; // in tangent space
    vec3 normal;
    float bump_variance; // of the normals that the map has within the pixel
    float specular;
    vec3 specular_color; // for specular-glossiness, f0 itself
    float clearcoat;
    float clearcoat_roughness;
    vec3 clearcoat_normal;
    float clearcoat_bump_variance;
    vec3 sheen_color;
    float sheen_roughness;
    float transmission;
    float thickness; // in the scene's units
    float diffuse_transmission;
    vec3 diffuse_transmission_color;
    float iridescence;
    float iridescence_thickness; // in nanometres
    float anisotropy;
    vec3 anisotropy_direction;
};

vec4 read_base_color(Surface surface) { return material.base_color * surface.color * base_color_texel(surface); }

// Only a survey cuts out a blended surface.
float cutout_threshold() { return has_feature(FEATURE_BLEND) ? 0.5 : material.alpha_cutoff; }

float read_transmission(Surface surface) {
    return has_feature(FEATURE_TRANSMISSION) ? saturate(material.transmission * transmission_texel(surface).r) : 0.0;
}

vec3 tangent_space_normal(vec4 texel, float scale) {
    return normalize_or((texel.xyz * 2.0 - 1.0) * vec3(scale, scale, 1), vec3(0, 0, 1));
}

// Averaging normals shortens them, by about half their variance (Toksvig 2005). Maps that were resized or saved as JPEG
// are a few percent short to begin with, so only more than that counts, and only where a pixel covers several texels.
float bump_variance(vec4 texel, float scale, Uv uv, vec2 size) {
    const float SMOOTH_LENGTH = 0.96;
    float texels = max(length(uv.dx * size), length(uv.dy * size));
    float shortened = max(length(texel.xyz * 2.0 - 1.0), 0.5);
    return scale * scale * saturate(texels - 1.0) * 2.0 * max(SMOOTH_LENGTH - shortened, 0.0) / shortened;
}

void read_core(Surface surface, inout Inputs inputs) {
    vec4 base_color = read_base_color(surface);
    inputs.base_color = base_color.rgb;
    inputs.alpha = saturate(base_color.a);

    vec4 texel = metal_roughness_texel(surface);
    if (has_feature(FEATURE_SPECULAR_GLOSSINESS)) {
        inputs.metallic = 0.0;
        inputs.roughness = 1.0 - saturate(material.roughness * texel.a);
        inputs.specular = 1.0;
        inputs.specular_color = material.specular_color * texel.rgb;
    } else {
        inputs.metallic = saturate(material.metallic * texel.b);
        inputs.roughness = saturate(material.roughness * texel.g);
        inputs.specular = saturate(material.specular * specular_texel(surface).a);
        inputs.specular_color = material.specular_color * specular_color_texel(surface).rgb;
    }
    inputs.occlusion = mix(1.0, occlusion_texel(surface).r, material.occlusion_strength);
    inputs.emissive = material.emissive * material.emissive_strength * emissive_texel(surface).rgb;

    inputs.normal_map = vec3(0, 0, 1);
    inputs.bump_variance = 0.0;
    if (has_slot(SLOT_NORMAL) && has_tangents()) {
        texel = normal_texel(surface);
        inputs.normal_map = tangent_space_normal(texel, material.normal_scale);
        inputs.bump_variance =
            bump_variance(texel, material.normal_scale, mapped_uv(surface, SLOT_NORMAL), textureSize(normal_map, 0));
    }
    inputs.normal = surface.basis * inputs.normal_map;
}

void read_anisotropy(Surface surface, inout Inputs inputs) {
    vec3 texel = has_slot(SLOT_ANISOTROPY) ? anisotropy_texel(surface).rgb : vec3(1, 0.5, 1);
    vec2 along = texel.xy * 2.0 - 1.0;
    float c = cos(material.anisotropy_rotation), s = sin(material.anisotropy_rotation);
    vec3 direction = surface.basis * vec3(c * along.x - s * along.y, s * along.x + c * along.y, 0);
    inputs.anisotropy = saturate(material.anisotropy * texel.z);
    inputs.anisotropy_direction = normalize_or(direction, surface.basis[0]);
}

Inputs read_material(Surface surface) {
    Inputs inputs;
    read_core(surface, inputs);

    inputs.clearcoat = inputs.clearcoat_roughness = inputs.clearcoat_bump_variance = 0.0;
    inputs.clearcoat_normal = surface.basis[2];
    if (has_feature(FEATURE_CLEARCOAT)) {
        inputs.clearcoat = saturate(material.clearcoat * clearcoat_texel(surface).r);
        inputs.clearcoat_roughness = saturate(material.clearcoat_roughness * clearcoat_roughness_texel(surface).g);
        if (has_slot(SLOT_CLEARCOAT_NORMAL) && has_vertex(VERTEX_TANGENTS)) {
            vec4 texel = clearcoat_normal_texel(surface);
            Uv uv = mapped_uv(surface, SLOT_CLEARCOAT_NORMAL);
            inputs.clearcoat_normal = surface.basis * tangent_space_normal(texel, material.clearcoat_normal_scale);
            inputs.clearcoat_bump_variance =
                bump_variance(texel, material.clearcoat_normal_scale, uv, textureSize(clearcoat_normal_map, 0));
        }
    }

    inputs.sheen_color = vec3(0);
    inputs.sheen_roughness = 0.0;
    if (has_feature(FEATURE_SHEEN)) {
        inputs.sheen_color = saturate(material.sheen_color * sheen_color_texel(surface).rgb);
        inputs.sheen_roughness = saturate(material.sheen_roughness * sheen_roughness_texel(surface).a);
    }

    inputs.transmission = read_transmission(surface);
    inputs.thickness = 0.0;
    if (has_feature(FEATURE_VOLUME)) inputs.thickness = material.thickness * thickness_texel(surface).g * surface.scale;

    inputs.diffuse_transmission = 0.0;
    inputs.diffuse_transmission_color = vec3(1);
    if (has_feature(FEATURE_DIFFUSE_TRANSMISSION)) {
        inputs.diffuse_transmission = saturate(material.diffuse_transmission * diffuse_transmission_texel(surface).a);
        inputs.diffuse_transmission_color =
            material.diffuse_transmission_color * diffuse_transmission_color_texel(surface).rgb;
    }

    inputs.iridescence = inputs.iridescence_thickness = 0.0;
    if (has_feature(FEATURE_IRIDESCENCE)) {
        inputs.iridescence = saturate(material.iridescence * iridescence_texel(surface).r);
        inputs.iridescence_thickness = mix(material.iridescence_thickness_min, material.iridescence_thickness_max,
                                           iridescence_thickness_texel(surface).g);
    }

    inputs.anisotropy = 0.0;
    inputs.anisotropy_direction = surface.basis[0];
    if (has_feature(FEATURE_ANISOTROPY)) read_anisotropy(surface, inputs);
    return inputs;
}

// What is left of white light after a path through the material's volume (Beer's law).
vec3 volume_transmittance(float path) {
    if (!has_feature(FEATURE_VOLUME) || material.attenuation_distance <= 0.0) return vec3(1);
    return pow(max(material.attenuation_color, 1e-20), vec3(path / material.attenuation_distance));
}

#endif
