// What we write is read back by NumPy, OpenEXR and ImageMagick.
#include "formats/array_write.h"
#include "support/harness.h"

#include <cmath>
#include <filesystem>
#include <random>

namespace vt {
namespace {

template <typename T>
std::string raw(const std::vector<T>& values) {
    return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

struct Arrays : testing::Test {
    TempDir dir;

    // Encoders append, so each file is written after a few other bytes.
    template <typename Encode>
    usize save(const std::string& name, Encode encode) {
        Array<u8> out = {};
        defer { array_free(&out); };
        Error error;
        EXPECT_TRUE(array_resize(&out, 3));
        EXPECT_TRUE(encode(&out, &error)) << error.message;
        dir.write(name, Bytes(out).from(3));
        return out.count - 3;
    }
    usize save_exr(const std::vector<ExrChannel>& channels, u32 width, u32 height) {
        return save("a.exr", [&](Array<u8>* out, Error* error) {
            return exr_encode({channels.data(), channels.size()}, width, height, out, error);
        });
    }
    std::string output_of(const Words& command) {
        const Result result = run(command, dir.root);
        EXPECT_TRUE(ends_with_status(result, 0));
        return result.out;
    }
    std::string numpy(const std::string& program) {
        const char* python = std::filesystem::exists("/usr/bin/python3") ? "/usr/bin/python3" : "python3";
        return output_of({python, "-c", "import numpy as np\n" + program});
    }
    // OpenEXR rewrites the file as one tile without compression, which then ends it: lines of channels in order of
    // name.
    std::string exr_values(u32 width, u32 height, usize pixel_size) {
        output_of(
            {"exrmaketiled", "-z", "none", "-t", std::to_string(width), std::to_string(height), "a.exr", "b.exr"});
        const std::string file = dir.read("b.exr");
        return file.substr(file.size() - usize(width) * height * pixel_size);
    }
};

TEST_F(Arrays, NumPyReadsShapesTypesAndSpecialValues) {
    const f32 floats[] = {0.5f, -0.0f, NAN, INFINITY, -INFINITY, 0x1p-149f};
    const i32 integers[] = {-1, 0, INT32_MAX, INT32_MIN, 5, 6};
    save("row.npy", [&](Array<u8>* out, Error* error) { return npy_encode(floats, 6, 1, 1, out, error); });
    save("deep.npy", [&](Array<u8>* out, Error* error) { return npy_encode(floats, 1, 2, 3, out, error); });
    save("ids.npy", [&](Array<u8>* out, Error* error) { return npy_encode(integers, 3, 2, 1, out, error); });
    EXPECT_EQ(numpy("for name in 'row', 'deep', 'ids':\n"
                    "    a = np.load(name + '.npy', mmap_mode='r')\n"
                    "    print(a.dtype, a.offset % 64, a.tolist())"),
              "float32 0 [[0.5, -0.0, nan, inf, -inf, 1.401298464324817e-45]]\n"
              "float32 0 [[[0.5, -0.0, nan]], [[inf, -inf, 1.401298464324817e-45]]]\n"
              "int32 0 [[-1, 0, 2147483647], [-2147483648, 5, 6]]\n");
}

TEST_F(Arrays, OpenExrReadsEveryBitAtAwkwardSizes) {
    std::mt19937 random(1);
    for (const auto& [width, height] : {std::pair<u32, u32>{1, 1}, {1, 33}, {301, 1}, {17, 16}, {67, 49}}) {
        // Noise, which cannot be compressed, lies below runs. Among its floats are NaNs.
        std::vector<u32> ids;
        std::vector<f32> pairs;
        std::string expected;
        for (u32 y = 0; y < height; y++) {
            std::vector<u16> halves;
            std::vector<u32> depths, row_ids;
            for (u32 x = 0; x < width; x++) {
                const bool is_noise = y >= 32;
                depths.push_back(is_noise ? u32(random()) : bit_cast<u32>(x < 40 ? INFINITY : f32(x + y)));
                row_ids.push_back(is_noise ? u32(random()) : 0xfedcba98 + x / 30);
                const u32 fraction = is_noise ? random() % 1024 : x / 20;
                halves.push_back(u16(0x3c00 + fraction));
                pairs.insert(pairs.end(), {bit_cast<f32>(depths.back()), 1 + f32(fraction) / 1024});
            }
            ids.insert(ids.end(), row_ids.begin(), row_ids.end());
            expected += raw(halves) + raw(depths) + raw(row_ids);
        }
        save_exr({{"id", ExrType::Uint, nullptr, ids.data(), 1},
                  {"Z", ExrType::Float, &pairs[0], nullptr, 2},
                  {"A", ExrType::Half, &pairs[1], nullptr, 2}},
                 width, height);
        EXPECT_TRUE(exr_values(width, height, 10) == expected) << width << "x" << height;
    }
    const std::string header = output_of({"exrheader", "a.exr"});
    for (const char* part : {"A, 16-bit floating-point", "Z, 32-bit floating-point", "id, 32-bit unsigned integer",
                             "zip, multi-scanline blocks", "(0 0) - (66 48)"})
        EXPECT_TRUE(contains(header, part));
}

TEST_F(Arrays, HalvesRoundAsInNumPy) {
    // Each half, the tie above it, and the floats beside both; from far below the smallest to far above the largest.
    std::vector<f32> values = {0,
                               -0.0f,
                               1e-45f,
                               65504,
                               65519.996f,
                               65520,
                               3e38f,
                               -3e38f,
                               INFINITY,
                               -INFINITY,
                               NAN,
                               bit_cast<f32>(0x7f800001),
                               bit_cast<f32>(0xffffffff)};
    for (u32 bits = 100 << 23; bits < 145 << 23; bits += 1 << 12)
        for (const u32 near : {bits - 1, bits, bits + 1})
            values.push_back(bit_cast<f32>(near | (bits << 17 & 1u << 31)));
    const u32 width = 1023, height = div_ceil(u32(values.size()), width);
    values.resize(width * height);
    save_exr({{"Y", ExrType::Half, values.data(), nullptr, 1}}, width, height);
    dir.write("floats", raw(values));
    dir.write("halves", exr_values(width, height, 2));
    EXPECT_EQ(numpy("ours, theirs = np.fromfile('halves', '<f2'), np.fromfile('floats', '<f4').astype('<f2')\n"
                    "same = np.where(np.isnan(theirs), np.isnan(ours), ours.view('<u2') == theirs.view('<u2'))\n"
                    "print(np.count_nonzero(~same), ours[3:6].tolist())"),
              "0 [65504.0, 65504.0, inf]\n");
}

TEST_F(Arrays, ImageMagickReadsColourTheRightWayUp) {
    const u32 width = 37, height = 19;
    std::vector<f32> rgba;
    for (u32 y = 0; y < height; y++)
        for (u32 x = 0; x < width; x++) rgba.insert(rgba.end(), {f32(x) / 64, f32(y) / 32, 0.25f, 1 - f32(x + y) / 64});
    for (const ExrType type : {ExrType::Half, ExrType::Float}) {
        save_exr({{"R", type, &rgba[0], nullptr, 4},
                  {"G", type, &rgba[1], nullptr, 4},
                  {"B", type, &rgba[2], nullptr, 4},
                  {"A", type, &rgba[3], nullptr, 4}},
                 width, height);
        const std::string words =
            output_of({"convert", "a.exr", "-set", "colorspace", "sRGB", "-depth", "16", "-endian", "LSB", "rgba:-"});
        ASSERT_EQ(words.size(), 2 * rgba.size());
        for (usize i = 0; i < rgba.size(); i++)
            ASSERT_NEAR(load_unaligned<u16>(&words[2 * i]), rgba[i] * 65535, 1) << i;
    }
}

TEST_F(Arrays, ConstantsOfAnyBitsShrinkAndLongNamesAreRead) {
    const std::vector<u32> ids(256 * 64, 0x12345678);
    const std::string name(40, 'n');
    EXPECT_LT(save_exr({{name.c_str(), ExrType::Uint, nullptr, ids.data(), 1}}, 256, 64), 4 * ids.size() / 30);
    EXPECT_TRUE(exr_values(256, 64, 4) == raw(ids));
    // The exit status of OpenEXR 3.1.5's exrinfo is random, whatever the file.
    EXPECT_TRUE(contains(run({"exrinfo", "-v", "a.exr"}, dir.root).out, name));
}

TEST_F(Arrays, WrongArgumentsAreNamedAndWriteNothing) {
    const f32 value = 0;
    Array<u8> out = {};
    Error error;
    const auto refusal = [&](std::vector<ExrChannel> channels, u32 width = 1) {
        return exr_encode({channels.data(), channels.size()}, width, 1, &out, &error) ? "" : error.message;
    };
    const ExrChannel depth = {"Z", ExrType::Float, &value, nullptr, 1};
    EXPECT_TRUE(contains(refusal({}), "0 channels"));
    EXPECT_TRUE(contains(refusal({depth}, 0), "0x1"));
    EXPECT_TRUE(contains(refusal({depth, {"A", ExrType::Half, &value}, depth}), "two EXR channels are named Z"));
    EXPECT_TRUE(contains(refusal({{"", ExrType::Float, &value}}), "name"));
    EXPECT_TRUE(contains(refusal({{"id", ExrType::Uint, &value}}), "id has no values"));
    EXPECT_FALSE(npy_encode(&value, 1, 1, 0, &out, &error));
    EXPECT_FALSE(npy_encode(&value, NONE, NONE, NONE, &out, &error));
    EXPECT_EQ(out.count, 0u);
}

} // namespace
} // namespace vt
