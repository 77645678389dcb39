// A list of events that owns their paths, and is read once from its start.
#pragma once

#include "base/array.h"
#include "base/str.h"

#include <vitrine/window.h>

namespace vt {

// Where the pointer is said to be while it is not over the window.
constexpr f64 POINTER_OUTSIDE = -1e6;

struct EventList {
    Array<vt_event> events;
    Arena paths;
    usize next;
};

[[nodiscard]] inline bool events_add(EventList* list, vt_event event) {
    event.struct_size = sizeof event;
    if (event.path && !(event.path = str_copy(&list->paths, event.path).data)) return false;
    return array_push(&list->events, event);
}

inline const vt_event* events_next(EventList* list) {
    return list->next < list->events.count ? &list->events[list->next++] : nullptr;
}

inline void events_clear(EventList* list) {
    array_clear(&list->events);
    arena_reset(&list->paths);
    list->next = 0;
}

inline void events_free(EventList* list) {
    array_free(&list->events);
    arena_release(&list->paths);
}

} // namespace vt
