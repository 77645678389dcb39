#version 460
// The host that stands for caster_texels.frag.
#include "caster.glsl"
#include "custom.glsl"
#include "shadow_texels.glsl"

void main() {
    Surface surface = interpolated_surface();
    if (stops_light(surface, custom_base_color(surface)) && !gl_HelperInvocation)
        cast_shadow(ivec2(gl_FragCoord.xy), gl_FragCoord.z);
}
