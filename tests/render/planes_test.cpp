// Depth, normals, albedo, nodes and linear light against closed forms, and the ways in which they reach memory.
#include "support/drawing.h"

#include <thread>

namespace vt {
namespace {

constexpr u32 SURVEY = VT_PLANE_DEPTH | VT_PLANE_NORMAL | VT_PLANE_ALBEDO | VT_PLANE_NODE;

// The pointers last until the exhibit draws again.
struct Planes : vt_pixels {
    Shot shot;

    Planes(Exhibit& exhibit, const Shot& given, u32 planes) : vt_pixels{sizeof(vt_pixels)}, shot(given) {
        shot.desc.planes = planes | VT_PLANE_COLOR;
        exhibit.draw(shot);
        vt_error error;
        check(vt_target_read(shared_context(), exhibit.target, this, &error), error);
    }

    usize at(DVec3 point) const {
        const auto [x, y] = shot.project(point);
        return usize(y) * width + usize(x);
    }
};

DVec3 triple(const f32* values) { return {values[0], values[1], values[2]}; }

// Where a line first meets a box, and the normal there; a negative distance for a miss.
std::pair<f64, DVec3> hit_box(SightLine line, DVec3 center, f64 reach) {
    f64 enter = -1e30, leave = 1e30;
    DVec3 normal = {};
    for (DVec3 axis : {DVec3{1, 0, 0}, DVec3{0, 1, 0}, DVec3{0, 0, 1}}) {
        const f64 speed = dot(line.direction, axis), offset = dot(center - line.origin, axis);
        const f64 a = (offset - reach) / speed, b = (offset + reach) / speed;
        if (std::min(a, b) > enter) std::tie(enter, normal) = std::pair(std::min(a, b), speed > 0 ? -axis : axis);
        leave = std::min(leave, std::max(a, b));
    }
    return {enter <= leave ? enter : -1, normal};
}

void expect_two_boxes(const Shot& shot, DVec3 eye, DVec3 target, DVec3 offset) {
    const DVec3 centers[] = {offset + DVec3{-0.4, 0, 0}, offset + DVec3{0.5, 0.2, -1.5}};
    const DVec3 colors[] = {{0.8, 0.1, 0.2}, {0.1, 0.3, 0.9}};
    Sketch sketch;
    sketch.add_node(R"("name": "empty")");
    for (u32 i = 0; i < 2; i++)
        sketch.add(box({}, grey(0.5)), pbr(colors[i], 1, 0.3), "\"translation\": " + json(centers[i]));
    Exhibit exhibit(sketch);
    const Planes planes(exhibit, shot, SURVEY);

    u32 covered = 0, on_edges = 0;
    for (u32 i = 0; i < shot.width * shot.height; i++) {
        const u32 x = i % shot.width, y = i / shot.width;
        const SightLine line = shot.line_through(x + 0.5, y + 0.5);
        i32 node = -1;
        f64 nearest = 1e30;
        DVec3 normal = {};
        for (i32 k = 0; k < 2; k++) {
            const auto [distance, side] = hit_box(line, centers[k], 0.5);
            if (distance > 0 && distance < nearest) std::tie(node, nearest, normal) = std::tuple(k + 1, distance, side);
        }
        // A centre within the rasteriser's rounding of an edge may fall either way.
        if (planes.node[i] != node || length(triple(&planes.normal[3 * usize(i)]) - normal) > 2e-3) {
            on_edges++;
            continue;
        }
        covered += node > 0;
        const f64 depth = node > 0 ? nearest * dot(line.direction, normalize(target - eye)) : 0;
        ASSERT_NEAR(planes.depth[i], depth, 1e-4) << x << ", " << y;
        ASSERT_LT(length(triple(&planes.albedo[4 * usize(i)]) - (node > 0 ? colors[node - 1] : DVec3{})), 1e-6);
        ASSERT_EQ(planes.albedo[4 * usize(i) + 3], f32(node > 0));
    }
    EXPECT_GT(covered, 500u);
    EXPECT_LE(on_edges, 2u);
}

TEST(Planes, AreThoseOfTheRayThroughEachCentre) {
    for (const DVec3 offset : {DVec3{}, DVec3{4e6, 0, -3e6}}) {
        const DVec3 eye = offset + DVec3{1.3, 1.7, 3}, target = offset + DVec3{0, 0, -0.5};
        Shot shot;
        shot.width = 80;
        expect_two_boxes(shot.perspective(eye, target), eye, target, offset);
        expect_two_boxes(shot.orthographic(eye, target, 1.2), eye, target, offset);
    }
}

TEST(Planes, DoNotDependOnHowThePictureIsMade) {
    Sketch sketch;
    sketch.add(sphere({}, 0.8, 8), matte(grey(0.5)));
    Exhibit exhibit(sketch);
    Shot shot;
    const f32* first = Planes(exhibit, shot, VT_PLANE_DEPTH).depth;
    const std::vector<f32> expected(first, first + usize(64) * 64);
    shot.desc.shading = VT_SHADING_FORWARD;
    shot.desc.show = "uv0";
    shot.samples = 1;
    const Planes again(exhibit, shot, VT_PLANE_DEPTH);
    EXPECT_TRUE(std::equal(expected.begin(), expected.end(), again.depth));
    EXPECT_EQ(again.normal, nullptr);
}

TEST(Planes, HaveGlassAndWhatIsMostlyOpaque) {
    Sketch sketch;
    const std::string blend = R"("alphaMode": "BLEND")";
    const i32 wall = i32(sketch.add(card({0, 0, -1}, 1), unlit(grey(1))));
    const i32 thick = i32(sketch.add(card({-0.5, 0.5, 0}, 0.3), unlit(grey(1), 0.6, blend)));
    sketch.add(card({0.5, 0.5, 0}, 0.3), unlit(grey(1), 0.4, blend + R"(, "alphaCutoff": 0.1)"));
    const i32 glass = i32(sketch.add(card({-0.5, -0.5, 0}, 0.3),
                                     pbr(grey(1), 0, 0, R"("KHR_materials_transmission": {"transmissionFactor": 1})")));
    sketch.add(card({0.5, -0.5, 0}, 0.3), unlit(grey(1), 0.6, R"("alphaMode": "MASK", "alphaCutoff": 0.7)"));
    Exhibit exhibit(sketch);
    const Planes planes(exhibit, {}, SURVEY);
    EXPECT_EQ(planes.node[planes.at({-0.5, 0.5, 0})], thick);
    EXPECT_EQ(planes.node[planes.at({0.5, 0.5, 0})], wall);
    EXPECT_EQ(planes.node[planes.at({-0.5, -0.5, 0})], glass);
    EXPECT_EQ(planes.node[planes.at({0.5, -0.5, 0})], wall);
    EXPECT_NEAR(planes.depth[planes.at({-0.5, -0.5, 0})], 10, 1e-5);
    EXPECT_NEAR(planes.depth[planes.at({0.5, -0.5, 0})], 11, 1e-5);
}

TEST(Planes, NormalsFollowTheMapAndTheSideThatIsSeen) {
    Sketch sketch;
    const u32 map = sketch.add_texture(1, 1, {204, 128, 230, 255});
    sketch.add(card({-0.5, 0, 0}, 0.4), matte(grey(1), text(R"("normalTexture": {"index": %u})", map)));
    sketch.add(quad({0.5, 0, 0}, {-0.4, 0, 0}, {0, 0.4, 0}), matte(grey(1), R"("doubleSided": true)"));
    Exhibit exhibit(sketch);
    const Planes planes(exhibit, {}, VT_PLANE_NORMAL);
    EXPECT_LT(length(triple(&planes.normal[3 * planes.at({-0.5, 0, 0})]) - DVec3{0.6, 0, 0.8}), 0.01);
    EXPECT_LT(length(triple(&planes.normal[3 * planes.at({0.5, 0, 0})]) - DVec3{0, 0, 1}), 0.002);
}

TEST(Planes, RadianceIsExposedButNotToneMapped) {
    Sketch sketch;
    sketch.add(card({-0.5, 0, 0}, 0.4), unlit({1, 0.5, 0.25}));
    sketch.add(card({0.5, 0, 0}, 0.4), unlit({1, 0.5, 0.25}, 0.5, R"("alphaMode": "BLEND")"));
    Exhibit exhibit(sketch);
    Shot shot;
    shot.desc.exposure = 3;
    shot.desc.tonemap = VT_TONEMAP_ACES;
    auto expect = [&](DVec3 point, DVec3 color, f64 alpha) {
        const Planes planes(exhibit, shot, VT_PLANE_RADIANCE);
        EXPECT_LT(length(triple(&planes.radiance[4 * planes.at(point)]) - color), 0.01);
        EXPECT_NEAR(planes.radiance[4 * planes.at(point) + 3], alpha, 1e-3);
    };
    expect({-0.5, 0, 0}, {8, 4, 2}, 1);
    expect({0.5, 0, 0}, {4, 2, 1}, 0.5);
    expect({0, 0.9, 0}, {}, 0);
    shot.desc.background = VT_BACKGROUND_COLOR;
    shot.desc.background_color = 0xff0000;
    expect({0.5, 0, 0}, {4.5, 2, 1}, 1);
}

TEST(Captures, KeepTheirPicturesWhileTheTargetMovesOn) {
    Sketch sketch;
    sketch.add(card({}, 5), unlit(grey(1)));
    Exhibit exhibit(sketch);
    exhibit.draw();
    vt_context* context = shared_context();
    vt_error error;
    vt_capture captures[4];
    for (u32 i = 0; i < 4; i++) {
        Shot shot;
        shot.orthographic({0, 0, 1.0 + i}, {}, 1).desc.camera = &shot.camera;
        shot.desc.planes = VT_PLANE_DEPTH;
        check(vt_render(context, exhibit.scene, exhibit.target, &shot.desc, &error), error);
        check(vt_capture_start(context, exhibit.target, &captures[i], &error), error);
    }
    check(vt_target_resize(context, exhibit.target, 8, 8, &error), error);
    vt_pixels pixels = {sizeof pixels};
    for (u32 i = 0; i < 4; i++) {
        check(vt_capture_wait(context, captures[i], &pixels, &error), error);
        EXPECT_EQ(vt_capture_state(context, captures[i]), VT_STATE_READY);
        EXPECT_EQ(pixels.rgba, nullptr);
        EXPECT_NEAR(pixels.depth[64 * 64 - 1], 1.0 + i, 1e-5);
        vt_capture_release(context, captures[i]);
    }
    EXPECT_EQ(vt_capture_wait(context, captures[0], &pixels, &error), VT_ERROR_ARGUMENT);
    EXPECT_EQ(vt_capture_state(context, captures[0]), VT_STATE_FAILED);
    EXPECT_EQ(vt_capture_start(context, exhibit.target, &captures[0], &error), VT_ERROR_ARGUMENT);
}

TEST(Preparing, LeavesAFrameNothingToCompile) {
    Sketch sketch;
    sketch.add(box({}, grey(0.5)), matte(grey(0.5)));
    sketch.add(card({0, 0, 1}, 0.3), unlit(grey(1), 0.6, R"("alphaMode": "BLEND")"));
    const TempDir dir;
    const std::string path = sketch.write(dir.path("sketch.glb"));
    auto compiles_in_frame = [&](bool prepares) {
        vt_error error;
        vt_trace* trace;
        vt_context* context;
        check(vt_trace_create(&trace, &error), error);
        const vt_context_desc options = {.struct_size = sizeof options, .no_cache = true, .trace = trace};
        check(vt_context_create(&options, &context, &error), error);
        const vt_model_desc file = {sizeof file, path.c_str()};
        const vt_target_desc size = {sizeof size, 16, 16};
        const vt_render_desc look = {
            .struct_size = sizeof look, .raster = raster_under_test(), .planes = VT_PLANE_COLOR | SURVEY};
        vt_scene_desc content = {sizeof content};
        vt_scene scene;
        vt_target target;
        check(vt_model_load(context, &file, &content.model, &error), error);
        check(vt_scene_create(context, &content, &scene, &error), error);
        check(vt_target_create(context, &size, &target, &error), error);
        for (bool is_ready = !prepares; !is_ready; std::this_thread::sleep_for(std::chrono::milliseconds(2)))
            check(vt_render_prepare(context, scene, target, &look, &is_ready, &error), error);
        check(vt_render(context, scene, target, &look, &error), error);
        vt_context_destroy(context);
        check(vt_trace_write(trace, dir.path("trace.json").c_str(), &error), error);
        vt_trace_destroy(trace);
        return dir.read("trace.json").find(R"("compile")") != std::string::npos;
    };
    EXPECT_TRUE(compiles_in_frame(false));
    EXPECT_FALSE(compiles_in_frame(true));
}

} // namespace
} // namespace vt
