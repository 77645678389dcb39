#version 460
// Marks the pixels where glass fails the depth test.
#include "attachments.glsl"

layout(early_fragment_tests) in;
layout(location = 0) flat in uint instance;

bool is_hidden(uvec2 pixel) {
    vec2 slope = vec2(dFdx(gl_FragCoord.z), dFdy(gl_FragCoord.z));
    uint mask = 0;
    for (uint i = 0; i < SAMPLES; i++)
        mask |= gl_FragCoord.z + dot(slope, sample_offset(i)) < fetch_depth(pixel, i) ? 1u << i : 0u;
    return (mask & gl_SampleMaskIn[0]) != 0;
}

void main() {
    uvec2 pixel = uvec2(gl_FragCoord.xy);
    if (!has_option(OPTION_COMPUTED_SAMPLES) || is_hidden(pixel)) Words(frame.hidden_glass).at[pixel_index(pixel)] = 1;
}
