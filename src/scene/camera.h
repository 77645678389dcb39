// Where a picture is taken from, and the matrices that take it. Angles are in radians.
#pragma once

#include "scene/world.h"

namespace vt {

struct Lens {
    bool orthographic;
    f32 yfov;   // perspective only
    f64 height; // orthographic only: what the picture spans, in the file's units
    f64 znear;  // a file camera's own clip distances; 0 leaves either to the scene's bounds
    f64 zfar;
    bool clips_behind; // an orthographic lens otherwise also shows what is behind the eye
};

// The view looks along -back. The axes are orthonormal and right-handed.
struct View {
    DVec3 eye; // in the world's space
    DVec3 right;
    DVec3 up;
    DVec3 back;
    Lens lens;
    f64 focus; // the distance to what is looked at, which a viewer orbits; 0 for a file's camera
};

// An `up` that is zero or along the line of sight is replaced; an eye on the target looks down -Z. An orthographic view
// spans at the target what the perspective one would.
View view_look_at(DVec3 eye, DVec3 target, DVec3 up, f32 yfov, bool orthographic);

// The node's scale is ignored, as glTF asks.
View view_from_camera(const PosedCamera& posed);

struct Framing {
    f32 azimuth;   // 0 looks from +Z, a quarter turn from +X
    f32 elevation; // positive looks from above
    f32 yfov;
    f32 aspect; // width over height
    bool orthographic;
    DVec3 up; // what the angles are measured round; zero stands for +Y
};

// The closest view from that direction that shows all the posed vertices, centred, with a small margin.
View view_frame(const World& world, const Framing& framing, Pool* pool);

// Likewise for all that each pose goes through during its present animation. The poses are left as they were found, but
// for their versions.
View view_frame_animation(const World& world, const Framing& framing, Pool* pool);

// Half the picture's width and height: at a depth of one, or at any depth for an orthographic view.
Vec2 view_half_size(const View& view, f32 aspect);

// All in render space. Clip space is Vulkan's, with y down, and depth is reversed: 1 at znear and 0 at zfar.
struct ViewMatrices {
    Mat4 view_projection;
    Vec3 eye;
    Vec3 forward;
    f32 znear; // distances along `forward`; an orthographic view's may be negative
    f32 zfar;
};

// `bounds` holds all that is to be drawn, in render space: Pose::bounds, joined with the ground if there is one.
ViewMatrices view_matrices(const View& view, f32 aspect, DVec3 origin, const Aabb& bounds);

} // namespace vt
