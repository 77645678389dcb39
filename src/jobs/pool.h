// The thread pool. Any thread may call any function here, jobs included, except that a job may not destroy its pool.
// A null pool is allowed everywhere, and does the work at once on the caller.
//
// A thread that waits runs other work meanwhile, so it must not hold a lock which that work might take.
#pragma once

#include "base/error.h"
#include "os/trace.h"

#include <atomic>

namespace vt {

struct Pool;

enum class Priority : u32 {
    High,       // the work of a frame
    Normal,     // the pieces of a load
    Background, // whole long tasks, such as a load or a cache write; only a worker with nothing else to do starts one
};

// Counts the unfinished jobs that were submitted with it. Starts zeroed, serves one pool at a time, and may be reused
// or freed once it is done.
struct JobCounter {
    std::atomic<u32> pending;
};

struct Job {
    void (*call)(const Job&); // restores the types of the next two
    void (*function)();
    void* argument;
    JobCounter* counter;
};

struct LoopBody {
    void (*call)(const void* closure, usize begin, usize end);
    const void* closure;
};

// What a loop's caller does while others finish its last chunks. A thread that is not one of the pool's may be the one
// that draws, so it helps only with High loops.
enum class LoopEnd : u32 { Help, Wait };

constexpr u32 POOL_MAX_THREADS = 1024;

// Starts that many workers; 0 means one for each processor. Null on failure.
[[nodiscard]] Pool* pool_create(u32 threads, Error* error = nullptr, Trace* trace = nullptr);
// Runs every job that is queued, and those that they submit, before it returns.
void pool_destroy(Pool* pool);
// 1 for a null pool.
u32 pool_thread_count(const Pool* pool);
// Where work on this pool is recorded, or null. A thread that helps with a loop gets a span like that of its caller.
Trace* pool_trace(const Pool* pool);
// The calling thread's index among this pool's workers, or NONE.
u32 pool_current_worker(const Pool* pool);

// The untyped halves of the templates below.
void pool_submit_job(Pool* pool, Priority priority, const Job& job);
void pool_submit_private_job(Pool* pool, u32 index, const Job& job);
void pool_run_loop(Pool* pool, Priority priority, usize count, usize grain, LoopBody body, LoopEnd at_end);

template <typename T>
Job job_make(void (*function)(T*), T* argument, JobCounter* counter) {
    auto call = [](const Job& job) { reinterpret_cast<void (*)(T*)>(job.function)(static_cast<T*>(job.argument)); };
    return {call, reinterpret_cast<void (*)()>(function), const_cast<std::remove_const_t<T>*>(argument), counter};
}

// Never fails and never drops the job. The counter may be null.
template <typename T>
void pool_submit(Pool* pool, Priority priority, void (*function)(Exactly<T>*), T* argument,
                 JobCounter* counter = nullptr) {
    pool_submit_job(pool, priority, job_make<T>(function, argument, counter));
}

// For one worker alone, which takes its private jobs in order, after High and Normal work and before Background.
template <typename T>
void pool_submit_private(Pool* pool, u32 worker, void (*function)(Exactly<T>*), T* argument,
                         JobCounter* counter = nullptr) {
    pool_submit_private_job(pool, worker, job_make<T>(function, argument, counter));
}

inline bool job_counter_done(const JobCounter* counter) { return counter->pending.load() == 0; }

// Returns when the counter is done. Meanwhile it runs work of the given priority or higher, and sleeps when there is
// none. It never starts a Background job, so a job must not wait for one that has not begun. A worker that waits with
// Priority::Background also runs its private jobs. Jobs run on the waiter's stack, so for work that splits again and
// again, nest parallel_for rather than have thousands of jobs wait.
void pool_wait(Pool* pool, JobCounter* counter, Priority priority);

// Calls body(begin, end) on disjoint ranges that cover [0, count), and returns when all are done. Every range starts at
// a multiple of `grain` and is that long, but for the last, on any number of threads: begin / grain numbers it.
// The caller takes part, joined by up to pool_thread_count - 1 threads that are free; it never waits for a busy one.
// Loops may nest, and allocate nothing. With LoopEnd::Wait the caller runs nothing else, and so may hold a lock.
template <typename Body>
void parallel_for(Pool* pool, Priority priority, usize count, usize grain, const Body& body,
                  LoopEnd at_end = LoopEnd::Help) {
    auto call = [](const void* closure, usize begin, usize end) { (*static_cast<const Body*>(closure))(begin, end); };
    pool_run_loop(pool, priority, count, grain, {call, &body}, at_end);
}

} // namespace vt
