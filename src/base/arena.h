// Linear allocation from a chain of blocks, freed all at once. An arena belongs to one thread at a time.
#pragma once

#include "base/base.h"

namespace vt {

struct ArenaBlock;

// `Arena arena = {};` is ready for use. What it hands out never moves.
struct Arena {
    ArenaBlock* block; // the newest; it links to those before it
    ArenaBlock* spare; // rewound blocks, kept for reuse
    u8* cursor;
    u8* end;
    usize reserved; // bytes in all blocks
    usize limit;    // when not zero, a push fails rather than take `reserved` past this
};

struct ArenaMark {
    ArenaBlock* block;
    u8* cursor;
};

// Every push gives null when memory runs out or the size overflows, and never for a size of zero alone.
[[nodiscard]] u8* arena_push_bytes(Arena* arena, usize size, usize alignment);
[[nodiscard]] u8* arena_push_bytes_slow(Arena* arena, usize size, usize alignment);

[[nodiscard]] inline u8* arena_push_bytes_uninit(Arena* arena, usize size, usize alignment) {
    const usize padding = -reinterpret_cast<uintptr_t>(arena->cursor) & (alignment - 1);
    const usize room = usize(arena->end - arena->cursor);
    if (VT_ASAN || VT_UNLIKELY(padding >= room || size > room - padding))
        return arena_push_bytes_slow(arena, size, alignment);
    u8* memory = arena->cursor + padding;
    arena->cursor = memory + size;
    return memory;
}

// Zeroed, which is free for pages that are fresh from the kernel. Default member initialisers are not run.
template <typename T>
[[nodiscard]] T* arena_push(Arena* arena, usize count = 1) {
    usize size;
    if (!checked_mul(count, sizeof(T), &size)) return nullptr;
    return reinterpret_cast<T*>(arena_push_bytes(arena, size, alignof(T)));
}

template <typename T>
[[nodiscard]] T* arena_push_uninit(Arena* arena, usize count = 1) {
    usize size;
    if (!checked_mul(count, sizeof(T), &size)) return nullptr;
    return reinterpret_cast<T*>(arena_push_bytes_uninit(arena, size, alignof(T)));
}

// Zeroed; `data` is null on failure.
template <typename T>
[[nodiscard]] Slice<T> arena_push_slice(Arena* arena, usize count) {
    T* data = arena_push<T>(arena, count);
    return {data, data ? count : 0};
}

template <typename T>
[[nodiscard]] T* arena_copy(Arena* arena, const T* items, usize count) {
    T* copy = arena_push_uninit<T>(arena, count);
    if (copy && count) memcpy(copy, items, count * sizeof(T));
    return copy;
}

inline ArenaMark arena_mark(const Arena* arena) { return {arena->block, arena->cursor}; }
// Frees what was pushed since the mark.
void arena_rewind(Arena* arena, ArenaMark mark);
// Frees everything, and keeps some blocks for the next use.
void arena_reset(Arena* arena);
// Gives all memory back. The arena can be used again.
void arena_release(Arena* arena);

// Temporary memory of this thread until the scope ends:
//
//     Scratch scratch(result_arena);
//     u32* order = arena_push<u32>(scratch, count);
//
// A function that was given an arena for its results names it as the conflict, since it may be the caller's scratch.
struct Scratch {
    Arena* arena;
    ArenaMark mark;

    explicit Scratch(const Arena* conflict = nullptr);
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch() { arena_rewind(arena, mark); }
    operator Arena*() const { return arena; }
};

} // namespace vt
