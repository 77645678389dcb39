// Builds a cooked model by hand, and poses it.
#pragma once

#include "scene/bounds.h"
#include "scene/world.h"

#include <gtest/gtest.h>

#include <random>
#include <vector>

namespace vt {

template <typename T>
Slice<const T> view_of(const std::vector<T>& items) {
    return {items.data(), items.size()};
}

struct TestPool {
    Pool* pool;
    explicit TestPool(u32 threads) : pool(pool_create(threads)) {}
    TestPool(const TestPool&) = delete;
    ~TestPool() { pool_destroy(pool); }
    operator Pool*() const { return pool; }
};

struct Dice {
    std::mt19937 engine{7};

    f32 between(f32 low, f32 high) { return low + (high - low) * (f32(engine() >> 8) * 0x1p-24f); }
    Vec3 point(f32 reach) { return {between(-reach, reach), between(-reach, reach), between(-reach, reach)}; }
    Quat rotation() { return quat_from_axis_angle(normalize(point(1)), between(0, 2 * PI)); }
    std::vector<Vec3> points(usize count, f32 reach) {
        std::vector<Vec3> result(count);
        for (Vec3& p : result) p = point(reach);
        return result;
    }
};

inline void expect_near(Vec3 actual, Vec3 expected, f32 tolerance = 1e-5f) {
    EXPECT_LE(max_component(vec_abs(actual - expected)), tolerance)
        << "got " << actual.x << " " << actual.y << " " << actual.z << ", not " << expected.x << " " << expected.y
        << " " << expected.z;
    EXPECT_TRUE(is_finite(actual));
}

struct SceneBuilder {
    std::vector<Node> nodes;
    std::vector<DAffine> matrices;
    std::vector<Transform> copies;
    std::vector<Mesh> meshes;
    std::vector<Primitive> primitives;
    std::vector<MorphTarget> targets;
    std::vector<Material> materials{Material{}};
    std::vector<Skin> skins;
    std::vector<Joint> joints;
    std::vector<Animation> animations;
    std::vector<Channel> channels;
    std::vector<UvTransform> uv_transforms;
    std::vector<Camera> cameras;
    std::vector<Light> lights;
    std::vector<u32> roots; // every node without a parent, unless given
    std::vector<f32> floats;
    std::vector<u32> geometry;
    SceneRoots scene = {};
    Model model = {};
    Arena arena = {};

    ~SceneBuilder() { arena_release(&arena); }

    template <typename T>
    u32 stream(const std::vector<T>& items) {
        const usize first = geometry.size();
        geometry.resize(first + items.size() * sizeof(T) / 4);
        if (!items.empty()) memcpy(geometry.data() + first, items.data(), items.size() * sizeof(T));
        return u32(first);
    }

    Range numbers(const std::vector<f32>& values) {
        floats.insert(floats.end(), values.begin(), values.end());
        return {u32(floats.size() - values.size()), u32(values.size())};
    }

    static Aabb box_of(const std::vector<Vec3>& points) {
        Aabb box = AABB_EMPTY;
        for (Vec3 point : points) box = aabb_grow(box, point);
        return box;
    }

    // Adds to the newest mesh. Without indices, the vertices are taken in order.
    void primitive(const std::vector<Vec3>& positions, std::vector<u32> indices = {}) {
        if (indices.empty())
            for (u32 i = 0; i < positions.size(); i++) indices.push_back(i);
        const Topology topology = indices.size() % 3 == 0 ? Topology::Triangles : Topology::Points;
        primitives.push_back({topology,
                              0,
                              u32(positions.size()),
                              u32(indices.size()),
                              stream(indices),
                              stream(positions),
                              NONE,
                              NONE,
                              NONE,
                              NONE,
                              0,
                              NONE,
                              0,
                              0,
                              {u32(targets.size()), 0},
                              {},
                              NONE,
                              box_of(positions)});
        meshes.back().primitives.count++;
    }

    u32 mesh(const std::vector<Vec3>& positions, const std::vector<u32>& indices = {}) {
        meshes.push_back({.primitives = {u32(primitives.size()), 0}});
        primitive(positions, indices);
        return u32(meshes.size() - 1);
    }

    u32 box_mesh(Aabb box) {
        std::vector<Vec3> corners;
        for (u32 i = 0; i < 8; i++) corners.push_back(aabb_corner(box, i));
        return mesh(corners, {0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4,
                              2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5});
    }

    // These two add to the newest primitive.
    void morph_target(const std::vector<Vec3>& displacements) {
        targets.push_back({stream(displacements), NONE, NONE, NONE, NONE, box_of(displacements)});
        meshes.back().target_count = ++primitives.back().targets.count;
    }

    // Two joints a vertex; `share` is the first one's.
    struct Pull {
        u32 first, second;
        f32 share;
    };
    void influences(const std::vector<Pull>& pulls) {
        Primitive& last = primitives.back();
        std::vector<u32> words;
        for (const Pull& pull : pulls) {
            const u32 weight = u32(lroundf(pull.share * 65535));
            words.insert(words.end(), {weight << 16 | pull.first, (65535 - weight) << 16 | pull.second});
            last.joint_limit = max(last.joint_limit, max(pull.first, pull.second) + 1);
        }
        last.influences = stream(words);
        last.influence_count = 2;
    }

    u32 node(u32 parent = NONE, u32 mesh = NONE, DVec3 translation = {}, Quat rotation = QUAT_IDENTITY,
             Vec3 scale = {1, 1, 1}) {
        nodes.push_back({{}, parent, mesh, NONE, NONE, NONE, NONE, {}, {}, 1, translation, rotation, scale});
        return u32(nodes.size() - 1);
    }

    u32 skin(const std::vector<Joint>& list) {
        skins.push_back({{u32(joints.size()), u32(list.size())}});
        joints.insert(joints.end(), list.begin(), list.end());
        return u32(skins.size() - 1);
    }

    u32 animation() {
        animations.push_back({{}, {u32(channels.size()), 0}, FLT_MAX, -FLT_MAX});
        return u32(animations.size() - 1);
    }

    // Adds to the newest animation.
    void channel(Property property, u32 target, const std::vector<f32>& times, const std::vector<f32>& values,
                 Interpolation interpolation = Interpolation::Linear, u32 offset = 0) {
        const u32 width = u32(values.size() / times.size() / (interpolation == Interpolation::Cubic ? 3 : 1));
        channels.push_back({property, target, offset, width, interpolation, u32(times.size()), numbers(times).first,
                            numbers(values).first});
        Animation& last = animations.back();
        last = {{},
                {last.channels.first, last.channels.count + 1},
                min(last.start, times.front()),
                max(last.end, times.back())};
    }

    const Model& finish() {
        if (roots.empty())
            for (u32 i = 0; i < nodes.size(); i++)
                if (nodes[i].parent == NONE) roots.push_back(i);
        scene.nodes = {0, u32(roots.size())};
        model = {.nodes = view_of(nodes),
                 .node_matrices = view_of(matrices),
                 .copies = view_of(copies),
                 .scenes = {&scene, 1},
                 .meshes = view_of(meshes),
                 .primitives = view_of(primitives),
                 .morph_targets = view_of(targets),
                 .materials = view_of(materials),
                 .skins = view_of(skins),
                 .joints = view_of(joints),
                 .animations = view_of(animations),
                 .channels = view_of(channels),
                 .uv_transforms = view_of(uv_transforms),
                 .cameras = view_of(cameras),
                 .lights = view_of(lights),
                 .numbers = view_of(roots),
                 .floats = view_of(floats),
                 .geometry = view_of(geometry)};
        return model;
    }

    Pose* pose(Pool* pool = nullptr) { return pose_create(&arena, finish(), 0, pool, nullptr); }
};

inline std::vector<Vec3> posed_positions(const Pose& pose, u32 placement, u32 primitive) {
    std::vector<Vec3> positions(pose.model->primitives[primitive].vertex_count);
    pose_positions(pose, placement, primitive, positions.data());
    return positions;
}

// Every vertex as drawn, in render space.
inline std::vector<Vec3> drawn_vertices(const Pose& pose) {
    std::vector<Vec3> drawn;
    for (u32 placement = 0; placement < pose.placements.count; placement++) {
        if (transform_is_hidden(pose.transforms[placement])) continue;
        const Range range = pose.model->meshes[pose.placements[placement].mesh].primitives;
        for (u32 index = range.first; index < range.first + range.count; index++) {
            const Primitive& primitive = pose.model->primitives[index];
            const std::vector<Vec3> positions = posed_positions(pose, placement, index);
            for (u32 i = 0; i < primitive.index_count; i++)
                drawn.push_back(positions[pose.model->geometry[primitive.indices + i]]);
        }
    }
    return drawn;
}

// A world that holds one pose where its file puts it.
struct Alone : World {
    Actor actor;

    explicit Alone(const Pose& pose) : World{} {
        EXPECT_TRUE(world_add(this, &actor, const_cast<Pose*>(&pose), DAFFINE_IDENTITY) && world_update(this));
    }
    Alone(const Alone&) = delete;
    ~Alone() { world_free(this); }
};

} // namespace vt
