// Where the light through glass comes from. Thin, smooth glass just tints the layers behind it. Rough or solid glass
// leaves a Refraction for refract.comp to look up.
#ifndef REFRACTION_GLSL
#define REFRACTION_GLSL

#include "bsdf.glsl"

const float BACKDROP_GAP = 0.2;   // how far behind the glass what it shows is taken to lie, of the scene's radius
const float STRAIGHT_ANGLE = 0.5; // light that is turned by more radians than this misses the background

struct RefractedPath {
    vec2 source;
    vec3 beyond;
};

RefractedPath refracted_path(Surface surface, vec3 normal, float thickness, float ior) {
    vec3 straight = -direction_to_eye(surface.position);
    vec3 inside = straight, beyond = straight;
    if (has_feature(FEATURE_VOLUME)) {
        inside = normalize_or(refract(straight, normal, 1.0 / max(ior, 1.0)), straight);
        // The far side is unknown. A rounded solid turns the ray as much again on the way out, and a slab turns it
        // back.
        float rounded =
            saturate(thickness * sqrt(surface.normal_variance) / pixel_footprint(view_distance(surface.position)));
        beyond = normalize_or(mix(straight, reflect(-straight, inside), rounded), straight);
    }
    vec3 clip = clip_xyw(surface.position + inside * thickness);
    return RefractedPath(clip.xy / max(clip.z, 1e-30) * 0.5 + 0.5, beyond);
}

// Returns the share of the transmitted light that must be looked up. The rest comes straight from behind.
float plan_refraction(Surface surface, Inputs inputs, vec3 normal, uvec2 pixel, out Refraction refraction) {
    float roughness = transmission_roughness(inputs.roughness);
    float gap = BACKDROP_GAP * frame.scene_radius + inputs.thickness;
    float blur = square(roughness) * gap / pixel_footprint(view_distance(surface.position));
    float ior = material.ior == 0.0 ? 1e3 : material.ior;
    RefractedPath green = refracted_path(surface, normal, inputs.thickness, ior), blue = green;
    if (has_feature(FEATURE_DISPERSION))
        blue = refracted_path(surface, normal, inputs.thickness, ior + 0.025 * material.dispersion * (ior - 1.0));

    // With no sky, the background is as a card behind the model: only light that carries straight on comes from it.
    float turned = length(green.beyond + direction_to_eye(surface.position)) + square(roughness);
    float from_card = has_option(OPTION_SKY) ? 0.0 : exp(-square(turned / STRAIGHT_ANGLE));
    refraction =
        Refraction(0, pixel.x | pixel.y << 16, packUnorm2x16(green.source), packHalf2x16(blue.source - green.source),
                   packHalf2x16(vec2(min(blur, HALF_MAX), from_card)), pack_normal(green.beyond),
                   pack_normal(blue.beyond), roughness);
    return has_feature(FEATURE_VOLUME) ? 1.0 : saturate(blur - 1.0);
}

#endif
