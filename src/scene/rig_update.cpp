// Every value is worked out afresh from the model's rest value, the channels that move it and its edits, so a pose
// never depends on those before it.
#include "asset/packing.h"
#include "scene/channel.h"
#include "scene/poser.h"
#include "scene/rig.h"

namespace vt {
namespace {

// A placement that reaches further is hidden, which keeps infinities out of all that follows.
constexpr f32 LARGEST_COORDINATE = 1e30f;
constexpr usize PLACEMENT_LOOKAHEAD = 12;
constexpr usize NODES_AT_ONCE = 32;

struct Update {
    const Model& model;
    Rig* rig;
    DVec3 origin;
    f32 time;     // of the first clip
    f32 progress; // through that, from 0 to 1
    Pool* pool;
    Priority priority;
    RigEdits edits;
    bool blends;
    f32 shares[MAX_CLIPS]; // of each clip in the mean of itself, those before it and the rest pose
};

Update update_make(const Pose& pose, Pool* pool, Priority priority) {
    Rig* rig = pose.rig;
    const Mix& mix = rig->mix;
    const TimeRange times = rig->plan.times;
    const f32 time = mix.count ? mix.clips[0].time : 0;
    Update update = {*pose.model,
                     rig,
                     pose.origin,
                     time,
                     saturate((time - times.start) / (times.end - times.start)),
                     pool,
                     priority,
                     rig->edits.are_ignored ? RigEdits{} : rig->edits,
                     mix_blends(mix)};
    f64 total = 0;
    for (u32 i = 0; i < mix.count; i++) total += mix.clips[i].weight;
    f64 so_far = max(1 - total, 0.0);
    for (u32 i = 0; i < mix.count; i++) {
        so_far += mix.clips[i].weight;
        update.shares[i] = so_far > 0 ? f32(mix.clips[i].weight / so_far) : 0;
    }
    return update;
}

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

// The channels of one clip that move one target.
struct Track {
    u32 first_link;
    u32 least_link;
    f32 time;
};

template <typename Visit>
VT_INLINE void for_each_channel(const Update& update, Track track, const Visit& visit) {
    const ChannelLink* links = update.rig->plan.links;
    for (u32 link = track.first_link; link != NONE && link >= track.least_link; link = links[link].next)
        visit(update.model.channels[links[link].channel]);
}

// Leaves the mean of the clips in `value`. `sample(track, T*)` gives one clip's value, or the rest value for no
// channels, and `approach(T* value, const T& other, share)` goes a part of the way to another. `spare` is overwritten.
template <typename T, typename Sample, typename Approach>
void mix_clips(const Update& update, Target target, T* value, T* spare, Sample sample, Approach approach) {
    if (!update.blends || target.first_link == NONE) return sample({target.first_link, 0, update.time}, value);
    const Plan& plan = update.rig->plan;
    const Mix& mix = update.rig->mix;
    sample({NONE}, value);
    for (u32 clip = 0, link = target.first_link; clip < mix.count; clip++) {
        const Track track = {link, plan.least_links[clip], mix.clips[clip].time};
        while (link != NONE && link >= track.least_link) link = plan.links[link].next;
        const f32 share = update.shares[clip];
        if (share > 0) sample(track, share < 1 ? spare : value);
        if (share > 0 && share < 1) approach(value, *spare, share);
    }
}

void approach_floats(Slice<f32> values, const f32* others, f32 share) {
    for (usize i = 0; i < values.count; i++) values[i] = lerp(values[i], others[i], share);
}

void sample_floats(const Update& update, Track track, Slice<f32> floats) {
    for_each_channel(update, track,
                     [&](const Channel& channel) { channel_sample(update.model, channel, track.time, floats); });
}

// For a struct whose first so many bytes are floats.
template <typename T>
T mix_floats(const Update& update, Target target, const T& rest, usize bytes) {
    T value, spare;
    mix_clips(
        update, target, &value, &spare,
        [&](Track track, T* one) { sample_floats(update, track, floats_of(&(*one = rest), bytes)); },
        [&](T* mean, const T& other, f32 share) {
            approach_floats(floats_of(mean, bytes), reinterpret_cast<const f32*>(&other), share);
        });
    return value;
}

// Each channel's keys lie on cache lines of their own. Where they are evenly spaced, this finds the two that it needs.
VT_INLINE void prefetch_keys(const Update& update, u32 node) {
    const ChannelLink* links = update.rig->plan.links;
    for (u32 link = update.rig->plan.transforms[node].first_link; link != NONE; link = links[link].next) {
        const Channel& channel = update.model.channels[links[link].channel];
        const usize stride = usize(channel.width) * (channel.interpolation == Interpolation::Cubic ? 3 : 1);
        const u32 key = min(u32(update.progress * f32(channel.key_count - 1)), channel.key_count - 1);
        const f32* values = update.model.floats.data + channel.values + key * stride;
        __builtin_prefetch(values);
        __builtin_prefetch(values + 2 * stride - 1);
    }
}

VT_INLINE void sample_node(const Update& update, u32 index, Track track, NodeValues* values) {
    const Model& model = update.model;
    const Node& node = model.nodes[index];
    *values = {node.translation, node.rotation, node.scale, f32(node.visible)};
    const f32 time = track.time;
    for_each_channel(
        update, track, [&](const Channel& channel) __attribute__((always_inline)) {
            switch (channel.property) {
            case Property::Translation: values->translation = channel_sample_translation(model, channel, time); break;
            case Property::Rotation: values->rotation = channel_sample_rotation(model, channel, time); break;
            case Property::Scale: channel_sample(model, channel, time, floats_of(&values->scale, sizeof(Vec3))); break;
            default: channel_sample(model, channel, time, {&values->visible, 1}); break;
            }
        });
}

// Going from one rotation to the next by slerp gives the weighted mean of angles about one axis exactly.
void approach_node(NodeValues* mean, const NodeValues& other, f32 share) {
    *mean = {lerp(mean->translation, other.translation, share), slerp(mean->rotation, other.rotation, share),
             lerp(mean->scale, other.scale, share), lerp(mean->visible, other.visible, share)};
}

// The general case, with blends and edits.
VT_NOINLINE void mix_node(const Update& update, u32 index, NodeValues* values) {
    NodeValues spare;
    auto sample = [&](Track track, NodeValues* one) {
        sample_node(update, index, track, one);
        one->visible = one->visible != 0;
    };
    mix_clips(update, update.rig->plan.transforms[index], values, &spare, sample, approach_node);
    values->visible = values->visible >= 0.5f;
    if (!update.edits.nodes) return;
    const NodeEdit& edit = update.edits.nodes[index];
    const u32 set = (edit.set & EDIT_TRANSFORM) && update.model.nodes[index].matrix != NONE ? EDIT_TRANSFORM : edit.set;
    if (set & EDIT_TRANSLATION) values->translation = edit.local.translation;
    if (set & EDIT_ROTATION) values->rotation = edit.local.rotation;
    if (set & EDIT_SCALE) values->scale = edit.local.scale;
    if (edit.set & EDIT_VISIBILITY) values->visible = edit.shown;
}

VT_INLINE void place_node(const Update& update, u32 index, const NodeValues& values) {
    const Node& node = update.model.nodes[index];
    const bool has_parts =
        node.matrix == NONE || (update.edits.nodes && update.edits.nodes[index].set & EDIT_TRANSFORM);
    const DAffine local = has_parts ? daffine_from_trs(values.translation, values.rotation, values.scale)
                                    : update.model.node_matrices[node.matrix];
    const bool root = node.parent == NONE;
    update.rig->worlds[index] = root ? local : update.rig->worlds[node.parent] * local;
    update.rig->nodes[index].hidden =
        values.visible == 0 || (root ? update.edits.hides_all : update.rig->nodes[node.parent].hidden);
}

// One node's arithmetic is a long chain of steps that wait for each other. Taking a few nodes through each stage
// together lets the processor overlap their chains.
void update_nodes(const Update& update, PlanList nodes) {
    for (usize first = 0; first < nodes.count; first += NODES_AT_ONCE) {
        const usize end = min(first + NODES_AT_ONCE, nodes.count);
        NodeValues values[NODES_AT_ONCE];
        if (update.blends || update.edits.nodes) {
            for (usize at = first; at < end; at++) mix_node(update, nodes[at], &values[at - first]);
        } else {
            const Target* targets = update.rig->plan.transforms;
            for (usize at = first; at < end; at++)
                sample_node(update, nodes[at], {targets[nodes[at]].first_link, 0, update.time}, &values[at - first]);
        }
        for (usize at = first; at < end; at++) {
            if (at + NODES_AT_ONCE < nodes.count) {
                rig_prefetch_node(update.model, nodes[at + NODES_AT_ONCE]);
                prefetch_keys(update, nodes[at + NODES_AT_ONCE]);
            }
            place_node(update, nodes[at], values[at - first]);
        }
    }
}

bool update_weights(const Update& update, u32 index) {
    const Node& node = update.model.nodes[index];
    const u32 first = update.rig->nodes[index].first_weight;
    Slice<f32> next = {update.rig->next_weights + first, update.model.meshes[node.mesh].target_count};
    Slice<f32> spare = {update.rig->clip_weights + first, next.count};
    auto sample = [&](Track track, Slice<f32>* one) {
        for (u32 i = 0; i < one->count; i++)
            (*one)[i] = i < node.weights.count ? update.model.floats[node.weights.first + i] : 0;
        sample_floats(update, track, *one);
    };
    mix_clips(update, update.rig->plan.weights[index], &next, &spare, sample,
              [](Slice<f32>* mean, Slice<f32> other, f32 share) { approach_floats(*mean, other.data, share); });
    for (u32 i = 0; update.edits.weights && i < next.count; i++)
        if (!isnan(update.edits.weights[first + i])) next[i] = update.edits.weights[first + i];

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
        prefetch_ahead(&joint);
        prefetch_ahead(output);
        const DAffine matrix = update.rig->worlds[joint.node] * transform_to_daffine(joint.inverse_bind);
        const f64 determinant = daffine_determinant(matrix);
        votes += i64(determinant < 0) - i64(determinant > 0);
        Transform transform = transform_from_daffine(matrix, update.origin);
        if (skin.mirrored) transform.x = -transform.x;
        *changed |= replace(output++, transform_is_finite(transform) ? transform : Transform{});
    }
    return votes;
}

// Grows [*low, *high] to hold a box whose points are moved by up to `morph` and then transformed.
VT_INLINE void grow_box(const Transform& by, const Aabb& box, const Aabb& morph, f32x4* low, f32x4* high) {
    if (box.min.x <= box.max.x) transform_grow_box(by, {box.min + morph.min, box.max + morph.max}, low, high);
}

// A skinned vertex is a weighted mean of points that each lie in one joint's box, so it lies in the box of those boxes.
VT_INLINE Aabb skinned_box(const Rig& rig, const RigSkin& skin, const RigMesh& mesh, const Aabb& morph) {
    f32x4 low = f32x4_splat(FLT_MAX), high = f32x4_splat(-FLT_MAX);
    for (u32 joint = 0; joint < mesh.joint_limit; joint++)
        grow_box(rig.joints[skin.first_joint + joint], mesh.joint_bounds[joint], morph, &low, &high);
    grow_box(TRANSFORM_IDENTITY, mesh.rigid_bounds, morph, &low, &high);
    const Aabb box = {to_vec3(to_vec4(low)), to_vec3(to_vec4(high))};
    return skin.mirrored ? Aabb{{-box.max.x, box.min.y, box.min.z}, {-box.min.x, box.max.y, box.max.z}} : box;
}

bool update_skin(const Update& update, u32 index) {
    RigSkin& skin = update.rig->skins[index];
    bool changed = false;
    const bool mirrored = write_joints(update, skin, &changed) > 0;
    if (mirrored != std::exchange(skin.mirrored, mirrored)) write_joints(update, skin, &changed);
    if (skin.mesh != NONE) skin.box = skinned_box(*update.rig, skin, update.rig->meshes[skin.mesh], {});
    return changed;
}

// True when a joint has changed.
bool update_batch(const Update& update, const NodeBatch& batch) {
    const Rig& rig = *update.rig;
    update_nodes(update, rig.plan.branches.sub(batch.nodes.first, batch.nodes.count));
    bool changed = false;
    for (u32 skin = batch.first_skin; skin != NONE; skin = rig.skins[skin].next_in_batch)
        changed |= update_skin(update, skin);
    return changed;
}

template <typename Item, typename UpdateOne>
bool update_all(const Update& update, Slice<Item> list, usize grain, UpdateOne update_one) {
    std::atomic<bool> any_changed = false;
    parallel_for(update.pool, update.priority, list.count, grain, [&](usize begin, usize end) {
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
Aabb mesh_morph_range(const Model& model, const Mesh& mesh, const f32* weights) {
    Aabb range = AABB_EMPTY;
    for (const Primitive& primitive : model_range(model.primitives, mesh.primitives))
        range = aabb_union(range, morph_range(model, primitive, weights));
    return range;
}

Aabb placement_box(const Update& update, const Placement& placement, const Transform& transform) {
    const Rig& rig = *update.rig;
    const RigMesh& mesh = rig.meshes[placement.mesh];
    Aabb morph = {};
    if (placement.first_weight != NONE)
        morph =
            mesh_morph_range(update.model, update.model.meshes[placement.mesh], rig.weights + placement.first_weight);
    if (placement.first_joint != NONE) {
        const RigSkin& skin = rig.skins[rig.nodes[placement.node].skin];
        return skin.mesh == placement.mesh ? skin.box : skinned_box(rig, skin, mesh, morph);
    }
    f32x4 low = f32x4_splat(FLT_MAX), high = f32x4_splat(-FLT_MAX);
    grow_box(transform, mesh.bounds, morph, &low, &high);
    return {to_vec3(to_vec4(low)), to_vec3(to_vec4(high))};
}

// Covers the rounding by which a vertex, transformed alone, may fall outside its box.
Aabb with_rounding_margin(const Aabb& box) {
    if (aabb_is_empty(box)) return AABB_EMPTY;
    const Vec3 margin = vec3_splat(max_component(max(vec_abs(box.min), vec_abs(box.max))) * (8 * FLT_EPSILON));
    return {box.min - margin, box.max + margin};
}

bool box_is_in_range(const Aabb& box) {
    auto in_range = [](f32 low, f32 high) { return low >= -LARGEST_COORDINATE && high <= LARGEST_COORDINATE; };
    return in_range(box.min.x, box.max.x) && in_range(box.min.y, box.max.y) && in_range(box.min.z, box.max.z);
}

void update_placement(const Update& update, const Placement& placement, u32 index, PlacementSummary* summary) {
    Rig* rig = update.rig;
    Transform transform = placement_transform(update, placement, rig->copies[index]);
    Aabb box = placement_box(update, placement, transform);
    const bool is_left_out = update.edits.isolates && update.edits.is_left_out[placement.node];
    if (rig->nodes[placement.node].hidden || is_left_out || transform_is_hidden(transform) ||
        !transform_is_finite(transform) || !box_is_in_range(box)) {
        transform = {};
        box = AABB_EMPTY;
    }
    // The GPU culls deformed vertices by this box.
    rig->boxes[index] = (placement.first_joint & placement.first_weight) != NONE ? with_rounding_margin(box) : box;
    summary->bounds = aabb_union(summary->bounds, rig->boxes[index]);
    summary->any_mirrored |= rig_is_mirrored(transform);
    summary->changed |= replace(&rig->transforms[index], transform);
}

VT_INLINE void prefetch_world(const Rig& rig, u32 node) {
    __builtin_prefetch(&rig.nodes[node]);
    __builtin_prefetch(&rig.worlds[node].columns[0]);
    __builtin_prefetch(&rig.worlds[node].columns[2]);
    __builtin_prefetch(&rig.worlds[node].columns[3].z);
}

PlacementSummary update_placements(const Update& update, Slice<const Placement> placements) {
    const Plan& plan = update.rig->plan;
    const PlanList list = plan.moving_placements;
    const usize grain = plan.placement_grain;
    PlacementSummary* summaries = update.rig->summaries;
    parallel_for(update.pool, update.priority, list.count, grain, [&](usize begin, usize end) {
        PlacementSummary summary = {AABB_EMPTY};
        for (usize at = begin; at < end; at++) {
            // Placements are sorted by mesh, so their nodes lie all over memory.
            if (at + PLACEMENT_LOOKAHEAD < list.count)
                prefetch_world(*update.rig, placements[list[at + PLACEMENT_LOOKAHEAD]].node);
            update_placement(update, placements[list[at]], list[at], &summary);
        }
        summaries[begin / grain] = summary;
    });
    PlacementSummary total = plan.still;
    for (const PlacementSummary& part : Slice<PlacementSummary>{summaries, div_ceil(list.count, grain)}) {
        total = {aabb_union(total.bounds, part.bounds), total.any_mirrored || part.any_mirrored,
                 total.changed || part.changed};
    }
    return total;
}

void sample_material(const Update& update, u32 index, Track track, Material* material) {
    const Model& model = update.model;
    *material = model.materials[index];
    UvTransform parts[SLOT_COUNT];
    u32 moved_slots = 0;
    for_each_channel(update, track, [&](const Channel& channel) {
        if (channel.property == Property::MaterialFloats)
            return channel_sample(model, channel, track.time, floats_of(material, offsetof(Material, features)));
        const u32 slot = model.uv_transforms[channel.target].slot;
        UvTransform& part = parts[slot];
        if ((moved_slots & 1u << slot) == 0) part = model.uv_transforms[channel.target];
        moved_slots |= 1u << slot;
        channel_sample(model, channel, track.time, floats_of(&part, offsetof(UvTransform, material)));
        material->mappings[slot] = uv_mapping(part.offset, part.rotation, part.scale, material->mappings[slot].set);
    });
}

void approach_material(Material* mean, const Material& other, f32 share) {
    approach_floats(floats_of(mean, offsetof(Material, features)), reinterpret_cast<const f32*>(&other), share);
    for (u32 slot = 0; slot < SLOT_COUNT; slot++) {
        mean->mappings[slot].u = lerp(mean->mappings[slot].u, other.mappings[slot].u, share);
        mean->mappings[slot].v = lerp(mean->mappings[slot].v, other.mappings[slot].v, share);
    }
}

bool update_material(const Update& update, u32 index) {
    Material material, spare;
    mix_clips(
        update, update.rig->plan.materials[index], &material, &spare,
        [&](Track track, Material* one) { sample_material(update, index, track, one); }, approach_material);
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
        posed.light = mix_floats(update, rig->plan.lights[index], update.model.lights[index], offsetof(Light, kind));
        changed |= replace(&rig->lights[(*count)++], posed);
    }
    return changed || *count != previous_count;
}

void update_camera(const Update& update, PosedCamera* posed) {
    posed->world = update.rig->worlds[posed->node];
    posed->camera = mix_floats(update, update.rig->plan.cameras[posed->index], update.model.cameras[posed->index],
                               offsetof(Camera, orthographic));
}

} // namespace

NodeValues rig_node_values(const Pose& pose, u32 node) {
    NodeValues values;
    mix_node(update_make(pose, nullptr, Priority::High), node, &values);
    return values;
}

void rig_update(Pose* pose, Pool* pool, Priority priority) {
    const Plan& plan = pose->rig->plan;
    const Update update = update_make(*pose, pool, priority);
    update_nodes(update, plan.trunk);
    bool joints_changed = update_all(update, plan.batches, 1, update_batch);
    joints_changed |= update_all(update, plan.loose_skins, 16, update_skin);
    const bool weights_changed = update_all(update, plan.morphing_nodes, 128, update_weights);
    const PlacementSummary summary = update_placements(update, pose->placements);
    pose->bounds = with_rounding_margin(summary.bounds);
    pose->any_mirrored = summary.any_mirrored;
    if (weights_changed || joints_changed || summary.changed) pose->geometry_version++;

    if (update_all(update, plan.moving_materials, 64, update_material)) pose->material_version++;
    if (plan.lights_move && update_lights(update, &pose->lights.count)) pose->light_version++;
    for (usize i = 0; plan.cameras_move && i < pose->cameras.count; i++) update_camera(update, &pose->rig->cameras[i]);
}

} // namespace vt
