#include "scene/rig.h"

namespace vt {
namespace {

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

// Backwards, since each channel goes to the front of its list.
void link_channels(Plan* plan, const Model& model, Slice<const Animation> animations) {
    u32 link = 0;
    for (usize animation = animations.count; animation-- > 0;) {
        const Range channels = animations[animation].channels;
        for (u32 channel = channels.first + channels.count; channel-- > channels.first;) {
            Target* target = channel_target(*plan, model, model.channels[channel]);
            plan->links[link] = {channel, target->first_link};
            *target = {link++, true};
        }
    }
}

void list_nodes(Rig* rig) {
    Plan* plan = &rig->plan;
    plan->trunk.count = plan->branches.count = plan->batch_ends.count = plan->morphing_nodes.count = 0;
    usize batch_start = 0;
    usize branch_end = 0; // in rig->order: where the subtree being listed ends
    for (usize at = 0; at < rig->order.count; at++) {
        const u32 index = rig->order[at];
        RigNode& node = rig->nodes[index];
        if (node.first_weight != NONE && plan->weights[index].moving) push(&plan->morphing_nodes, index);
        node.moving = plan->transforms[index].moving;
        if (!node.moving && node.parent != NONE) node.moving = rig->nodes[node.parent].moving;
        if (!node.moving) continue;
        if (node.subtree > RIG_NODE_GRAIN) {
            push(&plan->trunk, index);
            continue;
        }
        branch_end = max(branch_end, at + node.subtree);
        push(&plan->branches, index);
        if (at + 1 == branch_end && plan->branches.count - batch_start >= RIG_NODE_GRAIN) {
            batch_start = plan->branches.count;
            push(&plan->batch_ends, u32(batch_start));
        }
    }
    if (plan->branches.count > batch_start) push(&plan->batch_ends, u32(plan->branches.count));
}

void list_skins(Rig* rig, const Model& model) {
    rig->plan.moving_skins.count = 0;
    for (u32 index = 0; index < rig->skins.count; index++) {
        RigSkin& skin = rig->skins[index];
        skin.moving = false;
        for (const Joint& joint : model_range(model.joints, skin.joints)) skin.moving |= rig->nodes[joint.node].moving;
        if (skin.moving) push(&rig->plan.moving_skins, index);
    }
}

void list_placements(const Pose& pose) {
    Rig* rig = pose.rig;
    Plan* plan = &rig->plan;
    plan->moving_placements.count = 0;
    plan->still = {AABB_EMPTY};
    for (u32 index = 0; index < pose.placements.count; index++) {
        const u32 owner = pose.placements[index].node;
        const RigNode& node = rig->nodes[owner];
        if (node.moving || plan->weights[owner].moving || (node.skin != NONE && rig->skins[node.skin].moving)) {
            push(&plan->moving_placements, index);
        } else {
            plan->still.bounds = aabb_union(plan->still.bounds, pose.boxes[index]);
            plan->still.any_mirrored = plan->still.any_mirrored || rig_is_mirrored(pose.transforms[index]);
        }
    }
}

void list_moving(const Pose& pose) {
    const Model& model = *pose.model;
    Rig* rig = pose.rig;
    Plan* plan = &rig->plan;
    list_nodes(rig);
    list_skins(rig, model);
    list_placements(pose);

    plan->moving_materials.count = 0;
    for (u32 material = 0; rig->materials && material < model.materials.count; material++)
        if (plan->materials[material].moving) push(&plan->moving_materials, material);
    plan->lights_move = plan->cameras_move = false;
    for (u32 node : rig->light_nodes)
        plan->lights_move |= rig->nodes[node].moving || plan->lights[model.nodes[node].light].moving;
    for (const PosedCamera& camera : pose.cameras)
        plan->cameras_move |= rig->nodes[camera.node].moving || plan->cameras[camera.index].moving;
}

} // namespace

void rig_plan(Pose* pose, u32 animation, u32 previous) {
    const Model& model = *pose->model;
    Plan* plan = &pose->rig->plan;
    for (Target& target : plan->targets) target = {NONE, false};
    link_channels(plan, model, chosen_animations(model, animation));

    plan->lasting = true;
    for (const Animation& stopped : chosen_animations(model, previous)) {
        for (const Channel& channel : model_range(model.channels, stopped.channels))
            plan->lasting &= std::exchange(channel_target(*plan, model, channel)->moving, true);
    }
    list_moving(*pose);
}

void rig_plan_everything(Pose* pose) {
    Plan* plan = &pose->rig->plan;
    for (Target& target : plan->targets) target = {NONE, true};
    plan->lasting = false;
    list_moving(*pose);
}

} // namespace vt
