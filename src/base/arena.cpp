#include "base/arena.h"

#include "base/pages.h"

#include <stdlib.h>

#if VT_ASAN
#include <sanitizer/asan_interface.h>
#endif

namespace vt {

// The header at the start of a block.
struct ArenaBlock {
    ArenaBlock* previous;
    usize size;
    u8* untouched; // from here, or from the cursor if that is further, the block still holds the kernel's zeros
};

constexpr usize SMALLEST_BLOCK = 16 * KIB;
constexpr usize SMALLEST_MAPPED_BLOCK = 128 * KIB;
constexpr usize LARGEST_GROWTH = 64 * MIB;
constexpr usize MOST_SPARE_BYTES = 32 * MIB;
constexpr usize RED_ZONE = VT_ASAN ? 16 : 0;

static void set_poisoned([[maybe_unused]] u8* begin, [[maybe_unused]] u8* end, [[maybe_unused]] bool poisoned) {
#if VT_ASAN
    (poisoned ? __asan_poison_memory_region : __asan_unpoison_memory_region)(begin, usize(end - begin));
#endif
}

static u8* block_begin(ArenaBlock* block) { return reinterpret_cast<u8*>(block + 1); }
static u8* block_end(ArenaBlock* block) { return reinterpret_cast<u8*>(block) + block->size; }

static void block_free(Arena* arena, ArenaBlock* block) {
    arena->reserved -= block->size;
    set_poisoned(block_begin(block), block_end(block), false);
    if (block->size >= SMALLEST_MAPPED_BLOCK)
        pages_free(reinterpret_cast<u8*>(block), block->size);
    else
        free(block);
}

static void free_spares(Arena* arena) {
    while (ArenaBlock* block = arena->spare) {
        arena->spare = block->previous;
        block_free(arena, block);
    }
}

// The smallest spare block that is large enough.
static ArenaBlock* take_spare(Arena* arena, usize needed) {
    ArenaBlock** best = nullptr;
    for (ArenaBlock** link = &arena->spare; *link; link = &(*link)->previous) {
        if ((*link)->size >= needed && (!best || (*link)->size < (*best)->size)) best = link;
    }
    return best ? std::exchange(*best, (*best)->previous) : nullptr;
}

static ArenaBlock* block_create(Arena* arena, usize needed) {
    // Each block is as large as all before it, which keeps the chain short.
    usize size = max(needed, next_power_of_two(clamp(arena->reserved, SMALLEST_BLOCK, LARGEST_GROWTH)));
    size = align_up(size, 4 * KIB);
    if (arena->limit) {
        if (!range_fits(arena->reserved, needed, arena->limit)) free_spares(arena);
        if (!range_fits(arena->reserved, needed, arena->limit)) return nullptr;
        size = min(size, arena->limit - arena->reserved);
    }
    const bool mapped = size >= SMALLEST_MAPPED_BLOCK;
    auto* block = static_cast<ArenaBlock*>(mapped ? pages_allocate(size) : malloc(size));
    if (!block) return nullptr;
    block->size = size;
    block->untouched = mapped ? block_begin(block) : block_end(block);
    set_poisoned(block_begin(block), block_end(block), true);
    arena->reserved += size;
    return block;
}

static void note_touched(Arena* arena) {
    if (arena->block) arena->block->untouched = max(arena->block->untouched, arena->cursor);
}

static void move_to(Arena* arena, ArenaBlock* block, u8* cursor) {
    arena->block = block;
    arena->cursor = cursor;
    arena->end = block ? block_end(block) : nullptr;
}

u8* arena_push_bytes_slow(Arena* arena, usize size, usize alignment) {
    VT_ASSERT(is_power_of_two(alignment));
    if (size > PTRDIFF_MAX / 2 || alignment > PTRDIFF_MAX / 2) return nullptr;
    if (VT_ASAN) alignment = max<usize>(alignment, 8); // the grain of poisoning
    const usize most = size + alignment + RED_ZONE;
    if (most > usize(arena->end - arena->cursor)) {
        ArenaBlock* block = take_spare(arena, sizeof(ArenaBlock) + most);
        if (!block) block = block_create(arena, sizeof(ArenaBlock) + most);
        if (!block) return nullptr;
        note_touched(arena);
        block->previous = arena->block;
        move_to(arena, block, block_begin(block));
    }
    u8* memory = arena->cursor + (-reinterpret_cast<uintptr_t>(arena->cursor) & (alignment - 1));
    arena->cursor = memory + size + RED_ZONE;
    set_poisoned(memory, memory + size, false);
    return memory;
}

u8* arena_push_bytes(Arena* arena, usize size, usize alignment) {
    u8* memory = arena_push_bytes_uninit(arena, size, alignment);
    if (memory && memory < arena->block->untouched)
        memset(memory, 0, min(size, usize(arena->block->untouched - memory)));
    return memory;
}

static void retire_block(Arena* arena, ArenaBlock* block) {
    usize spare_bytes = block->size;
    for (const ArenaBlock* spare = arena->spare; spare; spare = spare->previous) spare_bytes += spare->size;
    if (spare_bytes > MOST_SPARE_BYTES) return block_free(arena, block);
    set_poisoned(block_begin(block), block->untouched, true);
    block->previous = arena->spare;
    arena->spare = block;
}

void arena_rewind(Arena* arena, ArenaMark mark) {
    note_touched(arena);
    for (ArenaBlock* block = arena->block; block != mark.block;) {
        VT_ASSERT(block != nullptr);
        retire_block(arena, std::exchange(block, block->previous));
    }
    move_to(arena, mark.block, mark.cursor);
    if (mark.block) set_poisoned(mark.cursor, mark.block->untouched, true);
}

void arena_reset(Arena* arena) { arena_rewind(arena, {}); }

void arena_release(Arena* arena) {
    arena_reset(arena);
    free_spares(arena);
}

namespace {

// Two are enough while each function has one arena for its results: calls alternate between them.
struct ThreadScratch {
    Arena arenas[2];

    ~ThreadScratch() {
        for (Arena& arena : arenas) arena_release(&arena);
    }
};

} // namespace

Scratch::Scratch(const Arena* conflict) {
    static thread_local ThreadScratch scratch;
    arena = &scratch.arenas[conflict == &scratch.arenas[0] ? 1 : 0];
    mark = arena_mark(arena);
}

} // namespace vt
