#include "app/inputs.h"

#include "os/file.h"

#include <errno.h>

namespace vt {

static Status report_no_memory() {
    Error error;
    fail_memory(&error);
    return report_error(error);
}

static bool is_model_name(Str name) {
    const Str extension = path_extension(name);
    return str_equal_ignore_case(extension, ".glb") || str_equal_ignore_case(extension, ".gltf");
}

static Status add_input(Input input, Array<Input>* inputs) {
    return input.path && array_push(inputs, input) ? Status::Success : report_no_memory();
}

static Status collect_folder(Arena* arena, const char* path, Str relative, Array<Input>* inputs,
                             const std::atomic<bool>* stop) {
    if (stop && *stop) return Status::Failed;
    Scratch scratch(arena);
    Slice<FolderEntry> entries;
    Error error;
    if (!folder_list(scratch, path, &entries, &error)) return report_file_error(path, error);
    Status status = Status::Success;
    for (const FolderEntry& entry : entries) {
        if (str_starts_with(entry.name, ".")) continue;
        if (entry.kind == FileKind::Folder) {
            const Str child = path_join(scratch, path, entry.name);
            const Str below = relative.count ? path_join(arena, relative, entry.name) : str_copy(arena, entry.name);
            if (!child.data || !below.data) return report_no_memory();
            status = max(status, collect_folder(arena, child.data, below, inputs, stop));
        } else if (is_model_name(entry.name)) {
            status = max(status, add_input({path_join(arena, path, entry.name).data, relative}, inputs));
        }
    }
    return status;
}

static Status collect_argument(Arena* arena, const char* argument, Array<Input>* inputs,
                               const std::atomic<bool>* stop = nullptr) {
    if (file_kind(argument) != FileKind::Folder) return add_input({str_copy(arena, argument).data, ""}, inputs);
    const usize before = inputs->count;
    const Status status = collect_folder(arena, argument, "", inputs, stop);
    if (status != Status::Success || inputs->count > before) return status;
    print_line(stderr, "%s: there is no .gltf or .glb file in this folder", argument);
    return Status::Failed;
}

Status inputs_collect(Arena* arena, Slice<const char* const> arguments, Array<Input>* inputs,
                      const std::atomic<bool>* stop) {
    Status status = Status::Success;
    for (const char* argument : arguments) status = max(status, collect_argument(arena, argument, inputs, stop));
    return status;
}

// The list may be a pipe. A failure leaves its cause in errno.
static bool read_list(const char* list, Array<char>* text) {
    FILE* stream = Str(list) == "-" ? stdin : fopen(list, "re");
    if (!stream) return false;
    char block[16 * KIB];
    bool fits = true;
    while (const usize count = fits ? fread(block, 1, sizeof block, stream) : 0)
        fits = array_append(text, block, count);
    const int cause = !fits ? ENOMEM : ferror(stream) ? errno : 0;
    if (stream != stdin) fclose(stream);
    errno = cause;
    return cause == 0;
}

Status inputs_collect_list(Arena* arena, const char* list, Array<Input>* inputs) {
    const char* shown = Str(list) == "-" ? "standard input" : list;
    Array<char> text = {};
    defer { array_free(&text); };
    if (!read_list(list, &text)) {
        print_line(stderr, "%s: cannot read the list: %s", shown, strerror(errno));
        return Status::Failed;
    }
    Str rest = {text.data, text.count};
    if (str_starts_with(rest, "\xef\xbb\xbf")) rest = str_sub(rest, 3);
    const char separator = rest.count && str_find(rest, '\0') != NOT_FOUND ? '\0' : '\n';
    Status status = Status::Success;
    while (rest.count) {
        Str name = str_split(&rest, separator);
        if (separator == '\n' && str_ends_with(name, "\r")) name.count--;
        Scratch scratch(arena);
        const char* argument = str_copy(scratch, name).data;
        if (!argument) return report_no_memory();
        if (*argument) status = max(status, collect_argument(arena, argument, inputs));
    }
    if (inputs->count || status != Status::Success) return status;
    print_line(stderr, "%s: the list names no file", shown);
    return Status::Failed;
}

} // namespace vt
