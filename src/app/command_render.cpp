#include "app/batch.h"
#include "app/commands.h"
#include "app/outputs.h"
#include "os/interrupt.h"

#include <unistd.h>

namespace vt {

// The device is starting meanwhile.
static Status render(BatchPlan* plan, Outputs* outputs, Session* session, const std::atomic<int>& stop) {
    Error error;
    const u64 shots = plan->frames ? plan->views * plan->frames : MAX_SHOTS;
    Pool* pool = pool_create(u32(min<u64>(vt_context_threads(session->context), plan->inputs.count * shots)), &error);
    if (!pool) return report_error(error);
    BatchRun batch = {plan, session, pool, &stop};
    defer { pool_destroy(pool); };
    if (!outputs_spare_sources(outputs, pool, stop, &error)) return report_usage_error("render", error);
    outputs_free(outputs);
    if (stop) return Status::Success;
    if (!report_open(&batch.report, plan->options.report, plan->options.resume, &error))
        return report_usage_error("render", error);
    return batch_run(&batch);
}

static Status render_until_stopped(BatchPlan* plan, Outputs* outputs) {
    Error error;
    Interrupt interrupt = {};
    if (!interrupt_watch(&interrupt, &error)) return report_error(error);
    Session session;
    const bool is_open = session_open(&session, plan->options, nullptr, &error);
    const Status status =
        session_close(&session, is_open ? render(plan, outputs, &session, interrupt.received) : report_error(error));
    interrupt_unwatch(&interrupt);
    if (!interrupt.received) return status;
    print_line(stderr, "vitrine: stopped; add --resume to write what is missing");
    return Status(128 + interrupt.received);
}

Status command_render(const Options& options) {
    Arena arena = {};
    Array<Input> inputs = {};
    Outputs outputs = {};
    defer {
        outputs_free(&outputs);
        array_free(&inputs);
        arena_release(&arena);
    };
    Error error;
    BatchPlan plan;
    if (!plan_make(&arena, options, &plan, &error)) {
        return error.code == ErrorCode::InvalidArgument ? report_usage_error("render", error)
                                                        : report_file_error(options.cameras, error);
    }
    if (is_standard_output(options.output) && isatty(STDOUT_FILENO)) {
        fail(&error, ErrorCode::InvalidArgument, "-o: standard output is a terminal; redirect it or name a file");
        return report_usage_error("render", error);
    }

    Status found = inputs_collect(&arena, options.operands, &inputs);
    if (options.files_from) found = max(found, inputs_collect_list(&arena, options.files_from, &inputs));
    if (!inputs.count) return found;
    plan.inputs = inputs;
    if (!outputs_check(&outputs, plan, &error)) return report_usage_error("render", error);
    return max(found, render_until_stopped(&plan, &outputs));
}

} // namespace vt
