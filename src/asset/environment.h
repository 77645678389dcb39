// Image-based light, prefiltered into the cube maps that the shaders sample.
#pragma once

#include "base/arena.h"
#include "base/base.h"
#include "base/error.h"
#include "base/math.h"
#include "jobs/pool.h"

namespace vt {

struct Cache;
struct HdrImage;

constexpr u32 CUBE_FACES = 6;
constexpr u32 CUBE_TEXEL_SIZE = 4 * sizeof(u16);

// RGBA16F. Levels follow one another, largest first, each half the last; each holds the faces +X, -X, +Y, -Y, +Z, -Z in
// Vulkan's order.
struct CubeMap {
    u32 size;
    u32 levels;
    Bytes texels;
};

struct Environment {
    f32 scale; // texels times this are radiance; it keeps a bright sun inside a half float

    // The radiance itself, with plain mips down to 1x1: the background, mirrors, and what a traced ray sees.
    CubeMap radiance;
    // The mean of the radiance under the GGX lobe for n = v. Level k, of perceptual roughness
    // specular_level_roughness(k), is mip k / 2 of specular[k % 2]. One chain would have to start at 1024 texels to end
    // with enough for the roughest lobe. To blend levels k and k + 1, read mip (k + 1) / 2 of the first chain and mip
    // k / 2 of the second: that is the work of one trilinear read.
    CubeMap specular[2];
    // The cosine-weighted mean of the radiance (irradiance over pi). One level.
    CubeMap diffuse;
};

inline constexpr u32 SPECULAR_LEVELS = 8;

// Steps are finer where the lobe is narrow, since blending two levels shows most there.
inline f32 specular_level_roughness(u32 level) {
    f32 t = f32(level + 1) / f32(SPECULAR_LEVELS);
    return t * (0.4f + 0.6f * t);
}

// `name` is "studio", "white", "none" or the path of an equirectangular Radiance .hdr file. The texels live in `arena`.
// Files go through `cache`, which may be null.
bool environment_load(Environment* environment, Arena* arena, const char* name, const Cache* cache, Pool* pool,
                      Error* error);

// From an equirectangular picture: u = 0.5 + atan2(z, x) / 2 pi, and v = acos(y) / pi from the top row. Its values are
// finite and not negative, as a Radiance file's are.
bool environment_from_panorama(Environment* environment, Arena* arena, const HdrImage& image, Pool* pool, Error* error);

} // namespace vt
