// Everything is taken into the ray's own space, where it runs from zero along +Z. That needs no inverse, and two
// triangles work out their common edge alike, so no ray slips between them.
#include "scene/raycast.h"

#include "asset/cluster_bounds.h"
#include "scene/coverage.h"

namespace vt {
namespace {

constexpr usize RUN_INDICES = 3 * usize(CLUSTER_SIZE); // a whole number of lines too

struct Caster {
    const Ray& ray;
    DAffine axes; // from the ray's space to the world's
    RayHit* best; // its distance is the limit

    // What is being tested.
    DAffine to_ray; // from the pose's render space
    RayHit subject;
    Poser poser;
    f64 facing; // the sign that a triangle's area must have, or 0
};

DAffine ray_axes(const Ray& ray) {
    const DVec3 z = ray.direction, x = normalize(cross(fabs(z.y) < 0.7 ? DVec3{0, 1, 0} : DVec3{1, 0, 0}, z));
    return {{x, cross(z, x), z, ray.origin}};
}

DAffine into_ray_space(const DAffine& axes, const World& world, const Actor& actor) {
    DAffine result = actor.to_render;
    result.columns[3] += world.origin - axes.columns[3];
    for (DVec3& v : result.columns) v = {dot(v, axes.columns[0]), dot(v, axes.columns[1]), dot(v, axes.columns[2])};
    return result;
}

f64 width_at(const Ray& ray, f64 distance) { return ray.radius + ray.spread * max(distance, 0.0); }

// The least distance at which something in the box could be hit, or infinity.
VT_INLINE f64 box_entry(const Caster& caster, const Aabb& box, bool is_wide) {
    if (aabb_is_empty(box)) return INFINITY;
    const DVec3 low = to_dvec3(box.min), high = to_dvec3(box.max);
    const DVec3* axes = caster.to_ray.columns;
    const DVec3 center = transform_point(caster.to_ray, (low + high) * 0.5);
    const DVec3 size = (high - low) * 0.5 + (vec_abs(low) + vec_abs(high)) * (4.0 * FLT_EPSILON);
    const DVec3 reach = vec_abs(axes[0]) * size.x + vec_abs(axes[1]) * size.y + vec_abs(axes[2]) * size.z;
    const f64 width = is_wide ? width_at(caster.ray, center.z + reach.z) : 0;
    const bool misses = fabs(center.x) > reach.x + width || fabs(center.y) > reach.y + width ||
                        center.z + reach.z < caster.ray.min_distance || center.z - reach.z > caster.best->distance;
    return misses ? INFINITY : center.z - reach.z;
}

bool may_hit(const Caster& caster, const Aabb& box, bool is_wide) {
    return box_entry(caster, box, is_wide) != INFINITY;
}

bool is_in_reach(const Caster& caster, f64 distance) {
    const RayHit& best = *caster.best;
    return distance >= caster.ray.min_distance && (best.actor ? distance < best.distance : distance <= best.distance);
}

void keep(Caster* caster, usize element, DVec3 point, DVec3 normal) {
    RayHit& best = *caster->best = caster->subject;
    best.element = u32(element);
    best.distance = point.z;
    best.point = transform_point(caster->axes, point);
    best.normal = transform_direction(caster->axes, normal);
}

void test_triangle(Caster* caster, usize element, const u32* vertices, const DVec3* corners) {
    const DVec3 a = corners[0], b = corners[1], c = corners[2];
    const DVec3 edges = {b.x * c.y - b.y * c.x, c.x * a.y - c.y * a.x, a.x * b.y - a.y * b.x};
    const f64 area = edges.x + edges.y + edges.z;
    if ((min_component(edges) < 0 && max_component(edges) > 0) || area == 0 || area * caster->facing < 0) return;
    const DVec3 shares = edges / area;
    const f64 distance = dot(shares, {a.z, b.z, c.z});
    const RayHit& subject = caster->subject;
    if (is_in_reach(*caster, distance) &&
        mask_covers(*subject.actor->pose, caster->poser, subject.material, vertices, to_vec3(shares)))
        keep(caster, element, {0, 0, distance}, normalize(cross(b - a, c - a) * (area > 0 ? -1 : 1), {0, 0, -1}));
}

// A point is a line that ends where it starts.
void test_line(Caster* caster, usize element, DVec3 from, DVec3 to) {
    if (from.z > to.z) swap(from, to);
    const f64 nearest = caster->ray.min_distance, furthest = caster->ray.max_distance;
    if (to.z < nearest || from.z > furthest) return;
    const DVec3 step = to - from;
    const f64 squared = step.x * step.x + step.y * step.y;
    const f64 first = from.z < nearest ? (nearest - from.z) / step.z : 0;
    const f64 last = to.z > furthest ? (furthest - from.z) / step.z : 1;
    DVec3 point = from + step * clamp(squared > 0 ? -(from.x * step.x + from.y * step.y) / squared : 0, first, last);
    point.z = clamp(point.z, nearest, furthest);
    const f64 width = width_at(caster->ray, point.z);
    if (point.x * point.x + point.y * point.y < width * width && is_in_reach(*caster, point.z))
        keep(caster, element, point, {0, 0, -1});
}

void test_run(Caster* caster, usize run) {
    const Primitive& primitive = *caster->poser.primitive;
    const usize first = run * RUN_INDICES, count = min(RUN_INDICES, primitive.index_count - first);
    const u32* indices = caster->poser.model->geometry.data + primitive.indices + first;
    const usize step = corner_count(primitive.topology);
    Vec3 positions[RUN_INDICES];
    pose_vertices(caster->poser, {indices, count}, positions);
    for (usize at = 0, element = first / step; at < count; at += step, element++) {
        DVec3 corners[3];
        for (usize i = 0; i < step; i++) corners[i] = transform_point(caster->to_ray, to_dvec3(positions[at + i]));
        if (step == 3)
            test_triangle(caster, element, indices + at, corners);
        else
            test_line(caster, element, corners[0], corners[step - 1]);
    }
}

void test_primitive(Caster* caster) {
    const Primitive& primitive = *caster->poser.primitive;
    const u32 runs = div_ceil(primitive.index_count, RUN_INDICES);
    if (primitive.topology != Topology::Triangles) {
        for (u32 run = 0; width_at(caster->ray, 1) > 0 && run < runs; run++) test_run(caster, run);
        return;
    }
    for (u32 first = 0; first < runs; first += PART_SIZE) {
        if (!may_hit(*caster, poser_part_box(caster->poser, first / PART_SIZE), false)) continue;
        for (u32 run = first; run < min(first + PART_SIZE, runs); run++)
            if (may_hit(*caster, poser_cluster_box(caster->poser, run), false)) test_run(caster, run);
    }
}

void test_placement(Caster* caster, const Actor& actor, u32 placement) {
    const Pose& pose = *actor.pose;
    const Model& model = *pose.model;
    const bool is_mirrored =
        daffine_determinant(actor.to_render * transform_to_daffine(pose.transforms[placement])) < 0;
    const Range primitives = model.meshes[pose.placements[placement].mesh].primitives;
    for (u32 index = primitives.first; index < primitives.first + primitives.count; index++) {
        const u32 material = primitive_material(model, model.primitives[index], actor.variant);
        const bool has_two_sides =
            caster->ray.hits_back_faces || pose.materials[material].features & FEATURE_DOUBLE_SIDED;
        caster->subject = {&actor, placement, index, material};
        caster->poser = poser_make(pose, placement, model.primitives[index]);
        caster->facing = has_two_sides ? 0 : is_mirrored ? 1 : -1;
        test_primitive(caster);
    }
}

struct Candidate {
    f64 entry;
    u32 actor;
    u32 placement;
};

// There is room for every placement.
void gather_candidates(Caster* caster, const World& world, Slice<Candidate>* candidates) {
    for (u32 actor = 0; actor < world.actors.count; actor++) {
        const Pose& pose = *world.actors[actor]->pose;
        caster->to_ray = into_ray_space(caster->axes, world, *world.actors[actor]);
        if (!may_hit(*caster, pose.bounds, true)) continue;
        for (u32 i = 0; i < pose.boxes.count; i++) {
            const f64 entry = box_entry(*caster, pose.boxes[i], true);
            if (entry < INFINITY) candidates->data[candidates->count++] = {entry, actor, i};
        }
    }
}

} // namespace

bool world_raycast(const World& world, const Ray& ray, RayHit* hit) {
    *hit = {.distance = ray.max_distance};
    Caster caster = {ray, ray_axes(ray), hit};
    Scratch scratch;
    Slice<Candidate> candidates = {arena_push_uninit<Candidate>(scratch, world.placement_count), 0};
    if (!candidates.data) return false;
    gather_candidates(&caster, world, &candidates);
    sort(candidates.data, candidates.count, [](const Candidate& a, const Candidate& b) { return a.entry < b.entry; });
    for (const Candidate& candidate : candidates) {
        if (candidate.entry > hit->distance) break;
        const Actor& actor = *world.actors[candidate.actor];
        caster.to_ray = into_ray_space(caster.axes, world, actor);
        test_placement(&caster, actor, candidate.placement);
    }
    return true;
}

} // namespace vt
