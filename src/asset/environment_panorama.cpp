// Resamples an equirectangular picture to a cube. A texel is the mean of the picture, read bilinearly, over its solid
// angle; with four samples to a pixel each way, even a one-pixel sun keeps its energy.
#include "asset/environment_cube.h"
#include "formats/image.h"

namespace vt {
namespace {

constexpr f32 SAMPLES_PER_PIXEL = 4;
constexpr u32 MAX_SAMPLES = 16; // along a texel's side

// In turns, from -0.5 to 0.5. The polynomial is Abramowitz and Stegun's 4.4.49.
VT_INLINE f32x4 atan2_turns(f32x4 y, f32x4 x) {
    const f32x4 across = f32x4_abs(x), up = f32x4_abs(y);
    const f32x4 ratio = f32x4_min(across, up) / f32x4_max(f32x4_max(across, up), f32x4_splat(FLT_MIN));
    constexpr f32 TERMS[] = {0.0028662257f,  -0.0161657367f, 0.0429096138f,
                             -0.0752896400f, 0.1065626393f,  -0.1420889944f,
                             0.1999355085f,  -0.3333314528f, 1};
    f32x4 series = f32x4_zero();
    const f32x4 squared = ratio * ratio;
    for (f32 term : TERMS) series = series * squared + f32x4_splat(term);
    f32x4 turns = series * ratio * (0.5f / PI);
    turns = f32x4_select(f32x4_less(across, up), f32x4_splat(0.25f) - turns, turns);
    turns = f32x4_select(f32x4_less(x, f32x4_zero()), f32x4_splat(0.5f) - turns, turns);
    return turns ^ (y & f32x4_splat(-0.0f));
}

VT_INLINE f32x4 load_pixel(const f32* row, usize x) { return f32x4_set(row[3 * x], row[3 * x + 1], row[3 * x + 2], 0); }

// Adds one sample to each of four neighbouring texels. The picture wraps sideways and is clamped at the poles.
void add_samples(const HdrImage& image, const CubePoint<f32x4>& point, f32x4 weights, f32x4 (&sums)[4]) {
    const f32x4 half = f32x4_splat(0.5f);
    const f32x4 level_distance = f32x4_sqrt(point.x * point.x + point.z * point.z);
    // One more than the pixel position, so that truncation rounds down.
    const f32x4 x = (atan2_turns(point.z, point.x) + half) * f32(image.width) + half;
    const f32x4 y = atan2_turns(level_distance, point.y) * f32(2 * image.height) + half;
    const i32x4 next_x = f32x4_truncate_to_i32x4(x), next_y = f32x4_truncate_to_i32x4(y);
    u32 columns[4], rows[4];
    f32 across[4], down[4], weight[4];
    i32x4_store(columns, next_x);
    i32x4_store(rows, next_y);
    f32x4_store(across, x - i32x4_to_f32x4(next_x));
    f32x4_store(down, y - i32x4_to_f32x4(next_y));
    f32x4_store(weight, weights);

    for (usize lane = 0; lane < 4; lane++) {
        const u32 left = min(columns[lane] - 1, image.width - 1),
                  right = columns[lane] < image.width ? columns[lane] : 0;
        auto read_row = [&](u32 row) {
            const f32* pixels = image.rgb + usize(3) * image.width * min(row, image.height - 1);
            return load_pixel(pixels, left) * (1 - across[lane]) + load_pixel(pixels, right) * across[lane];
        };
        const f32 lower_weight = weight[lane] * down[lane];
        sums[lane] = sums[lane] + read_row(max(rows[lane], 1u) - 1) * (weight[lane] - lower_weight) +
                     read_row(rows[lane]) * lower_weight;
    }
}

void fill_row(const LightCube& cube, const HdrImage& image, f32 factor, u32 samples, usize row) {
    const f32 texel = 2 / f32(cube.size), step = texel / f32(samples);
    const f32x4 one = f32x4_splat(1);
    const f32 top = cube_coordinate(f32(row % cube.size), cube.size);
    for (u32 x = 0; x < cube.size; x += 4) {
        const f32x4 left = f32x4_splat(cube_coordinate(f32(x), cube.size)) + f32x4_set(0, 1, 2, 3) * texel;
        f32x4 sums[4] = {}, solid_angles = f32x4_zero();
        for (u32 j = 0; j < samples; j++) {
            const f32x4 t = f32x4_splat(top + (f32(j) + 0.5f) * step);
            for (u32 i = 0; i < samples; i++) {
                const f32x4 s = left + f32x4_splat((f32(i) + 0.5f) * step);
                const f32x4 weights = cube_solid_angle(one / f32x4_sqrt(one + s * s + t * t)) * (step * step);
                add_samples(image, cube_point(row / cube.size, s, t, one), weights, sums);
                solid_angles = solid_angles + weights;
            }
        }
        for (usize lane = 0; lane < 4; lane++)
            cube.levels[0][row * cube.size + x + lane] =
                to_vec4(to_vec3(to_vec4(sums[lane] * factor)), to_vec4(solid_angles)[lane]);
    }
}

} // namespace

void light_cube_fill_panorama(const LightCube& cube, const HdrImage& image, f32 factor, Pool* pool) {
    const f32 pixels_per_texel = f32(max(image.width, 2 * image.height)) / (PI * f32(cube.size));
    const u32 samples = clamp(u32(ceilf(pixels_per_texel * SAMPLES_PER_PIXEL)), 2, MAX_SAMPLES);
    parallel_for(pool, Priority::Normal, usize(6) * cube.size, 8, [&](usize begin, usize end) {
        for (usize row = begin; row < end; row++) fill_row(cube, image, factor, samples, row);
    });
}

} // namespace vt
