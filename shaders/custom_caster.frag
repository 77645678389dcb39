#version 460
// The host that stands for caster.frag.
#include "caster.glsl"
#include "custom.glsl"

void main() {
    Surface surface = interpolated_surface();
    if (!stops_light(surface, custom_base_color(surface))) discard;
}
