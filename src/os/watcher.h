// Tells when files are saved, in place or through a rename. Its thread sleeps in the kernel until one is.
#pragma once

#include "base/array.h"
#include "base/str.h"
#include "os/thread.h"

namespace vt {

struct WatchedName {
    int folder; // inotify's number for it
    u32 group;
    char name[256]; // empty for every entry that is not hidden
};

// Starts zeroed, and must stay where it is. Any thread may use it.
struct Watcher {
    Thread thread;
    int notices, stop; // descriptors
    void (*wake)(void* user);
    void* user;
    std::atomic<u32> changed;
    Mutex mutex; // guards the names
    Array<WatchedName> names;
};

// `wake` is called on the watcher's thread after each change.
[[nodiscard]] bool watcher_start(Watcher* watcher, void (*wake)(void* user), void* user, Error* error);
// These do nothing with a watcher that has not started.
void watcher_stop(Watcher* watcher);
// Replaces the paths of a group, which is a number below 32. A folder stands for its entries, and a path that does not
// exist is watched for its coming. On failure, the rest are still watched.
bool watcher_set(Watcher* watcher, u32 group, Slice<const Str> paths, Error* error);
// Bit 1 << group for each that has changed since the last call.
inline u32 watcher_take(Watcher* watcher) { return watcher->changed.exchange(0); }

} // namespace vt
