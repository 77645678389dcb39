#include "app/orbit.h"

namespace vt {

constexpr f64 DEGREES_PER_HEIGHT = 240;
constexpr f64 ZOOM_PER_NOTCH = 1.15;
constexpr f64 ZOOM_IN_LIMIT = 1e6;
constexpr f64 ZOOM_OUT_LIMIT = 1e4;
constexpr DVec3 Y_AXIS = {0, 1, 0};

static Axes axes_at(DVec3 axis, Direction direction) {
    const DVec3 front = fabs(axis.z) > 0.999 ? DVec3{0, -axis.z, 0} : DVec3{0, 0, 1};
    const DVec3 side = normalize(cross(axis, front)), ahead = cross(side, axis);
    const f64 azimuth = direction.azimuth * DEGREE, elevation = direction.elevation * DEGREE;
    const DVec3 level = ahead * cos(azimuth) + side * sin(azimuth);
    const DVec3 right = cross(axis, level), back = level * cos(elevation) + axis * sin(elevation);
    return {right, cross(back, right), back};
}

Orbit orbit_around(DVec3 target, DVec3 axis, Direction direction, f64 distance, f64 fov, bool orthographic) {
    return {target, normalize(axis, Y_AXIS), direction, distance, distance, fov, orthographic};
}

Orbit orbit_from_camera(const vt_camera& camera) {
    const DVec3 eye = point_from_array(camera.eye), offset = eye - point_from_array(camera.target);
    const DVec3 back = normalize(offset, {0, 0, 1}), up = normalize(point_from_array(camera.up), Y_AXIS);
    const f64 distance = length(offset) > 0 ? length(offset) : 1;
    const DVec3 right = normalize(cross(up, back));

    // An up that leans forwards or back from +Y belongs to a camera that looks down or up: the world's axis is +Y.
    const bool leans = fabs(dot(up, back)) < 1e-4 && fabs(right.y) < 1e-4 && up.y > -1e-4 && fabs(back.y) > 1e-4;
    const DVec3 axis = leans ? Y_AXIS : up;
    const Axes zero = axes_at(axis, {});
    const Direction direction = {right == DVec3{} ? 0 : atan2(-dot(right, zero.back), dot(right, zero.right)) / DEGREE,
                                 asin(clamp(dot(back, axis), -1, 1)) / DEGREE};
    return orbit_around(eye - back * distance, axis, direction, distance, camera.fov > 0 ? camera.fov : DEFAULT_FOV,
                        camera.orthographic);
}

vt_camera orbit_camera(const Orbit& orbit) {
    const Axes axes = axes_at(orbit.axis, orbit.direction);
    vt_camera camera = {sizeof camera, orbit.orthographic};
    point_to_array(orbit.target + axes.back * orbit.distance, camera.eye);
    point_to_array(orbit.target, camera.target);
    // The axis itself tells orbit_from_camera what to turn about, but gives no horizon at the poles.
    point_to_array(fabs(orbit.direction.elevation) < 89 ? orbit.axis : axes.up, camera.up);
    camera.fov = orbit.fov;
    return camera;
}

void orbit_turn(Orbit* orbit, f64 x, f64 y) {
    orbit->direction.azimuth = fmod(orbit->direction.azimuth - x * DEGREES_PER_HEIGHT, 360);
    orbit->direction.elevation = clamp(orbit->direction.elevation + y * DEGREES_PER_HEIGHT, -90, 90);
}

void orbit_pan(Orbit* orbit, f64 x, f64 y) {
    const Axes axes = axes_at(orbit->axis, orbit->direction);
    const f64 height = 2 * orbit->distance * tan(orbit->fov * DEGREE / 2);
    orbit->target += (axes.up * y - axes.right * x) * height;
}

void orbit_look_round(Orbit* orbit, f64 degrees) {
    const DVec3 back = axes_at(orbit->axis, orbit->direction).back;
    orbit->direction.azimuth += degrees;
    orbit->target += (back - axes_at(orbit->axis, orbit->direction).back) * orbit->distance;
}

void orbit_zoom(Orbit* orbit, f64 notches) {
    orbit->distance = clamp(orbit->distance / pow(ZOOM_PER_NOTCH, notches), orbit->home_distance / ZOOM_IN_LIMIT,
                            orbit->home_distance * ZOOM_OUT_LIMIT);
}

void orbit_look(Orbit* orbit, f64 x, f64 y) {
    constexpr f64 GEARING = 0.5;
    const DVec3 back = axes_at(orbit->axis, orbit->direction).back;
    orbit_turn(orbit, x * GEARING, y * GEARING);
    orbit->target += (back - axes_at(orbit->axis, orbit->direction).back) * orbit->distance;
}

void orbit_fly(Orbit* orbit, DVec3 step) {
    const Axes axes = axes_at(orbit->axis, orbit->direction);
    orbit->target += axes.right * step.x + orbit->axis * step.y - axes.back * step.z;
}

void orbit_zoom_at(Orbit* orbit, f64 notches, f64 x, f64 y) {
    orbit_pan(orbit, -x, -y);
    orbit_zoom(orbit, notches);
    orbit_pan(orbit, x, y);
}

void orbit_centre(Orbit* orbit, DVec3 point) {
    const f64 depth = orbit->distance - dot(point - orbit->target, axes_at(orbit->axis, orbit->direction).back);
    if (!orbit->orthographic && depth > 0) orbit->distance = depth;
    orbit->target = point;
}

void orbit_fit(Orbit* orbit, DVec3 low, DVec3 high, f64 aspect) {
    constexpr f64 FILL = 0.85;
    const Axes axes = axes_at(orbit->axis, orbit->direction);
    const f64 slope = FILL * tan(orbit->fov * DEGREE / 2);
    orbit->target = lerp(low, high, 0.5);
    f64 distance = 0;
    for (u32 i = 0; i < 8; i++) {
        const DVec3 corner = box_corner(low, high, i) - orbit->target;
        const f64 reach = max(fabs(dot(corner, axes.right)) / aspect, fabs(dot(corner, axes.up)));
        distance = max(distance, reach / slope + (orbit->orthographic ? 0 : dot(corner, axes.back)));
    }
    if (distance > 0) orbit->distance = distance;
}

Axes camera_axes(const vt_camera& camera) {
    const DVec3 back = normalize(point_from_array(camera.eye) - point_from_array(camera.target), {0, 0, 1});
    const DVec3 right = normalize(cross(normalize(point_from_array(camera.up), Y_AXIS), back), {1, 0, 0});
    return {right, cross(back, right), back};
}

} // namespace vt
