#version 460
// Positions alone: for opaque surfaces in the visibility buffer and in shadow maps.
#include "vertex.glsl"

layout(location = 0) flat out uint out_instance;

void main() {
    place_vertex();
    out_instance = gl_InstanceIndex;
}
