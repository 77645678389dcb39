#include "formats/image.h"

#include "formats/image_codecs.h"

namespace vt {

template <usize N>
static bool has_magic(Bytes file, usize offset, const char (&magic)[N]) {
    return range_fits(offset, N - 1, file.count) && memcmp(file.data + offset, magic, N - 1) == 0;
}

ImageKind image_kind_of(Bytes file) {
    if (has_magic(file, 0, "\x89PNG\r\n\x1a\n")) return ImageKind::Png;
    if (has_magic(file, 0, "\xff\xd8\xff")) return ImageKind::Jpeg;
    if (has_magic(file, 0, "RIFF") && has_magic(file, 8, "WEBP")) return ImageKind::Webp;
    if (has_magic(file, 0, "\xabKTX 20\xbb\r\n\x1a\n")) return ImageKind::Ktx2;
    return ImageKind::Unknown;
}

const char* image_kind_name(ImageKind kind) {
    switch (kind) {
    case ImageKind::Png: return "PNG";
    case ImageKind::Jpeg: return "JPEG";
    case ImageKind::Webp: return "WebP";
    case ImageKind::Ktx2: return "KTX2";
    case ImageKind::Unknown: break;
    }
    return "unknown";
}

bool image_kind_supported(ImageKind kind) { return kind == ImageKind::Webp ? VT_HAS_WEBP : kind != ImageKind::Unknown; }

// What is found in the place of a texture often enough to deserve its name in the message.
static const char* foreign_format_name(Bytes file) {
    if (has_magic(file, 0, "version https://git-lfs")) return "a Git LFS pointer";
    if (has_magic(file, 0, "GIF8")) return "a GIF image";
    if (has_magic(file, 0, "BM")) return "a BMP image";
    if (has_magic(file, 0, "DDS ")) return "a DDS image";
    if (has_magic(file, 0, "II*\0") || has_magic(file, 0, "MM\0*")) return "a TIFF image";
    if (has_magic(file, 0, "8BPS")) return "a Photoshop document";
    if (has_magic(file, 0, "\xabKTX 11")) return "a KTX 1 image";
    if (has_magic(file, 0, "v/1\x01")) return "an OpenEXR image";
    if (has_magic(file, 4, "ftypavif")) return "an AVIF image";
    return nullptr;
}

static bool refuse_unknown(Bytes file, Error* error) {
    if (file.count == 0) return fail(error, ErrorCode::Format, "the image is empty");
    if (const char* name = foreign_format_name(file))
        return fail(error, ErrorCode::Format, "this is %s, not a PNG, JPEG, WebP or KTX2 image", name);
    return fail(error, ErrorCode::Format, "not a PNG, JPEG, WebP or KTX2 image");
}

bool image_check_size(u32 width, u32 height, Error* error) {
    if (width >= 1 && height >= 1 && width <= IMAGE_MAX_SIDE && height <= IMAGE_MAX_SIDE) return true;
    return fail(error, ErrorCode::Format, "the size is %ux%u, but each side must be 1 to %u pixels", width, height,
                IMAGE_MAX_SIDE);
}

bool image_probe(Bytes file, ImageInfo* info, Error* error) {
    *info = {image_kind_of(file), 0, 0};
    bool ok = false;
    switch (info->kind) {
    case ImageKind::Png: ok = png_probe(file, info, error); break;
    case ImageKind::Jpeg: ok = jpeg_probe(file, info, error); break;
    case ImageKind::Webp: ok = webp_probe(file, info, error); break;
    case ImageKind::Ktx2: ok = ktx2_probe(file, info, error); break;
    case ImageKind::Unknown: return refuse_unknown(file, error);
    }
    return ok || error_prefix(error, "%s: ", image_kind_name(info->kind));
}

bool image_decode(Bytes file, Slice<u8> rgba, Pool* pool, Error* error) {
    ImageInfo info;
    if (!image_probe(file, &info, error)) return false;
    if (rgba.count < u64(info.width) * info.height * 4)
        return fail(error, ErrorCode::InvalidArgument, "an image of %ux%u does not fit in %zu bytes", info.width,
                    info.height, rgba.count);
    bool ok = false;
    switch (info.kind) {
    case ImageKind::Png: ok = png_decode(file, rgba, error); break;
    case ImageKind::Jpeg: ok = jpeg_decode(file, info, rgba.data, pool, error); break;
    case ImageKind::Webp: ok = webp_decode(file, info, rgba.data, error); break;
    case ImageKind::Ktx2: ok = ktx2_decode(file, rgba.data, pool, error); break;
    case ImageKind::Unknown: break;
    }
    return ok || error_prefix(error, "%s: ", image_kind_name(info.kind));
}

} // namespace vt
