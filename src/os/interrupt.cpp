#include "os/interrupt.h"

#include "os/clock.h"

#include <unistd.h>

namespace vt {

constexpr int SIGNALS[] = {SIGINT, SIGTERM};
// timeout(1) signals both a process and its group, which is one request.
constexpr f64 ECHO_MS = 50;

static void watch(Interrupt* interrupt) {
    u64 first_ns = 0;
    for (int number; sigwait(&interrupt->watched, &number) == 0 && !interrupt->is_closing;) {
        if (interrupt->received == 0) {
            first_ns = clock_now_ns();
            interrupt->received = number;
        } else if (clock_ms_since(first_ns) > ECHO_MS) {
            interrupt_die(number);
        }
    }
}

bool interrupt_watch(Interrupt* interrupt, Error* error) {
    sigemptyset(&interrupt->watched);
    for (const int number : SIGNALS) {
        struct sigaction action;
        if (sigaction(number, nullptr, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&interrupt->watched, number);
    }
    pthread_sigmask(SIG_BLOCK, &interrupt->watched, &interrupt->mask_before);
    if (sigisemptyset(&interrupt->watched) || thread_start(&interrupt->watcher, "signals", watch, interrupt, error))
        return true;
    interrupt_unwatch(interrupt);
    return false;
}

void interrupt_unwatch(Interrupt* interrupt) {
    interrupt->is_closing = true;
    if (interrupt->watcher.running)
        pthread_kill(interrupt->watcher.handle, sigismember(&interrupt->watched, SIGINT) ? SIGINT : SIGTERM);
    thread_join(&interrupt->watcher);
    pthread_sigmask(SIG_SETMASK, &interrupt->mask_before, nullptr);
}

void interrupt_die(int signal_number) {
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, signal_number);
    signal(signal_number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
    raise(signal_number);
    _exit(128 + signal_number); // the first process of a container cannot be ended by its own signal
}

} // namespace vt
