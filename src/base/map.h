// A Swiss table (Kulukundis, "Designing a Fast, Efficient, Cache-friendly Hash Table, Step by Step", 2017). Each slot
// has a control byte with seven bits of its hash, and one SIMD comparison searches a group of sixteen. As in Folly's
// F14 and Boost's flat map, a group also records which keys overflowed from it, so that most misses end there even if
// it is full.
//
// `Map<K, V> map = {};` is empty; map_free ends it. A Str key is compared by its text, which the map does not copy.
// Any other key is compared by its bytes, so it must have no padding. An insertion may move every entry.
#pragma once

#include "base/hash.h"
#include "base/simd.h"

#include <stdlib.h>

namespace vt {

constexpr usize MAP_GROUP = 16;
constexpr u8 MAP_EMPTY = 0x80; // the top bit marks a free slot
constexpr u8 MAP_ERASED = 0xfe;

template <typename K, typename V>
struct MapEntry {
    K key;
    V value;
};

template <typename Entry>
struct MapIterator {
    const u8* control;
    const u8* control_end;
    Entry* entry;

    MapIterator& skip_free() {
        for (; control != control_end && *control >= MAP_EMPTY; control++) entry++;
        return *this;
    }
    MapIterator& operator++() {
        control++;
        entry++;
        return skip_free();
    }
    Entry& operator*() const { return *entry; }
    bool operator!=(const MapIterator& other) const { return control != other.control; }
};

// `for (auto& [key, value] : map)` visits the entries in no useful order. Erasing meanwhile is allowed.
template <typename K, typename V>
struct Map {
    using Entry = MapEntry<K, V>;

    Entry* entries;
    u8* control; // after the entries, in their allocation: a byte for each slot, then the overflow bits of each group
    usize count;
    usize capacity; // zero, or a power of two of at least MAP_GROUP
    usize room;     // empty slots that may still be filled before a rebuild

    MapIterator<Entry> begin() const { return MapIterator<Entry>{control, control + capacity, entries}.skip_free(); }
    MapIterator<Entry> end() const { return {control + capacity, control + capacity, entries + capacity}; }
};

template <typename K>
VT_INLINE u64 map_hash(const K& key) {
    if constexpr (std::is_same_v<K, Str>) {
        return hash_untrusted(str_bytes(key));
    } else if constexpr (sizeof(K) <= sizeof(u64)) {
        u64 bits = 0;
        memcpy(&bits, &key, sizeof(K));
        return hash_u64(bits);
    } else {
        return hash_bytes(&key, sizeof(K));
    }
}

template <typename K>
VT_INLINE bool map_keys_equal(const K& a, const K& b) {
    if constexpr (std::is_same_v<K, Str>)
        return a == b;
    else
        return memcmp(&a, &b, sizeof(K)) == 0;
}

constexpr u8 map_tag(u64 hash) { return u8(hash >> 57); }
constexpr usize map_load_limit(usize capacity) { return capacity - capacity / 8; }
constexpr u8 map_overflow_bit(u64 hash) { return u8(1u << (hash & 7)); }
constexpr u8* map_overflow(u8* control, usize capacity, usize slot) { return control + capacity + slot / MAP_GROUP; }

inline void map_reset_control(u8* control, usize capacity) {
    memset(control, MAP_EMPTY, capacity);
    memset(map_overflow(control, capacity, 0), 0, capacity / MAP_GROUP);
}

// Steps of 1, 2, 3... groups reach every group of a table whose size is a power of two.
struct MapProbe {
    usize slot; // the first of the group
    usize step;
    usize mask;
};

constexpr MapProbe map_probe_start(u64 hash, usize capacity) {
    return {hash & (capacity - MAP_GROUP), 0, capacity - MAP_GROUP};
}
constexpr void map_probe_next(MapProbe* probe) {
    probe->step += MAP_GROUP;
    probe->slot = (probe->slot + probe->step) & probe->mask;
}

// Finds the slot for a new key, and marks the full groups on the way.
VT_INLINE usize map_place(u8* control, usize capacity, u64 hash) {
    for (MapProbe probe = map_probe_start(hash, capacity);; map_probe_next(&probe)) {
        if (const u32 vacant = u8x16_mask(u8x16_load(control + probe.slot))) return probe.slot + lowest_bit(vacant);
        *map_overflow(control, capacity, probe.slot) |= map_overflow_bit(hash);
    }
}

template <typename K, typename V>
VT_INLINE MapEntry<K, V>* map_find_entry(const Map<K, V>* map, const K& key, u64 hash) {
    if (VT_UNLIKELY(map->capacity == 0)) return nullptr;
    const u8x16 tag = as_u8x16(i32x4_splat(i32(map_tag(hash) * 0x01010101u))); // cheaper in SSE2 than splatting a byte
    for (MapProbe probe = map_probe_start(hash, map->capacity);; map_probe_next(&probe)) {
        const u8x16 group = u8x16_load(map->control + probe.slot);
        for (u32 matches = u8x16_mask(u8x16_equal(group, tag)); matches; matches &= matches - 1) {
            MapEntry<K, V>* entry = &map->entries[probe.slot + lowest_bit(matches)];
            if (VT_LIKELY(map_keys_equal(entry->key, key))) return entry;
        }
        if (VT_LIKELY(!(*map_overflow(map->control, map->capacity, probe.slot) & map_overflow_bit(hash))))
            return nullptr;
    }
}

template <typename K, typename V>
VT_NOINLINE bool map_rebuild(Map<K, V>* map, usize capacity) {
    using Entry = MapEntry<K, V>;
    static_assert(std::is_trivially_copyable_v<Entry> && alignof(Entry) <= alignof(max_align_t));
    usize size;
    if (!checked_mul(capacity / MAP_GROUP, MAP_GROUP * (sizeof(Entry) + 1) + 1, &size) || size > PTRDIFF_MAX)
        return false;
    Entry* entries = static_cast<Entry*>(malloc(size));
    if (!entries) return false;
    u8* control = reinterpret_cast<u8*>(entries + capacity);
    map_reset_control(control, capacity);
    for (usize first = 0; first < map->capacity; first += MAP_GROUP) {
        for (u32 used = u8x16_mask(u8x16_load(map->control + first)) ^ 0xffff; used; used &= used - 1) {
            const Entry& entry = map->entries[first + lowest_bit(used)];
            const u64 hash = map_hash(entry.key);
            const usize slot = map_place(control, capacity, hash);
            control[slot] = map_tag(hash);
            entries[slot] = entry;
        }
    }
    free(map->entries);
    *map = {entries, control, map->count, capacity, map_load_limit(capacity) - map->count};
    return true;
}

// The key's value, or null.
template <typename K, typename V>
VT_INLINE V* map_find(const Map<K, V>* map, const Exactly<K>& key) {
    MapEntry<K, V>* entry = map_find_entry(map, key, map_hash(key));
    return entry ? &entry->value : nullptr;
}

// The key's value, zeroed if the key is new; null when memory runs out.
template <typename K, typename V>
[[nodiscard]] inline V* map_find_or_insert(Map<K, V>* map, Exactly<K> key, bool* inserted = nullptr) {
    const u64 hash = map_hash(key);
    if (inserted) *inserted = false;
    if (MapEntry<K, V>* entry = map_find_entry(map, key, hash)) return &entry->value;
    if (VT_UNLIKELY(map->room == 0)) {
        // When erased slots are what fills the table, sweeping them out is enough.
        const usize capacity = map->count < map->capacity / 2 ? map->capacity : max(2 * map->capacity, MAP_GROUP);
        if (!map_rebuild(map, capacity)) return nullptr;
    }
    const usize slot = map_place(map->control, map->capacity, hash);
    MapEntry<K, V>* entry = &map->entries[slot];
    map->room -= map->control[slot] == MAP_EMPTY;
    map->count++;
    map->control[slot] = map_tag(hash);
    *entry = {key, V{}};
    if (inserted) *inserted = true;
    return &entry->value;
}

// Adds or overwrites. Returns the stored value, or null when memory runs out.
template <typename K, typename V>
[[nodiscard]] V* map_insert(Map<K, V>* map, Exactly<K> key, Exactly<V> value) {
    V* stored = map_find_or_insert(map, key);
    if (stored) *stored = value;
    return stored;
}

// Whether the key was there.
template <typename K, typename V>
bool map_erase(Map<K, V>* map, const Exactly<K>& key) {
    const MapEntry<K, V>* entry = map_find_entry(map, key, map_hash(key));
    if (!entry) return false;
    const usize slot = usize(entry - map->entries);
    // Only a rebuild clears overflow bits, so a slot in a group that has some still counts towards the next one.
    const bool ends_searches = *map_overflow(map->control, map->capacity, slot) == 0;
    map->room += ends_searches;
    map->count--;
    map->control[slot] = ends_searches ? MAP_EMPTY : MAP_ERASED;
    return true;
}

template <typename K, typename V>
void map_free(Map<K, V>* map) {
    free(map->entries);
    *map = {};
}

} // namespace vt
