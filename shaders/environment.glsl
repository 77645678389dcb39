// Light from the environment, already exposed. src/asset/environment.h describes the maps.
#ifndef ENVIRONMENT_GLSL
#define ENVIRONMENT_GLSL

#include "common.glsl"

layout(set = SET_FRAME, binding = BIND_RADIANCE) uniform samplerCube radiance_cube;
layout(set = SET_FRAME, binding = BIND_SPECULAR_EVEN) uniform samplerCube specular_even_cube;
layout(set = SET_FRAME, binding = BIND_SPECULAR_ODD) uniform samplerCube specular_odd_cube;
layout(set = SET_FRAME, binding = BIND_DIFFUSE) uniform samplerCube diffuse_cube;

const float SPECULAR_LEVELS = 8.0;

vec3 to_environment(vec3 d) {
    vec2 turn = frame.environment_turn;
    return vec3(turn.x * d.x - turn.y * d.z, d.y, turn.y * d.x + turn.x * d.z);
}

vec3 from_environment(vec3 d) {
    vec2 turn = frame.environment_turn;
    return vec3(turn.x * d.x + turn.y * d.z, d.y, turn.x * d.z - turn.y * d.x);
}

// The mean radiance over a patch about `angle` radians wide.
vec3 environment_radiance(vec3 direction, float angle) {
    float level = log2(max(angle / frame.radiance_texel, 1.0));
    return textureLod(radiance_cube, to_environment(direction), level).rgb * frame.environment_scale;
}

vec3 environment_diffuse(vec3 normal) {
    return textureLod(diffuse_cube, to_environment(normal), 0.0).rgb * frame.environment_scale;
}

// The angle that a pixel spans.
float pixel_angle() { return frame.orthographic != 0 ? 0.0 : pixel_footprint(1.0); }

// The mean radiance under a GGX lobe around `direction`.
vec3 environment_specular(vec3 direction, float roughness) {
    float level =
        (sqrt(0.16 + 2.4 * roughness) - 0.4) * (SPECULAR_LEVELS / 1.2) - 1.0; // inverts specular_level_roughness
    level = min(level, SPECULAR_LEVELS - 1.0);
    float lower = clamp(floor(level), 0.0, SPECULAR_LEVELS - 2.0);
    float fraction = saturate(level - lower);
    float half_lower = floor(lower * 0.5);
    bool is_odd = lower > 2.0 * half_lower;
    vec3 d = to_environment(direction);
    vec3 radiance = mix(textureLod(specular_even_cube, d, half_lower + float(is_odd)).rgb,
                        textureLod(specular_odd_cube, d, half_lower).rgb, is_odd ? 1.0 - fraction : fraction) *
                    frame.environment_scale;
    if (level < 0.0) radiance = mix(environment_radiance(direction, pixel_angle()), radiance, square(level + 1.0));
    return radiance;
}

#endif
