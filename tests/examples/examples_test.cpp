// Runs the programs of examples/ as built, and looks at their pictures.
#include "loop/display.h"

#include <cmath>
#include <fstream>

namespace vt {
namespace {

struct Rgb {
    int r, g, b, a;
};

Rgb rgb_at(const Picture& picture, u32 x, u32 y) {
    const u8* pixel = &picture.rgba.at(4 * (y * picture.width + x));
    return {pixel[0], pixel[1], pixel[2], pixel[3]};
}

bool is_amber(Rgb c) { return c.r > c.g + 25 && c.g > c.b + 50; }
bool is_azure(Rgb c) { return c.b > c.g + 50 && c.g > c.r + 30; }

struct Area {
    u32 left, top, right, bottom;
};

struct Patch {
    u32 count;
    f64 x, y; // the centroid
};

template <typename Test>
Patch find_patch(const Picture& picture, Area area, Test test) {
    Patch patch = {};
    for (u32 y = area.top; y < area.bottom; y++)
        for (u32 x = area.left; x < area.right; x++)
            if (test(rgb_at(picture, x, y))) patch = {patch.count + 1, patch.x + x + 0.5, patch.y + y + 0.5};
    return {patch.count, patch.x / patch.count, patch.y / patch.count};
}

u32 count_changes(const Picture& a, const Picture& b, Area area) {
    u32 count = 0;
    for (u32 y = area.top; y < area.bottom; y++)
        for (u32 x = area.left; x < area.right; x++) count += a.at(x, y) != b.at(x, y);
    return count;
}

std::string example(const std::string& name) {
    const std::string program = vitrine_path();
    return program.substr(0, program.rfind('/')) + "/examples/" + name;
}

struct Examples : testing::Test {
    TempDir dir;

    // '@' stands for the test's folder. There is no display.
    Result headless(Words command, std::string script) {
        for (usize at; (at = script.find('@')) != std::string::npos;) script.replace(at, 1, dir.root + "/");
        command[0] = example(command[0]);
        return run(command, ".",
                   {"VITRINE_HEADLESS=" + script, "DISPLAY", "WAYLAND_DISPLAY", "VITRINE_FONT=builtin",
                    "VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation"});
    }

    void play(const Words& command, const std::string& script) {
        const Result result = headless(command, script);
        ASSERT_TRUE(ends_with_status(result, 0));
        EXPECT_EQ(result.out + result.err, "");
    }

    Picture picture(const std::string& name) { return decode_picture(dir.read(name)); }
};

TEST_F(Examples, MinimalHasThirtyLinesAndTheGuideShowsThem) {
    std::ifstream source("examples/minimal.c"), guide("docs/library.md");
    const std::string text(std::istreambuf_iterator<char>(source), {});
    EXPECT_LE(std::count(text.begin(), text.end(), '\n'), 30);
    EXPECT_TRUE(contains(std::string(std::istreambuf_iterator<char>(guide), {}), "```c\n" + text + "```"));
}

// The square stands on the ground and slides one side's length in a second. The default sun is in front, on the left.
TEST_F(Examples, MinimalPlaysAModelAndCastsItsShadow) {
    const std::string model = dir.write("square.glb", square_glb(R"("materials": [{"pbrMetallicRoughness":
        {"baseColorFactor": [1, 0, 0, 1], "metallicFactor": 0}}])"));
    play({"minimal", model},
         "size 96 96; rate 10; frames 1; save @a.png; frames 8; save @b.png; frames 2; save @c.png");
    const Picture start = picture("a.png"), end = picture("b.png");
    auto is_red = [](Rgb c) { return c.r > c.g + 60; };
    const Patch before = find_patch(start, {0, 0, 96, 96}, is_red), after = find_patch(end, {0, 0, 96, 96}, is_red);
    EXPECT_GT(before.count, 500u);
    EXPECT_GT(after.x, before.x + 20);
    EXPECT_NEAR(find_patch(picture("c.png"), {0, 0, 96, 96}, is_red).x, before.x, 0.1) << "it loops";
    u32 shaded = 0;
    for (u32 y = 0; y < 96; y++)
        for (u32 x = 0; x < 96; x++) {
            const Rgb a = rgb_at(start, x, y), b = rgb_at(end, x, y);
            shaded += !is_red(a) && !is_red(b) && std::abs(b.r - b.g) < 12 && b.g < a.g - 20;
        }
    EXPECT_GT(shaded, 30u);
}

TEST_F(Examples, MinimalSaysWhatWentWrong) {
    EXPECT_TRUE(ends_with_status(headless({"minimal", "missing.glb"}, "frames 1"), 1, "missing.glb: cannot open"));
    EXPECT_TRUE(ends_with_status(headless({"minimal"}, "frame 1"), 1, "VITRINE_HEADLESS: command 1, 'frame 1'"));
    EXPECT_TRUE(ends_with_status(headless({"minimal"}, ""), 1, "cannot open a window"));
}

TEST_F(Examples, AHeadlessRunDoesNotOpenGlfw) {
    const Result result = run({example("minimal"), dir.write("square.glb", square_glb())}, ".",
                              {"VITRINE_HEADLESS=size 8 8", "LD_DEBUG=files"});
    EXPECT_TRUE(ends_with_status(result, 0, "libvulkan"));
    EXPECT_FALSE(contains(result.err, "libglfw"));
}

TEST_F(Examples, TheThumbnailerGoesOnAfterABadFile) {
    const Result result = headless(
        {"thumbnailer", "48", dir.write("bad.glb", "x"), dir.path("bad.png"), "examples/robot.glb", dir.path("a.png")},
        "");
    EXPECT_TRUE(ends_with_status(result, 1, "bad.glb"));
    EXPECT_FALSE(dir.exists("bad.png"));
    const Picture robot = picture("a.png");
    ASSERT_EQ(std::pair(robot.width, robot.height), std::pair(48u, 48u));
    EXPECT_EQ(rgb_at(robot, 0, 0).a, 0);
    const Patch paint = find_patch(robot, {0, 0, 48, 48}, [](Rgb c) { return c.a == 255 && is_amber(c); });
    EXPECT_GT(paint.count, 60u);
    EXPECT_NEAR(paint.x, 24, 4);
    EXPECT_TRUE(ends_with_status(headless({"thumbnailer", "4x", "a", "b"}, ""), 2, "usage"));
}

TEST_F(Examples, TheCustomShaderTintsEachInstanceAndTheEffectInksIt) {
    play({"custom_shader"}, "size 240 135; frames 1; save @a.png; rate 4; frames 5; save @b.png");
    const Picture start = picture("a.png"), later = picture("b.png");
    const Area all = {0, 0, 240, 135}, under_scarves = {0, 84, 240, 135};
    // A unit at the robots' distance is 135 / (2 * 6.07 * tan 13) = 48 pixels, and they stand 1.3 apart.
    EXPECT_NEAR(find_patch(start, under_scarves, [](Rgb c) { return c.r > c.g + 90; }).x, 120 - 62.6, 5);
    EXPECT_NEAR(find_patch(start, all, [](Rgb c) { return c.g > c.r + 40 && c.g > c.b + 40; }).x, 120, 5);
    EXPECT_NEAR(find_patch(start, all, [](Rgb c) { return c.b > c.g + 60; }).x, 120 + 62.6, 5);
    auto glows = [](Rgb c) { return c.r > 215 && c.g > 160 && c.b < c.g - 40; };
    EXPECT_GT(find_patch(later, all, glows).count, find_patch(start, all, glows).count + 15) << "the bubbles arrive";
    EXPECT_GT(find_patch(start, all, [](Rgb c) { return c.r + c.g + c.b == 0; }).count, 200u);
    EXPECT_NEAR(rgb_at(start, 0, 0).r, 0xf0 * (1 - 0.4 * 0.988), 2);
}

// At a height of 180 the map's centre is at 160, 155, and a unit of the island is 7 / 4 pixels.
constexpr Area MAP = {140, 135, 180, 175}, LEFT_VIEW = {0, 0, 138, 180}, RIGHT_VIEW = {182, 0, 320, 180};

testing::AssertionResult stands_at(const Picture& picture, bool (*is_player)(Rgb), f64 x, f64 z) {
    const Patch dot = find_patch(picture, MAP, is_player);
    const f64 seen_x = (dot.x - 160) / 1.75, seen_z = (dot.y - 155) / 1.75;
    if (std::hypot(seen_x - x, seen_z - z) < 0.5) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the map shows " << seen_x << ", " << seen_z;
}

TEST_F(Examples, SplitScreenRepeatsExactlyAndEachPlayerHasItsOwnKeys) {
    auto walk = [&](const std::string& key, const std::string& name) {
        play({"split_screen"}, "size 320 180; rate 4; down " + key + "; frames 1; save @" + name + "1.png; frames 3; " +
                                   "save @" + name + ".png");
        return picture(name + ".png");
    };
    const Picture idle = walk("x", "idle"), amber = walk("s", "amber"), azure = walk("up", "azure");
    walk("s", "again");
    EXPECT_TRUE(dir.read("amber1.png") == dir.read("again1.png") && dir.read("amber.png") == dir.read("again.png"));

    EXPECT_TRUE(stands_at(idle, is_amber, -5, 0) && stands_at(idle, is_azure, 5, 0));
    EXPECT_TRUE(stands_at(amber, is_amber, -5, 2.4));
    EXPECT_TRUE(stands_at(amber, is_azure, 5, 0));
    EXPECT_TRUE(stands_at(azure, is_amber, -5, 0));
    EXPECT_TRUE(stands_at(azure, is_azure, 5, -2.4));
    EXPECT_GT(count_changes(idle, amber, LEFT_VIEW), 10000u);
    EXPECT_EQ(count_changes(idle, amber, RIGHT_VIEW), 0u);
    EXPECT_EQ(count_changes(idle, azure, LEFT_VIEW), 0u);
    EXPECT_GT(count_changes(idle, azure, RIGHT_VIEW), 10000u);
    // Each camera keeps its robot in the middle.
    EXPECT_NEAR(find_patch(amber, {0, 50, 138, 130}, is_amber).x, 80, 4);
    EXPECT_NEAR(find_patch(azure, {182, 50, 320, 130}, is_azure).x, 240, 4);
}

TEST_F(Examples, SplitScreenIsSteeredInARealWindow) {
    const TestDisplay display;
    Process game({example("split_screen")}, ".", display.environment());
    const std::string window = display.take_window("Split screen");
    display.xdotool({"windowsize", window, "320", "180"});
    ASSERT_TRUE(eventually([&] { return bool(stands_at(display.screen(), is_azure, 5, 0)); })) << game.logs.read("err");
    display.xdotool({"keydown", "Down"});
    EXPECT_TRUE(eventually([&] { return find_patch(display.screen(), MAP, is_azure).y > 158; }));
    display.xdotool({"keyup", "Down"});
    EXPECT_TRUE(stands_at(display.screen(), is_amber, -5, 0));
    display.xdotool({"key", "Escape"});
    EXPECT_TRUE(ends_with_status(game.wait(), 0));
}

} // namespace
} // namespace vt
