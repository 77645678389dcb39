// The models that the arguments stand for.
#pragma once

#include "app/terminal.h"
#include "base/array.h"

#include <atomic>

namespace vt {

struct Input {
    const char* path;
    Str folder; // under the folder that was given; empty for a file that was named itself
};

// Appends an input for each argument, or for a folder every .gltf and .glb under it, in order of name. Hidden entries
// and links to folders are passed over. A folder that is unreadable or has no models is reported, and the rest go on.
// The strings are copied to the arena. Once `stop` is set, no further folder is read.
Status inputs_collect(Arena* arena, Slice<const char* const> arguments, Array<Input>* inputs,
                      const std::atomic<bool>* stop = nullptr);
// Likewise for the names in a file, or on standard input for "-": one a line, or each ended by a zero byte.
Status inputs_collect_list(Arena* arena, const char* list, Array<Input>* inputs);

} // namespace vt
