#include "asset/loaded.h"
#include "asset/tangents.h"
#include "formats/draco.h"
#include "formats/image.h"

#include <filesystem>
#include <thread>

namespace vt {
namespace {

using F32s = std::vector<f32>;
using Scenes = CookTest;

std::vector<u32> roots(const Loaded& loaded) {
    const Slice<const u32> nodes =
        model_range(loaded.model.numbers, loaded.model.scenes[loaded.model.facts.default_scene].nodes);
    return {nodes.begin(), nodes.end()};
}

TEST_F(Scenes, ThereIsAlwaysOne) {
    const std::string nodes = R"("nodes": [{}, {"children": [0]}, {}])";
    EXPECT_EQ(roots(load(nodes)), (std::vector<u32>{1, 2}));
    EXPECT_EQ(load(nodes).model.facts.file_scene_count, 0u);
    EXPECT_EQ(roots(load(nodes + R"(, "scenes": [{"nodes": [2]}, {"nodes": [1]}])")), std::vector<u32>{2});
    EXPECT_EQ(roots(load(nodes + R"(, "scenes": [{"nodes": [2]}, {"nodes": [1]}], "scene": 1)")), std::vector<u32>{1});
    add_square();
    const Loaded loaded = load(R"("meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 3}]}])");
    EXPECT_TRUE(roots(loaded).empty());
    EXPECT_CONTAINS(loaded.warnings(), "/nodes: there are meshes but no nodes");
}

TEST_F(Scenes, NodesAndWhatHangsOnThem) {
    add_square();
    builder.add_accessor<f32>("VEC3", {1, 2, 3, 4, 5, 6});
    builder.add_accessor<i16>("VEC4", {0, 0, 0, 32767, 0, 0, 23170, 23170}, R"("normalized": true)");
    builder.add_accessor<f32>("MAT4", {1, 2, 3, 0, 4, 5, 6, 0, 7, 8, 9, 0, 10, 11, 12, 1});
    const Loaded loaded =
        load(R"("meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 3}]}], "nodes": [
        {"name": "far", "translation": [6378137.125, 0, 0], "rotation": [0, 0, 2, 0], "children": [1], "camera": 0,
         "extensions": {"KHR_node_visibility": {"visible": false}, "KHR_lights_punctual": {"light": 0}}},
        {"matrix": [1, 0, 0, 0, 0, 2, 0, 0, 0, 0, 3, 0, 4, 5, 6, 1], "mesh": 0, "skin": 1,
         "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 4, "ROTATION": 5}}}}],
        "skins": [{"joints": [0], "inverseBindMatrices": 6}, {"joints": [1]}],
        "cameras": [{"type": "perspective", "perspective": {"yfov": 0.5, "znear": 2}}], "extensions": {"KHR_lights_punctual":
        {"lights": [{"type": "spot", "intensity": 7, "spot": {"innerConeAngle": 0.9, "outerConeAngle": 0.5}}]}})");
    ASSERT_LOADED(loaded);
    const Model& m = loaded.model;
    const Node &far = m.nodes[0], &child = m.nodes[1];
    EXPECT_STREQ(model_text(m, far.name), "far");
    EXPECT_TRUE(far.translation.x == 6378137.125 && far.rotation.z == 1 && !far.visible && far.light == 0 &&
                far.camera == 0 && far.matrix == NONE);
    EXPECT_TRUE(child.parent == 0 && child.visible && m.node_matrices[child.matrix].columns[3] == (DVec3{4, 5, 6}));
    ASSERT_EQ(child.copies.count, 2u);
    EXPECT_TRUE(near(m.copies[1].x, {0, -1, 0, 4}) && near(m.copies[1].y, {1, 0, 0, 5}) &&
                near(m.copies[0].z, {0, 0, 1, 3}));
    EXPECT_TRUE(near(m.joints[0].inverse_bind.y, {2, 5, 8, 11}) && near(m.joints[1].inverse_bind.y, {0, 1, 0, 0}));
    EXPECT_TRUE(m.cameras[0].yfov == 0.5f && m.cameras[0].znear == 2 && m.cameras[0].zfar == 0);
    EXPECT_TRUE(m.lights[0].kind == LightKind::Spot && m.lights[0].intensity == 7 && m.lights[0].inner_cone == 0.5f);
    EXPECT_EQ(child.skin, NONE);
    EXPECT_CONTAINS(loaded.warnings(), "/nodes/1/skin: the mesh has no joints");
}

TEST_F(Scenes, ALongChainNeedsNoRecursion) {
    std::string nodes = R"("nodes": [)";
    for (u32 i = 1; i < 100000; i++) nodes += R"({"children": [)" + std::to_string(i) + "]},";
    const Loaded loaded = load(nodes + "{}]");
    ASSERT_LOADED(loaded);
    EXPECT_EQ(loaded.model.nodes[99999].parent, 99998u);
}

TEST_F(Scenes, AnimationKeys) {
    builder.add_accessor<f32>("SCALAR", {1, 3, 2});
    builder.add_accessor<i8>("VEC4", {0, 0, 0, 127, 0, 0, 100, 0, 0, -127, 0, 0}, R"("normalized": true)");
    builder.add_accessor<f32>("SCALAR", {0.5f});
    builder.add_accessor<f32>("VEC3", {1, 2, 3, 4, 5, 6, 7, 8, 9});
    const Loaded loaded = load(
        R"("nodes": [{"matrix": [2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 4, 5, 6, 1]}, {}], "animations": [{"name": "go",
        "samplers": [{"input": 0, "output": 1}, {"input": 2, "output": 3, "interpolation": "CUBICSPLINE"}, {"input": 0, "output": 3, "interpolation": "STEP"}],
        "channels": [{"sampler": 0, "target": {"node": 0, "path": "rotation"}}, {"sampler": 1, "target": {"node": 1, "path": "scale"}},
        {"sampler": 2, "target": {"node": 1, "path": "translation"}}, {"sampler": 2, "target": {"path": "translation"}}]}])");
    ASSERT_LOADED(loaded);
    const Model& m = loaded.model;
    EXPECT_TRUE(m.animations[0].start == 0.5f && m.animations[0].end == 3);
    ASSERT_EQ(m.animations[0].channels.count, 3u);
    EXPECT_EQ(loaded.floats(m.channels[0].times, 3), (F32s{1, 3, 3}));
    EXPECT_EQ(loaded.floats(m.channels[0].values, 12), (F32s{0, 0, 0, 1, 0, 0, 1, 0, 0, -1, 0, 0}));
    EXPECT_TRUE(m.channels[1].interpolation == Interpolation::Cubic && m.channels[1].key_count == 1 &&
                m.channels[1].property == Property::Scale);
    EXPECT_TRUE(m.channels[2].interpolation == Interpolation::Step && m.channels[2].times == m.channels[0].times);
    EXPECT_EQ(loaded.floats(m.channels[2].values, 9), (F32s{1, 2, 3, 4, 5, 6, 7, 8, 9}));
    EXPECT_TRUE(m.nodes[0].matrix == NONE && m.nodes[0].translation == (DVec3{4, 5, 6}) &&
                near(m.nodes[0].scale, {2, 2, 2}));
    EXPECT_CONTAINS(loaded.warnings(), "/animations/0/samplers/0/input: times that go back");
    EXPECT_CONTAINS(loaded.warnings(), "/nodes/0/matrix: an animated node");
}

struct Pointers : CookTest {
    void SetUp() override {
        add_square();
        builder.add_accessor<f32>("SCALAR", {0}); // accessor 4; accessor 3 + n has n numbers
        builder.add_accessor<f32>("VEC2", {1, 2});
        builder.add_accessor<f32>("VEC3", {1, 2, 3});
        builder.add_accessor<f32>("VEC4", {0, 0, 0, 1});
        builder.add_image(png_of(1, 1, {1, 2, 3, 4}));
    }
    Loaded animate(const std::string& pointer, u32 width) {
        return load(
            R"("meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 3, "targets": [{"POSITION": 0}, {"POSITION": 0}]}]}],
            "nodes": [{"mesh": 0}, {"mesh": 0, "weights": [1, 1]}, {"mesh": 0}], "textures": [{"source": 0}],
            "materials": [{}, {"normalTexture": {"index": 0}, "emissiveTexture": {"index": 0}, "extensions": {"KHR_materials_clearcoat":
                {"clearcoatTexture": {"index": 0, "extensions": {"KHR_texture_transform": {"offset": [3, 4], "rotation": 2}}}}}}],
            "cameras": [{"type": "orthographic", "orthographic": {"xmag": 1, "ymag": 1, "znear": 1, "zfar": 2}}],
            "extensions": {"KHR_lights_punctual": {"lights": [{"type": "spot", "spot": {}}]}},
            "animations": [{"samplers": [{"input": 4, "interpolation": "STEP", "output": )" +
            std::to_string(3 + width) + R"(}],
            "channels": [{"sampler": 0, "target": {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": ")" +
            pointer + R"("}}}}]}])");
    }
};

TEST_F(Pointers, FindTheirTargets) {
    const struct {
        const char* pointer;
        Property property;
        u32 target;
        usize bytes_in;
        u32 width;
    } cases[] = {
        {"/nodes/2/translation", Property::Translation, 2, 0, 3},
        {"/nodes/1/rotation", Property::Rotation, 1, 0, 4},
        {"/nodes/1/weights", Property::Weights, 1, 0, 2},
        {"/nodes/1/weights/1", Property::Weights, 1, 4, 1},
        {"/nodes/0/extensions/KHR_node_visibility/visible", Property::Visibility, 0, 0, 1},
        {"/materials/0/pbrMetallicRoughness/baseColorFactor", Property::MaterialFloats, 0,
         offsetof(Material, base_color), 4},
        {"/materials/1/normalTexture/scale", Property::MaterialFloats, 1, offsetof(Material, normal_scale), 1},
        {"/materials/1/extensions/KHR_materials_volume/attenuationColor", Property::MaterialFloats, 1,
         offsetof(Material, attenuation_color), 3},
        {"/materials/1/emissiveTexture/extensions/KHR_texture_transform/scale", Property::UvTransformFloats, 0,
         offsetof(UvTransform, scale), 2},
        {"/extensions/KHR_lights_punctual/lights/0/spot/outerConeAngle", Property::LightFloats, 0,
         offsetof(Light, outer_cone), 1},
        {"/cameras/0/orthographic/ymag", Property::CameraFloats, 0, offsetof(Camera, ymag), 1},
    };
    for (const auto& expected : cases) {
        const Loaded loaded = animate(expected.pointer, expected.width);
        ASSERT_EQ(loaded.model.channels.count, 1u) << expected.pointer << loaded.error.message;
        const Channel& c = loaded.model.channels[0];
        EXPECT_TRUE(c.property == expected.property && c.target == expected.target &&
                    c.offset * 4 == expected.bytes_in && c.width == expected.width)
            << expected.pointer;
    }
}

TEST_F(Pointers, MeshWeightsMoveTheNodesThatHaveNoneOfTheirOwn) {
    const Loaded loaded = animate("/meshes/0/weights", 2);
    ASSERT_EQ(loaded.model.channels.count, 2u);
    EXPECT_TRUE(loaded.model.channels[0].target == 0 && loaded.model.channels[1].target == 2);
}

TEST_F(Pointers, KeepFeaturesAndTexturesThatStartAtZero) {
    const std::string clearcoat = "/materials/1/extensions/KHR_materials_clearcoat/";
    const Loaded coated = animate(clearcoat + "clearcoatFactor", 1),
                 glowing = animate("/materials/1/emissiveFactor", 3);
    ASSERT_TRUE(coated.ok && glowing.ok);
    EXPECT_TRUE(coated.model.materials[1].features == FEATURE_CLEARCOAT &&
                coated.model.materials[1].slots == (1u << SLOT_NORMAL | 1u << SLOT_CLEARCOAT));
    EXPECT_TRUE(glowing.model.materials[1].features == 0 &&
                glowing.model.materials[1].slots == (1u << SLOT_NORMAL | 1u << SLOT_EMISSIVE));
    const UvTransform t =
        animate(clearcoat + "clearcoatTexture/extensions/KHR_texture_transform/rotation", 1).model.uv_transforms[0];
    EXPECT_TRUE(t.offset == (Vec2{3, 4}) && t.scale == (Vec2{1, 1}) && t.rotation == 2 && t.material == 1 &&
                t.slot == SLOT_CLEARCOAT);
}

TEST_F(Pointers, OthersAreLeftOut) {
    for (const char* pointer : {"/nodes/3/scale", "/nodes/0/weights/2", "/nodes/0/extras/x",
                                "/cameras/0/perspective/yfov", "/materials/0/normalTexture/scale", "/nodes", "x"}) {
        const Loaded loaded = animate(pointer, 1);
        ASSERT_LOADED(loaded);
        EXPECT_EQ(loaded.model.channels.count, 0u);
        EXPECT_CONTAINS(loaded.notes(),
                        std::string("/animations/0/channels/0/target: ") + pointer + " cannot be animated");
    }
    EXPECT_CONTAINS(animate("/nodes/0/scale", 2).warnings(),
                    "/animations/0/channels/0/sampler: the output does not suit a target of 3 numbers");
}

using Loading = CookTest;

TEST_F(Loading, ErrorsNameTheFileOnce) {
    const std::string missing = dir.path("missing.glb");
    const Loaded loaded(missing);
    EXPECT_EQ(loaded.error.code, ErrorCode::Io);
    EXPECT_EQ(std::string(loaded.error.message).rfind(missing), 0u);
    f64 milliseconds = -1;
    Error error = {};
    EXPECT_FALSE(asset_time_parse(dir.write("bad.gltf", "{").c_str(), &milliseconds, &error));
    EXPECT_EQ(std::string(error.message).rfind(dir.path("bad.gltf")), 0u);
    EXPECT_TRUE(asset_time_parse(builder.write(dir.path("a.gltf"), R"("nodes": [{}])").c_str(), &milliseconds, &error));
    EXPECT_GE(milliseconds, 0);
}

TEST_F(Loading, RepeatedWarningsAreCounted) {
    std::string materials = R"("materials": [{})";
    for (u32 i = 0; i < 250; i++) materials += R"(, {"pbrMetallicRoughness": {"metallicFactor": 2}})";
    const Loaded loaded = load(materials + "]");
    EXPECT_EQ(loaded.model.warnings.count, 201u);
    EXPECT_CONTAINS(loaded.warnings(), "\nand 50 more\n");
}

TEST_F(Loading, ACancelledLoadFailsOrIsWhole) {
    add_square();
    builder.add_image(png_of(256, 256, std::vector<u8>(256 * 256 * 4, 9)));
    const std::string path =
        builder.write(dir.path("a.glb"),
                      scene_of(R"({"attributes": {"POSITION": 0, "TEXCOORD_0": 2}, "indices": 3, "material": 0})") +
                          R"(, "textures": [{"source": 0}], "materials": [{"normalTexture": {"index": 0}}])");
    const Loaded whole(path);
    const TestPool threads(2);
    std::atomic<bool> cancel = true;
    EXPECT_EQ(Loaded(path, {.cancel = &cancel}).error.code, ErrorCode::Cancelled);
    for (u32 round = 0; round < 40; round++) {
        cancel = false;
        std::jthread canceller([&] {
            std::this_thread::sleep_for(std::chrono::microseconds(20 * round));
            cancel = true;
        });
        const Loaded loaded(path, {.pool = threads.pool, .cancel = &cancel});
        EXPECT_TRUE(loaded.ok ? loaded.blob() == whole.blob() : loaded.error.code == ErrorCode::Cancelled);
    }
}

TEST_F(Loading, MeshoptViewsAreDecodedOrRefused) {
    builder.add_accessor<f32>("VEC3", F32s(9, 0));
    // An index sequence: the header, then steps of +2, -1 and -1 (zigzag, shifted past the baseline bit), then the
    // tail.
    builder.add_view(std::vector<u8>{0xd1, 8, 2, 2, 0, 0, 0, 0});
    builder.views.emplace_back(R"({"buffer": 0, "byteLength": 6, "extensions": {"EXT_meshopt_compression":
        {"buffer": 0, "byteOffset": 36, "byteLength": 8, "byteStride": 2, "count": 3, "mode": "INDICES"}}})");
    builder.accessors.emplace_back(R"({"type": "SCALAR", "componentType": 5123, "count": 3, "bufferView": 2})");
    const std::string members = scene_of(R"({"attributes": {"POSITION": 0}, "indices": 1})") +
                                R"(, "extensionsUsed": ["EXT_meshopt_compression"])";
    const Loaded loaded = load(members);
    ASSERT_LOADED(loaded);
    EXPECT_EQ(loaded.indices(), (std::vector<u32>{2, 1, 0}));
    builder.binary[36] = 0;
    EXPECT_CONTAINS(load(members).error.message, ": /bufferViews/2: ");
}

TEST_F(Loading, ACodecThatIsLeftOutIsRefusedByNameOrPassedBy) {
    add_square();
    const std::string members =
        scene_of(R"({"attributes": {"POSITION": 0}, "indices": 3, "extensions": {"KHR_draco_mesh_compression":
        {"bufferView": 0, "attributes": {"POSITION": 0}}}})") +
        R"(, "extensionsUsed": ["KHR_draco_mesh_compression"])";
    if (draco_supported()) { // the view holds no Draco stream
        EXPECT_CONTAINS(load(members).error.message, "/meshes/0/primitives/0/extensions/KHR_draco_mesh_compression: ");
    } else {
        EXPECT_EQ(load(members).indices().size(), 6u);
        EXPECT_CONTAINS(load(members + R"(, "extensionsRequired": ["KHR_draco_mesh_compression"])").error.message,
                        "no decoder for KHR_draco_mesh_compression");
    }
    EXPECT_EQ(load(R"("extensionsUsed": ["EXT_texture_webp"], "extensionsRequired": ["EXT_texture_webp"])").ok,
              image_kind_supported(ImageKind::Webp));
}

// The public samples, where they are at hand.
struct Samples : testing::Test {
    TestPool threads{3};
    void SetUp() override {
        if (!std::filesystem::exists("../shared/corpus")) GTEST_SKIP();
    }
};

TEST_F(Samples, AllCook) {
    usize count = 0;
    for (const char* folder : {"../shared/corpus/Models", "../shared/corpus/asset-generator", "../shared/twins"}) {
        for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
            const std::string name = entry.path().filename();
            if (!name.ends_with(".gltf") && !name.ends_with(".glb")) continue;
            const Loaded loaded(entry.path(), {.pool = threads.pool});
            if (strstr(loaded.error.message, "this build") || strstr(loaded.warnings().c_str(), "this build")) continue;
            EXPECT_EQ(loaded.ok, name != "Compatibility_04.gltf" && name != "Compatibility_05.gltf")
                << name << loaded.error.message;
            EXPECT_EQ(loaded.model.warnings.count > 0, name.starts_with("lenient-") && !name.ends_with("-plain.glb"))
                << name << loaded.warnings();
            count++;
        }
    }
    EXPECT_GT(count, 250u);
}

TEST_F(Samples, GeneratedTangentsMatchThoseThatBlenderWrote) {
    const Loaded loaded("../shared/corpus/Models/NormalTangentMirrorTest/glTF/NormalTangentMirrorTest.gltf");
    ASSERT_LOADED(loaded);
    const Primitive& p = loaded.model.primitives[0];
    const std::vector<Vec3> positions = loaded.stream<Vec3>(p.positions, p.vertex_count);
    const std::vector<Vec2> uvs = loaded.stream<Vec2>(p.uvs, p.vertex_count);
    std::vector<Vec3> normals;
    for (const u32 packed : loaded.stream<u32>(p.normals, p.vertex_count)) normals.push_back(unpack_normal(packed));
    const Slice<const u32> indices = loaded.model.geometry.sub(p.indices, p.index_count);
    std::vector<u32> tangents(p.index_count);
    ASSERT_TRUE(tangents_generate({p.vertex_count, positions.data(), normals.data(), uvs.data(), indices},
                                  tangents.data(), threads.pool));
    for (usize i = 0; i < indices.count; i++)
        ASSERT_TRUE(
            near(unpack_tangent(tangents[i]), unpack_tangent(loaded.model.geometry[p.tangents + indices[i]]), 0.01f))
            << i;
}

TEST_F(Samples, DracoMatchesThePlainFile) {
    if (!draco_supported()) GTEST_SKIP();
    usize compared = 0;
    for (const auto& model : std::filesystem::directory_iterator("../shared/corpus/Models")) {
        const std::string file = model.path().filename().string() + ".gltf";
        if (!exists(model.path() / "glTF-Draco" / file) || !exists(model.path() / "glTF" / file)) continue;
        const LoadOptions options = {.pool = threads.pool, .limits = {.image_side = 1}};
        const Loaded draco(model.path() / "glTF-Draco" / file, options), plain(model.path() / "glTF" / file, options);
        ASSERT_EQ(draco.model.primitives.count, plain.model.primitives.count) << file;
        for (usize i = 0; i < plain.model.primitives.count; i++, compared++) {
            const Primitive &a = draco.model.primitives[i], &b = plain.model.primitives[i];
            const f32 tolerance = 0.01f * length(b.bounds.max - b.bounds.min);
            EXPECT_TRUE(near(a.bounds.min, b.bounds.min, tolerance) && near(a.bounds.max, b.bounds.max, tolerance))
                << file;
            EXPECT_TRUE(a.joint_limit == b.joint_limit && a.uv_sets == b.uv_sets && a.index_count <= b.index_count &&
                        a.index_count > b.index_count * 0.9)
                << file;
        }
    }
    EXPECT_GT(compared, 0u);
}

} // namespace
} // namespace vt
