#version 460
// Empties the compute rasteriser's samples. A thread takes two at a time, four times over.
#include "lists.glsl"

DECLARE_BUFFER(SamplePairs, uvec4, 16);

void main() {
    if (list_group() >= push.count) return;
    uint first = list_group() * (4 * GROUP);
    SamplePairs pairs = SamplePairs(frame.raster.samples + uint64_t(first) * 16);
    for (uint i = 0; i < 4; i++) pairs.at[i * GROUP + gl_LocalInvocationIndex] = uvec4(0);
}
