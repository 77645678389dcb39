#include "app/shot_camera.h"

#include "app/orbit.h"

namespace vt {

constexpr f64 HALF_DEGREE = M_PI / 360;

ShotCamera shot_camera_from(const vt_camera& camera, Size size, Normalization space) {
    const DVec3 eye = point_from_array(camera.eye), offset = eye - point_from_array(camera.target);
    ShotCamera shot = {.back = normalize(offset, {0, 0, 1}), .eye = (eye - space.center) * space.scale};
    // As in the library: looking straight down, -Z is up.
    const DVec3 ups[] = {normalize(point_from_array(camera.up)), {0, 1, 0}, {0, 0, shot.back.y > 0 ? -1.0 : 1.0}};
    for (const DVec3 up : ups)
        if (length(shot.right) <= 1e-6) shot.right = cross(up, shot.back);
    shot.right = normalize(shot.right);
    shot.up = cross(shot.back, shot.right);
    shot.orthographic = camera.orthographic;
    shot.focus = (length(offset) > 0 ? length(offset) : 1) * space.scale;
    shot.focal = 0.5 * size.height / tan(camera.fov * HALF_DEGREE) / (camera.orthographic ? shot.focus : 1);
    shot.near_clip = camera.near_clip * space.scale;
    shot.far_clip = camera.far_clip * space.scale;
    return shot;
}

vt_camera shot_camera_to_draw(const ShotCamera& shot, Size size, Normalization space) {
    vt_camera camera = {sizeof camera, shot.orthographic};
    const DVec3 eye = shot.eye / space.scale + space.center;
    const f64 half_height = 0.5 * size.height / shot.focal;
    // An orthographic camera's height is given as an angle, which must stay clear of 0 and 180 degrees.
    const f64 focus = shot.orthographic ? clamp(shot.focus, 0.1 * half_height, 1e4 * half_height) : shot.focus;
    point_to_array(eye, camera.eye);
    point_to_array(eye - shot.back * (focus / space.scale), camera.target);
    point_to_array(shot.up, camera.up);
    camera.fov = atan(half_height / (shot.orthographic ? focus : 1)) / HALF_DEGREE;
    camera.near_clip = shot.near_clip / space.scale;
    camera.far_clip = shot.far_clip / space.scale;
    return camera;
}

} // namespace vt
