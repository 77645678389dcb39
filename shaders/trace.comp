#version 460
// Adds a round of rays to the push.index that each pixel has, for the rows from push.count on. A ray is aimed by the
// environment or by one of the pixel's lobes, and counts for all of them by the balance heuristic (Veach and Guibas
// 1995).
#include "path.glsl"
#include "sky_sampling.glsl"
#include "traced.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

const float SKY_SHARE = 0.3;
const float MIN_ALPHA = 0.002;

shared uint tile_is_shadowed;

struct Lobe {
    mat3 basis;
    vec3 view;
    vec2 alpha;
};

Lobe guide_lobe(uint normal, float roughness, vec3 to_eye) {
    mat3 basis = basis_around(unpack_normal(normal));
    vec3 view = to_eye * basis;
    return Lobe(basis, vec3(view.xy, max(view.z, 1e-3)), vec2(max(square(roughness), MIN_ALPHA)));
}

vec3 sample_lobe(Lobe lobe, vec2 u) { return lobe.basis * reflect(-lobe.view, ggx_sample(lobe.view, lobe.alpha, u)); }

// The lobe's weight for a direction, and the density with which it picks it.
vec2 weigh_lobe(Lobe lobe, vec3 direction) {
    vec3 l = direction * lobe.basis;
    return l.z > 0.0 ? vec2(ggx_reflection(lobe.view, l, lobe.alpha), ggx_density(lobe.view, l, lobe.alpha)) : vec2(0);
}

void keep_means(uint lobe, uint pixel, LobeMeans sums) {
    float each = 1.0 / float(push.index + ROUND_RAYS);
    LobeMeans means = NO_MEANS;
    add_means(means, sums, each);
    if (push.index != 0)
        add_means(means, Means(frame.tracing.means).at[lobe_index(lobe, pixel)], float(push.index) * each);
    Means(frame.tracing.means).at[lobe_index(lobe, pixel)] = means;
}

bool has_met_anything(uint pixel) {
    bool has_met = false;
    for (uint lobe = 0; lobe < frame.tracing.lobe_count; lobe++) {
        LobeMeans means = Means(frame.tracing.means).at[lobe_index(lobe, pixel)];
        has_met = has_met || min3(means.open) < 0.9999 * means.unshadowed || max3(means.bounced) > 0.0;
    }
    return has_met;
}

struct Aim {
    Lobe specular;
    Lobe clearcoat;
    vec3 shares; // of the rays, for each lobe
};

// Roberts's sequence in three dimensions, shifted by its two-dimensional sibling from pixel to pixel.
vec3 aim_ray(Aim aim, uvec2 pixel, uint ray) {
    const uvec3 STEP = uvec3(3518319155u, 2882110345u, 2360945575u);
    uvec3 shift =
        pixel.x * uvec3(3242174889u, 2654435769u, 1779033704u) + pixel.y * uvec3(2447445414u, 1013904243u, 3144134277u);
    vec3 u = vec3((shift + ray * STEP) >> 8) * (1.0 / 16777216.0);
    if (u.x < SKY_SHARE) return sky_sample(u.yz, vec2(random(), random()));
    if (u.x < SKY_SHARE + aim.shares.x) return aim.specular.basis * cosine_sample(u.yz);
    return sample_lobe(u.x < 1.0 - aim.shares.z ? aim.specular : aim.clearcoat, u.yz);
}

vec3 weigh_ray(Aim aim, vec3 direction, float sky) {
    float cosine = max(dot(direction, aim.specular.basis[2]), 0.0) / PI;
    vec2 base = weigh_lobe(aim.specular, direction),
         coat = aim.shares.z > 0.0 ? weigh_lobe(aim.clearcoat, direction) : vec2(0);
    return vec3(cosine, base.x, coat.x) / max(SKY_SHARE * sky + dot(aim.shares, vec3(cosine, base.y, coat.y)), 1e-12);
}

void trace_pixel(uvec2 pixel, Guide guide) {
    vec3 face_normal = unpack_normal(guide.face_normal), to_eye = direction_to_eye(guide.position);
    vec2 roughness = unpackUnorm2x16(guide.roughness);
    vec3 shares = unpackUnorm4x8(guide.shares).xyz;
    Aim aim =
        Aim(guide_lobe(guide.normal, roughness.x, to_eye), guide_lobe(guide.clearcoat_normal, roughness.y, to_eye),
            shares * ((1.0 - SKY_SHARE) / (shares.x + shares.y + shares.z)));
    // A position that was rebuilt from a pixel is less exact than one that a ray found.
    vec3 origin =
        lift(guide.position, face_normal) + face_normal * (0.02 * pixel_footprint(view_distance(guide.position)));

    LobeMeans diffuse = NO_MEANS, specular = NO_MEANS, clearcoat = NO_MEANS;
    Path path = start_path(origin, face_normal, false);
    path.steps_left = 0;
    vec3 weights = vec3(0);
    vec2 sky = vec2(0);
    for (uint ray = push.index; ray < push.index + ROUND_RAYS;) {
        if (is_finished(path)) {
            random_state = pixel_index(pixel) * 2654435769u ^ ray * 2246822519u;
            random();
            path = start_path(origin, aim_ray(aim, pixel, ray), guide_kind(guide) == GUIDE_GROUND);
            sky = sky_density_and_brightness(path.direction) + 1e-6;
            // Shading normals let a lobe dip under the triangle, where nothing can be learnt.
            weights = dot(path.direction, face_normal) > 0.0 ? weigh_ray(aim, path.direction, sky.x) : vec3(0);
            if (max3(weights) <= 0.0) path.steps_left = 0;
        }
        if (!is_finished(path)) advance_path(path);
        if (!is_finished(path)) continue;
        LobeMeans found = LobeMeans(sky.y * path.open, sky.y, storable(path.bounced), 1.0);
        add_means(diffuse, found, weights.x);
        add_means(specular, found, weights.y);
        add_means(clearcoat, found, weights.z);
        ray++;
    }
    keep_means(TRACED_DIFFUSE, pixel_index(pixel), diffuse);
    keep_means(TRACED_SPECULAR, pixel_index(pixel), specular);
    if (frame.tracing.lobe_count > TRACED_CLEARCOAT) keep_means(TRACED_CLEARCOAT, pixel_index(pixel), clearcoat);
}

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy + uvec2(0, push.count);
    Guide guide;
    guide.shares = GUIDE_NOTHING << 24;
    if (is_in_picture(pixel)) guide = Guides(frame.tracing.guides).at[pixel_index(pixel)];
    bool has_rays = guide_kind(guide) != GUIDE_NOTHING;

    if (gl_LocalInvocationIndex == 0) tile_is_shadowed = uint(push.index == 0);
    barrier();
    if (has_rays && push.index != 0 && has_met_anything(pixel_index(pixel))) atomicOr(tile_is_shadowed, 1);
    barrier();
    if (has_rays && tile_is_shadowed != 0) trace_pixel(pixel, guide);
}
