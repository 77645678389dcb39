// Work comes in two forms. A job goes through a queue. A parallel loop does not: its caller posts it on a board, free
// threads take a seat at it, and the caller takes it down again. So no thread waits for a helper that has not begun.
//
// Going to sleep is "announce it, then look for work", and adding work is "publish it, then look for sleepers". The
// atomics involved are sequentially consistent, so that one side always sees the other.
#include "jobs/pool.h"

#include "base/simd.h"
#include "jobs/queue.h"

#include <stdio.h>

namespace vt {

constexpr u32 PRIORITY_COUNT = 3;
constexpr u32 SHARED_QUEUE_CAPACITY = 1024;
constexpr u32 PRIVATE_QUEUE_CAPACITY = 64;
constexpr u32 BOARD_SIZE = 64;
constexpr u32 SPINS_BEFORE_SLEEP = 256; // some microseconds: about what it costs to be woken

// The two halves of Loop::seats.
constexpr u32 SEAT_FREE = 1, FREE_SEATS = 0xffff, SEAT_TAKEN = 0x10000;

// The plain fields may be read only from a seat, and are written only while there is none.
struct alignas(CACHE_LINE) Loop {
    std::atomic<u32> seats;
    LoopBody body;
    usize count;
    usize grain;
    usize chunk_count;
    const TraceSpan* span; // the caller's, or null
    alignas(CACHE_LINE) std::atomic<usize> next_chunk;
};

// All the work of one priority.
struct Lane {
    JobQueue queue;
    alignas(CACHE_LINE) std::atomic<u64> posted; // a bit for each place on the board that is in use
    Loop board[BOARD_SIZE];
};

struct Worker {
    JobQueue private_queue;
    alignas(CACHE_LINE) std::atomic<u32> asleep; // whoever clears it takes the worker off Pool::sleepers
    Pool* pool;
    Thread thread;
};

struct Pool {
    Arena arena; // holds the pool itself
    Slice<Worker> workers;
    Trace* trace;
    std::atomic<bool> stopping;
    Lane lanes[PRIORITY_COUNT];
    alignas(CACHE_LINE) std::atomic<i32> sleepers;
    Signal waiters;                            // the threads asleep in pool_wait or at the end of a loop
    alignas(CACHE_LINE) JobCounter unfinished; // one for each counter that is not done, and each job without one
};

// What a thread is willing to take on.
struct Appetite {
    Priority lowest;
    bool jobs;               // besides loops
    JobQueue* private_queue; // or null
};

static thread_local Worker* this_worker;

static Worker* current_worker(const Pool* pool) {
    return this_worker && this_worker->pool == pool ? this_worker : nullptr;
}
static Lane* lane_of(Pool* pool, Priority priority) { return &pool->lanes[u32(priority)]; }

// Finding work

static bool lane_has_seat(const Lane* lane) {
    for (u64 posted = lane->posted.load(); posted; posted &= posted - 1) {
        if (lane->board[lowest_bit(posted)].seats.load() & FREE_SEATS) return true;
    }
    return false;
}

static bool has_work(const Pool* pool, const Appetite& appetite) {
    for (u32 i = 0; i <= u32(appetite.lowest); i++) {
        if (lane_has_seat(&pool->lanes[i]) || (appetite.jobs && job_queue_has_work(&pool->lanes[i].queue))) return true;
    }
    return appetite.private_queue && job_queue_has_work(appetite.private_queue);
}

static Loop* take_seat(Lane* lane) {
    for (u64 posted = lane->posted.load(); posted; posted &= posted - 1) {
        Loop* loop = &lane->board[lowest_bit(posted)];
        for (u32 seats = loop->seats.load(); seats & FREE_SEATS;) {
            if (loop->seats.compare_exchange_weak(seats, seats - SEAT_FREE + SEAT_TAKEN)) return loop;
        }
    }
    return nullptr;
}

// Sleeping and waking

static bool clear_asleep(Worker* worker) {
    if (!worker->asleep.load() || !worker->asleep.exchange(0)) return false;
    worker->pool->sleepers--;
    return true;
}

static bool wake_worker(Worker* worker) {
    if (!clear_asleep(worker)) return false;
    futex_wake_one(&worker->asleep);
    return true;
}

// The lowest indices go first, so a light load stays on the workers whose caches are warm.
static void wake_workers(Pool* pool, u32 count) {
    for (Worker& worker : pool->workers) {
        if (count == 0 || pool->sleepers.load() <= 0) return;
        if (wake_worker(&worker)) count--;
    }
}

static void announce_work(Pool* pool, u32 workers_wanted) {
    wake_workers(pool, workers_wanted);
    signal_notify(&pool->waiters);
}

// Every thread that starts on some work wakes up to two more if any is left. That spreads the system calls of a wide
// loop over a tree, and makes up for a worker that was woken for one job and took another.
static void pass_on_wakeup(Pool* pool) {
    if (pool->sleepers.load() > 0 && has_work(pool, {Priority::Background, true, nullptr})) wake_workers(pool, 2);
}

template <typename Ready>
static bool spin_until(const Ready& ready) {
    for (u32 spin = 0; spin < SPINS_BEFORE_SLEEP; spin++) {
        if (ready()) return true;
        cpu_relax();
    }
    return false;
}

// Running work

static void run_job(Pool* pool, const Job& job) {
    job.call(job);
    // A counter may be freed the moment it reaches zero, which is why waiters sleep on the pool.
    if (job.counter && job.counter->pending.fetch_sub(1) != 1) return;
    const bool all_done = pool->unfinished.pending.fetch_sub(1) == 1;
    if (job.counter || all_done) signal_notify(&pool->waiters);
}

static bool run_queued_job(Pool* pool, JobQueue* queue) {
    Job job;
    if (!job_queue_pop(queue, &job)) return false;
    pass_on_wakeup(pool);
    run_job(pool, job);
    return true;
}

static void run_chunks(LoopBody body, usize count, usize grain, usize first_chunk, usize end_chunk) {
    for (usize chunk = first_chunk; chunk < end_chunk; chunk++) {
        const usize begin = chunk * grain;
        body.call(body.closure, begin, begin + min(grain, count - begin));
    }
}

// False when no chunk is left.
static bool run_next_chunk(Loop* loop) {
    const usize chunk = loop->next_chunk.fetch_add(1, std::memory_order_relaxed);
    if (chunk >= loop->chunk_count) return false;
    run_chunks(loop->body, loop->count, loop->grain, chunk, chunk + 1);
    return true;
}

// Helps until the loop runs out of chunks, or `called_away()`, in which case the seat is free for another thread.
template <typename CalledAway>
static bool help_with_loop(Pool* pool, Lane* lane, const CalledAway& called_away) {
    Loop* loop = take_seat(lane);
    if (!loop) return false;
    pass_on_wakeup(pool);
    bool more = true;
    {
        const TraceSpan* like = loop->span;
        const TraceSpan span(pool->trace, like ? like->name : "loop", like ? like->detail : nullptr);
        do more = run_next_chunk(loop);
        while (more && !called_away());
    }

    u32 seats = loop->seats.load();
    auto after_leaving = [&] { return more ? seats - SEAT_TAKEN + SEAT_FREE : (seats - SEAT_TAKEN) & ~FREE_SEATS; };
    while (!loop->seats.compare_exchange_weak(seats, after_leaving())) continue;
    if (more)
        announce_work(pool, 1);
    else
        signal_notify(&pool->waiters);
    return true;
}

// Runs the most urgent job or loop that there is. A loop is left early for more urgent work, or once `done()`.
template <typename Done>
static bool run_some_work(Pool* pool, const Appetite& appetite, const Done& done) {
    for (u32 i = 0; i < PRIORITY_COUNT; i++) {
        const bool private_turn = Priority(i) == Priority::Background && appetite.private_queue;
        if (private_turn && run_queued_job(pool, appetite.private_queue)) return true;
        if (i > u32(appetite.lowest)) continue;
        auto called_away = [&] {
            return done() || (i > 0 && has_work(pool, {Priority(i - 1), appetite.jobs, nullptr}));
        };
        if (help_with_loop(pool, &pool->lanes[i], called_away)) return true;
        if (appetite.jobs && run_queued_job(pool, &pool->lanes[i].queue)) return true;
    }
    return false;
}

template <typename Done>
static void help_until(Pool* pool, const Appetite& appetite, const Done& done) {
    auto ready = [&] { return done() || has_work(pool, appetite); };
    while (!done()) {
        if (!run_some_work(pool, appetite, done) && !spin_until(ready)) signal_sleep_unless(&pool->waiters, ready);
    }
}

static void worker_main(Worker* worker) {
    this_worker = worker;
    Pool* pool = worker->pool;
    const Appetite appetite = {Priority::Background, true, &worker->private_queue};
    auto ready = [&] { return pool->stopping.load() || has_work(pool, appetite); };
    while (!pool->stopping.load()) {
        if (run_some_work(pool, appetite, [] { return false; }) || spin_until(ready)) continue;
        pool->sleepers++;
        worker->asleep = 1;
        if (ready()) clear_asleep(worker);
        while (worker->asleep.load()) futex_wait(&worker->asleep, 1);
    }
}

// The pool

static bool allocate_queues(Pool* pool) {
    for (Lane& lane : pool->lanes) {
        if (!job_queue_init(&lane.queue, &pool->arena, SHARED_QUEUE_CAPACITY)) return false;
    }
    for (Worker& worker : pool->workers) {
        worker.pool = pool;
        if (!job_queue_init(&worker.private_queue, &pool->arena, PRIVATE_QUEUE_CAPACITY)) return false;
    }
    return true;
}

static bool start_workers(Pool* pool, u32 threads, Error* error) {
    pool->workers = arena_push_slice<Worker>(&pool->arena, threads);
    if (!pool->workers.data || !allocate_queues(pool)) return fail_memory(error);
    for (u32 i = 0; i < threads; i++) {
        char name[32];
        snprintf(name, sizeof(name), "vt-worker-%u", i);
        if (!thread_start(&pool->workers[i].thread, name, worker_main, &pool->workers[i], error)) return false;
    }
    return true;
}

Pool* pool_create(u32 threads, Error* error, Trace* trace) {
    if (threads > POOL_MAX_THREADS) {
        fail(error, ErrorCode::InvalidArgument, "%u threads are too many: the most is %u", threads, POOL_MAX_THREADS);
        return nullptr;
    }
    Arena arena = {};
    Pool* pool = arena_push<Pool>(&arena);
    if (!pool) {
        fail_memory(error);
        return nullptr;
    }
    pool->arena = arena;
    pool->trace = trace;
    if (start_workers(pool, threads ? threads : min(cpu_count(), POOL_MAX_THREADS), error)) return pool;
    pool_destroy(pool);
    return nullptr;
}

void pool_destroy(Pool* pool) {
    if (!pool) return;
    VT_ASSERT(!current_worker(pool));
    pool_wait(pool, &pool->unfinished, Priority::Normal);
    pool->stopping = true;
    for (Worker& worker : pool->workers) wake_worker(&worker);
    for (Worker& worker : pool->workers) thread_join(&worker.thread);
    for (Worker& worker : pool->workers) job_queue_free(&worker.private_queue);
    for (Lane& lane : pool->lanes) job_queue_free(&lane.queue);
    Arena arena = pool->arena;
    arena_release(&arena);
}

u32 pool_thread_count(const Pool* pool) { return pool ? u32(pool->workers.count) : 1; }

Trace* pool_trace(const Pool* pool) { return pool ? pool->trace : nullptr; }

u32 pool_current_worker(const Pool* pool) {
    const Worker* worker = current_worker(pool);
    return worker ? u32(worker - pool->workers.data) : NONE;
}

static void count_job(Pool* pool, const Job& job) {
    if (!job.counter || job.counter->pending++ == 0) pool->unfinished.pending++;
}

void pool_submit_job(Pool* pool, Priority priority, const Job& job) {
    if (!pool) return job.call(job);
    count_job(pool, job);
    if (job_queue_push(&lane_of(pool, priority)->queue, job))
        announce_work(pool, 1);
    else
        run_job(pool, job); // there is no memory to queue it
}

void pool_submit_private_job(Pool* pool, u32 index, const Job& job) {
    if (!pool) return job.call(job);
    VT_ASSERT(index < pool->workers.count);
    Worker* worker = &pool->workers[index];
    count_job(pool, job);
    while (!job_queue_push(&worker->private_queue, job)) {
        // There is no memory to queue it, and only that worker can make room.
        if (worker != this_worker || !run_queued_job(pool, &worker->private_queue)) thread_yield();
    }
    wake_worker(worker);
    signal_notify(&pool->waiters);
}

void pool_wait(Pool* pool, JobCounter* counter, Priority priority) {
    if (!pool) return;
    Worker* worker = current_worker(pool);
    JobQueue* private_queue = worker && priority == Priority::Background ? &worker->private_queue : nullptr;
    help_until(pool, {min(priority, Priority::Normal), true, private_queue}, [&] { return job_counter_done(counter); });
}

// A place on the board, or NONE if it is full.
static u32 claim_place(Lane* lane) {
    for (u64 posted = lane->posted.load(); ~posted;) {
        const u32 place = lowest_bit(~posted);
        if (lane->posted.compare_exchange_weak(posted, posted | u64(1) << place)) return place;
    }
    return NONE;
}

void pool_run_loop(Pool* pool, Priority priority, usize count, usize grain, LoopBody body, LoopEnd at_end) {
    grain = max<usize>(grain, 1);
    const usize chunk_count = div_ceil(count, grain);
    const u32 participants = u32(min<usize>(pool_thread_count(pool), chunk_count));
    // With the board full, there are loops enough for the other threads already.
    const u32 place = participants > 1 ? claim_place(lane_of(pool, priority)) : NONE;
    if (place == NONE) return run_chunks(body, count, grain, 0, chunk_count);

    Lane* lane = lane_of(pool, priority);
    Loop* loop = &lane->board[place];
    loop->body = body;
    loop->count = count;
    loop->grain = grain;
    loop->chunk_count = chunk_count;
    loop->span = pool->trace ? trace_open_span() : nullptr;
    loop->next_chunk.store(0, std::memory_order_relaxed);
    loop->seats = (participants - 1) * SEAT_FREE;
    announce_work(pool, min(participants - 1, 2u));

    while (run_next_chunk(loop)) continue;
    auto done = [&] {
        u32 seats = loop->seats.load();
        return seats == 0 || (seats < SEAT_TAKEN && loop->seats.compare_exchange_strong(seats, 0));
    };
    // The last chunks may have loops of their own, so help with loops. A job could take much longer than the wait.
    const Priority lowest = current_worker(pool) ? min(priority, Priority::Normal) : Priority::High;
    if (at_end == LoopEnd::Help) help_until(pool, {lowest, false, nullptr}, done);
    while (!spin_until(done)) signal_sleep_unless(&pool->waiters, done);
    lane->posted &= ~(u64(1) << place);
}

} // namespace vt
