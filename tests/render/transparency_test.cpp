// Blending and glass.
#include "support/drawing.h"

#include <cmath>

namespace vt {
namespace {

constexpr DVec3 RED = {1, 0, 0}, GREEN = {0, 1, 0}, BLUE = {0, 0, 1}, WHITE = {1, 1, 1};

std::string film(DVec3 color, f64 alpha) { return unlit(color, alpha, R"("alphaMode": "BLEND", "doubleSided": true)"); }
DVec3 over(DVec3 front, f64 alpha, DVec3 back) { return front * alpha + back * (1 - alpha); }

TEST(Blend, AlphaIsStraightOverNothingAndMixesOverAColour) {
    Sketch sketch;
    sketch.add(card({-0.3, 0, 0}, 0.6), film({0.8, 0.1, 0.3}, 0.4));
    sketch.add(card({0.3, 0, 1}, 0.6), film(GREEN, 0.25));
    Exhibit exhibit(sketch);
    const Picture alone = exhibit.draw();
    EXPECT_TRUE(shows(alone, {-0.6, 0, 0}, {0.8, 0.1, 0.3}));
    EXPECT_NEAR(alone.alpha({-0.6, 0, 0}), 0.4 * 255, 1);
    EXPECT_TRUE(shows(alone, {}, over(GREEN, 0.25, DVec3{0.8, 0.1, 0.3} * 0.4) * (1 / 0.55)));
    EXPECT_NEAR(alone.alpha({}), 0.55 * 255, 1);
    EXPECT_EQ(alone.alpha({0, 0.9, 0}), 0u);

    Shot shot;
    shot.desc.background = VT_BACKGROUND_COLOR;
    shot.desc.background_color = 0x0000ff;
    EXPECT_TRUE(shows(exhibit.draw(shot), {}, over(GREEN, 0.25, over({0.8, 0.1, 0.3}, 0.4, BLUE))));
}

TEST(Blend, SortsWithinOneMeshFromEitherSide) {
    const DVec3 colors[] = {RED, GREEN, BLUE, WHITE, {1, 1, 0}};
    Shape stack;
    for (const u32 i : {2, 4, 0, 3, 1}) stack.append(card({0, 0, 0.1 * i}, 1).tinted(colors[i], 0.5));
    Sketch sketch;
    sketch.add(stack, film(WHITE, 1));
    Exhibit exhibit(sketch);
    for (const f64 side : {1, -1}) {
        DVec3 sum = {};
        for (u32 i = 0; i < 5; i++) sum = over(colors[side > 0 ? i : 4 - i], 0.5, sum);
        EXPECT_TRUE(shows(exhibit.draw(Shot().perspective({0, 0, 5 * side}, {})), {}, sum * (32.0 / 31)));
    }
}

TEST(Blend, SortsAcrossAnIntersectionAndStopsAtOpaqueSurfaces) {
    Sketch sketch;
    sketch.add(quad({}, {1, 0, 1}, {0, 1, 0}), film(RED, 0.5));
    sketch.add(quad({}, {1, 0, -1}, {0, 1, 0}), film(GREEN, 0.5));
    sketch.add(card({0, 0, -0.5}, 1), unlit(BLUE));
    for (const vt_shading shading : {VT_SHADING_COMPUTE, VT_SHADING_FORWARD}) {
        Shot shot;
        shot.desc.shading = shading;
        const Picture picture = draw(sketch, shot);
        EXPECT_TRUE(shows(picture, {0.02, 0.3, 0}, over(RED, 0.5, over(GREEN, 0.5, BLUE))));
        EXPECT_TRUE(shows(picture, {-0.02, 0.3, 0}, over(GREEN, 0.5, over(RED, 0.5, BLUE))));
        EXPECT_TRUE(shows(picture, {0.52, 0.3, 0}, over(RED, 0.5, BLUE)));
        EXPECT_TRUE(shows(picture, {-0.52, 0.3, 0}, over(GREEN, 0.5, BLUE)));
    }
}

TEST(Blend, LeavesNoSeamBetweenTriangles) {
    Sketch sketch;
    sketch.add(sphere({}, 3, 40), film(RED, 0.5));
    const Picture picture = draw(sketch);
    picture.each_pixel([&](u32 x, u32 y) { ASSERT_NEAR(picture.pixel(x, y)[3], 0.75 * 255, 1) << x << " " << y; });
}

TEST(Blend, DecalShowsOnTheSurfaceThatItLiesOn) {
    Sketch sketch;
    sketch.add(card({}, 3), unlit(BLUE));
    sketch.add(card({0.1, 0.2, 0}, 0.7), film(RED, 0.5));
    const Picture picture = draw(sketch, Shot().perspective({2, 1, 2}, {}));
    for (u32 i = 0; i < 100; i++)
        EXPECT_TRUE(shows(picture, {0.1 * (i % 10) - 0.35, 0.1 * floor(i / 10.0) - 0.25, 0}, {0.5, 0, 0.5}));
}

TEST(Blend, KeepsHundredsOfLayers) {
    Shape stack;
    DVec3 sum = {};
    for (u32 i = 0; i < 200; i++) {
        const u32 rank = i * 77 % 200;
        stack.append(card({0, 0, 0.01 * rank}, 2).tinted({rank / 200.0, 1 - rank / 200.0, 0}, 0.02));
        sum = over({i / 200.0, 1 - i / 200.0, 0}, 0.02, sum);
    }
    Sketch sketch;
    sketch.add(stack, film(WHITE, 1));
    Shot shot;
    shot.width = shot.height = 32;
    shot.desc.background = VT_BACKGROUND_COLOR;
    const Picture picture = draw(sketch, shot);
    for (const DVec3 point : {DVec3{-0.99, 0.99, 0}, {0, 0, 0}, {0.99, -0.99, 0}})
        EXPECT_TRUE(shows(picture, point, sum, 2));
}

TEST(Blend, FullAlphaIsLitAndToneMappedAsAnOpaqueSurfaceIs) {
    auto ball = [](const char* mode, f64 alpha) {
        Sketch sketch;
        sketch.add(sphere({}, 0.9).tinted(WHITE, alpha),
                   pbr({0.9, 0.3, 0.1}, 0, 0.3, "", text(R"("alphaMode": "%s")", mode)));
        Shot shot = Shot().sun({1, 1, 1});
        shot.desc.no_shadows = true;
        shot.desc.shading = VT_SHADING_FORWARD; // as blended surfaces are drawn
        shot.desc.exposure = 2;
        shot.desc.tonemap = VT_TONEMAP_NEUTRAL;
        return draw(sketch, shot);
    };
    Picture opaque = ball("OPAQUE", 1);
    EXPECT_TRUE(alike(opaque, ball("BLEND", 1), 3, 0.005));
    opaque.each_pixel([&](u32 x, u32 y) { opaque.rgba[4 * (64 * y + x) + 3] /= 5; });
    EXPECT_TRUE(alike(opaque, ball("BLEND", 0.2), 2, 0.005));
}

// ---- Glass

// Without a specular lobe, so that all of the light goes in.
std::string glass(DVec3 color, f64 roughness, const std::string& extensions = "") {
    return pbr(color, 0, roughness,
               R"("KHR_materials_transmission": {"transmissionFactor": 1},
                  "KHR_materials_specular": {"specularFactor": 0})" +
                   extensions);
}

std::string volume(f64 thickness, const std::string& more = "") {
    return text(R"(, "KHR_materials_volume": {"thicknessFactor": %g%s})", thickness, more.c_str());
}

// Black where x is negative, and white beyond.
void add_edge(Sketch* sketch, f64 z) {
    sketch->add(card({-2, 0, z}, 2), unlit({}));
    sketch->add(card({2, 0, z}, 2), unlit(WHITE));
}

// The x at which a sharp edge would leave as much light in the middle row.
DVec3 edge_position(const Picture& picture) {
    DVec3 sum = {};
    for (u32 x = 0; x < 64; x++) sum = sum + picture.linear(x, 32);
    return WHITE - sum * (2.0 / 64);
}

TEST(Glass, ThinTintsWhatIsBehindLessWhatItReflects) {
    Sketch sketch;
    sketch.add(card({0, 0, -1}, 1), unlit(grey(0.8)));
    sketch.add(card({}, 0.8),
               pbr({1, 0.5, 0.1}, 0, 0, R"("KHR_materials_transmission": {"transmissionFactor": 0.75})"));
    sketch.add(card({0.5, 0, 0.5}, 0.2), glass({0.5, 1, 1}, 0));
    const Picture picture = draw(sketch);
    EXPECT_TRUE(shows(picture, {}, DVec3{1, 0.5, 0.1} * (0.8 * 0.75 * 0.96)));
    EXPECT_TRUE(shows(picture, {0.5, 0, 0}, DVec3{0.5, 0.5, 0.1} * (0.8 * 0.75 * 0.96)));
}

TEST(Glass, SolidFollowsBeersLawAtItsNodesScale) {
    for (const f64 scale : {1, 2}) {
        Sketch sketch;
        sketch.add(card({0, 0, -2}, 1), unlit(WHITE));
        sketch.add(box({}, grey(0.25)),
                   glass(WHITE, 0, volume(0.5, R"(, "attenuationColor": [0.9, 0.5, 0.2], "attenuationDistance": 0.4)")),
                   R"("scale": )" + json(grey(scale)));
        const f64 paths = 0.5 * scale / 0.4;
        EXPECT_TRUE(shows(draw(sketch), {}, {pow(0.9, paths), pow(0.5, paths), pow(0.2, paths)}));
    }
}

TEST(Glass, ThinTintShowsThroughSolid) {
    Sketch sketch;
    sketch.add(card({0, 0, -2}, 1), unlit(WHITE));
    sketch.add(card({0, 0, -1}, 0.8), glass({1, 0.2, 0.2}, 0));
    sketch.add(box({}, {0.5, 0.5, 0.05}), glass(WHITE, 0, volume(0.1)));
    EXPECT_TRUE(shows(draw(sketch), {}, {1, 0.2, 0.2}));
}

TEST(Glass, TiltedSlabShiftsTheViewBySnellsLaw) {
    const f64 tilt = 0.7, thickness = 0.8;
    auto shift = [&](f64 ior) {
        const f64 inside = asin(sin(tilt) / ior);
        return thickness * sin(tilt - inside) / cos(inside);
    };
    for (const f64 dispersion : {0, 10}) {
        Sketch sketch;
        add_edge(&sketch, -4);
        sketch.add(box({}, {2.5, 2, thickness / 2}),
                   glass(WHITE, 0,
                         volume(thickness) + text(R"(, "KHR_materials_dispersion": {"dispersion": %g})", dispersion)),
                   text(R"("rotation": [0, %.9g, 0, %.9g])", sin(tilt / 2), cos(tilt / 2)));
        const f64 spread = 0.5 * 0.025 * dispersion;
        const DVec3 edge = edge_position(draw(sketch));
        // The specification lets the thickness stand for the path's length, which here is a tenth longer.
        EXPECT_NEAR(edge.x, shift(1.5 - spread), 0.03);
        EXPECT_NEAR(edge.y, shift(1.5), 0.03);
        EXPECT_NEAR(edge.z, shift(1.5 + spread), 0.03);
        EXPECT_NEAR(edge.z - edge.x, shift(1.5 + spread) - shift(1.5 - spread), 0.01);
    }
}

TEST(Glass, RoughnessBlursWithoutMovingOrDimming) {
    auto blur = [](f64 roughness, const std::string& extensions) {
        Sketch sketch;
        add_edge(&sketch, -1);
        sketch.add(card({}, 2), glass(WHITE, roughness, extensions));
        const Picture picture = draw(sketch);
        EXPECT_NEAR(edge_position(picture).y, 0, 0.02) << roughness;
        f64 leaked = 0;
        for (u32 x = 0; x < 32; x++) leaked += picture.linear(x, 32).y;
        return leaked;
    };
    const f64 slight = blur(0.35, "");
    EXPECT_LT(blur(0, ""), 0.01);
    EXPECT_GT(slight, 0.2);
    EXPECT_GT(blur(0.7, ""), 2 * slight);
    EXPECT_LT(blur(0.7, R"(, "KHR_materials_ior": {"ior": 1})"), 0.01) << "light that does not bend does not scatter";
}

TEST(Glass, DoesNotShowWhatIsInFrontOfIt) {
    Sketch sketch;
    sketch.add(card({0, 0, -1}, 2), unlit(BLUE));
    sketch.add(card({}, 2), glass(WHITE, 0.6));
    sketch.add(card({0, 0, 1}, 0.3), unlit(RED));
    const Picture picture = draw(sketch);
    EXPECT_TRUE(shows(picture, {}, RED));
    EXPECT_TRUE(shows(picture, {0.35, 0, 0}, BLUE, 8)) << "a halo";
}

TEST(Glass, BlendedSurfacesBeforeAndBehindItCountOnce) {
    for (const f64 z : {1, -1}) {
        Sketch sketch;
        sketch.add(card({0, 0, -2}, 1), unlit(BLUE));
        sketch.add(box({}, {0.8, 0.8, 0.1}), glass(WHITE, 0, volume(0.2)));
        sketch.add(card({0, 0, z}, 0.5), film(RED, 0.5));
        EXPECT_TRUE(shows(draw(sketch), {}, over(RED, 0.5, BLUE))) << z;
    }
}

TEST(Glass, OverNothingIsClearInTheMiddleAndShowsAtItsRim) {
    for (const std::string& solid : {std::string(), volume(1.8)}) {
        Sketch sketch;
        sketch.add(sphere({}, 0.9),
                   pbr(WHITE, 0, 0, R"("KHR_materials_transmission": {"transmissionFactor": 1})" + solid));
        Shot shot;
        shot.environment = "white";
        const Picture picture = draw(sketch, shot);
        EXPECT_NEAR(picture.alpha({}), 0.04 * 255, 3) << solid;
        EXPECT_GT(picture.alpha({0.86, 0, 0}), 50u) << solid;
        EXPECT_TRUE(shows(picture, {0.86, 0, 0}, WHITE, 4)) << solid;
    }
}

TEST(Glass, TintsABackgroundColour) {
    Sketch sketch;
    sketch.add(card({-0.5, 0, 0}, 0.4), glass({1, 0.5, 0.1}, 0));
    sketch.add(box({0.5, 0, 0}, grey(0.4)), glass({1, 0.5, 0.1}, 0, volume(0.8)));
    Shot shot;
    shot.desc.background = VT_BACKGROUND_COLOR;
    shot.desc.background_color = 0xffffff;
    const Picture picture = draw(sketch, shot);
    for (const f64 x : {-0.5, 0.5}) EXPECT_TRUE(shows(picture, {x, 0, 0}, {1, 0.5, 0.1}));
}

} // namespace
} // namespace vt
