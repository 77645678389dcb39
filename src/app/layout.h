// Directions spread evenly round a model.
#pragma once

#include "app/options.h"

namespace vt {

// A ring starts at `first`. The other layouts follow from the seed alone.
Direction layout_direction(ViewLayout layout, u32 view, u32 views, Direction first, u64 seed);

} // namespace vt
