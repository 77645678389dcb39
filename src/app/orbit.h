// A turntable camera: it circles a target and keeps the horizon level. Pure arithmetic; angles are in degrees.
#pragma once

#include "app/options.h"

namespace vt {

constexpr f64 DEFAULT_FOV = 40;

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
// Positive notches of the wheel move closer.
void orbit_zoom(Orbit* orbit, f64 notches);

inline DVec3 point_from_array(const f64 values[3]) { return {values[0], values[1], values[2]}; }

inline void point_to_array(DVec3 point, f64 values[3]) {
    values[0] = point.x;
    values[1] = point.y;
    values[2] = point.z;
}

} // namespace vt
