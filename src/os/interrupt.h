// Turns SIGINT and SIGTERM into a flag, so that a program can stop at a point of its choosing.
#pragma once

#include "os/thread.h"

#include <signal.h>

namespace vt {

// Starts zeroed, and must stay where it is.
struct Interrupt {
    std::atomic<int> received; // the first signal's number. A second one ends the process at once
    std::atomic<bool> is_closing;
    Thread watcher;
    sigset_t watched, mask_before;
};

// Call it before other threads exist. A signal that the process was told to ignore stays ignored.
[[nodiscard]] bool interrupt_watch(Interrupt* interrupt, Error* error);
void interrupt_unwatch(Interrupt* interrupt);

// Ends the process as the signal would have, which tells a shell to leave its loop too.
[[noreturn]] void interrupt_die(int signal_number);

} // namespace vt
