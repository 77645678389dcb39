#version 460
// Shades opaque surfaces as they are rasterised, where the depth pass left their depth.
#include "fragment.glsl"
#include "shading.glsl"

layout(early_fragment_tests) in;
layout(location = 0) out vec4 out_color;

// The depth test alone would let a masked decal paint its holes, where the surface beneath has the same depth. The
// cutoff is eased, so that rounding never leaves a sample of the depth pass without a colour.
const float CUTOFF_EASE = 1e-4;

void main() {
    Surface surface = interpolated_surface();
    uint mask = ALL_SAMPLES;
    if (has_feature(FEATURE_MASK))
        mask = cutout_samples(read_base_color(surface).a, material.alpha_cutoff - CUTOFF_EASE);
    gl_SampleMask[0] = int(mask);
    out_color = vec4(storable(shade_opaque(surface, uvec2(gl_FragCoord.xy))), 1);
}
