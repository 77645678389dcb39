#version 460
// Pools the rays of neighbouring pixels that lie on the same surface, and turns them into each lobe's surroundings. A
// rough lobe's surroundings change slowly, so it pools widely; a mirror keeps to itself.
#include "traced.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

const int RADIUS = 3;
const float ROUGH_WIDTH = 2.0; // the Gaussian's standard deviation in pixels, for a diffuse lobe

void pool_means(inout LobeMeans sums, uint lobe, uint pixel, float weight) {
    if (weight >= 0.01) add_means(sums, Means(frame.tracing.means).at[lobe_index(lobe, pixel)], weight);
}

void keep_surroundings(uint lobe, uint pixel, LobeMeans sums) {
    vec3 open = sums.unshadowed > 0.0 ? sums.open / sums.unshadowed : vec3(1);
    vec3 bounced = sums.weight > 0.0 ? storable(sums.bounced / sums.weight) : vec3(0);
    WordTriples(frame.tracing.filtered).at[lobe_index(lobe, pixel)] =
        uvec3(packHalf2x16(vec2(open.r, bounced.r)), packHalf2x16(vec2(open.g, bounced.g)), packHalf2x16(vec2(open.b, bounced.b)));
}

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (!is_in_picture(pixel)) return;
    Guide guide = Guides(frame.tracing.guides).at[pixel_index(pixel)];
    bool has_clearcoat = frame.tracing.lobe_count > TRACED_CLEARCOAT;
    vec3 face_normal = unpack_normal(guide.face_normal), normal = unpack_normal(guide.normal);
    vec3 roughness = vec3(1, unpackUnorm2x16(guide.roughness));
    vec3 widths = ROUGH_WIDTH * clamp(3.0 * roughness, 0.3, 1.0);

    LobeMeans sums[3];
    sums[0] = sums[1] = sums[2] = NO_MEANS;
    const int SIDE = 2 * RADIUS + 1;
    for (int i = 0; i < SIDE * SIDE && guide_kind(guide) != GUIDE_NOTHING; i++) {
        ivec2 offset = ivec2(i % SIDE, i / SIDE) - RADIUS;
        uvec2 at = pixel + uvec2(offset);
        if (!is_in_picture(at)) continue;
        Guide other = Guides(frame.tracing.guides).at[pixel_index(at)];
        if (guide_kind(other) != guide_kind(guide)) continue;
        float turn = 1.0 - dot(unpack_normal(other.normal), normal);
        vec3 distances = 0.5 * dot(vec2(offset), vec2(offset)) / (widths * widths) + turn * vec3(8, 16, 0) +
                         8.0 * abs(vec3(1, unpackUnorm2x16(other.roughness)) - roughness) +
                         square(plane_gap(other, guide.position, face_normal)) +
                         4.0 * (1.0 - dot(unpack_normal(other.face_normal), face_normal));
        vec3 weights = exp(-distances);
        pool_means(sums[TRACED_DIFFUSE], TRACED_DIFFUSE, pixel_index(at), weights.x);
        pool_means(sums[TRACED_SPECULAR], TRACED_SPECULAR, pixel_index(at), weights.y);
        if (has_clearcoat) pool_means(sums[TRACED_CLEARCOAT], TRACED_CLEARCOAT, pixel_index(at), weights.z);
    }
    keep_surroundings(TRACED_DIFFUSE, pixel_index(pixel), sums[TRACED_DIFFUSE]);
    keep_surroundings(TRACED_SPECULAR, pixel_index(pixel), sums[TRACED_SPECULAR]);
    if (has_clearcoat) keep_surroundings(TRACED_CLEARCOAT, pixel_index(pixel), sums[TRACED_CLEARCOAT]);
}
