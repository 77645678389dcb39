// The file of --report: a line of JSON for each input, each written in one piece.
#pragma once

#include "app/task.h"

namespace vt {

struct Report {
    const char* path; // null when there is none, and then these do nothing
    int file;
};

// Replaces or adds to nothing but an earlier report, which is ErrorCode::InvalidArgument. A line cut short is dropped.
[[nodiscard]] bool report_open(Report* report, const char* path, bool append, Error* error);
[[nodiscard]] bool report_add(Report* report, const BatchPlan& plan, const Task& task, Error* error);
[[nodiscard]] bool report_close(Report* report, Error* error);

} // namespace vt
