// What is the same at every start, and so is computed by the build (tools/bake.cpp).
#pragma once

#include "asset/environment.h"

namespace vt {

// What environment_load gives for "studio".
const Environment& baked_studio();
// What lobe_tables_compute gives, as half floats.
Bytes baked_lobe_texels();

} // namespace vt
