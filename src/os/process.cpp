#include "os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

namespace vt {

static int spawn(Process* process, const char* const* arguments) {
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&files);
    posix_spawnattr_init(&attributes);
    defer {
        posix_spawn_file_actions_destroy(&files);
        posix_spawnattr_destroy(&attributes);
    };
    // Our threads block signals, and a child would inherit that.
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    if (const int code = posix_spawn_file_actions_adddup2(&files, process->output, STDOUT_FILENO)) return code;
    if (const int code = posix_spawn_file_actions_adddup2(&files, process->messages, STDERR_FILENO)) return code;
    if (const int code = posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0)) return code;
    return posix_spawnp(&process->id, arguments[0], &files, &attributes, const_cast<char* const*>(arguments), environ);
}

bool process_start(Process* process, const char* const* arguments, Error* error) {
    *process = {0, memfd_create("output", MFD_CLOEXEC), memfd_create("messages", MFD_CLOEXEC), true};
    const int code = process->output < 0 || process->messages < 0 ? errno : spawn(process, arguments);
    if (code) process->id = 0;
    return !code || fail(error, ErrorCode::Io, "%s: cannot run: %s", arguments[0], strerror(code));
}

bool process_has_ended(Process* process) {
    int status = 0;
    if (!process->id) return true;
    if (waitpid(process->id, &status, WNOHANG) == 0) return false;
    process->id = 0;
    process->has_failed = status != 0;
    return true;
}

static bool read_all(int file, Arena* arena, Bytes* bytes, Error* error) {
    struct stat status;
    if (fstat(file, &status) == 0) {
        u8* data = arena_push_bytes_uninit(arena, usize(status.st_size), alignof(u64));
        if (!data) return fail_memory(error);
        *bytes = {data, usize(status.st_size)};
        if (pread(file, data, bytes->count, 0) == status.st_size) return true;
    }
    return fail(error, ErrorCode::Io, "cannot read a program's output: %s", strerror(errno));
}

bool process_read(const Process& process, Arena* arena, Bytes* output, Bytes* messages, Error* error) {
    return read_all(process.output, arena, output, error) && read_all(process.messages, arena, messages, error);
}

void process_release(Process* process) {
    if (!process_has_ended(process)) {
        kill(process->id, SIGKILL);
        while (waitpid(process->id, nullptr, 0) < 0 && errno == EINTR) {
        }
    }
    if (process->has_files && process->output >= 0) close(process->output);
    if (process->has_files && process->messages >= 0) close(process->messages);
    *process = {};
}

} // namespace vt
