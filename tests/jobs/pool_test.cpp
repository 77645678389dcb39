// A fault here shows as a wrong count or as a hang; nothing depends on how fast anything runs.
#include "jobs/pool.h"
#include "jobs/queue.h"
#include "os/clock.h"
#include "os/file.h"

#include <gtest/gtest.h>
#include <thread>
#include <unistd.h>

using namespace vt;

namespace {

template <typename F>
void call(F* function) {
    (*function)();
}
template <typename F>
void submit(Pool* pool, Priority priority, F* function, JobCounter* counter = nullptr) {
    pool_submit(pool, priority, call<F>, function, counter);
}
void increment(std::atomic<u32>* count) { ++*count; }
void increment_plain(u32* count) { ++*count; }

template <typename Condition>
void await(Condition condition) {
    while (!condition()) clock_sleep_ns(50000);
}

// Keeps every worker inside a Background job until it is opened.
struct Blockade {
    Pool* pool;
    std::atomic<u32> arrived = 0;
    Event opened = {};
    JobCounter counter = {};

    explicit Blockade(Pool* to_block) : pool(to_block) {
        for (u32 i = 0; i < pool_thread_count(pool); i++)
            pool_submit(pool, Priority::Background, block, this, &counter);
        await([&] { return arrived == pool_thread_count(pool); });
    }
    ~Blockade() {
        event_set(&opened);
        await([&] { return job_counter_done(&counter); });
    }
    static void block(Blockade* self) {
        self->arrived++;
        event_wait(&self->opened);
    }
};

struct Pools : testing::TestWithParam<u32> {
    const u32 threads = GetParam();
    Pool* pool = pool_create(threads);
    JobCounter counter = {};

    ~Pools() override { pool_destroy(pool); }
};

INSTANTIATE_TEST_SUITE_P(Threads, Pools, testing::Values(1, 2, 5, 64), testing::PrintToStringParamName());

} // namespace

TEST_P(Pools, EveryJobFromManyThreadsRunsOnce) {
    std::vector<std::thread> submitters;
    for (u32 i = 0; i < 4; i++) {
        submitters.emplace_back([&] {
            std::vector<u32> runs(6000);
            JobCounter own = {};
            for (u32 job = 0; job < runs.size(); job++)
                pool_submit(pool, Priority(job % 3), increment_plain, &runs[job], &own);
            pool_wait(pool, &own, Priority::Normal);
            EXPECT_TRUE(runs == std::vector<u32>(runs.size(), 1));
        });
    }
    for (std::thread& submitter : submitters) submitter.join();
}

TEST_P(Pools, FullQueuesDropNothingAndPrivateOnesKeepOrder) {
    struct Step {
        Pool* pool;
        u32 worker, number;
        u32* next;
    };
    auto take_step = [](Step* step) {
        EXPECT_EQ(pool_current_worker(step->pool), step->worker);
        EXPECT_EQ((*step->next)++, step->number);
    };
    std::atomic<u32> count = 0;
    std::vector<u32> next(threads);
    std::vector<Step> steps;
    for (u32 i = 0; i < 400 * threads; i++) steps.push_back({pool, i % threads, i / threads, &next[i % threads]});
    {
        Blockade blockade(pool);
        for (u32 i = 0; i < 10000; i++) pool_submit(pool, Priority::Background, increment, &count, &counter);
        for (u32 i = 0; i < 200 * threads; i++)
            pool_submit_private(pool, steps[i].worker, take_step, &steps[i], &counter);
        EXPECT_EQ(count, 0u);
    }
    for (u32 i = 200 * threads; i < steps.size(); i++)
        pool_submit_private(pool, steps[i].worker, take_step, &steps[i], &counter);
    pool_wait(pool, &counter, Priority::Normal);
    EXPECT_EQ(count, 10000u);
    EXPECT_EQ(next, std::vector<u32>(threads, 400));
    EXPECT_EQ(pool_current_worker(pool), NONE);
}

TEST_P(Pools, AFrameGoesOnWhileAllWorkersAreBusyAndTakesNothingLower) {
    std::atomic<u32> high = 0, normal = 0, background = 0;
    JobCounter loads = {}, tasks = {};
    {
        Blockade blockade(pool);
        pool_submit(pool, Priority::Background, increment, &background, &tasks);
        pool_submit(pool, Priority::Normal, increment, &normal, &loads);
        pool_submit(pool, Priority::High, increment, &high, &counter);
        pool_wait(pool, &counter, Priority::High);
        for (int frame = 0; frame < 3000; frame++)
            parallel_for(pool, Priority::High, 10, 1, [&](usize, usize) { high++; });
        EXPECT_EQ(high, 30001u);

        // With nothing of their own priority to do, these waits have to sleep.
        for (Priority priority : {Priority::High, Priority::Background}) {
            Event started = {};
            auto slow = [&] {
                event_set(&started);
                clock_sleep_ns(2000000);
            };
            submit(pool, Priority::High, &slow, &counter);
            std::thread other([&] { pool_wait(pool, &counter, Priority::High); });
            event_wait(&started);
            pool_wait(pool, &counter, priority);
            other.join();
            EXPECT_TRUE(priority != Priority::High || normal == 0);
        }
        pool_wait(pool, &loads, Priority::Normal);
        EXPECT_EQ(background, 0u);
    }
    pool_wait(pool, &tasks, Priority::Background);
    EXPECT_EQ(background, 1u);
}

TEST_P(Pools, LoopsCoverTheRangeInFixedChunks) {
    for (Pool* with : {pool, static_cast<Pool*>(nullptr)}) {
        for (usize count : {0, 1, 7, 64, 10001}) {
            for (usize grain : {usize(0), usize(1), usize(7), usize(64), ~usize(0)}) {
                std::vector<u32> visits(count);
                parallel_for(with, Priority::High, count, grain, [&](usize begin, usize end) {
                    const usize step = max<usize>(grain, 1);
                    EXPECT_TRUE(begin % step == 0 && end - begin == min(step, count - begin) && begin < end);
                    for (usize i = begin; i < end; i++) visits[i]++;
                });
                ASSERT_TRUE(visits == std::vector<u32>(count, 1));
            }
        }
    }
}

TEST_P(Pools, ALoopGetsEveryThreadAndNoMore) {
    for (int round = 0; round < 6; round++) {
        if (round % 2) clock_sleep_ns(3000000); // so that the workers fall asleep
        std::atomic<u32> entered = 0, inside = 0;
        parallel_for(pool, Priority(round % 3), 3 * threads, 1, [&](usize, usize) {
            EXPECT_LE(++inside, threads);
            entered++;
            await([&] { return entered >= threads; });
            clock_sleep_ns(100000);
            inside--;
        });
    }
}

static u32 count_leaves(Pool* pool, u32 depth, u32 width) {
    if (depth == 0) return 1;
    u32 leaves[8];
    parallel_for(pool, Priority(depth % 2), width, 1,
                 [&](usize i, usize) { leaves[i] = count_leaves(pool, depth - 1, width); });
    u32 sum = 0;
    for (u32 i = 0; i < width; i++) sum += leaves[i];
    return sum;
}

TEST_P(Pools, LoopsNestInLoopsAndJobs) {
    auto load = [&] { EXPECT_EQ(count_leaves(pool, 6, 4), 4096u); };
    for (int i = 0; i < 12; i++) submit(pool, Priority(i % 3), &load, &counter);
    load();
    pool_wait(pool, &counter, Priority::Normal);
}

static u32 descend(Pool* pool, u32 depth) {
    u32 below = 0;
    parallel_for(pool, Priority::High, depth ? 2 : 0, 1, [&](usize i, usize) {
        if (i == 0) below = descend(pool, depth - 1) + 1;
    });
    return below;
}

TEST_P(Pools, LoopsNestDeeperThanTheBoardIsLong) { EXPECT_EQ(descend(pool, 200), 200u); }

struct Fibonacci {
    Pool* pool;
    u32 n, result;
};

static void fibonacci(Fibonacci* job) {
    job->result = job->n;
    if (job->n < 2) return;
    Fibonacci parts[2] = {{job->pool, job->n - 1}, {job->pool, job->n - 2}};
    JobCounter counter = {};
    for (Fibonacci& part : parts) pool_submit(job->pool, Priority::Normal, fibonacci, &part, &counter);
    pool_wait(job->pool, &counter, Priority::Normal);
    job->result = parts[0].result + parts[1].result;
}

TEST_P(Pools, JobsWaitForJobs) {
    for (Pool* with : {pool, static_cast<Pool*>(nullptr)}) {
        Fibonacci root = {with, 14};
        pool_submit(with, Priority::Background, fibonacci, &root, &counter);
        pool_wait(with, &counter, Priority::High);
        EXPECT_EQ(root.result, 377u);
    }
}

TEST_P(Pools, AWorkerCanWaitForItsOwnPrivateJob) {
    u32 count = 0;
    auto task = [&] {
        JobCounter own = {};
        pool_submit_private(pool, pool_current_worker(pool), increment_plain, &count, &own);
        pool_wait(pool, &own, Priority::Background);
    };
    submit(pool, Priority::Background, &task, &counter);
    pool_wait(pool, &counter, Priority::High);
    EXPECT_EQ(count, 1u);
}

TEST_P(Pools, NoWakeUpIsLost) {
    u32 count = 0;
    for (u32 round = 0; round < 1500; round++) {
        // Pauses of every length catch the workers at every step of falling asleep.
        for (const u64 until = clock_now_ns() + round % 100 * 300; clock_now_ns() < until;) continue;
        if (round % 2)
            pool_submit(pool, Priority::Background, increment_plain, &count, &counter);
        else
            pool_submit_private(pool, round / 2 % threads, increment_plain, &count, &counter);
        pool_wait(pool, &counter, Priority::High);
        ASSERT_EQ(count, round + 1);
    }
}

TEST_P(Pools, IdleWorkersSleep) {
    std::vector<pid_t> ids(threads);
    for (u32 i = 0; i < threads; i++)
        pool_submit_private(
            pool, i, [](pid_t* id) { *id = gettid(); }, &ids[i], &counter);
    pool_wait(pool, &counter, Priority::High);
    for (pid_t id : ids) {
        await([&] {
            Scratch scratch;
            return str_find(file_read_status(scratch, str_format(scratch, "/proc/self/task/%d/stat", id).data),
                            ") S ") != NOT_FOUND;
        });
    }
}

struct Relay {
    Pool* pool;
    u32 legs;
};

static void run_leg(Relay* relay) {
    const u32 leg = ++relay->legs;
    if (leg == 300) return;
    if (leg % 2)
        pool_submit_private(relay->pool, leg % pool_thread_count(relay->pool), run_leg, relay);
    else
        pool_submit(relay->pool, Priority(leg % 3), run_leg, relay);
}

TEST_P(Pools, DestroyRunsWhatIsQueuedAndWhatThatSubmits) {
    Relay relay = {pool, 0};
    pool_submit(pool, Priority::Background, run_leg, &relay);
    pool_destroy(std::exchange(pool, nullptr));
    EXPECT_EQ(relay.legs, 300u);
}

TEST(Pool, AWorkerTakesTheMostUrgentFirst) {
    Pool* pool = pool_create(1);
    std::string order;
    auto high = [&] { order += 'h'; };
    auto normal = [&] { order += 'n'; };
    auto deferred = [&] { order += 'p'; };
    auto background = [&] { order += 'b'; };
    JobCounter counter = {};
    {
        Blockade blockade(pool);
        submit(pool, Priority::Background, &background, &counter);
        pool_submit_private(pool, 0, call<decltype(deferred)>, &deferred, &counter);
        submit(pool, Priority::Normal, &normal, &counter);
        submit(pool, Priority::High, &high, &counter);
    }
    await([&] { return job_counter_done(&counter); });
    EXPECT_EQ(order, "hnpb");
    pool_destroy(pool);
}

// Whether a loop's caller, while a worker holds up the loop's end, runs a chunk of a load's loop.
bool caller_is_drawn_into_a_load(bool is_worker, LoopEnd at_end) {
    Pool* pool = pool_create(3);
    std::atomic<bool> is_drawn_in = false;
    auto call_loop = [&] {
        const std::thread::id caller = std::this_thread::get_id();
        Event joined = {};
        auto hold_up = [&](usize, usize) {
            if (std::this_thread::get_id() == caller) return void(event_wait(&joined));
            event_set(&joined);
            parallel_for(pool, Priority::Normal, 200, 1, [&](usize, usize) {
                if (std::this_thread::get_id() == caller) is_drawn_in = true;
                if (!is_drawn_in) clock_sleep_ns(1000000);
            });
        };
        parallel_for(pool, Priority::Normal, 2, 1, hold_up, at_end);
    };
    JobCounter counter = {};
    if (is_worker)
        submit(pool, Priority::Background, &call_loop, &counter);
    else
        call_loop();
    await([&] { return job_counter_done(&counter); });
    pool_destroy(pool);
    return is_drawn_in;
}

TEST(Pool, NeitherTheThreadThatDrawsNorOneThatHoldsALockHelpsWithALoad) {
    EXPECT_FALSE(caller_is_drawn_into_a_load(false, LoopEnd::Help));
    EXPECT_FALSE(caller_is_drawn_into_a_load(true, LoopEnd::Wait));
}

TEST(Pool, CreationAndIdentity) {
    Error error;
    EXPECT_EQ(pool_create(POOL_MAX_THREADS + 1, &error), nullptr);
    EXPECT_EQ(error.code, ErrorCode::InvalidArgument);
    Pool *all = pool_create(0), *other = pool_create(1);
    EXPECT_EQ(pool_thread_count(all), cpu_count());
    auto check = [&] {
        EXPECT_EQ(pool_current_worker(other), 0u);
        EXPECT_EQ(pool_current_worker(all), NONE);
    };
    submit(other, Priority::Background, &check);
    pool_destroy(other);
    pool_destroy(all);
}

TEST(JobQueue, KeepsOrderThroughSpillsAndLaps) {
    Scratch scratch;
    JobQueue queue = {};
    ASSERT_TRUE(job_queue_init(&queue, scratch, 4));
    static char tokens[20000];
    usize pushed = 0, popped = 0;
    for (u32 round = 0; round < 1000; round++) {
        for (u32 i = 0; i < round % 13; i++) ASSERT_TRUE(job_queue_push(&queue, {.argument = &tokens[pushed++]}));
        for (u32 i = 0; i < round % 14; i++) {
            Job job;
            ASSERT_EQ(job_queue_has_work(&queue), popped < pushed);
            ASSERT_EQ(job_queue_pop(&queue, &job), popped < pushed);
            ASSERT_TRUE(popped == pushed || job.argument == &tokens[popped++]);
        }
    }
    EXPECT_LE(queue.spill.capacity, 256u);
    job_queue_free(&queue);
}
