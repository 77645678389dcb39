// A loaded model set up as the options ask: its scene, variant, pose and camera.
#pragma once

#include "app/edits.h"
#include "app/orbit.h"
#include "app/session.h"

namespace vt {

struct Stage {
    const Session* session;
    vt_scene scene;
    u32 camera;    // one of the file's, or NONE
    i32 animation; // an index, VT_ANIMATION_ALL or VT_ANIMATION_NONE
    f64 start, end, time;
    u32 file_scene, variant; // either may be NONE
};

// Waits for the model. On failure there is nothing to close.
[[nodiscard]] bool stage_open(Stage* stage, const Session& session, vt_model model, Error* error);
// Its two halves. The first finds what the options name, and the caller frees the edits even if it fails. The second
// makes the scene, which the stage must not have yet.
[[nodiscard]] bool stage_pick(Stage* stage, const Session& session, vt_model model, Edits* edits, Error* error);
[[nodiscard]] bool stage_build(Stage* stage, vt_model model, Error* error);
// The time is kept as far as the animation's range allows.
[[nodiscard]] bool stage_set_animation(Stage* stage, vt_model model, i32 animation, Error* error);
// A zeroed stage is allowed.
void stage_close(Stage* stage);

inline bool stage_can_play(const Stage& stage) { return stage.end > stage.start; }
// Moves the animation on, in a loop.
[[nodiscard]] bool stage_play(Stage* stage, f64 seconds, Error* error);
[[nodiscard]] bool stage_seek(Stage* stage, f64 time, Error* error);

// The camera that the options ask for, completed from the posed model.
[[nodiscard]] bool stage_camera(const Stage& stage, Size size, vt_camera* camera, Error* error);
// A camera that shows the whole model from the orbit's direction. Its target and distance are ignored.
[[nodiscard]] bool stage_frame(const Stage& stage, Orbit orbit, Size size, vt_camera* camera, Error* error);

} // namespace vt
