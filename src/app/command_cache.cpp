#include "app/commands.h"
#include "app/session.h"

namespace vt {

static bool show_or_clear(vt_context* context, bool clear, Error* error) {
    vt_cache_info info = {sizeof info};
    if (!api_call(error, vt_cache_describe, context, &info)) return false;
    if (clear) {
        if (!api_call(error, vt_cache_clear, context)) return false;
        print_line(stdout, "Removed %s %s (%s) from %s", format_count(info.entries).text,
                   info.entries == 1 ? "entry" : "entries", format_bytes(info.bytes).text, info.directory);
        return true;
    }
    print_line(stdout, "folder   %s", info.directory);
    print_line(stdout, "entries  %s", format_count(info.entries).text);
    print_line(stdout, "size     %s", format_bytes(info.bytes).text);
    print_line(stdout, "limit    %s", format_bytes(info.limit_bytes).text);
    return true;
}

Status command_cache(const Options& options) {
    Session session;
    Error error;
    const bool done = session_open(&session, options, nullptr, &error) &&
                      show_or_clear(session.context, options.operands.count > 0, &error);
    return session_close(&session, done ? Status::Success : report_error(error));
}

} // namespace vt
