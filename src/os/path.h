// Paths: their parts, and how they are joined and resolved.
#pragma once

#include "base/error.h"
#include "base/str.h"

namespace vt {

// Views into the path. For "a/b.tar.gz" they are "a", "b.tar.gz", ".gz" and "b.tar"; a bare name is in ".".
Str path_dirname(Str path);
Str path_basename(Str path);
Str path_extension(Str path);
Str path_stem(Str path);
inline bool path_is_absolute(Str path) { return str_starts_with(path, "/"); }
// Terminated, with null `data` when memory runs out. An absolute `name` stands alone.
Str path_join(Arena* arena, Str folder, Str name);
// The absolute, terminated path of something that exists, with no link, "." or ".." in it.
[[nodiscard]] bool path_real(Arena* arena, const char* path, Str* real, Error* error);
// Of two paths as path_real gives them. A folder is inside itself.
inline bool path_is_inside(Str path, Str folder) {
    return str_starts_with(path, folder) && (folder == "/" || path.count == folder.count || path[folder.count] == '/');
}
// The way from a folder to a path, both as path_real gives them. Terminated, with null `data` when memory runs out.
Str path_relative(Arena* arena, Str folder, Str path);

} // namespace vt
