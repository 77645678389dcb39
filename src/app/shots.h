// Where the camera stands, and when, for each picture of a model.
#pragma once

#include "app/plan.h"
#include "app/stage.h"

namespace vt {

struct Shots {
    Slice<ShotCamera> cameras; // frame by frame
    Normalization space;
    i32 animation; // the stage's
    Slice<f64> measured_times;
};

// It may leave the stage at any time.
[[nodiscard]] bool shots_make(Arena* arena, const BatchPlan& plan, Stage* stage, Shots* shots, Error* error);

// Writes them where --save-cameras says. Any thread may call it.
[[nodiscard]] bool shots_save(const BatchPlan& plan, usize input, const Shots& shots, Error* error);

} // namespace vt
