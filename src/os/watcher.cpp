#include "os/watcher.h"

#include "base/sort.h"
#include "os/file.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <unistd.h>

namespace vt {

// Folders are watched, not files: a save by rename leaves a watch on the file with the old one.
constexpr u32 CHANGES = IN_MODIFY | IN_CLOSE_WRITE | IN_CREATE | IN_DELETE | IN_MOVED_FROM | IN_MOVED_TO;
constexpr u32 FOLDER_GONE = IN_DELETE_SELF | IN_MOVE_SELF;

static bool concerns(const inotify_event& event, const WatchedName& watched) {
    if (event.mask & IN_Q_OVERFLOW) return true;
    if (event.wd != watched.folder) return false;
    if (event.mask & FOLDER_GONE) return true;
    return event.len && (*watched.name ? str_equal_ignore_case(event.name, watched.name) : *event.name != '.');
}

static u32 read_changes(Watcher* watcher) {
    alignas(inotify_event) char buffer[16 * KIB];
    const ssize_t size = read(watcher->notices, buffer, sizeof buffer);
    const ScopedLock lock(&watcher->mutex);
    u32 groups = 0;
    for (ssize_t at = 0; at < size;) {
        const auto& event = *reinterpret_cast<const inotify_event*>(buffer + at);
        for (const WatchedName& watched : watcher->names) groups |= u32(concerns(event, watched)) << watched.group;
        at += ssize_t(sizeof event + event.len);
    }
    return groups;
}

static void watch(Watcher* watcher) {
    pollfd sources[] = {{watcher->notices, POLLIN}, {watcher->stop, POLLIN}};
    while ((poll(sources, count_of(sources), -1) >= 0 || errno == EINTR) && !sources[1].revents) {
        const u32 groups = read_changes(watcher);
        if (groups & ~watcher->changed.fetch_or(groups)) watcher->wake(watcher->user);
    }
}

bool watcher_start(Watcher* watcher, void (*wake)(void* user), void* user, Error* error) {
    watcher->wake = wake;
    watcher->user = user;
    watcher->notices = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
    if (watcher->notices < 0) return fail(error, ErrorCode::Io, "cannot watch files: %s", strerror(errno));
    watcher->stop = eventfd(0, EFD_CLOEXEC);
    if (watcher->stop < 0) fail(error, ErrorCode::Io, "cannot watch files: %s", strerror(errno));
    if (watcher->stop >= 0 && thread_start(&watcher->thread, "watcher", watch, watcher, error)) return true;
    close(watcher->notices);
    if (watcher->stop >= 0) close(watcher->stop);
    return false;
}

void watcher_stop(Watcher* watcher) {
    if (!watcher->thread.running) return;
    eventfd_write(watcher->stop, 1);
    thread_join(&watcher->thread);
    close(watcher->notices);
    close(watcher->stop);
    array_free(&watcher->names);
}

static bool add(Watcher* watcher, u32 group, Str path, Array<WatchedName>* names, Error* error) {
    Scratch scratch;
    Str folder = str_copy(scratch, path), name = "";
    while (folder.data && file_kind(folder.data) != FileKind::Folder && folder != ".") {
        name = path_basename(folder);
        folder = str_copy(scratch, path_dirname(folder));
    }
    if (!folder.data) return fail_memory(error);
    WatchedName watched = {inotify_add_watch(watcher->notices, folder.data, CHANGES | FOLDER_GONE | IN_ONLYDIR), group};
    if (watched.folder < 0) return fail(error, ErrorCode::Io, "%s: cannot watch: %s", folder.data, strerror(errno));
    snprintf(watched.name, sizeof watched.name, "%.*s", VT_STR_ARGS(name));
    return array_push(names, watched) || fail_memory(error);
}

static bool by_folder(const WatchedName& a, const WatchedName& b) { return a.folder < b.folder; }

bool watcher_set(Watcher* watcher, u32 group, Slice<const Str> paths, Error* error) {
    if (!watcher->thread.running) return true;
    const ScopedLock lock(&watcher->mutex);
    Array<WatchedName> names = {};
    if (!array_reserve(&names, watcher->names.count)) return fail_memory(error);
    for (const WatchedName& watched : watcher->names)
        if (watched.group != group) names.data[names.count++] = watched;

    bool has_all = true;
    for (const Str path : paths) {
        Scratch scratch;
        has_all &= add(watcher, group, path, &names, error);
        // What a link leads to is saved in a folder of its own.
        const char* terminated = str_copy(scratch, path).data;
        if (Str real; terminated && path_real(scratch, terminated, &real, nullptr) && real != path)
            has_all &= add(watcher, group, real, &names, error);
    }
    sort(names.data, names.count, by_folder); // as the old ones are
    usize kept = 0;
    for (const WatchedName& old : watcher->names) {
        while (kept < names.count && by_folder(names[kept], old)) kept++;
        if (kept == names.count || names[kept].folder != old.folder) inotify_rm_watch(watcher->notices, old.folder);
    }
    array_free(&watcher->names);
    watcher->names = names;
    return has_all;
}

} // namespace vt
