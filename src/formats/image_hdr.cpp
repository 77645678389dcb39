// Radiance pictures: Ward, "Real Pixels", Graphics Gems II, and the Radiance file formats manual.
#include "formats/image_codecs.h"

#include <math.h>
#include <stdio.h>

namespace vt {
namespace {

// The file holds `line_count` scanlines of `line_length` pixels, which may run along either axis in either direction.
struct Layout {
    u32 line_count;
    u32 line_length;
    i64 first; // these three are in pixels of the result
    i64 line_step;
    i64 pixel_step;
};

using Line = char[128];

} // namespace

// Takes a line of the header, without its ending. What does not fit is dropped.
static bool take_line(Bytes* rest, Line line) {
    const u8* end = rest->count ? static_cast<const u8*>(memchr(rest->data, '\n', rest->count)) : nullptr;
    if (!end) return false;
    const usize length = usize(end - rest->data);
    const usize kept = min(length - (length && end[-1] == '\r'), sizeof(Line) - 1);
    memcpy(line, rest->data, kept);
    line[kept] = 0;
    *rest = rest->from(length + 1);
    return true;
}

static bool read_resolution(const Line line, HdrImage* image, Layout* layout, Error* error) {
    char signs[2], axes[2];
    u32 sizes[2];
    // NOLINTNEXTLINE(cert-err34-c): nine digits cannot overflow
    if (sscanf(line, "%c%c %9u %c%c %9u", &signs[0], &axes[0], &sizes[0], &signs[1], &axes[1], &sizes[1]) != 6 ||
        !((axes[0] == 'Y' && axes[1] == 'X') || (axes[0] == 'X' && axes[1] == 'Y')))
        return fail(error, ErrorCode::Format, "the header does not end with a size such as \"-Y 512 +X 1024\"");
    const int x = axes[1] == 'X', y = 1 - x;
    image->width = sizes[x];
    image->height = sizes[y];
    if (!image_check_size(image->width, image->height, error)) return false;
    // Radiance's Y points up.
    const bool leftwards = signs[x] == '-', upwards = signs[y] == '+';
    i64 steps[2];
    steps[x] = leftwards ? -1 : 1;
    steps[y] = upwards ? -i64(image->width) : i64(image->width);
    const i64 first = (leftwards ? image->width - 1 : 0) + (upwards ? i64(image->height - 1) * image->width : 0);
    *layout = {sizes[0], sizes[1], first, steps[0], steps[1]};
    return true;
}

// EXPOSURE lines are ignored, as by every renderer that lights with these files.
static bool read_header(Bytes* rest, HdrImage* image, Layout* layout, Error* error) {
    Line line;
    if (!take_line(rest, line) || strncmp(line, "#?", 2) != 0)
        return fail(error, ErrorCode::Format, "not a Radiance .hdr file");
    while (take_line(rest, line)) {
        if (strncmp(line, "FORMAT=", 7) == 0 && !strstr(line, "32-bit_rle_rgbe"))
            return fail(error, ErrorCode::Unsupported,
                        "the pixels are not RGBE, the only Radiance format that is read");
        if (line[0] == 0 && take_line(rest, line)) return read_resolution(line, image, layout, error);
    }
    return fail(error, ErrorCode::Format, "the header is cut short");
}

// Each of the four components in turn, as runs and literal stretches.
static bool read_planar_line(Bytes* rest, usize length, u8* rgbe) {
    for (usize component = 0; component < 4; component++) {
        for (usize x = 0; x < length;) {
            if (rest->count < 2) return false;
            const bool is_run = rest->data[0] > 128;
            const usize count = is_run ? rest->data[0] - 128 : rest->data[0], size = 1 + (is_run ? 1 : count);
            if (count == 0 || count > length - x || size > rest->count) return false;
            for (usize i = 0; i < count; i++) rgbe[4 * x++ + component] = rest->data[is_run ? 1 : 1 + i];
            *rest = rest->from(size);
        }
    }
    return true;
}

// Whole pixels, where (1, 1, 1, n) repeats the last one, and each further marker is a higher byte of the count.
static bool read_flat_line(Bytes* rest, usize length, u8* rgbe) {
    for (usize x = 0, shift = 0; x < length; *rest = rest->from(4)) {
        if (rest->count < 4) return false;
        const u8* pixel = rest->data;
        const bool is_run = pixel[0] == 1 && pixel[1] == 1 && pixel[2] == 1;
        const usize count = is_run ? usize(pixel[3]) << shift : 1;
        if (count > length - x || (is_run && (x == 0 || shift > 16))) return false;
        for (usize i = 0; i < count; i++, x++) memcpy(rgbe + 4 * x, is_run ? rgbe + 4 * (x - 1) : pixel, 4);
        shift = is_run ? shift + 8 : 0;
    }
    return true;
}

static bool read_line(Bytes* rest, usize length, u8* rgbe) {
    const u8* mark = rest->data;
    if (length < 8 || length > 0x7fff || rest->count < 4 || mark[0] != 2 || mark[1] != 2 || mark[2] >= 128)
        return read_flat_line(rest, length, rgbe);
    *rest = rest->from(4);
    return load_big_endian16(mark + 2) == length && read_planar_line(rest, length, rgbe);
}

bool hdr_decode(Bytes file, Arena* arena, HdrImage* image, Error* error) {
    *image = {};
    Layout layout = {};
    if (!read_header(&file, image, &layout, error)) return false;
    // Planar runs take eight bytes for 127 pixels at best. Only the old kind of run could beat that, on a blank image.
    const usize pixel_count = usize(image->width) * image->height;
    if (pixel_count > MIB && pixel_count / 16 > file.count)
        return fail(error, ErrorCode::Format, "%zu bytes cannot hold %ux%u pixels", file.count, image->width,
                    image->height);

    Scratch scratch(arena);
    u8* rgbe = arena_push_uninit<u8>(scratch, usize(layout.line_length) * 4);
    f32* rgb = arena_push_uninit<f32>(arena, pixel_count * 3);
    if (!rgbe || !rgb) return fail_memory(error);
    f32 scales[256] = {};
    for (int exponent = 1; exponent < 256; exponent++) scales[exponent] = ldexpf(1, exponent - 136);

    for (u32 line = 0; line < layout.line_count; line++) {
        if (!read_line(&file, layout.line_length, rgbe))
            return fail(error, ErrorCode::Format, "scanline %u is damaged or cut short", line);
        for (usize i = 0; i < layout.line_length; i++) {
            f32* out = rgb + 3 * (layout.first + line * layout.line_step + i64(i) * layout.pixel_step);
            for (usize c = 0; c < 3; c++) out[c] = f32(rgbe[4 * i + c]) * scales[rgbe[4 * i + 3]];
        }
    }
    image->rgb = rgb;
    return true;
}

} // namespace vt
