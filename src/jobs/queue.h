// A queue of jobs for any number of producers and consumers.
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "jobs/pool.h"
#include "os/thread.h"

namespace vt {

// Jobs pass through a ring of cells without a lock (Vyukov, "Bounded MPMC queue", 2010). Only a burst that overfills it
// takes one, to spill into an array. Jobs leave in the order in which any one thread added them.
struct JobQueue {
    struct Cell {
        std::atomic<u64> turn; // counted from the start of the cursor's lap: 0 when free, 1 when it holds a job
        Job job;
    };

    Cell* cells;
    u64 capacity;
    alignas(CACHE_LINE) std::atomic<u64> pushed;
    alignas(CACHE_LINE) std::atomic<u64> popped;
    alignas(CACHE_LINE) std::atomic<usize> spilled; // the last this many of `spill` are waiting
    Mutex spill_mutex;
    Array<Job> spill;
};

// The queue starts zeroed, and the capacity is a power of two above 1.
[[nodiscard]] bool job_queue_init(JobQueue* queue, Arena* arena, u32 capacity);
void job_queue_free(JobQueue* queue);
// Fails only when the ring is full and memory has run out.
[[nodiscard]] bool job_queue_push(JobQueue* queue, const Job& job);
[[nodiscard]] bool job_queue_pop(JobQueue* queue, Job* job);
// Whether a pop is worth trying. It and the push are sequentially consistent, so a thread can go to sleep on it.
bool job_queue_has_work(const JobQueue* queue);

} // namespace vt
