// Which surface each pixel shows and what it reads there, on both shading paths.
#include "support/drawing.h"

#include <cmath>
#include <random>
#include <set>

namespace vt {
namespace {

constexpr DVec3 RED = {1, 0, 0}, GREEN = {0, 1, 0}, BLUE = {0, 0, 1}, WHITE = {1, 1, 1};
constexpr const char* NEAREST = R"("magFilter": 9728, "minFilter": 9728)";

// Red and green over blue and white.
const std::vector<u8> FOUR_COLORS = {255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 255, 255, 255, 255};

std::vector<u8> noise(u32 side, u32 low = 0, u32 high = 255) {
    std::mt19937 engine(side + low);
    std::vector<u8> rgba(4 * side * side);
    for (u8& byte : rgba) byte = u8(low + engine() % (high - low + 1));
    return rgba;
}

// `texture` is the members of the base colour's texture reference.
std::string painted(const std::string& texture, const std::string& more = "") {
    return R"("extensions": {"KHR_materials_unlit": {}}, "pbrMetallicRoughness": {"baseColorTexture": {)" + texture +
           "}}" + more;
}

DVec3 as_bytes(DVec3 direction) { return (normalize(direction) + WHITE) * 127.5; }

struct OnBothPaths : testing::TestWithParam<vt_shading> {
    Sketch sketch;
    Shot shot;
    OnBothPaths() { shot.desc.shading = GetParam(); }

    Picture show(const char* channel) {
        shot.desc.show = channel;
        return draw(sketch, shot);
    }
};

INSTANTIATE_TEST_SUITE_P(Surface, OnBothPaths, testing::Values(VT_SHADING_COMPUTE, VT_SHADING_FORWARD),
                         [](const auto& path) { return path.param == VT_SHADING_COMPUTE ? "Compute" : "Forward"; });

TEST_P(OnBothPaths, EdgesCoverTheStandardSamples) {
    // A half plane, whose edge passes at every distance from the pixels' centres.
    const DVec3 along = normalize(DVec3{1, 0.13, 0}), inward = {-along.y, along.x, 0};
    sketch.add(quad(inward * 3, along * 3, inward * 3), unlit(grey(0.5)));
    const std::pair<f64, f64> samples[] = {{0.375, 0.125}, {0.875, 0.375}, {0.125, 0.625}, {0.625, 0.875}};
    shot.width = 61;
    shot.height = 35;
    const Picture picture = draw(sketch, shot);
    std::set<u32> counts;
    picture.each_pixel([&](u32 x, u32 y) {
        u32 count = 0;
        for (const auto& [dx, dy] : samples) {
            const f64 depth = dot(shot.line_through(x + dx, y + dy).origin, inward);
            if (fabs(depth) < 1e-3) return; // too close to call
            count += depth > 0;
        }
        counts.insert(count);
        EXPECT_NEAR(picture.pixel(x, y)[3], 255 * count / 4.0, 0.6) << x << " " << y;
        if (count) {
            EXPECT_NEAR(picture.pixel(x, y)[0], srgb_encode(0.5), 1) << "alpha is straight";
        }
    });
    EXPECT_EQ(counts.size(), 5u);
}

TEST_P(OnBothPaths, SamplesOfSeveralMaterialsAverageInLinearLight) {
    const f64 pixel = 2.0 / 64;
    const DVec3 colors[] = {RED, GREEN, BLUE, {}};
    for (u32 i = 0; i < 4; i++)
        sketch.add(quad({(i + 0.5) * pixel / 4, 0, 0}, {pixel / 8, 0, 0}, {0, 1, 0}), unlit(colors[i]));
    EXPECT_TRUE(shows(draw(sketch, shot), {pixel / 2, 0.1, 0}, grey(0.25)));
}

TEST_P(OnBothPaths, TexturesAreUprightAndDecodedBeforeFiltering) {
    sketch.add_texture(2, 2, FOUR_COLORS, NEAREST);
    sketch.add_texture(2, 1, {0, 0, 50, 255, 255, 0, 50, 255}, R"("wrapS": 33071)");
    sketch.add(card({-0.5, 0, 0}, 0.5), painted(R"("index": 0)"));
    sketch.add(card({0.5, 0, 0}, 0.5), painted(R"("index": 1)"));
    const Picture picture = draw(sketch, shot);
    EXPECT_TRUE(shows(picture, {-0.55, 0.05, 0}, RED));
    EXPECT_TRUE(shows(picture, {-0.45, 0.05, 0}, GREEN));
    EXPECT_TRUE(shows(picture, {-0.55, -0.05, 0}, BLUE));
    EXPECT_TRUE(shows(picture, {-0.45, -0.05, 0}, WHITE));
    for (const f64 u : {3.5 / 32, 12.5 / 32, 16.5 / 32, 30.5 / 32})
        EXPECT_TRUE(shows(picture, {u, 0, 0}, {2 * u - 0.5, 0, srgb_decode(50)}, 2));
}

TEST_P(OnBothPaths, SamplersRepeatClampAndMirror) {
    const u32 modes[] = {10497, 33071, 33648};
    for (u32 i = 0; i < 3; i++) {
        sketch.add_texture(2, 2, FOUR_COLORS, text(R"(%s, "wrapS": %u, "wrapT": 33071)", NEAREST, modes[i]));
        Shape strip = quad({0, 0.6 - 0.6 * i, 0}, {1, 0, 0}, {0, 0.25, 0});
        strip.uvs = {-1, -0.2f, 2, -0.2f, 2, -0.3f, -1, -0.3f};
        sketch.add(strip, painted(text(R"("index": %u)", i)));
    }
    const Picture picture = draw(sketch, shot);
    const char* expected[] = {"rgrgrg", "rrrggg", "grrggr"};
    for (u32 i = 0; i < 18; i++)
        EXPECT_TRUE(shows(picture, {(i % 6 + 0.5) / 3 - 1, 0.6 - 0.6 * floor(i / 6.0), 0},
                          expected[i / 6][i % 6] == 'r' ? RED : GREEN));
}

TEST_P(OnBothPaths, DistantCheckersAverageInLinearLight) {
    std::vector<u8> checkers;
    for (u32 i = 0; i < 256 * 256; i++) checkers.insert(checkers.end(), 4, (i ^ i / 256) & 1 ? 255 : 0);
    sketch.add_texture(256, 256, checkers);
    sketch.add(card({}, 0.7), painted(R"("index": 0)"));
    const Picture picture = draw(sketch, shot);
    for (const f64 x : {-0.6, -0.13, 0.0, 0.41}) EXPECT_TRUE(shows(picture, {x, 0.5 * x, 0}, grey(0.5), 2));
}

TEST_P(OnBothPaths, SlantedStripesFadeToGreyWithoutMoire) {
    std::vector<u8> stripes;
    for (u32 i = 0; i < 256 * 256; i++) stripes.insert(stripes.end(), 4, i / 256 & 1 ? 255 : 0);
    sketch.add_texture(256, 256, stripes);
    sketch.add(tile({}, 1), painted(R"("index": 0)"));
    const Picture picture = draw(sketch, shot.perspective({0, 0.4, 1.6}, {}));
    for (f64 z = -0.6; z < 0.6; z += 0.1) EXPECT_TRUE(shows(picture, {0.1, 0, z}, grey(0.5), 6));
}

TEST_P(OnBothPaths, ShrunkenTextureKeepsItsEdgesInPlace) {
    std::vector<u8> halves;
    for (u32 i = 0; i < 64 * 64; i++) halves.insert(halves.end(), 4, i % 64 < 32 ? 0 : 255);
    sketch.add_texture(64, 64, halves);
    sketch.add(card({}, 0.7), painted(R"("index": 0)"));
    Exhibit exhibit(sketch);
    for (const f64 slide : {0.0, 0.2, 0.4, 0.6, 0.8}) {
        const DVec3 target = {slide / 32, 0, 0};
        const Picture picture = exhibit.draw(shot.orthographic(target + BLUE * 10, target, 1));
        f64 white = 0;
        for (u32 x = 24; x < 40; x++) white += picture.linear(x, 30).x;
        EXPECT_NEAR(white, 8 + slide, 0.12);
    }
}

TEST_P(OnBothPaths, HolesOfAMaskedDecalShowTheSurfaceThatItLiesOn) {
    sketch.add_texture(2, 1, {255, 0, 0, 255, 255, 0, 0, 0}, R"("magFilter": 9728, "minFilter": 9728)");
    sketch.add(card({}, 1), unlit(GREEN));
    sketch.add(card({}, 1), painted(R"("index": 0)", R"(, "alphaMode": "MASK")"));
    const Picture picture = draw(sketch, shot);
    EXPECT_TRUE(shows(picture, {-0.5, 0, 0}, RED));
    EXPECT_TRUE(shows(picture, {0.5, 0, 0}, GREEN));
}

TEST_P(OnBothPaths, HundredsOfMaterialsKeepTheirOwnColours) {
    auto place = [](u32 i) { return DVec3{(i % 20 + 0.5) / 10 - 1, (floor(i / 20.0) + 0.5) / 10 - 1, 0}; };
    auto color = [](u32 i) { return DVec3{i % 20 / 20.0, floor(i / 20.0) / 20, 0.5}; };
    for (u32 i = 0; i < 400; i++) sketch.add(card(place(i), 0.05), unlit(color(i)));
    const Picture picture = draw(sketch, shot);
    for (u32 i = 0; i < 400; i++) ASSERT_TRUE(shows(picture, place(i), color(i)));
}

TEST_P(OnBothPaths, ClipsAtThePlanesGivenAndOrdersAcrossAHugeDepth) {
    sketch.add(card({0, 0, -1e5}, 1e5), unlit(GREEN));
    sketch.add(card({0, 0, -1e5 - 1}, 1e5), unlit(BLUE));
    sketch.add(card({-0.1, 0, -0.5}, 0.1), unlit(RED));
    Exhibit exhibit(sketch);
    const DVec3 left = {-0.1, 0, -0.5}, right = {0.1, 0, -0.5};
    const Picture fitted = exhibit.draw(shot.perspective({}, {0, 0, -1}));
    EXPECT_TRUE(shows(fitted, left, RED));
    EXPECT_TRUE(shows(fitted, right, GREEN));
    shot.camera.near_clip = 0.6;
    EXPECT_TRUE(shows(exhibit.draw(shot), left, GREEN));
    shot.camera.far_clip = 9e4;
    EXPECT_EQ(exhibit.draw(shot).covered_pixels(), 0);
}

// Its texels hold their own coordinates, so a pixel tells where it was sampled.
u32 add_coordinate_texture(Sketch* sketch) {
    std::vector<u8> rgba;
    for (u32 i = 0; i < 16 * 16; i++)
        rgba.insert(rgba.end(), {u8(lround(srgb_encode((i % 16 + 0.5) / 16))),
                                 u8(lround(srgb_encode((floor(i / 16.0) + 0.5) / 16))), 0, 255});
    return sketch->add_texture(16, 16, rgba);
}

TEST_P(OnBothPaths, TextureTransformScalesThenTurnsThenMoves) {
    add_coordinate_texture(&sketch);
    sketch.add(card({}, 1), painted(R"("index": 0, "extensions": {"KHR_texture_transform":
                                       {"offset": [0.15, 0.4], "rotation": 0.5, "scale": [0.5, 0.3]}})"));
    const Picture picture = draw(sketch, shot);
    for (const auto& [x, y] : {std::pair{3, 5}, {60, 9}, {8, 58}, {50, 50}}) {
        const f64 u = 0.5 * (x + 0.5) / 64, v = 0.3 * (y + 0.5) / 64, c = cos(0.5), s = sin(0.5);
        EXPECT_TRUE(shows(picture, shot.line_through(x + 0.5, y + 0.5).origin,
                          {0.15 + c * u + s * v, 0.4 - s * u + c * v, 0}, 2));
    }
}

TEST_P(OnBothPaths, EveryUvSetCanBeRead) {
    sketch.add_texture(2, 2, FOUR_COLORS, NEAREST);
    Shape shape = card({}, 0.2);
    shape.uvs.assign(8, 0.25f);
    for (u32 set = 1; set < 4; set++) {
        std::vector<f32> uvs;
        for (u32 i = 0; i < 4; i++) uvs.insert(uvs.end(), {set & 1 ? 0.75f : 0.25f, set & 2 ? 0.75f : 0.25f});
        shape.attributes +=
            text(R"(%s"TEXCOORD_%u": %u)", set > 1 ? ", " : "", set, sketch.builder.add_accessor("VEC2", uvs));
    }
    for (u32 set = 0; set < 4; set++)
        sketch.add(shape, painted(text(R"("index": 0, "texCoord": %u)", set)),
                   R"("translation": )" + json({0.5 * set - 0.75, 0, 0}));
    const Picture picture = draw(sketch, shot);
    const DVec3 colors[] = {RED, GREEN, BLUE, WHITE};
    for (u32 set = 0; set < 4; set++) EXPECT_TRUE(shows(picture, {0.5 * set - 0.75, 0, 0}, colors[set]));
}

TEST_P(OnBothPaths, InterpolatesInPerspectiveAcrossTheNearPlane) {
    add_coordinate_texture(&sketch);
    sketch.add(tile({}, 4), painted(R"("index": 0)"));
    const Picture picture = draw(sketch, shot.perspective({0.3, 0.5, 1}, {0, 0, -1}, 70));
    for (u32 y = 32; y < 64; y += 5) {
        for (u32 x = 1; x < 64; x += 10) {
            const auto [origin, direction] = shot.line_through(x + 0.5, y + 0.5);
            const DVec3 hit = origin - direction * (origin.y / direction.y);
            EXPECT_TRUE(shows(picture, hit, {0.5 + hit.x / 8, 0.5 + hit.z / 8, 0}, 2));
        }
    }
}

TEST_P(OnBothPaths, MaskKeepsAlphaFromTheCutoffUp) {
    sketch.add_texture(4, 1, {255, 0, 0, 0, 255, 0, 0, 101, 255, 0, 0, 103, 255, 0, 0, 255}, NEAREST);
    sketch.add(quad({0, 0.5, 0}, {1, 0, 0}, {0, 0.5, 0}),
               painted(R"("index": 0)", R"(, "alphaMode": "MASK", "alphaCutoff": 0.4)"));
    sketch.add(quad({0, -0.5, 0}, {1, 0, 0}, {0, 0.5, 0}), painted(R"("index": 0)"));
    sketch.add(card({0, 0, -1}, 1), unlit(BLUE));
    const Picture picture = draw(sketch, shot);
    for (u32 i = 0; i < 4; i++) {
        EXPECT_TRUE(shows(picture, {0.5 * i - 0.75, 0.5, 0}, i < 2 ? BLUE : RED));
        EXPECT_TRUE(shows(picture, {0.5 * i - 0.75, -0.5, 0}, RED)) << "an opaque material ignores alpha";
    }
    // However hard the texture's edge, nothing beyond the pixels beside it changes.
    for (u32 x = 0; x < 64; x++) {
        if (x == 31 || x == 32) continue;
        EXPECT_EQ(picture.pixel(x, 10)[0], x < 32 ? 0 : 255) << x;
    }
}

TEST_P(OnBothPaths, MirroredNodesKeepTheirFrontFaces) {
    // One mesh each way, so that mirrored and plain instances share a draw.
    const u32 meshes[] = {sketch.add_mesh(card({}, 0.2), sketch.add_material(unlit(RED))),
                          sketch.add_mesh(card({}, 0.2), sketch.add_material(unlit(RED, 1, R"("doubleSided": true)")))};
    const DVec3 scales[] = {{1, 1, 1}, {-1, 1, 1}, {-1, 1, -1}, {1, 1, -1}};
    auto place = [](u32 i) { return DVec3{0.5 * (i % 4) - 0.75, i < 4 ? 0.5 : -0.5, 0}; };
    for (u32 i = 0; i < 8; i++)
        sketch.add_node(text(R"("mesh": %u, "scale": %s, "translation": %s)", meshes[i / 4],
                             json(scales[i % 4]).c_str(), json(place(i)).c_str()));
    const Picture picture = draw(sketch, shot), normals = show("normal"), sides = show("face-orientation");
    for (u32 i = 0; i < 8; i++) {
        const bool is_front = scales[i % 4].z > 0, is_seen = is_front || i >= 4;
        EXPECT_EQ(picture.alpha(place(i)), is_seen ? 255u : 0u) << i;
        if (!is_seen) continue;
        EXPECT_TRUE(holds(normals, place(i), as_bytes({0, 0, 1})));
        EXPECT_EQ(sides.pixel(place(i))[2] > sides.pixel(place(i))[0], is_front) << i;
    }
}

TEST_P(OnBothPaths, NormalsSurviveUnevenScale) {
    sketch.add(quad({}, {0.5, 0, -0.5}, {0, 0.5, 0}), matte(WHITE), R"("scale": [-2, 1, 0.5])");
    EXPECT_TRUE(holds(show("normal"), {}, as_bytes({-0.5, 0, 2})));
}

TEST_P(OnBothPaths, NormalMapsPointRightAndUpTheImage) {
    sketch.add_texture(1, 1, {204, 166, 217, 255});
    const std::string material = R"("normalTexture": {"index": 0, "scale": 0.5}, "doubleSided": true)";
    const DVec3 n = DVec3{204 * 0.5, 166 * 0.5, 217} * (2.0 / 255) - DVec3{0.5, 0.5, 1};
    Shape flipped = card({0.6, 0.5, 0}, 0.2);
    flipped.uvs = {1, 1, 0, 1, 0, 0, 1, 0};
    sketch.add(card({-0.6, 0.5, 0}, 0.2), material);
    sketch.add(quad({0, 0.5, 0}, {0, 0.2, 0}, {-0.2, 0, 0}), material);
    sketch.add(flipped, material);
    sketch.add(card({0.6, -0.5, 0}, 0.2), material, R"("scale": [-1, 1, 1])");
    sketch.add(quad({0, -0.5, 0}, {-0.2, 0, 0}, {0, 0.2, 0}), material);
    const Picture picture = show("normal");
    EXPECT_TRUE(holds(picture, {-0.6, 0.5, 0}, as_bytes(n)));
    EXPECT_TRUE(holds(picture, {0, 0.5, 0}, as_bytes({-n.y, n.x, n.z}))) << "a quarter turn";
    EXPECT_TRUE(holds(picture, {0.6, 0.5, 0}, as_bytes({-n.x, n.y, n.z}))) << "mirrored UVs";
    EXPECT_TRUE(holds(picture, {-0.6, -0.5, 0}, as_bytes({-n.x, n.y, n.z}))) << "a mirrored node";
    EXPECT_TRUE(holds(picture, {0, -0.5, 0}, as_bytes({n.x, -n.y, n.z}))) << "the back has the front's normal reversed";
}

TEST_P(OnBothPaths, MissingNormalsAreFlat) {
    Shape roof = quad({-0.5, 0, 0}, {0.5, 0, 0.5}, {0, 1, 0});
    roof.append(quad({0.5, 0, 0}, {0.5, 0, -0.25}, {0, 1, 0}));
    roof.normals = {};
    sketch.add(roof, matte(WHITE));
    const Picture picture = show("normal");
    EXPECT_TRUE(holds(picture, {-0.05, 0.3, 0}, as_bytes({-1, 0, 1})));
    EXPECT_TRUE(holds(picture, {0.05, 0.3, 0}, as_bytes({1, 0, 2})));
}

TEST_P(OnBothPaths, LinesAndPointsWithoutNormalsAreUnlit) {
    const f32 y = 0.5f + 1.0f / 64, center = 1.0f / 64;
    sketch.add({.positions = {-1, y, 0, 1, y, 0}, .colors = {1, 0, 0, 1, 0, 0, 1, 1}, .mode = 1}, pbr(WHITE, 0, 1));
    sketch.add({.positions = {center, center, 0, center, -y, 0}, .colors = {0, 1, 0, 1, 1, 1, 0, 1}, .mode = 0},
               pbr(grey(0.5), 0, 1));
    const Picture picture = draw(sketch, shot);
    for (const f64 t : {8.5 / 64, 40.5 / 64}) // a line's colour may be taken anywhere in the pixel
        EXPECT_TRUE(shows(picture, {2 * t - 1, y, 0}, {1 - t, 0, t}, 4));
    EXPECT_TRUE(shows(picture, {center, center, 0}, {0, 0.5, 0}));
    EXPECT_TRUE(shows(picture, {center, -y, 0}, {0.5, 0.5, 0}));
    EXPECT_GE(picture.covered_pixels(), 64);
    EXPECT_EQ(picture.alpha({0.5, 0, 0}), 0u);
}

TEST_P(OnBothPaths, TrianglesPastSixteenBitsKeepTheirOwnColours) {
    Shape mosaic;
    for (u32 i = 0; i < 33000; i++) mosaic.append(card({0, 0, -1}, 1e-6).tinted(RED));
    mosaic.append(card({-0.25, 0, 0}, 0.25).tinted(GREEN));
    mosaic.append(card({0.25, 0, 0}, 0.25).tinted(BLUE));
    sketch.add(mosaic, unlit(WHITE), R"("translation": [0, 0.5, 0])");
    sketch.add_node(R"("mesh": 0, "translation": [0, -0.5, 0], "scale": [-1, 1, 1])");
    const Picture picture = draw(sketch, shot);
    for (const f64 side : {1, -1}) {
        EXPECT_TRUE(shows(picture, {-0.25 * side, 0.5 * side, 0}, GREEN));
        EXPECT_TRUE(shows(picture, {0.25 * side, 0.5 * side, 0}, BLUE));
    }
}

TEST_P(OnBothPaths, InstancesPastSixteenBitsAreDrawnAndCulled) {
    // A column of 64 on show, after 66,000 others of which half are off the screen.
    std::vector<f32> translations, scales;
    for (u32 i = 0; i < 66000; i++) {
        translations.insert(translations.end(), {i % 2 ? 50.0f : -0.5f, 0, 0});
        scales.insert(scales.end(), 3, 1e-4f);
    }
    for (u32 i = 0; i < 64; i++) {
        translations.insert(translations.end(), {(f32(i) + 0.5f) / 32 - 1, (f32(i) + 0.5f) / 32 - 1, 0});
        scales.insert(scales.end(), 3, 1);
    }
    const u32 first = sketch.builder.add_accessor("VEC3", translations);
    sketch.add(card({}, 1.0 / 64), unlit(GREEN),
               text(R"("extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": %u, "SCALE": %u}}})",
                    first, sketch.builder.add_accessor("VEC3", scales)));
    const Picture picture = draw(sketch, shot);
    picture.each_pixel(
        [&](u32 x, u32 y) { EXPECT_EQ(picture.pixel(x, y)[1], x + y == 63 ? 255 : 0) << x << " " << y; });
}

TEST_P(OnBothPaths, EmptySceneIsItsBackground) {
    shot.is_framed = shot.desc.ground = shot.desc.auto_exposure = true;
    EXPECT_EQ(draw(sketch, shot.sun({0, 1, 0})).covered_pixels(), 0);
    sketch.add_node("");
    shot.desc.ground = shot.desc.auto_exposure = false;
    shot.desc.background = VT_BACKGROUND_COLOR;
    shot.desc.background_color = 0x102030;
    EXPECT_TRUE(holds(draw(sketch, shot), {}, {0x10, 0x20, 0x30}, 0));
}

TEST_P(OnBothPaths, PicturesOfAnyShapeAreFilled) {
    sketch.add(card({}, 200), unlit(GREEN));
    Exhibit exhibit(sketch);
    shot.environment = "white";
    for (const auto& [width, height] : {std::pair{1, 1}, {1, 37}, {129, 1}, {9, 7}}) {
        shot.width = width;
        shot.height = height;
        const Picture picture = exhibit.draw(shot);
        picture.each_pixel([&](u32 x, u32 y) { EXPECT_EQ(picture.pixel(x, y)[1], 255) << x << " " << y; });
    }
}

// ---- Debug views

TEST(Channels, ShowEachFactorTimesItsOwnPartOfItsTexture) {
    Sketch sketch;
    sketch.add_texture(1, 1, {204, 153, 102, 51});
    sketch.add(card({}, 1), R"(
        "pbrMetallicRoughness": {"baseColorFactor": [0.5, 1, 1, 0.5], "baseColorTexture": {"index": 0},
            "metallicFactor": 0.5, "roughnessFactor": 0.9, "metallicRoughnessTexture": {"index": 0}},
        "occlusionTexture": {"index": 0, "strength": 0.5}, "emissiveFactor": [1, 0.5, 1], "emissiveTexture": {"index": 0},
        "extensions": {
            "KHR_materials_specular": {"specularFactor": 0.7, "specularTexture": {"index": 0},
                "specularColorFactor": [1, 1, 0.5], "specularColorTexture": {"index": 0}},
            "KHR_materials_clearcoat": {"clearcoatFactor": 0.6, "clearcoatTexture": {"index": 0},
                "clearcoatRoughnessFactor": 0.4, "clearcoatRoughnessTexture": {"index": 0}},
            "KHR_materials_sheen": {"sheenColorFactor": [0.25, 1, 1], "sheenColorTexture": {"index": 0},
                "sheenRoughnessFactor": 0.8, "sheenRoughnessTexture": {"index": 0}},
            "KHR_materials_transmission": {"transmissionFactor": 0.3, "transmissionTexture": {"index": 0}},
            "KHR_materials_volume": {"thicknessFactor": 2, "thicknessTexture": {"index": 0},
                "attenuationColor": [0.5, 0.25, 1], "attenuationDistance": 0.6},
            "KHR_materials_diffuse_transmission": {"diffuseTransmissionFactor": 0.9,
                "diffuseTransmissionTexture": {"index": 0}, "diffuseTransmissionColorTexture": {"index": 0}},
            "KHR_materials_iridescence": {"iridescenceFactor": 0.2, "iridescenceTexture": {"index": 0},
                "iridescenceThicknessMinimum": 200, "iridescenceThicknessMaximum": 700,
                "iridescenceThicknessTexture": {"index": 0}},
            "KHR_materials_anisotropy": {"anisotropyStrength": 0.75, "anisotropyRotation": 1,
                "anisotropyTexture": {"index": 0}}})");
    const f64 r = srgb_decode(204), g = srgb_decode(153), b = srgb_decode(102), heading = atan2(0.2, 0.6) + 1;
    const std::pair<const char*, DVec3> colors[] = {
        {"base-color", {0.5 * r, g, b}},     {"emissive", {r, 0.5 * g, b}},
        {"specular-color", {r, g, 0.5 * b}}, {"sheen-color", {0.25 * r, g, b}},
        {"attenuation", {0.25, 0.0625, 1}},  {"diffuse-transmission-color", {r, g, b}}};
    const std::pair<const char*, f64> numbers[] = {
        {"alpha", 0.5 * 0.2},        {"metallic", 0.5 * 0.4},
        {"roughness", 0.9 * 0.6},    {"occlusion", 0.9},
        {"specular", 0.7 * 0.2},     {"clearcoat", 0.6 * 0.8},
        {"thickness", 0.6},          {"clearcoat-roughness", 0.4 * 0.6},
        {"transmission", 0.3 * 0.8}, {"sheen-roughness", 0.8 * 0.2},
        {"iridescence", 0.2 * 0.8},  {"diffuse-transmission", 0.9 * 0.2},
        {"anisotropy", 0.75 * 0.4},  {"iridescence-thickness", 500.0 / 1200}};
    const std::pair<const char*, DVec3> directions[] = {{"geometry-normal", {0, 0, 1}},
                                                        {"tangent", {1, 0, 0}},
                                                        {"bitangent", {0, 1, 0}},
                                                        {"anisotropy-direction", {cos(heading), sin(heading), 0}}};
    Exhibit exhibit(sketch);
    auto show = [&](const char* channel) {
        Shot shot;
        shot.desc.show = channel;
        shot.desc.exposure = 3; // neither of these two applies to a debug view
        shot.desc.tonemap = VT_TONEMAP_ACES;
        return exhibit.draw(shot);
    };
    for (const auto& [name, color] : colors) EXPECT_TRUE(shows(show(name), {}, color)) << name;
    for (const auto& [name, number] : numbers) EXPECT_TRUE(holds(show(name), {}, grey(255 * number))) << name;
    for (const auto& [name, direction] : directions) EXPECT_TRUE(holds(show(name), {}, as_bytes(direction))) << name;
    EXPECT_TRUE(holds(show("uv0"), {-0.49, -0.51, 0}, DVec3{16.5, 48.5, 0} * (255.0 / 64)));
}

TEST(Channels, OverdrawGrowsWithHiddenSurfaces) {
    Sketch sketch;
    for (u32 i = 0; i < 8; i++) sketch.add(card({0, 0, 0.1 * i}, i == 0 ? 0.8 : 0.4), unlit(WHITE));
    Shot shot;
    shot.desc.show = "overdraw";
    const Picture picture = draw(sketch, shot);
    EXPECT_EQ(picture.alpha({0.9, 0, 0}), 0u);
    EXPECT_TRUE(shows(picture, {0.6, 0, 0}, BLUE));
    EXPECT_TRUE(shows(picture, {0.2, -0.1, 0}, RED));
}

// ---- Whole pictures that must agree

// Textured, bumpy, cut-out, mirrored and instanced things on a floor that runs behind the eye.
Sketch still_life(const std::string& root = "") {
    Sketch sketch;
    sketch.add_texture(16, 16, noise(16));
    sketch.add_texture(8, 8, noise(8, 100, 200));
    const std::string bumpy = R"("pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "metallicFactor": 0.3,
        "roughnessFactor": 0.6}, "normalTexture": {"index": 1, "scale": 0.5}, "doubleSided": true)";
    sketch.add(tile({0, -0.5, 0}, 4), bumpy);
    sketch.add(sphere({}, 0.5, 16), bumpy, R"("translation": [-0.6, 0, 0])");
    sketch.add_node(R"("mesh": 1, "translation": [0.6, 0, -0.3], "scale": [-1, 1, 0.6])");
    sketch.add(quad({0, 0.3, -1}, {-1, 0, 0.2}, {0, 0.8, 0}), bumpy + R"(, "alphaMode": "MASK")");
    sketch.add_node(R"("children": [0, 1, 2, 3])" + root);
    return sketch;
}

Shot daylight() {
    Shot shot;
    shot.width = 96;
    shot.environment = "studio";
    return shot.perspective({0.8, 0.9, 2.5}, {}).sun({-0.5, 0.8, 0.4});
}

TEST(SamePicture, OnBothShadingPaths) {
    Exhibit exhibit(still_life());
    for (const u32 samples : {4, 1}) {
        Shot shot = daylight();
        shot.samples = samples;
        const Picture compute = exhibit.draw(shot);
        shot.desc.shading = VT_SHADING_FORWARD;
        const Picture forward = exhibit.draw(shot);
        EXPECT_GT(compute.covered_pixels(), 96 * 64 / 2);
        EXPECT_TRUE(alike(compute, forward, 3, 0.02)) << samples;
        EXPECT_TRUE(alike(compute, forward, 16, 0.001)) << samples;
    }
}

TEST(SamePicture, EveryTimeAndAfterOtherPictures) {
    Exhibit exhibit(still_life());
    const Picture first = exhibit.draw(daylight());
    EXPECT_FALSE(alike(first, exhibit.draw(daylight().perspective({-2, 2, 1}, {}).sun({1, 1, 0})), 16, 0.3));
    EXPECT_TRUE(alike(first, exhibit.draw(daylight())));
    EXPECT_TRUE(alike(first, draw(still_life(), daylight())));
}

TEST(SamePicture, AtAnyScaleAndAnywhere) {
    Shot shot = daylight();
    shot.is_framed = shot.desc.ground = true;
    const Picture plain = draw(still_life(), shot);
    EXPECT_GT(plain.covered_pixels(), 500);
    for (const char* root :
         {R"(, "scale": [1e-3, 1e-3, 1e-3])", R"(, "scale": [1e-9, 1e-9, 1e-9])", R"(, "scale": [1e5, 1e5, 1e5])",
          R"(, "scale": [1e12, 1e12, 1e12])", R"(, "translation": [4e6, -3e6, 5e6])"})
        EXPECT_TRUE(alike(plain, draw(still_life(root), shot), 4, 0.01)) << root;
}

TEST(Framing, FillsThePictureWithoutTouchingItsEdges) {
    for (const DVec3 half_size : {DVec3{1, 1, 1}, {30, 1, 1}, {1, 30, 1}}) {
        Sketch sketch;
        sketch.add(box({100, -40, 7}, half_size), unlit(WHITE));
        Shot shot;
        shot.is_framed = true;
        shot.width = 96;
        const Picture picture = draw(sketch, shot);
        f64 reach = 0;
        picture.each_pixel([&](u32 x, u32 y) {
            if (picture.pixel(x, y)[3]) reach = std::max({reach, fabs(x - 47.5) / 47.5, fabs(y - 31.5) / 31.5});
        });
        EXPECT_GT(reach, 0.75);
        EXPECT_LT(reach, 1);
    }
}

} // namespace
} // namespace vt
