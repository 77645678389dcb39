#include "os/clock.h"

#include <errno.h>
#include <time.h>

namespace vt {

static i64 read_clock(clockid_t clock) {
    timespec now;
    clock_gettime(clock, &now);
    return i64(now.tv_sec) * NS_PER_SECOND + now.tv_nsec;
}

u64 clock_now_ns() { return u64(read_clock(CLOCK_MONOTONIC)); }
i64 clock_wall_ns() { return read_clock(CLOCK_REALTIME); }

void clock_sleep_ns(u64 duration) {
    timespec left = {time_t(duration / NS_PER_SECOND), long(duration % NS_PER_SECOND)};
    while (nanosleep(&left, &left) != 0 && errno == EINTR) continue;
}

} // namespace vt
