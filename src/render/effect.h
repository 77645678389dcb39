// Runs a program's own shader over a target's picture.
#pragma once

#include "render/own_shader.h"

namespace vt {

// The inputs must have been checked. Returns once the work is submitted.
[[nodiscard]] bool effect_draw(Renderer* renderer, Target* target, const ShaderInputs& inputs, Error* error);

} // namespace vt
