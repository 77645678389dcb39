// The bounds of clusters and parts, and the order of triangles. What is expected is worked out here, in doubles.
#include "asset/cluster_bounds.h"
#include "asset/loaded.h"
#include "support/sketch.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <random>

namespace vt {
namespace {

using U32s = std::vector<u32>;
using F32s = std::vector<f32>;
using Triangles = std::vector<std::array<u32, 3>>;
using Corners = std::array<DVec3, 3>;

constexpr LoadOptions AS_GIVEN = {.keep_triangle_order = true};

Triangles triangles_of(const U32s& indices) {
    Triangles triangles(indices.size() / 3);
    memcpy(triangles.data(), indices.data(), triangles.size() * sizeof(triangles[0]));
    return triangles;
}

// Unit squares that face +Z, row by row.
Shape grid(u32 columns, u32 rows) {
    Shape shape;
    for (u32 y = 0; y <= rows; y++)
        for (u32 x = 0; x <= columns; x++) {
            shape.positions.insert(shape.positions.end(), {f32(x), f32(y), 0});
            const u32 at = y * (columns + 1) + x, up = at + columns + 1;
            if (x < columns && y < rows)
                shape.indices.insert(shape.indices.end(), {at, at + 1, up + 1, at, up + 1, up});
        }
    return shape;
}

Shape shuffled(Shape shape) {
    Triangles triangles = triangles_of(shape.indices);
    std::shuffle(triangles.begin(), triangles.end(), std::mt19937(1));
    memcpy(shape.indices.data(), triangles.data(), shape.indices.size() * sizeof(u32));
    return shape;
}

// One primitive as it was cooked.
struct Cooked {
    std::vector<Corners> triangles;
    std::vector<ClusterBounds> clusters, parts;

    explicit Cooked(const Loaded& loaded, usize number = 0) {
        const Primitive& primitive = loaded.model.primitives[number];
        const Vec3* positions = reinterpret_cast<const Vec3*>(&loaded.model.geometry[primitive.positions]);
        for (const auto& [a, b, c] : triangles_of(loaded.indices(number)))
            triangles.push_back({to_dvec3(positions[a]), to_dvec3(positions[b]), to_dvec3(positions[c])});
        clusters = loaded.stream<ClusterBounds>(primitive.clusters, (triangles.size() + 127) / 128);
        parts = loaded.stream<ClusterBounds>(primitive.clusters + 8 * clusters.size(), (clusters.size() + 63) / 64);
    }
};

DVec3 normal_of(const Corners& t) { return cross(t[1] - t[0], t[2] - t[0]); }

bool holds(const ClusterBounds& bounds, DVec3 point) {
    const DVec3 offset = point - to_dvec3(bounds.center);
    return fabs(offset.x) <= bounds.half_size.x && fabs(offset.y) <= bounds.half_size.y &&
           fabs(offset.z) <= bounds.half_size.z;
}

bool holds(const ClusterBounds& bounds, const Corners& t) {
    const DVec3 normal = normal_of(t), axis = normalize(to_dvec3(unpack_normal(bounds.cone_axis)));
    return holds(bounds, t[0]) && holds(bounds, t[1]) && holds(bounds, t[2]) &&
           (bounds.cone_sine > 1 || length(normal) == 0 ||
            (dot(normal, axis) > 0 && length(cross(normal, axis)) <= bounds.cone_sine * length(normal)));
}

testing::AssertionResult is_bounded(const Cooked& cooked) {
    for (usize i = 0; i < cooked.triangles.size(); i++) {
        if (!holds(cooked.clusters[i / 128], cooked.triangles[i]))
            return testing::AssertionFailure() << "triangle " << i << " is outside its cluster's bounds";
        if (!holds(cooked.parts[i / 8192], cooked.triangles[i]))
            return testing::AssertionFailure() << "triangle " << i << " is outside its part's bounds";
    }
    return testing::AssertionSuccess();
}

// The boldest test that the bounds allow: every line of sight to the box is within a right angle of the whole cone.
bool faces_away(const ClusterBounds& bounds, DVec3 eye) {
    for (u32 corner = 0; corner < 8; corner++) {
        const DVec3 sight =
            to_dvec3(bounds.center) + to_dvec3(aabb_corner({-bounds.half_size, bounds.half_size}, corner)) - eye;
        if (dot(sight, to_dvec3(unpack_normal(bounds.cone_axis))) <= bounds.cone_sine * length(sight)) return false;
    }
    return true;
}

f64 mean_diagonal(const std::vector<ClusterBounds>& boxes) {
    f64 sum = 0;
    for (const ClusterBounds& box : boxes) sum += 2 * length(box.half_size);
    return sum / boxes.size();
}

f64 total_volume(const std::vector<ClusterBounds>& boxes) {
    f64 sum = 0;
    for (const ClusterBounds& box : boxes) sum += 8.0 * box.half_size.x * box.half_size.y * box.half_size.z;
    return sum;
}

// For each triangle, in a queue of the last 32 vertices.
f64 cache_misses(const U32s& indices) {
    std::deque<u32> cache(32, NONE);
    usize misses = 0;
    for (const u32 index : indices) {
        if (std::find(cache.begin(), cache.end(), index) != cache.end()) continue;
        cache.pop_front();
        cache.push_back(index);
        misses++;
    }
    return 3.0 * misses / indices.size();
}

bool same_triangles(const U32s& a, const U32s& b) {
    auto sorted = [](const U32s& indices) {
        Triangles triangles = triangles_of(indices);
        std::sort(triangles.begin(), triangles.end());
        return triangles;
    };
    return sorted(a) == sorted(b);
}

struct Clusters : CookTest {
    // As accessors 0 and 1.
    void set_shape(const Shape& shape) {
        builder = {};
        builder.add_accessor("VEC3", shape.positions);
        builder.add_accessor("SCALAR", shape.indices);
    }
    static std::string primitive(const std::string& more = "") {
        return R"({"attributes": {"POSITION": 0}, "indices": 1)" + more + "}";
    }
    Loaded load_shape(const Shape& shape, const LoadOptions& options = {}) {
        set_shape(shape);
        return load(scene_of(primitive()), options);
    }
};

TEST_F(Clusters, OfAGridAreItsRows) {
    const Loaded loaded = load_shape(grid(64, 70), AS_GIVEN);
    ASSERT_LOADED(loaded);
    const Cooked cooked(loaded);
    auto expect_flat = [](const ClusterBounds& bounds, Vec3 center, Vec3 half_size) {
        EXPECT_TRUE(near(bounds.center, center) && near(bounds.half_size, half_size)) << center.y;
        EXPECT_TRUE(near(unpack_normal(bounds.cone_axis), {0, 0, 1}));
        EXPECT_LT(bounds.cone_sine, 0.01f);
    };
    for (u32 row = 0; row < 70; row++) expect_flat(cooked.clusters.at(row), {32, row + 0.5f, 0}, {32, 0.5f, 0});
    expect_flat(cooked.parts.at(0), {32, 32, 0}, {32, 32, 0});
    expect_flat(cooked.parts.at(1), {32, 67, 0}, {32, 3, 0});
}

TEST_F(Clusters, OfARoofHaveItsPitch) {
    // Two slopes of 3 in 4, whose normals are (-0.6, 0, 0.8) and (0.6, 0, 0.8), and a triangle with no area.
    Shape roof = {.positions = {0, 0, 3, 0, 1, 3, -4, 0, 0, 4, 0, 0}, .indices = {0, 1, 2, 0, 3, 1, 0, 1, 1}};
    const ClusterBounds bounds = Cooked(load_shape(roof)).clusters[0];
    EXPECT_TRUE(near(unpack_normal(bounds.cone_axis), {0, 0, 1}));
    EXPECT_NEAR(bounds.cone_sine, 0.601, 0.001);
    roof.indices.insert(roof.indices.end(), {0, 2, 1}); // and an underside
    EXPECT_GT(Cooked(load_shape(roof)).clusters[0].cone_sine, 1);
}

TEST_F(Clusters, HoldAnyNumberOfTriangles) {
    const Shape ball = sphere({1, 2, 3}, 1, 70);
    for (const usize count : {1, 2, 3, 4, 5, 127, 128, 129, 255, 8191, 8192, 8193, 16384 + 131}) {
        Shape shape = ball;
        shape.indices.resize(3 * count);
        EXPECT_TRUE(is_bounded(Cooked(load_shape(shape, AS_GIVEN)))) << count;
        const Loaded ordered = load_shape(shuffled(shape));
        EXPECT_TRUE(is_bounded(Cooked(ordered))) << count;
        EXPECT_TRUE(same_triangles(ordered.indices(), shape.indices)) << count;
    }
}

TEST_F(Clusters, AreInTheSpaceOfThePivot) {
    const Loaded loaded = load_shape(sphere({40000, 0, -9000}, 2));
    ASSERT_LOADED(loaded);
    EXPECT_EQ(loaded.model.meshes[0].pivot.x, 40000);
    const Cooked cooked(loaded);
    EXPECT_TRUE(is_bounded(cooked));
    EXPECT_TRUE(near(cooked.parts[0].center, {}) && near(cooked.parts[0].half_size, {2, 2, 2}));
}

TEST_F(Clusters, HoldTrianglesOfAnySizeAndThinness) {
    std::mt19937 engine(2);
    std::uniform_real_distribution<f64> spread(-1, 1);
    auto direction = [&] { return DVec3{spread(engine), spread(engine), spread(engine)}; };
    for (const f64 size : {1e-42, 1e-30, 1e-12, 1e-7, 1.0, 1e8, 1e20, 1e38}) {
        Shape shape;
        // The triangles of a cluster are nearly in a plane, so that it has a cone for a sliver to break.
        for (u32 cluster = 0; cluster < 40; cluster++) {
            const DVec3 along = direction(), across = direction() * pow(10, -0.25 * cluster);
            for (u32 i = 0; i < 128; i++) {
                const DVec3 a = direction();
                for (const DVec3 corner : {a, a + along, i % 9 ? a + along * 0.5 + across : a}) {
                    shape.indices.push_back(shape.indices.size());
                    for (const f64 value : {corner.x, corner.y, corner.z}) shape.positions.push_back(f32(value * size));
                }
            }
        }
        EXPECT_TRUE(is_bounded(Cooked(load_shape(shape, AS_GIVEN)))) << size;
        const Loaded ordered = load_shape(shape);
        EXPECT_TRUE(is_bounded(Cooked(ordered))) << size;
        EXPECT_TRUE(same_triangles(ordered.indices(), shape.indices)) << size;
    }
}

TEST_F(Clusters, HoldVerticesThatWereNotFinite) {
    set_shape(shuffled(sphere({5, 5, 5}, 1)));
    store_unaligned(&builder.binary[12 * 100], Vec3{NAN, INFINITY, -INFINITY});
    const Loaded loaded = load(scene_of(primitive()));
    ASSERT_LOADED(loaded);
    const Cooked cooked(loaded);
    EXPECT_TRUE(is_bounded(cooked));
    EXPECT_TRUE(near(cooked.parts[0].center, {3, 3, 3}) && near(cooked.parts[0].half_size, {3, 3, 3}));
}

TEST_F(Clusters, NeverCullATriangleThatFacesTheEye) {
    std::mt19937 engine(3);
    std::uniform_real_distribution<f64> spread(-1, 1);
    Shape ball = sphere({}, 1, 128);
    for (f32& value : ball.positions) value *= f32(1 + 0.0005 * spread(engine));
    const Cooked cooked(load_shape(ball));
    usize tried = 0, behind = 0, culled[2] = {};
    for (u32 round = 0; round < 200; round++) {
        const DVec3 eye = DVec3{spread(engine), spread(engine), spread(engine)} * pow(2, round % 10);
        for (usize level = 0; level < 2; level++) {
            const std::vector<ClusterBounds>& bounds = level ? cooked.parts : cooked.clusters;
            const usize size = level ? 8192 : 128;
            for (usize number = 0; number < bounds.size(); number++) {
                const bool away = faces_away(bounds[number], eye);
                for (usize i = number * size; i < min((number + 1) * size, cooked.triangles.size()); i++) {
                    const bool faces_eye = dot(normal_of(cooked.triangles[i]), eye - cooked.triangles[i][0]) > 0;
                    ASSERT_FALSE(away && faces_eye) << "triangle " << i << " from eye " << round;
                    tried += level;
                    behind += level && !faces_eye;
                    culled[level] += away;
                }
            }
        }
    }
    EXPECT_GT(behind, tried / 2);
    EXPECT_GT(culled[0], behind * 2 / 3);
    EXPECT_GT(culled[1], 0u);
}

TEST_F(Clusters, BelongToTrianglesAloneAndAreShared) {
    set_shape(grid(20, 20));
    builder.add_accessor<u8>("SCALAR", {0, 1});
    const Loaded loaded = load(scene_of(primitive(R"(, "mode": 0)") + "," + primitive(R"(, "mode": 1)") + "," +
                                        R"({"attributes": {"POSITION": 0}, "indices": 2},)" + primitive() + "," +
                                        primitive() + "," + primitive(R"(, "mode": 5)")));
    ASSERT_LOADED(loaded);
    const Slice<const Primitive> primitives = loaded.model.primitives;
    for (usize i = 0; i < 3; i++) EXPECT_EQ(primitives[i].clusters, NONE) << i;
    EXPECT_EQ(primitives[3].clusters, primitives[4].clusters);
    EXPECT_TRUE(is_bounded(Cooked(loaded, 4)));
    EXPECT_TRUE(is_bounded(Cooked(loaded, 5)));
}

TEST_F(Clusters, OfPairsBeyondTheAllowanceShareALooseTable) {
    // 24 lists of 16,384 triangles are 1,179,648 words and 24 sets of positions 72 more words each, which allows
    // 4,194,304 + 2 * 1,181,376 triangles: 400 of the 576 pairs.
    constexpr u32 SIDE = 24;
    std::string primitives;
    for (u32 i = 0; i < SIDE; i++) {
        Shape shape = grid(5, 3);
        for (f32& value : shape.positions) value += f32(i);
        builder.add_accessor("VEC3", shape.positions);
        std::vector<u8> indices;
        while (indices.size() < 3 * 16384) indices.push_back(u8(shape.indices[(indices.size() + 3 * i) % 90]));
        builder.add_accessor("SCALAR", indices);
        for (u32 j = 0; j < SIDE; j++)
            primitives += text(R"(,{"attributes": {"POSITION": %u}, "indices": %u})", 2 * i, 2 * j + 1);
    }
    const Loaded loaded = load(scene_of(primitives.substr(1)));
    ASSERT_LOADED(loaded);
    const u32 loose = loaded.model.primitives[575].clusters;
    for (usize i = 0; i < 576; i++) EXPECT_EQ(loaded.model.primitives[i].clusters == loose, i >= 400) << i;
    for (const usize i : {0, 399, 400, 575}) {
        const Cooked cooked(loaded, i);
        EXPECT_TRUE(is_bounded(cooked)) << i;
        EXPECT_EQ(cooked.parts[1].cone_sine > 1, i >= 400) << i;
    }
}

TEST_F(Clusters, OutOfPlaceFailTheCheck) {
    const Loaded loaded = load_shape(grid(20, 20)); // 7 clusters and a part: 64 words, which end the geometry
    ASSERT_LOADED(loaded);
    const u32 table = u32(loaded.model.geometry.count) - 64;
    auto passes = [&](Topology topology, u32 clusters) {
        Primitive primitive = loaded.model.primitives[0];
        primitive.topology = topology;
        primitive.clusters = clusters;
        Model model = loaded.model;
        model.primitives = {&primitive, 1};
        return model_check(model, nullptr);
    };
    EXPECT_TRUE(passes(Topology::Triangles, table));
    for (const u32 bad : {table + 4, table - 1, NONE - 3, NONE}) EXPECT_FALSE(passes(Topology::Triangles, bad)) << bad;
    EXPECT_TRUE(passes(Topology::Lines, NONE));
    EXPECT_FALSE(passes(Topology::Lines, table));
}

using Order = Clusters;

// A square of 64 squares has a diagonal of 11.3 and 81 vertices for its 128 triangles, and one of 4,096 a diagonal
// of 90.5.
void expect_compact(const Loaded& loaded, const Shape& given, f64 slack) {
    ASSERT_LOADED(loaded);
    const Cooked cooked(loaded);
    EXPECT_TRUE(same_triangles(loaded.indices(), given.indices));
    EXPECT_LT(mean_diagonal(cooked.clusters), 11.32 * slack);
    EXPECT_LT(mean_diagonal(cooked.parts), 90.51 * slack);
    EXPECT_LT(cache_misses(loaded.indices()), 81.0 / 128 * slack);
}

TEST_F(Order, MakesSquaresOfASquareGrid) {
    for (const Shape& shape : {grid(128, 128), shuffled(grid(128, 128))})
        expect_compact(load_shape(shape), shape, 1.001);
}

TEST_F(Order, MakesPatchesOfRowsOfAnyLength) {
    for (const Shape& shape : {grid(301, 157), grid(37, 500), shuffled(grid(301, 157))})
        expect_compact(load_shape(shape), shape, 1.6);
}

TEST_F(Order, OfALargeMeshIsTheSameOnAnyNumberOfThreads) {
    const TestPool threads(3);
    for (const Shape& shape : {grid(600, 501), shuffled(grid(600, 501))}) {
        const Loaded alone = load_shape(shape), together = load(scene_of(primitive()), {.pool = threads.pool});
        expect_compact(alone, shape, 1.35);
        EXPECT_TRUE(alone.blob() == together.blob());
    }
}

TEST_F(Order, IsNotSpoiltByADistantTriangle) {
    Shape shape = grid(128, 128);
    shape.append({.positions = {1e6f, 0, 0, 1e6f, 1, 0, 1e6f, 0, 1}, .indices = {0, 1, 2}});
    Cooked cooked(load_shape(shuffled(shape)));
    std::erase_if(cooked.clusters, [](const ClusterBounds& bounds) { return bounds.center.x > 128; });
    EXPECT_EQ(cooked.clusters.size(), 256u);
    EXPECT_LT(mean_diagonal(cooked.clusters), 11.32 * 1.35);
}

TEST_F(Order, ImprovesAShuffledMeshUnlessSwitchedOff) {
    const Shape shape = shuffled(sphere({}, 1, 64));
    const Loaded before = load_shape(shape, AS_GIVEN), after = load(scene_of(primitive()));
    EXPECT_TRUE(before.indices() == shape.indices);
    EXPECT_TRUE(same_triangles(after.indices(), shape.indices));
    EXPECT_GT(cache_misses(before.indices()), 2.9);
    EXPECT_LT(cache_misses(after.indices()), 0.85);
    EXPECT_LT(total_volume(Cooked(after).clusters), total_volume(Cooked(before).clusters) / 100);
}

TEST_F(Order, IsKeptWhereLittleWouldBeGained) {
    Shape heap = grid(1, 1); // triangles that all lie on one another
    for (u32 i = 0; i < 1000; i++) heap.indices.insert(heap.indices.end(), {i % 4, (i + 1) % 4, (i + 2) % 4});
    for (const Shape& shape : {grid(8, 200), grid(12, 200), shuffled(grid(64, 1)), heap})
        EXPECT_TRUE(load_shape(shape).indices() == shape.indices) << shape.indices.size();
}

TEST_F(Order, IsKeptWhereItCanShow) {
    const Shape shape = shuffled(grid(40, 40));
    set_shape(shape);
    auto is_kept = [&](const std::string& primitives, const std::string& more = "") {
        const Loaded loaded = load(scene_of(primitives) + more + R"(, "materials": [{"alphaMode": "MASK"},
            {"alphaMode": "BLEND"}, {"extensions": {"KHR_materials_transmission": {"transmissionFactor": 0.5}}},
            {"extensions": {"KHR_materials_transmission": {}}}],
            "extensionsUsed": ["KHR_materials_transmission", "KHR_materials_variants", "KHR_animation_pointer"],
            "extensions": {"KHR_materials_variants": {"variants": [{"name": "other"}]}})");
        if (!loaded.ok) throw std::runtime_error(loaded.error.message);
        return loaded.indices() == shape.indices;
    };
    for (u32 material = 0; material < 4; material++) {
        const bool shows = material == 1 || material == 2;
        const std::string own = primitive(text(R"(, "material": %u)", material));
        EXPECT_EQ(is_kept(own), shows) << material;
        EXPECT_EQ(is_kept(primitive() + "," + own), shows) << material; // the two share their indices
        EXPECT_EQ(is_kept(primitive(text(R"(, "extensions": {"KHR_materials_variants":
            {"mappings": [{"material": %u, "variants": [0]}]}})",
                                         material))),
                  shows)
            << material;
    }
    EXPECT_TRUE(is_kept(primitive(R"(, "mode": 0)") + "," + primitive()));
    EXPECT_TRUE(is_kept(primitive(R"(, "mode": 1)") + "," + primitive()));
    builder.add_accessor<f32>("SCALAR", {0, 1});
    EXPECT_TRUE(is_kept(primitive(R"(, "material": 3)"), R"(, "animations": [{"samplers": [{"input": 2, "output": 2}],
        "channels": [{"sampler": 0, "target": {"path": "pointer", "extensions": {"KHR_animation_pointer":
        {"pointer": "/materials/3/extensions/KHR_materials_transmission/transmissionFactor"}}}}]}])"));
}

TEST_F(Order, HasItsOwnEntryInTheCache) {
    Cache cache;
    ASSERT_TRUE(cache_init(&cache, dir.path("cache").c_str(), nullptr));
    const Shape shape = shuffled(grid(40, 40));
    set_shape(shape);
    const std::string path = builder.write(dir.path("a.glb"), scene_of(primitive()));
    for (const bool warm : {false, true})
        for (const bool keep : {false, true}) {
            const Loaded loaded(path, {.cache = &cache, .keep_triangle_order = keep});
            EXPECT_EQ(loaded.asset.from_cache, warm);
            EXPECT_EQ(loaded.indices() == shape.indices, keep);
            EXPECT_TRUE(asset_store(&cache, loaded.asset));
        }
}

} // namespace
} // namespace vt
