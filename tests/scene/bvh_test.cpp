#include "scene/bvh.h"
#include "scene_builder.h"

namespace vt {
namespace {

constexpr u64 NEVER_FLATTEN = 0, ALWAYS_FLATTEN = ~u64(0);

struct Triangle {
    DVec3 a, b, c;
    u32 placement, primitive, index;
};

std::vector<Triangle> all_triangles(const Pose& pose) {
    std::vector<Triangle> triangles;
    for (u32 placement = 0; placement < pose.placements.count; placement++) {
        if (transform_is_hidden(pose.transforms[placement])) continue;
        const Range range = pose.model->meshes[pose.placements[placement].mesh].primitives;
        for (u32 index = range.first; index < range.first + range.count; index++) {
            const Primitive& primitive = pose.model->primitives[index];
            const std::vector<Vec3> positions = posed_positions(pose, placement, index);
            auto corner = [&](u32 i) { return to_dvec3(positions[pose.model->geometry[primitive.indices + i]]); };
            for (u32 i = 0; primitive.topology == Topology::Triangles && i < primitive.index_count; i += 3)
                triangles.push_back({corner(i), corner(i + 1), corner(i + 2), placement, index, i / 3});
        }
    }
    return triangles;
}

// By Cramer's rule, in double precision.
BvhHit trace_each(const std::vector<Triangle>& triangles, const Line& ray, f32 t_min, f32 t_max) {
    BvhHit hit = {t_max, {}, NONE, NONE, NONE};
    for (const Triangle& triangle : triangles) {
        const DVec3 d = to_dvec3(ray.direction), e1 = triangle.b - triangle.a, e2 = triangle.c - triangle.a;
        const DVec3 offset = to_dvec3(ray.origin) - triangle.a;
        const f64 volume = dot(cross(d, e2), e1);
        const f64 u = dot(cross(d, e2), offset) / volume, v = dot(cross(offset, e1), d) / volume;
        const f64 t = dot(cross(offset, e1), e2) / volume;
        if (u >= 0 && v >= 0 && u + v <= 1 && t > t_min && t < hit.t)
            hit = {f32(t), {f32(u), f32(v)}, triangle.placement, triangle.primitive, triangle.index};
    }
    return hit;
}

std::vector<Vec3> triangle_soup(Dice* dice, u32 count, f32 size) {
    std::vector<Vec3> corners;
    for (u32 i = 0; i < count; i++) {
        const Vec3 center = dice->point(1);
        for (Vec3 corner : dice->points(3, size)) corners.push_back(center + corner);
    }
    return corners;
}

Bvh build(SceneBuilder* b, const Pose& pose, const BvhOptions& options, Pool* pool = nullptr) {
    Bvh bvh = {};
    EXPECT_TRUE(bvh_build(&bvh, &b->arena, Alone(pose), options, pool, nullptr));
    return bvh;
}

u32 depth_below(const Bvh& bvh, u32 cell) {
    const BvhNode& node = bvh.cells[cell].node;
    u32 deepest = 0;
    for (u32 i = 0; i < 4; i++) {
        const u32 kind = node.scale_z_kinds >> (4 * i + 2) & 3;
        if (kind == BVH_NODE) deepest = max(deepest, depth_below(bvh, node.first_child + i));
        if (kind == BVH_INSTANCE)
            deepest = max(deepest, depth_below(bvh, bvh.cells[node.first_child - 1].links[i].root));
    }
    return deepest + 1;
}

// Shared, mirrored, squashed flat, hidden, morphed and skinned placements, and some points.
void build_jumble(SceneBuilder* b, f32 scale) {
    Dice dice;
    const u32 rock = b->mesh(triangle_soup(&dice, 40, 0.4f));
    b->primitive(triangle_soup(&dice, 9, 0.6f));
    b->primitive(dice.points(7, 1));
    const u32 shard = b->mesh(triangle_soup(&dice, 1, 1)), blob = b->mesh(triangle_soup(&dice, 30, 0.5f));
    b->morph_target(dice.points(90, 1));
    b->influences(std::vector<SceneBuilder::Pull>(90, {0, 1, 0.7f}));
    const u32 root = b->node(NONE, b->mesh(triangle_soup(&dice, 5000, 0.03f)), {}, QUAT_IDENTITY, vec3_splat(scale));
    for (u32 i = 0; i < 60; i++) {
        const Vec3 stretch = {dice.between(0.5f, 1), i == 3 ? 0 : dice.between(0.5f, 1), i % 2 == 0 ? -0.7f : 0.7f};
        b->node(root, i % 3 == 0 ? rock : i % 3 == 1 ? blob : shard, to_dvec3(dice.point(3)), dice.rotation(), stretch);
        b->nodes.back().visible = i != 9;
        if (i % 9 == 1) b->nodes.back().weights = b->numbers({0.8f});
        if (i == 4) b->nodes.back().skin = b->skin({{1, TRANSFORM_IDENTITY}, {3, TRANSFORM_IDENTITY}});
    }
    b->nodes[4].mesh = shard; // the flattened one: a soup would have many hits at one distance
    b->node(root, b->mesh(triangle_soup(&dice, 100, 2), {297, 298, 299, 5, 4, 3})); // most of its vertices are unused
}

TEST(Bvh, FindsWhatTestingEveryTriangleFinds) {
    for (f32 scale : {1e-6f, 1.0f, 1e9f}) {
        SceneBuilder b;
        build_jumble(&b, scale);
        const Pose& pose = *b.pose();
        const std::vector<Triangle> triangles = all_triangles(pose);
        const Bvh trees[] = {build(&b, pose, {ALWAYS_FLATTEN}), build(&b, pose, {NEVER_FLATTEN})};
        EXPECT_TRUE(!trees[0].instanced && trees[1].instanced);
        Dice dice;
        u32 hits = 0;
        for (u32 i = 0; i < 600; i++) {
            Line ray = {dice.point(3 * scale), dice.point(1)};
            if (i % 4 == 0) ray.direction[i % 3] = 0;
            if (i % 8 == 0) ray.direction[(i + 1) % 3] = -0.0f;
            const f32 t_min = i % 2 == 0 ? 0 : 0.5f * scale, t_max = i % 3 == 0 ? 3 * scale : INFINITY;
            const BvhHit expected = trace_each(triangles, ray, t_min, t_max);
            hits += expected.placement != NONE;
            for (const Bvh& bvh : trees) {
                const BvhHit hit = bvh_trace(bvh, ray, t_min, t_max);
                ASSERT_EQ(std::tie(hit.placement, hit.primitive, hit.triangle),
                          std::tie(expected.placement, expected.primitive, expected.triangle));
                EXPECT_EQ(bvh_trace(bvh, ray, t_min, t_max, true).placement == NONE, hit.placement == NONE);
                if (hit.placement == NONE) continue;
                expect_near({hit.t / scale, hit.barycentrics.x, hit.barycentrics.y},
                            {expected.t / scale, expected.barycentrics.x, expected.barycentrics.y}, 2e-3f);
            }
        }
        EXPECT_GT(hits, 200u);
    }
}

TEST(Bvh, LetsNoRayOutThroughAnEdgeOrACorner) {
    constexpr u32 RINGS = 24, SEGMENTS = 40;
    Dice dice;
    std::vector<Vec3> positions;
    std::vector<u32> indices;
    for (u32 ring = 0; ring <= RINGS; ring++) {
        for (u32 segment = 0; segment < SEGMENTS; segment++) {
            const f32 down = PI * f32(ring) / RINGS, round = 2 * PI * f32(segment) / SEGMENTS;
            const f32 radius = ring % RINGS == 0 ? 0 : sinf(down);
            // Cut flat on six sides, where boxes have no thickness.
            const Vec3 point = {radius * cosf(round), cosf(down), radius * sinf(round)};
            positions.push_back(max(min(point, vec3_splat(0.8f)), vec3_splat(-0.8f)));
            const u32 a = ring * SEGMENTS + segment, b = ring * SEGMENTS + (segment + 1) % SEGMENTS;
            if (ring < RINGS) indices.insert(indices.end(), {a, b, a + SEGMENTS, b, b + SEGMENTS, a + SEGMENTS});
        }
    }
    SceneBuilder b;
    b.node(NONE, b.mesh(positions, indices));
    b.node(NONE, 0, {70, 3, -20}, dice.rotation());
    const Pose& pose = *b.pose();
    for (u64 limit : {ALWAYS_FLATTEN, NEVER_FLATTEN}) {
        const Bvh bvh = build(&b, pose, {limit});
        u32 leaks = 0;
        for (const Triangle& triangle : all_triangles(pose)) {
            for (f32 share : {0.0f, 0.5f, dice.between(0, 1)}) {
                for (Vec3 inside : {Vec3{}, dice.point(0.5f)}) {
                    const Vec3 origin = transform_point(pose.transforms[triangle.placement], inside);
                    const Line ray = {origin, to_vec3(lerp(triangle.a, triangle.b, share)) - origin};
                    leaks += bvh_trace(bvh, ray, 0, 1.01f).placement != triangle.placement;
                }
            }
        }
        EXPECT_EQ(leaks, 0u);
    }
}

TEST(Bvh, IsTheSameOnAnyNumberOfThreads) {
    SceneBuilder b;
    Dice dice;
    build_jumble(&b, 1);
    b.node(NONE, b.mesh(triangle_soup(&dice, 40'000, 0.02f)));
    const Pose& pose = *b.pose();
    TestPool pool(5);
    const Bvh alone = build(&b, pose, {NEVER_FLATTEN}), together = build(&b, pose, {NEVER_FLATTEN}, pool);
    ASSERT_EQ(alone.cells.count, together.cells.count);
    EXPECT_EQ(memcmp(alone.cells.data, together.cells.data, slice_bytes(alone.cells).count), 0);
}

TEST(Bvh, StaysShallowOverNestedScalesAndCoincidentTriangles) {
    SceneBuilder b;
    std::vector<Vec3> corners;
    for (f32 size = 1e-18f; size < 1e17f; size *= 1.05f)
        corners.insert(corners.end(), {{size, 0, 0}, {0, size, 0}, {0, 0, size}});
    for (u32 i = 0; i < 3000; i++) corners.insert(corners.end(), {{-1, 0, 0}, {0, -1, 0}, {0, 0, -1}});
    const u32 mesh = b.mesh(corners);
    for (f32 size = 1e-18f; size <= 1; size *= 1.3f) b.node(NONE, mesh, {}, QUAT_IDENTITY, vec3_splat(size));
    const Bvh bvh = build(&b, *b.pose(), {NEVER_FLATTEN});
    EXPECT_LE(depth_below(bvh, 0), BVH_MAX_DEPTH);
    EXPECT_GT(depth_below(bvh, 0), 24u);
    EXPECT_NEAR(bvh_trace(bvh, {{1, 1, 1}, {1, 1, 1}}, 0, INFINITY).t, 0, 0.05);
}

TEST(Bvh, HoldsEveryActorWhereItStands) {
    SceneBuilder b;
    b.node(NONE, b.mesh({{-1, -1, 1}, {3, -1, 1}, {-1, 3, 1}}));
    Pose* pose = b.pose();
    for (const u64 limit : {ALWAYS_FLATTEN, NEVER_FLATTEN}) {
        Alone world(*pose);
        Actor second;
        ASSERT_TRUE(world_add(&world, &second, pose, daffine_from_trs({10, 0, 0}, QUAT_IDENTITY, vec3_splat(2))));
        Bvh bvh;
        ASSERT_TRUE(world_update(&world) && bvh_build(&bvh, &b.arena, world, {limit}, nullptr, nullptr));
        EXPECT_EQ(bvh.instanced, limit == NEVER_FLATTEN);
        EXPECT_EQ(bvh_trace(bvh, {{0, 1, 0}, {0, 0, 2}}, 0, 9).placement, 0u);
        const BvhHit hit = bvh_trace(bvh, {{10, 2, 0}, {0, 0, 2}}, 0, 9);
        EXPECT_EQ(hit.placement, 1u);
        expect_near({hit.t, hit.barycentrics.x, hit.barycentrics.y}, {1, 0.25f, 0.5f});
    }
}

} // namespace
} // namespace vt
