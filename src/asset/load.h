// From a path to a cooked model, through the cache when there is one.
#pragma once

#include "asset/cache.h"
#include "asset/model.h"
#include "asset/progress.h"
#include "base/error.h"
#include "formats/limits.h"
#include "jobs/pool.h"

#include <atomic>

namespace vt {

// Hears of each texture of a cold load as soon as its texels are final, from a job, while others are still being
// cooked. Of the model it may read only that texture's entry and texels, and the sizes of their two tables.
struct CookListener {
    void (*texture_cooked)(CookListener* self, const Model& model, u32 texture);
};

// Zero means the default in every member but the path.
struct LoadOptions {
    const char* path;
    const char* root;   // no file outside this folder is read
    bool strict;        // the first warning fails the load
    const Cache* cache; // read only; asset_store writes
    Pool* pool;
    const std::atomic<bool>* cancel; // when it turns true the load soon fails with ErrorCode::Cancelled
    Limits limits;
    CookListener* listener;
    bool keep_triangle_order; // the file's, even where another would draw faster
    Progress* progress;       // is taken as far as PROGRESS_COOKED
    Bytes contents;           // in place of the file, for a load without the cache. The path may then be null
    Mapping mapping;
};

// May be moved by copying. Nothing in it changes before asset_free, so any number of threads may read it.
struct Asset {
    Model model;
    Bytes blob; // the bytes behind the model
    bool from_cache;

    // The blob's owner: an entry after a warm load, pages after a cold one.
    CacheEntry entry;
    Slice<u8> pages;
    // What asset_store files the blob under. The label is empty unless this was a cold load with a cache.
    u64 key;
    Slice<u8> label;
};

// What messages call a model.
inline const char* model_label(const char* path) { return path ? path : "model in memory"; }

// Errors read "FILE: /json/path: cause". A failed load leaves the asset zeroed.
[[nodiscard]] bool asset_load(const LoadOptions& options, Asset* asset, Error* error);
// Writes the result of a cold load that was given a cache, and does nothing for any other asset. It takes a while, so
// run it in a Background job, and keep the asset until that is done. A failure may be ignored.
bool asset_store(const Cache* cache, const Asset& asset, Pool* pool = nullptr, Error* error = nullptr);
// A zeroed asset is allowed.
void asset_free(Asset* asset);

// Times the parser alone, once, on one thread, on text that is already in memory.
[[nodiscard]] bool asset_time_parse(const char* path, f64* milliseconds, Error* error);

} // namespace vt
