// Handles for the public API: a slot and its generation, so that one which was released is told from its successor.
#pragma once

#include "base/array.h"

namespace vt {

template <typename T>
struct HandleSlot {
    T value;
    u32 generation; // odd while the slot is in use
    u32 next_free;  // plus one
};

// `tag` sets one table's handles apart from another's, and from another context's.
template <typename T>
struct Handles {
    u32 tag;
    u32 first_free; // plus one
    Array<HandleSlot<T>> slots;
};

// Zero when memory runs out.
template <typename T>
u64 handle_add(Handles<T>* handles, Exactly<T> value) {
    if (handles->first_free == 0) {
        if (!array_push(&handles->slots, {})) return 0;
        handles->first_free = u32(handles->slots.count);
    }
    const u32 number = handles->first_free;
    HandleSlot<T>& slot = handles->slots[number - 1];
    handles->first_free = slot.next_free;
    slot = {value, slot.generation + 1, 0};
    return u64(slot.generation ^ handles->tag) << 32 | number;
}

// Null for a stale or made-up handle. Adding a handle may move the value.
template <typename T>
T* handle_find(const Handles<T>& handles, u64 id) {
    const u32 index = u32(id) - 1;
    const u32 generation = u32(id >> 32) ^ handles.tag;
    if (index >= handles.slots.count || generation % 2 == 0 || handles.slots[index].generation != generation)
        return nullptr;
    return &handles.slots[index].value;
}

// The handle must be good.
template <typename T>
void handle_remove(Handles<T>* handles, u64 id) {
    HandleSlot<T>& slot = handles->slots[u32(id) - 1];
    slot = {{}, slot.generation + 1, handles->first_free};
    handles->first_free = u32(id);
}

template <typename T, typename Visit>
void handles_visit(const Handles<T>& handles, Visit visit) {
    for (const HandleSlot<T>& slot : handles.slots) {
        if (slot.generation % 2 == 1) visit(slot.value);
    }
}

} // namespace vt
