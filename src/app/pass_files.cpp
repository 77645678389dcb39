#include "app/pass_files.h"

#include "formats/array_write.h"
#include "formats/image_write.h"
#include "os/file.h"

#include <errno.h>
#include <unistd.h>

namespace vt {

constexpr u32 JPEG_QUALITY = 92;
constexpr i32 MAX_EXACT_FLOAT = 1 << 24;

static bool holds_bytes(PictureFormat format) { return format == PictureFormat::Png || format == PictureFormat::Jpeg; }

vt_plane pass_plane(Pass pass, PictureFormat format) {
    switch (pass) {
    case Pass::Color: return holds_bytes(format) ? VT_PLANE_COLOR : VT_PLANE_RADIANCE;
    case Pass::Depth: return VT_PLANE_DEPTH;
    case Pass::Normal: return VT_PLANE_NORMAL;
    case Pass::Albedo: return VT_PLANE_ALBEDO;
    case Pass::Id: return VT_PLANE_NODE;
    }
    return VT_PLANE_COLOR;
}

static usize pixel_count(const vt_pixels& pixels) { return usize(pixels.width) * pixels.height; }

// `rgba` is zeroed, which is the background.
static void normals_to_bytes(const vt_pixels& pixels, u8* rgba) {
    for (usize i = 0; i < pixel_count(pixels); i++) {
        const f32* normal = pixels.normal + 3 * i;
        if (normal[0] == 0 && normal[1] == 0 && normal[2] == 0) continue;
        for (usize axis = 0; axis < 3; axis++) rgba[4 * i + axis] = u8(clamp(normal[axis], -1, 1) * 127.5f + 128);
        rgba[4 * i + 3] = 255;
    }
}

static void albedo_to_bytes(const vt_pixels& pixels, u8* rgba) {
    for (usize i = 0; i < 4 * pixel_count(pixels); i += 4) {
        if (pixels.albedo[i + 3] == 0) continue;
        for (usize channel = 0; channel < 3; channel++) rgba[i + channel] = linear_to_srgb8(pixels.albedo[i + channel]);
        rgba[i + 3] = 255;
    }
}

static bool encode_bytes(Pass pass, PictureFormat format, const vt_pixels& pixels, Array<u8>* file, Error* error) {
    Scratch scratch;
    const u8* rgba = pixels.rgba;
    if (pass != Pass::Color) {
        u8* converted = arena_push<u8>(scratch, 4 * pixel_count(pixels));
        if (!converted) return fail_memory(error);
        (pass == Pass::Normal ? normals_to_bytes : albedo_to_bytes)(pixels, converted);
        rgba = converted;
    }
    return format == PictureFormat::Png ? png_encode(rgba, pixels.width, pixels.height, file, error)
                                        : jpeg_encode(rgba, pixels.width, pixels.height, JPEG_QUALITY, file, error);
}

// A lone channel is Y, which every reader of EXR shows as grey. Colours are halves, and geometry keeps its floats.
static bool encode_floats(const f32* values, u32 count, PictureFormat format, const vt_pixels& pixels, Array<u8>* file,
                          Error* error) {
    if (format == PictureFormat::Npy) return npy_encode(values, pixels.width, pixels.height, count, file, error);
    constexpr const char* NAMES[] = {"R", "G", "B", "A"};
    ExrChannel channels[4];
    for (u32 i = 0; i < count; i++)
        channels[i] = {count == 1 ? "Y" : NAMES[i], count == 4 ? ExrType::Half : ExrType::Float, values + i, nullptr,
                       count};
    return exr_encode({channels, count}, pixels.width, pixels.height, file, error);
}

static bool encode_depth(PictureFormat format, const vt_pixels& pixels, f64 scale, Array<u8>* file, Error* error) {
    if (scale == 1) return encode_floats(pixels.depth, 1, format, pixels, file, error);
    Scratch scratch;
    f32* scaled = arena_push_uninit<f32>(scratch, pixel_count(pixels));
    if (!scaled) return fail_memory(error);
    for (usize i = 0; i < pixel_count(pixels); i++) scaled[i] = f32(pixels.depth[i] * scale);
    return encode_floats(scaled, 1, format, pixels, file, error);
}

// EXR has no signed integers, so there an id is a float.
static bool encode_ids(PictureFormat format, const vt_pixels& pixels, Array<u8>* file, Error* error) {
    if (format == PictureFormat::Npy) return npy_encode(pixels.node, pixels.width, pixels.height, 1, file, error);
    Scratch scratch;
    f32* ids = arena_push_uninit<f32>(scratch, pixel_count(pixels));
    if (!ids) return fail_memory(error);
    for (usize i = 0; i < pixel_count(pixels); i++) {
        if (pixels.node[i] > MAX_EXACT_FLOAT)
            return fail(error, ErrorCode::Unsupported, "an EXR cannot hold the id %d; write .npy", pixels.node[i]);
        ids[i] = f32(pixels.node[i]);
    }
    return encode_floats(ids, 1, format, pixels, file, error);
}

static bool encode(Pass pass, PictureFormat format, const vt_pixels& pixels, f64 depth_scale, Array<u8>* file,
                   Error* error) {
    if (holds_bytes(format)) return encode_bytes(pass, format, pixels, file, error);
    switch (pass) {
    case Pass::Color: return encode_floats(pixels.radiance, 4, format, pixels, file, error);
    case Pass::Depth: return encode_depth(format, pixels, depth_scale, file, error);
    case Pass::Normal: return encode_floats(pixels.normal, 3, format, pixels, file, error);
    case Pass::Albedo: return encode_floats(pixels.albedo, 4, format, pixels, file, error);
    case Pass::Id: return encode_ids(format, pixels, file, error);
    }
    return false;
}

bool pass_write(const char* path, Pass pass, PictureFormat format, const vt_pixels& pixels, f64 depth_scale,
                Error* error) {
    Array<u8> file = {};
    defer { array_free(&file); };
    if (!encode(pass, format, pixels, depth_scale, &file, error)) return error_prefix(error, "%s: ", path);
    if (!is_standard_output(path)) return file_write_with_folder(path, file, error);
    return descriptor_write(STDOUT_FILENO, file) ||
           fail(error, ErrorCode::Io, "standard output: cannot write: %s", strerror(errno));
}

} // namespace vt
