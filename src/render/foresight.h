// A frame learns which pipelines it needs only once its model has loaded. So the cache keeps the keys that the last run
// needed, and workers with nothing else to do make those in advance.
#pragma once

#include "gpu/pipelines.h"

namespace vt {

inline constexpr u32 MAX_FORESEEN = 32;

// Must stay where it is.
struct Foresight {
    Pool* pool;
    Pipelines spare; // made, but not yet asked for; it borrows the driver's cache
    PipelineKey keys[MAX_FORESEEN];
    u32 count;
    std::atomic<u32> next;
    std::atomic<u32> busy;
};

// Starts from a zeroed struct.
void foresight_start(Foresight* foresight, const Pipelines& pipelines, Pool* pool);
// No further pipeline is begun.
void foresight_stop(Foresight* foresight);
// Stops, waits for those under way, and hands over any that are wanted.
void foresight_deliver(Foresight* foresight, Slice<const PipelineKey> wanted, Pipelines* pipelines);
// After the pool has run its jobs, and before `pipelines` are destroyed. Notes what those are for the next run.
void foresight_destroy(Foresight* foresight, const Pipelines& pipelines);

} // namespace vt
