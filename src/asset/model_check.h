// Checks a model that this process did not cook.
#pragma once

#include "asset/model.h"
#include "jobs/pool.h"

namespace vt {

// Whether every index, range and enum keeps model.h's promises, down to the values of vertex indices and joints, so
// that neither the CPU nor the GPU can be led out of bounds. False also when memory runs out.
[[nodiscard]] bool model_check(const Model& model, Pool* pool);

// The greatest of the words after `mask` is applied; 0 when there are none.
u32 words_highest(Slice<const u32> words, u32 mask = NONE);

} // namespace vt
