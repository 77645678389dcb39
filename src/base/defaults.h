// What the library takes where a caller gives zero, and where the program's controls therefore start.
#pragma once

#include "base/math.h"

namespace vt {

constexpr f64 DEFAULT_FOV = 40;                     // degrees, vertical
constexpr Vec3 DEFAULT_SUN = {-0.45f, 0.8f, 0.55f}; // towards it

} // namespace vt
