// Makes one of the library's allocations fail, and keeps count of what it holds. The program is linked with --wrap for
// each allocator, which catches our code's calls and not the driver's. A push that an arena has room for is inlined,
// and so can fail only under AddressSanitizer.
#pragma once

#include "api/context.h"

namespace vt {

// The allocation after so many more fails. A negative number spares all.
void fail_allocation_after(i64 count);
// Whether that has happened; no later one fails.
bool stop_failing();

// Blocks of the heap and mapped pages that were allocated, and not freed, while counting.
void start_counting_blocks();
usize stop_counting_blocks();

// Adds the context's calls that make Vulkan objects to the allocations that can fail.
void let_device_fail(vt_context* context);

} // namespace vt
