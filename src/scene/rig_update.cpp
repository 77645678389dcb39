// Every value is worked out afresh from the model's rest value and the channels that move it, so a pose never depends
// on those before it.
#include "asset/packing.h"
#include "scene/channel.h"
#include "scene/rig.h"

namespace vt {
namespace {

// A placement that reaches further is hidden, which keeps infinities out of all that follows.
constexpr f32 LARGEST_COORDINATE = 1e30f;
constexpr usize PLACEMENT_LOOKAHEAD = 12;

struct Update {
    const Model& model;
    Rig* rig;
    DVec3 origin;
    f32 time;
};

// True when the value differs from the one it replaces. T has no padding.
template <typename T>
VT_INLINE bool replace(T* stored, const T& value) {
    u32 difference = 0;
    for (usize at = 0; at < sizeof(T); at += sizeof(u32))
        difference |= load_unaligned<u32>(bytes_of(*stored).data + at) ^ load_unaligned<u32>(bytes_of(value).data + at);
    *stored = value;
    return difference != 0;
}

// The leading members of a struct, which channels address as floats.
template <typename T>
Slice<f32> floats_of(T* value, usize bytes) {
    return {reinterpret_cast<f32*>(value), bytes / sizeof(f32)};
}

template <typename Visit>
VT_INLINE void for_each_channel(const Update& update, Target target, const Visit& visit) {
    const ChannelLink* links = update.rig->plan.links;
    for (u32 link = target.first_link; link != NONE; link = links[link].next)
        visit(update.model.channels[links[link].channel]);
}

void sample_floats(const Update& update, Target target, Slice<f32> floats) {
    for_each_channel(update, target,
                     [&](const Channel& channel) { channel_sample(update.model, channel, update.time, floats); });
}

void update_node(const Update& update, u32 index) {
    const Model& model = update.model;
    const Node& node = model.nodes[index];
    DVec3 translation = node.translation;
    Quat rotation = node.rotation;
    Vec3 scale = node.scale;
    f32 visible = f32(node.visible);
    for_each_channel(update, update.rig->plan.transforms[index], [&](const Channel& channel) {
        switch (channel.property) {
        case Property::Translation: translation = channel_sample_translation(model, channel, update.time); break;
        case Property::Rotation: rotation = channel_sample_rotation(model, channel, update.time); break;
        case Property::Scale: channel_sample(model, channel, update.time, floats_of(&scale, sizeof(scale))); break;
        default: channel_sample(model, channel, update.time, {&visible, 1}); break;
        }
    });

    const DAffine local =
        node.matrix == NONE ? daffine_from_trs(translation, rotation, scale) : model.node_matrices[node.matrix];
    const bool root = node.parent == NONE;
    update.rig->worlds[index] = root ? local : update.rig->worlds[node.parent] * local;
    update.rig->nodes[index].hidden = visible == 0 || (!root && update.rig->nodes[node.parent].hidden);
}

void update_nodes(const Update& update, Pool* pool) {
    const Plan& plan = update.rig->plan;
    for (u32 node : plan.trunk) update_node(update, node);
    parallel_for(pool, Priority::High, plan.batch_ends.count, 1, [&](usize batch, usize) {
        for (u32 at = batch == 0 ? 0 : plan.batch_ends[batch - 1]; at < plan.batch_ends[batch]; at++) {
            if (at + RIG_LOOKAHEAD < plan.branches.count)
                rig_prefetch_node(update.model, plan.branches[at + RIG_LOOKAHEAD]);
            update_node(update, plan.branches[at]);
        }
    });
}

bool update_weights(const Update& update, u32 index) {
    const Node& node = update.model.nodes[index];
    const u32 first = update.rig->nodes[index].first_weight;
    const Slice<f32> next = {update.rig->next_weights + first, update.model.meshes[node.mesh].target_count};
    for (u32 i = 0; i < next.count; i++)
        next[i] = i < node.weights.count ? update.model.floats[node.weights.first + i] : 0;
    sample_floats(update, update.rig->plan.weights[index], next);

    bool changed = false;
    for (u32 i = 0; i < next.count; i++)
        changed |= replace(&update.rig->weights[first + i], isfinite(next[i]) ? next[i] : 0);
    return changed;
}

// Returns how many more joints are mirrored than are not.
i64 write_joints(const Update& update, const RigSkin& skin, bool* changed) {
    Transform* output = update.rig->joints + skin.first_joint;
    i64 votes = 0;
    for (const Joint& joint : model_range(update.model.joints, skin.joints)) {
        const DAffine matrix = update.rig->worlds[joint.node] * transform_to_daffine(joint.inverse_bind);
        const f64 determinant = daffine_determinant(matrix);
        votes += i64(determinant < 0) - i64(determinant > 0);
        Transform transform = transform_from_daffine(matrix, update.origin);
        if (skin.mirrored) transform.x = -transform.x;
        *changed |= replace(output++, transform_is_finite(transform) ? transform : Transform{});
    }
    return votes;
}

bool update_skin(const Update& update, u32 index) {
    RigSkin& skin = update.rig->skins[index];
    bool changed = false;
    const bool mirrored = write_joints(update, skin, &changed) > 0;
    if (mirrored != std::exchange(skin.mirrored, mirrored)) write_joints(update, skin, &changed);
    return changed;
}

bool update_all(const Update& update, Pool* pool, PlanList list, usize grain, bool (*update_one)(const Update&, u32)) {
    std::atomic<bool> any_changed = false;
    parallel_for(pool, Priority::High, list.count, grain, [&](usize begin, usize end) {
        bool changed = false;
        for (usize at = begin; at < end; at++) changed |= update_one(update, list[at]);
        if (changed) any_changed.store(true, std::memory_order_relaxed);
    });
    return any_changed.load();
}

Transform placement_transform(const Update& update, const Placement& placement, u32 copy) {
    const RigNode& node = update.rig->nodes[placement.node];
    if (node.skin != NONE) {
        Transform transform = TRANSFORM_IDENTITY;
        if (update.rig->skins[node.skin].mirrored) transform.x.x = -1;
        return transform;
    }
    DAffine matrix = update.rig->worlds[placement.node];
    if (copy != NONE) matrix = matrix * transform_to_daffine(update.model.copies[copy]);
    matrix.columns[3] = transform_point(matrix, update.model.meshes[placement.mesh].pivot);
    return transform_from_daffine(matrix, update.origin);
}

// Holds every displacement that the weights give to a vertex of the mesh.
Aabb morph_range(const Model& model, const Mesh& mesh, const f32* weights) {
    Aabb range = AABB_EMPTY;
    for (const Primitive& primitive : model_range(model.primitives, mesh.primitives)) {
        Aabb sum = {};
        for (u32 i = 0; i < primitive.targets.count; i++) {
            const MorphTarget& target = model.morph_targets[primitive.targets.first + i];
            if (weights[i] == 0 || target.positions == NONE || aabb_is_empty(target.bounds)) continue;
            const Vec3 a = target.bounds.min * weights[i], b = target.bounds.max * weights[i];
            sum = {sum.min + min(a, b), sum.max + max(a, b)};
        }
        range = aabb_union(range, sum);
    }
    return range;
}

// A skinned vertex is a weighted mean of points that each lie in one joint's box, so it lies in the box of those boxes.
Aabb placement_box(const Update& update, const Placement& placement, const Transform& transform) {
    const Rig* rig = update.rig;
    const RigMesh& mesh = rig->meshes[placement.mesh];
    Aabb morph = {};
    if (placement.first_weight != NONE)
        morph = morph_range(update.model, update.model.meshes[placement.mesh], rig->weights + placement.first_weight);

    f32x4 low = f32x4_splat(FLT_MAX), high = f32x4_splat(-FLT_MAX);
    auto grow = [&](const Transform& by, const Aabb& box) {
        if (box.min.x <= box.max.x) transform_grow_box(by, {box.min + morph.min, box.max + morph.max}, &low, &high);
    };
    if (placement.first_joint == NONE) {
        grow(transform, mesh.bounds);
        return {to_vec3(to_vec4(low)), to_vec3(to_vec4(high))};
    }
    for (u32 joint = 0; joint < mesh.joint_limit; joint++)
        grow(rig->joints[placement.first_joint + joint], mesh.joint_bounds[joint]);
    grow(TRANSFORM_IDENTITY, mesh.rigid_bounds);
    Aabb box = {to_vec3(to_vec4(low)), to_vec3(to_vec4(high))};
    if (transform.x.x < 0) box = {{-box.max.x, box.min.y, box.min.z}, {-box.min.x, box.max.y, box.max.z}};
    return box;
}

bool box_is_in_range(const Aabb& box) {
    auto in_range = [](f32 low, f32 high) { return low >= -LARGEST_COORDINATE && high <= LARGEST_COORDINATE; };
    return in_range(box.min.x, box.max.x) && in_range(box.min.y, box.max.y) && in_range(box.min.z, box.max.z);
}

void update_placement(const Update& update, const Placement& placement, u32 index, PlacementSummary* summary) {
    Rig* rig = update.rig;
    Transform transform = placement_transform(update, placement, rig->copies[index]);
    Aabb box = placement_box(update, placement, transform);
    if (rig->nodes[placement.node].hidden || transform_is_hidden(transform) || !transform_is_finite(transform) ||
        !box_is_in_range(box)) {
        transform = {};
        box = AABB_EMPTY;
    }
    rig->boxes[index] = box;
    summary->bounds = aabb_union(summary->bounds, box);
    summary->any_mirrored |= rig_is_mirrored(transform);
    summary->changed |= replace(&rig->transforms[index], transform);
}

VT_INLINE void prefetch_world(const Rig& rig, u32 node) {
    __builtin_prefetch(&rig.nodes[node]);
    __builtin_prefetch(&rig.worlds[node].columns[0]);
    __builtin_prefetch(&rig.worlds[node].columns[2]);
    __builtin_prefetch(&rig.worlds[node].columns[3].z);
}

PlacementSummary update_placements(const Update& update, Slice<const Placement> placements, Pool* pool) {
    const Plan& plan = update.rig->plan;
    const PlanList list = plan.moving_placements;
    PlacementSummary* summaries = update.rig->summaries;
    parallel_for(pool, Priority::High, list.count, RIG_PLACEMENT_GRAIN, [&](usize begin, usize end) {
        PlacementSummary summary = {AABB_EMPTY};
        for (usize at = begin; at < end; at++) {
            // Placements are sorted by mesh, so their nodes lie all over memory.
            if (at + PLACEMENT_LOOKAHEAD < list.count)
                prefetch_world(*update.rig, placements[list[at + PLACEMENT_LOOKAHEAD]].node);
            update_placement(update, placements[list[at]], list[at], &summary);
        }
        summaries[begin / RIG_PLACEMENT_GRAIN] = summary;
    });
    PlacementSummary total = plan.still;
    for (const PlacementSummary& part : Slice<PlacementSummary>{summaries, div_ceil(list.count, RIG_PLACEMENT_GRAIN)}) {
        total = {aabb_union(total.bounds, part.bounds), total.any_mirrored || part.any_mirrored,
                 total.changed || part.changed};
    }
    return total;
}

// Covers the rounding by which a vertex, transformed alone, may fall outside its box.
Aabb with_rounding_margin(const Aabb& box) {
    if (aabb_is_empty(box)) return AABB_EMPTY;
    const Vec3 margin = vec3_splat(max_component(max(vec_abs(box.min), vec_abs(box.max))) * (8 * FLT_EPSILON));
    return {box.min - margin, box.max + margin};
}

bool update_material(const Update& update, u32 index) {
    const Model& model = update.model;
    Material material = model.materials[index];
    UvTransform parts[SLOT_COUNT];
    u32 moved_slots = 0;
    for_each_channel(update, update.rig->plan.materials[index], [&](const Channel& channel) {
        if (channel.property == Property::MaterialFloats)
            return channel_sample(model, channel, update.time, floats_of(&material, offsetof(Material, features)));
        const u32 slot = model.uv_transforms[channel.target].slot;
        UvTransform& part = parts[slot];
        if ((moved_slots & 1u << slot) == 0) part = model.uv_transforms[channel.target];
        moved_slots |= 1u << slot;
        channel_sample(model, channel, update.time, floats_of(&part, offsetof(UvTransform, material)));
        material.mappings[slot] = uv_mapping(part.offset, part.rotation, part.scale, material.mappings[slot].set);
    });
    return replace(&update.rig->materials[index], material);
}

bool update_lights(const Update& update, usize* count) {
    Rig* rig = update.rig;
    const usize previous_count = std::exchange(*count, 0);
    bool changed = false;
    for (u32 node : rig->light_nodes) {
        const DAffine& world = rig->worlds[node];
        const u32 index = update.model.nodes[node].light;
        PosedLight posed = {update.model.lights[index], to_vec3(world.columns[3] - update.origin),
                            to_vec3(normalize(-world.columns[2], {0, 0, -1})), node};
        if (rig->nodes[node].hidden || !is_finite(posed.position)) continue;
        sample_floats(update, rig->plan.lights[index], floats_of(&posed.light, offsetof(Light, kind)));
        changed |= replace(&rig->lights[(*count)++], posed);
    }
    return changed || *count != previous_count;
}

void update_camera(const Update& update, PosedCamera* posed) {
    posed->world = update.rig->worlds[posed->node];
    posed->camera = update.model.cameras[posed->index];
    sample_floats(update, update.rig->plan.cameras[posed->index],
                  floats_of(&posed->camera, offsetof(Camera, orthographic)));
}

} // namespace

void rig_update(Pose* pose, f32 time, Pool* pool) {
    const Update update = {*pose->model, pose->rig, pose->origin, time};
    const Plan& plan = pose->rig->plan;
    update_nodes(update, pool);
    const bool weights_changed = update_all(update, pool, plan.morphing_nodes, 128, update_weights);
    const bool joints_changed = update_all(update, pool, plan.moving_skins, 16, update_skin);
    const PlacementSummary summary = update_placements(update, pose->placements, pool);
    pose->bounds = with_rounding_margin(summary.bounds);
    pose->any_mirrored = summary.any_mirrored;
    if (weights_changed || joints_changed || summary.changed) pose->geometry_version++;

    if (update_all(update, pool, plan.moving_materials, 64, update_material)) pose->material_version++;
    if (plan.lights_move && update_lights(update, &pose->lights.count)) pose->light_version++;
    for (usize i = 0; plan.cameras_move && i < pose->cameras.count; i++) update_camera(update, &pose->rig->cameras[i]);
}

} // namespace vt
