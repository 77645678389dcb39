#include "render/glsl_compiler.h"

#include "base/array.h"
#include "formats/spirv.h"
#include "os/file.h"
#include "os/memory_file.h"
#include "os/process.h"
#include "os/thread.h"

namespace vt {
namespace {

constexpr u64 LOOK_INTERVAL_NS = 1'000'000;

bool fail_with_messages(Str messages, Str path, Str name, Error* error) {
    Array<char> text = {};
    defer { array_free(&text); };
    for (usize at = 0; at != NOT_FOUND; messages = str_sub(messages, at == NOT_FOUND ? at : at + path.count)) {
        at = str_find(messages, path);
        if (!array_append(&text, messages.data, min(at, messages.count)) ||
            (at != NOT_FOUND && !array_append(&text, name.data, name.count)))
            return fail_memory(error);
    }
    return fail(error, ErrorCode::Format, "%.*s", int(text.count), text.data);
}

bool compile(Arena* arena, const char* path, const char* name, Bytes* spirv, Error* error) {
    const char* chosen = getenv("GLSLC");
    const char* compiler = chosen && *chosen ? chosen : "glslc";
    // Not optimised, which keeps the names for our messages. The driver optimises it all the same.
    const char* const arguments[] = {
        compiler, "--target-env=vulkan1.2", "-x", "glsl", "-fshader-stage=frag", path, "-o", "-", nullptr};
    Process process = {};
    defer { process_release(&process); };
    Error cause;
    if (!process_start(&process, arguments, &cause))
        return fail(error, ErrorCode::Unsupported,
                    "%s: GLSL needs a compiler (%s). Install glslc, name it in $GLSLC, or give SPIR-V.", name,
                    cause.message);
    for (Event never = {}; !process_has_ended(&process);) event_wait(&never, LOOK_INTERVAL_NS);
    Bytes messages;
    if (!process_read(process, arena, spirv, &messages, error)) return false;
    if (!process.has_failed && spirv_has_magic(*spirv)) return true;
    const Str text = str_trim(str_from_bytes(messages));
    if (text.count) return fail_with_messages(text, path, name, error);
    return fail(error, ErrorCode::Io, "%s: %s failed, and gave no reason", name, compiler);
}

} // namespace

bool glsl_compile_file(Arena* arena, const char* path, const char* name, Bytes* spirv, Error* error) {
    Str real; // which cannot be taken for an option
    return path_real(arena, path, &real, error) && compile(arena, real.data, name, spirv, error);
}

bool glsl_compile_text(Arena* arena, Str text, const char* name, Bytes* spirv, Error* error) {
    MemoryFile file;
    if (!memory_file_create(&file, str_bytes(text), error)) return false;
    defer { memory_file_close(&file); };
    return compile(arena, file.path, name, spirv, error);
}

} // namespace vt
