// Materials under lights and environments, and the way from radiance to a byte.
#include "support/drawing.h"

#include <cmath>
#include <functional>

namespace vt {
namespace {

constexpr DVec3 WHITE = {1, 1, 1};
constexpr DVec3 UP = {0, 0, 1}; // the normal of a card

DVec3 times(DVec3 a, DVec3 b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }

template <typename Function>
DVec3 each(DVec3 v, Function function) {
    return {function(v.x), function(v.y), function(v.z)};
}

// The centre of cell `index` in a grid of `side` by `side` over the default view.
DVec3 cell(u32 index, u32 side) {
    return {(2 * (index % side) + 1.0) / side - 1, 1 - (2 * floor(f64(index) / side) + 1.0) / side, 0};
}

// Turns a node's -Z, which is the way its light shines, by an angle about +Y.
std::string turned_about_y(f64 angle) {
    return text(R"("rotation": [0, %.9g, 0, %.9g])", sin(angle / 2), cos(angle / 2));
}

// Where the pixel that shows a point has its centre, on the plane z = 0.
DVec3 snapped(const Shot& shot, DVec3 point) {
    const auto [x, y] = shot.project(point);
    const SightLine line = shot.line_through(floor(x) + 0.5, floor(y) + 0.5);
    return line.origin - line.direction * (line.origin.z / line.direction.z);
}

// ---- Tone maps

const DVec3 RADIANCES[] = {{0, 0, 0},       {0.01, 0.01, 0.01}, {0.18, 0.18, 0.18}, {0.5, 0.25, 0.1}, {0.03, 0.2, 0.6},
                           {0.9, 0.9, 0.9}, {2, 1, 0.3},        {16, 16, 16},       {0.05, 4, 0.05}};

Sketch glowing_cards() {
    Sketch sketch;
    for (u32 i = 0; i < count_of(RADIANCES); i++)
        sketch.add(card(cell(i, 3), 0.3),
                   pbr({}, 0, 1, R"("KHR_materials_emissive_strength": {"emissiveStrength": 16})",
                       R"("emissiveFactor": )" + json(RADIANCES[i] * (1.0 / 16))));
    return sketch;
}

void expect_tone_map(vt_tonemap tonemap, f32 stops, const std::function<DVec3(DVec3)>& curve, f64 tolerance = 1.5) {
    Shot shot;
    shot.desc.tonemap = tonemap;
    shot.desc.exposure = stops;
    const Picture picture = draw(glowing_cards(), shot);
    for (u32 i = 0; i < count_of(RADIANCES); i++)
        EXPECT_TRUE(shows(picture, cell(i, 3), curve(RADIANCES[i] * exp2(stops)), tolerance));
}

TEST(ToneMap, LinearShowsEmissionTimesExposure) {
    for (const f32 stops : {0.0f, -4.5f, 3.0f}) expect_tone_map(VT_TONEMAP_LINEAR, stops, [](DVec3 c) { return c; });
}

TEST(ToneMap, NeutralFollowsItsSpecification) {
    expect_tone_map(VT_TONEMAP_NEUTRAL, 0, [](DVec3 c) {
        const f64 x = std::min({c.x, c.y, c.z});
        c = c - grey(x <= 0.08 ? x - x * x / 0.16 : 0.04);
        const f64 p = std::max({c.x, c.y, c.z});
        if (p <= 0.76) return c;
        const f64 pn = 1 - 0.24 * 0.24 / (p - 0.52), g = 1 / (0.15 * (p - pn) + 1);
        return c * (pn / p * g) + grey(pn * (1 - g));
    });
}

TEST(ToneMap, AcesFollowsHillsFit) {
    expect_tone_map(VT_TONEMAP_ACES, 0, [](DVec3 c) {
        c = DVec3{0.59719, 0.076, 0.0284} * c.x + DVec3{0.35458, 0.90834, 0.13383} * c.y +
            DVec3{0.04823, 0.01566, 0.83777} * c.z;
        c = each(c * (1 / 0.6), [](f64 v) {
            return (v * v + 0.0245786 * v - 0.000090537) / (0.983729 * v * v + 0.432951 * v + 0.238081);
        });
        return DVec3{1.60475, -0.10208, -0.00327} * c.x + DVec3{-0.53108, 1.10813, -0.07276} * c.y +
               DVec3{-0.07367, -0.00605, 1.07602} * c.z;
    });
}

// AgX is defined by what it does: middle grey goes to the middle of the display, and bright colours go to white.
TEST(ToneMap, AgxKeepsGreysGreyAndBleachesBrightColours) {
    Shot shot;
    shot.desc.tonemap = VT_TONEMAP_AGX;
    const Picture picture = draw(glowing_cards(), shot);
    EXPECT_TRUE(holds(picture, cell(0, 3), grey(0)));
    EXPECT_TRUE(shows(picture, cell(2, 3), grey(pow(0.5, 2.2)), 2));
    int last = -1;
    for (const u32 i : {0, 1, 2, 5, 7}) {
        const int value = picture.pixel(cell(i, 3))[1];
        EXPECT_TRUE(holds(picture, cell(i, 3), grey(value), 1));
        EXPECT_GT(value, last);
        last = value;
    }
    EXPECT_GE(last, 250);
    const DVec3 green = picture.linear(cell(8, 3));
    EXPECT_GT(green.x / green.y, 10 * RADIANCES[8].x / RADIANCES[8].y);
    EXPECT_LT(green.x, green.y);
}

TEST(ToneMap, LeavesTheBackgroundColourAlone) {
    Shot shot;
    shot.desc.background = VT_BACKGROUND_COLOR;
    shot.desc.background_color = 0xf0801f;
    shot.desc.exposure = 2;
    for (const vt_tonemap tonemap : {VT_TONEMAP_NEUTRAL, VT_TONEMAP_ACES, VT_TONEMAP_AGX, VT_TONEMAP_LINEAR}) {
        shot.desc.tonemap = tonemap;
        const Picture picture = draw(glowing_cards(), shot);
        EXPECT_TRUE(holds(picture, {-0.99, 0.99, 0}, {0xf0, 0x80, 0x1f}, 0));
        EXPECT_EQ(picture.alpha({-0.99, 0.99, 0}), 255u);
    }
}

TEST(Exposure, AutomaticGivesOnePictureForAnyStrengthOfLight) {
    Shot shot;
    shot.desc.auto_exposure = true;
    shot.desc.no_shadows = true;
    auto lit_by = [&](f64 lux) {
        Sketch sketch;
        sketch.add(sphere({}, 0.9), matte(grey(0.8)));
        sketch.add_light(text(R"("type": "directional", "intensity": %g)", lux));
        return draw(sketch, shot);
    };
    const Picture plain = lit_by(3);
    EXPECT_GT(plain.linear(DVec3{}).x, 0.5);
    EXPECT_LT(plain.linear(DVec3{}).x, 0.98);
    EXPECT_TRUE(alike(plain, lit_by(120000), 3));
    EXPECT_TRUE(alike(plain, lit_by(0.0001), 3));
    shot.desc.exposure = -1;
    EXPECT_TRUE(shows(lit_by(3), {}, plain.linear(DVec3{}) * 0.5, 2));
}

TEST(Exposure, AutomaticCopesWithEmissionAlone) {
    Shot shot;
    shot.desc.auto_exposure = true;
    for (const f64 strength : {0.001, 1.0, 200000.0}) {
        Sketch sketch;
        sketch.add(card({}, 0.8),
                   pbr({}, 0, 1, text(R"("KHR_materials_emissive_strength": {"emissiveStrength": %g})", strength),
                       R"("emissiveFactor": [1, 0.5, 0.25])"));
        const DVec3 color = draw(sketch, shot).linear(DVec3{});
        EXPECT_NEAR(color.x, 0.75, 0.2) << strength;
        EXPECT_NEAR(color.y / color.x, 0.5, 0.02) << strength;
    }
}

// ---- Punctual lights

Shot unshadowed() {
    Shot shot;
    shot.desc.no_shadows = true;
    return shot;
}

TEST(Lights, DirectionalIsInLux) {
    const DVec3 albedo = {0.8, 0.5, 0.2}, color = {1, 0.5, 1};
    for (const f64 angle : {0.0, 1.0, 1.4, 2.0}) {
        Sketch sketch;
        sketch.add(card({}, 1), matte(albedo));
        sketch.add_light(R"("type": "directional", "intensity": 3, "color": )" + json(color),
                         turned_about_y(angle) + R"(, "scale": [5, 5, 5])");
        EXPECT_TRUE(shows(draw(sketch, unshadowed()), {}, times(albedo, color) * (3 * cos(angle) / M_PI))) << angle;
    }
}

// Compares a white matte card with the irradiance that a light at `position` should give it.
void expect_falloff(const std::string& light, DVec3 position, const std::function<f64(f64, f64)>& candela) {
    Sketch sketch;
    sketch.add(card({}, 1), matte(WHITE));
    sketch.add_light(light, R"("translation": )" + json(position));
    const Picture picture = draw(sketch, unshadowed());
    for (u32 i = 0; i < 49; i++) {
        const DVec3 point = snapped(picture.shot, cell(i, 7));
        const f64 distance = length(position - point), cosine = position.z / distance;
        EXPECT_TRUE(shows(picture, point, grey(candela(distance, cosine) * cosine / (distance * distance * M_PI))));
    }
}

TEST(Lights, PointIsInCandelaAndEndsAtItsRange) {
    expect_falloff(R"("type": "point", "intensity": 0.7)", {0.2, -0.1, 0.5}, [](f64, f64) { return 0.7; });
    expect_falloff(R"("type": "point", "intensity": 0.7, "range": 1.1)", {0.2, -0.1, 0.5},
                   [](f64 distance, f64) { return 0.7 * std::max(1 - pow(distance / 1.1, 4), 0.0); });
}

TEST(Lights, SpotFadesBetweenItsCones) {
    expect_falloff(R"("type": "spot", "intensity": 2.5, "spot": {"innerConeAngle": 0.3, "outerConeAngle": 0.75})",
                   {0.1, 0, 1}, [](f64, f64 cosine) {
                       return 2.5 * pow(std::clamp((cosine - cos(0.75)) / (cos(0.3) - cos(0.75)), 0.0, 1.0), 2);
                   });
}

TEST(Lights, ManyAddUp) {
    Sketch sketch;
    sketch.add(card({}, 1), matte(WHITE));
    for (u32 i = 0; i < 40; i++) sketch.add_light(R"("type": "directional", "intensity": 0.05)", turned_about_y(0.5));
    EXPECT_TRUE(shows(draw(sketch), {}, grey(2 * cos(0.5) / M_PI)));
}

// The specular BRDF of glTF's appendix B, without Fresnel, times the light's cosine. The tangent is +X.
f64 microfacet(DVec3 v, DVec3 l, f64 along, f64 across) {
    const DVec3 h = normalize(v + l);
    const f64 d = 1 / (M_PI * along * across * pow(pow(h.x / along, 2) + pow(h.y / across, 2) + h.z * h.z, 2));
    auto lambda = [&](DVec3 w) {
        return (sqrt(1 + (pow(along * w.x, 2) + pow(across * w.y, 2)) / (w.z * w.z)) - 1) / 2;
    };
    return d / (1 + lambda(v) + lambda(l)) / (4 * v.z);
}

f64 schlick(f64 f0, DVec3 v, DVec3 l) { return f0 + (1 - f0) * pow(1 - dot(v, normalize(v + l)), 5); }

// Looks at a card from close by, so that every pixel has another view. Roughnesses are low, where multiple scattering
// adds under 2%, which is one or two steps of a byte.
void expect_highlight(const std::string& material, f64 lux, const std::function<DVec3(DVec3, DVec3)>& response) {
    Sketch sketch;
    sketch.add(card({}, 3), material);
    sketch.add_light(text(R"("type": "directional", "intensity": %g)", lux), turned_about_y(0.3));
    const Picture picture = draw(sketch, unshadowed().perspective({0, 0, 2}, {}, 60));
    for (u32 i = 0; i < 49; i++) {
        const DVec3 point = snapped(picture.shot, cell(i, 7));
        const DVec3 expected = response(normalize(DVec3{0, 0, 2} - point), {sin(0.3), 0, cos(0.3)}) * lux;
        EXPECT_TRUE(shows(picture, point, expected, 3));
    }
}

TEST(Highlight, MetalIsGgxInItsOwnColour) {
    const DVec3 gold = {1, 0.77, 0.34};
    expect_highlight(pbr(gold, 1, 0.35), 0.15, [&](DVec3 v, DVec3 l) {
        return each(gold, [&](f64 f0) { return schlick(f0, v, l) * microfacet(v, l, 0.1225, 0.1225); });
    });
}

TEST(Highlight, DielectricFollowsIorAndSpecular) {
    auto reflects = [](DVec3 f0, f64 weight) {
        return [=](DVec3 v, DVec3 l) {
            return each(f0, [&](f64 c) { return weight * schlick(c, v, l) * microfacet(v, l, 0.16, 0.16); });
        };
    };
    expect_highlight(pbr({}, 0, 0.4), 6, reflects(grey(0.04), 1));
    expect_highlight(pbr({}, 0, 0.4, R"("KHR_materials_ior": {"ior": 2})"), 2, reflects(grey(1.0 / 9), 1));
    expect_highlight(
        pbr({}, 0, 0.4, R"("KHR_materials_specular": {"specularFactor": 0.5, "specularColorFactor": [2, 1, 0.25]})"), 6,
        reflects({0.08, 0.04, 0.01}, 0.5));
}

TEST(Highlight, SpecularGlossinessGivesItsOwnF0) {
    expect_highlight(
        R"("extensions": {"KHR_materials_pbrSpecularGlossiness":
                        {"diffuseFactor": [0, 0, 0, 1], "specularFactor": [0.6, 0.3, 0.1], "glossinessFactor": 0.65}})",
        0.25, [](DVec3 v, DVec3 l) {
            return each({0.6, 0.3, 0.1}, [&](f64 f0) { return schlick(f0, v, l) * microfacet(v, l, 0.1225, 0.1225); });
        });
}

TEST(Highlight, ClearcoatHasItsOwnRoughness) {
    expect_highlight(pbr({}, 0, 1, R"("KHR_materials_specular": {"specularFactor": 0},
                         "KHR_materials_clearcoat": {"clearcoatFactor": 0.5, "clearcoatRoughnessFactor": 0.4})"),
                     12,
                     [](DVec3 v, DVec3 l) { return grey(0.5 * schlick(0.04, v, l) * microfacet(v, l, 0.16, 0.16)); });
}

TEST(Highlight, AnisotropyStretchesAlongItsDirection) {
    const f64 across = 0.16, along = across + (1 - across) * 0.4 * 0.4, turn = 0.6;
    auto turned = [&](DVec3 w) {
        return DVec3{w.x * cos(turn) + w.y * sin(turn), w.y * cos(turn) - w.x * sin(turn), w.z};
    };
    expect_highlight(pbr(grey(0.25), 1, 0.4,
                         R"("KHR_materials_anisotropy": {"anisotropyStrength": 0.4, "anisotropyRotation": 0.6})"),
                     1.5, [&](DVec3 v, DVec3 l) {
                         return grey(schlick(0.25, v, l) * microfacet(turned(v), turned(l), along, across));
                     });
}

// Airy's sum for a film in air on a dielectric, seen head-on, over the eye's response (Wyman, Sloan and Shirley 2013).
DVec3 film_reflectance(f64 film_ior, f64 base_ior, f64 nanometres) {
    const f64 top = (1 - film_ior) / (1 + film_ior), bottom = (film_ior - base_ior) / (film_ior + base_ior);
    DVec3 sum = {}, white = {};
    for (f64 wave = 380; wave < 780; wave += 2) {
        auto bell = [&](f64 center, f64 left, f64 right) {
            return exp(-0.5 * pow((wave - center) / (wave < center ? left : right), 2));
        };
        const DVec3 xyz = {1.056 * bell(599.8, 37.9, 31) + 0.362 * bell(442, 16, 26.7) -
                               0.065 * bell(501.1, 20.4, 26.2),
                           0.821 * bell(568.8, 46.9, 40.5) + 0.286 * bell(530.9, 16.3, 31.1),
                           1.217 * bell(437, 11.8, 36) + 0.681 * bell(459, 26, 13.8)};
        const DVec3 rgb = {dot(xyz, {3.2406, -1.5372, -0.4986}), dot(xyz, {-0.9689, 1.8758, 0.0415}),
                           dot(xyz, {0.0557, -0.204, 1.057})};
        const f64 beat = 2 * top * bottom * cos(4 * M_PI * film_ior * nanometres / wave);
        sum = sum + rgb * ((top * top + bottom * bottom + beat) / (1 + pow(top * bottom, 2) + beat));
        white = white + rgb;
    }
    return {sum.x / white.x, sum.y / white.y, sum.z / white.z};
}

TEST(Highlight, IridescenceHasTheColoursOfAThinFilm) {
    Shot shot;
    shot.environment = "white";
    shot.desc.background = VT_BACKGROUND_ENVIRONMENT;
    for (const auto& [ior, nanometres] : {std::pair{2.0, 150.0}, {2.0, 230.0}, {2.0, 330.0}, {1.3, 300.0}}) {
        Sketch sketch;
        sketch.add(card({}, 1), pbr({}, 0, 0,
                                    text(R"("KHR_materials_iridescence": {"iridescenceFactor": 1,
                       "iridescenceIor": %g, "iridescenceThicknessMaximum": %g})",
                                         ior, nanometres)));
        const DVec3 expected = film_reflectance(ior, 1.5, nanometres), color = draw(sketch, shot).linear(DVec3{});
        // The extension's model stands a few Gaussians in for the eye.
        EXPECT_LT(length(color - expected), 0.15 * length(expected)) << json(color) << " is not " << json(expected);
    }
}

// With no specular anti-aliasing, a highlight narrower than a pixel comes and goes as the view slides.
TEST(Highlight, OfASmallBallDoesNotSparkle) {
    Sketch sketch;
    sketch.add(sphere({}, 0.2), pbr(WHITE, 1, 0.05));
    sketch.add_light(R"("type": "directional", "intensity": 0.004)");
    Exhibit exhibit(sketch);
    // A mirror ball sends a quarter of its radius squared into each steradian.
    const f64 expected = 0.004 * pow(0.2 * 32, 2) / 4;
    for (const f64 slide : {0.0, 0.2, 0.35, 0.5}) {
        const DVec3 target = {slide / 32, slide / 32, 0};
        const Picture picture = exhibit.draw(unshadowed().orthographic(target + UP * 10, target, 1));
        f64 sum = 0;
        picture.each_pixel([&](u32 x, u32 y) { sum += picture.linear(x, y).x; });
        EXPECT_GT(sum, expected / 2) << slide;
        EXPECT_LT(sum, expected * 2) << slide;
    }
}

TEST(Highlight, SpreadsOverBumpsTooFineToSee) {
    // Normals that are spread as those of GGX with a roughness of a half.
    constexpr f64 ALPHA = 0.25;
    std::vector<u8> rgba;
    for (u32 i = 0; i < 256; i++) {
        const f64 share = (i + 0.5) / 256, slope = ALPHA * sqrt(share / (1 - share)), turn = i * 2.399963;
        const DVec3 bytes = (normalize(DVec3{slope * cos(turn), slope * sin(turn), 1}) + WHITE) * 127.5;
        rgba.insert(rgba.end(), {u8(lround(bytes.x)), u8(lround(bytes.y)), u8(lround(bytes.z)), 255});
    }
    Sketch sketch;
    sketch.add_texture(16, 16, rgba);
    Shape shape = card({}, 1);
    for (f32& uv : shape.uvs) uv *= 200;
    sketch.add(shape, pbr(WHITE, 1, 0.05, "", R"("normalTexture": {"index": 0})"));
    sketch.add_light(R"("type": "directional", "intensity": 0.5)", turned_about_y(0.4));
    const f64 expected = 0.5 * microfacet(UP, {sin(0.4), 0, cos(0.4)}, ALPHA, ALPHA);
    EXPECT_NEAR(draw(sketch, unshadowed()).linear(DVec3{}).x, expected, 0.6 * expected);
}

TEST(Highlight, StaysSharpUnderAFlatMapWithShortNormals) {
    auto highlight = [](u8 blue) {
        Sketch sketch;
        sketch.add_texture(2, 1, {128, 128, blue, 255, 128, 128, blue, 255});
        Shape shape = card({}, 1);
        for (f32& uv : shape.uvs) uv *= 200;
        sketch.add(shape, pbr(WHITE, 1, 0.2, "", R"("normalTexture": {"index": 0})"));
        sketch.add_light(R"("type": "directional", "intensity": 0.01)", turned_about_y(0));
        return draw(sketch, unshadowed()).linear(DVec3{}).x;
    };
    const f64 expected = 0.01 * microfacet(UP, UP, 0.04, 0.04);
    EXPECT_NEAR(highlight(255), expected, 0.1 * expected);
    EXPECT_NEAR(highlight(251), expected, 0.1 * expected);
}

TEST(Lights, SunStandsInOnlyWhenNothingElseIsGiven) {
    Sketch sketch;
    sketch.add(card({}, 1), matte(WHITE));
    Shot shot = unshadowed().sun({0, 3, 4});
    EXPECT_TRUE(shows(draw(sketch, shot), {}, grey(2 * 0.8 / M_PI)));
    shot.desc.sun = VT_SUN_AUTO;
    EXPECT_TRUE(shows(draw(sketch, shot), {}, {}));
}

TEST(Lights, PointLightsWorkAtAnyScale) {
    for (const f64 scale : {1e-6, 1e7}) {
        Sketch sketch;
        sketch.add(card({}, scale), matte(WHITE));
        sketch.add_light(text(R"("type": "point", "intensity": %g)", 8 * scale * scale),
                         R"("translation": )" + json(UP * (2 * scale)));
        EXPECT_TRUE(shows(draw(sketch, unshadowed().orthographic(UP * (5 * scale), {}, scale)), {}, grey(2 / M_PI)));
    }
}

TEST(Lights, DiffuseTransmissionPassesLightFromBehind) {
    const std::string leaf = pbr({0.2, 0.8, 0.2}, 0, 1, R"("KHR_materials_specular": {"specularFactor": 0},
        "KHR_materials_diffuse_transmission": {"diffuseTransmissionFactor": 0.25, "diffuseTransmissionColorFactor": [1, 0.5, 0]})");
    for (const f64 angle : {0.0, M_PI}) {
        Sketch sketch;
        sketch.add(card({}, 1), leaf);
        sketch.add_light(R"("type": "directional", "intensity": 3.14159265)", turned_about_y(angle));
        EXPECT_TRUE(shows(draw(sketch), {}, angle == 0 ? DVec3{0.2, 0.8, 0.2} * 0.75 : DVec3{1, 0.5, 0} * 0.25));
    }
}

TEST(Lights, UnlitIgnoresThemAndItsEmission) {
    Sketch sketch;
    sketch.add(card({}, 1), unlit({0.1, 0.4, 0.7}, 1, R"("emissiveFactor": [1, 1, 1])"));
    sketch.add_light(R"("type": "directional", "intensity": 3)");
    EXPECT_TRUE(shows(draw(sketch, unshadowed()), {}, {0.1, 0.4, 0.7}));
}

// ---- The white furnace

// Spheres of six roughnesses, one to a picture so that none hides the environment from another. An @ in the extensions
// stands for the roughness.
void expect_white_in_furnace(f64 metallic, const std::string& extensions, bool may_be_tinted = false) {
    Shot shot;
    shot.width = shot.height = 48;
    shot.environment = "white";
    shot.desc.exposure = -0.25f;
    shot.desc.background = VT_BACKGROUND_ENVIRONMENT;
    for (const f64 roughness : {0.0, 0.15, 0.35, 0.6, 0.8, 1.0}) {
        std::string filled = extensions;
        if (const usize at = filled.find('@'); at != std::string::npos) filled.replace(at, 1, text("%g", roughness));
        Sketch sketch;
        sketch.add(sphere({}, 0.95), pbr(WHITE, metallic, roughness, filled));
        const Picture picture = draw(sketch, shot);
        f64 low = 1, high = 1;
        picture.each_pixel([&](u32 x, u32 y) {
            const DVec3 color = picture.linear(x, y) * exp2(0.25);
            low = std::min(low, may_be_tinted ? std::max({color.x, color.y, color.z})
                                              : std::min({color.x, color.y, color.z}));
            high = std::max({high, color.x, color.y, color.z});
        });
        EXPECT_GE(low, 0.98) << "roughness " << roughness;
        EXPECT_LE(high, 1.02) << "roughness " << roughness;
    }
}

TEST(Furnace, Metal) { expect_white_in_furnace(1, ""); }
TEST(Furnace, HalfMetal) { expect_white_in_furnace(0.5, ""); }
TEST(Furnace, Dielectric) {
    expect_white_in_furnace(0, "");
    expect_white_in_furnace(0, R"("KHR_materials_ior": {"ior": 2.4})");
}
TEST(Furnace, Clearcoat) {
    expect_white_in_furnace(0, R"("KHR_materials_clearcoat": {"clearcoatFactor": 1, "clearcoatRoughnessFactor": @})");
}
TEST(Furnace, Sheen) {
    expect_white_in_furnace(0, R"("KHR_materials_sheen": {"sheenColorFactor": [1, 1, 1], "sheenRoughnessFactor": @})");
}
TEST(Furnace, Anisotropy) { expect_white_in_furnace(1, R"("KHR_materials_anisotropy": {"anisotropyStrength": 0.9})"); }
// The extension dims the base by the film's strongest channel, so only that one is whole.
TEST(Furnace, IridescentDielectric) {
    expect_white_in_furnace(0, R"("KHR_materials_iridescence": {"iridescenceFactor": 1})", true);
}
TEST(Furnace, DiffuseTransmission) {
    expect_white_in_furnace(0, R"("KHR_materials_diffuse_transmission": {"diffuseTransmissionFactor": 0.5})");
}
TEST(Furnace, ThinGlass) { expect_white_in_furnace(0, R"("KHR_materials_transmission": {"transmissionFactor": 1})"); }
TEST(Furnace, SolidGlass) {
    expect_white_in_furnace(0, R"("KHR_materials_transmission": {"transmissionFactor": 1},
                                  "KHR_materials_volume": {"thicknessFactor": 1.9})");
}

// ---- Environments

// Radiance that is linear in the direction, so that every lobe's integral has a closed form.
DVec3 sky(DVec3 direction) { return grey(0.5) + direction * 0.4; }

// Writes the sky with u = 0.5 + atan2(z, x) / 2 pi, as flat RGBE.
std::string sky_file() {
    static const TempDir dir;
    if (dir.exists("sky.hdr")) return dir.path("sky.hdr");
    constexpr u32 WIDTH = 128, HEIGHT = 64;
    std::string file = text("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %u +X %u\n", HEIGHT, WIDTH);
    for (u32 i = 0; i < WIDTH * HEIGHT; i++) {
        const f64 around = ((i % WIDTH + 0.5) / WIDTH - 0.5) * 2 * M_PI,
                  down = (floor(f64(i) / WIDTH) + 0.5) / HEIGHT * M_PI;
        const DVec3 bytes = sky({sin(down) * cos(around), cos(down), sin(down) * sin(around)}) * 256;
        file += {char(lround(bytes.x)), char(lround(bytes.y)), char(lround(bytes.z)), char(128)};
    }
    return dir.write("sky.hdr", file);
}

// The direction that lay where `d` now lies, before the environment turned about +Y by the right-hand rule.
DVec3 before_turn(DVec3 d, f64 degrees) {
    const f64 c = cos(degrees * M_PI / 180), s = sin(degrees * M_PI / 180);
    return {c * d.x - s * d.z, d.y, s * d.x + c * d.z};
}

TEST(Environment, BackgroundMirrorAndMatteAgreeOnWhereItLies) {
    Sketch mirror, chalk;
    mirror.add(sphere({}, 1, 48), pbr(WHITE, 1, 0));
    chalk.add(sphere({}, 1, 48), matte(WHITE));
    for (const f32 degrees : {0.0f, 70.0f}) {
        Shot shot;
        shot.perspective({2, 1, 3}, {}, 50);
        shot.environment = sky_file();
        shot.desc.environment_rotation = degrees;
        shot.desc.background = VT_BACKGROUND_ENVIRONMENT;
        const Picture mirrored = draw(mirror, shot), chalked = draw(chalk, shot);
        for (u32 i = 0; i < 64; i++) {
            const auto [origin, direction] = shot.line_through(i % 8 * 8 + 4.5, floor(i / 8.0) * 8 + 4.5);
            const DVec3 nearest = origin - direction * dot(origin, direction);
            if (length(nearest) > 1.1) {
                EXPECT_TRUE(shows(mirrored, nearest, sky(before_turn(direction, degrees)), 2));
            }
            if (length(nearest) > 0.85) continue;
            const DVec3 normal = nearest - direction * sqrt(1 - dot(nearest, nearest));
            const DVec3 reflected = direction - normal * (2 * dot(normal, direction));
            EXPECT_TRUE(shows(mirrored, normal, sky(before_turn(reflected, degrees)), 3));
            EXPECT_TRUE(shows(chalked, normal, sky(before_turn(normal, degrees) * (2.0 / 3)), 2));
        }
    }
}

// A white metal reflects all the light, so it shows the sky's mean under its lobe.
TEST(Environment, RoughMetalMatchesTheIntegralOfItsLobe) {
    for (const f64 roughness : {0.3, 0.6, 1.0}) {
        Sketch sketch;
        sketch.add(card({}, 1), pbr(WHITE, 1, roughness));
        Exhibit exhibit(sketch);
        for (const f64 angle : {0.0, 0.8, 1.3}) {
            const DVec3 view = {sin(angle), 0, cos(angle)};
            DVec3 sum = {};
            f64 total = 0;
            for (u32 i = 0; i < 300 * 300; i++) {
                const f64 z = (floor(i / 300.0) + 0.5) / 300, around = (i % 300 + 0.5) / 300 * 2 * M_PI;
                const DVec3 light = DVec3{cos(around), sin(around), 0} * sqrt(1 - z * z) + UP * z;
                const f64 weight = microfacet(view, light, roughness * roughness, roughness * roughness);
                sum = sum + sky(light) * weight;
                total += weight;
            }
            Shot shot;
            shot.environment = sky_file();
            EXPECT_TRUE(shows(exhibit.draw(shot.orthographic(view * 10, {}, 1)), {}, sum * (1 / total), 3))
                << "roughness " << roughness << " at " << angle;
        }
    }
}

TEST(Environment, OcclusionTextureDimsItButNotTheLights) {
    Sketch sketch;
    sketch.add_texture(1, 1, {51, 255, 255, 255});
    sketch.add(card({}, 1), matte(grey(0.1), R"("occlusionTexture": {"index": 0, "strength": 0.5})"));
    sketch.add_light(R"("type": "directional", "intensity": 3.14159265)");
    Shot shot = unshadowed();
    shot.environment = "white";
    EXPECT_TRUE(shows(draw(sketch, shot), {}, grey(0.1 * (1 + 0.6)), 2)); // a dark surface bounces next to nothing
}

} // namespace
} // namespace vt
