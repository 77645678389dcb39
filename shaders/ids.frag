#version 460
#include "packing.glsl"

layout(location = 0) flat in uint instance;
layout(location = 0) out vec4 out_id;

void main() { out_id = pack_id(uvec2(instance + 1, gl_PrimitiveID)); }
