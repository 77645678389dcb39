#version 460
// Empties one shadow map. Each thread takes a square of four texels.
#include "shadow_texels.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

void main() {
    for (int i = 0; i < 4; i++) {
        ivec2 texel = 2 * ivec2(gl_GlobalInvocationID.xy) + ivec2(i & 1, i >> 1);
        imageStore(shadow_texels, shadow_texel(texel), uvec4(floatBitsToUint(1.0)));
    }
}
