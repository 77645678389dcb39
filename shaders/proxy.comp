#version 460
// Makes the rays' small copy of a texture whose texels only the GPU has. push.flags is its slot.
#include "material.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

#define SHRUNK(map, uv) textureLod(map, uv, log2(max3(vec3(textureSize(map, 0), 1)) / float(push.width)))

void main() {
    uvec2 texel = gl_GlobalInvocationID.xy;
    vec2 uv = (vec2(texel) + 0.5) / float(push.width);
    vec4 value = SHRUNK(metal_roughness_map, uv);
    if (push.flags != SLOT_METAL_ROUGHNESS) {
        value = push.flags == SLOT_BASE_COLOR ? SHRUNK(base_color_map, uv) : SHRUNK(emissive_map, uv);
        value.rgb = linear_to_srgb(value.rgb);
    }
    Words(frame.tracing.proxy_texels).at[push.index + texel.y * push.width + texel.x] = packUnorm4x8(value);
}
