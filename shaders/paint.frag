#version 460
// The colour of a quad of the 2D layer, premultiplied. A software device runs both sides of a branch, so all that is
// costly is chosen by specialisation.
#define VARYING in
#include "paint.glsl"

layout(set = SET_TEXTURES, binding = 0) uniform sampler2D image;
layout(location = 0) out vec4 result;

// Exact for a box that lies along the pixel's sides, however thin.
float box_coverage(vec2 offset, vec2 reach) {
    vec2 overlap = clamp(reach + 0.5 - abs(offset), vec2(0), clamp(2 * reach, 0, 1));
    return overlap.x * overlap.y;
}

float rounded_coverage(vec2 offset, vec2 reach, float radius) {
    vec2 past = abs(offset) - reach + radius;
    float arc = min(past.x, past.y) > 0 && radius > 0 ? clamp(radius + 0.5 - length(past), 0, 1) : 1;
    return min(box_coverage(offset, reach), arc);
}

vec4 shape_color() {
    bool is_glyph = v_shape.z == PAINT_GLYPH;
    float ink = texelFetch(image, is_glyph ? ivec2(v_place.xy) : ivec2(0), 0).r;
    float outer = rounded_coverage(v_place.xy, v_shape.xy, v_shape.z);
    float inner = rounded_coverage(v_place.xy, v_shape.xy - v_shape.w, v_shape.z - v_shape.w);
    return is_glyph ? v_color * ink : v_color * inner + v_edge * (outer - inner);
}

vec4 as_stored(vec4 texel) {
    if (paints(PAINT_ENCODE))
        texel.rgb =
            mix(1.055 * pow(texel.rgb, vec3(1 / 2.4)) - 0.055, 12.92 * texel.rgb, lessThan(texel.rgb, vec3(0.0031308)));
    return texel;
}

vec4 weighted(vec4 texel) { return paints(PAINT_OPAQUE) ? vec4(texel.rgb, 1) : vec4(texel.rgb * texel.a, texel.a); }
vec4 fetch(vec2 place) { return texelFetch(image, ivec2(place), 0); }

vec4 image_color() {
    vec2 place = clamp(v_place.xy, v_shape.xy, v_shape.zw);
    if (paints(PAINT_NEAREST)) return weighted(as_stored(fetch(place)));
    if (paints(PAINT_FILTERED)) {
        vec2 uv = v_place.xy / push.image_size;
        return weighted(as_stored(textureGrad(image, place / push.image_size, dFdx(uv), dFdy(uv))));
    }
    vec2 low = floor(place - 0.5), share = place - 0.5 - low, high = ceil(place - 0.5);
    vec4 mean = mix(mix(weighted(fetch(low)), weighted(fetch(vec2(high.x, low.y))), share.x),
                    mix(weighted(fetch(vec2(low.x, high.y))), weighted(fetch(high)), share.x), share.y);
    return paints(PAINT_ENCODE) ? weighted(as_stored(vec4(mean.rgb / max(mean.a, 1e-6), mean.a))) : mean;
}

void main() {
    if (paints(PAINT_STRAIGHTEN)) {
        vec4 texel = fetch(gl_FragCoord.xy);
        if (texel.a == 0) discard;
        result = vec4(texel.rgb / texel.a, texel.a);
    } else if (paints(PAINT_SHAPE)) {
        result = shape_color();
    } else if (paints(PAINT_NEAREST | PAINT_FILTERED | PAINT_WEIGHTED)) {
        result = v_color * image_color();
        if (paints(PAINT_EDGES)) result *= box_coverage(v_place.zw, v_edge.xy);
    } else {
        result = v_color;
    }
}
