#version 460
// Shades a blended or transmissive fragment and links it into its pixel's list, to be sorted and composited later.
#extension GL_EXT_demote_to_helper_invocation : require

#include "layering.glsl"
#include "refraction.glsl"
#include "shading.glsl"

layout(early_fragment_tests) in;

// There is as much room for these as for layers.
void add_refraction(Refraction refraction) {
    CounterBlock counters = CounterBlock(frame.counters);
    uint index = atomicAdd(counters.at[0].refractions, 1);
    Refractions(frame.refractions).at[index] = refraction;
    if (index % GROUP != 0) return;
    atomicMax(counters.at[0].refraction_groups[0], min(index / GROUP + 1, GROUPS_PER_ROW));
    atomicMax(counters.at[0].refraction_groups[1], index / (GROUP * GROUPS_PER_ROW) + 1);
    counters.at[0].refraction_groups[2] = 1;
}

void main() {
    uvec2 pixel = uvec2(gl_FragCoord.xy);
    uint mask = unhidden_samples(pixel);
    if (has_option(OPTION_COMPUTED_SAMPLES) && mask == 0) demote; // there is then no depth attachment to test early
    Surface surface = interpolated_surface();
    Inputs inputs = read_material(surface);
    if (has_feature(FEATURE_MASK)) mask &= cutout_samples(inputs.alpha, material.alpha_cutoff);
    float alpha = has_feature(FEATURE_BLEND) ? inputs.alpha : 1.0;
    if (mask == 0 || alpha == 0.0 || gl_HelperInvocation) return;

    LayerColors colors = LayerColors(unlit_radiance(inputs), vec3(0), vec3(0));
    Refraction refraction;
    if (is_lit()) {
        Bsdf bsdf = make_bsdf(surface, inputs, direction_to_eye(surface.position));
        colors.radiance = reflected_light(surface, bsdf, estimated_ambient(bsdf, inputs.occlusion));
        if (has_feature(FEATURE_TRANSMISSION)) {
            vec3 tint = bsdf.transmission * volume_transmittance(inputs.thickness);
            colors.open = tint * plan_refraction(surface, inputs, bsdf.specular.basis[2], pixel, refraction);
            colors.through = tint - colors.open;
            mask |= LAYER_GLASS | (max3(colors.open) > 0.0 ? LAYER_REFRACTS : 0u);
        }
    }
    colors = LayerColors(colors.radiance * alpha, mix(vec3(1), colors.through, alpha), colors.open * alpha);

    refraction.layer = add_layer(pixel, gl_FragCoord.z, colors, mask);
    if (has_feature(FEATURE_TRANSMISSION) && (mask & LAYER_REFRACTS) != 0 && refraction.layer != 0)
        add_refraction(refraction);
}
