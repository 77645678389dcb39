// The facts of models, nodes, players and rays, against values worked out by hand.
#include "asset/load.h"
#include "world/stage.h"

#include <set>
#include <thread>

namespace vt {
namespace {

const std::string WHITE = unlit({1, 1, 1});

TEST(Inspect, GivesTheTreeAndFindsNames) {
    Sketch sketch;
    sketch.add_node(R"("name": "top", "children": [3, 1], "matrix": [0,2,0,0, -2,0,0,0, 0,0,2,0, 5,6,7,1])");
    sketch.add(card({}, 1), WHITE, R"("name": "leaf", "translation": [1, 2, 3])");
    sketch.add_light(R"("type": "point")");
    sketch.add_node(R"("name": "leaf")");
    const u32 root = add_bender(&sketch, box({}, {1, 1, 1}));
    const Stage stage(sketch);

    const u32* roots;
    u32 count;
    call(vt_model_roots, stage.model, 0u, &roots, &count);
    EXPECT_EQ(std::vector<u32>(roots, roots + count), (std::vector<u32>{0, 2, root}));
    const auto top = ask<vt_model_node_info>(vt_model_node, stage.model, 0u),
               leaf = ask<vt_model_node_info>(vt_model_node, stage.model, 1u);
    EXPECT_EQ(std::vector<u32>(top.children, top.children + top.child_count), (std::vector<u32>{1, 3}));
    EXPECT_TRUE(near(top.translation, {5, 6, 7}));
    EXPECT_TRUE(near(top.scale, {2, 2, 2}));
    EXPECT_NEAR(top.rotation[2] * top.rotation[3], 0.5, 1e-6);
    EXPECT_EQ(std::tuple(top.parent, top.mesh, leaf.parent, leaf.mesh, leaf.child_count),
              std::tuple(NONE, NONE, 0u, 0u, 0u));
    EXPECT_EQ(ask<vt_model_node_info>(vt_model_node, stage.model, 2u).light, 0u);
    const auto skin = ask<vt_skin_info>(vt_model_skin, stage.model, 0u);
    EXPECT_EQ(std::vector<u32>(skin.joints, skin.joints + skin.joint_count), (std::vector<u32>{5, 4}));

    EXPECT_EQ(vt_model_find(shared_context(), stage.model, VT_LIST_NODES, "leaf"), 1u);
    EXPECT_EQ(vt_model_find(shared_context(), stage.model, VT_LIST_NODES, "lea"), VT_NO_INDEX);
    EXPECT_EQ(vt_model_find(shared_context(), stage.model, VT_LIST_SKINS, "bones"), 0u);
    vt_model_node_info info = {sizeof info};
    EXPECT_TRUE(refuses("no node 8: the model has 8", vt_model_node, stage.model, 8u, &info));
    EXPECT_TRUE(refuses("stale", vt_model_node, vt_model{1}, 0u, &info));
}

TEST(Inspect, DescribesMeshesAndMaterialsColdAndFromTheCache) {
    Sketch sketch;
    add_slider(&sketch);
    sketch.meshes[0].insert(1, R"("extras": {"targetNames": ["smile", "frown"]}, )");
    sketch.add_texture(4, 2, std::vector<u8>(32, 200));
    sketch.builder.images[0].insert(1, R"("name": "bark", )");
    Shape strip = card({}, 1);
    strip.mode = 3;
    strip.more = R"("extensions": {"KHR_materials_variants": {"mappings": [{"material": 0, "variants": [0]}]}})";
    sketch.extensions = R"("KHR_materials_variants": {"variants": [{"name": "blue"}]})";
    sketch.add(strip, R"("alphaMode": "MASK", "doubleSided": true, "occlusionTexture": {"index": 0, "strength": 0.25},
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "roughnessFactor": 0.5},
        "extensions": {"KHR_materials_ior": {"ior": 2}})");
    const TempDir dir;
    const std::string path = sketch.write(dir.path("a.glb")), cache = dir.path("cache");
    for (const bool is_warm : {false, true}) {
        const vt_context_desc desc = {.struct_size = sizeof desc, .cache_dir = cache.c_str(), .no_device = true};
        const vt_model_desc file = {sizeof file, path.c_str()};
        vt_context* context;
        vt_model model;
        ASSERT_EQ(vt_context_create(&desc, &context, nullptr), VT_OK);
        defer { vt_context_destroy(context); };
        ASSERT_EQ(vt_model_load(context, &file, &model, nullptr), VT_OK);
        auto get = [&]<typename T>(T result, auto function, auto... indices) {
            result.struct_size = sizeof result;
            EXPECT_EQ(function(context, model, u32(indices)..., &result, nullptr), VT_OK);
            return result;
        };
        EXPECT_EQ(get(vt_model_info{}, vt_model_describe).from_cache, is_warm);
        const auto mesh = get(vt_mesh_info{}, vt_model_mesh, 0);
        EXPECT_EQ(std::tuple(mesh.primitive_count, mesh.morph_target_count, mesh.vertices, mesh.triangles),
                  std::tuple(1u, 2u, 4u, 2u));
        EXPECT_STREQ(vt_model_morph_name(context, model, 0, 1), "frown");
        EXPECT_EQ(vt_model_morph_name(context, model, 0, 2), nullptr);
        const auto lines = get(vt_primitive_info{}, vt_model_primitive, 1, 0, 0);
        EXPECT_EQ(std::tuple(lines.topology, lines.elements, lines.material), std::tuple(VT_TOPOLOGY_LINES, 5u, 1u));
        EXPECT_EQ(lines.attributes, u32(VT_ATTRIBUTE_NORMAL | VT_ATTRIBUTE_UV));
        EXPECT_EQ(get(vt_primitive_info{}, vt_model_primitive, 1, 0, VT_PICK(0)).material, 0u);

        const auto material = get(vt_model_material_info{}, vt_model_material, 1);
        EXPECT_EQ(std::tuple(material.alpha_mode, material.double_sided, material.texture_count),
                  std::tuple(VT_ALPHA_MASK, true, 2u));
        std::string listed;
        for (u32 i = 0; i < material.factor_count; i++) {
            const auto factor = get(vt_factor_info{}, vt_model_material_factor, 1, i);
            listed += text("%s %u %g;", factor.name, factor.count, factor.values[0]);
        }
        for (u32 i = 0; i < material.texture_count; i++) {
            const auto t = get(vt_model_texture_info{}, vt_model_material_texture, 1, i);
            listed += text("%s %s %u %ux%u %d #%u;", t.slot, t.name, t.image, t.width, t.height,
                           t.color_space == VT_COLOR_SPACE_SRGB, t.texture);
        }
        EXPECT_EQ(
            listed,
            "baseColorFactor 4 1;metallicFactor 1 1;roughnessFactor 1 0.5;ior 1 2;"
            "occlusionTexture.strength 1 0.25;baseColorTexture bark 0 4x2 1 #1;occlusionTexture bark 0 4x2 0 #0;");
        EXPECT_EQ(get(vt_model_material_info{}, vt_model_material, VT_NO_INDEX).factor_count, 3u);
    }
}

TEST(Inspect, ProgressNeverFallsAndEndsWithTheLoad) {
    Sketch sketch;
    for (u32 i = 0; i < 6; i++) {
        sketch.add_texture(256, 256, std::vector<u8>(4 << 16, u8(i)));
        sketch.add(sphere({}, 1, 40), text(R"("normalTexture": {"index": %u})", i));
    }
    const TempDir dir;
    const std::string path = sketch.write(dir.path("a.glb"));
    const vt_model_desc file = {sizeof file, path.c_str()};
    vt_model model;
    call(vt_model_load, &file, &model);
    for (f32 last = 0; last < 1; std::this_thread::yield()) {
        const f32 now = vt_model_progress(shared_context(), model);
        ASSERT_TRUE(now >= last && now <= 1) << now;
        last = now;
    }
    EXPECT_EQ(vt_model_state(shared_context(), model), VT_STATE_READY);
    vt_model_release(shared_context(), model);
}

TEST(Inspect, ProgressCountsEachImageAsItIsDone) {
    Sketch sketch;
    for (u32 i = 0; i < 3; i++) {
        sketch.add_texture(128, 128, std::vector<u8>(4 << 14, 7));
        sketch.add(card({}, 1), text(R"("occlusionTexture": {"index": %u})", i));
    }
    struct Watcher : CookListener {
        Progress progress;
        std::vector<f64> seen; // as each image is about to be counted
    } watcher = {};
    watcher.texture_cooked = [](CookListener* listener, const Model&, u32) {
        auto* self = static_cast<Watcher*>(listener);
        self->seen.push_back(f64(self->progress.done) / PROGRESS_WHOLE);
    };
    const TempDir dir;
    const std::string path = sketch.write(dir.path("a.glb"));
    Asset asset;
    ASSERT_TRUE(
        asset_load({.path = path.c_str(), .listener = &watcher, .progress = &watcher.progress}, &asset, nullptr));
    asset_free(&asset);
    ASSERT_EQ(watcher.seen.size(), 3u);
    for (u32 i = 0; i < 3; i++) EXPECT_NEAR(watcher.seen[i], 0.1 + 0.25 * i, 0.01);
}

// Node 0 has a matrix and holds 1, which holds 2. Node 3 stands apart. The animation slides node 1.
Sketch family() {
    Sketch sketch;
    sketch.add_node(R"("children": [1], "matrix": [2,0,0,0, 0,2,0,0, 0,0,2,0, 10,0,0,1])");
    sketch.add(card({}, 1), WHITE, R"("children": [2], "translation": [1, 0, 0])");
    sketch.add(card({}, 1), WHITE, R"("translation": [0, 3, 0])");
    add_slider(&sketch);
    sketch.add_animation(R"("node": 1, "path": "translation")", {0, 1}, "VEC3", {1, 0, 0, 1, 0, 4});
    sketch.add_animation(R"("node": 3, "path": "weights")", {0, 1}, "SCALAR", {0, 0, 1, 1});
    return sketch;
}

TEST(Nodes, OverridesBeatAnimationUntilReset) {
    Stage stage(family());
    stage.animate(VT_ANIMATION_ALL, 0.5);
    EXPECT_TRUE(near(stage.node(2).world + 12, {12, 6, 4}));
    stage.move(1, VT_NODE_ROTATION, at({9, 9, 9}, 90));
    EXPECT_TRUE(near(stage.node(2).world + 12, {6, 0, 4}));
    stage.move(1, VT_NODE_TRANSLATION, at({0, 1, 0}));
    stage.move(0, VT_NODE_TRANSLATION, at({20, 0, 0})); // its matrix's scale stays
    stage.animate(VT_ANIMATION_ALL, 0.75);
    EXPECT_TRUE(near(stage.node(2).world + 12, {14, 2, 0}));
    EXPECT_EQ(stage.node(1).overridden, u32(VT_NODE_TRANSLATION | VT_NODE_ROTATION));

    f32 weights[2] = {-2};
    call(vt_node_set_weights, stage.first, 3u, 1u, 1u, weights);
    call(vt_node_weights, stage.first, 3u, 0u, 2u, weights);
    EXPECT_EQ(std::pair(weights[0], weights[1]), std::pair(0.75f, -2.0f));
    EXPECT_TRUE(near(stage.bounds(3).min, {0.5, -2.25, 0}));

    // Long enough for the plan to let go of the edited nodes.
    for (u32 i = 0; i <= 200; i++) stage.animate(1, i / 200.0);
    EXPECT_TRUE(near(stage.node(2).world + 12, {14, 2, 0}));
    call(vt_node_reset, stage.first, 1u, u32(VT_NODE_ROTATION));
    EXPECT_TRUE(near(stage.node(2).world + 12, {20, 8, 0}));
    call(vt_node_reset, stage.first, VT_NO_INDEX, u32(VT_NODE_ALL));
    EXPECT_TRUE(near(stage.node(2).world + 12, {12, 6, 0}));
    EXPECT_TRUE(near(stage.bounds(3).min, {0.75, 0.75, 0}));
}

TEST(Nodes, HidingAndIsolatingShowInBoundsAndRays) {
    Stage stage(family());
    EXPECT_TRUE(near(stage.bounds(0).min, {10, -2, 0}));
    EXPECT_TRUE(near(stage.bounds(0).max, {14, 8, 0}));
    EXPECT_TRUE(near(stage.bounds(VT_NO_INDEX).min, {-0.25, -2, 0}));
    const vt_framing framing = {.struct_size = sizeof framing, .whole_animation = true};
    EXPECT_TRUE(near(ask<vt_camera>(vt_node_frame, stage.first, 2u, &framing).target, {12, 6, 0}, 1e-3));

    call(vt_node_set_shown, stage.first, 1u, false);
    EXPECT_TRUE(stage.node(2).shown && !stage.node(2).visible && !stage.node(1).shown);
    EXPECT_TRUE(stage.bounds(0).empty);
    EXPECT_TRUE(near(stage.bounds(2).max, {12, 6, 0}));
    EXPECT_EQ(stage.cast(12, 6).instance.id, 0u);
    call(vt_node_set_shown, stage.first, 1u, true);
    call(vt_instance_isolate, stage.first, 2u);
    EXPECT_EQ(std::tuple(stage.cast(12, 6).node, stage.cast(12, 0).node, stage.cast(0, 0).node),
              std::tuple(2u, NONE, NONE));
    EXPECT_TRUE(stage.node(1).shown && !stage.node(1).visible);
    call(vt_instance_isolate, stage.first, VT_NO_INDEX);
    EXPECT_EQ(stage.cast(12, 0).node, 1u);
    call(vt_instance_set_shown, stage.first, false);
    EXPECT_EQ(ask<vt_scene_info>(vt_scene_describe, stage.scene).triangles, 0u);
    call(vt_instance_set_shown, stage.first, true);
    EXPECT_EQ(ask<vt_scene_info>(vt_scene_describe, stage.scene).triangles, 6u);
}

TEST(Nodes, JointsComeParentsFirstAndInTheWorld) {
    Sketch sketch;
    add_bender(&sketch, box({}, {1, 1, 1}));
    Stage stage(sketch);
    stage.move(0, VT_NODE_TRANSLATION, at({0, 2, 0}));
    const vt_transform place = at({1e7, 0, 0}, 90);
    call(vt_instance_set_transform, stage.first, &place);
    vt_joint joints[2] = {{sizeof(vt_joint)}};
    u32 count;
    call(vt_instance_joints, stage.first, nullptr, 0u, &count);
    ASSERT_EQ(count, 2u);
    call(vt_instance_joints, stage.first, joints, 2u, &count);
    EXPECT_EQ(std::tuple(joints[0].node, joints[0].parent, joints[1].node, joints[1].parent),
              std::tuple(1u, NONE, 0u, 0u));
    EXPECT_TRUE(near(joints[1].position, {1e7 - 2, 0, 0}));
    EXPECT_TRUE(near(stage.bounds(VT_NO_INDEX).min, {1e7 - 3, -1, -1}));
}

TEST(Nodes, TheBoundsOfALargeSkinnedMeshAreThoseOfItsVertices) {
    const Shape shape = sphere({}, 1, 370); // enough parts for most to be passed over
    Sketch sketch;
    add_bender(&sketch, shape);
    Stage stage(sketch);
    stage.move(0, VT_NODE_TRANSFORM, at({0.5, 1, 0}, 30));
    DVec3 low = grey(9), high = grey(-9);
    for (const u32 index : shape.indices) {
        DVec3 p = to_dvec3(load_unaligned<Vec3>(&shape.positions[3 * index]));
        if (p.y > 0) p = {p.x * sqrt(0.75) - p.y * 0.5 + 0.5, p.x * 0.5 + p.y * sqrt(0.75) + 1, p.z};
        low = min(low, p);
        high = max(high, p);
    }
    EXPECT_TRUE(near(stage.bounds(2).min, low));
    EXPECT_TRUE(near(stage.bounds(2).max, high));
    EXPECT_NEAR(stage.cast(0.5, 1.6).point[2], 0.8, 1e-3);
}

// One node at rest at (0, 0, 8). Clips: "walk" along X in seconds 1 to 3; up Y; a turn of 120 degrees that is stored
// negated; a turn of 20 degrees; and morph weights.
Sketch dancer() {
    Sketch sketch;
    add_slider(&sketch, R"("translation": [0, 0, 8])");
    sketch.add_animation(R"("node": 0, "path": "translation")", {1, 3}, "VEC3", {0, 0, 0, 4, 0, 0});
    sketch.animations[0].insert(1, R"("name": "walk", )");
    sketch.add_animation(R"("node": 0, "path": "translation")", {0, 1}, "VEC3", {0, 4, 0, 0, 4, 0});
    sketch.add_animation(R"("node": 0, "path": "rotation")", {0}, "VEC4", {0, 0, -sqrtf(0.75f), -0.5f});
    sketch.add_animation(R"("node": 0, "path": "rotation")", {0}, "VEC4", {0, 0, sinf(PI / 18), cosf(PI / 18)});
    for (u32 i = 0; i < 5; i++) sketch.add_animation(R"("node": 0, "path": "weights")", {0}, "SCALAR", {1, 2});
    return sketch;
}

TEST(Player, KeepsTimeForwardsBackwardsAndInLoops) {
    Stage stage(dancer());
    stage.play({.name = "walk", .speed = 2});
    stage.advance(0.25);
    EXPECT_TRUE(near(stage.node(0).local.translation, {1, 0, 0}));
    EXPECT_TRUE(stage.clip(0).playing && !stage.clip(0).ended && stage.clip(0).time == 1.5);
    stage.advance(5);
    EXPECT_TRUE(stage.clip(0).ended && stage.clip(0).time == 3);
    stage.play({.loop = true, .speed = -1});
    stage.advance(4.5);
    EXPECT_EQ(stage.clip(0).time, 2.5);
    call(vt_clip_set_speed, stage.first, 0u, 0.0);
    call(vt_clip_set_time, stage.first, 0u, 2.0);
    call(vt_instance_advance, stage.first, 0.3);
    EXPECT_TRUE(near(stage.node(0).local.translation, {2, 0, 0}));
    call(vt_instance_stop, stage.first, VT_NO_INDEX, 1.0);
    stage.advance(0.5);
    EXPECT_TRUE(near(stage.node(0).local.translation, {1, 0, 4}));
    stage.advance(0.5);
    EXPECT_TRUE(near(stage.node(0).local.translation, {0, 0, 8}));

    stage.play({.animation = 1});
    stage.animate(0, 2);
    stage.advance(1);
    EXPECT_FALSE(stage.clip(1).playing);
    EXPECT_TRUE(near(stage.node(0).local.translation, {2, 0, 0}));
}

TEST(Player, CrossFadesWithoutTheRestPoseShowing) {
    Stage stage(dancer());
    stage.play({.animation = 0});
    stage.play({.animation = 1, .fade = 2});
    stage.advance(0.5);
    EXPECT_TRUE(near(stage.node(0).local.translation, {0.75, 1, 0}));
    stage.play({.animation = 0, .fade = 1}); // back again, half-way through
    stage.advance(0.5);
    EXPECT_TRUE(near(stage.node(0).local.translation, {2 * 0.875, 4 * 0.125, 0}));
    stage.advance(0.5);
    EXPECT_EQ(std::pair(stage.clip(0).weight, stage.clip(1).weight), std::pair(1.0, 0.0));
}

TEST(Player, BlendsByWeightWithTheRestPoseForWhatAClipLacks) {
    Stage stage(dancer());
    auto degrees_turned = [&] { return atan2(stage.node(0).world[1], stage.node(0).world[0]) * 180 / M_PI; };
    stage.play({.animation = 2, .weight = 0.25});
    EXPECT_NEAR(degrees_turned(), 30, 1e-3);
    stage.play({.animation = 3, .keep_others = true, .weight = 0.75});
    EXPECT_NEAR(degrees_turned(), 45, 1e-3);
    stage.play({.animation = 1, .keep_others = true});
    stage.play({.animation = 4, .keep_others = true, .weight = 2}); // they now sum to 4
    EXPECT_NEAR(degrees_turned(), 11.25, 1e-3);
    EXPECT_TRUE(near(stage.node(0).local.translation, {0, 1, 6}));
    f32 weights[2];
    call(vt_node_weights, stage.first, 0u, 0u, 2u, weights);
    EXPECT_EQ(std::pair(weights[0], weights[1]), std::pair(0.5f, 1.0f));
    call(vt_clip_set_weight, stage.first, 4u, 0.0);
    EXPECT_TRUE(near(stage.node(0).local.translation, {0, 2, 4}));

    const vt_framing framing = {.struct_size = sizeof framing, .whole_animation = true};
    ask<vt_camera>(vt_scene_frame, stage.scene, &framing);
    EXPECT_TRUE(near(stage.node(0).local.translation, {0, 2, 4}));

    for (u32 i = 5; i < 9; i++) stage.play({.animation = i, .keep_others = true});
    const vt_play_desc ninth = {.struct_size = sizeof ninth, .keep_others = true};
    EXPECT_TRUE(refuses("8 clips", vt_instance_play, stage.first, &ninth));
    stage.play({.fade = 1});
    EXPECT_TRUE(stage.clip(0).playing);
}

TEST(Player, GivesTheSameBitsOnAnyNumberOfThreads) {
    const TempDir dir;
    const std::string path = dancer().write(dir.path("a.glb"));
    std::set<std::vector<f64>> outcomes;
    for (const u32 threads : {1, 5}) {
        const vt_context_desc desc = {
            .struct_size = sizeof desc, .threads = threads, .no_cache = true, .no_device = true};
        const vt_model_desc file = {sizeof file, path.c_str()};
        vt_context* context;
        vt_instance_desc placed = {sizeof placed};
        vt_scene scene;
        vt_error error;
        check(vt_context_create(&desc, &context, &error), error);
        defer { vt_context_destroy(context); };
        check(vt_model_load(context, &file, &placed.model, &error), error);
        check(vt_scene_create_empty(context, &scene, &error), error);
        vt_instance instances[200];
        for (u32 i = 0; i < count_of(instances); i++) {
            const vt_play_desc walk = {.struct_size = sizeof walk, .loop = true, .speed = 1 + i * 0.1};
            const vt_play_desc turn = {.struct_size = sizeof turn, .animation = 2, .fade = 1 + i * 0.01};
            check(vt_instance_create(context, scene, &placed, &instances[i], &error), error);
            for (const vt_play_desc* play : {&walk, &turn})
                check(vt_instance_play(context, instances[i], play, &error), error);
        }
        check(vt_scene_advance(context, scene, 0.7, &error), error);
        vt_scene_info info = {sizeof info};
        check(vt_scene_describe(context, scene, &info, &error), error);
        std::vector<f64> all(info.max, info.max + 3);
        for (const vt_instance instance : instances) {
            vt_node_info state = {sizeof state};
            check(vt_node_describe(context, instance, 0, &state, &error), error);
            all.insert(all.end(), state.world, state.world + 16);
        }
        EXPECT_NEAR(all[3 + 12], 0.3 * 1.4, 1e-6);
        outcomes.insert(all);
    }
    EXPECT_EQ(outcomes.size(), 1u);
}

TEST(Rays, HitTheNearestFrontFace) {
    Sketch sketch;
    sketch.add(card({0, 0, 1}, 1), WHITE);
    sketch.add(quad({0, 0, 2}, {0, 1, 0}, {1, 0, 0}), WHITE); // faces away
    sketch.add(card({0, 0, -1}, 2), WHITE);
    Stage stage(sketch);
    const vt_hit hit = stage.cast(-0.5, 0.5);
    EXPECT_EQ(std::tuple(hit.instance.id, hit.node, hit.mesh, hit.primitive, hit.material, hit.triangle, hit.distance),
              std::tuple(stage.first.id, 0u, 0u, 0u, 0u, 1u, 9.0));
    EXPECT_TRUE(near(hit.point, {-0.5, 0.5, 1}));
    EXPECT_TRUE(near(hit.normal, {0, 0, 1}));
    EXPECT_EQ(stage.cast(0.25, 0.25).node, 0u); // on the diagonal
    EXPECT_EQ(stage.cast(1.5, 0).node, 2u);
    vt_ray ray = {.struct_size = sizeof ray, .back_faces = true, .origin = {0, 0, 10}, .direction = {0, 0, -1}};
    EXPECT_EQ(stage.cast(ray).node, 1u);
    EXPECT_TRUE(near(stage.cast(ray).normal, {0, 0, 1}));
    ray.min_distance = 9.5;
    EXPECT_EQ(stage.cast(ray).node, 2u);
    ray.max_distance = 10.5;
    EXPECT_EQ(stage.cast(ray).node, VT_NO_INDEX);

    const vt_instance mirrored = stage.place(stage.model, at({100, 0, 0}, 0, {-1, 1, 3}));
    EXPECT_EQ(std::tuple(stage.cast(100, 0).instance.id, stage.cast(100, 0).distance), std::tuple(mirrored.id, 7.0));
    stage.place(stage.model, at({200, 0, 0}, 0, {1, 1, 0}));
    EXPECT_EQ(stage.cast(201.5, 0).distance, 10);
}

TEST(Rays, PassThroughMaskHolesAndComeNearPointsAndLines) {
    Sketch sketch;
    sketch.add_texture(2, 1, {9, 9, 9, 0, 9, 9, 9, 255}, R"("wrapS": 33071)");
    sketch.add(card({}, 1), R"("alphaMode": "MASK", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}})");
    sketch.add({.positions = {5, 0, 1, 6, 0, 2}, .mode = 0}, WHITE);
    sketch.add({.positions = {10, -1, 0, 10, 1, 4}, .mode = 1}, WHITE);
    Stage stage(sketch);
    EXPECT_EQ(stage.cast(-0.02, 0).node, VT_NO_INDEX);
    EXPECT_EQ(stage.cast(0.02, 0).node, 0u);
    EXPECT_EQ(stage.cast(6, 0).node, VT_NO_INDEX);
    EXPECT_EQ(stage.cast(6.2, 0, 0.19).node, VT_NO_INDEX);
    EXPECT_EQ(stage.cast(6.2, 0, 0.21).triangle, 1u);
    EXPECT_TRUE(near(stage.cast(10.1, 0.5, 0.2).point, {10, 0.5, 3}));
}

TEST(World, RefusesStaleHandlesAndBadValues) {
    Stage stage(family());
    const vt_instance first = stage.first, gone = stage.place(stage.model, {});
    vt_instance_release(shared_context(), gone);
    vt_instance_release(shared_context(), gone);
    const vt_transform broken = at({NAN, 0, 0});
    const f32 weights[] = {0, INFINITY, 0};
    EXPECT_TRUE(refuses("instance handle is stale", vt_instance_set_shown, gone, true));
    EXPECT_TRUE(refuses("not finite", vt_instance_set_transform, first, &broken));
    EXPECT_TRUE(refuses("not finite", vt_node_set_transform, first, 0u, u32(VT_NODE_TRANSFORM), &broken));
    EXPECT_TRUE(refuses("no node 4", vt_node_set_shown, first, 4u, true));
    EXPECT_TRUE(refuses("no node", vt_node_set_shown, first, VT_NO_INDEX, true));
    EXPECT_TRUE(refuses("node 3 has 2", vt_node_set_weights, first, 3u, 0u, 3u, weights));
    EXPECT_TRUE(refuses("not finite", vt_node_set_weights, first, 3u, 0u, 2u, weights));
    EXPECT_EQ(stage.node(3).overridden, 0u);
    const vt_play_desc named = {sizeof named, "run"}, numbered = {sizeof named, nullptr, 2};
    EXPECT_TRUE(refuses("named \"run\"", vt_instance_play, first, &named));
    EXPECT_TRUE(refuses("no animation 2", vt_instance_play, first, &numbered));
    EXPECT_TRUE(refuses("not playing", vt_clip_set_time, first, 0u, 1.0));
    EXPECT_TRUE(refuses("not negative", vt_scene_advance, stage.scene, -1.0));
    const vt_ray still = {sizeof still};
    vt_hit hit = {sizeof hit};
    EXPECT_TRUE(refuses("direction", vt_scene_raycast, stage.scene, &still, &hit));

    vt_light light, successor;
    const vt_light_desc dark = {.struct_size = sizeof dark, .intensity = -1};
    EXPECT_TRUE(refuses("intensity", vt_light_create, stage.scene, &dark, &light));
    call(vt_light_create, stage.scene, nullptr, &light);
    vt_scene_release(shared_context(), stage.scene);
    call(vt_scene_create_empty, &stage.scene);
    call(vt_light_create, stage.scene, nullptr, &successor);
    EXPECT_TRUE(refuses("light handle is stale", vt_light_set, light, nullptr));
    EXPECT_TRUE(refuses("stale", vt_instance_set_shown, first, true));
}

} // namespace
} // namespace vt
