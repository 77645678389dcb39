#version 460
// Starts the guides off with the ground, or with nothing. guide.comp writes the surfaces over them.
#include "ground.glsl"
#include "traced.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (!is_in_picture(pixel)) return;
    vec2 center = vec2(pixel) + 0.5;
    float distance = has_option(OPTION_GROUND) ? ground_distance(center) : 0.0;
    uint up = pack_normal(vec3(0, 1, 0));
    uint shares = distance > 0.0 ? GUIDE_GROUND << 24 | 255u : GUIDE_NOTHING << 24;
    Guides(frame.tracing.guides).at[pixel_index(pixel)] =
        Guide(view_origin(center) + view_direction(center) * distance, up, up, up, packUnorm2x16(vec2(1)), shares);
}
