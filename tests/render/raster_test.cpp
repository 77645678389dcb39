// The rules of rasterisation, against coverage that is worked out here in doubles.
#include "support/drawing.h"

#include <cmath>
#include <random>

namespace vt {
namespace {

const std::string WHITE = unlit({1, 1, 1}, 1, "\"doubleSided\": true");

struct Sample {
    f64 x, y;
};
constexpr Sample STANDARD_SAMPLES[] = {{0.375, 0.125}, {0.875, 0.375}, {0.125, 0.625}, {0.625, 0.875}};

Shape triangle(DVec3 a, DVec3 b, DVec3 c) {
    Shape shape;
    for (const DVec3& p : {a, b, c}) shape.positions.insert(shape.positions.end(), {f32(p.x), f32(p.y), f32(p.z)});
    shape.indices = {0, 1, 2};
    return shape;
}

bool hits(const SightLine& line, const DVec3 (&corners)[3], f64 near_depth, DVec3 forward) {
    const DVec3 normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
    const f64 distance = dot(corners[0] - line.origin, normal) / dot(line.direction, normal);
    const DVec3 point = line.origin + line.direction * distance;
    for (u32 i = 0; i < 3; i++) {
        if (dot(cross(corners[(i + 1) % 3] - corners[i], point - corners[i]), normal) < 0) return false;
    }
    return distance * dot(line.direction, forward) >= near_depth;
}

// The number of samples in which the picture and the geometry disagree.
f64 wrong_samples(const Picture& picture, const DVec3 (&corners)[3]) {
    const Shot& shot = picture.shot;
    const DVec3 forward = shot.line_through(shot.width / 2.0, shot.height / 2.0).direction;
    f64 wrong = 0;
    picture.each_pixel([&](u32 x, u32 y) {
        f64 covered = 0;
        for (u32 i = 0; i < shot.samples; i++) {
            const Sample at = shot.samples == 1 ? Sample{0.5, 0.5} : STANDARD_SAMPLES[i];
            covered += hits(shot.line_through(x + at.x, y + at.y), corners, shot.camera.near_clip, forward);
        }
        wrong += fabs(covered - round(picture.pixel(x, y)[3] / 255.0 * shot.samples));
    });
    return wrong;
}

TEST(Raster, TrianglesOfEverySizeCoverTheirSamples) {
    std::mt19937 random(5);
    std::uniform_real_distribution<f64> unit(-1, 1);
    for (const f64 size : {0.03, 0.1, 0.3, 1.0, 5.0, 2000.0}) {
        for (const u32 samples : {1u, 4u, 4u}) {
            DVec3 corners[3];
            for (u32 i = 0; i < 3; i++) {
                const f64 angle = 2.1 * i + 0.8 * unit(random);
                corners[i] = {f32(0.6 + size * cos(angle)), f32(size * sin(angle) - 0.7), f32(unit(random))};
            }
            Shot shot;
            shot.width = 75;
            shot.samples = samples;
            Sketch sketch;
            sketch.add(triangle(corners[0], corners[1], corners[2]), WHITE);
            // Vertices snap to a 256th of a pixel, which moves a few samples across an edge.
            EXPECT_LE(wrong_samples(draw(sketch, shot), corners), 3) << size;
        }
    }
}

TEST(Raster, WhatPassesTheEyeIsCutAtTheNearPlane) {
    const DVec3 corners[3] = {{-0.5, -0.25, -6}, {2, -0.5, 9}, {-1.5, 0.25, 4}};
    Sketch sketch;
    sketch.add(triangle(corners[0], corners[1], corners[2]), WHITE);
    Exhibit exhibit(sketch);
    for (const f64 near_clip : {1e-4, 0.5, 2.0}) {
        Shot shot;
        shot.perspective({0, 0.125, 0}, {0, 0, -1}, 90).camera.near_clip = near_clip;
        const Picture picture = exhibit.draw(shot);
        EXPECT_GT(picture.covered_pixels(), 20);
        EXPECT_LE(wrong_samples(picture, corners), 6) << near_clip;
    }
}

Shape jittered_sheet(u32 cells, f64 reach) {
    std::mt19937 random(cells);
    std::uniform_real_distribution<f64> jitter(-0.2, 0.2);
    Shape sheet;
    for (u32 y = 0; y <= cells; y++) {
        for (u32 x = 0; x <= cells; x++) {
            sheet.positions.insert(sheet.positions.end(), {f32(reach * (2 * (x + jitter(random)) / cells - 1)),
                                                           f32(reach * (2 * (y + jitter(random)) / cells - 1)), 0});
            const u32 corner = y * (cells + 1) + x, above = corner + cells + 1;
            if (x < cells && y < cells)
                sheet.indices.insert(sheet.indices.end(), {corner, corner + 1, above, above, corner + 1, above + 1});
        }
    }
    return sheet;
}

TEST(Raster, MeshesHaveNoCracks) {
    for (const u32 cells : {4u, 30u, 300u}) {
        Sketch sketch;
        sketch.add(jittered_sheet(cells, 6), WHITE);
        Exhibit exhibit(sketch);
        EXPECT_EQ(exhibit.draw().covered_pixels(), 64 * 64) << cells;
        EXPECT_EQ(exhibit.draw(Shot().perspective({0.3, -0.2, 0.01}, {0.3, -0.19, 0}, 50)).covered_pixels(), 64 * 64);
    }
}

// The compute rasteriser lists large triangles, and has room for 131,072 in a picture of this size.
TEST(Raster, MoreLargeTrianglesThanAListHoldsAreAllDrawn) {
    constexpr u32 COLUMNS = 8, LAYERS = 9000;
    Shape slats;
    for (u32 column = 0; column < COLUMNS; column++) {
        for (u32 layer = 0; layer < LAYERS; layer++) {
            const f64 z = -1e-4 * ((layer * 7919 + column * 1000) % LAYERS);
            const DVec3 color = z == 0 ? DVec3{0, 1, 0} : DVec3{1, 0, 0};
            slats.append(
                quad({(2 * column + 1.0) / COLUMNS - 1, 0, z}, {1.0 / COLUMNS, 0, 0}, {0, 0.125, 0}).tinted(color));
        }
    }
    Sketch sketch;
    sketch.add(slats, WHITE);
    const Picture picture = draw(sketch);
    EXPECT_EQ(picture.covered_pixels(), 64 * 8);
    for (u32 y = 28; y < 36; y++)
        for (u32 x = 0; x < 64; x++) EXPECT_EQ(picture.linear(x, y), (DVec3{0, 1, 0})) << x << " " << y;
}

TEST(Raster, BothRasterisersDrawALitSceneAlike) {
    Sketch sketch;
    sketch.add(tile({0, -1, 0}, 3), matte({0.7, 0.7, 0.7}));
    sketch.add(sphere({-0.7, -0.3, 0}, 0.7, 60), pbr({0.9, 0.5, 0.2}, 1, 0.4));
    sketch.add(box({0.9, -0.5, 0}, {0.4, 0.5, 0.4}), matte({0.2, 0.3, 0.9}), "\"scale\": [1, 1, -1]");
    sketch.add(card({0, 0, 1}, 0.5), unlit({1, 0, 0}, 0.5, "\"alphaMode\": \"BLEND\""));
    Exhibit exhibit(sketch);
    Shot shot;
    shot.width = shot.height = 160;
    shot.environment = "studio";
    shot.perspective({1, 2, 6}, {0, -0.4, 0}).sun({1, 2, 1}).desc.raster = VT_RASTER_HARDWARE;
    const Picture by_hardware = exhibit.draw(shot);
    EXPECT_EQ(exhibit.stats().raster, VT_RASTER_HARDWARE);
    shot.desc.raster = VT_RASTER_COMPUTE;
    EXPECT_TRUE(alike(exhibit.draw(shot), by_hardware, 2, 0.005));
    EXPECT_EQ(exhibit.stats().raster, VT_RASTER_COMPUTE);
}

} // namespace
} // namespace vt
