// The window and what people do to it. GLFW is opened at run time, so the other commands work without it.
#pragma once

#include "app/options.h"

struct VkInstance_T;

namespace vt {

struct Window;

struct Drag {
    f64 x, y; // in heights of the window
};

// What has happened since the last window_poll.
struct WindowEvents {
    Drag turn;
    Drag pan;
    f64 wheel;
    i32 step; // through the files
    bool toggle_play;
    bool frame;
    bool quit;
    bool exposed;
    Slice<const char*> dropped; // valid until the next window_poll
};

constexpr f64 UNTIL_EVENT = INFINITY;

// One at a time. Null, with ErrorCode::NoDevice, when there is no display or no GLFW.
Window* window_open(Size size, Error* error);
// Null is allowed. Destroy the window's target first.
void window_close(Window* window);

// Waits at most that many seconds for something to happen.
WindowEvents window_poll(Window* window, f64 seconds);
// In pixels; zero while minimised.
Size window_size(Window* window);
void window_set_title(Window* window, const char* title);

// A vt_surface_function whose `user` is the Window.
u64 window_make_surface(VkInstance_T* instance, void* user);

} // namespace vt
