// Links a program's fragment shader, the guest, into one of ours, the host, which calls it as a function.
#pragma once

#include "formats/spirv_interface.h"

namespace vt {

// The host has the ports of shaders/ports.glsl. The guest's indices into arrays, matrices and vectors are clamped,
// and its parameters become a storage buffer. The result is in `arena`.
[[nodiscard]] bool spirv_link(Arena* arena, Slice<const u32> host, const SpirvModule& guest,
                              const ShaderInterface& interface, Slice<const u32>* linked, Error* error);

} // namespace vt
