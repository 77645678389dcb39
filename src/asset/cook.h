// The cooker: from a parsed glTF document to a blob. cook.cpp shows the order of its steps, which each have a file.
// One thread drives them and alone adds tables, text and warnings, so the blob is the same on any number of threads.
#pragma once

#include "asset/blob.h"
#include "asset/load.h"
#include "asset/sources.h"
#include "formats/gltf.h"

namespace vt {

// `options` has its defaults filled in. The document is changed where compressed data is decoded. `sources` may be
// null. Errors read "/json/path: cause".
[[nodiscard]] bool cook_model(Gltf* gltf, const LoadOptions& options, Sources* sources, Slice<u8>* blob, Error* error);

// The rest is for the steps.

struct Messages {
    Array<Text> kept;
    u64 dropped; // a file with the same fault in every mesh needs no message for each
};

// A channel whose target is known. Its keys come later.
struct ChannelPlan {
    Channel channel;
    u32 animation;
    u32 sampler;
};

struct ImageWork;

struct Cook {
    Gltf* gltf;
    const LoadOptions& options;
    Error* error;
    Arena arena; // for the driving thread, until the end of the cook
    BlobWriter blob;
    Model model; // its tables are filled in as the steps go

    Array<char> text;
    Messages warnings;
    Messages notes;
    bool text_failed;          // memory ran out; noticed at the end
    std::atomic<bool> stopped; // a step has failed, so jobs that have not begun need not
    u64 progress_left;         // of the steps to come; the images have their own
    u64 step_progress;         // of the present one, until it is counted

    f64 charged;       // bytes, towards the limit on decoded size
    f64 charged_later; // those of them that join the blob after the geometry

    // What steps leave for later ones.
    Array<ChannelPlan> channels;
    u64* animated_factors; // for each material, a bit for each of its floats that a channel starts at
    Slice<Material> materials;
    Slice<MaterialBindings> bindings;
    Slice<Node> nodes;
    ImageWork* images;
    Slice<Arena> decoded; // holds what meshopt and Draco gave
};

// A zeroed table in the blob, with null `data` on failure. The second form also makes it one of the model's.
template <typename T>
[[nodiscard]] Slice<T> cook_table(Cook* cook, u64 count) {
    T* data = reinterpret_cast<T*>(blob_add(&cook->blob, count, sizeof(T), cook->error));
    return {data, data ? count : 0};
}
template <typename T>
[[nodiscard]] Slice<T> cook_table(Cook* cook, Slice<const T>* in_model, u64 count) {
    const Slice<T> table = cook_table<T>(cook, count);
    *in_model = table;
    return table;
}
template <typename T>
[[nodiscard]] bool cook_table_from(Cook* cook, Slice<const T>* in_model, const Array<T>& items) {
    T* data = cook_table(cook, in_model, items.count).data;
    if (data && items.count) memcpy(data, items.data, items.count * sizeof(T));
    return data != nullptr;
}
// Fails when a table would be too long for the 32-bit indices that refer to it.
[[nodiscard]] bool cook_count_fits(Cook* cook, u64 count, const char* what);

// Adds to the decoded size, before the work that will take it, and fails past the limit. In floating point, since a
// file may claim any count.
[[nodiscard]] bool cook_charge(Cook* cook, f64 bytes);

// Decoders read some bytes twice and trust the second look, and a mapped file can change between the two.
[[nodiscard]] inline bool bytes_steady(Arena* arena, Bytes* bytes, Error* error) {
    bytes->data = arena_copy(arena, bytes->data, bytes->count);
    return bytes->data || fail_memory(error);
}

// Equal for primitives that name the same Draco data in the same way. Null when memory runs out.
Str draco_key(Arena* arena, const GltfPrimitive& primitive);

Text cook_text(Cook* cook, Str text);
void cook_warn(Cook* cook, const char* format, ...) VT_PRINTF(2, 3);
void cook_note(Cook* cook, const char* format, ...) VT_PRINTF(2, 3);

// For any thread, between pieces of work.
inline bool cook_interrupted(const Cook* cook) {
    return cook->stopped || (cook->options.cancel && *cook->options.cancel);
}
// For the driving thread, after work that may have been cut short: fails if the load is cancelled.
[[nodiscard]] bool cook_proceed(Cook* cook);

// Counts the last step as done, and gives the next a share of the progress that is left. Its first cook_each counts
// that as it goes.
void cook_begin_step(Cook* cook, f64 share);

// Calls work(index, error) for each index, in parallel. When some fail, the error is that of the first.
template <typename Work>
[[nodiscard]] bool cook_each(Cook* cook, usize count, usize grain, const Work& work) {
    std::atomic<usize> first_failed = NOT_FOUND;
    std::atomic_flag reporting;
    const u64 progress_each = count ? std::exchange(cook->step_progress, 0) / count : 0;
    parallel_for(cook->options.pool, Priority::Normal, count, grain, [&](usize begin, usize end) {
        Error error;
        for (usize i = begin; i < end && i < first_failed && !cook_interrupted(cook); i++) {
            if (work(i, &error)) continue;
            while (reporting.test_and_set()) cpu_relax();
            if (i < first_failed) {
                first_failed = i;
                fail(cook->error, error.code, "%s", error.message);
            }
            reporting.clear();
        }
        progress_add(cook->options.progress, progress_each * (end - begin));
    });
    return cook_proceed(cook) && first_failed == NOT_FOUND;
}

// Sets what is not finite to zero, and counts it.
usize floats_mend(Slice<f32> values);
// Quantised rotations are only near unit length. Those that are as near as floats get keep their bits.
inline Quat rotation_mend(Quat rotation) {
    return fabsf(dot(rotation, rotation) - 1) < 1e-6f ? rotation : normalize(rotation);
}

// The steps, in order.
[[nodiscard]] bool cook_admit(Cook* cook);
[[nodiscard]] bool cook_channel_targets(Cook* cook);
[[nodiscard]] bool cook_materials(Cook* cook);
[[nodiscard]] bool cook_images_open(Cook* cook);
[[nodiscard]] bool cook_images_place(Cook* cook);
// Only the first call counts. cook_meshes makes one as soon as it knows that the geometry fits.
void cook_images_start(Cook* cook);
[[nodiscard]] bool cook_decompress(Cook* cook);
[[nodiscard]] bool cook_meshes(Cook* cook);
// Holds the vertices that each skinned or morphed node needs to the limit, now that it is known how many were split.
[[nodiscard]] bool cook_admit_deformed(Cook* cook);
[[nodiscard]] bool cook_scenes(Cook* cook);
[[nodiscard]] bool cook_animations(Cook* cook);
// Waits for what cook_images_start began, and must follow cook_images_place whatever else has failed.
void cook_images_wait(Cook* cook);
[[nodiscard]] bool cook_images_finish(Cook* cook);

} // namespace vt
