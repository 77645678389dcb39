// Each allocation fails in turn, on the CPU and on the GPU. The call that meets it says so, and when it is made again
// the picture comes out as if nothing had happened. Nothing leaks.
#include "faults/faults.h"
#include "support/drawing.h"

#include <vitrine/canvas.h>
#include <vitrine/inspect.h>
#include <vitrine/material.h>
#include <vitrine/mesh.h>
#include <vitrine/world.h>

#include <thread>

namespace vt {
namespace {

constexpr u32 SIDE = 16;

// One run through a script. It allocates nothing of its own.
struct Attempt {
    vt_context* context;
    u64 pictures = 0; // a hash of them all
    u32 refusals = 0;
    vt_error fault = {}; // the first that was not as it should be

    // `call(error)` is made again if memory ran out.
    template <typename Call>
    void insist(Call call) {
        for (u32 round = 0; fault.code == VT_OK; round++) {
            vt_error error = {};
            const vt_result result = call(&error);
            if (result == VT_OK) return;
            if (result != VT_ERROR_MEMORY || !error.message[0] || round == 1) fault = error;
            if (result != error.code) fault = {result, "the error was not filled in"};
            refusals++;
        }
    }

    template <typename Function, typename... Arguments>
    void operator()(Function* function, Arguments... arguments) {
        insist([&](vt_error* error) { return function(context, arguments..., error); });
    }

    // `start(model, error)` begins a load.
    template <typename Start>
    vt_model load(Start start) {
        vt_model model = {};
        insist([&](vt_error* error) {
            vt_model_release(context, std::exchange(model, {}));
            const vt_result result = start(&model, error);
            return result == VT_OK ? vt_model_wait(context, model, error) : result;
        });
        return model;
    }

    vt_model load(const vt_model_desc& desc) {
        return load([&](vt_model* model, vt_error* error) { return vt_model_load(context, &desc, model, error); });
    }

    vt_target target() {
        const vt_target_desc size = {sizeof size, SIDE, SIDE};
        vt_target made = {};
        (*this)(vt_target_create, &size, &made);
        return made;
    }

    void keep(vt_target target) {
        vt_capture capture = {};
        vt_pixels pixels = {sizeof pixels};
        (*this)(vt_capture_start, target, &capture);
        (*this)(vt_capture_wait, capture, &pixels);
        if (pixels.rgba) pictures = hash_bytes(pixels.rgba, 4 * SIDE * SIDE, pictures);
        if (pixels.depth) pictures = hash_bytes(pixels.depth, 4 * SIDE * SIDE, pictures);
        vt_capture_release(context, capture);
    }
};

// `prepare(attempt)` runs once and `script(attempt)` again and again, on a thread whose scratch memory ends with it.
template <typename Prepare, typename Script>
void sweep(u32 least_refusals, Prepare prepare, Script script) {
    Attempt last = {};
    u64 expected = 0;
    i64 spared = 0;
    u32 refusals = 0;
    vt_result closed = VT_OK;
    start_counting_blocks();
    std::thread([&] {
        const vt_context_desc desc = {.struct_size = sizeof desc, .threads = 1, .no_cache = true, .validate = true};
        if (vt_context_create(&desc, &last.context, &last.fault) != VT_OK) return;
        last(vt_context_wait);
        prepare(last);
        script(last);
        expected = last.pictures;
        let_device_fail(last.context);
        for (bool has_failed = true; has_failed && last.fault.code == VT_OK && last.pictures == expected; spared++) {
            last = {last.context};
            fail_allocation_after(spared);
            script(last);
            has_failed = stop_failing();
            refusals += last.refusals;
        }
        closed = vt_context_destroy(last.context);
    }).join();
    EXPECT_EQ(stop_counting_blocks(), 0u);
    EXPECT_EQ(last.fault.code, VT_OK) << "allocation " << spared - 1 << ": " << last.fault.message;
    EXPECT_EQ(last.pictures, expected) << "allocation " << spared - 1;
    EXPECT_EQ(closed, VT_OK);
    EXPECT_GE(refusals, least_refusals) << "of " << spared;
}

struct Exhausted : testing::Test {
    const TempDir dir;
    std::string path;
    vt_model_desc file = {sizeof file};
    vt_model model = {};
    vt_render_desc flat = {.struct_size = sizeof flat, .show = "base-color"};

    Exhausted() {
        Sketch sketch;
        const u32 texture = sketch.add_texture(2, 1, {255, 0, 0, 255, 128, 128, 255, 255});
        sketch.add(
            card({}, 1),
            text(R"("pbrMetallicRoughness": {"baseColorTexture": {"index": %u}}, "normalTexture": {"index": %u})",
                 texture, texture));
        sketch.add(sphere({0, 0, 1}, 0.4, 4), unlit({0, 1, 0}, 0.5, R"("alphaMode": "BLEND")"), R"("name": "ball")");
        sketch.add_animation(R"("node": 1, "path": "translation")", {0, 1}, "VEC3", {0, 0, 0, 1, 0, 0});
        path = sketch.write(dir.path("a.glb"));
        file.path = path.c_str();
    }

    void draw_once(Attempt& attempt, vt_model drawn, const vt_render_desc& look) {
        const vt_scene_desc content = {sizeof content, drawn};
        vt_scene scene = {};
        const vt_target target = attempt.target();
        attempt(vt_scene_create, &content, &scene);
        attempt(vt_render, scene, target, &look);
        attempt.keep(target);
        vt_target_release(attempt.context, target);
        vt_scene_release(attempt.context, scene);
    }
};

TEST_F(Exhausted, Loading) {
    const f32 corners[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
    const vt_mesh_desc mesh = {sizeof mesh, VT_TOPOLOGY_TRIANGLES, 3, corners};
    for (const bool is_made : {false, true}) {
        sweep(
            50, [](Attempt&) {},
            [&](Attempt& attempt) {
                const vt_model loaded =
                    !is_made ? attempt.load(file) : attempt.load([&](vt_model* made, vt_error* error) {
                        return vt_model_create(attempt.context, &mesh, 1, made, error);
                    });
                draw_once(attempt, loaded, flat);
                vt_model_release(attempt.context, loaded);
            });
    }
}

TEST_F(Exhausted, Drawing) {
    vt_render_desc look = {.struct_size = sizeof look,
                           .ground = true,
                           .raster = VT_RASTER_COMPUTE,
                           .planes = VT_PLANE_COLOR | VT_PLANE_DEPTH,
                           .outline = VT_PICK(1)};
    sweep(
        40, [&](Attempt& attempt) { model = attempt.load(file); },
        [&](Attempt& attempt) { draw_once(attempt, model, look); });
    look = {.struct_size = sizeof look, .no_shadows = true, .quality = VT_QUALITY_HIGH, .region = {2, 2, 8, 8}};
    sweep(
        40, [&](Attempt& attempt) { model = attempt.load(file); },
        [&](Attempt& attempt) { draw_once(attempt, model, look); });
}

TEST_F(Exhausted, ChangingAWorld) {
    sweep(
        30, [&](Attempt& attempt) { model = attempt.load(file); },
        [&](Attempt& attempt) {
            vt_scene scene = {};
            vt_instance first = {}, second = {};
            vt_light light = {};
            vt_instance_desc place = {sizeof place, model};
            const vt_play_desc play = {.struct_size = sizeof play, .loop = true};
            const vt_light_desc lamp = {.struct_size = sizeof lamp, .intensity = 1};
            const vt_transform up = {{0, 1, 0}};
            const vt_ray ray = {.struct_size = sizeof ray, .origin = {0.1, 0.2, 5}, .direction = {0, 0, -1}};
            vt_hit hit = {sizeof hit};
            const vt_target target = attempt.target();
            attempt(vt_scene_create_empty, &scene);
            attempt(vt_instance_create, scene, &place, &first);
            place.transform.translation[0] = 2;
            attempt(vt_instance_create, scene, &place, &second);
            attempt(vt_instance_play, first, &play);
            attempt(vt_node_set_transform, second, 1u, u32(VT_NODE_TRANSLATION), &up);
            attempt(vt_light_create, scene, &lamp, &light);
            attempt(vt_scene_advance, scene, 0.5);
            attempt(vt_scene_raycast, scene, &ray, &hit);
            attempt.pictures = bit_cast<u64>(hit.distance);
            for (const vt_instance going : {first, second}) {
                attempt(vt_render, scene, target, &flat);
                attempt.keep(target);
                vt_instance_release(attempt.context, going);
            }
            vt_target_release(attempt.context, target);
            vt_scene_release(attempt.context, scene);
        });
}

TEST_F(Exhausted, Painting) {
    sweep(
        20, [](Attempt&) {},
        [](Attempt& attempt) {
            vt_context* context = attempt.context;
            const u8 texels[16] = {255, 0, 0, 255, 0, 255, 0, 128};
            const vt_texture_desc image = {sizeof image, 2, 2, texels};
            const vt_canvas_desc builtin = {sizeof builtin, "builtin"};
            const vt_point corners[] = {{1, 1}, {9, 3}, {4, 12}};
            vt_texture texture = {};
            vt_canvas canvas = {};
            const vt_target target = attempt.target();
            attempt(vt_texture_create, &image, &texture);
            attempt(vt_canvas_create, &builtin, &canvas);
            attempt.insist([&](vt_error* error) {
                vt_canvas_reset(context, canvas, 1);
                vt_canvas_image(context, canvas, {0, 0, 12, 12}, texture, nullptr);
                vt_canvas_polygon(context, canvas, corners, 3, 0x0000ffff);
                vt_canvas_text(context, canvas, 0, 0, "Hi", nullptr);
                return vt_canvas_draw(context, canvas, target, nullptr, error);
            });
            attempt.keep(target);
            vt_canvas_release(context, canvas);
            vt_texture_release(context, texture);
            vt_target_release(context, target);
        });
}

TEST_F(Exhausted, UsingOwnMaterialsAndShaders) {
    vt_shader surface = {}, effect = {};
    auto prepare = [&](Attempt& attempt) {
        model = attempt.load(file);
        vt_shader_desc desc = {sizeof desc, VT_SHADER_MATERIAL, R"(#version 450
            layout(binding = 0) uniform Parameters { vec4 color; };
            layout(binding = 1) readonly buffer Storage { vec4 scale; };
            layout(location = 0) out vec4 base_color;
            void main() { base_color = color * scale; })"};
        attempt(vt_shader_create, &desc, &surface);
        desc = {sizeof desc, VT_SHADER_EFFECT, R"(#version 450
            layout(binding = 6) uniform sampler2D picture;
            layout(location = 0) in vec2 uv;
            layout(location = 0) out vec4 color;
            void main() { color = texture(picture, uv).bgra; })"};
        attempt(vt_shader_create, &desc, &effect);
    };
    sweep(30, prepare, [&](Attempt& attempt) {
        const f32 shared[] = {1, 0.5f, 1, 1}, own[] = {0.25f, 1, 0, 1};
        const vt_scene_desc content = {sizeof content, model};
        const vt_render_desc look = {.struct_size = sizeof look, .no_shadows = true};
        const vt_effect_desc after = {sizeof after, effect};
        vt_material_desc desc = VT_MATERIAL_DEFAULTS;
        desc.unlit = true;
        desc.shader = surface;
        desc.parameters = shared;
        desc.parameter_size = sizeof shared;
        vt_scene scene = {};
        vt_material material = {};
        const vt_target target = attempt.target();
        attempt(vt_scene_create, &content, &scene);
        attempt(vt_material_create, &desc, &material);
        const vt_instance instance = vt_scene_instance(attempt.context, scene, 0);
        attempt(vt_instance_set_material, instance, 0u, material);
        attempt(vt_instance_set_parameters, instance, material, own, sizeof own);
        attempt(vt_context_set_storage, shared, sizeof shared);
        attempt(vt_render, scene, target, &look);
        attempt(vt_effect_draw, target, &after);
        attempt.keep(target);
        vt_material_release(attempt.context, material);
        vt_target_release(attempt.context, target);
        vt_scene_release(attempt.context, scene);
    });
}

TEST_F(Exhausted, Starting) {
    u32 refusals = 0;
    for (bool has_failed = true; has_failed; refusals++) {
        vt_error error = {};
        vt_result result = VT_OK, closed = VT_OK;
        start_counting_blocks();
        std::thread([&] {
            const vt_context_desc desc = {.struct_size = sizeof desc, .threads = 1, .no_cache = true};
            vt_context* context = nullptr;
            fail_allocation_after(refusals);
            result = vt_context_create(&desc, &context, &error);
            if (result == VT_OK) result = vt_context_wait(context, &error);
            has_failed = stop_failing();
            closed = vt_context_destroy(context);
        }).join();
        ASSERT_EQ(stop_counting_blocks(), 0u) << refusals;
        ASSERT_TRUE(result == VT_OK || (result == VT_ERROR_MEMORY && error.message[0]))
            << refusals << ": " << error.message;
        ASSERT_EQ(closed, VT_OK);
    }
    EXPECT_GT(refusals, 8u);
}

} // namespace
} // namespace vt
