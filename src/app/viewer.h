// The viewer's state, and what its parts (view_*.cpp) ask of one another. command_view.cpp has the loop.
#pragma once

#include "app/pace.h"
#include "app/ui_widgets.h"
#include "app/view_document.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/watcher.h"

namespace vt {

constexpr f64 POLL_SECONDS = 0.005; // while the library works in the background
constexpr f64 SETTLE_SECONDS = 0.3; // a shorter pause is a part of the movement

struct StoredPath {
    char text[4096];
};

inline void path_set(StoredPath* path, Str text) {
    const usize count = min(text.count, sizeof path->text - 1);
    if (count) memmove(path->text, text.data, count);
    path->text[count] = 0;
}

// Each has its own message in the window, and the first three their own watched files.
enum Subject : u32 { SUBJECT_MODEL, SUBJECT_ENVIRONMENT, SUBJECT_SHADERS, SUBJECT_OTHER, SUBJECT_COUNT };

struct Problem {
    char title[160]; // empty when there is none
    Error error;
};

// The models that some paths stand for. While `paths` has any and it is not done, the rest belongs to the thread.
struct Search {
    Thread thread;
    std::atomic<bool> is_cancelled, is_done;
    Slice<const char* const> paths;
    Arena arena;
    Array<Input> list;
    Status status;
};

struct OpenFiles {
    Search search;
    Arena arena;
    Array<Input> list;
    usize current;
    bool are_neighbours; // the list is the folder of one file, and is read again at each step
    StoredPath shown;    // the document's
    vt_model loading;    // the document stays until this one has loaded
    bool is_reload, has_failed;
    f64 started_at;
    f32 progress;
    f64 progress_at;
};

struct Lighting {
    StoredPath source, wanted; // that in use, and the last that was asked for
    vt_environment loading;
    bool puts_out_sun; // as --env does
};

struct Live {
    Watcher watcher;
    f64 due[SUBJECT_COUNT]; // when to load again; 0 for never
    Thread lister;          // finds the files that `listed` uses
    StoredPath listed;
    std::atomic<bool> is_listing;
    StoredPath waiting; // to be listed next, if not empty
    StoredPath shaders; // empty outside a source tree
    bool compiles;
};

struct Steering {
    vt_camera camera;
    Orbit orbit;
    bool is_steered; // until then the camera is the one that the options ask for, or the file's
    bool is_dragging, pans;
    bool flies;
    u32 held_keys; // a bit for each of the fly mode's
    f64 fly_speed, flown_at;
};

struct Guide {
    Point from, to; // as shares of the viewport; equal for a joint
    u32 color;
};

struct SceneView {
    vt_target target;
    vt_texture texture;
    Size full_size;       // the viewport's
    Size size, drawn_for; // of the last one; zero before the first
    Pace pace;
    bool changed;        // since the last one
    bool moved;          // likewise, and more is likely to follow
    bool is_first;       // of a document, and not yet drawn
    f64 still_at;        // when the last movement will count as over
    f64 compiling_since; // 0 while no shader is awaited
    bool refinement_failed;
    bool wants_screenshot;
    u64 serial;
    bool shows_bounds, shows_skeleton;
    Array<Guide> guides;
};

constexpr u32 TIMED_FRAMES = 72;

struct Timings {
    vt_frame_stats frames[TIMED_FRAMES]; // a ring
    u64 count;
    const char* passes[2 * VT_MAX_PASSES];
    u64 serial; // of the last picture in it
};

struct Browser {
    bool is_open;
    StoredPath folder;
    Arena arena;
    Slice<FolderEntry> entries;
    Error error;
    UiText filter;
    u32 current; // among those that pass the filter
    UiScroll scroll;
};

enum Tab : u32 { TAB_NODES, TAB_SCENE, TAB_LOOK, TAB_FILE, TAB_STATS, TAB_COUNT };

struct SidePanel {
    Maybe<bool> is_wanted; // else it shows where there is room
    Tab tab;
    UiScroll scrolls[TAB_COUNT], inspector_scroll;
    UiText filter;
    bool reveals_selection;
    u32 primitive; // of the selection's mesh
    u32 morphing;  // of the tree's list
};

// The last two have no area when they are hidden.
struct WindowLayout {
    Size viewport_size;
    Rect viewport, panel, timeline;
};

struct Viewer {
    const Options* given;
    Options options; // less what picks from a file, for one that the command line did not name
    Session session;
    Status status;
    bool quits;

    vt_window* window;
    vt_target target;
    Size size;
    f32 scale;
    bool is_minimised;
    u64 shown_digest;
    char title[512];

    OpenFiles files;
    Lighting environment;
    Live live;
    Document document;
    bool playing;
    f64 clock; // when the pose was last moved on
    Steering steering;
    SceneView picture;
    Timings timings;

    Ui ui;
    WindowLayout layout;
    SidePanel panel;
    Browser browser;
    bool shows_help;
    UiScroll help_scroll;
    Problem problems[SUBJECT_COUNT];
    char toast[256];
    f64 toast_until;
};

inline vt_context* context_of(const Viewer* viewer) { return viewer->session.context; }
inline bool has_model(const Viewer* viewer) { return viewer->document.model.id != 0; }
inline u32 list_count(const Viewer* viewer, vt_list list) {
    return vt_model_count(context_of(viewer), viewer->document.model, list);
}
inline void note_change(Viewer* viewer) { viewer->picture.changed = true; }
inline void note_movement(Viewer* viewer) { viewer->picture.changed = viewer->picture.moved = true; }

// view_notices.cpp
void show_problem(Viewer* viewer, Subject subject, const Error& error, const char* title, ...) VT_PRINTF(4, 5);
inline void clear_problem(Viewer* viewer, Subject subject) { *viewer->problems[subject].title = 0; }
void show_toast(Viewer* viewer, const char* format, ...) VT_PRINTF(2, 3);
void notices_describe(Viewer* viewer, Rect area);
void welcome_describe(Viewer* viewer, Rect area);

// Calls what changes the picture and takes an Error last. A failure is shown in the window.
template <typename Function, typename... Arguments>
bool attempt(Viewer* viewer, Function function, Arguments... arguments) {
    Error error;
    note_change(viewer);
    if (function(arguments..., &error)) return true;
    show_problem(viewer, SUBJECT_OTHER, error, "That did not work");
    return false;
}

// view_files.cpp
bool is_model_path(Str path);
bool is_environment_path(Str path);
// Makes the list, and says whether there is anything in it. One file brings its neighbours.
bool files_collect(Viewer* viewer, Slice<const char* const> paths);
// Models, folders and .hdr files.
void files_open(Viewer* viewer, Slice<const char* const> paths);
void files_stop_search(Viewer* viewer);
void files_follow_search(Viewer* viewer);
void files_step(Viewer* viewer, i32 step);

// view_loading.cpp
void files_load(Viewer* viewer);
void files_follow(Viewer* viewer);
// Shows another of the file's scenes or variants.
void files_restage(Viewer* viewer, const Stage& choices);
void environment_load(Viewer* viewer, const char* source);
// Fails only for that of the command line.
[[nodiscard]] bool environment_follow(Viewer* viewer, Error* error);

// view_live.cpp
void live_start(Viewer* viewer);
void live_stop(Viewer* viewer);
void live_watch_model(Viewer* viewer, const char* path);
void live_watch_environment(Viewer* viewer, const char* source);
// Returns when it next has work: a time of clock_seconds, or UNTIL_EVENT.
f64 live_follow(Viewer* viewer);

// view_steering.cpp
// Takes the camera from the stage again, unless it has been steered.
void steering_refresh(Viewer* viewer);
// Starts a change by hand. steering_commit ends it.
Orbit* steering_take(Viewer* viewer);
void steering_commit(Viewer* viewer);
void steering_frame(Viewer* viewer, u32 node);
void steering_look_from(Viewer* viewer, Direction direction);
void steering_toggle_orthographic(Viewer* viewer);
void steering_toggle_flight(Viewer* viewer);
// NONE frees the camera where it is.
void steering_use_camera(Viewer* viewer, u32 camera);
void steering_describe(Viewer* viewer);
// True if the event is a key of the fly mode.
bool steering_fly_key(Viewer* viewer, const vt_event& event);
void steering_fly(Viewer* viewer);

// view_actions.cpp
void select_node(Viewer* viewer, u32 node);
void list_nodes(Viewer* viewer);
void hide_selection(Viewer* viewer);
void isolate_selection(Viewer* viewer);
void show_all(Viewer* viewer);
void toggle_play(Viewer* viewer);
void toggle_overlay(Viewer* viewer, vt_overlay overlay);
void toggle_panel(Viewer* viewer);
void set_animation(Viewer* viewer, i32 animation);
void set_present_mode(Viewer* viewer, vt_present_mode mode);
void keys_handle(Viewer* viewer, const vt_event& event);

// view_picture.cpp
bool sun_is_on(const Viewer* viewer);
// When the next one is wanted if nothing else happens.
f64 picture_next_time(const Viewer* viewer);
// Draws the scene if that is due, and then the window if it would look different.
[[nodiscard]] bool picture_update(Viewer* viewer, bool is_exposed, Error* error);

// view_guides.cpp
void guides_build(Viewer* viewer);
void guides_describe(Viewer* viewer, Rect picture);

// view_export.cpp
void export_command(Viewer* viewer);
void export_screenshot(Viewer* viewer);

// view_interface.cpp
void interface_lay_out(Viewer* viewer);
void interface_handle(Viewer* viewer, const vt_event& event);
void interface_paint(Viewer* viewer);
// An entry's name, else the noun and its index.
const char* entry_label(Viewer* viewer, vt_list list, const char* noun, u32 index);
// Entry 0 is the rest pose, and the last, of several clips, is all of them.
u32 clip_entries(const Viewer* viewer);
u32 clip_entry(const Viewer* viewer);
i32 clip_animation(const Viewer* viewer, u32 entry);
const char* clip_label(Viewer* viewer, u32 entry);

// view_browser.cpp, view_help.cpp, view_panel.cpp and the panel's parts
void browser_open(Viewer* viewer);
void browser_describe(Viewer* viewer);
void help_describe(Viewer* viewer);
void panel_describe(Viewer* viewer, Rect area);
void nodes_describe(Viewer* viewer, Rect area);
void inspector_describe(Viewer* viewer, Rect* column);
void scene_tab_describe(Viewer* viewer, Rect* column);
void look_tab_describe(Viewer* viewer, Rect* column);
void stats_tab_describe(Viewer* viewer, Rect* column);
// Waits for the last picture and notes its times.
void timings_note(Viewer* viewer);

} // namespace vt
