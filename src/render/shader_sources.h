// Hashes of GLSL sources. The build keeps them beside the compiled shaders, so that a reload can tell what has changed.
#pragma once

#include "base/error.h"
#include "base/map.h"
#include "base/str.h"

namespace vt {

struct SourceFile {
    u64 hash;
    Str text;
};

// Reads each file once. Zero all but the folder.
struct ShaderSources {
    Str folder;
    Arena arena;
    Map<Str, SourceFile> files;
};

// Of a shader and all that it includes, whatever the conditions round the #include. A missing include counts as
// empty: whether that matters is for the compiler to say.
[[nodiscard]] bool shader_sources_hash(ShaderSources* sources, Str name, u64* hash, Error* error);
// Of the headers in shared/, which C++ reads too.
[[nodiscard]] bool shader_sources_hash_shared(ShaderSources* sources, u64* hash, Error* error);
void shader_sources_release(ShaderSources* sources);

} // namespace vt
