// Light that is kept off a surface: shadow maps, the ground, ambient occlusion and traced rays.
#include "support/drawing.h"

#include <cmath>

namespace vt {
namespace {

constexpr DVec3 WHITE = {1, 1, 1};
constexpr f64 SUN_LUX = 2;

DVec3 sunlit(DVec3 normal, DVec3 to_sun) { return grey(SUN_LUX / M_PI * dot(normalize(normal), normalize(to_sun))); }

// Where a line meets the level plane at a height.
DVec3 at_height(DVec3 origin, DVec3 direction, f64 y) { return origin + direction * ((y - origin.y) / direction.y); }

// Sees x and z from -1 to 1.
Shot from_above() { return Shot().orthographic({0, 10, 0}, {}, 1); }

// Holds every pixel of the floor y = 0 against a function that gives the distance to the shadow, negative inside it.
template <typename Distance>
void expect_shadow(const Picture& picture, DVec3 lit, f64 margin, Distance distance_to_shadow) {
    u32 dark = 0, bright = 0, wrong = 0;
    picture.each_pixel([&](u32 x, u32 y) {
        const auto [origin, direction] = picture.shot.line_through(x + 0.5, y + 0.5);
        const DVec3 point = at_height(origin, direction, 0);
        const f64 distance = distance_to_shadow(point);
        if (!(fabs(distance) > margin)) return;
        (distance < 0 ? dark : bright)++;
        const testing::AssertionResult result = shows(picture, point, distance < 0 ? DVec3{} : lit, 2);
        if (!result && wrong++ < 3) ADD_FAILURE() << result.message();
    });
    EXPECT_EQ(wrong, 0u);
    EXPECT_GT(dark, 20u);
    EXPECT_GT(bright, 20u);
}

// For the shadow of a level square.
auto square_shadow(DVec3 center, f64 reach, DVec3 to_sun) {
    return [=](DVec3 point) {
        const DVec3 offset = at_height(point, to_sun, center.y) - center;
        return std::max(fabs(offset.x), fabs(offset.z)) - reach;
    };
}

// The casters hang outside the view, and the sun throws their shadows into it.
constexpr DVec3 LOW_SUN = {2, 1, 0.5}, CASTER = {2.2, 1, 0.4};
constexpr f64 PENUMBRA = 0.1; // three pixels, which the filter may take at so low a sun

Sketch floor_alone() {
    Sketch sketch;
    sketch.add(tile({}, 3), matte(WHITE));
    return sketch;
}

TEST(Shadow, FallsWhereTheSunThrowsIt) {
    for (const f64 facing : {1, -1}) {
        Sketch sketch = floor_alone();
        sketch.add(quad(CASTER, {0.4 * facing, 0, 0}, {0, 0, -0.4}), matte(WHITE));
        Shot shot = from_above().sun(LOW_SUN);
        shot.desc.shading = facing > 0 ? VT_SHADING_COMPUTE : VT_SHADING_FORWARD;
        expect_shadow(draw(sketch, shot), sunlit({0, 1, 0}, LOW_SUN), PENUMBRA, square_shadow(CASTER, 0.4, LOW_SUN));
        shot.desc.no_shadows = true;
        shot.desc.shading = VT_SHADING_COMPUTE;
        EXPECT_TRUE(shows(draw(sketch, shot), {0.2, 0, -0.1}, sunlit({0, 1, 0}, LOW_SUN)));
    }
}

TEST(Shadow, EachOfTheFilesDirectionalLightsCastsItsOwn) {
    Sketch sketch = floor_alone();
    sketch.add(tile({0, 2, -2}, 0.4), matte(WHITE));
    sketch.add(tile({0.5, 2, 2}, 0.4), matte(WHITE));
    const char* light = R"("type": "directional", "intensity": 3, "color": %s)";
    const char* tilt = R"("rotation": [%.9g, 0, 0, %.9g])";
    sketch.add_light(text(light, "[1, 0, 0]"), text(tilt, sin(-3 * M_PI / 8), cos(-3 * M_PI / 8)));
    sketch.add_light(text(light, "[0, 1, 0]"), text(tilt, sin(-M_PI / 8), cos(-M_PI / 8)));
    Shot shot = from_above();
    shot.desc.sun = VT_SUN_AUTO;
    const Picture picture = draw(sketch, shot);
    const f64 lit = 3 / M_PI * sqrt(0.5);
    EXPECT_TRUE(shows(picture, {-0.7, 0, 0}, {lit, lit, 0}));
    EXPECT_TRUE(shows(picture, {-0.2, 0, 0}, {0, lit, 0}));
    EXPECT_TRUE(shows(picture, {0.25, 0, 0}, {0, 0, 0}));
    EXPECT_TRUE(shows(picture, {0.7, 0, 0}, {lit, 0, 0}));
}

// Where a triangle covers part of a pixel it is lit at the centroid, which must stay on its plane.
TEST(Shadow, LeavesNoSpecklesAlongTheEdgesOfFacets) {
    Sketch sketch;
    for (int z = -4; z < 4; z++)
        for (int x = -4; x < 4; x++) sketch.add(tile({0.25 * x + 0.125, 0, 0.25 * z + 0.125}, 0.125), matte(WHITE));
    Exhibit floor(sketch);
    for (const vt_shading shading : {VT_SHADING_COMPUTE, VT_SHADING_FORWARD}) {
        Shot shot = Shot().perspective({0.3, 0.3, 1.6}, {}, 50).sun({1, 1, 0});
        shot.desc.shading = shading;
        const Picture picture = floor.draw(shot);
        int darkest = 255;
        picture.each_pixel([&](u32 x, u32 y) {
            if (picture.pixel(x, y)[3] == 255) darkest = std::min<int>(darkest, picture.pixel(x, y)[0]);
        });
        EXPECT_NEAR(darkest, srgb_encode(SUN_LUX / M_PI * sqrt(0.5)), 1.5) << shading;
    }
}

TEST(Shadow, LeavesNoAcneOnSlopesOrCurves) {
    Exhibit plane(floor_alone());
    for (const f64 height : {5.0, 1.0, 0.3, 0.1, 0.03}) {
        const DVec3 to_sun = {0.8, height, 0.6};
        Shot shot = from_above().sun(to_sun);
        shot.desc.exposure = f32(-log2(normalize(to_sun).y));
        const Picture picture = plane.draw(shot);
        int darkest = 255;
        picture.each_pixel([&](u32 x, u32 y) { darkest = std::min<int>(darkest, picture.pixel(x, y)[0]); });
        EXPECT_NEAR(darkest, srgb_encode(SUN_LUX / M_PI), 1.5) << height;
    }
    Sketch sketch;
    sketch.add(sphere({}, 0.95, 32), matte(WHITE));
    Exhibit ball(sketch);
    Shot shot = Shot().sun({1, 0.6, 0.4});
    shot.width = shot.height = 128;
    const Picture shadowed = ball.draw(shot);
    shot.desc.no_shadows = true;
    const Picture plain = ball.draw(shot);
    plain.each_pixel([&](u32 x, u32 y) {
        if (plain.linear(x, y).x < 0.15 * SUN_LUX / M_PI) return; // facets do shade one another at the terminator
        ASSERT_NEAR(shadowed.pixel(x, y)[0], plain.pixel(x, y)[0], 2) << x << " " << y;
    });
}

TEST(Shadow, StartsAtTheFootOfAThinWall) {
    Sketch sketch = floor_alone();
    sketch.add(quad({0, 0.25, 0}, {0, 0, -3}, {0, 0.25, 0}), matte(WHITE));
    for (const f64 height : {0.6, 1.0, 3.0}) {
        const DVec3 to_sun = {1, height, 0};
        expect_shadow(draw(sketch, from_above().sun(to_sun)), sunlit({0, 1, 0}, to_sun), 1.0 / 32,
                      [&](DVec3 point) -> f64 { return point.x > -0.25 / height ? point.x : NAN; });
    }
}

TEST(Shadow, HasTheHolesOfAMask) {
    Sketch sketch = floor_alone();
    sketch.add_texture(2, 2, {9, 9, 9, 255, 9, 9, 9, 90, 9, 9, 9, 0, 9, 9, 9, 90},
                       R"("magFilter": 9728, "minFilter": 9728)");
    sketch.add(tile(CASTER, 0.6), R"("alphaMode": "MASK", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}})");
    expect_shadow(draw(sketch, from_above().sun(LOW_SUN)), sunlit({0, 1, 0}, LOW_SUN), PENUMBRA,
                  square_shadow(CASTER - DVec3{0.3, 0, 0.3}, 0.3, LOW_SUN));
}

TEST(Shadow, OfABlendedSurfaceIsAsDeepAsItsAlpha) {
    Sketch sketch = floor_alone();
    sketch.add(tile(CASTER, 0.6), unlit({}, 0.5, R"("alphaMode": "BLEND")"));
    const Picture picture = draw(sketch, from_above().sun(LOW_SUN));
    for (u32 i = 0; i < 10; i++)
        EXPECT_TRUE(shows(picture, {0.05 * i, 0, -0.03 * i}, sunlit({0, 1, 0}, LOW_SUN) * 0.5, 5));
}

TEST(Shadow, FollowsASkinAndANodeAsTheyMove) {
    for (const bool is_skinned : {false, true}) {
        Sketch sketch = floor_alone();
        Shape caster = tile(CASTER, 0.3);
        if (is_skinned) {
            const u32 joints = sketch.builder.add_accessor("VEC4", std::vector<u8>(16, 0));
            caster.attributes =
                text(R"("JOINTS_0": %u, "WEIGHTS_0": %u)", joints,
                     sketch.builder.add_accessor<f32>("VEC4", {1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0}));
            sketch.skins.push_back(text(R"({"joints": [%u]})", sketch.add_node("")));
        }
        sketch.add(caster, matte(WHITE), is_skinned ? R"("skin": 0)" : "");
        sketch.add_animation(R"("node": 1, "path": "translation")", {0, 1}, "VEC3", {0, 0, 0, -0.4f, 0, 0.6f});
        Exhibit exhibit(sketch);
        for (const f64 time : {0.0, 1.0, 0.5})
            expect_shadow(exhibit.animate(0, time).draw(from_above().sun(LOW_SUN)), sunlit({0, 1, 0}, LOW_SUN),
                          PENUMBRA, square_shadow(CASTER + DVec3{-0.4, 0, 0.6} * time, 0.3, LOW_SUN));
    }
}

// A rail 400 long, high over a road, whose shadow covers x from -0.5 to 0.5.
constexpr DVec3 ROAD_SUN = {1, 1, 0.3};

Sketch road() {
    Sketch sketch;
    sketch.add(tile({}, 220), matte(WHITE));
    sketch.add(quad({8, 8, 0}, {0.5, 0, 0}, {0, 0, -200}), matte(WHITE));
    return sketch;
}

TEST(Cascades, CarryAShadowDownALongRoadWithoutASeam) {
    Exhibit exhibit(road());
    Shot shot = Shot().perspective({0, 1, 100}, {0, 0, 97.3}).sun(ROAD_SUN);
    shot.width = shot.height = 128;
    const Picture picture = exhibit.draw(shot);
    // Row by row, in pixels: how much wider the shadow is than it should be, and how wide each of its soft edges is.
    const f64 lit = sunlit({0, 1, 0}, ROAD_SUN).x;
    f64 last_softness = NAN;
    for (u32 y = 6; y < 128; y++) {
        const auto [origin, direction] = shot.line_through(64, y + 0.5);
        f64 excess = -2 * (shot.project(at_height(origin, direction, 0) + DVec3{0.5, 0, 0}).first - 64), softness = 0;
        for (u32 x = 0; x < 128; x++) {
            const f64 share = std::min(picture.linear(x, y).x / lit, 1.0);
            excess += 1 - share;
            softness += 3 * share * (1 - share);
        }
        EXPECT_NEAR(excess, 0, 1.5) << y;
        EXPECT_LT(softness, 8) << y;
        EXPECT_FALSE(fabs(softness - last_softness) > 1.5) << y << ": from " << last_softness << " to " << softness;
        last_softness = softness;
    }

    shot.desc.show = "cascades";
    const Picture cascades = exhibit.draw(shot);
    EXPECT_GT(length(normalize(cascades.linear(4, 126)) - normalize(cascades.linear(4, 6))), 0.5);
}

TEST(Cascades, HoldStillWhileTheCameraSlides) {
    // Whole pixels at a time, so that each picture should be the first one, shifted.
    Exhibit exhibit(road());
    auto slid = [&](u32 pixels) {
        const DVec3 target = {0.5 + pixels / 32.0, 0, 0};
        return exhibit.draw(Shot().orthographic(target + DVec3{0, 5, 0}, target, 1).sun(ROAD_SUN));
    };
    const Picture first = slid(0);
    EXPECT_GT(first.pixel(60, 30)[0], first.pixel(4, 30)[0] + 100);
    for (const u32 pixels : {1, 2, 7}) {
        const Picture moved = slid(pixels);
        for (u32 y = 0; y < 64; y += 9) {
            for (u32 x = 0; x + pixels < 64; x++)
                ASSERT_NEAR(moved.pixel(x, y)[0], first.pixel(x + pixels, y)[0], 3) << pixels << ": " << x << " " << y;
        }
    }
}

// ---- The ground

TEST(Ground, ShowsOnlyTheShadowAndOnlyFromAbove) {
    Sketch sketch;
    sketch.add(box({0, 5.5, 0}, {0.2, 0.5, 0.2}), matte(WHITE));
    Exhibit exhibit(sketch);
    Shot shot = Shot().orthographic({0, 10, 3}, {0, 5, 0}, 1.2).sun({1, 1, 0});
    const DVec3 shaded = {-0.7, 5, 0}, open = {0.7, 5, 0};
    EXPECT_EQ(exhibit.draw(shot).alpha(shaded), 0u);

    shot.desc.ground = true;
    const Picture picture = exhibit.draw(shot);
    EXPECT_GT(picture.alpha(shaded), 30u);
    EXPECT_TRUE(shows(picture, shaded, {}));
    EXPECT_EQ(picture.alpha(open), 0u);
    EXPECT_EQ(picture.alpha({-0.7, 5, 0.4}), 0u);

    shot.desc.background = VT_BACKGROUND_COLOR;
    shot.desc.background_color = 0xffffff;
    const Picture on_white = exhibit.draw(shot);
    EXPECT_TRUE(holds(on_white, shaded, grey(255 - picture.alpha(shaded)), 3)) << "as a page would blend it";
    EXPECT_TRUE(shows(on_white, open, WHITE, 0.01));
    EXPECT_TRUE(shows(exhibit.draw(shot.orthographic({0, 0, 3}, {0, 5, 0}, 1.2)), shaded, WHITE, 0.01));
}

// ---- Ambient occlusion

Shot overcast() {
    Shot shot;
    shot.width = shot.height = 96;
    shot.environment = "white";
    return shot;
}

// A floor that ends at a wall along x = 0, both of them long.
Sketch corner(DVec3 floor, DVec3 wall) {
    Sketch sketch;
    sketch.add(quad({2, 0, 0}, {2, 0, 0}, {0, 0, -20}), matte(floor));
    sketch.add(quad({0, 0.5, 0}, {0, 0, -20}, {0, 0.5, 0}), matte(wall));
    return sketch;
}

// The cosine-weighted share of the sky that a floor sees at a distance from an endless wall of height 1.
f64 sky_beside_wall(f64 distance) { return (1 + distance / hypot(distance, 1)) / 2; }

TEST(Occlusion, DarkensACornerByAboutItsShareOfTheSky) {
    Shot shot = overcast().perspective({4, 3.5, 0.5}, {0.6, 0, 0});
    shot.desc.show = "ambient-occlusion";
    const Picture picture = draw(corner(WHITE, WHITE), shot);
    for (const f64 distance : {0.15, 0.5, 1.0, 2.0})
        EXPECT_TRUE(holds(picture, {distance, 0, 0}, grey(255 * sky_beside_wall(distance)), 0.15 * 255));
}

TEST(Occlusion, LeavesConvexShapesAlone) {
    for (const Shape& shape : {sphere({}, 1), box({}, grey(0.7)), tile({}, 30)}) {
        Sketch sketch;
        sketch.add(shape, matte(grey(0.25)));
        const Picture picture = draw(sketch, overcast().perspective({2, 1.3, 3}, {}));
        int darkest = 255;
        picture.each_pixel([&](u32 x, u32 y) {
            if (picture.pixel(x, y)[3]) darkest = std::min<int>(darkest, picture.pixel(x, y)[0]);
        });
        EXPECT_NEAR(darkest, srgb_encode(0.25), 2) << shape.indices.size();
    }
}

TEST(Occlusion, TakesNothingFromAWhiteCornerInTheFurnace) {
    Shot shot = overcast().perspective({4, 3.5, 0.5}, {0.6, 0, 0});
    shot.desc.exposure = -1;
    EXPECT_TRUE(shows(draw(corner(WHITE, WHITE), shot), {0.1, 0, 0}, grey(0.5), 2));
}

// ---- High quality

Shot traced() {
    Shot shot = overcast();
    shot.width = shot.height = 32;
    shot.desc.quality = VT_QUALITY_HIGH;
    return shot;
}

// Calls visit(point, radiance) for pixels of the floor along the picture's middle row.
template <typename Visit>
void along_the_floor(const Picture& picture, Visit visit) {
    for (u32 x = 0; x < picture.shot.width; x += 3) {
        const auto [origin, direction] = picture.shot.line_through(x + 0.5, 16.5);
        visit(at_height(origin, direction, 0), picture.linear(x, 16));
    }
}

TEST(HighQuality, FloorBesideABlackWallGetsItsShareOfTheSky) {
    // The wall is outside the picture, and blocks the light whichever way it faces.
    for (const bool faces_floor : {true, false}) {
        Sketch sketch;
        sketch.add(quad({2, 0, 0}, {2, 0, 0}, {0, 0, -20}), matte(grey(0.8)));
        sketch.add(quad({0, 0.5, 0}, {0, 0, faces_floor ? -20.0 : 20.0}, {0, 0.5, 0}), matte({}));
        Shot shot = traced().orthographic({1.05, 10, 0}, {1.05, 0, 0}, 1);
        shot.desc.shading = faces_floor ? VT_SHADING_COMPUTE : VT_SHADING_FORWARD;
        along_the_floor(draw(sketch, shot), [](DVec3 point, DVec3 radiance) {
            EXPECT_NEAR(radiance.x, 0.8 * sky_beside_wall(point.x), 0.02) << point.x;
        });
    }
}

TEST(HighQuality, FloorUnderASphereGetsItsShareOfTheSkyAndOfItsGlow) {
    constexpr DVec3 CENTER = {0, 1.1, -0.3}, GLOW = {0, 1, 2};
    Sketch sketch;
    sketch.add(tile({}, 3), matte(grey(0.5)));
    sketch.add(sphere(CENTER, 0.8), pbr({}, 0, 1, R"("KHR_materials_specular": {"specularFactor": 0},
        "KHR_materials_emissive_strength": {"emissiveStrength": 2})",
                                        R"("emissiveFactor": [0, 0.5, 1])"));
    along_the_floor(draw(sketch, traced().orthographic({0, 3, 10}, {}, 1)), [&](DVec3 point, DVec3 radiance) {
        const f64 hidden = 0.8 * 0.8 * CENTER.y / pow(length(CENTER - point), 3);
        const DVec3 expected = (grey(1 - hidden) + GLOW * hidden) * 0.5;
        EXPECT_LT(length(radiance - expected), 0.025) << json(radiance) << " is not " << json(expected);
    });
}

TEST(HighQuality, WhiteCornerStaysWhiteInTheFurnace) {
    Shot shot = traced().perspective({4, 3.5, 0.5}, {0.3, 0.2, 0}, 15);
    shot.desc.exposure = -1;
    const Picture picture = draw(corner(WHITE, WHITE), shot);
    for (const DVec3 point : {DVec3{0.05, 0, 0}, {0.6, 0, 0}, {0, 0.1, 0}, {0, 0.7, 0}})
        EXPECT_TRUE(shows(picture, point, grey(0.5), 2.5));
}

TEST(HighQuality, RaysPassThroughTheHolesOfAMask) {
    Sketch sketch = floor_alone();
    sketch.add_texture(2, 1, {0, 0, 0, 255, 0, 0, 0, 0}, R"("magFilter": 9728, "minFilter": 9728)");
    sketch.add(tile({0, 0.5, 0}, 40), R"("alphaMode": "MASK", "extensions": {"KHR_materials_unlit": {}},
                                         "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}})");
    // A roof over x < 0, whose edge is the top of a wall in the closed form.
    along_the_floor(
        draw(sketch, traced().orthographic({1.05, 10, 0}, {1.05, 0, 0}, 1)),
        [](DVec3 point, DVec3 radiance) { EXPECT_NEAR(radiance.x, sky_beside_wall(point.x / 0.5), 0.025) << point.x; });
}

TEST(HighQuality, MirrorShowsTheSceneAsItIsPosed) {
    Sketch sketch;
    sketch.add(tile({}, 3), pbr(WHITE, 1, 0));
    Shape sign = card({0, 1, -1}, 0.4);
    sign.more = text(R"("targets": [{"POSITION": %u}])",
                     sketch.builder.add_accessor<f32>("VEC3", {1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0}));
    sketch.add(sign, unlit({0.7, 0.1, 0}));
    sketch.add_animation(R"("node": 1, "path": "weights")", {0, 1}, "SCALAR", {-0.5f, 0.5f});
    Exhibit exhibit(sketch);
    for (const f64 side : {-1, 1}) {
        const Picture picture = exhibit.animate(0, side).draw(traced().orthographic({0, 10, 10}, {}, 1));
        EXPECT_TRUE(shows(picture, {0.5 * side, 0, 0}, {0.7, 0.1, 0}, 3));
        EXPECT_TRUE(shows(picture, {-0.5 * side, 0, 0}, WHITE, 3));
    }
}

TEST(HighQuality, LightReachesTheFloorThroughGlassAndBlendedRoofs) {
    const std::pair<std::string, DVec3> roofs[] = {
        {unlit({}, 0.25, R"("alphaMode": "BLEND")"), grey(0.75)},
        {pbr({1, 0.5, 0.2}, 0, 0, R"("KHR_materials_transmission": {"transmissionFactor": 1},
                                     "KHR_materials_specular": {"specularFactor": 0})"),
         {1, 0.5, 0.2}}};
    for (const auto& [material, passed] : roofs) {
        Sketch sketch;
        sketch.add(tile({}, 1), matte(grey(0.5)));
        sketch.add(tile({0, 2, 0}, 100), material);
        Shot shot = traced().perspective({0, 1.5, 0}, {});
        shot.width = shot.height = 16;
        const DVec3 radiance = draw(sketch, shot).linear(DVec3{});
        EXPECT_LT(length(radiance - passed * 0.5), 0.04) << json(radiance);
    }
}

TEST(HighQuality, BouncesSunlightOnlyFromWhereItFalls) {
    // The wall hides half of the sky from the foot of the floor, and glows evenly if the sun reaches it.
    for (const f64 side : {1, -1}) {
        Shot shot = traced().orthographic({0.06, 10, 0}, {0.06, 0, 0}, 0.04).sun({side, 0.001, 0});
        shot.environment = "none";
        shot.desc.exposure = 3;
        const f64 expected = side > 0 ? 0.2 * (1 - sky_beside_wall(0.06)) * 0.5 * SUN_LUX / M_PI : 0;
        EXPECT_NEAR(draw(corner(grey(0.2), grey(0.5)), shot).linear(16, 16).x / 8, expected, 0.004) << side;
    }
}

TEST(HighQuality, RepeatsExactlyAndIsWhereProgressiveFramesEnd) {
    Sketch sketch = floor_alone();
    sketch.add(sphere({0, 0.5, 0}, 0.5, 8), matte({0.8, 0.2, 0.1}));
    sketch.add_animation(R"("node": 1, "path": "translation")", {0, 1}, "VEC3", {0, 0, 0, 0.5f, 0, 0});
    Shot high = traced().perspective({1, 2, 3}, {0, 0.3, 0});
    high.width = high.height = 24;
    Exhibit exhibit(sketch), reference(sketch);
    auto expect_progress = [&](const char* change) {
        Shot normal = high, progressive = high;
        normal.desc.quality = VT_QUALITY_NORMAL;
        progressive.desc.quality = VT_QUALITY_PROGRESSIVE;
        Picture picture = exhibit.draw(progressive);
        EXPECT_TRUE(alike(picture, reference.draw(normal))) << change;
        EXPECT_FALSE(vt_target_converged(shared_context(), exhibit.target)) << change;
        for (u32 frame = 0; !vt_target_converged(shared_context(), exhibit.target); frame++) {
            ASSERT_LT(frame, 1000u);
            picture = exhibit.draw(progressive);
        }
        EXPECT_TRUE(alike(picture, reference.draw(high))) << change;
        EXPECT_TRUE(alike(picture, exhibit.draw(progressive))) << change;
    };
    expect_progress("the start");
    exhibit.animate(0, 1);
    reference.animate(0, 1);
    expect_progress("the pose");
    high.camera.eye[0] = -1;
    expect_progress("the camera");
    high.environment = "studio";
    expect_progress("the environment");
    high.desc.environment_rotation = 90;
    expect_progress("its rotation");
    EXPECT_TRUE(alike(reference.draw(high), exhibit.draw(high)));
}

} // namespace
} // namespace vt
