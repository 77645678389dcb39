#version 460
// What refracting glass sees: at each pixel, all that lies behind the nearest such glass, or everything where there is
// none. The first image holds radiance and coverage. The second holds a weight, which both are multiplied by: 0 where
// an opaque surface stands in front of the glass, so that blurring does not spread it there.
#include "composite.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;
layout(set = SET_FRAME, binding = BIND_BACKDROP_TOP, rgba16f) uniform writeonly image2DArray backdrop;

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (!is_in_picture(pixel)) return;
    PixelContents contents = pixel_contents(pixel);
    bool hides_glass = Words(frame.hidden_glass).at[pixel_index(pixel)] != 0;
    uint count = distinct_samples(contents);
    vec4 sum = vec4(0);
    float weight = 0.0;
    for (uint i = 0; i < count; i++) {
        uint wanted = LAYER_REFRACTS | 1u << i, glass = contents.first_layer;
        while (glass != 0 && (layer_mask(Layers(frame.layers).at[glass]) & wanted) != wanted)
            glass = Layers(frame.layers).at[glass].next;
        if (glass == 0 && hides_glass) continue;
        PixelContents behind = contents;
        if (glass != 0) behind.first_layer = Layers(frame.layers).at[glass].next;
        Composite seen = composite_sample(behind, i, true);
        sum += vec4(seen.radiance, 1.0 - mean3(seen.open));
        weight++;
    }
    imageStore(backdrop, ivec3(pixel, 0), min(sum / float(count), HALF_MAX));
    imageStore(backdrop, ivec3(pixel, 1), vec4(weight / float(count)));
}
