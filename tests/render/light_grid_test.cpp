#include "render/light_grid.h"

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

namespace vt {
namespace {

// One slab to a unit of length.
struct LightGrids : testing::Test {
    Arena arena = {};
    std::vector<PunctualLight> lights;

    ~LightGrids() override { arena_release(&arena); }

    // The first and last slab that hold a light, which must hold it all the way between.
    std::pair<u32, u32> slabs(u32 light, u32 axis) {
        LightGrid grid;
        const Slice<u32> masks =
            light_grid_build(&arena, {lights.data(), lights.size()}, {{}, vec3_splat(LIGHT_SLABS)}, &grid);
        u32 first = NONE, last = 0, count = 0;
        for (u32 slab = 0; slab < LIGHT_SLABS; slab++) {
            if (!(masks[(axis * LIGHT_SLABS + slab) * grid.words + light / 32] >> light % 32 & 1)) continue;
            first = std::min(first, slab);
            last = slab;
            count++;
        }
        EXPECT_EQ(count, last + 1 - first);
        return {first, last};
    }
};

TEST_F(LightGrids, APointLightReachesItsRange) {
    lights.assign(40, {.position = {10.5f, 126.5f, -30}, .inverse_range = 0.25f, .cone_offset = 1});
    EXPECT_EQ(slabs(37, 0), std::pair(6u, 14u));
    EXPECT_EQ(slabs(37, 1), std::pair(122u, 127u));
    EXPECT_EQ(slabs(37, 2), std::pair(0u, 0u));
}

TEST_F(LightGrids, LightsWithoutARangeReachEverywhere) {
    lights = {{.position = {10, 10, 10}, .cone_offset = 1}, {.to_light = {0, 1, 0}, .directional = 1}};
    EXPECT_EQ(slabs(0, 1), std::pair(0u, 127u));
    EXPECT_EQ(slabs(1, 2), std::pair(0u, 127u));
}

TEST_F(LightGrids, ASpotLightReachesItsCone) {
    const f32 edge = cosf(PI / 6); // so that 20 units along the cone's side are 10 across
    lights = {{.position = vec3_splat(50.5f),
               .inverse_range = 0.05f,
               .to_light = {0, 1, 0},
               .cone_scale = 10,
               .cone_offset = -10 * edge}};
    EXPECT_EQ(slabs(0, 0), std::pair(40u, 60u));
    EXPECT_EQ(slabs(0, 1), std::pair(30u, 50u));
}

} // namespace
} // namespace vt
