// The half-resolution buffers of screen-space ambient occlusion.
#ifndef OCCLUSION_GLSL
#define OCCLUSION_GLSL

#include "common.glsl"

ivec2 half_size() { return ivec2(frame.width + 1, frame.height + 1) / 2; }

uint half_index(ivec2 texel) {
    ivec2 inside = clamp(texel, ivec2(0), half_size() - 1);
    return inside.y * half_size().x + inside.x;
}

// A texel stands for the first sample of the first of its four pixels.
vec2 half_texel_center(ivec2 texel) { return vec2(2 * texel) + 0.5 + sample_offset(0); }

uint pack_occlusion(float distance, float visibility) {
    return (floatBitsToUint(distance) & ~0xffu) | uint(saturate(visibility) * 255.0 + 0.5);
}

float occlusion_distance(uint word) { return uintBitsToFloat(word & ~0xffu); }
float occlusion_visibility(uint word) { return float(word & 0xffu) / 255.0; }

// How much a texel counts for a point at `distance`: little when it shows another surface.
float same_surface_weight(float texel_distance, float distance) {
    float gap = abs(texel_distance - distance) / (8.0 * pixel_footprint(abs(distance)) + 1e-4 * abs(distance));
    return texel_distance == 0.0 ? 0.0 : 1.0 / (1.0 + square(square(min(gap, 100.0))));
}

// The unoccluded share of the hemisphere at a pixel's surface. The ground's distances are negative.
float screen_visibility(uvec2 pixel, float distance) {
    vec2 at = (vec2(pixel) - sample_offset(0)) * 0.5;
    ivec2 corner = ivec2(floor(at));
    vec2 f = at - vec2(corner);
    vec2 sum = vec2(1e-9);
    for (int i = 0; i < 4; i++) {
        ivec2 step = ivec2(i & 1, i >> 1);
        uint word = Words(frame.occlusion).at[half_index(corner + step)];
        vec2 bilinear = mix(1.0 - f, f, vec2(step));
        sum += vec2(occlusion_visibility(word), 1) * bilinear.x * bilinear.y *
               same_surface_weight(occlusion_distance(word), distance);
    }
    return sum.x / sum.y;
}

#endif
