// A target's picture as a file.
#include "api/context.h"
#include "formats/image_write.h"
#include "os/file.h"

using namespace vt;

vt_result vt_target_save_png(vt_context* context, vt_target target, const char* path, vt_error* out) {
    vt_pixels pixels = {sizeof pixels};
    if (const vt_result result = vt_target_read(context, target, &pixels, out)) return result;
    return guarded(out, [&](Error* error) {
        Array<u8> file = {};
        defer { array_free(&file); };
        return require(path && *path, "a picture needs a path", error) &&
               require(pixels.rgba, "the target's last frame drew no colour", error) &&
               png_encode(pixels.rgba, pixels.width, pixels.height, &file, error) && file_write(path, file, error);
    });
}
