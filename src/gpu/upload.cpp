#include "gpu/upload.h"

#include "asset/mips.h"

namespace vt {
namespace {

constexpr usize COPY_GRAIN = 256 * KIB;
constexpr usize PIECE_ALIGNMENT = 64;

struct Turn {
    Uploader* uploader;

    explicit Turn(Uploader* wanted) : uploader(wanted) {
        const ScopedLock next(&uploader->turnstile);
        mutex_lock(&uploader->mutex);
    }
    Turn(const Turn&) = delete;
    ~Turn() { mutex_unlock(&uploader->mutex); }
};

UploadBatch* current_batch(Uploader* uploader) { return &uploader->batches[uploader->submitted % UPLOAD_BATCHES]; }

// One piece fills one batch at the most, so that the CPU fills the next while the GPU copies.
usize piece_limit(const Uploader& uploader) { return uploader.ring.capacity / UPLOAD_BATCHES; }

bool retire_oldest(Uploader* uploader, Error* error) {
    const UploadBatch& batch = uploader->batches[uploader->retired % UPLOAD_BATCHES];
    if (!device_wait(uploader->device, batch.commands.ticket, error)) return false;
    ring_release_to(&uploader->ring, batch.ring_end);
    uploader->retired++;
    return true;
}

bool submit(Uploader* uploader, Error* error) {
    if (!uploader->is_recording) return true;
    UploadBatch* batch = current_batch(uploader);
    barrier(*uploader->device, batch->commands.buffer);
    batch->ring_end = uploader->ring.committed;
    uploader->is_recording = false;
    uploader->recorded_bytes = 0;
    uploader->submitted++;
    return commands_submit(uploader->device, &batch->commands, error);
}

VkCommandBuffer record(Uploader* uploader, Error* error) {
    Commands* commands = &current_batch(uploader)->commands;
    if (uploader->is_recording) return commands->buffer;
    if (uploader->submitted - uploader->retired == UPLOAD_BATCHES && !retire_oldest(uploader, error)) return nullptr;
    uploader->is_recording = commands_begin(uploader->device, commands, error);
    return uploader->is_recording ? commands->buffer : nullptr;
}

struct Staged {
    VkCommandBuffer commands; // where to record the copy
    u64 offset;
};

bool stage(Uploader* uploader, Bytes piece, Staged* staged, Error* error) {
    const usize size = align_up(piece.count, PIECE_ALIGNMENT);
    if (uploader->recorded_bytes + size > piece_limit(*uploader) && !submit(uploader, error)) return false;
    while (!ring_try_reserve(&uploader->ring, size)) {
        if (!retire_oldest(uploader, error)) return false;
    }
    staged->commands = record(uploader, error);
    if (!staged->commands) return false;

    const usize offset = ring_offset(&uploader->ring, uploader->ring.committed);
    u8* destination = uploader->staging.mapped + offset;
    auto copy = [&](usize begin, usize end) { memcpy(destination + begin, piece.data + begin, end - begin); };
    parallel_for(uploader->pool, Priority::Normal, piece.count, COPY_GRAIN, copy, LoopEnd::Wait);
    ring_commit(&uploader->ring, size);
    uploader->recorded_bytes += size;
    staged->offset = uploader->staging.offset + offset;
    return true;
}

bool transition(Uploader* uploader, const Image& image, VkImageLayout from, VkImageLayout to, Error* error) {
    const Turn turn(uploader);
    VkCommandBuffer commands = record(uploader, error);
    if (commands) image_transition(*uploader->device, commands, image, from, to);
    return commands != nullptr;
}

bool upload_layer(Uploader* uploader, const Image& image, u32 level, u32 layer, u32 row_length, Bytes texels,
                  Error* error) {
    const u32 width = mip_side(image.desc.width, level);
    const u32 height = mip_side(image.desc.height, level);
    const usize row_size = texels.count / height;
    VT_ASSERT(row_size <= piece_limit(*uploader));
    const u32 rows_at_once = u32(piece_limit(*uploader) / row_size);
    for (u32 row = 0; row < height; row += rows_at_once) {
        const u32 rows = min(rows_at_once, height - row);
        const Turn turn(uploader);
        Staged staged;
        if (!stage(uploader, texels.sub(row * row_size, rows * row_size), &staged, error)) return false;
        const VkBufferImageCopy region = {.bufferOffset = staged.offset,
                                          .bufferRowLength = row_length,
                                          .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, level, layer, 1},
                                          .imageOffset = {0, i32(row), 0},
                                          .imageExtent = {width, rows, 1}};
        uploader->device->vk.CmdCopyBufferToImage(staged.commands, uploader->staging.buffer, image.handle,
                                                  VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1, &region);
    }
    return true;
}

bool upload_levels(Uploader* uploader, const Image& image, u32 texel_size, bool is_padded, const u8* texels,
                   Error* error) {
    const TraceSpan span(pool_trace(uploader->pool), "upload an image");
    if (!transition(uploader, image, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, error))
        return false;
    for (u32 level = 0; level < image.desc.levels; level++) {
        const u32 width = mip_side(image.desc.width, level), height = mip_side(image.desc.height, level);
        const usize pitch = is_padded ? mip_pitch(width) : usize(width) * texel_size;
        for (u32 layer = 0; layer < image.desc.layers; layer++) {
            if (!upload_layer(uploader, image, level, layer, u32(pitch / texel_size), {texels, pitch * height}, error))
                return false;
            texels += is_padded ? mip_level_size(width, height) : pitch * height;
        }
    }
    return transition(uploader, image, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL, error);
}

} // namespace

bool uploader_create(Uploader* uploader, Device* device, Pool* pool, usize ring_size, Error* error) {
    uploader->device = device;
    uploader->pool = pool;
    uploader->fallback.kind = MemoryKind::Upload;
    if (!ring_create(&uploader->ring, ring_size, error)) return false;
    const usize reach = uploader->ring.capacity + piece_limit(*uploader);
    uploader->imported = gpu_block_import(device, {uploader->ring.base, reach});
    if (!uploader->imported) return gpu_allocate(device, &uploader->fallback, reach, &uploader->staging, error);
    uploader->staging = {.buffer = uploader->imported->buffer, .size = reach, .mapped = uploader->ring.base};
    return true;
}

void uploader_destroy(Uploader* uploader) {
    Device* device = uploader->device;
    if (!device) return;
    for (UploadBatch& batch : uploader->batches) commands_destroy(device, &batch.commands);
    if (uploader->imported) gpu_block_free(device, uploader->imported);
    gpu_arena_release(device, &uploader->fallback, 0);
    ring_destroy(&uploader->ring);
}

bool upload_buffer(Uploader* uploader, const GpuSpan& destination, Bytes source, Error* error) {
    VT_ASSERT(source.count <= destination.size);
    const TraceSpan span(pool_trace(uploader->pool), "upload a buffer");
    for (usize done = 0; done < source.count;) {
        const Bytes piece = source.sub(done, min(piece_limit(*uploader), source.count - done));
        const Turn turn(uploader);
        Staged staged;
        if (!stage(uploader, piece, &staged, error)) return false;
        const VkBufferCopy region = {staged.offset, destination.offset + done, piece.count};
        uploader->device->vk.CmdCopyBuffer(staged.commands, uploader->staging.buffer, destination.buffer, 1, &region);
        done += piece.count;
    }
    return true;
}

bool upload_image(Uploader* uploader, const Image& image, u32 texel_size, const u8* texels, Error* error) {
    return upload_levels(uploader, image, texel_size, false, texels, error);
}

bool upload_texture(Uploader* uploader, const Image& image, const u8* chain, Error* error) {
    return upload_levels(uploader, image, 4, true, chain, error);
}

bool upload_nothing(Uploader* uploader, const Image& image, Error* error) {
    return transition(uploader, image, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL, error);
}

bool upload_flush(Uploader* uploader, Error* error) {
    const Turn turn(uploader);
    return submit(uploader, error);
}

} // namespace vt
