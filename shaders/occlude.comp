#version 460
// Ambient occlusion from the depth buffer: Therrien et al., "Screen Space Indirect Lighting with Visibility Bitmask"
// (2023). Each slice through the view vector is cut in 32 sectors, and what is seen along it covers some of them. The
// slices turn over a tile of 4x4 texels, which blur_occlusion.comp then averages.
#include "occlusion.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

const uint SLICES = 2;
const uint STEPS = 6;
const float REACH = 0.6;            // of the scene's radius
const float MAX_SCREEN_REACH = 0.3; // of the picture's height
const float MAX_THICKNESS = 0.15;   // of the scene's radius; within that, an occluder is as deep as it is far
const float FACET_ALLOWANCE = 0.03; // the sine below which a neighbour counts as the same surface

float distance_at(ivec2 texel) { return Floats(frame.distances).at[half_index(texel)]; }

// Relative to the eye, which keeps more bits.
vec3 point_at(ivec2 texel, float distance) {
    vec3 lateral = view_lateral(half_texel_center(texel));
    return frame.forward * distance + lateral * (frame.orthographic != 0 ? 1.0 : distance);
}

// The surface's tangent along a screen axis, from the side that carries on more smoothly.
vec3 tangent_along(ivec2 texel, ivec2 axis, float distance) {
    float before = distance_at(texel - axis), after = distance_at(texel + axis);
    float bend_before = before > 0.0 ? abs(distance + distance_at(texel - 2 * axis) - 2.0 * before) : 1e30;
    float bend_after = after > 0.0 ? abs(distance + distance_at(texel + 2 * axis) - 2.0 * after) : 1e30;
    if (any(lessThan(texel - axis, ivec2(0)))) bend_before = 2e30;
    if (any(greaterThanEqual(texel + axis, half_size()))) bend_after = 2e30;
    if (min(bend_before, bend_after) >= 1e30) return point_at(texel + axis, distance) - point_at(texel, distance);
    return bend_before < bend_after ? point_at(texel, distance) - point_at(texel - axis, before)
                                    : point_at(texel + axis, after) - point_at(texel, distance);
}

// The cosine-weighted solid angle that a slice sweeps from the view vector to a direction at this cosine from it, on
// one side (Jimenez et al. 2016). `tilt` is the cosine and sine of the normal's own angle. The cubic fits t - sin t cos
// t.
float swept_measure(float cosine, float side, vec2 tilt) {
    float c = max(cosine, -side * tilt.y);
    return side * tilt.x * (1.0 - c * c) + tilt.y * (0.5 * PI - c * (2.0 - (2.0 - 0.5 * PI) * c * c));
}

uint sectors_below(float position) { return position >= 1.0 ? ~0u : (1u << uint(max(position, 0.0) * 32.0)) - 1u; }

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(texel, half_size()))) return;
    float stored = distance_at(texel), distance = abs(stored);
    if (stored == 0.0) {
        Words(frame.raw_occlusion).at[half_index(texel)] = 0;
        return;
    }

    float footprint = 2.0 * pixel_footprint(distance);
    vec3 point = point_at(texel, distance);
    vec3 to_eye = -normalize(view_direction(half_texel_center(texel)));
    vec3 normal = vec3(0, 1, 0);
    if (stored > 0.0)
        normal = normalize_or(
            cross(tangent_along(texel, ivec2(0, 1), distance), tangent_along(texel, ivec2(1, 0), distance)), to_eye);
    float reach = min(REACH * frame.scene_radius / footprint, MAX_SCREEN_REACH * float(half_size().y));

    uint cell = (texel.x & 3) | (texel.y & 3) << 2;
    float turn = (float(cell * 7u & 15u) + 0.5) / 16.0, stride = (float(bitfieldReverse(cell) >> 28) + 0.5) / 16.0;
    vec2 sum = vec2(1e-6);
    for (uint slice = 0; slice < SLICES; slice++) {
        float angle = (float(slice) + turn) * (PI / float(SLICES));
        vec2 heading = vec2(cos(angle), sin(angle));
        vec3 sideways = heading.x * normalize(frame.right) + heading.y * normalize(frame.down);
        vec3 axis = normalize(cross(sideways, to_eye));
        vec3 projected = normal - axis * dot(normal, axis);
        vec3 up = normalize_or(projected, to_eye);
        vec2 tilt = vec2(max(dot(up, to_eye), 0.0), dot(up, cross(to_eye, axis)));
        float start = swept_measure(-1.0, -1.0, tilt), total = max(swept_measure(-1.0, 1.0, tilt) - start, 1e-3);

        uint covered = 0;
        for (uint i = 0; i < 2 * STEPS; i++) {
            float side = (i & 1u) == 0 ? 1.0 : -1.0;
            float t = (float(i >> 1) + fract(stride + 0.5 * float(slice) + 0.25 * side)) / float(STEPS);
            ivec2 other = texel + ivec2(round(heading * (side * (1.0 + reach * t * t))));
            float other_distance = distance_at(other);
            if (other_distance <= 0.0 || any(notEqual(other, clamp(other, ivec2(0), half_size() - 1)))) continue;
            vec3 front = (point_at(other, other_distance) - point) / footprint;
            float span = length(front);
            if (dot(front, normal) < FACET_ALLOWANCE * span) continue;
            vec3 back = front - to_eye * (min(span, MAX_THICKNESS * frame.scene_radius / footprint));
            float a = (swept_measure(dot(front, to_eye) / span, side, tilt) - start) / total;
            float b = (swept_measure(dot(normalize(back), to_eye), side, tilt) - start) / total;
            float dither = (stride - 0.5) / 32.0 + 1.0 / 64.0;
            covered |= sectors_below(max(a, b) + dither) & ~sectors_below(min(a, b) + dither);
        }
        sum += length(projected) * total * vec2(1.0 - float(bitCount(covered)) / 32.0, 1);
    }
    Words(frame.raw_occlusion).at[half_index(texel)] = pack_occlusion(stored, sum.x / sum.y);
}
