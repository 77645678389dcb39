#include "os/file.h"

#include "base/array.h"
#include "base/pages.h"
#include "os/clock.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace vt {

bool fail_errno(Error* error, const char* path, const char* action) {
    const ErrorCode code = errno == ENOMEM ? ErrorCode::OutOfMemory : ErrorCode::Io;
    return fail(error, code, "%s: cannot %s: %s", path, action, strerror(errno));
}

static FileKind kind_from_mode(mode_t mode) {
    return S_ISREG(mode) ? FileKind::Regular : S_ISDIR(mode) ? FileKind::Folder : FileKind::Other;
}

static bool require_regular(const char* path, const struct stat& status, Error* error) {
    if (S_ISREG(status.st_mode)) return true;
    return fail(error, ErrorCode::Io, "%s: %s", path,
                S_ISDIR(status.st_mode) ? "is a folder, not a file" : "is not a regular file");
}

static FileStamp stamp_from_status(const struct stat& status) {
    // Unsigned, because a time stamp can be set beyond what 64 bits of nanoseconds hold.
    auto nanoseconds = [](timespec time) { return i64(u64(time.tv_sec) * NS_PER_SECOND + u64(time.tv_nsec)); };
    return {status.st_dev, status.st_ino, u64(status.st_size), nanoseconds(status.st_mtim),
            nanoseconds(status.st_ctim)};
}

FileKind file_kind(const char* path) {
    struct stat status;
    return stat(path, &status) == 0 ? kind_from_mode(status.st_mode) : FileKind::Missing;
}

bool file_stamp(const char* path, FileStamp* stamp, Error* error) {
    struct stat status;
    if (stat(path, &status) != 0) return fail_errno(error, path, "open");
    *stamp = stamp_from_status(status);
    return require_regular(path, status, error);
}

// The kind is checked before opening, which can itself act on a device, and again after, in case it has changed.
static bool open_regular(const char* path, int* file, FileStamp* stamp, Error* error) {
    if (!file_stamp(path, stamp, error)) return false;
    *file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (*file < 0) return fail_errno(error, path, "open");
    struct stat status;
    const bool regular =
        fstat(*file, &status) == 0 ? require_regular(path, status, error) : fail_errno(error, path, "open");
    if (regular)
        *stamp = stamp_from_status(status);
    else
        close(*file);
    return regular;
}

// Fills the buffer, or shortens it at the end of the file.
static bool read_into(int file, Slice<u8>* buffer) {
    for (usize done = 0; done < buffer->count;) {
        const ssize_t count = read(file, buffer->data + done, buffer->count - done);
        if (count < 0 && errno != EINTR) return false;
        if (count == 0) buffer->count = done;
        if (count > 0) done += usize(count);
    }
    return true;
}

bool file_read(Arena* arena, const char* path, Bytes* bytes, Error* error, FileStamp* stamp) {
    *bytes = {};
    int file;
    FileStamp opened;
    if (!open_regular(path, &file, &opened, error)) return false;
    defer { close(file); };
    Slice<u8> buffer = {arena_push_bytes_uninit(arena, opened.size + FILE_READ_PADDING, CACHE_LINE), opened.size};
    if (!buffer.data)
        return fail(error, ErrorCode::OutOfMemory, "%s: out of memory for its %zu bytes", path, buffer.count);
    if (!read_into(file, &buffer)) return fail_errno(error, path, "read");
    memset(buffer.end(), 0, FILE_READ_PADDING);
    *bytes = buffer;
    if (stamp) *stamp = opened;
    return true;
}

Str file_read_status(Arena* arena, const char* path) {
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return {};
    defer { close(file); };
    u8 storage[8 * KIB];
    Slice<u8> buffer = slice_of(storage);
    return read_into(file, &buffer) ? str_copy(arena, str_from_bytes(buffer)) : Str{};
}

static bool map_copy(const char* path, int file, MappedFile* mapped, Error* error) {
    const usize size = mapped->stamp.size;
    void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) return fail_errno(error, path, "map");
    madvise(pages, size, MADV_HUGEPAGE);
    Slice<u8> copy = {static_cast<u8*>(pages), size};
    const bool is_whole =
        (read_into(file, &copy) || fail_errno(error, path, "read")) &&
        (copy.count == size || fail(error, ErrorCode::Io, "%s: shrank while it was being read", path));
    if (is_whole)
        mapped->bytes = copy;
    else
        munmap(pages, size);
    return is_whole;
}

bool file_map(const char* path, MappedFile* mapped, Error* error, Mapping mapping) {
    *mapped = {};
    int file;
    if (!open_regular(path, &file, &mapped->stamp, error)) return false;
    defer { close(file); };
    if (mapped->stamp.size == 0) {
        mapped->bytes = str_bytes("");
        return true;
    }
    if (mapping == Mapping::Copy) return map_copy(path, file, mapped, error);
    const void* pages = mmap(nullptr, mapped->stamp.size, PROT_READ, MAP_PRIVATE, file, 0);
    if (pages == MAP_FAILED) return fail_errno(error, path, "map");
    mapped->bytes = {static_cast<const u8*>(pages), mapped->stamp.size};
    return true;
}

void file_unmap(MappedFile* file) {
    if (file->bytes.count) munmap(const_cast<u8*>(file->bytes.data), file->bytes.count);
    *file = {};
}

void file_prefault(Bytes mapped) {
    constexpr int POPULATE_READ = 22; // since Linux 5.14, and missing from older headers
    if (mapped.count == 0) return;
    const usize lead = reinterpret_cast<uintptr_t>(mapped.data) % page_size();
    u8* first_page = const_cast<u8*>(mapped.data) - lead;
    if (madvise(first_page, lead + mapped.count, POPULATE_READ) != 0)
        madvise(first_page, lead + mapped.count, MADV_WILLNEED);
}

bool descriptor_write(int file, Bytes bytes) {
    while (bytes.count) {
        const ssize_t count = write(file, bytes.data, bytes.count);
        if (count < 0 && errno != EINTR) return false;
        if (count > 0) bytes = bytes.from(usize(count));
    }
    return true;
}

constexpr const char* TEMPORARY_PREFIX = ".vitrine-";
constexpr const char* TEMPORARY_SUFFIX = ".tmp";

// Gives errno's value, or 0. `old` is the file that is being replaced, or null.
static int write_and_rename(const char* path, Slice<const Bytes> pieces, const struct stat* old) {
    Scratch scratch;
    const Str temporary = str_format(scratch, "%.*s/%s%d-%llx%s", VT_STR_ARGS(path_dirname(path)), TEMPORARY_PREFIX,
                                     gettid(), static_cast<unsigned long long>(clock_wall_ns()), TEMPORARY_SUFFIX);
    if (!temporary.data) return ENOMEM;
    const int file = open(temporary.data, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0) return errno;
    if (old) fchmod(file, old->st_mode & 0777);

    int cause = 0;
    for (const Bytes piece : pieces)
        if (!cause && !descriptor_write(file, piece)) cause = errno;
    // Network file systems report a full disk only on closing.
    if (close(file) != 0 && !cause) cause = errno;
    if (!cause && rename(temporary.data, path) != 0) cause = errno;
    if (cause) unlink(temporary.data);
    return cause;
}

bool file_write_pieces(const char* path, Slice<const Bytes> pieces, Error* error) {
    struct stat old;
    const bool replacing = stat(path, &old) == 0;
    if (replacing && !require_regular(path, old, error)) return false;
    // /dev/stdout can lead to a regular file, yet the rename would replace the system's link.
    if (path_dirname(path) == "/dev") return fail(error, ErrorCode::Io, "%s: is not a regular file", path);

    // Another process, perhaps on another machine, may take the temporary file for a stale one and remove it.
    constexpr u32 ATTEMPTS = 4;
    int cause = ENOENT;
    for (u32 i = 0; i < ATTEMPTS && (cause == ENOENT || cause == ESTALE); i++)
        cause = write_and_rename(path, pieces, replacing ? &old : nullptr);
    errno = cause;
    return !cause || fail_errno(error, path, "write");
}

bool file_claim(const char* path, Error* error) {
    const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file >= 0) close(file);
    return file >= 0 || fail_errno(error, path, "write");
}

bool file_write_with_folder(const char* path, Bytes bytes, Error* error) {
    Scratch scratch;
    const Str folder = str_copy(scratch, path_dirname(path));
    if (!folder.data) return fail_memory(error);
    return folder_create(folder.data, error) && file_write(path, bytes, error);
}

bool file_remove(const char* path, Error* error) {
    return unlink(path) == 0 || errno == ENOENT || fail_errno(error, path, "remove");
}

bool folder_create(const char* path, Error* error, u32 mode) {
    if (file_kind(path) == FileKind::Folder) return true;
    Scratch scratch;
    const usize length = strlen(path);
    char* partial = arena_copy(scratch, path, length + 1);
    if (!partial) return fail_memory(error);
    for (usize end = min<usize>(length, 1); end <= length; end++) {
        if (end < length && path[end] != '/') continue;
        partial[end] = '\0';
        if (mkdir(partial, mode) != 0) {
            const int cause = errno == EEXIST ? ENOTDIR : errno;
            if (file_kind(partial) != FileKind::Folder)
                return fail(error, ErrorCode::Io, "%s: cannot create the folder: %s", path, strerror(cause));
        }
        partial[end] = path[end];
    }
    return true;
}

static FileKind entry_kind(DIR* folder, const dirent* entry) {
    if (entry->d_type != DT_UNKNOWN) return kind_from_mode(DTTOIF(entry->d_type));
    struct stat status;
    const bool found = fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0;
    return found ? kind_from_mode(status.st_mode) : FileKind::Missing;
}

bool folder_list(Arena* arena, const char* path, Slice<FolderEntry>* entries, Error* error) {
    *entries = {};
    DIR* folder = opendir(path);
    if (!folder) return fail_errno(error, path, "list");
    Array<FolderEntry> found = {};
    defer {
        closedir(folder);
        array_free(&found);
    };
    for (;;) {
        errno = 0;
        const dirent* entry = readdir(folder);
        if (!entry && errno != 0) return fail_errno(error, path, "list");
        if (!entry) break;
        if (Str(entry->d_name) == "." || Str(entry->d_name) == "..") continue;
        const Str name = str_copy(arena, entry->d_name);
        if (!name.data || !array_push(&found, {name, entry_kind(folder, entry)})) return fail_memory(error);
    }
    sort(found.data, found.count,
         [](const FolderEntry& a, const FolderEntry& b) { return str_compare(a.name, b.name) < 0; });
    FolderEntry* copy = arena_copy(arena, found.data, found.count);
    if (!copy) return fail_memory(error);
    *entries = {copy, found.count};
    return true;
}

// Whether `test(folder, entry)` holds for an entry. It keeps none, so the folder may be of any size.
template <typename Test>
static bool any_entry(const char* path, Test test) {
    DIR* folder = opendir(path);
    if (!folder) return false;
    defer { closedir(folder); };
    while (const dirent* entry = readdir(folder))
        if (Str(entry->d_name) != "." && Str(entry->d_name) != ".." && test(folder, entry)) return true;
    return false;
}

bool folder_is_empty(const char* path) {
    return !any_entry(path, [](DIR*, const dirent*) { return true; });
}

bool folder_has_links(const char* path) {
    return any_entry(path,
                     [](DIR* folder, const dirent* entry) { return entry_kind(folder, entry) == FileKind::Other; });
}

void folder_clear_temporaries(const char* path, i64 before_ns) {
    any_entry(path, [&](DIR* folder, const dirent* entry) {
        struct stat status;
        if (str_starts_with(entry->d_name, TEMPORARY_PREFIX) && str_ends_with(entry->d_name, TEMPORARY_SUFFIX) &&
            fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            stamp_from_status(status).modified_ns < before_ns)
            unlinkat(dirfd(folder), entry->d_name, 0);
        return false;
    });
}

} // namespace vt
