#include "render/light_grid.h"

#include <math.h>

namespace vt {
namespace {

// How far a light reaches along a direction, as a share of its range. `cosine` is from the spot's axis to that
// direction.
f32 reach_share(const PunctualLight& light, f32 cosine) {
    constexpr f32 MARGIN = 2e-3f;
    const f32 edge = light.cone_scale > 0 ? -light.cone_offset / light.cone_scale - MARGIN : -1;
    if (cosine >= edge) return 1;
    return max(cosine * edge + sqrtf(max((1 - cosine * cosine) * (1 - edge * edge), 0.0f)) + MARGIN, 0.0f);
}

// The slabs of one axis that a light reaches.
Range reached_slabs(const PunctualLight& light, const LightGrid& grid, u32 axis) {
    if (light.directional) return {0, LIGHT_SLABS};
    auto slab = [&](f32 sign) {
        const f32 share = reach_share(light, -sign * light.to_light[axis]);
        const f32 reach = share == 0 ? 0 : light.inverse_range > 0 ? share / light.inverse_range : INFINITY;
        const f32 rounding = 1e-5f * (reach + fabsf(light.position[axis]) + fabsf(grid.origin[axis]));
        const f32 place =
            (light.position[axis] - grid.origin[axis] + sign * (reach + rounding)) * grid.scale[axis] + sign * 0.1f;
        return isnan(place) ? (sign < 0 ? 0 : LIGHT_SLABS - 1) : u32(clamp(place, 0.0f, f32(LIGHT_SLABS - 1)));
    };
    const u32 first = slab(-1);
    return {first, slab(1) + 1 - first};
}

} // namespace

Slice<u32> light_grid_build(Arena* arena, Slice<const PunctualLight> lights, const Aabb& bounds, LightGrid* grid) {
    const u32 words = div_ceil(u32(lights.count), 32u);
    *grid = {.words = words};
    if (!aabb_is_empty(bounds)) {
        grid->origin = bounds.min;
        const Vec3 size = bounds.max - bounds.min;
        for (u32 axis = 0; axis < 3; axis++) grid->scale[axis] = size[axis] > 1e-30f ? LIGHT_SLABS / size[axis] : 0;
    }
    const Slice<u32> masks = arena_push_slice<u32>(arena, usize(3) * LIGHT_SLABS * words);
    if (!masks.data) return masks;

    // A light's bit is flipped where its run of slabs starts and ends, and then carried along.
    for (u32 axis = 0; axis < 3; axis++) {
        u32* slabs = masks.data + usize(axis) * LIGHT_SLABS * words;
        for (u32 i = 0; i < lights.count; i++) {
            const Range run = reached_slabs(lights[i], *grid, axis);
            slabs[run.first * words + i / 32] ^= 1u << i % 32;
            if (run.first + run.count < LIGHT_SLABS) slabs[(run.first + run.count) * words + i / 32] ^= 1u << i % 32;
        }
        for (usize i = words; i < usize(LIGHT_SLABS) * words; i++) slabs[i] ^= slabs[i - words];
    }
    return masks;
}

} // namespace vt
