#include "render/sky_table.h"

#include <math.h>

namespace vt {
namespace {

constexpr u32 MAX_SIZE = 64;

f32 brightness(const u8* texel) {
    f32 sum = 0;
    for (usize channel = 0; channel < 3; channel++)
        sum += half_to_f32(load_unaligned<u16>(texel + channel * sizeof(u16)));
    return sum / 3;
}

// But for a constant factor.
f32 solid_angle(usize index, u32 size) {
    auto coordinate = [size](usize i) { return (2 * f32(i % size) + 1) / f32(size) - 1; };
    const Vec3 point = {coordinate(index), coordinate(index / size), 1};
    return 1 / (dot(point, point) * length(point));
}

// Vose's method (1991), with one cursor over the texels that are short of the mean and one over those above it.
void pair_texels(Slice<SkyTexel> texels) {
    for (u32 i = 0; i < texels.count; i++) texels[i] = {texels[i].chance * f32(texels.count), i, texels[i].chance};
    usize rich = 0;
    for (usize next = 0; next < texels.count; next++) {
        // A texel that falls short behind the cursor is served at once.
        for (usize poor = next; texels[poor].keep < 1 && texels[poor].alias == poor && poor <= next; poor = rich) {
            while (rich < texels.count && texels[rich].keep < 1) rich++;
            if (rich == texels.count) return;
            texels[poor].alias = u32(rich);
            texels[rich].keep -= 1 - texels[poor].keep;
        }
    }
}

} // namespace

SkyTable sky_table_build(Arena* arena, const CubeMap& radiance) {
    const u8* source = radiance.texels.data;
    u32 size = radiance.size;
    for (; size > MAX_SIZE; size /= 2) source += usize(size) * size * CUBE_FACES * CUBE_TEXEL_SIZE;
    const Slice<SkyTexel> texels = arena_push_slice<SkyTexel>(arena, usize(size) * size * CUBE_FACES);
    f64 power = 0;
    f64 sphere = 0;
    for (usize i = 0; i < texels.count; i++) {
        const f32 angle = solid_angle(i, size);
        texels[i].chance = brightness(source + i * CUBE_TEXEL_SIZE) * angle;
        power += texels[i].chance;
        sphere += angle;
    }
    for (usize i = 0; i < texels.count; i++)
        texels[i].chance = f32(power > 0 ? texels[i].chance / power : solid_angle(i, size) / sphere);
    pair_texels(texels);
    return {size, texels, f32(power / sphere)};
}

} // namespace vt
