#version 460
// Counts the fragments of each pixel, hidden ones too, in the word that otherwise heads its list of layers.
#include "common.glsl"

layout(location = 0) flat in uint instance;

void main() {
    if ((gl_SampleMaskIn[0] & 1) != 0) atomicAdd(Words(frame.layer_heads).at[pixel_index(uvec2(gl_FragCoord.xy))], 1);
}
