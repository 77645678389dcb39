#version 460
// Makes level push.index of the depth pyramid, from the samples or from the level below.
#include "pyramid.glsl"
#include "samples.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

void main() {
    uint level = push.index;
    uvec2 texel = gl_GlobalInvocationID.xy;
    if (any(greaterThanEqual(texel, level_size(level)))) return;

    // Both are read as words, which order as the depths do. A sample's depth is its second word.
    bool is_base = level == 0;
    uint below = max(level, 1) - 1, rows = is_base ? 4 * SAMPLES : 4, stride = is_base ? 2 : 1;
    uvec2 size = is_base ? uvec2(frame.width, frame.height * SAMPLES) : level_size(below);
    Address source = is_base ? frame.raster.samples + 4 : frame.raster.pyramid + 4 * frame.raster.level_starts[below];
    uvec4 columns = min(4 * texel.x + uvec4(0, 1, 2, 3), size.x - 1) * stride;
    uint farthest = ~0u;
    for (uint y = texel.y * rows; y < min((texel.y + 1) * rows, size.y); y++) {
        Words row = Words(source + uint64_t(y * size.x) * (4 * stride));
        farthest =
            min(farthest, min(min(row.at[columns.x], row.at[columns.y]), min(row.at[columns.z], row.at[columns.w])));
    }
    Words(frame.raster.pyramid).at[pyramid_index(level, texel)] = farthest;
}
