// A frame's work for the materials that are the program's own.
#pragma once

#include "render/recording.h"

namespace vt {

// Finds those that are shown, and fails if one of them lacks what it reads.
[[nodiscard]] bool own_materials_plan(const Recording& frame, Error* error);
// Sends their parameters and writes their descriptor sets. A barrier must follow.
void own_materials_bind(Recording* frame);
// Before the first rays.
void own_materials_make_proxies(Recording* frame);

} // namespace vt
