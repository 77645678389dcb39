// The environment's light on a BSDF, and how the rest of the scene gets in its way.
#ifndef AMBIENT_GLSL
#define AMBIENT_GLSL

#include "bsdf.glsl"
#include "environment.glsl"
#include "occlusion.glsl"
#include "traced.glsl"

struct Ambient {
    Surroundings diffuse;
    Surroundings specular;
    Surroundings clearcoat;
};

// Light that is blocked comes partly back off the blocker, taken to be of the same albedo and as enclosed. A white
// surface thus loses nothing.
Surroundings self_lit(float visibility, vec3 albedo) {
    return Surroundings(visibility / max(1.0 - saturate(albedo) * (1.0 - visibility), 1e-3), vec3(0));
}

// Lagarde and de Rousiers, "Moving Frostbite to Physically Based Rendering" (2014).
float specular_visibility(GgxLobe lobe, float visibility) {
    return saturate(pow(lobe.view.z + visibility, exp2(-16.0 * square(lobe.roughness) - 1.0)) - 1.0 + visibility);
}

Ambient estimated_ambient(Bsdf bsdf, float visibility) {
    vec3 albedo = bsdf.diffuse + lobe_albedo(bsdf.specular) + bsdf.sheen * bsdf.sheen_albedo + bsdf.transmission +
                  bsdf.translucency;
    if (has_feature(FEATURE_CLEARCOAT)) albedo += lobe_albedo(bsdf.clearcoat);
    Ambient ambient;
    ambient.diffuse = self_lit(visibility, albedo);
    ambient.specular = ambient.clearcoat = self_lit(specular_visibility(bsdf.specular, visibility), albedo);
    if (has_feature(FEATURE_CLEARCOAT))
        ambient.clearcoat = self_lit(specular_visibility(bsdf.clearcoat, visibility), albedo);
    return ambient;
}

// The rays have found what an occlusion texture only stands for, so the texture is left out.
Ambient traced_ambient(Surface surface, uvec2 pixel) {
    uint source = traced_pixel(pixel, GUIDE_SURFACE, surface.position, surface.face_normal);
    Ambient ambient;
    ambient.diffuse = traced_surroundings(TRACED_DIFFUSE, source);
    ambient.specular = ambient.clearcoat = traced_surroundings(TRACED_SPECULAR, source);
    if (has_feature(FEATURE_CLEARCOAT)) ambient.clearcoat = traced_surroundings(TRACED_CLEARCOAT, source);
    return ambient;
}

// The maps are filtered for a lobe seen head-on. The tables give the head-on lobe that has the same mean direction and
// spread as the true one: its axis is the mirror direction with the part along the surface scaled by `bend`.
vec3 bent_reflection(vec3 view, float bend) {
    vec2 along = -view.xy * bend;
    return vec3(along, sqrt(saturate(1.0 - dot(along, along))));
}

// An anisotropic lobe is a narrow one swept along the anisotropy, so it is read at a few points of that sweep.
vec3 swept_radiance(GgxLobe lobe) {
    const uint TAPS = 6;
    float sweep = sqrt(max(square(lobe.alpha.x) - square(lobe.alpha.y), 0.0));
    float roughness = sqrt(min(length(vec2(lobe.alpha.y, 1.2 * sweep / float(TAPS))), 1.0));
    vec4 sum = vec4(0, 0, 0, 1e-9);
    for (uint i = 0; i < TAPS; i++) {
        float u = (2.0 * float(i) + 1.0) / float(TAPS) - 1.0;
        vec3 h = normalize(vec3(sweep * u * inversesqrt(1.0 - u * u), 0, 1));
        float cosine = max(dot(h, lobe.view), 0.0);
        vec2 fit = lobe_table(LOBE_TABLE_GGX, min(cosine, 1.0), roughness).xy;
        vec3 along = (h * cosine - lobe.view) * fit.x;
        vec3 l = along + h * sqrt(saturate(1.0 - dot(along, along)));
        float weight = (cosine + 1e-3) / h.z * saturate(2.0 * l.z + 0.3) + 1e-6;
        sum += weight * vec4(environment_specular(lobe.basis * l, fit.y), 1);
    }
    return sum.rgb / sum.a;
}

// High quality integrates a lobe's true shape. Each sample reads the environment blurred over its own share of the lobe
// (Křivánek and Colbert 2008), and every pixel uses the same samples, so there is no noise.
const uint LOBE_SAMPLES = 64;

vec2 spiral_point(uint index) {
    return vec2(fract(float(index) * 0.618034), (float(index) + 0.5) / float(LOBE_SAMPLES));
}

vec3 sample_radiance(vec3 direction, float density) {
    float alpha = inversesqrt(8.0 * PI * float(LOBE_SAMPLES) * max(density, 1e-3));
    return environment_specular(direction, sqrt(alpha));
}

// Turns the samples with the view, so that they have no seam where the lobe's own frame has one.
vec2 turned_with_view(vec2 point, vec3 view) {
    return vec2(point.x + atan(view.y, view.x + 1e-9) / (2.0 * PI), point.y);
}

vec3 integrated_radiance(GgxLobe lobe) {
    vec2 alpha = max(lobe.alpha, 1e-4);
    vec3 sum = vec3(0), total = vec3(1e-9);
    for (uint i = 0; i < LOBE_SAMPLES; i++) {
        vec3 h = ggx_sample(lobe.view, alpha, turned_with_view(spiral_point(i), lobe.view)), l = reflect(-lobe.view, h);
        if (l.z <= 0.0) continue;
        vec3 weight = mix(lobe.f0, lobe.f90, schlick_weight(dot(h, l))) * ggx_visibility(lobe.view, l, alpha) * l.z;
        sum += weight * sample_radiance(lobe.basis * l, ggx_density(lobe.view, l, alpha));
        total += weight;
    }
    return sum / total;
}

vec3 sheen_radiance(GgxLobe base, float roughness) {
    if (!has_option(OPTION_TRACED)) {
        vec2 fit = lobe_table(LOBE_TABLE_SHEEN, base.view.z, roughness).xy;
        return environment_specular(base.basis * bent_reflection(base.view, fit.x), fit.y);
    }
    vec4 sum = vec4(0);
    for (uint i = 0; i < LOBE_SAMPLES; i++) {
        vec2 u = turned_with_view(spiral_point(i), base.view);
        vec3 l = vec3(sqrt(1.0 - u.y * u.y) * vec2(cos(2.0 * PI * u.x), sin(2.0 * PI * u.x)), u.y);
        sum +=
            (sheen_reflection(base.view, l, roughness) + 1e-9) * vec4(sample_radiance(base.basis * l, 0.125 / PI), 1);
    }
    return sum.rgb / sum.a;
}

vec3 lobe_radiance(GgxLobe lobe, bool is_anisotropic) {
    if (has_option(OPTION_TRACED)) return integrated_radiance(lobe);
    if (is_anisotropic) return swept_radiance(lobe);
    vec4 fits = lobe_table(LOBE_TABLE_GGX, lobe.view.z, lobe.roughness);
    float from_f0 = mean3(lobe.f0) * lobe.albedos.x, from_f90 = mean3(lobe.f90) * lobe.albedos.y;
    vec2 fit = mix(fits.xy, fits.zw, from_f90 / max(from_f0 + from_f90, 1e-9));
    return environment_specular(lobe.basis * bent_reflection(lobe.view, fit.x), fit.y);
}

vec3 received(vec3 radiance, Surroundings surroundings) { return radiance * surroundings.open + surroundings.bounced; }

vec3 ambient_light(Bsdf bsdf, Ambient ambient) {
    GgxLobe specular = bsdf.specular;
    vec3 light = bsdf.diffuse * received(environment_diffuse(specular.basis[2]), ambient.diffuse);
    light +=
        lobe_albedo(specular) * received(lobe_radiance(specular, has_feature(FEATURE_ANISOTROPY)), ambient.specular);
    if (has_feature(FEATURE_CLEARCOAT))
        light += lobe_albedo(bsdf.clearcoat) * received(lobe_radiance(bsdf.clearcoat, false), ambient.clearcoat);
    if (has_feature(FEATURE_SHEEN))
        light +=
            bsdf.sheen * bsdf.sheen_albedo * received(sheen_radiance(specular, bsdf.sheen_roughness), ambient.diffuse);
    if (has_feature(FEATURE_DIFFUSE_TRANSMISSION)) light += bsdf.translucency * environment_diffuse(-specular.basis[2]);
    return light;
}

#endif
