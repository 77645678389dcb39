// A scene of the shared context with the calls of world.h at hand. Each throws unless it succeeds.
#pragma once

#include "support/drawing.h"

#include <cmath>
#include <vitrine/inspect.h>
#include <vitrine/world.h>

namespace vt {

template <typename Function, typename... Arguments>
void call(Function function, Arguments... arguments) {
    vt_error error;
    check(function(shared_context(), arguments..., &error), error);
}

// The struct that a function fills.
template <typename Result, typename Function, typename... Arguments>
Result ask(Function function, Arguments... arguments) {
    Result result = {sizeof result};
    call(function, arguments..., &result);
    return result;
}

template <typename Function, typename... Arguments>
testing::AssertionResult refuses(const char* words, Function function, Arguments... arguments) {
    vt_error error = {};
    if (function(shared_context(), arguments..., &error) == VT_ERROR_ARGUMENT && strstr(error.message, words))
        return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the message is \"" << error.message << "\"";
}

inline DVec3 vector_at(const f64* v) { return {v[0], v[1], v[2]}; }

inline testing::AssertionResult near(const f64* got, DVec3 wanted, f64 tolerance = 1e-5) {
    if (length(vector_at(got) - wanted) <= tolerance) return testing::AssertionSuccess();
    return testing::AssertionFailure() << json(vector_at(got)) << " is not " << json(wanted);
}

inline vt_transform at(DVec3 place, f64 degrees_about_z = 0, DVec3 scale = {1, 1, 1}) {
    const f64 half = degrees_about_z * M_PI / 360;
    return {{place.x, place.y, place.z}, {0, 0, sin(half), cos(half)}, {scale.x, scale.y, scale.z}};
}

// As members of a node.
inline std::string json(const vt_transform& t) {
    return text(R"("translation": %s, "rotation": [%.17g, %.17g, %.17g, %.17g], "scale": %s)",
                json(vector_at(t.translation)).c_str(), t.rotation[0], t.rotation[1], t.rotation[2], t.rotation[3],
                json(vector_at(t.scale)).c_str());
}

struct Stage : Exhibit {
    vt_instance first = vt_scene_instance(shared_context(), scene, 0);

    using Exhibit::Exhibit;

    vt_instance place(vt_model placed, const vt_transform& transform, u32 variant = 0) {
        const vt_instance_desc desc = {sizeof desc, placed, 0, variant, transform};
        vt_instance instance;
        call(vt_instance_create, scene, &desc, &instance);
        return instance;
    }
    void play(vt_play_desc desc, vt_instance instance = {}) {
        desc.struct_size = sizeof desc;
        call(vt_instance_play, instance.id ? instance : first, &desc);
    }
    void advance(f64 seconds) { call(vt_scene_advance, scene, seconds); }
    void move(u32 index, u32 parts, const vt_transform& local) {
        call(vt_node_set_transform, first, index, parts, &local);
    }
    vt_node_info node(u32 index) { return ask<vt_node_info>(vt_node_describe, first, index); }
    vt_clip_info clip(u32 index) { return ask<vt_clip_info>(vt_clip_describe, first, index); }
    vt_bounds bounds(u32 index) { return ask<vt_bounds>(vt_node_bounds, first, index); }
    vt_hit cast(const vt_ray& ray) { return ask<vt_hit>(vt_scene_raycast, scene, &ray); }
    // Down -Z from z = 10.
    vt_hit cast(f64 x, f64 y, f64 radius = 0) {
        return cast({.struct_size = sizeof(vt_ray), .origin = {x, y, 10}, .direction = {0, 0, -3}, .radius = radius});
    }
};

// Adds a shape whose upper half follows a second joint, under one node with the given members, which it returns. The
// two joints and the mesh's node come just before that, and the animation that it adds turns the second joint.
inline u32 add_bender(Sketch* sketch, Shape shape, const std::string& root = R"("name": "root")") {
    std::vector<u8> joints;
    std::vector<f32> weights;
    for (usize i = 1; i < shape.positions.size(); i += 3) {
        joints.insert(joints.end(), {u8(shape.positions[i] > 0), 0, 0, 0});
        weights.insert(weights.end(), {1, 0, 0, 0});
    }
    shape.attributes = text(R"("JOINTS_0": %u, "WEIGHTS_0": %u)", sketch->builder.add_accessor("VEC4", joints),
                            sketch->builder.add_accessor("VEC4", weights));
    const u32 upper = sketch->add_node(R"("name": "upper")");
    const u32 lower = sketch->add_node(text(R"("name": "lower", "children": [%u])", upper));
    const u32 body = sketch->add(shape, matte({0.9, 0.3, 0.2}), text(R"("skin": %zu)", sketch->skins.size()));
    sketch->skins.push_back(text(R"({"name": "bones", "joints": [%u, %u]})", lower, upper));
    sketch->add_animation(text(R"("node": %u, "path": "rotation")", upper), {0, 1}, "VEC4",
                          {0, 0, 0, 1, 0, 0, f32(M_SQRT1_2), f32(M_SQRT1_2)});
    return sketch->add_node(text(R"("children": [%u, %u], )", lower, body) + root);
}

// A card that reaches 0.25, with morph targets that move it by 1 along X and along Y.
inline u32 add_slider(Sketch* sketch, const std::string& node = "") {
    Shape shape = card({}, 0.25);
    shape.more = text(R"("targets": [{"POSITION": %u}, )",
                      sketch->builder.add_accessor<f32>("VEC3", {1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0}));
    shape.more +=
        text(R"({"POSITION": %u}])", sketch->builder.add_accessor<f32>("VEC3", {0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0}));
    return sketch->add(shape, matte({0.2, 0.4, 0.9}), node);
}

} // namespace vt
