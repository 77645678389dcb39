#version 460
// Pools the rays of neighbouring pixels that lie on the same surface, and turns them into each lobe's surroundings. A
// rough lobe's surroundings change slowly, so it pools widely; a mirror keeps to itself. It does the rows from
// push.count.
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
        uvec3(packHalf2x16(vec2(open.r, bounced.r)), packHalf2x16(vec2(open.g, bounced.g)),
              packHalf2x16(vec2(open.b, bounced.b)));
}

// How much a neighbour counts for each lobe.
vec3 likeness(Guide guide, uvec2 neighbour) {
    if (!is_in_picture(neighbour)) return vec3(0);
    Guide other = Guides(frame.tracing.guides).at[pixel_index(neighbour)];
    vec3 face_normal = unpack_normal(guide.face_normal);
    float turn = 1.0 - dot(unpack_normal(other.normal), unpack_normal(guide.normal));
    vec2 roughness_gap = abs(unpackUnorm2x16(other.roughness) - unpackUnorm2x16(guide.roughness));
    vec3 distances = turn * vec3(8, 16, 0) + 8.0 * vec3(0, roughness_gap) +
                     square(plane_gap(other, guide.position, face_normal)) +
                     4.0 * (1.0 - dot(unpack_normal(other.face_normal), face_normal));
    return guide_kind(other) == guide_kind(guide) ? exp(-distances) : vec3(0);
}

void pool_lobes(inout LobeMeans sums[3], uvec2 pixel, vec3 weights) {
    pool_means(sums[TRACED_DIFFUSE], TRACED_DIFFUSE, pixel_index(pixel), weights.x);
    pool_means(sums[TRACED_SPECULAR], TRACED_SPECULAR, pixel_index(pixel), weights.y);
    if (frame.tracing.lobe_count > TRACED_CLEARCOAT)
        pool_means(sums[TRACED_CLEARCOAT], TRACED_CLEARCOAT, pixel_index(pixel), weights.z);
}

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy + uvec2(0, push.count);
    if (!is_in_picture(pixel)) return;
    Guide guide = Guides(frame.tracing.guides).at[pixel_index(pixel)];
    bool has_rays = guide_kind(guide) != GUIDE_NOTHING;
    vec3 widths = ROUGH_WIDTH * clamp(3.0 * vec3(1, unpackUnorm2x16(guide.roughness)), 0.3, 1.0);

    LobeMeans sums[3] = LobeMeans[](NO_MEANS, NO_MEANS, NO_MEANS);
    pool_lobes(sums, pixel, vec3(has_rays));
    // Neighbours count in opposite pairs. Pooling from one side alone would lighten a crease with what lies beside it.
    const int SIDE = 2 * RADIUS + 1;
    for (int i = 0; i < SIDE * SIDE / 2 && has_rays; i++) {
        ivec2 offset = ivec2(i % SIDE, i / SIDE) - RADIUS;
        vec3 weights = min(likeness(guide, pixel + uvec2(offset)), likeness(guide, pixel - uvec2(offset))) *
                       exp(-0.5 * dot(vec2(offset), vec2(offset)) / (widths * widths));
        pool_lobes(sums, pixel + uvec2(offset), weights);
        pool_lobes(sums, pixel - uvec2(offset), weights);
    }
    keep_surroundings(TRACED_DIFFUSE, pixel_index(pixel), sums[TRACED_DIFFUSE]);
    keep_surroundings(TRACED_SPECULAR, pixel_index(pixel), sums[TRACED_SPECULAR]);
    if (frame.tracing.lobe_count > TRACED_CLEARCOAT)
        keep_surroundings(TRACED_CLEARCOAT, pixel_index(pixel), sums[TRACED_CLEARCOAT]);
}
