// Starts the renderer and loads models and environments, all off the caller's thread. Requests travel through a ring to
// whichever worker of the pool is free. That worker then owns the result: it holds descriptors from the worker's own
// pools, and is freed through the worker's private queue, so that letting go never blocks a frame.
#pragma once

#include "asset/load.h"
#include "asset/node_lists.h"
#include "render/gpu_environment.h"
#include "render/scene.h"

namespace vt {

struct AssetWorker;

enum class LoadKind : u32 { Model, Environment };

// Nothing but `cancel`, `references` and `progress` may be touched before `finished` is set.
struct Load {
    AssetWorker* owner;
    LoadKind kind;
    std::atomic<u32> references;
    std::atomic<bool> cancel;
    Progress progress;
    Event finished;
    Error error; // ErrorCode::None after a success
    u32 worker;
    Arena arena;
    const char* path;   // may be null for a model in memory
    Array<u8> contents; // of such a model, until it is cooked

    Asset asset;
    GpuModel gpu_model;
    Scene* default_scene; // built in advance, for the first who asks
    bool wants_storing;
    NodeLists node_lists; // in `arena`, once they are asked for

    GpuEnvironment environment;
};

// Must stay where it is. One thread at a time may call the functions below.
struct AssetWorker {
    Pool* pool;
    const Cache* cache; // may be null
    Renderer* renderer; // null when there is to be none
    RendererOptions renderer_options;
    JobCounter starting;
    Error start_error;

    Ring requests;
    Mutex read_mutex;
    JobCounter jobs;
};

// Starts from a zeroed struct. `renderer`, if not null, is zeroed and will be created in the background; what `options`
// points to must last. Stop it after a failure too.
[[nodiscard]] bool asset_worker_start(AssetWorker* worker, Pool* pool, Renderer* renderer,
                                      const RendererOptions& options, Error* error);
// Every load must have been released. Waits for the cache to be written; the renderer is left to the caller.
void asset_worker_stop(AssetWorker* worker);

// Waits for it to start. Null, with the reason, if it did not.
Renderer* asset_worker_renderer(AssetWorker* worker, Error* error);

struct LoadRequest {
    LoadKind kind;
    const char* path;
    const char* root; // may be null
    bool strict;
    bool reads_cache;
    bool writes_cache;
    bool keeps_triangle_order;
    Bytes contents; // copied
    Mapping mapping;
    Limits limits;
};

// Returns the load with one reference, or null.
Load* load_start(AssetWorker* worker, const LoadRequest& request, Error* error);
[[nodiscard]] bool load_wait(Load* load, Error* error);
void load_retain(Load* load);
// The last reference cancels the load if it is under way.
void load_release(Load* load);

// Writes a finished model to the cache in the background, if it should go there. Left alone, that happens when it is
// freed: either way it does not hold up the model's first picture.
void load_store(Load* load);

// Destroy the scene before releasing the load.
Scene* load_make_scene(Load* load, SceneChoice choice, Error* error);
// Likewise for the instance. Null on failure.
SceneInstance* load_place(Load* load, Scene* scene, SceneChoice choice, const DAffine& root, Error* error);
// In the background, since giving a large scene's memory back takes as long as a frame.
void load_destroy_scene(Load* load, Scene* scene);

} // namespace vt
