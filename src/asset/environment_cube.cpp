#include "asset/environment_cube.h"

namespace vt {

bool light_cube_create(LightCube* cube, Arena* arena, u32 size) {
    *cube = {size, floor_log2(size) + 1};
    for (u32 level = 0; level < cube->level_count; level++) {
        cube->levels[level] = arena_push_uninit<Vec4>(arena, cube_texel_count(size >> level));
        if (!cube->levels[level]) return false;
    }
    return true;
}

void light_cube_reduce(const LightCube& cube, Pool* pool) {
    for (u32 level = 1; level < cube.level_count; level++) {
        const usize size = cube.size >> level;
        parallel_for(pool, Priority::Normal, 6 * size, 128, [&](usize begin, usize end) {
            for (usize row = begin; row < end; row++) {
                const Vec4* upper = cube.levels[level - 1] + 4 * size * row;
                const Vec4* lower = upper + 2 * size;
                for (usize x = 0; x < size; x++)
                    cube.levels[level][row * size + x] =
                        (upper[2 * x] + upper[2 * x + 1]) + (lower[2 * x] + lower[2 * x + 1]);
            }
        });
    }
}

void light_cube_pack(const LightCube& cube, u32 level, HalfTexel* output, Pool* pool) {
    const Vec4* texels = cube.levels[level];
    parallel_for(pool, Priority::Normal, cube_texel_count(cube.size >> level), 16384, [&](usize begin, usize end) {
        for (usize i = begin; i < end; i++) output[i] = half_texel(to_f32x4(texels[i]));
    });
}

} // namespace vt
