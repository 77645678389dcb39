// Icons made of strokes, so that they are sharp at any scale.
#pragma once

#include "app/ui.h"

namespace vt {

enum class Icon : u32 {
    Left,
    Right,
    Down,
    Up,
    Close,
    Check,
    Play,
    Pause,
    Folder,
    Cube,
    Node,
    Camera,
    Light,
    Bone,
    Eye,
    EyeShut,
    Search,
    Frame,
    Grid,
    Wireframe,
    Ortho,
    Fly,
    Terminal,
    Help,
    Panel,
    Warning
};

// In the middle of the rectangle.
void ui_icon(Ui* ui, Rect rect, Icon icon, u32 color, f32 size = 16);

} // namespace vt
