#include "asset/cache.h"

#include "base/array.h"
#include "base/hash.h"
#include "os/clock.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

namespace vt {
namespace {

constexpr u64 ENTRY_MAGIC = 0x3165686361637476; // "vtcache1"
constexpr const char* ENTRY_EXTENSION = ".vtcache";
constexpr usize KEY_DIGITS = 16;
constexpr usize DATA_ALIGNMENT = 64;
constexpr usize HASH_PIECE = MIB;
constexpr usize HASH_STEP = KIB;
constexpr usize HASH_LOOKAHEAD = 4 * KIB;
// A writer touches its temporary all the time, so one that has been still for this long has lost its process.
constexpr i64 TEMPORARY_LIFE_NS = 600'000'000'000;

// An entry is this, the label, zeros up to DATA_ALIGNMENT, and the data.
struct EntryHeader {
    u64 magic;
    u64 key;
    u64 label_size;
    u64 label_hash;
    u64 data_size;
    u64 data_hash;
};

struct OwnFile {
    const char* path;
    u64 size;
    i64 used_ns;
    bool temporary;
};

// The hardware's prefetcher stops at the end of each page, and the hash would then wait for memory.
u64 hash_piece(Bytes bytes, u64 hash) {
    for (usize at = 0; at < bytes.count; at += HASH_STEP) {
        for (usize ahead = at + HASH_LOOKAHEAD; ahead < min(at + HASH_LOOKAHEAD + HASH_STEP, bytes.count);
             ahead += CACHE_LINE)
            __builtin_prefetch(bytes.data + ahead);
        hash = hash_bytes(bytes.data + at, min(HASH_STEP, bytes.count - at), hash);
    }
    return hash;
}

u64 data_offset(u64 label_size) { return align_up<u64>(sizeof(EntryHeader) + label_size, DATA_ALIGNMENT); }

const char* entry_path(Arena* arena, const Cache* cache, CacheKey key) {
    return str_format(arena, "%s/%s-%016" PRIx64 "%s", cache->folder, key.kind, key.hash, ENTRY_EXTENSION).data;
}

// As in "model-0123456789abcdef.vtcache".
bool is_entry_name(Str name) {
    const Str kind = str_split(&name, '-');
    for (const char digit : str_sub(name, 0, KEY_DIGITS))
        if (str_find("0123456789abcdef", digit) == NOT_FOUND) return false;
    return kind.count > 0 && str_sub(name, KEY_DIGITS) == ENTRY_EXTENSION;
}

// What file_write_pieces calls a file until it is whole.
bool is_temporary_name(Str name) { return str_starts_with(name, ".vitrine-") && str_ends_with(name, ".tmp"); }

bool list_own_files(Arena* arena, const Cache* cache, Slice<OwnFile>* files, Error* error) {
    *files = {};
    if (file_kind(cache->folder) == FileKind::Missing) return true;
    Slice<FolderEntry> entries;
    if (!folder_list(arena, cache->folder, &entries, error)) return false;
    files->data = arena_push<OwnFile>(arena, entries.count);
    if (!files->data) return fail_memory(error);
    for (const FolderEntry& entry : entries) {
        const bool temporary = is_temporary_name(entry.name);
        if (entry.kind != FileKind::Regular || !(temporary || is_entry_name(entry.name))) continue;
        const char* path = path_join(arena, cache->folder, entry.name).data;
        if (!path) return fail_memory(error);
        FileStamp stamp; // another process may have removed the file by now
        if (file_stamp(path, &stamp, nullptr))
            files->data[files->count++] = {path, stamp.size, stamp.modified_ns, temporary};
    }
    return true;
}

// An entry's modification time is when it was last used. The clock is finer than the file system's own.
void mark_used(const char* path) {
    const i64 now = clock_wall_ns();
    const timespec times[2] = {{0, UTIME_OMIT}, {now / 1'000'000'000, now % 1'000'000'000}};
    if (utimensat(AT_FDCWD, path, times, 0) != 0) utimensat(AT_FDCWD, path, nullptr, 0); // all that a non-owner may do
}

// Sweeps dead temporaries, and leaves room for `incoming` bytes that will replace the entry at `replaced`.
void make_room(const Cache* cache, u64 incoming, Str replaced) {
    Scratch scratch;
    Slice<OwnFile> files;
    if (!list_own_files(scratch, cache, &files, nullptr)) return;
    sort(files.data, files.count, [](const OwnFile& a, const OwnFile& b) { return a.used_ns > b.used_ns; });
    const i64 now = clock_wall_ns();
    u64 total = incoming;
    for (const OwnFile& file : files) {
        if (file.temporary) {
            if (file.used_ns < now - TEMPORARY_LIFE_NS) file_remove(file.path, nullptr);
        } else if (path_basename(file.path) != replaced) {
            total += file.size;
            if (total > cache->limit) file_remove(file.path, nullptr);
        }
    }
}

const char* variable(const char* name) {
    const char* value = getenv(name); // NOLINT(concurrency-mt-unsafe): nothing of ours sets variables
    return value && *value ? value : nullptr;
}

} // namespace

bool cache_init(Cache* cache, const char* folder, Error* error) {
    *cache = {.limit = CACHE_DEFAULT_LIMIT};
    u64 megabytes = 0;
    if (str_parse_u64(variable("VITRINE_CACHE_LIMIT_MB"), &megabytes)) cache->limit = min<u64>(megabytes, NONE) * MIB;

    const char* below = "";
    if (!folder || !*folder) folder = variable("VITRINE_CACHE_DIR");
    if (!folder && path_is_absolute(variable("XDG_CACHE_HOME"))) {
        folder = variable("XDG_CACHE_HOME");
        below = "/vitrine";
    } else if (!folder) {
        folder = variable("HOME");
        below = "/.cache/vitrine";
    }
    if (!folder) return fail(error, ErrorCode::Io, "there is no cache folder: set VITRINE_CACHE_DIR or HOME");
    if (usize(snprintf(cache->folder, sizeof(cache->folder), "%s%s", folder, below)) >= sizeof(cache->folder))
        return fail(error, ErrorCode::InvalidArgument, "the path of the cache folder is too long");
    return true;
}

u64 hash_in_parallel(Bytes bytes, Pool* pool) {
    const TraceSpan span(pool_trace(pool), "checksum");
    std::atomic<u64> sum = bytes.count;
    parallel_for(pool, Priority::Normal, bytes.count, HASH_PIECE,
                 [&](usize begin, usize end) { sum += hash_piece(bytes.sub(begin, end - begin), begin); });
    return sum;
}

bool cache_open(const Cache* cache, CacheKey key, CacheEntry* entry) {
    *entry = {};
    Scratch scratch;
    const char* path = entry_path(scratch, cache, key);
    if (!path || !file_map(path, &entry->file, nullptr)) return false;
    const Bytes bytes = entry->file.bytes;
    const EntryHeader header =
        bytes.count >= sizeof(EntryHeader) ? load_unaligned<EntryHeader>(bytes.data) : EntryHeader{};
    if (header.magic == ENTRY_MAGIC && header.key == key.hash && header.label_size <= bytes.count &&
        data_offset(header.label_size) <= bytes.count &&
        header.data_size == bytes.count - data_offset(header.label_size)) {
        entry->label = bytes.sub(sizeof(EntryHeader), header.label_size);
        entry->data = bytes.from(data_offset(header.label_size));
        if (hash_bytes(entry->label) == header.label_hash) {
            mark_used(path);
            return true;
        }
    }
    cache_release(entry);
    return false;
}

bool cache_verify(const CacheEntry& entry, Pool* pool) {
    return hash_in_parallel(entry.data, pool) == load_unaligned<EntryHeader>(entry.file.bytes.data).data_hash;
}

bool cache_read(const Cache* cache, CacheKey key, Pool* pool, CacheEntry* entry) {
    if (cache_open(cache, key, entry) && cache_verify(*entry, pool)) return true;
    cache_release(entry);
    return false;
}

void cache_release(CacheEntry* entry) {
    file_unmap(&entry->file);
    *entry = {};
}

bool cache_write(const Cache* cache, CacheKey key, Bytes label, Bytes data, Pool* pool, Error* error) {
    const TraceSpan span(pool_trace(pool), "write the cache", key.kind);
    const u64 size = data_offset(label.count) + data.count;
    if (size > cache->limit)
        return fail(error, ErrorCode::Io, "%s: the entry is larger than the cache's limit", cache->folder);
    Scratch scratch;
    const char* path = entry_path(scratch, cache, key);
    if (!path) return fail_memory(error);
    if (!folder_create(cache->folder, error, 0700)) return false;
    make_room(cache, size, path_basename(path));

    const EntryHeader header = {ENTRY_MAGIC,       key.hash,   label.count,
                                hash_bytes(label), data.count, hash_in_parallel(data, pool)};
    const u8 zeros[DATA_ALIGNMENT] = {};
    const Bytes pieces[] = {
        bytes_of(header), label, {zeros, data_offset(label.count) - sizeof(header) - label.count}, data};
    if (!file_write_pieces(path, slice_of(pieces), error)) return false;
    mark_used(path);
    make_room(cache, 0, {}); // others may have written meanwhile
    return true;
}

bool cache_stats(const Cache* cache, CacheStats* stats, Error* error) {
    *stats = {};
    Scratch scratch;
    Slice<OwnFile> files;
    if (!list_own_files(scratch, cache, &files, error)) return false;
    for (const OwnFile& file : files) {
        stats->entries += !file.temporary;
        stats->bytes += file.size;
    }
    return true;
}

bool cache_clear(const Cache* cache, Error* error) {
    Scratch scratch;
    Slice<OwnFile> files;
    if (!list_own_files(scratch, cache, &files, error)) return false;
    bool cleared = true;
    for (const OwnFile& file : files) cleared &= file_remove(file.path, error);
    return cleared;
}

} // namespace vt
