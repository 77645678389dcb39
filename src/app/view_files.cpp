// The list of files that the viewer steps through.
#include "app/viewer.h"

namespace vt {

bool is_model_path(Str path) {
    return str_equal_ignore_case(path_extension(path), ".glb") || str_equal_ignore_case(path_extension(path), ".gltf");
}

bool is_environment_path(Str path) { return str_equal_ignore_case(path_extension(path), ".hdr"); }

// The models beside a file, in order of name. The file itself is always among them; this returns its place.
static usize add_neighbours(Arena* arena, Input file, Array<Input>* list) {
    Scratch scratch(arena);
    const Str name = path_basename(file.path), prefix = str_sub(file.path, 0, usize(name.data - file.path));
    const char* folder = str_copy(scratch, path_dirname(file.path)).data;
    Slice<FolderEntry> entries = {};
    if (!folder || !folder_list(scratch, folder, &entries, nullptr) || !array_reserve(list, entries.count + 1))
        return 0;
    usize place = 0;
    for (const FolderEntry& entry : entries) {
        if (entry.kind == FileKind::Folder || entry.name == name || entry.name[0] == '.' || !is_model_path(entry.name))
            continue;
        const char* path = path_join(arena, prefix, entry.name).data;
        if (!path) continue;
        list->data[list->count++] = {path};
        if (str_compare(entry.name, name) < 0) swap((*list)[place++], (*list)[list->count - 1]);
    }
    return place;
}

// Takes the search's list, if it has found anything, and frees the rest.
static bool take_found(Viewer* viewer, Search* search) {
    OpenFiles* files = &viewer->files;
    const bool has_found = search->list.count > 0;
    viewer->status = max(viewer->status, search->status);
    if (has_found) {
        files->are_neighbours = search->paths.count == 1 && file_kind(search->paths[0]) != FileKind::Folder;
        files->current = files->are_neighbours ? add_neighbours(&search->arena, search->list[0], &search->list) : 0;
        swap(files->list, search->list);
        swap(files->arena, search->arena);
    }
    array_free(&search->list);
    arena_release(&search->arena);
    return has_found;
}

static void run_search(Search* search) {
    search->status = inputs_collect(&search->arena, search->paths, &search->list, &search->is_cancelled);
    search->is_done = true;
}

bool files_collect(Viewer* viewer, Slice<const char* const> paths) {
    Search search = {.paths = paths};
    run_search(&search);
    return take_found(viewer, &search);
}

void files_stop_search(Viewer* viewer) {
    Search* search = &viewer->files.search;
    search->is_cancelled = true;
    thread_join(&search->thread);
    array_free(&search->list);
    arena_release(&search->arena);
    search->paths = {};
    search->is_cancelled = search->is_done = false;
}

// A folder may hold a whole disk, so it is gone through on a thread.
static void start_search(Viewer* viewer, Slice<const char* const> paths) {
    files_stop_search(viewer);
    Search* search = &viewer->files.search;
    const char** copies = arena_push<const char*>(&search->arena, paths.count);
    for (usize i = 0; copies && i < paths.count; i++) {
        copies[i] = str_copy(&search->arena, paths[i]).data;
        if (!copies[i]) return;
    }
    search->paths = {copies, copies ? paths.count : 0};
    if (copies && file_kind(paths[0]) == FileKind::Folder) show_toast(viewer, "Looking for models…");
    if (copies && !thread_start(&search->thread, "search", run_search, search, nullptr)) run_search(search);
}

void files_follow_search(Viewer* viewer) {
    Search* search = &viewer->files.search;
    if (!search->is_done) return;
    thread_join(&search->thread);
    Error error;
    fail(&error, ErrorCode::Io, "%s: there is no .gltf or .glb file in this folder", search->paths[0]);
    if (take_found(viewer, search))
        files_load(viewer);
    else
        show_problem(viewer, SUBJECT_MODEL, error, "Nothing to open");
    files_stop_search(viewer);
}

void files_open(Viewer* viewer, Slice<const char* const> paths) {
    Scratch scratch;
    Slice<const char*> models = {arena_push<const char*>(scratch, paths.count), 0};
    for (const char* path : paths) {
        if (is_environment_path(path))
            environment_load(viewer, path);
        else if (models.data)
            models.data[models.count++] = path;
    }
    viewer->browser.is_open = false;
    if (models.count) start_search(viewer, models);
}

void files_step(Viewer* viewer, i32 step) {
    OpenFiles* files = &viewer->files;
    if (files->are_neighbours) files_collect(viewer, {&files->list[files->current].path, 1});
    if (files->list.count < 2) return;
    files->current = usize(i64(files->current + files->list.count) + step) % files->list.count;
    files_load(viewer);
}

} // namespace vt
