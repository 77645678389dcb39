// The grid, the wireframe and the outline lie where the geometry says.
#include "support/drawing.h"

namespace vt {
namespace {

bool is_orange(const u8* pixel) {
    return pixel[3] > 200 && pixel[0] > 240 && abs(pixel[1] - 155) < 25 && pixel[2] < 90;
}

TEST(Overlays, TheOutlineGoesRoundASubtreeEvenBehindAWall) {
    Sketch sketch;
    const u32 child = sketch.add(card({-0.5, 0, 0}, 0.25), unlit(grey(1), 0.2, R"("alphaMode": "BLEND")"));
    const u32 parent = sketch.add_node(text(R"("children": [%u])", child));
    const u32 other = sketch.add(card({0.5, 0, 0}, 0.25), unlit(grey(1)));
    sketch.add(card({0, 0, 1}, 2), unlit({0, 0, 1}));
    Exhibit exhibit(sketch);
    Shot shot;
    for (const auto& [node, left] : {std::pair(parent, 8), std::pair(other, 40)}) {
        shot.desc.outline = VT_PICK(node);
        const Picture picture = exhibit.draw(shot);
        picture.each_pixel([&, left = left](u32 x, u32 y) {
            const i32 across = std::max(left - i32(x), i32(x) - (left + 15)), down = std::max(24 - i32(y), i32(y) - 39);
            const i32 outside = std::max(across, down);
            if (outside <= 0 || outside > 2) {
                ASSERT_EQ(picture.pixel(x, y)[0], 0) << x << ", " << y;
            } else if (std::min(across, down) < 0) {
                ASSERT_TRUE(is_orange(picture.pixel(x, y))) << x << ", " << y;
            }
        });
    }
    shot.desc.outline = VT_PICK(4);
    EXPECT_ANY_THROW(exhibit.draw(shot));
}

TEST(Overlays, TheWireframeFollowsTheNearestEdges) {
    Sketch sketch;
    Shape triangle = {.positions = {-0.8f, -0.51953125f, 0, 0.8f, -0.51953125f, 0, 0, 0.9f, 0}, .indices = {0, 1, 2}};
    sketch.add(triangle, unlit(grey(1)));
    sketch.add(card({0, 0, -1}, 0.1), unlit(grey(1)));
    sketch.add(quad({0, 1, -2}, {9, 0, 0}, {0, 3, 0}), unlit(grey(1)));
    Shot shot;
    shot.desc.overlays = VT_OVERLAY_WIREFRAME;
    const Picture picture = draw(sketch, shot);
    EXPECT_NEAR(picture.linear(40, 48).x, 1 - 0.85 * 0.875 * 0.995, 0.01); // an eighth of a pixel from the edge
    for (const DVec3 inside : {DVec3{0, -0.3, 0}, DVec3{0.1, 0, 0}, DVec3{0, 0.1, 0}})
        EXPECT_TRUE(shows(picture, inside, grey(1)));

    // The diagonal of a square runs through the centres of pixels.
    Sketch square;
    square.add(card({}, 0.75), unlit(grey(1)));
    const Picture diagonal = draw(square, shot);
    const f64 rising = diagonal.linear(40, 23).x, falling = diagonal.linear(40, 40).x;
    EXPECT_NEAR(std::min(rising, falling), 0.154, 0.01);
    EXPECT_NEAR(std::max(rising, falling), 1, 0.01);
}

TEST(Overlays, TheGridHasItsLinesAtRoundNumbersAndStaysBehindTheModel) {
    for (const f64 x : {0.0, 5e6}) {
        Sketch sketch;
        sketch.add(box({}, grey(0.7)), unlit({0, 1, 0}), "\"translation\": " + json({x + 0.2, 0.7, 0.1}));
        Shot shot;
        shot.width = shot.height = 201;
        shot.orthographic({x, 10, 0}, {x, 0, 0}, 2.01).camera.up[2] = -1;
        shot.camera.up[1] = 0;
        shot.desc.overlays = VT_OVERLAY_GRID;
        const Picture picture = draw(sketch, shot);
        EXPECT_GT(picture.alpha({x + 1, 0, 1.35}), 50u);
        EXPECT_GT(picture.alpha({x + 1.35, 0, -1}), 50u);
        EXPECT_EQ(picture.alpha({x + 1.05, 0, 1.35}), 0u);
        EXPECT_TRUE(shows(picture, {x, 0, 0}, {0, 1, 0}));
        const DVec3 on_x_axis = picture.linear({x + 1.35, 0, 0}), on_z_axis = picture.linear({x, 0, 1.35});
        EXPECT_GT(on_x_axis.x, 3 * on_x_axis.z);
        EXPECT_EQ(on_z_axis.z > 3 * on_z_axis.x, x == 0);
    }
}

TEST(Overlays, ShowAtOnceWhileRaysAreTraced) {
    Sketch sketch;
    sketch.add(card({}, 0.5), matte(grey(1)));
    Exhibit exhibit(sketch);
    Shot shot;
    shot.environment = "white";
    shot.desc.quality = VT_QUALITY_PROGRESSIVE;
    exhibit.draw(shot);
    EXPECT_EQ(exhibit.draw(shot).pixel(15, 32)[3], 0);
    shot.desc.outline = VT_PICK(0);
    EXPECT_TRUE(is_orange(exhibit.draw(shot).pixel(15, 32)));
    while (!vt_target_converged(shared_context(), exhibit.target))
        EXPECT_TRUE(is_orange(exhibit.draw(shot).pixel(15, 32)));
    shot.desc.outline = 0;
    EXPECT_EQ(exhibit.draw(shot).pixel(15, 32)[3], 0);
    EXPECT_TRUE(vt_target_converged(shared_context(), exhibit.target));
}

} // namespace
} // namespace vt
