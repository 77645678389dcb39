#include "app/outputs.h"

#include "app/suggestion.h"
#include "base/map.h"
#include "os/file.h"

#include <initializer_list>

namespace vt {

constexpr ErrorCode USAGE = ErrorCode::InvalidArgument;
constexpr u32 MAX_PADDING = 20;

// `field` is what stands between the braces.
static bool field_value(Arena* arena, Str field, const Input& input, usize index, Str* value, Error* error) {
    Str padding = field;
    const Str name = str_split(&padding, ':');
    const bool is_padded = name.count < field.count;
    if (name == "index") {
        u32 width = 0;
        if (is_padded && (!str_parse_u32(padding, &width) || width > MAX_PADDING))
            return fail(error, USAGE, "-o: {%.*s} should give a number of digits up to %u, as in {index:4}",
                        VT_STR_ARGS(field), MAX_PADDING);
        *value = str_format(arena, "%0*zu", int(width), index);
        return value->data || fail_memory(error);
    }
    if (name != "name" && name != "dir") {
        Suggestion suggestion = {name};
        for (const char* known : {"name", "dir", "index"}) suggestion_consider(&suggestion, known);
        return fail(error, USAGE, "-o: the fields are {name}, {dir} and {index}, not {%.*s}%s", VT_STR_ARGS(field),
                    suggestion_text(suggestion).text);
    }
    if (is_padded) return fail(error, USAGE, "-o: {%.*s} is not a number and cannot be padded", VT_STR_ARGS(name));
    *value = name == "dir" ? input.folder : path_stem(input.path);
    // A model named "...glb" must not lead out of the pattern's folder.
    if (name == "name" && (*value == "" || *value == "." || *value == "..")) *value = "_";
    return true;
}

const char* pattern_expand(Arena* arena, Str pattern, const Input& input, usize index, Error* error) {
    Scratch scratch(arena);
    Array<char> path = {};
    defer { array_free(&path); };
    while (pattern.count) {
        Str piece = str_sub(pattern, 0, 1);
        usize length = 1;
        if (str_starts_with(pattern, "{{") || str_starts_with(pattern, "}}")) {
            length = 2;
        } else if (piece == "{" || piece == "}") {
            const usize close = str_find(pattern, '}');
            if (close == NOT_FOUND || close == 0) {
                fail(error, USAGE, "-o: a '%c' has no partner; write it twice for the brace itself", piece[0]);
                return nullptr;
            }
            if (!field_value(scratch, str_sub(pattern, 1, close - 1), input, index, &piece, error)) return nullptr;
            length = close + 1;
            // An empty {dir} takes its slash along, or "{dir}/a.png" would be in the root folder.
            const bool starts_name = !path.count || path[path.count - 1] == '/';
            while (!piece.count && starts_name && str_sub(pattern, length, 1) == "/") length++;
        }
        if (!array_append(&path, piece.data, piece.count)) break;
        pattern = str_sub(pattern, length);
    }
    const char* result = pattern.count ? nullptr : str_copy(arena, {path.data, path.count}).data;
    if (!result) fail_memory(error);
    return result;
}

bool pattern_check(const char* pattern, PictureFormat* format, Error* error) {
    Scratch scratch;
    const char* path = pattern_expand(scratch, pattern, {"model.glb", "folder"}, 0, error);
    if (!path) return false;
    const Str extension = str_ends_with(path, "/") ? "" : path_extension(path);
    if (is_standard_output(pattern) || str_equal_ignore_case(extension, ".png"))
        *format = PictureFormat::Png;
    else if (str_equal_ignore_case(extension, ".jpg") || str_equal_ignore_case(extension, ".jpeg"))
        *format = PictureFormat::Jpeg;
    else if (extension.count)
        return fail(error, USAGE, "-o: pictures are .png or .jpg, not %.*s", VT_STR_ARGS(extension));
    else
        return fail(error, USAGE, "-o: '%s' should end in .png or .jpg; to fill a folder, write '%s%s{name}.png'",
                    pattern, pattern, str_ends_with(pattern, "/") ? "" : "/");
    return true;
}

// One spelling for a path that need not exist yet: links are resolved as far as it does. Null when memory runs out.
static Str path_canonical(Arena* arena, Str path) {
    path = str_copy(arena, path);
    Str real;
    if (!path.data || path_real(arena, path.data, &real, nullptr)) return path.data ? real : path;
    if (path_dirname(path).count >= path.count) return path;
    const Str folder = path_canonical(arena, path_dirname(path)), name = path_basename(path);
    if (!folder.data || name == ".") return folder;
    const Str joined = name == ".." ? str_copy(arena, path_dirname(folder)) : path_join(arena, folder, name);
    return joined.data && path_real(arena, joined.data, &real, nullptr) ? real : joined;
}

struct Claim {
    const char* input;
    bool is_output;
};

static bool check_claims(const char* pattern, Slice<const Input> inputs, Slice<const char*> paths, Error* error) {
    Scratch scratch;
    Map<Str, Claim> claims = {};
    defer { map_free(&claims); };
    for (const Input& input : inputs) {
        const Str file = path_canonical(scratch, input.path);
        if (!file.data || !map_insert(&claims, file, {input.path, false})) return fail_memory(error);
    }
    for (usize i = 0; i < inputs.count; i++) {
        const Str file = path_canonical(scratch, paths[i]);
        const Claim* earlier = file.data ? map_find(&claims, file) : nullptr;
        if (earlier && !earlier->is_output)
            return fail(error, USAGE, "-o: writing %s would replace the input %s", paths[i], earlier->input);
        if (earlier)
            return fail(error, USAGE, "-o: both %s and %s would be written to %s; add %s to the pattern",
                        earlier->input, inputs[i].path, paths[i],
                        strstr(pattern, "{name}") ? "{dir} or {index}" : "{name} or {index}");
        if (!file.data || !map_insert(&claims, file, {inputs[i].path, true})) return fail_memory(error);
    }
    return true;
}

bool outputs_plan(Arena* arena, const char* pattern, Slice<const Input> inputs, Slice<const char*>* paths,
                  Error* error) {
    if (is_standard_output(pattern) && inputs.count > 1)
        return fail(error, USAGE, "-o: standard output takes one picture, and there are %zu models", inputs.count);
    *paths = arena_push_slice<const char*>(arena, inputs.count);
    if (!paths->data) return fail_memory(error);
    for (usize i = 0; i < inputs.count; i++) {
        (*paths)[i] = pattern_expand(arena, pattern, inputs[i], i, error);
        if (!(*paths)[i]) return false;
    }
    return is_standard_output(pattern) || check_claims(pattern, inputs, *paths, error);
}

struct Replacements {
    Map<Str, const char*> outputs; // those that exist, by their real paths
    const char* harmful;           // one that is a source too
};

static void note_source(const char* path, void* user) {
    auto* replacements = static_cast<Replacements*>(user);
    Scratch scratch;
    Str real;
    if (!path_real(scratch, path, &real, nullptr)) return;
    if (const char** output = map_find(&replacements->outputs, real)) replacements->harmful = *output;
}

bool outputs_spare_sources(const Options& options, Slice<const Input> inputs, Slice<const char*> paths, Error* error) {
    Arena arena = {};
    Replacements replacements = {};
    defer {
        map_free(&replacements.outputs);
        arena_release(&arena);
    };
    for (const char* path : paths) {
        if (is_standard_output(path)) continue;
        const Str file = path_canonical(&arena, path);
        if (!file.data || (file_kind(file.data) != FileKind::Missing && !map_insert(&replacements.outputs, file, path)))
            return fail_memory(error);
    }
    if (replacements.outputs.count == 0) return true;

    if (options.env) note_source(options.env, &replacements);
    if (replacements.harmful)
        return fail(error, USAGE, "-o: writing %s would replace the environment", replacements.harmful);
    for (const Input& input : inputs) {
        // Whatever else is wrong with a model is reported when its turn comes.
        const vt_model_desc desc = {sizeof desc, input.path, options.root};
        if (vt_list_model_files(&desc, note_source, &replacements, nullptr) == VT_ERROR_MEMORY)
            return fail_memory(error);
        if (replacements.harmful)
            return fail(error, USAGE, "-o: writing %s would replace a file that %s refers to", replacements.harmful,
                        input.path);
    }
    return true;
}

bool trace_path_check(const char* path, Error* error) {
    constexpr usize HEAD_SIZE = 256;
    MappedFile file = {};
    defer { file_unmap(&file); };
    if (!file_map(path, &file, nullptr) || file.bytes.count == 0) return true;
    const Str key = "\"traceEvents\"";
    return memmem(file.bytes.data, min(file.bytes.count, HEAD_SIZE), key.data, key.count) ||
           fail(error, USAGE, "--trace would replace %s, which is not a trace", path);
}

} // namespace vt
