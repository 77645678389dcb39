#include "formats/gltf_accessor.h"
#include "formats/guarded.h"
#include "support/gltf_builder.h"
#include "support/temp_dir.h"

#include <filesystem>
#include <gtest/gtest.h>
#include <random>
#include <sys/stat.h>
#include <thread>

namespace vt {
namespace {

using namespace std::string_literals;
using Strings = std::vector<std::string>;
using Floats = std::vector<f32>;
using Indices = std::vector<u32>;

template <typename List>
auto list(const List& items) {
    return std::vector(std::begin(items), std::end(items));
}

template <typename List>
Strings strings(const List& items) {
    Strings result;
    for (Str item : items) result.push_back(string_of(item));
    return result;
}

struct Document : Gltf {
    Error error = {};
    bool ok = false;

    Document() : Gltf{} {}
    ~Document() { gltf_close(this); }
    // The error, or else the warnings.
    std::string verdict() const {
        std::string text = ok ? "" : "error: "s + error.message;
        for (Str warning : warnings) text += ok ? "warning: " + string_of(warning) : "";
        return text;
    }
};

struct Parsed : Document {
    Guarded memory;
    explicit Parsed(const std::string& file) : memory(file) { ok = gltf_parse(str_bytes(memory.text), this, &error); }
};

struct Opened : Document {
    explicit Opened(const std::string& path, const char* root = nullptr) {
        ok = gltf_open(path.c_str(), {root}, this, &error);
    }
    std::string image(u32 index) {
        Bytes bytes;
        Error failure;
        return gltf_image_bytes(this, index, &bytes, &failure) ? string_of(bytes) : failure.message;
    }
};

std::string with_asset(const std::string& members) { return GltfBuilder().gltf(members); }

// Accessors: 0 three Vec3, 1 three u16, 2 three Vec2, 3 three Vec4, 4 three Vec4 of u8, 5 three floats, 6 two Vec3,
// 7 one Mat4, 8 six floats.
GltfBuilder stock() {
    GltfBuilder builder;
    builder.add_accessor<f32>("VEC3", {0, 0, 0, 1, 0, 0, 0, 2, -3});
    builder.add_accessor<u16>("SCALAR", {0, 1, 2});
    builder.add_accessor("VEC2", Floats(6));
    builder.add_accessor("VEC4", Floats(12));
    builder.add_accessor("VEC4", std::vector<u8>(12, 51));
    builder.add_accessor<f32>("SCALAR", {0, 1, 2});
    builder.add_accessor("VEC3", Floats(6));
    builder.add_accessor("MAT4", Floats(16));
    builder.add_accessor("SCALAR", Floats(6));
    return builder;
}

const std::string SCENE = R"(
  "animations": [{"name": "walk",
    "channels": [{"target": {"path": "rotation", "node": 1}, "sampler": 0}, {"sampler": 1, "target": {"node": 1, "path": "weights"}},
      {"sampler": 0, "target": {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": "\/materials\/0"}}}},
      {"sampler": 0, "target": {"path": "scale"}}, {"sampler": 0, "target": {"node": 0, "path": "colour"}}],
    "samplers": [{"input": 5, "output": 3}, {"interpolation": "STEP", "input": 5, "output": 8}]}],
  "scenes": [{"nodes": [2], "name": "main"}], "scene": 0.0,
  "nodes": [
    {"extras": {"mesh": [99]}},
    {"name": "a\tb", "mesh": 0, "skin": 0, "weights": [0.5, 1], "translation": [6378137.123456789, -2, 3e0],
     "rotation": [0, 0.6, 0, 0.8], "scale": [1, 2, 3], "matrix": [1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1],
     "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"_ID": 5, "SCALE": 0, "ROTATION": 3}}}},
    {"children": [1, 0], "camera": 1, "matrix": [2,0,0,0, 0,2,0,0, 0,0,2,0, 4000000.001,5,6,1],
     "extensions": {"KHR_lights_punctual": {"light": 1}, "KHR_node_visibility": {"visible": false}, "ACME_x": {}}}],
  "skins": [{"joints": [0], "inverseBindMatrices": 7, "skeleton": 2}],
  "cameras": [{"type": "perspective", "perspective": {"yfov": 0.5, "znear": 0.25}},
              {"orthographic": {"xmag": 1, "ymag": 2, "znear": 0, "zfar": 9}, "name": "top", "type": "orthographic"}],
  "materials": [{}, {}],
  "meshes": [{"extras": {"targetNames": ["smile"]}, "weights": [0.25, 0], "primitives": [
    {"attributes": {"TEXCOORD_12": 2, "WEIGHTS_0": 3, "_HEAT": 99, "POSITION": 0, "JOINTS_0": 4, "TEXCOORD_0": 2, "COLOR_1": 3},
     "indices": 1, "material": 1, "mode": 5, "targets": [{"POSITION": 0, "TANGENT": 0}, {"NORMAL": 0}],
     "extensions": {"KHR_materials_variants": {"mappings": [{"material": 0, "variants": [1, 0]}]},
                    "KHR_draco_mesh_compression": {"bufferView": 2, "attributes": {"NORMAL": 1, "POSITION": 40}}}},
    {"attributes": {"POSITION": 6}}]}],
  "extensionsUsed": ["KHR_materials_unlit", "ACME_x"], "extensionsRequired": ["KHR_draco_mesh_compression"],
  "extensions": {"KHR_materials_variants": {"variants": [{"name": "red"}, {"name": "blue"}]},
    "KHR_lights_punctual": {"lights": [{"type": "directional"},
      {"spot": {"outerConeAngle": 0.5}, "type": "spot", "color": [1, 0.5, 0], "intensity": 20, "range": 7}]}})";

TEST(Gltf, ReadsNodesAndScenes) {
    const Parsed gltf(stock().gltf(SCENE));
    ASSERT_EQ(gltf.verdict(), "");
    EXPECT_EQ(strings(gltf.notes),
              Strings{"/extensionsUsed/1: the extension \"ACME_x\" is not supported, and is ignored"});
    EXPECT_EQ(gltf.scene, 0u);
    EXPECT_EQ(list(gltf.scenes[0].nodes), Indices{2});

    const GltfNode &plain = gltf.nodes[0], &posed = gltf.nodes[1], &root = gltf.nodes[2];
    EXPECT_EQ((Indices{plain.parent, plain.mesh, plain.skin, plain.camera, plain.light}),
              (Indices{2, NONE, NONE, NONE, NONE}));
    EXPECT_EQ(list(plain.rotation), (Floats{0, 0, 0, 1}));
    EXPECT_TRUE(plain.visible && !plain.matrix && !posed.matrix && !root.visible);
    EXPECT_EQ(string_of(posed.name), "a\tb");
    EXPECT_EQ(list(posed.translation), (std::vector<f64>{6378137.123456789, -2, 3}));
    EXPECT_EQ(list(posed.rotation), (Floats{0, 0.6f, 0, 0.8f}));
    EXPECT_EQ(list(posed.scale), (Floats{1, 2, 3}));
    EXPECT_EQ(list(posed.weights), (Floats{0.5f, 1}));
    const GltfInstancing& copies = *posed.instancing;
    EXPECT_EQ((Indices{copies.translation, copies.rotation, copies.scale, copies.count}), (Indices{NONE, 3, 0, 3}));
    EXPECT_EQ(root.matrix[12], 4000000.001);
    EXPECT_EQ(list(root.children), (Indices{1, 0}));
    EXPECT_EQ((Indices{root.parent, root.camera, root.light, gltf.skins[0].inverse_bind_matrices}),
              (Indices{NONE, 1, 1, 7}));

    const GltfCamera &lens = gltf.cameras[0], &top = gltf.cameras[1];
    EXPECT_TRUE(!lens.orthographic && top.orthographic && top.name == "top");
    EXPECT_EQ((Floats{lens.yfov, lens.aspect_ratio, lens.znear, lens.zfar, top.xmag, top.ymag, top.zfar}),
              (Floats{0.5f, 0, 0.25f, 0, 1, 2, 9}));
    const GltfLight &sun = gltf.lights[0], &spot = gltf.lights[1];
    EXPECT_TRUE(sun.type == GltfLightType::Directional && spot.type == GltfLightType::Spot);
    EXPECT_EQ((Floats{sun.intensity, sun.range, spot.color[1], spot.intensity, spot.range, spot.outer_cone_angle}),
              (Floats{1, 0, 0.5f, 20, 7, 0.5f}));
}

TEST(Gltf, ReadsMeshesAndAnimations) {
    using enum GltfSemantic;
    const Parsed gltf(string_of(stock().glb(SCENE)));
    ASSERT_EQ(gltf.verdict(), "");
    const GltfMesh& mesh = gltf.meshes[0];
    EXPECT_EQ(strings(mesh.target_names), (Strings{"smile", ""}));
    EXPECT_EQ(list(mesh.weights), (Floats{0.25f, 0}));
    const GltfPrimitive &rich = mesh.primitives[0], &bare = mesh.primitives[1];
    const Slice<GltfAttribute> all = rich.attributes;
    EXPECT_EQ((Indices{u32(all.count), gltf_attribute(all, Position), gltf_attribute(all, Normal),
                       gltf_attribute(all, Texcoord, 12), gltf_attribute(all, Color), gltf_attribute(all, Color, 1),
                       gltf_attribute(all, Joints)}),
              (Indices{6, 0, NONE, 2, NONE, 3, 4}));
    EXPECT_EQ((Indices{rich.indices, rich.material, rich.vertex_count, bare.indices, bare.material, bare.vertex_count}),
              (Indices{1, 1, 3, NONE, NONE, 2}));
    EXPECT_TRUE(rich.mode == GltfMode::TriangleStrip && bare.mode == GltfMode::Triangles);
    EXPECT_EQ(gltf_attribute(rich.targets[1], Normal), 0u);
    EXPECT_EQ((Indices{rich.draco->view, u32(rich.draco->attributes.count), rich.draco->attributes[0].accessor}),
              (Indices{2, 1, 40}));
    EXPECT_EQ(list(rich.mappings[0].variants), (Indices{1, 0}));
    EXPECT_EQ(strings(gltf.variants), (Strings{"red", "blue"}));
    EXPECT_EQ(list(gltf.accessors[0].max), (Floats{1, 2, 0}));

    const GltfAnimation& walk = gltf.animations[0];
    std::vector<GltfPath> paths;
    for (const GltfChannel& channel : walk.channels) paths.push_back(channel.path);
    EXPECT_EQ(paths, (std::vector{GltfPath::Rotation, GltfPath::Weights, GltfPath::Pointer, GltfPath::Ignored,
                                  GltfPath::Ignored}));
    EXPECT_EQ(string_of(walk.channels[2].pointer), "/materials/0");
    EXPECT_TRUE(walk.samplers[0].interpolation == GltfInterpolation::Linear &&
                walk.samplers[1].interpolation == GltfInterpolation::Step);
}

TEST(Gltf, ReadsEveryMaterialFactor) {
    const Parsed gltf(with_asset(R"("materials": [{}, {"alphaMode": "MASK", "doubleSided": true, "alphaCutoff": 1,
      "pbrMetallicRoughness": {"baseColorFactor": [2, 3, 4, 5], "metallicFactor": 6, "roughnessFactor": 7},
      "emissiveFactor": [8, 9, 10], "extensions": {"KHR_materials_unlit": {"": 0},
      "KHR_materials_emissive_strength": {"emissiveStrength": 11}, "KHR_materials_ior": {"ior": 12},
      "KHR_materials_specular": {"specularFactor": 13, "specularColorFactor": [14, 15, 16]},
      "KHR_materials_clearcoat": {"clearcoatFactor": 17, "clearcoatRoughnessFactor": 18},
      "KHR_materials_sheen": {"sheenColorFactor": [19, 20, 21], "sheenRoughnessFactor": 22},
      "KHR_materials_transmission": {"transmissionFactor": 23},
      "KHR_materials_volume": {"thicknessFactor": 24, "attenuationDistance": 25, "attenuationColor": [26, 27, 28]},
      "KHR_materials_dispersion": {"dispersion": 29},
      "KHR_materials_diffuse_transmission": {"diffuseTransmissionFactor": 30, "diffuseTransmissionColorFactor": [31, 32, 33]},
      "KHR_materials_iridescence": {"iridescenceFactor": 34, "iridescenceIor": 35, "iridescenceThicknessMinimum": 36,
                                    "iridescenceThicknessMaximum": 37},
      "KHR_materials_anisotropy": {"anisotropyStrength": 38, "anisotropyRotation": 39},
      "KHR_materials_pbrSpecularGlossiness": {"diffuseFactor": [40, 41, 42, 43], "specularFactor": [44, 45, 46],
                                              "glossinessFactor": 47}}}])"));
    ASSERT_EQ(gltf.verdict(), "");
    const GltfMaterial &plain = gltf.materials[0], &full = gltf.materials[1];
    EXPECT_TRUE(full.alpha_mode == GltfAlphaMode::Mask && full.double_sided && full.unlit && full.specular_glossiness);
    EXPECT_FALSE(plain.alpha_mode != GltfAlphaMode::Opaque || plain.double_sided || plain.unlit ||
                 plain.specular_glossiness);
    EXPECT_EQ((Floats{plain.alpha_cutoff, plain.metallic, plain.ior, plain.iridescence_ior}),
              (Floats{0.5f, 1, 1.5f, 1.3f}));
    // The file counts up in the order of the struct.
    for (usize i = 0; i < 47; i++)
        EXPECT_EQ(load_unaligned<f32>(bytes_of(full).data + offsetof(GltfMaterial, alpha_cutoff) + 4 * i), f32(i + 1));
}

TEST(Gltf, ReadsEveryTextureSlot) {
    const Strings PATHS = {"pbrMetallicRoughness/baseColor",
                           "pbrMetallicRoughness/metallicRoughness",
                           "normal",
                           "occlusion",
                           "emissive",
                           "*specular/specular",
                           "*specular/specularColor",
                           "*clearcoat/clearcoat",
                           "*clearcoat/clearcoatRoughness",
                           "*clearcoat/clearcoatNormal",
                           "*sheen/sheenColor",
                           "*sheen/sheenRoughness",
                           "*transmission/transmission",
                           "*volume/thickness",
                           "*diffuse_transmission/diffuseTransmission",
                           "*diffuse_transmission/diffuseTransmissionColor",
                           "*iridescence/iridescence",
                           "*iridescence/iridescenceThickness",
                           "*anisotropy/anisotropy",
                           "*pbrSpecularGlossiness/diffuse",
                           "*pbrSpecularGlossiness/specularGlossiness"};
    ASSERT_EQ(PATHS.size(), GLTF_SLOT_COUNT);
    for (u32 i = 0; i < GLTF_SLOT_COUNT; i++) {
        const GltfSlot slot = GltfSlot(i);
        const std::string path =
            (PATHS[i][0] == '*' ? "extensions/KHR_materials_" + PATHS[i].substr(1) : PATHS[i]) + "Texture";
        EXPECT_EQ(gltf_slot_path(slot), path);
        std::string material =
            R"({"extensions": {"KHR_texture_transform": {"texCoord": 2, "offset": [3, 4], "rotation": 5,
                                   "scale": [6, 7]}}, "index": 1, "texCoord": 1, "scale": 8, "strength": 9})";
        for (std::filesystem::path rest = path; !rest.empty(); rest = rest.parent_path())
            material = "{\"" + rest.filename().string() + "\": " + material + "}";
        const Parsed gltf(with_asset(R"("textures": [{}, {}], "materials": [)" + material + "]"));
        ASSERT_EQ(gltf.verdict(), "");
        ASSERT_EQ(gltf.materials[0].textures.count, 1u);
        const GltfTextureInfo* info = gltf_material_texture(gltf.materials[0], slot);
        ASSERT_TRUE(info && info->texture == 1 && info->texcoord == 2) << path;
        const f32 strength = path.ends_with("ormalTexture") ? 8 : slot == GltfSlot::Occlusion ? 9 : 1;
        EXPECT_EQ((Floats{info->offset[1], info->rotation, info->scale[0], info->strength}),
                  (Floats{4, 5, 6, strength}));
    }
}

TEST(Gltf, ReadsTexturesAndMetadata) {
    for (const std::string xmp : {"KHR_xmp_json_ld", "KHR_xmp"}) {
        const Parsed gltf(
            R"({"images": [{"uri": "a.png"}, {"uri": "a.webp"}, {"uri": "a.ktx2", "mimeType": "image/ktx2"}],
          "samplers": [{}, {"magFilter": 9728, "minFilter": 9986, "wrapS": 33071, "wrapT": 33648}],
          "textures": [{"sampler": 1, "source": 0, "extensions": {"EXT_texture_webp": {"source": 1}, "KHR_texture_basisu": {"source": 2}}}],
          "extensions": {")" +
            xmp + R"(": {"packets": [{}, {"dc:title" : [ "A b" ]}]}},
          "asset": {"version": "2.3", "minVersion": "2.0", "generator": "g", "copyright": "\u00a9", "extensions": {")" +
            xmp + R"(": {"packet": 1}}}})");
        ASSERT_EQ(gltf.verdict(), "");
        const GltfTexture& texture = gltf.textures[0];
        EXPECT_EQ((Indices{texture.sampler, texture.image, texture.webp_image, texture.basisu_image}),
                  (Indices{1, 0, 1, 2}));
        const GltfSampler &plain = gltf.samplers[0], &set = gltf.samplers[1];
        EXPECT_TRUE(plain.min_filter == GltfFilter::Unset && plain.wrap_t == GltfWrap::Repeat);
        EXPECT_TRUE(set.mag_filter == GltfFilter::Nearest && set.min_filter == GltfFilter::NearestMipmapLinear &&
                    set.wrap_s == GltfWrap::ClampToEdge && set.wrap_t == GltfWrap::MirroredRepeat);
        EXPECT_EQ(strings(list<Str[4]>(
                      {gltf.generator, gltf.copyright, gltf.images[2].mime_type, gltf.xmp_packets[gltf.xmp_packet]})),
                  (Strings{"g", "\xc2\xa9", "image/ktx2", R"({"dc:title":["A b"]})"}));
    }
}

// Each case is the document's members and the start of its verdict.
void expect_verdicts(const GltfBuilder& builder, std::initializer_list<std::pair<std::string, std::string>> cases) {
    for (const auto& [members, expected] : cases)
        EXPECT_EQ(Parsed(builder.gltf(members)).verdict().substr(0, expected.size()), expected) << members;
}

std::string primitive(const std::string& members) { return R"("meshes": [{"primitives": [{)" + members + "}]}]"; }
std::string animation(const std::string& sampler, const std::string& path) {
    return R"("nodes": [{}], "animations": [{"samplers": [{)" + sampler +
           R"(}], "channels": [{"sampler": 0, "target": {"node": 0, "path": ")" + path + "\"}}]}]";
}

TEST(GltfValidate, RefusesWithPlaceAndCause) {
    const std::string at = "error: /meshes/0/primitives/0", position = R"("attributes": {"POSITION": 0}, )";
    expect_verdicts(
        stock(),
        {
            {primitive(position + R"("indices": 9)"), at + "/indices: accessor 9 is out of range: there are 9"},
            {primitive(position + R"("indices": 5)"), at + "/indices: accessor 5 must hold unsigned integers"},
            {primitive(position + R"("indices": 4)"), at + "/indices: accessor 4 is VEC4, and must be SCALAR"},
            {primitive(position + R"("indices": -1)"), at + "/indices: -1 is negative (line 1"},
            {primitive(position + R"("material": 0)"), at + "/material: material 0 is out of range"},
            {primitive(position + R"("mode": 7)"), at + "/mode: 7 is not a known value"},
            {primitive(position + R"("targets": [{"POSITION": 6}])"),
             at + "/targets/0/POSITION: accessor 6 has 2 elements, but the primitive has 3"},
            {primitive(position + R"("extensions": {"KHR_draco_mesh_compression": {}})"),
             at + "/extensions/KHR_draco_mesh_compression/bufferView: is missing"},
            {primitive(
                 position +
                 R"("extensions": {"KHR_materials_variants": {"mappings": [{"material": 0, "variants": [0]}]}})") +
                 R"(, "materials": [{}])",
             at + "/extensions/KHR_materials_variants/mappings/0/variants/0: variant 0 is out of range"},
            {primitive(R"("attributes": {"POSITION": 0, "NORMAL": 6})"),
             at + "/attributes/NORMAL: accessor 6 has 2 elements"},
            {primitive(R"("attributes": {"COLOR_3": 2})"),
             at + "/attributes/COLOR_3: accessor 2 is VEC2, and must be VEC3 or VEC4"},
            {primitive(R"("attributes": {"JOINTS_0": 3})"), at + "/attributes/JOINTS_0: must be unsigned integers"},
            {primitive(R"("attributes": {"POSITION": 0, "POSITION": 0})"),
             at + "/attributes: names an attribute twice"},
            {primitive(""), at + ": \"attributes\" is missing"},
            {R"("nodes": [{"mesh": 0}])", "error: /nodes/0/mesh: mesh 0 is out of range"},
            {R"("nodes": [{"skin": 0}])", "error: /nodes/0/skin: skin 0"},
            {R"("nodes": [{"camera": 0}])", "error: /nodes/0/camera: camera 0"},
            {R"("nodes": [{"extensions": {"KHR_lights_punctual": {"light": 0}}}])",
             "error: /nodes/0/extensions/KHR_lights_punctual/light: light 0"},
            {R"("nodes": [{"extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0, "SCALE": 6}}}}])",
             "error: /nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/SCALE: accessor 6 has 2 elements, but "
             "there are 3"},
            {R"("nodes": [{"scale": [1, 2]}])", "error: /nodes/0/scale: expected 3 numbers, found 2"},
            {R"("nodes": [{"children": [1]}])", "error: /nodes/0/children/0: node 1 is out of range: there is 1"},
            {R"("nodes": [{"children": [null]}])", "error: /nodes/0/children/0: is missing"},
            {R"("nodes": [{"children": [0]}])", "error: /nodes/0: is its own ancestor"},
            {R"("nodes": [{}, {"children": [2]}, {"children": [0, 1]}])", "error: /nodes/2: is its own ancestor"},
            {R"("nodes": [{"children": [2]}, {"children": [2]}, {}])",
             "error: /nodes/1/children/0: node 2 already has a parent, node 0"},
            {R"("nodes": [{"children": [1]}, {}], "scenes": [{"nodes": [1]}])",
             "error: /scenes/0/nodes/0: node 1 is not a root"},
            {R"("scenes": [{"nodes": [0]}])", "error: /scenes/0/nodes/0: node 0 is out of range"},
            {R"("scenes": [{}], "scene": 1)", "error: /scene: scene 1 is out of range"},
            {R"("skins": [{}])", "error: /skins/0: \"joints\" is missing"},
            {R"("skins": [{"joints": [0]}])", "error: /skins/0/joints/0: node 0"},
            {R"("nodes": [{}, {}], "skins": [{"joints": [0, 1], "inverseBindMatrices": 7}])",
             "error: /skins/0/inverseBindMatrices: accessor 7 has 1 matrices for 2 joints"},
            {R"("cameras": [{"type": "perspective"}])", "error: /cameras/0: \"perspective\" is missing"},
            {animation(R"("input": 1, "output": 0)", "scale"),
             "error: /animations/0/samplers/0/input: accessor 1 must hold floats"},
            {animation(R"("input": 5, "output": 6)", "scale"),
             "error: /animations/0/samplers/0/output: accessor 6 has 2 elements"},
            {animation(R"("input": 5, "output": 0, "interpolation": "CUBICSPLINE")", "scale"),
             "error: /animations/0/samplers/0/output: accessor 0 has 3 elements, and 3 keys need a multiple of 9"},
            {animation(R"("input": 5, "output": 0)", "rotation"),
             "error: /animations/0/samplers/0/output: accessor 0 is VEC3, and must be VEC4"},
            {R"("animations": [{"channels": [{"sampler": 0}]}])", "error: /animations/0/channels/0/sampler: sampler 0"},
            {R"("images": [{"bufferView": 9}])", "error: /images/0/bufferView: buffer view 9"},
            {R"("textures": [{"source": 0}])", "error: /textures/0/source: image 0"},
            {R"("textures": [{"sampler": 0}])", "error: /textures/0/sampler: sampler 0"},
            {R"("samplers": [{"wrapS": 1}])", "error: /samplers/0/wrapS: 1 is not a known value"},
            {R"("materials": [{"normalTexture": {"index": 0}}])", "error: /materials/0/normalTexture/index: texture 0"},
            {R"("materials": [{"alphaMode": "\u001b[2J\u009b"}])",
             "error: /materials/0/alphaMode: \"?[2J?\" is not a known value"},
            {R"("nodes": 1, "extensionsRequired": ["KHR_texture_basisu", "ACME_x"])",
             "error: /extensionsRequired/1: the extension \"ACME_x\" is not supported"},
        });
}

TEST(GltfValidate, KeepsDataInsideItsBuffer) {
    const std::string buffers = R"("buffers": [{"byteLength": 64, "uri": "a.bin"}], )";
    const auto view = [&](const std::string& members) {
        return buffers + R"("bufferViews": [{"buffer": 0, )" + members + "}]";
    };
    const auto accessor = [&](const std::string& members) {
        return view(R"("byteLength": 44, "byteStride": 16)") + R"(, "accessors": [{"componentType": 5126, )" + members +
               "}]";
    };
    const auto sparse = [&](int count, int index_offset, int value_offset) {
        return accessor(R"("type": "VEC3", "count": 3, "sparse": {"count": )" + std::to_string(count) +
                        R"(, "indices": {"bufferView": 0, "componentType": 5123, "byteOffset": )" +
                        std::to_string(index_offset) + R"(}, "values": {"bufferView": 0, "byteOffset": )" +
                        std::to_string(value_offset) + "}}");
    };
    const auto meshopt = [&](const std::string& members) {
        return view(R"("byteLength": 48, "extensions": {"EXT_meshopt_compression": {"buffer": 0, "byteLength": 9, )" +
                    members + "}}");
    };
    const std::string compressed = "error: /bufferViews/0/extensions/EXT_meshopt_compression";
    for (const std::string& fits : {view(R"("byteOffset": 60, "byteLength": 4)"), sparse(2, 40, 20),
                                    accessor(R"("bufferView": 0, "type": "VEC3", "count": 3)")})
        EXPECT_EQ(Parsed(with_asset(fits)).verdict(), "");
    expect_verdicts({},
                    {
                        {view(R"("byteOffset": 61, "byteLength": 4)"),
                         "error: /bufferViews/0: 4 bytes at offset 61 do not fit in the 64 of buffer 0"},
                        {view(R"("byteOffset": 18446744073709551615, "byteLength": 4)"),
                         "error: /bufferViews/0/byteOffset: 18446744073709551615 is too large"},
                        {accessor(R"("bufferView": 0, "type": "VEC4", "count": 3)"),
                         "error: /accessors/0: 3 elements (48 bytes) at offset 0 do not fit in the 44"},
                        {accessor(R"("bufferView": 0, "type": "VEC3", "count": 268435457)"),
                         "error: /accessors/0: 268435457 elements (4294967308 bytes)"},
                        {accessor(R"("bufferView": 0, "type": "VEC3", "count": 1, "byteOffset": 4294967296)"),
                         "error: /accessors/0: 1 elements"},
                        {accessor(R"("bufferView": 0, "type": "MAT3", "count": 1)"),
                         "error: /accessors/0: elements of 36 bytes do not fit the stride"},
                        {accessor(R"("type": "VEC3")"), "error: /accessors/0: \"count\" is missing"},
                        {sparse(4, 0, 0), "error: /accessors/0/sparse/count: 4 is more than the accessor's 3"},
                        {sparse(2, 41, 20), "error: /accessors/0/sparse/indices: 2 elements (4 bytes) at offset 41"},
                        {sparse(2, 40, 21), "error: /accessors/0/sparse/values: 2 elements (24 bytes) at offset 21"},
                        {meshopt(R"("mode": "ATTRIBUTES", "byteStride": 12, "count": 5)"),
                         compressed + ": 5 elements of 12 bytes are not the 48"},
                        {meshopt(R"("mode": "ATTRIBUTES", "byteStride": 12, "count": 4, "filter": "OCTAHEDRAL")"),
                         compressed + "/byteStride: 12 does not suit"},
                        {meshopt(R"("mode": "INDICES", "byteStride": 4, "count": 12, "byteOffset": 56)"),
                         compressed + ": 9 bytes at offset 56"},
                        {R"("buffers": [{"byteLength": 4}])", "error: /buffers/0: has no uri"},
                        {R"("buffers": [{"byteLength": 4, "uri": "data:;base64,AAAA"}])",
                         "error: /buffers/0: the data is truncated: it has 3 bytes"},
                        {R"("buffers": [{"byteLength": 3, "uri": "data:;base64,AA!A"}])",
                         "error: /buffers/0/uri: the data URI is not valid base64"},
                    });
}

TEST(GltfValidate, MendsWithAWarning) {
    const std::string at = "warning: /meshes/0/primitives/0/attributes";
    expect_verdicts(stock(),
                    {
                        {R"("nodes": [{"mesh": null}, {"extensions": null}])",
                         "warning: /nodes/0/mesh: is null or empty, and is taken as absent (and 1 more like it)"},
                        {R"("nodes": [{"children": []}])", "warning: /nodes/0/children: is an empty array"},
                        {"\"nodes\": [{\"name\": \"caf\xe9\"}]", "warning: /nodes/0/name: is not valid UTF-8"},
                        {R"("scene": 0)", "warning: /scene: is set, but there are no scenes"},
                        {R"("samplers": [{"magFilter": 9987}])", "warning: /samplers/0/magFilter: names mipmaps"},
                        {R"("cameras": [{"type": "perspective", "perspective": {"yfov": 1, "znear": 0}}])",
                         "warning: /cameras/0/perspective/znear:"},
                        {primitive(R"("attributes": {"POSITION": 0, "JOINTS_1": 4})"),
                         at + ": a set of joints or of weights lacks its other half"},
                        {animation(R"("input": 5, "output": 5)", "weights"),
                         "warning: /animations/0/channels/0/target: node 0 has no morph targets"},
                    });
    const Parsed colours(stock().gltf(primitive(R"("attributes": {"COLOR_0": 4})")));
    EXPECT_EQ(colours.verdict(), at + "/COLOR_0: its integers lack \"normalized\", which is assumed");
    EXPECT_TRUE(colours.accessors[4].normalized);

    const Parsed odd("\xef\xbb\xbf" + with_asset("\r\n"
                                                 R"("scenes": [{"nodes": [1, 2, 0, 2]}, {"nodes": [2]}],
        "nodes": [{"children": [1], "scale": [2, NaN, -inf], "extras": {"a": Infinity}}, {}, {}])"));
    EXPECT_EQ(strings(odd.warnings),
              (Strings{"the JSON starts with a byte-order mark",
                       "/nodes/0/scale/1: is not a finite number, and is taken as absent (and 2 more like it)",
                       "/scenes/0/nodes: repeats nodes that are in the scene already"}));
    EXPECT_EQ(list(odd.nodes[0].scale), (Floats{2, 1, 1}));
    EXPECT_EQ(list(odd.scenes[0].nodes), (Indices{2, 0}));
}

TEST(GltfValidate, TakesALongChainOfNodes) {
    // Children come first, so the climb from node 0 is as long as can be.
    std::string nodes = R"("nodes": [{})";
    for (int i = 0; i < 200000; i++) nodes += ",{\"children\":[" + std::to_string(i) + "]}";
    EXPECT_EQ(Parsed(with_asset(nodes + "]")).verdict(), "");
    EXPECT_EQ(Parsed(with_asset(nodes.replace(11, 0, R"("children": [200000])") + "]")).verdict(),
              "error: /nodes/0: is its own ancestor: the nodes form a cycle");
}

TEST(GltfContainer, NamesWhatItCannotRead) {
    const std::pair<std::string, std::string> CASES[] = {
        {"", "empty"},
        {" \n", "empty"},
        {"version https://git-lfs.github.com/spec/v1\noid sha256:1", "Git LFS"},
        {"\n<!DOCTYPE html>", "HTML"},
        {"PK\3\4", "zip"},
        {"Kaydara FBX Binary", "FBX"},
        {"# cube\nv 1 2 3\n", "OBJ"},
        {"\xff\xfe{\0}\0"s, "UTF-16"},
        {"{\0}\0"s, "UTF-16"},
        {"\0{\0}"s, "UTF-16"},
        {"[1]", "neither"},
        {"{}", "no /asset/version"},
        {R"({"asset": {"vers)", "truncated"},
        {"glTF\1\0\0\0aaaabbbbcccc"s, "glTF 1.0"},
        {R"({"meshes": {"box": {}}})", "glTF 1.0"},
        {R"({"scene": "main", "asset": {"version": 1}})", "glTF 1.0"},
        {R"({"asset": {"version": "3.0"}})", "glTF 3.0"},
        {R"({"asset": {"version": "2.1", "minVersion": "2.1"}})", "needs glTF \"2.1\""}};
    for (const auto& [file, cause] : CASES) {
        const Parsed gltf(file);
        EXPECT_TRUE(!gltf.ok && strstr(gltf.error.message, cause.c_str())) << file << ": " << gltf.verdict();
    }
}

TEST(GltfContainer, RefusesEveryTruncation) {
    for (const std::string& file : {string_of(stock().glb(R"("nodes": [{}])")), stock().gltf(SCENE)}) {
        for (usize length = 1; length < file.size(); length++) {
            const Parsed gltf(file.substr(0, length));
            ASSERT_TRUE(!gltf.ok && strstr(gltf.error.message, "truncated")) << length << ": " << gltf.verdict();
        }
    }
}

TEST(GltfContainer, ForgivesPaddingSlips) {
    const auto word = [](usize value) { return string_of(bytes_of(u32(value))); };
    const auto glb = [&](const std::string& json, usize uncounted, const std::string& binary, int header_slip) {
        const std::string chunks =
            word(json.size() - uncounted) + "JSON" + json + word(binary.size()) + "BIN\0"s + binary;
        return "glTF" + word(2) + word(12 + chunks.size() + header_slip) + chunks;
    };
    const std::string json = R"({"asset":{"version":"2.0"},"buffers":[{"byteLength":4}]}  )";
    ASSERT_EQ(json.size() % 4, 2u);
    EXPECT_EQ(Parsed(glb(json + "  ", 0, "abcd", 0)).verdict(), "");
    for (const std::string& file :
         {glb(json, 0, "abcd", 0), glb(json + "\0\0"s, 0, "abcd", 0), glb(json + "  ", 2, "abcd", 0),
          glb(json + "  ", 0, "abc", 0), glb(json + "  ", 0, "abcd", -12), glb(json + "  ", 0, "abcd", 8),
          glb(json + "  ", 0, "abcd", 0) + "\n"}) {
        const Parsed gltf(file);
        ASSERT_TRUE(gltf.verdict().starts_with("warning")) << gltf.verdict();
        EXPECT_TRUE(string_of(gltf.buffers[0].bytes).starts_with("abc"));
    }
}

// Whatever a changed byte does to the document, one that is accepted can be read whole.
TEST(GltfValidate, AcceptsOnlyWhatCanBeRead) {
    const std::string file = string_of(stock().glb(SCENE));
    std::mt19937 random(3);
    int accepted = 0;
    for (usize at = 0; at < file.size(); at++) {
        std::string changed = file;
        changed[at] = isdigit(u8(file[at])) ? char('0' + random() % 10) : char(random());
        const Parsed gltf(changed);
        accepted += gltf.ok;
        for (u32 i = 0; gltf.ok && i < gltf.accessors.count; i++) {
            Floats values(gltf.accessors[i].count * gltf_component_count(gltf.accessors[i].type));
            ASSERT_TRUE(gltf_read_f32(gltf, i, values.data(), nullptr)) << at;
        }
    }
    EXPECT_GT(accepted, 100);
}

// Lays `count` random elements out as the specification says, and reads them back whole and in part.
template <typename T>
void expect_accessor_reads(int code, const std::string& type, usize rows, usize columns, bool normalized, usize gap) {
    constexpr usize COUNT = 13;
    const usize column_size = columns > 1 ? (rows * sizeof(T) + 3) / 4 * 4 : rows * sizeof(T), width = rows * columns;
    const usize size = columns * column_size, stride = gap ? (size + 3) / 4 * 4 + gap - 4 : size;
    std::mt19937 random(4);
    std::vector<u8> bytes(4 + (COUNT - 1) * stride + size, 0xcd);
    Floats expected;
    Indices expected_integers;
    for (usize i = 0; i < COUNT * width; i++) {
        const T value = i == 0   ? std::numeric_limits<T>::lowest()
                        : i == 1 ? std::numeric_limits<T>::max()
                                 : T(random());
        store_unaligned(&bytes[4 + i / width * stride + i % width / rows * column_size + i % rows * sizeof(T)], value);
        expected.push_back(normalized ? max(f32(value) / f32(std::numeric_limits<T>::max()), -1.0f) : f32(value));
        if constexpr (std::is_unsigned_v<T>) expected_integers.push_back(value);
    }
    GltfBuilder builder;
    builder.add_view(bytes, gap ? "\"byteStride\": " + std::to_string(stride) : "");
    builder.accessors.push_back(R"({"bufferView": 0, "byteOffset": 4, "count": 13, "componentType": )" +
                                std::to_string(code) + R"(, "type": ")" + type + R"(", "normalized": )" +
                                (normalized ? "true}" : "false}"));
    SCOPED_TRACE(builder.accessors[0] + builder.views[0]);
    Parsed gltf(string_of(builder.glb("")));
    ASSERT_EQ(gltf.verdict(), "");
    const Guarded tight(string_of(bytes));
    gltf.views[0].bytes = str_bytes(tight.text);

    Floats values(COUNT * width);
    ASSERT_TRUE(gltf_read_f32(gltf, 0, values.data(), nullptr));
    EXPECT_EQ(values, expected);
    Floats part(7 * width + 4, -7), expected_part(expected.begin() + 2 * width, expected.begin() + 9 * width);
    expected_part.resize(part.size(), -7);
    ASSERT_TRUE(gltf_read_f32(gltf, 0, 2, 7, part.data(), nullptr));
    EXPECT_EQ(part, expected_part);
    Indices integers(expected_integers.size());
    ASSERT_EQ(gltf_read_u32(gltf, 0, integers.data(), nullptr), std::is_unsigned_v<T>);
    EXPECT_EQ(integers, expected_integers);
}

TEST(GltfAccessor, ReadsEveryForm) {
    const struct {
        const char* type;
        usize rows, columns;
    } SHAPES[] = {{"SCALAR", 1, 1}, {"VEC2", 2, 1}, {"VEC3", 3, 1}, {"VEC4", 4, 1},
                  {"MAT2", 2, 2},   {"MAT3", 3, 3}, {"MAT4", 4, 4}};
    for (const auto& [type, rows, columns] : SHAPES) {
        for (usize gap : {0, 4, 12}) {
            for (bool normalized : {false, true}) {
                expect_accessor_reads<i8>(5120, type, rows, columns, normalized, gap);
                expect_accessor_reads<u8>(5121, type, rows, columns, normalized, gap);
                expect_accessor_reads<i16>(5122, type, rows, columns, normalized, gap);
                expect_accessor_reads<u16>(5123, type, rows, columns, normalized, gap);
            }
            expect_accessor_reads<u32>(5125, type, rows, columns, false, gap);
            expect_accessor_reads<f32>(5126, type, rows, columns, false, gap);
        }
    }
}

TEST(GltfAccessor, ReadsSparseAndDecodedElements) {
    GltfBuilder builder;
    builder.add_view<u8>({3, 1});
    builder.add_view<u16>({0, 3, 1});
    builder.add_view<u32>({3, 4});
    builder.add_view<i16>({-1, -2, -3, -4});
    const auto sparse = [](const std::string& indices) {
        return R"("sparse": {"count": 2, "values": {"bufferView": 3}, "indices": {)" + indices + "}}";
    };
    const std::string viewless = R"({"componentType": 5122, "type": "VEC2", "count": 4)";
    builder.add_accessor<i16>("VEC2", {1, 2, 3, 4, 5, 6, 7, 8}, sparse(R"("bufferView": 0, "componentType": 5121)"));
    builder.accessors.push_back(viewless + ", " + sparse(R"("bufferView": 1, "byteOffset": 2, "componentType": 5123)") +
                                "}");
    builder.accessors.push_back(viewless + ", " + sparse(R"("bufferView": 2, "componentType": 5125)") + "}");
    builder.accessors.push_back(viewless + "}");
    Parsed gltf(builder.gltf(""));
    ASSERT_EQ(gltf.verdict(), "");
    const auto read = [&](u32 accessor, u32 first, u32 count) {
        Floats values(2 * count, 99);
        return gltf_read_f32(gltf, accessor, first, count, values.data(), &gltf.error) ? values : Floats{};
    };
    EXPECT_EQ(read(0, 0, 4), (Floats{1, 2, -3, -4, 5, 6, -1, -2}));
    EXPECT_EQ(read(0, 2, 2), (Floats{5, 6, -1, -2}));
    EXPECT_EQ(read(1, 0, 4), (Floats{0, 0, -3, -4, 0, 0, -1, -2}));
    EXPECT_EQ(read(2, 0, 4), Floats{});
    EXPECT_STREQ(gltf.error.message, "/accessors/2/sparse/indices: index 4 is out of range: there are 4 elements");
    EXPECT_EQ(read(3, 0, 4), Floats(8, 0));
    const i16 decoded[] = {8, 7, 6, 5, 4, 3, 2, 1};
    gltf.accessors[3].decoded = bytes_of(decoded).data;
    EXPECT_EQ(read(3, 1, 2), (Floats{6, 5, 4, 3}));
}

std::string images(const Strings& uris) {
    std::string text;
    for (const std::string& uri : uris) text += (text.empty() ? "" : ", ") + R"({"uri": ")"s + uri + "\"}";
    return R"("images": [)" + text + "]";
}

TEST(GltfOpen, FindsFilesHoweverTheyAreSpelt) {
    const TempDir dir;
    dir.write("a b.png", "spaced");
    dir.write("100%25.png", "literal");
    dir.write("Maps/Wall.PNG", "wall");
    GltfBuilder builder = stock();
    dir.write("data.bin", builder.binary);
    const Strings uris = {"a%20b.png",
                          "a b.png",
                          "100%25.png",
                          R"(Maps\\Wall.PNG)",
                          "./maps/wall.png",
                          "Maps/../a b.png",
                          "file://" + dir.path("a%20b.png"),
                          "data:image/png;base64,Zm9v"};
    Opened gltf(dir.write("model.gltf", builder.gltf(images(uris), "data.bin")));
    ASSERT_EQ(gltf.verdict(), "");
    EXPECT_EQ(string_of(gltf.buffers[0].bytes), string_of(builder.binary));

    Strings found(uris.size());
    std::vector<std::thread> threads;
    for (u32 i = 0; i < uris.size(); i++) threads.emplace_back([&, i] { found[i] = gltf.image(i); });
    for (std::thread& thread : threads) thread.join();
    EXPECT_EQ(found, (Strings{"spaced", "spaced", "literal", "wall", "wall", "spaced", "spaced", "foo"}));
    EXPECT_EQ(gltf.image(3), "wall");
    EXPECT_EQ(strings(gltf.warnings),
              (Strings{R"(/images/2/uri: "100%25.png" has a '%' that is not percent-encoded)",
                       R"(/images/3/uri: "Maps\Wall.PNG" has backslashes in place of '/')",
                       R"(/images/4/uri: "./maps/wall.png" differs from the file's name in letter case)"}));
}

TEST(GltfOpen, ReachesOnlyRegularLocalFilesInsideTheRoot) {
    const TempDir dir;
    dir.write("root-secret/a.png", "secret");
    dir.write("root/lfs.png", "version https://git-lfs.github.com/spec/v1\n");
    dir.write("root/maps/a.png", "inside");
    std::filesystem::create_symlink("../root-secret", dir.path("root/link"));
    ASSERT_EQ(mkfifo(dir.path("root/pipe").c_str(), 0600), 0);
    const std::pair<std::string, std::string> CASES[] = {{"../root/maps/a.png", "inside"},
                                                         {"../root-secret/a.png", "outside the root"},
                                                         {"link/a.png", "outside the root"},
                                                         {"LINK/a.png", "outside the root"},
                                                         {dir.path("root-secret/a.png"), "outside the root"},
                                                         {"pipe", "regular"},
                                                         {"maps", "folder"},
                                                         {"none.png", "No such file"},
                                                         {"maps/a.png%00.x", "zero byte"},
                                                         {"lfs.png", "Git LFS"},
                                                         {"https://example.invalid/a.png", "not a local file"}};
    for (const auto& [uri, expected] : CASES) {
        const std::string path = dir.write("root/model.gltf", with_asset(images({uri})));
        const std::string result = Opened(path, dir.path("root").c_str()).image(0);
        EXPECT_NE(result.find(expected), std::string::npos) << result;
        if (expected == "outside the root") {
            EXPECT_EQ(Opened(path).image(0), "secret");
        }
    }
    EXPECT_EQ(Opened(dir.path("root/model.gltf"), dir.path("root/maps").c_str()).verdict(),
              "error: lies outside the root folder");
    EXPECT_EQ(Opened(dir.path("none.glb")).verdict(), "error: cannot open: No such file or directory");
    dir.write("short.bin", "abc");
    EXPECT_EQ(
        Opened(dir.write("short.gltf", with_asset(R"("buffers": [{"uri": "short.bin", "byteLength": 4}])"))).verdict(),
        "error: /buffers/0: \"short.bin\" is truncated: it has 3 bytes, and byteLength is 4");
}

TEST(GltfOpen, RecordsWhatItConsultedAndSparesFallbacks) {
    const TempDir dir;
    dir.write("packed.bin", "0123456789");
    dir.write("B.png", "b");
    Opened gltf(dir.write("model.gltf", with_asset(images({"z.png", "b.png", "unasked.png"}) + R"(,
      "buffers": [{"uri": "packed.bin", "byteLength": 10}, {"uri": "fallback.bin", "byteLength": 16}],
      "bufferViews": [{"buffer": 1, "byteLength": 16, "extensions": {"KHR_meshopt_compression":
        {"buffer": 0, "byteOffset": 2, "byteLength": 5, "byteStride": 8, "count": 2, "mode": "ATTRIBUTES", "filter": "COLOR"}}}],
      "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC2", "count": 2}])")));
    ASSERT_EQ(gltf.verdict(), "");
    EXPECT_EQ(string_of(gltf.views[0].meshopt->bytes), "23456");
    EXPECT_EQ(gltf.views[0].meshopt->filter, GltfMeshoptFilter::Color);
    f32 values[4];
    EXPECT_FALSE(gltf_read_f32(gltf, 0, values, nullptr));
    EXPECT_EQ(gltf.image(0), "/images/0/uri: \"z.png\": cannot open: No such file or directory");
    EXPECT_EQ(gltf.image(1), "b");

    Slice<const GltfFile> files;
    ASSERT_TRUE(gltf_consulted_files(&gltf, &files, nullptr));
    Strings names;
    for (const GltfFile& file : files) {
        names.push_back(string_of(file.path).substr(dir.root.size() + 1) + (file.exists ? "" : "?"));
        FileStamp stamp = {};
        EXPECT_EQ(file_stamp(file.path.data, &stamp, nullptr), file.exists);
        EXPECT_EQ(stamp, file.stamp);
    }
    EXPECT_EQ(names, (Strings{"model.gltf", "B.png", "b.png?", "packed.bin", "z.png?"}));
}

TEST(GltfOpen, OpensThePublicSamples) {
    if (!std::filesystem::exists("../shared/corpus")) GTEST_SKIP() << "no ../shared";
    int count = 0;
    for (const char* folder : {"../shared/corpus", "../shared/twins"}) {
        for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
            const std::string name = entry.path().stem();
            if (entry.path().extension() != ".gltf" && entry.path().extension() != ".glb") continue;
            Opened gltf(entry.path());
            ASSERT_EQ(gltf.ok, name != "Compatibility_04" && name != "Compatibility_05") << entry << gltf.verdict();
            Bytes bytes;
            for (u32 i = 0; gltf.ok && i < gltf.images.count; i++)
                EXPECT_TRUE(gltf_image_bytes(&gltf, i, &bytes, nullptr)) << entry;
            EXPECT_EQ(gltf.warnings.count > 0, name.starts_with("lenient-") && !name.ends_with("-plain")) << entry;
            count++;
        }
    }
    EXPECT_GE(count, 300);
}

} // namespace
} // namespace vt
