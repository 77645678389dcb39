#version 460
// Gives each layer of rough or solid glass the light that comes through it, from the backdrop and the sky.
#include "environment.glsl"
#include "layers.glsl"
#include "lists.glsl"
#include "packing.glsl"

layout(set = SET_FRAME, binding = BIND_BACKDROP) uniform sampler2DArray backdrop;

const float OWN_PIXEL_WEIGHT = 0.002; // what is straight behind fills in where the source is hidden

struct Weighted {
    vec4 sum;
    float weight;
};

void add_tap(inout Weighted total, vec2 uv, float level, float weight) {
    total.sum += weight * textureLod(backdrop, vec3(uv, 0), level);
    total.weight += weight * textureLod(backdrop, vec3(uv, 1), level).x;
}

// A cubic B-spline from four bilinear reads (Sigg and Hadwiger 2005), which hides the blocks of a coarse mip. The
// finest level stays sharp.
void add_level(inout Weighted total, vec2 uv, float level, float weight) {
    vec2 size = max(floor(picture_size() / exp2(level)), 1.0);
    vec2 at = uv * size - 0.5, f = fract(at), g = 1.0 - f;
    vec2 w0 = g * g * g / 6.0, w3 = f * f * f / 6.0, w1 = 2.0 / 3.0 - f * f * (1.0 - 0.5 * f);
    vec2 low = w0 + w1;
    vec2 a = (at - f - 0.5 + w1 / low) / size, b = (at - f + 1.5 + w3 / (1.0 - low)) / size;
    for (uint i = 0; i < 4; i++) {
        bvec2 is_high = bvec2(i & 1u, i >> 1);
        vec2 share = mix(low, 1.0 - low, is_high);
        add_tap(total, level == 0.0 ? uv : mix(a, b, is_high), level, weight * share.x * share.y);
    }
}

// Radiance, and in alpha the share that is the plain background. `shift` is -1 for red, 0 for green and 1 for blue.
vec4 look_through(Refraction refraction, float shift) {
    vec2 blur_card = unpackHalf2x16(refraction.blur_card);
    vec2 source = unpackUnorm2x16(refraction.source) + shift * unpackHalf2x16(refraction.dispersion);
    float level = log2(clamp(blur_card.x, 1.0, max(picture_size().x, picture_size().y)));
    Weighted total = Weighted(vec4(0), 1e-12);
    add_tap(total, (vec2(refraction.pixel & 0xffffu, refraction.pixel >> 16) + 0.5) / picture_size(), 0.0,
            OWN_PIXEL_WEIGHT);
    for (uint i = 0; i < 2; i++)
        add_level(total, source, floor(level) + float(i), i == 0 ? 1.0 - fract(level) : fract(level));
    vec4 seen = total.sum / total.weight;

    vec3 beyond = normalize(mix(unpack_normal(refraction.beyond), unpack_normal(refraction.beyond_blue), shift));
    float open = saturate(1.0 - seen.a);
    return vec4(seen.rgb + open * (1.0 - blur_card.y) * environment_specular(beyond, refraction.roughness),
                open * blur_card.y);
}

void main() {
    if (list_index() >= CounterBlock(frame.counters).at[0].refractions) return;
    Refraction refraction = Refractions(frame.refractions).at[list_index()];
    Layer layer = Layers(frame.layers).at[refraction.layer];
    LayerColors colors = layer_colors(layer);
    vec3 tint = colors.open;
    colors.open = vec3(0);

    bool disperses = refraction.dispersion != 0 || refraction.beyond != refraction.beyond_blue;
    for (uint i = 0; i < (disperses ? 3 : 1); i++) {
        vec3 share = disperses ? tint * vec3(equal(uvec3(i), uvec3(0, 1, 2))) : tint;
        vec4 seen = look_through(refraction, disperses ? float(i) - 1.0 : 0.0);
        colors.radiance += share * seen.rgb;
        colors.open += share * seen.a;
    }
    Layers(frame.layers).at[refraction.layer] =
        make_layer(layer.next, layer.depth, layer.order, colors, layer_mask(layer));
}
