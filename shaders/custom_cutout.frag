#version 460
// The host that stands for cutout.frag.
#include "custom.glsl"

layout(location = 0) out vec4 out_id;

void main() {
    uint mask = custom_cutout_samples();
    if (mask == 0) discard;
    gl_SampleMask[0] = int(mask);
    out_id = pack_id(uvec2(v_instance + 1, gl_PrimitiveID));
}
