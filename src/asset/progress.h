// How far a load has got. Any thread may add to it or read it, and it never falls.
#pragma once

#include "base/base.h"

#include <atomic>

namespace vt {

inline constexpr u64 PROGRESS_WHOLE = u64(1) << 40;
inline constexpr u64 PROGRESS_PARSED = PROGRESS_WHOLE / 10;
inline constexpr u64 PROGRESS_COOKED = PROGRESS_WHOLE / 20 * 17;
inline constexpr u64 PROGRESS_UPLOADED = PROGRESS_WHOLE / 20 * 19;

struct Progress {
    std::atomic<u64> done;
};

// These allow null.
inline void progress_add(Progress* progress, u64 amount) {
    if (progress && amount) progress->done.fetch_add(amount, std::memory_order_relaxed);
}

// Only while no other thread adds.
inline void progress_reach(Progress* progress, u64 mark) {
    if (progress) progress->done = max(progress->done.load(), mark);
}

} // namespace vt
