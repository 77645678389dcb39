#include "asset/load.h"

#include "asset/cook.h"
#include "asset/model_check.h"
#include "base/hash.h"
#include "os/clock.h"

namespace vt {
namespace {

CacheKey model_key(u64 hash) { return {"model", hash}; }

// The options that can change the blob are part of the key. A link to a model is not followed, since the model's other
// files are looked for beside the link.
bool key_make(const LoadOptions& options, Arena* arena, u64* key, Str* real_root) {
    const char* folder = str_copy(arena, path_dirname(options.path)).data;
    Str real_folder;
    if (!folder || !path_real(arena, folder, &real_folder, nullptr)) return false;
    if (options.root && !path_real(arena, options.root, real_root, nullptr)) return false;
    *key = hash_bytes(bytes_of(options.limits), options.keep_triangle_order);
    *key = hash_str(*real_root, hash_str(path_basename(options.path), hash_str(real_folder, *key)));
    return true;
}

bool load_warm(const LoadOptions& options, Str real_root, Asset* asset) {
    const TraceSpan span(pool_trace(options.pool), "read the cache");
    CacheEntry& entry = asset->entry;
    asset->from_cache = cache_open(options.cache, model_key(asset->key), &entry) &&
                        sources_unchanged(entry.label, options.path, real_root, options.pool) &&
                        cache_verify(entry, options.pool) && blob_view(entry.data, &asset->model) &&
                        model_check(asset->model, options.pool);
    if (!asset->from_cache) cache_release(&entry);
    asset->blob = entry.data;
    return asset->from_cache;
}

bool parse_and_cook(const LoadOptions& options, Sources* sources, Gltf* gltf, Asset* asset, Error* error) {
    const u64 parse_start = clock_now_ns();
    if (!gltf_open(options.path, {options.root, options.contents, options.mapping, options.limits}, gltf, error))
        return false;
    trace_add(pool_trace(options.pool), "parse", {}, parse_start, clock_now_ns());
    if (options.strict && gltf->warnings.count) return fail(error, ErrorCode::Format, "%s", gltf->warnings[0].data);

    progress_reach(options.progress, PROGRESS_PARSED);
    if (!cook_model(gltf, options, sources, &asset->pages, error)) return false;
    asset->blob = asset->pages;
    const bool viewed = blob_view(asset->blob, &asset->model);
    VT_ASSERT(viewed);
    return true;
}

bool load_cold(const LoadOptions& options, bool to_be_stored, Asset* asset, Error* error) {
    Sources sources = {};
    Gltf gltf = {};
    defer {
        gltf_close(&gltf);
        asset->label = sources.label;
    };
    if (to_be_stored) sources_begin(&sources, options.path, options.pool);
    const bool cooked = parse_and_cook(options, to_be_stored ? &sources : nullptr, &gltf, asset, error);
    return gltf_files_held_still(gltf, error) && cooked;
}

bool load(const LoadOptions& options, Asset* asset, Error* error) {
    if (options.cancel && *options.cancel) return fail(error, ErrorCode::Cancelled, "the load was cancelled");
    Arena arena = {};
    defer { arena_release(&arena); };
    Str real_root = "";
    const bool keyed = options.cache && !options.contents.data && key_make(options, &arena, &asset->key, &real_root);
    if (!(keyed && load_warm(options, real_root, asset)) && !load_cold(options, keyed, asset, error)) return false;
    const Model& model = asset->model;
    return !options.strict || model.warnings.count == 0 ||
           fail(error, ErrorCode::Format, "%s", model_text(model, model.warnings[0]));
}

} // namespace

bool asset_load(const LoadOptions& options, Asset* asset, Error* error) {
    *asset = {};
    if (!options.path && !options.contents.data) return fail(error, ErrorCode::InvalidArgument, "no path was given");
    LoadOptions filled = options;
    filled.limits = limits_filled(options.limits);
    if (!load(filled, asset, error)) {
        asset_free(asset);
        return error_prefix(error, "%s: ", model_label(options.path));
    }
    progress_reach(options.progress, PROGRESS_COOKED);
    return true;
}

bool asset_store(const Cache* cache, const Asset& asset, Pool* pool, Error* error) {
    return !cache || asset.label.count == 0 ||
           cache_write(cache, model_key(asset.key), asset.label, asset.blob, pool, error);
}

void asset_free(Asset* asset) {
    cache_release(&asset->entry);
    blob_free(asset->pages);
    free(asset->label.data);
    *asset = {};
}

bool asset_time_parse(const char* path, f64* milliseconds, Error* error) {
    Arena arena = {};
    Gltf gltf = {};
    defer {
        gltf_close(&gltf);
        arena_release(&arena);
    };
    Bytes bytes;
    if (!file_read(&arena, path, &bytes, error)) return false;
    const u64 start = clock_now_ns();
    if (!gltf_parse(bytes, &gltf, error)) return error_prefix(error, "%s: ", path);
    *milliseconds = clock_ms_since(start);
    return true;
}

} // namespace vt
