// Arithmetic on Transform, the three rows that the GPU reads.
#pragma once

#include "base/geometry.h"
#include "shared/types.h"

namespace vt {

inline constexpr Transform TRANSFORM_IDENTITY = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}};

// The origin is subtracted before rounding.
inline Transform transform_from_daffine(const DAffine& m, DVec3 origin = {}) {
    const DVec3 *c = m.columns, t = c[3] - origin;
    return {{f32(c[0].x), f32(c[1].x), f32(c[2].x), f32(t.x)},
            {f32(c[0].y), f32(c[1].y), f32(c[2].y), f32(t.y)},
            {f32(c[0].z), f32(c[1].z), f32(c[2].z), f32(t.z)}};
}

inline DAffine transform_to_daffine(const Transform& t) {
    return {{{t.x.x, t.y.x, t.z.x}, {t.x.y, t.y.y, t.z.y}, {t.x.z, t.y.z, t.z.z}, {t.x.w, t.y.w, t.z.w}}};
}

VT_INLINE Mat4 transform_to_mat4(const Transform& t) { return mat4_transpose({{t.x, t.y, t.z, {0, 0, 0, 1}}}); }

inline Vec3 transform_direction(const Transform& t, Vec3 v) {
    return {dot(to_vec3(t.x), v), dot(to_vec3(t.y), v), dot(to_vec3(t.z), v)};
}

inline Vec3 transform_point(const Transform& t, Vec3 p) {
    return transform_direction(t, p) + Vec3{t.x.w, t.y.w, t.z.w};
}

VT_INLINE bool transform_is_finite(const Transform& t) {
    const f32x4 zero_or_nan = to_f32x4(t.x) * 0.0f + to_f32x4(t.y) * 0.0f + to_f32x4(t.z) * 0.0f;
    return f32x4_mask(f32x4_equal(zero_or_nan, f32x4_zero())) == 15;
}

// Whether a placement's transform is the all-zero one that shows nothing.
inline bool transform_is_hidden(const Transform& t) {
    auto zero = [](Vec4 row) { return row.x == 0 && row.y == 0 && row.z == 0; };
    return zero(t.x) && zero(t.y) && zero(t.z);
}

// Grows [*low, *high] to hold a transformed box, which must not be empty (Arvo, Graphics Gems, 1990).
VT_INLINE void transform_grow_box(const Transform& t, const Aabb& box, f32x4* low, f32x4* high) {
    const Mat4 m = transform_to_mat4(t);
    f32x4 least = to_f32x4(m.columns[3]), most = least;
    auto add_axis = [&](const Vec4& column, f32 from, f32 to) {
        const f32x4 a = to_f32x4(column) * from, b = to_f32x4(column) * to;
        least = least + f32x4_min(a, b);
        most = most + f32x4_max(a, b);
    };
    add_axis(m.columns[0], box.min.x, box.max.x);
    add_axis(m.columns[1], box.min.y, box.max.y);
    add_axis(m.columns[2], box.min.z, box.max.z);
    *low = f32x4_min(*low, least);
    *high = f32x4_max(*high, most);
}

} // namespace vt
