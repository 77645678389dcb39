// Threads, and ways for them to wait. Every struct here is ready for use when zeroed.
#pragma once

#include "base/error.h"

#include <atomic>
#include <pthread.h>

namespace vt {

// Must stay where it is from thread_start to thread_join.
struct Thread {
    pthread_t handle;
    void (*call)(const Thread*); // restores the types of the next two
    void (*function)();
    void* argument;
    char name[16];
    bool running;
};

[[nodiscard]] bool thread_launch(Thread* thread, const char* name, Error* error);

// The thread blocks asynchronous signals, which are left to the program's own threads. Names are cut to 15 bytes.
template <typename T>
[[nodiscard]] bool thread_start(Thread* thread, const char* name, void (*function)(T*), Exactly<T>* argument,
                                Error* error) {
    thread->call = [](const Thread* self) {
        reinterpret_cast<void (*)(T*)>(self->function)(static_cast<T*>(self->argument));
    };
    thread->function = reinterpret_cast<void (*)()>(function);
    thread->argument = const_cast<std::remove_const_t<T>*>(argument);
    return thread_launch(thread, name, error);
}

// Does nothing for a thread that never started or was already joined.
void thread_join(Thread* thread);
void thread_set_name(const char* name);
void thread_yield();

// The processors this process may use, by its affinity and its control group's quota. At least 1.
u32 cpu_count();

constexpr u64 WAIT_FOREVER = ~u64(0);

// Sleeps while the word holds `expected`. It may return for no reason, so call it in a loop.
void futex_wait(const std::atomic<u32>* word, u32 expected, u64 timeout_ns = WAIT_FOREVER);
void futex_wake_one(const std::atomic<u32>* word);
void futex_wake_all(const std::atomic<u32>* word);

// Not recursive.
struct Mutex {
    std::atomic<u32> state;
};

void mutex_lock(Mutex* mutex);
[[nodiscard]] bool mutex_try_lock(Mutex* mutex);
void mutex_unlock(Mutex* mutex);

struct ScopedLock {
    Mutex* mutex;

    explicit ScopedLock(Mutex* to_lock) : mutex(to_lock) { mutex_lock(mutex); }
    ScopedLock(const ScopedLock&) = delete;
    ScopedLock& operator=(const ScopedLock&) = delete;
    ~ScopedLock() { mutex_unlock(mutex); }
};

// Set once, and then set for good. A waiter may free it as soon as its wait returns.
struct Event {
    std::atomic<u32> state;
};

void event_set(Event* event);
bool event_is_set(const Event* event);
// False if the time ran out first.
bool event_wait(Event* event, u64 timeout_ns = WAIT_FOREVER);

// An event count: it lets threads sleep until a condition on other atomics holds, and costs the thread that changes
// them one load while nobody sleeps. Those atomics must be written and read with sequential consistency.
struct Signal {
    std::atomic<u32> state;
}; // bit 0: someone may be asleep; the rest counts notifications

// Sleeps unless `ready()`. It may return early, so call it in a loop.
template <typename Ready>
void signal_sleep_unless(Signal* signal, Ready ready) {
    const u32 announced = signal->state.fetch_or(1) | 1;
    if (!ready()) futex_wait(&signal->state, announced);
}

inline void signal_notify(Signal* signal) {
    u32 state = signal->state.load();
    if ((state & 1) && signal->state.compare_exchange_strong(state, state + 1)) futex_wake_all(&signal->state);
}

} // namespace vt
