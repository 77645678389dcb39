// From exposed radiance to linear display values in [0, 1].
#ifndef TONEMAP_GLSL
#define TONEMAP_GLSL

#include "common.glsl"

// Khronos PBR Neutral: base colours pass unchanged, less the 4% that a dielectric reflects; highlights go to white.
vec3 tonemap_neutral(vec3 color) {
    const float F90 = 0.04, KNEE = 0.8 - F90, DESATURATION = 0.15;
    float darkest = min3(color);
    color -= darkest < 2.0 * F90 ? darkest - square(darkest) / (4.0 * F90) : F90;
    float peak = max3(color);
    if (peak <= KNEE) return color;
    float new_peak = 1.0 - square(1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    return mix(vec3(new_peak), color * (new_peak / peak), 1.0 / (DESATURATION * (peak - new_peak) + 1.0));
}

// Stephen Hill's fit of the ACES reference and output transforms, brightened by 1 / 0.6 as web viewers do.
vec3 tonemap_aces(vec3 color) {
    const mat3 INPUT_ROWS = mat3(0.59719, 0.35458, 0.04823, 0.07600, 0.90834, 0.01566, 0.02840, 0.13383, 0.83777);
    const mat3 OUTPUT_ROWS =
        mat3(1.60475, -0.53108, -0.07367, -0.10208, 1.10813, -0.00605, -0.00327, -0.07276, 1.07602);
    vec3 c = (color / 0.6) * INPUT_ROWS;
    return ((c * (c + 0.0245786) - 0.000090537) / (c * (0.983729 * c + 0.4329510) + 0.238081)) * OUTPUT_ROWS;
}

// Troy Sobotka's AgX, with Benjamin Wrensch's polynomial for its curve.
vec3 tonemap_agx(vec3 color) {
    const mat3 INSET =
        mat3(0.8424791, 0.0423282, 0.0423757, 0.0784336, 0.8784686, 0.0784336, 0.0792237, 0.0791661, 0.8791430);
    const float LOWEST_STOP = -12.47393, HIGHEST_STOP = 4.026069;
    vec3 x = saturate((log2(max(INSET * color, 1e-10)) - LOWEST_STOP) / (HIGHEST_STOP - LOWEST_STOP));
    vec3 curve = (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
    return pow(max(inverse(INSET) * curve, 0.0), vec3(2.2));
}

vec3 tonemap(vec3 color) {
    uint kind = uint(has_option(1u << OPTION_TONEMAP_SHIFT)) | uint(has_option(2u << OPTION_TONEMAP_SHIFT)) << 1;
    if (kind == TONEMAP_NEUTRAL) color = tonemap_neutral(color);
    if (kind == TONEMAP_ACES) color = tonemap_aces(color);
    if (kind == TONEMAP_AGX) color = tonemap_agx(color);
    return saturate(color);
}

#endif
