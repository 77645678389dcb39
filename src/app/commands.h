// One function for each command. Each reports its own errors.
#pragma once

#include "app/options.h"
#include "app/terminal.h"

namespace vt {

Status command_view(const Options& options);
Status command_render(const Options& options);
Status command_info(const Options& options);
Status command_bench(const Options& options);
Status command_devices();
Status command_cache(const Options& options);
Status command_diff(const Options& options);
Status command_help(const Options& options);

} // namespace vt
