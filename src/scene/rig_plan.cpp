#include "scene/rig.h"

namespace vt {
namespace {

constexpr u64 MOST_BATCH_JOINTS = 4 * RIG_NODE_GRAIN;
constexpr u64 PLAIN_PLACEMENT_WORK = 4;
constexpr u64 PLACEMENT_WORK_GRAIN = 4096; // some tens of microseconds: less is not worth waking a thread for

void push(PlanList* list, u32 value) { list->data[list->count++] = value; }

Slice<const Animation> chosen_animations(const Model& model, u32 animation) {
    if (animation == ANIMATION_ALL) return model.animations;
    return animation < model.animations.count ? model.animations.sub(animation, 1) : Slice<const Animation>{};
}

Target* channel_target(const Plan& plan, const Model& model, const Channel& channel) {
    switch (channel.property) {
    case Property::Weights: return &plan.weights[channel.target];
    case Property::MaterialFloats: return &plan.materials[channel.target];
    case Property::UvTransformFloats: return &plan.materials[model.uv_transforms[channel.target].material];
    case Property::LightFloats: return &plan.lights[channel.target];
    case Property::CameraFloats: return &plan.cameras[channel.target];
    default: return &plan.transforms[channel.target];
    }
}

// Backwards, since each channel goes to the front of its list. Returns the next free link.
u32 link_channels(Plan* plan, const Model& model, Slice<const Animation> animations, u32 link) {
    for (usize animation = animations.count; animation-- > 0;) {
        const Range channels = animations[animation].channels;
        for (u32 channel = channels.first + channels.count; channel-- > channels.first;) {
            Target* target = channel_target(*plan, model, model.channels[channel]);
            plan->links[link] = {channel, target->first_link};
            *target = {link++, true};
        }
    }
    return link;
}

// Runs must be added in order.
void add_run(MovingRuns* moving, Range run) {
    Slice<Range>& runs = moving->runs;
    Range* last = runs.count ? &runs[runs.count - 1] : nullptr;
    if (last && run.first - (last->first + last->count) < RIG_RUN_GAP)
        last->count = run.first + run.count - last->first;
    else
        runs.data[runs.count++] = run;
}

void restart_runs(MovingRuns* moving, u64 version) { *moving = {version, {moving->runs.data, 0}}; }

// A batch ends only with a small subtree, moving or not, so that a skeleton's limbs stay together.
void list_nodes(Rig* rig) {
    Plan* plan = &rig->plan;
    plan->trunk.count = plan->branches.count = plan->batches.count = 0;
    u32 batch_start = 0;
    auto end_batch = [&] {
        plan->batches.data[plan->batches.count++] = {{batch_start, u32(plan->branches.count) - batch_start}, NONE};
        batch_start = u32(plan->branches.count);
    };
    usize branch_end = 0; // in rig->order: where the subtree being listed ends
    for (usize at = 0; at < rig->order.count; at++) {
        const u32 index = rig->order[at];
        RigNode& node = rig->nodes[index];
        node.moving = plan->transforms[index].moving || (node.parent != NONE && rig->nodes[node.parent].moving);
        const bool is_trunk = node.subtree > RIG_NODE_GRAIN;
        node.batch = node.moving && !is_trunk ? u32(plan->batches.count) : NONE;
        if (node.moving) push(is_trunk ? &plan->trunk : &plan->branches, index);
        if (is_trunk) continue;
        branch_end = max(branch_end, at + node.subtree);
        if (at + 1 == branch_end && plan->branches.count - batch_start >= RIG_NODE_GRAIN) end_batch();
    }
    if (plan->branches.count > batch_start) end_batch();
}

void list_morphing_nodes(Pose* pose) {
    Rig* rig = pose->rig;
    rig->plan.morphing_nodes.count = 0;
    restart_runs(&pose->moving_weights, pose->geometry_version);
    for (u32 index = 0; pose->weights.count && index < rig->order.count; index++) {
        const RigNode& node = rig->nodes[index];
        if (node.first_weight == NONE || !rig->plan.weights[index].moving) continue;
        push(&rig->plan.morphing_nodes, index);
        add_run(&pose->moving_weights, {node.first_weight, pose->model->meshes[node.mesh].target_count});
    }
}

// Where many skins share a skeleton, its batch takes only so many joints, and the pool shares the rest.
bool list_skin_in_batch(Rig* rig, u32 index, u32 batch_index) {
    NodeBatch& batch = rig->plan.batches[batch_index];
    RigSkin& skin = rig->skins[index];
    if (batch.joint_count + skin.joints.count > MOST_BATCH_JOINTS) return false;
    batch.joint_count += skin.joints.count;
    (batch.first_skin == NONE ? batch.first_skin : rig->skins[batch.last_skin].next_in_batch) = index;
    batch.last_skin = index;
    skin.next_in_batch = NONE;
    return true;
}

void list_skins(Pose* pose) {
    Rig* rig = pose->rig;
    rig->plan.loose_skins.count = 0;
    restart_runs(&pose->moving_joints, pose->geometry_version);
    for (u32 index = 0; index < rig->skins.count; index++) {
        RigSkin& skin = rig->skins[index];
        skin.moving = false;
        u32 first_batch = NONE, last_batch = 0;
        for (const Joint& joint : model_range(pose->model->joints, skin.joints)) {
            const RigNode& node = rig->nodes[joint.node];
            skin.moving |= node.moving;
            first_batch = min(first_batch, node.batch);
            if (node.batch != NONE) last_batch = max(last_batch, node.batch);
        }
        if (!skin.moving) continue;
        add_run(&pose->moving_joints, {skin.first_joint, skin.joints.count});
        if (first_batch != last_batch || !list_skin_in_batch(rig, index, first_batch))
            push(&rig->plan.loose_skins, index);
    }
}

// In transformed boxes, roughly.
u64 placement_work(const Pose& pose, const RigNode& node) {
    const Mesh& mesh = pose.model->meshes[node.mesh];
    const bool measures_joints = node.skin != NONE && pose.rig->skins[node.skin].mesh != node.mesh;
    return PLAIN_PLACEMENT_WORK + u64(mesh.target_count) * mesh.primitives.count +
           (measures_joints ? pose.rig->meshes[node.mesh].joint_limit : 0);
}

void list_placements(Pose* pose) {
    Rig* rig = pose->rig;
    Plan* plan = &rig->plan;
    plan->moving_placements.count = 0;
    plan->still = {AABB_EMPTY};
    restart_runs(&pose->moving_placements, pose->geometry_version);
    u64 work = 0;
    for (u32 index = 0; index < pose->placements.count; index++) {
        const u32 owner = pose->placements[index].node;
        const RigNode& node = rig->nodes[owner];
        if (node.moving || plan->weights[owner].moving || (node.skin != NONE && rig->skins[node.skin].moving)) {
            push(&plan->moving_placements, index);
            add_run(&pose->moving_placements, {index, 1});
            work += placement_work(*pose, node);
        } else {
            plan->still.bounds = aabb_union(plan->still.bounds, pose->boxes[index]);
            plan->still.any_mirrored = plan->still.any_mirrored || rig_is_mirrored(pose->transforms[index]);
        }
    }
    plan->placement_grain = u32(
        max<u64>(PLACEMENT_WORK_GRAIN * plan->moving_placements.count / max<u64>(work, 1), RIG_MIN_PLACEMENT_GRAIN));
}

void list_materials(Pose* pose) {
    Plan* plan = &pose->rig->plan;
    plan->moving_materials.count = 0;
    restart_runs(&pose->moving_materials, pose->material_version);
    for (u32 material = 0; pose->rig->materials && material < pose->materials.count; material++) {
        if (!plan->materials[material].moving) continue;
        push(&plan->moving_materials, material);
        add_run(&pose->moving_materials, {material, 1});
    }
}

void list_moving(Pose* pose) {
    const Model& model = *pose->model;
    Rig* rig = pose->rig;
    Plan* plan = &rig->plan;
    list_nodes(rig);
    list_morphing_nodes(pose);
    list_skins(pose);
    list_placements(pose);
    list_materials(pose);

    plan->lights_move = plan->cameras_move = false;
    for (u32 node : rig->light_nodes)
        plan->lights_move |= rig->nodes[node].moving || plan->lights[model.nodes[node].light].moving;
    for (const PosedCamera& camera : pose->cameras)
        plan->cameras_move |= rig->nodes[camera.node].moving || plan->cameras[camera.index].moving;
}

} // namespace

void rig_plan(Pose* pose) {
    const Model& model = *pose->model;
    Rig* rig = pose->rig;
    Plan* plan = &rig->plan;
    const Mix previous = std::exchange(plan->mix, rig->mix);
    const bool redoes_all = std::exchange(rig->redoes_all, false);
    for (Target& target : plan->targets) target = {NONE, redoes_all};
    for (u32 clip = plan->mix.count, link = 0; clip-- > 0;) {
        plan->least_links[clip] = link;
        link = link_channels(plan, model, chosen_animations(model, plan->mix.clips[clip].animation), link);
    }
    for (const u32 node : rig->edits.recent) {
        plan->transforms[node].moving |= (rig->edits.nodes[node].planned & ~EDIT_WEIGHTS) != 0;
        plan->weights[node].moving |= (rig->edits.nodes[node].planned & EDIT_WEIGHTS) != 0;
    }

    plan->times = animation_range(model, plan->mix.count ? plan->mix.clips[0].animation : ANIMATION_NONE);
    plan->lasting = !redoes_all;
    for (u32 clip = 0; clip < previous.count; clip++) {
        for (const Animation& stopped : chosen_animations(model, previous.clips[clip].animation)) {
            for (const Channel& channel : model_range(model.channels, stopped.channels))
                plan->lasting &= std::exchange(channel_target(*plan, model, channel)->moving, true);
        }
    }
    list_moving(pose);
}

} // namespace vt
