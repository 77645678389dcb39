#include "app/window.h"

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
    X(PollEvents) X(WaitEvents) X(WaitEventsTimeout) X(GetCursorPos) \
    X(SetKeyCallback) X(SetCharCallback) X(SetMouseButtonCallback) X(SetCursorPosCallback) X(SetScrollCallback) \
    X(SetDropCallback) X(SetWindowRefreshCallback)
// clang-format on

namespace vt {

struct Glfw {
#define DECLARE(name) decltype(&glfw##name) name;
    GLFW_FUNCTIONS(DECLARE)
#undef DECLARE
};

struct Window {
    Glfw glfw;
    GLFWwindow* handle;
    WindowEvents events;
    Arena dropped_paths;
    Drag* drag; // in `events`, while a button is held
    int drag_button;
    f64 pointer_x, pointer_y;
    int height;
};

// GLFW's callbacks get no pointer of ours but through a function that has to be looked up, and GLFW is a singleton.
static Window the_window;

static void on_key(GLFWwindow*, int key, int, int action, int) {
    WindowEvents& events = the_window.events;
    if (action == GLFW_RELEASE) return;
    if (key == GLFW_KEY_LEFT) events.step--;
    if (key == GLFW_KEY_RIGHT) events.step++;
    if (key == GLFW_KEY_ESCAPE) events.quit = true;
    if (key == GLFW_KEY_SPACE && action == GLFW_PRESS) events.toggle_play = !events.toggle_play;
}

// Letters go by what is printed on the key, not by where it would be on an American keyboard.
static void on_character(GLFWwindow*, unsigned character) {
    if (character == 'f' || character == 'F') the_window.events.frame = true;
    if (character == 'q' || character == 'Q') the_window.events.quit = true;
}

static void on_button(GLFWwindow* handle, int button, int action, int modifiers) {
    Window& window = the_window;
    if (action == GLFW_RELEASE && button == window.drag_button) window.drag = nullptr;
    if (action != GLFW_PRESS || button > GLFW_MOUSE_BUTTON_MIDDLE) return;
    const bool turns = button == GLFW_MOUSE_BUTTON_LEFT && !(modifiers & GLFW_MOD_SHIFT);
    window.drag = turns ? &window.events.turn : &window.events.pan;
    window.drag_button = button;
    window.glfw.GetWindowSize(handle, nullptr, &window.height);
}

static void on_pointer(GLFWwindow*, f64 x, f64 y) {
    Window& window = the_window;
    if (window.drag && window.height > 0) {
        window.drag->x += (x - window.pointer_x) / window.height;
        window.drag->y += (y - window.pointer_y) / window.height;
    }
    window.pointer_x = x;
    window.pointer_y = y;
}

static void on_wheel(GLFWwindow*, f64, f64 notches) { the_window.events.wheel += notches; }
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

Window* window_open(Size size, Error* error) {
    Window* window = &the_window;
    const Glfw& glfw = window->glfw;
    if (!glfw_load(&window->glfw, error)) return nullptr;
    if (!glfw.Init()) return fail_to_open(glfw, error);
    glfw.WindowHint(GLFW_CLIENT_API, GLFW_NO_API);
    glfw.WindowHintString(GLFW_X11_CLASS_NAME, "Vitrine");
    glfw.WindowHintString(GLFW_X11_INSTANCE_NAME, "vitrine");
    window->handle = glfw.CreateWindow(int(size.width), int(size.height), "Vitrine", nullptr, nullptr);
    if (!window->handle) return fail_to_open(glfw, error);

    glfw.GetCursorPos(window->handle, &window->pointer_x, &window->pointer_y);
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
    arena_release(&window->dropped_paths);
    *window = {};
}

WindowEvents window_poll(Window* window, f64 seconds) {
    arena_reset(&window->dropped_paths);
    if (seconds == UNTIL_EVENT)
        window->glfw.WaitEvents();
    else if (seconds > 0)
        window->glfw.WaitEventsTimeout(seconds);
    else
        window->glfw.PollEvents();
    window->events.quit |= window->glfw.WindowShouldClose(window->handle) != 0;
    return std::exchange(window->events, {});
}

Size window_size(Window* window) {
    int width, height;
    window->glfw.GetFramebufferSize(window->handle, &width, &height);
    if (width <= 0 || height <= 0 || window->glfw.GetWindowAttrib(window->handle, GLFW_ICONIFIED)) return {};
    return {u32(width), u32(height)};
}

void window_set_title(Window* window, const char* title) { window->glfw.SetWindowTitle(window->handle, title); }

u64 window_make_surface(VkInstance_T* instance, void* user) {
    const Window* window = static_cast<Window*>(user);
    u64 surface = 0;
    return window->glfw.CreateWindowSurface(instance, window->handle, nullptr, &surface) == 0 ? surface : 0;
}

} // namespace vt
