#version 460
// Automatic exposure: finds, from a grid of pixels, the factor that puts the model's brighter parts just under white.
// The background and the few brightest highlights do not count. One workgroup does it all.
#include "composite.glsl"

layout(local_size_x = GROUP) in;

const uint GRID = 128;
const uint STEPS_PER_STOP = 8;
const uint BUCKETS = 40 * STEPS_PER_STOP;
const float LOWEST_STOP = -24.0;
const float PERCENTILE = 0.9;
const float PERCENTILE_RADIANCE = 0.75;

shared uint histogram[BUCKETS];

void main() {
    for (uint i = gl_LocalInvocationIndex; i < BUCKETS; i += GROUP) histogram[i] = 0;
    barrier();
    for (uint i = gl_LocalInvocationIndex; i < GRID * GRID; i += GROUP) {
        uvec2 pixel = uvec2((vec2(i % GRID, i / GRID) + 0.5) / float(GRID) * picture_size());
        Composite seen = composite_sample(pixel_contents(pixel), 0, false);
        float stop = log2(max(max3(seen.radiance), 1e-30)) - LOWEST_STOP;
        if (stop > 0.0) atomicAdd(histogram[min(uint(stop * float(STEPS_PER_STOP)), BUCKETS - 1)], 1);
    }
    barrier();
    if (gl_LocalInvocationIndex != 0) return;

    uint total = 0;
    for (uint i = 0; i < BUCKETS; i++) total += histogram[i];
    float wanted = PERCENTILE * float(total);
    uint bucket = 0;
    for (; bucket + 1 < BUCKETS && float(histogram[bucket]) < wanted; bucket++) wanted -= float(histogram[bucket]);
    float stop = (float(bucket) + wanted / max(float(histogram[bucket]), 1.0)) / float(STEPS_PER_STOP) + LOWEST_STOP;
    CounterBlock(frame.counters).at[0].metered_exposure =
        frame.exposure_bias * (total == 0 ? 1.0 : PERCENTILE_RADIANCE / exp2(stop));
}
