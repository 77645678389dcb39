// The microfacet terms, and the tables of what they integrate to.
#ifndef BRDF_GLSL
#define BRDF_GLSL

#include "common.glsl"

layout(set = SET_FRAME, binding = BIND_LOBES) uniform sampler2DArray lobe_tables;

// Columns go by the square root of the cosine, which spends them on grazing views.
vec4 lobe_table(uint table, float cos_view, float roughness) {
    vec2 at = (vec2(sqrt(cos_view), roughness) * float(LOBE_TABLE_SIZE - 1) + 0.5) / float(LOBE_TABLE_SIZE);
    return textureLod(lobe_tables, vec3(at, table), 0.0);
}

float schlick_weight(float cosine) {
    float m = saturate(1.0 - cosine);
    return square(square(m)) * m;
}

float ior_to_f0(float ior) { return square((ior - 1.0) / (ior + 1.0)); }

// The Trowbridge-Reitz distribution, with one width along x and another along y. `h` is in the lobe's frame.
float ggx_distribution(vec3 h, vec2 alpha) {
    vec3 stretched = vec3(h.xy / alpha, h.z);
    return 1.0 / (PI * alpha.x * alpha.y * square(dot(stretched, stretched)));
}

// Height-correlated Smith masking and shadowing over 4 cos cos (Heitz 2014).
float ggx_visibility(vec3 v, vec3 l, vec2 alpha) {
    return 0.5 / max(l.z * length(vec3(v.xy * alpha, v.z)) + v.z * length(vec3(l.xy * alpha, l.z)), 1e-7);
}

// Single scattering times the light's cosine, without Fresnel.
float ggx_reflection(vec3 v, vec3 l, vec2 alpha) {
    return l.z > 0.0 ? ggx_distribution(normalize(v + l), alpha) * ggx_visibility(v, l, alpha) * l.z : 0.0;
}

// A visible normal for two uniform numbers (Dupuy and Benyoub 2023).
vec3 ggx_sample(vec3 v, vec2 alpha, vec2 random) {
    vec3 stretched = normalize(vec3(v.xy * alpha, v.z));
    float z = (1.0 - random.y) * (1.0 + stretched.z) - stretched.z;
    float angle = 2.0 * PI * random.x;
    vec3 h = vec3(sqrt(saturate(1.0 - z * z)) * vec2(cos(angle), sin(angle)), z) + stretched;
    return normalize(vec3(h.xy * alpha, h.z));
}

// The density of the directions that ggx_sample's normals reflect `v` to.
float ggx_density(vec3 v, vec3 l, vec2 alpha) {
    return ggx_distribution(normalize(v + l), alpha) / (2.0 * (v.z + length(vec3(v.xy * alpha, v.z))));
}

// What single scattering must be multiplied by to take in the light that bounces among microfacets: Turquin's scaling
// (2019), tinted by the series of Kulla and Conty (2017). `albedos` is a texel of LOBE_TABLE_ALBEDO.
vec3 multiple_scattering_gain(vec3 f0, float f90, vec4 albedos) {
    vec3 mean_fresnel = mix(f0, vec3(f90), 1.0 / 21.0);
    vec3 kept = mean_fresnel * albedos.z / (1.0 - mean_fresnel * (1.0 - albedos.z));
    return 1.0 + kept * (1.0 / (albedos.x + albedos.y) - 1.0);
}

// Conty Estevez and Kulla, "Production Friendly Microfacet Sheen BRDF" (2017). src/render/lobe_tables.cpp has its twin.
float sheen_fit(float x, float alpha) {
    float t = square(1.0 - alpha);
    vec4 k = mix(vec4(21.5473, 3.82987, 0.19823, -1.97760), vec4(25.3245, 3.32435, 0.16801, -1.27393), t);
    return k.x / (1.0 + k.y * pow(max(x, 1e-6), k.z)) + k.w * x + mix(-4.32054, -4.85967, t);
}

float sheen_lambda(float cosine, float alpha) {
    float fit = sheen_fit(min(cosine, 1.0 - cosine), alpha);
    return exp(cosine < 0.5 ? fit : 2.0 * sheen_fit(0.5, alpha) - fit);
}

// Times the light's cosine.
float sheen_reflection(vec3 v, vec3 l, float roughness) {
    if (l.z <= 0.0) return 0.0;
    float alpha = square(max(roughness, SHEEN_MIN_ROUGHNESS));
    float sine_squared = max(1.0 - square(normalize(v + l).z), 1e-12);
    float distribution = (2.0 + 1.0 / alpha) * pow(sine_squared, 0.5 / alpha) / (2.0 * PI);
    return distribution / (4.0 * v.z * (1.0 + sheen_lambda(v.z, alpha) + sheen_lambda(l.z, alpha)));
}

#endif
