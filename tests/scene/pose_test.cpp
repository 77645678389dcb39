#include "scene_builder.h"

namespace vt {
namespace {

const Aabb UNIT_BOX = {{-1, -1, -1}, {1, 1, 1}};
const Quat QUARTER_ABOUT_Z = {0, 0, 0.70710678f, 0.70710678f};

Transform shifted(Vec3 by) { return {{1, 0, 0, by.x}, {0, 1, 0, by.y}, {0, 0, 1, by.z}}; }

// In the file's space.
Vec3 place(const Pose& pose, u32 placement, Vec3 point = {}) {
    return transform_point(pose.transforms[placement], point) + to_vec3(pose.origin);
}

template <typename T>
bool same_bytes(Slice<const T> a, Slice<const T> b) {
    return a.count == b.count && (a.count == 0 || memcmp(a.data, b.data, a.count * sizeof(T)) == 0);
}

// Skinned, morphed and rigid things under one root, with two animations that move different parts.
void build_crowd(SceneBuilder* b, u32 actors) {
    constexpr u32 JOINTS = 6;
    Dice dice;
    const u32 body = b->mesh(dice.points(60, 1));
    std::vector<SceneBuilder::Pull> pulls;
    for (u32 i = 0; i < 60; i++) pulls.push_back({i % JOINTS, (i + 1) % JOINTS, dice.between(0.5f, 1)});
    b->influences(pulls);
    b->morph_target(dice.points(60, 0.5f));
    const u32 coat = b->mesh(dice.points(60, 2));
    b->influences(pulls);
    b->primitive(dice.points(3, 30));
    const u32 hat = b->mesh(dice.points(60, 3));
    b->influences(pulls);
    const u32 prop = b->mesh(dice.points(30, 1));
    const u32 flag = b->mesh(dice.points(30, 1));
    b->morph_target(dice.points(30, 2));
    const u32 root = b->node();
    std::vector<u32> bones, bodies;
    for (u32 actor = 0; actor < actors; actor++) {
        std::vector<Joint> joints;
        u32 parent = b->node(root, NONE, to_dvec3(dice.point(20)), dice.rotation());
        for (u32 i = 0; i < JOINTS; i++) {
            bones.push_back(parent = b->node(parent, NONE, {0, 0.3, 0}));
            joints.push_back({parent, shifted({0, -0.3f * f32(i), 0})});
        }
        b->node(parent, prop);
        b->node(root, prop, to_dvec3(dice.point(20)), dice.rotation());
        bodies.push_back(b->node(root, body));
        const u32 skin = b->nodes.back().skin = b->skin(joints);
        for (u32 mesh : {hat, coat}) b->nodes[b->node(root, mesh)].skin = skin;
        bodies.push_back(b->node(parent, flag));
    }
    b->animation();
    for (usize i = 0; i < bones.size() / 2; i++) {
        const Quat q = dice.rotation();
        b->channel(Property::Rotation, bones[i], {0, 1}, {0, 0, 0, 1, q.x, q.y, q.z, q.w});
    }
    for (u32 node : bodies) b->channel(Property::Weights, node, {0, 1}, {-2, 3});
    b->animation();
    b->channel(Property::Scale, root, {0, 1}, {1, 1, 1, -2, 1, 1});
}

TEST(Pose, ComposesNodeCopyAndPivot) {
    SceneBuilder b;
    const u32 mesh = b.box_mesh(UNIT_BOX);
    b.meshes[mesh].pivot = {0, 0, 3};
    const u32 child = b.node(1, mesh, {1, 0, 0}); // before its parent
    b.node(NONE, NONE, {10, 0, 0}, QUARTER_ABOUT_Z, {2, 2, 2});
    b.copies = {shifted({0, 0, 0}), shifted({0, 5, 0})};
    b.nodes[child].copies = {0, 2};
    b.matrices = {{{{0, 1, 0}, {1, 0, 0}, {0, 0, 1}, {7, 8, 9}}}};
    b.nodes[b.node(NONE, mesh, {100, 100, 100})].matrix = 0;

    const Pose& pose = *b.pose();
    ASSERT_EQ(pose.placements.count, 3u);
    expect_near(place(pose, 0, {1, 0, 0}), {10, 4, 6});
    expect_near(place(pose, 1, {1, 0, 0}), {0, 4, 6});
    expect_near(place(pose, 2, {1, 0, 0}), {7, 9, 12});
    EXPECT_TRUE(pose.any_mirrored);
    EXPECT_EQ(pose_triangle_count(pose), 36u);
    EXPECT_EQ(pose.materials.data, b.materials.data());
}

TEST(Pose, ListsOnlyItsSceneByMeshThenNode) {
    SceneBuilder b;
    b.box_mesh(UNIT_BOX);
    b.box_mesh(UNIT_BOX);
    for (u32 mesh : {1, 0, 1, 0}) b.node(NONE, mesh);
    b.node(2, 0);
    b.node(3, 1);
    b.roots = {3, 1, 0};
    const Pose& pose = *b.pose();
    std::vector<u32> nodes;
    for (const Placement& placement : pose.placements) nodes.push_back(placement.node);
    EXPECT_EQ(nodes, (std::vector<u32>{1, 3, 0, 5}));
    EXPECT_FALSE(pose.any_mirrored);

    Error error = {};
    EXPECT_EQ(pose_create(&b.arena, b.model, 1, nullptr, &error), nullptr);
    EXPECT_EQ(error.code, ErrorCode::InvalidArgument);
}

TEST(Pose, KeepsTheDetailOfASmallThingFarAway) {
    SceneBuilder b;
    const u32 mesh = b.box_mesh({{0, 0, 0}, {1e-3f, 1e-3f, 1e-3f}});
    const u32 site = b.node(NONE, NONE, {6378137.25, -4e6, 1e7});
    b.node(site, mesh);
    b.node(site, mesh, {0.002, 0, 0});
    const Pose& pose = *b.pose();
    EXPECT_NEAR(pose.origin.x + pose.transforms[0].x.w, 6378137.25, 1e-8);
    EXPECT_NEAR(pose.origin.x + pose.transforms[1].x.w, 6378137.252, 1e-8);
    EXPECT_LT(length(aabb_center(pose.bounds)), 0.02f);
}

TEST(Pose, InterpolatesAndClamps) {
    SceneBuilder b;
    const u32 mesh = b.box_mesh(UNIT_BOX);
    for (u32 i = 0; i < 3; i++) b.node(NONE, mesh);
    b.animation();
    const std::vector<f32> times = {1, 1.5f, 1.5f, 2, 9}, values = {1, 0, 0, 2, 0, 0, 4, 0, 0, 6, 0, 0, 20, 0, 0};
    b.channel(Property::Translation, 0, times, values, Interpolation::Step);
    b.channel(Property::Translation, 1, times, values);
    // x = t^3, which a cubic spline gives exactly.
    b.channel(Property::Translation, 2, {1, 3}, {99, 0, 0, 1, 0, 0, 3, 0, 0, 27, 0, 0, 27, 0, 0, 99, 0, 0},
              Interpolation::Cubic);
    Pose* pose = b.pose();
    const struct {
        f32 time, step, linear, cubic;
    } cases[] = {{-5, 1, 1, 1},        {1.25f, 1, 1.5f, 1.953125f},
                 {1.5f, 4, 4, 3.375f}, {2.5f, 6, 7, 15.625f},
                 {50, 20, 20, 27},     {NAN, 1, 1, 1}};
    for (const auto& c : cases) {
        pose_animate(pose, 0, c.time, nullptr);
        expect_near({place(*pose, 0).x, place(*pose, 1).x, place(*pose, 2).x}, {c.step, c.linear, c.cubic});
    }
}

TEST(Pose, RotatesTheShortWayAtAnEvenPace) {
    SceneBuilder b;
    const u32 mesh = b.box_mesh(UNIT_BOX);
    b.node(NONE, mesh);
    b.node(NONE, mesh);
    b.animation();
    const f32 s = sinf(radians(60)), c = 0.5f; // 120 degrees about Z
    b.channel(Property::Rotation, 0, {0, 1}, {0, 0, 0, 1, 0, 0, -s, -c});
    b.channel(Property::Rotation, 1, {0, 0.5f},
              {0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, s, c, 0, 0, 0, 0}, Interpolation::Cubic);
    Pose* pose = b.pose();
    pose_animate(pose, 0, 0.25f, nullptr);
    expect_near(place(*pose, 0, {1, 0, 0}), {s, c, 0});
    expect_near(place(*pose, 1, {1, 0, 0}), {c, s, 0});
}

TEST(Pose, SwitchingAnimationsPutsTheRestBackAndVersionsFollowValues) {
    SceneBuilder b;
    const u32 mesh = b.box_mesh(UNIT_BOX);
    b.node(NONE, mesh, {0, 1, 0});
    b.node(NONE, mesh, {0, 2, 0});
    b.animation();
    b.channel(Property::Translation, 0, {0, 1, 2}, {0, 1, 0, 0, 1, 0, 8, 0, 0});
    b.animation();
    b.channel(Property::Translation, 1, {0}, {0, 0, 5});
    b.animation();
    b.channel(Property::Translation, 1, {0}, {0, 0, 7});
    Pose* pose = b.pose();

    pose_animate(pose, 0, 0.5f, nullptr);
    EXPECT_EQ(pose->geometry_version, 1u);
    pose_animate(pose, 0, 2, nullptr);
    EXPECT_EQ(pose->geometry_version, 2u);
    EXPECT_NEAR(pose->bounds.max.x, 9, 1e-4);
    pose_animate(pose, 1, 0, nullptr);
    expect_near(place(*pose, 0), {0, 1, 0});
    expect_near(place(*pose, 1), {0, 0, 5});
    EXPECT_NEAR(pose->bounds.max.x, 1, 1e-4);
    pose_animate(pose, ANIMATION_ALL, 2, nullptr);
    expect_near(place(*pose, 0), {8, 0, 0});
    expect_near(place(*pose, 1), {0, 0, 7});
    pose_animate(pose, ANIMATION_NONE, 2, nullptr);
    expect_near(place(*pose, 1), {0, 2, 0});
    EXPECT_EQ(pose->geometry_version, 5u);
    EXPECT_EQ(pose->material_version, 1u);
}

TEST(Pose, VisibilityHidesDescendantsAndLightsButNotCameras) {
    SceneBuilder b;
    b.lights = {{{1, 1, 1}, 5}};
    b.cameras = {{0.5f}};
    const u32 parent = b.node(),
              child = b.node(parent, b.box_mesh(UNIT_BOX), {0, 3, 0}, {0, 0.70710678f, 0, 0.70710678f});
    b.nodes[parent].visible = 0;
    b.nodes[child].light = b.nodes[child].camera = 0;
    b.animation();
    b.channel(Property::Visibility, parent, {0, 1}, {0, 1}, Interpolation::Step);
    Pose* pose = b.pose();
    EXPECT_TRUE(transform_is_hidden(pose->transforms[0]));
    EXPECT_TRUE(aabb_is_empty(pose->bounds));
    EXPECT_TRUE(aabb_is_empty(pose_exact_bounds(*pose, nullptr)));
    EXPECT_EQ(pose_triangle_count(*pose), 0u);
    EXPECT_EQ(pose->lights.count, 0u);
    ASSERT_EQ(pose->cameras.count, 1u);
    EXPECT_EQ(pose->cameras[0].world.columns[3].y, 3);

    pose_animate(pose, 0, 1, nullptr);
    expect_near(place(*pose, 0), {0, 3, 0});
    ASSERT_EQ(pose->lights.count, 1u);
    expect_near(pose->lights[0].position, {0, 3, 0});
    expect_near(pose->lights[0].direction, {-1, 0, 0});
    EXPECT_EQ(pose->light_version, 2u);
}

TEST(Pose, PointersMoveMaterialsUvsLightsAndCameras) {
    SceneBuilder b;
    b.materials[0].mappings[SLOT_NORMAL].set = 1;
    b.uv_transforms = {{{0, 0}, {2, 3}, 0, 0, SLOT_NORMAL}};
    b.lights = {{{1, 1, 1}, 5}};
    b.cameras = {{0.5f}};
    b.node();
    b.nodes[0].light = b.nodes[0].camera = 0;
    b.animation();
    const Interpolation linear = Interpolation::Linear;
    b.channel(Property::MaterialFloats, 0, {0, 1}, {0, 1}, linear, offsetof(Material, roughness) / 4);
    b.channel(Property::UvTransformFloats, 0, {0, 1}, {0, PI}, linear, offsetof(UvTransform, rotation) / 4);
    b.channel(Property::UvTransformFloats, 0, {0, 1}, {0, 0, 8, 10}, linear, offsetof(UvTransform, offset) / 4);
    b.channel(Property::LightFloats, 0, {0, 1}, {10, 20}, linear, offsetof(Light, intensity) / 4);
    b.channel(Property::CameraFloats, 0, {0, 1}, {1, 2}, linear, offsetof(Camera, yfov) / 4);
    Pose* pose = b.pose();

    pose_animate(pose, 0, 0.5f, nullptr);
    const UvMapping& mapping = pose->materials[0].mappings[SLOT_NORMAL];
    expect_near(mapping.u, {0, 3, 4});
    expect_near(mapping.v, {-2, 0, 5});
    EXPECT_EQ(mapping.set, 1u);
    expect_near({pose->materials[0].roughness, pose->lights[0].light.intensity, pose->cameras[0].camera.yfov},
                {0.5f, 15, 1.5f});
    EXPECT_EQ(pose->material_version, 2u);
    EXPECT_EQ(pose->geometry_version, 1u);

    pose_animate(pose, ANIMATION_NONE, 0, nullptr);
    EXPECT_TRUE(same_bytes(pose->materials, b.model.materials));
    expect_near({pose->lights[0].light.intensity, pose->cameras[0].camera.yfov, 0}, {5, 0.5f, 0});
}

TEST(Pose, SkinsFollowJointsOutsideTheSceneAndReportMirroring) {
    SceneBuilder b;
    const u32 mesh = b.mesh({{0, 0, 0}, {0, 1, 0}, {0, 2, 0}});
    b.influences({{0, 1, 1}, {0, 1, 0.5f}, {1, 0, 1}});
    b.morph_target({{0, 0, 0}, {0, 0, 0}, {0, 2, 0}});
    const u32 hip = b.node(NONE, NONE, {500, 0, 0}), knee = b.node(hip, NONE, {0, 1, 0}, QUARTER_ABOUT_Z);
    const u32 skin = b.skin({{hip, TRANSFORM_IDENTITY}, {knee, shifted({0, -1, 0})}});
    for (u32 i = 0; i < 2; i++) {
        b.roots.push_back(b.node(NONE, mesh, {9, 9, 9}));
        b.nodes.back().skin = skin;
        b.nodes.back().weights = b.numbers({0.5f * f32(i)});
    }
    b.animation();
    b.channel(Property::Scale, hip, {0}, {1, -1, 1});
    Pose* pose = b.pose();
    const Vec3 origin = to_vec3(pose->origin);
    EXPECT_EQ(pose->joints.count, 2u);
    EXPECT_EQ(pose->transforms[0].x.x, 1);
    expect_near(posed_positions(*pose, 0, 0)[2] + origin, {499, 1, 0}, 1e-4f);
    expect_near(posed_positions(*pose, 1, 0)[2] + origin, {498, 1, 0}, 1e-4f);

    pose_animate(pose, 0, 0, nullptr);
    EXPECT_EQ(pose->transforms[0].x.x, -1);
    EXPECT_TRUE(pose->any_mirrored);
    EXPECT_GT(daffine_determinant(transform_to_daffine(pose->joints[1])), 0);
    expect_near(posed_positions(*pose, 1, 0)[2] + origin, {498, -1, 0}, 1e-4f);
}

TEST(Pose, ALongChainNeedsNoStack) {
    SceneBuilder b;
    constexpr u32 COUNT = 100'000;
    for (u32 i = 0; i < COUNT; i++) b.node(i + 1 < COUNT ? i + 1 : NONE, NONE, {0.001, 0, 0});
    b.nodes[0].mesh = b.box_mesh(UNIT_BOX);
    b.animation();
    b.channel(Property::Rotation, COUNT - 1, {0}, {0, 0, 1, 0});
    TestPool pool(3);
    Pose* pose = b.pose(pool);
    expect_near(place(*pose, 0), {100, 0, 0});
    pose_animate(pose, 0, 0, pool);
    expect_near(place(*pose, 0), {-99.998f, 0, 0}, 1e-4f);
}

TEST(Pose, DependsNeitherOnThreadsNorOnEarlierPoses) {
    SceneBuilder b;
    build_crowd(&b, 300);
    TestPool pool(5);
    Pose* played = b.pose(pool);
    const MixedClip moments[] = {{0, 0.3f},          {0, 0.6f}, {1, 0.9f}, {0, 1}, {0, 0.2f}, {ANIMATION_ALL, 0.8f},
                                 {ANIMATION_NONE, 0}};
    for (const MixedClip& moment : moments) {
        const ArenaMark before = arena_mark(&b.arena);
        pose_animate(played, moment.animation, moment.time, pool);
        EXPECT_EQ(b.arena.cursor, before.cursor);
        Pose* fresh = b.pose();
        pose_animate(fresh, moment.animation, moment.time, nullptr);
        EXPECT_TRUE(same_bytes(played->transforms, fresh->transforms));
        EXPECT_TRUE(same_bytes(played->boxes, fresh->boxes));
        EXPECT_TRUE(same_bytes(played->joints, fresh->joints));
        EXPECT_TRUE(same_bytes(played->weights, fresh->weights));
        EXPECT_TRUE(played->bounds.min == fresh->bounds.min && played->bounds.max == fresh->bounds.max);
        EXPECT_EQ(played->any_mirrored, moment.animation == 1 || moment.animation == ANIMATION_ALL);
    }
}

TEST(Pose, ASkinMaySpanBatchesAndManyMayShareASkeleton) {
    SceneBuilder b;
    const u32 mesh = b.mesh({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}});
    b.influences({{0, 1, 1}, {1, 0, 1}, {0, 1, 0.5f}});
    constexpr u32 BONES = 3000;
    b.animation();
    for (u32 i = 0; i < BONES; i++) b.channel(Property::Translation, b.node(), {0, 1}, {0, 0, 0, 0, 0, f32(i)});
    auto other = [](u32 skin) { return skin % 2 ? BONES - 1 - skin : 2; };
    for (u32 i = 0; i < BONES; i++)
        b.nodes[b.node(NONE, mesh)].skin = b.skin({{1, TRANSFORM_IDENTITY}, {other(i), TRANSFORM_IDENTITY}});
    TestPool pool(4);
    Pose* pose = b.pose(pool);
    for (f32 time : {0.5f, 1.0f}) {
        pose_animate(pose, 0, time, pool);
        for (u32 i = 0; i < BONES; i++) {
            const std::vector<Vec3> positions = posed_positions(*pose, i, 0);
            expect_near(positions[0], {0, 0, time});
            expect_near(positions[1], {1, 0, f32(other(i)) * time}, 1e-3f);
        }
    }
}

TEST(Pose, PlayingTouchesOnlyWhatMoves) {
    SceneBuilder b;
    const u32 mesh = b.box_mesh(UNIT_BOX);
    for (u32 i = 0; i < 100'000; i++) b.node(i == 90'000 ? 500 : NONE, mesh, {i % 2 * 10.0, 0, 0});
    b.animation();
    for (u32 node : {500, 503, 70'000}) b.channel(Property::Translation, node, {0, 1}, {0, 0, 0, 0, 40, 0});
    Pose* pose = b.pose();
    pose_animate(pose, 0, 1, nullptr);
    std::vector<u32> runs;
    for (const Range& run : pose->moving_placements.runs) runs.insert(runs.end(), {run.first, run.count});
    EXPECT_EQ(runs, (std::vector<u32>{500, 4, 70'000, 1, 90'000, 1}));

    // If the still ones were read or worked out again, this would show.
    for (u32 i = 0; i < 100'000; i++) {
        if (i == 500 || i == 503 || i == 70'000 || i == 90'000) continue;
        b.nodes[i].translation.z = 99;
        const_cast<Aabb&>(pose->boxes[i]).max.z = 99;
    }
    pose_animate(pose, 0, 0.5f, nullptr);
    expect_near(place(*pose, 90'000), {0, 20, 0});
    expect_near(place(*pose, 501), {10, 0, 0});
    expect_near(pose->bounds.max, {11, 21, 1}, 1e-4f);
}

template <typename T>
void refresh(std::vector<T>* copy, Slice<const T> table, const MovingRuns& moving, u64 held) {
    if (copy->empty() || held < moving.since) copy->assign(table.begin(), table.end());
    for (const Range& run : moving.runs) std::copy_n(&table[run.first], run.count, &(*copy)[run.first]);
    EXPECT_TRUE(same_bytes(view_of(*copy), table));
}

TEST(Pose, ACopyThatFollowsTheMovingRunsStaysEqual) {
    SceneBuilder b;
    build_crowd(&b, 200);
    b.animation();
    b.channel(Property::Translation, b.joints[700].node, {0, 1}, {0, 0, 0, 1, 2, 3});
    Pose* pose = b.pose();
    std::vector<Transform> transforms, joints;
    std::vector<Aabb> boxes;
    std::vector<f32> weights;
    Dice dice;
    u32 animation = 0;
    for (u64 step = 0, held = 0; step < 200; step++) {
        if (dice.between(0, 1) < 0.3f) animation = u32(dice.between(0, 5)) - 2; // from ANIMATION_ALL up
        pose_animate(pose, animation, dice.between(-0.3f, 1.3f), nullptr);
        if (dice.between(0, 1) < 0.3f) continue;
        refresh(&transforms, pose->transforms, pose->moving_placements, held);
        refresh(&boxes, pose->boxes, pose->moving_placements, held);
        refresh(&joints, pose->joints, pose->moving_joints, held);
        refresh(&weights, pose->weights, pose->moving_weights, held);
        held = pose->geometry_version;
    }
}

TEST(Bounds, EachDeformedPlacementsBoxHoldsItsVertices) {
    SceneBuilder b;
    build_crowd(&b, 100);
    Pose* pose = b.pose();
    for (f32 time : {0.0f, 0.2f, 0.5f, 1.0f}) {
        pose_animate(pose, ANIMATION_ALL, time, nullptr);
        for (u32 i = 0; i < pose->placements.count; i++) {
            const Placement& placement = pose->placements[i];
            if (placement.first_joint == NONE && placement.first_weight == NONE) continue;
            const Range primitives = b.meshes[placement.mesh].primitives;
            for (u32 primitive = primitives.first; primitive < primitives.first + primitives.count; primitive++)
                for (const Vec3 position : posed_positions(*pose, i, primitive))
                    ASSERT_TRUE(aabb_contains(pose->boxes[i], position)) << "placement " << i << " at " << time;
        }
    }
}

TEST(Pose, HidesWhatOverflows) {
    SceneBuilder b;
    const u32 mesh = b.box_mesh(UNIT_BOX);
    b.node(NONE, mesh);
    b.node(b.node(NONE, mesh, {}, QUAT_IDENTITY, vec3_splat(1e35f)), mesh, {}, QUAT_IDENTITY, vec3_splat(1e35f));
    const Pose& pose = *b.pose();
    EXPECT_EQ(pose_triangle_count(pose), 12u);
    expect_near(pose.bounds.max, {1, 1, 1});
}

TEST(Pose, FailsCleanlyWithoutMemory) {
    SceneBuilder b;
    build_crowd(&b, 2000);
    bool made = false;
    for (usize limit = 1; !made; limit += 256 * KIB) {
        Arena arena = {.limit = limit};
        Error error = {};
        made = pose_create(&arena, b.finish(), 0, nullptr, &error) != nullptr;
        EXPECT_EQ(error.code, made ? ErrorCode::None : ErrorCode::OutOfMemory);
        EXPECT_FALSE(made && limit == 1);
        arena_release(&arena);
    }
}

TEST(Bounds, ExactOnesMatchEveryVertexAndCheapOnesHoldThem) {
    SceneBuilder b;
    build_crowd(&b, 100);
    TestPool pool(4);
    Pose* pose = b.pose(pool);
    for (f32 time : {0.0f, 0.2f, 0.5f, 1.0f}) {
        pose_animate(pose, ANIMATION_ALL, time, pool);
        const Aabb expected = SceneBuilder::box_of(drawn_vertices(*pose)), exact = pose_exact_bounds(*pose, pool);
        expect_near(exact.min, expected.min, 3e-5f);
        expect_near(exact.max, expected.max, 3e-5f);
        EXPECT_TRUE(aabb_contains(pose->bounds, expected.min) && aabb_contains(pose->bounds, expected.max));
        EXPECT_LT(length(aabb_half_size(pose->bounds)), 1.3f * length(aabb_half_size(expected)));
    }
}

TEST(Bounds, IgnoreVerticesThatNoIndexNames) {
    SceneBuilder b;
    Dice dice;
    std::vector<Vec3> positions = dice.points(150'001, 1);
    positions[77] = {50, 50, 50};
    positions.back() = {-2, 3, 4};
    positions[positions.size() - 1 - 4096] = {2, -3, -4};
    std::vector<u32> indices;
    for (u32 i = 0; i < positions.size(); i++)
        if (i != 77) indices.push_back(i);
    b.node(NONE, b.mesh(positions, indices));
    TestPool pool(2);
    const Aabb box = pose_exact_bounds(*b.pose(), pool);
    expect_near(box.min, {-2, -3, -4}, 0);
    expect_near(box.max, {2, 3, 4}, 0);
}

TEST(Bounds, OfVeryManyRotatedInstancesAreNearlyExactAndNeverTooSmall) {
    SceneBuilder b;
    Dice dice;
    std::vector<Vec3> ball = dice.points(9000, 1);
    for (Vec3& point : ball) point = normalize(point);
    const u32 mesh = b.mesh(ball);
    for (u32 z = 0; z < 150; z++)
        for (u32 x = 0; x < 150; x++) b.node(NONE, mesh, {8.0 * x, 0, 8.0 * z}, dice.rotation());
    const Aabb box = pose_exact_bounds(*b.pose(), nullptr);
    EXPECT_GE(box.max.y, 0.99999f);
    EXPECT_LT(box.max.y, 1 + 1200 * 1e-3f);
}

} // namespace
} // namespace vt
