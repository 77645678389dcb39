// Bytes that a child process can open by a path, with nothing written to a disk.
#pragma once

#include "base/error.h"

namespace vt {

struct MemoryFile {
    int descriptor;
    char path[32];
};

// Children that start before it is closed inherit it.
[[nodiscard]] bool memory_file_create(MemoryFile* file, Bytes contents, Error* error);
void memory_file_close(MemoryFile* file);

} // namespace vt
