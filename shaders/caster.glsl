// Shadow casters that let light through. Partial opacity is dithered, and the shadow filter averages it again.
#ifndef CASTER_GLSL
#define CASTER_GLSL

#include "fragment.glsl"
#include "material.glsl"

const float CLEAR_GLASS_TRANSMITTANCE = 0.9;

float bayer_threshold(uvec2 texel) {
    uint mixed = texel.x ^ texel.y;
    return (float((mixed & 1u) << 3 | (texel.y & 1u) << 2 | (mixed & 2u) | (texel.y & 2u) >> 1) + 0.5) / 16.0;
}

bool stops_light(Surface surface, vec4 color) {
    float opacity = has_feature(FEATURE_MASK) ? float(color.a >= material.alpha_cutoff)
                                              : (has_feature(FEATURE_BLEND) ? color.a : 1.0);
    if (has_feature(FEATURE_TRANSMISSION)) {
        float metallic = material.metallic * metal_roughness_texel(surface).b;
        vec3 tint = color.rgb * volume_transmittance(material.thickness * surface.scale);
        opacity *= 1.0 - CLEAR_GLASS_TRANSMITTANCE * read_transmission(surface) * (1.0 - metallic) * mean3(tint);
    }
    return opacity >= bayer_threshold(uvec2(gl_FragCoord.xy));
}

bool stops_light() {
    Surface surface = interpolated_surface();
    return stops_light(surface, read_base_color(surface));
}

#endif
