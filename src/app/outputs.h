// From the pattern of `-o` to the names of pictures. Wrong usage is ErrorCode::InvalidArgument.
#pragma once

#include "app/inputs.h"

namespace vt {

enum class PictureFormat { Png, Jpeg };

inline bool is_standard_output(Str path) { return path == "-"; }

// Checks the pattern's fields and its extension.
[[nodiscard]] bool pattern_check(const char* pattern, PictureFormat* format, Error* error);

// Null on failure.
const char* pattern_expand(Arena* arena, Str pattern, const Input& input, usize index, Error* error);

// A path for each input. Fails when two are one file, or one is an input, however they are spelt.
[[nodiscard]] bool outputs_plan(Arena* arena, const char* pattern, Slice<const Input> inputs, Slice<const char*>* paths,
                                Error* error);

} // namespace vt
