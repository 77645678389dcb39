#include "scene/camera.h"

#include "scene/bounds.h"

namespace vt {
namespace {

constexpr f64 FRAME_FILL = 0.9;     // of the picture's width or height, whichever is tighter
constexpr f32 FRAME_SLACK = 0.002f; // of the scene's size: a pixel or two
constexpr u32 ANIMATION_SAMPLES = 32;
constexpr u64 ANIMATION_SAMPLE_BUDGET = 20'000'000; // triangles posed; fewer samples are taken of a larger scene

f32 usable_fov(f32 yfov) { return clamp(yfov, 1e-6f, radians(179)); }
f64 half_fov_tangent(f32 yfov) { return tan(0.5 * usable_fov(yfov)); }

void view_orient(View* view, DVec3 back, DVec3 up) {
    view->back = normalize(back, {0, 0, 1});
    // Looking straight down, -Z is up, as it is when an orbit from the front gets there.
    const DVec3 choices[] = {normalize(up), {0, 1, 0}, {0, 0, view->back.y > 0 ? -1.0 : 1.0}};
    for (DVec3 choice : choices) {
        view->right = cross(choice, view->back);
        if (length(view->right) > 1e-6) break;
    }
    view->right = normalize(view->right);
    view->up = cross(view->back, view->right);
}

// A plane through the eye with slope s, x = s * depth, touches the model where dot(right + s * back, vertex) is
// largest. So the reach along four such directions gives the tightest frustum exactly. Gentler slopes serve to centre
// the axis that has room to spare; reach is convex in the slope, so interpolating between them errs on the safe side.
constexpr u32 SLOPES = 3;

struct Outline {
    f32 sides[2][2][SLOPES]; // by axis (right, up), by side (positive, negative), by slope (none, half, full)
    f32 front;               // along `back`
    f32 behind;
};
constexpr u32 OUTLINE_DIRECTIONS = sizeof(Outline) / sizeof(f32);

struct Framer {
    View view;
    f64 aspect;
    f64 slopes[2]; // of the part of the frustum that the model may fill
    Vec3 directions[OUTLINE_DIRECTIONS];
    f32 reach[OUTLINE_DIRECTIONS];
};

Framer framer_make(const Framing& framing) {
    Framer framer = {.aspect = clamp(framing.aspect, 1e-6f, 1e6f)};
    View& view = framer.view;
    const f64 azimuth = framing.azimuth, elevation = framing.elevation;
    // Azimuth 0 is as near +Z as a level view can be; where Z is up, it is -Y.
    const DVec3 up = normalize(framing.up, {0, 1, 0});
    const DVec3 across = normalize(cross(up, fabs(up.z) > 0.999 ? DVec3{0, -up.z, 0} : DVec3{0, 0, 1}));
    const DVec3 level = cross(across, up) * cos(azimuth) + across * sin(azimuth);
    view.back = level * cos(elevation) + up * sin(elevation);
    view.right = cross(up, level);
    view.up = cross(view.back, view.right);
    view.lens = {.orthographic = framing.orthographic, .yfov = usable_fov(framing.yfov)};
    framer.slopes[1] = half_fov_tangent(framing.yfov) * FRAME_FILL;
    framer.slopes[0] = framer.slopes[1] * framer.aspect;

    Vec3* direction = framer.directions;
    for (u32 axis = 0; axis < 2; axis++) {
        const DVec3 along = axis == 0 ? view.right : view.up;
        for (DVec3 side : {along, -along}) {
            for (u32 step = 0; step < SLOPES; step++)
                *direction++ = to_vec3(side + view.back * (framer.slopes[axis] * step / (SLOPES - 1)));
        }
    }
    *direction++ = to_vec3(view.back);
    *direction = to_vec3(-view.back);
    for (f32& reach : framer.reach) reach = -INFINITY;
    return framer;
}

void framer_add(Framer* framer, const Actor& actor, Pool* pool) {
    f32 reach[OUTLINE_DIRECTIONS];
    actor_reach(actor, slice_of(framer->directions), FRAME_SLACK, reach, pool);
    for (u32 i = 0; i < OUTLINE_DIRECTIONS; i++) framer->reach[i] = max(reach[i], framer->reach[i]);
}

// Where an eye at `eye_z` must be along an axis to see the model equally far to both sides: on the middle line of the
// narrowest wedge from there that holds it.
f64 centered_offset(const f32 (&sides)[2][SLOPES], f64 full_slope, f64 eye_z) {
    auto overhang = [&](u32 step) {
        return 0.5 * (f64(sides[0][step]) + sides[1][step]) - eye_z * full_slope * step / (SLOPES - 1);
    };
    auto middle = [&](u32 step) { return 0.5 * (f64(sides[0][step]) - sides[1][step]); };
    for (u32 step = 1; step < SLOPES; step++) {
        const f64 before = overhang(step - 1), after = overhang(step);
        if (after > 0) continue;
        const f64 t = before > 0 ? before / (before - after) : 0;
        return middle(step - 1) + (middle(step) - middle(step - 1)) * t;
    }
    return middle(SLOPES - 1);
}

View framer_finish(const Framer& framer, DVec3 origin) {
    Outline outline = bit_cast<Outline>(framer.reach);
    for (f32 reach : framer.reach)
        if (!isfinite(reach)) outline = {};

    auto width = [&](u32 axis, u32 step) { return f64(outline.sides[axis][0][step]) + outline.sides[axis][1][step]; };
    const f64 middle_z = 0.5 * (f64(outline.front) - outline.behind);
    f64 size = max(f64(outline.front) + outline.behind, max(width(0, 0), width(1, 0)));
    const f64 distance_from_origin =
        max(fabs(middle_z), max<f64>(fabsf(outline.sides[0][0][0]), fabsf(outline.sides[1][0][0])));
    // A point has no size but rounding, and is shown as if it had a size of one.
    const bool point = !(size > distance_from_origin * FLT_EPSILON);
    if (point) size = max(1.0, distance_from_origin);

    // The eye stays clear of something long and thin that points at it.
    f64 eye_z = outline.front + size * (point ? 1 : 0.02);
    for (u32 axis = 0; axis < 2; axis++) eye_z = max(eye_z, 0.5 * width(axis, SLOPES - 1) / framer.slopes[axis]);

    View view = framer.view;
    f64 offsets[2];
    for (u32 axis = 0; axis < 2; axis++) {
        const auto& sides = outline.sides[axis];
        offsets[axis] = view.lens.orthographic ? 0.5 * (f64(sides[0][0]) - sides[1][0])
                                               : centered_offset(sides, framer.slopes[axis], eye_z);
    }
    view.eye = origin + view.right * offsets[0] + view.up * offsets[1] + view.back * eye_z;
    view.focus = eye_z - middle_z;
    view.lens.height = max(max(width(1, 0), width(0, 0) / framer.aspect), size * (point ? 1 : 1e-3)) / FRAME_FILL;
    return view;
}

struct DepthRange {
    f64 znear, zfar;
};

DepthRange fit_depth(const View& view, DVec3 eye, const Aabb& bounds) {
    const Lens& lens = view.lens;
    f64 nearest = 0, furthest = view.focus > 0 ? 2 * view.focus : 1;
    if (!aabb_is_empty(bounds)) {
        const DVec3 half_size = to_dvec3(aabb_half_size(bounds));
        const f64 middle = dot(eye - to_dvec3(aabb_center(bounds)), view.back);
        // The margin keeps a flat model that faces the eye off both planes.
        const f64 radius = dot(half_size, vec_abs(view.back)) + 0.01 * length(half_size) + 0.001 * fabs(middle);
        if (radius > 0) {
            nearest = middle - radius;
            furthest = middle + radius;
        }
    }
    if (lens.orthographic) {
        const f64 znear = lens.clips_behind || lens.znear > 0 ? lens.znear : nearest;
        if (lens.zfar > znear && lens.zfar > 0) return {znear, lens.zfar};
        return {znear, furthest > znear ? furthest : znear + (furthest - nearest)};
    }
    // Reversed float depth loses nothing to a close near plane; the limit is the precision of clipping against it.
    const f64 zfar =
        max(lens.zfar > lens.znear ? lens.zfar : max(furthest > 0 ? furthest : -nearest, 2 * lens.znear), 1e-30);
    if (lens.znear > 0) return {lens.znear, zfar};
    const f64 closest = view.focus > 0 ? clamp(view.focus * 0.01, zfar * 1e-7, zfar * 1e-5) : zfar * 1e-5;
    return {clamp(nearest, closest, zfar * 0.9), zfar};
}

// The row that gives scale * dot(axis, point - eye) + offset.
Vec4 plane_row(DVec3 axis, DVec3 eye, f64 scale, f64 offset = 0) {
    return to_vec4(to_vec3(axis * scale), f32(offset - dot(axis, eye) * scale));
}

Mat4 from_rows(Vec4 x, Vec4 y, Vec4 z, Vec4 w) { return mat4_transpose({{x, y, z, w}}); }

} // namespace

View view_look_at(DVec3 eye, DVec3 target, DVec3 up, f32 yfov, bool orthographic) {
    View view = {.eye = eye, .focus = length(eye - target)};
    view_orient(&view, eye - target, up);
    view.lens = {orthographic, usable_fov(yfov), 2 * half_fov_tangent(yfov) * (view.focus > 0 ? view.focus : 1)};
    return view;
}

View view_from_camera(const PosedCamera& posed) {
    const Camera& camera = posed.camera;
    View view = {.eye = is_finite(posed.world.columns[3]) ? posed.world.columns[3] : DVec3{}};
    view_orient(&view, posed.world.columns[2], posed.world.columns[1]);
    view.lens = {.orthographic = camera.orthographic != 0,
                 .yfov = usable_fov(camera.yfov),
                 .height = camera.ymag != 0 ? 2.0 * fabsf(camera.ymag) : 2,
                 .znear = max(camera.znear, 0.0f),
                 .zfar = max(camera.zfar, 0.0f),
                 .clips_behind = true};
    return view;
}

View view_frame(const World& world, const Framing& framing, Pool* pool) {
    Framer framer = framer_make(framing);
    for (const Actor* actor : world.actors) framer_add(&framer, *actor, pool);
    return framer_finish(framer, world.origin);
}

View view_frame_animation(const World& world, const Framing& framing, Pool* pool) {
    const u32 samples =
        u32(clamp<u64>(ANIMATION_SAMPLE_BUDGET / (world_triangle_count(world) + 1), 6, ANIMATION_SAMPLES));
    Framer framer = framer_make(framing);
    for (const Actor* actor : world.actors)
        pose_sweep(actor->pose, samples, pool, [&] { framer_add(&framer, *actor, pool); });
    return framer_finish(framer, world.origin);
}

Vec2 view_half_size(const View& view, f32 aspect) {
    const f64 half_height = view.lens.orthographic ? 0.5 * view.lens.height : half_fov_tangent(view.lens.yfov);
    return {f32(half_height * aspect), f32(half_height)};
}

// The product of view and projection is worked out by hand in double precision, rather than multiplied as floats.
ViewMatrices view_matrices(const View& view, f32 aspect, DVec3 origin, const Aabb& bounds) {
    const DVec3 eye = view.eye - origin;
    const auto [znear, zfar] = fit_depth(view, eye, bounds);
    const Vec2 half_size = view_half_size(view, aspect);
    const f64 x_scale = 1.0 / half_size.x, y_scale = -1.0 / half_size.y;
    const bool flat = view.lens.orthographic;
    // Clip z is z_scale * view z + z_offset.
    const f64 z_scale = (flat ? 1 : znear) / (zfar - znear), z_offset = z_scale * zfar;
    const Vec4 unit_w = {0, 0, 0, 1};

    ViewMatrices result = {.eye = to_vec3(eye), .forward = to_vec3(-view.back), .znear = f32(znear), .zfar = f32(zfar)};
    result.view_projection =
        from_rows(plane_row(view.right, eye, x_scale), plane_row(view.up, eye, y_scale),
                  plane_row(view.back, eye, z_scale, z_offset), flat ? unit_w : plane_row(view.back, eye, -1));
    return result;
}

} // namespace vt
