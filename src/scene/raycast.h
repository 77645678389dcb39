// Single rays against a world as it is posed, by way of the boxes that it has anyway: there is no tree to build.
#pragma once

#include "scene/world.h"

namespace vt {

// In the world's space.
struct Ray {
    DVec3 origin;
    DVec3 direction; // of unit length
    f64 min_distance;
    f64 max_distance;
    f64 radius; // points and lines are hit within radius + spread * distance
    f64 spread;
    bool hits_back_faces;
};

struct RayHit {
    const Actor* actor; // null when there is none
    u32 placement;
    u32 primitive; // of Model::primitives
    u32 material;
    u32 element; // a triangle, a line or a point
    f64 distance;
    DVec3 point;
    DVec3 normal;
};

// Fails only for lack of memory.
[[nodiscard]] bool world_raycast(const World& world, const Ray& ray, RayHit* hit);

} // namespace vt
