// Child processes whose output is kept in memory, so that they never block on a pipe.
#pragma once

#include "base/error.h"
#include "base/str.h"

namespace vt {

// Zeroed, it is no process.
struct Process {
    int id; // 0 once it has ended
    int output, messages;
    bool has_files;
    bool has_failed; // by its status or a signal. A host that ignores SIGCHLD hides that
};

// `arguments` ends with null, and its first is looked for in $PATH. Release the process after a failure too.
[[nodiscard]] bool process_start(Process* process, const char* const* arguments, Error* error);
// Does not wait.
bool process_has_ended(Process* process);
// What it wrote to standard output and standard error, aligned for any number.
[[nodiscard]] bool process_read(const Process& process, Arena* arena, Bytes* output, Bytes* messages, Error* error);
// Kills it if it is still running.
void process_release(Process* process);

} // namespace vt
