// Picks directions in proportion to the environment's brightness.
#ifndef SKY_SAMPLING_GLSL
#define SKY_SAMPLING_GLSL

#include "environment.glsl"

DECLARE_BUFFER(SkyTexels, SkyTexel, 4);

// The directions of a cube face's two texture axes, and of its centre.
mat3 cube_face(uint face) {
    float side = (face & 1u) == 0 ? 1.0 : -1.0;
    if (face < 2) return mat3(0, 0, -side, 0, -1, 0, side, 0, 0);
    return face < 4 ? mat3(1, 0, 0, 0, 0, side, 0, side, 0) : mat3(side, 0, 0, 0, -1, 0, 0, 0, side);
}

vec3 sky_sample(vec2 pick, vec2 within) {
    uint size = frame.tracing.sky_size, count = 6 * size * size;
    uint index = min(uint(pick.x * float(count)), count - 1);
    SkyTexel texel = SkyTexels(frame.tracing.sky).at[index];
    if (pick.y >= texel.keep) index = texel.alias;
    vec2 at = (vec2(index % size, index / size % size) + within) * (2.0 / float(size)) - 1.0;
    return from_environment(normalize(cube_face(index / (size * size)) * vec3(at, 1)));
}

// The density of sky_sample for each steradian, and the environment's brightness but for a constant factor. The two
// differ within a texel, over which samples are spread evenly on the cube and not on the sphere.
vec2 sky_density_and_brightness(vec3 direction) {
    vec3 d = to_environment(direction), lengths = abs(d);
    uint axis = lengths.x == max3(lengths) ? 0u : (lengths.y == max3(lengths) ? 1u : 2u);
    uint face = 2 * axis + uint(d[axis] < 0.0), size = frame.tracing.sky_size;
    vec3 local = d * cube_face(face);
    uvec2 texel = min(uvec2((local.xy / local.z * 0.5 + 0.5) * float(size)), size - 1);
    float chance = SkyTexels(frame.tracing.sky).at[(face * size + texel.y) * size + texel.x].chance;
    vec2 stretch = vec2(1.0 / local.z, length(vec3((vec2(texel) + 0.5) * (2.0 / float(size)) - 1.0, 1)));
    return chance * square(0.5 * float(size)) * stretch * stretch * stretch;
}

#endif
