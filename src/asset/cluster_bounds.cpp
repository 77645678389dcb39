#include "asset/cluster_bounds.h"

#include "asset/packing.h"

namespace vt {
namespace {

constexpr f32 NO_CONE = 2;
// A cone any wider would hardly ever be seen wholly from behind.
constexpr f32 LEAST_COSINE = 0.05f;
// Floats give a normal to within 4e-4 radians when the cross product is this large beside the edges' squares.
constexpr f32 THINNEST_IN_FLOATS = 5e-4f;
constexpr f64 THINNEST_IN_DOUBLES = 1e-11;
constexpr f32 COSINE_MARGIN = 1e-6f;
constexpr f32 SINE_MARGIN = 1e-3f;

// One in each lane.
struct Vectors {
    f32x4 x, y, z;
};

VT_INLINE f32x4 dot(const Vectors& a, const Vectors& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

VT_INLINE Vectors vectors_from(f32x4 a, f32x4 b, f32x4 c, f32x4 d) {
    f32x4_transpose(&a, &b, &c, &d);
    return {a, b, c};
}

f32 lanes_least(f32x4 lanes) {
    const Vec4 v = to_vec4(lanes);
    return min(min(v.x, v.y), min(v.z, v.w));
}

// The unit normals of a cluster, four to a group. Those that floats cannot give are left for later.
struct Normals {
    Vectors groups[CLUSTER_SIZE / 4];
    u8 sure[CLUSTER_SIZE / 4]; // a bit for each lane
    u32 group_count;
};

// Takes the corners of four triangles into the box, and gives the lanes whose normals can be trusted.
VT_INLINE u32 four_triangles_measure(const Vec3* positions, const u32* indices, f32x4* low, f32x4* high,
                                     Vectors* normals) {
    f32x4 firsts[4], seconds[4];
#pragma GCC unroll 4
    for (usize i = 0; i < 4; i++) {
        const f32x4 a = f32x4_load(positions + indices[3 * i]), b = f32x4_load(positions + indices[3 * i + 1]),
                    c = f32x4_load(positions + indices[3 * i + 2]);
        *low = f32x4_min(*low, f32x4_min(f32x4_min(a, b), c));
        *high = f32x4_max(*high, f32x4_max(f32x4_max(a, b), c));
        firsts[i] = b - a;
        seconds[i] = c - a;
    }
    const Vectors u = vectors_from(firsts[0], firsts[1], firsts[2], firsts[3]);
    const Vectors v = vectors_from(seconds[0], seconds[1], seconds[2], seconds[3]);
    const Vectors n = {u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x};
    const f32x4 size = f32x4_sqrt(dot(n, n)), scale = f32x4_splat(1) / size;
    *normals = {n.x * scale, n.y * scale, n.z * scale};
    const f32x4 least = (dot(u, u) + dot(v, v)) * THINNEST_IN_FLOATS + f32x4_splat(1e-15f);
    return f32x4_mask(f32x4_less(least, size) & f32x4_less(size, f32x4_splat(1e15f)));
}

// `indices` holds a whole number of groups.
Aabb triangles_measure(const Vec3* positions, const u32* indices, Normals* normals) {
    f32x4 low = f32x4_splat(FLT_MAX), high = -low;
    for (usize i = 0, count = normals->group_count; i < count; i++) {
        prefetch_ahead(indices + 12 * i);
        normals->sure[i] = u8(four_triangles_measure(positions, indices + 12 * i, &low, &high, &normals->groups[i]));
    }
    return {to_vec3(to_vec4(low)), to_vec3(to_vec4(high))};
}

// Works out the rest in doubles. A triangle without area gets NaN, which the minima and maxima below pass over. Fails
// for one so thin that even doubles do not tell which way it faces.
bool normals_complete(const Vec3* positions, const u32* indices, Normals* normals) {
    for (usize group = 0; group < normals->group_count; group++)
        for (u32 lanes = normals->sure[group] ^ 0xfu; lanes; lanes &= lanes - 1) {
            const usize lane = lowest_bit(lanes);
            const u32* corners = indices + 3 * (4 * group + lane);
            const DVec3 a = to_dvec3(positions[corners[0]]);
            const DVec3 u = to_dvec3(positions[corners[1]]) - a, v = to_dvec3(positions[corners[2]]) - a;
            const DVec3 n = cross(u, v);
            const f64 size = length(n);
            if (size > 0 && size < THINNEST_IN_DOUBLES * length(u) * length(v)) return false;
            const Vec3 unit = size > 0 ? to_vec3(n / size) : vec3_splat(NAN);
            auto set = [&](f32x4* vector, f32 value) {
                Vec4 values = to_vec4(*vector);
                values[lane] = value;
                *vector = to_f32x4(values);
            };
            set(&normals->groups[group].x, unit.x);
            set(&normals->groups[group].y, unit.y);
            set(&normals->groups[group].z, unit.z);
        }
    return true;
}

Aabb normals_box(const Normals& normals) {
    const f32x4 most = f32x4_splat(FLT_MAX);
    Vectors low = {most, most, most}, high = {-most, -most, -most};
    for (usize i = 0; i < normals.group_count; i++) {
        const Vectors& n = normals.groups[i];
        low = {f32x4_min(n.x, low.x), f32x4_min(n.y, low.y), f32x4_min(n.z, low.z)};
        high = {f32x4_max(n.x, high.x), f32x4_max(n.y, high.y), f32x4_max(n.z, high.z)};
    }
    return {{lanes_least(low.x), lanes_least(low.y), lanes_least(low.z)},
            {-lanes_least(-high.x), -lanes_least(-high.y), -lanes_least(-high.z)}};
}

f32 normals_least_cosine(const Normals& normals, Vec3 axis) {
    const Vectors axes = {f32x4_splat(axis.x), f32x4_splat(axis.y), f32x4_splat(axis.z)};
    f32x4 least = f32x4_splat(1);
    for (usize i = 0; i < normals.group_count; i++) least = f32x4_min(dot(normals.groups[i], axes), least);
    return lanes_least(least);
}

// The middle of the box round the normals is near the axis of the narrowest cone, however they crowd to one side.
u32 cone_axis(const Aabb& normals) { return pack_normal(normalize(aabb_center(normals), {0, 0, 1})); }

f32 sine_from(f32 cosine) { return sqrtf(max(1 - cosine * cosine, 0.0f)); }

f32 cone_sine(f32 least_cosine) {
    return least_cosine > LEAST_COSINE ? sine_from(least_cosine - COSINE_MARGIN) + SINE_MARGIN : NO_CONE;
}

struct Cluster {
    Aabb box;
    Aabb normals; // empty when no triangle has area
    Vec3 axis;
};

ClusterBounds cluster_measure(const Vec3* positions, Slice<const u32> given, Cluster* cluster) {
    Normals normals;
    normals.group_count = div_ceil(u32(given.count), 12);
    u32 padded[3 * CLUSTER_SIZE];
    const u32* indices = given.data;
    if (given.count % 12) { // the last triangle fills the last group
        memcpy(padded, given.data, given.count * sizeof(u32));
        for (usize i = given.count; i % 12; i++) padded[i] = padded[i - 3];
        indices = padded;
    }
    *cluster = {triangles_measure(positions, indices, &normals), AABB_EMPTY};
    ClusterBounds bounds = cluster_bounds_of_box(cluster->box);
    if (!normals_complete(positions, indices, &normals)) return bounds;
    cluster->normals = normals_box(normals);
    bounds.cone_axis = cone_axis(cluster->normals);
    cluster->axis = unpack_normal(bounds.cone_axis);
    bounds.cone_sine = cone_sine(normals_least_cosine(normals, cluster->axis));
    return bounds;
}

// Of the angle from `axis` to the far side of the cluster's cone.
f32 furthest_cosine(Vec3 axis, const Cluster& cluster, f32 sine) {
    if (sine > 1) return -1;
    if (aabb_is_empty(cluster.normals)) return 1;
    const f32 cosine = dot(axis, cluster.axis);
    return cosine > 0 ? cosine * sine_from(sine) - length(cross(axis, cluster.axis)) * sine : -1;
}

} // namespace

ClusterBounds cluster_bounds_of_box(const Aabb& box) {
    const Vec3 center = aabb_center(box);
    const Vec3 half_size = max(box.max - center, center - box.min) * (1 + 2 * FLT_EPSILON);
    return {center, 0, min(half_size, vec3_splat(FLT_MAX)), NO_CONE};
}

ClusterBounds part_bounds(const Vec3* positions, Slice<const u32> indices, ClusterBounds* clusters) {
    constexpr usize STEP = 3 * usize(CLUSTER_SIZE);
    Cluster measured[PART_SIZE];
    const usize count = cluster_count(u32(indices.count));
    Aabb box = AABB_EMPTY, normals = AABB_EMPTY;
    for (usize i = 0; i < count; i++) {
        clusters[i] =
            cluster_measure(positions, indices.sub(i * STEP, min(STEP, indices.count - i * STEP)), &measured[i]);
        box = aabb_union(box, measured[i].box);
        normals = aabb_union(normals, measured[i].normals);
    }
    if (count == 1) return clusters[0];
    ClusterBounds part = cluster_bounds_of_box(box);
    part.cone_axis = cone_axis(normals);
    const Vec3 axis = unpack_normal(part.cone_axis);
    f32 least = 1;
    for (usize i = 0; i < count; i++) least = min(least, furthest_cosine(axis, measured[i], clusters[i].cone_sine));
    part.cone_sine = cone_sine(least);
    return part;
}

} // namespace vt
