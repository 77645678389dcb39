// The format is that of "Trace Event Format" (Google): complete events, and metadata that names their threads.
#include "os/trace.h"

#include "base/array.h"
#include "os/file.h"
#include "os/thread.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

namespace vt {
namespace {

struct Track {
    u64 key;
    bool is_thread;
    Str name;
};

struct Span {
    u32 track;
    Str name;
    Str detail;
    u64 start_ns;
    u64 end_ns;
};

thread_local const TraceSpan* open_span;

} // namespace

struct Trace {
    u64 origin_ns;
    Mutex mutex;
    Arena texts;
    Array<Track> tracks;
    Array<Span> spans;
    u64 dropped;
};

namespace {

// NONE when memory runs out.
u32 find_track(Trace* trace, Track wanted) {
    for (u32 i = 0; i < trace->tracks.count; i++) {
        if (trace->tracks[i].key == wanted.key && trace->tracks[i].is_thread == wanted.is_thread) return i;
    }
    char thread_name[16] = "";
    if (wanted.is_thread) pthread_getname_np(pthread_self(), thread_name, sizeof thread_name);
    wanted.name = str_copy(&trace->texts, wanted.is_thread ? Str(thread_name) : wanted.name);
    return wanted.name.data && array_push(&trace->tracks, wanted) ? u32(trace->tracks.count - 1) : NONE;
}

bool keep_span(Trace* trace, const Track& track, Span span) {
    if (trace->spans.count == TRACE_MAX_SPANS) return false;
    span.track = find_track(trace, track);
    span.name = str_copy(&trace->texts, span.name);
    span.detail = str_copy(&trace->texts, span.detail);
    span.start_ns = max(span.start_ns, trace->origin_ns);
    span.end_ns = max(span.end_ns, span.start_ns);
    return span.track != NONE && span.name.data && span.detail.data && array_push(&trace->spans, span);
}

void add_span(Trace* trace, const Track& track, const Span& span) {
    const ScopedLock lock(&trace->mutex);
    trace->dropped += !keep_span(trace, track, span);
}

// A file's name may hold any bytes, and the result must be JSON all the same.
void print_string(FILE* out, Str text) {
    fputc('"', out);
    while (text.count) {
        const usize valid = utf8_valid_prefix(text);
        for (const char c : str_sub(text, 0, valid)) {
            if (u8(c) < ' ' || c == '"' || c == '\\')
                fprintf(out, "\\u%04x", c);
            else
                fputc(c, out);
        }
        if (valid < text.count) fputs("\\ufffd", out);
        text = str_sub(text, valid + 1);
    }
    fputc('"', out);
}

// In microseconds. Whole numbers keep a program's locale out of it.
void print_time(FILE* out, const char* key, u64 ns) {
    fprintf(out, ",\"%s\":%" PRIu64 ".%03" PRIu64, key, ns / 1000, ns % 1000);
}

void print_trace(FILE* out, const Trace& trace) {
    fprintf(out, R"({"displayTimeUnit":"ms","otherData":{"droppedSpans":%)" PRIu64 "},\"traceEvents\":[\n",
            trace.dropped);
    fputs(R"({"ph":"M","pid":1,"name":"process_name","args":{"name":"Vitrine"}})", out);
    for (usize i = 0; i < trace.tracks.count; i++) {
        fprintf(out,
                ",\n"
                R"({"ph":"M","pid":1,"tid":%zu,"name":"thread_name","args":{"name":)",
                i + 1);
        print_string(out, trace.tracks[i].name);
        fputs("}}", out);
    }
    // An outer span ends after those inside it, and viewers want it first when they start together.
    for (usize i = trace.spans.count; i-- > 0;) {
        const Span& span = trace.spans[i];
        fprintf(out,
                ",\n"
                R"({"ph":"X","pid":1,"tid":%u,"name":)",
                span.track + 1);
        print_string(out, span.name);
        print_time(out, "ts", span.start_ns - trace.origin_ns);
        print_time(out, "dur", span.end_ns - span.start_ns);
        if (span.detail.count) {
            fputs(R"(,"args":{"detail":)", out);
            print_string(out, span.detail);
            fputc('}', out);
        }
        fputc('}', out);
    }
    fputs("\n]}\n", out);
}

} // namespace

Trace* trace_create() {
    auto* trace = static_cast<Trace*>(calloc(1, sizeof(Trace)));
    if (trace) trace->origin_ns = clock_now_ns();
    return trace;
}

void trace_destroy(Trace* trace) {
    if (!trace) return;
    array_free(&trace->spans);
    array_free(&trace->tracks);
    arena_release(&trace->texts);
    free(trace);
}

void trace_add(Trace* trace, Str name, Str detail, u64 start_ns, u64 end_ns) {
    if (trace) add_span(trace, {u64(gettid()), true}, {NONE, name, detail, start_ns, end_ns});
}

void trace_add_on(Trace* trace, u64 track, Str track_name, Str name, u64 start_ns, u64 end_ns) {
    if (trace) add_span(trace, {track, false, track_name}, {NONE, name, {}, start_ns, end_ns});
}

bool trace_write(Trace* trace, const char* path, Error* error) {
    char* text = nullptr;
    usize size = 0;
    defer { free(text); };
    FILE* out = open_memstream(&text, &size);
    if (!out) return fail_memory(error);
    mutex_lock(&trace->mutex);
    print_trace(out, *trace);
    mutex_unlock(&trace->mutex);
    const bool is_whole = !ferror(out);
    if (fclose(out) != 0 || !is_whole) return fail_memory(error);
    return file_write(path, str_bytes({text, size}), error);
}

void TraceSpan::open() {
    outer = open_span;
    open_span = this;
    start_ns = clock_now_ns();
}

void TraceSpan::close() const {
    open_span = outer;
    trace_add(trace, name, detail, start_ns, clock_now_ns());
}

const TraceSpan* trace_open_span() { return open_span; }

} // namespace vt
