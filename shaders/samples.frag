#version 460
#include "hardware_samples.glsl"

layout(location = 0) flat in uint instance;

void main() { draw_samples(ALL_SAMPLES, instance); }
