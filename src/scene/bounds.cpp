#include "scene/bounds.h"

#include "asset/cluster_bounds.h"
#include "scene/poser.h"

namespace vt {
namespace {

constexpr u32 GROUPS = MAX_REACH_DIRECTIONS / 4;
constexpr usize PLACEMENT_GRAIN = 1024;
constexpr usize INDEX_GRAIN = 1 << 17;
constexpr usize PART_INDICES = 3 * usize(PART_TRIANGLES);
constexpr u32 BATCH = 256; // vertices posed at a time

// Tolerances, as shares of the scene's size. The first only absorbs rounding. A later one is used when those before it
// leave more indices to visit than the budget and all of the model's own.
constexpr f32 TOLERANCES[] = {4 * FLT_EPSILON, 1e-5f, 1e-4f, 3e-4f, 1e-3f, 3e-3f, 1e-2f};
constexpr u32 TOLERANCE_COUNT = count_of(TOLERANCES);
constexpr u64 INDEX_BUDGET = 50'000'000;

// Four directions to a group. Spare lanes repeat the last direction.
struct Directions {
    f32x4 x[GROUPS], y[GROUPS], z[GROUPS];
    u32 groups;
};

struct Reach {
    f32 along[MAX_REACH_DIRECTIONS];
};

// A maximum does not depend on the order in which threads get to it.
struct SharedReach {
    std::atomic<f32> along[MAX_REACH_DIRECTIONS];
};

template <typename T>
void atomic_raise(std::atomic<T>* shared, T value) {
    T seen = shared->load(std::memory_order_relaxed);
    while (value > seen && !shared->compare_exchange_weak(seen, value, std::memory_order_relaxed)) {
    }
}

Reach reach_none() {
    Reach reach;
    for (f32& value : reach.along) value = -INFINITY;
    return reach;
}

void reach_share(SharedReach* shared, const Reach& reach) {
    // Adding zero turns -0 into 0, which would otherwise depend on who came first.
    for (u32 i = 0; i < MAX_REACH_DIRECTIONS; i++) atomic_raise(&shared->along[i], reach.along[i] + 0.0f);
}

Directions directions_make(Slice<const Vec3> list) {
    Directions directions = {.groups = u32(div_ceil(list.count, 4))};
    for (u32 group = 0; group < directions.groups; group++) {
        auto lane = [&](u32 i) { return list[min<usize>(4 * group + i, list.count - 1)]; };
        directions.x[group] = f32x4_set(lane(0).x, lane(1).x, lane(2).x, lane(3).x);
        directions.y[group] = f32x4_set(lane(0).y, lane(1).y, lane(2).y, lane(3).y);
        directions.z[group] = f32x4_set(lane(0).z, lane(1).z, lane(2).z, lane(3).z);
    }
    return directions;
}

void reach_points(const Directions& directions, Slice<const Vec3> points, Reach* reach) {
    for (usize group = 0; group < directions.groups; group++) {
        const f32x4 x = directions.x[group], y = directions.y[group], z = directions.z[group];
        f32x4 best = f32x4_load(reach->along + 4 * group);
        for (const Vec3& point : points) best = f32x4_max(x * point.x + y * point.y + z * point.z, best);
        f32x4_store(reach->along + 4 * group, best);
    }
}

VT_INLINE f32x4 box_reach(const Directions& directions, usize group, const Aabb& box) {
    const f32x4 x = directions.x[group], y = directions.y[group], z = directions.z[group];
    return f32x4_max(x * box.min.x, x * box.max.x) + f32x4_max(y * box.min.y, y * box.max.y) +
           f32x4_max(z * box.min.z, z * box.max.z);
}

// A mesh names each vertex about six times, close together: a small direct-mapped table drops most of the repeats.
void reach_indices(const Poser& poser, Slice<const u32> indices, const Directions& directions, Reach* reach) {
    constexpr u32 TABLE_SIZE = 4096;
    u32 seen[TABLE_SIZE], batch[BATCH];
    Vec3 positions[BATCH];
    const u32 table_size = u32(next_power_of_two(min(poser.primitive->vertex_count, TABLE_SIZE)));
    memset(seen, 0xff, table_size * sizeof(u32));
    for (usize at = 0; at < indices.count;) {
        u32 count = 0;
        for (; at < indices.count && count < BATCH; at++) {
            const u32 vertex = batch[count] = indices[at];
            count += std::exchange(seen[vertex & (table_size - 1)], vertex) != vertex;
        }
        pose_vertices(poser, {batch, count}, positions);
        reach_points(directions, {positions, count}, reach);
    }
}

// Only placements whose boxes stick out past what is already known need their vertices visited. What is known comes
// from the seeds: for each direction, the placement whose box reaches furthest.
struct Search {
    const Pose& pose;
    Pool* pool;
    Directions directions;
    u32 seeds[MAX_REACH_DIRECTIONS];
    u32 seed_count;
    Reach seeded;
    SharedReach found;
};

Slice<const Primitive> placement_primitives(const Pose& pose, usize placement) {
    return model_range(pose.model->primitives, pose.model->meshes[pose.placements[placement].mesh].primitives);
}

// Of a large primitive, the part that reaches furthest in each direction is visited first. Few others get past those.
void visit_parts(Search* search, const Poser& poser, Slice<const u32> indices) {
    const Directions& directions = search->directions;
    const u32 count = part_count(u32(indices.count)), lanes = 4 * directions.groups;
    auto box_of = [&](usize part) {
        Reach reach;
        const Aabb box = poser_part_box(poser, u32(part));
        for (usize group = 0; group < directions.groups; group++)
            f32x4_store(reach.along + 4 * group, box_reach(directions, group, box));
        return reach;
    };
    auto visit = [&](usize part, Reach* reach) {
        const usize first = part * PART_INDICES;
        reach_indices(poser, indices.sub(first, min(PART_INDICES, indices.count - first)), directions, reach);
    };
    Reach furthest = reach_none(), known = reach_none();
    u32 leaders[MAX_REACH_DIRECTIONS] = {};
    for (u32 part = 0; part < count; part++) {
        const Reach box = box_of(part);
        for (u32 i = 0; i < lanes; i++) {
            if (box.along[i] > furthest.along[i]) leaders[i] = part;
            furthest.along[i] = max(box.along[i], furthest.along[i]);
        }
    }
    for (u32 i = 0; i < lanes; i++) visit(leaders[i], &known);
    parallel_for(search->pool, Priority::High, count, INDEX_GRAIN / PART_INDICES, [&](usize begin, usize end) {
        Reach reach = known;
        for (usize part = begin; part < end; part++) {
            const Reach box = box_of(part);
            bool is_within = true;
            for (u32 i = 0; i < lanes; i++) is_within &= box.along[i] <= reach.along[i];
            if (!is_within) visit(part, &reach);
        }
        reach_share(&search->found, reach);
    });
}

void visit_placement(Search* search, u32 placement) {
    const Slice<const Primitive> primitives = placement_primitives(search->pose, placement);
    parallel_for(search->pool, Priority::High, primitives.count, 1, [&](usize index, usize) {
        const Primitive& primitive = primitives[index];
        const Poser poser = poser_make(search->pose, placement, primitive);
        const u32* indices = search->pose.model->geometry.data + primitive.indices;
        if (primitive.topology == Topology::Triangles && part_count(primitive.index_count) > 4 * MAX_REACH_DIRECTIONS)
            return visit_parts(search, poser, {indices, primitive.index_count});
        parallel_for(search->pool, Priority::High, primitive.index_count, INDEX_GRAIN, [&](usize begin, usize end) {
            Reach reach = reach_none();
            reach_indices(poser, {indices + begin, end - begin}, search->directions, &reach);
            reach_share(&search->found, reach);
        });
    });
}

bool is_seed(const Search& search, usize placement) {
    for (u32 i = 0; i < search.seed_count; i++)
        if (search.seeds[i] == placement) return true;
    return false;
}

// Orders as the reach does, and then by placement.
u64 seed_key(f32 reach, u32 placement) {
    const u32 bits = bit_cast<u32>(reach);
    return u64(bits >> 31 ? ~bits : bits | 1u << 31) << 32 | placement;
}

void visit_seeds(Search* search) {
    const Slice<const Aabb> boxes = search->pose.boxes;
    std::atomic<u64> keys[MAX_REACH_DIRECTIONS] = {};
    parallel_for(search->pool, Priority::High, boxes.count, PLACEMENT_GRAIN, [&](usize begin, usize end) {
        for (usize group = 0; group < search->directions.groups; group++) {
            f32x4 best = f32x4_splat(-INFINITY);
            i32x4 owner = i32x4_splat(-1);
            for (usize at = begin; at < end; at++) {
                if (aabb_is_empty(boxes[at])) continue;
                const f32x4 reach = box_reach(search->directions, group, boxes[at]);
                owner = i32x4_select(as_i32x4(f32x4_less(best, reach)), i32x4_splat(i32(at)), owner);
                best = f32x4_max(reach, best);
            }
            u32 owners[4];
            i32x4_store(owners, owner);
            for (usize lane = 0; lane < 4; lane++)
                if (owners[lane] != NONE)
                    atomic_raise(&keys[4 * group + lane], seed_key(to_vec4(best)[lane], owners[lane]));
        }
    });
    for (const std::atomic<u64>& key : keys)
        if (key != 0 && !is_seed(*search, u32(key))) search->seeds[search->seed_count++] = u32(key);
    parallel_for(search->pool, Priority::High, search->seed_count, 1,
                 [&](usize seed, usize) { visit_placement(search, search->seeds[seed]); });
    for (u32 i = 0; i < MAX_REACH_DIRECTIONS; i++) search->seeded.along[i] = search->found.along[i];
}

// How far a placement's box sticks out past the seeds' vertices; not positive when it can add nothing.
f32 placement_excess(const Search& search, usize placement) {
    const Aabb& box = search.pose.boxes[placement];
    if (aabb_is_empty(box)) return 0;
    f32x4 excess = f32x4_zero();
    for (usize group = 0; group < search.directions.groups; group++)
        excess =
            f32x4_max(box_reach(search.directions, group, box) - f32x4_load(search.seeded.along + 4 * group), excess);
    const Vec4 lanes = to_vec4(excess);
    const f32 most = max(max(lanes.x, lanes.y), max(lanes.z, lanes.w));
    return most > 0 && !is_seed(search, placement) ? most : 0;
}

f32 affordable_tolerance(const Search& search, f32 size) {
    std::atomic<u64> work[TOLERANCE_COUNT] = {};
    parallel_for(search.pool, Priority::High, search.pose.boxes.count, PLACEMENT_GRAIN, [&](usize begin, usize end) {
        u64 part[TOLERANCE_COUNT] = {};
        for (usize at = begin; at < end; at++) {
            const f32 excess = placement_excess(search, at);
            if (excess <= 0) continue;
            u64 indices = 0;
            for (const Primitive& primitive : placement_primitives(search.pose, at)) indices += primitive.index_count;
            for (u32 i = 0; i < TOLERANCE_COUNT && excess > TOLERANCES[i] * size; i++) part[i] += indices;
        }
        for (u32 i = 0; i < TOLERANCE_COUNT; i++) work[i] += part[i];
    });
    for (u32 i = 0; i < TOLERANCE_COUNT; i++)
        if (work[i] <= INDEX_BUDGET + search.pose.model->geometry.count) return TOLERANCES[i];
    return INFINITY;
}

// A placement within the tolerance counts as its box.
void visit_rest(Search* search, f32 rounding, f32 tolerance) {
    const Slice<const Aabb> boxes = search->pose.boxes;
    const usize grain = clamp<usize>(boxes.count / 256, 1, PLACEMENT_GRAIN);
    parallel_for(search->pool, Priority::High, boxes.count, grain, [&](usize begin, usize end) {
        Reach reach = reach_none();
        for (usize at = begin; at < end; at++) {
            const f32 excess = placement_excess(*search, at);
            if (excess > tolerance) visit_placement(search, u32(at));
            if (excess > tolerance || excess <= rounding) continue;
            for (usize group = 0; group < search->directions.groups; group++) {
                f32* along = reach.along + 4 * group;
                f32x4_store(along, f32x4_max(box_reach(search->directions, group, boxes[at]), f32x4_load(along)));
            }
        }
        reach_share(&search->found, reach);
    });
}

} // namespace

void pose_reach(const Pose& pose, Slice<const Vec3> directions, f32 slack, f32* reach, Pool* pool) {
    VT_ASSERT(directions.count <= MAX_REACH_DIRECTIONS);
    Search search = {pose, pool, directions_make(directions)};
    for (std::atomic<f32>& value : search.found.along) value = -INFINITY;
    if (!aabb_is_empty(pose.bounds)) {
        const f32 size = max_component(pose.bounds.max - pose.bounds.min);
        visit_seeds(&search);
        visit_rest(&search, TOLERANCES[0] * size, max(affordable_tolerance(search, size), slack) * size);
    }
    for (usize i = 0; i < directions.count; i++) reach[i] = search.found.along[i];
}

Aabb pose_exact_bounds(const Pose& pose, Pool* pool) {
    f32 reach[count_of(BOX_DIRECTIONS)];
    pose_reach(pose, slice_of(BOX_DIRECTIONS), 0, reach, pool);
    return box_of_reach(reach);
}

u64 pose_triangle_count(const Pose& pose) {
    u64 total = 0, mesh_triangles = 0;
    for (usize at = 0; at < pose.placements.count; at++) {
        if (at == 0 || pose.placements[at].mesh != pose.placements[at - 1].mesh) {
            mesh_triangles = 0;
            for (const Primitive& primitive : placement_primitives(pose, at))
                if (primitive.topology == Topology::Triangles) mesh_triangles += primitive.index_count / 3;
        }
        if (!transform_is_hidden(pose.transforms[at])) total += mesh_triangles;
    }
    return total;
}

void pose_positions(const Pose& pose, u32 placement, u32 primitive, Vec3* positions) {
    const Poser poser = poser_make(pose, placement, pose.model->primitives[primitive]);
    const u32 vertex_count = poser.primitive->vertex_count;
    u32 batch[BATCH];
    for (usize first = 0; first < vertex_count; first += BATCH) {
        const usize count = min<usize>(BATCH, vertex_count - first);
        for (usize i = 0; i < count; i++) batch[i] = u32(first + i);
        pose_vertices(poser, {batch, count}, positions + first);
    }
}

} // namespace vt
