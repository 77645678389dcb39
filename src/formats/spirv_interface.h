// Holds a program's shader to the interface that include/vitrine/material.h promises.
#pragma once

#include "formats/spirv.h"
#include "shared/custom.h"

namespace vt {

inline constexpr u32 MAX_PARAMETER_BYTES = 1024;
inline constexpr u32 MAX_STORAGE_STRIDE = 64 * KIB;

enum class ShaderKind : u32 { Material, Effect };

struct ShaderBinding {
    u32 variable; // its id, or 0 when the shader has none there
    Str name;     // for messages
    u64 size;     // that a block needs
};

struct ShaderInterface {
    ShaderBinding bindings[CUSTOM_DEPTH + 1];
    u32 ports[PORT_COUNT]; // the variable at each, or 0
};

// Names are in `arena`, and may be made up of a variable's number where the module has none.
[[nodiscard]] bool spirv_interface(Arena* arena, const SpirvModule& module, ShaderKind kind, ShaderInterface* interface,
                                   Error* error);

} // namespace vt
