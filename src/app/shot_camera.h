// A camera in the form in which it is saved. Every picture is drawn from one, so one that is read back gives the same.
#pragma once

#include "app/options.h"

namespace vt {

constexpr u32 MAX_MEASURED_POSES = 256; // for the bounds of a sequence

// A point p of the file lies at (p - center) * scale in the space of the cameras.
struct Normalization {
    DVec3 center;
    f64 scale;
};

struct ShotCamera {
    DVec3 right, up, back, eye;
    bool orthographic;
    f64 focal;               // pixels for each unit, at a depth of one or, if orthographic, at any
    f64 focus;               // the distance to what it looks at; 0 if unknown
    f64 near_clip, far_clip; // 0 to fit them to the scene
    f64 time;
};

// A vt_camera is always in the file's space.
ShotCamera shot_camera_from(const vt_camera& camera, Size size, Normalization space);
vt_camera shot_camera_to_draw(const ShotCamera& shot, Size size, Normalization space);

} // namespace vt
