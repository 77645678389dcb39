// Traces. A vt_trace is a Trace under its public name.
#include "api/context.h"

using namespace vt;

vt_result vt_trace_create(vt_trace** trace, vt_error* out) {
    return guarded(out, [&](Error* error) {
        if (!require(trace, "there is nowhere to put the trace", error)) return false;
        *trace = reinterpret_cast<vt_trace*>(trace_create());
        return *trace || fail_memory(error);
    });
}

void vt_trace_add(vt_trace* trace, const char* name, double milliseconds) {
    if (!trace) return;
    const u64 now = clock_now_ns();
    const u64 length = milliseconds > 0 ? u64(min(milliseconds * 1e6, f64(now))) : 0;
    trace_add(trace_from_public(trace), name, {}, now - min(length, now), now);
}

vt_result vt_trace_write(vt_trace* trace, const char* path, vt_error* out) {
    return guarded(out, [&](Error* error) {
        return require(trace && path, "writing needs a trace and a path", error) &&
               trace_write(trace_from_public(trace), path, error);
    });
}

void vt_trace_destroy(vt_trace* trace) { trace_destroy(trace_from_public(trace)); }
