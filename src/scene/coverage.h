// Whether a point of a triangle shows, or lies in a hole of its material's alpha mask.
#pragma once

#include "scene/poser.h"

namespace vt {

// `material` indexes the pose's, and `shares` are the barycentric weights of the three vertices.
bool mask_covers(const Pose& pose, const Poser& poser, u32 material, const u32* vertices, Vec3 shares);

} // namespace vt
