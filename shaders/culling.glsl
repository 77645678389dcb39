// Tests that show a box to have no part in a view. Each errs towards drawing, so that the picture never changes.
#ifndef CULLING_GLSL
#define CULLING_GLSL

#include "numbering.glsl"
#include "packing.glsl"
#include "pyramid.glsl"

DECLARE_BUFFER(ClusterTable, ClusterBounds, 16);

bool has_flag(uint bits) { return (push.flags & bits) != 0; }

struct Box {
    Transform transform;
    vec3 center;
    vec3 half_size;
};

bool is_hidden_node(Transform t) { return t.x.xyz == vec3(0) && t.y.xyz == vec3(0) && t.z.xyz == vec3(0); }

bool is_left_out(uint transform) {
    return has_flag(CULL_UNOUTLINED) && (Words(frame.overlays.outlined).at[transform / 32] >> transform % 32 & 1u) == 0;
}

// The box of a whole instance, where its vertices move. Otherwise the one that is given.
Box placed_box(uint draw, uint transform, vec3 center, vec3 half_size) {
    Box box = Box(Transforms(frame.transforms).at[transform], center, half_size);
    if ((draw_at(draw).flags & DRAW_DEFORMED) == 0 || is_hidden_node(box.transform)) return box;
    vec3 low = Vec3s(frame.boxes).at[2 * transform], high = Vec3s(frame.boxes).at[2 * transform + 1];
    return Box(Transform(vec4(1, 0, 0, 0), vec4(0, 1, 0, 0), vec4(0, 0, 1, 0)), 0.5 * low + 0.5 * high,
               0.5 * high - 0.5 * low);
}

// A box in clip space.
struct ClipBox {
    vec4 center;
    mat3x4 axes;
    vec4 rounding; // how far a vertex may come out from where it should
};

ClipBox project_box(Box box, mat4 view_projection) {
    Transform t = box.transform;
    mat3x4 linear = mat3x4(view_projection);
    mat3 columns = transpose(mat3(t.x.xyz, t.y.xyz, t.z.xyz));
    mat3x4 axes = linear * columns;
    vec3 largest = mat3(abs(columns[0]), abs(columns[1]), abs(columns[2])) * (abs(box.center) + box.half_size) +
                   abs(vec3(t.x.w, t.y.w, t.z.w));
    vec4 rounding = mat3x4(abs(linear[0]), abs(linear[1]), abs(linear[2])) * largest + abs(view_projection[3]);
    return ClipBox(view_projection * vec4(transform_point(t, box.center), 1),
                   mat3x4(axes[0] * box.half_size.x, axes[1] * box.half_size.y, axes[2] * box.half_size.z),
                   rounding * 1e-6);
}

bool is_outside(ClipBox box, vec4 plane) {
    return dot(plane, box.center) + dot(abs(plane * box.axes), vec3(1)) + dot(abs(plane), box.rounding) < 0.0;
}

// The sides are set out by two pixels, for the width of points and lines. Shadow maps clamp their depth, and the
// camera's far plane hugs the scene.
bool is_out_of_view(ClipBox box) {
    vec2 w = 1.0 + 4.0 / vec2(push.width, push.height);
    return is_outside(box, vec4(1, 0, 0, w.x)) || is_outside(box, vec4(-1, 0, 0, w.x)) ||
           is_outside(box, vec4(0, 1, 0, w.y)) || is_outside(box, vec4(0, -1, 0, w.y)) ||
           (!has_flag(CULL_FOR_SHADOWS) && is_outside(box, vec4(0, 0, -1, 1)));
}

// Whether every sample that the box may cover already shows something nearer. `margin` is in pixels.
bool is_occluded(ClipBox box, float margin) {
    vec3 low = vec3(1e30), high = vec3(-1e30);
    float least_w = 1e30;
    for (uint i = 0; i < 8; i++) {
        vec4 corner = box.center + box.axes * (vec3(uvec3(i, i >> 1, i >> 2) & 1u) * 2.0 - 1.0);
        vec3 projected = corner.xyz / corner.w;
        low = min(low, projected);
        high = max(high, projected);
        least_w = min(least_w, corner.w);
    }
    if (!(least_w > 4.0 * box.rounding.w)) return false;
    vec3 slack = (box.rounding.xyz + max(abs(low), abs(high)) * box.rounding.w) / least_w;
    vec2 first = ((low.xy - slack.xy) * 0.5 + 0.5) * picture_size() - margin;
    vec2 last = ((high.xy + slack.xy) * 0.5 + 0.5) * picture_size() + margin;
    return is_behind_pyramid(first, last, (high.z + slack.z) * (1.0 + 1e-4));
}

// Whether every triangle within the bounds turns its back to the camera. It is worked out in the mesh's own space,
// where the cone holds under any transform.
bool faces_away(ClusterBounds bounds, Transform t) {
    const float MARGIN = 0.02; // snapping can turn a triangle over that is seen edge on
    Orientation turn = orientation_of(t);
    float largest = max3(max(abs(t.x.xyz), max(abs(t.y.xyz), abs(t.z.xyz))));
    float volume = dot(turn.rows[0], turn.normal_rows[0]);
    vec3 sight = frame.orthographic != 0 ? frame.forward : (transform_point(t, bounds.center) - frame.eye) / largest;
    sight = turn.normal_rows * sight / volume;
    float radius = frame.orthographic != 0 ? 0.0 : length(bounds.half_size);
    return volume > 1e-4 && dot(sight, unpack_normal(bounds.cone_axis)) - radius >
                                (bounds.cone_sine + MARGIN) * (length(sight) + radius);
}

const uint VERDICT_NEVER = 0, VERDICT_LATER = 1, VERDICT_NOW = 2;

// For the compute rasteriser. `index` is into the draw's table of bounds.
uint judge_bounds(uint draw, uint transform, uint index, bool tests_view) {
    ClusterBounds bounds = ClusterTable(draw_at(draw).clusters).at[index];
    Box box = placed_box(draw, transform, bounds.center, bounds.half_size);
    ClipBox clip = project_box(box, push.view_projection);
    bool has_cone = has_flag(CULL_CLUSTERS) && has_flag(CULL_BACK_FACES) &&
                    (draw_at(draw).flags & (DRAW_DEFORMED | DRAW_DOUBLE_SIDED)) == 0;
    if (is_hidden_node(box.transform) || is_left_out(transform) || (tests_view && is_out_of_view(clip)) ||
        (has_cone && faces_away(bounds, box.transform)))
        return VERDICT_NEVER;
    if (!has_option(OPTION_PYRAMID)) return VERDICT_NOW;
    bool is_first = push.index == ROUND_FIRST;
    if (is_first) clip = project_box(box, frame.raster.last_view_projection);
    return is_occluded(clip, 0.02) ? (is_first ? VERDICT_LATER : VERDICT_NEVER) : VERDICT_NOW;
}

void count_triangles(uint count) {
    uint low = has_flag(CULL_FOR_SHADOWS) ? 2 : 0;
    CounterBlock counters = CounterBlock(frame.counters);
    if (count != 0 && atomicAdd(counters.at[0].triangles[low], count) > ~count)
        atomicAdd(counters.at[0].triangles[low + 1], 1);
}

#endif
