/* Vitrine: a window and its input, for a program with a loop of its own. The conventions are those of vitrine.h.
 *
 *     vt_window_create(NULL, &window, &error);
 *     vt_target_desc desc = {sizeof desc, 1280, 720, 4, vt_window_surface, window};
 *     vt_target_create(context, &desc, &target, &error);         in a context made with `windows`
 *     ...
 *     vt_window_poll(window, 0, &error);
 *     while ((event = vt_window_next_event(window))) ...
 *
 * A process has one window at a time, which its main thread uses. GLFW 3.3 or later is opened at run time. A program
 * that uses GLFW or another toolkit itself gives vt_target_desc its own vt_surface_function instead.
 */
#ifndef VITRINE_WINDOW_H
#define VITRINE_WINDOW_H

#include <vitrine/vitrine.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Events ------------------------------------------------------------------------------------------------------ */

/* A key that prints something goes by its ASCII character, in lower case: 'w', '1', ' '. Twins, such as the two Shifts
 * or a digit and its like on the keypad, count as one key. */
typedef enum vt_key {
    VT_KEY_ESCAPE = 256,
    VT_KEY_ENTER = 257,
    VT_KEY_TAB = 258,
    VT_KEY_BACKSPACE = 259,
    VT_KEY_INSERT = 260,
    VT_KEY_DELETE = 261,
    VT_KEY_RIGHT = 262,
    VT_KEY_LEFT = 263,
    VT_KEY_DOWN = 264,
    VT_KEY_UP = 265,
    VT_KEY_PAGE_UP = 266,
    VT_KEY_PAGE_DOWN = 267,
    VT_KEY_HOME = 268,
    VT_KEY_END = 269,
    VT_KEY_SHIFT = 270,
    VT_KEY_CONTROL = 271,
    VT_KEY_ALT = 272,
    VT_KEY_F1 = 290, /* and so on up to */
    VT_KEY_F12 = 301
} vt_key;

typedef enum vt_button { VT_BUTTON_LEFT = 0, VT_BUTTON_RIGHT = 1, VT_BUTTON_MIDDLE = 2 } vt_button;

/* Pass over kinds that you do not know: more may come. */
typedef enum vt_event_kind {
    VT_EVENT_NONE = 0,
    VT_EVENT_KEY_DOWN = 1,
    VT_EVENT_KEY_UP = 2,
    VT_EVENT_POINTER_MOVE = 3, /* one that has left the window is far outside it, at negative x and y */
    VT_EVENT_BUTTON_DOWN = 4,
    VT_EVENT_BUTTON_UP = 5,
    VT_EVENT_WHEEL = 6,
    VT_EVENT_DROP = 7,   /* one for each file */
    VT_EVENT_RESIZE = 8, /* the size or the scale has changed */
    VT_EVENT_FOCUS = 9,
    VT_EVENT_BLUR = 10,   /* the focus is lost. The release of each key and button that was held follows */
    VT_EVENT_EXPOSE = 11, /* the window must be presented again */
    VT_EVENT_CLOSE = 12   /* the user asks for it; the window stays open */
} vt_event_kind;

typedef struct vt_event {
    uint32_t struct_size;
    vt_event_kind kind;
    bool shift, control, alt; /* as they were at a key or a button */
    bool repeat;              /* of a held key */
    bool double_click;        /* this press is the second of one */
    uint32_t key;             /* a vt_key by its label, for shortcuts. Where that is not ASCII, the same as `place` */
    uint32_t place;           /* the vt_key that an American keyboard has there, for steering */
    uint32_t character;       /* the code point that a press types, or zero. Composed text may come with no key */
    vt_button button;
    double x, y;            /* of the pointer, in pixels from the top left; in every event */
    double notches;         /* of the wheel, away from the user */
    uint32_t width, height; /* the new size, as in vt_window_info */
    const char* path;       /* that was dropped */
} vt_event;

/* ---- The window -------------------------------------------------------------------------------------------------- */

typedef struct vt_window vt_window;

typedef struct vt_window_desc {
    uint32_t struct_size;
    const char* title; /* default: "Vitrine" */
    uint32_t width;    /* default 1280 by 720, times the scale */
    uint32_t height;
    bool in_pixels; /* the size is not multiplied by the scale */
    float scale;    /* from 0.5 to 4; default: the desktop's */
} vt_window_desc;

/* Fails with VT_ERROR_NO_DEVICE when there is no display or no GLFW. */
VT_API vt_result vt_window_create(const vt_window_desc* desc, vt_window** window, vt_error* error);

/* Release its target, or destroy that target's context, first. NULL is allowed. */
VT_API void vt_window_destroy(vt_window* window);

/* The vt_surface_function whose `user` is a vt_window. */
VT_API uint64_t vt_window_surface(struct VkInstance_T* instance, void* window);

/* Forgets the last events and collects new ones, waiting at most `seconds` for the first. That may be INFINITY. */
VT_API vt_result vt_window_poll(vt_window* window, double seconds, vt_error* error);

/* The collected events in order, then NULL. They are valid until the next poll. */
VT_API const vt_event* vt_window_next_event(vt_window* window);

/* Ends the wait of vt_window_poll. Any thread may call it while the window exists. */
VT_API void vt_window_wake(vt_window* window);

typedef struct vt_window_info {
    uint32_t struct_size;
    uint32_t width; /* in pixels; both are zero while the window is minimised */
    uint32_t height;
    float scale; /* pixels to a unit of an interface: give it to vt_canvas_reset */
} vt_window_info;

/* As of the last poll. */
VT_API vt_result vt_window_describe(vt_window* window, vt_window_info* info, vt_error* error);

/* These do nothing for a NULL window. */
VT_API void vt_window_set_title(vt_window* window, const char* title);
VT_API void vt_window_set_clipboard(vt_window* window, const char* text);

#ifdef __cplusplus
}
#endif

#endif
