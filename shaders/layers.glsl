// The colours of a Layer.
#ifndef LAYERS_GLSL
#define LAYERS_GLSL

#include "common.glsl"

struct LayerColors {
    vec3 radiance;
    vec3 through;
    vec3 open;
};

uint layer_mask(Layer layer) { return layer.open_b_mask >> 16; }

LayerColors layer_colors(Layer layer) {
    vec2 blues = unpackHalf2x16(layer.radiance_through_b);
    return LayerColors(vec3(unpackHalf2x16(layer.radiance_rg), blues.x),
                       vec3(unpackHalf2x16(layer.through_rg), blues.y),
                       vec3(unpackHalf2x16(layer.open_rg), unpackHalf2x16(layer.open_b_mask).x));
}

Layer make_layer(uint next, float depth, uint order, LayerColors colors, uint mask) {
    vec3 radiance = storable(colors.radiance), through = saturate(colors.through), open = saturate(colors.open);
    return Layer(next, depth, order, packHalf2x16(radiance.rg), packHalf2x16(through.rg), packHalf2x16(open.rg),
                 packHalf2x16(vec2(radiance.b, through.b)), packHalf2x16(vec2(open.b, 0)) | mask << 16);
}

#endif
