// Fast hashes that are not cryptographic. All but hash_untrusted are the same in every run.
#pragma once

#include "base/str.h"

#define WYHASH_CONDOM 2 // or eight chosen bytes would make the hash forget all before them
#include <wyhash/wyhash.h>

namespace vt {

// To hash several pieces, pass the hash so far as the seed.
inline u64 hash_bytes(const void* data, usize size, u64 seed = 0) { return wyhash(data, size, seed, _wyp); }
inline u64 hash_bytes(Bytes bytes, u64 seed = 0) { return hash_bytes(bytes.data, bytes.count, seed); }
inline u64 hash_str(Str text, u64 seed = 0) { return hash_bytes(text.data, text.count, seed); }
inline u64 hash_combine(u64 a, u64 b) { return wyhash64(a, b); }
inline u64 hash_u64(u64 value) { return wyhash64(value, 0); }

// For the tables whose keys a file chooses. The seed is an address, which differs in each run, so that no file can be
// made whose keys all collide.
inline constexpr char HASH_ANCHOR = 0;
inline u64 hash_untrusted(Bytes bytes) { return hash_bytes(bytes, reinterpret_cast<uintptr_t>(&HASH_ANCHOR)); }

} // namespace vt
