// Encodes and writes pictures on other threads, a few at a time. Failures are reported as their turn comes round.
#pragma once

#include "app/outputs.h"
#include "jobs/pool.h"

#include <vitrine/vitrine.h>

namespace vt {

constexpr u32 PICTURE_JOBS = 4;

struct PictureJob {
    JobCounter counter;
    PictureFormat format;
    vt_trace* trace;
    const char* path;
    u32 width, height;
    Array<u8> rgba;
    bool failed;
    Error error;
};

struct PictureWriter {
    Pool* pool;
    PictureFormat format;
    vt_trace* trace; // may be null
    PictureJob jobs[PICTURE_JOBS];
    usize submitted;
    Status status;
};

// `writer` starts zeroed, but for its trace.
[[nodiscard]] bool picture_writer_start(PictureWriter* writer, PictureFormat format, u32 threads, Error* error);
// Copies the pixels but not the path. Waits only while every job is busy.
[[nodiscard]] bool picture_writer_add(PictureWriter* writer, const char* path, const vt_pixels& pixels, Error* error);
// Waits for every picture and frees the writer, which need not have started.
Status picture_writer_finish(PictureWriter* writer);

} // namespace vt
