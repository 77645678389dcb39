// Vectors, quaternions and matrices. Space is right-handed, vectors are columns, and `a * b` applies b first.
// No type needs more alignment than its numbers do, so all of them can lie in files and in GPU buffers.
#pragma once

#include "base/simd.h"

#include <float.h>
#include <math.h>

namespace vt {

constexpr f32 PI = 3.14159265358979323846f;

struct Vec2 {
    f32 x, y;
};

struct Vec3 {
    f32 x, y, z;

    constexpr f32& operator[](usize axis) { return axis == 0 ? x : axis == 1 ? y : z; }
    constexpr f32 operator[](usize axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
};

struct Vec4 {
    f32 x, y, z, w;

    constexpr f32& operator[](usize axis) { return axis == 0 ? x : axis == 1 ? y : axis == 2 ? z : w; }
    constexpr f32 operator[](usize axis) const { return axis == 0 ? x : axis == 1 ? y : axis == 2 ? z : w; }
};

struct Quat {
    f32 x, y, z, w;
};

struct Mat4 {
    Vec4 columns[4];
};

struct DVec3 {
    f64 x, y, z;
};

// The top three rows of an affine matrix, in double precision: three axes, then the translation.
struct DAffine {
    DVec3 columns[4];
};

constexpr Quat QUAT_IDENTITY = {0, 0, 0, 1};
constexpr Mat4 MAT4_IDENTITY = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};
constexpr DAffine DAFFINE_IDENTITY = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}}};

// Numbers

constexpr f32 radians(f32 angle) { return angle * (PI / 180); }
constexpr f32 degrees(f32 angle) { return angle * (180 / PI); }
constexpr f32 saturate(f32 value) { return clamp(value, 0, 1); }
constexpr f32 lerp(f32 a, f32 b, f32 t) { return a + (b - a) * t; }

// IEEE binary16. Rounds to the nearest, ties to even; from 65520 up that is infinity.
u16 f32_to_half(f32 value);
f32 half_to_f32(u16 half);

f32 srgb_to_linear(f32 encoded);
f32 linear_to_srgb(f32 linear);
struct Srgb8Table {
    f32 values[256];

    constexpr operator const f32*() const { return values; }
};
extern const Srgb8Table SRGB8_TO_LINEAR;
inline f32 srgb8_to_linear(u8 encoded) { return SRGB8_TO_LINEAR[encoded]; }
// Correctly rounded, by table. Clamps, and gives 0 for NaN.
u8 linear_to_srgb8(f32 linear);

// Vec2

constexpr Vec2 operator+(Vec2 a, Vec2 b) { return {a.x + b.x, a.y + b.y}; }
constexpr Vec2 operator-(Vec2 a, Vec2 b) { return {a.x - b.x, a.y - b.y}; }
constexpr Vec2 operator*(Vec2 a, Vec2 b) { return {a.x * b.x, a.y * b.y}; }
constexpr Vec2 operator/(Vec2 a, Vec2 b) { return {a.x / b.x, a.y / b.y}; }
constexpr Vec2 operator-(Vec2 a) { return {-a.x, -a.y}; }
constexpr Vec2 operator*(Vec2 a, f32 s) { return {a.x * s, a.y * s}; }
constexpr Vec2 operator*(f32 s, Vec2 a) { return a * s; }
constexpr Vec2 operator/(Vec2 a, f32 s) { return {a.x / s, a.y / s}; }
constexpr Vec2& operator+=(Vec2& a, Vec2 b) { return a = a + b; }
constexpr Vec2& operator-=(Vec2& a, Vec2 b) { return a = a - b; }
constexpr Vec2& operator*=(Vec2& a, f32 s) { return a = a * s; }
constexpr bool operator==(Vec2 a, Vec2 b) { return a.x == b.x && a.y == b.y; }
constexpr Vec2 min(Vec2 a, Vec2 b) { return {min(a.x, b.x), min(a.y, b.y)}; }
constexpr Vec2 max(Vec2 a, Vec2 b) { return {max(a.x, b.x), max(a.y, b.y)}; }
constexpr Vec2 lerp(Vec2 a, Vec2 b, f32 t) { return a + (b - a) * t; }
constexpr f32 dot(Vec2 a, Vec2 b) { return a.x * b.x + a.y * b.y; }
inline f32 length(Vec2 a) { return sqrtf(dot(a, a)); }
inline bool is_finite(Vec2 a) { return isfinite(a.x) && isfinite(a.y); }

// Vec3

constexpr Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
constexpr Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
constexpr Vec3 operator*(Vec3 a, Vec3 b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
constexpr Vec3 operator/(Vec3 a, Vec3 b) { return {a.x / b.x, a.y / b.y, a.z / b.z}; }
constexpr Vec3 operator-(Vec3 a) { return {-a.x, -a.y, -a.z}; }
constexpr Vec3 operator*(Vec3 a, f32 s) { return {a.x * s, a.y * s, a.z * s}; }
constexpr Vec3 operator*(f32 s, Vec3 a) { return a * s; }
constexpr Vec3 operator/(Vec3 a, f32 s) { return {a.x / s, a.y / s, a.z / s}; }
constexpr Vec3& operator+=(Vec3& a, Vec3 b) { return a = a + b; }
constexpr Vec3& operator-=(Vec3& a, Vec3 b) { return a = a - b; }
constexpr Vec3& operator*=(Vec3& a, f32 s) { return a = a * s; }
constexpr bool operator==(Vec3 a, Vec3 b) { return a.x == b.x && a.y == b.y && a.z == b.z; }
constexpr Vec3 min(Vec3 a, Vec3 b) { return {min(a.x, b.x), min(a.y, b.y), min(a.z, b.z)}; }
constexpr Vec3 max(Vec3 a, Vec3 b) { return {max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)}; }
constexpr Vec3 lerp(Vec3 a, Vec3 b, f32 t) { return a + (b - a) * t; }
constexpr f32 dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline f32 length(Vec3 a) { return sqrtf(dot(a, a)); }
constexpr Vec3 cross(Vec3 a, Vec3 b) { return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }
inline Vec3 vec_abs(Vec3 a) { return {fabsf(a.x), fabsf(a.y), fabsf(a.z)}; }
constexpr f32 max_component(Vec3 a) { return max(max(a.x, a.y), a.z); }
constexpr f32 min_component(Vec3 a) { return min(min(a.x, a.y), a.z); }
inline bool is_finite(Vec3 a) { return isfinite(a.x) && isfinite(a.y) && isfinite(a.z); }

// Vec4

constexpr Vec4 operator+(Vec4 a, Vec4 b) { return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w}; }
constexpr Vec4 operator-(Vec4 a, Vec4 b) { return {a.x - b.x, a.y - b.y, a.z - b.z, a.w - b.w}; }
constexpr Vec4 operator*(Vec4 a, Vec4 b) { return {a.x * b.x, a.y * b.y, a.z * b.z, a.w * b.w}; }
constexpr Vec4 operator/(Vec4 a, Vec4 b) { return {a.x / b.x, a.y / b.y, a.z / b.z, a.w / b.w}; }
constexpr Vec4 operator-(Vec4 a) { return {-a.x, -a.y, -a.z, -a.w}; }
constexpr Vec4 operator*(Vec4 a, f32 s) { return {a.x * s, a.y * s, a.z * s, a.w * s}; }
constexpr Vec4 operator*(f32 s, Vec4 a) { return a * s; }
constexpr Vec4 operator/(Vec4 a, f32 s) { return {a.x / s, a.y / s, a.z / s, a.w / s}; }
constexpr Vec4& operator+=(Vec4& a, Vec4 b) { return a = a + b; }
constexpr Vec4& operator-=(Vec4& a, Vec4 b) { return a = a - b; }
constexpr Vec4& operator*=(Vec4& a, f32 s) { return a = a * s; }
constexpr bool operator==(Vec4 a, Vec4 b) { return a.x == b.x && a.y == b.y && a.z == b.z && a.w == b.w; }
constexpr Vec4 min(Vec4 a, Vec4 b) { return {min(a.x, b.x), min(a.y, b.y), min(a.z, b.z), min(a.w, b.w)}; }
constexpr Vec4 max(Vec4 a, Vec4 b) { return {max(a.x, b.x), max(a.y, b.y), max(a.z, b.z), max(a.w, b.w)}; }
constexpr Vec4 lerp(Vec4 a, Vec4 b, f32 t) { return a + (b - a) * t; }
constexpr f32 dot(Vec4 a, Vec4 b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }
inline f32 length(Vec4 a) { return sqrtf(dot(a, a)); }
inline bool is_finite(Vec4 a) { return isfinite(a.x) && isfinite(a.y) && isfinite(a.z) && isfinite(a.w); }

// DVec3

constexpr DVec3 operator+(DVec3 a, DVec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
constexpr DVec3 operator-(DVec3 a, DVec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
constexpr DVec3 operator-(DVec3 a) { return {-a.x, -a.y, -a.z}; }
constexpr DVec3 operator*(DVec3 a, f64 s) { return {a.x * s, a.y * s, a.z * s}; }
constexpr DVec3 operator*(f64 s, DVec3 a) { return a * s; }
constexpr DVec3 operator/(DVec3 a, f64 s) { return {a.x / s, a.y / s, a.z / s}; }
constexpr DVec3& operator+=(DVec3& a, DVec3 b) { return a = a + b; }
constexpr DVec3& operator-=(DVec3& a, DVec3 b) { return a = a - b; }
constexpr DVec3& operator*=(DVec3& a, f64 s) { return a = a * s; }
constexpr bool operator==(DVec3 a, DVec3 b) { return a.x == b.x && a.y == b.y && a.z == b.z; }
constexpr DVec3 min(DVec3 a, DVec3 b) { return {min(a.x, b.x), min(a.y, b.y), min(a.z, b.z)}; }
constexpr DVec3 max(DVec3 a, DVec3 b) { return {max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)}; }
constexpr DVec3 lerp(DVec3 a, DVec3 b, f64 t) { return a + (b - a) * t; }
constexpr f64 dot(DVec3 a, DVec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline f64 length(DVec3 a) { return sqrt(dot(a, a)); }
constexpr DVec3 cross(DVec3 a, DVec3 b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
inline DVec3 vec_abs(DVec3 a) { return {fabs(a.x), fabs(a.y), fabs(a.z)}; }
constexpr f64 max_component(DVec3 a) { return max(max(a.x, a.y), a.z); }
constexpr f64 min_component(DVec3 a) { return min(min(a.x, a.y), a.z); }
inline bool is_finite(DVec3 a) { return isfinite(a.x) && isfinite(a.y) && isfinite(a.z); }

// Conversions

constexpr Vec3 vec3_splat(f32 value) { return {value, value, value}; }
constexpr Vec3 to_vec3(Vec4 a) { return {a.x, a.y, a.z}; }
constexpr Vec3 to_vec3(DVec3 a) { return {f32(a.x), f32(a.y), f32(a.z)}; }
constexpr Vec4 to_vec4(Vec3 a, f32 w) { return {a.x, a.y, a.z, w}; }
constexpr DVec3 to_dvec3(Vec3 a) { return {a.x, a.y, a.z}; }
VT_INLINE f32x4 to_f32x4(const Vec4& a) { return bit_cast<f32x4>(a); }
VT_INLINE f32x4 to_f32x4(const Quat& q) { return bit_cast<f32x4>(q); }
VT_INLINE Vec4 to_vec4(f32x4 a) { return bit_cast<Vec4>(a); }
VT_INLINE Quat to_quat(f32x4 a) { return bit_cast<Quat>(a); }

// Unit vectors. One that is zero or not finite has no direction, and gives the fallback.

inline DVec3 normalize(DVec3 a, DVec3 fallback = {}) {
    const f64 size = length(a);
    return size > 0 && size <= DBL_MAX ? a / size : fallback;
}

inline Vec3 normalize(Vec3 a, Vec3 fallback = {}) {
    const f32 squared = dot(a, a);
    if (VT_LIKELY(squared > 1e-30f && squared < 1e30f)) return a * (1 / sqrtf(squared));
    return to_vec3(normalize(to_dvec3(a), to_dvec3(fallback))); // the square does not fit a float
}

inline Vec2 normalize(Vec2 a, Vec2 fallback = {}) {
    const Vec3 unit = normalize(Vec3{a.x, a.y, 0}, Vec3{fallback.x, fallback.y, 0});
    return {unit.x, unit.y};
}

// Some unit vector at right angles to a unit vector (Duff et al., "Building an Orthonormal Basis, Revisited", 2017).
inline Vec3 perpendicular(Vec3 unit) {
    const f32 sign = copysignf(1, unit.z);
    const f32 k = -1 / (sign + unit.z);
    return {1 + sign * unit.x * unit.x * k, sign * unit.x * unit.y * k, -sign * unit.x};
}

// Quat

constexpr f32 dot(Quat a, Quat b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }

VT_INLINE Quat operator*(const Quat& first, const Quat& second) {
    const f32x4 a = to_f32x4(first), b = to_f32x4(second);
    const f32x4 alike = f32x4_broadcast<3>(a) * b - f32x4_swizzle<2, 0, 1, 2>(a) * f32x4_swizzle<1, 2, 0, 2>(b);
    const f32x4 negative_in_w = f32x4_swizzle<0, 1, 2, 0>(a) * f32x4_swizzle<3, 3, 3, 0>(b) +
                                f32x4_swizzle<1, 2, 0, 1>(a) * f32x4_swizzle<2, 0, 1, 1>(b);
    return to_quat(alike + (negative_in_w ^ f32x4_set(0, 0, 0, -0.0f)));
}

// The identity when `q` is zero or not finite.
VT_INLINE Quat normalize(const Quat& q) {
    const f32x4 lanes = to_f32x4(q);
    const f32x4 squared = f32x4_sum(lanes * lanes);
    if (VT_UNLIKELY(!(f32x4_lane<0>(squared) >= FLT_MIN && f32x4_lane<0>(squared) <= FLT_MAX))) return QUAT_IDENTITY;
    return to_quat(lanes / f32x4_sqrt(squared));
}

constexpr Vec3 quat_rotate(Quat q, Vec3 v) {
    const Vec3 axis = {q.x, q.y, q.z};
    const Vec3 twice = cross(axis, v) * 2;
    return v + twice * q.w + cross(axis, twice);
}

Quat quat_from_axis_angle(Vec3 unit_axis, f32 angle);
// The rotation that takes X, Y and Z to these orthonormal, right-handed axes.
Quat quat_from_axes(Vec3 x, Vec3 y, Vec3 z);

// Both take the shorter way round, and t in [0, 1].
inline Quat nlerp(const Quat& a, const Quat& b, f32 t) {
    return normalize(to_quat(to_f32x4(a) * (1 - t) + to_f32x4(b) * (dot(a, b) < 0 ? -t : t)));
}
// A Quat would be passed in two registers, and joining them through memory costs more than the slerp does.
f32x4 slerp_lanes(f32x4 from, f32x4 to, f32 t);
VT_INLINE Quat slerp(const Quat& a, const Quat& b, f32 t) { return to_quat(slerp_lanes(to_f32x4(a), to_f32x4(b), t)); }

// Mat4

VT_INLINE f32x4 mat4_transform(const Mat4& m, f32x4 v) {
    return (to_f32x4(m.columns[0]) * f32x4_broadcast<0>(v) + to_f32x4(m.columns[1]) * f32x4_broadcast<1>(v)) +
           (to_f32x4(m.columns[2]) * f32x4_broadcast<2>(v) + to_f32x4(m.columns[3]) * f32x4_broadcast<3>(v));
}

VT_INLINE Vec4 operator*(const Mat4& m, const Vec4& v) { return to_vec4(mat4_transform(m, to_f32x4(v))); }
VT_INLINE Mat4 operator*(const Mat4& a, const Mat4& b) {
    return {{a * b.columns[0], a * b.columns[1], a * b.columns[2], a * b.columns[3]}};
}

VT_INLINE Vec3 transform_direction(const Mat4& m, Vec3 v) {
    return to_vec3(to_vec4(to_f32x4(m.columns[0]) * v.x + to_f32x4(m.columns[1]) * v.y + to_f32x4(m.columns[2]) * v.z));
}

// Ignores the bottom row; project_point divides by w.
VT_INLINE Vec3 transform_point(const Mat4& m, Vec3 p) {
    return to_vec3(to_vec4((to_f32x4(m.columns[0]) * p.x + to_f32x4(m.columns[1]) * p.y) +
                           (to_f32x4(m.columns[2]) * p.z + to_f32x4(m.columns[3]))));
}

inline Vec3 project_point(const Mat4& m, Vec3 p) {
    const Vec4 clip = m * to_vec4(p, 1);
    return to_vec3(clip) / clip.w;
}

inline Mat4 mat4_transpose(const Mat4& m) {
    f32x4 a = to_f32x4(m.columns[0]), b = to_f32x4(m.columns[1]), c = to_f32x4(m.columns[2]),
          d = to_f32x4(m.columns[3]);
    f32x4_transpose(&a, &b, &c, &d);
    return {{to_vec4(a), to_vec4(b), to_vec4(c), to_vec4(d)}};
}

constexpr Mat4 mat4_scale(Vec3 s) { return {{{s.x, 0, 0, 0}, {0, s.y, 0, 0}, {0, 0, s.z, 0}, {0, 0, 0, 1}}}; }

// Scales, then rotates by a unit quaternion, then translates.
inline Mat4 mat4_from_trs(Vec3 translation, Quat q, Vec3 scale) {
    const f32 x2 = q.x + q.x, y2 = q.y + q.y, z2 = q.z + q.z;
    const f32 xx = q.x * x2, yy = q.y * y2, zz = q.z * z2;
    const f32 xy = q.x * y2, xz = q.x * z2, yz = q.y * z2;
    const f32 wx = q.w * x2, wy = q.w * y2, wz = q.w * z2;
    return {{to_vec4(Vec3{1 - yy - zz, xy + wz, xz - wy} * scale.x, 0),
             to_vec4(Vec3{xy - wz, 1 - xx - zz, yz + wx} * scale.y, 0),
             to_vec4(Vec3{xz + wy, yz - wx, 1 - xx - yy} * scale.z, 0), to_vec4(translation, 1)}};
}

// The reverse, for a matrix with no shear. A mirror becomes a negative scale in X.
void mat4_to_trs(const Mat4& m, Vec3* translation, Quat* rotation, Vec3* scale);

f32 mat4_determinant(const Mat4& m);
// A matrix that has no inverse gives the identity, and false in *invertible.
Mat4 mat4_inverse(const Mat4& m, bool* invertible = nullptr);
Mat4 mat4_inverse_affine(const Mat4& m, bool* invertible = nullptr);

// A view matrix: the eye looks down -Z with +Y up. Any `up` works, even one along the line of sight.
Mat4 mat4_look_at(Vec3 eye, Vec3 target, Vec3 up);

// DAffine

constexpr DVec3 transform_direction(const DAffine& m, DVec3 v) {
    return m.columns[0] * v.x + m.columns[1] * v.y + m.columns[2] * v.z;
}
constexpr DVec3 transform_point(const DAffine& m, DVec3 p) { return transform_direction(m, p) + m.columns[3]; }

VT_INLINE constexpr DAffine operator*(const DAffine& a, const DAffine& b) {
    return {{transform_direction(a, b.columns[0]), transform_direction(a, b.columns[1]),
             transform_direction(a, b.columns[2]), transform_point(a, b.columns[3])}};
}

// The quaternion is normalised on the way, in double precision: the error in a float's length would move a point on the
// Earth's surface by a metre. Zero is no rotation.
inline DAffine daffine_from_trs(DVec3 translation, Quat rotation, Vec3 scale) {
    const f64 x = rotation.x, y = rotation.y, z = rotation.z, w = rotation.w;
    const f64 squared = x * x + y * y + z * z + w * w;
    const f64 k = squared > 0 ? 2 / squared : 0;
    const f64 xx = x * x * k, yy = y * y * k, zz = z * z * k;
    const f64 xy = x * y * k, xz = x * z * k, yz = y * z * k;
    const f64 wx = w * x * k, wy = w * y * k, wz = w * z * k;
    return {{DVec3{1 - yy - zz, xy + wz, xz - wy} * scale.x, DVec3{xy - wz, 1 - xx - zz, yz + wx} * scale.y,
             DVec3{xz + wy, yz - wx, 1 - xx - yy} * scale.z, translation}};
}

constexpr DAffine daffine_from_mat4(const Mat4& m) {
    return {{to_dvec3(to_vec3(m.columns[0])), to_dvec3(to_vec3(m.columns[1])), to_dvec3(to_vec3(m.columns[2])),
             to_dvec3(to_vec3(m.columns[3]))}};
}

// The origin is subtracted before rounding, for rendering relative to the camera.
constexpr Mat4 daffine_to_mat4(const DAffine& m, DVec3 origin = {}) {
    return {{to_vec4(to_vec3(m.columns[0]), 0), to_vec4(to_vec3(m.columns[1]), 0), to_vec4(to_vec3(m.columns[2]), 0),
             to_vec4(to_vec3(m.columns[3] - origin), 1)}};
}

constexpr f64 daffine_determinant(const DAffine& m) { return dot(m.columns[0], cross(m.columns[1], m.columns[2])); }
// As mat4_inverse.
DAffine daffine_inverse(const DAffine& m, bool* invertible = nullptr);

} // namespace vt
