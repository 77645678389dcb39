#version 460
// Adds push.count rays to the push.index that each pixel has. A ray is aimed by the environment or by one of the pixel's
// lobes, and counts for all of them by the balance heuristic (Veach and Guibas 1995).
#include "path.glsl"
#include "sky_sampling.glsl"
#include "traced.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

const float SKY_SHARE = 0.3;
const float MIN_ALPHA = 0.002;

shared uint tile_is_shadowed;

struct Lobe {
    mat3 frame;
    vec3 view;
    vec2 alpha;
};

Lobe guide_lobe(uint normal, float roughness, vec3 to_eye) {
    mat3 basis = basis_around(unpack_normal(normal));
    vec3 view = to_eye * basis;
    return Lobe(basis, vec3(view.xy, max(view.z, 1e-3)), vec2(max(square(roughness), MIN_ALPHA)));
}

vec3 sample_lobe(Lobe lobe, vec2 u) { return lobe.frame * reflect(-lobe.view, ggx_sample(lobe.view, lobe.alpha, u)); }

// The lobe's weight for a direction, and the density with which it picks it.
vec2 weigh_lobe(Lobe lobe, vec3 direction) {
    vec3 l = direction * lobe.frame;
    return l.z > 0.0 ? vec2(ggx_reflection(lobe.view, l, lobe.alpha), ggx_density(lobe.view, l, lobe.alpha)) : vec2(0);
}

void add_ray(inout LobeMeans sums, float weight, float sky, PathEnd end) {
    sums = LobeMeans(sums.open + weight * sky * end.open, sums.unshadowed + weight * sky, sums.bounced + weight * end.bounced,
                     sums.weight + weight);
}

void keep_means(uint lobe, uint pixel, LobeMeans sums) {
    LobeMeans before = LobeMeans(vec3(0), 0.0, vec3(0), 0.0);
    if (push.index != 0) before = Means(frame.tracing.means).at[lobe_index(lobe, pixel)];
    float each = 1.0 / float(push.index + push.count), old = float(push.index) * each;
    Means(frame.tracing.means).at[lobe_index(lobe, pixel)] =
        LobeMeans(before.open * old + sums.open * each, before.unshadowed * old + sums.unshadowed * each,
                  before.bounced * old + sums.bounced * each, before.weight * old + sums.weight * each);
}

bool has_met_anything(uint pixel) {
    bool has_met = false;
    for (uint lobe = 0; lobe < frame.tracing.lobe_count; lobe++) {
        LobeMeans means = Means(frame.tracing.means).at[lobe_index(lobe, pixel)];
        has_met = has_met || min3(means.open) < 0.9999 * means.unshadowed || max3(means.bounced) > 0.0;
    }
    return has_met;
}

void trace_pixel(uvec2 pixel, Guide guide) {
    vec3 face_normal = unpack_normal(guide.face_normal), to_eye = direction_to_eye(guide.position);
    vec2 roughness = unpackUnorm2x16(guide.roughness);
    Lobe specular = guide_lobe(guide.normal, roughness.x, to_eye), clearcoat = guide_lobe(guide.clearcoat_normal, roughness.y, to_eye);
    vec3 shares = unpackUnorm4x8(guide.shares).xyz;
    shares *= (1.0 - SKY_SHARE) / (shares.x + shares.y + shares.z);
    // A position that was rebuilt from a pixel is less exact than one that a ray found.
    vec3 origin = lift(guide.position, face_normal) + face_normal * (0.02 * pixel_footprint(view_distance(guide.position)));

    // Roberts's sequence in three dimensions, shifted by its two-dimensional sibling from pixel to pixel.
    const uvec3 STEP = uvec3(3518319155u, 2882110345u, 2360945575u);
    uvec3 shift = pixel.x * uvec3(3242174889u, 2654435769u, 1779033704u) + pixel.y * uvec3(2447445414u, 1013904243u, 3144134277u);
    LobeMeans sums[3];
    sums[0] = sums[1] = sums[2] = LobeMeans(vec3(0), 0.0, vec3(0), 0.0);
    for (uint ray = push.index; ray < push.index + push.count; ray++) {
        random_state = pixel_index(pixel) * 2654435769u ^ ray * 2246822519u;
        random();
        vec3 u = vec3((shift + ray * STEP) >> 8) * (1.0 / 16777216.0);
        vec3 direction;
        if (u.x < SKY_SHARE)
            direction = sky_sample(u.yz, vec2(random(), random()));
        else if (u.x < SKY_SHARE + shares.x)
            direction = specular.frame * cosine_sample(u.yz);
        else if (u.x < SKY_SHARE + shares.x + shares.y)
            direction = sample_lobe(specular, u.yz);
        else
            direction = sample_lobe(clearcoat, u.yz);

        float cosine = max(dot(direction, specular.frame[2]), 0.0) / PI, sky = sky_density(direction);
        vec2 base = weigh_lobe(specular, direction), coat = shares.z > 0.0 ? weigh_lobe(clearcoat, direction) : vec2(0);
        vec3 weights = vec3(cosine, base.x, coat.x) / max(SKY_SHARE * sky + dot(shares, vec3(cosine, base.y, coat.y)), 1e-12);
        // Shading normals let a lobe dip under the triangle, where nothing can be learnt.
        if (max3(weights) <= 0.0 || dot(direction, face_normal) <= 0.0) continue;

        PathEnd end = follow_path(origin, direction, guide_kind(guide) == GUIDE_GROUND);
        end.bounced = storable(end.bounced);
        for (uint lobe = 0; lobe < 3; lobe++) add_ray(sums[lobe], weights[lobe], sky + 1e-6, end);
    }
    keep_means(TRACED_DIFFUSE, pixel_index(pixel), sums[TRACED_DIFFUSE]);
    keep_means(TRACED_SPECULAR, pixel_index(pixel), sums[TRACED_SPECULAR]);
    if (frame.tracing.lobe_count > TRACED_CLEARCOAT) keep_means(TRACED_CLEARCOAT, pixel_index(pixel), sums[TRACED_CLEARCOAT]);
}

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    Guide guide;
    guide.shares = GUIDE_NOTHING << 24;
    if (is_in_picture(pixel)) guide = Guides(frame.tracing.guides).at[pixel_index(pixel)];
    bool has_rays = guide_kind(guide) != GUIDE_NOTHING;

    if (gl_LocalInvocationIndex == 0) tile_is_shadowed = uint(push.index < SCOUT_RAYS);
    barrier();
    if (has_rays && push.index >= SCOUT_RAYS && has_met_anything(pixel_index(pixel))) atomicOr(tile_is_shadowed, 1);
    barrier();
    if (has_rays && tile_is_shadowed != 0) trace_pixel(pixel, guide);
}
