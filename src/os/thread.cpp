#include "os/thread.h"

#include "base/simd.h"
#include "os/cgroup.h"
#include "os/clock.h"

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace vt {

static void* thread_main(void* argument) {
    const Thread* thread = static_cast<const Thread*>(argument);
    thread_set_name(thread->name);
    thread->call(thread);
    return nullptr;
}

bool thread_launch(Thread* thread, const char* name, Error* error) {
    snprintf(thread->name, sizeof(thread->name), "%s", name);
    // A new thread inherits its creator's mask. Faults and the profiler's timer belong to the thread they arise in.
    constexpr int OWN_SIGNALS[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT, SIGPROF};
    sigset_t blocked, previous;
    sigfillset(&blocked);
    for (int number : OWN_SIGNALS) sigdelset(&blocked, number);
    pthread_sigmask(SIG_BLOCK, &blocked, &previous);
    const int result = pthread_create(&thread->handle, nullptr, thread_main, thread);
    pthread_sigmask(SIG_SETMASK, &previous, nullptr);
    thread->running = result == 0;
    return thread->running || fail(error, ErrorCode::OutOfMemory, "cannot start a thread: %s", strerror(result));
}

void thread_join(Thread* thread) {
    if (thread->running) pthread_join(thread->handle, nullptr);
    thread->running = false;
}

void thread_set_name(const char* name) { prctl(PR_SET_NAME, name); }
void thread_yield() { sched_yield(); }

u32 cpu_count() {
    cpu_set_t sets[8]; // one set holds only 1,024 processors
    const bool known = sched_getaffinity(0, sizeof(sets), sets) == 0;
    const long allowed = known ? CPU_COUNT_S(sizeof(sets), sets) : sysconf(_SC_NPROCESSORS_ONLN);
    return u32(clamp(cgroup_limits().cpus, 1, u64(max(allowed, 1L))));
}

void futex_wait(const std::atomic<u32>* word, u32 expected, u64 timeout_ns) {
    const timespec timeout = {time_t(timeout_ns / NS_PER_SECOND), long(timeout_ns % NS_PER_SECOND)};
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, expected, timeout_ns == WAIT_FOREVER ? nullptr : &timeout);
}

void futex_wake_one(const std::atomic<u32>* word) { syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1); }
void futex_wake_all(const std::atomic<u32>* word) { syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX); }

// The three states of Drepper's "Futexes Are Tricky" (2011).
enum : u32 { UNLOCKED, LOCKED, CONTENDED };

bool mutex_try_lock(Mutex* mutex) {
    u32 expected = UNLOCKED;
    return mutex->state.compare_exchange_strong(expected, LOCKED, std::memory_order_acquire);
}

void mutex_lock(Mutex* mutex) {
    for (u32 spin = 0; spin < 32; spin++) {
        if (mutex->state.load(std::memory_order_relaxed) == UNLOCKED && mutex_try_lock(mutex)) return;
        cpu_relax();
    }
    while (mutex->state.exchange(CONTENDED, std::memory_order_acquire) != UNLOCKED)
        futex_wait(&mutex->state, CONTENDED);
}

void mutex_unlock(Mutex* mutex) {
    if (mutex->state.exchange(UNLOCKED, std::memory_order_release) == CONTENDED) futex_wake_one(&mutex->state);
}

enum : u32 { EVENT_SET = 1, EVENT_AWAITED = 2 };

void event_set(Event* event) {
    // The event may be gone by the time of the wake, which uses only its address.
    if (event->state.fetch_or(EVENT_SET) == EVENT_AWAITED) futex_wake_all(&event->state);
}

bool event_is_set(const Event* event) { return event->state.load() & EVENT_SET; }

bool event_wait(Event* event, u64 timeout_ns) {
    const u64 start = clock_now_ns();
    while (!(event->state.fetch_or(EVENT_AWAITED) & EVENT_SET)) {
        const u64 waited = timeout_ns == WAIT_FOREVER ? 0 : clock_now_ns() - start;
        if (waited >= timeout_ns) return false;
        futex_wait(&event->state, EVENT_AWAITED, timeout_ns - waited);
    }
    return true;
}

} // namespace vt
