// From the pattern of `-o` to the names of pictures. Wrong usage is ErrorCode::InvalidArgument.
#pragma once

#include "app/inputs.h"
#include "app/options.h"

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

// Fails when one of the paths is the environment, or a buffer or image of any input. Models are read for this only if
// something is there to be replaced.
[[nodiscard]] bool outputs_spare_sources(const Options& options, Slice<const Input> inputs, Slice<const char*> paths,
                                         Error* error);

// Fails when the path holds something other than an earlier trace, as it does after `--trace a.glb b.glb`.
[[nodiscard]] bool trace_path_check(const char* path, Error* error);

} // namespace vt
