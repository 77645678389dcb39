#version 460
// Shades a blended or transmissive fragment and links it into its pixel's list, to be sorted and composited later.
#include "attachments.glsl"
#include "fragment.glsl"
#include "refraction.glsl"
#include "shading.glsl"

layout(early_fragment_tests) in;

// The early depth test drops the fragments that are wholly hidden, but does not say which samples of the rest are.
// The allowance lets a decal lie exactly on an opaque surface.
uint unhidden_samples(uvec2 pixel) {
    vec2 slope = vec2(dFdx(gl_FragCoord.z), dFdy(gl_FragCoord.z));
    float depth = gl_FragCoord.z * (1.0 + 1e-5) + 0.05 * (abs(slope.x) + abs(slope.y));
    uint mask = 0;
    for (uint i = 0; i < SAMPLES; i++)
        mask |= depth + dot(slope, sample_offset(i)) >= fetch_depth(pixel, i).x ? 1u << i : 0u;
    return mask & gl_SampleMaskIn[0];
}

void main() {
    uvec2 pixel = uvec2(gl_FragCoord.xy);
    Surface surface = interpolated_surface();
    Inputs inputs = read_material(surface);
    uint mask = unhidden_samples(pixel);
    if (has_feature(FEATURE_MASK)) mask &= cutout_samples(inputs.alpha, material.alpha_cutoff);
    float alpha = has_feature(FEATURE_BLEND) ? inputs.alpha : 1.0;
    if (mask == 0 || alpha == 0.0 || gl_HelperInvocation) return;

    Transmitted light = Transmitted(unlit_radiance(inputs), vec3(0), vec3(0));
    if (is_lit()) {
        Bsdf bsdf = make_bsdf(surface, inputs, direction_to_eye(surface.position));
        light.radiance = vec3(0);
        if (has_feature(FEATURE_TRANSMISSION)) light = transmitted_light(surface, inputs, bsdf);
        light.radiance += reflected_light(surface, bsdf, estimated_ambient(bsdf, inputs.occlusion));
    }
    vec3 radiance = storable(light.radiance * alpha);
    vec3 through = saturate(mix(vec3(1), light.through, alpha)), open = saturate(light.open * alpha);
    if (has_feature(FEATURE_TRANSMISSION)) mask |= LAYER_GLASS;

    // The count goes on past the capacity, which tells the CPU how much room to make before it draws the frame again.
    uint index = atomicAdd(CounterBlock(frame.counters).at[0].layers, 1) + 1;
    if (index >= frame.layer_capacity) return;
    uint next = atomicExchange(Words(frame.layer_heads).at[pixel_index(pixel)], index);
    Layers(frame.layers).at[index] =
        Layer(next, gl_FragCoord.z, v_instance, packHalf2x16(radiance.rg), packHalf2x16(through.rg), packHalf2x16(open.rg),
              packHalf2x16(vec2(radiance.b, through.b)), packHalf2x16(vec2(open.b, 0)) | mask << 16);
}
