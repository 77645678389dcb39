// Puts a shaded fragment into its pixel's list.
#ifndef LAYERING_GLSL
#define LAYERING_GLSL

#include "attachments.glsl"
#include "fragment.glsl"
#include "layers.glsl"

// The early depth test drops the fragments that are wholly hidden, but does not say which samples of the rest are.
// The allowance lets a decal lie exactly on an opaque surface.
uint unhidden_samples(uvec2 pixel) {
    vec2 slope = vec2(dFdx(gl_FragCoord.z), dFdy(gl_FragCoord.z));
    float depth = gl_FragCoord.z * (1.0 + 1e-5) + 0.05 * (abs(slope.x) + abs(slope.y));
    uint mask = 0;
    for (uint i = 0; i < SAMPLES; i++)
        mask |= depth + dot(slope, sample_offset(i)) >= fetch_depth(pixel, i) ? 1u << i : 0u;
    return mask & gl_SampleMaskIn[0];
}

// Gives the layer's index, or 0 when there is no room for it.
uint add_layer(uvec2 pixel, float depth, LayerColors colors, uint mask) {
    // The count goes on past the capacity, which tells the CPU how much room to make before it draws the frame again.
    // It must not wrap round to layers that are in use.
    const uint MOST_COUNTED = 1u << 30;
    uint index = atomicAdd(CounterBlock(frame.counters).at[0].layers, 1) + 1;
    if (index > MOST_COUNTED) atomicMin(CounterBlock(frame.counters).at[0].layers, MOST_COUNTED);
    if (index >= frame.layer_capacity) return 0;
    uint next = atomicExchange(Words(frame.layer_heads).at[pixel_index(pixel)], index);
    Layers(frame.layers).at[index] = make_layer(next, depth, v_instance, colors, mask);
    return index;
}

#endif
