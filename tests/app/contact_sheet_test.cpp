#include "app/contact_sheet.h"

#include <array>
#include <gtest/gtest.h>
#include <thread>

namespace vt {
namespace {

using Pixel = std::array<u8, 4>;
constexpr Pixel GREEN = {0, 200, 0, 255};

struct Box {
    u32 left = NONE, top = NONE, right = 0, bottom = 0;
};

struct Sheet {
    Error error = {};
    ContactSheet* sheet;
    Size thumbnail;

    Sheet(usize cells, Size size, u32 columns) : thumbnail(size) {
        setenv("VITRINE_FONT", "builtin", 1);
        sheet = contact_sheet_create(cells, size, columns, &error);
        unsetenv("VITRINE_FONT");
    }
    ~Sheet() { contact_sheet_destroy(sheet); }

    // Columns take the two colours in turn.
    void put(usize cell, Pixel even, Pixel odd, Str caption = "") const {
        std::vector<Pixel> picture(usize(thumbnail.width) * thumbnail.height);
        for (usize i = 0; i < picture.size(); i++) picture[i] = i % thumbnail.width % 2 ? odd : even;
        contact_sheet_put(sheet, cell, picture[0].data(), caption);
    }
    Size size() const { return contact_sheet_pixels(sheet).size; }
    Pixel at(u32 x, u32 y) const {
        return load_unaligned<Pixel>(contact_sheet_pixels(sheet).rgba + (usize(y) * size().width + x) * 4);
    }
    template <typename Test>
    Box find(Test test, u32 from_row = 0) const {
        Box box;
        for (u32 y = from_row; y < size().height; y++)
            for (u32 x = 0; x < size().width; x++)
                if (test(at(x, y)))
                    box = {min(box.left, x), min(box.top, y), max(box.right, x + 1), max(box.bottom, y + 1)};
        return box;
    }
    Box find_color(Pixel color) const {
        return find([&](Pixel pixel) { return pixel == color; });
    }
};

TEST(ContactSheet, PlacesPicturesUnchangedWithEvenGaps) {
    const Sheet sheet(5, {160, 120}, 3);
    std::vector<std::thread> threads;
    const auto color = [](usize cell) { return Pixel{u8(cell * 40), 9, 200, 255}; };
    for (usize i = 0; i < 5; i++) threads.emplace_back([&, i] { sheet.put(i, color(i), color(i), "name"); });
    for (std::thread& thread : threads) thread.join();

    const Box first = sheet.find_color(color(0)), third = sheet.find_color(color(2)), last = sheet.find_color(color(4));
    EXPECT_EQ((Size{first.right - first.left, first.bottom - first.top}), (Size{160, 120}));
    for (u32 gap : {first.top, last.left - first.right, third.left - last.right, sheet.size().width - third.right})
        EXPECT_EQ(gap, first.left);
    EXPECT_GT(last.top, first.bottom);
    EXPECT_EQ(sheet.find([](Pixel pixel) { return pixel[3] != 255; }).right, 0u);
}

TEST(ContactSheet, ShrinksInLinearLightAndByAlpha) {
    const Sheet sheet(4, {16384, 64}, 4);
    ASSERT_LE(sheet.size().width, 8192u);
    sheet.put(0, {0, 0, 0, 255}, {255, 255, 255, 255});
    sheet.put(1, {0, 0, 0, 255}, {255, 0, 0, 0});
    sheet.put(2, {0, 0, 0, 255}, {0, 255, 0, 0});
    sheet.put(3, GREEN, GREEN);
    const Box green = sheet.find_color(GREEN);
    const u32 start = green.top, step = (green.left - start) / 3, y = (green.top + green.bottom) / 2;
    f64 grey = 0;
    for (u32 x = 100; x < 1100; x++) {
        grey += sheet.at(start + x, y)[0] / 1000.0;
        ASSERT_EQ(sheet.at(start + step + x, y), sheet.at(start + 2 * step + x, y)); // hidden colour does not leak
    }
    EXPECT_NEAR(grey, 187.5, 1); // half of white's light; averaged codes would give 127.5
}

TEST(ContactSheet, CentresCaptionsAndKeepsThemUnderTheirPicture) {
    const Sheet sheet(1, {200, 50}, 0);
    for (const std::string& caption : {std::string(300, 'H'), std::string("HIH")}) {
        sheet.put(0, GREEN, GREEN, caption.c_str());
        const Box picture = sheet.find_color(GREEN);
        const Box ink = sheet.find([&](Pixel pixel) { return pixel != sheet.at(0, 0); }, picture.bottom);
        EXPECT_NEAR(ink.left + ink.right, picture.left + picture.right, 2);
        EXPECT_GT(ink.left, picture.left);
        EXPECT_EQ(ink.right - ink.left > 170, caption.size() > 3);
    }
}

TEST(ContactSheet, MarksAFailureInRed) {
    const Sheet sheet(1, {128, 128}, 0);
    contact_sheet_put(sheet.sheet, 0, nullptr, "");
    const Box mark = sheet.find([](Pixel pixel) { return pixel[0] > 150 && pixel[1] < 80; });
    EXPECT_EQ(mark.left + mark.right, sheet.size().width);
    EXPECT_GT(mark.right - mark.left, 32u);
}

TEST(ContactSheet, ChoosesItsShapeOrSaysWhyItCannot) {
    const Sheet many(100, {128, 64}, 0);
    EXPECT_NEAR(f64(many.size().width) / many.size().height, 1, 0.2);
    const Sheet tall(100000, {64, 64}, 1), empty(0, {64, 64}, 0);
    EXPECT_FALSE(tall.sheet || empty.sheet);
    EXPECT_STREQ(tall.error.message, "100000 pictures, 1 to a row, do not fit on a contact sheet of 8192x8192");
}

} // namespace
} // namespace vt
