// Sorting by comparison.
#pragma once

#include "base/base.h"

namespace vt {

constexpr usize SORT_INSERTION_LIMIT = 20;

template <typename T, typename Less>
void sort_by_insertion(T* items, usize count, Less& less) {
    for (usize i = 1; i < count; i++) {
        const T item = items[i];
        usize at = i;
        for (; at > 0 && less(item, items[at - 1]); at--) items[at] = items[at - 1];
        items[at] = item;
    }
}

template <typename T, typename Less>
void sort_by_heap(T* items, usize count, Less& less) {
    auto sift_down = [&](usize parent, usize size) {
        for (usize child; (child = 2 * parent + 1) < size; parent = child) {
            if (child + 1 < size && less(items[child], items[child + 1])) child++;
            if (!less(items[parent], items[child])) break;
            swap(items[parent], items[child]);
        }
    };
    for (usize i = count / 2; i-- > 0;) sift_down(i, count);
    for (usize size = count; size-- > 1;) {
        swap(items[0], items[size]);
        sift_down(0, size);
    }
}

// Moves the items that pass the test to the front and counts them. Lomuto's scheme, with no branch to mispredict.
template <typename T, typename Test>
usize partition(T* items, usize count, Test test) {
    usize passed = 0;
    for (usize i = 0; i < count; i++) {
        const T item = items[i];
        items[i] = items[passed];
        items[passed] = item;
        passed += test(item) ? 1 : 0;
    }
    return passed;
}

template <typename T, typename Less>
usize sort_choose_pivot(const T* items, usize count, Less& less) {
    auto median = [&](usize a, usize b, usize c) {
        if (less(items[b], items[a])) swap(a, b);
        if (!less(items[c], items[b])) return b;
        return less(items[c], items[a]) ? a : c;
    };
    const usize step = count / 9;
    if (count < 128) return median(count / 4, count / 2, count - count / 4);
    return median(median(0, step, 2 * step), median(3 * step, 4 * step, 5 * step),
                  median(6 * step, 7 * step, 8 * step));
}

// `floor` is an earlier pivot that no item is less than, or null.
template <typename T, typename Less>
void sort_by_pivots(T* items, usize count, const T* floor, u32 depth_left, Less& less) {
    while (count > SORT_INSERTION_LIMIT) {
        if (depth_left-- == 0) return sort_by_heap(items, count, less);
        swap(items[0], items[sort_choose_pivot(items, count, less)]);
        const T pivot = items[0];
        usize before;
        if (floor && !less(*floor, pivot)) {
            // The pivot is the least value here, so all that equal it are done in one pass.
            before = partition(items + 1, count - 1, [&](const T& item) { return !less(pivot, item); });
        } else {
            before = partition(items + 1, count - 1, [&](const T& item) { return less(item, pivot); });
            swap(items[0], items[before]);
            sort_by_pivots(items, before, floor, depth_left, less);
        }
        floor = items + before;
        items += before + 1;
        count -= before + 1;
    }
    sort_by_insertion(items, count, less);
}

// Not stable, and O(n log n) at worst: Musser's introsort, with equal keys handled as in Peters, "Pattern-defeating
// Quicksort" (2021). It stays in bounds even when `less` is no true order, as with NaN.
template <typename T, typename Less>
void sort(T* items, usize count, Less less) {
    if (count > 1) sort_by_pivots<T>(items, count, nullptr, 2 * floor_log2(count), less);
}

template <typename T>
void sort(T* items, usize count) {
    sort(items, count, [](const T& a, const T& b) { return a < b; });
}

} // namespace vt
