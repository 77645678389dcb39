// A material's inputs as a stack of lobes: clearcoat over sheen over specular over diffuse and transmission. Each layer
// passes on what it does not reflect, so the albedos never sum to more than one.
#ifndef BSDF_GLSL
#define BSDF_GLSL

#include "brdf.glsl"
#include "material.glsl"
#include "thin_film.glsl"

const float MIN_COS_VIEW = 0.01;
const float MIN_LIGHT_ALPHA = 0.002; // a perfect mirror would show a punctual light nowhere

struct GgxLobe {
    mat3 basis; // x runs along the anisotropy
    vec3 view;  // in that frame
    vec2 alpha;
    float roughness; // of the isotropic lobe that loses as much light
    vec3 f0;         // these two include multiple scattering and the layers above
    vec3 f90;
    vec4 albedos; // from LOBE_TABLE_ALBEDO
};

struct Bsdf {
    GgxLobe specular;
    GgxLobe clearcoat;
    vec3 diffuse;
    vec3 translucency; // diffuse transmission
    vec3 transmission;
    vec3 sheen;
    float sheen_roughness;
    float sheen_albedo;
    vec3 emission;
};

vec3 lobe_albedo(GgxLobe lobe) { return lobe.f0 * lobe.albedos.x + lobe.f90 * lobe.albedos.y; }

// Specular anti-aliasing: the normals within a pixel widen the lobe (Tokuyoshi and Kaplanyan 2019), here for a box
// filter.
float filtered_alpha(float roughness, float normal_variance, float bump_variance) {
    return sqrt(min(square(square(roughness)) + min(normal_variance / 12.0 + bump_variance, 0.25), 1.0));
}

GgxLobe make_lobe(vec3 normal, vec3 to_eye, float alpha, float anisotropy, vec3 direction) {
    // Interpolated and mapped normals can face away from the eye; turn them just enough.
    vec3 n = normalize_or(normal + to_eye * max(MIN_COS_VIEW - dot(normal, to_eye), 0.0), to_eye);
    GgxLobe lobe;
    lobe.basis = basis_around(n);
    lobe.alpha = vec2(alpha);
    lobe.roughness = sqrt(alpha);
    if (has_feature(FEATURE_ANISOTROPY)) {
        vec3 t = normalize_or(direction - n * dot(n, direction), lobe.basis[0]);
        lobe.basis = mat3(t, cross(n, t), n);
        lobe.alpha.x = mix(alpha, 1.0, square(anisotropy));
        lobe.roughness = sqrt(sqrt(0.5 * dot(lobe.alpha, lobe.alpha)));
    }
    lobe.view = to_eye * lobe.basis;
    lobe.view.z = clamp(lobe.view.z, 0.5 * MIN_COS_VIEW, 1.0);
    lobe.albedos = lobe_table(LOBE_TABLE_ALBEDO, lobe.view.z, lobe.roughness);
    return lobe;
}

// Sets the lobe's reflectance to that of a surface with these Schlick terms, with a share of it under a film.
void set_reflectance(inout GgxLobe lobe, vec3 f0, float f90, vec4 film) {
    vec3 gain = multiple_scattering_gain(f0, f90, lobe.albedos);
    lobe.f0 = mix(f0 * gain, film.rgb, film.a);
    lobe.f90 = mix(f90 * gain, film.rgb, film.a);
}

// The reflectance of the material's thin film over a base, and in alpha its strength. A partly metallic surface has one
// film over the mixed base: that is how artists get strong colours on glass, which neither pure end would give.
vec4 film_over(vec3 base_f0, GgxLobe lobe, Inputs inputs) {
    if (!has_feature(FEATURE_IRIDESCENCE)) return vec4(0);
    // It is taken at the angle where the lobe has its mean Fresnel weight, which for a mirror is the view's.
    float weight = lobe.albedos.y / (lobe.albedos.x + lobe.albedos.y);
    float cosine = mix(lobe.view.z, 1.0 - pow(weight, 0.2), lobe.roughness);
    vec3 film = thin_film_reflectance(cosine, material.iridescence_ior, inputs.iridescence_thickness, base_f0);
    float strength = inputs.iridescence * saturate(inputs.iridescence_thickness); // a film of no thickness is none
    return vec4(film * multiple_scattering_gain(film, mean3(film), lobe.albedos), strength);
}

Bsdf make_bsdf(Surface surface, Inputs inputs, vec3 to_eye) {
    Bsdf bsdf;
    float passed = 1.0; // by the layers so far
    if (has_feature(FEATURE_CLEARCOAT)) {
        float alpha =
            filtered_alpha(inputs.clearcoat_roughness, surface.normal_variance, inputs.clearcoat_bump_variance);
        bsdf.clearcoat = make_lobe(inputs.clearcoat_normal, to_eye, alpha, 0.0, surface.basis[0]);
        bsdf.clearcoat.f90 = inputs.clearcoat * multiple_scattering_gain(vec3(0.04), 1.0, bsdf.clearcoat.albedos);
        bsdf.clearcoat.f0 = 0.04 * bsdf.clearcoat.f90;
        passed -= lobe_albedo(bsdf.clearcoat).x;
    }
    bsdf.emission = inputs.emissive * (passed * frame.exposure);

    float alpha = filtered_alpha(inputs.roughness, surface.normal_variance, inputs.bump_variance);
    GgxLobe dielectric = make_lobe(inputs.normal, to_eye, alpha, inputs.anisotropy, inputs.anisotropy_direction);
    bsdf.sheen = inputs.sheen_color * passed;
    bsdf.sheen_roughness = inputs.sheen_roughness;
    bsdf.sheen_albedo = 0.0;
    if (has_feature(FEATURE_SHEEN)) {
        bsdf.sheen_albedo = lobe_table(LOBE_TABLE_ALBEDO, dielectric.view.z, inputs.sheen_roughness).w;
        passed *= 1.0 - max3(inputs.sheen_color) * bsdf.sheen_albedo;
    }

    GgxLobe metal = dielectric;
    vec3 f0 = inputs.specular_color * (has_feature(FEATURE_SPECULAR_GLOSSINESS) ? 1.0 : ior_to_f0(material.ior));
    f0 = min(f0, 1.0) * inputs.specular;
    vec4 film = film_over(mix(f0, saturate(inputs.base_color), inputs.metallic), dielectric, inputs);
    set_reflectance(dielectric, f0, inputs.specular, film);
    set_reflectance(metal, saturate(inputs.base_color), 1.0, film);
    bsdf.specular = dielectric;
    bsdf.specular.f0 = mix(dielectric.f0, metal.f0, inputs.metallic) * passed;
    bsdf.specular.f90 = mix(dielectric.f90, metal.f90, inputs.metallic) * passed;
    passed *= (1.0 - inputs.metallic) * saturate(1.0 - max3(lobe_albedo(dielectric)));

    bsdf.transmission = inputs.base_color * (passed * inputs.transmission);
    passed *= 1.0 - inputs.transmission;
    bsdf.translucency = inputs.diffuse_transmission_color * volume_transmittance(inputs.thickness) *
                        (passed * inputs.diffuse_transmission);
    bsdf.diffuse = inputs.base_color * (passed * (1.0 - inputs.diffuse_transmission));
    return bsdf;
}

vec3 lobe_reflection(GgxLobe lobe, vec3 to_light) {
    vec3 l = to_light * lobe.basis;
    float cos_half = sqrt(saturate(0.5 + 0.5 * dot(lobe.view, l)));
    return mix(lobe.f0, lobe.f90, schlick_weight(cos_half)) *
           ggx_reflection(lobe.view, l, max(lobe.alpha, MIN_LIGHT_ALPHA));
}

// How much a surface of this roughness blurs what is seen through it: nothing when the light does not bend.
float transmission_roughness(float roughness) {
    return roughness * sqrt(material.ior == 0.0 ? 1.0 : saturate(2.0 * material.ior - 2.0));
}

// The radiance towards the eye for unit irradiance from one direction.
vec3 bsdf_response(Bsdf bsdf, vec3 to_light) {
    vec3 l = to_light * bsdf.specular.basis;
    vec3 response = bsdf.diffuse * (max(l.z, 0.0) / PI) + lobe_reflection(bsdf.specular, to_light);
    if (has_feature(FEATURE_CLEARCOAT)) response += lobe_reflection(bsdf.clearcoat, to_light);
    if (has_feature(FEATURE_SHEEN))
        response += bsdf.sheen * sheen_reflection(bsdf.specular.view, l, bsdf.sheen_roughness) *
                    lobe_table(LOBE_TABLE_SHEEN, bsdf.specular.view.z, bsdf.sheen_roughness).z;
    if (has_feature(FEATURE_DIFFUSE_TRANSMISSION)) response += bsdf.translucency * (max(-l.z, 0.0) / PI);
    if (has_feature(FEATURE_TRANSMISSION)) {
        vec2 alpha = vec2(max(square(transmission_roughness(bsdf.specular.roughness)), MIN_LIGHT_ALPHA));
        response += bsdf.transmission * ggx_reflection(bsdf.specular.view, vec3(l.xy, -l.z), alpha);
    }
    return response;
}

#endif
