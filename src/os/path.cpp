#include "os/path.h"

#include "os/file.h"

#include <limits.h>
#include <stdlib.h>

namespace vt {

static Str without_trailing_slashes(Str path) {
    while (path.count > 1 && path[path.count - 1] == '/') path.count--;
    return path;
}

Str path_dirname(Str path) {
    const usize slash = str_find_last(without_trailing_slashes(path), '/');
    return slash == NOT_FOUND ? "." : without_trailing_slashes(str_sub(path, 0, slash + 1));
}

Str path_basename(Str path) {
    path = without_trailing_slashes(path);
    const usize slash = str_find_last(path, '/');
    return slash == NOT_FOUND || path.count == 1 ? path : str_sub(path, slash + 1);
}

Str path_extension(Str path) {
    const Str name = path_basename(path);
    const usize dot = str_find_last(name, '.');
    return str_sub(name, dot == 0 || name == ".." ? NOT_FOUND : dot);
}

Str path_stem(Str path) {
    const Str name = path_basename(path);
    return str_sub(name, 0, name.count - path_extension(name).count);
}

Str path_join(Arena* arena, Str folder, Str name) {
    if (folder.count == 0 || path_is_absolute(name)) return str_copy(arena, name);
    return str_format(arena, "%.*s%s%.*s", VT_STR_ARGS(folder), str_ends_with(folder, "/") ? "" : "/",
                      VT_STR_ARGS(name));
}

bool path_real(Arena* arena, const char* path, Str* real, Error* error) {
    char resolved[PATH_MAX];
    if (!realpath(path, resolved)) return fail_errno(error, path, "open");
    *real = str_copy(arena, resolved);
    return real->data || fail_memory(error);
}

Str path_relative(Arena* arena, Str folder, Str path) {
    Str climb = "";
    for (; folder.count > 1 && climb.data; folder = path_dirname(folder)) {
        if (str_starts_with(path, folder) && str_sub(path, folder.count, 1) == "/") break;
        climb = str_format(arena, "../%s", climb.data);
    }
    const Str below = str_sub(path, folder.count > 1 ? folder.count + 1 : 1);
    return climb.data ? str_format(arena, "%s%.*s", climb.data, VT_STR_ARGS(below)) : climb;
}

} // namespace vt
