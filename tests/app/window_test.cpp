// Drives the real window on a display of its own, and watches that display's pixels.
#include "app/harness.h"

#include <chrono>
#include <fstream>
#include <memory>
#include <sys/resource.h>
#include <thread>

namespace vt {
namespace {

constexpr u32 BACKGROUND = 0x2040c0ff, PLAIN_BACKGROUND = 0xd9dce1ff;
constexpr u32 WIDTH = 96, HEIGHT = 64;

// The limit only keeps a fault from hanging the suite.
template <typename Condition>
bool eventually(Condition condition) {
    const auto limit = std::chrono::steady_clock::now() + std::chrono::seconds(90);
    while (!condition()) {
        if (std::chrono::steady_clock::now() > limit) return false;
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    return true;
}

// What is neither the background nor the black screen round the window.
struct Figure {
    u32 area = 0;
    f64 x = 0, y = 0; // its centroid
};

Figure figure_in(const Picture& screen) {
    Figure figure;
    for (u32 y = 0; y < screen.height; y++)
        for (u32 x = 0; x < screen.width; x++)
            if (screen.at(x, y) != BACKGROUND && screen.at(x, y) != 0xff)
                figure = {figure.area + 1, figure.x + x, figure.y + y};
    return {figure.area, figure.x / figure.area, figure.y / figure.area};
}

struct Viewing : testing::Test {
    TempDir dir;
    Process server{{"Xvfb", "-displayfd", "1", "-screen", "0", "200x150x24", "-fbdir", dir.root, "-nolisten", "tcp",
                    "-nocursor", "-noreset"}};
    Words environment;
    std::unique_ptr<Process> viewer;
    std::string window;

    void SetUp() override {
        ASSERT_TRUE(eventually([&] { return bool(contains(server.out(), "\n")); })) << server.logs.read("err");
        environment = {"DISPLAY=:" + std::to_string(std::stoi(server.out())), "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR",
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
        words.insert(words.begin(), {vitrine_path(), "--size=96x64", "--validate"});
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
        for (u32 y = 0; y < picture.height; y++)
            for (u32 x = 0; x < picture.width; x++) {
                const char* pixel = rows + y * header(12) + 4 * x;
                picture.rgba.insert(picture.rgba.end(), {u8(pixel[2]), u8(pixel[1]), u8(pixel[0]), 255});
            }
        return picture;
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

    // Sends the input and gives the picture on which the viewer comes to rest.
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
    EXPECT_TRUE(titled("junk.glb [2/3] (cannot be opened) - Vitrine"));
    EXPECT_TRUE(eventually([&] { return screen().at(WIDTH / 2, HEIGHT / 2) == PLAIN_BACKGROUND; }));
    xdotool({"key", "Right", "Right"});
    EXPECT_TRUE(titled("square.glb [1/3] - Vitrine") && eventually([&] { return !centre_is_red(); }));
    const Result result = quit("q");
    EXPECT_TRUE(ends_with_status(result, 1, "junk.glb: "));
    EXPECT_FALSE(contains(result.err, "validation"));
}

// Whether the device is slow enough for the picture to shrink meanwhile is not for a test to say.
TEST_F(Viewing, ComesToRestOnTheFullSizePicture) {
    const Words look = {"square.glb",        "--size=640x480",       "--time=0",     "--eye=0.5,0.5,6",
                        "--target=2.5,-1,0", "--background=#2040c0", "--ground=off", "--quality=normal"};
    ASSERT_TRUE(open(look));
    ASSERT_TRUE(eventually([&] { return figure_in(screen()).area > 0 && screen().at(0, 0) == BACKGROUND; }) &&
                sleeps());
    const Picture sharp = screen();
    xdotool({"click", "5"});
    ASSERT_TRUE(eventually([&] { return screen() != sharp; }));
    xdotool({"click", "4"});
    EXPECT_TRUE(eventually([&] { return screen() == sharp; }) && sleeps());
    EXPECT_TRUE(ends_with_status(quit("q"), 0));
}

#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) // their address space cannot be limited
TEST_F(Viewing, KeepsTheNormalPictureWhenRefiningFindsNoMemory) {
    // Nothing is refined while the animation plays.
    ASSERT_TRUE(
        open({"square.glb", "--size=1280x720", "--samples=1", "--ground=off", "--env=white", "--device=llvmpipe"}));
    ASSERT_TRUE(titled("square.glb - Vitrine"));
    rlim_t pages = 0;
    std::ifstream("/proc/" + std::to_string(viewer->id) + "/statm") >> pages;
    const rlim_t enough_for_a_picture = pages * sysconf(_SC_PAGESIZE) + 56 * MIB;
    const rlimit limit = {enough_for_a_picture, enough_for_a_picture};
    ASSERT_EQ(prlimit(viewer->id, RLIMIT_AS, &limit, nullptr), 0);
    xdotool({"key", "space"});
    EXPECT_TRUE(eventually([&] { return bool(contains(viewer->logs.read("err"), "stays at normal quality")); }) &&
                sleeps());
    EXPECT_TRUE(ends_with_status(quit("q"), 0));
}
#endif

TEST_F(Viewing, OpensEmptyWithNoFileAndEndsOnOneBadFile) {
    ASSERT_TRUE(open({}));
    EXPECT_TRUE(titled("Drop a glTF file here - Vitrine"));
    EXPECT_TRUE(eventually([&] { return screen().at(WIDTH - 1, HEIGHT - 1) == PLAIN_BACKGROUND; }) && sleeps());
    xdotool({"windowsize", window, "160", "120"});
    EXPECT_TRUE(eventually([&] { return screen().at(159, 119) == PLAIN_BACKGROUND; }) && sleeps());
    const Result result = quit("Escape");
    EXPECT_TRUE(ends_with_status(result, 0));
    EXPECT_FALSE(contains(result.err, "XDG_RUNTIME_DIR"));
    start({"square.glb", "--env=missing.hdr"});
    EXPECT_TRUE(ends_with_status(viewer->wait(), 1, "missing.hdr"));
    dir.write("junk.glb", "junk");
    start({"junk.glb"});
    EXPECT_TRUE(ends_with_status(viewer->wait(), 1, "junk.glb: "));
}

} // namespace
} // namespace vt
