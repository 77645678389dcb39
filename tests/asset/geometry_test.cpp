#include "asset/loaded.h"
#include "asset/tangents.h"

namespace vt {
namespace {

using U32s = std::vector<u32>;
using F32s = std::vector<f32>;
constexpr f32 HALF_ROOT = 0.70710678f;

struct Geometry : CookTest {
    // Material 0 has a normal map on the given UV set, and material 1 has nothing.
    std::string materials(u32 uv_set = 0) {
        builder.add_image(png_of(1, 1, {128, 128, 255, 255}));
        return R"(, "textures": [{"source": 0}], "materials": [{"normalTexture": {"index": 0, "texCoord": )" +
               std::to_string(uv_set) + "}}, {}]";
    }
};

Vec4 tangent_at(const Loaded& loaded, usize corner, usize primitive = 0) {
    return unpack_tangent(
        loaded.model.geometry[loaded.model.primitives[primitive].tangents + loaded.indices(primitive)[corner]]);
}

TEST_F(Geometry, AllModesBecomeLists) {
    builder.add_accessor<f32>("VEC3", F32s(18, 1));
    builder.add_accessor<u8>("SCALAR", {5, 4, 3, 2, 1, 0});
    const U32s expected[] = {{0, 1, 2, 3, 4, 5},
                             {0, 1, 2, 3, 4, 5},
                             {0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 0},
                             {0, 1, 1, 2, 2, 3, 3, 4, 4, 5},
                             {0, 1, 2, 3, 4, 5},
                             {0, 1, 2, 1, 3, 2, 2, 3, 4, 3, 5, 4},
                             {1, 2, 0, 2, 3, 0, 3, 4, 0, 4, 5, 0}};
    for (u32 mode = 0; mode < 7; mode++) {
        const std::string start = R"({"attributes": {"POSITION": 0}, "mode": )" + std::to_string(mode);
        const Loaded loaded = load(scene_of(start + "}, " + start + R"(, "indices": 1})"));
        ASSERT_LOADED(loaded);
        EXPECT_EQ(loaded.model.primitives[0].topology, mode == 0  ? Topology::Points
                                                       : mode < 4 ? Topology::Lines
                                                                  : Topology::Triangles);
        EXPECT_EQ(loaded.indices(0), expected[mode]) << mode;
        U32s reversed = expected[mode];
        for (u32& index : reversed) index = 5 - index;
        EXPECT_EQ(loaded.indices(1), reversed) << mode;
        EXPECT_EQ(loaded.warnings(), "");
    }
}

TEST_F(Geometry, LeavesOutWhatCannotBeDrawn) {
    add_square();
    builder.add_accessor<u8>("SCALAR", {0, 1});
    const Loaded loaded = load(scene_of(R"({"attributes": {"NORMAL": 1}}, {"attributes": {"POSITION": 0}},
        {"attributes": {"POSITION": 0}, "indices": 4, "mode": 5})"));
    ASSERT_LOADED(loaded);
    ASSERT_EQ(loaded.model.meshes[0].primitives.count, 2u);
    EXPECT_EQ(loaded.indices(0), (U32s{0, 1, 2}));
    EXPECT_EQ(loaded.indices(1), U32s{});
    EXPECT_CONTAINS(loaded.warnings(), "/meshes/0/primitives/0/attributes: there is no POSITION");
    EXPECT_CONTAINS(loaded.warnings(), "/meshes/0/primitives/1: 4 vertices are no whole number of triangles");
}

TEST_F(Geometry, RefusesAnIndexOutOfRange) {
    add_square();
    builder.add_accessor<u32>("SCALAR", {0, 1, 4});
    const std::string rest = materials();
    for (const std::string material : {"0", "1"}) { // with and without tangents to generate
        const Loaded loaded = load(scene_of(R"({"attributes": {"POSITION": 0}, "indices": 3},
            {"attributes": {"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2}, "indices": 4, "material": )" +
                                            material + "}") +
                                   rest);
        EXPECT_FALSE(loaded.ok);
        EXPECT_EQ(loaded.error.message,
                  dir.path("model.glb") +
                      ": /meshes/0/primitives/1/indices: index 4 is out of range: there are 4 vertices");
    }
}

TEST_F(Geometry, SharedIndicesAreCheckedForEachUser) {
    add_square();
    builder.add_accessor<f32>("VEC3", F32s(9, 0));
    const Loaded loaded = load(
        scene_of(R"({"attributes": {"POSITION": 0}, "indices": 3}, {"attributes": {"POSITION": 4}, "indices": 3})"));
    EXPECT_CONTAINS(loaded.error.message,
                    "/meshes/0/primitives/1/indices: index 3 is out of range: there are 3 vertices");
}

TEST_F(Geometry, SharedStreamsAreCookedOnce) {
    add_square();
    builder.add_accessor<u16>("SCALAR", {0, 1, 2});
    const Loaded loaded = load(scene_of(R"({"attributes": {"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2}, "indices": 3},
        {"attributes": {"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2}, "indices": 4}, {"attributes": {"POSITION": 0}, "indices": 3})"));
    ASSERT_LOADED(loaded);
    EXPECT_EQ(loaded.model.geometry.count, 4 * (3 + 1 + 2) + 6 + 3u + 3 + 2 * 16); // with padding and cluster bounds
    EXPECT_EQ(loaded.model.primitives[0].tangents, NONE);
    EXPECT_EQ(loaded.model.primitives[2].normals, NONE);
}

TEST_F(Geometry, QuantizedAttributesAndUvSets) {
    const std::string normalized = R"("normalized": true)";
    builder.add_accessor<i16>("VEC3", {-300, 2, 3, 4, 500, -6});
    builder.add_accessor<i8>("VEC3", {127, 0, 0, 0, -90, -90}, normalized);
    builder.add_accessor<i16>("VEC4", {0, 32767, 0, -32767, 32767, 0, 0, 32767}, normalized);
    builder.add_accessor<u8>("VEC3", {255, 0, 51, 1, 2, 3}, normalized);
    builder.add_accessor<u16>("VEC2", {65535, 0, 0, 65535}, normalized);
    builder.add_accessor<i16>("VEC2", {7, -8, 9, 10});
    const Loaded loaded =
        load(scene_of(R"({"mode": 1, "attributes": {"POSITION": 0, "NORMAL": 1, "TANGENT": 2, "COLOR_0": 3,
        "TEXCOORD_0": 4, "TEXCOORD_2": 5, "TEXCOORD_60000": 5}})") +
             R"(, "extensionsUsed": ["KHR_mesh_quantization"])");
    ASSERT_LOADED(loaded);
    const Primitive& p = loaded.model.primitives[0];
    EXPECT_EQ(loaded.stream<f32>(p.positions, 6), (F32s{-300, 2, 3, 4, 500, -6}));
    EXPECT_TRUE(near(p.bounds.min, {-300, 2, -6}) && near(p.bounds.max, {4, 500, 3}));
    EXPECT_TRUE(near(unpack_normal(loaded.model.geometry[p.normals + 1]), {0, -HALF_ROOT, -HALF_ROOT}));
    EXPECT_TRUE(near(unpack_tangent(loaded.model.geometry[p.tangents]), {0, 1, 0, -1}));
    EXPECT_EQ(loaded.stream<u16>(p.colors, 8), (std::vector<u16>{65535, 0, 13107, 65535, 257, 514, 771, 65535}));
    ASSERT_EQ(p.uv_sets, 3u);
    EXPECT_CONTAINS(loaded.warnings(), "TEXCOORD_60000: the sets before it are missing");
    EXPECT_EQ(loaded.stream<f32>(p.uvs, 12), (F32s{1, 0, 0, 1, 0, 0, 0, 0, 7, -8, 9, 10}));
}

TEST_F(Geometry, DirectionsKeepTheirPrecision) {
    F32s normals;
    for (u32 i = 0; i < 999; i++)
        normals.insert(normals.end(), {sinf(f32(i) * 1.7f), cosf(f32(i) * 0.9f), sinf(f32(i) * 2.3f)});
    builder.add_accessor<f32>("VEC3", normals);
    const Loaded loaded = load(scene_of(R"({"attributes": {"POSITION": 0, "NORMAL": 0}})"));
    ASSERT_LOADED(loaded);
    for (usize i = 0; i < 999; i++) {
        const u32 packed = loaded.model.geometry[loaded.model.primitives[0].normals + i];
        const Vec3 normal = load_unaligned<Vec3>(&normals[3 * i]);
        ASSERT_TRUE(near(unpack_normal(packed), normalize(normal), 1e-4f)) << i;
        ASSERT_EQ(packed, pack_normal(normal)) << i;
    }
}

TEST_F(Geometry, MendsNormalsTangentsAndNumbers) {
    builder.add_accessor<f32>("VEC3", {0, 0, 0, 0, 1, 0, 0, 0, 1});
    const u32 view = builder.add_view(F32s{0, 0, 0, NAN, 0, 0, 0, 5, 0, /* UVs */ 0, 1, 1, 1, INFINITY, 0});
    builder.accessors.push_back(R"({"type": "VEC3", "componentType": 5126, "count": 3, "bufferView": )" +
                                std::to_string(view) + "}");
    builder.accessors.push_back(
        R"({"type": "VEC2", "componentType": 5126, "count": 3, "byteOffset": 36, "bufferView": )" +
        std::to_string(view) + "}");
    builder.add_accessor<f32>("VEC4", {0, 0, 0, 0, 0, 0, 1, -1, 0, 0, 1, -1});
    const std::string rest = materials();
    for (const std::string tangent : {R"(, "TANGENT": 3)", ""}) {
        const Loaded loaded = load(
            scene_of(R"({"material": 0, "attributes": {"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2)" + tangent + "}}") +
            rest);
        ASSERT_LOADED(loaded);
        const Primitive& p = loaded.model.primitives[0];
        const U32s normals = loaded.stream<u32>(p.normals, 3);
        EXPECT_TRUE(near(unpack_normal(normals[0]), {1, 0, 0}));
        EXPECT_TRUE(near(unpack_normal(normals[1]), {1, 0, 0}));
        EXPECT_TRUE(near(unpack_normal(normals[2]), {0, 1, 0}));
        EXPECT_TRUE(near(tangent_at(loaded, 0), {0, 1, 0, 1}));
        EXPECT_EQ(loaded.stream<f32>(p.uvs, 6), (F32s{0, 1, 1, 1, 0, 0}));
        EXPECT_CONTAINS(loaded.warnings(), "/meshes/0/primitives/0/attributes/NORMAL: directions that are zero");
        EXPECT_CONTAINS(loaded.warnings(), "/meshes/0/primitives/0/attributes/TEXCOORD_0: numbers that are not finite");
    }
}

TEST_F(Geometry, InfluencesAreSortedAndSumToOne) {
    builder.add_accessor<f32>("VEC3", F32s(9, 0));
    builder.add_accessor<u8>("VEC4", {1, 2, 99, 0, /**/ 2, 0, 0, 0, /**/ 1, 0, 0, 0});
    builder.add_accessor<f32>("VEC4", {0.2f, 0.2f, 0, 0, /**/ 3, 0, 0, 0, /**/ 0, 0, 0, 0});
    builder.add_accessor<u16>("VEC4", {0, 3, 0, 0, /**/ 1, 0, 0, 0, /**/ 0, 0, 0, 0});
    builder.add_accessor<f32>("VEC4", {0, 0.6f, 0, 0, /**/ 1, -1, 0, 0, /**/ 0, 0, 0, 0});
    const std::string start =
        R"("meshes": [{"primitives": [{"attributes": {"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2,
        "JOINTS_1": 3, "WEIGHTS_1": 4}}]}], "nodes": [{"mesh": 0, "skin": 0}, {}, {}, {}, {}], "skins": [{"joints": )";
    const Loaded loaded = load(start + "[1, 2, 3, 4]}]");
    ASSERT_LOADED(loaded);
    const Primitive& p = loaded.model.primitives[0];
    ASSERT_EQ(p.influence_count, 8u);
    EXPECT_EQ(p.joint_limit, 4u); // the 99 has no weight
    EXPECT_EQ(loaded.stream<u32>(p.influences, 24), (U32s{39321u << 16 | 3,
                                                          13107u << 16 | 2,
                                                          13107u << 16 | 1,
                                                          0,
                                                          0,
                                                          0,
                                                          0,
                                                          0,
                                                          49151u << 16 | 2,
                                                          16384u << 16 | 1,
                                                          0,
                                                          0,
                                                          0,
                                                          0,
                                                          0,
                                                          0,
                                                          65535u << 16 | 1,
                                                          0,
                                                          0,
                                                          0,
                                                          0,
                                                          0,
                                                          0,
                                                          0}));
    EXPECT_CONTAINS(loaded.warnings(),
                    "WEIGHTS_0: weights that are negative or do not sum to one were renormalised (2 of them)");
    EXPECT_CONTAINS(load(start + "[1, 2, 3]}]").error.message,
                    "/nodes/0/skin: /meshes/0 uses joint 3, but /skins/0 has only 3");
}

TEST_F(Geometry, MorphTargetsAreDense) {
    add_square();
    const std::string where = std::to_string(builder.add_view(std::vector<u32>{2})),
                      what = std::to_string(builder.add_view(F32s{1, -2, 3}));
    builder.accessors.push_back(
        R"({"type": "VEC3", "componentType": 5126, "count": 4, "min": [0, -2, 0], "max": [1, 0, 3], "sparse": {"count": 1,
        "indices": {"componentType": 5125, "bufferView": )" +
        where + R"(}, "values": {"bufferView": )" + what + "}}}");
    const Loaded loaded = load(R"("meshes": [{"weights": [0.25, 0.5], "primitives": [{"indices": 3,
        "attributes": {"POSITION": 0, "COLOR_0": 1, "TEXCOORD_0": 2, "TEXCOORD_1": 2},
        "targets": [{"POSITION": 4, "NORMAL": 4}, {"COLOR_0": 4, "TEXCOORD_1": 2}]}]}], "nodes": [{"mesh": 0}, {"mesh": 0, "weights": [1, 2]}])");
    ASSERT_LOADED(loaded);
    const MorphTarget &first = loaded.model.morph_targets[0], &second = loaded.model.morph_targets[1];
    EXPECT_EQ(loaded.stream<f32>(first.positions, 12), (F32s{0, 0, 0, 0, 0, 0, 1, -2, 3, 0, 0, 0}));
    EXPECT_TRUE(near(first.bounds.min, {0, -2, 0}) && near(first.bounds.max, {1, 0, 3}));
    EXPECT_EQ(first.normals, NONE); // the primitive has none to displace
    EXPECT_EQ(second.positions, NONE);
    EXPECT_EQ(loaded.stream<f32>(second.colors + 8, 8), (F32s{1, -2, 3, 0, 0, 0, 0, 0}));
    EXPECT_EQ(loaded.stream<f32>(second.uvs, 16), (F32s{0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 0, 0, 0}));
    EXPECT_EQ(loaded.floats(loaded.model.nodes[0].weights.first, 2), (F32s{0.25f, 0.5f}));
    EXPECT_EQ(loaded.floats(loaded.model.nodes[1].weights.first, 2), (F32s{1, 2}));
}

TEST_F(Geometry, FarMeshesGetPivots) {
    builder.add_accessor<f32>("VEC3", {6e6f, 0, 0, 6e6f + 4, 0, 0, 6e6f, 2, 0});
    builder.add_accessor<f32>("VEC3", {6e6f + 8, 0, 0, 6e6f + 8, 0, 0, 6e6f, 2, 0});
    builder.add_accessor<f32>("VEC3", {10, 0, 0, 11, 0, 0, 10, 1, 0});
    const Loaded loaded = load(R"("nodes": [{"mesh": 0}], "meshes": [
        {"primitives": [{"attributes": {"POSITION": 0}, "targets": [{"POSITION": 0}]}]},
        {"primitives": [{"attributes": {"POSITION": 1}}, {"attributes": {"POSITION": 0}}]}, {"primitives": [{"attributes": {"POSITION": 2}}]}])");
    ASSERT_LOADED(loaded);
    const Model& m = loaded.model;
    EXPECT_TRUE(m.meshes[0].pivot == (DVec3{6e6 + 4, 1, 0}) &&
                m.meshes[1].pivot == m.meshes[0].pivot); // they share positions
    EXPECT_EQ(loaded.stream<f32>(m.primitives[2].positions, 9), (F32s{-4, -1, 0, 0, -1, 0, -4, 1, 0}));
    EXPECT_TRUE(near(m.primitives[1].bounds.max, {4, 1, 0}));
    EXPECT_EQ(loaded.stream<f32>(m.morph_targets[0].positions, 1), F32s{6e6f});
    EXPECT_TRUE(m.meshes[2].pivot == DVec3{});
}

TEST_F(Geometry, TangentsFollowTheNormalMapsUvSet) {
    add_square();
    builder.add_accessor<f32>("VEC2", {0, 0, 0, 1, 1, 1, 1, 0}); // u runs up
    const std::string attributes =
        R"({"indices": 3, "attributes": {"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2, "TEXCOORD_1": 4}, )";
    EXPECT_TRUE(near(tangent_at(load(scene_of(attributes + R"("material": 0})") + materials(0)), 4), {1, 0, 0, 1}));
    const Loaded loaded = load(
        scene_of(attributes + R"("material": 1}, )" + attributes + R"("material": 1,
        "extensions": {"KHR_materials_variants": {"mappings": [{"material": 0, "variants": [1]}]}}})") +
        materials(1) +
        R"(, "extensionsUsed": ["KHR_materials_variants"], "extensions": {"KHR_materials_variants": {"variants": [{"name": "a"}, {"name": "b"}]}})");
    ASSERT_LOADED(loaded);
    EXPECT_EQ(loaded.model.primitives[0].tangents, NONE);
    EXPECT_TRUE(near(tangent_at(loaded, 4, 1), {0, 1, 0, 1}));
    EXPECT_EQ(loaded.lines(loaded.model.variants), "a\nb\n");
    const VariantMaterial mapping = model_range(loaded.model.variant_materials, loaded.model.primitives[1].variants)[0];
    EXPECT_TRUE(mapping.variant == 1 && mapping.material == 0);
}

TEST_F(Geometry, AMirrorSeamSplitsEveryStream) {
    add_square();
    builder.add_accessor<f32>("VEC2", {0, 1, 1, 1, 1, 0, 1, 1}); // folded along the diagonal
    const Loaded loaded = load(scene_of(R"({"indices": 3, "material": 0, "targets": [{"POSITION": 0}],
        "attributes": {"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 4, "TEXCOORD_1": 2}})") +
                               materials());
    ASSERT_LOADED(loaded);
    const Primitive& p = loaded.model.primitives[0];
    ASSERT_EQ(p.vertex_count, 6u);
    EXPECT_EQ(loaded.indices(), (U32s{0, 1, 2, 4, 5, 3}));
    for (usize corner = 0; corner < 6; corner++)
        EXPECT_TRUE(near(tangent_at(loaded, corner), corner < 3 ? Vec4{1, 0, 0, 1} : Vec4{0, 1, 0, -1}));
    EXPECT_EQ(loaded.stream<f32>(p.positions + 12, 6), (F32s{0, 0, 0, 1, 1, 0}));
    EXPECT_EQ(loaded.stream<f32>(loaded.model.morph_targets[0].positions + 12, 6), (F32s{0, 0, 0, 1, 1, 0}));
    EXPECT_EQ(loaded.stream<f32>(p.uvs + 12, 12), (F32s{0, 1, 1, 1, 1, 0, 0, 0, 0, 1, 1, 0}));
    EXPECT_TRUE(near(unpack_normal(loaded.model.geometry[p.normals + 5]), {0, 0, 1}));
}

TEST_F(Geometry, FlatNormalsAreMadeOnlyForTangents) {
    add_square();
    builder.add_accessor<f32>("VEC3", {0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1}); // two walls that meet along Y
    builder.add_accessor<f32>("VEC3", {0, 0, 0, 0, 0, -1, 0, 0, 0, 0, 0, 0});
    const std::string start =
        R"({"indices": 3, "attributes": {"POSITION": 4, "TEXCOORD_0": 2}, "targets": [{"POSITION": 5}], "material": )";
    const Loaded loaded = load(scene_of(start + "0}, " + start + "1}") + materials());
    ASSERT_LOADED(loaded);
    const Primitive& p = loaded.model.primitives[0];
    ASSERT_EQ(p.vertex_count, 6u);
    const std::vector<Vec3> changes = loaded.stream<Vec3>(loaded.model.morph_targets[0].normals, 6);
    for (usize corner = 0; corner < 6; corner++) {
        const u32 vertex = loaded.indices()[corner];
        EXPECT_TRUE(
            near(unpack_normal(loaded.model.geometry[p.normals + vertex]), corner < 3 ? Vec3{0, 0, 1} : Vec3{1, 0, 0}));
        EXPECT_TRUE(near(changes[vertex], corner < 3 ? Vec3{HALF_ROOT, 0, HALF_ROOT - 1} : Vec3{}));
    }
    EXPECT_EQ(loaded.model.primitives[1].normals, NONE);
    EXPECT_EQ(loaded.model.primitives[1].vertex_count, 4u);
}

std::vector<Vec4> tangents_of(const std::vector<Vec3>& positions, const std::vector<Vec2>& uvs, const U32s& indices) {
    const std::vector<Vec3> normals(positions.size(), {0, 0, 1});
    U32s packed(indices.size());
    EXPECT_TRUE(tangents_generate(
        {u32(positions.size()), positions.data(), normals.data(), uvs.data(), {indices.data(), indices.size()}},
        packed.data(), nullptr));
    std::vector<Vec4> tangents;
    for (const u32 word : packed) tangents.push_back(unpack_tangent(word));
    return tangents;
}

TEST(Tangents, AreWeightedByAngleAcrossWeldedVertices) {
    // At the origin: a right angle whose tangent is +X, and half of one whose tangent is (1, 1) / sqrt 2.
    const std::vector<Vec3> positions = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {-0.0f, 0, 0}, {0, 1, 0}, {-1, 1, 0}};
    const std::vector<Vec2> uvs = {{0, 0}, {1, 0}, {0, -1}, {0, 0}, {0, -1}, {-1, -2}};
    const std::vector<Vec4> tangents = tangents_of(positions, uvs, {0, 1, 2, 3, 4, 5});
    const Vec4 mean = to_vec4(normalize(Vec3{2 + HALF_ROOT, HALF_ROOT, 0}), 1);
    EXPECT_TRUE(near(tangents[0], mean));
    EXPECT_TRUE(near(tangents[3], mean));
    EXPECT_TRUE(near(tangents[1], {1, 0, 0, 1}));
    EXPECT_TRUE(near(tangents[5], {HALF_ROOT, HALF_ROOT, 0, 1}));
}

TEST(Tangents, TrianglesThatShareOnlyAVertexStayApart) {
    const std::vector<Vec4> tangents = tangents_of({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {-1, 0, 0}, {0, -1, 0}},
                                                   {{0, 0}, {1, 0}, {0, -1}, {0, -1}, {-1, 0}}, {0, 1, 2, 0, 3, 4});
    EXPECT_TRUE(near(tangents[0], {1, 0, 0, 1}));
    EXPECT_TRUE(near(tangents[3], {0, 1, 0, 1}));
}

TEST(Tangents, DegenerateTrianglesBorrowFromTheirNeighbours) {
    // The first triangle has no area, the second is sound, and the third has no area in UV.
    const std::vector<Vec4> tangents = tangents_of({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {-1, 0, 0}},
                                                   {{0, 0}, {0, -1}, {1, 0}, {2, 0}}, {0, 0, 1, 0, 1, 2, 0, 2, 3});
    for (usize corner = 0; corner < 8; corner++) EXPECT_TRUE(near(tangents[corner], {0, 1, 0, -1})) << corner;
    EXPECT_NEAR(tangents[8].z, 0, 1e-4); // nothing says which way, but it is a tangent
}

TEST_F(Geometry, ALargeMeshIsTheSameOnAnyNumberOfThreads) {
    constexpr u32 SIDE = 200;
    F32s positions, normals, uvs;
    U32s indices;
    for (u32 i = 0; i < SIDE * SIDE; i++) {
        const u32 x = i % SIDE, y = i / SIDE;
        const f32 angle = f32(x) * 0.02f;
        positions.insert(positions.end(), {sinf(angle), f32(y), cosf(angle)});
        normals.insert(normals.end(), {sinf(angle), 0, cosf(angle)});
        uvs.insert(uvs.end(), {f32(x), -f32(y)});
        if (x && y) indices.insert(indices.end(), {i - SIDE - 1, i - SIDE, i, i - SIDE - 1, i, i - 1});
    }
    builder.add_accessor<f32>("VEC3", positions);
    builder.add_accessor<f32>("VEC3", normals);
    builder.add_accessor<f32>("VEC2", uvs);
    builder.add_accessor<u32>("SCALAR", indices);
    const std::string start =
        R"({"indices": 3, "attributes": {"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2}, "material": )";
    const std::string members = scene_of(start + "0}, " + start + "1}") + materials();
    const TestPool threads(7);
    const Loaded alone = load(members), together = load(members, {.pool = threads.pool});
    ASSERT_LOADED(together);
    EXPECT_TRUE(alone.blob() == together.blob());
    const Primitive& p = together.model.primitives[0];
    EXPECT_TRUE(together.indices(0) == indices && together.indices(1) == indices &&
                together.stream<f32>(p.positions, positions.size()) == positions);
    EXPECT_EQ(p.bounds.max.y, SIDE - 1);
    for (usize i = 0; i < p.vertex_count; i++)
        ASSERT_TRUE(near(unpack_tangent(together.model.geometry[p.tangents + i]),
                         {normals[3 * i + 2], 0, -normals[3 * i], 1}, 1e-3f))
            << i;
}

TEST_F(Geometry, AClaimedSizeIsRefusedBeforeAnyWork) {
    builder.accessors.emplace_back(
        R"({"type": "VEC3", "componentType": 5126, "count": 300000000, "min": [0, 0, 0], "max": [0, 0, 0]})");
    const Loaded loaded = load(scene_of(R"({"attributes": {"POSITION": 0}})"), {.limits = {.decoded_bytes = GIB}});
    EXPECT_CONTAINS(loaded.error.message, "/accessors/0: the model would be larger than 1024 MiB");
}

} // namespace
} // namespace vt
