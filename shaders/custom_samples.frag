#version 460
// The host that stands for samples_cutout.frag.
#include "custom.glsl"
#include "hardware_samples.glsl"

void main() {
    vec2 slope = depth_slope();
    draw_samples(custom_cutout_samples(), v_instance, slope);
}
