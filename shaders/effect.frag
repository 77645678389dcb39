#version 460
// The host of an effect.
#define INPUT_PORTS vec2 given_uv;
#include "ports.glsl"
#include "shared/frame.h"

layout(set = SET_TEXTURES, binding = 0) uniform sampler2D picture;

layout(location = 0) out vec4 out_color;

void main() {
    given_uv = gl_FragCoord.xy / vec2(textureSize(picture, 0));
    taken_color = texelFetch(picture, ivec2(gl_FragCoord.xy), 0);
    call_guest(true);
    out_color = taken_color;
}
