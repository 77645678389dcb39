// Loads again what is saved again: the model and its files, the environment, and a source tree's shaders.
#include "app/viewer.h"

namespace vt {

constexpr f64 QUIET_SECONDS = 0.12; // a save may take many writes, to several files

static void watch(Viewer* viewer, Subject subject, Slice<const Str> paths) {
    if (Error error; !watcher_set(&viewer->live.watcher, subject, paths, &error))
        print_line(stderr, "%s; it will not reload (note)", error.message);
}

struct FoundFiles {
    Arena* arena;
    Array<Str> paths;
};

static void add_found(const char* path, void* user) {
    FoundFiles* found = static_cast<FoundFiles*>(user);
    if (const Str copy = str_copy(found->arena, path); copy.data) (void)array_push(&found->paths, copy);
}

static void list_model_files(Viewer* viewer) {
    Arena arena = {};
    FoundFiles found = {&arena};
    const vt_model_desc desc = options_model_desc(*viewer->given, viewer->live.listed.text);
    add_found(desc.path, &found);
    vt_list_model_files(&desc, add_found, &found, nullptr);
    watch(viewer, SUBJECT_MODEL, found.paths);
    array_free(&found.paths);
    arena_release(&arena);
    viewer->live.is_listing = false;
}

static void start_listing(Viewer* viewer) {
    Live* live = &viewer->live;
    if (!*live->waiting.text || live->is_listing) return;
    thread_join(&live->lister);
    if (const Str model = live->waiting.text; model != live->listed.text) watch(viewer, SUBJECT_MODEL, {&model, 1});
    live->listed = std::exchange(live->waiting, {});
    live->is_listing = true;
    if (!thread_start(&live->lister, "lister", list_model_files, viewer, nullptr)) list_model_files(viewer);
}

void live_watch_model(Viewer* viewer, const char* path) {
    if (!viewer->live.watcher.thread.running) return;
    path_set(&viewer->live.waiting, path);
    start_listing(viewer);
}

void live_watch_environment(Viewer* viewer, const char* source) {
    const Str path = source;
    watch(viewer, SUBJECT_ENVIRONMENT, {&path, path == "studio" || path == "white" || path == "none" ? 0u : 1u});
}

// A program that was built in a source tree lies in a folder beside shaders/.
static void watch_shaders(Viewer* viewer) {
    Scratch scratch;
    Str program;
    if (!path_real(scratch, "/proc/self/exe", &program, nullptr)) return;
    const Str folder = path_join(scratch, path_dirname(path_dirname(program)), "shaders");
    const Str folders[] = {folder, path_join(scratch, folder, "shared")};
    const Str landmark = path_join(scratch, folders[1], "frame.h");
    if (!folder.data || !landmark.data || file_kind(landmark.data) != FileKind::Regular) return;
    path_set(&viewer->live.shaders, folder);
    watch(viewer, SUBJECT_SHADERS, slice_of(folders));
}

void live_start(Viewer* viewer) {
    const OpenFiles& files = viewer->files;
    auto wake = [](void* window) { vt_window_wake(static_cast<vt_window*>(window)); };
    if (Error error; !watcher_start(&viewer->live.watcher, wake, viewer->window, &error))
        return print_line(stderr, "vitrine: %s; nothing will reload (note)", error.message);
    if (files.list.count) live_watch_model(viewer, files.list[files.current].path);
    live_watch_environment(viewer, viewer->environment.wanted.text);
    watch_shaders(viewer);
}

void live_stop(Viewer* viewer) {
    thread_join(&viewer->live.lister);
    watcher_stop(&viewer->live.watcher);
}

static void follow_shaders(Viewer* viewer, bool were_saved) {
    Live* live = &viewer->live;
    if (!were_saved && !live->compiles) return;
    vt_builtin_shaders_status status = {sizeof status};
    Error error;
    if ((were_saved && !api_call(&error, vt_builtin_shaders_reload, context_of(viewer), live->shaders.text)) ||
        !api_call(&error, vt_builtin_shaders_poll, context_of(viewer), &status)) {
        report_error(error);
        show_problem(viewer, SUBJECT_SHADERS, error, "The old shaders stay in use");
        vt_builtin_shaders_poll(context_of(viewer), &status, nullptr); // another reload may be waiting
    } else if (!status.is_working) {
        clear_problem(viewer, SUBJECT_SHADERS);
    }
    live->compiles = status.is_working;
    if (!status.changed) return;
    show_toast(viewer, "Reloaded %u shader%s", status.changed, status.changed == 1 ? "" : "s");
    viewer->shown_digest = 0;
    note_change(viewer);
}

f64 live_follow(Viewer* viewer) {
    constexpr f64 SEARCH_SECONDS = 0.05;
    Live* live = &viewer->live;
    const u32 changed = watcher_take(&live->watcher);
    const f64 now = clock_seconds();
    f64 next = UNTIL_EVENT;
    auto is_due = [&](Subject subject) {
        f64* due = &live->due[subject];
        if (changed >> subject & 1) *due = now + QUIET_SECONDS;
        if (*due <= now) return std::exchange(*due, 0) != 0;
        next = min(next, *due);
        return false;
    };
    if (is_due(SUBJECT_MODEL)) files_load(viewer);
    if (is_due(SUBJECT_ENVIRONMENT)) environment_load(viewer, viewer->environment.wanted.text);
    follow_shaders(viewer, is_due(SUBJECT_SHADERS));
    start_listing(viewer);
    return live->compiles || *live->waiting.text ? min(next, now + SEARCH_SECONDS) : next;
}

} // namespace vt
