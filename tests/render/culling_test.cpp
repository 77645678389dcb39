// Each kind of culling must save work, and must not change one byte of the picture.
#include "support/drawing.h"

#include <cmath>
#include <random>

namespace vt {
namespace {

constexpr u32 ALL_CULLING = VT_OPTIMIZE_FRUSTUM_CULLING | VT_OPTIMIZE_CLUSTER_CULLING | VT_OPTIMIZE_OCCLUSION_CULLING;

// Balls on a floor, some stretched or mirrored, with a wall across the middle.
struct Yard {
    static constexpr u32 SIDE = 12;
    Sketch sketch;
    u64 triangles = 2 + 12;

    Yard() {
        sketch.add(tile({}, 14), matte(grey(0.6)));
        sketch.add(box({0, 2, 0}, {9, 2, 0.1}), matte({0.8, 0.4, 0.3}));
        const Shape ball = sphere({}, 0.6, 20);
        const u32 mesh = sketch.add_mesh(ball, sketch.add_material(pbr({0.3, 0.5, 0.9}, 0, 0.4)));
        std::mt19937 random(1);
        std::uniform_real_distribution<f64> unit(0, 1);
        for (u32 i = 0; i < SIDE * SIDE; i++) {
            const u32 row = i / SIDE;
            const f64 half_turn = 3 * unit(random);
            sketch.add_node(text("\"mesh\": %u, \"translation\": %s, \"scale\": %s, \"rotation\": [0, %.9f, 0, %.9f]",
                                 mesh, json({2.0 * (i % SIDE) - 11, 0.7, 2.0 * row - 11}).c_str(),
                                 json({i % 5 ? 1.0 : -1.3, 0.4 + unit(random), 0.5 + unit(random)}).c_str(),
                                 sin(half_turn), cos(half_turn)));
            triangles += ball.indices.size() / 3;
        }
    }
};

Shot lit_shot(DVec3 eye, DVec3 target, u32 disabled) {
    Shot shot;
    shot.width = 100;
    shot.height = 70;
    shot.perspective(eye, target, 60).sun({1, 2, 0.5}).desc.disabled = disabled;
    return shot;
}

TEST(Culling, NoViewOfAWalkChanges) {
    const Yard yard;
    Exhibit culled(yard.sketch), whole(yard.sketch);
    const DVec3 walk[][2] = {{{0, 1, 6}, {0, 1, 0}},   {{0.5, 1.2, 6}, {0, 1, 0}}, {{8, 1.5, 3}, {0, 1, -9}},
                             {{0, 6, 5}, {0, 0, -9}},  {{0, 1, -4}, {0, 1, 0}},    {{-1, 0.7, 1}, {9, 0.7, 2}},
                             {{20, 14, 20}, {0, 0, 0}}};
    for (const auto& [eye, target] : walk) {
        const Picture expected = whole.draw(lit_shot(eye, target, ALL_CULLING));
        EXPECT_EQ(whole.stats().triangles_drawn, yard.triangles);
        EXPECT_TRUE(alike(culled.draw(lit_shot(eye, target, 0)), expected)) << json(eye);
    }
    Shot flat = lit_shot({}, {1, 0, 0}, ALL_CULLING).orthographic({3, 4, 9}, {0, 1, 0}, 3);
    const Picture expected = whole.draw(flat);
    flat.desc.disabled = 0;
    EXPECT_TRUE(alike(culled.draw(flat), expected));
}

TEST(Culling, EachKindSavesTriangles) {
    const Yard yard;
    Exhibit exhibit(yard.sketch);
    auto drawn_with = [&](u32 enabled) {
        Shot shot = lit_shot({0, 1, 6}, {0, 1, 0}, ALL_CULLING & ~enabled);
        shot.desc.raster = VT_RASTER_COMPUTE;
        shot.desc.no_shadows = true;
        exhibit.draw(shot);
        exhibit.draw(shot);
        return f64(exhibit.stats().triangles_drawn) / f64(yard.triangles);
    };
    EXPECT_EQ(drawn_with(0), 1);
    const f64 in_view = drawn_with(VT_OPTIMIZE_FRUSTUM_CULLING);
    EXPECT_LT(in_view, 0.7); // a quarter of the balls are behind the eye, and more to its sides
    EXPECT_LT(drawn_with(VT_OPTIMIZE_FRUSTUM_CULLING | VT_OPTIMIZE_CLUSTER_CULLING), in_view);
    EXPECT_LT(drawn_with(VT_OPTIMIZE_FRUSTUM_CULLING | VT_OPTIMIZE_OCCLUSION_CULLING), 0.2); // half are behind the wall
}

TEST(Culling, WhatAMovingWallUncoversShowsAtOnce) {
    Yard yard;
    yard.sketch.add_animation("\"node\": 1, \"path\": \"translation\"", {0, 1}, "VEC3", {0, 0, 0, 0, -5, 0});
    Exhibit culled(yard.sketch), whole(yard.sketch);
    for (const f64 time : {0.0, 0.0, 0.0, 0.6, 1.0, 0.0}) {
        EXPECT_TRUE(alike(culled.animate(0, time).draw(lit_shot({0, 1.5, 6}, {0, 1, 0}, 0)),
                          whole.animate(0, time).draw(lit_shot({0, 1.5, 6}, {0, 1, 0}, ALL_CULLING))))
            << time;
    }
}

TEST(Culling, AMeshIsSeenWhereItsMorphTakesIt) {
    Sketch sketch;
    Shape shape = card({50, 0, 0}, 0.5);
    shape.more = text("\"targets\": [{\"POSITION\": %u}]",
                      sketch.builder.add_accessor<f32>("VEC3", {-50, 0, 0, -50, 0, 0, -50, 0, 0, -50, 0, 0}));
    sketch.add(shape, unlit({1, 1, 1}));
    sketch.add_animation("\"node\": 0, \"path\": \"weights\"", {0, 1}, "SCALAR", {0, 1});
    Exhibit exhibit(sketch);
    EXPECT_EQ(exhibit.animate(0, 1).draw().covered_pixels(), 32 * 32);
    EXPECT_EQ(exhibit.animate(0, 0).draw().covered_pixels(), 0);
    EXPECT_EQ(exhibit.stats().triangles_drawn, 0u);
}

TEST(Culling, ShadowMapsAreKeptUntilSomethingMoves) {
    Sketch sketch;
    sketch.add(tile({}, 1), matte(grey(0.8)));
    sketch.add(box({0, 0.4, 0}, {0.2, 0.2, 0.2}), matte(grey(0.5)));
    sketch.add_animation("\"node\": 1, \"path\": \"translation\"", {0, 1}, "VEC3", {0, 0, 0, 0.5, 0, 0});
    Exhibit kept(sketch), redrawn(sketch);
    const struct {
        f64 eye_x, time;
        u64 casters;
    } frames[] = {{0, 0, 14}, {1, 0, 0}, {1, 1, 14}, {2, 1, 0}};
    for (const auto& [eye_x, time, casters] : frames) {
        const Picture expected = redrawn.animate(0, time).draw(lit_shot({eye_x, 2, 3}, {}, VT_OPTIMIZE_SHADOW_REUSE));
        EXPECT_EQ(redrawn.stats().shadow_triangles_drawn, 14u);
        EXPECT_TRUE(alike(kept.animate(0, time).draw(lit_shot({eye_x, 2, 3}, {}, 0)), expected));
        EXPECT_EQ(kept.stats().shadow_triangles_drawn, casters);
    }
}

TEST(Culling, LightsAreLeftOutOnlyWhereTheyGiveNothing) {
    Sketch sketch;
    sketch.add(tile({}, 4), matte(grey(0.8)));
    sketch.add(sphere({0, 1, 0}, 1), pbr(grey(0.8), 0, 0.5));
    sketch.add(card({0, 1, 2}, 1), pbr(grey(0.8), 0, 0.5, "", "\"alphaMode\": \"BLEND\""));
    std::mt19937 random(2);
    std::uniform_real_distribution<f64> unit(-1, 1);
    for (u32 i = 0; i < 150; i++) {
        const std::string range = i % 25 == 1 ? "" : text(", \"range\": %f", 1.5 + unit(random));
        const std::string type =
            i % 2 ? text("\"type\": \"spot\", \"spot\": {\"outerConeAngle\": %f}", 0.85 + 0.7 * unit(random))
                  : "\"type\": \"point\"";
        const DVec3 axis = normalize(DVec3{unit(random), unit(random), unit(random)});
        const f64 angle = 2 * unit(random);
        sketch.add_light(type + range + ", \"intensity\": 0.5",
                         text("\"translation\": %s, \"rotation\": [%.9f, %.9f, %.9f, %.9f]",
                              json({5 * unit(random), 1 + unit(random), 5 * unit(random)}).c_str(), axis.x * sin(angle),
                              axis.y * sin(angle), axis.z * sin(angle), cos(angle)));
    }
    Exhibit exhibit(sketch);
    Shot shot = lit_shot({0, 6, 7}, {}, VT_OPTIMIZE_LIGHT_CULLING);
    shot.desc.sun = VT_SUN_OFF;
    shot.desc.exposure = 2;
    const Picture expected = exhibit.draw(shot);
    u32 lit = 0;
    expected.each_pixel([&](u32 x, u32 y) { lit += expected.pixel(x, y)[0] > 40; });
    EXPECT_GT(lit, 1000u);
    shot.desc.disabled = 0;
    EXPECT_TRUE(alike(exhibit.draw(shot), expected));
}

} // namespace
} // namespace vt
