// Chooses the size of the viewer's picture during a movement, so that a slow device still follows the hand. Pure
// arithmetic.
#pragma once

#include "app/options.h"

namespace vt {

constexpr f64 FRAME_BUDGET_SECONDS = 1.0 / 12;

struct Pace {
    u32 level; // each halves the number of pixels
    u32 slow_frames;
    u32 quick_frames; // both are counted in a row
    f64 last_seconds;
};

// One slow frame may only have compiled a pipeline, so it takes a second to convince, unless slowness is expected.
Pace pace_start(bool is_slow_device);

Size pace_size(const Pace& pace, Size window);

// Takes the time of a frame. One of another size than pace_size gives says nothing, and is ignored.
void pace_note(Pace* pace, Size window, Size drawn, f64 seconds);

} // namespace vt
