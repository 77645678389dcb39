#include "codecs/codec_test.h"
#include "formats/image_stb.h"
#include "formats/image_write.h"
#include "formats/jpeg_progressive.h"
#include "formats/png_filter.h"
#include "jobs/pool.h"

#include <algorithm>

namespace vt {
namespace {

Buffer text(const std::string& characters) { return {characters.begin(), characters.end()}; }
Buffer big_endian(u32 value) { return {u8(value >> 24), u8(value >> 16), u8(value >> 8), u8(value)}; }

TEST(Image, NamesWhatItCannotRead) {
    EXPECT_TRUE(says(decode({}).error, ErrorCode::Format, "empty"));
    EXPECT_TRUE(says(decode(text("GIF89a....")).error, ErrorCode::Format, "GIF"));
    EXPECT_TRUE(says(decode(text("version https://git-lfs.github.com/spec/v1")).error, ErrorCode::Format, "Git LFS"));
    EXPECT_TRUE(says(decode(text("<html>")).error, ErrorCode::Format, "not a PNG"));
    EXPECT_FALSE(image_kind_supported(ImageKind::Unknown));
}

TEST(Image, RefusesTooLittleRoom) {
    Buffer room(ramp().rgba.size() - 1);
    Error error = {};
    EXPECT_FALSE(image_decode(view_of(fixture("baseline.jpg")), room_of(room), nullptr, &error));
    EXPECT_TRUE(says(error, ErrorCode::InvalidArgument, "37x29"));
}

// ---- PNG, against a plain writer that follows the specification's text ----

int paeth(int a, int b, int c) {
    const int p = a + b - c, pa = abs(p - a), pb = abs(p - b), pc = abs(p - c);
    return pa <= pb && pa <= pc ? a : pb <= pc ? b : c;
}

u32 crc32(const u8* data, usize size) {
    u32 crc = ~0u;
    for (usize bit = 0; bit < 8 * size; bit++) crc = crc >> 1 ^ ((crc ^ data[bit / 8] >> bit % 8) & 1 ? 0xedb88320 : 0);
    return ~crc;
}

u32 adler32(const Buffer& data) {
    u32 a = 1, b = 0;
    for (const u8 byte : data) b = (b + (a = (a + byte) % 65521)) % 65521;
    return b << 16 | a;
}

void add_chunk(Buffer* file, const char* type, const Buffer& data) {
    append(file, big_endian(u32(data.size())));
    append(file, text(type));
    append(file, data);
    append(file, big_endian(crc32(&*(file->end() - long(data.size()) - 4), data.size() + 4)));
}

struct PngForm {
    u32 width, height;
    u8 color_type, depth;
    bool interlaced, transparency;
};

// Stored blocks, spread over two IDAT chunks.
Buffer png_file(const PngForm& form, const Buffer& filtered, const Buffer& palette = {}, const Buffer& alphas = {}) {
    Buffer file = text("\x89PNG\r\n\x1a\n"), header = big_endian(form.width);
    append(&header, big_endian(form.height));
    append(&header, {form.depth, form.color_type, 0, 0, form.interlaced});
    add_chunk(&file, "IHDR", header);
    add_chunk(&file, "gAMA", big_endian(100000));
    if (!palette.empty()) add_chunk(&file, "PLTE", palette);
    if (!alphas.empty()) add_chunk(&file, "tRNS", alphas);
    const u16 size = u16(filtered.size());
    add_chunk(&file, "IDAT", {0x78, 0x01, 1, u8(size), u8(size >> 8), u8(~size), u8(~size >> 8)});
    Buffer rest = filtered;
    append(&rest, big_endian(adler32(filtered)));
    add_chunk(&file, "IDAT", rest);
    add_chunk(&file, "IEND", {});
    return file;
}

Buffer pack_samples(const std::vector<u32>& samples, u32 depth) {
    Buffer row((samples.size() * depth + 7) / 8);
    for (usize bit = 0; bit < samples.size() * depth; bit++)
        row[bit / 8] |= u8((samples[bit / depth] >> (depth - 1 - bit % depth) & 1) << (7 - bit % 8));
    return row;
}

void add_filtered_row(Buffer* out, u8 filter, const Buffer& row, const Buffer& above, usize step) {
    out->push_back(filter);
    for (usize i = 0; i < row.size(); i++) {
        const int a = i < step ? 0 : row[i - step], b = above[i], c = i < step ? 0 : above[i - step];
        const int predictions[] = {0, a, b, (a + b) / 2, paeth(a, b, c)};
        out->push_back(u8(row[i] - predictions[filter]));
    }
}

Buffer filter_image(const PngForm& form, const std::vector<std::vector<u32>>& pixels, Random* random) {
    const char* pass_of = "1646264677777777565656567777777736463646777777775656565677777777";
    Buffer filtered;
    for (char pass = '1'; pass <= (form.interlaced ? '7' : '1'); pass++) {
        Buffer above;
        for (u32 y = 0; y < form.height; y++) {
            std::vector<u32> samples;
            for (u32 x = 0; x < form.width; x++)
                if (!form.interlaced || pass_of[y % 8 * 8 + x % 8] == pass)
                    for (const u32 sample : pixels[y * form.width + x]) samples.push_back(sample);
            if (samples.empty()) continue;
            const Buffer row = pack_samples(samples, form.depth);
            above.resize(row.size());
            add_filtered_row(&filtered, u8(random->below(5)), row, above, (pixels[0].size() * form.depth + 7) / 8);
            above = row;
        }
    }
    return filtered;
}

// Random pixels under random filters.
Buffer random_png(const PngForm& form, Random* random, Buffer* expected) {
    const usize channels = "\1\0\3\1\2\0\4"[form.color_type];
    const u32 levels = 1u << form.depth;
    std::vector<std::vector<u32>> pixels(form.width * form.height, std::vector<u32>(channels));
    for (auto& pixel : pixels)
        for (u32& sample : pixel) sample = random->below(levels);
    const bool indexed = form.color_type == 3;
    const Buffer palette = random->bytes(indexed ? 3 * levels : 0);
    const Buffer alphas = !form.transparency ? Buffer()
                          : indexed          ? random->bytes(levels / 2)
                                             : pack_samples(pixels[0], 16);
    for (const auto& pixel : pixels) {
        const auto level = [&](usize c) {
            return u8(form.depth == 16 ? pixel[c] >> 8 : pixel[c] * 255 / (levels - 1));
        };
        const usize i = pixel[0];
        const u8 alpha = channels % 2 == 0 ? level(channels - 1) : form.transparency && pixel == pixels[0] ? 0 : 255;
        if (indexed)
            append(expected,
                   {palette[3 * i], palette[3 * i + 1], palette[3 * i + 2], u8(i < alphas.size() ? alphas[i] : 255)});
        else
            append(expected, {level(0), level(channels < 3 ? 0 : 1), level(channels < 3 ? 0 : 2), alpha});
    }
    return png_file(form, filter_image(form, pixels, random), palette, alphas);
}

TEST(Png, ReadsEveryFormAtAwkwardSizes) {
    const std::pair<u8, u8> types[] = {{0, 1}, {0, 2}, {0, 4}, {0, 8}, {0, 16}, {2, 8}, {2, 16}, {3, 1},
                                       {3, 2}, {3, 4}, {3, 8}, {4, 8}, {4, 16}, {6, 8}, {6, 16}};
    const std::pair<u32, u32> sizes[] = {{1, 1}, {1, 9}, {2, 3}, {3, 2}, {4, 4}, {5, 8}, {16, 5}, {35, 23}};
    Random random = {1};
    for (const auto& [type, depth] : types) {
        for (const auto& [width, height] : sizes) {
            for (int variant = 0; variant < (type < 4 ? 4 : 2); variant++) {
                SCOPED_TRACE(testing::Message() << "type " << +type << ", depth " << +depth << ", " << width << "x"
                                                << height << ", variant " << variant);
                Buffer expected;
                const Buffer file =
                    random_png({width, height, type, depth, variant % 2 == 1, variant >= 2}, &random, &expected);
                // With more room, more forms inflate into the destination itself.
                for (const usize extra_room : {usize(0), usize(height), 2 * expected.size()})
                    ASSERT_EQ(decode(file, nullptr, extra_room).rgba, expected);
            }
        }
    }
}

TEST(Png, PaethIsRightForAllBytes) {
    usize wrong = 0;
    for (int bytes = 0; bytes < 1 << 24; bytes += 16) {
        const u8 left = u8(bytes >> 16), up = u8(bytes >> 8);
        u8 corners[16], predicted[16];
        for (int i = 0; i < 16; i++) corners[i] = u8(bytes + i);
        u8x16_store(predicted, png_paeth(u8x16_splat(left), u8x16_splat(up), u8x16_load(corners)));
        for (int i = 0; i < 16; i++) wrong += predicted[i] != paeth(left, up, corners[i]);
    }
    EXPECT_EQ(wrong, 0u);
}

TEST(Png, IgnoresSurplusData) {
    EXPECT_EQ(decode(png_file({1, 1, 0, 8}, {0, 7, 0, 0, 0})).rgba, (Buffer{7, 7, 7, 255}));
}

TEST(Png, SaysWhatIsWrong) {
    const auto refusal = [](const PngForm& form, const Buffer& rows) { return decode(png_file(form, rows)).error; };
    EXPECT_TRUE(says(refusal({0, 1, 0, 8}, {0}), ErrorCode::Format, "PNG: the size is 0x1"));
    EXPECT_TRUE(says(refusal({60000, 60000, 6, 8}, {0}), ErrorCode::Format, "cannot hold 60000x60000"));
    EXPECT_TRUE(says(refusal({1, 1, 2, 4}, {0, 0}), ErrorCode::Format, "no colour type 2 with 4 bits"));
    EXPECT_TRUE(says(refusal({1, 1, 3, 8}, {0, 0}), ErrorCode::Format, "no palette"));
    EXPECT_TRUE(says(refusal({1, 2, 0, 8}, {0, 0}), ErrorCode::Format, "cut short"));
    EXPECT_TRUE(says(refusal({1, 1, 0, 8}, {5, 0}), ErrorCode::Format, "unknown filter 5"));
    EXPECT_TRUE(says(refusal({1, 1, 0, 1}, {5, 0}), ErrorCode::Format, "unknown filter 5"));
}

Buffer encode_png(const Picture& picture) {
    Array<u8> out = {};
    defer { array_free(&out); };
    EXPECT_TRUE(png_encode(picture.rgba.data(), picture.width, picture.height, &out, nullptr));
    return {out.begin(), out.end()};
}

TEST(Png, SurvivesCutsAndDamage) {
    Random random = {2};
    Buffer unused;
    sweep_image(random_png({9, 7, 2, 8}, &random, &unused));
    sweep_image(random_png({9, 7, 3, 4, true, true}, &random, &unused));
    sweep_image(encode_png(ramp()));
}

// Our reader ignores the checksums, but other programs do not.
void expect_sound_png(const Picture& picture) {
    SCOPED_TRACE(testing::Message() << picture.width << "x" << picture.height);
    const Buffer file = encode_png(picture);
    Buffer stream;
    for (const u8* chunk = &file[8]; chunk < file.data() + file.size();) {
        const usize size = __builtin_bswap32(load_unaligned<u32>(chunk));
        ASSERT_EQ(Buffer(chunk + 8 + size, chunk + 12 + size), big_endian(crc32(chunk + 4, 4 + size)));
        if (memcmp(chunk + 4, "IDAT", 4) == 0) stream.insert(stream.end(), chunk + 8, chunk + 8 + size);
        chunk += 12 + size;
    }
    Buffer filtered(picture.rgba.size() + picture.height), room(picture.rgba.size());
    usize written = 0;
    ASSERT_TRUE(stb_inflate(view_of(stream).from(2), room_of(filtered), &written));
    EXPECT_EQ(written, filtered.size());
    EXPECT_EQ((stream[0] << 8 | stream[1]) % 31, 0);
    EXPECT_EQ(Buffer(stream.end() - 4, stream.end()), big_endian(adler32(filtered)));
    EXPECT_TRUE(image_decode(view_of(file), room_of(room), nullptr, nullptr));
    EXPECT_TRUE(room == picture.rgba);
}

TEST(PngEncode, WritesSoundFiles) {
    Random random = {3};
    expect_sound_png(ramp());
    for (u32 width = 1; width < 10; width++) expect_sound_png({width, 3, random.bytes(12 * width)});
    expect_sound_png({700, 200, random.bytes(700 * 200 * 4)}); // several chunks
    Picture falling = {3000, 1}; // every residual is 255, the worst for the checksum's sums
    for (u32 i = 0; i < 4 * falling.width; i++) falling.rgba.push_back(u8(255 - i / 4));
    expect_sound_png(falling);
}

TEST(PngEncode, WritesRunsOfEveryLength) {
    for (u32 width = 1; width < 270; width++) {
        Picture picture = {width, 2, Buffer(8 * width)};
        picture.rgba[width % 4] = 9;
        expect_sound_png(picture);
    }
}

TEST(PngEncode, CodesRowsUnlikeTheSample) {
    // Blank but for one row of noise, wherever that row is.
    Random random = {4};
    for (usize y = 0; y < 14; y++) {
        Picture picture = {2000, 14, Buffer(2000 * 14 * 4)};
        for (usize i = 0; i < 8000; i++) picture.rgba[y * 8000 + i] = random.byte();
        expect_sound_png(picture);
    }
}

TEST(PngEncode, Compresses) {
    EXPECT_LT(encode_png({512, 512, Buffer(MIB)}).size(), MIB / 200);
    EXPECT_LT(encode_png(ramp()).size(), ramp().rgba.size() / 2);
}

TEST(Encoders, AppendAndRefuseEmptyPictures) {
    const u8 pixel[4] = {};
    Array<u8> out = {};
    defer { array_free(&out); };
    Error error = {};
    ASSERT_TRUE(array_push(&out, 42));
    EXPECT_FALSE(png_encode(pixel, 0, 1, &out, &error));
    EXPECT_FALSE(jpeg_encode(pixel, 1, 70000, 90, &out, &error));
    EXPECT_TRUE(says(error, ErrorCode::InvalidArgument, "1x70000"));
    ASSERT_EQ(out.count, 1u);
    ASSERT_TRUE(png_encode(pixel, 1, 1, &out, &error));
    const usize second = out.count;
    ASSERT_TRUE(jpeg_encode(pixel, 1, 1, 90, &out, &error));
    EXPECT_EQ(out[0], 42);
    EXPECT_EQ(image_kind_of(array_slice(&out).from(1)), ImageKind::Png);
    EXPECT_EQ(image_kind_of(array_slice(&out).from(second)), ImageKind::Jpeg);
}

// ---- JPEG ----

Picture decode_with_stb(const Buffer& file) {
    Picture picture = ramp();
    picture.rgba.assign(picture.rgba.size(), 0);
    EXPECT_TRUE(stb_jpeg_decode(view_of(file), {ImageKind::Jpeg, 37, 29}, picture.rgba.data(), nullptr));
    return picture;
}

TEST(Jpeg, ReadsEveryFormWithEitherLibrary) {
    for (const std::string name :
         {"baseline.jpg", "progressive.jpg", "restarts.jpg", "rgb.jpg", "cmyk.jpg", "grey.jpg"}) {
        Picture expected = ramp(true);
        if (name == "grey.jpg")
            for (usize i = 0; i < expected.rgba.size(); i += 4)
                expected.rgba[i + 1] = expected.rgba[i + 2] = expected.rgba[i];
        EXPECT_GT(psnr(decode(fixture(name)), expected), 42) << name;
        EXPECT_GT(psnr(decode_with_stb(fixture(name)), expected), 42) << name;
    }
}

TEST(JpegProgressive, AgreesWithStb) {
    Pool* pool = pool_create(3);
    for (const char* name : {"progressive.jpg", "busy_420.jpg", "busy_422.jpg", "busy_440.jpg", "busy_grey.jpg"}) {
        SCOPED_TRACE(name);
        const Buffer file = fixture(name), expected = decode_with_stb(file).rgba;
        Buffer rgba(expected.size());
        EXPECT_TRUE(jpeg_decode_progressive(view_of(file), {ImageKind::Jpeg, 37, 29}, rgba.data(), pool));
        EXPECT_EQ(rgba, decode(file).rgba);
        int worst = 0;
        for (usize i = 0; i < rgba.size(); i++) {
            // stb swaps the weights of the last two chroma samples of a 4:2:2 row.
            if (i / 4 % 37 < 36) worst = max(worst, abs(rgba[i] - expected[i]));
        }
        EXPECT_LE(worst, 3);
    }
    pool_destroy(pool);
}

TEST(JpegProgressive, LeavesOtherFilesToTheLibrary) {
    Buffer rgba = ramp().rgba;
    const auto takes = [&](const Buffer& file) {
        return jpeg_decode_progressive(view_of(file), {ImageKind::Jpeg, 37, 29}, rgba.data(), nullptr);
    };
    for (const char* name : {"baseline.jpg", "restarts.jpg", "rgb.jpg"}) EXPECT_FALSE(takes(fixture(name))) << name;
    for_each_truncation(fixture("busy_420.jpg"),
                        [&](const Buffer& cut) { EXPECT_FALSE(cut.size() >= 2 && takes(cut)); });
}

TEST(JpegProgressive, InverseDctFollowsItsDefinition) {
    Random random = {6};
    for (int round = 0; round < 200; round++) {
        JpegBlock block, steps;
        for (usize i = 0; i < 64; i++) {
            block.values[i] = i16(random.below(41) - 20);
            steps.values[i] = i16(1 + random.below(8));
        }
        u8 samples[64];
        jpeg_inverse_dct(block, steps, samples, 8);
        const auto wave = [](int at, int frequency) {
            return (frequency ? 0.5 : sqrt(0.125)) * cos((2 * at + 1) * frequency * M_PI / 16);
        };
        for (int pixel = 0; pixel < 64; pixel++) {
            f64 sum = 128;
            for (int i = 0; i < 64; i++)
                sum += block.values[i] * steps.values[i] * wave(pixel % 8, i / 8) * wave(pixel / 8, i % 8);
            ASSERT_NEAR(samples[pixel], clamp(sum, 0.0, 255.0), 0.75);
        }
    }
}

usize find_marker(const Buffer& file, u8 marker) {
    usize at = 2;
    while (file.at(at + 1) != marker) at += 2 + (file[at + 2] << 8 | file[at + 3]);
    return at;
}

TEST(Jpeg, ProbeSkipsThumbnailsAndPadding) {
    Buffer file = fixture("baseline.jpg");
    const Buffer exif = {0xff, 0xff, 0xe1, 0, 15, 0xff, 0xd8, 0xff, 0xc0, 0, 11, 8, 0, 5, 0, 5, 1, 0};
    file.insert(file.begin() + 2, exif.begin(), exif.end());
    EXPECT_EQ(decode(file).rgba, decode(fixture("baseline.jpg")).rgba);
}

TEST(Jpeg, SaysWhatIsWrong) {
    const auto refusal = [](usize offset, const Buffer& bytes) {
        Buffer file = fixture("baseline.jpg");
        memcpy(&file[find_marker(file, 0xc0) + offset], bytes.data(), bytes.size());
        return decode(file).error;
    };
    EXPECT_TRUE(says(refusal(1, {0xc9}), ErrorCode::Unsupported, "arithmetic"));
    EXPECT_TRUE(says(refusal(4, {12}), ErrorCode::Unsupported, "12 bits"));
    EXPECT_TRUE(says(refusal(5, {0xf0, 0, 0xf0, 0}), ErrorCode::Format, "cannot hold 61440x61440"));
    EXPECT_EQ(refusal(11, {0x31, 0, 2, 0x21}).code, ErrorCode::Format); // luma 3 wide, and chroma 2
    EXPECT_TRUE(says(refusal(19 + 5, Buffer(16, 255)), ErrorCode::Format, "Huffman table"));
}

TEST(Jpeg, RefusesEndlessScans) {
    Buffer file = fixture("progressive.jpg");
    const u8 start_of_scan[] = {0xff, 0xda};
    const Buffer last_scan(std::find_end(file.begin(), file.end(), start_of_scan, start_of_scan + 2), file.end() - 2);
    for (int i = 0; i < 300; i++) file.insert(file.end() - 2, last_scan.begin(), last_scan.end());
    EXPECT_TRUE(says(decode(file).error, ErrorCode::Format, "too many scans"));
}

TEST(Jpeg, SurvivesCutsAndDamage) {
    for (const char* name : {"baseline.jpg", "busy_420.jpg"}) {
        const Buffer file = fixture(name);
        for_each_truncation(file, [](const Buffer& cut) { decode(cut); });
        for_each_damaged_byte(file, [](const Buffer& damaged) { decode(damaged); });
    }
    const Buffer file = fixture("baseline.jpg");
    EXPECT_TRUE(says(decode({file.begin(), file.end() - 50}).error, ErrorCode::Format, "cut short"));
}

TEST(JpegEncode, QualityBuysFidelityWithEitherLibrary) {
    const Picture source = ramp();
    for (const auto encode : {jpeg_encode, stb_jpeg_encode}) {
        usize last_size = 0;
        for (const auto& [quality, least] : {std::pair(30u, 32), {85u, 40}, {100u, 50}}) {
            Array<u8> out = {};
            defer { array_free(&out); };
            ASSERT_TRUE(encode(source.rgba.data(), source.width, source.height, quality, &out, nullptr));
            EXPECT_GT(psnr(decode_with_stb({out.begin(), out.end()}), ramp(true)), least) << quality;
            EXPECT_GT(out.count, std::exchange(last_size, out.count));
        }
    }
}

TEST(JpegEncode, GrowsItsOutput) {
    const Picture noise = {300, 300, Random{5}.bytes(300 * 300 * 4)};
    Array<u8> out = {};
    defer { array_free(&out); };
    ASSERT_TRUE(jpeg_encode(noise.rgba.data(), noise.width, noise.height, 100, &out, nullptr));
    EXPECT_GT(out.count, 128 * KIB);
    EXPECT_EQ(Buffer(out.end() - 2, out.end()), (Buffer{0xff, 0xd9}));
    EXPECT_GT(psnr(decode({out.begin(), out.end()}), noise, 3), 45);
}

// ---- WebP ----

TEST(Webp, IsReadOrRefusedByName) {
    const Picture lossless = decode(fixture("lossless.webp"));
    ASSERT_EQ(image_kind_supported(ImageKind::Webp), VT_HAS_WEBP);
    if (!VT_HAS_WEBP) {
        EXPECT_TRUE(says(lossless.error, ErrorCode::Unsupported, "WebP: this build was made without libwebp"));
        return;
    }
    EXPECT_EQ(lossless.rgba, ramp().rgba);
    EXPECT_GT(psnr(decode(fixture("lossy.webp")), ramp()), 40);
    sweep_image(fixture("lossless.webp"));
    sweep_image(fixture("lossy.webp"));
}

// ---- Radiance ----

struct Hdr {
    u32 width, height;
    std::vector<f32> rgb;
    Error error;
};

Buffer hdr_file(const std::string& resolution, const Buffer& pixels) {
    Buffer file = text("#?RADIANCE\n# a comment\nFORMAT=32-bit_rle_rgbe\n\n" + resolution + "\n");
    append(&file, pixels);
    return file;
}

Hdr decode_hdr(const Buffer& file) {
    Scratch scratch;
    HdrImage image;
    Hdr hdr = {};
    if (!hdr_decode(view_of(file), scratch, &image, &hdr.error)) return hdr;
    return {image.width, image.height, {image.rgb, image.rgb + usize(image.width) * image.height * 3}};
}

std::vector<f32> reds(const Hdr& hdr) {
    std::vector<f32> values;
    for (usize i = 0; i < hdr.rgb.size(); i += 3) values.push_back(hdr.rgb[i]);
    return values;
}

const Buffer PLANAR_LINE = {2, 2, 0, 8, 128 + 5, 7, 3, 1, 2, 3, 128 + 8, 0, 128 + 8, 0, 128 + 7, 136, 1, 137};

TEST(Hdr, ScalesByTheSharedExponent) {
    EXPECT_EQ(decode_hdr(hdr_file("-Y 1 +X 3", {128, 64, 32, 129, 255, 255, 255, 0, 128, 0, 192, 145})).rgb,
              (std::vector<f32>{1, 0.5f, 0.25f, 0, 0, 0, 65536, 0, 98304}));
}

TEST(Hdr, ReadsBothKindsOfRun) {
    EXPECT_EQ(reds(decode_hdr(hdr_file("-Y 1 +X 8", PLANAR_LINE))), (std::vector<f32>{7, 7, 7, 7, 7, 1, 2, 6}));
    EXPECT_EQ(reds(decode_hdr(hdr_file("-Y 1 +X 259", {5, 0, 0, 136, 1, 1, 1, 2, 1, 1, 1, 1}))),
              std::vector<f32>(259, 5));
}

TEST(Hdr, TurnsEveryOrientationUpright) {
    Buffer pixels;
    for (u8 red = 1; red <= 6; red++) append(&pixels, {red, 0, 0, 136});
    const std::pair<const char*, std::vector<f32>> cases[] = {{"-Y 2 +X 3", {1, 2, 3, 4, 5, 6}},
                                                              {"+Y 2 +X 3", {4, 5, 6, 1, 2, 3}},
                                                              {"-Y 2 -X 3", {3, 2, 1, 6, 5, 4}},
                                                              {"+X 3 -Y 2", {1, 3, 5, 2, 4, 6}},
                                                              {"-X 3 +Y 2", {6, 4, 2, 5, 3, 1}}};
    for (const auto& [resolution, expected] : cases) {
        const Hdr hdr = decode_hdr(hdr_file(resolution, pixels));
        EXPECT_EQ(hdr.width, 3u) << resolution;
        EXPECT_EQ(reds(hdr), expected) << resolution;
    }
}

TEST(Hdr, RefusesBadFiles) {
    EXPECT_TRUE(says(decode_hdr(fixture("baseline.jpg")).error, ErrorCode::Format, "not a Radiance"));
    EXPECT_TRUE(says(decode_hdr(text("#?RGBE\r\nFORMAT=32-bit_rle_xyze\r\n")).error, ErrorCode::Unsupported, "RGBE"));
    EXPECT_TRUE(says(decode_hdr(hdr_file("-Y 60000 +X 60000", {})).error, ErrorCode::Format, "cannot hold"));
    EXPECT_TRUE(says(decode_hdr(hdr_file("-Y 1 +X 1", {1, 1, 1, 1})).error, ErrorCode::Format, "scanline 0"));
    const Buffer file = hdr_file("-Y 1 +X 8", PLANAR_LINE);
    for_each_truncation(file, [](const Buffer& cut) { EXPECT_EQ(decode_hdr(cut).error.code, ErrorCode::Format); });
    for_each_damaged_byte(file, decode_hdr);
}

} // namespace
} // namespace vt
