#include "app/commands.h"
#include "app/option_table.h"
#include "app/session.h"
#include "os/file.h"
#include "os/interrupt.h"
#include "os/lost_pages.h"

#include <errno.h>
#include <signal.h>

namespace vt {

static bool path_exists(const char* path) { return file_kind(path) != FileKind::Missing; }

static Status run_command(const Options& options) {
    switch (options.command) {
    case Command::View: return command_view(options);
    case Command::Render: return command_render(options);
    case Command::Info: return command_info(options);
    case Command::Bench: return command_bench(options);
    case Command::Devices: return command_devices();
    case Command::Cache: return command_cache(options);
    case Command::Diff: return command_diff(options);
    }
    return Status::Usage;
}

// Fails when the path holds something other than an earlier trace, as it does after `--trace a.glb b.glb`.
static bool trace_path_check(const char* path, Error* error) {
    constexpr usize HEAD_SIZE = 256;
    MappedFile file = {};
    defer { file_unmap(&file); };
    if (!file_map(path, &file, nullptr) || file.bytes.count == 0) return true;
    const Str key = "\"traceEvents\"";
    return memmem(file.bytes.data, min(file.bytes.count, HEAD_SIZE), key.data, key.count) ||
           fail(error, ErrorCode::InvalidArgument, "--trace would replace %s, which is not a trace", path);
}

// A run that failed is worth a trace too.
static Status run_traced(Options options) {
    Error error;
    if (!trace_path_check(options.trace_path, &error))
        return report_usage_error(command_specs()[usize(options.command)].name, error);
    if (!api_call(&error, vt_trace_create, &options.trace)) return report_error(error);
    defer { vt_trace_destroy(options.trace); };
    const Status status = run_command(options);
    if (status == Status::Usage || api_call(&error, vt_trace_write, options.trace, options.trace_path)) return status;
    return max(status, report_error(error));
}

static Status run(Slice<const char* const> arguments) {
    Arena arena = {};
    defer { arena_release(&arena); };
    Options options;
    Error error;
    if (!options_parse(&arena, arguments, path_exists, &options, &error))
        return report_usage_error(options.names_command ? command_specs()[usize(options.command)].name : nullptr,
                                  error);
    if (options.help) return command_help(options);
    if (options.version) {
        printf("vitrine %s\n", VT_VERSION);
        return Status::Success;
    }
    return options.trace_path ? run_traced(options) : run_command(options);
}

static Status finish_standard_output() {
    errno = 0;
    if (fflush(stdout) == 0 && !ferror(stdout)) return Status::Success;
    print_line(stderr, "vitrine: cannot write to standard output%s%s", errno ? ": " : "", errno ? strerror(errno) : "");
    return Status::Failed;
}

} // namespace vt

// The locale is never set, so printf writes numbers the same way everywhere.
int main(int argc, char** argv) {
    // A closed pipe or a limit on file size is an error to report, not a reason to die with work half done.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    vt::lost_pages_catch();
    const vt::Status status = vt::run({argv + 1, vt::usize(vt::max(argc - 1, 0))});
    const vt::Status flushed = vt::finish_standard_output();
    if (status >= vt::Status::Interrupted) vt::interrupt_die(int(status) - 128);
    return int(vt::max(status, flushed));
}
