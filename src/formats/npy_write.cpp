// Version 1.0 of NumPy's format: a signature, a Python dictionary that is padded to 64 bytes, and the values.
#include "formats/array_write.h"

#include <stdio.h>

namespace vt {

static bool encode(const char* type, const u8* values, u32 width, u32 height, u32 channels, Array<u8>* out,
                   Error* error) {
    if (!width || !height || !channels)
        return fail(error, ErrorCode::InvalidArgument, "an NPY file cannot be %ux%u with %u channels", width, height,
                    channels);
    constexpr char SIGNATURE[] = "\x93NUMPY\x01"; // its terminator is the minor version
    constexpr usize TEXT_START = sizeof(SIGNATURE) + sizeof(u16), HEADER_SIZE = 128;
    char depth[16] = "", text[HEADER_SIZE - TEXT_START];
    if (channels > 1) snprintf(depth, sizeof(depth), ", %u", channels);
    const int length = snprintf(text, sizeof(text), "{'descr': '%s', 'fortran_order': False, 'shape': (%u, %u%s), }",
                                type, height, width, depth);
    memset(text + length, ' ', sizeof(text) - usize(length));
    text[sizeof(text) - 1] = '\n';

    usize size, total;
    if (!checked_mul(u64(width) * height, u64(channels) * 4, &size) || !checked_add(HEADER_SIZE, size, &total))
        return fail_memory(error);
    u8* file = array_extend(out, total);
    if (!file) return fail_memory(error);
    memcpy(file, SIGNATURE, sizeof(SIGNATURE));
    store_unaligned(file + sizeof(SIGNATURE), u16(sizeof(text)));
    memcpy(file + TEXT_START, text, sizeof(text));
    memcpy(file + HEADER_SIZE, values, size);
    return true;
}

bool npy_encode(const f32* values, u32 width, u32 height, u32 channels, Array<u8>* out, Error* error) {
    return encode("<f4", reinterpret_cast<const u8*>(values), width, height, channels, out, error);
}

bool npy_encode(const i32* values, u32 width, u32 height, u32 channels, Array<u8>* out, Error* error) {
    return encode("<i4", reinterpret_cast<const u8*>(values), width, height, channels, out, error);
}

} // namespace vt
