#include "scene/cascades.h"
#include "scene_builder.h"

namespace vt {
namespace {

constexpr f32 FOV = radians(40);

Aabb on_screen(const Pose& pose, const View& view, f32 aspect) {
    const ViewMatrices matrices = view_matrices(view, aspect, pose.origin, pose.bounds);
    Aabb box = AABB_EMPTY;
    for (Vec3 vertex : drawn_vertices(pose)) {
        const Vec3 point = project_point(matrices.view_projection, vertex);
        EXPECT_TRUE(is_finite(point));
        box = aabb_grow(box, point);
    }
    return box;
}

void expect_in_view(const Aabb& screen) {
    EXPECT_GT(screen.min.z, 0);
    EXPECT_LT(screen.max.z, 1);
    EXPECT_LT(max(max(screen.max.x, screen.max.y), max(-screen.min.x, -screen.min.y)), 0.92f);
}

TEST(Camera, ProjectsForVulkanWithReversedDepth) {
    for (bool orthographic : {false, true}) {
        View view = view_look_at({1e7, 0, 10}, {1e7, 0, 0}, {0, 1, 0}, radians(90), orthographic);
        view.lens.znear = 2;
        view.lens.zfar = 50;
        const ViewMatrices m = view_matrices(view, 2, {1e7, 0, 0}, {{-1, -1, -1}, {1, 1, 1}});
        const f32 depth = orthographic ? 40.0f / 48 : 2 * (50.0f / 10 - 1) / 48;
        expect_near(project_point(m.view_projection, {10, 10, 0}), {0.5f, -1, depth});
        EXPECT_NEAR(project_point(m.view_projection, {0, 0, 8}).z, 1, 1e-6);
        EXPECT_NEAR(project_point(m.view_projection, {0, 0, -40}).z, 0, 1e-6);
    }
}

TEST(Camera, SurvivesAnyUpAndTarget) {
    for (DVec3 eye : {DVec3{0, 5, 0}, DVec3{0, -5, 0}, DVec3{0, 0, 0}, DVec3{3, 0, 0}}) {
        for (DVec3 up : {DVec3{0, 1, 0}, DVec3{0, 0, 0}, eye}) {
            const View view = view_look_at(eye, {}, up, FOV, false);
            EXPECT_NEAR(dot(cross(view.right, view.up), view.back), 1, 1e-12);
            EXPECT_NEAR(dot(view.back, eye), length(eye), 1e-12);
        }
    }
}

TEST(Camera, OfAFileIgnoresScaleAndKeepsItsPlanes) {
    PosedCamera posed = {{0.6f, 0, 0, 0, 0.25f, 0}};
    posed.world = daffine_from_trs({4, 0, 0}, {0, 0.70710678f, 0, 0.70710678f}, {3, 5, 7});
    const Aabb bounds = {{-1, -1, -1}, {1, 1, 1}};
    ViewMatrices m = view_matrices(view_from_camera(posed), 1, {}, bounds);
    const Vec3 seen = project_point(m.view_projection, {0, 1, -1}); // one to the right and one up, four away
    EXPECT_NEAR(seen.x, 0.25f / tanf(0.3f), 1e-5);
    EXPECT_NEAR(seen.y, -0.25f / tanf(0.3f), 1e-5);
    EXPECT_EQ(m.znear, 0.25f);
    EXPECT_NEAR(m.zfar, 5, 0.1);

    posed.camera = {0, 0, 9, 2, 0, 4.5f, 1};
    m = view_matrices(view_from_camera(posed), 1, {}, bounds);
    expect_near(project_point(m.view_projection, {4, 1, 0}), {0, -0.5f, 1});
    EXPECT_EQ(m.zfar, 4.5f);
}

TEST(Camera, SeesWhatIsCloseFromInsideAndCopesWithAllBehindIt) {
    const Aabb hall = {{-50, -50, -50}, {50, 50, 50}};
    const ViewMatrices inside = view_matrices(view_look_at({}, {0, 0, -1}, {0, 1, 0}, FOV, false), 1, {}, hall);
    EXPECT_GT(inside.znear, 0);
    EXPECT_LT(inside.znear, 0.001f);
    EXPECT_GT(inside.zfar, 50);
    const ViewMatrices away = view_matrices(view_look_at({0, 0, 99}, {0, 0, 100}, {0, 1, 0}, FOV, false), 1, {}, hall);
    EXPECT_TRUE(away.znear > 0 && away.zfar > away.znear);
}

TEST(Framing, IsTightAndCentredAtAnyScaleAndPlace) {
    Dice dice;
    for (f32 scale : {1e-6f, 1.0f, 1e9f}) {
        for (u32 trial = 0; trial < 24; trial++) {
            SceneBuilder b;
            const Vec3 shape = {dice.between(0.05f, 1), trial % 3 == 0 ? 0 : dice.between(0.05f, 1),
                                dice.between(0.05f, 1)};
            b.node(NONE, b.mesh(dice.points(12, 1)), to_dvec3(dice.point(1e5f * scale)), QUAT_IDENTITY, shape * scale);
            const Pose& pose = *b.pose();
            const Framing framing = {dice.between(-4, 4), dice.between(-1.5f, 1.5f), FOV, dice.between(0.5f, 2),
                                     trial % 4 == 0};
            const Aabb screen = on_screen(pose, view_frame(Alone(pose), framing, nullptr), framing.aspect);
            expect_in_view(screen);
            EXPECT_NEAR(max(screen.max.x, screen.max.y), 0.9f, 0.002f);
            EXPECT_NEAR(aabb_center(screen).x, 0, 0.05f);
            EXPECT_NEAR(aabb_center(screen).y, 0, 0.05f);
        }
    }
}

TEST(Framing, LooksFromTheFrontAndTurnsTowardsX) {
    SceneBuilder b;
    b.node(NONE, b.box_mesh({{-1, -1, -1}, {1, 1, 1}}));
    const Pose& pose = *b.pose();
    const f32 distance = 1 + 1 / 0.9f;
    expect_near(to_vec3(view_frame(Alone(pose), {0, 0, radians(90), 1}, nullptr).eye), {0, 0, distance});
    expect_near(to_vec3(view_frame(Alone(pose), {PI / 2, 0, radians(90), 1}, nullptr).eye), {distance, 0, 0});
    expect_near(to_vec3(view_frame(Alone(pose), {0, PI / 2, radians(90), 1}, nullptr).eye), {0, distance, 0});
}

TEST(Framing, CopesWithPointsNeedlesSheetsAndNothing) {
    const std::vector<Vec3> shapes[] = {
        {}, {{0, 0, 0}}, {{5, 6, 7}}, {{0, 0, -1}, {0, 0, 1}}, {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}};
    for (const std::vector<Vec3>& shape : shapes) {
        for (Framing framing :
             {Framing{0, 0, FOV, 1, false}, Framing{0, 0, FOV, 1, true}, Framing{0.5f, 0.3f, FOV, 1, false}}) {
            SceneBuilder b;
            if (!shape.empty()) b.node(NONE, b.mesh(shape));
            const Pose& pose = *b.pose();
            const View view = view_frame(Alone(pose), framing, nullptr);
            expect_in_view(on_screen(pose, view, 1));
            const ViewMatrices m = view_matrices(view, 1, pose.origin, pose.bounds);
            for (const Vec4& column : m.view_projection.columns) EXPECT_TRUE(is_finite(column));
        }
    }
}

TEST(Framing, OfAnAnimationHoldsEveryMomentAndLeavesThePose) {
    SceneBuilder b;
    b.node(NONE, b.box_mesh({{-1, -1, -1}, {1, 1, 1}}));
    b.animation();
    b.channel(Property::Translation, 0, {0, 1, 2}, {0, 0, 0, 0, 6, 0, 10, 0, 3});
    Pose* pose = b.pose();
    pose_animate(pose, 0, 0.5f, nullptr);
    const View view = view_frame_animation(Alone(*pose), {0.4f, 0.3f, FOV, 1.5f}, nullptr);
    EXPECT_EQ(pose->transforms[0].y.w, 3);
    Aabb swept = AABB_EMPTY;
    for (u32 i = 0; i <= 100; i++) {
        pose_animate(pose, 0, f32(i) / 50, nullptr);
        swept = aabb_union(swept, on_screen(*pose, view, 1.5f));
    }
    EXPECT_NEAR(max(max(swept.max.x, swept.max.y), max(-swept.min.x, -swept.min.y)), 0.92f, 0.03f);
}

const Aabb TOWN = {{-500, 0, -500}, {500, 30, 500}};

CascadeRequest request_from(DVec3 eye, DVec3 target, const Aabb& bounds) {
    return {
        view_look_at(eye, target, {0, 1, 0}, FOV, false), {}, 1920, 1080, bounds, nullptr, {-0.5f, 0.7f, 0.4f}, 2048};
}

void expect_covered(const Cascade& cascade, Vec3 point) {
    const Vec3 clip = transform_point(cascade.matrix, point);
    EXPECT_LE(max(fabsf(clip.x), fabsf(clip.y)), 1 - 1.99f * CASCADE_BORDER / 2048);
    EXPECT_TRUE(clip.z > 0 && clip.z < 1);
}

TEST(Cascades, AModelInViewGetsOneMapWhereverTheCameraIs) {
    SceneBuilder b;
    b.node(NONE, b.box_mesh({{-0.4f, 0, -0.3f}, {0.4f, 1.8f, 0.3f}}));
    const Pose& pose = *b.pose();
    const Aabb ground = {{-1000, 0, -1000}, {1000, 0, 1000}};
    CascadeRequest request = request_from({0, 1, 9}, {}, pose.bounds);
    request.receiver = &ground;
    const Cascade first = cascades_fit(request).cascades[0];
    for (u32 i = 0; i < 30; i++) {
        request.view = view_frame(Alone(pose), {f32(i), 0.04f * f32(i), FOV, 16.0f / 9, i % 5 == 0}, nullptr);
        const Cascades fit = cascades_fit(request);
        ASSERT_EQ(fit.count, 1u);
        EXPECT_EQ(memcmp(&fit.cascades[0], &first, sizeof(first)), 0);
    }
    for (u32 corner = 0; corner < 8; corner++) {
        const Vec3 caster = aabb_corner(pose.bounds, corner);
        expect_covered(first, caster);
        expect_covered(first, caster - request.to_light * (caster.y / request.to_light.y));
    }
    EXPECT_LT(first.texel_size * 2048, 2.1f);
    EXPECT_LT(first.depth_range, 5);
    EXPECT_NEAR(transform_direction(first.matrix, normalize(request.to_light)).z, -1 / first.depth_range, 1e-6);

    // Seen from the light, a map is the right way round.
    const ViewMatrices seen =
        view_matrices(view_look_at(to_dvec3(request.to_light), {}, {0, 1, 0}, FOV, true), 1, {}, pose.bounds);
    const Vec3 step = {0.3f, 0.5f, 0.7f};
    const Vec3 in_map = transform_direction(first.matrix, step),
               in_view = transform_direction(seen.view_projection, step);
    expect_near(normalize(Vec3{in_map.x, in_map.y, 0}), normalize(Vec3{in_view.x, in_view.y, 0}));
}

TEST(Cascades, CoverEveryVisiblePointItsBlendBandAndEveryCaster) {
    Dice dice;
    u32 checked = 0, most = 0;
    for (u32 trial = 0; trial < 120; trial++) {
        const Aabb bounds = trial % 7 == 0 ? Aabb{{-500, 0, -500}, {500, 0, 500}} : TOWN;
        const DVec3 eye = {dice.between(-700, 700), dice.between(1, 60), dice.between(-700, 700)};
        CascadeRequest request =
            request_from(eye, trial % 6 == 0 ? DVec3{0, eye.y, eye.z} : to_dvec3(dice.point(100)), bounds);
        request.view.lens.orthographic = trial % 4 == 0;
        request.view.lens.height = 20;
        request.to_light = trial % 3 == 0 ? Vec3{0, 1, 0} : dice.point(1);
        const Cascades fit = cascades_fit(request);
        const ViewMatrices m = view_matrices(request.view, 16.0f / 9, {}, bounds);
        most = max(most, fit.count);
        for (u32 i = 0; i < fit.count * 8; i++) {
            const f32 depth = transform_point(fit.cascades[i / 8].matrix, aabb_corner(bounds, i % 8)).z;
            EXPECT_TRUE(depth > 0 && depth < 1);
        }
        for (u32 sample = 0; sample < 400; sample++) {
            const f32 x = clamp(dice.between(-2, 2), -1, 1), y = clamp(dice.between(-2, 2), -1, 1);
            const Vec2 half = view_half_size(request.view, 16.0f / 9);
            const Vec3 across = to_vec3(request.view.right) * (x * half.x) + to_vec3(request.view.up) * (y * half.y);
            auto at = [&](f32 distance) {
                return m.eye + m.forward * distance + across * (request.view.lens.orthographic ? 1 : distance);
            };
            const Line ray = {at(m.znear), at(m.zfar) - at(m.znear)};
            f32 enter = 0, leave = 0;
            if (!ray_intersect_aabb(ray, bounds, &enter, &leave)) continue;
            const Vec3 point = line_at(ray, lerp(enter, leave, powf(dice.between(0, 1), 4)));
            const f32 depth = dot(point - m.eye, m.forward);
            const Cascade* cascade = fit.cascades;
            while (depth > cascade->split) cascade++;
            expect_covered(*cascade, point);
            if (depth > cascade->split - cascade->blend) expect_covered(cascade[1], point);
            checked++;
        }
    }
    EXPECT_GT(checked, 10000u);
    EXPECT_EQ(most, MAX_CASCADES);
}

TEST(Cascades, MoveByWholeTexelsAndSeldomChangeSize) {
    Cascades previous = {};
    u32 resized = 0;
    for (u32 frame = 0; frame < 200; frame++) {
        const DVec3 eye = {0.013 * frame, 2, 0.021 * frame};
        const Cascades fit = cascades_fit(request_from(eye, eye + DVec3{sin(0.001 * frame), 0, -1} * 30, TOWN));
        ASSERT_EQ(fit.count, MAX_CASCADES);
        EXPECT_LT(fit.cascades[0].texel_size, 0.015f);
        for (u32 i = 0; frame > 0 && i < fit.count; i++) {
            if (fit.cascades[i].texel_size != previous.cascades[i].texel_size) {
                resized++;
                continue;
            }
            const Vec4 moved = (fit.cascades[i].matrix.columns[3] - previous.cascades[i].matrix.columns[3]) * 1024;
            expect_near(to_vec3(moved), {roundf(moved.x), roundf(moved.y), 0}, 0.002f);
        }
        previous = fit;
    }
    EXPECT_LT(resized, 16u);
}

TEST(Cascades, ACloseUpGetsOnlyWhatItSees) {
    const Cascades fit = cascades_fit(request_from({3, 5, 1}, {3, 0, 0}, {{-500, -0.1f, -500}, {500, 0.1f, 500}}));
    ASSERT_EQ(fit.count, 1u);
    EXPECT_LT(fit.cascades[0].texel_size * 2048, 10);
    EXPECT_EQ(cascades_fit(request_from({3, 5, 1}, {}, AABB_EMPTY)).count, 0u);
    const Cascades point = cascades_fit(request_from({3, 5, 1}, {}, {}));
    for (const Vec4& column : point.cascades[0].matrix.columns) EXPECT_TRUE(is_finite(column));
}

} // namespace
} // namespace vt
