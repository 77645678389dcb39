#include "app/window.h"

#include "app/terminal.h"
#include "base/array.h"
#include "os/clock.h"
#include "os/library.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

// GLFW declares this only after Vulkan's header, which the program has no other use for.
extern "C" int glfwCreateWindowSurface(VkInstance_T* instance, GLFWwindow* window, const void* allocator,
                                       uint64_t* surface);

// clang-format off
#define GLFW_FUNCTIONS(X) \
    X(Init) X(Terminate) X(GetError) X(WindowHint) X(WindowHintString) X(CreateWindow) X(CreateWindowSurface) \
    X(SetWindowTitle) X(WindowShouldClose) X(GetWindowAttrib) X(GetWindowSize) X(GetFramebufferSize) \
    X(PollEvents) X(WaitEvents) X(WaitEventsTimeout) \
    X(SetKeyCallback) X(SetCharCallback) X(SetMouseButtonCallback) X(SetCursorPosCallback) X(SetScrollCallback) \
    X(SetDropCallback) X(SetWindowRefreshCallback) X(SetCursorEnterCallback) \
    X(PostEmptyEvent) X(GetKeyName) X(GetWindowContentScale) X(SetClipboardString)
// clang-format on

namespace vt {

struct Glfw {
#define DECLARE(name) decltype(&glfw##name) name;
    GLFW_FUNCTIONS(DECLARE)
#undef DECLARE
};

constexpr f64 DOUBLE_CLICK_SECONDS = 0.4;
constexpr f64 DOUBLE_CLICK_PIXELS = 5;
constexpr f64 OUTSIDE = -1e6;

struct Window {
    Glfw glfw;
    GLFWwindow* handle;
    WindowEvents events;
    Array<WindowEvent> input;
    Arena dropped_paths;
    f32 forced_scale;
    f64 pointer_x, pointer_y;
    u32 held_buttons;
    // GLFW gives no times, and a click that waited for a slow frame must not seem late: this clock passes over those.
    f64 clock, polled_at;
    WindowEvent last_press;
    f64 last_press_clock;
};

// GLFW's callbacks get no pointer of ours but through a function that has to be looked up, and GLFW is a singleton.
static Window the_window;

static WindowEvent* last_event(EventKind kind) {
    const Array<WindowEvent>& input = the_window.input;
    return input.count && input[input.count - 1].kind == kind ? &input[input.count - 1] : nullptr;
}

static void add_event(WindowEvent event, int modifiers = 0) {
    event.shift = modifiers & GLFW_MOD_SHIFT;
    event.control = modifiers & GLFW_MOD_CONTROL;
    event.x = the_window.pointer_x;
    event.y = the_window.pointer_y;
    (void)array_push(&the_window.input, event);
}

static u32 key_at(int place) {
    if (place >= GLFW_KEY_A && place <= GLFW_KEY_Z) return u32('a' + place - GLFW_KEY_A);
    if (place >= GLFW_KEY_KP_0 && place <= GLFW_KEY_KP_9) return u32('0' + place - GLFW_KEY_KP_0);
    if (place >= GLFW_KEY_ESCAPE && place <= GLFW_KEY_BACKSPACE) return KEY_ESCAPE + u32(place - GLFW_KEY_ESCAPE);
    if (place >= GLFW_KEY_RIGHT && place <= GLFW_KEY_END) return KEY_RIGHT + u32(place - GLFW_KEY_RIGHT);
    if (place == GLFW_KEY_KP_ENTER) return KEY_ENTER;
    if (place == GLFW_KEY_F12) return KEY_F12;
    if (place == GLFW_KEY_LEFT_SHIFT || place == GLFW_KEY_RIGHT_SHIFT) return KEY_SHIFT;
    return place > 0 && place < 128 ? u32(place) : 0;
}

// Latin letters go by what is printed on the key, not by where it would be on an American keyboard.
static void on_key(GLFWwindow*, int place, int, int action, int modifiers) {
    WindowEvent event = {action == GLFW_RELEASE ? EventKind::KeyUp : EventKind::KeyDown};
    event.is_repeat = action == GLFW_REPEAT;
    event.key = event.place = key_at(place);
    const Str label = place > 0 && place < 128 ? the_window.glfw.GetKeyName(place, 0) : nullptr;
    if (label.count == 1 && !(event.place >= '0' && event.place <= '9')) event.key = u8(label[0]);
    add_event(event, modifiers);
}

static void on_character(GLFWwindow*, unsigned character) {
    WindowEvent* key = last_event(EventKind::KeyDown);
    if (key && !key->character)
        key->character = character;
    else
        add_event({.kind = EventKind::KeyDown, .character = character});
}

static void on_button(GLFWwindow*, int button, int action, int modifiers) {
    Window& window = the_window;
    if (button > GLFW_MOUSE_BUTTON_MIDDLE) return;
    WindowEvent event = {action == GLFW_PRESS ? EventKind::Press : EventKind::Release};
    event.button = Button(button);
    window.held_buttons &= ~(1u << button);
    if (action == GLFW_PRESS) {
        const WindowEvent& last = window.last_press;
        const f64 now = window.clock + clock_seconds() - window.polled_at;
        event.x = window.pointer_x;
        event.y = window.pointer_y;
        event.is_repeat = last.kind == EventKind::Press && last.button == event.button && !last.is_repeat &&
                          now - window.last_press_clock < DOUBLE_CLICK_SECONDS &&
                          hypot(event.x - last.x, event.y - last.y) < DOUBLE_CLICK_PIXELS;
        window.held_buttons |= 1u << button;
        window.last_press = event;
        window.last_press_clock = now;
    }
    add_event(event, modifiers);
}

static void on_pointer(GLFWwindow*, f64 x, f64 y) {
    Window& window = the_window;
    window.pointer_x = x;
    window.pointer_y = y;
    if (hypot(x - window.last_press.x, y - window.last_press.y) >= DOUBLE_CLICK_PIXELS) window.last_press = {};
    if (last_event(EventKind::Move)) window.input.count--;
    add_event({EventKind::Move});
}

// GLFW follows an entry with the pointer's position.
static void on_enter(GLFWwindow* handle, int has_entered) {
    if (!has_entered && !the_window.held_buttons) on_pointer(handle, OUTSIDE, OUTSIDE);
}

static void on_wheel(GLFWwindow*, f64, f64 notches) { add_event({.kind = EventKind::Wheel, .notches = notches}); }
static void on_expose(GLFWwindow*) { the_window.events.exposed = true; }

static void on_drop(GLFWwindow*, int count, const char** paths) {
    Slice<const char*> copies = arena_push_slice<const char*>(&the_window.dropped_paths, usize(count));
    for (usize i = 0; i < copies.count; i++) {
        copies[i] = str_copy(&the_window.dropped_paths, paths[i]).data;
        if (!copies[i]) return;
    }
    the_window.events.dropped = copies;
}

// The library stays loaded: X11 keeps pointers into it and into what it opens.
static bool glfw_load(Glfw* glfw, Error* error) {
    Library library;
    Error cause;
    bool loaded = library_open(&library, "libglfw.so.3", &cause);
#define LOAD(name) loaded = loaded && library_function(library, "glfw" #name, &glfw->name, &cause);
    GLFW_FUNCTIONS(LOAD)
#undef LOAD
    return loaded || fail(error, ErrorCode::NoDevice,
                          "a window needs GLFW 3.3 or later: %s\nInstall it (Debian and Ubuntu: libglfw3), or write a "
                          "picture with 'vitrine render FILE -o picture.png'.",
                          cause.message);
}

static Window* fail_to_open(const Glfw& glfw, Error* error) {
    const char* cause = nullptr;
    glfw.GetError(&cause);
    fail(error, ErrorCode::NoDevice,
         "cannot open a window: %s\nWithout a display, write a picture with 'vitrine render FILE -o picture.png'. "
         "Over SSH, connect with 'ssh -X'.",
         cause ? cause : "there is no display");
    glfw.Terminate();
    return nullptr;
}

static f32 read_forced_scale() {
    const Str text = getenv("VITRINE_SCALE");
    f32 scale = 0;
    if (!text.count || (str_parse_f32(text, &scale) && scale >= 0.5f && scale <= 4)) return scale;
    print_line(stderr, "vitrine: VITRINE_SCALE takes a number from 0.5 to 4, not '%s' (note)", text.data);
    return 0;
}

Window* window_open(Size size, bool follows_scale, Error* error) {
    Window* window = &the_window;
    const Glfw& glfw = window->glfw;
    if (!glfw_load(&window->glfw, error)) return nullptr;
    if (!glfw.Init()) return fail_to_open(glfw, error);
    window->forced_scale = read_forced_scale();
    if (follows_scale && window->forced_scale > 0)
        size = {u32(f32(size.width) * window->forced_scale), u32(f32(size.height) * window->forced_scale)};
    glfw.WindowHint(GLFW_SCALE_TO_MONITOR, follows_scale && window->forced_scale == 0);
    glfw.WindowHint(GLFW_CLIENT_API, GLFW_NO_API);
    glfw.WindowHintString(GLFW_X11_CLASS_NAME, "Vitrine");
    glfw.WindowHintString(GLFW_X11_INSTANCE_NAME, "vitrine");
    window->handle = glfw.CreateWindow(int(size.width), int(size.height), "Vitrine", nullptr, nullptr);
    if (!window->handle) return fail_to_open(glfw, error);

    window->pointer_x = window->pointer_y = OUTSIDE;
    glfw.SetCursorEnterCallback(window->handle, on_enter);
    glfw.SetKeyCallback(window->handle, on_key);
    glfw.SetCharCallback(window->handle, on_character);
    glfw.SetMouseButtonCallback(window->handle, on_button);
    glfw.SetCursorPosCallback(window->handle, on_pointer);
    glfw.SetScrollCallback(window->handle, on_wheel);
    glfw.SetDropCallback(window->handle, on_drop);
    glfw.SetWindowRefreshCallback(window->handle, on_expose);
    return window;
}

void window_close(Window* window) {
    if (!window) return;
    window->glfw.Terminate();
    array_free(&window->input);
    arena_release(&window->dropped_paths);
    *window = {};
}

// The pointer comes in the desktop's units, which under Wayland are not pixels.
static void convert_to_pixels(Window* window) {
    int units, pixels;
    window->glfw.GetWindowSize(window->handle, &units, nullptr);
    window->glfw.GetFramebufferSize(window->handle, &pixels, nullptr);
    const f64 ratio = units > 0 ? f64(pixels) / units : 1;
    for (WindowEvent& event : window->input) {
        event.x *= ratio;
        event.y *= ratio;
    }
}

WindowEvents window_poll(Window* window, f64 seconds) {
    constexpr f64 LONGEST_COUNTED_FRAME = 0.1;
    arena_reset(&window->dropped_paths);
    array_clear(&window->input);
    const f64 start = clock_seconds();
    window->clock += min(start - std::exchange(window->polled_at, start), LONGEST_COUNTED_FRAME);
    if (seconds == UNTIL_EVENT)
        window->glfw.WaitEvents();
    else if (seconds > 0)
        window->glfw.WaitEventsTimeout(seconds);
    else
        window->glfw.PollEvents();
    window->polled_at = clock_seconds();
    window->clock += window->polled_at - start;
    if (window->input.count) convert_to_pixels(window);
    window->events.input = window->input;
    window->events.quit = window->glfw.WindowShouldClose(window->handle) != 0;
    return std::exchange(window->events, {});
}

void window_wake() { the_window.glfw.PostEmptyEvent(); }

Size window_size(Window* window) {
    int width, height;
    window->glfw.GetFramebufferSize(window->handle, &width, &height);
    if (width <= 0 || height <= 0 || window->glfw.GetWindowAttrib(window->handle, GLFW_ICONIFIED)) return {};
    return {u32(width), u32(height)};
}

f32 window_scale(Window* window) {
    f32 scale = window->forced_scale;
    if (scale == 0) window->glfw.GetWindowContentScale(window->handle, &scale, nullptr);
    return clamp(scale, 0.5f, 4);
}

void window_set_clipboard(Window* window, const char* text) { window->glfw.SetClipboardString(window->handle, text); }

void window_set_title(Window* window, const char* title) { window->glfw.SetWindowTitle(window->handle, title); }

u64 window_make_surface(VkInstance_T* instance, void* user) {
    const Window* window = static_cast<Window*>(user);
    u64 surface = 0;
    return window->glfw.CreateWindowSurface(instance, window->handle, nullptr, &surface) == 0 ? surface : 0;
}

} // namespace vt
