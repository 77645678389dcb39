// The bounds and the skeleton, as lines over the picture. They are projected when it is drawn, so they never lead it.
#include "app/viewer.h"

namespace vt {

constexpr u32 BOUNDS_COLOR = 0x3d8bffff, BONE_COLOR = 0x19c98aff, CHOSEN_BONE_COLOR = 0xff9d2eff;

struct Projector {
    Array<Guide>* guides;
    DVec3 eye;
    Axes axes;
    f64 slope, aspect, distance;
    bool is_orthographic;
};

// Cuts the segment to where `side`, which is linear, is not negative. False if nothing is left.
template <typename Side>
static bool cut_segment(DVec3* a, DVec3* b, Side side) {
    const f64 at_a = side(*a), at_b = side(*b);
    if (at_a >= 0 && at_b >= 0) return true;
    if (!(at_a >= 0 || at_b >= 0)) return false;
    *(at_a < 0 ? a : b) = lerp(*a, *b, at_a / (at_a - at_b));
    return true;
}

static void add_guide(const Projector& view, DVec3 from, DVec3 to, u32 color) {
    // x and y are within z of 0 for what is in the picture.
    auto to_clip = [&](DVec3 point) {
        const DVec3 offset = point - view.eye;
        return DVec3{dot(offset, view.axes.right) / (view.slope * view.aspect), -dot(offset, view.axes.up) / view.slope,
                     view.is_orthographic ? view.distance : -dot(offset, view.axes.back)};
    };
    auto to_share = [](DVec3 clip) {
        return Point{f32(0.5 + 0.5 * clip.x / clip.z), f32(0.5 + 0.5 * clip.y / clip.z)};
    };
    DVec3 a = to_clip(from), b = to_clip(to);
    constexpr DVec3 SIDES[] = {{1, 0, 1}, {-1, 0, 1}, {0, 1, 1}, {0, -1, 1}};
    for (const DVec3 side : SIDES)
        if (!cut_segment(&a, &b, [&](DVec3 point) { return dot(point, side); })) return;
    if (a.z > 0 && b.z > 0) (void)array_push(view.guides, {to_share(a), to_share(b), color});
}

static void add_bounds(const Projector& view, vt_context* context, const Document& document) {
    vt_bounds bounds = {sizeof bounds};
    if (vt_node_bounds(context, document.instance, document.selected, &bounds, nullptr) != VT_OK || bounds.empty)
        return;
    const DVec3 low = point_from_array(bounds.min), high = point_from_array(bounds.max);
    for (u32 corner = 0; corner < 8; corner++)
        for (u32 axis = 1; axis < 8; axis *= 2)
            if (!(corner & axis))
                add_guide(view, box_corner(low, high, corner), box_corner(low, high, corner | axis), BOUNDS_COLOR);
}

static void add_skeleton(const Projector& view, vt_context* context, const Document& document) {
    Scratch scratch;
    u32 count = 0;
    vt_instance_joints(context, document.instance, nullptr, 0, &count, nullptr);
    const Slice<vt_joint> joints = arena_push_slice<vt_joint>(scratch, count);
    if (joints.count) joints[0].struct_size = sizeof(vt_joint);
    if (vt_instance_joints(context, document.instance, joints.data, u32(joints.count), &count, nullptr) != VT_OK)
        return;
    for (const vt_joint& joint : joints)
        if (joint.parent != NONE)
            add_guide(view, point_from_array(joints[joint.parent].position), point_from_array(joint.position),
                      joints[joint.parent].node == document.selected ? CHOSEN_BONE_COLOR : BONE_COLOR);
    for (const vt_joint& joint : joints)
        add_guide(view, point_from_array(joint.position), point_from_array(joint.position),
                  joint.node == document.selected ? CHOSEN_BONE_COLOR : BONE_COLOR);
}

void guides_build(Viewer* viewer) {
    SceneView* picture = &viewer->picture;
    const vt_camera& camera = viewer->steering.camera;
    const DVec3 eye = point_from_array(camera.eye);
    const Projector view = {&picture->guides,
                            eye,
                            camera_axes(camera),
                            tan(camera.fov * M_PI / 360),
                            f64(picture->full_size.width) / picture->full_size.height,
                            length(eye - point_from_array(camera.target)),
                            camera.orthographic};
    array_clear(&picture->guides);
    if (picture->shows_bounds) add_bounds(view, context_of(viewer), viewer->document);
    if (picture->shows_skeleton) add_skeleton(view, context_of(viewer), viewer->document);
}

void guides_describe(Viewer* viewer, Rect picture) {
    Ui* ui = &viewer->ui;
    if (!ui->paints) return;
    auto place = [&](Point share) {
        return Point{picture.x + share.x * picture.width, picture.y + share.y * picture.height};
    };
    for (const Guide& guide : viewer->picture.guides) {
        const Point from = place(guide.from), to = place(guide.to);
        if (from.x == to.x && from.y == to.y)
            ui_fill(ui, {from.x - 3, from.y - 3, 6, 6}, guide.color, 3, 0x000000a0);
        else
            ui_line(ui, from, to, 1.5f, guide.color);
    }
}

} // namespace vt
