// The bytes behind a Model: a header that says where each table lies, then the tables. It holds no pointers.
#pragma once

#include "asset/model.h"
#include "base/error.h"
#include "jobs/pool.h"

namespace vt {

// Grows within address space that is set aside at the start, so that nothing moves: images are being decoded into the
// first tables while the sizes of the later ones are still being worked out.
struct BlobWriter {
    u8* start;
    u64 size;
    u64 writable;
    u64 reserved;
    u64 limit;
};

[[nodiscard]] bool blob_begin(BlobWriter* blob, u64 limit, Error* error);
// Whether a table of this size would keep within the limit.
[[nodiscard]] bool blob_has_room(const BlobWriter& blob, u64 count, usize item_size, Error* error);
// Says that the limit is passed, and returns false.
bool blob_refuse(const BlobWriter& blob, Error* error);
// Zeroed, or null. One thread at a time.
[[nodiscard]] u8* blob_add(BlobWriter* blob, u64 count, usize item_size, Error* error);
// Zeroes a part again, without making its untouched pages take memory.
void blob_erase(Slice<u8> part);
// Writes the header for a model whose tables all lie in the blob, and hands over the pages. The writer is left zeroed.
Slice<u8> blob_finish(BlobWriter* blob, const Model& model);
// Ends a writer that was not finished. A zeroed one is allowed.
void blob_abandon(BlobWriter* blob);
void blob_free(Slice<u8> pages);

// Finds the tables, and checks that they lie within the blob, which must be aligned to 16 bytes.
[[nodiscard]] bool blob_view(Bytes blob, Model* model);

} // namespace vt
