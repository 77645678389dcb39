// The working form of an environment, a cube of floats, and the steps that fill and filter it. Private to environment*.
#pragma once

#include "asset/environment.h"

namespace vt {

struct HdrImage;

inline constexpr u32 CUBE_MAX_SIZE = 1024;
inline constexpr u32 CUBE_MAX_LEVELS = floor_log2(CUBE_MAX_SIZE) + 1;

// A texel holds radiance times solid angle in rgb and the solid angle in w. So a mip is a plain sum, and keeps energy.
struct LightCube {
    u32 size;
    u32 level_count;
    Vec4* levels[CUBE_MAX_LEVELS];
};

struct HalfTexel {
    u16 channels[4];
};

// The point of a face at s (rightwards) and t (downwards), both in [-1, 1]. T is f32 or f32x4.
template <typename T>
struct CubePoint {
    T x, y, z;
};

template <typename T>
VT_INLINE CubePoint<T> cube_point(usize face, T s, T t, T one) {
    switch (face) {
    case 0: return {one, -t, -s};
    case 1: return {-one, -t, s};
    case 2: return {s, one, t};
    case 3: return {s, -one, -t};
    case 4: return {s, -t, one};
    default: return {-s, -t, -one};
    }
}

// From a position counted in texels, where centres are at halves, to [-1, 1].
inline f32 cube_coordinate(f32 position, u32 size) { return position * (2 / f32(size)) - 1; }

inline Vec3 cube_direction(usize face, f32 x, f32 y, u32 size) {
    const CubePoint<f32> point = cube_point(face, cube_coordinate(x, size), cube_coordinate(y, size), 1.0f);
    return normalize(Vec3{point.x, point.y, point.z});
}

// The solid angle of a unit of a face's area, from the inverse of its distance to the centre.
VT_INLINE f32x4 cube_solid_angle(f32x4 inverse_distance) {
    return inverse_distance * inverse_distance * inverse_distance;
}

constexpr usize cube_texel_count(u32 size) { return usize(6) * size * size; }

// The mean radiance of a sum of weighted texels, with an alpha of one.
VT_INLINE HalfTexel half_texel(f32x4 sum) {
    const f32x4 mean = sum / f32x4_broadcast<3>(sum);
    const f32x4 value = f32x4_clamp(mean, f32x4_zero(), f32x4_splat(65504));
    // A normal half is the float with its exponent moved and its fraction rounded. A subnormal counts units of 2^-24.
    const i32x4 normal = i32x4_shift_right<13>(as_i32x4(value) - i32x4_splat((112 << 23) - (1 << 12)));
    const i32x4 subnormal = f32x4_round_to_i32x4(value * 0x1p24f);
    const i32x4 bits = i32x4_select(as_i32x4(f32x4_less(value, f32x4_splat(0x1p-14f))), subnormal, normal);
    const u16x8 packed = i32x4_pack_signed(bits, bits);
    return load_unaligned<HalfTexel>(&packed);
}

// `size` is a power of two from 8 to CUBE_MAX_SIZE. The texels are left unset.
[[nodiscard]] bool light_cube_create(LightCube* cube, Arena* arena, u32 size);
// Fills the mips from the first level.
void light_cube_reduce(const LightCube& cube, Pool* pool);
// Writes one level's radiance.
void light_cube_pack(const LightCube& cube, u32 level, HalfTexel* output, Pool* pool);

// These two fill the first level. A panorama's radiance is multiplied by `factor`, and must be finite and not negative.
void light_cube_fill_studio(const LightCube& cube, Pool* pool);
void light_cube_fill_panorama(const LightCube& cube, const HdrImage& image, f32 factor, Pool* pool);

// A patch of the sphere, seen from afar as a point.
struct LightPatch {
    Vec3 center;       // of its area
    Vec3 light_center; // of its light, which a sun draws to itself
};

// The levels of a cube from `first_level` on, as a quadtree on each face.
struct LightTree {
    const LightCube* cube;
    u32 first_level;
    LightPatch* patches[CUBE_MAX_LEVELS];
};

// `leaf_size` is at most the cube's.
[[nodiscard]] bool light_tree_create(LightTree* tree, Arena* arena, const LightCube& cube, u32 leaf_size, Pool* pool);

struct Lobe {
    f32 ggx_alpha; // 0 for the cosine
    // A patch counts as a point when it is this much smaller than its distance, or than the lobe's width.
    f32 opening;
};

// Writes a cube of the mean radiance under a lobe around each texel's centre. `size` is at least 8.
void light_tree_convolve(const LightTree& tree, Lobe lobe, u32 size, HalfTexel* output, Pool* pool);

} // namespace vt
