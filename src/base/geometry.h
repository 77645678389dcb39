// Boxes, planes, lines and view frusta.
#pragma once

#include "base/math.h"

namespace vt {

struct Aabb {
    Vec3 min, max;
};

// The points where dot(normal, p) + offset is zero. The normal points to the positive side, a frustum's inside.
struct Plane {
    Vec3 normal;
    f32 offset;
};

// The points origin + t * direction. The direction need not be a unit; the ray_ functions keep to t >= 0.
struct Line {
    Vec3 origin, direction;
};

// Left, right, the two of Y, depth 0, depth 1. A plane at infinity has a zero normal and passes everything.
struct Frustum {
    Plane planes[6];
};

struct TriangleHit {
    f32 t;
    f32 u, v; // the weights of the second and third corners
};

constexpr Aabb AABB_EMPTY = {{FLT_MAX, FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX, -FLT_MAX}};

constexpr bool aabb_is_empty(const Aabb& box) {
    return !(box.min.x <= box.max.x && box.min.y <= box.max.y && box.min.z <= box.max.z);
}
// A coordinate that is NaN is ignored.
[[nodiscard]] constexpr Aabb aabb_grow(const Aabb& box, Vec3 point) {
    return {min(point, box.min), max(point, box.max)};
}
[[nodiscard]] constexpr Aabb aabb_union(const Aabb& a, const Aabb& b) { return {min(b.min, a.min), max(b.max, a.max)}; }
[[nodiscard]] constexpr Aabb aabb_intersection(const Aabb& a, const Aabb& b) {
    return {max(a.min, b.min), min(a.max, b.max)};
}
constexpr Vec3 aabb_center(const Aabb& box) { return box.min * 0.5f + box.max * 0.5f; }
constexpr Vec3 aabb_half_size(const Aabb& box) { return box.max * 0.5f - box.min * 0.5f; }
constexpr bool aabb_contains(const Aabb& box, Vec3 point) {
    return min(box.max, max(box.min, point)) == point && !aabb_is_empty(box);
}
// Bits 0, 1 and 2 of the index choose the greater X, Y and Z.
constexpr Vec3 aabb_corner(const Aabb& box, u32 index) {
    return {(index & 1 ? box.max : box.min).x, (index & 2 ? box.max : box.min).y, (index & 4 ? box.max : box.min).z};
}
// The tightest box around the affinely transformed box. Empty stays empty.
[[nodiscard]] Aabb aabb_transform(const Mat4& m, const Aabb& box);

constexpr Plane plane_from_point_normal(Vec3 point, Vec3 unit_normal) {
    return {unit_normal, -dot(unit_normal, point)};
}
// The points run anticlockwise as seen from the positive side.
inline Plane plane_from_points(Vec3 a, Vec3 b, Vec3 c) {
    return plane_from_point_normal(a, normalize(cross(b - a, c - a)));
}
constexpr f32 plane_distance(const Plane& plane, Vec3 point) { return dot(plane.normal, point) + plane.offset; }
constexpr Vec3 plane_closest_point(const Plane& plane, Vec3 point) {
    return point - plane.normal * plane_distance(plane, point);
}

constexpr Vec3 line_at(const Line& line, f32 t) { return line.origin + line.direction * t; }
Vec3 line_closest_point(const Line& line, Vec3 point);
// Where two lines come nearest. Parallel lines give false, with *t_a zero and the *t_b nearest to that.
bool line_closest_to_line(const Line& a, const Line& b, f32* t_a, f32* t_b);
bool line_intersect_plane(const Line& line, const Plane& plane, f32* t);
bool ray_intersect_plane(const Line& ray, const Plane& plane, f32* t);
// *t_enter is zero for a ray that starts inside.
bool ray_intersect_aabb(const Line& ray, const Aabb& box, f32* t_enter, f32* t_exit);
// From either side.
bool ray_intersect_triangle(const Line& ray, Vec3 a, Vec3 b, Vec3 c, TriangleHit* hit);

// For Vulkan's clip space, where depth runs from 0 to 1 in either direction and may reach to infinity.
Frustum frustum_from_matrix(const Mat4& view_projection);
// These two are conservative: never false for what is inside, sometimes true for what is just beyond an edge.
bool frustum_intersects_sphere(const Frustum& frustum, Vec3 center, f32 radius);
bool frustum_intersects_aabb(const Frustum& frustum, const Aabb& box);
inline bool frustum_contains_point(const Frustum& frustum, Vec3 point) {
    return frustum_intersects_sphere(frustum, point, 0);
}

} // namespace vt
