#include "render/foresight.h"

#include "render/shaders.h"

namespace vt {
namespace {

CacheKey cache_key(const Pipelines& pipelines) { return {"programs", pipelines.disk_key}; }

bool is_sound(const PipelineKey& key) {
    if (key.recipe >= u32(Program::Count)) return false;
    const PipelineKey made = program_key(Program(key.recipe), bit_cast<Variant>(key.constants));
    return memcmp(&made, &key, sizeof key) == 0;
}

// A failure is left for the frame that wants the pipeline to meet.
void make_next(Foresight* foresight) {
    foresight->busy++;
    if (const u32 index = foresight->next++; index < foresight->count) {
        const TraceSpan span(pool_trace(foresight->pool), "compile in advance");
        (void)pipelines_make(&foresight->spare, {&foresight->keys[index], 1}, nullptr, Priority::Background, nullptr);
    }
    if (--foresight->busy == 0) futex_wake_all(&foresight->busy);
}

void remember(const Foresight& foresight, const Pipelines& pipelines) {
    PipelineKey keys[MAX_FORESEEN];
    u32 count = 0;
    for (const auto& entry : pipelines.made) {
        if (count < MAX_FORESEEN) keys[count++] = entry.key;
    }
    // The programs that shade come late in their list and take longest, so they go first.
    sort(keys, count, [](const PipelineKey& a, const PipelineKey& b) {
        return a.recipe != b.recipe ? a.recipe > b.recipe : memcmp(&a, &b, sizeof a) < 0;
    });
    const Bytes bytes = slice_bytes(Slice<const PipelineKey>{keys, count});
    if (count != foresight.count || memcmp(keys, foresight.keys, bytes.count) != 0)
        cache_write(pipelines.disk, cache_key(pipelines), {}, bytes, nullptr, nullptr);
}

} // namespace

void foresight_start(Foresight* foresight, const Pipelines& pipelines, Pool* pool) {
    CacheEntry entry = {};
    if (!pipelines.disk || !cache_read(pipelines.disk, cache_key(pipelines), nullptr, &entry)) return;
    defer { cache_release(&entry); };
    for (usize i = 0; i < min<usize>(entry.data.count / sizeof(PipelineKey), MAX_FORESEEN); i++) {
        const auto key = load_unaligned<PipelineKey>(&entry.data[i * sizeof(PipelineKey)]);
        if (is_sound(key)) foresight->keys[foresight->count++] = key;
    }
    foresight->pool = pool;
    foresight->spare.device = pipelines.device;
    foresight->spare.recipes = pipelines.recipes;
    foresight->spare.layout = pipelines.layout;
    foresight->spare.driver_cache = pipelines.driver_cache;
    for (u32 i = 0; i < foresight->count; i++) pool_submit(pool, Priority::Background, make_next, foresight);
}

void foresight_stop(Foresight* foresight) { foresight->next = MAX_FORESEEN; }

void foresight_deliver(Foresight* foresight, Slice<const PipelineKey> wanted, Pipelines* pipelines) {
    foresight_stop(foresight);
    while (const u32 busy = foresight->busy) futex_wait(&foresight->busy, busy);
    const ScopedLock lock(&pipelines->mutex);
    for (const PipelineKey& key : wanted) {
        const VkPipeline* spare = map_find(&foresight->spare.made, key);
        if (spare && !map_find(&pipelines->made, key) && map_insert(&pipelines->made, key, *spare))
            map_erase(&foresight->spare.made, key);
    }
}

void foresight_destroy(Foresight* foresight, const Pipelines& pipelines) {
    if (pipelines.disk && pipelines.made.count) remember(*foresight, pipelines);
    for (const auto& entry : foresight->spare.made)
        pipelines.device->vk.DestroyPipeline(pipelines.device->handle, entry.value, nullptr);
    map_free(&foresight->spare.made);
}

} // namespace vt
