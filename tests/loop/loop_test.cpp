// The application loop, from scripts and in a real window.
#include "loop/display.h"

#include <vitrine/app.h>
#include <vitrine/canvas.h>

#include <cmath>
#include <filesystem>
#include <functional>

namespace vt {
namespace {

using State = const vt_app_state&;

std::string key_text(u32 key) { return key > ' ' && key < 127 ? std::string(1, char(key)) : std::to_string(key); }

std::string event_text(const vt_event& event) {
    const std::string at = std::to_string(int(event.x)) + "," + std::to_string(int(event.y));
    const std::string modifiers = std::string(event.shift ? "S" : "") + (event.control ? "C" : "");
    switch (event.kind) {
    case VT_EVENT_KEY_DOWN:
        return "+" + modifiers + key_text(event.place) + (event.character ? "=" + key_text(event.character) : "");
    case VT_EVENT_KEY_UP: return "-" + key_text(event.place);
    case VT_EVENT_POINTER_MOVE: return "move" + at;
    case VT_EVENT_BUTTON_DOWN: return "press" + std::to_string(event.button) + "@" + at;
    case VT_EVENT_BUTTON_UP: return "release" + std::to_string(event.button);
    case VT_EVENT_WHEEL: return "wheel" + std::to_string(int(event.notches));
    case VT_EVENT_DROP: return std::string("drop:") + event.path;
    case VT_EVENT_RESIZE: return std::to_string(event.width) + "x" + std::to_string(event.height);
    case VT_EVENT_BLUR: return "blur";
    default: return "";
    }
}

std::string read_events(vt_app* app) {
    std::string all;
    while (const vt_event* event = vt_app_next_event(app))
        if (const std::string text = event_text(*event); !text.empty()) all += (all.empty() ? "" : " ") + text;
    return all;
}

// Logs each callback as a letter, with the events that it was offered in brackets.
struct Loop : testing::Test {
    using Hook = std::function<void(vt_app*, State)>;

    TempDir dir;
    vt_context_desc context = {.struct_size = sizeof context, .validate = true};
    vt_window_desc window = {sizeof window, "loop test", 32, 16, true};
    vt_app_desc desc = {sizeof desc, call<'I'>, call<'t'>, call<'D'>, call<'S'>, this, &window, &context};
    vt_error error = {};
    std::string log, failing;
    std::map<char, Hook> on;

    template <char LETTER>
    static vt_result call(vt_app* app, const vt_app_state* state, void* user, vt_error* error) {
        auto* self = static_cast<Loop*>(user);
        const std::string events = read_events(app);
        self->log += LETTER + (events.empty() ? "" : "[" + events + "]");
        if (self->on.count(LETTER)) self->on[LETTER](app, *state);
        if (self->failing.find(LETTER) == std::string::npos) return VT_OK;
        snprintf(error->message, sizeof error->message, "%c failed", LETTER);
        return VT_ERROR_IO;
    }

    std::string play(const std::string& script, vt_result expected = VT_OK) {
        log.clear();
        desc.script = script.c_str();
        EXPECT_EQ(vt_app_run(&desc, &error), expected) << error.message;
        return log;
    }

    void fill(State state, u32 color) {
        vt_canvas canvas;
        const vt_canvas_desc font = {sizeof font, "builtin"};
        const vt_canvas_draw_desc clear = {sizeof clear, true, color};
        ASSERT_EQ(vt_canvas_create(state.context, &font, &canvas, &error), VT_OK) << error.message;
        ASSERT_EQ(vt_canvas_draw(state.context, canvas, state.target, &clear, &error), VT_OK) << error.message;
        vt_canvas_release(state.context, canvas);
    }
};

TEST_F(Loop, TicksFollowTheClockAndALongFrameIsClamped) {
    std::vector<f64> blends, times, lengths;
    on['D'] = [&](vt_app*, State state) {
        blends.push_back(state.blend);
        times.push_back(state.time);
        lengths.push_back(state.delta);
    };
    desc.tick_rate = 10;
    EXPECT_EQ(play("rate 30; frames 4\nrate 5; frames 1; rate 0.001; frames 1"), "IDDtDDttDttDS");
    const f64 expected[] = {1 / 30., 2 / 30., 3 / 30., 4 / 30., 4 / 30. + 0.2, 4 / 30. + 0.45};
    for (usize i = 0; i < 6; i++) {
        EXPECT_NEAR(times.at(i), expected[i], 1e-9);
        EXPECT_NEAR(lengths[i], expected[i] - (i ? expected[i - 1] : 0), 1e-9);
        EXPECT_NEAR(blends[i], std::fmod(expected[i] * 10 + 1e-7, 1), 1e-6);
    }
}

TEST_F(Loop, EachEventReachesOneTickWhetherAFrameHasNoneOrSeveral) {
    EXPECT_EQ(play("rate 180; down a; frames 1; up a; drop a b.glb; frames 1; move 3 4; frames 1;"
                   "rate 20; down right_button; wheel -2; down shift; down f2; type é€; frames 1"),
              "IDDt[+a -a drop:a b.glb move3,4]Dt[press1@3,4 wheel-2 +S270 +S291 +0=233 +0=8364]ttDS");
}

TEST_F(Loop, KeysAreHeldUntilTheirReleaseOrABlurAndATapLastsATick) {
    std::string held;
    on['t'] = [&](vt_app* app, State) {
        held += std::string(vt_app_key_held(app, 'w') ? "w" : "") + (vt_app_key_held(app, VT_KEY_UP) ? "^" : "") + ".";
        EXPECT_FALSE(vt_app_key_held(app, UINT32_MAX));
    };
    play("down w; frames 2; down up; up up; frames 2; move 1 1; down left_button; blur; up w; frames 2");
    EXPECT_EQ(held, "w.w.w^.w...");
    EXPECT_TRUE(contains(log, "t[move1,1 press0@1,1 blur -w release0]DtDS"));
}

TEST_F(Loop, APauseStopsTicksAndTimeButNotDrawingOrInput) {
    std::vector<f64> times;
    on['t'] = [](vt_app* app, State state) { vt_app_pause(app, state.ticks == 0); };
    on['D'] = [&](vt_app* app, State state) {
        times.push_back(state.time * 60);
        if (vt_app_key_held(app, 'p')) vt_app_pause(app, false);
    };
    EXPECT_EQ(play("rate 20; frames 1; down a; frames 1; down p; frames 1; up p; frames 1"), "ItDD[+a]D[+p]t[-p]ttDS");
    for (usize i = 0; i < 4; i++) EXPECT_NEAR(times.at(i), i < 3 ? 1 : 4, 1e-6);
}

TEST_F(Loop, WithNoTickDrawTakesTheInputAndPostedEventsAreCopied) {
    desc.tick = nullptr;
    on['D'] = [&](vt_app* app, State state) {
        std::string path = "x.glb";
        vt_event event = {.struct_size = sizeof event, .kind = state.frames ? VT_EVENT_CLOSE : VT_EVENT_DROP};
        event.path = path.c_str();
        EXPECT_EQ(vt_app_post_event(app, &event, &error), VT_OK);
        path[0] = '!';
        EXPECT_EQ(vt_app_post_event(app, nullptr, &error), VT_ERROR_ARGUMENT);
    };
    EXPECT_EQ(play("down a; frames 9"), "ID[+a]D[drop:x.glb]S");
}

TEST_F(Loop, QuittingAndFailingEndWithShutdown) {
    on['t'] = [](vt_app* app, State state) {
        if (state.ticks == 4) vt_app_quit(app);
    };
    EXPECT_EQ(play("rate 20; frames 100; save " + dir.path("never.png")), "ItttDttS");
    EXPECT_FALSE(dir.exists("never.png"));
    for (auto [letters, calls] : {std::pair{"IS", "IS"}, {"tS", "ItS"}, {"D", "ItDS"}, {"S", "ItDtDS"}}) {
        failing = letters;
        EXPECT_EQ(play("frames 2", VT_ERROR_IO), calls);
        EXPECT_EQ(error.message, letters[0] + std::string(" failed"));
    }
}

TEST_F(Loop, TheTargetFollowsTheSizeAndIsSaved) {
    on['I'] = [](vt_app*, State state) { EXPECT_EQ(state.width * 100 + state.height, 805u); };
    on['D'] = [&](vt_app*, State state) { fill(state, 0x102030ff + (u32(state.frames) << 8)); };
    EXPECT_EQ(play("size 8 5; frames 1; save " + dir.path("a.png") + "; size 0 0; frames 2; size 3 7; frames 1; save " +
                       dir.path("b.png") + "; save " + dir.path("no/c.png"),
                   VT_ERROR_IO),
              "ItDt[0x0]tt[3x7]DS");
    EXPECT_TRUE(contains(error.message, "no/c.png"));
    const Picture a = decode_picture(dir.read("a.png")), b = decode_picture(dir.read("b.png"));
    EXPECT_EQ(std::tuple(a.width, a.height, a.at(7, 4)), std::tuple(8u, 5u, 0x102030ffu));
    EXPECT_EQ(std::tuple(b.width, b.height, b.at(2, 6)), std::tuple(3u, 7u, 0x102033ffu));
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(dir.root), {}), 2);
}

TEST_F(Loop, BackgroundWorkIsFinishedByTheNextCallback) {
    context.threads = 1;
    vt_model model, missing;
    vt_capture capture;
    on['I'] = [&](vt_app*, State state) {
        vt_model_desc file = {.struct_size = sizeof file, .path = "models/demo.glb", .cache = VT_CACHE_NONE};
        ASSERT_EQ(vt_model_load(state.context, &file, &model, &error), VT_OK);
        file.path = "missing.glb";
        ASSERT_EQ(vt_model_load(state.context, &file, &missing, &error), VT_OK);
        fill(state, 0xff);
        ASSERT_EQ(vt_capture_start(state.context, state.target, &capture, &error), VT_OK);
        ASSERT_EQ(vt_render_prepare(state.context, {}, state.target, nullptr, nullptr, &error), VT_OK);
        EXPECT_EQ(vt_model_state(state.context, model), VT_STATE_READY) << "asking waits";
    };
    on['t'] = [&](vt_app*, State state) {
        bool is_ready = false;
        EXPECT_EQ(vt_model_state(state.context, model), VT_STATE_READY);
        EXPECT_EQ(vt_model_state(state.context, missing), VT_STATE_FAILED);
        EXPECT_EQ(vt_capture_state(state.context, capture), VT_STATE_READY);
        EXPECT_EQ(vt_render_prepare(state.context, {}, state.target, nullptr, &is_ready, &error), VT_OK);
        EXPECT_TRUE(is_ready);
    };
    EXPECT_EQ(play("frames 1"), "ItDS");
}

TEST_F(Loop, BadScriptsAndSettingsAreNamedBeforeAnythingRuns) {
    for (const std::string bad : {"jump", "frames", "frames -1", "rate 0", "size 4", "size 0 4", "size 99999 1",
                                  "down W", "up f13", "move 1", "wheel x", "save", "blur now", "type \xc3"}) {
        EXPECT_EQ(play("frames 1;; \r\n" + bad, VT_ERROR_ARGUMENT), "");
        EXPECT_TRUE(contains(error.message, "the script: command 2, '" + bad + "': expected"));
    }
    desc.tick_rate = NAN;
    EXPECT_EQ(play("frames 1", VT_ERROR_ARGUMENT), "");
    EXPECT_TRUE(contains(error.message, "tick_rate"));
    EXPECT_EQ(vt_window_poll(nullptr, 0, &error), VT_ERROR_ARGUMENT);
    EXPECT_EQ(vt_target_save_png(nullptr, {}, "a.png", &error), VT_ERROR_ARGUMENT);
}

// Each step sends input and then waits, frame after frame, for its text in the log.
TEST_F(Loop, ARealWindowGivesEventsFollowsItsSizeAndShowsThePicture) {
    const TestDisplay display;
    setenv("DISPLAY", display.name.c_str(), 1);
    unsetenv("VITRINE_HEADLESS");
    std::string id;
    std::vector<std::pair<Words, std::string>> steps;
    usize step = 0;
    const auto limit = std::chrono::steady_clock::now() + std::chrono::seconds(90);
    on['I'] = [&](vt_app*, State) {
        vt_window* second;
        EXPECT_EQ(vt_window_create(nullptr, &second, &error), VT_ERROR_UNSUPPORTED);
        id = display.take_window("loop test");
        const std::string root = display.xdotool({"search", "--maxdepth", "0", "--name", ""});
        steps = {{{"mousemove", "5", "6", "click", "3"}, "release1"},
                 {{"click", "4"}, "wheel1"},
                 {{"key", "shift+a"}, "-a"},
                 {{"windowsize", id, "50", "40"}, "50x40"},
                 {{"keydown", "Left"}, "+263"},
                 {{"windowfocus", root}, "blur -263"}};
        display.xdotool(steps[0].first);
    };
    on['D'] = [&](vt_app* app, State state) {
        fill(state, 0x2040c0ff);
        if (std::chrono::steady_clock::now() > limit) vt_app_quit(app);
        if (step == steps.size()) {
            EXPECT_FALSE(vt_app_key_held(app, VT_KEY_LEFT));
            if (display.screen().at(49, 39) == 0x2040c0ff) step++, vt_app_quit(app);
        } else if (contains(log, steps[step].second) && ++step < steps.size()) {
            display.xdotool(steps[step].first);
        }
    };
    ASSERT_EQ(vt_app_run(&desc, &error), VT_OK) << error.message;
    EXPECT_EQ(step, steps.size() + 1) << log.substr(0, 2000);
    EXPECT_TRUE(contains(log, "press1@5,6"));
    EXPECT_TRUE(contains(log, "+Sa=A"));
}

} // namespace
} // namespace vt
