// Checks that a `render` writes no file twice, and replaces none that it reads, however the paths are spelt. The cost
// follows the number of inputs, not of pictures. Wrong usage is ErrorCode::InvalidArgument.
#pragma once

#include "app/plan.h"
#include "base/map.h"
#include "jobs/pool.h"

namespace vt {

enum class OutputKind : u8 { Picture, Cameras, Sheet, Report, Trace };

// A file, or a family of them whose names differ only in their counters.
struct Claim {
    u64 key; // the same for any two claims that can have a name in common
    u32 input;
    u32 shot; // NONE for every one
    OutputKind kind;
    Pass pass;
};

struct OutputFolder {
    Str real; // links are resolved as far as it exists
    bool exists;
    Maybe<bool> has_links;
};

// Starts zeroed.
struct Outputs {
    const BatchPlan* plan;
    Arena arena;
    Map<Str, OutputFolder> folders; // by their spelling
    Map<u64, u64> counted_runs;     // for each shape of name, the runs of digits that can hold a counter
    Array<Claim> claims;            // in order of key
    bool lacks_memory;
};

// Fails when two outputs of any shard are one file, or one is an input or a file that an option reads.
[[nodiscard]] bool outputs_check(Outputs* outputs, const BatchPlan& plan, Error* error);

// Afterwards: fails when one is a buffer or image of any input. Models are read for this only if something is there to
// be replaced, and no longer once `stop` is set.
[[nodiscard]] bool outputs_spare_sources(Outputs* outputs, Pool* pool, const std::atomic<int>& stop, Error* error);

void outputs_free(Outputs* outputs);

} // namespace vt
