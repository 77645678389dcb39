// A surface's radiance. Compute shading, forward shading and the transparent layers all come through here.
#ifndef SHADING_GLSL
#define SHADING_GLSL

#include "ambient.glsl"
#include "channels.glsl"
#include "lights.glsl"

// glTF recommends no lighting for points and lines that have no normals.
bool is_lit() {
    return !has_feature(FEATURE_UNLIT) && (has_vertex(VERTEX_NORMALS) || !has_vertex(VERTEX_LINES | VERTEX_POINTS));
}

vec3 unlit_radiance(Inputs inputs) {
    return (inputs.base_color + (has_feature(FEATURE_UNLIT) ? vec3(0) : inputs.emissive)) * frame.exposure;
}

vec3 direct_light(Surface surface, Bsdf bsdf) {
    vec3 sum = vec3(0);
    LightWalk walk = walk_lights(surface.position);
    for (uint i; next_light(walk, i);) {
        PunctualLight light = PunctualLights(frame.lights).at[i];
        vec3 to_light;
        vec3 irradiance = light_irradiance(light, surface.position, to_light);
        if (max3(irradiance) <= 0.0) continue;
        vec3 radiance = irradiance * bsdf_response(bsdf, to_light);
        if (max3(radiance) <= 0.0) continue;
        // Light that comes through a volume is looked up where it went in, or the volume would shadow itself.
        vec3 position = surface.position;
        if (has_feature(FEATURE_VOLUME) && dot(to_light, surface.face_normal) < 0.0)
            position += to_light * (material.thickness * surface.scale);
        sum += radiance * light_visibility(light, position, surface.face_normal);
    }
    return sum;
}

vec3 reflected_light(Surface surface, Bsdf bsdf, Ambient ambient) {
    return bsdf.emission + ambient_light(bsdf, ambient) + direct_light(surface, bsdf);
}

vec3 shade_inputs(Surface surface, Inputs inputs, uvec2 pixel) {
    float visibility = has_option(OPTION_OCCLUSION) ? screen_visibility(pixel, view_distance(surface.position)) : 1.0;
    if (has_option(OPTION_CHANNEL)) return channel_color(surface, inputs, visibility);
    if (!is_lit()) return unlit_radiance(inputs);

    Bsdf bsdf = make_bsdf(surface, inputs, direction_to_eye(surface.position));
    Ambient ambient = has_option(OPTION_TRACED) ? traced_ambient(surface, pixel)
                                                : estimated_ambient(bsdf, min(visibility, inputs.occlusion));
    return reflected_light(surface, bsdf, ambient);
}

vec3 shade_opaque(Surface surface, uvec2 pixel) { return shade_inputs(surface, read_material(surface), pixel); }

#endif
