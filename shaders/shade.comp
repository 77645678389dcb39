#version 460
// Shades the opaque fragments of one batch.
#include "binned.glsl"
#include "shading.glsl"

void main() {
    Fragment fragment;
    if (!find_fragment(fragment)) return;
    vec3 radiance = shade_opaque(fragment_surface(fragment), fragment.pixel);
    uint plane = fragment.owner * frame.width * frame.height;
    HalfColors(frame.colors).at[plane + pixel_index(fragment.pixel)] = pack_halves(vec4(storable(radiance), 1));
}
