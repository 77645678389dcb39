// The steps of a frame, in the order in which they are recorded.
#pragma once

#include "render/recording.h"

namespace vt {

// Works out the frame's options, camera, lights and cascades, and what the target must hold. Touches no GPU object.
[[nodiscard]] bool frame_plan(Recording* frame, Arena* scratch, Error* error);
[[nodiscard]] bool overlays_plan(Recording* frame, Arena* scratch);
// Sends the constants, and binds what every pass reads.
void frame_bind(Recording* frame);

void pass_pose(Recording* frame);
// False when the compute rasteriser leaves the hardware nothing to draw.
bool pass_cull(Recording* frame, Push view);
void pass_shadows(Recording* frame);
void pass_visibility(Recording* frame);
void pass_classify(Recording* frame);
void pass_occlusion(Recording* frame);
void pass_guides(Recording* frame);
void pass_trace(Recording* frame);
void pass_filter_traced(Recording* frame);
void pass_survey(Recording* frame);
void pass_marks(Recording* frame);
void pass_shade(Recording* frame);
void pass_layers(Recording* frame);
void pass_overdraw(Recording* frame);
void pass_resolve(Recording* frame);

} // namespace vt
