// The process's memory: pages (declared in base/pages.h) and how much is in use. Sizes are in bytes, 0 if unknown.
#pragma once

#include "base/pages.h"

namespace vt {

u64 memory_peak_resident();
// The machine's memory, or the control group's limit if that is lower.
u64 memory_total();

} // namespace vt
