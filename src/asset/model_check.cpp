#include "asset/model_check.h"

#include "asset/cluster_bounds.h"
#include "asset/mips.h"
#include "base/arena.h"
#include "base/map.h"
#include "base/simd.h"
#include "formats/image.h"

namespace vt {
namespace {

constexpr usize WORDS_PER_PIECE = 256 * 1024;

template <typename T, typename Test>
bool all(Slice<const T> items, Test test) {
    for (const T& item : items)
        if (!test(item)) return false;
    return true;
}

template <typename T>
bool fits(Range range, Slice<const T> table) {
    return range_fits(range.first, range.count, table.count);
}

template <typename T>
bool none_or_in(u32 index, Slice<const T> table) {
    return index == NONE || index < table.count;
}

bool text_check(const Model& m, Text text) {
    return u64(text.offset) + text.length < m.text.count && m.text[usize(text.offset) + text.length] == 0;
}

// All but the nodes' names: the nodes can be so many that they are gone through only once.
bool texts_check(const Model& m) {
    auto sound = [&](Text text) { return text_check(m, text); };
    auto named = [&](const auto& item) { return sound(item.name); };
    return sound(m.facts.generator) && sound(m.facts.copyright) && sound(m.facts.xmp) && all(m.variants, sound) &&
           all(m.extensions, sound) && all(m.warnings, sound) && all(m.notes, sound) && all(m.scenes, named) &&
           all(m.meshes, named) && all(m.bindings, named) && all(m.animations, named) && all(m.cameras, named) &&
           all(m.lights, named) && all(m.skins, named) && all(m.image_names, sound) && all(m.target_names, sound);
}

bool clusters_check(const Model& m, const Primitive& p) {
    if (p.topology != Topology::Triangles || p.index_count == 0) return p.clusters == NONE;
    return p.clusters % 4 == 0 && fits({p.clusters, cluster_table_words(p.index_count)}, m.geometry);
}

bool primitive_check(const Model& m, const Primitive& p) {
    auto stream = [&](u32 offset, u64 width) {
        u64 words = 0;
        return offset == NONE ||
               (checked_mul(width, p.vertex_count, &words) && range_fits(offset, words, m.geometry.count));
    };
    auto target = [&](const MorphTarget& t) {
        return stream(t.positions, 3) && stream(t.normals, 3) && stream(t.tangents, 3) && stream(t.colors, 4) &&
               stream(t.uvs, 2 * u64(p.uv_sets));
    };
    return p.topology <= Topology::Triangles && p.index_count % (u32(p.topology) + 1) == 0 &&
           p.material < m.materials.count && fits({p.indices, p.index_count}, m.geometry) && p.positions != NONE &&
           stream(p.positions, 3) && stream(p.normals, 1) && stream(p.tangents, 1) && stream(p.colors, 2) &&
           stream(p.uvs, 2 * u64(p.uv_sets)) && (p.uvs == NONE) == (p.uv_sets == 0) &&
           stream(p.influences, p.influence_count) && (p.influences == NONE) == (p.influence_count == 0) &&
           clusters_check(m, p) && fits(p.variants, m.variant_materials) && fits(p.targets, m.morph_targets) &&
           all(model_range(m.morph_targets, p.targets), target);
}

// Runs that several primitives share are read once.
bool vertex_values_check(const Model& m, Pool* pool) {
    struct Run {
        u64 count;
        u32 offset;
        u32 mask;
    };
    Map<Run, u32> limits = {};
    defer { map_free(&limits); };
    auto require = [&](Run run, u32 limit) {
        if (run.count == 0) return true;
        bool inserted = false;
        u32* least = map_find_or_insert(&limits, run, &inserted);
        if (least && (inserted || limit < *least)) *least = limit;
        return least != nullptr;
    };
    for (const Primitive& p : m.primitives)
        if (!require({p.index_count, p.indices, NONE}, p.vertex_count) ||
            !require({u64(p.influence_count) * p.vertex_count, p.influences, 0xffff}, p.joint_limit))
            return false;
    std::atomic<bool> sound = true;
    for (const auto& entry : limits)
        parallel_for(pool, Priority::Normal, entry.key.count, WORDS_PER_PIECE, [&](usize begin, usize end) {
            if (words_highest(m.geometry.sub(entry.key.offset + begin, end - begin), entry.key.mask) >= entry.value)
                sound = false;
        });
    return sound;
}

bool materials_check(const Model& m) {
    if (m.materials.count == 0 || m.bindings.count != m.materials.count) return false;
    for (usize i = 0; i < m.materials.count; i++) {
        if (m.materials[i].slots >> SLOT_COUNT) return false;
        for (u32 slot = 0; slot < SLOT_COUNT; slot++) {
            const Sampler s = m.bindings[i].samplers[slot];
            const u32 texture = m.bindings[i].textures[slot];
            if (m.materials[i].slots >> slot & 1 ? texture >= m.textures.count : texture != NONE) return false;
            if (max(s.wrap_u, s.wrap_v) > Wrap::Mirror || max(s.magnify, s.minify) > Filter::Nearest ||
                s.mip > MipFilter::None)
                return false;
        }
    }
    auto texture = [&](const Texture& t) {
        return min(t.width, t.height) > 0 && max(t.width, t.height) <= IMAGE_MAX_SIDE &&
               t.levels == mip_level_count(t.width, t.height) && t.offset % 16 == 0 &&
               range_fits(t.offset, mip_chain_size(t.width, t.height), m.pixels.count);
    };
    return all(m.textures, texture) && m.texture_images.count == m.textures.count &&
           all(m.texture_images, [&](u32 image) { return image < m.image_names.count; }) &&
           all(m.variant_materials,
               [&](VariantMaterial v) { return v.variant < m.variants.count && v.material < m.materials.count; }) &&
           all(m.uv_transforms,
               [&](const UvTransform& t) { return t.material < m.materials.count && t.slot < SLOT_COUNT; });
}

bool meshes_check(const Model& m, u32* joint_limits) {
    for (usize i = 0; i < m.meshes.count; i++) {
        if (!fits(m.meshes[i].primitives, m.primitives) || !fits(m.meshes[i].target_names, m.target_names))
            return false;
        for (const Primitive& primitive : model_range(m.primitives, m.meshes[i].primitives)) {
            if (primitive.targets.count > m.meshes[i].target_count) return false;
            joint_limits[i] = max(joint_limits[i], primitive.joint_limit);
        }
    }
    return true;
}

bool node_check(const Model& m, const Node& n, const u32* joint_limits) {
    if (!text_check(m, n.name) || !none_or_in(n.parent, m.nodes) || !none_or_in(n.mesh, m.meshes) ||
        !none_or_in(n.skin, m.skins) || !none_or_in(n.camera, m.cameras) || !none_or_in(n.light, m.lights) ||
        !none_or_in(n.matrix, m.node_matrices) || !fits(n.weights, m.floats) || !fits(n.copies, m.copies))
        return false;
    if (n.mesh == NONE) return n.weights.count == 0 && n.skin == NONE;
    return n.weights.count == m.meshes[n.mesh].target_count &&
           (n.skin == NONE || m.skins[n.skin].joints.count >= joint_limits[n.mesh]);
}

// Each walk up the parents stops at a node that an earlier one has passed; meeting its own mark means a cycle.
// `marks` starts zeroed.
bool forest_check(const Model& m, const u32* parents, u32* marks) {
    for (u32 start = 0; start < m.nodes.count; start++) {
        u32 at = start;
        for (; at != NONE && marks[at] == 0; at = parents[at]) marks[at] = start + 1;
        if (at != NONE && marks[at] == start + 1) return false;
    }
    for (u32 scene = 0; scene < m.scenes.count; scene++) {
        if (!fits(m.scenes[scene].nodes, m.numbers)) return false;
        for (const u32 root : model_range(m.numbers, m.scenes[scene].nodes)) {
            if (root >= m.nodes.count || parents[root] != NONE || marks[root] == ~scene) return false;
            marks[root] = ~scene;
        }
    }
    return m.facts.default_scene < m.scenes.count;
}

bool nodes_check(const Model& m) {
    Scratch scratch;
    u32* joint_limits = arena_push<u32>(scratch, m.meshes.count);
    u32* parents = arena_push_uninit<u32>(scratch, m.nodes.count);
    u32* marks = arena_push<u32>(scratch, m.nodes.count);
    if (!joint_limits || !parents || !marks || !meshes_check(m, joint_limits)) return false;
    for (usize i = 0; i < m.nodes.count; i++) {
        prefetch_ahead(&m.nodes[i]);
        prefetch_ahead(&m.nodes[i].translation);
        if (!node_check(m, m.nodes[i], joint_limits)) return false;
        parents[i] = m.nodes[i].parent;
    }
    return forest_check(m, parents, marks);
}

bool channel_target_check(const Model& m, const Channel& c) {
    auto node = [&](u32 width) { return c.target < m.nodes.count && c.offset == 0 && c.width == width; };
    auto floats = [&](usize count, usize bytes) {
        return c.target < count && range_fits(c.offset, c.width, bytes / sizeof(f32));
    };
    switch (c.property) {
    case Property::Translation:
    case Property::Scale: return node(3);
    case Property::Rotation: return node(4);
    case Property::Visibility: return node(1);
    case Property::Weights:
        return c.target < m.nodes.count && range_fits(c.offset, c.width, m.nodes[c.target].weights.count);
    case Property::MaterialFloats: return floats(m.materials.count, offsetof(Material, features));
    case Property::UvTransformFloats: return floats(m.uv_transforms.count, offsetof(UvTransform, material));
    case Property::LightFloats: return floats(m.lights.count, offsetof(Light, kind));
    case Property::CameraFloats: return floats(m.cameras.count, offsetof(Camera, orthographic));
    }
    return false;
}

bool channel_check(const Model& m, const Channel& c) {
    u64 values = 0;
    return c.interpolation <= Interpolation::Cubic && c.key_count > 0 && c.width > 0 &&
           fits({c.times, c.key_count}, m.floats) &&
           checked_mul(u64(c.key_count) * c.width, c.interpolation == Interpolation::Cubic ? 3 : 1, &values) &&
           range_fits(c.values, values, m.floats.count) && channel_target_check(m, c);
}

} // namespace

u32 words_highest(Slice<const u32> words, u32 mask) {
    const i32x4 keep = i32x4_splat(i32(mask)), bias = i32x4_splat(INT32_MIN); // the comparison is signed
    i32x4 most[4] = {bias, bias, bias, bias};
    usize at = 0;
    for (; at + 16 <= words.count; at += 16) {
#pragma GCC unroll 4
        for (usize i = 0; i < 4; i++) most[i] = i32x4_max(most[i], (i32x4_load(words.data + at + 4 * i) & keep) ^ bias);
    }
    u32 lanes[4];
    i32x4_store(lanes, i32x4_max(i32x4_max(most[0], most[1]), i32x4_max(most[2], most[3])) ^ bias);
    u32 highest = max(max(lanes[0], lanes[1]), max(lanes[2], lanes[3]));
    for (; at < words.count; at++) highest = max(highest, words[at] & mask);
    return highest;
}

bool model_check(const Model& m, Pool* pool) {
    return texts_check(m) && materials_check(m) &&
           all(m.primitives, [&](const Primitive& p) { return primitive_check(m, p); }) &&
           all(m.skins, [&](Skin skin) { return skin.joints.count > 0 && fits(skin.joints, m.joints); }) &&
           all(m.joints, [&](const Joint& joint) { return joint.node < m.nodes.count; }) &&
           all(m.lights, [](const Light& light) { return light.kind <= LightKind::Spot; }) && nodes_check(m) &&
           all(m.animations, [&](const Animation& animation) { return fits(animation.channels, m.channels); }) &&
           all(m.channels, [&](const Channel& channel) { return channel_check(m, channel); }) &&
           vertex_values_check(m, pool);
}

} // namespace vt
