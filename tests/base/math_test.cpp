#include "base/geometry.h"

#include <gtest/gtest.h>
#include <random>

using namespace vt;

namespace {

// The reference: plain double precision, row by row, by other methods than the product's.
struct Reference {
    f64 at[4][4];
};

Reference reference_of(const Mat4& m) {
    Reference r;
    for (int i = 0; i < 16; i++) r.at[i / 4][i % 4] = m.columns[i % 4][i / 4];
    return r;
}

Reference multiply(const Reference& a, const Reference& b) {
    Reference r = {};
    for (int i = 0; i < 64; i++) r.at[i / 16][i / 4 % 4] += a.at[i / 16][i % 4] * b.at[i % 4][i / 4 % 4];
    return r;
}

Reference gauss_jordan(Reference m, f64* determinant) {
    Reference inverse = reference_of(MAT4_IDENTITY);
    *determinant = 1;
    for (int column = 0; column < 4; column++) {
        for (int row = column + 1; row < 4; row++) {
            if (fabs(m.at[row][column]) <= fabs(m.at[column][column])) continue;
            swap(m.at[row], m.at[column]);
            swap(inverse.at[row], inverse.at[column]);
            *determinant = -*determinant;
        }
        const f64 pivot = m.at[column][column];
        *determinant *= pivot;
        for (Reference* side : {&m, &inverse}) {
            for (f64& value : side->at[column]) value /= pivot;
        }
        for (int row = 0; row < 4; row++) {
            const f64 factor = row == column ? 0 : m.at[row][column];
            for (Reference* side : {&m, &inverse}) {
                for (int k = 0; k < 4; k++) side->at[row][k] -= factor * side->at[column][k];
            }
        }
    }
    return inverse;
}

// Rodrigues' formula, with a scale before and a translation after.
Reference rodrigues(Vec3 translation, Vec3 axis, f64 angle, Vec3 scale) {
    const f64 skew[3][3] = {{0, -axis.z, axis.y}, {axis.z, 0, -axis.x}, {-axis.y, axis.x, 0}};
    Reference r = reference_of(MAT4_IDENTITY);
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++)
            r.at[i][j] =
                ((i == j) * cos(angle) + skew[i][j] * sin(angle) + (1 - cos(angle)) * axis[i] * axis[j]) * scale[j];
        r.at[i][3] = translation[i];
    }
    return r;
}

f64 largest(const Reference& m) {
    f64 size = 0;
    for (int i = 0; i < 16; i++) size = max(size, fabs(m.at[i / 4][i % 4]));
    return size;
}

testing::AssertionResult near(const Mat4& actual, const Reference& expected, f64 tolerance = 2e-6) {
    for (int i = 0; i < 16; i++) {
        const f64 got = actual.columns[i % 4][i / 4], wanted = expected.at[i / 4][i % 4];
        if (!(fabs(got - wanted) <= tolerance * largest(expected)))
            return testing::AssertionFailure() << "element " << i << " is " << got << ", not " << wanted;
    }
    return testing::AssertionSuccess();
}

testing::AssertionResult near(Vec3 a, Vec3 b, f32 tolerance = 1e-5f) {
    if (fabs(a.x - b.x) <= tolerance && fabs(a.y - b.y) <= tolerance && fabs(a.z - b.z) <= tolerance)
        return testing::AssertionSuccess();
    return testing::AssertionFailure() << a.x << " " << a.y << " " << a.z << ", not " << b.x << " " << b.y << " "
                                       << b.z;
}

Vec3 apply(const Reference& m, Vec3 v, f64 w) {
    Vec3 result = {};
    for (int i = 0; i < 3; i++)
        result[i] = f32(m.at[i][0] * v.x + m.at[i][1] * v.y + m.at[i][2] * v.z + m.at[i][3] * w);
    return result;
}

struct Math : testing::Test {
    std::mt19937 random{5};

    f32 number(f32 low = -1, f32 high = 1) { return std::uniform_real_distribution<f32>(low, high)(random); }
    Vec3 vector(f32 low = -1, f32 high = 1) { return {number(low, high), number(low, high), number(low, high)}; }
    Quat rotation() { return normalize(Quat{number(), number(), number(), number()}); }
    Mat4 matrix() {
        Mat4 m;
        for (Vec4& column : m.columns) column = to_vec4(vector(), number());
        return m;
    }
};

constexpr Vec3 ONES = {1, 1, 1};

} // namespace

TEST_F(Math, Vectors) {
    static_assert(sizeof(Vec3) == 12 && sizeof(Mat4) == 64 && alignof(Mat4) == 4);
    EXPECT_TRUE((cross(Vec3{1, 2, 3}, Vec3{4, 5, 6}) == Vec3{-3, 6, -3}));
    EXPECT_EQ(dot(Vec4{1, 2, 3, 4}, Vec4{5, 6, 7, 8}), 70);
    EXPECT_EQ(length(DVec3{2, 3, 6}), 7);
    EXPECT_TRUE((lerp(Vec2{0, 8}, Vec2{4, 0}, 0.25f) == Vec2{1, 6}));
    EXPECT_TRUE((min(Vec3{1, 5, 3}, Vec3{4, 2, 6}) == Vec3{1, 2, 3}));
    for (f32 scale : {1e-35f, 1e-20f, 1.0f, 1e30f})
        EXPECT_TRUE(near(normalize(Vec3{0, 3, -4} * scale), {0, 0.6f, -0.8f}));
    for (f32 bad : {0.0f, INFINITY, NAN}) {
        EXPECT_TRUE(normalize(Vec3{bad, 0, 0}, ONES) == ONES);
        EXPECT_EQ(normalize(Quat{bad, 0, 0, 0}).w, 1);
    }
    for (Vec3 unit : {Vec3{0, 0, 1}, Vec3{0, 0, -1}, Vec3{1, 0, 0}, normalize(vector())}) {
        EXPECT_NEAR(dot(perpendicular(unit), unit), 0, 1e-6);
        EXPECT_NEAR(length(perpendicular(unit)), 1, 1e-6);
    }
}

TEST_F(Math, GeneralMatrices) {
    for (int round = 0; round < 1000; round++) {
        const Mat4 a = matrix(), b = matrix();
        const Reference exact = reference_of(a);
        const Vec3 v = vector();
        ASSERT_TRUE(near(a * b, multiply(exact, reference_of(b))));
        ASSERT_TRUE(near(transform_point(a, v), apply(exact, v, 1)));
        ASSERT_TRUE(near(transform_direction(a, v), apply(exact, v, 0)));
        for (int i = 0; i < 16; i++) ASSERT_EQ(mat4_transpose(a).columns[i / 4][i % 4], exact.at[i / 4][i % 4]);
        f64 determinant;
        const Reference inverse = gauss_jordan(exact, &determinant);
        ASSERT_NEAR(mat4_determinant(a), determinant, 1e-6);
        ASSERT_TRUE(near(mat4_inverse(a), inverse, 1e-6 / min(fabs(determinant), 1.0)));
    }
}

TEST_F(Math, AffineMatrices) {
    for (int round = 0; round < 1000; round++) {
        const Vec3 translation = vector(), axis = normalize(vector()), v = vector();
        const Vec3 scale = vector(0.5f, 2) * Vec3{1, round % 2 ? -1.0f : 1.0f, 1};
        const f32 angle = number(-7, 7);
        const Quat q = quat_from_axis_angle(axis, angle), other = rotation();
        const Reference exact = rodrigues(translation, axis, angle, scale);
        const Mat4 m = mat4_from_trs(translation, q, scale);
        const DAffine d = daffine_from_trs(to_dvec3(translation), q, scale);
        f64 determinant;
        const Reference inverse = gauss_jordan(exact, &determinant);
        ASSERT_TRUE(near(m, exact));
        ASSERT_TRUE(near(mat4_inverse_affine(m), inverse, 4e-6));
        ASSERT_TRUE(near(daffine_to_mat4(d), exact));
        ASSERT_TRUE(near(daffine_to_mat4(daffine_inverse(d)), inverse));
        ASSERT_NEAR(daffine_determinant(d), determinant, 2e-5);
        const Mat4 second = mat4_from_trs(v, other, ONES);
        ASSERT_TRUE(near(daffine_to_mat4(d * daffine_from_mat4(second)), multiply(exact, reference_of(second))));
        ASSERT_TRUE(near(quat_rotate(q, v), apply(rodrigues({}, axis, angle, ONES), v, 0)));
        ASSERT_TRUE(near(quat_rotate(q * other, v), quat_rotate(q, quat_rotate(other, v))));

        Vec3 found_translation, found_scale;
        Quat found_rotation;
        mat4_to_trs(m, &found_translation, &found_rotation, &found_scale);
        ASSERT_TRUE(near(mat4_from_trs(found_translation, found_rotation, found_scale), exact));
    }
}

TEST_F(Math, DecomposesFlattenedMatrices) {
    for (u32 kept = 0; kept < 8; kept++) {
        const Mat4 m = mat4_from_trs(vector(), rotation(), Vec3{f32(kept & 1), f32(kept & 2), f32(kept & 4)});
        Vec3 translation, scale;
        Quat q;
        mat4_to_trs(m, &translation, &q, &scale);
        EXPECT_TRUE(near(mat4_from_trs(translation, q, scale), reference_of(m))) << kept;
    }
}

TEST_F(Math, InvertsAtAnyScaleAndReportsSingularMatrices) {
    for (auto invert : {mat4_inverse, mat4_inverse_affine}) {
        bool invertible = false;
        for (f32 scale : {1e-20f, 1e-8f, 1e8f, 1e20f}) {
            const Mat4 m = mat4_from_trs(vector(), rotation(), ONES * scale);
            f64 determinant;
            EXPECT_TRUE(near(invert(m, &invertible), gauss_jordan(reference_of(m), &determinant))) << scale;
            EXPECT_TRUE(invertible);
        }
        for (f32 bad : {0.0f, NAN, INFINITY}) {
            EXPECT_TRUE(near(invert(mat4_scale({1, bad, 1}), &invertible), reference_of(MAT4_IDENTITY)));
            EXPECT_FALSE(invertible);
        }
    }
    bool invertible = true;
    daffine_inverse({}, &invertible);
    EXPECT_FALSE(invertible);
}

TEST_F(Math, DoublesKeepMillimetresOnTheEarth) {
    const DAffine quarter_turn = daffine_from_trs({}, {0, 0, 0.70710677f, 0.70710677f}, ONES);
    const DAffine placed = quarter_turn * daffine_from_trs({6378137.001, 0, 0}, QUAT_IDENTITY, ONES);
    EXPECT_TRUE(near(to_vec3(daffine_to_mat4(placed, {0, 6378137, 0}).columns[3]), {0, 0.001f, 0}, 1e-7f));
}

TEST_F(Math, SlerpTurnsEvenlyTheShortWay) {
    for (int round = 0; round < 5000; round++) {
        const Quat a = rotation();
        const Vec3 axis = normalize(vector());
        const f64 angle = round % 50 == 0 ? 0 : round % 2 ? number(0, 3.14f) : exp(number(-15, 0));
        const f32 t = round % 7 == 0 ? f32(round % 2) : number(0, 1);
        auto turned = [&](f64 by) {
            return a * Quat{f32(axis.x * sin(by / 2)), f32(axis.y * sin(by / 2)), f32(axis.z * sin(by / 2)),
                            f32(cos(by / 2))};
        };
        const Quat b = turned(round % 3 ? angle : angle + 2 * M_PI); // the same rotation, negated
        auto distance = [](Quat p, Quat q) { return length(Vec4{p.x - q.x, p.y - q.y, p.z - q.z, p.w - q.w}); };
        ASSERT_LT(distance(slerp(a, b, t), turned(angle * t)), 6e-7);
        ASSERT_LT(distance(nlerp(a, b, 0.5f), turned(angle / 2)), 6e-7);
    }
}

TEST_F(Math, LookAt) {
    const Mat4 view = mat4_look_at({5, 1, 0}, {0, 1, 0}, {0, 1, 0});
    EXPECT_TRUE(near(transform_point(view, {0, 3, -1}), {1, 2, -5}));
    const Mat4 straight_down = mat4_look_at({0, 4, 0}, {}, {0, 1, 0});
    EXPECT_TRUE(near(transform_point(straight_down, {}), {0, 0, -4}));
    EXPECT_NEAR(mat4_determinant(straight_down), 1, 1e-6);
}

TEST_F(Math, EveryHalfFloatAndEveryTie) {
    auto value_of = [](u32 half) {
        return f32(half < 0x400 ? ldexp(half, -24) : ldexp(0x400 + half % 0x400, int(half >> 10) - 25));
    };
    for (u32 half = 0; half < 0x7c00; half++) {
        const f32 value = value_of(half), tie = (value + value_of(half + 1)) / 2;
        ASSERT_EQ(half_to_f32(half), value);
        ASSERT_EQ(half_to_f32(half | 0x8000), -value);
        ASSERT_EQ(f32_to_half(-value), half | 0x8000);
        ASSERT_EQ(f32_to_half(nextafterf(tie, 0)), half);
        ASSERT_EQ(f32_to_half(tie), half + half % 2);
        ASSERT_EQ(f32_to_half(nextafterf(tie, INFINITY)), half + 1);
    }
    EXPECT_EQ(half_to_f32(0xfc00), -INFINITY);
    EXPECT_TRUE(isnan(half_to_f32(f32_to_half(NAN))));
}

TEST_F(Math, Srgb) {
    auto decode = [](f64 c) { return c <= 0.04045 ? c / 12.92 : pow((c + 0.055) / 1.055, 2.4); };
    for (int code = 0; code < 256; code++) {
        const f32 linear = f32(decode(code / 255.0)), step = f32(decode((code + 0.5) / 255));
        ASSERT_EQ(srgb8_to_linear(code), linear);
        ASSERT_NEAR(srgb_to_linear(code / 255.0f), linear, 1e-6);
        ASSERT_NEAR(linear_to_srgb(linear), code / 255.0, 1e-6);
        ASSERT_EQ(linear_to_srgb8(linear), code);
        ASSERT_EQ(linear_to_srgb8(nextafterf(step, 0)), code);
        ASSERT_EQ(linear_to_srgb8(nextafterf(step, 2)), min(code + 1, 255));
    }
    for (f32 dark : {-1.0f, NAN, -INFINITY}) EXPECT_EQ(linear_to_srgb8(dark), 0);
    EXPECT_EQ(linear_to_srgb8(INFINITY), 255);
}

TEST_F(Math, Boxes) {
    EXPECT_TRUE(aabb_is_empty(aabb_transform(matrix(), AABB_EMPTY)));
    EXPECT_TRUE(aabb_is_empty(aabb_grow(AABB_EMPTY, {NAN, 0, 0})));
    EXPECT_TRUE(aabb_is_empty(aabb_intersection({{}, ONES}, {ONES * 2, ONES * 3})));
    EXPECT_TRUE(aabb_contains({{}, ONES}, ONES));
    EXPECT_FALSE(aabb_contains({{}, ONES}, {0.5f, 2, 0.5f}));
    for (int round = 0; round < 200; round++) {
        const Aabb box = aabb_grow(aabb_grow(AABB_EMPTY, vector()), vector());
        const Mat4 m = matrix();
        Aabb expected = AABB_EMPTY;
        for (u32 i = 0; i < 8; i++) expected = aabb_grow(expected, apply(reference_of(m), aabb_corner(box, i), 1));
        ASSERT_TRUE(near(aabb_transform(m, box).min, expected.min));
        ASSERT_TRUE(near(aabb_transform(m, box).max, expected.max));
    }
}

TEST_F(Math, PlanesAndLines) {
    const Plane floor = plane_from_points({0, 0, 2}, {3, 0, 2}, {0, 3, 2});
    EXPECT_FLOAT_EQ(plane_distance(floor, {7, 7, 5}), 3);
    EXPECT_TRUE(near(plane_closest_point(floor, {7, 7, 5}), {7, 7, 2}));
    f32 t, s;
    EXPECT_TRUE(line_intersect_plane({{0, 0, 8}, {1, 0, 2}}, floor, &t));
    EXPECT_FLOAT_EQ(t, -3);
    EXPECT_FALSE(ray_intersect_plane({{0, 0, 8}, {1, 0, 2}}, floor, &t));
    EXPECT_FALSE(line_intersect_plane({{0, 0, 8}, {1, 0, 0}}, floor, &t));
    const Line x_axis = {{1, 0, 0}, {2, 0, 0}};
    EXPECT_TRUE(near(line_closest_point(x_axis, {-5, 3, 4}), {-5, 0, 0}));
    EXPECT_TRUE(line_closest_to_line(x_axis, {{4, -3, 1}, {1, 1, 0}}, &t, &s));
    EXPECT_FLOAT_EQ(t, 3);
    EXPECT_FLOAT_EQ(s, 3);
    EXPECT_FALSE(line_closest_to_line(x_axis, {{5, 1, 0}, {-1, 0, 0}}, &t, &s));
    EXPECT_FLOAT_EQ(s, 4);
}

TEST_F(Math, RaysAndBoxes) {
    const Aabb box = {{}, ONES};
    f32 enter, exit;
    EXPECT_TRUE(ray_intersect_aabb({{3, 0, 1}, {-2, 0, 0}}, box, &enter, &exit)); // along an edge
    EXPECT_EQ(enter, 1);
    EXPECT_EQ(exit, 1.5f);
    EXPECT_TRUE(ray_intersect_aabb({ONES / 2, ONES}, box, &enter, &exit));
    EXPECT_EQ(enter, 0);
    EXPECT_FALSE(ray_intersect_aabb({{3, 0, 1}, {2, 0, 0}}, box, &enter, &exit));
    EXPECT_FALSE(ray_intersect_aabb({{3, 2, 1}, {-2, 0, 0}}, box, &enter, &exit));
    EXPECT_FALSE(ray_intersect_aabb({{3, 0, 0.5f}, {-1, 1, 0}}, box, &enter, &exit));
    EXPECT_FALSE(ray_intersect_aabb({{}, ONES}, AABB_EMPTY, &enter, &exit));
}

TEST_F(Math, RaysAndTriangles) {
    TriangleHit hit;
    for (int round = 0; round < 1000; round++) {
        const f32 size = exp(number(-12, 12)), u = number(-0.5f, 1), v = number(-0.5f, 1);
        const Vec3 a = vector(-0.2f, 0.2f) * size, b = a + Vec3{1, 0.2f, 0.1f} * size,
                   c = a + Vec3{-0.1f, 1, 0.2f} * size;
        const Vec3 direction = (vector(-0.3f, 0.3f) + Vec3{0, 0, round % 2 ? 1.0f : -1.0f}) * size;
        const Vec3 origin = a + (b - a) * u + (c - a) * v - direction * 2;
        ASSERT_FALSE(ray_intersect_triangle({origin, -direction}, a, b, c, &hit));
        const bool inside = u > 0 && v > 0 && u + v < 1;
        ASSERT_EQ(ray_intersect_triangle({origin, direction}, a, b, c, &hit), inside);
        ASSERT_TRUE(!inside || near(Vec3{hit.t, hit.u, hit.v}, {2, u, v}));
    }
    EXPECT_FALSE(ray_intersect_triangle({{0, 0, 1}, {1, 0, 0}}, {}, {1, 0, 0}, {0, 1, 0}, &hit));
    EXPECT_FALSE(ray_intersect_triangle({{0, 0, 1}, {0, 0, -1}}, {}, {}, {}, &hit));
}

TEST_F(Math, Frusta) {
    // Right-angled, from 1 to 5 or to infinity. Depth is (a * z + b) / -z.
    struct Depth {
        f32 a, b, far;
    };
    for (Depth depth : {Depth{-1.25f, -1.25f, 5}, {0.25f, 1.25f, 5}, {-1, -1, INFINITY}, {0, 1, INFINITY}}) {
        const Mat4 projection = {{{1, 0, 0, 0}, {0, -1, 0, 0}, {0, 0, depth.a, -1}, {0, 0, depth.b, 0}}};
        const Mat4 camera = mat4_from_trs(vector(), rotation(), ONES);
        const Frustum frustum = frustum_from_matrix(projection * mat4_inverse_affine(camera));
        for (int round = 0; round < 2000; round++) {
            const Vec3 local = vector(-7, 7), point = transform_point(camera, local);
            const f64 ahead = -local.z;
            const f64 inside_by =
                min(min(ahead - 1, depth.far - ahead), (ahead - max(fabs(local.x), fabs(local.y))) / sqrt(2.0));
            ASSERT_TRUE(frustum_intersects_sphere(frustum, point, f32(1e-4 - inside_by)));
            ASSERT_FALSE(frustum_intersects_sphere(frustum, point, f32(-1e-4 - inside_by)));
            const Aabb box = {point, point + vector(0, 2)};
            bool all_corners_beyond_one_plane = false;
            for (const Plane& plane : frustum.planes) {
                int beyond = 0;
                for (u32 i = 0; i < 8; i++) beyond += plane_distance(plane, aabb_corner(box, i)) < 0;
                all_corners_beyond_one_plane |= beyond == 8;
            }
            ASSERT_NE(frustum_intersects_aabb(frustum, box), all_corners_beyond_one_plane);
        }
        EXPECT_EQ(frustum_contains_point(frustum, transform_point(camera, {0, 0, -1e9f})), isinf(depth.far));
        EXPECT_FALSE(frustum_intersects_aabb(frustum, AABB_EMPTY));
    }
}
