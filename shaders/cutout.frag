#version 460
// The visibility buffer's fragment shader for masked materials.
#include "fragment.glsl"
#include "material.glsl"

layout(location = 0) out vec4 out_id;

void main() {
    uint mask = cutout_samples(read_base_color(interpolated_surface()).a, cutout_threshold());
    if (mask == 0) discard;
    gl_SampleMask[0] = int(mask);
    out_id = pack_id(uvec2(v_instance + 1, gl_PrimitiveID));
}
