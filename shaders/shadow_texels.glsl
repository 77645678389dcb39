// Writes the compute rasteriser's shadow maps. A texel is the bits of a depth, which order as the depths do.
#ifndef SHADOW_TEXELS_GLSL
#define SHADOW_TEXELS_GLSL

#include "common.glsl"

layout(set = SET_FRAME, binding = BIND_SHADOW_TEXELS, r32ui) uniform uimage2DArray shadow_texels;

ivec3 shadow_texel(ivec2 texel) { return ivec3(texel, push.index - ROUND_SHADOWS); }

void cast_shadow(ivec2 texel, float depth) {
    imageAtomicMin(shadow_texels, shadow_texel(texel), floatBitsToUint(depth > 0.0 ? depth : 0.0));
}

#endif
