#version 460
#include "caster.glsl"
#include "shadow_texels.glsl"

void main() {
    if (stops_light() && !gl_HelperInvocation) cast_shadow(ivec2(gl_FragCoord.xy), gl_FragCoord.z);
}
