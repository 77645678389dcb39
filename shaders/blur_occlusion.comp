#version 460
// Averages the 4x4 tile over which occlude.comp spreads its slices, without crossing from one surface to another.
#include "occlusion.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(texel, half_size()))) return;
    Words raw = Words(frame.raw_occlusion);
    float distance = occlusion_distance(raw.at[half_index(texel)]);
    vec2 sum = vec2(1e-9);
    for (int i = 0; i < 16 && distance != 0.0; i++) {
        uint word = raw.at[half_index(texel + ivec2(i & 3, i >> 2) - 2 + (texel & 1))];
        sum += vec2(occlusion_visibility(word), 1) * same_surface_weight(occlusion_distance(word), distance);
    }
    Words(frame.occlusion).at[half_index(texel)] = pack_occlusion(distance, sum.x / sum.y);
}
