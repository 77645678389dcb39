// What the renderer works out on the CPU: the draws of a scene, and the tables of the lobes.
#include "asset/load.h"
#include "render/draws.h"
#include "render/lobe_tables.h"
#include "support/sketch.h"
#include "support/temp_dir.h"

#include <gtest/gtest.h>

#include <cmath>
#include <memory>
#include <set>

namespace vt {
namespace {

struct Draws : testing::Test {
    Sketch sketch;
    Asset asset = {};
    Arena arena = {};
    Pose* pose = nullptr;

    ~Draws() override {
        arena_release(&arena);
        asset_free(&asset);
    }

    // Also checks that the batches share out the draws, and that nothing is drawn twice.
    DrawList build(u32 variant = NONE) {
        const TempDir dir;
        const std::string path = sketch.write(dir.path("a.glb"));
        Error error;
        DrawList list;
        if (!pose && asset_load({.path = path.c_str()}, &asset, &error))
            pose = pose_create(&arena, asset.model, 0, nullptr, &error);
        if (!pose) throw std::runtime_error(error.message);
        const DrawSource source = {pose, variant, pose->materials};
        if (!draws_build(&arena, {&source, 1}, &list, &error)) throw std::runtime_error(error.message);

        std::set<std::pair<u32, u32>> drawn;
        u32 next = 0;
        for (u32 batch = 0; batch < list.batches.count; batch++) {
            EXPECT_EQ(list.batches[batch].draws.first, next);
            for (u32 left = list.batches[batch].draws.count; left > 0; left--) {
                const DrawPlan& draw = list.draws[next++];
                EXPECT_EQ(draw.batch, batch);
                EXPECT_LE(draw.placements.count, MAX_DRAW_INSTANCES);
                for (u32 i = 0; i < draw.placements.count; i++)
                    EXPECT_TRUE(drawn.insert({draw.primitive, draw.placements.first + i}).second);
            }
        }
        EXPECT_EQ(next, list.draws.count);
        EXPECT_EQ(drawn.size(), list.instance_count);
        return list;
    }
};

TEST_F(Draws, NoneForAnEmptyScene) { EXPECT_EQ(build().draws.count, 0u); }

TEST_F(Draws, MeshesAreInstancedWhereverTheirNodesAre) {
    const u32 material = sketch.add_material("");
    sketch.add_mesh(card({}, 1), material);
    sketch.add_mesh(tile({}, 1), material);
    for (u32 i = 0; i < 2 * (2 * MAX_DRAW_INSTANCES + 1); i++) sketch.add_node(text(R"("mesh": %u)", i % 2));
    const DrawList list = build();
    EXPECT_EQ(list.instance_count, sketch.nodes.size());
    EXPECT_EQ(list.draws.count, 2u * 3);
    EXPECT_EQ(list.batches.count, 1u);
    EXPECT_FALSE(list.has_blended || list.has_glass);
}

TEST_F(Draws, BatchesGoFromOpaqueToGlassAndSplitByVertexLayout) {
    sketch.add(card({}, 1),
               R"("alphaMode": "BLEND", "extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}})");
    sketch.add(card({}, 1), R"("alphaMode": "BLEND", "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 0.5]})");
    sketch.add(card({}, 1).tinted({}, 0.5), R"("alphaMode": "MASK")");
    sketch.add(card({}, 1), "");
    sketch.add_node(text(R"("mesh": %u)", sketch.add_mesh(card({}, 1).tinted({1, 0, 0}), 3)));
    const DrawList list = build();
    const Coverage order[] = {Coverage::Opaque, Coverage::Opaque, Coverage::Masked, Coverage::Blended, Coverage::Glass};
    ASSERT_EQ(list.batches.count, count_of(order));
    for (u32 i = 0; i < count_of(order); i++) {
        EXPECT_EQ(list.batches[i].coverage, order[i]);
        EXPECT_EQ(list.batches[i].material, std::min(4 - i, 3u));
    }
    EXPECT_EQ(list.batches[0].vertex ^ list.batches[1].vertex, VERTEX_COLORS);
    EXPECT_TRUE(list.has_blended && list.has_glass);
}

TEST_F(Draws, VariantChoosesTheMaterial) {
    sketch.extensions = R"("KHR_materials_variants": {"variants": [{"name": "a"}, {"name": "b"}]})";
    Shape shape = card({}, 1);
    shape.more = R"("extensions": {"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [1]}]}})";
    sketch.add(shape, "");
    sketch.add_material(R"("doubleSided": true)");
    EXPECT_EQ(build().batches[0].material, 0u);
    EXPECT_EQ(build(0).batches[0].material, 0u);
    EXPECT_EQ(build(1).batches[0].material, 1u);
}

TEST_F(Draws, MorphedNodesShareNoDrawButTheirCopiesDo) {
    Shape shape = card({}, 1);
    const u32 offsets = sketch.builder.add_accessor("VEC3", shape.positions);
    shape.more = text(R"("targets": [{"POSITION": %u}])", offsets);
    sketch.add(shape, "", R"("weights": [0.5])");
    sketch.add_node(text(R"("mesh": 0, "weights": [1],
                            "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": %u}}})",
                         offsets));
    const DrawList list = build();
    ASSERT_EQ(list.draws.count, 2u);
    EXPECT_TRUE(list.draws[0].is_deformed && list.draws[1].is_deformed);
    EXPECT_EQ(list.draws[0].placements.count, 1u);
    EXPECT_EQ(list.draws[1].placements.count, 4u);
}

// ---- The lobe tables, against plain sums over the hemisphere

constexpr u32 LAST = LOBE_TABLE_SIZE - 1;

const LobeTables& tables() {
    static const auto computed = [] {
        auto result = std::make_unique<LobeTables>();
        lobe_tables_compute(result.get(), nullptr);
        return result;
    }();
    return *computed;
}

DVec3 view_of_column(u32 column) {
    const f64 cosine = pow(f64(column) / LAST, 2);
    return {sqrt(1 - cosine * cosine), 0, cosine};
}

// The function must be symmetric about the plane y = 0.
template <typename Function>
f64 over_hemisphere(Function function) {
    constexpr u32 STEPS = 250;
    f64 sum = 0;
    for (u32 i = 0; i < STEPS * STEPS; i++) {
        const f64 down = (floor(f64(i) / STEPS) + 0.5) / STEPS * M_PI / 2, around = (i % STEPS + 0.5) / STEPS * M_PI;
        sum += function(DVec3{sin(down) * cos(around), sin(down) * sin(around), cos(down)}) * sin(down);
    }
    return sum * M_PI * M_PI / (STEPS * STEPS);
}

TEST(LobeTables, GgxAlbedosAreItsIntegrals) {
    for (const u32 row : {9u, 16u, 24u, LAST}) {
        for (const u32 column : {10u, 18u, 26u, LAST}) {
            const f64 a2 = pow(f64(row) / LAST, 4);
            const DVec3 v = view_of_column(column);
            auto albedo = [&](f64 f0, f64 f90) {
                return over_hemisphere([&](DVec3 l) {
                    const DVec3 h = normalize(v + l);
                    const f64 d = a2 / (M_PI * pow(h.z * h.z * (a2 - 1) + 1, 2));
                    const f64 g = 0.5 / (l.z * sqrt(a2 + (1 - a2) * v.z * v.z) + v.z * sqrt(a2 + (1 - a2) * l.z * l.z));
                    return d * g * l.z * (f0 + (f90 - f0) * pow(1 - dot(v, h), 5));
                });
            };
            const Vec4 entry = tables().at[LOBE_TABLE_ALBEDO][row][column];
            EXPECT_NEAR(entry.x, albedo(1, 0), 0.006) << row << " " << column;
            EXPECT_NEAR(entry.y, albedo(0, 1), 0.002) << row << " " << column;
        }
    }
}

TEST(LobeTables, MirrorIsSchlicksFresnel) {
    for (u32 column = 2; column <= LAST; column++) {
        const Vec4 entry = tables().at[LOBE_TABLE_ALBEDO][0][column];
        const f64 weight = pow(1 - view_of_column(column).z, 5);
        EXPECT_NEAR(entry.x, 1 - weight, 1e-3);
        EXPECT_NEAR(entry.y, weight, 1e-3);
        EXPECT_NEAR(entry.z, 1, 1e-3);
    }
}

// With the formulas of KHR_materials_sheen.
TEST(LobeTables, SheenAlbedoIsItsIntegral) {
    for (const u32 row : {7u, 12u, 20u, LAST}) {
        const f64 alpha = pow(f64(row) / LAST, 2), t = pow(1 - alpha, 2);
        auto fit = [&](f64 x) {
            const f64 a = std::lerp(21.5473, 25.3245, t), b = std::lerp(3.82987, 3.32435, t),
                      c = std::lerp(0.19823, 0.16801, t);
            return a / (1 + b * pow(x, c)) + std::lerp(-1.97760, -1.27393, t) * x + std::lerp(-4.32054, -4.85967, t);
        };
        auto lambda = [&](f64 cosine) { return exp(cosine < 0.5 ? fit(cosine) : 2 * fit(0.5) - fit(1 - cosine)); };
        for (const u32 column : {10u, 20u, 28u}) {
            const DVec3 v = view_of_column(column);
            const f64 albedo = over_hemisphere([&](DVec3 l) {
                const f64 d = (2 + 1 / alpha) * pow(1 - pow(normalize(v + l).z, 2), 0.5 / alpha) / (2 * M_PI);
                return d / ((1 + lambda(v.z) + lambda(l.z)) * 4 * v.z);
            });
            EXPECT_NEAR(tables().at[LOBE_TABLE_ALBEDO][row][column].w, std::min(albedo, 1.0), 0.01)
                << row << " " << column;
        }
    }
}

} // namespace
} // namespace vt
