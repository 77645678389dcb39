#include "formats/font.h"
#include "support/temp_dir.h"

#include <cmath>
#include <gtest/gtest.h>
#include <map>
#include <memory>
#include <set>
#include <thread>

namespace vt {
namespace {

using Data = std::vector<u8>;
using OpenFont = std::unique_ptr<Font, decltype(&font_close)>;

OpenFont own(Font* font) { return {font, font_close}; }
std::string text_of(Str text) { return {text.begin(), text.end()}; }

Data words(std::initializer_list<int> values) {
    Data data;
    for (int value : values) data.insert(data.end(), {u8(value >> 8), u8(value)});
    return data;
}

Data operator+(Data a, const Data& b) {
    a.insert(a.end(), b.begin(), b.end());
    return a;
}

// 1000 units to the em. `first` is the rectangle (100, 0) to (500, 700), and the next code point is blank, 250 wide,
// and kerned by -50 after it.
Data tiny_font(int first, int advance = 600) {
    const Data rectangle = words({1, 100, 0, 500, 700, 3, 0, 0x0101, 0x0101, 100, 0, 400, 0, 0, 700, 0, -700});
    const int end = int(rectangle.size() / 2);
    const std::map<std::string, Data> tables = {
        {"cmap", words({0, 1, 3, 1, 0, 12, 6, 14, 0, first, 2, 1, 2})},
        {"glyf", rectangle},
        {"head", words({1, 0, 0, 0, 0, 0, 0x5f0f, 0x3cf5, 0, 1000}) + Data(34)},
        {"hhea", words({1, 0, 800, -200, 100}) + Data(24) + words({3})},
        {"hmtx", words({500, 0, advance, 100, 250, 0})},
        {"kern", words({0, 1, 0, 20, 1, 1, 6, 0, 0, 1, 2, -50})},
        {"loca", words({0, 0, end, end})},
        {"maxp", words({0, 0x5000, 3})},
    };
    Data directory = words({1, 0, int(tables.size()), 128, 3, 0}), body;
    for (const auto& [tag, table] : tables) {
        const int offset = int(12 + 16 * tables.size() + body.size());
        directory = directory + Data(tag.begin(), tag.end()) + words({0, 0, 0, offset, 0, int(table.size())});
        body = body + table;
    }
    return directory + body;
}

// Each test has a system of its own, which starts with no font.
struct Text : testing::Test {
    TempDir folder;
    Scratch scratch;
    Error error = {};

    Text() {
        unsetenv("VITRINE_FONT");
        setenv("XDG_DATA_HOME", folder.path("home").c_str(), 1);
        setenv("XDG_DATA_DIRS", (folder.path("absent") + "::" + folder.path("share")).c_str(), 1);
    }
    OpenFont open(const Data& file) { return own(font_open(folder.write("a.ttf", file).c_str(), &error)); }
    GlyphBitmap draw(const OpenFont& font, u32 code_point, f32 size, f32 shift = 0) {
        GlyphBitmap bitmap;
        EXPECT_TRUE(font_rasterise(font.get(), code_point, size, shift, scratch, &bitmap));
        return bitmap;
    }
};

Data pixels_of(const GlyphBitmap& bitmap) {
    return {bitmap.coverage, bitmap.coverage + usize(bitmap.width) * bitmap.height};
}

f64 area_of(const GlyphBitmap& bitmap) {
    f64 area = 0;
    for (u8 value : pixels_of(bitmap)) area += value / 255.0;
    return area;
}

TEST(Utf8, DecodesEachLengthAndReplacesBadBytes) {
    const auto decode = [](Str text) {
        std::vector<u32> code_points;
        while (text.count) code_points.push_back(utf8_next(&text));
        return code_points;
    };
    EXPECT_EQ(decode("aß語😀"), (std::vector<u32>{'a', 0xdf, 0x8a9e, 0x1f600}));
    EXPECT_EQ(decode("\x80x\xc3y"), (std::vector<u32>{0xfffd, 'x', 0xfffd, 'y'}));
    for (Str bad : {"\xc0\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xe8\xaa", "\xff"})
        EXPECT_EQ(decode(bad), std::vector<u32>(bad.count, 0xfffd));
}

TEST_F(Text, MeasuresWhatTheFileSays) {
    const OpenFont font = open(tiny_font('H'));
    ASSERT_TRUE(font) << error.message;
    const FontMetrics metrics = font_metrics(font.get(), 20);
    EXPECT_FLOAT_EQ(metrics.ascent, 16);
    EXPECT_FLOAT_EQ(metrics.descent, 4);
    EXPECT_FLOAT_EQ(metrics.cap_height, 14);
    EXPECT_FLOAT_EQ(metrics.line_height, 22);
    EXPECT_FLOAT_EQ(font_kerning(font.get(), 'H', 'I', 20), -1);
    EXPECT_FLOAT_EQ(font_measure(font.get(), "HIH", 20), 12 - 1 + 5 + 12);
}

TEST_F(Text, CoversTheOutlineAtAnyShift) {
    const OpenFont font = open(tiny_font('H'));
    ASSERT_TRUE(font) << error.message;
    const GlyphBitmap bitmap = draw(font, 'H', 15, 0.25f); // x from 1.75 to 7.75, y up to 10.5
    ASSERT_EQ(std::tuple(bitmap.left, bitmap.top, bitmap.width, bitmap.height), std::tuple(1, -11, 7u, 11u));
    EXPECT_NEAR(area_of(bitmap), 6 * 10.5, 0.2);
    EXPECT_NEAR(bitmap.coverage[3], 127.5, 1);
    EXPECT_NEAR(bitmap.coverage[7], 64, 1);
    EXPECT_NEAR(bitmap.coverage[13], 191, 1);
    EXPECT_EQ(draw(font, 'I', 15).width, 0u);
}

TEST_F(Text, RefusesFilesThatAreNotWholeFonts) {
    const Data whole = tiny_font('H');
    for (usize size = 0; size < whole.size(); size += 3) {
        ASSERT_FALSE(open(Data(whole.data(), whole.data() + size))) << size;
        EXPECT_EQ(error.code, ErrorCode::Format);
    }
    EXPECT_FALSE(open(Data(100, 'x')));
    EXPECT_EQ(error.message, folder.path("a.ttf") + ": not a TrueType or OpenType font");
}

TEST_F(Text, FindsTheBestFontOfTheSystem) {
    const auto found = [&] { return text_of(font_path(own(font_open_default(&error)).get())); };
    EXPECT_EQ(found(), "");
    std::string best = folder.write("share/fonts/truetype/dejavu/DejaVuSans.ttf", tiny_font('H'));
    EXPECT_EQ(found(), best);
    folder.write("share/fonts/noto/NotoSans-Regular.ttf", "damaged");
    EXPECT_EQ(found(), best);
    best = folder.write("home/fonts/Inter-Regular.ttf", tiny_font('H'));
    EXPECT_EQ(found(), best);

    best = folder.write("mine.ttf", tiny_font('H'));
    setenv("VITRINE_FONT", best.c_str(), 1);
    EXPECT_EQ(found(), best);
    setenv("VITRINE_FONT", "builtin", 1);
    EXPECT_EQ(found(), "");
    setenv("VITRINE_FONT", folder.path("gone.ttf").c_str(), 1);
    EXPECT_FALSE(own(font_open_default(&error)));
    EXPECT_TRUE(str_starts_with(error.message, ("VITRINE_FONT: " + folder.path("gone.ttf")).c_str())) << error.message;
}

TEST_F(Text, OpensFallbacksOnlyWhenAGlyphIsMissing) {
    const OpenFont font = open(tiny_font('H')), builtin = own(font_open_builtin(&error));
    ASSERT_TRUE(font) << error.message;
    EXPECT_GT(font_measure(font.get(), "HI", 10), 0);
    folder.write("share/fonts/truetype/droid/DroidSansFallbackFull.ttf", tiny_font(0x8a9e, 900));
    std::vector<std::thread> threads(4);
    for (auto& thread : threads)
        thread = std::thread([&] { EXPECT_FLOAT_EQ(font_advance(font.get(), 0x8a9e, 10), 9); });
    for (auto& thread : threads) thread.join();
    EXPECT_EQ(font_kerning(font.get(), 'H', 0x8a9f, 10), 0);

    EXPECT_EQ(pixels_of(draw(font, 'x', 20)), pixels_of(draw(builtin, 'x', 20)));
    const GlyphBitmap box = draw(font, 0x1f600, 50);
    EXPECT_EQ(box.coverage[box.height / 2 * box.width + 1], 255);
    EXPECT_EQ(box.coverage[box.height / 2 * box.width + box.width / 2], 0);
}

TEST_F(Text, BuiltInGlyphsDifferAndStayInTheirLine) {
    const OpenFont font = own(font_open_builtin(&error));
    std::vector<u32> code_points = {0x2026, 0xfffd};
    for (u32 c = '!'; c <= '~'; c++) code_points.push_back(c);
    for (f32 size : {11.0f, 16.0f, 75.0f}) {
        const FontMetrics metrics = font_metrics(font.get(), size);
        std::set<std::pair<i32, Data>> seen;
        for (u32 c : code_points) {
            SCOPED_TRACE(std::to_string(c) + " at " + std::to_string(size));
            const GlyphBitmap bitmap = draw(font, c, size);
            EXPECT_GT(area_of(bitmap), size * size / 200);
            EXPECT_TRUE(seen.insert({bitmap.top, pixels_of(bitmap)}).second);
            EXPECT_GE(bitmap.left, -1);
            EXPECT_LE(bitmap.left + i32(bitmap.width), std::ceil(font_advance(font.get(), c, size)));
            EXPECT_LE(-bitmap.top, std::ceil(metrics.ascent));
            EXPECT_LE(bitmap.top + i32(bitmap.height), std::ceil(metrics.descent));
        }
    }
    EXPECT_EQ(draw(font, ' ', 16).width, 0u);
}

TEST_F(Text, BuiltInStrokesHaveTheAreaOfTheirPen) {
    const OpenFont font = own(font_open_builtin(&error));
    for (f32 size : {25.0f, 100.0f, 400.0f}) {
        const f64 pen = 0.08 * size, capsule = 0.64 * size * pen + M_PI * pen * pen / 4;
        for (f32 shift : {0.0f, 0.3f})
            EXPECT_NEAR(area_of(draw(font, 'I', size, shift)), capsule, 0.25 + capsule / 100);
    }
    for (f32 size : {-1.0f, 0.0f, NAN, 1e30f}) EXPECT_LE(draw(font, 'I', size, NAN).height, FONT_MAX_SIZE);
}

TEST_F(Text, EllipsisesBetweenCodePoints) {
    const OpenFont font = own(font_open_builtin(&error));
    const auto fit = [&](Str text, Str room, Cut cut, f32 spare = 0.01f) {
        return text_of(font_ellipsise(font.get(), text, 14, font_measure(font.get(), room, 14) + spare, cut, scratch));
    };
    EXPECT_EQ(fit("chair_0042", "chair_0042", Cut::End), "chair_0042");
    EXPECT_EQ(fit("chair_0042", "chair…", Cut::End), "chair…");
    EXPECT_EQ(fit("chair_0042", "chair…", Cut::End, -0.01f), "chai…");
    EXPECT_EQ(fit("chair_0042", "cha…042", Cut::Middle), "cha…042");
    EXPECT_EQ(fit("日本語のモデル", "日本…ル", Cut::Middle), "日本…ル");
    EXPECT_EQ(fit("chair", "…", Cut::End), "…");
    EXPECT_EQ(fit("chair", "…", Cut::End, -0.01f), "");
    EXPECT_EQ(fit("", "", Cut::Middle, -1), "");
}

} // namespace
} // namespace vt
