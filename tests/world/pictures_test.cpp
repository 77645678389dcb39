// A scene that is put together and changed through the API looks as the same arrangement does in one file.
#include "world/stage.h"

namespace vt {
namespace {

enum Kind { BENDER, SLIDER, PROPS, KIND_COUNT };

struct Piece {
    Kind kind;
    vt_transform place;
};

void add_piece(Sketch* sketch, const Piece& piece) {
    const std::string place = json(piece.place);
    if (piece.kind == BENDER) {
        add_bender(sketch, box({}, {0.1, 0.3, 0.1}), place);
    } else if (piece.kind == SLIDER) {
        const u32 node = add_slider(sketch, place);
        sketch->add_animation(text(R"("node": %u, "path": "weights")", node), {0, 1}, "SCALAR", {0, 0, 0.2f, 0.1f});
    } else {
        const u32 texture = sketch->add_texture(2, 1, {250, 200, 0, 255, 0, 200, 100, 255});
        const u32 ball = sketch->add(
            sphere({0.1, 0, 0}, 0.2, 12),
            text(R"("pbrMetallicRoughness": {"metallicFactor": 0, "baseColorTexture": {"index": %u}})", texture));
        const u32 lamp =
            sketch->add_light(R"("type": "point", "intensity": 0.1)", R"("translation": [-0.2, 0.2, 0.4])");
        sketch->add_node(text(R"("children": [%u, %u], )", ball, lamp) + place);
    }
}

Sketch one_file(const std::vector<Piece>& pieces) {
    Sketch sketch;
    for (const Piece& piece : pieces) add_piece(&sketch, piece);
    return sketch;
}

std::vector<Piece> arrangement(DVec3 center) {
    return {{PROPS, at(center + DVec3{-0.5, 0.5, 0})},
            {BENDER, at(center + DVec3{0, 0.4, 0.3})},
            {SLIDER, at(center + DVec3{0, -0.1, -0.4}, 0, {3, 3, 1})},
            {BENDER, at(center + DVec3{0.5, -0.4, 0}, 0, {-1.5, 1, 1})},
            {PROPS, at(center + DVec3{-0.4, -0.4, 0.2}, 40, {-1, 1.6, 1})},
            {SLIDER, at(center + DVec3{0.6, 0.6, 0.1}, 90, {0.5, -0.5, 1})}};
}

// Half a second into its animation, with its model's handle released.
std::vector<vt_instance> place_all(Stage* stage, const std::vector<Piece>& pieces) {
    std::vector<vt_instance> instances(pieces.size());
    for (u32 kind = 0; kind < KIND_COUNT; kind++) {
        const Exhibit source(one_file({{Kind(kind), at({})}}));
        for (usize i = 0; i < pieces.size(); i++) {
            if (pieces[i].kind != kind) continue;
            instances[i] = stage->place(source.model, pieces[i].place);
            if (kind == PROPS) continue;
            stage->play({}, instances[i]);
            call(vt_instance_advance, instances[i], 0.5);
        }
    }
    return instances;
}

Picture drawn_as_one_file(const std::vector<Piece>& pieces, const Shot& shot) {
    Picture picture = Exhibit(one_file(pieces)).animate(VT_ANIMATION_ALL, 0.5).draw(shot);
    EXPECT_GT(picture.covered_pixels(), 0.05 * shot.width * shot.height);
    return picture;
}

Shot sunny(DVec3 center = {}) {
    Shot shot;
    return shot.perspective(center + DVec3{0.6, 0.8, 3}, center).sun({-0.3, 0.6, 1});
}

struct EmptyStage : Stage {
    EmptyStage() : Stage(Sketch{}) { vt_instance_release(shared_context(), first); }
};

TEST(Instances, LookAsOneFileDoesNearAndFar) {
    for (const DVec3 center : {DVec3{}, DVec3{4e6, -3e6, 5e6}}) {
        EmptyStage stage;
        place_all(&stage, arrangement(center));
        Shot shot = sunny(center);
        for (const vt_raster raster : {VT_RASTER_HARDWARE, VT_RASTER_COMPUTE}) {
            shot.desc.raster = raster;
            EXPECT_TRUE(alike(stage.draw(shot), drawn_as_one_file(arrangement(center), shot), 3, 0.01)) << raster;
        }
    }
}

TEST(Instances, LookAsOneFileDoesInHighQuality) {
    EmptyStage stage;
    std::vector<Piece> pieces = arrangement({});
    const std::vector<vt_instance> instances = place_all(&stage, pieces);
    Shot shot = sunny();
    shot.width = shot.height = 32;
    shot.environment = "white";
    shot.desc.quality = VT_QUALITY_HIGH;
    EXPECT_TRUE(alike(stage.draw(shot), drawn_as_one_file(pieces, shot), 6, 0.02));
    pieces[4].place = at({0, 0, 0.5});
    call(vt_instance_set_transform, instances[4], &pieces[4].place);
    vt_instance_release(shared_context(), instances[1]);
    pieces.erase(pieces.begin() + 1);
    EXPECT_TRUE(alike(stage.draw(shot), drawn_as_one_file(pieces, shot), 6, 0.02));
}

TEST(Instances, ComeMoveHideAndGoBetweenFrames) {
    EmptyStage stage;
    Shot shot = sunny();
    EXPECT_EQ(stage.draw(shot).covered_pixels(), 0);
    std::vector<Piece> pieces = arrangement({});
    std::vector<vt_instance> instances = place_all(&stage, pieces);
    stage.draw(shot);
    auto forget = [&](usize index) {
        pieces.erase(pieces.begin() + long(index));
        instances.erase(instances.begin() + long(index));
    };
    auto matches = [&] { return alike(stage.draw(shot), drawn_as_one_file(pieces, shot), 3, 0.01); };

    pieces[1].place = at({-0.1, -0.3, 0.5}, 30, {1, -1, 1});
    call(vt_instance_set_transform, instances[1], &pieces[1].place);
    EXPECT_TRUE(matches());
    call(vt_instance_set_shown, instances[0], false);
    forget(0);
    EXPECT_TRUE(matches());
    for (const usize index : {2, 0}) { // the last that use their model
        vt_instance_release(shared_context(), instances[index]);
        forget(index);
    }
    EXPECT_TRUE(matches());
    pieces.push_back({BENDER, at({0.3, 0, 0.4})});
    instances.push_back(place_all(&stage, {pieces.back()})[0]);
    EXPECT_TRUE(matches());

    const DVec3 far = {0, 2e7, 1e7};
    for (usize i = 0; i < pieces.size(); i++) {
        store_unaligned(pieces[i].place.translation, vector_at(pieces[i].place.translation) + far);
        call(vt_instance_set_transform, instances[i], &pieces[i].place);
    }
    shot = sunny(far);
    EXPECT_TRUE(matches()); // though the hidden one has stayed behind
}

TEST(Instances, HaveTheirOwnVariantsAndAnimatedMaterials) {
    Sketch sketch;
    Shape shape = card({}, 0.2);
    shape.more = R"("extensions": {"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [0]}]}})";
    sketch.extensions = R"("KHR_materials_variants": {"variants": [{"name": "green"}]})";
    sketch.add(shape, unlit({1, 0, 0}));
    sketch.add_material(unlit({0, 1, 0}));
    sketch.add_animation(R"("path": "pointer", "extensions": {"KHR_animation_pointer":
                            {"pointer": "/materials/0/pbrMetallicRoughness/baseColorFactor"}})",
                         {0}, "VEC4", {0, 0, 1, 1});
    Stage stage(sketch);
    stage.place(stage.model, at({0.5, 0, 0}), VT_PICK(0));
    stage.play({.weight = 0.25}, stage.place(stage.model, at({-0.5, 0, 0})));
    const Picture picture = stage.draw();
    EXPECT_TRUE(shows(picture, {}, {1, 0, 0}));
    EXPECT_TRUE(shows(picture, {0.5, 0, 0}, {0, 1, 0}));
    EXPECT_TRUE(shows(picture, {-0.5, 0, 0}, {0.75, 0, 0.25}));
    EXPECT_EQ(stage.cast(0.5, 0).material, 1u);
}

TEST(Instances, EditsReachThePictureFrameByFrame) {
    Sketch sketch;
    const u32 mesh = sketch.add_mesh(card({}, 0.1), sketch.add_material(unlit({1, 1, 1})));
    for (u32 i = 0; i < 100; i++) sketch.add_node(text(R"("mesh": %u, "translation": [0, 0, %g])", mesh, i * 0.01));
    Stage stage(sketch);
    stage.draw();
    stage.move(0, VT_NODE_TRANSLATION, at({0.5, 0, 0}));
    EXPECT_EQ(stage.draw().alpha({0.5, 0, 0}), 255u);
    stage.move(0, VT_NODE_TRANSLATION, at({0.5, 0.5, 0}));
    stage.node(0); // posed, but not drawn
    stage.move(99, VT_NODE_TRANSLATION, at({-0.5, 0, 0}));
    Picture picture = stage.draw();
    EXPECT_EQ(std::tuple(picture.alpha({0.5, 0, 0}), picture.alpha({0.5, 0.5, 0}), picture.alpha({-0.5, 0, 0})),
              std::tuple(0u, 255u, 255u));
    call(vt_instance_isolate, stage.first, 99u);
    picture = stage.draw();
    EXPECT_EQ(std::tuple(picture.alpha({}), picture.alpha({-0.5, 0, 0})), std::tuple(0u, 255u));
}

TEST(Instances, TheGroundLiesUnderTheClipsAndLeavesThePoseAlone) {
    Sketch sketch;
    sketch.add(box({}, {0.2, 0.2, 0.2}), matte({1, 1, 1}));
    sketch.add_animation(R"("node": 0, "path": "translation")", {0, 1}, "VEC3", {0, 0, 0, 0, -0.4f, 0});
    Shot shot = sunny();
    shot.desc.ground = true;
    const Picture wanted = Exhibit(sketch).animate(0, 0.25).draw(shot);
    Stage stage(sketch);
    stage.play({.weight = 0.5});
    stage.advance(0.5);
    EXPECT_TRUE(alike(stage.draw(shot), wanted, 1));
    EXPECT_EQ(stage.clip(0).time, 0.5);

    Stage edited(sketch);
    edited.play({});
    edited.move(0, VT_NODE_TRANSLATION, at({0, -0.1, 0}));
    EXPECT_TRUE(alike(edited.draw(shot), wanted, 1));
}

TEST(Lights, ShineAndCastShadowsAsThoseOfAFileDo) {
    Sketch sketch;
    sketch.add(card({}, 1), matte({0.8, 0.8, 0.8}));
    sketch.add(card({0, 0, 0.5}, 0.2), matte({0.8, 0.8, 0.8}));
    Stage stage(sketch);
    const Picture dark = stage.draw();

    vt_light sun, spot;
    const vt_light_desc slanted = {
        .struct_size = sizeof slanted, .kind = VT_LIGHT_DIRECTIONAL, .direction = {-1, 0, -1}, .intensity = 2};
    call(vt_light_create, stage.scene, &slanted, &sun);
    const Picture sunlit = stage.draw();
    EXPECT_TRUE(shows(sunlit, {0.6, 0, 0}, grey(0.8 / M_PI * 2 * M_SQRT1_2)));
    EXPECT_TRUE(shows(sunlit, {-0.5, 0, 0}, {}));

    vt_light_desc cone = {sizeof cone, VT_LIGHT_SPOT, {0, 0, 9}, {0, 0, -1}, {1, 0.5f, 0}, 1, 3, 10, 30};
    call(vt_light_create, stage.scene, &cone, &spot);
    stage.draw();
    cone.position[2] = 1;
    call(vt_light_set, spot, &cone);
    vt_light_release(shared_context(), sun);
    sketch.add_light(text(R"("type": "spot", "color": [1, 0.5, 0], "range": 3,
                             "spot": {"innerConeAngle": %.9g, "outerConeAngle": %.9g})",
                          M_PI / 18, M_PI / 6),
                     R"("translation": [0, 0, 1])");
    EXPECT_TRUE(alike(stage.draw(), draw(sketch), 1));
    vt_light_release(shared_context(), spot);
    EXPECT_TRUE(alike(stage.draw(), dark));
}

TEST(Rays, ThroughEachPixelFindWhatIsDrawnThere) {
    const DVec3 center = {4e6, 0, -1e6};
    EmptyStage stage;
    place_all(&stage, arrangement(center));
    for (const bool is_flat : {false, true}) {
        Shot shot = sunny(center);
        if (is_flat) shot.orthographic(center + DVec3{0.02, 0.01, 0.1}, center, 1); // some of it is behind the eye
        shot.width = 80;
        shot.desc.planes = VT_PLANE_COLOR | VT_PLANE_DEPTH | VT_PLANE_NODE;
        const Picture picture = stage.draw(shot);
        const auto pixels = ask<vt_pixels>(vt_target_read, stage.target);
        const DVec3 eye = vector_at(shot.camera.eye), forward = normalize(center - eye);
        u32 hits = 0, disagreements = 0;
        picture.each_pixel([&](u32 x, u32 y) {
            vt_ray ray = {sizeof ray};
            ASSERT_EQ(vt_camera_ray(&shot.camera, shot.width, shot.height, x + 0.5, y + 0.5, 0, &ray, nullptr), VT_OK);
            const vt_hit hit = stage.cast(ray);
            const f64 depth = hit.instance.id ? dot(vector_at(hit.point) - eye, forward) : 0;
            const usize index = y * shot.width + x;
            hits += hit.instance.id != 0;
            disagreements += i32(hit.node) != pixels.node[index] || fabs(depth - pixels.depth[index]) > 2e-3;
        });
        EXPECT_GT(hits, 1000u);
        EXPECT_LE(disagreements, 5u) << is_flat; // the rasteriser snaps vertices to its grid
    }
}

} // namespace
} // namespace vt
