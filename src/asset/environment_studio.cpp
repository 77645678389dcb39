// The built-in environment: a grey photographer's studio. Softboxes stand all round it, with dark walls between them,
// so that a metal shows a highlight and a shade from every side. It is meant to go with a sun from the upper front
// left.
#include "asset/environment_cube.h"

namespace vt {
namespace {

// Angles are in degrees. An azimuth of 0 is +Z, the front, and 90 is +X.
struct Softbox {
    f32 azimuth, elevation;
    f32 width, height;
    f32 radiance;
};

constexpr Softbox SOFTBOXES[] = {
    {-42, 28, 40, 32, 2.9f},  // key
    {58, 12, 34, 50, 1.6f},   // fill
    {148, 20, 18, 56, 4.2f},  // rim
    {-122, 14, 20, 52, 2.9f}, // second rim
    {10, 80, 46, 38, 1.9f},   // top
    {-8, -30, 64, 24, 0.5f},  // a card that lifts the shadows in front
    {-170, -26, 48, 22, 0.4f} // and one behind
};
constexpr f32 EDGE_SOFTNESS = 0.05f; // half the width of a softbox's edge, as a tangent
constexpr f32 HOT_SPOT = 0.2f;       // how much dimmer a softbox is at the middle of a side than at its centre

constexpr f32 FLOOR_BELOW = 0.16f, FLOOR_AT_WALL = 0.36f, WALL_AT_FLOOR = 0.14f, CEILING = 0.44f;

struct Panel {
    Vec3 facing, right, up; // the last two divided by half the size
    Vec2 sharpness;
    f32 radiance;
    f32 least_cosine; // to `facing`, of any direction that sees it
};

Panel panel_make(const Softbox& box) {
    const f32 azimuth = radians(box.azimuth), elevation = radians(box.elevation);
    const Vec3 facing = {sinf(azimuth) * cosf(elevation), sinf(elevation), cosf(azimuth) * cosf(elevation)};
    const Vec3 right = {cosf(azimuth), 0, -sinf(azimuth)};
    const Vec2 half_size = {tanf(radians(box.width / 2)), tanf(radians(box.height / 2))};
    const Vec2 corner = half_size + Vec2{EDGE_SOFTNESS, EDGE_SOFTNESS};
    return {facing,
            right / half_size.x,
            cross(facing, right) / half_size.y,
            half_size / EDGE_SOFTNESS,
            box.radiance,
            1 / sqrtf(1 + dot(corner, corner))};
}

// From 0 at -1 to 1 at 1.
f32x4 smooth_edge(f32x4 x) {
    const f32x4 t = f32x4_clamp(x, f32x4_splat(-1), f32x4_splat(1));
    return f32x4_splat(0.5f) + t * (f32x4_splat(0.75f) - t * t * 0.25f);
}

f32x4 along(const CubePoint<f32x4>& d, Vec3 axis) { return d.x * axis.x + d.y * axis.y + d.z * axis.z; }

f32x4 panel_radiance(const Panel& panel, const CubePoint<f32x4>& direction) {
    const f32x4 one = f32x4_splat(1), cosine = along(direction, panel.facing);
    const f32x4 inside = f32x4_less(f32x4_splat(panel.least_cosine), cosine);
    if (f32x4_mask(inside) == 0) return f32x4_zero();
    const f32x4 x = f32x4_abs(along(direction, panel.right) / cosine),
                y = f32x4_abs(along(direction, panel.up) / cosine);
    const f32x4 cover = smooth_edge((one - x) * panel.sharpness.x) * smooth_edge((one - y) * panel.sharpness.y);
    return inside & (cover * (one - (x * x + y * y) * HOT_SPOT) * panel.radiance);
}

f32x4 room_radiance(f32x4 height) {
    const f32x4 floor = f32x4_splat(FLOOR_AT_WALL) + height * (FLOOR_AT_WALL - FLOOR_BELOW);
    const f32x4 wall = f32x4_splat(WALL_AT_FLOOR) + height * (CEILING - WALL_AT_FLOOR);
    return floor + (wall - floor) * smooth_edge(height * 8);
}

} // namespace

void light_cube_fill_studio(const LightCube& cube, Pool* pool) {
    Panel panels[count_of(SOFTBOXES)];
    for (usize i = 0; i < count_of(SOFTBOXES); i++) panels[i] = panel_make(SOFTBOXES[i]);
    const f32 texel = 2 / f32(cube.size);
    const f32x4 one = f32x4_splat(1);

    parallel_for(pool, Priority::Normal, usize(6) * cube.size, 64, [&](usize begin, usize end) {
        for (usize row = begin; row < end; row++) {
            const f32x4 t = f32x4_splat(cube_coordinate(f32(row % cube.size) + 0.5f, cube.size));
            for (u32 x = 0; x < cube.size; x += 4) {
                const f32x4 s = f32x4_splat(cube_coordinate(f32(x) + 0.5f, cube.size)) + f32x4_set(0, 1, 2, 3) * texel;
                const f32x4 scale = one / f32x4_sqrt(one + s * s + t * t);
                const CubePoint<f32x4> direction = cube_point(row / cube.size, s * scale, t * scale, scale);
                f32x4 radiance = room_radiance(direction.y);
                for (const Panel& panel : panels) radiance = radiance + panel_radiance(panel, direction);

                const f32x4 solid_angle = cube_solid_angle(scale) * (texel * texel), light = radiance * solid_angle;
                f32x4 texels[4] = {light, light, light, solid_angle};
                f32x4_transpose(&texels[0], &texels[1], &texels[2], &texels[3]);
                memcpy(cube.levels[0] + row * cube.size + x, texels, sizeof(texels));
            }
        }
    });
}

} // namespace vt
