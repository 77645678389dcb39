// Memory straight from the kernel. It sits in base/ because arenas are made of it.
#pragma once

#include "base/base.h"

namespace vt {

constexpr usize HUGE_PAGE_SIZE = 2 * MIB;

usize page_size();
// Zeroed and page-aligned, or null. From HUGE_PAGE_SIZE up it is aligned to, and advised to use, huge pages.
[[nodiscard]] u8* pages_allocate(usize size);
// Advice, which changes no contents, for memory from any allocator that is about to be filled: that it be mapped in one
// call, or in huge pages. Either is cheaper than a fault for each page.
void pages_prefault(u8* memory, usize size);
void pages_advise_huge(u8* memory, usize size);
// Takes the size that was asked for. Null is allowed.
void pages_free(u8* pages, usize size);

} // namespace vt
