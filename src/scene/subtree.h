// Which placements belong to a node and those below it.
#pragma once

#include "scene/pose.h"

namespace vt {

// A bit for each placement. The slice is null when memory runs out.
Slice<u32> subtree_placements(Arena* arena, const Pose& pose, u32 node);

} // namespace vt
