// Several views in one target.
#include "support/drawing.h"

#include <vitrine/material.h>

namespace vt {
namespace {

Sketch yard() {
    Sketch sketch;
    sketch.add(tile({}, 20), matte(grey(0.8)));
    sketch.add(box({0, 0.5, 0}, grey(0.5)), matte({0.8, 0.2, 0.1}));
    sketch.add(box({6, 1, -5}, grey(1)), matte({0.1, 0.3, 0.8}));
    return sketch;
}

Shot within(Shot shot, vt_region region) {
    shot.width = 96;
    shot.height = 48;
    shot.desc.region = region;
    return shot;
}

Shot sized(Shot shot, u32 width, u32 height) {
    shot.width = width;
    shot.height = height;
    return shot;
}

testing::AssertionResult holds_at(const Picture& whole, const Picture& part, u32 left, u32 top) {
    u32 wrong = 0;
    part.each_pixel([&](u32 x, u32 y) { wrong += memcmp(part.pixel(x, y), whole.pixel(left + x, top + y), 4) != 0; });
    return wrong ? testing::AssertionFailure() << wrong << " pixels differ" : testing::AssertionSuccess();
}

TEST(Views, EachIsThePictureThatItsCameraGivesAlone) {
    const Shot left = Shot().perspective({2, 2, 3}, {0, 0.5, 0}).sun({1, 2, 1});
    const Shot right = Shot().perspective({9, 3, -1}, {6, 1, -5}).sun({1, 2, 1});
    Exhibit exhibit(yard());
    const Picture left_alone = exhibit.draw(sized(left, 48, 48)), right_alone = exhibit.draw(sized(right, 40, 32));
    EXPECT_EQ(exhibit.draw(within(left, {0, 0, 48, 48})).pixel(70, 30)[3], 0);
    const Picture both = exhibit.draw(within(right, {50, 10, 40, 32}));
    EXPECT_GT(exhibit.stats().shadow_triangles_drawn, 0u);
    EXPECT_TRUE(holds_at(both, left_alone, 0, 0));
    EXPECT_TRUE(holds_at(both, right_alone, 50, 10));
    EXPECT_EQ(both.pixel(49, 30)[3], 0);

    // Neither has had to give its cascades up to the other, even when it moves a little.
    exhibit.draw(within(left, {0, 0, 48, 48}));
    EXPECT_EQ(exhibit.stats().shadow_triangles_drawn, 0u);
    EXPECT_TRUE(holds_at(exhibit.draw(within(right, {52, 12, 40, 32})), right_alone, 52, 12));
    EXPECT_EQ(exhibit.stats().shadow_triangles_drawn, 0u);
}

TEST(Views, AnInsetAndARareViewKeepTheirOwnShadows) {
    const Shot shot = Shot().perspective({2, 2, 3}, {0, 0.5, 0}).sun({1, 2, 1});
    const vt_region whole = {0, 0, 96, 48}, inset = {4, 2, 88, 44}, first = {0, 0, 8, 8}, second = {20, 0, 8, 8};
    Exhibit exhibit(yard());
    for (u32 round = 0; round < 2; round++) {
        for (const vt_region region : {whole, inset, first, whole, inset, whole, inset, second}) {
            exhibit.draw(within(shot, region));
            if (round == 1) {
                EXPECT_EQ(exhibit.stats().shadow_triangles_drawn, 0u);
            }
        }
    }
}

TEST(Views, AProgressivePictureFollowsTheTargetThatItShows) {
    Sketch sketch;
    sketch.add(card({}, 1), matte(grey(1)));
    Exhibit exhibit(sketch);
    vt_context* context = shared_context();
    vt_error error;
    vt_target feed;
    vt_material screen;
    vt_material_desc desc = VT_MATERIAL_DEFAULTS;
    const vt_target_desc size = {sizeof size, 4, 4, 1};
    desc.unlit = true;
    check(vt_target_create(context, &size, &feed, &error), error);
    check(vt_texture_from_target(context, feed, &desc.base_color_map.texture, &error), error);
    check(vt_material_create(context, &desc, &screen, &error), error);
    check(vt_instance_set_material(context, vt_scene_instance(context, exhibit.scene, 0), 0, screen, &error), error);
    Shot shot;
    shot.desc.quality = VT_QUALITY_PROGRESSIVE;
    EXPECT_ANY_THROW(exhibit.draw(shot)) << "the feed has no picture yet";
    for (const u32 blue : {0x40u, 0xc0u}) {
        const vt_render_desc plain = {
            .struct_size = sizeof plain, .background = VT_BACKGROUND_COLOR, .background_color = blue};
        check(vt_render(context, {}, feed, &plain, &error), error);
        EXPECT_TRUE(holds(exhibit.draw(shot), {}, {0, 0, f64(blue)}));
    }
    vt_target_release(context, feed);
}

TEST(Views, MustFitTheirTarget) {
    Exhibit exhibit(yard());
    for (const vt_region region : {vt_region{50, 0, 47, 8}, vt_region{~0u, 0, 8, 8}, vt_region{4, 4, 0, 8}})
        EXPECT_ANY_THROW(exhibit.draw(within({}, region)));
    Shot shot = within({}, {0, 0, 8, 8});
    shot.desc.planes = VT_PLANE_DEPTH;
    EXPECT_ANY_THROW(exhibit.draw(shot));
}

TEST(Views, ConvergeTogetherAndUnderACanvas) {
    Shot shot = Shot().perspective({2, 2, 3}, {0, 0.5, 0});
    shot.environment = "white";
    shot.desc.quality = VT_QUALITY_HIGH;
    Exhibit exhibit(yard());
    const Picture alone = exhibit.draw(sized(shot, 16, 16));
    shot.desc.quality = VT_QUALITY_PROGRESSIVE;
    vt_context* context = shared_context();
    Picture both;
    u32 rounds = 0;
    do {
        exhibit.draw(within(shot, {0, 0, 16, 16}));
        if (rounds > 1) both = exhibit.draw(within(shot, {16, 0, 16, 16}));
    } while (++rounds < 100 && !vt_target_converged(context, exhibit.target));
    EXPECT_TRUE(holds_at(both, alone, 0, 0));
    EXPECT_TRUE(holds_at(both, alone, 16, 0));

    vt_error error;
    vt_canvas canvas;
    const vt_canvas_desc builtin = {sizeof builtin, "builtin"};
    const vt_rect_style red = {sizeof red, 0xff0000ff};
    check(vt_canvas_create(context, &builtin, &canvas, &error), error);
    vt_canvas_rect(context, canvas, {0, 0, 4, 4}, &red);
    for (rounds = 0; rounds < 100 && (rounds == 0 || !vt_target_converged(context, exhibit.target)); rounds++) {
        both = exhibit.draw(sized(shot, 16, 16));
        EXPECT_NE(both.pixel(1, 1)[1] + 255 - both.pixel(1, 1)[0], 0);
        check(vt_canvas_draw(context, canvas, exhibit.target, nullptr, &error), error);
    }
    EXPECT_TRUE(alike(both, alone));
    vt_canvas_release(context, canvas);
}

} // namespace
} // namespace vt
