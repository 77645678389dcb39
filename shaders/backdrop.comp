#version 460
// The picture so far, without a background, for glass to refract. Alpha is coverage.
#include "composite.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;
layout(set = SET_FRAME, binding = BIND_BACKDROP_TOP, rgba16f) uniform writeonly image2D backdrop;

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (!is_in_picture(pixel)) return;
    PixelContents contents = pixel_contents(pixel);
    uint count = distinct_samples(contents);
    vec4 sum = vec4(0);
    for (uint i = 0; i < count; i++) {
        Composite seen = composite_sample(contents, i);
        sum += vec4(seen.radiance, 1.0 - mean3(seen.open));
    }
    imageStore(backdrop, ivec2(pixel), min(sum / float(count), HALF_MAX));
}
