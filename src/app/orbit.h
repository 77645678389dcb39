// A turntable camera: it circles a target and keeps the horizon level. Pure arithmetic; angles are in degrees.
#pragma once

#include "app/options.h"
#include "base/defaults.h"

namespace vt {

struct Orbit {
    DVec3 target;
    DVec3 axis; // a unit vector; up
    Direction direction;
    f64 distance;
    f64 home_distance; // zoom stays within a range round this
    f64 fov;
    bool orthographic;
};

// Azimuth 0 looks from as near +Z as a level view can, and from -Y when the axis is Z.
Orbit orbit_around(DVec3 target, DVec3 axis, Direction direction, f64 distance, f64 fov, bool orthographic);
// Shows what the camera does.
Orbit orbit_from_camera(const vt_camera& camera);
vt_camera orbit_camera(const Orbit& orbit);

// Drags are in heights of the picture, x to the right and y down; the model follows the pointer.
void orbit_turn(Orbit* orbit, f64 x, f64 y);
void orbit_pan(Orbit* orbit, f64 x, f64 y);
// Swings the view round the axis, and leaves the eye where it is.
void orbit_look_round(Orbit* orbit, f64 degrees);
// Turns the head, not the model: the eye stays, and the view follows the pointer.
void orbit_look(Orbit* orbit, f64 x, f64 y);
// Moves eye and target alike: to the right, along the axis and ahead, in the file's units.
void orbit_fly(Orbit* orbit, DVec3 step);
// Keeps still what is at that place, measured from the picture's centre as drags are.
void orbit_zoom_at(Orbit* orbit, f64 notches, f64 x, f64 y);
// Centres a point, and keeps it as far away as it was.
void orbit_centre(Orbit* orbit, DVec3 point);
// Moves so that a box fills the picture.
void orbit_fit(Orbit* orbit, DVec3 low, DVec3 high, f64 aspect);
// Positive notches of the wheel move closer.
void orbit_zoom(Orbit* orbit, f64 notches);

struct Axes {
    DVec3 right, up, back;
};

Axes camera_axes(const vt_camera& camera);

// Bits 0, 1 and 2 of the index choose the high side in x, y and z.
inline DVec3 box_corner(DVec3 low, DVec3 high, u32 index) {
    return {index & 1 ? high.x : low.x, index & 2 ? high.y : low.y, index & 4 ? high.z : low.z};
}

inline DVec3 point_from_array(const f64 values[3]) { return {values[0], values[1], values[2]}; }

inline void point_to_array(DVec3 point, f64 values[3]) {
    values[0] = point.x;
    values[1] = point.y;
    values[2] = point.z;
}

} // namespace vt
