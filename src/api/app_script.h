// The script of a headless run. include/vitrine/app.h lists its commands.
#pragma once

#include "api/window.h"

namespace vt {

enum class CueKind { Event, Frames, Save };

struct Cue {
    CueKind kind;
    vt_event event;
    u64 frames;
    f64 frame_rate;
    const char* path;
};

// Paths are put in the arena. A failure names the command, by its number and its text.
[[nodiscard]] bool script_parse(Arena* arena, Str text, Array<Cue>* cues, Error* error);

} // namespace vt
