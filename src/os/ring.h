// A byte queue for one producer and one consumer, which may be the same thread. One memfd is mapped twice in a row, so
// any span of up to `capacity` bytes is contiguous, wherever it starts.
#pragma once

#include "os/thread.h"

namespace vt {

// The cursors count all bytes since the start, and never wrap. The byte at a cursor is base[cursor % capacity].
struct Ring {
    u8* base;       // page-aligned; 2 * capacity bytes are mapped
    usize capacity; // a power of two, and whole pages
    std::atomic<bool> closed;
    alignas(CACHE_LINE) std::atomic<u64> committed;
    Signal data_added;
    alignas(CACHE_LINE) std::atomic<u64> released;
    Signal room_made;
};

// The capacity is rounded up.
[[nodiscard]] bool ring_create(Ring* ring, usize capacity, Error* error);
// Neither side may still be using it. A zeroed Ring is allowed.
void ring_destroy(Ring* ring);
// From any thread. Wakes both sides: reserving fails from now on, and reading once what was committed is used up.
void ring_close(Ring* ring);

inline usize ring_used(const Ring* ring) {
    const u64 released = ring->released.load();
    return usize(ring->committed.load() - released);
}
inline usize ring_room(const Ring* ring) { return ring->capacity - ring_used(ring); }
inline usize ring_offset(const Ring* ring, u64 cursor) { return usize(cursor & (ring->capacity - 1)); }

// The producer. Reserving moves nothing: it gives the span at the `committed` cursor, or null if the ring is closed or
// the size is above the capacity. Without room, the first gives null and the second sleeps.
[[nodiscard]] u8* ring_try_reserve(Ring* ring, usize size);
[[nodiscard]] u8* ring_reserve(Ring* ring, usize size);
// Publishes the first `size` bytes of the span, and returns the cursor after them.
u64 ring_commit(Ring* ring, usize size);
// Copies in a message of any size, sleeping whenever the ring is full. False if it is closed first.
[[nodiscard]] bool ring_write(Ring* ring, Bytes message);

// The consumer. Both give all that is committed and not released. The second sleeps until that is at least `size`
// bytes, and gives fewer only if the ring is closed or the size is above the capacity.
Bytes ring_peek(const Ring* ring);
Bytes ring_peek_wait(Ring* ring, usize size);
void ring_release(Ring* ring, usize size);
// Releases all before a cursor that ring_commit returned.
void ring_release_to(Ring* ring, u64 cursor);
// Fills a message of any size, sleeping whenever the ring is empty. False if it is closed and runs dry first.
[[nodiscard]] bool ring_read(Ring* ring, Slice<u8> message);

} // namespace vt
