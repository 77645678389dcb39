// The rasteriser that runs in compute shaders. shaders/shared/raster.h describes its lists.
#pragma once

#include "render/recording.h"

namespace vt {

// Decides which of the frame's views it draws, and whether it culls what is hidden.
void compute_raster_plan(Recording* frame);
// Makes the scene's lists, the first time that they are needed.
[[nodiscard]] bool compute_raster_prepare(Recording* frame, Error* error);
RasterTables compute_raster_tables(const Recording& frame);
// Comes before any round of the frame.
void compute_raster_begin(Recording* frame);
// Culls and draws the opaque triangles of one view.
void compute_raster_round(Recording* frame, Push view, u32 round);

} // namespace vt
