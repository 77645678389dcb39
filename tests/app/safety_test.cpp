// Files as people save them, files made to do harm, and faults on the way: what docs/safety.md promises.
#include "asset/loaded.h"
#include "formats/draco.h"
#include "formats/gltf_accessor.h"
#include "os/lost_pages.h"
#include "support/harness.h"

#include <filesystem>
#include <fstream>
#include <signal.h>
#include <unistd.h>

namespace vt {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;
using U8s = std::vector<u8>;

std::string repeated(const std::string& item, usize count) {
    std::string text = "[" + item;
    for (usize i = 1; i < count; i++) text.append(",").append(item);
    return text + "]";
}

std::string replaced(std::string text, const std::string& old, const std::string& with) {
    EXPECT_TRUE(contains(text, old));
    for (usize at = 0; (at = text.find(old, at)) != std::string::npos; at += with.size())
        text.replace(at, old.size(), with);
    return text;
}

// An accessor that is all zeros, and costs the file nothing.
std::string zeros(const std::string& type, u64 count) {
    return R"({"componentType": 5126, "min": [0, 0, 0], "max": [0, 0, 0], "type": ")" + type + R"(", "count": )" +
           std::to_string(count) + "}";
}

U8s fixture(const std::string& name) {
    std::ifstream file("tests/codecs/data/" + name, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

const std::string DRACO_MESH = scene_of(R"({"attributes": {"POSITION": 0}, "extensions":
    {"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": 0}}}})");

struct Safety : CookTest {
    Result shell(const std::string& line, Words environment = {}) {
        environment.push_back("VITRINE_CACHE_DIR=" + dir.path("cache"));
        return run({"sh", "-c", line, vitrine_path()}, dir.root, environment);
    }
    Result vitrine(const std::string& words) { return shell("\"$0\" " + words); }
    const std::string render = "render --size=32x32 --samples=1 --env=none --show=base-color ";
};

TEST_F(Safety, OrdinarySlipsGiveTheCleanFilesPicture) {
    add_square();
    builder.add_accessor<u8>("VEC4", U8s(16, 0));
    builder.add_accessor<f32>("VEC4", {1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0});
    builder.add_accessor<f32>("VEC3", std::vector<f32>(12));                               // 6: normals of no length
    builder.add_accessor<f32>("VEC4", {3, 0, 0, 0, 2, 0, 0, 0, 0.5, 0, 0, 0, 0, 0, 0, 0}); // 7: weights
    builder.add_accessor<u16>("SCALAR", {0, 1, 2, 1, 1, 1, 0, 2, 3, 0, 2, 2});             // 8: degenerate triangles
    builder.accessors.emplace_back(R"({"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 4})");
    builder.accessors.emplace_back(R"({"max": [9, 9, 9], "min": [5, 5, 5], "count": 4.0, "type": "VEC3",
        "componentType": 5126, "bufferView": 0})");
    builder.images.emplace_back(R"({"uri": "maps/a%20b.png", "mimeType": "image/png"})");
    const U8s image = png_of(2, 1, {255, 0, 0, 255, 0, 0, 255, 255});
    dir.write("in/maps/a b.png", image);
    dir.write("in/maps/c.jpg", image);
    const std::string members = R"("scenes": [{"nodes": [0, 1]}], "skins": [{"joints": [1]}],
        "nodes": [{"mesh": 0, "skin": 0}, {"translation": [0, 1, 2]}], "textures": [{"source": 0}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}], "meshes": [{"primitives": [{"material": 0,
        "indices": 3, "attributes": {"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2, "JOINTS_0": 4, "WEIGHTS_0": 5}}]}])";
    const std::string clean = builder.gltf(members);
    const U8s glb = builder.glb(members);
    const auto with = [&](const char* old, const char* text) { return replaced(clean, old, text); };
    const struct {
        std::string text, warning;
    } files[] = {
        {clean},
        {with("\n", "\r\n")},
        {with(R"("indices": 3)", R"("indices": 3.0)")},
        {with("a%20b", "a b")},
        {with("a%20b.png", "c.jpg")},
        {std::string(glb.begin(), glb.end())},
        {with(R"("indices": 3)", R"("indices": 8)")},
        {with(R"("scenes": [{"nodes": [0, 1]}],)", "")},
        {"\xef\xbb\xbf" + clean, "byte-order mark"},
        {with("maps/", "maps\\\\"), "backslashes"},
        {with("maps/a", "MAPS/A"), "letter case"},
        {with("image/png", "image/jpeg"), "/images/0/mimeType: does not match the image, which is a PNG"},
        {with(R"("POSITION": 0)", R"("POSITION": 9)"), "accessor 9 lacks min and max"},
        {with(R"("POSITION": 0)", R"("POSITION": 10)"), "min and max of accessor 10 are not those of its values"},
        {with(R"("WEIGHTS_0": 5)", R"("WEIGHTS_0": 7)"), "do not sum to one"},
        {with(R"("NORMAL": 1)", R"("NORMAL": 6)"), "directions that are zero"},
        {with(R"([{"nodes": [0, 1]}])", "[]"), "/scenes: is an empty array"},
        {with("[0, 1, 2]", "[NaN, 1, 2], \"scale\": [inf, 1, 1]"), "/nodes/1/translation/0: is not a finite"},
    };
    for (usize i = 0; i < count_of(files); i++) {
        const std::string path = dir.write("in/" + std::to_string(i) + ".gltf", files[i].text);
        const Loaded strict(path, {.strict = true});
        EXPECT_EQ(strict.ok, files[i].warning.empty()) << i << strict.error.message;
        EXPECT_CONTAINS(strict.error.message, files[i].warning);
    }
    ASSERT_TRUE(ends_with_status(vitrine(render + "in -o '{name}.png'"), 0));
    const Picture expected = decode_picture(dir.read("0.png"));
    EXPECT_GT(expected.at(12, 16) >> 24, expected.at(20, 16) >> 24) << "red on the left";
    for (usize i = 1; i < count_of(files); i++)
        EXPECT_TRUE(decode_picture(dir.read(std::to_string(i) + ".png")) == expected) << i;
}

TEST_F(Safety, EachLimitHoldsAtItsValueAndIsPartOfTheCachesKey) {
    add_square();
    builder.add_image(png_of(3, 1, U8s(12)));
    builder.add_accessor("VEC3", std::vector<f32>(3 * 5));
    builder.accessors.push_back(zeros("SCALAR", MIB / 4));
    // Items: 1 buffer, 6 views, 6 accessors, 1 image and the 7 below. Six copies of two triangles, with one target of
    // four vertices.
    builder.write(dir.path("a.glb"), R"("extras": [[[0]]], "textures": [{"source": 0}],
        "materials": [{"emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 0}}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 3, "targets": [{"POSITION": 1}]}]}],
        "nodes": [{"mesh": 0}, {"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": 4}}}}])");
    ASSERT_TRUE(ends_with_status(vitrine(render + "a.glb -o a.png"), 0));
    ASSERT_TRUE(contains(vitrine("info --json a.glb").out, "\"cached\":true"));
    EXPECT_TRUE(ends_with_status(vitrine("info a.glb --strict --limit nesting=3,items=21,primitives=12 "
                                         "--limit triangles=36,image-side=3,decoded=1.1M"),
                                 0));
    const std::pair<std::string, std::string> CASES[] = {
        {"nesting=2", "a.glb: /extras/0/0: is nested more than 2 deep, the limit on nesting"},
        {"items=20", "a.glb: the JSON's lists have more than 20 items, the limit on items"},
        {"primitives=11", "a.glb: /nodes/1: the model draws more than 11 primitives"},
        {"triangles=35", "a.glb: /nodes/1: the model draws more than 35 triangles"},
        {"image-side=2", "a.glb: /images/0: the image is 3x1, and 2 is the limit"},
        {"decoded=1M", "a.glb: /accessors/5: the model would be larger than 1 MiB"}};
    for (const auto& [limit, message] : CASES)
        EXPECT_TRUE(ends_with_status(vitrine("info a.glb --strict --limit " + limit), 1, message));
    for (const std::string wrong : {"items", "items=0", "things=5", "decoded=5", "decoded="})
        EXPECT_TRUE(ends_with_status(vitrine("info a.glb --limit " + wrong), 2, "--limit takes"));

    const std::string deep = R"("extras": )" + std::string(65536, '[') + "0" + std::string(65536, ']');
    EXPECT_FALSE(load(deep).ok);
    EXPECT_TRUE(load(deep, {.limits = {.nesting = UINT64_MAX}}).ok);
}

TEST_F(Safety, BombsAreRefusedInLittleMemory) {
    Words expected;
    const auto bomb = [&](const Words& accessors, const std::string& members, const std::string& message) {
        const std::string name = std::to_string(expected.size()) + ".glb";
        builder.accessors = accessors;
        dir.write("in/" + name, builder.glb(members));
        builder = {};
        expected.push_back("/" + name + ": " + message);
    };
    const std::string too_large = ": the model would be larger than 16384 MiB",
                      points = R"({"attributes": {"POSITION": 0}, "mode": 0})";
    const auto nodes = [](const std::string& more, usize count, const std::string& primitives) {
        return R"("nodes": )" + repeated(R"({"mesh": 0)" + more + "}", count) + R"(, "meshes": [{"primitives": )" +
               primitives + "}]";
    };
    const auto morphed = [](usize targets) {
        return R"([{"attributes": {"POSITION": 0}, "mode": 0, "targets": )" + repeated(R"({"POSITION": 0})", targets) +
               "}]";
    };
    bomb({}, R"("materials": )" + repeated("{}", 1200001), "the JSON's lists have more than 1200000 items");
    bomb({}, R"("extras": )" + std::string(100000, '['), "/extras/0/0");
    bomb({zeros("VEC3", 4000000000)}, scene_of(points), "/accessors/0" + too_large);
    bomb(Words(20, zeros("VEC3", 100000000)), scene_of(points), "/accessors/14" + too_large);
    bomb({zeros("VEC3", 1), zeros("VEC3", 20000000)},
         nodes(R"(, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": 1}}})", 1, "[" + points + "]"),
         "/nodes/0: the model draws more than 16777216 primitives");
    bomb({zeros("VEC3", 1)}, nodes("", 5000, repeated(points, 5000)), "/nodes/3355: the model draws more than");
    bomb({zeros("VEC3", 1)}, nodes("", 5000, morphed(4999)), "/nodes/3355: the model draws more than");
    bomb({zeros("VEC3", 100000000)}, nodes("", 200, "[" + points + "]"),
         "/nodes/171: the model draws more than 17179869184 triangles");
    bomb({zeros("VEC3", 10000000)}, nodes("", 100, morphed(1)), "/nodes/85" + too_large);
    bomb({zeros("VEC3", 1), zeros("SCALAR", 1)},
         nodes("", 20000, morphed(1)) + R"(, "animations": [{"samplers": [{"input": 1, "output": 1}], "channels": )" +
             repeated(R"({"sampler": 0, "target": {"path": "pointer", "extensions": {"KHR_animation_pointer":
                {"pointer": "/meshes/0/weights"}}}})",
                      20000) +
             "}]",
         "/animations/0/channels" + too_large);
    bomb({zeros("VEC3", 10000000)}, nodes("", 1, morphed(2000)), "/nodes/0: the model draws more than 17179869184");
    bomb({zeros("SCALAR", 1)},
         R"("cameras": [{"type": "perspective", "perspective": {"yfov": 1, "znear": 1}}], "nodes": )" +
             repeated(R"({"camera": 0})", 20000) +
             R"(, "animations": [{"samplers": [{"input": 0, "output": 0}], "channels": )" +
             repeated(R"({"sampler": 0, "target": {"path": "pointer", "extensions": {"KHR_animation_pointer":
                {"pointer": "/cameras/0/perspective/yfov"}}}})",
                      20000) +
             "}]",
         "/animations/0/channels" + too_large);
    std::string sets; // one accessor, cooked anew as each
    for (int set = 0; set < 100; set++) sets += ", \"TEXCOORD_" + std::to_string(set) + "\": 1";
    bomb({zeros("VEC3", 30000000), zeros("VEC2", 30000000)}, scene_of(R"({"attributes": {"POSITION": 0)" + sets + "}}"),
         "/meshes/0/primitives/0" + too_large);

    // Headers that claim 32768x32768 pixels, in files long enough to hold them. Each needs 5.3 GiB.
    U8s png = png_of(1, 1, U8s(4)), etc1s = fixture("etc1s.ktx2"), zstd = fixture("uastc_zstd.ktx2");
    store_unaligned(&png[16], u64(0x0080000000800000));
    png[24] = 1, png[25] = 0;
    png.resize(140000);
    zstd.resize(zstd.size() + 40000);
    store_unaligned(&zstd[88], u64(40000));
    for (U8s* ktx2 : {&etc1s, &zstd}) store_unaligned(&(*ktx2)[20], u64(0x0000800000008000));
    for (const U8s& image : {png, etc1s, VT_HAS_ZSTD ? zstd : etc1s}) {
        builder.add_view(image);
        builder.images.assign(3, R"({"bufferView": 0})");
        bomb({},
             R"("textures": [{"source": 0}, {"source": 1}, {"source": 2}], "materials": [{"normalTexture": {"index": 0},
            "occlusionTexture": {"index": 1}, "pbrMetallicRoughness": {"baseColorTexture": {"index": 2}}}])",
             "/images/2" + too_large);
    }

    // Each kind of stream, with its first count raised to hundreds of millions.
    for (const auto& [name, at] : {std::pair{"points.drc", 11}, {"sequential.drc", 11}, {"edgebreaker.drc", 12}}) {
        if (!draco_supported()) break;
        U8s stream = fixture(name);
        stream[at] = 0x7f;
        stream.insert(stream.begin() + at, 3, 0xff);
        builder.add_view(stream);
        bomb({zeros("VEC3", 25)}, DRACO_MESH,
             "/meshes/0/primitives/0/extensions/KHR_draco_mesh_compression: " + std::to_string(stream.size()) +
                 " bytes of Draco data cannot hold");
    }

    const std::string measure = "import resource, subprocess, sys; status = subprocess.call(sys.argv[1:]);"
                                "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss); sys.exit(status)";
    const Result result =
        run({"python3", "-c", measure, vitrine_path(), "info", "in", "--cache=off", "--limit=items=1200000"}, dir.root);
    for (const std::string& message : expected) EXPECT_TRUE(ends_with_status(result, 1, message));
#if !VT_ASAN && !defined(__SANITIZE_THREAD__)
    EXPECT_LT(std::stoul(result.out) * 1024, 200'000'000u);
#endif
}

TEST_F(Safety, ADocumentThatHadToBeCountedIsReadWhole) {
    // More commas than the limit, and fewer items.
    const Loaded loaded =
        load(R"("nodes": )" + repeated(R"({"scale":[1,2,3]})", 250000), {.limits = {.items = 250000}});
    ASSERT_LOADED(loaded);
    ASSERT_EQ(loaded.model.nodes.count, 250000u);
    EXPECT_EQ(loaded.model.nodes[249999].scale.z, 3);
}

TEST_F(Safety, AFileThatIsNamedManyTimesIsHeldOnce) {
    dir.write("a.bin", "abcd");
    Gltf gltf = {};
    defer { gltf_close(&gltf); };
    const std::string path = builder.write(
        dir.path("a.gltf"), R"("buffers": [{"uri": "a.bin", "byteLength": 4}, {"uri": "./a.bin", "byteLength": 4}])");
    ASSERT_TRUE(gltf_open(path.c_str(), {.mapping = Mapping::Copy}, &gltf, nullptr));
    EXPECT_EQ(gltf.buffers[0].bytes.data, gltf.buffers[1].bytes.data);
}

TEST_F(Safety, CopiesOfFilesCountAgainstTheDecodedSize) {
    dir.write("a.bin", std::string(2 * MIB, 0));
    const std::string path = builder.write(dir.path("a.gltf"), R"("buffers": [{"uri": "a.bin", "byteLength": 4}])");
    EXPECT_TRUE(Loaded(path, {.limits = {.decoded_bytes = MIB}}).ok);
    EXPECT_CONTAINS(Loaded(path, {.limits = {.decoded_bytes = MIB}, .mapping = Mapping::Copy}).error.message,
                    "a copy of the model's files would pass the limit");
}

TEST_F(Safety, ARootTellsNothingOfWhatLiesOutsideIt) {
    dir.write("secret/there.png", "text");
    dir.write("root/in.png", "text");
    const std::string path = builder.write(dir.path("root/a.gltf"), R"("images": [{"uri": "../secret/there.png"},
        {"uri": "../secret/absent.png"}, {"uri": "../absent/absent.png"}, {"uri": "in.png"}, {"uri": "."}])");
    const std::string root = dir.path("root");
    Gltf gltf = {};
    Array<Str> named = {};
    defer {
        gltf_close(&gltf);
        array_free(&named);
    };
    ASSERT_TRUE(gltf_open(path.c_str(), {root.c_str()}, &gltf, nullptr));
    for (u32 image = 0; image < 3; image++) {
        Bytes bytes;
        Error error;
        ASSERT_FALSE(gltf_image_bytes(&gltf, image, &bytes, &error));
        EXPECT_CONTAINS(error.message, "lies outside the root folder");
    }
    ASSERT_TRUE(gltf_named_files(&gltf, &named, nullptr));
    ASSERT_EQ(named.count, 1u);
    EXPECT_TRUE(path_basename(named[0]) == "in.png");
}

TEST_F(Safety, ASceneOfTooManyShadersIsRefusedBeforeAnyIsCompiled) {
    add_square();
    builder.add_image(png_of(1, 1, U8s(4, 200)));
    const auto textures = [](u32 bits, const Words& names) {
        std::string text;
        for (usize i = 0; i < names.size(); i++)
            if (bits >> i & 1) text += '"' + names[i] + R"(Texture": {"index": 0}, )";
        return text;
    };
    std::string materials, primitives;
    for (u32 i = 0; i < 4096; i++) {
        materials += (i ? ", {" : "{") + textures(i, {"normal", "occlusion", "emissive"}) +
                     R"("emissiveFactor": [1, 1, 1], "pbrMetallicRoughness": {)" +
                     textures(i >> 3, {"baseColor", "metallicRoughness"}) +
                     R"("metallicFactor": 0.5}, "extensions": {"KHR_materials_clearcoat": {)" +
                     textures(i >> 5, {"clearcoat", "clearcoatRoughness", "clearcoatNormal"}) +
                     R"("clearcoatFactor": 1}, "KHR_materials_sheen": {)" +
                     textures(i >> 8, {"sheenColor", "sheenRoughness"}) +
                     R"("sheenColorFactor": [1, 1, 1]}, "KHR_materials_specular": {)" +
                     textures(i >> 10, {"specular", "specularColor"}) + R"("specularFactor": 0.5}}})";
        primitives += (i ? ", "s : ""s) +
                      R"({"attributes": {"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2}, "indices": 3, "material": )" +
                      std::to_string(i) + "}";
    }
    builder.write(dir.path("a.glb"),
                  scene_of(primitives) + R"(, "textures": [{"source": 0}], "materials": [)" + materials + "]");
    EXPECT_TRUE(ends_with_status(vitrine(render + "a.glb -o a.png"), 1, "more than 2048 combinations"));
}

TEST_F(Safety, ATextureTooLargeForTheDeviceIsScaledDown) {
    U8s texels(4 * 32768, 255);
    for (usize i = 0; i < texels.size(); i += 8) texels[i] = texels[i + 4] = 0;
    dir.write("wide.png", png_of(32768, 1, texels));
    dir.write("a.glb", square_glb(R"("images": [{"uri": "wide.png"}], "textures": [{"source": 0}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}])"));
    const Result result = vitrine(render + "a.glb -o - --device llvmpipe --validate");
    ASSERT_TRUE(ends_with_status(result, 0, "halved until they fit"));
    EXPECT_EQ(decode_picture(result.out).at(16, 16), 0x00ffffffu);
}

// Does something to the model's file once its first image is cooked, with a second and the geometry still to be read.
struct Meddler {
    CookListener listener = {[](CookListener* self, const Model&, u32 texture) {
        if (texture == 0) reinterpret_cast<Meddler*>(self)->meddle();
    }};
    std::function<void()> meddle;
};

TEST_F(Safety, AModelThatChangesDuringItsLoadFailsByName) {
    lost_pages_catch();
    builder.add_image(png_of(2, 2, U8s(16)));
    builder.add_view(U8s(200000));
    builder.add_image(png_of(1, 1, U8s(4)));
    add_square();
    const std::string
        path = dir.path("model.glb"),
        members =
            scene_of(R"({"attributes": {"POSITION": 0}, "indices": 3})") +
            R"(, "textures": [{"source": 0}, {"source": 1}], "materials": [{"normalTexture": {"index": 0}, "occlusionTexture": {"index": 1}}])";
    const std::function<void()> changes[] = {
        [&] { fs::resize_file(path, 0); },
        [&] { fs::resize_file(path, 100000); },
        [&] { dir.write("model.glb", std::string(300000, '\xff')); },
        [&] { fs::rename(dir.write("other.glb", square_glb()), path); },
        [&] { fs::resize_file(path, 0), fs::remove(path); },
    };
    for (const auto& change : changes) {
        Meddler meddler = {.meddle = change};
        EXPECT_EQ(load(members, {.listener = &meddler.listener}).error.message,
                  path + ": " + path + " changed while it was being read");
    }
    Meddler renamer = {.meddle = changes[3]};
    EXPECT_EQ(load(members, {.listener = &renamer.listener, .mapping = Mapping::Copy}).indices().size(), 6u);
}

// The file ends as it began, as it would after a disk's failure to read.
TEST_F(Safety, ALostPageIsAnErrorEvenWhenTheFileLooksTheSame) {
    lost_pages_catch();
    builder.add_accessor("SCALAR", std::vector<f32>(50000, 1));
    const std::string path = builder.write(dir.path("a.glb"), "");
    const auto time = fs::last_write_time(path);
    const usize size = fs::file_size(path);
    Gltf gltf = {};
    defer { gltf_close(&gltf); };
    Error error;
    ASSERT_TRUE(gltf_open(path.c_str(), {}, &gltf, &error) && gltf_files_held_still(gltf, &error));
    fs::resize_file(path, 0);
    f32 value = 1;
    EXPECT_TRUE(gltf_read_f32(gltf, 0, 49999, 1, &value, &error) && value == 0);
    fs::resize_file(path, size);
    fs::last_write_time(path, time);
    EXPECT_FALSE(gltf_files_held_still(gltf, &error));
    EXPECT_CONTAINS(error.message, "could not be read");

    MappedFile unwatched;
    ASSERT_TRUE(file_map(path.c_str(), &unwatched, &error));
    defer { file_unmap(&unwatched); };
    fs::resize_file(path, 0);
    EXPECT_EXIT(_exit(unwatched.bytes[size - 1]), testing::KilledBySignal(SIGBUS), "");
}

TEST_F(Safety, AFullDiskOrAClosedPipeIsAnErrorAndLeavesNoPart) {
    dir.write("a.glb", square_glb());
    dir.write("out/a.npy", "old");
    // A limit on the size of files plays the disk.
    const Result full =
        shell("ulimit -S -f 8; LD_PRELOAD=libvulkan.so.1 ASAN_OPTIONS=verify_asan_link_order=0 \"$0\" " + render +
                  "a.glb --cache off --passes normal -o out/a.npy",
              shim());
    EXPECT_TRUE(ends_with_status(full, 1, "out/a.npy: cannot write"));
    EXPECT_EQ(dir.read("out/a.npy"), "old");
    EXPECT_EQ(std::distance(fs::directory_iterator(dir.path("out")), {}), 1);
    for (const std::string& words : {"info a.glb"s, render + "a.glb -o -"})
        EXPECT_TRUE(
            ends_with_status(shell("rm -f pipe; mkfifo pipe; exec 3<>pipe 4>pipe 3<&-; \"$0\" " + words + " >&4"), 1,
                             "standard output"));
}

} // namespace
} // namespace vt
