// The public functions, as a program that embeds the library meets them.
#include "api/context.h"
#include "support/drawing.h"

#include <cmath>
#include <set>
#include <thread>

#define ASSERT_OK(call) ASSERT_EQ(call, VT_OK) << error.message
#define EXPECT_REFUSED(call) EXPECT_EQ(call, VT_ERROR_ARGUMENT)
#define EXPECT_CONTAINS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)

namespace vt {
namespace {

struct Context {
    vt_context* context = nullptr;

    explicit Context(vt_context_desc desc) {
        desc.struct_size = sizeof desc;
        desc.no_cache = !desc.cache_dir;
        desc.validate = true;
        vt_error error;
        check(vt_context_create(&desc, &context, &error), error);
    }
    Context(const Context&) = delete;
    ~Context() { EXPECT_EQ(vt_context_destroy(context), VT_OK); }
    operator vt_context*() const { return context; }
};

vt_model load(vt_context* context, const std::string& path) {
    const vt_model_desc desc = {sizeof desc, path.c_str()};
    vt_model model;
    vt_error error;
    check(vt_model_load(context, &desc, &model, &error), error);
    return model;
}

vt_scene scene_of(vt_context* context, vt_model model) {
    const vt_scene_desc desc = {sizeof desc, model};
    vt_scene scene;
    vt_error error;
    check(vt_scene_create(context, &desc, &scene, &error), error);
    return scene;
}

vt_target target_of(vt_context* context, u32 width = 32, u32 height = 32) {
    const vt_target_desc desc = {sizeof desc, width, height};
    vt_target target;
    vt_error error;
    check(vt_target_create(context, &desc, &target, &error), error);
    return target;
}

std::vector<u8> read(vt_context* context, vt_target target) {
    vt_pixels pixels = {sizeof pixels};
    vt_error error;
    check(vt_target_read(context, target, &pixels, &error), error);
    return {pixels.rgba, pixels.rgba + 4 * pixels.width * pixels.height};
}

const vt_render_desc BASE_COLOR = {.struct_size = sizeof(vt_render_desc), .show = "base-color"};

std::vector<u8> picture_of(vt_context* context, vt_scene scene, const vt_render_desc* desc = &BASE_COLOR) {
    const vt_target target = target_of(context);
    defer { vt_target_release(context, target); };
    vt_error error;
    check(vt_render(context, scene, target, desc, &error), error);
    return read(context, target);
}

u32 middle_red(const std::vector<u8>& picture) { return picture.at(4 * (16 * 32 + 16)); }

struct Api : testing::Test {
    TempDir dir;
    vt_error error = {};
    vt_context* context = shared_context();

    // A ball that tells which file it came from by its texture's red byte.
    std::string ball(u8 red, u32 rings = 8) {
        Sketch sketch;
        sketch.add_texture(1, 1, {red, 90, 30, 255});
        sketch.add(
            sphere({1, 2, 3}, 0.5, rings),
            R"("name": "paint", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "metallicFactor": 0})");
        sketch.add_animation(R"("node": 0, "path": "translation")", {1, 3}, "VEC3", {0, 0, 0, 4, 0, 0});
        return sketch.write(dir.path(text("ball-%u-%u.glb", red, rings)));
    }
};

TEST_F(Api, TheHeadersExampleDraws) {
    const std::string path = ball(200);
    vt_context* own;
    vt_scene scene;
    vt_target target;
    vt_model_desc file = {sizeof file, path.c_str()};
    vt_target_desc size = {sizeof size, 32, 32};
    vt_scene_desc content = {sizeof content};
    vt_pixels pixels = {sizeof pixels};

    setenv("VITRINE_CACHE_DIR", dir.path("cache").c_str(), 0);
    ASSERT_OK(vt_context_create(nullptr, &own, &error));
    ASSERT_OK(vt_model_load(own, &file, &content.model, &error));
    ASSERT_OK(vt_scene_create(own, &content, &scene, &error));
    ASSERT_OK(vt_target_create(own, &size, &target, &error));
    ASSERT_OK(vt_render(own, scene, target, nullptr, &error));
    ASSERT_OK(vt_target_read(own, target, &pixels, &error));
    const u8* middle = pixels.rgba + 4 * (16 * 32 + 16);
    EXPECT_EQ(pixels.rgba[3], 0);
    EXPECT_EQ(middle[3], 255);
    EXPECT_NEAR(middle[0], 200, 45) << "a colour should come out about as it was painted";
    EXPECT_NEAR(middle[1], 90, 45);
    EXPECT_EQ(vt_context_destroy(own), VT_OK);
}

TEST_F(Api, AZeroSceneIsTheBackgroundAlone) {
    vt_render_desc desc = {
        .struct_size = sizeof desc, .ground = true, .auto_exposure = true, .quality = VT_QUALITY_HIGH};
    EXPECT_EQ(picture_of(context, {}, &desc), std::vector<u8>(32 * 32 * 4, 0));
    ASSERT_OK(vt_environment_load(context, "white", &desc.environment, &error));
    while (vt_environment_state(context, desc.environment) == VT_STATE_LOADING) std::this_thread::yield();
    EXPECT_EQ(vt_environment_state(context, desc.environment), VT_STATE_READY);
    desc.auto_exposure = false;
    desc.background = VT_BACKGROUND_ENVIRONMENT;
    desc.tonemap = VT_TONEMAP_LINEAR;
    EXPECT_EQ(picture_of(context, {}, &desc), std::vector<u8>(32 * 32 * 4, 255));
}

TEST_F(Api, ATextureBeyondTheDevicesLimitGetsANote) {
    const Context own({});
    ASSERT_OK(vt_context_wait(own, &error));
    const_cast<Adapter*>(own.context->renderer.device.adapter)->properties.limits.maxImageDimension2D = 2;
    Sketch sketch;
    sketch.add_texture(4, 1, std::vector<u8>(16, 200));
    sketch.add(card({}, 1), R"("pbrMetallicRoughness": {"baseColorTexture": {"index": 0}})");
    const vt_model wide = load(own, sketch.write(dir.path("wide.glb")));
    ASSERT_EQ(vt_model_count(own, wide, VT_LIST_NOTES), 1u);
    EXPECT_CONTAINS(vt_model_name(own, wide, VT_LIST_NOTES, 0), "larger than this device allows");
    EXPECT_EQ(vt_model_name(own, wide, VT_LIST_NOTES, 1), nullptr);
    EXPECT_EQ(vt_model_count(own, load(own, ball(1)), VT_LIST_NOTES), 0u);
}

// ---- Handles

void expect_all_refused(vt_context* context, u64 model, u64 environment, u64 scene, u64 target, vt_scene good_scene,
                        vt_target good_target) {
    vt_model_info model_info = {sizeof model_info};
    vt_scene_info scene_info = {sizeof scene_info};
    vt_camera camera = {sizeof camera};
    vt_pixels pixels = {sizeof pixels};
    const vt_scene_desc content = {sizeof content, {model}};
    const vt_render_desc lit = {.struct_size = sizeof lit, .environment = {environment}};
    vt_scene made;
    EXPECT_REFUSED(vt_model_wait(context, {model}, nullptr));
    EXPECT_REFUSED(vt_model_describe(context, {model}, &model_info, nullptr));
    EXPECT_REFUSED(vt_model_animation_range(context, {model}, 0, nullptr, nullptr, nullptr));
    EXPECT_REFUSED(vt_scene_create(context, &content, &made, nullptr));
    EXPECT_EQ(vt_model_state(context, {model}), VT_STATE_FAILED);
    EXPECT_EQ(vt_model_count(context, {model}, VT_LIST_NODES), 0u);
    EXPECT_EQ(vt_model_name(context, {model}, VT_LIST_NODES, 0), nullptr);
    EXPECT_REFUSED(vt_environment_wait(context, {environment}, nullptr));
    EXPECT_REFUSED(vt_render(context, good_scene, good_target, &lit, nullptr));
    EXPECT_REFUSED(vt_scene_animate(context, {scene}, 0, 0, nullptr));
    EXPECT_REFUSED(vt_scene_describe(context, {scene}, &scene_info, nullptr));
    EXPECT_REFUSED(vt_scene_frame(context, {scene}, nullptr, &camera, nullptr));
    EXPECT_REFUSED(vt_scene_camera(context, {scene}, 0, &camera, nullptr));
    EXPECT_EQ(vt_environment_state(context, {environment}), VT_STATE_FAILED);
    EXPECT_REFUSED(vt_render(context, {scene ? scene : UINT64_MAX}, good_target, nullptr, nullptr));
    EXPECT_REFUSED(vt_render(context, good_scene, {target}, nullptr, nullptr));
    EXPECT_REFUSED(vt_target_resize(context, {target}, 8, 8, nullptr));
    EXPECT_REFUSED(vt_target_read(context, {target}, &pixels, nullptr));
    EXPECT_REFUSED(vt_target_present(context, {target}, nullptr));
    vt_target_converged(context, {target});
    vt_model_release(context, {model});
    vt_environment_release(context, {environment});
    vt_scene_release(context, {scene});
    vt_target_release(context, {target});
}

struct OneOfEach {
    vt_model model;
    vt_environment environment;
    vt_scene scene;
    vt_target target;

    OneOfEach(vt_context* context, const std::string& path)
        : model(load(context, path)), scene(scene_of(context, model)), target(target_of(context)) {
        EXPECT_EQ(vt_environment_load(context, "white", &environment, nullptr), VT_OK);
    }
};

TEST_F(Api, StaleForeignAndMistakenHandlesAreRefused) {
    const Context first({}), second({});
    const OneOfEach stale(first, ball(1)), foreign(second, ball(2));
    vt_model_release(first, stale.model);
    vt_environment_release(first, stale.environment);
    vt_scene_release(first, stale.scene);
    vt_target_release(first, stale.target);
    const OneOfEach live(first, ball(3)); // in the slots that were just freed

    for (const OneOfEach& bad : {stale, foreign})
        expect_all_refused(first, bad.model.id, bad.environment.id, bad.scene.id, bad.target.id, live.scene,
                           live.target);
    expect_all_refused(first, live.environment.id, live.model.id, live.target.id, live.scene.id, live.scene,
                       live.target);
    expect_all_refused(first, 0, UINT64_MAX, 0, 0, live.scene, live.target);
    expect_all_refused(nullptr, live.model.id, live.environment.id, live.scene.id, live.target.id, live.scene,
                       live.target);
    EXPECT_EQ(middle_red(picture_of(first, live.scene)), 3u);
    EXPECT_EQ(vt_model_wait(first, live.model, nullptr), VT_OK);
}

TEST_F(Api, WhatIsReleasedLivesWhileItIsUsed) {
    const vt_target target = target_of(context);
    for (u8 red = 10; red < 30; red++) {
        const vt_model model = load(context, ball(red));
        const vt_scene scene = scene_of(context, model);
        vt_model_release(context, model);
        vt_render_desc desc = BASE_COLOR;
        ASSERT_OK(vt_environment_load(context, "white", &desc.environment, &error));
        const vt_target spare = target_of(context);
        ASSERT_OK(vt_scene_animate(context, scene, 0, 2, &error));
        ASSERT_OK(vt_render(context, scene, target, &desc, &error));
        ASSERT_OK(vt_render(context, scene, spare, &desc, &error));
        vt_target_release(context, spare);
        vt_environment_release(context, desc.environment);
        vt_scene_release(context, scene);
        ASSERT_TRUE(red % 3 || middle_red(read(context, target)) == red);
    }
    vt_target_release(context, target);
}

TEST_F(Api, FramesInFlightKeepTheirOwnPoses) {
    const vt_scene scene = scene_of(context, load(context, ball(255)));
    std::vector<vt_target> targets;
    for (u32 i = 0; i < 7; i++) {
        const vt_camera camera = {sizeof camera, false, {1 + 0.5 * i, 2, 9}, {1 + 0.5 * i, 2, 3}};
        vt_render_desc desc = BASE_COLOR;
        desc.camera = &camera;
        targets.push_back(target_of(context));
        ASSERT_OK(vt_scene_animate(context, scene, 0, 1 + 0.25 * i, &error));
        ASSERT_OK(vt_render(context, scene, targets.back(), &desc, &error));
    }
    const std::vector<u8> first = read(context, targets[0]);
    EXPECT_EQ(middle_red(first), 255u);
    for (const vt_target target : targets) EXPECT_TRUE(read(context, target) == first);
}

// ---- Arguments

TEST_F(Api, NullPointersAreRefused) {
    const OneOfEach all(context, ball(1));
    const vt_model_desc no_path = {sizeof no_path}, file = {sizeof file, "a.glb"};
    const vt_scene_desc content = {sizeof content, all.model};
    vt_model model;
    vt_environment environment;
    vt_scene scene;
    u32 count;
    f64 time;
    ASSERT_OK(vt_render(context, all.scene, all.target, &BASE_COLOR, &error));
    EXPECT_REFUSED(vt_context_create(nullptr, nullptr, &error));
    EXPECT_EQ(error.code, VT_ERROR_ARGUMENT);
    EXPECT_STRNE(error.message, "");
    EXPECT_REFUSED(vt_context_wait(nullptr, &error));
    EXPECT_REFUSED(vt_context_device(context, nullptr, &error));
    EXPECT_REFUSED(vt_context_stats(context, nullptr, &error));
    EXPECT_REFUSED(vt_list_devices(nullptr, 1, &count, &error));
    EXPECT_REFUSED(vt_list_devices(nullptr, 0, nullptr, &error));
    EXPECT_REFUSED(vt_cache_clear(nullptr, &error));
    EXPECT_REFUSED(vt_model_load(context, nullptr, &model, &error));
    EXPECT_REFUSED(vt_model_load(context, &no_path, &model, &error));
    EXPECT_REFUSED(vt_model_load(context, &file, nullptr, &error));
    EXPECT_REFUSED(vt_model_describe(context, all.model, nullptr, &error));
    EXPECT_REFUSED(vt_time_parse(nullptr, &time, &error));
    EXPECT_REFUSED(vt_environment_load(context, nullptr, &environment, &error));
    EXPECT_REFUSED(vt_environment_load(context, "white", nullptr, &error));
    EXPECT_REFUSED(vt_scene_create(context, nullptr, &scene, &error));
    EXPECT_REFUSED(vt_scene_create(context, &content, nullptr, &error));
    EXPECT_REFUSED(vt_scene_describe(context, all.scene, nullptr, &error));
    EXPECT_REFUSED(vt_scene_frame(context, all.scene, nullptr, nullptr, &error));
    EXPECT_REFUSED(vt_target_create(context, nullptr, nullptr, &error));
    EXPECT_REFUSED(vt_target_read(context, all.target, nullptr, &error));
    EXPECT_EQ(vt_context_destroy(nullptr), VT_OK);
    EXPECT_EQ(vt_context_threads(nullptr), 0u);
}

TEST_F(Api, WrongValuesAreRefusedAndSpoilNothing) {
    const OneOfEach all(context, ball(77));
    auto render_with = [&](auto change) {
        vt_camera camera = {sizeof camera, false, {0, 0, 9}};
        vt_render_desc desc = BASE_COLOR;
        desc.camera = &camera;
        change(desc, camera);
        return vt_render(context, all.scene, all.target, &desc, &error);
    };
    vt_pixels pixels = {sizeof pixels};
    EXPECT_REFUSED(vt_target_read(context, all.target, &pixels, &error)) << "nothing is drawn yet";
    EXPECT_EQ(render_with([](auto&, auto&) {}), VT_OK);
    EXPECT_REFUSED(render_with([](auto& desc, auto&) { desc.show = "colour"; }));
    EXPECT_CONTAINS(error.message, "colour");
    EXPECT_REFUSED(render_with([](auto& desc, auto&) { desc.exposure = NAN; }));
    EXPECT_REFUSED(render_with([](auto& desc, auto&) { desc.environment_rotation = INFINITY; }));
    EXPECT_REFUSED(render_with([](auto& desc, auto&) { desc.sun_direction[1] = NAN; }));
    EXPECT_REFUSED(render_with([](auto& desc, auto&) { memset(&desc.tonemap, 0xff, sizeof desc.tonemap); }));
    EXPECT_REFUSED(render_with([](auto& desc, auto&) { memset(&desc.quality, 1, sizeof desc.quality); }));
    EXPECT_REFUSED(render_with([](auto&, auto& camera) { camera.fov = 180; }));
    EXPECT_REFUSED(render_with([](auto&, auto& camera) { camera.fov = NAN; }));
    EXPECT_REFUSED(render_with([](auto&, auto& camera) { camera.eye[0] = INFINITY; }));
    EXPECT_REFUSED(render_with([](auto&, auto& camera) { camera.near_clip = -1; }));
    EXPECT_REFUSED(render_with([](auto&, auto& camera) { camera.near_clip = camera.far_clip = 2; }));
    EXPECT_REFUSED(render_with([](auto&, auto& camera) { camera.struct_size = 0; }));

    vt_scene scene;
    vt_target target;
    vt_camera camera = {sizeof camera};
    const vt_scene_desc picks[] = {{sizeof *picks, all.model, VT_PICK(5)}, {sizeof *picks, all.model, 0, VT_PICK(0)}};
    for (const vt_scene_desc& desc : picks) EXPECT_REFUSED(vt_scene_create(context, &desc, &scene, &error));
    for (const i32 animation : {1, -3, INT32_MIN})
        EXPECT_REFUSED(vt_scene_animate(context, all.scene, animation, 0, &error));
    EXPECT_REFUSED(vt_scene_animate(context, all.scene, 0, NAN, &error));
    EXPECT_REFUSED(vt_scene_camera(context, all.scene, 0, &camera, &error));
    const vt_framing backwards = {.struct_size = sizeof backwards, .aspect = -1};
    EXPECT_REFUSED(vt_scene_frame(context, all.scene, &backwards, &camera, &error));
    const vt_target_desc sizes[] = {{sizeof *sizes, 8, 8, 3}, {sizeof *sizes, 100000, 8}, {sizeof *sizes, ~0u, ~0u}};
    for (const vt_target_desc& desc : sizes) EXPECT_NE(vt_target_create(context, &desc, &target, &error), VT_OK);
    EXPECT_REFUSED(vt_target_present(context, all.target, &error)) << "it has no window";
    EXPECT_NE(vt_target_resize(context, all.target, 0, 8, &error), VT_OK);
    EXPECT_NE(vt_target_resize(context, all.target, 8, 100000, &error), VT_OK);

    ASSERT_OK(vt_render(context, all.scene, all.target, &BASE_COLOR, &error));
    EXPECT_EQ(middle_red(read(context, all.target)), 77u);
}

TEST_F(Api, StructsMayBeOlderOrNewerThanTheLibrary) {
    const OneOfEach all(context, ball(1));
    const vt_target_desc older = {offsetof(vt_target_desc, samples), 5, 3, 999};
    const struct {
        vt_target_desc known;
        u64 unknown[4];
    } newer = {{sizeof newer, 5, 3}};
    for (const vt_target_desc* desc : {&older, &newer.known}) {
        vt_target target;
        ASSERT_OK(vt_target_create(context, desc, &target, &error));
        ASSERT_OK(vt_render(context, all.scene, target, &BASE_COLOR, &error));
        EXPECT_EQ(read(context, target).size(), 4u * 5 * 3);
    }

    vt_scene_info info = {offsetof(vt_scene_info, max), 9, 9, {9, 9, 9}, {9, 9, 9}};
    ASSERT_OK(vt_scene_describe(context, all.scene, &info, &error));
    EXPECT_EQ(info.struct_size, offsetof(vt_scene_info, max));
    EXPECT_NEAR(info.min[1], 1.5, 1e-6);
    EXPECT_EQ(info.max[0], 9) << "it lies beyond the size given";
    info.struct_size = 0;
    EXPECT_REFUSED(vt_scene_describe(context, all.scene, &info, &error));
}

TEST_F(Api, ResizingGivesWhatANewTargetWould) {
    const vt_scene scene = scene_of(context, load(context, ball(200)));
    const vt_target target = target_of(context, 7, 90);
    ASSERT_OK(vt_render(context, scene, target, nullptr, &error));
    ASSERT_OK(vt_target_resize(context, target, 32, 32, &error));
    vt_pixels pixels = {sizeof pixels};
    EXPECT_REFUSED(vt_target_read(context, target, &pixels, &error));
    ASSERT_OK(vt_render(context, scene, target, nullptr, &error));
    EXPECT_TRUE(read(context, target) == picture_of(context, scene, nullptr));

    vt_frame_stats stats = {sizeof stats};
    ASSERT_OK(vt_context_stats(context, &stats, &error));
    EXPECT_NE(stats.shading, VT_SHADING_AUTO);
    std::set<std::string> names;
    for (u32 i = 0; i < stats.pass_count; i++) EXPECT_TRUE(names.insert(stats.passes[i].name).second);
}

// ---- Loading

TEST_F(Api, FailedLoadsRepeatTheirCause) {
    const vt_model missing = load(context, dir.path("missing.glb"));
    const vt_model broken =
        load(context, dir.write("broken.gltf", R"({"asset": {"version": "2.0"}, "nodes": [{"mesh": 4}]})"));
    EXPECT_EQ(vt_model_wait(context, missing, &error), VT_ERROR_IO);
    EXPECT_CONTAINS(error.message, "missing.glb");
    const vt_scene_desc content = {sizeof content, broken};
    vt_scene scene;
    for (u32 i = 0; i < 2; i++) {
        error = {};
        EXPECT_EQ(vt_scene_create(context, &content, &scene, &error), VT_ERROR_FORMAT);
        EXPECT_CONTAINS(error.message, "broken.gltf: /nodes/0/mesh: ");
    }
    EXPECT_EQ(vt_model_state(context, broken), VT_STATE_FAILED);

    const OneOfEach all(context, ball(1));
    vt_render_desc desc = {sizeof desc};
    ASSERT_OK(vt_environment_load(context, dir.path("missing.hdr").c_str(), &desc.environment, &error));
    EXPECT_EQ(vt_render(context, all.scene, all.target, &desc, &error), VT_ERROR_IO);
    EXPECT_CONTAINS(error.message, "missing.hdr");
}

TEST_F(Api, ManyLoadsRunTogetherAndSomeAreCancelled) {
    const std::string heavy = ball(0, 150);
    std::vector<std::string> paths;
    for (u8 i = 0; i < 60; i++) paths.push_back(ball(i));
    for (const u32 threads : {1, 8}) {
        const Context own({.threads = threads});
        EXPECT_EQ(vt_context_threads(own), threads);
        std::vector<vt_model> models;
        for (u32 i = 0; i < paths.size(); i++) {
            const vt_model doomed = load(own, i % 10 ? paths[i] : heavy);
            models.push_back(load(own, paths[i]));
            vt_model_release(own, doomed);
        }
        // A program that only polls must see its model arrive.
        while (vt_model_state(own, models.back()) == VT_STATE_LOADING) std::this_thread::yield();
        for (u32 i = u32(models.size()); i-- > 0;) ASSERT_EQ(middle_red(picture_of(own, scene_of(own, models[i]))), i);
        for (u32 i = 0; i < 5; i++) load(own, heavy); // still loading when the context goes
    }
}

TEST_F(Api, ContextMayGoAtOnce) {
    const std::string path = ball(1);
    for (u32 i = 0; i < 3; i++) load(Context({}), path);
}

TEST_F(Api, WithoutADeviceModelsAreDescribedButNotDrawn) {
    const Context own({.no_device = true});
    const vt_model model = load(own, ball(1));
    EXPECT_EQ(vt_model_count(own, model, VT_LIST_MATERIALS), 1u);
    EXPECT_STREQ(vt_model_name(own, model, VT_LIST_MATERIALS, 0), "paint");
    EXPECT_STREQ(vt_model_name(own, model, VT_LIST_NODES, 0), "");
    EXPECT_EQ(vt_model_name(own, model, VT_LIST_MATERIALS, 1), nullptr);
    f64 start, end;
    ASSERT_OK(vt_model_animation_range(own, model, VT_ANIMATION_ALL, &start, &end, &error));
    EXPECT_EQ(start, 1);
    EXPECT_EQ(end, 3);

    const vt_scene scene = scene_of(own, model);
    vt_scene_info info = {sizeof info};
    ASSERT_OK(vt_scene_animate(own, scene, 0, INFINITY, &error));
    ASSERT_OK(vt_scene_describe(own, scene, &info, &error));
    EXPECT_EQ(info.triangles, 2u * 16 * 7);
    EXPECT_NEAR(info.max[0], 1 + 0.5 + 4, 1e-5);

    vt_target target;
    vt_device_info device = {sizeof device};
    EXPECT_REFUSED(vt_target_create(own, nullptr, &target, &error));
    EXPECT_REFUSED(vt_context_device(own, &device, &error));
}

TEST_F(Api, DevicesAreListedAndAnUnknownOneIsNamed) {
    vt_device_info devices[16] = {{sizeof(vt_device_info)}}, used = {sizeof used};
    u32 count = 0;
    ASSERT_OK(vt_list_devices(devices, 16, &count, &error));
    ASSERT_OK(vt_context_device(context, &used, &error));
    ASSERT_LT(used.index, count);
    EXPECT_TRUE(devices[used.index].is_default);
    EXPECT_STREQ(devices[used.index].name, used.name);

    const Context own({.device = "abacus"});
    load(own, ball(1));
    vt_target target;
    EXPECT_NE(vt_target_create(own, nullptr, &target, &error), VT_OK);
    EXPECT_CONTAINS(error.message, "abacus");
}

TEST_F(Api, PictureIsTheSameFromTheCacheAndOnAnyNumberOfThreads) {
    const std::string path = ball(180, 40), folder = dir.path("cache");
    const std::vector<u8> expected = picture_of(context, scene_of(context, load(context, path)), nullptr);
    for (const u32 threads : {1, 16}) {
        const Context own({.threads = threads, .cache_dir = folder.c_str()});
        const vt_model model = load(own, path);
        vt_model_info info = {sizeof info};
        ASSERT_OK(vt_model_describe(own, model, &info, &error));
        EXPECT_EQ(info.from_cache, threads == 16);
        EXPECT_TRUE(picture_of(own, scene_of(own, model), nullptr) == expected) << threads;
    }
    const Context own({.cache_dir = folder.c_str(), .no_device = true});
    vt_cache_info cache = {sizeof cache};
    ASSERT_OK(vt_cache_describe(own, &cache, &error));
    EXPECT_GE(cache.entries, 1u);
    ASSERT_OK(vt_cache_clear(own, &error));
    ASSERT_OK(vt_cache_describe(own, &cache, &error));
    EXPECT_EQ(cache.entries, 0u);
}

TEST_F(Api, OnlyTheSwitchOfTriangleOrderCooksAModelAgain) {
    const std::string path = ball(180), folder = dir.path("cache");
    auto is_cached = [&](u32 disabled) {
        const Context own({.cache_dir = folder.c_str(), .no_device = true});
        const vt_model_desc desc = {.struct_size = sizeof desc, .path = path.c_str(), .disabled = disabled};
        vt_model model;
        vt_model_info info = {sizeof info};
        check(vt_model_load(own, &desc, &model, &error), error);
        check(vt_model_describe(own, model, &info, &error), error);
        return info.from_cache;
    };
    EXPECT_FALSE(is_cached(0));
    EXPECT_TRUE(is_cached(~u32(VT_OPTIMIZE_TRIANGLE_ORDER)));
    EXPECT_FALSE(is_cached(VT_OPTIMIZE_TRIANGLE_ORDER));
}

TEST_F(Api, TwoContextsWorkOnTwoThreads) {
    const std::string paths[] = {ball(100), ball(101)};
    std::vector<std::jthread> threads;
    for (u32 i = 0; i < 2; i++) {
        threads.emplace_back([&, i] {
            const Context own({});
            for (u32 round = 0; round < 5; round++)
                EXPECT_EQ(middle_red(picture_of(own, scene_of(own, load(own, paths[i])))), 100 + i);
        });
    }
}

} // namespace
} // namespace vt
