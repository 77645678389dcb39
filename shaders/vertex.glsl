// The part of a vertex shader that all raster passes share, so that they agree on every depth to the last bit.
#ifndef VERTEX_GLSL
#define VERTEX_GLSL

#include "common.glsl"

invariant gl_Position;

struct Vertex {
    uint draw;
    Transform transform;
    vec3 position;
};

Vertex place_vertex() {
    Vertex vertex;
    vertex.draw = Visibles(frame.visible).at[gl_InstanceIndex].draw;
    vertex.transform = Transforms(frame.transforms).at[Visibles(frame.visible).at[gl_InstanceIndex].transform];
    vec3 local = Vec3s(Draws(frame.draws).at[vertex.draw].positions).at[gl_VertexIndex];
    vertex.position = transform_point(vertex.transform, local);
    gl_Position = push.view_projection * vec4(vertex.position, 1);
    gl_PointSize = 1.0;
    return vertex;
}

#endif
