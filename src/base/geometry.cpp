#include "base/geometry.h"

namespace vt {

// Arvo, "Transforming Axis-Aligned Bounding Boxes" (Graphics Gems, 1990).
Aabb aabb_transform(const Mat4& m, const Aabb& box) {
    if (aabb_is_empty(box)) return AABB_EMPTY;
    f32x4 low = to_f32x4(m.columns[3]), high = low;
    auto add_axis = [&](const Vec4& axis, f32 from, f32 to) {
        const f32x4 a = to_f32x4(axis) * from, b = to_f32x4(axis) * to;
        low = low + f32x4_min(a, b);
        high = high + f32x4_max(a, b);
    };
    add_axis(m.columns[0], box.min.x, box.max.x);
    add_axis(m.columns[1], box.min.y, box.max.y);
    add_axis(m.columns[2], box.min.z, box.max.z);
    return {to_vec3(to_vec4(low)), to_vec3(to_vec4(high))};
}

static f32 nearest_parameter(const Line& line, Vec3 point) {
    const f32 squared = dot(line.direction, line.direction);
    return squared > 0 ? dot(point - line.origin, line.direction) / squared : 0;
}

Vec3 line_closest_point(const Line& line, Vec3 point) { return line_at(line, nearest_parameter(line, point)); }

bool line_closest_to_line(const Line& a, const Line& b, f32* t_a, f32* t_b) {
    const DVec3 u = to_dvec3(a.direction), v = to_dvec3(b.direction);
    const DVec3 between = to_dvec3(b.origin) - to_dvec3(a.origin);
    const DVec3 normal = cross(u, v);
    const f64 squared = dot(normal, normal);
    // An angle that rounding to float could have made counts as none.
    if (!(squared > 1e-13 * dot(u, u) * dot(v, v))) {
        *t_a = 0;
        *t_b = nearest_parameter(b, a.origin);
        return false;
    }
    *t_a = f32(dot(cross(between, v), normal) / squared);
    *t_b = f32(dot(cross(between, u), normal) / squared);
    return true;
}

bool line_intersect_plane(const Line& line, const Plane& plane, f32* t) {
    *t = -plane_distance(plane, line.origin) / dot(plane.normal, line.direction);
    return isfinite(*t);
}

bool ray_intersect_plane(const Line& ray, const Plane& plane, f32* t) {
    return line_intersect_plane(ray, plane, t) && *t >= 0;
}

// Kay and Kajiya's slabs, from "Ray Tracing Complex Scenes" (1986).
bool ray_intersect_aabb(const Line& ray, const Aabb& box, f32* t_enter, f32* t_exit) {
    if (aabb_is_empty(box)) return false;
    *t_enter = 0;
    *t_exit = FLT_MAX;
    for (u32 axis = 0; axis < 3; axis++) {
        const f32 low = box.min[axis] - ray.origin[axis], high = box.max[axis] - ray.origin[axis];
        const f32 speed = ray.direction[axis];
        if (speed == 0) {
            if (low > 0 || high < 0) return false;
            continue;
        }
        *t_enter = max(*t_enter, min(low / speed, high / speed));
        *t_exit = min(*t_exit, max(low / speed, high / speed));
    }
    return *t_enter <= *t_exit;
}

// Moller and Trumbore, "Fast, Minimum Storage Ray/Triangle Intersection" (1997). It has no epsilon, which would tie it
// to a scale: a parallel ray gives an infinity or NaN, and those fail the comparisons.
bool ray_intersect_triangle(const Line& ray, Vec3 a, Vec3 b, Vec3 c, TriangleHit* hit) {
    const Vec3 ab = b - a, ac = c - a, from_a = ray.origin - a;
    const Vec3 p = cross(ray.direction, ac), q = cross(from_a, ab);
    const f32 determinant = dot(ab, p);
    const TriangleHit found = {dot(ac, q) / determinant, dot(from_a, p) / determinant,
                               dot(ray.direction, q) / determinant};
    if (!(found.u >= 0 && found.v >= 0 && found.u + found.v <= 1 && found.t >= 0)) return false;
    *hit = found;
    return true;
}

static Plane plane_from_coefficients(Vec4 coefficients) {
    const DVec3 normal = to_dvec3(to_vec3(coefficients));
    const f64 size = length(normal);
    if (!(size > 0)) return {{}, FLT_MAX};
    return {to_vec3(normal / size), f32(clamp(coefficients.w / size, -FLT_MAX, FLT_MAX))};
}

// Gribb and Hartmann, "Fast Extraction of Viewing Frustum Planes from the World-View-Projection Matrix" (2001).
Frustum frustum_from_matrix(const Mat4& view_projection) {
    const Mat4 rows = mat4_transpose(view_projection);
    const auto& [x, y, z, w] = rows.columns;
    const Vec4 sides[6] = {w + x, w - x, w + y, w - y, z, w - z};
    Frustum frustum;
    for (u32 i = 0; i < 6; i++) frustum.planes[i] = plane_from_coefficients(sides[i]);
    return frustum;
}

bool frustum_intersects_sphere(const Frustum& frustum, Vec3 center, f32 radius) {
    for (const Plane& plane : frustum.planes) {
        if (plane_distance(plane, center) < -radius) return false;
    }
    return true;
}

bool frustum_intersects_aabb(const Frustum& frustum, const Aabb& box) {
    if (aabb_is_empty(box)) return false;
    const Vec3 center = aabb_center(box), half_size = aabb_half_size(box);
    for (const Plane& plane : frustum.planes) {
        if (plane_distance(plane, center) < -dot(vec_abs(plane.normal), half_size)) return false;
    }
    return true;
}

} // namespace vt
