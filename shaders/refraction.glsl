// What is seen through glass. Thin, smooth glass just tints the layers behind it. Rough or solid glass shows the
// backdrop instead: a picture, with mips, of everything that is not glass.
#ifndef REFRACTION_GLSL
#define REFRACTION_GLSL

#include "bsdf.glsl"
#include "environment.glsl"

layout(set = SET_FRAME, binding = BIND_BACKDROP) uniform sampler2D backdrop;

const float BACKDROP_GAP = 0.2;   // how far behind the glass the backdrop is taken to lie, of the scene's radius
const float SOLID_BLUR = 1.0;     // the width in radians over which a solid of alpha 1 spreads light
const float STRAIGHT_ANGLE = 0.5; // light that is turned by more radians than this misses the background

// What comes through a surface, as Layer has it.
struct Transmitted {
    vec3 radiance;
    vec3 through;
    vec3 open;
};

// A cubic B-spline from four bilinear reads (Sigg and Hadwiger 2005), which hides the blocks of a coarse mip.
vec4 smooth_backdrop(vec2 uv, float level) {
    vec2 size = max(floor(picture_size() / exp2(level)), 1.0);
    vec2 at = uv * size - 0.5, f = fract(at), g = 1.0 - f;
    vec2 w0 = g * g * g / 6.0, w3 = f * f * f / 6.0, w1 = 2.0 / 3.0 - f * f * (1.0 - 0.5 * f);
    vec2 low = w0 + w1;
    vec2 a = (at - f - 0.5 + w1 / low) / size, b = (at - f + 1.5 + w3 / (1.0 - low)) / size;
    return mix(mix(textureLod(backdrop, b, level), textureLod(backdrop, vec2(a.x, b.y), level), low.x),
               mix(textureLod(backdrop, vec2(b.x, a.y), level), textureLod(backdrop, a, level), low.x), low.y);
}

vec4 blurred_backdrop(vec2 uv, float pixels) {
    float level = log2(clamp(pixels, 1.0, max(picture_size().x, picture_size().y))), lower = floor(level);
    vec4 finer = lower == 0.0 ? textureLod(backdrop, uv, 0.0) : smooth_backdrop(uv, lower);
    return mix(finer, smooth_backdrop(uv, lower + 1.0), level - lower);
}

// The radiance along one refracted path, and in alpha the share of it that is the plain background.
vec4 look_through(Surface surface, vec3 normal, float thickness, float ior, float roughness, float blur) {
    vec3 straight = -direction_to_eye(surface.position);
    vec3 inside = straight, beyond = straight;
    if (has_feature(FEATURE_VOLUME)) {
        inside = normalize_or(refract(straight, normal, 1.0 / max(ior, 1.0)), straight);
        // The far side is unknown. A rounded solid turns the ray as much again on the way out, and a slab turns it back.
        float rounded = saturate(thickness * sqrt(surface.normal_variance) / pixel_footprint(view_distance(surface.position)));
        beyond = normalize(mix(straight, reflect(-straight, inside), rounded));
    }
    vec3 clip = clip_xyw(surface.position + inside * thickness);
    vec4 seen = blurred_backdrop(clip.xy / max(clip.z, 1e-30) * 0.5 + 0.5, blur);

    // With no sky, the background is as a card behind the model: only light that carries straight on comes from it.
    float turned = length(beyond - straight) + square(roughness);
    float from_card = has_option(OPTION_SKY) ? 0.0 : exp(-square(turned / STRAIGHT_ANGLE));
    vec3 sky = environment_specular(beyond, roughness);
    return vec4(seen.rgb + (1.0 - seen.a) * (1.0 - from_card) * sky, (1.0 - seen.a) * from_card);
}

Transmitted transmitted_light(Surface surface, Inputs inputs, Bsdf bsdf) {
    vec3 tint = bsdf.transmission * volume_transmittance(inputs.thickness);
    vec3 normal = bsdf.specular.frame[2];
    float roughness = transmission_roughness(inputs.roughness);
    float gap = BACKDROP_GAP * frame.scene_radius + inputs.thickness;
    float blur = SOLID_BLUR * square(roughness) * gap / pixel_footprint(view_distance(surface.position));
    float refracted = has_feature(FEATURE_VOLUME) ? 1.0 : saturate(blur - 1.0);
    Transmitted result = Transmitted(vec3(0), tint * (1.0 - refracted), vec3(0));
    if (refracted == 0.0) return result;

    // Dispersion gives red, green and blue each their own index.
    float ior = material.ior == 0.0 ? 1e3 : material.ior;
    uint paths = has_feature(FEATURE_DISPERSION) && has_feature(FEATURE_VOLUME) ? 3u : 1u;
    for (uint i = 0; i < paths; i++) {
        float spread = paths == 1 ? 0.0 : (float(i) - 1.0) * 0.025 * material.dispersion * (ior - 1.0);
        vec3 share = tint * refracted * (paths == 1 ? vec3(1) : vec3(equal(uvec3(i), uvec3(0, 1, 2))));
        vec4 seen = look_through(surface, normal, inputs.thickness, ior + spread, roughness, blur);
        result.radiance += share * seen.rgb;
        result.open += share * seen.a;
    }
    return result;
}

#endif
