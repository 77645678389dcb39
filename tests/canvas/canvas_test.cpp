// The 2D layer and textures, through the public API, against areas and blends that are worked out here.
#include "api/context.h"
#include "render/canvas.h"
#include "support/drawing.h"

#include <cmath>
#include <vitrine/canvas.h>

namespace vt {
namespace {

constexpr u32 BLACK = 0x000000ff, WHITE = 0xffffffff, RED = 0xff0000ff, GREEN = 0x00ff00ff, BLUE = 0x0000ffff;

u32 channel(u32 color, u32 index) { return color >> (24 - 8 * index) & 255; }

// Porter and Duff's, for straight alpha.
u32 over(u32 top, u32 bottom) {
    const f64 a = channel(top, 3) / 255.0, b = channel(bottom, 3) / 255.0 * (1 - a);
    u32 result = 0;
    for (u32 i = 0; i < 3; i++)
        result = result << 8 | u32(lround((channel(top, i) * a + channel(bottom, i) * b) / (a + b)));
    return result << 8 | u32(lround(255 * (a + b)));
}

testing::AssertionResult near(u32 got, u32 wanted, int tolerance = 1) {
    for (u32 i = 0; i < 4; i++)
        if (abs(int(channel(got, i)) - int(channel(wanted, i))) > tolerance)
            return testing::AssertionFailure() << text("%08x is not %08x", got, wanted);
    return testing::AssertionSuccess();
}

struct Pixels {
    u32 width, height;
    std::vector<u32> colors;

    u32 at(u32 x, u32 y) const { return colors.at(y * width + x); }
    f64 area(u32 index = 0) const {
        f64 sum = 0;
        for (const u32 color : colors) sum += channel(color, index) / 255.0;
        return sum;
    }
    // Of what is not black.
    Region extent() const {
        Region region = {{1e9, 1e9}, {}};
        for (u32 i = 0; i < colors.size(); i++) {
            const Vec2 place = {f32(i % width), floorf(f32(i) / f32(width))};
            if (colors[i] != BLACK) region = {min(region.low, place), max(region.high, place + Vec2{1, 1})};
        }
        return region;
    }
    bool operator==(const Pixels&) const = default;
};

std::vector<u32> noise(u32 count, u32 forced_bits) {
    std::vector<u32> colors(count);
    for (u32 i = 0; i < count; i++) colors[i] = u32(hash_u64(i)) | forced_bits;
    return colors;
}

std::vector<u8> bytes(const std::vector<u32>& colors) {
    std::vector<u8> rgba;
    for (const u32 color : colors)
        for (u32 i = 0; i < 4; i++) rgba.push_back(u8(channel(color, i)));
    return rgba;
}

// What a test leaves behind is freed with the shared context.
struct Painting : testing::Test {
    vt_context* context = shared_context();
    vt_error error;
    vt_canvas canvas = new_canvas();
    vt_target target = new_target(64, 64);

    void ok(vt_result result) { check(result, error); }
    vt_canvas new_canvas() {
        const vt_canvas_desc desc = {sizeof desc, "builtin"};
        vt_canvas made;
        ok(vt_canvas_create(context, &desc, &made, &error));
        return made;
    }
    vt_target new_target(u32 width, u32 height) {
        const vt_target_desc desc = {sizeof desc, width, height, 1};
        vt_target made;
        ok(vt_target_create(context, &desc, &made, &error));
        return made;
    }
    vt_texture new_texture(u32 width, const std::vector<u32>& colors, vt_color_space space = VT_COLOR_SPACE_LINEAR) {
        const std::vector<u8> rgba = bytes(colors);
        const vt_texture_desc desc = {sizeof desc, width, u32(colors.size() / width), rgba.data(), space};
        vt_texture made;
        ok(vt_texture_create(context, &desc, &made, &error));
        return made;
    }
    vt_texture texture_of(vt_target source) {
        vt_texture made;
        ok(vt_texture_from_target(context, source, &made, &error));
        return made;
    }
    void resize(u32 width, u32 height) { ok(vt_target_resize(context, target, width, height, &error)); }

    void rect(vt_rect place, u32 color, f32 radius = 0, f32 border = 0, u32 border_color = 0) {
        const vt_rect_style style = {sizeof style, color, radius, border, border_color};
        vt_canvas_rect(context, canvas, place, &style);
    }
    void line(vt_point from, vt_point to, f32 width) { vt_canvas_line(context, canvas, from, to, width, WHITE); }
    void polygon(const std::vector<vt_point>& points) {
        vt_canvas_polygon(context, canvas, points.data(), u32(points.size()), WHITE);
    }
    void image(vt_rect place, vt_texture texture, vt_image_style style = {}) {
        style.struct_size = sizeof style;
        vt_canvas_image(context, canvas, place, texture, &style);
    }
    void write(f32 x, f32 y, const char* words, vt_text_style style = {}) {
        style.struct_size = sizeof style;
        vt_canvas_text(context, canvas, x, y, words, &style);
    }
    vt_point measure(const char* words, vt_text_style style = {}) {
        style.struct_size = sizeof style;
        return vt_canvas_measure(context, canvas, words, &style);
    }
    void clip(vt_rect place) { vt_canvas_clip(context, canvas, &place); }

    Pixels read(vt_target from) {
        vt_pixels pixels = {sizeof pixels};
        ok(vt_target_read(context, from, &pixels, &error));
        Pixels result = {pixels.width, pixels.height};
        for (u32 i = 0; i < pixels.width * pixels.height; i++)
            result.colors.push_back(__builtin_bswap32(load_unaligned<u32>(pixels.rgba + 4 * i)));
        return result;
    }
    // These reset the canvas.
    Pixels draw_in(vt_target into, bool clears, u32 color) {
        const vt_canvas_draw_desc desc = {sizeof desc, clears, color};
        ok(vt_canvas_draw(context, canvas, into, &desc, &error));
        vt_canvas_reset(context, canvas, 0);
        return read(into);
    }
    Pixels draw(u32 color = BLACK) { return draw_in(target, true, color); }
    Pixels draw_over() { return draw_in(target, false, 0); }
    void expect_fault(const char* words) {
        EXPECT_EQ(vt_canvas_draw(context, canvas, target, nullptr, &error), VT_ERROR_ARGUMENT) << words;
        EXPECT_NE(strstr(error.message, words), nullptr) << error.message;
        vt_canvas_reset(context, canvas, 0);
    }
};

TEST_F(Painting, ATargetWithoutAPictureStartsFromTheClearColor) {
    vt_target_info info = {sizeof info};
    ok(vt_target_describe(context, target, &info, &error));
    EXPECT_FALSE(info.has_picture);
    EXPECT_EQ(draw_in(target, false, 0x12345678).colors, std::vector<u32>(64 * 64, 0x12345678));
    EXPECT_EQ(draw_in(target, false, RED).at(5, 5), 0x12345678u);
    ok(vt_target_describe(context, target, &info, &error));
    EXPECT_TRUE(info.has_picture);
    EXPECT_EQ(info.present_modes, 0u);
    EXPECT_EQ(vt_target_set_present_mode(context, target, VT_PRESENT_VSYNC, &error), VT_ERROR_ARGUMENT);
}

TEST_F(Painting, RectanglesAreSharpScaledClippedAndInOrder) {
    resize(200, 160);
    vt_canvas_reset(context, canvas, 2);
    rect({5.1f, 5.1f, 80, 70}, RED, 0, 1, WHITE);
    clip({20, 0, 10, 1000});
    rect({-1e30f, 10, 2e30f, 5}, GREEN);
    vt_canvas_clip(context, canvas, nullptr);
    rect({25, 12, 2, 2}, BLUE);
    rect({40, 40, -5, 5}, BLUE);
    const Pixels picture = draw();
    for (u32 y = 0; y < 160; y++)
        for (u32 x = 0; x < 200; x++) {
            auto in = [&](u32 left, u32 top, u32 right, u32 bottom) {
                return x >= left && x < right && y >= top && y < bottom;
            };
            const u32 wanted = in(50, 24, 54, 28)     ? BLUE
                               : in(40, 20, 60, 30)   ? GREEN
                               : in(12, 12, 168, 148) ? RED
                               : in(10, 10, 170, 150) ? WHITE
                                                      : BLACK;
            ASSERT_EQ(picture.at(x, y), wanted) << x << "," << y;
        }
}

// The share of a pixel that lies in a rounded square, from 16 by 16 points.
f64 share_inside(u32 x, u32 y, f64 center, f64 reach, f64 radius) {
    u32 hits = 0;
    for (u32 i = 0; i < 256; i++) {
        const f64 across = max(fabs(x + (i % 16 + 0.5) / 16 - center) - reach + radius, 0.0);
        const f64 down = max(fabs(y + ((i >> 4) + 0.5) / 16 - center) - reach + radius, 0.0);
        hits += across * across + down * down < radius * radius;
    }
    return hits / 256.0;
}

TEST_F(Painting, RoundedCornersAndBordersCoverTheirShareOfEachPixel) {
    resize(168, 168);
    for (const auto& [reach, radius] : {std::pair{20.0f, 8.0f}, {20, 20}, {80, 30}, {80, 80}}) {
        rect({84 - reach, 84 - reach, 2 * reach, 2 * reach}, RED, radius, 3, GREEN);
        const Pixels picture = draw();
        for (u32 y = 0; y < 168; y++)
            for (u32 x = 0; x < 168; x++) {
                const f64 inner = share_inside(x, y, 84, reach - 3, radius - 3);
                ASSERT_NEAR(channel(picture.at(x, y), 0) / 255.0, inner, 0.07) << x << "," << y;
                ASSERT_NEAR(channel(picture.at(x, y), 1) / 255.0, share_inside(x, y, 84, reach, radius) - inner, 0.07);
            }
    }
}

TEST_F(Painting, BlendsOverOpaqueTranslucentAndEmptyPictures) {
    resize(128, 128);
    constexpr u32 FIRST = 0xff400080, SECOND = 0x2080ff40;
    for (const u32 ground : {0x336699ffu, 0x33669980u, 0x33669903u, 0x33669900u})
        for (const bool is_separate : {false, true}) {
            if (is_separate) draw(ground);
            rect({0, 0, 100, 100}, FIRST);
            rect({90, 90, 20, 20}, SECOND);
            const Pixels picture = is_separate ? draw_over() : draw(ground);
            EXPECT_TRUE(near(picture.at(5, 5), over(FIRST, ground)));
            EXPECT_TRUE(near(picture.at(95, 95), over(SECOND, over(FIRST, ground))));
            EXPECT_TRUE(near(picture.at(105, 105), over(SECOND, ground)));
            EXPECT_EQ(picture.at(105, 5), ground);
            EXPECT_EQ(picture.at(120, 120), ground);
        }
}

TEST_F(Painting, LinesCoverTheirLengthTimesTheirWidth) {
    for (const f32 width : {0.25f, 1.0f, 3.5f})
        for (const f32 angle : {0.0f, 0.3f, 1.1f, 2.5f, 4.0f}) {
            line({32.2f, 31.7f}, {32.2f + 25 * cosf(angle), 31.7f + 25 * sinf(angle)}, width);
            EXPECT_NEAR(draw().area(), 25 * width, 0.03 * 25 * width) << width << " " << angle;
        }
    clip({8, 0, 16, 64});
    line({-1e9f, 10.25f}, {1e9f, 10.25f}, 1);
    line({12, 30}, {12, 30}, 5);
    const Pixels picture = draw();
    EXPECT_TRUE(near(picture.at(8, 9), 0x404040ff));
    EXPECT_TRUE(near(picture.at(23, 10), 0xbfbfbfff));
    EXPECT_NEAR(picture.area(), 16, 0.1);
}

TEST_F(Painting, AHundredThousandLinesAreOneDraw) {
    resize(1000, 100);
    for (u32 i = 0; i < 100000; i++) {
        const vt_point start = {f32(i % 1000), floorf(f32(i) / 1000) + 0.5f};
        vt_canvas_line(context, canvas, start, {start.x + 1, start.y}, 1, i << 8 | 255);
    }
    EXPECT_EQ((*handle_find(context->canvases, canvas.id))->batches.count, 1u);
    const Pixels picture = draw();
    for (u32 i = 0; i < 100000; i++) ASSERT_EQ(picture.colors[i], i << 8 | 255);
}

TEST_F(Painting, PolygonsCoverTheirExactArea) {
    const std::vector<vt_point> shapes[] = {{{3.3f, 4.1f}, {50.7f, 20.2f}, {11.9f, 58.4f}},
                                            {{3, 30}, {60, 30.9f}, {60, 30.2f}},
                                            {{5, 5}, {5, 50.5f}, {20.5f, 20}, {55, 40}, {40.25f, 5}}};
    for (const auto& points : shapes) {
        f64 twice = 0;
        for (usize i = 0, j = points.size() - 1; i < points.size(); j = i++)
            twice += points[j].x * points[i].y - points[i].x * points[j].y;
        polygon(points);
        EXPECT_NEAR(draw().area(), fabs(twice) / 2, 0.1);
    }
    clip({10, 10, 20, 20});
    polygon({{-1e6f, -1e6f}, {1e6f, 1e6f}, {-1e6f, 1e6f}});
    const Pixels half = draw();
    EXPECT_NEAR(half.area(), 200, 0.1);
    EXPECT_TRUE(near(half.at(15, 15), 0x808080ff));
    EXPECT_EQ(half.at(14, 15), WHITE);
    EXPECT_EQ(half.at(16, 15), BLACK);
}

TEST_F(Painting, AnImageAtItsOwnSizeIsExact) {
    for (const vt_color_space space : {VT_COLOR_SPACE_SRGB, VT_COLOR_SPACE_LINEAR})
        for (const u32 alpha_bits : {255, 1}) {
            const std::vector<u32> colors = noise(64 * 64, alpha_bits);
            const vt_texture texture = new_texture(64, colors, space);
            image({0, 0, 64, 64}, texture);
            vt_texture_release(context, texture);
            EXPECT_TRUE(draw(alpha_bits == 255 ? BLACK : 0).colors == colors) << space << " " << alpha_bits;
        }
}

TEST_F(Painting, SpritesAreCutMirroredTintedAndTurned) {
    const vt_texture texture = new_texture(2, {RED, GREEN, BLUE, WHITE});
    image({0, 0, 8, 8}, texture, {.source = {1, 0, 1, 1}});
    image({10, 0, 8, 8}, texture, {.source = {2, 0, -2, 2}, .nearest = true});
    image({20, 0, 8, 8}, texture, {.source = {1, 1, 1, 1}, .tint = 0xff800080});
    image({30, 0, 8, 8}, texture, {.rotation = 90, .nearest = true});
    image({40, 0, 8, 8}, texture, {.source = {1, 1, 500, 500}, .nearest = true});
    const Pixels picture = draw();
    EXPECT_EQ(picture.at(0, 7), GREEN);
    EXPECT_EQ(picture.at(13, 3), GREEN);
    EXPECT_EQ(picture.at(14, 3), RED);
    EXPECT_TRUE(near(picture.at(20, 0), over(0xff800080, BLACK)));
    EXPECT_EQ(picture.at(36, 1), RED);
    EXPECT_EQ(picture.at(31, 1), BLUE);
    EXPECT_EQ(picture.at(47, 7), WHITE);
    image({17, 22, 30, 20}, texture, {.source = {1, 1, 1, 1}, .rotation = 25});
    EXPECT_NEAR(draw().area(), 600, 1);
}

TEST_F(Painting, StretchingIgnoresTheColorOfTransparentTexels) {
    const vt_texture texture = new_texture(2, {RED, 0x00ff0000});
    image({0, 0, 4, 4}, texture);
    image({0, 8, 4, 4}, texture, {.opaque = true});
    const Pixels picture = draw(0);
    EXPECT_TRUE(near(picture.at(1, 1), 0xff0000bf));
    EXPECT_TRUE(near(picture.at(2, 1), 0xff000040));
    EXPECT_TRUE(near(picture.at(1, 9), 0xbf4000ff));
}

TEST_F(Painting, MipsAreMeansInTheTexturesColorSpace) {
    std::vector<u32> stripes(64 * 32);
    for (u32 i = 0; i < stripes.size(); i++) stripes[i] = i % 4 ? BLACK : WHITE;
    const vt_texture srgb = new_texture(64, stripes, VT_COLOR_SPACE_SRGB);
    image({0, 0, 8, 4}, srgb);
    image({8, 0, 8, 4}, new_texture(64, stripes));
    const Pixels picture = draw();
    EXPECT_NEAR(channel(picture.at(3, 2), 0), srgb_encode(0.25), 1.5);
    EXPECT_NEAR(channel(picture.at(11, 2), 0), 255 * 0.25, 1.5);
    vt_texture_info info = {sizeof info};
    ok(vt_texture_describe(context, srgb, &info, &error));
    EXPECT_EQ(std::tuple(info.width, info.height, info.levels, info.color_space),
              std::tuple(64u, 32u, 7u, VT_COLOR_SPACE_SRGB));
}

TEST_F(Painting, AModelsTextureOutlivesItsHandle) {
    const std::vector<u32> colors = noise(64 * 64, 255);
    vt_texture texture;
    {
        Sketch sketch;
        sketch.add_texture(64, 64, bytes(colors));
        sketch.add(card({}, 1), R"("pbrMetallicRoughness": {"baseColorTexture": {"index": 0}})");
        const Exhibit exhibit(sketch);
        EXPECT_EQ(vt_texture_from_model(context, exhibit.model, 1, &texture, &error), VT_ERROR_ARGUMENT);
        ok(vt_texture_from_model(context, exhibit.model, 0, &texture, &error));
    }
    image({0, 0, 64, 64}, texture);
    EXPECT_TRUE(draw().colors == colors);
}

TEST_F(Painting, ATargetsTextureShowsItsLatestPictureAtAnySize) {
    const vt_target source = new_target(40, 30);
    const vt_texture texture = texture_of(source);
    image({0, 0, 40, 30}, texture);
    expect_fault("nothing has been drawn");

    for (const u32 ground : {BLACK, 0u}) {
        image({0, 0, 40, 30}, new_texture(40, noise(40 * 30, 1)));
        const Pixels original = draw_in(source, true, ground);
        clip({0, 2, 64, 64});
        image({30, -5, 40, 30}, texture);
        const Pixels copy = draw(ground);
        for (u32 y = 0; y < 64; y++)
            for (u32 x = 0; x < 64; x++)
                ASSERT_EQ(copy.at(x, y), x >= 30 && y >= 2 && y < 25 ? original.at(x - 30, y + 5) : ground);
    }

    image({0, 0, 40, 30}, texture);
    ok(vt_target_resize(context, source, 8, 8, &error));
    const vt_render_desc frame = {
        .struct_size = sizeof frame, .background = VT_BACKGROUND_COLOR, .background_color = 0x204060};
    ok(vt_render(context, {}, source, &frame, &error));
    const Pixels stretched = draw();
    EXPECT_EQ(stretched.at(0, 0), 0x204060ffu);
    EXPECT_EQ(stretched.at(39, 29), 0x204060ffu);
    EXPECT_EQ(stretched.at(40, 29), BLACK);
    rect({0, 0, 4, 4}, 0xffffff80);
    const Pixels marked = draw_in(source, false, 0);
    EXPECT_TRUE(near(marked.at(3, 3), over(0xffffff80, 0x204060ff)));
    EXPECT_EQ(marked.at(4, 3), 0x204060ffu);

    image({0, 0, 8, 8}, texture);
    vt_target_release(context, source);
    expect_fault("has been released");
    vt_texture_info info = {sizeof info};
    EXPECT_EQ(vt_texture_describe(context, texture, &info, &error), VT_ERROR_ARGUMENT);
    image({0, 0, 8, 8}, texture_of(target));
    expect_fault("that it is drawn in");
}

TEST_F(Painting, TextIsTheFontsOwnBitmapAtTheRealSize) {
    Font* font = font_open_builtin(nullptr);
    defer { font_close(font); };
    for (const f32 scale : {1.0f, 2.0f}) {
        Scratch scratch;
        GlyphBitmap glyph;
        ASSERT_TRUE(font_rasterise(font, 0xe9, 20 * scale, 0, scratch, &glyph));
        vt_canvas_reset(context, canvas, scale);
        write(5.2f, 24.8f, "é", {.size = 20, .anchor = VT_ANCHOR_BASELINE});
        const Pixels picture = draw();
        EXPECT_GT(picture.area(), 10);
        for (u32 y = 0; y < 64; y++)
            for (u32 x = 0; x < 64; x++) {
                const u32 column = x - u32(5 * scale) - glyph.left, row = y - u32(25 * scale) - glyph.top;
                ASSERT_EQ(channel(picture.at(x, y), 0),
                          column < glyph.width && row < glyph.height ? glyph.coverage[row * glyph.width + column] : 0u);
            }
    }
}

TEST_F(Painting, TextIsAlignedMeasuredAndCut) {
    resize(200, 64);
    const vt_point size = measure("HIH", {.size = 20});
    write(100, 32, "HIH", {.size = 20, .align = VT_ALIGN_CENTER, .anchor = VT_ANCHOR_MIDDLE});
    const Region centered = draw().extent();
    EXPECT_NEAR(centered.low.x + centered.high.x, 200, 2);
    EXPECT_NEAR(centered.low.y + centered.high.y, 64, 2);
    EXPECT_NEAR(region_size(centered).x, size.x - 2, 3);

    write(100, 4, "HIH\nI", {.size = 20, .align = VT_ALIGN_RIGHT});
    const Pixels lines = draw();
    write(100 - size.x, 4, "HIH", {.size = 20});
    write(100 - measure("I", {.size = 20}).x, 4 + size.y, "I", {.size = 20});
    EXPECT_TRUE(draw() == lines);
    EXPECT_EQ(measure("HIH\nI", {.size = 20}).y, 2 * size.y);
    EXPECT_GE(lines.extent().low.y, 4);
    EXPECT_LE(lines.extent().high.y, 4 + 2 * size.y);

    for (const auto& [cut_middle, kept] : {std::pair{false, "abcd…"}, {true, "ab…ij"}}) {
        write(0, 0, kept);
        const Pixels wanted = draw();
        write(0, 0, "abcdefghij", {.max_width = measure(kept).x, .cut_middle = cut_middle});
        EXPECT_TRUE(draw() == wanted) << kept;
    }
}

TEST_F(Painting, TheAtlasGrowsWithinAListAndIsRecycledBetweenThem) {
    resize(600, 600);
    const GlyphAtlas& atlas = (*handle_find(context->canvases, canvas.id))->atlas;
    auto sample = [&](f32 x) { write(x, 560, "small é", {.size = 17}); };
    sample(0);
    write(300, 560, "LATE", {.size = 19});
    const Pixels wanted = draw();

    canvas = new_canvas();
    const GlyphAtlas& crowded = (*handle_find(context->canvases, canvas.id))->atlas;
    sample(0);
    clip({0, 0, 600, 40});
    for (f32 size = 1024; size > 1016; size--) write(0, 400, "W", {.size = size, .anchor = VT_ANCHOR_BASELINE});
    rect({0, 0, 600, 40}, BLACK);
    vt_canvas_clip(context, canvas, nullptr);
    write(300, 560, "LATE", {.size = 19});
    EXPECT_GT(crowded.pages.count, 4u);
    EXPECT_TRUE(draw() == wanted);
    for (u32 frame = 0; frame < 2; frame++) {
        sample(0);
        write(300, 560, "LATE", {.size = 19});
        EXPECT_TRUE(draw() == wanted);
    }
    EXPECT_EQ(crowded.pages.count, atlas.pages.count);
}

TEST_F(Painting, TheFirstFaultIsKeptForTheDraw) {
    const vt_texture stale = new_texture(1, {RED});
    vt_texture_release(context, stale);
    image({0, 0, 4, 4}, stale);
    line({NAN, 0}, {1, 1}, 1);
    expect_fault("vt_canvas_image: the texture handle is stale");
    line({NAN, 0}, {1, 1}, 1);
    expect_fault("vt_canvas_line: a coordinate is not finite");
    rect({0, 0, 4, 4}, RED, -1);
    expect_fault("radius");
    write(0, 0, nullptr);
    expect_fault("the text is null");
    EXPECT_EQ(measure("big", {.size = 2000}).x, 0);
    expect_fault("1024");
    vt_canvas_reset(context, canvas, -1);
    expect_fault("scale");
    EXPECT_EQ(draw(GREEN).at(0, 0), GREEN);
    vt_canvas_release(context, canvas);
    rect({0, 0, 4, 4}, RED);
    expect_fault("the canvas handle is stale");

    vt_texture texture;
    const u8 texel[4] = {};
    const vt_texture_desc huge = {sizeof huge, 1u << 30, 1u << 30, texel};
    EXPECT_EQ(vt_texture_create(context, nullptr, &texture, &error), VT_ERROR_ARGUMENT);
    EXPECT_EQ(vt_texture_create(context, &huge, &texture, &error), VT_ERROR_UNSUPPORTED);
    const TempDir dir;
    const std::string path = dir.path("missing.ttf");
    const vt_canvas_desc no_font = {sizeof no_font, path.c_str()};
    EXPECT_EQ(vt_canvas_create(context, &no_font, &canvas, &error), VT_ERROR_IO);
}

TEST_F(Painting, ASteadyFrameMakesNothingOnTheDevice) {
    const vt_texture texture = new_texture(1, {RED});
    auto frame = [&] {
        for (u32 i = 0; i < 1000; i++) write(0, f32(i % 50), "steady");
        image({0, 0, 9, 9}, texture);
        draw(0);
    };
    for (u32 i = 0; i < 6; i++) frame();
    Vulkan* vk = &context->renderer.device.vk;
    static Vulkan real;
    static u32 calls;
    real = *vk;
    defer { *vk = real; };
#define COUNT(name) vk->name = [](auto... given) { return calls++, real.name(given...); }
    COUNT(AllocateMemory);
    COUNT(AllocateDescriptorSets);
    COUNT(CreateImage);
    COUNT(CreateShaderModule);
    COUNT(CmdCopyBufferToImage);
    for (u32 i = 0; i < 4; i++) frame();
    EXPECT_EQ(calls, 0u);
}

} // namespace
} // namespace vt
