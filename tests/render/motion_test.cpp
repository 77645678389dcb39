// Animation, as it shows in pictures.
#include "support/drawing.h"

#include <cmath>

namespace vt {
namespace {

constexpr DVec3 RED = {1, 0, 0}, GREEN = {0, 1, 0}, BLUE = {0, 0, 1}, WHITE = {1, 1, 1};

// Of all that is covered. Four samples a pixel find it to a fraction of a pixel.
testing::AssertionResult is_centered_on(const Picture& picture, DVec3 point) {
    DVec3 sum = {};
    picture.each_pixel([&](u32 x, u32 y) {
        sum = sum + picture.shot.line_through(x + 0.5, y + 0.5).origin * (picture.pixel(x, y)[3] / 255.0);
    });
    const DVec3 center = sum * (1 / picture.covered_pixels());
    if (hypot(center.x - point.x, center.y - point.y) < 0.01) return testing::AssertionSuccess();
    return testing::AssertionFailure() << text("(%g, %g), not (%g, %g)", center.x, center.y, point.x, point.y);
}

std::string pointer(const std::string& path) {
    return R"("path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": ")" + path + "\"}}";
}

std::vector<f32> four_times(const std::vector<f32>& values) {
    std::vector<f32> all;
    for (u32 i = 0; i < 4; i++) all.insert(all.end(), values.begin(), values.end());
    return all;
}

// Binds the four vertices of a quad alike, to joints from 0 up, four to a set.
void bind(Sketch* sketch, Shape* shape, const std::vector<f32>& weights) {
    for (u32 set = 0; set < weights.size() / 4; set++) {
        std::vector<u8> joints;
        for (u8 i = 0; i < 16; i++) joints.push_back(weights[4 * set + i % 4] > 0 ? 4 * set + i % 4 : 0);
        const u32 first = sketch->builder.add_accessor("VEC4", joints);
        sketch->builder.add_accessor("VEC4", four_times({&weights[4 * set], &weights[4 * set] + 4}));
        shape->attributes +=
            text(R"(%s"JOINTS_%u": %u, "WEIGHTS_%u": %u)", set ? ", " : "", set, first, set, first + 1);
    }
}

TEST(Motion, NodesStepGlideAndFollowSplines) {
    Sketch sketch;
    sketch.add(card({}, 0.15), unlit(WHITE), R"("translation": [0, -0.5, 0])");
    const std::string target = R"("node": 0, "path": "translation")";
    sketch.add_animation(target, {1, 3}, "VEC3", {-0.6f, 0, 0, 0.6f, 0.4f, 0}, "STEP");
    sketch.add_animation(target, {1, 3}, "VEC3", {-0.6f, 0, 0, 0.6f, 0.4f, 0});
    sketch.add_animation(target, {1, 3}, "VEC3", {9, 9, 9, -0.6f, 0, 0, 0, 1, 0, 0, 0.5f, 0, 0.6f, 0, 0, 9, 9, 9},
                         "CUBICSPLINE");
    Exhibit exhibit(sketch);
    EXPECT_TRUE(is_centered_on(exhibit.draw(), {0, -0.5, 0}));
    EXPECT_TRUE(is_centered_on(exhibit.animate(0, 2.9).draw(), {-0.6, 0, 0}));
    EXPECT_TRUE(is_centered_on(exhibit.animate(0, 3).draw(), {0.6, 0.4, 0}));
    EXPECT_TRUE(is_centered_on(exhibit.animate(1, 1.5).draw(), {-0.3, 0.1, 0}));
    EXPECT_TRUE(is_centered_on(exhibit.animate(1, 99).draw(), {0.6, 0.4, 0}));
    const f64 t = 0.25, ease = 3 * t * t - 2 * t * t * t;
    const f64 y = 2 * (t * t * t - 2 * t * t + t) * 1 + 2 * (t * t * t - t * t) * 0.5;
    EXPECT_TRUE(is_centered_on(exhibit.animate(2, 1.5).draw(), {-0.6 + 1.2 * ease, y, 0}));
    EXPECT_TRUE(is_centered_on(exhibit.animate(VT_ANIMATION_NONE, 0).draw(), {0, -0.5, 0}));
}

TEST(Motion, SkinBlendsEightJointsAndIgnoresItsOwnNode) {
    Sketch sketch;
    const std::vector<f32> weights = {0.05f, 0.1f, 0.15f, 0.2f, 0.25f, 0.125f, 0.075f, 0.05f};
    std::vector<f32> inverse_binds;
    DVec3 expected = {};
    for (u32 i = 0; i < 8; i++) {
        const DVec3 place = {sin(i * 2.0) + 0.4, cos(i * 3.0), 0};
        sketch.add_node(R"("translation": )" + json(place));
        inverse_binds.insert(inverse_binds.end(), {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0.1f * f32(i), 0, 1});
        expected = expected + (place + DVec3{0, 0.1 * i, 0}) * weights[i];
    }
    sketch.skins.push_back(text(R"({"joints": [0, 1, 2, 3, 4, 5, 6, 7], "inverseBindMatrices": %u})",
                                sketch.builder.add_accessor("MAT4", inverse_binds)));
    Shape shape = card({}, 0.15);
    bind(&sketch, &shape, weights);
    sketch.add(shape, unlit(WHITE), R"("skin": 0, "translation": [40, 0, 0])");
    EXPECT_TRUE(is_centered_on(draw(sketch), expected));
}

TEST(Motion, SkinTurnsNormalsAsANodeWould) {
    // The joint stretches unevenly, and then also mirrors.
    for (const char* scale : {"[2, 1, 0.5]", "[-2, 1, 0.5]"}) {
        const std::string placing = text(R"("rotation": [0.1, 0.2, 0.1, 0.969536], "scale": %s)", scale);
        Shape shape = quad({}, {0.3, 0, -0.3}, {0, 0.5, 0});
        Sketch rigid, skinned;
        rigid.add(shape, matte(WHITE), placing);
        skinned.add_node(placing);
        skinned.skins.push_back(R"({"joints": [0]})");
        bind(&skinned, &shape, {1, 0, 0, 0});
        skinned.add(shape, matte(WHITE), R"("skin": 0)");
        Shot shot;
        shot.desc.show = "normal";
        const Picture expected = draw(rigid, shot);
        EXPECT_GT(expected.covered_pixels(), 500);
        EXPECT_TRUE(alike(expected, draw(skinned, shot), 1.5, 0.002)) << scale;
    }
}

TEST(Motion, MorphsComeBeforeTheSkinAndEachNodeHasItsOwnWeights) {
    Sketch sketch;
    Shape shape = card({}, 0.1);
    const u32 right = sketch.builder.add_accessor("VEC3", four_times({1, 0, 0}));
    const u32 up = sketch.builder.add_accessor("VEC3", four_times({0, 1, 0}));
    shape.more = text(R"("targets": [{"POSITION": %u, "NORMAL": %u}, {"POSITION": %u}])", right, up, up);
    bind(&sketch, &shape, {1, 0, 0, 0});
    sketch.add_node(R"("rotation": [0, 0, 0.70710678, 0.70710678])");
    sketch.skins = {R"({"joints": [0]})"};
    sketch.add(shape, matte(WHITE), R"("skin": 0, "weights": [0.5, 0.25])");
    sketch.add_node(R"("mesh": 0, "skin": 0, "weights": [-0.75, 0])");
    sketch.add_animation(R"("node": 1, "path": "weights")", {0, 1}, "SCALAR", {0, 0, 0, -1});
    Exhibit exhibit(sketch);
    Shot shot;
    shot.desc.show = "normal";
    const Picture rest = exhibit.draw(shot), later = exhibit.animate(0, 0.5).draw(shot);
    EXPECT_TRUE(holds(rest, {-0.25, 0.5, 0}, (normalize(DVec3{-0.5, 0, 1}) + WHITE) * 127.5));
    EXPECT_TRUE(holds(rest, {0, -0.75, 0}, (normalize(DVec3{0.75, 0, 1}) + WHITE) * 127.5));
    EXPECT_TRUE(is_centered_on(later, {0.25, -0.375, 0}));
}

TEST(Motion, MorphsMoveColoursAndUvs) {
    Sketch sketch;
    sketch.add_texture(2, 1, {0, 0, 0, 255, 255, 255, 255, 255}, R"("magFilter": 9728)");
    Shape shape = card({}, 1).tinted(RED);
    shape.uvs.assign(8, 0.25f);
    const u32 colors = sketch.builder.add_accessor("VEC4", four_times({-1, 0, 1, 0}));
    shape.more = text(R"("targets": [{"COLOR_0": %u, "TEXCOORD_0": %u}])", colors,
                      sketch.builder.add_accessor("VEC2", four_times({1, 0})));
    sketch.add(
        shape,
        R"("extensions": {"KHR_materials_unlit": {}}, "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}})",
        R"("weights": [0.4])");
    EXPECT_TRUE(shows(draw(sketch), {}, {0.6, 0, 0.4}));
}

TEST(Motion, PointersMoveMaterialsTexturesAndLights) {
    Sketch sketch;
    sketch.add_texture(2, 1, {255, 0, 0, 255, 0, 255, 0, 255}, R"("magFilter": 9728)");
    sketch.add(card({-0.5, 0, 0}, 0.4), matte(WHITE));
    sketch.add(card({0.5, 0, 0}, 0.4), R"("extensions": {"KHR_materials_unlit": {}}, "pbrMetallicRoughness":
                                          {"baseColorTexture": {"index": 0, "extensions": {"KHR_texture_transform": {}}}})");
    sketch.add_light(R"("type": "directional", "intensity": 0)");
    sketch.add_animation(pointer("/materials/0/pbrMetallicRoughness/baseColorFactor"), {0, 1}, "VEC4",
                         {1, 0, 0, 1, 0, 0, 1, 1});
    sketch.add_animation(pointer("/extensions/KHR_lights_punctual/lights/0/intensity"), {0, 1}, "SCALAR",
                         {0, f32(M_PI)});
    sketch.add_animation(
        pointer("/materials/1/pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform/offset"), {0, 1},
        "VEC2", {0, 0, 1, 0});
    Exhibit exhibit(sketch);
    const Picture rest = exhibit.draw(), later = exhibit.animate(VT_ANIMATION_ALL, 0.5).draw();
    EXPECT_TRUE(shows(rest, {-0.5, 0, 0}, {}));
    EXPECT_TRUE(shows(rest, {0.3, 0, 0}, RED));
    EXPECT_TRUE(shows(later, {-0.5, 0, 0}, {0.25, 0, 0.25}));
    EXPECT_TRUE(shows(later, {0.3, 0, 0}, GREEN));
}

TEST(Motion, HiddenNodesTakeTheirChildrenAndLightsWithThem) {
    Sketch sketch;
    sketch.add(card({-0.5, 0, 0}, 0.4), matte(WHITE));
    sketch.add_node(R"("mesh": 0, "translation": [1, 0, 0])");
    sketch.add_light(R"("type": "directional", "intensity": 3.14159265)");
    sketch.add_node(R"("children": [1, 2], "extensions": {"KHR_node_visibility": {"visible": false}})");
    sketch.add_animation(pointer("/nodes/3/extensions/KHR_node_visibility/visible"), {0, 1}, "SCALAR", {0, 1}, "STEP");
    sketch.builder.accessors.pop_back();
    sketch.builder.add_accessor<u8>("SCALAR", {0, 1}); // a boolean's keys are bytes
    Exhibit exhibit(sketch);
    const Picture hidden = exhibit.draw(), shown = exhibit.animate(0, 1).draw();
    EXPECT_TRUE(is_centered_on(hidden, {-0.5, 0, 0}));
    EXPECT_TRUE(shows(hidden, {-0.5, 0, 0}, {}));
    for (const f64 x : {-0.5, 0.5}) EXPECT_TRUE(shows(shown, {x, 0, 0}, WHITE));
    EXPECT_TRUE(alike(hidden, exhibit.animate(0, 0.5).draw()));
}

TEST(Motion, GpuInstancesArePlacedInsideTheirNode) {
    Sketch sketch;
    const u32 first = sketch.builder.add_accessor<f32>("VEC3", {0.2f, 0, 0, -0.2f, 0.3f, 0});
    sketch.builder.add_accessor<f32>("VEC4", {0, 0, 0, 1, 0, 0, 0.70710678f, 0.70710678f});
    sketch.add(card({0.1, 0, 0}, 0.05), unlit(GREEN),
               text(R"("scale": [2, 2, 2], "translation": [0, -0.5, 0], "extensions": {"EXT_mesh_gpu_instancing":
                       {"attributes": {"TRANSLATION": %u, "ROTATION": %u}}})",
                    first, first + 1));
    const Picture picture = draw(sketch);
    EXPECT_TRUE(shows(picture, {0.6, -0.5, 0}, GREEN));
    EXPECT_TRUE(shows(picture, {-0.4, 0.3, 0}, GREEN));
    EXPECT_NEAR(picture.covered_pixels(), 2 * 6.4 * 6.4, 4);
}

TEST(Motion, VariantsSwapMaterials) {
    Sketch sketch;
    sketch.extensions = R"("KHR_materials_variants": {"variants": [{"name": "a"}, {"name": "b"}, {"name": "c"}]})";
    sketch.add_material(unlit(GREEN));
    sketch.add_material(unlit(BLUE, 0.5, R"("alphaMode": "BLEND")"));
    Shape shape = card({}, 1);
    shape.more = R"("extensions": {"KHR_materials_variants":
                    {"mappings": [{"material": 0, "variants": [2]}, {"material": 1, "variants": [0]}]}})";
    sketch.add(shape, unlit(RED));
    const DVec3 expected[] = {RED, BLUE, RED, GREEN};
    for (u32 pick = 0; pick < 4; pick++) {
        const Picture picture = Exhibit(sketch, pick).draw();
        EXPECT_TRUE(shows(picture, {}, expected[pick]));
        EXPECT_NEAR(picture.alpha({}), pick == 1 ? 127.5 : 255, 1);
    }
}

} // namespace
} // namespace vt
