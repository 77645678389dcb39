// From the planes of a frame to the files of its passes. Any thread may call these.
#pragma once

#include "app/plan.h"

namespace vt {

vt_plane pass_plane(Pass pass, PictureFormat format);

// Writes through a rename and makes the folder, or writes to standard output. Depth is multiplied by `depth_scale`.
[[nodiscard]] bool pass_write(const char* path, Pass pass, PictureFormat format, const vt_pixels& pixels,
                              f64 depth_scale, Error* error);

} // namespace vt
