// The real binary: its results, statuses and messages.
#include "support/gltf_builder.h"
#include "support/harness.h"

#include <math.h>
#include <unistd.h>

namespace vt {
namespace {

const std::string MISSING_TEXTURE = R"("images": [{"uri": "gone.png"}], "textures": [{"source": 0}],
    "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}])";

// The covered pixels: the first column and row, and those after the last.
using Box = std::vector<u32>;

Box covered(const Picture& picture) {
    Box box = {picture.width, picture.height, 0, 0};
    for (u32 y = 0; y < picture.height; y++)
        for (u32 x = 0; x < picture.width; x++)
            if ((picture.at(x, y) & 0xff) >= 128)
                box = {min(box[0], x), min(box[1], y), max(box[2], x + 1), max(box[3], y + 1)};
    return box;
}

struct Program : testing::Test {
    TempDir dir;

    Program() { dir.write("square.glb", square_glb()); }

    Result vitrine(Words words, Words environment = {}) {
        words.insert(words.begin(), vitrine_path());
        environment.insert(environment.begin(), "VITRINE_CACHE_DIR=" + dir.path("cache"));
        return run(words, dir.root, environment);
    }

    // Quick to draw in software: no lighting.
    Result render(Words words) {
        words.insert(words.begin(), {"render", "--size=32x32", "--samples=1", "--env=none", "--show=base-color"});
        return vitrine(words);
    }

    Picture picture(Words words, const std::string& file = "square.glb") {
        words.insert(words.end(), {file, "-o", "-"});
        const Result result = render(words);
        EXPECT_TRUE(ends_with_status(result, 0));
        return decode_picture(result.out);
    }

    std::string is_cached(const std::string& file) {
        return ask_json(vitrine({"info", "--json", file}).out, "j['cached']");
    }
};

TEST_F(Program, ExplainsItself) {
    EXPECT_EQ(vitrine({"--version"}).out.rfind("vitrine 0.", 0), 0u);
    const Result overview = vitrine({"--help"});
    for (const char* command : {"view", "render", "info", "bench", "devices", "cache"}) {
        EXPECT_TRUE(contains(overview.out, command));
        const Result help = vitrine({command, "-h"});
        EXPECT_TRUE(ends_with_status(help, 0));
        EXPECT_TRUE(contains(help.out, std::string("Usage: vitrine ") + command));
    }
    EXPECT_TRUE(contains(vitrine({"render", "--help"}).out, "base-color"));
    EXPECT_FALSE(contains(vitrine({"info", "--help"}).out, "--eye"));
}

TEST_F(Program, TheManualHasEveryOption) {
    const std::string manual = run({"cat", "docs/commands.md"}).out;
    for (const char* command : {"view", "render", "info", "bench"}) {
        const std::string help = vitrine({command, "--help"}).out;
        for (usize at = 0; (at = help.find("\n  --", at)) != std::string::npos; at += 3)
            EXPECT_TRUE(contains(manual, "`" + help.substr(at + 3, help.find_first_of(" \n", at + 3) - at - 3)));
    }
}

TEST_F(Program, WrongUsageIsStatusTwoAndDoesNoWork) {
    dir.write("other/square.glb", square_glb());
    const Result misspelt = vitrine({"render", "square.glb", "-o", "a.png", "--szie", "8x8"});
    EXPECT_TRUE(ends_with_status(misspelt, 2, "did you mean '--size'?"));
    EXPECT_EQ(misspelt.out, "");
    EXPECT_TRUE(ends_with_status(vitrine({"rendr", "square.glb"}), 2, "did you mean 'render'?"));
    EXPECT_TRUE(ends_with_status(render({"square.glb", "-o", "a.png", "--env=studoi"}), 2, "did you mean 'studio'?"));
    EXPECT_TRUE(ends_with_status(render({"square.glb", "-o", "out/a.gif"}), 2, ".png or .jpg"));
    EXPECT_TRUE(ends_with_status(render({"square.glb", "other", "-o", "out/{name}.png"}), 2, "out/square.png"));
    EXPECT_FALSE(dir.exists("out") || dir.exists("a.png"));

    dir.write("model.png", square_glb());
    EXPECT_TRUE(ends_with_status(render({"model.png", "-o", "./{name}.png"}), 2, "would replace the input"));
    EXPECT_EQ(dir.read("model.png"), square_glb());
}

TEST_F(Program, NothingThatAModelRefersToIsReplaced) {
    dir.write("skin.glb", square_glb(R"("images": [{"uri": "skin.png"}, {"uri": "Spare%20One.png"}],
        "textures": [{"source": 0}], "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}])"));
    dir.write("data.gltf", R"({"asset": {"version": "2.0"}, "buffers": [{"uri": "data.png", "byteLength": 4}]})");
    dir.write("broken.glb", square_glb(R"("images": [{"uri": "square.png"}])", R"("indices": 99)"));
    const Words precious = {"skin.png", "spare one.png", "data.png", "square.png", "sky.png"};
    for (const std::string& name : precious) dir.write(name, "precious");
    ASSERT_EQ(symlink(".", dir.path("here").c_str()), 0);

    EXPECT_TRUE(ends_with_status(render({"skin.glb", "-o", "{name}.png"}), 2, "a file that skin.glb refers to"));
    for (int i = 0; i < 2; i++) EXPECT_TRUE(ends_with_status(render({"skin.glb", "-o", "own.png"}), 0));
    ASSERT_EQ(is_cached("skin.glb"), "True");
    EXPECT_TRUE(ends_with_status(render({"here/skin.glb", "-o", "new/../skin.png"}), 2, "refers to"));
    EXPECT_TRUE(ends_with_status(render({"skin.glb", "-o", "here/spare one.png"}), 2, "refers to")) << "though unused";
    EXPECT_TRUE(ends_with_status(render({"data.gltf", "-o", "data.png"}), 2, "refers to"));
    EXPECT_TRUE(ends_with_status(render({"square.glb", "broken.glb", "-o", "{name}.png"}), 2, "broken.glb refers to"));
    EXPECT_TRUE(ends_with_status(render({"square.glb", "--env=sky.png", "-o", "sky.png"}), 2, "the environment"));
    EXPECT_TRUE(ends_with_status(vitrine({"info", "skin.glb", "--trace", "skin.png"}), 2, "not a trace"));
    for (int i = 0; i < 2; i++) EXPECT_TRUE(ends_with_status(vitrine({"info", "skin.glb", "--trace", "t.json"}), 0));
    for (const std::string& name : precious) EXPECT_EQ(dir.read(name), "precious") << name;
}

TEST_F(Program, FramesAsTightlyWhicheverWayIsUp) {
    // The square, turned to stand in a world where Z is up.
    dir.write("z.glb", square_glb(R"("nodes": [{"mesh": 0, "rotation": [0.70710678, 0, 0, 0.70710678]}])"));
    for (const char* orbit : {"--orbit=0,0", "--orbit=50,30"})
        EXPECT_EQ(covered(picture({orbit, "--up=0,0,1"}, "z.glb")), covered(picture({orbit}))) << orbit;
    EXPECT_EQ(covered(picture({"--orbit=0,0", "--up=1,0,0"})), (Box{2, 2, 30, 30}));
}

TEST_F(Program, APrimitiveWithoutWeightsStaysWithItsSkinnedMesh) {
    GltfBuilder builder;
    builder.add_accessor<f32>("VEC3", {-1, 0, 0, 0, 0, 0, -1, 1, 0, 0, 1, 0});
    builder.add_accessor<f32>("VEC3", {0, -1, 0, 1, -1, 0, 0, 0, 0, 1, 0, 0});
    builder.add_accessor("VEC4", std::vector<u8>(16, 0));
    builder.add_accessor<f32>("VEC4", {1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0});
    dir.write("far.glb", builder.glb(R"("scenes": [{"nodes": [0, 1]}], "skins": [{"joints": [0]}],
        "nodes": [{"translation": [5000, 0, 0]}, {"mesh": 0, "skin": 0}], "meshes": [{"primitives": [
            {"attributes": {"POSITION": 0, "JOINTS_0": 2, "WEIGHTS_0": 3}, "mode": 5},
            {"attributes": {"POSITION": 1}, "mode": 5}]}])"));
    EXPECT_EQ(covered(picture({"--eye=5000,0,2", "--target=5000,0,0", "--fov=90"}, "far.glb")), (Box{8, 8, 24, 24}));
    const Result info = vitrine({"info", "--json", "far.glb"});
    EXPECT_TRUE(ends_with_status(info, 0, "/meshes/0/primitives/1/attributes: there is no JOINTS_0"));
    EXPECT_EQ(ask_json(info.out, "round(j['bounds']['min'][0]), round(j['bounds']['max'][0])"), "4999 5001");
}

TEST_F(Program, BadFilesAreStatusOneWithThePlaceAndTheCause) {
    dir.write("cut.glb", square_glb().substr(0, 200));
    dir.write("broken.gltf", R"({"asset": {"version": "2.0"}, "nodes": [{"mesh": })");
    dir.write("index.glb", square_glb("", R"("indices": 99)"));
    const std::pair<std::string, std::string> cases[] = {{"missing.glb", "missing.glb: "},
                                                         {"cut.glb", "cut.glb: "},
                                                         {"broken.gltf", "broken.gltf: /nodes/0"},
                                                         {"index.glb", "index.glb: /meshes/0/primitives/0/indices: "}};
    for (const auto& [file, message] : cases) {
        for (const Result& result :
             {vitrine({"info", file}), render({file, "-o", "a.png"}), vitrine({"bench", file})}) {
            EXPECT_TRUE(ends_with_status(result, 1, message));
            EXPECT_EQ(result.out, "");
        }
    }
    EXPECT_FALSE(dir.exists("a.png"));
    EXPECT_TRUE(ends_with_status(vitrine({"missing.glb"}), 1, "missing.glb: "));
    dir.write("empty/notes.txt", "");
    EXPECT_TRUE(ends_with_status(vitrine({"info", "empty"}), 1, "empty: there is no .gltf or .glb"));
}

TEST_F(Program, AMissingTextureWarnsUnlessStrict) {
    dir.write("bare.glb", square_glb(MISSING_TEXTURE));
    const Result lenient = render({"bare.glb", "-o", "a.png"});
    EXPECT_TRUE(ends_with_status(lenient, 0, "bare.glb: /images/0"));
    EXPECT_TRUE(contains(lenient.err, "(warning)"));
    EXPECT_EQ(decode_picture(dir.read("a.png")).at(16, 16) & 0xff, 0xffu);
    EXPECT_TRUE(ends_with_status(render({"bare.glb", "-o", "b.png", "--strict"}), 1, "bare.glb: /images/0"));
    EXPECT_FALSE(dir.exists("b.png"));
    EXPECT_TRUE(ends_with_status(vitrine({"info", "bare.glb", "--strict"}), 1, "gone.png"));
    EXPECT_EQ(ask_json(vitrine({"info", "bare.glb", "--json"}).out, "[w[:9] for w in j['warnings']]"), "['/images/0']");
}

TEST_F(Program, RootConfinesWhatIsRead) {
    dir.write("outside.bin", "1234");
    dir.write("inside/a.gltf",
              R"({"asset": {"version": "2.0"}, "buffers": [{"uri": "../outside.bin", "byteLength": 4}]})");
    EXPECT_TRUE(ends_with_status(vitrine({"info", "inside/a.gltf", "--root", "."}), 0));
    EXPECT_TRUE(ends_with_status(vitrine({"info", "inside/a.gltf", "--root", "inside"}), 1, "/buffers/0"));
}

TEST_F(Program, InfoDescribesEachFileWithNoDevice) {
    dir.write("twice.glb", square_glb(R"("scenes": [{"nodes": [0, 1]}, {"name": "one", "nodes": [1]}],
        "nodes": [{"mesh": 0}, {"mesh": 0, "translation": [2, 0, -3]}], "extensionsUsed": ["KHR_materials_unlit"])"));
    const Result result =
        vitrine({"info", "--json", "twice.glb", "missing.glb", "square.glb"}, {"VK_ICD_FILENAMES=none"});
    EXPECT_TRUE(ends_with_status(result, 1, "missing.glb: "));
    EXPECT_EQ(ask_json(result.out, "[l['file'] for l in lines], j['nodes'], j['meshes'], j['materials'], j['images'],"
                                   "j['animations'], j['triangles'], j['extensions'], j['warnings'], j['xmp']"),
              "['twice.glb', 'square.glb'] 2 1 1 0 1 4 ['KHR_materials_unlit'] [] None");
    EXPECT_EQ(ask_json(result.out, "[round(v, 4) + 0.0 for v in j['bounds']['min'] + j['bounds']['max']],"
                                   "j['names']['animations'], j['animation_ranges']"),
              "[0.0, 0.0, -3.0, 3.0, 1.0, 0.0] ['slide'] [[0, 1]]");
    const Result text = vitrine({"info", "twice.glb", "--scene", "one"});
    EXPECT_TRUE(contains(text.out, "triangles   2\n"));
    EXPECT_TRUE(contains(text.out, "slide, 0 to 1 s"));
}

TEST_F(Program, InfoShowsMetadataAndKeepsNamesHarmless) {
    GltfBuilder builder;
    builder.asset = R"({"version": "2.0", "generator": "evil\u001b[2J\nline",
                        "extensions": {"KHR_xmp_json_ld": {"packet": 0}}})";
    builder.write(dir.path("a\x1b.gltf"), R"("extensionsUsed": ["KHR_xmp_json_ld"], "scenes": [{}],
        "extensions": {"KHR_xmp_json_ld": {"packets": [{
            "dc:title": "A teapot"
        }]}})");
    const Result text = vitrine({"info", "a\x1b.gltf", "b\x1b.gltf"});
    EXPECT_FALSE(contains(text.out + text.err, "\x1b"));
    EXPECT_TRUE(contains(text.out, R"(evil\x1b[2J\x0aline)"));
    EXPECT_TRUE(contains(text.out, "A teapot"));
    EXPECT_EQ(ask_json(vitrine({"info", "--json", "a\x1b.gltf"}).out, "j['xmp']['dc:title'], j['generator']"),
              "A teapot evil\x1b[2J\nline");
}

TEST_F(Program, RendersAFolderPastItsBadFiles) {
    // More files than load at once, each with its own shade of red.
    for (int i = 0; i < 7; i++)
        dir.write("in/" + std::string(i < 3 ? "a/" : "b/") + std::to_string(i) + ".glb",
                  i == 1 ? "junk"
                         : square_glb(R"("materials": [{"pbrMetallicRoughness": {"baseColorFactor": [0.)" +
                                      std::to_string(i) + ", 0, 0, 1]}}]"));
    const Result result = render({"in", "-o", "out/{dir}/{index:2}-{name}.png", "--validate"});
    EXPECT_TRUE(ends_with_status(result, 1, "in/a/1.glb: "));
    EXPECT_EQ(result.err.find("in software"), result.err.rfind("in software"));
    EXPECT_EQ(run({"sh", "-c", "find . -type f | sort | xargs"}, dir.path("out")).out,
              "./a/00-0.png ./a/02-2.png ./b/03-3.png ./b/04-4.png ./b/05-5.png ./b/06-6.png\n");
    for (int i = 3; i < 7; i++) {
        const std::string name = "out/b/0" + std::to_string(i) + "-" + std::to_string(i) + ".png";
        EXPECT_NEAR(decode_picture(dir.read(name)).at(16, 16) >> 24, 255 * (1.055 * pow(0.1 * i, 1 / 2.4) - 0.055), 2);
    }
    EXPECT_EQ(is_cached("in/a/0.glb"), "False");
}

TEST_F(Program, AnOutputThatCannotBeWrittenIsStatusOne) {
    dir.write("blocked", "");
    EXPECT_TRUE(ends_with_status(render({"square.glb", "-o", "blocked/a.png"}), 1, "blocked"));
    for (const char* words : {"info square.glb", "render square.glb --size 8x8 --env none --show base-color -o -"})
        EXPECT_TRUE(ends_with_status(
            run({"sh", "-c", "\"$0\" " + std::string(words) + " --cache off >/dev/full", vitrine_path()}, dir.root), 1,
            "standard output"));
}

TEST_F(Program, BackgroundsAndFormats) {
    EXPECT_EQ(picture({}).at(0, 0) & 0xff, 0u);
    EXPECT_TRUE(ends_with_status(render({"square.glb", "-o", "a.jpg", "--size=48x24"}), 0));
    EXPECT_EQ(dir.read("a.jpg").substr(0, 2), "\xff\xd8");
    const Picture jpeg = decode_picture(dir.read("a.jpg"));
    EXPECT_EQ(std::make_pair(jpeg.width, jpeg.height), std::make_pair(48u, 24u));
    EXPECT_GT(jpeg.at(0, 0) >> 24, 250u);
    EXPECT_EQ(picture({"--background=#204080"}).at(0, 0), 0x204080ffu);
}

// From a distance of 2 with a field of 90 degrees, the picture's 32 pixels span 4 units.
TEST_F(Program, CamerasAndPoses) {
    EXPECT_EQ(covered(picture({"--eye=0,0,2", "--target=0,0,0", "--fov=90"})), (Box{16, 8, 24, 16}));
    EXPECT_EQ(covered(picture({"--eye=0,0,2", "--target=0,0,0", "--fov=90", "--up=1,0,0"})), (Box{8, 8, 16, 16}));
    EXPECT_EQ(covered(picture({"--eye=0.5,0.5,2", "--fov=90"})), (Box{12, 12, 20, 20}));
    EXPECT_EQ(covered(picture({"--eye=0,0,2", "--target=0,0,0", "--fov=90", "--time=0.5"})), (Box{20, 8, 28, 16}));
    EXPECT_EQ(covered(picture({"--eye=0,0,2", "--target=0,0,0", "--fov=90", "--time=9", "--animation=slide"})),
              (Box{24, 8, 32, 16}));
    const Box corner = covered(picture({"--target=0,0,0", "--orbit=0,0"}));
    EXPECT_EQ(std::make_pair(corner[0], corner[3]), std::make_pair(16u, 16u));

    dir.write("camera.glb", square_glb(R"("scenes": [{"nodes": [0, 1]}],
        "nodes": [{"mesh": 0}, {"camera": 0, "translation": [1, 0, 2]}],
        "cameras": [{"name": "side", "type": "perspective", "perspective": {"yfov": 1.5707963, "znear": 0.1}}])"));
    EXPECT_EQ(covered(picture({"--camera=side"}, "camera.glb")), (Box{8, 8, 16, 16}));
    EXPECT_TRUE(ends_with_status(render({"camera.glb", "-o", "a.png", "--camera=1"}), 1,
                                 "camera.glb: there is no camera '1'; the file has 0 'side'"));
    EXPECT_TRUE(
        ends_with_status(render({"camera.glb", "-o", "a.png", "--animation=slid"}), 1, "did you mean 'slide'?"));
}

TEST_F(Program, TheCacheFillsServesAndClears) {
    EXPECT_TRUE(contains(vitrine({"cache"}).out, dir.path("cache") + "\nentries  0\n"));
    const Picture uncached = picture({"--cache=off"});
    EXPECT_TRUE(contains(vitrine({"cache"}).out, "entries  0\n"));
    EXPECT_TRUE(picture({}) == uncached);
    EXPECT_EQ(is_cached("square.glb"), "True");
    EXPECT_TRUE(picture({}) == uncached);
    EXPECT_FALSE(contains(vitrine({"cache"}).out, "entries  0\n"));
    EXPECT_TRUE(ends_with_status(vitrine({"cache", "clear"}), 0));
    EXPECT_TRUE(contains(vitrine({"cache"}).out, "entries  0\n"));
    EXPECT_EQ(is_cached("square.glb"), "False");
}

TEST_F(Program, BenchReportsEveryFigureAndLeavesNothingBehind) {
    dir.write("tmp/keep", "");
    const Words environment = {"TMPDIR=" + dir.path("tmp")};
    const Result result =
        vitrine({"bench", "square.glb", "--json", "--frames=3", "--size=32x32", "--threads=3", "--shading=forward"},
                environment);
    EXPECT_TRUE(ends_with_status(result, 0));
    EXPECT_EQ(ask_json(result.out, "j['threads'], j['frames'], j['shading'], bool(j['device']), bool(j['passes']),"
                                   "[j[k] > 0 for k in ('parse_ms', 'load_cold_ms', 'load_warm_ms', 'peak_rss_mb')],"
                                   "[0 < j[k]['median'] <= j[k]['p99'] for k in ('frame_ms', 'cpu_ms')]"),
              "3 3 forward True True [True, True, True, True] [True, True]");
    const Result table = vitrine({"bench", "square.glb", "--frames", "0"}, environment);
    EXPECT_TRUE(contains(table.out, "warm"));
    EXPECT_FALSE(contains(table.out, "Frames"));
    EXPECT_EQ(run({"ls", "-A", dir.path("tmp")}).out, "keep\n");
    EXPECT_FALSE(dir.exists("cache"));
}

TEST_F(Program, BenchDrawsWhileAnotherModelLoads) {
    const Result result = vitrine({"bench", "square.glb", "--json", "--frames=100", "--size=32x32", "--motion=turn",
                                   "--while-loading=square.glb", "--validate"});
    EXPECT_TRUE(ends_with_status(result, 0));
    EXPECT_EQ(ask_json(result.out, "0 < j['background_loads'] < 100, j['frame_ms']['max'] >= j['frame_ms']['p99'],"
                                   "j['overlapped_frame_ms'] > 0, j['raster'] in ('compute', 'hardware'),"
                                   "j['triangles_drawn'] <= j['triangles']"),
              "True True True True True");
    EXPECT_TRUE(ends_with_status(
        vitrine({"bench", "square.glb", "--frames=1", "--size=32x32", "--while-loading=absent.glb"}), 1, "absent.glb"));
}

TEST_F(Program, NoDeviceOrDisplayIsStatusThreeWithAdvice) {
    const Result devices = vitrine({"devices"});
    EXPECT_TRUE(ends_with_status(devices, 0));
    EXPECT_TRUE(contains(devices.out, "(default)"));
    const Words no_driver = {"VK_ICD_FILENAMES=none", "VK_DRIVER_FILES=none"};
    EXPECT_TRUE(ends_with_status(vitrine({"devices"}, no_driver), 3, "mesa-vulkan-drivers"));
    EXPECT_TRUE(
        ends_with_status(vitrine({"render", "square.glb", "-o", "a.png"}, no_driver), 3, "mesa-vulkan-drivers"));
    EXPECT_TRUE(ends_with_status(render({"square.glb", "-o", "a.png", "--device=abacus"}), 3, "abacus"));
    EXPECT_TRUE(ends_with_status(vitrine({"square.glb"}, {"DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR=" + dir.root}),
                                 3, "vitrine render"));
    const std::string libraries = run({"ldd", vitrine_path()}).out;
    EXPECT_TRUE(contains(libraries, "libc.so"));
    EXPECT_FALSE(contains(libraries, "glfw") || contains(libraries, "vulkan"));
}

TEST_F(Program, TheDemoIsSoundAndItsScriptStillWorks) {
    EXPECT_TRUE(ends_with_status(run({"python3", "-B", "scripts/make_demo.py", dir.path("demo.glb")}), 0));
    const Result result = vitrine({"info", "--json", "--strict", project_path("models/demo.glb"), "demo.glb"});
    EXPECT_TRUE(ends_with_status(result, 0));
    EXPECT_EQ(ask_json(result.out, "j['skins'], j['animations'], j['notes'], "
                                   "[j[k] == lines[1][k] for k in ('nodes', 'materials', 'triangles')]"),
              "1 1 [] [True, True, True]");
}

// ---- Scripts
// ---------------------------------------------------------------------------------------------------------

TEST(Scripts, CheckLayersFindsEachKindOfFault) {
    TempDir dir;
    dir.write("src/gpu/fine.cpp", "#include \"base/a.h\"\n#include <vulkan/vulkan.h>\nVkDevice device;\n");
    dir.write("src/os/fine.cpp", "#include <string.h>\n// A VkDevice is no std::vector.\nauto name = \"VK_ICD\";\n");
    dir.write("src/app/fine.cpp", "#include \"jobs/pool.h\"\n#include <vitrine/vitrine.h>\n");
    const Words command = {"python3", "scripts/check_layers.py", dir.root};
    EXPECT_EQ(run(command).status, 0);
    dir.write("src/base/a.h", "\n#include \"os/file.h\"\n");
    dir.write("src/scene/b.cpp", "#include <vulkan/vulkan.h>\nVkBuffer buffer;\n");
    dir.write("src/app/c.cpp", "#include \"scene/pose.h\"\n#include <vector>\n/* \n */ std::string name;\n");
    const Result result = run(command);
    EXPECT_EQ(result.status, 1);
    for (const char* place : {"a.h:2:", "b.cpp:1:", "b.cpp:2:", "c.cpp:1:", "c.cpp:2:", "c.cpp:4:"})
        EXPECT_TRUE(contains(result.out, place));
}

// The stand-in for apt-get knows no package until it has been updated.
TEST(Scripts, SetupInstallsOnlyWhatIsMissingAndSaysSoFirst) {
    TempDir dir;
    dir.write("sudo", "#!/bin/sh\nexec \"$@\"\n");
    dir.write("apt-get", R"(#!/bin/sh
        cd "${0%/*}"
        case "$*" in *update) touch updated; exit;; esac
        test -e updated || exit 100
        case "$*" in *--simulate*) exit;; esac
        echo "apt-get $*"; cp sudo compiler)");
    run({"chmod", "+x", "sudo", "apt-get"}, dir.root);
    const Words environment = {"PATH=" + dir.root + ":" + getenv("PATH"), "GLSLC=" + dir.path("compiler")};
    EXPECT_TRUE(
        ends_with_status(run({"scripts/setup.sh", "--check", "build"}, ".", environment), 1, "install glslc\n"));
    EXPECT_FALSE(dir.exists("updated"));
    const Result first = run({"scripts/setup.sh", "build"}, ".", environment);
    EXPECT_TRUE(ends_with_status(first, 0));
    EXPECT_EQ(first.out, "Installing with apt-get: glslc\napt-get -q install -y --no-install-recommends glslc\n");
    EXPECT_EQ(run({"scripts/setup.sh", "build"}, ".", environment).out, "");
}

TEST(Scripts, TheTestRunnerCountsACrashAsAFailure) {
    TempDir dir;
    const std::string report = R"(#!/bin/sh
        echo '{"testsuites": [{"name": "A", "testsuite": [{"name": "ok", "result": "COMPLETED"},
              {"name": "skipped", "result": "SKIPPED"}]}]}' > "${1#*json:}"; exit )";
    const std::string passes = dir.write("passes", report + "0"), leaks = dir.write("leaks", report + "23");
    const std::string stops = dir.write("stops", "#!/bin/sh\n");
    run({"chmod", "+x", passes, leaks, stops});
    const Result good = run({"python3", "scripts/run_tests.py", passes});
    EXPECT_TRUE(good.status == 0 && contains(good.out, "\n1 passed, 0 failed\n"));
    const Result bad = run({"python3", "scripts/run_tests.py", passes, leaks, stops});
    EXPECT_TRUE(bad.status == 1 && contains(bad.out, "\n2 passed, 2 failed\n"));
}

} // namespace
} // namespace vt
