// Punctual lights, and the cascaded shadow maps of the directional ones.
#ifndef LIGHTS_GLSL
#define LIGHTS_GLSL

#include "common.glsl"

layout(set = SET_FRAME, binding = BIND_SHADOWS) uniform sampler2DArrayShadow shadow_maps;
layout(set = SET_FRAME, binding = BIND_COMPUTED_SHADOWS) uniform usampler2DArray computed_shadow_maps;

DECLARE_BUFFER(PunctualLights, PunctualLight, 16);

const float MAX_SHADOW_SLOPE = 8.0; // in texels of depth for each texel across

// The share of the four texels round `tap` that are no nearer the light than `reference`, weighted bilinearly.
float compare_bilinear(uint index, vec2 corner, vec2 tap, float reference) {
    if (!has_option(OPTION_COMPUTED_SHADOWS))
        return textureGrad(shadow_maps, vec4(tap / frame.shadow_map_size, index, reference), vec2(0), vec2(0));
    uvec4 texels = textureGather(computed_shadow_maps, vec3(corner / frame.shadow_map_size, index));
    vec4 lit = step(reference, uintBitsToFloat(texels));
    vec2 f = tap - corner + 0.5, rows = mix(lit.wx, lit.zy, f.x);
    return mix(rows.x, rows.y, f.y);
}

// A tent filter five texels wide, from nine bilinear comparisons (Castaño 2013). Each compares with the depth that the
// receiver's own plane has there, so the bias need cover only one texel, however wide the filter.
float cascade_visibility(uint index, vec3 position, vec3 normal) {
    ShadowCascade cascade = frame.cascades[index];
    vec3 n = transform_direction(cascade.to_map, normal * cascade.texel_size);
    n.z /= cascade.texel_depth;
    float sine = length(n.xy);
    vec3 at =
        transform_point(cascade.to_map, position + normal * (cascade.texel_size * (0.5 + 2.5 * square(sine * sine))));
    if (min(at.x, at.y) < 0.0 || max(at.x, at.y) > frame.shadow_map_size) return 1.0;
    vec2 slope = n.xy * (cascade.texel_depth / max(-n.z, sine / MAX_SHADOW_SLOPE));
    float depth =
        at.z - min(0.5 * (abs(slope.x) + abs(slope.y)), 2.0 * cascade.texel_depth) - 0.25 * cascade.texel_depth;

    vec2 corner = floor(at.xy + 0.5), f = at.xy + 0.5 - corner;
    vec2 weights[3] = vec2[](4.0 - 3.0 * f, vec2(7), 1.0 + 3.0 * f);
    vec2 taps[3] = vec2[]((3.0 - 2.0 * f) / weights[0] - 2.0, (3.0 + f) / 7.0, f / weights[2] + 2.0);
    float sum = 0.0;
    for (uint y = 0; y < 3; y++) {
        for (uint x = 0; x < 3; x++) {
            vec2 tap = corner - 0.5 + vec2(taps[x].x, taps[y].y);
            float reference = min(depth + dot(slope, tap - at.xy), 1.0);
            sum +=
                weights[x].x * weights[y].y * compare_bilinear(index, corner + 2.0 * vec2(x, y) - 2.0, tap, reference);
        }
    }
    return sum / 144.0;
}

uint find_cascade(PunctualLight light, float distance) {
    uint index = light.first_cascade;
    while (index + 1 < light.first_cascade + light.cascade_count && distance > frame.cascades[index].split) index++;
    return index;
}

float light_visibility(PunctualLight light, vec3 position, vec3 face_normal) {
    if (!has_option(OPTION_SHADOWS) || light.cascade_count == 0) return 1.0;
    vec3 normal = dot(face_normal, light.to_light) < 0.0 ? -face_normal : face_normal;
    float distance = view_distance(position);
    uint index = find_cascade(light, distance);
    float blend = frame.cascades[index].blend;
    float next_share = blend > 0.0 ? saturate((distance - frame.cascades[index].split) / blend + 1.0) : 0.0;
    float visibility = 0.0;
    for (uint i = 0; i < (next_share > 0.0 ? 2 : 1); i++)
        visibility += (i == 0 ? 1.0 - next_share : next_share) * cascade_visibility(index + i, position, normal);
    return visibility;
}

// Goes through the lights that may reach a point, in their order.
struct LightWalk {
    uvec3 masks; // where the point's slabs start
    uint next;   // light, or word of the masks
    uint bits;   // that are left of the last word
};

LightWalk walk_lights(vec3 position) {
    if (!has_option(OPTION_LIGHT_GRID)) return LightWalk(uvec3(0), 0, 0);
    uvec3 slabs =
        min(uvec3(clamp((position - frame.light_grid.origin) * frame.light_grid.scale, 0.0, float(LIGHT_SLABS))),
            LIGHT_SLABS - 1);
    return LightWalk((slabs + uvec3(0, 1, 2) * LIGHT_SLABS) * frame.light_grid.words, 0, 0);
}

bool next_light(inout LightWalk walk, out uint index) {
    if (!has_option(OPTION_LIGHT_GRID)) {
        index = walk.next++;
        return has_option(OPTION_LIGHTS) && index < frame.light_count;
    }
    Words masks = Words(frame.light_grid.masks);
    for (; walk.bits == 0 && walk.next < frame.light_grid.words; walk.next++)
        walk.bits = masks.at[walk.masks.x + walk.next] & masks.at[walk.masks.y + walk.next] &
                    masks.at[walk.masks.z + walk.next];
    if (walk.bits == 0) return false;
    index = 32 * (walk.next - 1) + findLSB(walk.bits);
    walk.bits &= walk.bits - 1;
    return true;
}

// The irradiance on a surface that faces the light, with the falloff that KHR_lights_punctual recommends.
vec3 light_irradiance(PunctualLight light, vec3 position, out vec3 to_light) {
    to_light = light.to_light;
    if (light.directional != 0) return light.intensity;
    vec3 offset = light.position - position;
    float distance_squared = max(dot(offset, offset), square(1e-4 * frame.scene_radius));
    to_light = offset * inversesqrt(distance_squared);
    float window = saturate(1.0 - square(distance_squared * square(light.inverse_range)));
    float cone = square(saturate(dot(light.to_light, to_light) * light.cone_scale + light.cone_offset));
    return light.intensity * (window * cone / distance_squared);
}

#endif
