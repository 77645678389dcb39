// The debug views. Colours come out as the sRGB they were authored in, and numbers as they are: 0.5 is byte 128.
#ifndef CHANNELS_GLSL
#define CHANNELS_GLSL

#include "lights.glsl"
#include "material.glsl"
#include "shared/channels.h"

const float FULL_FILM_THICKNESS = 1200.0; // nanometres

// The picture is encoded as sRGB at the end, so a number is decoded first.
vec3 as_data(vec3 values) { return srgb_to_linear(saturate(values)); }
vec3 as_data(float value) { return as_data(vec3(value)); }
vec3 as_direction(vec3 direction) { return as_data(direction * 0.5 + 0.5); }

// Tiled coordinates repeat, but 1 stays 1.
vec3 as_uv(vec2 uv) { return as_data(vec3(mix(fract(uv), saturate(uv), lessThan(abs(uv - 0.5), vec2(0.51))), 0)); }

vec3 cascade_color(Surface surface) {
    const vec3 colors[4] = vec3[](vec3(1, 0.1, 0.1), vec3(0.1, 1, 0.1), vec3(0.1, 0.2, 1), vec3(1, 1, 0.1));
    for (uint i = 0; i < frame.light_count; i++) {
        PunctualLight light = PunctualLights(frame.lights).at[i];
        if (light.cascade_count == 0) continue;
        vec3 color = colors[find_cascade(light, view_distance(surface.position)) - light.first_cascade];
        return color * mix(0.25, 1.0, light_visibility(light, surface.position, surface.face_normal));
    }
    return vec3(0.5);
}

vec3 channel_color(Surface surface, Inputs inputs, float ambient_visibility) {
    switch (frame.channel) {
    case CHANNEL_BASE_COLOR: return inputs.base_color;
    case CHANNEL_ALPHA: return as_data(inputs.alpha);
    case CHANNEL_METALLIC: return as_data(inputs.metallic);
    case CHANNEL_ROUGHNESS: return as_data(inputs.roughness);
    case CHANNEL_OCCLUSION: return as_data(inputs.occlusion);
    case CHANNEL_EMISSIVE: return inputs.emissive;
    case CHANNEL_NORMAL_MAP: return as_direction(inputs.normal_map);
    case CHANNEL_IOR: return as_data(0.5 * (material.ior - 1.0));
    case CHANNEL_SPECULAR: return as_data(inputs.specular);
    case CHANNEL_SPECULAR_COLOR: return inputs.specular_color;
    case CHANNEL_CLEARCOAT: return as_data(inputs.clearcoat);
    case CHANNEL_CLEARCOAT_ROUGHNESS: return as_data(inputs.clearcoat_roughness);
    case CHANNEL_CLEARCOAT_NORMAL: return as_direction(inputs.clearcoat_normal);
    case CHANNEL_SHEEN_COLOR: return inputs.sheen_color;
    case CHANNEL_SHEEN_ROUGHNESS: return as_data(inputs.sheen_roughness);
    case CHANNEL_TRANSMISSION: return as_data(inputs.transmission);
    case CHANNEL_THICKNESS: return as_data(inputs.thickness / max(material.thickness * surface.scale, 1e-30));
    case CHANNEL_ATTENUATION: return volume_transmittance(inputs.thickness);
    case CHANNEL_DISPERSION: return as_data(material.dispersion);
    case CHANNEL_DIFFUSE_TRANSMISSION: return as_data(inputs.diffuse_transmission);
    case CHANNEL_DIFFUSE_TRANSMISSION_COLOR: return inputs.diffuse_transmission_color;
    case CHANNEL_IRIDESCENCE: return as_data(inputs.iridescence);
    case CHANNEL_IRIDESCENCE_THICKNESS: return as_data(inputs.iridescence_thickness / FULL_FILM_THICKNESS);
    case CHANNEL_ANISOTROPY: return as_data(inputs.anisotropy);
    case CHANNEL_ANISOTROPY_DIRECTION: return as_direction(inputs.anisotropy_direction);
    case CHANNEL_VERTEX_COLOR: return surface.color.rgb;
    case CHANNEL_NORMAL: return as_direction(inputs.normal);
    case CHANNEL_GEOMETRY_NORMAL: return as_direction(surface.basis[2]);
    case CHANNEL_TANGENT: return has_vertex(VERTEX_TANGENTS) ? as_direction(surface.basis[0]) : vec3(0);
    case CHANNEL_BITANGENT: return has_vertex(VERTEX_TANGENTS) ? as_direction(surface.basis[1]) : vec3(0);
    case CHANNEL_UV0: return as_uv(surface.uv0.at);
    case CHANNEL_UV1: return as_uv(surface.uv1.at);
    case CHANNEL_FACE_ORIENTATION:
        return (surface.is_front ? vec3(0.05, 0.15, 1) : vec3(1, 0.05, 0.05)) *
               (0.3 + 0.7 * dot(surface.face_normal, direction_to_eye(surface.position)));
    case CHANNEL_AMBIENT_OCCLUSION: return as_data(ambient_visibility);
    case CHANNEL_CASCADES: return cascade_color(surface);
    default: return vec3(0);
    }
}

#endif
