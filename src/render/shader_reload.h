// Recompiles the built-in shaders from a source tree, on a thread that waits for the compiler's processes.
#pragma once

#include "os/thread.h"
#include "render/shaders.h"

namespace vt {

// Starts zeroed, and must stay where it is. While the thread runs, it alone uses `round` and the members after it.
struct ShaderReload {
    Arena kept;                // code and recipes that were ever in use: a background compile may still read old ones
    Slice<ShaderCode> current; // what is drawn with, in the order of built_in_shaders()
    Thread thread;
    Event finished, cancelled;
    Arena request;      // holds the next two
    const char* folder; // not null when a round is wanted
    const char* compiler;

    Arena round;
    const char* round_folder;
    const char* round_compiler;
    Slice<ShaderCode> next;
    bool has_failed;
    Error error;
};

inline bool shader_reload_is_working(const ShaderReload& reload) { return reload.thread.running; }

[[nodiscard]] bool shader_reload_start(ShaderReload* reload, const char* folder, Error* error);
// Reports a failure once. When a round is compiled, apply it before anything else.
[[nodiscard]] bool shader_reload_poll(ShaderReload* reload, bool* is_compiled, Error* error);
// Counts the shaders whose code is new. A failure changes nothing.
[[nodiscard]] bool shader_reload_apply(ShaderReload* reload, Pipelines* pipelines, u32* changed, Error* error);
// Then starts the round that was asked for meanwhile, if any.
[[nodiscard]] bool shader_reload_resume(ShaderReload* reload, Error* error);
// After the pipelines are destroyed.
void shader_reload_destroy(ShaderReload* reload);

} // namespace vt
