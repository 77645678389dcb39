// The window and what people do to it. GLFW is opened at run time, so the other commands work without it.
#pragma once

#include "app/options.h"

struct VkInstance_T;

namespace vt {

struct Window;

// A key that prints something goes by its character, in lower case.
enum Key : u32 {
    KEY_ESCAPE = 256,
    KEY_ENTER,
    KEY_TAB,
    KEY_BACKSPACE,
    KEY_RIGHT,
    KEY_LEFT,
    KEY_DOWN,
    KEY_UP,
    KEY_PAGE_UP,
    KEY_PAGE_DOWN,
    KEY_HOME,
    KEY_END,
    KEY_F12,
    KEY_SHIFT
};

enum class Button : u32 { Left, Right, Middle };

enum class EventKind : u32 { None, Move, Press, Release, Wheel, KeyDown, KeyUp };

struct WindowEvent {
    EventKind kind;
    bool shift, control;
    bool is_repeat; // of a held key; or the second press of a double click
    f64 x, y;       // of the pointer, in pixels
    Button button;
    f64 notches;
    u32 key;       // as it is labelled
    u32 place;     // the key that an American keyboard has there
    u32 character; // what it types, if anything
};

// What has happened since the last window_poll, valid until the next.
struct WindowEvents {
    Slice<const WindowEvent> input; // in order
    Slice<const char*> dropped;
    bool quit;
    bool exposed;
};

constexpr f64 UNTIL_EVENT = INFINITY;

// One at a time. Null, with ErrorCode::NoDevice, when there is no display or no GLFW. With `follows_scale`, the size
// is multiplied by the screen's scale.
Window* window_open(Size size, bool follows_scale, Error* error);
// Null is allowed. Destroy the window's target first.
void window_close(Window* window);

// Waits at most that many seconds for something to happen.
WindowEvents window_poll(Window* window, f64 seconds);
// Ends that wait, from any thread, while a window is open.
void window_wake();
// In pixels; zero while minimised.
Size window_size(Window* window);
// Pixels to a unit of the interface: $VITRINE_SCALE, else what the desktop says.
f32 window_scale(Window* window);
void window_set_title(Window* window, const char* title);
void window_set_clipboard(Window* window, const char* text);

// A vt_surface_function whose `user` is the Window.
u64 window_make_surface(VkInstance_T* instance, void* user);

} // namespace vt
