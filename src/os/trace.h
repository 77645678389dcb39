// A record of what threads and GPUs did and when, written in Chrome's trace format, which Perfetto opens. Any thread
// may add to it. A null trace is allowed everywhere but in trace_write, and costs one comparison.
#pragma once

#include "base/error.h"
#include "base/str.h"
#include "os/clock.h"

namespace vt {

struct Trace;

// Spans past this many are only counted, so that a window left open does not fill the memory.
constexpr usize TRACE_MAX_SPANS = 1 << 20;

// Its time starts now. Null when memory runs out.
Trace* trace_create();
void trace_destroy(Trace* trace);

// Times are those of clock_now_ns. The texts are copied, and `detail` may be empty. Spans of one thread must nest.
void trace_add(Trace* trace, Str name, Str detail, u64 start_ns, u64 end_ns);
// On a line of its own, for what is no thread. `track` is any constant that tells it from the others.
void trace_add_on(Trace* trace, u64 track, Str track_name, Str name, u64 start_ns, u64 end_ns);

// Writes all spans so far, through a rename.
[[nodiscard]] bool trace_write(Trace* trace, const char* path, Error* error);

// The calling thread's work until the scope ends. The texts must last as long.
struct TraceSpan {
    Trace* trace;
    const char* name;
    const char* detail;
    const TraceSpan* outer;
    u64 start_ns;

    TraceSpan(Trace* into, const char* what, const char* subject = nullptr) : trace(into), name(what), detail(subject) {
        if (VT_UNLIKELY(trace)) open();
    }
    TraceSpan(const TraceSpan&) = delete;
    TraceSpan& operator=(const TraceSpan&) = delete;
    ~TraceSpan() {
        if (VT_UNLIKELY(trace)) close();
    }

  private:
    void open();
    void close() const;
};

// The innermost span that is open on the calling thread, or null.
const TraceSpan* trace_open_span();

} // namespace vt
