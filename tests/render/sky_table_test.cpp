#include "render/sky_table.h"

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

namespace vt {
namespace {

constexpr u32 SIZE = 8;
constexpr u32 COUNT = 6 * SIZE * SIZE;

// Of the rectangle from a cube face's centre to (x, y).
f64 solid_angle_to(f64 x, f64 y) { return atan2(x * y, sqrt(x * x + y * y + 1)); }

f64 texel_solid_angle(u32 index) {
    const u32 column = index % SIZE, row = index / SIZE % SIZE;
    const f64 step = 2.0 / SIZE, x = column * step - 1, y = row * step - 1;
    return solid_angle_to(x + step, y + step) - solid_angle_to(x, y + step) - solid_angle_to(x + step, y) +
           solid_angle_to(x, y);
}

template <typename Brightness>
void expect_picks_in_proportion(Brightness brightness) {
    std::vector<u16> halves;
    f64 power = 0;
    for (u32 i = 0; i < COUNT; i++) {
        halves.insert(halves.end(), 4, f32_to_half(brightness(i)));
        power += brightness(i) * texel_solid_angle(i);
    }
    Scratch scratch;
    const SkyTable table = sky_table_build(scratch, {SIZE, 1, slice_bytes(Slice<u16>{halves.data(), halves.size()})});
    ASSERT_EQ(table.texels.count, COUNT);
    EXPECT_NEAR(table.mean, power / (4 * M_PI), 0.02 * power / (4 * M_PI));

    std::vector<f64> reached(COUNT);
    for (u32 i = 0; i < COUNT; i++) {
        const f64 keep = std::min(table.texels[i].keep, 1.0f);
        reached[i] += keep / COUNT;
        reached.at(table.texels[i].alias) += (1 - keep) / COUNT;
    }
    for (u32 i = 0; i < COUNT; i++) {
        const f64 expected =
            power > 0 ? brightness(i) * texel_solid_angle(i) / power : texel_solid_angle(i) / (4 * M_PI);
        EXPECT_NEAR(reached[i], expected, 0.02 * expected + 1e-6) << i;
        EXPECT_NEAR(table.texels[i].chance, reached[i], 1e-4 * reached[i] + 1e-6) << i;
    }
}

TEST(SkyTable, PicksTexelsByTheirPower) {
    expect_picks_in_proportion([](u32 i) { return f32(i * 37 % 11); });
}

TEST(SkyTable, FindsASunAnywhereInTheTable) {
    for (const u32 sun : {0u, 200u, COUNT - 1})
        expect_picks_in_proportion([sun](u32 i) { return i == sun ? 4096.0f : 0.5f; });
}

TEST(SkyTable, PicksEvenlyFromABlackSky) {
    expect_picks_in_proportion([](u32) { return 0.0f; });
}

} // namespace
} // namespace vt
