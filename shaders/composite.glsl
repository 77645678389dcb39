// What one sample shows: its sorted layers, over its opaque surface or over nothing.
#ifndef COMPOSITE_GLSL
#define COMPOSITE_GLSL

#include "attachments.glsl"
#include "layers.glsl"

struct Composite {
    vec3 radiance;
    vec3 open; // the share of the background that shows
    bool has_glass;
};

struct PixelContents {
    uvec2 pixel;
    uint owners;
    uint first_layer;
};

PixelContents pixel_contents(uvec2 pixel) {
    PixelContents contents = PixelContents(pixel, 0, 0);
    if (!has_option(OPTION_FORWARD)) contents.owners = Words(frame.owners).at[pixel_index(pixel)];
    if (has_option(OPTION_LAYERS)) contents.first_layer = Words(frame.layer_heads).at[pixel_index(pixel)];
    return contents;
}

// Alpha is 1 where there is an opaque surface.
vec4 opaque_color(PixelContents contents, uint index) {
    if (has_option(OPTION_FORWARD))
        return is_covered(contents.pixel, index) ? fetch_forward(contents.pixel, index) : vec4(0);
    uint owner = contents.owners >> (4 * index) & 15u;
    if (owner == 0) return vec4(0);
    return unpack_halves(
        HalfColors(frame.colors).at[(owner - 1) * frame.width * frame.height + pixel_index(contents.pixel)]);
}

// 1 when every sample of the pixel shows the same, as most do.
uint distinct_samples(PixelContents contents) {
    if (SAMPLES == 1) return 1;
    bool is_uniform = contents.owners == 0 || contents.owners == 0x1111u;
    if (has_option(OPTION_FORWARD)) {
        vec4 first = opaque_color(contents, 0);
        for (uint i = 1; i < SAMPLES; i++) is_uniform = is_uniform && opaque_color(contents, i) == first;
    }
    for (uint at = contents.first_layer; has_option(OPTION_LAYERS) && at != 0 && is_uniform;
         at = Layers(frame.layers).at[at].next)
        is_uniform = (Layers(frame.layers).at[at].open_b_mask >> 16 & ALL_SAMPLES) == ALL_SAMPLES;
    return is_uniform ? 1 : SAMPLES;
}

// Before refraction has been looked up, glass that will refract lets its light straight through.
Composite composite_sample(PixelContents contents, uint index, bool is_before_refraction) {
    Composite result = Composite(vec3(0), vec3(0), false);
    vec3 through = vec3(1);
    for (uint at = contents.first_layer; has_option(OPTION_LAYERS) && at != 0 && max3(through) > 1e-4;) {
        Layer layer = Layers(frame.layers).at[at];
        at = layer.next;
        if ((layer_mask(layer) >> index & 1u) == 0) continue;
        LayerColors colors = layer_colors(layer);
        if (is_before_refraction) colors = LayerColors(colors.radiance, colors.through + colors.open, vec3(0));
        result.radiance += through * colors.radiance;
        result.open += through * colors.open;
        result.has_glass = result.has_glass || (layer_mask(layer) & LAYER_GLASS) != 0;
        through *= colors.through;
    }
    vec4 opaque = opaque_color(contents, index);
    result.radiance += through * opaque.rgb;
    result.open += through * (1.0 - opaque.a);
    return result;
}

#endif
