// Reads what high quality has traced.
#ifndef TRACED_GLSL
#define TRACED_GLSL

#include "common.glsl"
#include "packing.glsl"

DECLARE_BUFFER(Guides, Guide, 16);
DECLARE_BUFFER(Means, LobeMeans, 16);
DECLARE_BUFFER(WordTriples, uvec3, 4);

// A lobe receives its share of the environment times `open`, plus `bounced`.
struct Surroundings {
    vec3 open;
    vec3 bounced;
};

const LobeMeans NO_MEANS = LobeMeans(vec3(0), 0.0, vec3(0), 0.0);

void add_means(inout LobeMeans sums, LobeMeans more, float weight) {
    sums = LobeMeans(sums.open + weight * more.open, sums.unshadowed + weight * more.unshadowed,
                     sums.bounced + weight * more.bounced, sums.weight + weight * more.weight);
}

uint guide_kind(Guide guide) { return guide.shares >> 24; }
uint lobe_index(uint lobe, uint pixel) { return lobe * frame.width * frame.height + pixel; }

// How far, in pixels, a guide lies off the plane of a point.
float plane_gap(Guide guide, vec3 position, vec3 face_normal) {
    float footprint = pixel_footprint(view_distance(position)) + 1e-6 * max3(abs(position));
    return abs(dot(guide.position - position, face_normal)) / footprint;
}

// A pixel traces from one of its surfaces. At an edge, the others borrow from the neighbour that is most like them.
uint traced_pixel(uvec2 pixel, uint kind, vec3 position, vec3 face_normal) {
    uint best = pixel_index(pixel);
    float best_gap = 1e30;
    for (int i = 4; i < 13 && best_gap > 0.5; i++) {
        uvec2 other = uvec2(clamp(ivec2(pixel) + ivec2(i % 3, i % 9 / 3) - 1, ivec2(0), ivec2(picture_size()) - 1));
        Guide guide = Guides(frame.tracing.guides).at[pixel_index(other)];
        float gap =
            plane_gap(guide, position, face_normal) + 2.0 - 2.0 * dot(unpack_normal(guide.face_normal), face_normal);
        if (guide_kind(guide) != kind || gap >= best_gap) continue;
        best = pixel_index(other);
        best_gap = gap;
    }
    return best;
}

Surroundings traced_surroundings(uint lobe, uint pixel) {
    uvec3 words = WordTriples(frame.tracing.filtered).at[lobe_index(lobe, pixel)];
    vec2 r = unpackHalf2x16(words.x), g = unpackHalf2x16(words.y), b = unpackHalf2x16(words.z);
    return Surroundings(vec3(r.x, g.x, b.x), vec3(r.y, g.y, b.y));
}

#endif
