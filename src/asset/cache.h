// A folder of files that only save time. Entries are published by rename and checksummed, so any number of threads and
// processes may share the folder and be killed at any moment. docs/cache.md has the rules.
#pragma once

#include "base/error.h"
#include "base/str.h"
#include "jobs/pool.h"
#include "os/file.h"

namespace vt {

constexpr u64 CACHE_DEFAULT_LIMIT = 4 * GIB;

// Only names the folder, which is made by the first write. There is nothing to free.
struct Cache {
    char folder[4096];
    u64 limit; // in bytes
};

struct CacheKey {
    const char* kind; // a few lower-case letters that start the file's name: "model", "environment", "pipelines"
    u64 hash;         // of everything that tells this entry from the others of its kind
};

// A mapped entry. The label is a small part that can be looked at before the data is checked.
struct CacheEntry {
    Bytes label; // aligned to 8 bytes
    Bytes data;  // aligned to 64 bytes
    MappedFile file;
};

struct CacheStats {
    u64 entries;
    u64 bytes;
};

// A null or empty folder means $VITRINE_CACHE_DIR, else $XDG_CACHE_HOME/vitrine, else ~/.cache/vitrine. The limit is
// $VITRINE_CACHE_LIMIT_MB or the default. Fails when that names no folder: carry on without a cache.
[[nodiscard]] bool cache_init(Cache* cache, const char* folder, Error* error);

// False when the entry is absent or damaged. A hit counts as a use, and is ended by cache_release.
[[nodiscard]] bool cache_read(const Cache* cache, CacheKey key, Pool* pool, CacheEntry* entry);
// cache_read in two steps: the first checks all but the data. Release the entry whatever the second says.
[[nodiscard]] bool cache_open(const Cache* cache, CacheKey key, CacheEntry* entry);
[[nodiscard]] bool cache_verify(const CacheEntry& entry, Pool* pool);
// A zeroed entry is allowed.
void cache_release(CacheEntry* entry);

// Replaces any entry with this key, and drops those used longest ago to stay under the limit. A failure leaves no
// trace and may be ignored.
bool cache_write(const Cache* cache, CacheKey key, Bytes label, Bytes data, Pool* pool, Error* error);

// A folder that does not exist is empty.
[[nodiscard]] bool cache_stats(const Cache* cache, CacheStats* stats, Error* error);
// Removes our own files and no others.
[[nodiscard]] bool cache_clear(const Cache* cache, Error* error);

// A hash of many bytes at the speed of memory. It is the same on any number of threads.
u64 hash_in_parallel(Bytes bytes, Pool* pool);

} // namespace vt
