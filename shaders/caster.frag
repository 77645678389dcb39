#version 460
#include "caster.glsl"

void main() {
    if (!stops_light()) discard;
}
