#include "codecs/codec_test.h"
#include "jobs/pool.h"

namespace vt {
namespace {

u32 fnv1a(const Buffer& bytes) {
    u32 hash = 2166136261;
    for (const u8 byte : bytes) hash = (hash ^ byte) * 16777619;
    return hash;
}

// Byte offsets in the header.
enum Field : usize { VK_FORMAT = 12, WIDTH = 20, HEIGHT = 24, FACES = 36, LEVELS = 40, SCHEME = 44, DESCRIPTOR = 48 };
enum UastcChannels : u8 { RGB = 0, RGBA = 3, RRR = 4, RRRG = 5, RG = 6 };

Buffer with(Buffer file, usize offset, u32 value) {
    store_unaligned(&file[offset], value);
    return file;
}

Buffer ktx2_file(u32 vk_format, u32 width, u32 height, const Buffer& level, u8 uastc_channels = RGBA) {
    Buffer file = {0xab, 'K', 'T', 'X', ' ', '2', '0', 0xbb, '\r', '\n', 0x1a, '\n'};
    file.resize(160);
    const u32 size = u32(level.size());
    const std::pair<usize, u32> fields[] = {{VK_FORMAT, vk_format},
                                            {WIDTH, width},
                                            {HEIGHT, height},
                                            {FACES, 1},
                                            {LEVELS, 1},
                                            {DESCRIPTOR, 104},
                                            {52, 44},
                                            {80, 160},
                                            {88, size},
                                            {96, size},
                                            {104, 44},
                                            {112, 2 | 40 << 16},
                                            {116, 166},
                                            {132, uastc_channels << 24}};
    for (const auto& [offset, value] : fields) store_unaligned(&file[offset], value);
    append(&file, level);
    return file;
}

void set_bits(u8* block, u32 first, u32 count, u64 value) {
    const u64 mask = ((u64(1) << count) - 1) << first;
    store_unaligned(block, (load_unaligned<u64>(block) & ~mask) | value << first);
}

Buffer solid_block(u32 color) {
    Buffer block(16);
    set_bits(block.data(), 0, 37, u64(color) << 5 | 0x17);
    return block;
}

Buffer first_pixel(const Buffer& file) {
    const Buffer rgba = decode(file).rgba;
    return rgba.empty() ? rgba : Buffer(rgba.begin(), rgba.begin() + 4);
}

// 256 blocks of random bits for each mode, going through all of its partition patterns.
TEST(Uastc, EveryModeMatchesTheReference) {
    const struct {
        u32 code, code_bits, hash, pattern_at = 0, pattern_bits = 0, pattern_count = 1;
    } modes[] = {{0x01, 4, 0xd00031a3},
                 {0x35, 6, 0xeb950672},
                 {0x1d, 5, 0xacc81543, 20, 5, 30},
                 {0x03, 5, 0xb2399a8d, 20, 4, 11},
                 {0x13, 5, 0x040570f4, 20, 5, 30},
                 {0x0b, 5, 0x30808e13},
                 {0x1b, 5, 0x6877ad71},
                 {0x07, 5, 0x53558b10, 20, 5, 19},
                 {0x17, 5, 0xca398505},
                 {0x0f, 5, 0x9b9d61c8, 28, 5, 30},
                 {0x02, 3, 0x346afae0},
                 {0x00, 2, 0xc1b87cb5},
                 {0x06, 3, 0x2cb05075},
                 {0x1f, 5, 0xf878cdc4},
                 {0x0d, 5, 0x92f16ecb},
                 {0x05, 7, 0xc214e8bb},
                 {0x15, 6, 0xd57e631a, 29, 5, 30},
                 {0x25, 6, 0x9c90c061},
                 {0x09, 4, 0xae7a3ec3}};
    for (u32 index = 0; index < count_of(modes); index++) {
        const auto& mode = modes[index];
        Buffer blocks = Random{index + 1}.bytes(256 * 16);
        for (usize i = 0; i < 256; i++) {
            set_bits(&blocks[16 * i], 0, mode.code_bits, mode.code);
            set_bits(&blocks[16 * i], mode.pattern_at, mode.pattern_bits, i % mode.pattern_count);
        }
        EXPECT_EQ(fnv1a(decode(ktx2_file(0, 64, 64, blocks)).rgba), mode.hash) << "mode " << index;
    }
}

TEST(Uastc, InvalidBlocksAreMagenta) {
    for (const u32 bits : {0x45u, 0x1du | 30 << 20, 0x03u | 11 << 20, 0x07u | 19 << 20}) {
        Buffer block(16);
        set_bits(block.data(), 0, 32, bits);
        EXPECT_EQ(first_pixel(ktx2_file(0, 4, 4, block)), (Buffer{255, 0, 255, 255})) << bits;
    }
}

TEST(Uastc, HonoursTheChannelLayout) {
    const auto pixel = [](u32 color, u8 channels) {
        return first_pixel(ktx2_file(0, 3, 3, solid_block(color), channels));
    };
    EXPECT_EQ(pixel(0x04030201, RGBA), (Buffer{1, 2, 3, 4}));
    EXPECT_EQ(pixel(0x04030201, RGB), (Buffer{1, 2, 3, 255}));
    EXPECT_EQ(pixel(0x04010101, RRR), (Buffer{1, 1, 1, 255}));
    EXPECT_EQ(pixel(0x04010101, RRRG), (Buffer{1, 4, 0, 255}));
    EXPECT_EQ(pixel(0x04030201, RG), (Buffer{1, 2, 0, 255}));
}

TEST(Uastc, CropsEdgeBlocksOnAnyNumberOfThreads) {
    const u32 blocks_x = 200, blocks_y = 130, width = 4 * blocks_x - 1, height = 4 * blocks_y - 3;
    Buffer blocks, expected(width * height * 4);
    for (u32 i = 0; i < blocks_x * blocks_y; i++) append(&blocks, solid_block(i));
    for (u32 i = 0; i < width * height; i++)
        store_unaligned(&expected[4 * i], i / width / 4 * blocks_x + i % width / 4);
    Pool* pool = pool_create(3);
    for (Pool* threads : {static_cast<Pool*>(nullptr), pool})
        EXPECT_TRUE(decode(ktx2_file(0, width, height, blocks), threads).rgba == expected);
    EXPECT_EQ(decode(fixture("etc1s_alpha.ktx2"), pool).rgba, decode(fixture("etc1s_alpha.ktx2")).rgba);
    pool_destroy(pool);
}

TEST(Uastc, ZstandardIsReadOrRefusedByName) {
    const Picture picture = decode(fixture("uastc_zstd.ktx2"));
    if (!VT_HAS_ZSTD) {
        EXPECT_TRUE(says(picture.error, ErrorCode::Unsupported, "Zstandard needs libzstd"));
        return;
    }
    EXPECT_EQ(fnv1a(picture.rgba), 0x51220bc7u);
    EXPECT_GT(psnr(picture, ramp()), 40);
    sweep_image(fixture("uastc_zstd.ktx2"));
}

TEST(Etc1s, MatchesTheReference) {
    EXPECT_EQ(fnv1a(decode(fixture("etc1s.ktx2")).rgba), 0x982c400du);
    EXPECT_EQ(fnv1a(decode(fixture("etc1s_alpha.ktx2")).rgba), 0x88f04b7bu);
    EXPECT_EQ(fnv1a(decode(fixture("etc1s_runs.ktx2")).rgba), 0x454f1271u);
    EXPECT_GT(psnr(decode(fixture("etc1s.ktx2")), ramp(true)), 32);
    EXPECT_GT(psnr(decode(fixture("etc1s_alpha.ktx2")), ramp()), 32);
}

TEST(Etc1s, ASecondSliceMayBeGreen) {
    Buffer file = fixture("etc1s_alpha.ktx2"), expected = decode(file).rgba;
    for (usize i = 0; i < expected.size(); i += 4)
        store_unaligned(&expected[i], expected[i] | expected[i + 3] << 8 | 0xffu << 24);
    const usize first_channel = load_unaligned<u32>(&file[DESCRIPTOR]) + 31;
    file[first_channel] = 3;      // RRR
    file[first_channel + 16] = 4; // GGG
    EXPECT_EQ(decode(file).rgba, expected);
}

TEST(Ktx2, ReadsPlainPixels) {
    EXPECT_EQ(decode(ktx2_file(43, 37, 29, ramp().rgba)).rgba, ramp().rgba);
    EXPECT_EQ(decode(ktx2_file(23, 1, 2, {1, 2, 3, 4, 5, 6})).rgba, (Buffer{1, 2, 3, 255, 4, 5, 6, 255}));
    EXPECT_EQ(decode(ktx2_file(16, 2, 1, {1, 2, 3, 4})).rgba, (Buffer{1, 2, 0, 255, 3, 4, 0, 255}));
    EXPECT_EQ(decode(ktx2_file(9, 2, 1, {1, 2})).rgba, (Buffer{1, 1, 1, 255, 2, 2, 2, 255}));
}

TEST(Ktx2, SaysWhatIsWrong) {
    const Buffer file = ktx2_file(0, 4, 4, solid_block(0));
    EXPECT_TRUE(says(decode(with(file, VK_FORMAT, 145)).error, ErrorCode::Unsupported, "KTX2: VkFormat 145"));
    EXPECT_TRUE(says(decode(with(file, FACES, 6)).error, ErrorCode::Unsupported, "cube"));
    EXPECT_TRUE(says(decode(with(file, SCHEME, 3)).error, ErrorCode::Unsupported, "scheme 3"));
    EXPECT_TRUE(says(decode(with(file, 116, 167)).error, ErrorCode::Unsupported, "colour model 167"));
    EXPECT_TRUE(says(decode(with(file, SCHEME, 1)).error, ErrorCode::Format, "go together"));
    EXPECT_TRUE(says(decode(with(file, WIDTH, 5)).error, ErrorCode::Format, "cannot hold 5x4"));
    EXPECT_TRUE(says(decode(with(file, DESCRIPTOR, ~0u)).error, ErrorCode::Format, "descriptor"));
    EXPECT_TRUE(says(decode(with(fixture("etc1s.ktx2"), HEIGHT, 900)).error, ErrorCode::Format, "colour slice"));
}

TEST(Ktx2, SurvivesCutsAndDamage) {
    for (const char* name : {"etc1s.ktx2", "etc1s_alpha.ktx2", "etc1s_runs.ktx2"}) sweep_image(fixture(name));
    sweep_image(ktx2_file(0, 7, 5, Random{1}.bytes(64)));
    sweep_image(ktx2_file(23, 3, 2, Random{1}.bytes(18)));
}

TEST(Ktx2, ResemblesThePngInASampleModel) {
    const std::string model = "../shared/corpus/Models/StainedGlassLamp/",
                      name = "/StainedGlassLamp_glass_basecolor-alpha";
    const Buffer png = read_whole(model + "glTF-JPG-PNG" + name + ".png");
    if (png.empty() || !VT_HAS_ZSTD) GTEST_SKIP() << "needs ../shared and libzstd";
    EXPECT_GT(psnr(decode(read_whole(model + "glTF-KTX-BasisU" + name + ".ktx2")), decode(png)), 30);
}

} // namespace
} // namespace vt
