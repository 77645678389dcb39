// Files and folders. An error's message starts with the path: "a.glb: cannot open: No such file or directory".
#pragma once

#include "os/path.h"

namespace vt {

// Changes whenever the file does. It has no padding, so it can be hashed and stored.
struct FileStamp {
    u64 device;
    u64 inode;
    u64 size;
    i64 modified_ns;
    i64 changed_ns; // ctime, which a program cannot set back

    bool operator==(const FileStamp&) const = default;
};

struct MappedFile {
    Bytes bytes; // page-aligned, unless the file is empty
    FileStamp stamp;
};

enum class FileKind { Missing, Regular, Folder, Other };

struct FolderEntry {
    Str name;      // terminated
    FileKind kind; // Other for a symbolic link
};

// Zeroed bytes that follow what file_read returns, so that text is terminated and SIMD code may read past the end.
constexpr usize FILE_READ_PADDING = 64;

// These follow symbolic links. The last three accept only regular files, and never block on a pipe or a device.
FileKind file_kind(const char* path);
[[nodiscard]] bool file_stamp(const char* path, FileStamp* stamp, Error* error);
[[nodiscard]] bool file_read(Arena* arena, const char* path, Bytes* bytes, Error* error, FileStamp* stamp = nullptr);
enum class Mapping {
    InPlace, // touching a part that another program has since cut off raises SIGBUS
    Copy     // in pages of our own, which takes longer
};
// Read-only.
[[nodiscard]] bool file_map(const char* path, MappedFile* mapped, Error* error, Mapping mapping = Mapping::InPlace);
// A zeroed MappedFile is allowed.
void file_unmap(MappedFile* file);
// Maps a part's pages in one call, which is cheaper than a fault for each when all of it will be read.
void file_prefault(Bytes mapped);
// The first few kilobytes of a file of /proc or /sys, whose stated size means nothing. Empty on any failure.
Str file_read_status(Arena* arena, const char* path);

// Writes a temporary file beside `path` and renames it, so that a reader sees the old file or the whole new one. It
// replaces only a regular file, or a link to one, and does not wait for the disk.
[[nodiscard]] bool file_write_pieces(const char* path, Slice<const Bytes> pieces, Error* error);
[[nodiscard]] inline bool file_write(const char* path, Bytes bytes, Error* error) {
    return file_write_pieces(path, {&bytes, 1}, error);
}
// Creates an empty file, to reserve a name. Fails, with errno at EEXIST, if anything has that name.
[[nodiscard]] bool file_claim(const char* path, Error* error);
// Makes the file's folder first.
[[nodiscard]] bool file_write_with_folder(const char* path, Bytes bytes, Error* error);
// To a descriptor that is open. A failure leaves its cause in errno.
[[nodiscard]] bool descriptor_write(int file, Bytes bytes);
// A file that is already gone is no error.
bool file_remove(const char* path, Error* error);

// With any missing parents. One that exists is no error.
[[nodiscard]] bool folder_create(const char* path, Error* error, u32 mode = 0777);
// Sorted by name, without "." and "..".
[[nodiscard]] bool folder_list(Arena* arena, const char* path, Slice<FolderEntry>* entries, Error* error);
// Whether it has no entries, or cannot be listed.
bool folder_is_empty(const char* path);
bool folder_has_links(const char* path);
// Removes the temporary files that killed writers left before that time. A writer that is still alive starts again.
void folder_clear_temporaries(const char* path, i64 before_ns);

// "PATH: cannot ACTION: " and what errno says.
bool fail_errno(Error* error, const char* path, const char* action);

} // namespace vt
