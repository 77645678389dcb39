#include "os/ring.h"

#include "base/pages.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

namespace vt {

constexpr usize LARGEST_RING = 1024 * GIB;

// Both views go into one reservation, so that no other thread's mapping can land between them.
static u8* map_twice(int file, usize size) {
    void* reserved = mmap(nullptr, 2 * size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (reserved == MAP_FAILED) return nullptr;
    u8* base = static_cast<u8*>(reserved);
    auto map_at = [&](u8* view) {
        return mmap(view, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0) != MAP_FAILED;
    };
    if (map_at(base) && map_at(base + size)) return base;
    munmap(base, 2 * size);
    return nullptr;
}

bool ring_create(Ring* ring, usize capacity, Error* error) {
    ring->base = nullptr;
    ring->capacity = 0;
    ring->closed = false;
    ring->committed = 0;
    ring->released = 0;
    if (capacity > LARGEST_RING)
        return fail(error, ErrorCode::InvalidArgument, "a ring of %zu bytes is too large", capacity);
    capacity = next_power_of_two(max(capacity, page_size()));

    const int file = memfd_create("vitrine-ring", MFD_CLOEXEC);
    if (file < 0) return fail(error, ErrorCode::Io, "cannot create a ring's memory: %s", strerror(errno));
    defer { close(file); };
    if (ftruncate(file, off_t(capacity)) == 0) ring->base = map_twice(file, capacity);
    if (!ring->base)
        return fail(error, ErrorCode::OutOfMemory, "cannot map a ring of %zu bytes: %s", capacity, strerror(errno));
    ring->capacity = capacity;
    return true;
}

void ring_destroy(Ring* ring) {
    if (ring->base) munmap(ring->base, 2 * ring->capacity);
    ring->base = nullptr;
    ring->capacity = 0;
}

void ring_close(Ring* ring) {
    ring->closed = true;
    signal_notify(&ring->data_added);
    signal_notify(&ring->room_made);
}

u8* ring_try_reserve(Ring* ring, usize size) {
    if (ring->closed || size > ring_room(ring)) return nullptr;
    return ring->base + ring_offset(ring, ring->committed);
}

u8* ring_reserve(Ring* ring, usize size) {
    if (size > ring->capacity) return nullptr;
    auto ready = [&] { return ring->closed || ring_room(ring) >= size; };
    while (!ready()) signal_sleep_unless(&ring->room_made, ready);
    return ring_try_reserve(ring, size);
}

u64 ring_commit(Ring* ring, usize size) {
    VT_ASSERT(size <= ring_room(ring));
    const u64 cursor = ring->committed += size;
    signal_notify(&ring->data_added);
    return cursor;
}

Bytes ring_peek(const Ring* ring) { return {ring->base + ring_offset(ring, ring->released), ring_used(ring)}; }

Bytes ring_peek_wait(Ring* ring, usize size) {
    auto ready = [&] { return ring->closed || ring_used(ring) >= size || size > ring->capacity; };
    while (!ready()) signal_sleep_unless(&ring->data_added, ready);
    return ring_peek(ring);
}

void ring_release(Ring* ring, usize size) {
    VT_ASSERT(size <= ring_used(ring));
    ring->released += size;
    signal_notify(&ring->room_made);
}

void ring_release_to(Ring* ring, u64 cursor) {
    if (cursor > ring->released) ring_release(ring, usize(cursor - ring->released));
}

// A stream moves in pieces of a quarter of the ring, so that both sides copy at once. Each side takes whatever there
// is: if both held out for some amount, they could wait for each other.
static usize stream_piece(const Ring* ring, usize available, usize wanted) {
    return min(min(available, wanted), ring->capacity / 4);
}

bool ring_write(Ring* ring, Bytes message) {
    while (message.count) {
        u8* span = ring_reserve(ring, 1);
        if (!span) return false;
        const usize size = stream_piece(ring, ring_room(ring), message.count);
        memcpy(span, message.data, size);
        ring_commit(ring, size);
        message = message.from(size);
    }
    return true;
}

bool ring_read(Ring* ring, Slice<u8> message) {
    while (message.count) {
        const Bytes span = ring_peek_wait(ring, 1);
        if (span.count == 0) return false;
        const usize size = stream_piece(ring, span.count, message.count);
        memcpy(message.data, span.data, size);
        ring_release(ring, size);
        message = message.from(size);
    }
    return true;
}

} // namespace vt
