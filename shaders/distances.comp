#version 460
// Turns the depth buffer into view distances at half resolution, for ambient occlusion.
#include "attachments.glsl"
#include "ground.glsl"
#include "occlusion.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(texel, half_size()))) return;
    float depth = fetch_depth(uvec2(2 * texel), 0);
    float distance = depth > 0.0 ? depth_to_distance(depth) : 0.0;
    if (has_option(OPTION_GROUND) && depth == 0.0) distance = -ground_distance(half_texel_center(texel));
    Floats(frame.distances).at[half_index(texel)] = distance;
}
