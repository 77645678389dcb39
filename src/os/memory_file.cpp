#include "os/memory_file.h"

#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

namespace vt {

bool memory_file_create(MemoryFile* file, Bytes contents, Error* error) {
    const int first = memfd_create("contents", MFD_CLOEXEC);
    // A child's standard streams are replaced, and ours may be closed, so it keeps clear of their numbers.
    file->descriptor = first >= 0 && descriptor_write(first, contents) ? fcntl(first, F_DUPFD, STDERR_FILENO + 1) : -1;
    const int cause = errno;
    if (first >= 0) close(first);
    snprintf(file->path, sizeof file->path, "/proc/self/fd/%d", file->descriptor);
    return file->descriptor >= 0 || fail(error, ErrorCode::Io, "cannot make a file in memory: %s", strerror(cause));
}

void memory_file_close(MemoryFile* file) { close(std::exchange(file->descriptor, -1)); }

} // namespace vt
