// The parts of the program that need no device: options, output names, the orbit and text.
#include "app/json_writer.h"
#include "app/option_table.h"
#include "app/orbit.h"
#include "app/outputs.h"
#include "app/pace.h"
#include "app/statistics.h"
#include "support/harness.h"

#include <random>
#include <set>
#include <unistd.h>

namespace vt {
namespace {

struct WithArena : testing::Test {
    Arena arena = {};
    Error error = {};
    ~WithArena() override { arena_release(&arena); }
};

// ---- Options
// ---------------------------------------------------------------------------------------------------------

struct Parsing : WithArena {
    Options options;

    // The message, or nothing. The only file that exists is "vue".
    std::string parse(std::vector<const char*> words) {
        auto exists = [](const char* path) { return Str(path) == "vue"; };
        if (options_parse(&arena, {words.data(), words.size()}, exists, &options, &error)) return "";
        EXPECT_EQ(error.code, ErrorCode::InvalidArgument);
        return error.message;
    }
    Words operands() const { return {options.operands.begin(), options.operands.end()}; }
};

TEST_F(Parsing, TakesValuesInBothFormsAndWithMinusSigns) {
    ASSERT_EQ(parse({"render", "a.glb", "--size=64x32", "--eye", "-1,-2.5,3e2", "--target=-4, 5, 6", "-o", "-", "b.glb",
                     "--exposure", "-1.5", "--orbit=-30,-90", "--eye=0,0,1", "--help"}),
              "");
    EXPECT_EQ(options.command, Command::Render);
    EXPECT_EQ(operands(), (Words{"a.glb", "b.glb"}));
    EXPECT_EQ(options.size.value.width, 64u);
    EXPECT_EQ(options.size.value.height, 32u);
    EXPECT_TRUE((options.eye.value == DVec3{0, 0, 1})) << "the last one wins";
    EXPECT_TRUE((options.target.value == DVec3{-4, 5, 6}));
    EXPECT_STREQ(options.output, "-");
    EXPECT_EQ(options.exposure.stops, -1.5f);
    EXPECT_EQ(options.orbit.value.azimuth, -30);
    EXPECT_FALSE(options.up.given);
    for (const char* form : {"-o=a=b.png", "--output=a=b.png"}) {
        ASSERT_EQ(parse({"render", "a.glb", form}), "");
        EXPECT_STREQ(options.output, "a=b.png");
    }
    ASSERT_EQ(parse({"render", "a.glb", "-oout.png"}), "");
    EXPECT_STREQ(options.output, "out.png");
}

TEST_F(Parsing, MapsWordsToTheLibrarysValues) {
    ASSERT_EQ(
        parse({"--tonemap", "agx", "--shading", "forward", "--quality", "high", "--background", "#10aBfF", "--sun",
               "0,-2,0", "--shadows", "off", "--exposure", "auto", "--env-rotation", "450", "--samples", "1"}),
        "");
    EXPECT_EQ(options.tonemap, VT_TONEMAP_AGX);
    EXPECT_EQ(options.shading, VT_SHADING_FORWARD);
    EXPECT_EQ(options.quality.value, VT_QUALITY_HIGH);
    EXPECT_EQ(options.background.value.kind, VT_BACKGROUND_COLOR);
    EXPECT_EQ(options.background.value.color, 0x10abffu);
    EXPECT_EQ(options.sun.mode, VT_SUN_ON);
    EXPECT_EQ(options.sun.direction.y, -1);
    EXPECT_FALSE(options.shadows.value_or(true));
    EXPECT_TRUE(options.exposure.automatic);
    EXPECT_EQ(options.env_rotation, 90);
    EXPECT_EQ(options.samples, 1u);
    ASSERT_EQ(parse({"--tonemap=aces", "--shading=compute", "--background=env", "--sun=off"}), "");
    EXPECT_EQ(options.tonemap, VT_TONEMAP_ACES);
    EXPECT_EQ(options.shading, VT_SHADING_COMPUTE);
    EXPECT_EQ(options.background.value.kind, VT_BACKGROUND_ENVIRONMENT);
    EXPECT_EQ(options.sun.mode, VT_SUN_OFF);
}

TEST_F(Parsing, TellsCommandsFromFiles) {
    ASSERT_EQ(parse({"--threads", "2", "info", "render"}), "");
    EXPECT_EQ(options.command, Command::Info);
    EXPECT_EQ(operands(), Words{"render"});
    ASSERT_EQ(parse({"--scene", "info", "vue"}), "");
    EXPECT_EQ(options.command, Command::View);
    EXPECT_EQ(operands(), Words{"vue"});
    ASSERT_EQ(parse({"--", "info", "--ortho", "--"}), "");
    EXPECT_EQ(operands(), (Words{"info", "--ortho", "--"}));
    EXPECT_FALSE(options.ortho);
    ASSERT_EQ(parse({"help", "bench"}), "");
    EXPECT_TRUE(options.help && options.command == Command::Bench);
    for (usize i = 0; i < command_specs().count; i++) EXPECT_EQ(usize(command_specs()[i].command), i);
}

TEST_F(Parsing, SuggestsWhatWasMeant) {
    EXPECT_TRUE(contains(parse({"rendr", "a.glb", "-o", "a.png"}), "did you mean 'render'?"));
    EXPECT_TRUE(contains(parse({"--szie", "1x1"}), "'--szie'; did you mean '--size'?"));
    EXPECT_TRUE(contains(parse({"render", "--backgroud=env"}), "did you mean '--background'?"));
    EXPECT_TRUE(contains(parse({"render", "-ortho"}), "did you mean '--ortho'?"));
    EXPECT_TRUE(contains(parse({"render", "--anim", "0"}), "did you mean '--animation'?"));
    EXPECT_TRUE(contains(parse({"--tonemap", "ACES"}), "did you mean 'aces'?"));
    EXPECT_TRUE(contains(parse({"--show", "roughnes"}), "did you mean 'roughness'?"));
    EXPECT_EQ(parse({"--xylophone"}), "unknown option '--xylophone'");
    EXPECT_EQ(parse({"render", "--json"}), "'render' does not take --json, which is for 'info', 'bench', 'diff'");
}

TEST_F(Parsing, RefusesBadValues) {
    for (const char* word : {"--size=0x4",
                             "--size=4",
                             "--size=4x4x4",
                             "--size=70000x1",
                             "--size=-4x4",
                             "--eye=1,2",
                             "--eye=1,2,3,",
                             "--eye=1,2,nan",
                             "--eye=1e99,0,0",
                             "--up=0,0,0",
                             "--sun=0,0,0",
                             "--orbit=0,91",
                             "--fov=180",
                             "--fov=0",
                             "--fov=40,5",
                             "--time=inf",
                             "--time=",
                             "--samples=2",
                             "--threads=0",
                             "--background=#12345",
                             "--background=#12345g",
                             "--background=#1234567",
                             "--ground=yes",
                             "--exposure=1e9",
                             "--camera="})
        EXPECT_TRUE(contains(parse({word}), " takes ")) << word;
    EXPECT_EQ(parse({"--ortho=on"}), "--ortho takes no value");
    EXPECT_EQ(parse({"--fov"}), "--fov needs a value: DEG");
    EXPECT_EQ(parse({"--env", "--ortho"}), "--env needs a value: FILE.hdr|studio|white|none");
}

TEST_F(Parsing, RefusesWhatCannotBeDone) {
    EXPECT_TRUE(contains(parse({"render", "a.glb"}), "-o"));
    EXPECT_TRUE(contains(parse({"render", "-o", "a.png"}), "needs a file"));
    EXPECT_TRUE(contains(parse({"info"}), "needs a file"));
    EXPECT_TRUE(contains(parse({"bench", "a.glb", "b.glb"}), "one file"));
    EXPECT_TRUE(contains(parse({"cache", "purge"}), "'clear'"));
    EXPECT_TRUE(contains(parse({"--camera=0", "--eye=1,1,1"}), "cannot be combined"));
    EXPECT_TRUE(contains(parse({"--orbit=0,0", "--eye=1,1,1"}), "cannot be combined"));
    EXPECT_TRUE(contains(parse({"--target=1,1,1", "--eye=1,1,1"}), "same point"));
}

// ---- Inputs and outputs
// ----------------------------------------------------------------------------------------------

struct Naming : WithArena {
    Options options = {.command = Command::Render};

    std::string expand(const char* pattern, Input input, usize index = 7) {
        return pattern_expand(pattern, {input, index, 3, 12, "depth"}).text;
    }
    // The message, or nothing.
    std::string plan(const std::string& pattern, std::vector<Input> inputs) {
        options.output = pattern.c_str();
        BatchPlan made;
        Outputs outputs = {};
        defer { outputs_free(&outputs); };
        if (!plan_make(&arena, options, &made, &error)) return error.message;
        made.inputs = {inputs.data(), inputs.size()};
        return outputs_check(&outputs, made, &error) ? "" : error.message;
    }
};

TEST_F(Naming, FillsFields) {
    EXPECT_EQ(expand("out/{dir}/{name}-{index}.png", {"in/a/b/c.v2.glb", "a/b"}), "out/a/b/c.v2-7.png");
    EXPECT_EQ(expand("{index:4}_{index:1}.png", {"a.glb"}, 42), "0042_42.png");
    EXPECT_EQ(expand("{dir}/{name}.png", {"/models/a.glb"}), "a.png");
    EXPECT_EQ(expand("x{dir}/{name}.png", {"a.glb"}), "x/a.png");
    EXPECT_EQ(expand("{{{name}}}.png", {"{index}.glb"}), "{{index}}.png");
    EXPECT_EQ(expand("out/{name}/a.png", {"...glb"}), "out/_/a.png");
    EXPECT_EQ(expand("{pass}/{view}-{view:2}-{frame:4}.png", {"a.glb"}), "depth/3-03-0012.png");
}

TEST_F(Naming, RefusesBadPatterns) {
    for (const char* pattern : {"{nme}.png", "{name.png", "a}.png", "{}.png", "{name:3}.png", "{index:}.png",
                                "{index:99}.png", "a.gif", "out", "out.png/", "{name}"})
        EXPECT_TRUE(contains(plan(pattern, {{"a.glb"}}), "-o: ")) << pattern;
    EXPECT_EQ(plan("a.JPEG", {{"a.glb"}}), "");
    EXPECT_EQ(plan("-", {{"a.glb"}}), "");
}

TEST_F(Naming, SaysWhichFieldIsLacking) {
    options.views = 2;
    EXPECT_TRUE(contains(plan("a.png", {{"a.glb"}}), "add {view}"));
    EXPECT_TRUE(contains(plan("{view}/../a.png", {{"a.glb"}}), "add {view}"));
    EXPECT_TRUE(contains(plan("-", {{"a.glb"}}), "one picture"));
    options.passes = pass_bit(Pass::Color) | pass_bit(Pass::Depth);
    EXPECT_EQ(plan("{view}.png", {{"a.glb"}}), "") << "one is .npy";
    EXPECT_TRUE(contains(plan("{view}.exr", {{"a.glb"}}), "add {pass}"));
    options.sheet = "./1.png";
    EXPECT_TRUE(contains(plan("{view}.png", {{"a.glb"}}), "both -o and --sheet"));
    options.sheet = "2.png";
    EXPECT_EQ(plan("{view}.png", {{"a.glb"}}), "");
    options.save_cameras = options.report = "c.json";
    EXPECT_TRUE(contains(plan("{view}.png", {{"a.glb"}}), "both --save-cameras and --report"));
    options.report = nullptr;
    EXPECT_TRUE(contains(plan("{name}{view}.png", {{"a.glb"}, {"b.glb"}}), "--save-cameras: both a.glb and b.glb"));
    options.fps = {true, 30};
    EXPECT_TRUE(contains(plan("v{view}.png", {{"a.glb"}}), "add {frame}"));
}

// Against spelling out every name.
TEST_F(Naming, FindsExactlyTheClashesThatThereAre) {
    const char* pieces[] = {"{name}", "{dir}", "{index}", "{view}", "{view:2}", "{frame}", "{frame:2}", "_", "1"};
    const Input pool[] = {{"a.glb", ""},   {"a1.glb", "1"},   {"1.glb", "a_1"},
                          {"11.glb", "a"}, {"1_a.glb", "1_"}, {"_.glb", "0"}};
    std::mt19937 random(1);
    u32 clashes = 0;
    for (u32 trial = 0; trial < 3000; trial++) {
        std::string pattern = "/nowhere/";
        for (u32 i = 3 + random() % 4; i-- > 0;) pattern += pieces[random() % count_of(pieces)];
        pattern += ".png";
        const std::vector<Input> inputs = {pool[random() % 6], pool[random() % 6]};
        options.views = random() % 2 ? 1 : 12;
        options.frames = {true, random() % 2 ? 1u : 13u};
        std::set<std::string> names;
        const u32 shots = options.views * options.frames.value;
        for (u32 i = 0; i < 2 * shots; i++)
            names.insert(
                pattern_expand(pattern.c_str(), {inputs[i % 2], i % 2, i / 2 % options.views, i / 2 / options.views})
                    .text);
        clashes += names.size() < 2 * shots;
        ASSERT_EQ(plan(pattern, inputs).empty(), names.size() == 2 * shots) << pattern << " " << error.message;
    }
    EXPECT_TRUE(clashes > 500 && clashes < 2500) << clashes;
}

TEST_F(Naming, SeesOneFileUnderTwoSpellings) {
    TempDir dir;
    dir.write("out/real/keep", "");
    ASSERT_EQ(symlink("real", dir.path("out/link").c_str()), 0);
    const std::string pattern = dir.path("out/{dir}/{name}.png");
    EXPECT_EQ(plan(pattern, {{"a.glb", "real"}, {"b.glb", "link"}, {"a.glb", "new"}}), "");
    EXPECT_TRUE(contains(plan(pattern, {{"a.glb", "real"}, {"a.gltf", "link"}}), "both a.glb and a.gltf"));
    EXPECT_TRUE(contains(plan(dir.path("{name}/../a.png"), {{"x.glb"}, {"y.glb"}}), "both x.glb and y.glb"));
    EXPECT_TRUE(contains(plan("-", {{"x.glb"}, {"y.glb"}}), "one picture"));
    const std::string model = dir.write("out/real/model.png", "");
    EXPECT_TRUE(contains(plan(dir.path("out/link/./model.png"), {{model.c_str()}}), "would replace the input"));
    options.views = 2;
    ASSERT_EQ(symlink("real", dir.path("out/1").c_str()), 0);
    EXPECT_TRUE(contains(plan(dir.path("out/{view}/model.png"), {{model.c_str()}}), "would replace the input"));
}

TEST_F(Naming, FindsTheModelsUnderAFolder) {
    TempDir dir;
    for (const char* name : {"b.glb", "a/deep/x.GLTF", "a/y.glb", "a/y.bin", ".git/z.glb", "._b.glb"})
        dir.write(name, "");
    ASSERT_EQ(symlink("..", dir.path("a/loop").c_str()), 0);
    const char* arguments[] = {"missing.obj", dir.root.c_str()};
    Array<Input> inputs = {};
    EXPECT_EQ(inputs_collect(&arena, slice_of(arguments), &inputs), Status::Success);
    Words found;
    for (const Input& input : inputs) found.push_back(expand("{dir}|{name}", input));
    EXPECT_EQ(found, (Words{"|missing", "a/deep|x", "a|y", "|b"}));
    array_free(&inputs);
}

// ---- The orbit
// -------------------------------------------------------------------------------------------------------

void expect_near(const f64 actual[3], DVec3 expected) {
    EXPECT_LT(length(point_from_array(actual) - expected), 1e-9) << actual[0] << "," << actual[1] << "," << actual[2];
}

// Where a point appears, in heights of the picture from its centre, with y down.
Vec2 project(const vt_camera& camera, DVec3 point) {
    const DVec3 eye = point_from_array(camera.eye), ahead = normalize(point_from_array(camera.target) - eye);
    const DVec3 right = normalize(cross(ahead, point_from_array(camera.up))), down = cross(ahead, right);
    const f64 height = 2 * tan(camera.fov * M_PI / 360) * dot(point - eye, ahead);
    return {f32(dot(point - eye, right) / height), f32(dot(point - eye, down) / height)};
}

TEST(Orbiting, MeasuresAnglesFromTheFront) {
    expect_near(orbit_camera(orbit_around({1, 2, 3}, {}, {0, 0}, 5, 40, false)).eye, {1, 2, 8});
    expect_near(orbit_camera(orbit_around({}, {}, {90, 30}, 2, 40, false)).eye, {sqrt(3.0), 1, 0});
    expect_near(orbit_camera(orbit_around({}, {0, 0, 2}, {0, 0}, 1, 40, false)).eye, {0, -1, 0});
    expect_near(orbit_camera(orbit_around({}, {0, 0, 2}, {90, 0}, 1, 40, false)).eye, {1, 0, 0});
}

TEST(Orbiting, TakesOverACameraWithoutAJump) {
    const vt_camera cameras[] = {
        {0, false, {3, 4, 5}, {1, 0, -1}, {}, 30},           {0, false, {3, 4, 5}, {1, 0, -1}, {0, 0, 1}, 30},
        {0, false, {-3, -4, 5}, {}, {1, 1, 0}, 70},          {0, false, {0, 5, 0}, {}, {1, 0, 0}, 40},
        {0, false, {0, 3, 3}, {}, {0, 1, -1}, 40},           {0, false, {0, 3, 3}, {}, {0, -1, 1}, 40},
        {0, false, {6e6, 4, 5}, {6e6, 0, 0}, {0, -1, 0}, 40}};
    for (vt_camera before : cameras) {
        const vt_camera after = orbit_camera(orbit_from_camera(before));
        if (point_from_array(before.up) == DVec3{}) before.up[1] = 1;
        const DVec3 point = point_from_array(before.target) + DVec3{0.3, 0.5, -0.2};
        EXPECT_LT(length(project(after, point) - project(before, point)), 1e-6) << before.eye[0] << before.up[1];
    }
    EXPECT_EQ(orbit_from_camera(cameras[4]).axis.y, 1) << "a camera that looks down still turns about +Y";
}

TEST(Orbiting, TheModelFollowsThePointer) {
    Orbit orbit = orbit_around({1, 1, 1}, {}, {25, 15}, 7, 50, false);
    orbit_pan(&orbit, 0.25, -0.1);
    EXPECT_LT(length(project(orbit_camera(orbit), {1, 1, 1}) - Vec2{0.25f, -0.1f}), 1e-6);

    orbit = orbit_around({}, {}, {0, 0}, 7, 50, false);
    orbit_turn(&orbit, 0.1, 0.05);
    const Vec2 nose = project(orbit_camera(orbit), {0, 0, 1});
    EXPECT_GT(nose.x, 0.01);
    EXPECT_GT(nose.y, 0.01);
}

TEST(Orbiting, StaysSoundAtItsLimits) {
    Orbit orbit = orbit_around({}, {}, {0, 0}, 2, 40, false);
    orbit_turn(&orbit, 0, 100);
    expect_near(orbit_camera(orbit).eye, {0, 2, 0});
    expect_near(orbit_camera(orbit).up, {0, 0, -1});
    orbit_zoom(&orbit, 3);
    EXPECT_LT(orbit.distance, 2);
    orbit_zoom(&orbit, -3);
    EXPECT_NEAR(orbit.distance, 2, 1e-12);
    orbit_zoom(&orbit, 1e9);
    EXPECT_GT(orbit.distance, 0);
    orbit_zoom(&orbit, -1e9);
    EXPECT_TRUE(isfinite(orbit.distance));
}

// ---- The pace -------------------------------------------------------------------------------------------------------

constexpr Size WINDOW = {1280, 720};

// Plays frames on a device that takes `fixed` seconds, and `filling` more for a whole window. Counts changes of size.
u32 play_frames(Pace* pace, u32 frames, f64 fixed, f64 filling) {
    u32 changes = 0;
    for (u32 i = 0; i < frames; i++) {
        const Size size = pace_size(*pace, WINDOW);
        const f64 noise = 1 + 0.08 * sin(i * 1.7);
        pace_note(pace, WINDOW, size, (fixed + filling * size.width * size.height / (1280 * 720)) * noise);
        changes += pace_size(*pace, WINDOW) != size;
    }
    return changes;
}

TEST(Pacing, SettlesWithinTheBudgetAndStaysThere) {
    for (f64 filling = 0.01; filling < 1.5; filling *= 1.07) {
        Pace pace = pace_start(false);
        play_frames(&pace, 40, 0.01, filling);
        EXPECT_LE(play_frames(&pace, 500, 0.01, filling), 1u) << filling;
        const Size size = pace_size(pace, WINDOW);
        const f64 seconds = 0.01 + filling * size.width * size.height / (1280 * 720);
        EXPECT_LT(seconds, 1.08 / 12) << filling;
        EXPECT_TRUE(size == WINDOW || seconds > 0.35 / 12) << "smaller than it need be at " << filling;
        EXPECT_NEAR(f64(size.width) / size.height, 16.0 / 9, 0.01);
    }
}

TEST(Pacing, ForgivesOneSlowFrameAndRecoversFromMany) {
    Pace pace = pace_start(false);
    pace_note(&pace, WINDOW, WINDOW, 3);
    EXPECT_EQ(play_frames(&pace, 20, 1.0 / 60, 0), 0u);
    play_frames(&pace, 50, 2, 0);
    EXPECT_EQ(pace_size(pace, WINDOW), (Size{226, 127}));
    EXPECT_EQ(pace_size(pace, {96, 64}), (Size{96, 64}));
    play_frames(&pace, 60, 1.0 / 60, 0);
    EXPECT_EQ(pace_size(pace, WINDOW), WINDOW);

    pace = pace_start(true);
    pace_note(&pace, WINDOW, WINDOW, 0.3);
    EXPECT_EQ(pace_size(pace, WINDOW), (Size{640, 360}));
    for (int i = 0; i < 5; i++) pace_note(&pace, WINDOW, WINDOW, 0.3);
    EXPECT_EQ(pace_size(pace, WINDOW), (Size{640, 360})) << "still pictures say nothing of the small ones";
}

// ---- Text and numbers
// ------------------------------------------------------------------------------------------------

using Text = WithArena;

TEST_F(Text, EscapesWhatATerminalWouldObey) {
    EXPECT_STREQ(text_escape(&arena, "Größe 模型 😀"), "Größe 模型 😀");
    EXPECT_STREQ(text_escape(&arena, "\x1b[2J\r\n\x7f"), R"(\x1b[2J\x0d\x0a\x7f)");
    EXPECT_STREQ(text_escape(&arena, "\xc2\x9b \xe2\x81\xa9"), R"(\u009b \u2069)");
    EXPECT_STREQ(text_escape(&arena, "\x9b\xc0\xaf\xe2\x82"), R"(\x9b\xc0\xaf\xe2\x82)");
}

TEST_F(Text, FormatsAmounts) {
    EXPECT_STREQ(format_count(999).text, "999");
    EXPECT_STREQ(format_count(1234567).text, "1,234,567");
    EXPECT_STREQ(format_bytes(999).text, "999 bytes");
    EXPECT_STREQ(format_bytes(999999).text, "1.0 MB");
}

TEST_F(Text, JsonIsOneValidLine) {
    char text[512] = {};
    FILE* stream = fmemopen(text, sizeof text, "w");
    JsonWriter json = {stream};
    json_open_object(&json, nullptr);
    json_put_string(&json, "a\"", "\\\n\xff");
    json_open_array(&json, "b");
    json_put_number(&json, nullptr, 0.1);
    json_put_number(&json, nullptr, NAN);
    json_close_array(&json);
    json_put_document(&json, "c", "{\n \"x \\\" y\\\\\": [1e3 , NaN,true]\r\n}");
    json_put_document(&json, "d", "");
    json_close_object(&json);
    fclose(stream);
    EXPECT_STREQ(text, R"({"a\"":"\\\u000a\ufffd","b":[0.1,null],"c":{"x \" y\\":[1e3,null,true]},"d":null})"
                       "\n");
}

TEST(Statistics, MedianAndNearestRank) {
    std::vector<f64> samples;
    for (int i = 200; i > 0; i--) samples.push_back(i);
    EXPECT_EQ(spread_of({samples.data(), 200}).median, 100.5);
    EXPECT_EQ(spread_of({samples.data(), 200}).p99, 198);
    EXPECT_EQ(spread_of({samples.data(), 200}).max, 200);
    EXPECT_EQ(spread_of({samples.data(), 3}).median, 2);
    EXPECT_EQ(spread_of({samples.data(), 3}).p99, 3);
    EXPECT_TRUE(isnan(spread_of({}).median));
}

} // namespace
} // namespace vt
