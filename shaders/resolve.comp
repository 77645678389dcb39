#version 460
// Makes the picture: composites each sample, tone-maps it, and averages the samples over the background. Tone-mapping
// first keeps a bright edge smooth.
#include "composite.glsl"
#include "environment.glsl"
#include "ground.glsl"
#include "lights.glsl"
#include "occlusion.glsl"
#include "overlays.glsl"
#include "shared/channels.h"
#include "tonemap.glsl"
#include "traced.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;
layout(set = SET_FRAME, binding = BIND_PICTURE, rgba8) uniform writeonly image2D picture;

const float GROUND_SUN_SHARE = 0.4; // of the ground's light

// One alpha cannot tint what is behind it, so tinted glass is made right over a page of this brightness.
const float TYPICAL_PAGE = 0.5;

// The share of its light that the ground keeps at a pixel.
float ground_light(uvec2 pixel) {
    vec2 center = vec2(pixel) + 0.5;
    float distance = ground_distance(center);
    if (distance == 0.0) return 1.0;
    vec3 position = view_origin(center) + view_direction(center) * distance;
    float kept = has_option(OPTION_OCCLUSION) ? screen_visibility(pixel, -distance) : 1.0;
    if (has_option(OPTION_TRACED))
        kept =
            mean3(traced_surroundings(TRACED_DIFFUSE, traced_pixel(pixel, GUIDE_GROUND, position, vec3(0, 1, 0))).open);
    float lit = 0.0, unshadowed = 0.0;
    for (uint i = 0; has_option(OPTION_SHADOWS) && i < frame.light_count; i++) {
        PunctualLight light = PunctualLights(frame.lights).at[i];
        if (light.cascade_count == 0 || light.to_light.y <= 0.0) continue;
        float strength = mean3(light.intensity) * light.to_light.y;
        unshadowed += strength;
        lit += strength * light_visibility(light, position, vec3(0, 1, 0));
    }
    if (unshadowed > 0.0) kept = mix(kept, lit / unshadowed, GROUND_SUN_SHARE);
    return mix(kept, 1.0, smoothstep(0.6, 1.0, length(position - frame.ground_center) / frame.ground_radius));
}

// Display values, premultiplied: the tone map must see a half-covering surface at its own brightness.
Composite to_display(Composite seen) {
    float coverage = 1.0 - mean3(seen.open);
    if (seen.has_glass) {
        // A highlight on clear glass is brighter than the glass is opaque, and hides what is behind it.
        float glare = max3(tonemap(seen.radiance));
        if (glare > coverage) seen.open *= (1.0 - glare) / (1.0 - coverage);
        coverage = max(coverage, glare);
    }
    seen.radiance = coverage > 1e-4 ? tonemap(seen.radiance / coverage) * coverage : vec3(0);
    return seen;
}

// From blue for one fragment through green and yellow to red for eight or more.
vec4 overdraw_color(uint count) {
    float heat = saturate(log2(float(count)) / 3.0) * 3.0;
    return count == 0 ? vec4(0)
                      : vec4(saturate(heat - 1.0), min(saturate(heat), saturate(3.0 - heat)), saturate(1.0 - heat), 1);
}

struct Resolved {
    vec4 color; // display values, premultiplied
    vec4 radiance;
};

Resolved resolve_overdraw(uvec2 pixel) {
    vec4 heat = overdraw_color(Words(frame.layer_heads).at[pixel_index(pixel)]);
    vec4 color = heat.a > 0.0 ? vec4(srgb_to_linear(heat.rgb), 1) : frame.background;
    return Resolved(color, color);
}

Resolved resolve_samples(uvec2 pixel) {
    float exposure = has_option(OPTION_METERED) ? CounterBlock(frame.counters).at[0].metered_exposure : 1.0;
    PixelContents contents = pixel_contents(pixel);
    uint count = distinct_samples(contents);
    float ground = 1.0;
    if (has_option(OPTION_GROUND) && (count > 1 || opaque_color(contents, 0).a == 0.0)) ground = ground_light(pixel);
    vec3 sky = vec3(0);
    if (has_option(OPTION_SKY)) sky = environment_radiance(view_direction(vec2(pixel) + 0.5), pixel_angle()) * ground;

    vec3 color = vec3(0), open = vec3(0), radiance = vec3(0), linear_open = vec3(0);
    float behind = 0.0; // the share of the pixel that shows what is behind the model
    for (uint i = 0; i < count; i++) {
        Composite seen = composite_sample(contents, i, false);
        behind += mean3(seen.open) / float(count);
        if (has_option(OPTION_SKY)) seen = Composite(seen.radiance + seen.open * sky, vec3(0), false);
        seen.radiance *= exposure;
        radiance += seen.radiance / float(count);
        linear_open += seen.open * ground / float(count);
        seen = to_display(seen);
        color += seen.radiance;
        open += seen.open;
    }
    color /= float(count);
    open = saturate(open / float(count));

    Resolved result;
    result.radiance = vec4(radiance + linear_open * frame.background.rgb,
                           max(frame.background.a, 1.0 - saturate(mean3(linear_open))));
    if (frame.background.a > 0.0) {
        result.color = vec4(color + open * ground * frame.background.rgb, 1);
    } else {
        // Pages blend alpha in sRGB, where a shadow needs less of it to look as dark.
        open *= has_option(OPTION_GROUND) ? pow(ground, 1.0 / 2.2) : 1.0;
        result.color = vec4(color + (open - min3(open)) * TYPICAL_PAGE, 1.0 - min3(open));
    }
    if (has_option(OPTION_GRID)) result.color = over(grid_color(pixel) * saturate(behind), result.color);
    return result;
}

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (!is_in_picture(pixel)) return;
    bool is_overdraw = has_option(OPTION_CHANNEL) && frame.channel == CHANNEL_OVERDRAW;
    Resolved result = is_overdraw ? resolve_overdraw(pixel) : resolve_samples(pixel);
    if (has_option(OPTION_RADIANCE)) Vec4s(plane_row(frame.planes.radiance, pixel, 16)).at[pixel.x] = result.radiance;

    vec4 color = result.color;
    if (has_option(OPTION_WIREFRAME)) color = over(wire_color(pixel, color.rgb), color);
    if (has_option(OPTION_OUTLINE)) color = over(outline_color(pixel), color);
    vec3 straight = color.a > 0.5 / 255.0 ? color.rgb / color.a : vec3(0);
    imageStore(picture, ivec2(pixel), vec4(linear_to_srgb(saturate(straight)), color.a));
}
