// The window, and the only code that knows GLFW. It is opened at run time, so all else works without it.
#include "api/window.h"
#include "api/context.h"
#include "os/clock.h"
#include "os/library.h"

#include <math.h>

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

// clang-format off
#define GLFW_FUNCTIONS(X) \
    X(Init) X(Terminate) X(GetError) X(WindowHint) X(CreateWindow) X(CreateWindowSurface) X(SetWindowTitle) \
    X(GetWindowAttrib) X(GetWindowSize) X(GetFramebufferSize) X(GetWindowContentScale) X(GetKeyName) \
    X(PollEvents) X(WaitEvents) X(WaitEventsTimeout) X(PostEmptyEvent) X(SetClipboardString) \
    X(SetKeyCallback) X(SetCharCallback) X(SetMouseButtonCallback) X(SetCursorPosCallback) X(SetScrollCallback) \
    X(SetDropCallback) X(SetWindowRefreshCallback) X(SetCursorEnterCallback) X(SetWindowFocusCallback) \
    X(SetWindowCloseCallback)
// clang-format on

namespace vt {

struct GlfwFunctions {
#define DECLARE(name) decltype(&glfw##name) name;
    GLFW_FUNCTIONS(DECLARE)
#undef DECLARE
};

} // namespace vt

struct vt_window {
    vt::GlfwFunctions glfw;
    GLFWwindow* handle;
    vt_window_info info;
    float forced_scale;
    vt::EventList list;
    bool lost_an_event;
    double pointer_x, pointer_y; // in the desktop's units
    uint32_t held_buttons;
    bool held_keys[GLFW_KEY_LAST + 1];
    // GLFW gives no times, and a click that waited for a slow frame must not seem late: this clock passes over those.
    double clock, polled_at;
    vt_event last_press;
    double last_press_clock;
};

namespace vt {
namespace {

constexpr f64 DOUBLE_CLICK_SECONDS = 0.4;
constexpr f64 DOUBLE_CLICK_DISTANCE = 5;
constexpr f64 LONGEST_COUNTED_FRAME = 0.1;
constexpr f32 LEAST_SCALE = 0.5f, GREATEST_SCALE = 4;

// GLFW is a singleton, and its callbacks get no pointer of ours but through a function that has to be looked up.
std::atomic<vt_window*> the_window;

vt_event* last_event(vt_event_kind kind) {
    const Array<vt_event>& events = the_window.load()->list.events;
    return events.count && events[events.count - 1].kind == kind ? &events[events.count - 1] : nullptr;
}

void add_event(vt_event event, int modifiers = 0) {
    vt_window* window = the_window;
    event.shift = modifiers & GLFW_MOD_SHIFT;
    event.control = modifiers & GLFW_MOD_CONTROL;
    event.alt = modifiers & GLFW_MOD_ALT;
    event.x = window->pointer_x;
    event.y = window->pointer_y;
    window->lost_an_event |= !events_add(&window->list, event);
}

u32 key_at(int code) {
    if (code >= GLFW_KEY_A && code <= GLFW_KEY_Z) return u32('a' + code - GLFW_KEY_A);
    if (code >= GLFW_KEY_KP_0 && code <= GLFW_KEY_KP_ADD) return u32("0123456789./*-+"[code - GLFW_KEY_KP_0]);
    if (code >= GLFW_KEY_ESCAPE && code <= GLFW_KEY_END) return VT_KEY_ESCAPE + u32(code - GLFW_KEY_ESCAPE);
    if (code >= GLFW_KEY_F1 && code <= GLFW_KEY_F12) return VT_KEY_F1 + u32(code - GLFW_KEY_F1);
    if (code == GLFW_KEY_KP_ENTER) return VT_KEY_ENTER;
    if (code == GLFW_KEY_LEFT_SHIFT || code == GLFW_KEY_RIGHT_SHIFT) return VT_KEY_SHIFT;
    if (code == GLFW_KEY_LEFT_CONTROL || code == GLFW_KEY_RIGHT_CONTROL) return VT_KEY_CONTROL;
    if (code == GLFW_KEY_LEFT_ALT || code == GLFW_KEY_RIGHT_ALT) return VT_KEY_ALT;
    return code > 0 && code < 128 ? u32(code) : 0;
}

bool is_place_held(const vt_window& window, u32 place) {
    for (int code = 0; code <= GLFW_KEY_LAST; code++)
        if (window.held_keys[code] && key_at(code) == place) return true;
    return false;
}

// Digits go by their place, since some layouts type them only with Shift.
void on_key(GLFWwindow*, int code, int, int action, int modifiers) {
    vt_window* window = the_window;
    const u32 place = key_at(code);
    if (place == 0) return;
    const bool is_down = action != GLFW_RELEASE, was_held = is_place_held(*window, place);
    window->held_keys[code] = is_down;
    if (!is_down && is_place_held(*window, place)) return;
    vt_event event = {.kind = is_down ? VT_EVENT_KEY_DOWN : VT_EVENT_KEY_UP, .repeat = is_down && was_held};
    event.key = event.place = place;
    const Str label = code < 128 ? window->glfw.GetKeyName(code, 0) : nullptr;
    if (label.count == 1 && !(place >= '0' && place <= '9')) event.key = u8(label[0]);
    add_event(event, modifiers);
}

void on_character(GLFWwindow*, unsigned character) {
    vt_event* key = last_event(VT_EVENT_KEY_DOWN);
    if (key && !key->character && key->place < VT_KEY_ESCAPE)
        key->character = character;
    else
        add_event({.kind = VT_EVENT_KEY_DOWN, .character = character});
}

void on_button(GLFWwindow*, int button, int action, int modifiers) {
    vt_window* window = the_window;
    if (button > GLFW_MOUSE_BUTTON_MIDDLE) return;
    vt_event event = {.kind = action == GLFW_PRESS ? VT_EVENT_BUTTON_DOWN : VT_EVENT_BUTTON_UP,
                      .button = vt_button(button),
                      .x = window->pointer_x,
                      .y = window->pointer_y};
    window->held_buttons &= ~(1u << button);
    if (action == GLFW_PRESS) {
        const vt_event& last = window->last_press;
        const f64 now = window->clock + clock_seconds() - window->polled_at;
        event.double_click = last.kind == VT_EVENT_BUTTON_DOWN && last.button == event.button && !last.double_click &&
                             now - window->last_press_clock < DOUBLE_CLICK_SECONDS;
        window->held_buttons |= 1u << button;
        window->last_press = event;
        window->last_press_clock = now;
    }
    add_event(event, modifiers);
}

void on_pointer(GLFWwindow*, f64 x, f64 y) {
    vt_window* window = the_window;
    window->pointer_x = x;
    window->pointer_y = y;
    if (hypot(x - window->last_press.x, y - window->last_press.y) >= DOUBLE_CLICK_DISTANCE) window->last_press = {};
    if (last_event(VT_EVENT_POINTER_MOVE)) window->list.events.count--;
    add_event({.kind = VT_EVENT_POINTER_MOVE});
}

// GLFW follows an entry with the pointer's position.
void on_enter(GLFWwindow* handle, int has_entered) {
    if (!has_entered && !the_window.load()->held_buttons) on_pointer(handle, POINTER_OUTSIDE, POINTER_OUTSIDE);
}

void on_wheel(GLFWwindow*, f64, f64 notches) { add_event({.kind = VT_EVENT_WHEEL, .notches = notches}); }
void on_focus(GLFWwindow*, int has_focus) { add_event({.kind = has_focus ? VT_EVENT_FOCUS : VT_EVENT_BLUR}); }
void on_expose(GLFWwindow*) { add_event({.kind = VT_EVENT_EXPOSE}); }
void on_close(GLFWwindow*) { add_event({.kind = VT_EVENT_CLOSE}); }

void on_drop(GLFWwindow*, int count, const char** paths) {
    for (int i = 0; i < count; i++) add_event({.kind = VT_EVENT_DROP, .path = paths[i]});
}

void listen(const GlfwFunctions& glfw, GLFWwindow* handle) {
    glfw.SetKeyCallback(handle, on_key);
    glfw.SetCharCallback(handle, on_character);
    glfw.SetMouseButtonCallback(handle, on_button);
    glfw.SetCursorPosCallback(handle, on_pointer);
    glfw.SetCursorEnterCallback(handle, on_enter);
    glfw.SetScrollCallback(handle, on_wheel);
    glfw.SetDropCallback(handle, on_drop);
    glfw.SetWindowFocusCallback(handle, on_focus);
    glfw.SetWindowRefreshCallback(handle, on_expose);
    glfw.SetWindowCloseCallback(handle, on_close);
}

// The library stays loaded: X11 keeps pointers into it and into what it opens.
bool load_glfw(GlfwFunctions* glfw, Error* error) {
    Library library;
    Error cause;
    bool loaded = library_open(&library, "libglfw.so.3", &cause);
#define LOAD(name) loaded = loaded && library_function(library, "glfw" #name, &glfw->name, &cause);
    GLFW_FUNCTIONS(LOAD)
#undef LOAD
    return loaded || fail(error, ErrorCode::NoDevice,
                          "a window needs GLFW 3.3 or later (Debian and Ubuntu: libglfw3): %s", cause.message);
}

bool fail_to_open(const GlfwFunctions& glfw, Error* error) {
    const char* cause = nullptr;
    glfw.GetError(&cause);
    fail(error, ErrorCode::NoDevice, "cannot open a window: %s", cause ? cause : "there is no display");
    glfw.Terminate();
    return false;
}

vt_window_info measure(const vt_window& window) {
    int width, height;
    f32 scale = window.forced_scale;
    window.glfw.GetFramebufferSize(window.handle, &width, &height);
    if (width <= 0 || height <= 0 || window.glfw.GetWindowAttrib(window.handle, GLFW_ICONIFIED)) width = height = 0;
    if (scale == 0) window.glfw.GetWindowContentScale(window.handle, &scale, nullptr);
    return {0, u32(width), u32(height), clamp(scale, LEAST_SCALE, GREATEST_SCALE)};
}

bool connect_to_display(const GlfwFunctions& glfw) {
    const ScopedLock lock(&display_connection_mutex);
    return glfw.Init();
}

bool open(vt_window* window, const vt_window_desc& desc, Error* error) {
    const GlfwFunctions& glfw = window->glfw;
    if (!load_glfw(&window->glfw, error)) return false;
    if (!connect_to_display(glfw)) return fail_to_open(glfw, error);
    const vt_window_info wanted = window_wanted(desc);
    glfw.WindowHint(GLFW_SCALE_TO_MONITOR, !desc.in_pixels && desc.scale == 0);
    glfw.WindowHint(GLFW_CLIENT_API, GLFW_NO_API);
    window->handle =
        glfw.CreateWindow(int(wanted.width), int(wanted.height), desc.title ? desc.title : "Vitrine", nullptr, nullptr);
    if (!window->handle) return fail_to_open(glfw, error);
    window->forced_scale = desc.scale;
    window->pointer_x = window->pointer_y = POINTER_OUTSIDE;
    window->info = measure(*window);
    listen(glfw, window->handle);
    return true;
}

void wait_for_events(vt_window* window, f64 seconds) {
    constexpr f64 FOREVER = 1e6;
    const f64 start = clock_seconds();
    window->clock += min(start - std::exchange(window->polled_at, start), LONGEST_COUNTED_FRAME);
    if (seconds >= FOREVER)
        window->glfw.WaitEvents();
    else if (seconds > 0)
        window->glfw.WaitEventsTimeout(seconds);
    else
        window->glfw.PollEvents();
    window->polled_at = clock_seconds();
    window->clock += window->polled_at - start;
}

// The desktop's units are not pixels under Wayland.
void convert_to_pixels(vt_window* window) {
    int units;
    window->glfw.GetWindowSize(window->handle, &units, nullptr);
    const f64 ratio = units > 0 && window->info.width ? f64(window->info.width) / units : 1;
    for (vt_event& event : window->list.events) {
        event.x *= ratio;
        event.y *= ratio;
    }
}

bool is_open(const vt_window* window) { return window && window == the_window; }
bool require_open(const vt_window* window, Error* error) {
    return require(is_open(window), "the window is null, or has been destroyed", error);
}

} // namespace

bool window_read_desc(const vt_window_desc* given, vt_window_desc* desc, Error* error) {
    return read_struct(given, desc, error) &&
           require(max(desc->width, desc->height) <= LARGEST_WINDOW_SIDE, "a window's side is at most 16384", error) &&
           require(desc->scale == 0 || (desc->scale >= LEAST_SCALE && desc->scale <= GREATEST_SCALE),
                   "a window's scale is from 0.5 to 4", error);
}

vt_window_info window_wanted(const vt_window_desc& desc) {
    const f32 scale = desc.scale == 0 ? 1 : desc.scale;
    auto pixels = [&](u32 side) { return desc.in_pixels ? side : u32(ceilf(f32(side) * scale)); };
    return {0, pixels(desc.width ? desc.width : 1280), pixels(desc.height ? desc.height : 720), scale};
}

} // namespace vt

using namespace vt;

vt_result vt_window_create(const vt_window_desc* given, vt_window** result, vt_error* out) {
    return guarded(out, [&](Error* error) {
        vt_window_desc desc;
        if (!require(result, "there is nowhere to put the window", error)) return false;
        *result = nullptr;
        if (!window_read_desc(given, &desc, error)) return false;
        auto* window = static_cast<vt_window*>(calloc(1, sizeof(vt_window)));
        if (!window) return fail_memory(error);
        if (vt_window* none = nullptr; !the_window.compare_exchange_strong(none, window))
            fail(error, ErrorCode::Unsupported, "a process has one window at a time");
        else if (open(window, desc, error))
            *result = window;
        else
            the_window = nullptr;
        if (!*result) free(window);
        return *result != nullptr;
    });
}

void vt_window_destroy(vt_window* window) {
    if (!is_open(window)) return;
    window->glfw.Terminate();
    the_window = nullptr;
    events_free(&window->list);
    free(window);
}

uint64_t vt_window_surface(VkInstance instance, void* user) {
    const auto* window = static_cast<vt_window*>(user);
    VkSurfaceKHR surface;
    if (!is_open(window) || window->glfw.CreateWindowSurface(instance, window->handle, nullptr, &surface)) return 0;
    return bit_cast<u64>(surface);
}

vt_result vt_window_poll(vt_window* window, double seconds, vt_error* out) {
    return guarded(out, [&](Error* error) {
        if (!require_open(window, error)) return false;
        events_clear(&window->list);
        wait_for_events(window, seconds);
        const vt_window_info now = measure(*window), before = std::exchange(window->info, now);
        if (now.width != before.width || now.height != before.height || now.scale != before.scale)
            add_event({.kind = VT_EVENT_RESIZE, .width = now.width, .height = now.height});
        if (window->list.events.count) convert_to_pixels(window);
        return !std::exchange(window->lost_an_event, false) || fail_memory(error);
    });
}

const vt_event* vt_window_next_event(vt_window* window) {
    return is_open(window) ? events_next(&window->list) : nullptr;
}

void vt_window_wake(vt_window* window) {
    if (is_open(window)) window->glfw.PostEmptyEvent();
}

vt_result vt_window_describe(vt_window* window, vt_window_info* info, vt_error* out) {
    return guarded(
        out, [&](Error* error) { return require_open(window, error) && write_struct(window->info, info, error); });
}

void vt_window_set_title(vt_window* window, const char* title) {
    if (is_open(window) && title) window->glfw.SetWindowTitle(window->handle, title);
}

void vt_window_set_clipboard(vt_window* window, const char* text) {
    if (is_open(window) && text) window->glfw.SetClipboardString(window->handle, text);
}
