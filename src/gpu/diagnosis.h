// Why a GPU, or any device at all, is missing. This reads files and loads drivers, so it is for after a failure.
#pragma once

#include "gpu/host.h"
#include "gpu/instance.h"

namespace vt {

// A line for each cause, with its remedy and a final newline; empty when nothing is amiss. The instance may be one
// whose creation failed.
Str diagnose(Arena* arena, const Host& host, const Instance& instance);
// Whether the loader reads a manifest that is missing or malformed.
bool diagnose_finds_bad_manifest(const Host& host);

} // namespace vt
