#include "app/batch.h"

#include "app/pass_files.h"
#include "os/clock.h"
#include "os/memory.h"
#include "os/thread.h"

namespace vt {

constexpr u64 SHORTEST_NAP_NS = 100000, LONGEST_NAP_NS = 2000000;

// The copy that the GPU makes, and as much again for encoding it.
static u64 delivery_memory(const BatchPlan& plan) {
    constexpr u32 BYTES[] = {4, 4, 12, 16, 4}; // of a pixel, by pass
    u64 bytes = 4;
    for (const Pass pass : PASSES)
        if (plan.passes & pass_bit(pass))
            bytes += pass_plane(pass, plan_format(plan, pass)) == VT_PLANE_RADIANCE ? 16 : BYTES[u32(pass)];
    return 2 * bytes * plan.size.width * plan.size.height;
}

// Pictures get up to a quarter of the budget, and models the rest.
static bool set_up(BatchRun* batch, Error* error) {
    const BatchPlan& plan = *batch->plan;
    const u32 threads = vt_context_threads(batch->session->context);
    const u64 budget = plan.options.memory ? plan.options.memory : memory_total() / 2;
    const u64 deliveries = clamp<u64>(budget / 4 / delivery_memory(plan), 1, 2 * threads + 4);
    batch->model_budget = budget - min(budget, deliveries * delivery_memory(plan));
    batch->max_models = 2 * threads;
    batch->deliveries = arena_push_slice<Delivery>(&batch->arena, deliveries);
    // Those that are done keep their places until the oldest is, so there are more places than models.
    batch->tasks = arena_push_slice<Task>(&batch->arena, clamp<usize>(plan_share(plan), 1, 4 * batch->max_models));
    if (!batch->deliveries.data || !batch->tasks.data) return fail_memory(error);

    batch->start_wall_ns = clock_wall_ns();
    batch->progress = progress_start(plan_share(plan), plan_share(plan) > 1 || plan.views * plan.frames != 1);
    const usize cells = plan_share(plan) * plan_sheet_shots(plan);
    if (cells && plan.options.resume) batch_clear_folder_of(batch, plan.options.sheet);
    return !cells || (batch->sheet = contact_sheet_create(cells, plan.size, plan.options.columns, error));
}

static bool begin_tasks(BatchRun* batch) {
    const usize before = batch->begun, share = plan_share(*batch->plan);
    for (; batch->begun < min(share, batch->reported + batch->tasks.count); batch->begun++) {
        Task* task = batch_task(*batch, batch->begun);
        arena_release(&task->arena);
        memset(static_cast<void*>(task), 0, sizeof *task);
        task->batch = batch;
        task->position = batch->begun;
        task->input = plan_input_index(*batch->plan, batch->begun);
        task->is_with_job = true;
        pool_submit(share > 1 ? batch->pool : nullptr, Priority::Normal, task_survey, task, &batch->surveys);
    }
    return batch->begun > before;
}

static void note_failure(BatchRun* batch, const Error& error) {
    progress_hide(&batch->progress);
    batch->status = max(batch->status, report_error(error));
}

static void report_task(BatchRun* batch, Task* task) {
    const char* path = batch->plan->inputs[task->input].path;
    if (task->warnings.count || task->notes.count || task_has_failed(*task)) progress_hide(&batch->progress);
    for (const char* text : task->warnings) print_line(stderr, "%s: %s (warning)", path, text);
    for (const char* text : task->notes) print_line(stderr, "%s: %s (note)", path, text);
    if (task_has_failed(*task)) {
        batch->status = max(batch->status, report_file_error(path, task->error));
        batch->failures++;
    }
    if (Error error; !report_add(&batch->report, *batch->plan, *task, &error)) {
        note_failure(batch, error);
        (void)report_close(&batch->report, nullptr);
    }
}

static bool report_finished(BatchRun* batch) {
    const usize before = batch->reported;
    for (; batch->reported < batch->begun && batch_task(*batch, batch->reported)->step == Step::Done; batch->reported++)
        report_task(batch, batch_task(*batch, batch->reported));
    return batch->reported > before;
}

// The first wait for the device, so the models that can be cooked meanwhile are started before it.
static bool make_target(BatchRun* batch, Error* error) {
    pool_wait(batch->pool, &batch->surveys, Priority::Normal);
    batch_admit(batch);
    progress_hide(&batch->progress);
    Session* session = batch->session;
    const BatchPlan& plan = *batch->plan;
    const vt_target_desc desc = {sizeof desc, plan.size.width, plan.size.height, plan.options.samples};
    if (!session_wait(session, error)) return false;
    if (!plan.options.memory && session->device.kind == VT_DEVICE_DISCRETE)
        batch->model_budget = min(batch->model_budget, session->device.memory_bytes);
    return api_call(error, vt_target_create, session->context, &desc, &batch->target);
}

static bool replace_device(BatchRun* batch, Error* error) {
    batch_let_go(batch);
    batch->is_device_lost = false;
    batch->target = {};
    progress_hide(&batch->progress);
    print_line(stderr, "vitrine: the GPU was lost; starting it again");
    // If the GPU is gone for good, the rest must not be drawn by whatever is left.
    Options& options = batch->plan->options;
    if (!options.device) options.device = str_copy(&batch->arena, batch->session->device.name).data;
    batch->status = session_close(batch->session, batch->status);
    return session_open(batch->session, options, nullptr, error);
}

static bool move_everything(BatchRun* batch) {
    bool has_moved = begin_tasks(batch);
    has_moved |= batch_admit(batch);
    if (Error error; batch->models && !batch->target.id && !make_target(batch, &error)) {
        batch->fatal = error;
        return true;
    }
    has_moved |= batch_deliver(batch);
    has_moved |= batch_advance(batch);
    has_moved |= !batch->is_device_lost && batch_draw(batch);
    if (batch->is_device_lost) {
        if (Error error; !replace_device(batch, &error)) batch->fatal = error;
        has_moved = true;
    }
    return report_finished(batch) || has_moved;
}

static void run(BatchRun* batch) {
    u64 moved_ns = clock_now_ns();
    while (batch->reported < plan_share(*batch->plan) && !*batch->stop && batch->fatal.code == ErrorCode::None) {
        const u32 jobs_ended = batch->jobs_ended;
        if (move_everything(batch) || batch_wait_for_gpu(batch)) {
            moved_ns = clock_now_ns();
        } else {
            // Our own jobs wake this thread, but loads and shaders must be asked after.
            const u64 nap = clamp((clock_now_ns() - moved_ns) / 32, SHORTEST_NAP_NS, LONGEST_NAP_NS);
            futex_wait(&batch->jobs_ended, jobs_ended, nap);
        }
        progress_show(&batch->progress);
    }
}

// An input that was never started gets no line.
static void report_the_rest(BatchRun* batch) {
    pool_wait(batch->pool, &batch->surveys, Priority::Normal);
    if (batch->session->context) batch_let_go(batch);
    for (usize i = batch->reported; i < batch->begun; i++) {
        Task* task = batch_task(*batch, i);
        if (task->step == Step::Done || task->start_ns) report_task(batch, task);
    }
}

static bool write_sheet(const BatchRun& batch, Error* error) {
    const SheetPixels sheet = contact_sheet_pixels(batch.sheet);
    const vt_pixels pixels = {sizeof pixels, sheet.size.width, sheet.size.height, sheet.rgba};
    return pass_write(batch.plan->options.sheet, Pass::Color, batch.plan->sheet_format, pixels, 1, error);
}

Status batch_run(BatchRun* batch) {
    if (Error error; set_up(batch, &error))
        run(batch);
    else
        batch->fatal = error;
    const bool is_complete = batch->reported == plan_share(*batch->plan);
    report_the_rest(batch);
    if (batch->fatal.code != ErrorCode::None) note_failure(batch, batch->fatal);
    if (Error error; batch->sheet && is_complete && !write_sheet(*batch, &error)) note_failure(batch, error);
    if (Error error; !report_close(&batch->report, &error)) note_failure(batch, error);
    progress_finish(&batch->progress, batch->failures);

    if (batch->sheet) contact_sheet_destroy(batch->sheet);
    for (Task& task : batch->tasks) arena_release(&task.arena);
    arena_release(&batch->arena);
    return batch->status;
}

} // namespace vt
