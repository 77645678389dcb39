// What the codec tests share.
#pragma once

#include "formats/image.h"

#include <gtest/gtest.h>

#include <cmath>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

namespace vt {

using Buffer = std::vector<u8>;

inline Bytes view_of(const Buffer& buffer) { return {buffer.data(), buffer.size()}; }
inline Slice<u8> room_of(Buffer& buffer) { return {buffer.data(), buffer.size()}; }
inline void append(Buffer* to, const Buffer& more) { to->insert(to->end(), more.begin(), more.end()); }

inline Buffer read_whole(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

inline Buffer fixture(const std::string& name) {
    const Buffer file = read_whole("tests/codecs/data/" + name);
    EXPECT_FALSE(file.empty()) << name << " was not found; the tests run from the repository's root";
    return file;
}

inline testing::AssertionResult says(const Error& error, ErrorCode code, const char* words) {
    if (error.code == code && strstr(error.message, words)) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "error " << int(error.code) << ": " << error.message;
}

struct Random {
    u32 state;

    u8 byte() { return u8((state = state * 1664525 + 1013904223) >> 24); }
    u32 below(u32 limit) {
        const u32 high = byte();
        return (high << 8 | byte()) % limit;
    }
    Buffer bytes(usize count) {
        Buffer buffer(count);
        for (u8& value : buffer) value = byte();
        return buffer;
    }
};

// Each copy has a heap block of its own exact size, so that AddressSanitizer sees any read past its end.
template <typename Visit>
void for_each_truncation(const Buffer& file, Visit visit) {
    for (usize size = 0; size < file.size(); size++) visit(Buffer(file.begin(), file.begin() + long(size)));
}

template <typename Visit>
void for_each_damaged_byte(const Buffer& file, Visit visit) {
    Random random = {1};
    for (usize at = 0; at < file.size(); at++) {
        for (const u32 change : {1u << random.below(8), 1 + random.below(255)}) {
            Buffer damaged = file;
            damaged[at] ^= u8(change);
            visit(damaged);
        }
    }
}

struct Picture {
    u32 width;
    u32 height;
    Buffer rgba; // empty after a failure
    Error error;
};

// Skips a picture that damage has made huge, as the cook's limits would.
inline Picture decode(const Buffer& file, Pool* pool = nullptr, usize extra_room = 0) {
    Picture picture = {};
    ImageInfo info;
    if (!image_probe(view_of(file), &info, &picture.error)) return picture;
    const usize size = usize(info.width) * info.height * 4;
    if (size > max(MIB, 256 * file.size())) return picture;
    picture = {info.width, info.height, Buffer(size + extra_room, 0xcd)};
    picture.rgba.resize(image_decode(view_of(file), room_of(picture.rgba), pool, &picture.error) ? size : 0);
    return picture;
}

// The picture in the fixtures. Its sides are no multiple of any block size.
inline Picture ramp(bool opaque = false) {
    Picture picture = {37, 29};
    for (u32 y = 0; y < picture.height; y++)
        for (u32 x = 0; x < picture.width; x++)
            append(&picture.rgba, {u8(4 * x + 2 * y), u8(30 + 2 * x + 4 * y), u8(200 - x - 2 * y),
                                   u8(opaque ? 255 : 255 - 3 * x - 4 * y)});
    return picture;
}

// In decibels, over the first `channels` of each pixel; 0 for pictures of different sizes.
inline f64 psnr(const Picture& a, const Picture& b, usize channels = 4) {
    if (a.width != b.width || a.rgba.size() != b.rgba.size() || a.rgba.empty()) return 0;
    f64 squares = 0;
    for (usize i = 0; i < a.rgba.size(); i++)
        if (i % 4 < channels) squares += std::pow(a.rgba[i] - b.rgba[i], 2);
    return 10 * std::log10(255.0 * 255.0 * a.width * a.height * f64(channels) / squares);
}

// A cut file must be refused unless the picture is still whole. A damaged one may give any picture, but no crash.
inline void sweep_image(const Buffer& file) {
    const Picture whole = decode(file);
    ASSERT_FALSE(whole.rgba.empty()) << whole.error.message;
    for_each_truncation(file, [&](const Buffer& cut) {
        const Picture picture = decode(cut);
        EXPECT_TRUE(picture.rgba.empty() ? picture.error.code == ErrorCode::Format : picture.rgba == whole.rgba)
            << cut.size() << " of " << file.size() << " bytes: " << picture.error.message;
    });
    for_each_damaged_byte(file, [](const Buffer& damaged) { decode(damaged); });
}

} // namespace vt
