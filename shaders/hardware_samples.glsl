// Adds what the hardware has rasterised to the compute rasteriser's samples: points, lines and masked surfaces.
#ifndef HARDWARE_SAMPLES_GLSL
#define HARDWARE_SAMPLES_GLSL

#extension GL_EXT_shader_atomic_int64 : require

#include "samples.glsl"

// The two rasterisers round differently, so this leans towards the eye, and a decal shows on the surface that it lies
// on. It leans half as far as a transparent layer does.
void draw_samples(uint mask, uint instance, vec2 slope) {
    float depth = gl_FragCoord.z * (1.0 + 5e-6) + 0.025 * (abs(slope.x) + abs(slope.y));
    uint id = Visibles(frame.visible).at[instance].first_id + gl_PrimitiveID;
    uvec2 pixel = uvec2(gl_FragCoord.xy);
    for (uint i = 0; i < SAMPLES; i++) {
        if (((mask & gl_SampleMaskIn[0]) >> i & 1u) == 0 || gl_HelperInvocation) continue;
        float at_sample = clamp(depth + dot(slope, sample_offset(i)), 1e-30, 1.0);
        atomicMax(sample_row(pixel.y * SAMPLES + i).at[pixel.x], pack_sample(at_sample, id));
    }
}

vec2 depth_slope() { return vec2(dFdx(gl_FragCoord.z), dFdy(gl_FragCoord.z)); }
void draw_samples(uint mask, uint instance) { draw_samples(mask, instance, depth_slope()); }

#endif
