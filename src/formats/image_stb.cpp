#include "formats/image_stb.h"

#include <limits.h>

// Static, so that a program which embeds the library can have an stb of its own.
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_JPEG
#define STBI_SUPPORT_ZLIB
#define STBI_NO_LINEAR
#define STBI_NO_STDIO
#define STBI_FAILURE_USERMSG
#define STBI_ASSERT(condition) ((void)0)
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO

// stb shifts and overflows signed integers and counts on their wrapping, on good files too.
#ifdef __clang__
#pragma clang attribute push(__attribute__((no_sanitize("shift", "signed-integer-overflow"))), apply_to = function)
#else
#pragma GCC push_options
#pragma GCC optimize("wrapv")
#endif
#pragma GCC diagnostic ignored "-Wunused-function"
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>
#ifdef __clang__
#pragma clang attribute pop
#else
#pragma GCC pop_options
#endif

namespace vt {

bool stb_jpeg_decode(Bytes file, const ImageInfo& info, u8* rgba, Error* error) {
    int width = 0, height = 0, channels = 0;
    u8* pixels = stbi_load_from_memory(file.data, int(min<usize>(file.count, INT_MAX)), &width, &height, &channels, 4);
    defer { stbi_image_free(pixels); };
    if (!pixels) {
        const char* reason = stbi_failure_reason();
        if (reason && strcmp(reason, "Out of memory") == 0) return fail_memory(error);
        return fail(error, ErrorCode::Format, "the data is damaged or cut short");
    }
    if (u32(width) != info.width || u32(height) != info.height)
        return fail(error, ErrorCode::Format, "the file gives two different sizes");
    memcpy(rgba, pixels, usize(info.width) * info.height * 4);
    return true;
}

bool stb_jpeg_encode(const u8* rgba, u32 width, u32 height, u32 quality, Array<u8>* out, Error* error) {
    if (u64(width) * height * 4 > INT_MAX)
        return fail(error, ErrorCode::Unsupported, "a JPEG of %ux%u needs a build with libjpeg-turbo", width, height);
    struct Sink {
        Array<u8>* out;
        bool ok;
    } sink = {out, true};
    const auto write = [](void* context, void* data, int size) {
        Sink* to = static_cast<Sink*>(context);
        to->ok = to->ok && array_append(to->out, static_cast<const u8*>(data), usize(size));
    };
    stbi_write_jpg_to_func(write, &sink, int(width), int(height), 4, rgba, int(quality));
    return sink.ok || fail_memory(error);
}

bool stb_inflate(Bytes stream, Slice<u8> out, usize* written) {
    const int size = stbi_zlib_decode_noheader_buffer(
        reinterpret_cast<char*>(out.data), int(min<usize>(out.count, INT_MAX)),
        reinterpret_cast<const char*>(stream.data), int(min<usize>(stream.count, INT_MAX)));
    *written = usize(max(size, 0));
    return size >= 0;
}

} // namespace vt
