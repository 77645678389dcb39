// A frame learns which pipelines it needs only once its model has loaded. So the cache keeps the keys that the last run
// needed, and workers with nothing else to do make those in advance.
#pragma once

#include "gpu/pipelines.h"

namespace vt {

inline constexpr u32 MAX_FORESEEN = 32;

struct Foresight {
    PipelineKey keys[MAX_FORESEEN];
    u32 count;
};

// Starts from a zeroed struct.
void foresight_start(Foresight* foresight, Pipelines* pipelines, Pool* pool);
// After the pool has run its jobs. Notes for the next run which pipelines this one wanted.
void foresight_finish(const Foresight& foresight, const Pipelines& pipelines);

} // namespace vt
