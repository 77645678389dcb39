#version 460
// Six vertices for each quad of the 2D layer.
#define VARYING out
#include "paint.glsl"

layout(buffer_reference, scalar, buffer_reference_align = 16) readonly buffer Quads { Quad at[]; };

vec4 premultiplied(uint rgba) {
    vec4 color = unpackUnorm4x8(rgba).wzyx;
    return vec4(color.rgb * color.a, color.a);
}

void main() {
    uint index = uint(gl_VertexIndex) / 6, turn = uint(gl_VertexIndex) % 6;
    vec2 corner = vec2(0x32u >> turn & 1u, 0x2cu >> turn & 1u);
    Quads quads = Quads(push.quads);
    vec2 axis = quads.at[index].axis, reach = quads.at[index].reach;
    vec2 offset = (2 * corner - 1) * reach;
    vec2 pixel = quads.at[index].center + offset.x * axis + offset.y * vec2(-axis.y, axis.x);
    gl_Position = vec4(pixel * push.to_clip - 1, 0, 1);

    vec4 local = quads.at[index].local;
    v_place = vec4(mix(local.xy, local.zw, corner), offset);
    v_color = premultiplied(quads.at[index].color);
    v_shape = quads.at[index].shape;
    if (paints(PAINT_SHAPE)) {
        v_edge = premultiplied(quads.at[index].border_color);
    } else {
        v_place.xy *= push.to_texels;
        vec4 centers = v_shape * push.to_texels.xyxy + vec4(0.5, 0.5, -0.5, -0.5);
        v_shape = clamp(vec4(centers.xy, max(centers.xy, centers.zw)), vec4(0.5), push.image_size.xyxy - 0.5);
        v_edge = (reach - PAINT_FRINGE).xyxy;
    }
}
