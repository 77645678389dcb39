// Regions of a target that are drawn on their own, as for a split screen. Each has a target behind it, so that what a
// frame keeps for the next belongs to one camera. A view is known by its region.
#pragma once

#include "gpu/device.h"

namespace vt {

struct Renderer;
struct Target;

struct PixelRegion {
    u32 x, y, width, height;
};

struct TargetView {
    Target* target;
    PixelRegion region;
    u64 made;
    u64 last_drawn; // 0 for never
    Commands copy;
};

// Starts zeroed. Frames are counted to tell the views in use from those that a program has given up.
struct TargetViews {
    Array<TargetView> list;
    Target* stand_in; // for rehearsing a view that has yet to be drawn
    u64 frames;
    u64 whole_last_drawn;
    u64 round_start; // when the view that was drawn last was drawn before
};

[[nodiscard]] bool region_check(const Target& target, PixelRegion region, Error* error);
// A target to rehearse the region's frame with, which changes no view. Null on failure.
Target* view_stand_in(Renderer* renderer, Target* target, PixelRegion region, Error* error);
// Valid until the next call. Null on failure.
TargetView* view_for_region(Renderer* renderer, Target* target, PixelRegion region, Error* error);
// Copies the view's picture to its place. The rest of a target that had no picture is transparent.
[[nodiscard]] bool view_deliver(Renderer* renderer, Target* target, TargetView* view, Error* error);
void views_note_whole_frame(TargetViews* views);
bool views_are_converged(const Target& target);
// Waits for the GPU.
void views_release(Renderer* renderer, TargetViews* views);

} // namespace vt
