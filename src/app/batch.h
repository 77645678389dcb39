// The pipeline of `render`. One thread owns the context, and moves every input along without waiting for any: the
// library's threads load and compile, the GPU draws and copies, and a pool of our own looks ahead and writes files.
#pragma once

#include "app/contact_sheet.h"
#include "app/progress.h"
#include "app/report.h"

namespace vt {

// A shot on its way from the GPU to its files.
struct Delivery {
    Task* task; // null while it is free
    u32 shot;
    u8 lacking;
    vt_capture capture;
    vt_pixels pixels;
    bool is_copied;
    u64 serial;
    std::atomic<bool> is_with_job;
    f64 write_ms;
    Error error;
};

struct BatchRun {
    // The caller's, and then all else starts zeroed.
    BatchPlan* plan;
    Session* session; // open; it is replaced if its device is lost
    Pool* pool;
    const std::atomic<int>* stop;
    Report report;

    Arena arena;
    ContactSheet* sheet;
    Progress progress;
    vt_target target;
    Status status;
    usize failures;
    Error fatal; // ErrorCode::None unless the run cannot go on
    bool is_device_lost;

    // A ring that holds the shard's inputs from `reported` to before `begun`.
    Slice<Task> tasks;
    usize reported, begun;
    Task* current; // the last one drawn

    // Models from the start of their load until their last picture is written.
    u32 models, max_models;
    u64 model_memory, model_budget;
    bool has_lone_model;

    Slice<Delivery> deliveries;
    u64 shots_drawn;

    JobCounter surveys, writes;
    std::atomic<u32> jobs_ended; // the drawing thread sleeps on it
    i64 start_wall_ns;
    std::atomic<u64> cleared_folders[256]; // hashes of the latest
};

// Reports its own errors, and closes the report.
Status batch_run(BatchRun* batch);

// ---- batch_jobs.cpp: what runs on the pool. Each clears `is_with_job` when it is done.

void task_survey(Task* task);
void task_save_cameras(Task* task);
void delivery_write(Delivery* delivery);

// Sets what each shot lacks: everything, or on resuming what is not there.
[[nodiscard]] bool task_find_lacking(Task* task, usize shots, Error* error);
// Null pixels mark a failure.
void task_fill_sheet(const Task& task, u32 shot, const u8* rgba);
void batch_clear_folder_of(BatchRun* batch, Str path);

// ---- batch_steps.cpp: what the drawing thread does with the context. A bool says whether anything moved.

// Starts the loads that there is room for, in order.
bool batch_admit(BatchRun* batch);
// Takes each task as far as it can go without drawing.
bool batch_advance(BatchRun* batch);
bool batch_draw(BatchRun* batch);
// Hands copied pictures to the pool, and takes back those that it has written.
bool batch_deliver(BatchRun* batch);
// Waits for the oldest picture that the GPU has, if it has one.
bool batch_wait_for_gpu(BatchRun* batch);
// Finishes the files under way, and gives up all else that needs the context. Tasks wait to start again.
void batch_let_go(BatchRun* batch);

inline Task* batch_task(const BatchRun& batch, usize position) { return &batch.tasks[position % batch.tasks.count]; }

} // namespace vt
