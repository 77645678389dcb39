#include "app/pace.h"

namespace vt {

constexpr f64 FEWEST_PIXELS = 200 * 120; // below this a model is hard to make out, and little more is gained
constexpr u32 SLOW_FRAMES_TO_SHRINK = 2;
constexpr u32 QUICK_FRAMES_TO_GROW = 10;
// Twice the pixels must be sure to fit the budget, or the size would go back and forth.
constexpr f64 QUICK_SECONDS = 0.4 * FRAME_BUDGET_SECONDS;

static u32 last_level(Size window) { return u32(max(log2(f64(window.width) * window.height / FEWEST_PIXELS), 0.0)); }

Pace pace_start(bool is_slow_device) {
    return {.slow_frames = is_slow_device ? SLOW_FRAMES_TO_SHRINK - 1 : 0, .last_seconds = INFINITY};
}

Size pace_size(const Pace& pace, Size window) {
    const f64 scale = exp2(-0.5 * min(pace.level, last_level(window)));
    return {max(u32(lround(window.width * scale)), 1u), max(u32(lround(window.height * scale)), 1u)};
}

void pace_note(Pace* pace, Size window, Size drawn, f64 seconds) {
    if (drawn != pace_size(*pace, window)) return;
    const u32 level = min(pace->level, last_level(window));
    const f64 lesser_seconds = min(seconds, pace->last_seconds);
    *pace = {level, seconds > FRAME_BUDGET_SECONDS ? pace->slow_frames + 1 : 0,
             seconds < QUICK_SECONDS ? pace->quick_frames + 1 : 0, seconds};
    if (pace->slow_frames >= SLOW_FRAMES_TO_SHRINK)
        *pace = {level + u32(ceil(log2(lesser_seconds / FRAME_BUDGET_SECONDS)))};
    else if (pace->quick_frames >= QUICK_FRAMES_TO_GROW && level > 0)
        *pace = {level - 1};
}

} // namespace vt
