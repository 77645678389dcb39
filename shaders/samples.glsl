// The compute rasteriser's visibility buffer: see RasterTables::samples.
#ifndef SAMPLES_GLSL
#define SAMPLES_GLSL

#include "common.glsl"

// Vulkan's standard samples go down the pixel in order, so sample n of pixel row y is in row y * SAMPLES + n.
Samples sample_row(uint row) { return Samples(frame.raster.samples + uint64_t(row * frame.width) * 8); }

uint64_t pack_sample(float depth, uint id) { return packUint2x32(uvec2(id, floatBitsToUint(depth))); }

#endif
