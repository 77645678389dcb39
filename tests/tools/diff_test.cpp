#include "formats/image_write.h"
#include "support/harness.h"

#include <filesystem>

namespace vt {
namespace {

constexpr u32 BLACK = 0x000000ff, WHITE = 0xffffffff;

struct Diff : testing::Test {
    TempDir dir;

    // One row of 0xRRGGBBAA.
    void save(const std::string& name, std::vector<u32> pixels) {
        for (u32& pixel : pixels) pixel = __builtin_bswap32(pixel);
        Array<u8> png = {};
        defer { array_free(&png); };
        ASSERT_TRUE(png_encode(reinterpret_cast<const u8*>(pixels.data()), u32(pixels.size()), 1, &png, nullptr));
        dir.write(name, Bytes(png));
    }
    // With no driver, since it needs none.
    Result diff(Words words) {
        words.insert(words.begin(), {vitrine_path(), "diff"});
        return run(words, dir.root, {"VK_DRIVER_FILES=none", "VK_ICD_FILENAMES=none"});
    }
    Result compare(const std::vector<u32>& a, const std::vector<u32>& b, Words flags = {}) {
        save("a.png", a);
        save("b.png", b);
        flags.insert(flags.begin(), {"a.png", "b.png"});
        return diff(flags);
    }
};

TEST_F(Diff, GivesTheFourFigures) {
    // Differences of 3, 4 and 12 among 12 values: their mean is 19/12, and that of their squares 169/12.
    const std::vector<u32> a = {0x102030ff, BLACK, WHITE, 0x808080ff}, b = {0x131c30ff, 0x00000cff, WHITE, 0x808080ff};
    const Result text = compare(a, b);
    EXPECT_EQ(text.out, "score      1.583\nlargest    12\ndiffering  2 of 4 pixels (50%)\nPSNR       36.64 dB\n");
    EXPECT_TRUE(ends_with_status(text, 1, "a.png and b.png differ by 1.58333, above the threshold of 0.5"));
    EXPECT_EQ(
        ask_json(compare(a, b, {"--json"}).out, "[round(v, 4) if type(v) is float else v for v in j.values()], *j"),
        "['a.png', 'b.png', 4, 1, 1.5833, 12, 2, 0.5, 36.6437, 0.5, False] "
        "a b width height score largest differing_pixels differing_share psnr threshold passed");
    EXPECT_TRUE(contains(compare({BLACK}, {WHITE}).out, "score      255\n"));
}

TEST_F(Diff, IgnoresHiddenColourAndNoticesAlpha) {
    const Result hidden = compare({0xff000000}, {0x00ffff00}, {"--json", "--threshold=0"});
    EXPECT_TRUE(ends_with_status(hidden, 0));
    EXPECT_EQ(ask_json(hidden.out, "j['score'], j['differing_pixels'], j['psnr'], j['passed']"), "0 0 None True");
    EXPECT_TRUE(contains(compare({BLACK}, {0x00000000}).out, "score      255\n"));
    EXPECT_TRUE(contains(compare({WHITE}, {0xffffff00}).out, "score      255\n"));
    // At an alpha of 51, a fifth of the 150 shows, in one channel of three.
    EXPECT_TRUE(contains(compare({0x96000033}, {0x00000033}).out, "score      10\nlargest    30\n"));
    // The least that shows: one step of alpha on mid grey, 128/255 of a level.
    EXPECT_TRUE(contains(compare({0x80808001}, {0x80808000}).out, "score      0.502\n"));
}

TEST_F(Diff, FailsOnlyPastTheThreshold) {
    const std::vector<u32> black = {BLACK, BLACK};
    EXPECT_TRUE(ends_with_status(compare(black, {0x030000ff, BLACK}), 0));
    EXPECT_TRUE(ends_with_status(compare(black, {0x040000ff, BLACK}), 1));
    EXPECT_TRUE(ends_with_status(compare(black, {0x0c0000ff, BLACK}, {"--threshold", "2"}), 0));
    EXPECT_TRUE(ends_with_status(compare(black, {0x010000ff, BLACK}, {"--threshold", "0"}), 1));
}

TEST_F(Diff, ReadsOtherFormatsByTheirContents) {
    const std::vector<u8> grey(8 * 4, 128);
    Array<u8> jpeg = {};
    defer { array_free(&jpeg); };
    ASSERT_TRUE(jpeg_encode(grey.data(), 8, 1, 95, &jpeg, nullptr));
    dir.write("grey.png", Bytes(jpeg));
    save("a.png", std::vector<u32>(8, 0x828282ff));
    EXPECT_TRUE(contains(diff({"a.png", "grey.png"}).out, "score      2\n"));
}

TEST_F(Diff, NamesWhatCannotBeCompared) {
    EXPECT_TRUE(ends_with_status(compare({BLACK}, {BLACK, BLACK}), 1, "a.png is 1x1 and b.png is 2x1"));
    dir.write("text.png", "version https://git-lfs.github.com/spec/v1");
    const Result both = diff({"missing.png", "text.png"});
    EXPECT_TRUE(ends_with_status(both, 1, "missing.png: cannot open"));
    EXPECT_TRUE(contains(both.err, "text.png: this is a Git LFS pointer"));
    dir.write("cut.png", dir.read("a.png").substr(0, 60));
    EXPECT_TRUE(ends_with_status(diff({"a.png", "cut.png", "--heat-map=heat.png"}), 1, "cut.png: PNG: "));
    EXPECT_FALSE(dir.exists("heat.png"));
}

TEST_F(Diff, PaintsDifferencesOverADimCopy) {
    compare({WHITE, BLACK, 0xffffff00, BLACK, BLACK, BLACK, BLACK},
            {WHITE, BLACK, 0, 0x010000ff, 0x001000ff, 0x000040ff, 0}, {"--heat-map", "new/heat.png"});
    const Picture heat = decode_picture(dir.read("new/heat.png"));
    const u32 expected[] = {0x4f4f4fff, 0x101010ff, BLACK, 0x0050ffff, 0xff4628ff, 0xffd200ff, 0xfffffeff};
    for (u32 x = 0; x < count_of(expected); x++) EXPECT_EQ(heat.at(x, 0), expected[x]) << x;
}

TEST_F(Diff, TheHeatMapSparesTheInputs) {
    compare({BLACK}, {WHITE});
    const std::string before = dir.read("a.png") + dir.read("b.png");
    std::filesystem::create_symlink("b.png", dir.path("link.png"));
    for (const char* path : {"a.png", "./b.png", "link.png", "new/../a.png"})
        EXPECT_TRUE(ends_with_status(diff({"a.png", "b.png", "--heat-map", path}), 2, "would replace the input"))
            << path;
    EXPECT_EQ(dir.read("a.png") + dir.read("b.png"), before);
    EXPECT_TRUE(ends_with_status(diff({"a.png", "b.png", "--heat-map=model.glb"}), 2, "must end in .png"));
    EXPECT_TRUE(ends_with_status(diff({"a.png", "a.png", "--heat-map=b.png/heat.png"}), 1, "b.png"));
}

} // namespace
} // namespace vt
