// Streams data of any size to the GPU through a ring that the GPU reads in place. When the ring is full, the sender
// waits for the oldest copy to finish.
#pragma once

#include "gpu/image.h"
#include "jobs/pool.h"
#include "os/ring.h"

namespace vt {

inline constexpr u32 UPLOAD_BATCHES = 4;
inline constexpr usize UPLOAD_RING_SIZE = 8 * MIB;

struct UploadBatch {
    Commands commands;
    u64 ring_end; // the cursor after its data
};

// Must stay where it is.
struct Uploader {
    Device* device;
    Pool* pool;
    // Held for one piece at a time. Whoever is next holds the turnstile, so that a long upload cannot keep it waiting.
    Mutex mutex;
    Mutex turnstile;
    Ring ring;
    // The ring's own pages, both mappings. A device that cannot import them gets mapped memory of its own, at the same
    // offsets, and the ring then only keeps the cursors.
    GpuBlock* imported;
    GpuArena fallback;
    GpuSpan staging;
    UploadBatch batches[UPLOAD_BATCHES];
    u64 submitted; // batches so far; the next is being recorded
    u64 retired;
    bool is_recording;
    u64 recorded_bytes;
};

// Starts from a zeroed struct. Destroy it after a failure too.
[[nodiscard]] bool uploader_create(Uploader* uploader, Device* device, Pool* pool, usize ring_size, Error* error);
void uploader_destroy(Uploader* uploader);

// Any thread may send, in turns of one piece, and the source may be freed on return. All that is submitted to the
// device after upload_flush sees the data.
[[nodiscard]] bool upload_buffer(Uploader* uploader, const GpuSpan& destination, Bytes source, Error* error);
// `texels` holds each level in turn, largest first, and in each level every layer. The image is left ready to sample.
[[nodiscard]] bool upload_image(Uploader* uploader, const Image& image, u32 texel_size, const u8* texels, Error* error);
// The same for an RGBA8 image of one layer, from a chain that is padded as asset/mips.h says.
[[nodiscard]] bool upload_texture(Uploader* uploader, const Image& image, const u8* chain, Error* error);
// Makes an image ready to sample without sending it contents.
[[nodiscard]] bool upload_nothing(Uploader* uploader, const Image& image, Error* error);
[[nodiscard]] bool upload_flush(Uploader* uploader, Error* error);

} // namespace vt
