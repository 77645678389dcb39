// Lets a program outlive a mapped file that is cut short, or whose disk fails. Such pages raise SIGBUS; in a mapping
// that is watched they read as zeros instead, and its owner asks afterwards whether any did.
#pragma once

#include "base/base.h"

namespace vt {

// For a program's main, since a library has no business with signals. Until then the functions below do nothing.
void lost_pages_catch();

// `mapped` is a whole read-only mapping, or empty. False when too many are watched already.
[[nodiscard]] bool lost_pages_watch(Bytes mapped);
// These two also accept a mapping that is not watched.
bool lost_pages_found(Bytes mapped);
void lost_pages_unwatch(Bytes mapped);

} // namespace vt
