#version 460
// The host that lights a program's own surface, as a layer. One that is not blended has been through the visibility
// pass, so its layer takes exactly the samples that it won there, and lies behind all that is blended over them.
#extension GL_EXT_demote_to_helper_invocation : require

#include "layering.glsl"

#include "custom.glsl"
#include "shading.glsl"

layout(early_fragment_tests) in;

uint won_samples(uvec2 pixel) {
    uint computed_id = Visibles(frame.visible).at[v_instance].first_id + gl_PrimitiveID;
    uint mask = 0;
    for (uint i = 0; i < SAMPLES; i++) {
        bool is_own = has_option(OPTION_COMPUTED_SAMPLES) ? computed_sample(pixel, i).x == computed_id
                                                          : fetch_id(pixel, i) == uvec2(v_instance + 1, gl_PrimitiveID);
        mask |= is_own && is_covered(pixel, i) ? 1u << i : 0u;
    }
    return mask;
}

void main() {
    uvec2 pixel = uvec2(gl_FragCoord.xy);
    bool is_blended = has_feature(FEATURE_BLEND);
    uint mask = is_blended ? unhidden_samples(pixel) : won_samples(pixel);
    if (mask == 0) demote;
    Surface surface = interpolated_surface();
    Inputs inputs = read_material(surface);
    customize(surface, inputs);
    float alpha = is_blended ? inputs.alpha : 1.0;
    if (mask == 0 || alpha == 0.0 || gl_HelperInvocation) return;

    LayerColors colors = LayerColors(shade_inputs(surface, inputs, pixel) * alpha, vec3(1.0 - alpha), vec3(0));
    add_layer(pixel, is_blended ? gl_FragCoord.z : -1.0, colors, mask);
}
