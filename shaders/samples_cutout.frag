#version 460
#include "fragment.glsl"
#include "hardware_samples.glsl"
#include "material.glsl"

void main() { draw_samples(cutout_samples(read_base_color(interpolated_surface()).a, cutout_threshold()), v_instance); }
