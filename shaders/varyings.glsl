// What surface.vert hands to a fragment shader. Where a triangle covers only part of a pixel, the centroid keeps
// lighting inside the triangle; derivatives need values at the pixel's centre.
#ifndef VARYINGS_GLSL
#define VARYINGS_GLSL

layout(location = 0) flat VARYING uint v_instance;
layout(location = 1) centroid VARYING vec3 v_position;
layout(location = 2) centroid VARYING vec3 v_normal;
layout(location = 3) centroid VARYING vec4 v_tangent;
layout(location = 4) centroid VARYING vec4 v_color;
layout(location = 5) VARYING vec4 v_uvs;
layout(location = 6) VARYING vec3 v_center_position;
layout(location = 7) VARYING vec3 v_center_normal;
layout(location = 8) flat VARYING float v_scale;

#endif
