// Image-based light, prefiltered into the cube maps that the shaders sample.
#pragma once

#include "base/base.h"
#include "base/error.h"
#include "base/math.h"
#include "jobs/pool.h"

namespace vt {

// RGBA16F. Levels follow one another, largest first; each holds the faces +X, -X, +Y, -Y, +Z, -Z in Vulkan's order.
struct CubeMap {
    u32 size;
    u32 levels;
    Bytes texels;
};

struct Environment {
    f32 scale; // texels times this are radiance; it keeps a bright sun inside a half float

    // The radiance itself, with plain mips: the background, mirrors, and what a traced ray sees.
    CubeMap radiance;
    // The GGX lobe for n = v. Level k has the perceptual roughness specular_level_roughness(k).
    CubeMap specular;
    // The cosine-weighted mean of the radiance (irradiance over pi). One level.
    CubeMap diffuse;
};

inline constexpr u32 SPECULAR_LEVELS = 8;

// Steps are finer where the lobe is narrow, since blending two levels shows most there.
inline f32 specular_level_roughness(u32 level) {
    f32 t = f32(level + 1) / f32(SPECULAR_LEVELS);
    return t * (0.4f + 0.6f * t);
}

} // namespace vt
