// A material shader with each kind of variable and index that the linker rewrites.
#version 450
#extension GL_EXT_demote_to_helper_invocation : require

struct Item {
    mat3 turn;
    vec2 pair[2];
};

layout(constant_id = 0) const int COUNT = 2;

layout(binding = 0) uniform Parameters {
    layout(row_major) mat2x3 frames[2];
    int chosen;
};

layout(binding = 1) readonly buffer Storage {
    float time;
    Item items[];
};

layout(binding = 2) uniform sampler2D first;
layout(location = 3) in vec2 uv;
layout(location = 0) out vec4 out_base_color;

float kept[COUNT];

void main() {
    if (!gl_FrontFacing) discard;
    if (gl_FragCoord.x < time) demote;
    kept[chosen] = frames[chosen][chosen][chosen];
    out_base_color = texture(first, uv + items[chosen].pair[1]) * kept[1];
}
