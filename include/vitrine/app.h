/* Vitrine: an optional application loop, which can also run with no window. The conventions are those of vitrine.h.
 *
 *     vt_app_desc desc = {sizeof desc, init, tick, draw, shutdown, &game};
 *     if (vt_app_run(&desc, &error)) fprintf(stderr, "%s\n", error.message);
 *
 * A frame collects input, calls `tick` once for each whole step of time that has passed, calls `draw`, and presents.
 * Everything happens on the calling thread, which must be the main one when there is a window.
 */
#ifndef VITRINE_APP_H
#define VITRINE_APP_H

#include <vitrine/vitrine.h>
#include <vitrine/window.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The loop ---------------------------------------------------------------------------------------------------- */

/* Valid while vt_app_run runs. */
typedef struct vt_app vt_app;

/* What a callback is told. The loop owns the context, the target and the window. */
typedef struct vt_app_state {
    uint32_t struct_size;
    vt_context* context;
    vt_target target;  /* draw in it. It follows the window's size */
    vt_window* window; /* NULL in a headless run. Do not poll it */
    uint32_t width;    /* of the target, in pixels */
    uint32_t height;
    float scale; /* as in vt_window_info */
    bool paused;
    uint64_t frames; /* that have been finished */
    uint64_t ticks;  /* likewise */
    double step;     /* the seconds that a tick stands for */
    double blend;    /* from 0 up to 1: draw that far from the state before the last tick to the state after it */
    double delta;    /* the seconds that this frame adds to `time`: clamped, and zero in a pause */
    double time;     /* (ticks + blend) * step. In a tick, `blend` is zero */
} vt_app_state;

/* `error` is never NULL. A result other than VT_OK ends the loop, which returns it with that message. */
typedef vt_result vt_app_function(vt_app* app, const vt_app_state* state, void* user, vt_error* error);

/* Any callback may be NULL. */
typedef struct vt_app_desc {
    uint32_t struct_size;
    vt_app_function* init;
    vt_app_function* tick;
    vt_app_function* draw;     /* not called while the window is minimised; ticks go on */
    vt_app_function* shutdown; /* called whenever `init` was, even if that failed. The first error is the one kept */
    void* user;
    const vt_window_desc* window;
    const vt_context_desc* context; /* the loop sets `windows` */
    uint32_t samples;               /* as in vt_target_desc */
    double tick_rate;               /* a second, at most 10,000; default 60 */
    double longest_frame;           /* a longer one counts as this many seconds, at most 3,600; default 0.25 */
    const char* script;             /* makes the run headless, as below; default: $VITRINE_HEADLESS */
} vt_app_desc;

/* Returns when the window is closed, the script ends, vt_app_quit is called or something fails. */
VT_API vt_result vt_app_run(const vt_app_desc* desc, vt_error* error);

/* No callback but `shutdown` follows the present one. */
VT_API void vt_app_quit(vt_app* app);

/* Stops or resumes ticks and time. Drawing and input go on. */
VT_API void vt_app_pause(vt_app* app, bool paused);

/* ---- Input -------------------------------------------------------------------------------------------------------
 *
 * Each event is offered to one call: the next `tick`, however many frames away that is. In a pause, and in a program
 * with no `tick`, it is the next `draw`. What that call does not read is forgotten.
 */

/* The offered events in order, then NULL. They are valid until the callback returns. */
VT_API const vt_event* vt_app_next_event(vt_app* app);

/* Whether the key at that place is down, as of the events offered so far. One that went down and up among the last of
 * them counts, so a short tap lasts a tick. */
VT_API bool vt_app_key_held(vt_app* app, uint32_t place);

/* Queues a copy for a later call, as if the user had done it: for replays and tests. It does not resize anything. */
VT_API vt_result vt_app_post_event(vt_app* app, const vt_event* event, vt_error* error);

/* ---- Headless runs -----------------------------------------------------------------------------------------------
 *
 * With a script there is no window, and no need of GLFW or a display. Its commands end at a semicolon or a line's end:
 *
 *     frames N            runs N frames
 *     rate N              from now on a frame lasts exactly 1/N seconds, before the clamp; default 60
 *     size W H            resizes; before the first frame, it sets the size that `init` sees. 0 0 minimises
 *     down KEY, up KEY    a character; space, escape, left, page_up, f1 and so on; or left_button and its like
 *     type TEXT           the characters alone, with no keys
 *     move X Y, wheel N, drop PATH, focus, blur
 *     save PATH           writes the target's picture as a PNG
 *
 *     VITRINE_HEADLESS='size 640 360; down w; frames 90; save walk.png' ./game
 *
 * Before each callback the loop waits for all loads, shader compiles and GPU work that earlier ones began. Asking for
 * the state of a load or a capture waits for it too. So on one device and driver a run repeats exactly.
 */

#ifdef __cplusplus
}
#endif

#endif
