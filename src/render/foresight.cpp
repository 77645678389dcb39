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

} // namespace

void foresight_start(Foresight* foresight, Pipelines* pipelines, Pool* pool) {
    CacheEntry entry = {};
    if (!pipelines->disk || !cache_read(pipelines->disk, cache_key(*pipelines), nullptr, &entry)) return;
    defer { cache_release(&entry); };
    for (usize i = 0; i < min<usize>(entry.data.count / sizeof(PipelineKey), MAX_FORESEEN); i++) {
        const auto key = load_unaligned<PipelineKey>(&entry.data[i * sizeof(PipelineKey)]);
        if (is_sound(key)) foresight->keys[foresight->count++] = key;
    }
    pipelines_start(pipelines, {foresight->keys, foresight->count}, pool);
}

void foresight_finish(const Foresight& foresight, const Pipelines& pipelines) {
    PipelineKey keys[MAX_FORESEEN];
    u32 count = 0;
    for (const auto& entry : pipelines.entries) {
        if (entry.value.was_wanted && count < MAX_FORESEEN) keys[count++] = entry.key;
    }
    if (!pipelines.disk || count == 0) return;
    // The programs that shade come late in their list and take longest, so they go first.
    sort(keys, count, [](const PipelineKey& a, const PipelineKey& b) {
        return a.recipe != b.recipe ? a.recipe > b.recipe : memcmp(&a, &b, sizeof a) < 0;
    });
    const Bytes bytes = slice_bytes(Slice<const PipelineKey>{keys, count});
    if (count != foresight.count || memcmp(keys, foresight.keys, bytes.count) != 0)
        cache_write(pipelines.disk, cache_key(pipelines), {}, bytes, nullptr, nullptr);
}

} // namespace vt
