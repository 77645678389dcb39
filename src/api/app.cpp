// The application loop, in a window or from a script.
#include "api/app_input.h"
#include "api/app_script.h"
#include "api/context.h"
#include "os/clock.h"

#include <math.h>
#include <vitrine/app.h>

struct vt_app {
    vt_app_desc desc;
    vt_app_state state;
    vt::AppInput input;
    vt::Arena arena;
    vt::Array<vt::Cue> cues;
    double owed; // the time that no tick has stood for yet, in steps
    bool is_minimised;
    bool quits;
};

namespace vt {
namespace {

// Keeps three thirds of a step from falling just short of one.
constexpr f64 STEP_SLACK = 1e-9;

template <typename Function, typename... Arguments>
bool call_public(Error* error, Function* function, Arguments... arguments) {
    vt_error cause;
    cause.message[0] = 0;
    const vt_result result = function(arguments..., &cause);
    return result == VT_OK || fail(error, ErrorCode(result), "%s",
                                   cause.message[0] ? cause.message : "a callback failed and gave no reason");
}

bool is_compiling(Pipelines* pipelines) {
    const ScopedLock lock(&pipelines->mutex);
    for (const auto& [key, entry] : pipelines->entries)
        if (entry.was_wanted && (entry.state == PipelineState::Queued || entry.state == PipelineState::Compiling))
            return true;
    return false;
}

// Leaves nothing under way whose progress a callback could see. A load that fails is the program's to find.
bool settle(vt_context* context, Error* error) {
    context->is_in_lockstep = true;
    auto finish = [](Load* load) { (void)load_wait(load, nullptr); };
    handles_visit(context->models, finish);
    handles_visit(context->environments, finish);
    while (is_compiling(&context->renderer.pipelines)) clock_sleep_ns(NS_PER_SECOND / 1000);
    return call_public(error, vt_context_wait, context);
}

bool call_back(vt_app* app, vt_app_function* function, Error* error) {
    return !function || ((app->state.window || settle(app->state.context, error)) &&
                         call_public(error, function, app, &app->state, app->desc.user));
}

bool call_with_input(vt_app* app, vt_app_function* function, Error* error) {
    input_offer(&app->input);
    defer { events_clear(&app->input.offered); };
    return call_back(app, function, error);
}

bool take_event(vt_app* app, const vt_event& event, Error* error) {
    app->quits |= event.kind == VT_EVENT_CLOSE;
    return input_add(&app->input, event) || fail_memory(error);
}

bool resize(vt_app* app, u32 width, u32 height, Error* error) {
    vt_app_state& state = app->state;
    app->is_minimised = width == 0;
    if (app->is_minimised || (width == state.width && height == state.height)) return true;
    state.width = width;
    state.height = height;
    return call_public(error, vt_target_resize, state.context, state.target, width, height);
}

void set_blend(vt_app_state* state, f64 blend) {
    state->blend = blend;
    state->time = (f64(state->ticks) + blend) * state->step;
}

// Steps that a pause cuts off are not made up for later.
bool run_ticks(vt_app* app, f64 seconds, Error* error) {
    vt_app_state& state = app->state;
    state.delta = state.paused ? 0 : min(seconds, app->desc.longest_frame);
    app->owed += state.delta * app->desc.tick_rate;
    u64 due = u64(app->owed + STEP_SLACK);
    app->owed -= f64(due);
    for (; due && !state.paused && !app->quits; due--) {
        set_blend(&state, 0);
        if (app->desc.tick && !call_with_input(app, app->desc.tick, error)) return false;
        state.ticks++;
    }
    state.delta = max(state.delta - f64(due) * state.step, 0.0);
    set_blend(&state, max(app->owed, 0.0));
    return true;
}

bool run_frame(vt_app* app, f64 seconds, Error* error) {
    if (!run_ticks(app, seconds, error)) return false;
    if (app->quits) return true;
    const bool draw_takes_input = app->state.paused || !app->desc.tick;
    if (!app->is_minimised && !(draw_takes_input ? call_with_input : call_back)(app, app->desc.draw, error))
        return false;
    app->state.frames++;
    return true;
}

bool follow_window(vt_app* app, f64 longest_wait, Error* error) {
    vt_window* window = app->state.window;
    vt_window_info info = {sizeof info};
    if (!call_public(error, vt_window_poll, window, longest_wait) ||
        !call_public(error, vt_window_describe, window, &info))
        return false;
    while (const vt_event* event = vt_window_next_event(window))
        if (!take_event(app, *event, error)) return false;
    app->state.scale = info.scale;
    return resize(app, info.width, info.height, error);
}

// Presenting paces the loop. With nothing to present, it sleeps until the next tick.
bool run_in_window(vt_app* app, Error* error) {
    const vt_app_state& state = app->state;
    for (f64 wait = 0, clock = clock_seconds(); !app->quits;) {
        if (!follow_window(app, wait, error)) return false;
        const f64 now = clock_seconds();
        vt_target_info target = {sizeof target};
        if (!run_frame(app, now - std::exchange(clock, now), error) ||
            !call_public(error, vt_target_describe, state.context, state.target, &target))
            return false;
        const bool presents = target.has_picture && app->desc.draw && !app->is_minimised && !app->quits;
        if (presents && !call_public(error, vt_target_present, state.context, state.target)) return false;
        wait = presents ? 0 : min((1 - state.blend) * state.step, app->desc.longest_frame);
        if (app->is_minimised && state.paused) wait = INFINITY;
    }
    return true;
}

bool follow_cue(vt_app* app, const Cue& cue, Error* error) {
    if (cue.kind == CueKind::Save)
        return call_public(error, vt_target_save_png, app->state.context, app->state.target, cue.path);
    if (cue.kind == CueKind::Event)
        return take_event(app, cue.event, error) &&
               (cue.event.kind != VT_EVENT_RESIZE || resize(app, cue.event.width, cue.event.height, error));
    for (u64 i = 0; i < cue.frames && !app->quits; i++)
        if (!run_frame(app, 1 / cue.frame_rate, error)) return false;
    return true;
}

bool run_script(vt_app* app, Error* error) {
    for (const Cue& cue : app->cues)
        if (!app->quits && !follow_cue(app, cue, error)) return false;
    return true;
}

bool read_desc(vt_app* app, const vt_app_desc* given, Error* error) {
    vt_app_desc& desc = app->desc;
    if (!read_struct(given, &desc, error)) return false;
    if (desc.tick_rate == 0) desc.tick_rate = 60;
    if (desc.longest_frame == 0) desc.longest_frame = 0.25;
    app->state = {.struct_size = sizeof app->state, .step = 1 / desc.tick_rate};
    const char* source = desc.script ? "the script" : "VITRINE_HEADLESS";
    if (const char* variable = secure_getenv("VITRINE_HEADLESS"); !desc.script && variable && *variable)
        desc.script = variable;
    return require(desc.tick_rate > 0 && desc.tick_rate <= 1e4, "tick_rate must be above 0 and at most 10000", error) &&
           require(desc.longest_frame > 0 && desc.longest_frame <= 3600,
                   "longest_frame must be above 0 and at most 3600", error) &&
           (script_parse(&app->arena, desc.script, &app->cues, error) || error_prefix(error, "%s: ", source));
}

// A size that comes before any frame is the first one, and no event.
void take_first_size(Array<Cue>* cues, vt_window_info* info) {
    for (usize i = 0; i < cues->count && (*cues)[i].kind == CueKind::Event; i++) {
        const vt_event event = (*cues)[i].event;
        if (event.kind != VT_EVENT_RESIZE || event.width == 0) continue;
        info->width = event.width;
        info->height = event.height;
        return array_remove(cues, i);
    }
}

// The context comes first, so that its device starts while the window opens.
bool start(vt_app* app, Error* error) {
    vt_app_state& state = app->state;
    vt_context_desc context;
    vt_window_desc window;
    if (!read_struct(app->desc.context, &context, error) || !window_read_desc(app->desc.window, &window, error))
        return false;
    context.windows = !app->desc.script;
    if (!context_create(context, {}, &state.context, error)) return false;
    vt_window_info info = window_wanted(window);
    take_first_size(&app->cues, &info);
    if (context.windows) {
        vt_window_info real = {sizeof real};
        if (!call_public(error, vt_window_create, app->desc.window, &state.window) ||
            !call_public(error, vt_window_describe, state.window, &real))
            return false;
        if (real.width) info = real;
    }
    state.width = info.width;
    state.height = info.height;
    state.scale = info.scale;
    const vt_target_desc target = {
        sizeof target, info.width, info.height, app->desc.samples, state.window ? vt_window_surface : nullptr,
        state.window};
    return call_public(error, vt_target_create, state.context, &target, &state.target);
}

// `shutdown` is not kept waiting by loads, nor lost to a device that has failed.
bool run(vt_app* app, Error* error) {
    const bool ran =
        call_back(app, app->desc.init, error) && (app->state.window ? run_in_window : run_script)(app, error);
    vt_app_function* shutdown = app->desc.shutdown;
    return (!shutdown || call_public(ran ? error : nullptr, shutdown, app, &app->state, app->desc.user)) && ran;
}

} // namespace
} // namespace vt

using namespace vt;

vt_result vt_app_run(const vt_app_desc* desc, vt_error* out) {
    return guarded(out, [&](Error* error) {
        vt_app app = {};
        const bool ran = read_desc(&app, desc, error) && start(&app, error) && run(&app, error);
        const bool is_clean = vt_context_destroy(app.state.context) == VT_OK;
        vt_window_destroy(app.state.window);
        input_free(&app.input);
        array_free(&app.cues);
        arena_release(&app.arena);
        return ran && (is_clean || fail(error, ErrorCode::Validation, "Vulkan's validation found something"));
    });
}

void vt_app_quit(vt_app* app) {
    if (app) app->quits = true;
}

void vt_app_pause(vt_app* app, bool paused) {
    if (app) app->state.paused = paused;
}

const vt_event* vt_app_next_event(vt_app* app) { return app ? events_next(&app->input.offered) : nullptr; }

bool vt_app_key_held(vt_app* app, uint32_t place) { return app && input_is_held(app->input, place); }

vt_result vt_app_post_event(vt_app* app, const vt_event* given, vt_error* out) {
    return guarded(out, [&](Error* error) {
        vt_event event;
        return require(app, "the app is null", error) && read_struct(given, &event, error) &&
               require(load_unaligned<u32>(&event.kind) - 1 < VT_EVENT_CLOSE, "there is no such kind of event",
                       error) &&
               require(event.kind != VT_EVENT_DROP || event.path, "a drop needs a path", error) &&
               take_event(app, event, error);
    });
}
