// The cooker's order of triangles does not show.
#include "support/drawing.h"

#include <random>

namespace vt {
namespace {

Shape shuffled(Shape shape) {
    std::mt19937 engine(1);
    for (usize left = shape.indices.size() / 3; left > 1; left--)
        std::swap_ranges(&shape.indices[3 * left - 3], &shape.indices[3 * left - 1] + 1,
                         &shape.indices[3 * (engine() % (left - 1))]);
    return shape;
}

TEST(TriangleOrder, LeavesThePictureAsItIs) {
    Sketch sketch;
    Shape veils = sphere({0.5, 0, 0.6}, 0.4).tinted({1, 0, 0}, 0.5);
    veils.append(sphere({0.5, 0, 0.6}, 0.3).tinted({0, 0, 1}, 0.5));
    sketch.add(shuffled(sphere({-0.3, 0, 0}, 0.6, 32)), pbr({0.8, 0.6, 0.3}, 0, 0.5));
    sketch.add(shuffled(veils), unlit({1, 1, 1}, 1, R"("alphaMode": "BLEND")"));
    sketch.add(tile({0, -0.7, 0}, 2), matte(grey(0.8)));
    Shot shot;
    shot.perspective({0.3, 1, 3}, {}).sun({1, 2, 1});
    Exhibit ordered(sketch), given(sketch, 0, VT_OPTIMIZE_TRIANGLE_ORDER);
    for (const vt_shading shading : {VT_SHADING_COMPUTE, VT_SHADING_FORWARD}) {
        shot.desc.shading = shading;
        const Picture picture = ordered.draw(shot);
        EXPECT_GT(picture.linear({-0.3, 0.3, 0.5}).x, 0.1);
        EXPECT_TRUE(alike(picture, given.draw(shot), 1));
    }
}

} // namespace
} // namespace vt
