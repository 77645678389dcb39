// The files that a model was cooked from, kept as the label of its cache entry, and the test of whether they are still
// the same.
#pragma once

#include "base/array.h"
#include "formats/gltf.h"
#include "jobs/pool.h"

namespace vt {

// A file's stamp shows any change made after the clock tick in which it was last written. A file that is still within
// that tick could change and keep its stamp (git calls it racy), so its contents are hashed before they are used.
struct SourceState {
    FileStamp stamp;
    u64 hash; // of the contents if `hashed`; for a missing file, of the names that are nearly its own
    u32 exists;
    u32 hashed;
};

// Starts zeroed; the owner frees the label.
struct Sources {
    SourceState model;
    Array<u8> label; // stays empty when no sound record could be made
};

// Before the model is parsed.
void sources_begin(Sources* sources, const char* model_path, Pool* pool);
// Once the buffers and images have been opened, and before they are read.
void sources_record(Sources* sources, Gltf* gltf, Pool* pool);

// Whether the label is this cooker's, and its files are as they were. They must also lie within `real_root`, which has
// no links in it, unless that is empty.
[[nodiscard]] bool sources_unchanged(Bytes label, const char* model_path, Str real_root, Pool* pool);

} // namespace vt
