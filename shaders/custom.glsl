// Lets a program's own shader change a material's inputs. The ports' order is a promise, made in vitrine/material.h.
#ifndef CUSTOM_GLSL
#define CUSTOM_GLSL

#include "fragment.glsl"
#include "material.glsl"

#define INPUT_PORTS                                                                                                    \
    vec3 given_position;                                                                                               \
    vec3 given_normal;                                                                                                 \
    vec4 given_tangent;                                                                                                \
    vec2 given_uv;                                                                                                     \
    vec4 given_vertex_color;                                                                                           \
    vec3 given_to_eye;                                                                                                 \
    vec4 given_base_color;                                                                                             \
    vec2 given_metallic_roughness;                                                                                     \
    vec3 given_mapped_normal;                                                                                          \
    vec3 given_emissive;
#include "ports.glsl"

void customize(Surface surface, inout Inputs inputs) {
    mat3 basis = surface.basis;
    given_position = surface.position + frame.origin;
    given_normal = basis[2];
    given_tangent = vec4(basis[0], dot(cross(basis[2], basis[0]), basis[1]) < 0.0 ? -1.0 : 1.0);
    given_uv = surface.uv0.at;
    given_vertex_color = surface.color;
    given_to_eye = direction_to_eye(surface.position);
    taken_color = given_base_color = vec4(inputs.base_color, inputs.alpha);
    taken_metallic_roughness = given_metallic_roughness = vec2(inputs.metallic, inputs.roughness);
    taken_normal = given_mapped_normal = inputs.normal;
    taken_emissive = given_emissive = inputs.emissive;

    call_guest(surface.is_front);

    inputs.base_color = storable(taken_color.rgb);
    inputs.alpha = taken_color.a > 0.0 ? min(taken_color.a, 1.0) : 0.0;
    inputs.metallic = saturate(taken_metallic_roughness.x);
    inputs.roughness = saturate(taken_metallic_roughness.y);
    inputs.normal = normalize_or(taken_normal, inputs.normal);
    inputs.emissive = max(taken_emissive, 0.0);
}

vec4 custom_base_color(Surface surface) {
    Inputs inputs;
    read_core(surface, inputs);
    customize(surface, inputs);
    return vec4(inputs.base_color, inputs.alpha);
}

uint custom_cutout_samples() {
    float alpha = custom_base_color(interpolated_surface()).a;
    if (has_feature(FEATURE_DISCARDS)) return alpha >= cutout_threshold() ? ALL_SAMPLES : 0;
    return cutout_samples(alpha, cutout_threshold());
}

#endif
