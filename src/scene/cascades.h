// Fits the cascaded shadow maps of one directional light.
#pragma once

#include "scene/camera.h"

namespace vt {

inline constexpr u32 MAX_CASCADES = 4;

// A point at view depth d (ViewMatrices::forward from the eye) uses the first cascade with d <= split, or the last one.
// From split - blend on it fades into the next, which covers that band too.
struct Cascade {
    // From render space to the light's clip space: x and y in [-1, 1]; depth from 0, nearest the light, to 1. It has
    // the handedness of a camera's view_projection: seen from the light, triangles wind as they do seen from a camera.
    Mat4 matrix;
    f32 split;       // FLT_MAX for the last
    f32 blend;       // 0 for the last
    f32 texel_size;  // in render space; texels are square
    f32 depth_range; // the render-space distance from depth 0 to depth 1
};

struct Cascades {
    u32 count; // 0 when there is no caster
    Cascade cascades[MAX_CASCADES];
};

// Texels kept free on each side of what a cascade must cover, for the filter and the normal offset.
inline constexpr u32 CASCADE_BORDER = 8;

struct CascadeRequest {
    View view;
    DVec3 origin;
    u32 width; // of the picture, in pixels
    u32 height;
    Aabb bounds; // casts and receives shadows
    // Receives only, such as a ground plane. The maps hold the part that a shadow can reach; a point outside a map is
    // lit.
    const Aabb* receiver;
    Vec3 to_light;
    u32 map_size;
};

// Gives as few cascades as bring about a texel to each pixel. When one map of the whole scene does, that is the only
// one, and it does not depend on the view: its shadows can be kept while the camera moves.
Cascades cascades_fit(const CascadeRequest& request);

} // namespace vt
