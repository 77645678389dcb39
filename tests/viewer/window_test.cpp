// Drives the real window on a display of its own, and watches that display's pixels.
#include "support/harness.h"
#include "support/sketch.h"

#include <chrono>
#include <filesystem>
#include <fstream>
#include <memory>
#include <thread>

namespace vt {
namespace {

constexpr u32 BACKGROUND = 0x2040c0ff, EMPTY = 0x15171bff, PANEL = 0x1c1e23ff;
constexpr u32 RED = 0xff0000ff, GREEN = 0x00ff00ff, CHOSEN_ROW = 0x2a4470ff, ERROR_BORDER = 0xf2706bff;
constexpr u32 WIDTH = 96, HEIGHT = 64;

struct Figure {
    u32 area = 0;
    f64 x = 0, y = 0; // its centroid
};

// The pixels of one colour; by default, all that are neither the background nor the black screen round the window.
Figure figure_in(const Picture& screen, u32 color = 0) {
    Figure figure;
    for (u32 y = 0; y < screen.height; y++)
        for (u32 x = 0; x < screen.width; x++)
            if (const u32 seen = screen.at(x, y); color ? seen == color : seen != BACKGROUND && seen != 0xff)
                figure = {figure.area + 1, figure.x + x, figure.y + y};
    return {figure.area, figure.x / figure.area, figure.y / figure.area};
}

std::string coloured_square(const std::string& rgb) {
    return square_glb(R"("materials": [{"pbrMetallicRoughness": {"baseColorFactor": [)" + rgb + ", 1]}}]");
}

// Flat colours from the front, which are quick to compile and to draw.
const Words FLAT = {"--show=base-color", "--orbit=0,0", "--background=#2040c0", "--ground=off",
                    "--env=white",       "--samples=1", "--quality=normal",     "--time=0"};

struct Viewing : testing::Test {
    TempDir dir;
    Process server{{"Xvfb", "-displayfd", "1", "-screen", "0", "640x360x24", "-fbdir", dir.root, "-nolisten", "tcp",
                    "-nocursor", "-noreset"}};
    Words environment;
    std::unique_ptr<Process> viewer;
    std::string window;
    bool validates = true;

    void SetUp() override {
        ASSERT_TRUE(eventually([&] { return bool(contains(server.out(), "\n")); })) << server.logs.read("err");
        environment = {"DISPLAY=:" + std::to_string(std::stoi(server.out())),
                       "WAYLAND_DISPLAY",
                       "XDG_RUNTIME_DIR",
                       "VITRINE_SCALE",
                       "VITRINE_FONT=builtin",
                       "VITRINE_CACHE_DIR=" + dir.path("cache")};
        dir.write("square.glb", square_glb());
    }

    void TearDown() override {
        if (HasFailure() && viewer) printf("The viewer said:\n%s", viewer->logs.read("err").c_str());
    }

    std::string xdotool(Words words) {
        words.insert(words.begin(), "xdotool");
        const std::string out = run(words, ".", environment).out;
        return out.substr(0, out.find('\n'));
    }

    void start(Words words) {
        words.insert(words.begin(), {vitrine_path(), "--size=96x64"});
        if (validates) words.push_back("--validate");
        viewer = std::make_unique<Process>(words, dir.root, environment);
    }

    bool open(const Words& words) {
        start(words);
        if (!eventually([&] { return !(window = xdotool({"search", "--onlyvisible", "--name", "Vitrine"})).empty(); }))
            return false;
        xdotool({"windowmove", window, "0", "0", "windowfocus", window, "mousemove", "40", "30"});
        return true;
    }

    bool titled(const std::string& title) {
        return eventually([&] { return xdotool({"getwindowname", window}) == title; });
    }

    // The screen is an XWD file: a header of big-endian words, a colour table, and rows of blue, green, red and a
    // spare.
    Picture screen() {
        const std::string file = dir.read("Xvfb_screen0");
        auto header = [&](usize index) { return __builtin_bswap32(load_unaligned<u32>(&file[4 * index])); };
        Picture picture = {header(4), header(5)};
        const char* rows = &file[header(0) + 12 * header(19)];
        picture.rgba.resize(4 * picture.width * picture.height);
        for (u32 y = 0; y < picture.height; y++)
            for (u32 x = 0; x < picture.width; x++) {
                const u32 pixel = load_unaligned<u32>(rows + y * header(12) + 4 * x);
                store_unaligned(&picture.rgba[4 * (y * picture.width + x)], __builtin_bswap32(pixel << 8 | 0xff));
            }
        return picture;
    }

    Figure seen(u32 color) { return figure_in(screen(), color); }
    bool shows(u32 color) {
        return eventually([&] { return seen(color).area > 0; });
    }
    bool loses(u32 color) {
        return eventually([&] { return seen(color).area == 0; });
    }
    void click(f64 x, f64 y) { xdotool({"mousemove", std::to_string(int(x)), std::to_string(int(y)), "click", "1"}); }

    // Presses the key for it, and gives the line that it prints.
    std::string command() {
        const usize before = viewer->out().size();
        xdotool({"key", "p"});
        EXPECT_TRUE(eventually([&] { return viewer->out().size() > before && viewer->out().back() == '\n'; }));
        return viewer->out().substr(before);
    }

    // True once the viewer has not been scheduled at all for a while, so it is neither drawing nor polling.
    bool sleeps() {
        auto activity = [&] {
            std::ifstream file("/proc/" + std::to_string(viewer->id) + "/status");
            std::string text;
            for (std::string line; std::getline(file, line);)
                if (contains(line, "ctxt_switches") || contains(line, "State:")) text += line;
            std::ifstream times("/proc/" + std::to_string(viewer->id) + "/stat");
            return text + std::string(std::istreambuf_iterator<char>(times), {});
        };
        return eventually([&] {
            const std::string before = activity();
            std::this_thread::sleep_for(std::chrono::milliseconds(150));
            return contains(before, "sleeping") && activity() == before;
        });
    }

    // Sends the input and gives the picture on which the viewer comes to rest. The window must be too small for a
    // movement to shrink its picture.
    Picture after(const Words& input) {
        const Picture before = screen();
        xdotool(input);
        EXPECT_TRUE(eventually([&] { return screen() != before; })) << "nothing changed on " << input[0] << input[1];
        EXPECT_TRUE(sleeps());
        return screen();
    }

    Picture after_drag(const std::string& button, int x, int y) {
        return after({"mousemove", "40", "30", "mousedown", button, "mousemove", std::to_string(40 + x),
                      std::to_string(30 + y), "mouseup", button});
    }

    Result quit(const std::string& key) {
        xdotool({"key", key});
        return viewer->wait();
    }
};

TEST_F(Viewing, OrbitsPansZoomsResizesAndPlays) {
    ASSERT_TRUE(open({"square.glb", "--time=0", "--orbit=0,0", "--background=#2040c0", "--ground=off", "--env=white",
                      "--quality=normal", "--samples=1"}));
    ASSERT_TRUE(titled("square.glb (paused) - Vitrine"));
    ASSERT_TRUE(eventually([&] { return screen().at(0, 0) == BACKGROUND; }) && sleeps());
    EXPECT_EQ(screen().at(WIDTH - 1, HEIGHT - 1), BACKGROUND);
    EXPECT_EQ(screen().at(WIDTH, HEIGHT), 0xffu);
    const Figure framed = figure_in(screen());
    ASSERT_GT(framed.area, 400u);

    const Figure far = figure_in(after({"click", "--repeat", "5", "--delay", "1", "5"}));
    EXPECT_LT(far.area, framed.area / 2);
    const Figure panned = figure_in(after_drag("3", 10, -6));
    EXPECT_NEAR(panned.x - far.x, 10, 1);
    EXPECT_NEAR(panned.y - far.y, -6, 1);
    EXPECT_NEAR(figure_in(after_drag("2", -10, 0)).x, far.x, 1);
    xdotool({"keydown", "shift"});
    EXPECT_NEAR(figure_in(after_drag("1", 0, 6)).y, far.y, 1);
    xdotool({"keyup", "shift"});
    EXPECT_NEAR(figure_in(after({"key", "f"})).area, framed.area, framed.area * 0.05);
    EXPECT_LT(figure_in(after_drag("1", -18, 0)).area, framed.area * 0.7) << "the square is now seen at a slant";

    EXPECT_NEAR(figure_in(after({"key", "1"})).area, framed.area, framed.area * 0.05);

    xdotool({"windowsize", window, "160", "120"});
    EXPECT_TRUE(eventually([&] { return screen().at(159, 119) == BACKGROUND; }) && sleeps());

    const Picture paused = screen();
    xdotool({"key", "space"});
    EXPECT_TRUE(titled("square.glb - Vitrine"));
    EXPECT_TRUE(eventually([&] { return screen() != paused; }));
    const Picture playing = screen();
    EXPECT_TRUE(eventually([&] { return screen() != playing; }));
    xdotool({"key", "space"});
    EXPECT_TRUE(titled("square.glb (paused) - Vitrine"));
    ASSERT_TRUE(sleeps());

    const Picture still = screen();
    xdotool({"windowunmap", "--sync", window});
    EXPECT_NE(screen().at(0, 0), BACKGROUND);
    xdotool({"windowmap", "--sync", window, "windowfocus", window});
    EXPECT_TRUE(eventually([&] { return screen() == still; })) << "an uncovered window is repainted";
    EXPECT_TRUE(ends_with_status(quit("Escape"), 0));
}

TEST_F(Viewing, StepsThroughFilesPastABadOneAndRestsWhenConverged) {
    dir.write("junk.glb", "junk");
    dir.write("red.glb", square_glb(R"("materials": [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}}])"));
    ASSERT_TRUE(open({"square.glb", "junk.glb", "red.glb", "--animation=none"}));
    auto centre_is_red = [&] {
        const u32 color = screen().at(WIDTH / 2, HEIGHT / 2);
        return color >> 24 > 2 * (color >> 16 & 0xff);
    };
    ASSERT_TRUE(titled("square.glb [1/3] - Vitrine") && sleeps());
    EXPECT_FALSE(centre_is_red());
    xdotool({"key", "Left"});
    EXPECT_TRUE(titled("red.glb [3/3] - Vitrine") && eventually(centre_is_red));
    xdotool({"key", "Left"});
    EXPECT_TRUE(titled("junk.glb [2/3] (cannot be opened) - Vitrine") && shows(ERROR_BORDER));
    xdotool({"key", "Right", "Right"});
    EXPECT_TRUE(titled("square.glb [1/3] - Vitrine") && loses(ERROR_BORDER) &&
                eventually([&] { return !centre_is_red(); }));
    const Result result = quit("q");
    EXPECT_TRUE(ends_with_status(result, 1, "junk.glb: "));
    EXPECT_FALSE(contains(result.err, "validation"));
}

// Whether the device is slow enough for the picture to shrink meanwhile is not for a test to say.
TEST_F(Viewing, ComesToRestOnTheFullSizePicture) {
    ASSERT_TRUE(open({"square.glb", "--size=560x360", "--time=0", "--eye=0.5,0.5,6", "--target=2.5,-1,0",
                      "--background=#2040c0", "--ground=off", "--env=white", "--quality=normal", "--samples=1"}));
    ASSERT_TRUE(titled("square.glb (paused) - Vitrine") && sleeps());
    const Picture sharp = screen();
    xdotool({"click", "5"});
    ASSERT_TRUE(eventually([&] { return screen() != sharp; }));
    xdotool({"click", "4"});
    EXPECT_TRUE(eventually([&] { return screen() == sharp; }) && sleeps());
    EXPECT_TRUE(ends_with_status(quit("q"), 0));
}

// A red card on the left and a green one on the right.
std::string write_cards(const std::string& path) {
    Sketch sketch;
    sketch.add(card({-1, 0, 0}, 0.5), matte({1, 0, 0}), R"("name": "left")");
    sketch.add(card({1, 0, 0}, 0.5), matte({0, 1, 0}), R"("name": "right")");
    return sketch.write(path);
}

TEST_F(Viewing, SelectsHidesIsolatesAndFilters) {
    ASSERT_TRUE(open(FLAT + Words{write_cards(dir.path("cards.glb")), "--size=640x360"}) && shows(RED));
    EXPECT_EQ(screen().at(639, 2), PANEL);
    EXPECT_EQ(seen(CHOSEN_ROW).area, 0u);
    const Picture plain = screen();
    const Figure red = seen(RED), green = seen(GREEN);
    u32 edge = u32(red.x);
    while (plain.at(edge, u32(red.y)) == RED) edge++;

    click(red.x, red.y);
    ASSERT_TRUE(shows(CHOSEN_ROW));
    EXPECT_TRUE(eventually([&] { return screen().at(edge, u32(red.y)) != BACKGROUND; })) << "it has an outline";
    const f64 first_row = seen(CHOSEN_ROW).y;
    xdotool({"key", "x"});
    EXPECT_TRUE(loses(RED));
    xdotool({"key", "u"});
    EXPECT_TRUE(shows(RED));

    click(green.x, green.y);
    EXPECT_TRUE(eventually([&] { return fabs(seen(CHOSEN_ROW).y - first_row - 24) < 2; })) << "the tree follows";
    xdotool({"key", "i"});
    EXPECT_TRUE(loses(RED) && shows(GREEN));
    xdotool({"key", "u", "ctrl+f", "type", "RIG"});
    EXPECT_TRUE(eventually([&] { return fabs(seen(CHOSEN_ROW).y - first_row) < 2; })) << "only one row is left";

    xdotool({"key", "Return", "Tab", "f"});
    EXPECT_TRUE(eventually([&] { return seen(GREEN).area > 4 * green.area && fabs(seen(GREEN).x - 320) < 2; }));
    EXPECT_TRUE(ends_with_status(quit("q"), 0));
}

// A red square that its morph target makes twice as wide and high, a green variant, a camera, and an empty second
// scene.
std::string square_with_choices() {
    return square_glb(R"("extensionsUsed": ["KHR_materials_variants"],
        "extensions": {"KHR_materials_variants": {"variants": [{"name": "green"}]}},
        "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}},
                      {"pbrMetallicRoughness": {"baseColorFactor": [0, 1, 0, 1]}}],
        "cameras": [{"type": "orthographic", "orthographic": {"xmag": 4, "ymag": 4, "znear": 1, "zfar": 9}}],
        "nodes": [{"mesh": 0}, {"camera": 0, "translation": [0, 0, 5]}, {}],
        "scenes": [{"nodes": [0, 1]}, {"nodes": [2]}])",
                      R"("indices": 1, "targets": [{"POSITION": 0}],
        "extensions": {"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [0]}]}})");
}

TEST_F(Viewing, PicksVariantsCamerasMorphsScenesAndWaysOfPresenting) {
    ASSERT_TRUE(open(FLAT + Words{dir.write("choices.glb", square_with_choices()), "--size=640x360"}) && shows(RED));
    auto press = [&](int x, int y) { after({"mousemove", std::to_string(x), std::to_string(y), "click", "1"}); };
    press(610, 71);
    for (const int mode : {222, 248}) {
        press(560, 161);
        press(560, mode);
    }
    press(440, 71);
    press(560, 165);
    press(560, 226);
    ASSERT_TRUE(shows(GREEN) && loses(RED));

    // The camera spans 8 units of a picture that is 316 pixels high, above the timeline.
    xdotool({"key", "0"});
    auto has_side = [&](f64 units) {
        return eventually([&] { return fabs(sqrt(seen(GREEN).area) - units * 316 / 8) < 1.5; });
    };
    EXPECT_TRUE(has_side(1));
    after({"mousemove", "400", "170", "click", "--repeat", "20", "--delay", "1", "5"});
    after({"mousemove", "520", "307", "mousedown", "1", "mousemove", "639", "307", "mouseup", "1"});
    EXPECT_TRUE(has_side(2));

    const std::string program = vitrine_path(),
                      path = "PATH=" + program.substr(0, program.rfind('/')) + ":" + getenv("PATH");
    ASSERT_TRUE(ends_with_status(run({"sh", "-c", command()}, dir.root, environment + Words{path}), 0));
    EXPECT_NEAR(sqrt(figure_in(decode_picture(dir.read("choices-view.png")), GREEN).area), 2 * 316.0 / 8, 1.5);
    after({"mousemove", "400", "170", "click", "--repeat", "20", "--delay", "1", "4"});
    press(560, 135);
    press(560, 222);
    EXPECT_TRUE(loses(GREEN));
    EXPECT_TRUE(ends_with_status(quit("q"), 0));
}

TEST_F(Viewing, ZoomsToThePointerRecentresAndFlies) {
    ASSERT_TRUE(open(FLAT + Words{write_cards(dir.path("cards.glb")), "--size=190x120"}) && shows(RED));
    const Figure red = seen(RED);
    const std::string x = std::to_string(lround(red.x)), y = std::to_string(lround(red.y));
    const Figure far = figure_in(after({"mousemove", x, y, "click", "5"}), RED);
    EXPECT_NEAR(far.area, red.area / (1.15 * 1.15), red.area * 0.05);
    EXPECT_NEAR(far.x, red.x, 1.5);
    xdotool({"click", "--repeat", "2", "--delay", "0", "1"});
    EXPECT_TRUE(eventually([&] { return fabs(seen(RED).x - 95) < 2; }));
    xdotool({"key", "v", "key", "d"});
    EXPECT_TRUE(eventually([&] { return seen(RED).x < 94; }));
}

TEST_F(Viewing, ScrubsAlongTheTimeline) {
    dir.write("square.glb", coloured_square("1, 0, 0"));
    ASSERT_TRUE(open(FLAT + Words{"square.glb", "--size=640x360"}) && shows(RED));
    const Figure start = seen(RED);
    xdotool({"mousemove", "100", "338", "mousedown", "1", "mousemove", "500", "338", "mouseup", "1"});
    // The square slides by its own width.
    EXPECT_TRUE(eventually([&] { return fabs(seen(RED).x - start.x - sqrt(start.area)) < 2; }));
    EXPECT_TRUE(contains(command(), "--time 1 "));
}

TEST_F(Viewing, ReloadsWhatIsSavedAndSurvivesHalfOfIt) {
    const std::string green = coloured_square("0, 1, 0");
    dir.write("square.glb", coloured_square("1, 0, 0"));
    ASSERT_TRUE(open(FLAT + Words{"square.glb", "--size=190x120", "--time=0.5"}) && shows(RED));
    const Figure panned = figure_in(after_drag("3", 12, 9), RED);

    std::filesystem::rename(dir.write("saved.tmp", green), dir.path("square.glb"));
    ASSERT_TRUE(shows(GREEN));
    EXPECT_NEAR(seen(GREEN).x, panned.x, 0.1) << "the camera and the time are kept";

    std::ofstream(dir.path("square.glb")) << green.substr(0, green.size() / 2);
    ASSERT_TRUE(titled("square.glb (cannot be opened) - Vitrine") && shows(ERROR_BORDER));
    EXPECT_GT(seen(GREEN).area, 0u) << "the last good model stays";
    for (int i = 0; i < 20; i++) {
        std::ofstream(dir.path("square.glb")) << green;
        xdotool({"key", "r"});
        std::filesystem::resize_file(dir.path("square.glb"), 0);
    }
    std::ofstream(dir.path("square.glb")) << coloured_square("1, 0, 0");
    EXPECT_TRUE(shows(RED) && loses(ERROR_BORDER) && sleeps());
    EXPECT_TRUE(ends_with_status(quit("q"), 0));
}

TEST_F(Viewing, ReloadsAModelsOtherFilesAndTheEnvironment) {
    auto write_triangle = [&](f32 tip) {
        const f32 corners[] = {0, 0, 0, 1, 0, 0, tip, 1, 0};
        dir.write("parts/corners.bin", bytes_of(corners));
    };
    auto write_sky = [&](const std::string& texel) {
        dir.write("sky.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n" + texel + texel);
    };
    write_triangle(0);
    write_sky("\xff\x01\x01\x80");
    dir.write("a.gltf", R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"metallicFactor": 0}}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "parts/corners.bin", "byteLength": 36}]})");
    ASSERT_TRUE(open({"a.gltf", "--env=sky.hdr", "--orbit=0,0", "--background=#2040c0", "--ground=off", "--samples=1",
                      "--quality=normal"}));
    ASSERT_TRUE(titled("a.gltf [1/2] - Vitrine") && sleeps());
    const Figure before = figure_in(screen());
    write_triangle(1);
    EXPECT_TRUE(eventually([&] { return figure_in(screen()).x > before.x + 10; }));
    auto is_green = [&](u32 color) { return (color >> 16 & 0xff) > 2 * (color >> 24); };
    EXPECT_FALSE(is_green(screen().at(60, 50)));
    write_sky("\x01\xff\x01\x80");
    EXPECT_TRUE(eventually([&] { return is_green(screen().at(60, 50)); }));
}

TEST_F(Viewing, ThePrintedCommandDrawsWhatAScreenshotShows) {
    const std::string name = "it's $a\tcard";
    dir.write(name + "-001.png", "taken");
    ASSERT_TRUE(open(FLAT + Words{write_cards(dir.path(name + ".glb")), "--size=190x120"}) && shows(RED));
    click(seen(RED).x, seen(RED).y);
    xdotool({"key", "x"});
    ASSERT_TRUE(loses(RED));
    click(2, 2);
    xdotool({"key", "z", "5"});
    after_drag("1", 9, 7);
    const std::string line = command(), program = vitrine_path();
    xdotool({"key", "F12"});
    ASSERT_TRUE(eventually([&] { return bool(contains(viewer->logs.read("err"), "saved")); }));
    EXPECT_EQ(dir.read(name + "-001.png"), "taken");

    const TempDir elsewhere;
    const std::string path = "PATH=" + program.substr(0, program.rfind('/')) + ":" + getenv("PATH");
    ASSERT_TRUE(ends_with_status(run({"sh", "-c", line}, elsewhere.root, environment + Words{path}), 0)) << line;
    const Picture drawn = decode_picture(elsewhere.read(name + "-view.png")), window_picture = screen();
    EXPECT_TRUE(drawn == decode_picture(dir.read(name + "-002.png"))) << line;
    EXPECT_GT(figure_in(drawn, GREEN).area, 500u);
    EXPECT_EQ(figure_in(drawn, GREEN).x, figure_in(window_picture, GREEN).x);
}

#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) // they keep what is freed
TEST_F(Viewing, TwoHundredModelsLeaveMemoryFlat) {
    constexpr int COUNT = 200;
    const std::string red = coloured_square("1, 0, 0");
    for (int i = 1; i <= COUNT; i++) dir.write(text("many/%03d.glb", i), red);
    validates = false;
    ASSERT_TRUE(open(FLAT + Words{"many"}));
    usize size = 0, settled = 0, resident = 0;
    for (int i = 1; i <= COUNT; i++) {
        ASSERT_TRUE(titled(text("%03d.glb [%d/%d] (paused) - Vitrine", i, i, COUNT)));
        std::ifstream("/proc/" + std::to_string(viewer->id) + "/statm") >> size >> resident;
        if (i == 40) settled = resident;
        xdotool({"key", "--delay", "0", "Right"});
    }
    EXPECT_LT(resident, settled + 4 * MIB / sysconf(_SC_PAGESIZE));
}
#endif

TEST_F(Viewing, KeepsTheNormalPictureWhenRefiningFindsNoMemory) {
    // Nothing is refined while the animation plays. Beside the panel, the picture is 1280 by 720.
    environment = environment + shim();
    environment.push_back("SHIM_MEMORY=120"); // the normal picture takes about 70 MiB, and the refined one 180
    ASSERT_TRUE(
        open({"square.glb", "--size=1600x764", "--samples=1", "--ground=off", "--env=white", "--device=llvmpipe"}));
    ASSERT_TRUE(titled("square.glb - Vitrine"));
    xdotool({"key", "space"});
    EXPECT_TRUE(eventually([&] { return bool(contains(viewer->logs.read("err"), "stays at normal quality")); }) &&
                sleeps());
    EXPECT_TRUE(ends_with_status(quit("q"), 0));
}

TEST_F(Viewing, OpensEmptyAndBrowsesToAFile) {
    dir.write("deep/red.glb", coloured_square("1, 0, 0"));
    ASSERT_TRUE(open(FLAT));
    EXPECT_TRUE(titled("Drop a glTF file here - Vitrine"));
    xdotool({"windowsize", window, "400", "300"});
    EXPECT_TRUE(eventually([&] { return screen().at(399, 299) == EMPTY; }) && sleeps());
    xdotool({"key", "ctrl+o", "d", "e", "e", "Return", "r", "Return"});
    EXPECT_TRUE(titled("red.glb (paused) - Vitrine") && shows(RED));
    const Result result = quit("Escape");
    EXPECT_TRUE(ends_with_status(result, 0));
    EXPECT_FALSE(contains(result.err, "XDG_RUNTIME_DIR"));
}

TEST_F(Viewing, ShowsTheErrorOfItsOnlyFileAndThenFails) {
    dir.write("junk.glb", "junk");
    ASSERT_TRUE(open({"junk.glb", "--size=320x200"}));
    EXPECT_TRUE(shows(ERROR_BORDER) && sleeps());
    EXPECT_TRUE(ends_with_status(quit("q"), 1, "junk.glb: "));
    start({"square.glb", "--env=missing.hdr"});
    EXPECT_TRUE(ends_with_status(viewer->wait(), 1, "missing.hdr"));
}

} // namespace
} // namespace vt
