#include "base/pages.h"

#include <sys/mman.h>
#include <unistd.h>

namespace vt {

usize page_size() { return usize(sysconf(_SC_PAGESIZE)); }

static u8* map_anonymous(usize size) {
    void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? nullptr : static_cast<u8*>(pages);
}

u8* pages_allocate(usize size) {
    if (size > PTRDIFF_MAX) return nullptr;
    if (size < HUGE_PAGE_SIZE) return map_anonymous(max<usize>(size, 1));

    // Only an aligned range can be a huge page, so map more than is needed and trim both ends.
    size = align_up(size, page_size());
    u8* mapped = map_anonymous(size + HUGE_PAGE_SIZE);
    if (!mapped) return nullptr;
    const usize lead = -reinterpret_cast<uintptr_t>(mapped) & (HUGE_PAGE_SIZE - 1);
    if (lead) munmap(mapped, lead);
    munmap(mapped + lead + size, HUGE_PAGE_SIZE - lead);
    madvise(mapped + lead, size, MADV_HUGEPAGE);
    return mapped + lead;
}

static void advise(u8* memory, usize size, int advice) {
    const usize lead = reinterpret_cast<uintptr_t>(memory) % page_size();
    madvise(memory - lead, lead + size, advice);
}

void pages_prefault(u8* memory, usize size) {
    constexpr int POPULATE_WRITE = 23; // since Linux 5.14, and missing from older headers
    if (size >= 64 * KIB) advise(memory, size, POPULATE_WRITE);
}

void pages_advise_huge(u8* memory, usize size) {
    if (size >= 2 * HUGE_PAGE_SIZE) advise(memory, size, MADV_HUGEPAGE);
}

void pages_free(u8* pages, usize size) {
    if (pages) munmap(pages, max<usize>(size, 1));
}

} // namespace vt
