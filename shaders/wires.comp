#version 460
// Finds how much of each pixel the edges of its triangle cover. Two neighbours each draw half of a line.
#include "attachments.glsl"
#include "surface.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

float edge_coverage(uvec2 pixel) {
    PlacedPrimitive seen = primitive_of_id(fetch_id(pixel, 0));
    if (draw_at(seen.draw).index_count != 3 * draw_at(seen.draw).primitive_count) return 0.0;
    vec2 center = vec2(pixel) + 0.5;
    Corners corners =
        find_corners(seen.draw, Transforms(frame.transforms).at[seen.transform], seen.primitive, center, center);
    vec3 slopes = max(sqrt(corners.dx * corners.dx + corners.dy * corners.dy), 1e-20);
    float half_width = max(0.5, float(frame.height) / 2400.0);
    return saturate(half_width + 0.5 - min3(corners.center / slopes));
}

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (!is_in_picture(pixel)) return;
    float coverage = 0.0;
    if (is_covered(pixel, 0)) coverage = edge_coverage(pixel);
    Floats(frame.overlays.wires).at[pixel_index(pixel)] = coverage;
}
