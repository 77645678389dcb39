// What the steps of gltf_parse and gltf_open share. In order: gltf_container.cpp finds the JSON, gltf_read*.cpp turn it
// into structs, gltf_validate.cpp checks those, and gltf_open.cpp brings in the files that they name.
#pragma once

#include "base/map.h"
#include "formats/gltf.h"
#include "os/thread.h"

namespace vt {

constexpr usize GLTF_MAX_MESSAGES = 100; // of warnings, and of notes; the rest are dropped

struct GltfFiles {
    Mutex mutex; // guards the rest of this struct, and the document's arena and warnings
    Str folder;  // the model's; null when the document was parsed from memory
    Str root;    // without links; null when any file may be read
    Mapping mapping;
    u64 copy_room; // bytes that may yet be read into memory
    Array<MappedFile> mapped;
    Map<u64, u32> by_stamp; // places in `mapped`, so that a file is held once however often it is named
    Array<GltfFile> consulted;
    Map<Str, Str> spellings; // for each folder listed, from "folder/lower-case name" to the name
    Slice<Bytes> images;     // those read so far
    usize image_warnings;    // this many of the last warnings came from threads, and are kept sorted
};

struct GltfChunks {
    Str json;
    Bytes binary; // null unless a GLB has the chunk
};

// Makes them on first use.
[[nodiscard]] GltfFiles* gltf_files(Gltf* gltf, Error* error);
[[nodiscard]] bool gltf_find_chunks(Bytes file, Gltf* gltf, GltfChunks* chunks, Error* error);
[[nodiscard]] bool gltf_read_json(Str text, const Limits& limits, Gltf* gltf, Error* error);
[[nodiscard]] bool gltf_validate(Gltf* gltf, Error* error);
// Gives a buffer its data, which must be long enough.
[[nodiscard]] bool gltf_bind_buffer(Gltf* gltf, u32 index, Bytes bytes, Error* error);
// Points the views into those buffers that have their data.
void gltf_bind_views(Gltf* gltf);
bool gltf_is_lfs_pointer(Bytes file);

// These return false when memory runs out.
[[nodiscard]] bool gltf_warn(Gltf* gltf, Error* error, const char* format, ...) VT_PRINTF(3, 4);
[[nodiscard]] bool gltf_note(Gltf* gltf, Error* error, const char* format, ...) VT_PRINTF(3, 4);

struct GltfQuote {
    char text[208]; // terminated
};

// Text from a file, made fit for a message: in double quotes, cut short, and with '?' for control characters.
GltfQuote gltf_quote(Str text);

// By GltfSemantic. From Texcoord on, '_' and the number of the set follow.
constexpr Str GLTF_SEMANTIC_NAMES[] = {"POSITION", "NORMAL", "TANGENT", "TEXCOORD", "COLOR", "JOINTS", "WEIGHTS"};
constexpr Str GLTF_TYPE_NAMES[] = {"SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4"};
constexpr Str GLTF_PATH_NAMES[] = {"translation", "rotation", "scale", "weights", "pointer"};

constexpr u32 gltf_attribute_order(GltfSemantic semantic, u32 set) { return u32(semantic) << 16 | set; }

} // namespace vt
