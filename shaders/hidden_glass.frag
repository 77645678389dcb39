#version 460
// Marks the pixels where glass fails the depth test.
#include "common.glsl"

layout(early_fragment_tests) in;
layout(location = 0) flat in uint instance;

void main() { Words(frame.hidden_glass).at[pixel_index(uvec2(gl_FragCoord.xy))] = 1; }
