#include "os/lost_pages.h"

#include "base/pages.h"

#include <atomic>
#include <errno.h>
#include <signal.h>
#include <sys/mman.h>

namespace vt {
namespace {

struct Watch {
    std::atomic<const u8*> start; // null while the place is free
    std::atomic<usize> size;      // set last and cleared first
    std::atomic<bool> has_lost;
};

// A signal handler is given no argument of ours, so this one thing belongs to the process.
struct {
    std::atomic<usize> page_size; // zero until the handler is in place
    Watch watches[1024];
} process;

bool mend(const u8* address) {
    for (Watch& watch : process.watches) {
        const u8* start = watch.start;
        const usize size = watch.size;
        const usize offset = reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(start);
        if (offset >= size || watch.start != start) continue;
        watch.has_lost = true;
        const usize kept = offset - offset % process.page_size;
        return mmap(const_cast<u8*>(start) + kept, size - kept, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
                    0) != MAP_FAILED;
    }
    return false;
}

void on_bus_error(int number, siginfo_t* info, void*) {
    const int cause = errno;
    if (info->si_code != BUS_ADRERR || !mend(static_cast<const u8*>(info->si_addr))) {
        signal(number, SIG_DFL);
        raise(number);
    }
    errno = cause;
}

Watch* watch_of(Bytes mapped) {
    if (!process.page_size || mapped.count == 0) return nullptr;
    for (Watch& watch : process.watches)
        if (watch.start == mapped.data) return &watch;
    return nullptr;
}

} // namespace

void lost_pages_catch() {
    process.page_size = page_size();
    struct sigaction action = {};
    action.sa_sigaction = on_bus_error;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGBUS, &action, nullptr);
}

bool lost_pages_watch(Bytes mapped) {
    if (!process.page_size || mapped.count == 0) return true;
    for (Watch& watch : process.watches) {
        if (const u8* none = nullptr; watch.start || !watch.start.compare_exchange_strong(none, mapped.data)) continue;
        watch.has_lost = false;
        watch.size = align_up(mapped.count, process.page_size.load());
        return true;
    }
    return false;
}

bool lost_pages_found(Bytes mapped) {
    const Watch* watch = watch_of(mapped);
    return watch && watch->has_lost;
}

void lost_pages_unwatch(Bytes mapped) {
    if (Watch* watch = watch_of(mapped)) {
        watch->size = 0;
        watch->start = nullptr;
    }
}

} // namespace vt
