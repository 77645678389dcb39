// WebP, lossy and lossless, through libwebp.
#include "formats/image_codecs.h"

#if VT_HAS_WEBP
#include <webp/decode.h>
#endif

namespace vt {

#if VT_HAS_WEBP

static bool check_status(VP8StatusCode status, Error* error) {
    switch (status) {
    case VP8_STATUS_OK: return true;
    case VP8_STATUS_OUT_OF_MEMORY: return fail_memory(error);
    case VP8_STATUS_NOT_ENOUGH_DATA:
    case VP8_STATUS_SUSPENDED: return fail(error, ErrorCode::Format, "the file is cut short");
    default: return fail(error, ErrorCode::Format, "the data is damaged");
    }
}

bool webp_probe(Bytes file, ImageInfo* info, Error* error) {
    WebPBitstreamFeatures features;
    if (!check_status(WebPGetFeatures(file.data, file.count, &features), error)) return false;
    if (features.has_animation) return fail(error, ErrorCode::Unsupported, "an animation cannot be a texture");
    info->width = u32(features.width);
    info->height = u32(features.height);
    return image_check_size(info->width, info->height, error);
}

bool webp_decode(Bytes file, const ImageInfo& info, u8* rgba, Error* error) {
    WebPDecoderConfig config;
    if (!WebPInitDecoderConfig(&config))
        return fail(error, ErrorCode::Unsupported, "libwebp does not match the headers of this build");
    config.output.colorspace = MODE_RGBA;
    config.output.is_external_memory = 1;
    config.output.u.RGBA = {rgba, int(info.width * 4), usize(info.width) * info.height * 4};
    return check_status(WebPDecode(file.data, file.count, &config), error);
}

#else

static bool refuse(Error* error) { return fail(error, ErrorCode::Unsupported, "this build was made without libwebp"); }

bool webp_probe(Bytes, ImageInfo*, Error* error) { return refuse(error); }
bool webp_decode(Bytes, const ImageInfo&, u8*, Error* error) { return refuse(error); }

#endif

} // namespace vt
