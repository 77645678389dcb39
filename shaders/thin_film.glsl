// Interference in a thin film: Belcour and Barla, "A Practical Extension to Microfacet Theory for the Modeling of
// Varying Iridescence" (2017), with Schlick's Fresnel at both faces as KHR_materials_iridescence describes.
#ifndef THIN_FILM_GLSL
#define THIN_FILM_GLSL

#include "brdf.glsl"

// The Fourier transform of the eye's response, in linear sRGB, at a path difference in nanometres. The paper fits it
// with four Gaussians: one each for X, Y and Z, and a second for X.
vec3 fringe_color(float path) {
    const vec4 height = vec4(5.4856e-13, 4.4201e-13, 5.2481e-13, 9.7470e-14) / 1.0685e-7;
    const vec4 center = vec4(1.6810e6, 1.7953e6, 2.2084e6, 2.2399e6);
    const vec4 variance = vec4(4.3278e9, 9.3046e9, 6.6121e9, 4.5282e9);
    float phase = 2e-9 * PI * path;
    vec4 lobes = height * sqrt(2.0 * PI * variance) * cos(center * phase) * exp(-variance * phase * phase);
    vec3 xyz = lobes.xyz + vec3(lobes.w, 0, 0);
    return vec3(dot(xyz, vec3(3.2404542, -1.5371385, -0.4985314)), dot(xyz, vec3(-0.9692660, 1.8760108, 0.0415560)),
                dot(xyz, vec3(0.0556434, -0.2040259, 1.0572252)));
}

vec3 thin_film_reflectance(float cos_view, float film_ior, float thickness, vec3 base_f0) {
    float cos_inside = sqrt(max(1.0 - (1.0 - square(cos_view)) / square(film_ior), 0.0));
    float top = mix(ior_to_f0(film_ior), 1.0, schlick_weight(cos_view));

    vec3 root = sqrt(min(base_f0, 0.9999));
    vec3 base_ior = (1.0 + root) / (1.0 - root);
    vec3 amplitude = (base_ior - film_ior) / (base_ior + film_ior);
    vec3 bottom = mix(amplitude * amplitude, vec3(1), schlick_weight(cos_inside));

    // Airy's sum. Reflecting off a denser medium turns the phase by half a wave, which only flips odd orders' signs.
    vec3 round_trip = min(top * bottom, 0.9999);
    vec3 escaping = square(1.0 - top) * bottom / (1.0 - round_trip);
    vec3 step = -sign(amplitude) * sqrt(round_trip);
    float path = 2.0 * film_ior * thickness * cos_inside;
    vec3 fringes = step * (fringe_color(path) + step * fringe_color(2.0 * path));
    return saturate(top + escaping + 2.0 * (escaping - (1.0 - top)) * fringes);
}

#endif
