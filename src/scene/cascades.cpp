// Each cascade is fitted to the part of its slice of the frustum where a shadow can fall: inside a receiving box, and
// behind the casters' box as the light sees it. All three are convex, so that part is an intersection of half-spaces.
#include "scene/cascades.h"

namespace vt {
namespace {

// Pixels that a texel may span at the nearest point that a cascade serves. For a map of the whole scene that point is
// the corner of a box, and what is really there lies further off, where it comes to about one.
constexpr f64 WHOLE_SCENE_PIXELS_PER_TEXEL = 2;
constexpr f64 PIXELS_PER_TEXEL = 1;
constexpr f64 WORTH_A_CASCADE = 1.25;  // the gain in sharpness that justifies more cascades
constexpr f64 DEPTH_RATIO_LIMIT = 400; // what is nearer than the far end by more than this has no say in the splits
constexpr f64 BLEND_SHARE = 0.3;       // of a cascade's depth
constexpr f64 STEPS_PER_OCTAVE = 4;    // of sizes and depths, which change in steps so that shadows hold still

// The points where dot(normal, point) <= limit.
struct HalfSpace {
    DVec3 normal;
    f64 limit;
};

struct Volume {
    HalfSpace sides[16];
    u32 count;
};

struct Interval {
    f64 low = INFINITY, high = -INFINITY;
};

// A volume as the light and the camera see it. The light's z runs away from it.
struct Extent {
    Interval x, y, z, depth;
};

struct Fitter {
    DVec3 right, down, away; // the light's axes
    DVec3 eye, forward;
    f64 margin;          // added around boxes, so that a flat one has a volume
    Volume receivers[2]; // cut to where a shadow can fall
    u32 receiver_count;
    Extent scene; // x and y of the casters; z of the receivers too
    f64 map_size;
    f64 border;
    f64 pixel_slope, pixel_base; // a pixel's size is slope * depth + base
};

// A square of the light's xy plane.
struct Window {
    f64 x, y; // the centre
    f64 texel;
};

struct Layout {
    u32 count;
    Window windows[MAX_CASCADES];
    f64 splits[MAX_CASCADES];
    f64 blends[MAX_CASCADES];
    f64 coarseness; // the most pixels that a texel spans
};

f64 interval_size(Interval interval) { return interval.high - interval.low; }
f64 interval_middle(Interval interval) { return 0.5 * (interval.low + interval.high); }
void interval_grow(Interval* interval, f64 value) {
    *interval = {min(value, interval->low), max(value, interval->high)};
}

f64 step_up(f64 value) { return exp2(ceil(log2(value) * STEPS_PER_OCTAVE) / STEPS_PER_OCTAVE); }
f64 step_down(f64 value) { return exp2(floor(log2(value) * STEPS_PER_OCTAVE) / STEPS_PER_OCTAVE); }

void volume_cut(Volume* volume, DVec3 normal, f64 limit) { volume->sides[volume->count++] = {normal, limit}; }

void volume_cut_between(Volume* volume, DVec3 axis, f64 low, f64 high) {
    volume_cut(volume, axis, high);
    volume_cut(volume, -axis, -low);
}

Volume volume_of_box(const Aabb& box, f64 margin) {
    Volume volume = {};
    volume_cut_between(&volume, {1, 0, 0}, box.min.x - margin, box.max.x + margin);
    volume_cut_between(&volume, {0, 1, 0}, box.min.y - margin, box.max.y + margin);
    volume_cut_between(&volume, {0, 0, 1}, box.min.z - margin, box.max.z + margin);
    return volume;
}

void extent_grow(Extent* extent, const Fitter& fitter, DVec3 point) {
    interval_grow(&extent->x, dot(point, fitter.right));
    interval_grow(&extent->y, dot(point, fitter.down));
    interval_grow(&extent->z, dot(point, fitter.away));
    interval_grow(&extent->depth, dot(point - fitter.eye, fitter.forward));
}

// Every edge of the volume lies on the line where two sides meet: cut each such line by the other sides.
void extent_add_volume(Extent* extent, const Fitter& fitter, const Volume& volume) {
    for (u32 first = 0; first < volume.count; first++) {
        for (u32 second = 0; second < first; second++) {
            const HalfSpace &a = volume.sides[first], &b = volume.sides[second];
            const DVec3 along = cross(a.normal, b.normal);
            const f64 squared = dot(along, along);
            if (squared < 1e-18) continue;
            const DVec3 start = (cross(b.normal, along) * a.limit + cross(along, a.normal) * b.limit) / squared;

            Interval edge = {-INFINITY, INFINITY};
            for (u32 other = 0; other < volume.count && edge.low <= edge.high; other++) {
                if (other == first || other == second) continue;
                const HalfSpace& side = volume.sides[other];
                const f64 rate = dot(side.normal, along);
                const f64 room = side.limit - dot(side.normal, start) + fitter.margin * 1e-3;
                if (rate > 0) edge.high = min(edge.high, room / rate);
                if (rate < 0) edge.low = max(edge.low, room / rate);
                if (rate == 0 && room < 0) edge = {};
            }
            if (!(edge.low <= edge.high)) continue;
            extent_grow(extent, fitter, start + along * edge.low);
            extent_grow(extent, fitter, start + along * edge.high);
        }
    }
}

Extent slice_extent(const Fitter& fitter, f64 near_depth, f64 far_depth) {
    const f64 eye_depth = dot(fitter.eye, fitter.forward);
    Extent extent;
    for (u32 i = 0; i < fitter.receiver_count; i++) {
        Volume volume = fitter.receivers[i];
        volume_cut_between(&volume, fitter.forward, eye_depth + near_depth, eye_depth + far_depth);
        extent_add_volume(&extent, fitter, volume);
    }
    return extent;
}

// The half that does not depend on the view.
void fitter_add_scene(Fitter* fitter, const CascadeRequest& request) {
    const View light = view_look_at({}, -to_dvec3(request.to_light), {0, 1, 0}, 1, true);
    fitter->right = light.right;
    fitter->down = -light.up;
    fitter->away = -light.back;
    fitter->map_size = max(request.map_size, 2u);
    fitter->border = min<f64>(CASCADE_BORDER + 1, fitter->map_size / 4); // snapping may take up one texel

    const Aabb& bounds = request.bounds;
    fitter->margin = max(1e-5 * max_component(max(vec_abs(bounds.min), vec_abs(bounds.max))), 1e-30);
    const Vec3 margin = vec3_splat(f32(fitter->margin));
    Extent& scene = fitter->scene;
    for (u32 corner = 0; corner < 8; corner++)
        extent_grow(&scene, *fitter, to_dvec3(aabb_corner({bounds.min - margin, bounds.max + margin}, corner)));
    fitter->receivers[fitter->receiver_count++] = volume_of_box(bounds, fitter->margin);
    if (!request.receiver || aabb_is_empty(*request.receiver)) return;

    Volume shadowed = volume_of_box(*request.receiver, fitter->margin);
    volume_cut_between(&shadowed, fitter->right, scene.x.low, scene.x.high);
    volume_cut_between(&shadowed, fitter->down, scene.y.low, scene.y.high);
    fitter->receivers[fitter->receiver_count++] = shadowed;
    Extent extent;
    extent_add_volume(&extent, *fitter, shadowed);
    scene.z.high = max(scene.z.high, extent.z.high);
}

// Returns the depths at which a shadow can be seen.
Interval fitter_add_view(Fitter* fitter, const CascadeRequest& request) {
    const View& view = request.view;
    const f32 height = f32(max(request.height, 1u)), aspect = f32(max(request.width, 1u)) / height;
    const Vec2 half_size = view_half_size(view, aspect);
    fitter->eye = view.eye - request.origin;
    fitter->forward = -view.back;
    (view.lens.orthographic ? fitter->pixel_base : fitter->pixel_slope) = 2.0 * half_size.y / height;

    const HalfSpace sides[] = {
        {view.right, half_size.x}, {-view.right, half_size.x}, {view.up, half_size.y}, {-view.up, half_size.y}};
    for (u32 i = 0; i < fitter->receiver_count; i++) {
        for (const auto& [axis, half] : sides) {
            const DVec3 normal = view.lens.orthographic ? axis : normalize(axis + view.back * half);
            volume_cut(&fitter->receivers[i], normal, dot(normal, fitter->eye) + (view.lens.orthographic ? half : 0));
        }
    }
    const Aabb all = request.receiver ? aabb_union(request.bounds, *request.receiver) : request.bounds;
    const ViewMatrices matrices = view_matrices(view, aspect, request.origin, all);
    return slice_extent(*fitter, matrices.znear, matrices.zfar).depth;
}

f64 texel_to_cover(const Fitter& fitter, const Extent& extent) {
    return max(interval_size(extent.x), interval_size(extent.y)) / (fitter.map_size - 2 * fitter.border);
}

Window whole_window(const Fitter& fitter) {
    return {interval_middle(fitter.scene.x), interval_middle(fitter.scene.y), texel_to_cover(fitter, fitter.scene)};
}

// Its size comes in steps and it moves by whole texels, so that the edges of shadows do not crawl (Valient, "Stable
// Rendering of Cascaded Shadow Maps", ShaderX6).
Window stable_window(const Fitter& fitter, const Extent& extent) {
    const Window whole = whole_window(fitter);
    // Floats cannot place a texel much finer than the margin.
    const f64 texel = step_up(max(texel_to_cover(fitter, extent), fitter.margin * 0.05));
    if (texel >= whole.texel || !(interval_size(extent.x) >= 0)) return whole;
    return {nearbyint(interval_middle(extent.x) / texel) * texel, nearbyint(interval_middle(extent.y) / texel) * texel,
            texel};
}

f64 pixels_per_texel(const Fitter& fitter, const Window& window, f64 depth) {
    return window.texel / (fitter.pixel_slope * depth + fitter.pixel_base);
}

// Pixels grow with depth in perspective, so splits are spaced geometrically there, and otherwise evenly.
Layout layout_slices(const Fitter& fitter, Interval visible, Interval spread, u32 count) {
    Layout layout = {count};
    f64 start = spread.low, covered_from = visible.low;
    for (u32 i = 0; i < count; i++) {
        const f64 share = f64(i + 1) / count;
        const f64 split = fitter.pixel_slope > 0 ? spread.low * pow(spread.high / spread.low, share)
                                                 : spread.low + interval_size(spread) * share;
        layout.windows[i] = stable_window(fitter, slice_extent(fitter, covered_from, split));
        layout.splits[i] = split;
        layout.blends[i] = (split - start) * BLEND_SHARE;
        layout.coarseness =
            max(layout.coarseness, pixels_per_texel(fitter, layout.windows[i], max(start, visible.low)));
        start = split;
        covered_from = split - layout.blends[i];
    }
    return layout;
}

// The depths over which the splits are spaced.
Interval split_spread(const View& view, Interval visible) {
    if (view.lens.orthographic) {
        const f64 step = exp2(floor(log2(interval_size(visible) / 8)));
        return {floor(visible.low / step) * step, ceil(visible.high / step) * step};
    }
    f64 nearest = visible.high / DEPTH_RATIO_LIMIT;
    if (view.focus > 0) nearest = clamp(view.focus / 4, nearest / 64, nearest);
    return {step_down(max(visible.low, nearest)), step_up(visible.high)};
}

Layout choose_layout(const Fitter& fitter, const View& view, Interval visible) {
    Layout layouts[1 + MAX_CASCADES] = {{1, {whole_window(fitter)}}};
    if (!(interval_size(visible) > 0)) return layouts[0];
    const Interval spread = split_spread(view, visible);
    f64 best = layouts[0].coarseness = pixels_per_texel(fitter, layouts[0].windows[0], max(visible.low, spread.low));
    if (best <= WHOLE_SCENE_PIXELS_PER_TEXEL) return layouts[0];
    u32 count = 0;
    while (best > PIXELS_PER_TEXEL && count < MAX_CASCADES) {
        count++;
        layouts[count] = layout_slices(fitter, visible, spread, count);
        best = min(best, layouts[count].coarseness);
    }
    for (u32 i = 0; i < count; i++)
        if (layouts[i].coarseness <= max(PIXELS_PER_TEXEL, best * WORTH_A_CASCADE)) return layouts[i];
    return layouts[count];
}

Cascade cascade_make(const Fitter& fitter, const Window& window) {
    // Room on both sides for a receiver's bias, even when the scene is flat and faces the light.
    const f64 room = fitter.border * whole_window(fitter).texel;
    const f64 nearest = fitter.scene.z.low - room, range = interval_size(fitter.scene.z) + 2 * room;
    const f64 half_size = 0.5 * fitter.map_size * window.texel;
    auto row = [](DVec3 axis, f64 zero, f64 unit) { return to_vec4(to_vec3(axis / unit), f32(-zero / unit)); };
    const Mat4 rows = {{row(fitter.right, window.x, half_size),
                        row(fitter.down, window.y, half_size),
                        row(fitter.away, nearest, range),
                        {0, 0, 0, 1}}};
    return {mat4_transpose(rows), FLT_MAX, 0, f32(window.texel), f32(range)};
}

} // namespace

Cascades cascades_fit(const CascadeRequest& request) {
    if (aabb_is_empty(request.bounds)) return {};
    Fitter fitter = {};
    fitter_add_scene(&fitter, request);
    const Interval visible = fitter_add_view(&fitter, request);
    const Layout layout = choose_layout(fitter, request.view, visible);

    Cascades result = {layout.count};
    for (u32 i = 0; i < layout.count; i++) {
        result.cascades[i] = cascade_make(fitter, layout.windows[i]);
        if (i + 1 == layout.count) break;
        result.cascades[i].split = f32(layout.splits[i]);
        result.cascades[i].blend = f32(layout.blends[i]);
    }
    return result;
}

} // namespace vt
