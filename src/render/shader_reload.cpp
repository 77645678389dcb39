#include "render/shader_reload.h"

#include "os/file.h"
#include "os/process.h"
#include "render/shader_sources.h"

namespace vt {
namespace {

constexpr u32 MAX_COMPILERS = 16;
constexpr u64 LOOK_INTERVAL_NS = 4'000'000;
constexpr u32 SPIRV_MAGIC = 0x07230203;

// ---- On the reload's thread

// Sets the hashes of `shaders`, and *all to one hash of them.
bool hash_sources(const char* folder, Slice<ShaderCode> shaders, u64* all, Error* error) {
    ShaderSources sources = {folder};
    defer { shader_sources_release(&sources); };
    if (!shader_sources_hash_shared(&sources, all, error)) return false;
    if (*all != built_in_shaders().shared_hash)
        return fail(error, ErrorCode::Unsupported,
                    "%s/shared: a header has changed, and C++ reads it too, so this needs a rebuild", folder);
    for (ShaderCode& shader : shaders) {
        if (!shader_sources_hash(&sources, shader.name, &shader.source_hash, error)) return false;
        *all = hash_combine(*all, shader.source_hash);
    }
    return true;
}

bool start_compiler(const ShaderReload& reload, const ShaderCode& shader, Process* process, Error* error) {
    const Slice<const char* const> flags = built_in_shaders().flags;
    Scratch scratch;
    const char* path = path_join(scratch, reload.round_folder, shader.name).data;
    const char* const ending[] = {path, "-o", "-", nullptr};
    auto** arguments = arena_push<const char*>(scratch, 1 + flags.count + count_of(ending));
    if (!path || !arguments) return fail_memory(error);
    usize count = 0;
    arguments[count++] = reload.round_compiler;
    for (const char* flag : flags) arguments[count++] = flag;
    for (const char* argument : ending) arguments[count++] = argument;
    return process_start(process, arguments, error);
}

bool finish_compiler(ShaderReload* reload, ShaderCode* shader, Process* process, Error* error) {
    while (!process_has_ended(process))
        if (event_wait(&reload->cancelled, LOOK_INTERVAL_NS)) return fail(error, ErrorCode::Cancelled, "cancelled");
    Bytes code, messages;
    if (!process_read(*process, &reload->round, &code, &messages, error)) return false;
    shader->code = {reinterpret_cast<const u32*>(code.data), code.count / sizeof(u32)};
    if (!process->has_failed && shader->code.count && shader->code[0] == SPIRV_MAGIC) return true;
    const Str text = str_trim(str_from_bytes(messages));
    if (text.count) return fail(error, ErrorCode::Format, "%.*s", VT_STR_ARGS(text));
    return fail(error, ErrorCode::Io, "%s: %s failed, and gave no reason", shader->name, reload->round_compiler);
}

bool compile_changed(ShaderReload* reload, Error* error) {
    Scratch scratch;
    auto** changed = arena_push<ShaderCode*>(scratch, reload->next.count);
    if (!changed) return fail_memory(error);
    usize count = 0;
    for (usize i = 0; i < reload->next.count; i++) {
        reload->next[i].code = reload->current[i].code;
        if (reload->next[i].source_hash != reload->current[i].source_hash) changed[count++] = &reload->next[i];
    }
    Process processes[MAX_COMPILERS] = {};
    defer {
        for (Process& process : processes) process_release(&process);
    };
    const u32 width = min(cpu_count(), MAX_COMPILERS);
    for (usize done = 0, started = 0; done < count; done++) {
        for (; started < min(count, done + width); started++)
            if (!start_compiler(*reload, *changed[started], &processes[started % width], error)) return false;
        if (!finish_compiler(reload, changed[done], &processes[done % width], error)) return false;
        process_release(&processes[done % width]);
    }
    return true;
}

// A file that is saved while the compiler runs would leave code that its hash does not describe.
bool compile_until_still(ShaderReload* reload, Error* error) {
    u64 before = 0, after = 0;
    if (!hash_sources(reload->round_folder, reload->next, &after, error)) return false;
    bool is_compiled = false;
    do {
        before = after;
        is_compiled = compile_changed(reload, error);
        if (event_is_set(&reload->cancelled) || !hash_sources(reload->round_folder, reload->next, &after, error))
            return false;
    } while (after != before);
    return is_compiled;
}

void run_round(ShaderReload* reload) {
    reload->has_failed = !compile_until_still(reload, &reload->error);
    event_set(&reload->finished);
}

// ---- On the caller's

template <typename T>
Slice<T> copy_of(Arena* arena, Slice<const T> items) {
    return {arena_copy(arena, items.data, items.count), items.count};
}

bool start_round(ShaderReload* reload, Error* error) {
    arena_reset(&reload->round);
    reload->round_folder = str_copy(&reload->round, std::exchange(reload->folder, nullptr)).data;
    reload->round_compiler = str_copy(&reload->round, reload->compiler).data;
    if (!reload->current.data) reload->current = copy_of(&reload->kept, built_in_shaders().shaders);
    reload->next = copy_of(&reload->round, built_in_shaders().shaders);
    if (!reload->round_folder || !reload->round_compiler || !reload->current.data || !reload->next.data)
        return fail_memory(error);
    reload->finished.state = 0;
    return thread_start(&reload->thread, "shader reload", run_round, reload, error);
}

bool is_same_code(Spirv a, Spirv b) { return a.count == b.count && memcmp(a.data, b.data, a.count * sizeof(u32)) == 0; }

void replace_code(Slice<PipelineRecipe> recipes, Spirv old, Spirv fresh) {
    for (PipelineRecipe& recipe : recipes) {
        Spirv* stages[] = {&recipe.compute, &recipe.vertex, &recipe.fragment};
        for (Spirv* code : stages)
            if (code->data == old.data) *code = fresh;
    }
}

} // namespace

bool shader_reload_start(ShaderReload* reload, const char* folder, Error* error) {
    Scratch scratch;
    Str real;
    if (!path_real(scratch, folder, &real, error)) return false;
    const char* compiler = getenv("GLSLC");
    arena_reset(&reload->request);
    reload->compiler = str_copy(&reload->request, compiler && *compiler ? compiler : "glslc").data;
    reload->folder = reload->compiler ? str_copy(&reload->request, real).data : nullptr;
    if (!reload->folder) return fail_memory(error);
    return reload->thread.running || start_round(reload, error);
}

bool shader_reload_poll(ShaderReload* reload, bool* is_compiled, Error* error) {
    *is_compiled = false;
    if (!reload->thread.running || !event_is_set(&reload->finished)) return true;
    thread_join(&reload->thread);
    // A later request overtakes this round, unless the round has code to deliver.
    if (reload->has_failed && reload->folder) return start_round(reload, error);
    if (reload->has_failed) *error = reload->error;
    *is_compiled = !reload->has_failed;
    return !reload->has_failed;
}

bool shader_reload_apply(ShaderReload* reload, Pipelines* pipelines, u32* changed, Error* error) {
    Slice<PipelineRecipe> recipes = {};
    u32 count = 0;
    for (usize i = 0; i < reload->next.count; i++) {
        const Spirv old = reload->current[i].code;
        Spirv& code = reload->next[i].code;
        if (is_same_code(code, old)) {
            code = old;
            continue;
        }
        if (count++ == 0) recipes = copy_of(&reload->kept, pipelines->recipes);
        code = copy_of(&reload->kept, code);
        if (!recipes.data || !code.data) return fail_memory(error);
        replace_code(recipes, old, code);
    }
    if (count && !pipelines_replace(pipelines, recipes)) return fail_memory(error);
    for (usize i = 0; i < reload->next.count; i++) reload->current[i] = reload->next[i];
    *changed = count;
    return true;
}

bool shader_reload_resume(ShaderReload* reload, Error* error) { return !reload->folder || start_round(reload, error); }

void shader_reload_destroy(ShaderReload* reload) {
    event_set(&reload->cancelled);
    thread_join(&reload->thread);
    arena_release(&reload->round);
    arena_release(&reload->request);
    arena_release(&reload->kept);
}

} // namespace vt
