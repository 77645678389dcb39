// Turns a program's GLSL into SPIR-V, by running $GLSLC or glslc.
#pragma once

#include "base/error.h"
#include "base/str.h"

namespace vt {

// Both wait for the compiler, and fail with its messages, in which the source goes by `name`.
[[nodiscard]] bool glsl_compile_file(Arena* arena, const char* path, const char* name, Bytes* spirv, Error* error);
[[nodiscard]] bool glsl_compile_text(Arena* arena, Str text, const char* name, Bytes* spirv, Error* error);

} // namespace vt
