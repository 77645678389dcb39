#version 460
// Shades opaque surfaces as they are rasterised, where the depth pass left their depth.
#include "fragment.glsl"
#include "shading.glsl"

layout(location = 0) out vec4 out_color;

void main() { out_color = vec4(storable(shade_opaque(interpolated_surface(), uvec2(gl_FragCoord.xy))), 1); }
