#include "render/asset_worker.h"

#include "render/baked.h"

namespace vt {
namespace {

constexpr usize REQUEST_RING_SIZE = 256 * KIB;
constexpr u32 MANY_THREADS = 6;

// In the ring, the path and the root follow it, each with its zero byte.
struct Message {
    Load* load;
    usize path_size;
    usize root_size;
    bool strict;
    bool reads_cache;
    bool writes_cache;
    bool keeps_triangle_order;
    Mapping mapping;
    Limits limits;
};

void start_renderer(AssetWorker* worker) {
    if (renderer_create(worker->renderer, worker->renderer_options, worker->pool, &worker->start_error))
        worker->start_error.code = ErrorCode::None;
}

void store_asset(Load* load) { asset_store(load->owner->cache, load->asset, load->owner->pool); }

void free_load(Load* load) {
    const TraceSpan span(pool_trace(load->owner->pool), "free a load");
    Renderer* renderer = load->owner->renderer;
    scene_destroy(renderer, load->default_scene);
    gpu_model_destroy(renderer, &load->gpu_model);
    gpu_environment_destroy(renderer, &load->environment);
    if (load->wants_storing) store_asset(load);
    asset_free(&load->asset);
    arena_release(&load->arena);
    free(load);
}

void drop_reference(Load* load) {
    AssetWorker* worker = load->owner;
    if (--load->references == 0) pool_submit_private(worker->pool, load->worker, free_load, load, &worker->jobs);
}

// Lies in its scene's arena.
struct Disposal {
    Renderer* renderer;
    Scene* scene;
};

void dispose(Disposal* disposal) { scene_destroy(disposal->renderer, disposal->scene); }

void store_and_drop(Load* load) {
    store_asset(load);
    drop_reference(load);
}

void start_storing(Load* load) {
    load->wants_storing = false;
    load_retain(load);
    pool_submit(load->owner->pool, Priority::Background, store_and_drop, load, &load->owner->jobs);
}

struct EarlySender {
    CookListener listener; // first, so that the cooker's pointer to it leads here
    Load* load;
};

// A job that decodes images has better things to do than wait for the device.
void send_early(CookListener* listener, const Model& model, u32 texture) {
    Load* load = reinterpret_cast<EarlySender*>(listener)->load;
    AssetWorker* worker = load->owner;
    if (worker->renderer && job_counter_done(&worker->starting) && worker->start_error.code == ErrorCode::None)
        gpu_model_send_early(worker->renderer, model, texture, &load->gpu_model);
}

Scene* build_scene(Load* load, SceneChoice choice, Error* error) {
    AssetWorker* worker = load->owner;
    const TraceSpan span(pool_trace(worker->pool), "build a scene");
    Scene* scene = scene_create(error);
    if (scene && load_place(load, scene, choice, DAFFINE_IDENTITY, error) &&
        scene_update(worker->renderer, scene, error))
        return scene;
    scene_destroy(worker->renderer, scene);
    return nullptr;
}

// Reading and cooking come first, so that they overlap the renderer's start.
bool load_model(Load* load, const Message& message, const char* root) {
    AssetWorker* worker = load->owner;
    const TraceSpan span(pool_trace(worker->pool), "load a model", load->path);
    Error* error = &load->error;
    EarlySender sender = {{send_early}, load};
    LoadOptions options = {load->path,   root,         message.strict, message.reads_cache ? worker->cache : nullptr,
                           worker->pool, &load->cancel};
    options.progress = &load->progress;
    options.listener = &sender.listener;
    options.mapping = message.mapping;
    options.limits = message.limits;
    options.contents = load->contents;
    options.keep_triangle_order = message.keeps_triangle_order;
    if (!asset_load(options, &load->asset, error)) return false;
    load->wants_storing = message.writes_cache && worker->cache && !load->asset.from_cache;
    // Until the device is open, a machine with cores to spare has nothing else for them to do.
    if (load->wants_storing && !job_counter_done(&worker->starting) && pool_thread_count(worker->pool) >= MANY_THREADS)
        start_storing(load);

    const Model& model = load->asset.model;
    Renderer* renderer = worker->renderer;
    if (renderer && !asset_worker_renderer(worker, error)) return false;
    if (!renderer || gpu_model_create(renderer, model, load->cancel, &load->gpu_model, error)) {
        progress_reach(&load->progress, PROGRESS_UPLOADED);
        load->default_scene = build_scene(load, {model.facts.default_scene, NONE}, error);
    }
    if (!load->default_scene) return error_prefix(error, "%s: ", model_label(load->path));
    return !renderer || device_wait(&renderer->device, renderer->device.last_ticket, error);
}

bool load_environment(Load* load) {
    AssetWorker* worker = load->owner;
    const TraceSpan span(pool_trace(worker->pool), "load an environment", load->path);
    Arena texels = {};
    defer { arena_release(&texels); };
    Environment environment = baked_studio();
    if (!str_equal(load->path, "studio") &&
        !environment_load(&environment, &texels, load->path, worker->cache, worker->pool, &load->error))
        return false;
    Renderer* renderer = asset_worker_renderer(worker, &load->error);
    return renderer && gpu_environment_create(renderer, environment, &load->environment, &load->error);
}

// Returns the message's strings, in its load's arena, or null after passing over them.
const char* read_request(AssetWorker* worker, Message* message) {
    const ScopedLock lock(&worker->read_mutex);
    VT_ASSERT(ring_read(&worker->requests, {reinterpret_cast<u8*>(message), sizeof *message}));
    const usize size = message->path_size + message->root_size;
    u8* text = arena_push_uninit<u8>(&message->load->arena, size);
    u8 skipped;
    for (usize i = 0; !text && i < size; i++) VT_ASSERT(ring_read(&worker->requests, {&skipped, 1}));
    if (text) VT_ASSERT(ring_read(&worker->requests, {text, size}));
    return reinterpret_cast<const char*>(text);
}

void serve_request(AssetWorker* worker) {
    Message message;
    const char* text = read_request(worker, &message);
    Load* load = message.load;
    load->worker = pool_current_worker(worker->pool);
    load->path = message.path_size ? text : nullptr;
    bool is_loaded = false;
    if (!text)
        fail_memory(&load->error);
    else if (load->cancel)
        fail(&load->error, ErrorCode::Cancelled, "%s: the load was cancelled", model_label(load->path));
    else if (load->kind == LoadKind::Model)
        is_loaded = load_model(load, message, message.root_size ? text + message.path_size : nullptr);
    else
        is_loaded = load_environment(load);
    if (is_loaded) load->error.code = ErrorCode::None;
    array_free(&load->contents);
    event_set(&load->finished);
    drop_reference(load);
}

} // namespace

bool asset_worker_start(AssetWorker* worker, Pool* pool, Renderer* renderer, const RendererOptions& options,
                        Error* error) {
    worker->pool = pool;
    worker->cache = options.cache;
    worker->renderer_options = options;
    if (!ring_create(&worker->requests, REQUEST_RING_SIZE, error)) return false;
    worker->renderer = renderer;
    // Background jobs start in order, so this one has begun by the time any load waits for it.
    if (renderer) pool_submit(pool, Priority::Background, start_renderer, worker, &worker->starting);
    return true;
}

void asset_worker_stop(AssetWorker* worker) {
    pool_wait(worker->pool, &worker->starting, Priority::Normal);
    if (worker->renderer) pipelines_cancel(&worker->renderer->pipelines, false);
    pool_wait(worker->pool, &worker->jobs, Priority::Normal);
    ring_destroy(&worker->requests);
}

Renderer* asset_worker_renderer(AssetWorker* worker, Error* error) {
    if (!worker->renderer) {
        fail(error, ErrorCode::InvalidArgument, "the context was made without a device");
        return nullptr;
    }
    pool_wait(worker->pool, &worker->starting, Priority::Normal);
    if (worker->start_error.code == ErrorCode::None) return worker->renderer;
    if (error) *error = worker->start_error;
    return nullptr;
}

Load* load_start(AssetWorker* worker, const LoadRequest& request, Error* error) {
    auto* load = static_cast<Load*>(calloc(1, sizeof(Load)));
    if (!load) {
        fail_memory(error);
        return nullptr;
    }
    load->owner = worker;
    if (request.contents.data && !array_append(&load->contents, request.contents.data, request.contents.count)) {
        free(load);
        fail_memory(error);
        return nullptr;
    }
    load->kind = request.kind;
    load->references = 2; // the caller's and the worker's

    auto terminated = [](const char* text) { return str_bytes({text, text ? strlen(text) + 1 : 0}); };
    const Bytes path = terminated(request.path);
    const Bytes root = terminated(request.root);
    const Message message = {load,
                             path.count,
                             root.count,
                             request.strict,
                             request.reads_cache,
                             request.writes_cache,
                             request.keeps_triangle_order,
                             request.mapping,
                             request.limits};
    // The reader goes first, so that a message of any length can pass. The ring is never closed, so writes cannot fail.
    pool_submit(worker->pool, Priority::Background, serve_request, worker, &worker->jobs);
    const Bytes parts[] = {bytes_of(message), path, root};
    for (const Bytes part : parts) VT_ASSERT(ring_write(&worker->requests, part));
    return load;
}

bool load_wait(Load* load, Error* error) {
    event_wait(&load->finished);
    if (error && load->error.code != ErrorCode::None) *error = load->error;
    return load->error.code == ErrorCode::None;
}

void load_retain(Load* load) { load->references++; }

void load_release(Load* load) {
    // Only the first reference can be given up before the load has finished, and afterwards the flag is never read.
    load->cancel = true;
    drop_reference(load);
}

void load_store(Load* load) {
    if (event_is_set(&load->finished) && load->wants_storing) start_storing(load);
}

Scene* load_make_scene(Load* load, SceneChoice choice, Error* error) {
    const Model& model = load->asset.model;
    Scene* scene = nullptr;
    if (choice.scene == model.facts.default_scene && choice.variant == NONE) swap(scene, load->default_scene);
    if (!scene) scene = build_scene(load, choice, error);
    if (!scene) error_prefix(error, "%s: ", model_label(load->path));
    return scene;
}

SceneInstance* load_place(Load* load, Scene* scene, SceneChoice choice, const DAffine& root, Error* error) {
    const AssetWorker& worker = *load->owner;
    return scene_add(scene, load->asset.model, worker.renderer ? &load->gpu_model : nullptr, choice, root, worker.pool,
                     error);
}

void load_destroy_scene(Load* load, Scene* scene) {
    AssetWorker* worker = load->owner;
    auto* disposal = arena_push<Disposal>(&scene->arena);
    if (!disposal) return scene_destroy(worker->renderer, scene);
    *disposal = {worker->renderer, scene};
    pool_submit_private(worker->pool, load->worker, dispose, disposal, &worker->jobs);
}

} // namespace vt
