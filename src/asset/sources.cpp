#include "asset/sources.h"

#include "asset/cache.h"
#include "base/map.h"
#include "os/clock.h"

#include "cooker_identity.h"

namespace vt {
namespace {

constexpr i64 SECOND_NS = 1'000'000'000;
constexpr i64 FINE_TICK_NS = SECOND_NS / 10;        // kernels stamp files from a clock that steps by up to 10 ms
constexpr i64 COARSE_TICK_NS = SECOND_NS * 21 / 10; // FAT keeps even seconds

// A label is COOKER_IDENTITY and then, for each file, a SourceState and a terminated path.
constexpr Str IDENTITY = {COOKER_IDENTITY, sizeof(COOKER_IDENTITY)};

bool is_young(const FileStamp& stamp) {
    const bool coarse = stamp.modified_ns % SECOND_NS == 0 && stamp.changed_ns % SECOND_NS == 0;
    return stamp.changed_ns > clock_wall_ns() - (coarse ? COARSE_TICK_NS : FINE_TICK_NS);
}

bool hash_file(const char* path, const FileStamp& expected, Pool* pool, u64* hash) {
    MappedFile file = {};
    defer { file_unmap(&file); };
    if (!file_map(path, &file, nullptr, Mapping::Copy) || file.stamp != expected) return false;
    *hash = hash_in_parallel(file.bytes, pool);
    return true;
}

bool state_take(const char* path, const FileStamp& stamp, Pool* pool, SourceState* state) {
    *state = {.stamp = stamp, .exists = true, .hashed = is_young(stamp)};
    return !state->hashed || hash_file(path, stamp, pool, &state->hash);
}

// For each folder that was listed, and each name in it but for letter case, a hash of its spellings.
using Listing = Map<u64, u64>;

u64 spelling_key(u64 folder, Str name) {
    for (const char c : name) folder = hash_combine(folder, u8(ascii_lower(c)));
    return folder;
}

// Lists each folder once, however it is reached. Gives the key of the folder itself.
bool listing_add(Listing* listing, const char* folder, u64* key) {
    Scratch scratch;
    Str real;
    Slice<FolderEntry> entries = {};
    bool is_new = false;
    if (!path_real(scratch, folder, &real, nullptr)) return false;
    *key = hash_str(real);
    if (!map_find_or_insert(listing, *key, &is_new)) return false;
    if (!is_new || !folder_list(scratch, real.data, &entries, nullptr)) return true;
    for (const FolderEntry& entry : entries) {
        u64* spellings = map_find_or_insert(listing, spelling_key(*key, entry.name));
        if (!spellings) return false;
        *spellings += hash_str(entry.name);
    }
    return true;
}

// A path that leads nowhere is also looked for in other letter cases, so what stands for it is a hash of the names that
// could take the place of its first missing part.
u64 near_misses_hash(Str path, Listing* listing) {
    Scratch scratch;
    Str folder, name;
    for (Str missing = path;; missing = folder) {
        folder = str_copy(scratch, path_dirname(missing));
        name = path_basename(missing);
        if (!folder.data) return 0;
        if (folder.count >= missing.count || file_kind(folder.data) != FileKind::Missing) break;
    }
    u64 key = 0;
    if (!listing_add(listing, folder.data, &key)) return 0;
    const u64* spellings = map_find(listing, spelling_key(key, name));
    return hash_str(name, spellings ? *spellings : 0);
}

bool lies_within(const char* path, Str real_root) {
    Scratch scratch;
    Str real;
    return path_real(scratch, path, &real, nullptr) && path_is_inside(real, real_root);
}

bool state_holds(const char* path, const SourceState& state, Str real_root, Listing* listing, Pool* pool) {
    FileStamp stamp;
    if (!file_stamp(path, &stamp, nullptr)) return !state.exists && near_misses_hash(path, listing) == state.hash;
    if (!state.exists || stamp != state.stamp || (real_root.count && !lies_within(path, real_root))) return false;
    u64 hash = 0;
    return !state.hashed || (hash_file(path, stamp, pool, &hash) && hash == state.hash);
}

bool label_write(Sources* sources, Gltf* gltf, Pool* pool) {
    auto append = [&](Bytes bytes) { return array_append(&sources->label, bytes.data, bytes.count); };
    Slice<const GltfFile> files;
    if (!gltf_consulted_files(gltf, &files, nullptr) || !sources->model.exists ||
        files[0].stamp != sources->model.stamp || !append(str_bytes(IDENTITY)))
        return false;
    Listing listing = {};
    defer { map_free(&listing); };
    for (usize i = 0; i < files.count; i++) {
        const GltfFile& file = files[i];
        SourceState state = i == 0 ? sources->model : SourceState{};
        if (i > 0 && file.exists && !state_take(file.path.data, file.stamp, pool, &state)) return false;
        if (!file.exists) state.hash = near_misses_hash(file.path, &listing);
        if (!append(bytes_of(state)) || !append(str_bytes({file.path.data, file.path.count + 1}))) return false;
    }
    return true;
}

} // namespace

void sources_begin(Sources* sources, const char* model_path, Pool* pool) {
    FileStamp stamp;
    if (!file_stamp(model_path, &stamp, nullptr) || !state_take(model_path, stamp, pool, &sources->model))
        sources->model = {};
}

void sources_record(Sources* sources, Gltf* gltf, Pool* pool) {
    if (!label_write(sources, gltf, pool)) array_free(&sources->label);
}

bool sources_unchanged(Bytes label, const char* model_path, Str real_root, Pool* pool) {
    Str rest = str_from_bytes(label);
    if (!str_starts_with(rest, IDENTITY)) return false;
    rest = str_sub(rest, IDENTITY.count);
    // The label may reach the model through links that lead elsewhere than the caller's path does.
    FileStamp stamp;
    if (rest.count < sizeof(SourceState) || !file_stamp(model_path, &stamp, nullptr) ||
        stamp != load_unaligned<SourceState>(rest.data).stamp)
        return false;
    Listing listing = {};
    defer { map_free(&listing); };
    while (rest.count) {
        const Str path = str_sub(rest, sizeof(SourceState));
        const usize length = str_find(path, '\0');
        if (length == NOT_FOUND ||
            !state_holds(path.data, load_unaligned<SourceState>(rest.data), real_root, &listing, pool))
            return false;
        rest = str_sub(path, length + 1);
    }
    return true;
}

} // namespace vt
