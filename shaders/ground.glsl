// The ground: a level plane under the model that is never drawn, but darkens the background where light is kept off it.
#ifndef GROUND_GLSL
#define GROUND_GLSL

#include "common.glsl"

// The view distance at which a pixel sees the ground from above, or 0.
float ground_distance(vec2 position) {
    vec3 origin = view_origin(position), direction = view_direction(position);
    if (direction.y >= 0.0) return 0.0;
    float distance = (frame.ground_center.y - origin.y) / direction.y;
    vec3 offset = origin + direction * distance - frame.ground_center;
    return distance > 0.0 && length(offset) < frame.ground_radius ? distance : 0.0;
}

#endif
