// The images of a model, decoded to RGBA8, and Radiance pictures. Any thread may call any function here at any time.
#pragma once

#include "base/arena.h"
#include "base/error.h"

namespace vt {

struct Pool;

enum class ImageKind : u8 { Unknown, Png, Jpeg, Webp, Ktx2 };

// No image may be wider or higher, so width * height * 4 cannot overflow 64 bits. A limit on memory is the caller's.
constexpr u32 IMAGE_MAX_SIDE = 65536;

struct ImageInfo {
    ImageKind kind;
    u32 width; // 1 to IMAGE_MAX_SIDE
    u32 height;
};

// From the first bytes alone: mime types and file extensions are often wrong.
ImageKind image_kind_of(Bytes file);
const char* image_kind_name(ImageKind kind);
// Whether this build decodes the kind. KTX2 always counts, though its Zstandard form needs an optional library.
bool image_kind_supported(ImageKind kind);

// Reads only the header. What this build cannot decode fails here already, with ErrorCode::Unsupported and its name.
[[nodiscard]] bool image_probe(Bytes file, ImageInfo* info, Error* error);

// Fills the first width * height * 4 bytes of `rgba`: top row first, straight alpha, no padding. Any room after them,
// such as that of mips yet to be made, may be overwritten to save temporary memory. Values stay as stored, since glTF
// has gamma, colour profiles and Exif orientation ignored. `pool` may be null; formats made of independent blocks
// spread over it. After a failure the contents of `rgba` are unspecified.
[[nodiscard]] bool image_decode(Bytes file, Slice<u8> rgba, Pool* pool, Error* error);

struct HdrImage {
    u32 width;
    u32 height;
    f32* rgb; // linear, three floats a pixel, top row first
};

// A Radiance RGBE file (.hdr). The pixels live in `arena`.
[[nodiscard]] bool hdr_decode(Bytes file, Arena* arena, HdrImage* image, Error* error);

} // namespace vt
