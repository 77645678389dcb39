// Time.
#pragma once

#include "base/base.h"

namespace vt {

constexpr i64 NS_PER_SECOND = 1000000000;

// Monotonic, from an arbitrary start.
u64 clock_now_ns();
// Since 1970, as in a FileStamp.
i64 clock_wall_ns();
void clock_sleep_ns(u64 duration);

inline f64 clock_seconds() { return f64(clock_now_ns()) * 1e-9; }
inline f64 clock_ms_since(u64 start_ns) { return f64(clock_now_ns() - start_ns) * 1e-6; }

} // namespace vt
