#version 460
// Every attribute that the material needs: for forward shading, and wherever alpha decides what is drawn.
#include "packing.glsl"
#include "surface.glsl"
#include "vertex.glsl"

#define VARYING out
#include "varyings.glsl"

void main() {
    Vertex vertex = place_vertex();
    Draws draws = Draws(frame.draws);
    Orientation turn = orientation_of(vertex.transform);

    v_instance = gl_InstanceIndex;
    v_position = v_center_position = vertex.position;
    v_scale = mean_scale(vertex.transform);
    v_normal = v_center_normal = vec3(0);
    v_tangent = vec4(0);
    v_color = vec4(1);
    v_uvs = vec4(0);
    if (has_vertex(VERTEX_NORMALS))
        v_normal = v_center_normal =
            unpack_normal(Words(draws.at[vertex.draw].normals).at[gl_VertexIndex]) * turn.normal_rows;
    if (has_vertex(VERTEX_TANGENTS)) {
        vec4 tangent = unpack_tangent(Words(draws.at[vertex.draw].tangents).at[gl_VertexIndex]);
        v_tangent = vec4(tangent.xyz * turn.rows, tangent.w * turn.handedness);
    }
    if (has_vertex(VERTEX_COLORS)) v_color = unpack_color(WordPairs(draws.at[vertex.draw].colors).at[gl_VertexIndex]);
    if (has_vertex(VERTEX_UV0)) v_uvs.xy = Vec2s(draws.at[vertex.draw].uvs).at[gl_VertexIndex];
    if (has_vertex(VERTEX_UV1))
        v_uvs.zw = Vec2s(draws.at[vertex.draw].uvs).at[draws.at[vertex.draw].vertex_count + gl_VertexIndex];
}
