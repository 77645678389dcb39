// A growable array on the heap. `Array<T> array = {};` is empty; array_free ends it. A failed call changes nothing.
#pragma once

#include "base/base.h"
#include "base/sort.h"

#include <stdlib.h>

namespace vt {

template <typename T>
struct Array {
    T* data;
    usize count;
    usize capacity;

    T& operator[](usize index) const {
        VT_DEBUG_ASSERT(index < count);
        return data[index];
    }
    T* begin() const { return data; }
    T* end() const { return data + count; }
    operator Slice<T>() const { return {data, count}; }
    operator Slice<const T>() const { return {data, count}; }
};

// The untyped half of array_reserve: the new storage, or null with the old left as it was.
void* array_grow_storage(void* data, usize count, usize* capacity, usize needed, usize item_size, usize alignment);

template <typename T>
[[nodiscard]] bool array_reserve(Array<T>* array, usize capacity) {
    static_assert(std::is_trivially_copyable_v<T>);
    if (VT_LIKELY(capacity <= array->capacity)) return true;
    void* grown = array_grow_storage(array->data, array->count, &array->capacity, capacity, sizeof(T), alignof(T));
    if (!grown) return false;
    array->data = static_cast<T*>(grown);
    return true;
}

template <typename T>
[[nodiscard]] bool array_push(Array<T>* array, const Exactly<T>& item) {
    const T copy = item; // it may lie in the array, which is about to move
    if (!array_reserve(array, array->count + 1)) return false;
    array->data[array->count++] = copy;
    return true;
}

// Adds `count` uninitialised items and returns the first, or null.
template <typename T>
[[nodiscard]] T* array_extend(Array<T>* array, usize count) {
    usize total;
    if (!checked_add(array->count, count, &total) || !array_reserve(array, max<usize>(total, 1))) return nullptr;
    array->count = total;
    return array->data + (total - count);
}

// `items` must lie outside the array.
template <typename T>
[[nodiscard]] bool array_append(Array<T>* array, const Exactly<T>* items, usize count) {
    T* added = array_extend(array, count);
    if (added && count) memcpy(added, items, count * sizeof(T));
    return added != nullptr;
}

// New items are zeroed.
template <typename T>
[[nodiscard]] bool array_resize(Array<T>* array, usize count) {
    if (!array_reserve(array, count)) return false;
    if (count > array->count) memset(static_cast<void*>(array->end()), 0, (count - array->count) * sizeof(T));
    array->count = count;
    return true;
}

template <typename T>
T array_pop(Array<T>* array) {
    VT_ASSERT(array->count > 0);
    return array->data[--array->count];
}

// Keeps the order of the rest.
template <typename T>
void array_remove(Array<T>* array, usize index) {
    VT_ASSERT(index < array->count);
    memmove(array->data + index, array->data + index + 1, (--array->count - index) * sizeof(T));
}

// Fills the gap with the last item.
template <typename T>
void array_remove_swap(Array<T>* array, usize index) {
    VT_ASSERT(index < array->count);
    array->data[index] = array->data[--array->count];
}

template <typename T>
Slice<T> array_slice(const Array<T>* array) {
    return {array->data, array->count};
}
template <typename T>
void array_clear(Array<T>* array) {
    array->count = 0;
}

template <typename T>
void array_free(Array<T>* array) {
    free(array->data);
    *array = {};
}

} // namespace vt
