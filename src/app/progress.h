// A bar on standard error with the rate and the time left. It shows nothing unless that is a terminal.
#pragma once

#include "base/base.h"

namespace vt {

struct Progress {
    bool is_enabled, is_showing;
    u64 start_ns, shown_ns;
    usize inputs;
    usize finished; // inputs, however they ended
    f64 worked;     // inputs' worth of work that was done
    f64 spared;     // and that turned out not to be needed
    u64 pictures;
};

Progress progress_start(usize inputs, bool is_wanted);
// Draws at most ten times a second.
void progress_show(Progress* progress);
// Before any other message.
void progress_hide(Progress* progress);
// Leaves a line that sums up.
void progress_finish(Progress* progress, usize failed);

} // namespace vt
