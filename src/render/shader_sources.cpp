#include "render/shader_sources.h"

#include "base/array.h"
#include "os/file.h"

namespace vt {
namespace {

bool read_source(ShaderSources* sources, Str path, SourceFile* file, Error* error) {
    if (const SourceFile* known = map_find(&sources->files, path)) {
        *file = *known;
        return true;
    }
    Bytes bytes;
    if (!file_read(&sources->arena, path.data, &bytes, error)) return false;
    *file = {hash_bytes(bytes), str_from_bytes(bytes)};
    return map_insert(&sources->files, path, *file) || fail_memory(error);
}

// Empty for any other kind of line.
Str included_name(Str line) {
    line = str_trim(line);
    if (!str_starts_with(line, "#") || !str_starts_with(str_trim(str_sub(line, 1)), "include")) return {};
    str_split(&line, '"');
    return str_split(&line, '"');
}

// Real paths, so that a cycle ends however it is spelt.
bool add_once(Arena* arena, Array<Str>* paths, Str folder, Str name, Error* error) {
    Str path = path_join(arena, folder, name);
    if (!path.data) return fail_memory(error);
    if (paths->count && file_kind(path.data) == FileKind::Missing) return true;
    if (!path_real(arena, path.data, &path, error)) return false;
    for (const Str known : *paths)
        if (known == path) return true;
    return array_push(paths, path) || fail_memory(error);
}

} // namespace

bool shader_sources_hash(ShaderSources* sources, Str name, u64* hash, Error* error) {
    Array<Str> paths = {};
    defer { array_free(&paths); };
    if (!add_once(&sources->arena, &paths, sources->folder, name, error)) return false;
    *hash = 0;
    for (usize i = 0; i < paths.count; i++) {
        SourceFile file;
        if (!read_source(sources, paths[i], &file, error)) return false;
        *hash = hash_combine(*hash, file.hash);
        while (file.text.count) {
            const Str included = included_name(str_split(&file.text, '\n'));
            if (included.count && !add_once(&sources->arena, &paths, path_dirname(paths[i]), included, error))
                return false;
        }
    }
    return true;
}

bool shader_sources_hash_shared(ShaderSources* sources, u64* hash, Error* error) {
    const Str folder = path_join(&sources->arena, sources->folder, "shared");
    Slice<FolderEntry> entries;
    if (!folder.data) return fail_memory(error);
    if (!folder_list(&sources->arena, folder.data, &entries, error)) return false;
    *hash = 0;
    for (const FolderEntry& entry : entries) {
        if (path_extension(entry.name) != ".h" || str_starts_with(entry.name, ".")) continue; // an editor's own files
        const Str path = path_join(&sources->arena, folder, entry.name);
        SourceFile file;
        if (!path.data) return fail_memory(error);
        if (!read_source(sources, path, &file, error)) return false;
        *hash = hash_combine(*hash, hash_str(entry.name, file.hash));
    }
    return true;
}

void shader_sources_release(ShaderSources* sources) {
    map_free(&sources->files);
    arena_release(&sources->arena);
}

} // namespace vt
