#include "base/math.h"

namespace vt {

Quat quat_from_axis_angle(Vec3 unit_axis, f32 angle) {
    const Vec3 axis = unit_axis * sinf(angle / 2);
    return {axis.x, axis.y, axis.z, cosf(angle / 2)};
}

// Each case is the quaternion times one of its own components, chosen not to be small (Shepperd, "Quaternion from
// Rotation Matrix", 1978).
Quat quat_from_axes(Vec3 x, Vec3 y, Vec3 z) {
    if (x.x + y.y + z.z > 0) return normalize(Quat{y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z});
    if (x.x >= y.y && x.x >= z.z) return normalize(Quat{1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y});
    if (y.y >= z.z) return normalize(Quat{x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z});
    return normalize(Quat{z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x});
}

// The square of acos(x), for x in [0, 1], by Abramowitz and Stegun's formula 4.4.46.
static f32 acos_squared(f32 x) {
    const f32 x2 = x * x;
    const f32 low = (1.5707963050f - 0.2145988016f * x) + (0.0889789874f - 0.0501743046f * x) * x2;
    const f32 high = (0.0308918810f - 0.0170881256f * x) + (0.0066700901f - 0.0012624911f * x) * x2;
    const f32 factor = low + high * (x2 * x2);
    return (1 - x) * factor * factor;
}

// sin(x) / x from the square of x, by Taylor's series, which is within a float's rounding up to a right angle.
static f32x4 sinc_from_square(f32x4 x2) {
    const f32x4 x4 = x2 * x2;
    const f32x4 low = f32x4_splat(1) - x2 * (1.0f / 6);
    const f32x4 middle = f32x4_splat(1.0f / 120) - x2 * (1.0f / 5040);
    const f32x4 high = f32x4_splat(1.0f / 362880) - x2 * (1.0f / 39916800);
    return low + (middle + high * x4) * x4;
}

// Shoemake's weight sin(t * angle) / sin(angle) is t * sinc(t * angle) / sinc(angle). Written so, it needs no special
// case for small angles, and the three sines are one polynomial.
f32x4 slerp_lanes(f32x4 from, f32x4 to, f32 t) {
    const f32x4 cosine = f32x4_sum(from * to);
    const f32x4 nearer_to = to ^ (cosine & f32x4_splat(-0.0f));
    const f32 angle_squared = acos_squared(min(f32x4_lane<0>(f32x4_abs(cosine)), 1.0f));
    const f32x4 fractions = f32x4_set(1 - t, t, 1, 1);
    const f32x4 sines = fractions * sinc_from_square(fractions * fractions * angle_squared);
    const f32x4 weights = sines / f32x4_broadcast<2>(sines);
    return from * f32x4_broadcast<0>(weights) + nearer_to * f32x4_broadcast<1>(weights);
}

void mat4_to_trs(const Mat4& m, Vec3* translation, Quat* rotation, Vec3* scale) {
    const DAffine affine = daffine_from_mat4(m);
    Vec3 axes[3];
    for (u32 i = 0; i < 3; i++) {
        const f64 sign = i == 0 && daffine_determinant(affine) < 0 ? -1 : 1;
        (*scale)[i] = f32(sign * length(affine.columns[i]));
        axes[i] = to_vec3(normalize(affine.columns[i] * sign));
    }
    // An axis that was scaled to nothing is rebuilt from the others.
    for (u32 i = 0; i < 3; i++) {
        if (axes[i] != Vec3{}) continue;
        const Vec3 next = axes[(i + 1) % 3], last = axes[(i + 2) % 3];
        const Vec3 any = next + last == Vec3{} ? Vec3{1, 0, 0} : perpendicular(normalize(next + last));
        axes[i] = normalize(cross(next, last), any);
    }
    *translation = to_vec3(m.columns[3]);
    *rotation = quat_from_axes(axes[0], axes[1], axes[2]);
}

// The determinant of what is left without one column and one row, with the sign of that place.
static f64 cofactor(const Mat4& m, u32 column, u32 row) {
    DVec3 rest[3];
    for (u32 i = 0; i < 3; i++) {
        const Vec4& kept = m.columns[i < column ? i : i + 1];
        rest[i] = {kept[row > 0 ? 0 : 1], kept[row > 1 ? 1 : 2], kept[row > 2 ? 2 : 3]};
    }
    return dot(rest[0], cross(rest[1], rest[2])) * ((column + row) % 2 ? -1 : 1);
}

static f64 determinant_in_double(const Mat4& m) {
    f64 sum = 0;
    for (u32 column = 0; column < 4; column++) sum += m.columns[column].w * cofactor(m, column, 3);
    return sum;
}

f32 mat4_determinant(const Mat4& m) { return f32(determinant_in_double(m)); }

// Cramer's rule, for the matrices whose determinant is too near the ends of a float's range.
VT_NOINLINE static Mat4 inverse_in_double(const Mat4& m, bool* invertible) {
    const f64 determinant = determinant_in_double(m);
    Mat4 inverse = {};
    bool finite = determinant != 0;
    for (u32 i = 0; i < 4 && finite; i++) {
        for (u32 j = 0; j < 4; j++) inverse.columns[i][j] = f32(cofactor(m, j, i) / determinant);
        finite = is_finite(inverse.columns[i]);
    }
    if (invertible) *invertible = finite;
    return finite ? inverse : MAT4_IDENTITY;
}

static bool safe_to_divide_by(f32x4 determinant) {
    const f32 size = f32x4_lane<0>(f32x4_abs(determinant));
    return size > 1e-25f && size < 1e25f;
}

// Products of 2x2 matrices, each held row by row in one vector. An adjugate is the inverse times the determinant.
static VT_INLINE f32x4 times(f32x4 a, f32x4 b) {
    return a * f32x4_swizzle<0, 3, 0, 3>(b) + f32x4_swizzle<1, 0, 3, 2>(a) * f32x4_swizzle<2, 1, 2, 1>(b);
}
static VT_INLINE f32x4 adjugate_times(f32x4 a, f32x4 b) {
    return f32x4_swizzle<3, 3, 0, 0>(a) * b - f32x4_swizzle<1, 1, 2, 2>(a) * f32x4_swizzle<2, 3, 0, 1>(b);
}
static VT_INLINE f32x4 times_adjugate(f32x4 a, f32x4 b) {
    return a * f32x4_swizzle<3, 0, 3, 0>(b) - f32x4_swizzle<1, 0, 3, 2>(a) * f32x4_swizzle<2, 1, 2, 1>(b);
}

// Blockwise inversion of [a b; c d], with adjugates in place of inverses so that no block need have one. Inverting
// commutes with transposing, so the columns can be treated as rows.
Mat4 mat4_inverse(const Mat4& m, bool* invertible) {
    const f32x4 r0 = to_f32x4(m.columns[0]), r1 = to_f32x4(m.columns[1]);
    const f32x4 r2 = to_f32x4(m.columns[2]), r3 = to_f32x4(m.columns[3]);
    const f32x4 a = f32x4_shuffle<0, 1, 0, 1>(r0, r1), b = f32x4_shuffle<2, 3, 2, 3>(r0, r1);
    const f32x4 c = f32x4_shuffle<0, 1, 0, 1>(r2, r3), d = f32x4_shuffle<2, 3, 2, 3>(r2, r3);
    const f32x4 dets = f32x4_shuffle<0, 2, 0, 2>(r0, r2) * f32x4_shuffle<1, 3, 1, 3>(r1, r3) -
                       f32x4_shuffle<1, 3, 1, 3>(r0, r2) * f32x4_shuffle<0, 2, 0, 2>(r1, r3);
    const f32x4 det_a = f32x4_broadcast<0>(dets), det_b = f32x4_broadcast<1>(dets);
    const f32x4 det_c = f32x4_broadcast<2>(dets), det_d = f32x4_broadcast<3>(dets);
    const f32x4 ab = adjugate_times(a, b), dc = adjugate_times(d, c);
    const f32x4 determinant = det_a * det_d + det_b * det_c - f32x4_sum(ab * f32x4_swizzle<0, 2, 1, 3>(dc));
    if (VT_UNLIKELY(!safe_to_divide_by(determinant))) return inverse_in_double(m, invertible);
    if (invertible) *invertible = true;

    // These are the adjugates of the result's blocks; the signs here and the shuffles below undo that.
    const f32x4 scale = f32x4_set(1, -1, -1, 1) / determinant;
    const f32x4 x = (det_d * a - times(b, dc)) * scale, y = (det_b * c - times_adjugate(d, ab)) * scale;
    const f32x4 z = (det_c * b - times_adjugate(a, dc)) * scale, w = (det_a * d - times(c, ab)) * scale;
    return {{to_vec4(f32x4_shuffle<3, 1, 3, 1>(x, y)), to_vec4(f32x4_shuffle<2, 0, 2, 0>(x, y)),
             to_vec4(f32x4_shuffle<3, 1, 3, 1>(z, w)), to_vec4(f32x4_shuffle<2, 0, 2, 0>(z, w))}};
}

static VT_INLINE f32x4 cross_lanes(f32x4 a, f32x4 b) {
    return f32x4_swizzle<1, 2, 0, 3>(a * f32x4_swizzle<1, 2, 0, 3>(b) - f32x4_swizzle<1, 2, 0, 3>(a) * b);
}

Mat4 mat4_inverse_affine(const Mat4& m, bool* invertible) {
    const f32x4 a = to_f32x4(m.columns[0]), b = to_f32x4(m.columns[1]), c = to_f32x4(m.columns[2]);
    f32x4 x = cross_lanes(b, c), y = cross_lanes(c, a), z = cross_lanes(a, b), zero = f32x4_zero();
    const f32x4 determinant = f32x4_sum(a * x);
    if (VT_UNLIKELY(!safe_to_divide_by(determinant))) return inverse_in_double(m, invertible);
    if (invertible) *invertible = true;

    f32x4_transpose(&x, &y, &z, &zero);
    const f32x4 scale = f32x4_splat(1) / determinant, t = to_f32x4(m.columns[3]);
    x = x * scale;
    y = y * scale;
    z = z * scale;
    const f32x4 moved = x * f32x4_broadcast<0>(t) + y * f32x4_broadcast<1>(t) + z * f32x4_broadcast<2>(t);
    return {{to_vec4(x), to_vec4(y), to_vec4(z), to_vec4(f32x4_set(0, 0, 0, 1) - moved)}};
}

Mat4 mat4_look_at(Vec3 eye, Vec3 target, Vec3 up) {
    const Vec3 z = normalize(eye - target, {0, 0, 1});
    const Vec3 side = cross(normalize(up), z);
    const Vec3 y = normalize(cross(z, dot(side, side) > 1e-12f ? side : perpendicular(z)));
    const Vec3 x = cross(y, z);
    return {
        {{x.x, y.x, z.x, 0}, {x.y, y.y, z.y, 0}, {x.z, y.z, z.z, 0}, {-dot(x, eye), -dot(y, eye), -dot(z, eye), 1}}};
}

DAffine daffine_inverse(const DAffine& m, bool* invertible) {
    const f64 determinant = daffine_determinant(m);
    const bool usable = isnormal(determinant);
    if (invertible) *invertible = usable;
    if (!usable) return DAFFINE_IDENTITY;
    const auto& [a, b, c, t] = m.columns;
    const f64 scale = 1 / determinant;
    const DVec3 x = cross(b, c) * scale, y = cross(c, a) * scale, z = cross(a, b) * scale;
    return {{{x.x, y.x, z.x}, {x.y, y.y, z.y}, {x.z, y.z, z.z}, {-dot(x, t), -dot(y, t), -dot(z, t)}}};
}

} // namespace vt
