// What a viewer lays over the picture. Colours are linear and premultiplied, and no tone map touches them.
#ifndef OVERLAYS_GLSL
#define OVERLAYS_GLSL

#include "common.glsl"

const vec3 OUTLINE_COLOR = vec3(1.0, 0.33, 0.02);
const vec3 AXIS_COLORS[3] = vec3[](vec3(0.75, 0.08, 0.08), vec3(0.15, 0.5, 0.05), vec3(0.06, 0.2, 0.85));

vec4 over(vec4 front, vec4 back) { return front + back * (1.0 - front.a); }

// `pixel` is the length that a pixel spans across the line.
vec3 line_coverage(vec3 distance, vec3 pixel) { return saturate(1.0 - abs(distance) / pixel); }

// A view that would see the level grid edge on gets one that faces it.
uint grid_normal() {
    vec3 along = abs(frame.forward);
    return frame.orthographic == 0 || along.y > 1e-3 ? 1 : along.x > along.z ? 0 : 2;
}

// From the grid's centre to where a pixel meets its plane; w is positive when that is in sight.
vec4 grid_point(vec2 position, uint normal) {
    vec3 origin = view_origin(position) - frame.overlays.grid_center, direction = view_direction(position);
    float distance = -origin[normal] / (abs(direction[normal]) > 1e-12 ? direction[normal] : 1e-12);
    return vec4(origin + direction * distance, frame.orthographic != 0 ? 1.0 : distance);
}

vec4 grid_color(uvec2 pixel) {
    uint normal = grid_normal();
    vec2 center = vec2(pixel) + 0.5;
    vec4 point = grid_point(center, normal);
    vec3 dx = grid_point(center + vec2(1, 0), normal).xyz - point.xyz;
    vec3 dy = grid_point(center + vec2(0, 1), normal).xyz - point.xyz;
    vec3 span = max(sqrt(dx * dx + dy * dy), 1e-30), in_plane = vec3(notEqual(uvec3(0, 1, 2), uvec3(normal)));
    vec3 width = span * max(1.0, float(frame.height) / 1200.0);

    // Each finer set of lines fades out before it would crowd.
    float alpha = 0.0, spacing = frame.overlays.grid_step;
    vec3 place = point.xyz + frame.overlays.grid_phase;
    for (uint level = 0; level < 4; level++, spacing /= 10.0) {
        vec3 room = spacing / width;
        vec3 lines = line_coverage(place - round(place / spacing) * spacing, width) * in_plane;
        alpha = max(alpha, max3(lines * (0.3 * smoothstep(6.0, 40.0, room) + 0.3 * smoothstep(60.0, 400.0, room))));
    }
    vec4 color = vec4(vec3(0.2), 1) * alpha;
    vec3 on_axis = line_coverage(point.xyz - frame.overlays.grid_axes, 1.3 * width) * in_plane;
    for (uint across = 0; across < 3; across++)
        color = over(vec4(AXIS_COLORS[min(3 - normal - across, 2)], 1) * (0.85 * on_axis[across]), color);
    float kept = 1.0 - smoothstep(0.35, 1.0, length(point.xyz) / frame.overlays.grid_radius);
    return point.w > 0.0 && kept > 0.0 ? color * kept : vec4(0);
}

// Dark on what is bright, and light on what is dark.
vec4 wire_color(uvec2 pixel, vec3 under) {
    float shade = mix(0.45, 0.005, smoothstep(0.02, 0.06, mean3(under)));
    return vec4(vec3(shade), 1) * (0.85 * Floats(frame.overlays.wires).at[pixel_index(pixel)]);
}

// The line lies outside the silhouette. The share of a disc that the silhouette covers smooths its outer edge.
vec4 outline_color(uvec2 pixel) {
    int radius = clamp(int(frame.height) / 400, 2, int(SILHOUETTE_RUN / 2));
    uint words_in_row = (frame.width + SILHOUETTE_RUN - 1) / SILHOUETTE_RUN;
    int bit = int(pixel.x % SILHOUETTE_RUN + SILHOUETTE_RUN / 2), covered = 0;
    bool is_inside = false;
    for (int dy = -radius; dy <= radius; dy++) {
        uint y = clamp(int(pixel.y) + dy, 0, int(frame.height) - 1);
        uint word = Words(frame.overlays.silhouette).at[y * words_in_row + pixel.x / SILHOUETTE_RUN];
        int reach = int(sqrt(square(float(radius) + 0.5) - float(dy * dy)));
        covered += bitCount(bitfieldExtract(word, bit - reach, 2 * reach + 1));
        is_inside = is_inside || (dy == 0 && bitfieldExtract(word, bit, 1) != 0);
    }
    return is_inside ? vec4(0) : vec4(OUTLINE_COLOR, 1) * saturate(float(covered) / float(radius + 1));
}

#endif
