// One input of a `render`, on its way from a name to its files.
#pragma once

#include "app/shots.h"
#include "jobs/pool.h"

namespace vt {

struct BatchRun;

enum class Step {
    Surveying, // a job finds what is missing, and how much memory the model needs
    Waiting,   // for room
    Loading,
    Compiling,
    Drawing,
    Draining, // its last pictures are being copied and written
    Saving,   // a job writes its cameras
    Done      // it waits only for its turn to be reported
};

// Beside the pass_bit of each pass, in what a shot lacks.
constexpr u8 SHEET_BIT = 1u << count_of(PASSES);

struct TaskTimes {
    f64 load_ms, draw_ms, write_ms, total_ms;
};

// It belongs to the drawing thread, except while a job has it.
struct Task {
    BatchRun* batch;
    usize position; // in the shard
    usize input;
    Arena arena;
    Step step;
    std::atomic<bool> is_with_job;

    Slice<u8> lacking; // for each shot; empty until the number of frames is known
    bool lacks_cameras;
    u64 memory;      // 0 if nothing is lacking, so that it need not be loaded
    bool goes_alone; // it was under way when something failed that may be another's fault

    vt_model model;
    Stage stage;
    Shots shots;
    u32 next_shot;
    u32 pictures_under_way;
    u64 start_ns, asked_ns;

    Slice<const char*> warnings, notes;
    Error error; // ErrorCode::None unless it has failed
    u32 files_written;
    f64 share_done;
    TaskTimes times;
};

inline bool task_has_failed(const Task& task) { return task.error.code != ErrorCode::None; }

} // namespace vt
