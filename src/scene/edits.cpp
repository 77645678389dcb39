#include "scene/rig.h"

namespace vt {
namespace {

// Planning again costs more than following a node that has stopped, for a while.
constexpr u32 IDLE_UPDATES = 64;

bool reserve_nodes(Rig* rig) {
    RigEdits& edits = rig->edits;
    if (!edits.recent.data) edits.recent.data = arena_push_uninit<u32>(rig->arena, rig->order.count);
    if (edits.recent.data && !edits.nodes) edits.nodes = arena_push<NodeEdit>(rig->arena, rig->order.count);
    return edits.nodes != nullptr;
}

bool reserve_weights(Pose* pose) {
    f32*& weights = pose->rig->edits.weights;
    if (weights) return true;
    weights = arena_push_uninit<f32>(pose->rig->arena, pose->weights.count);
    for (usize i = 0; weights && i < pose->weights.count; i++) weights[i] = NAN;
    return weights != nullptr;
}

NodeEdit* touch(Pose* pose, u32 node, u32 parts) {
    RigEdits& edits = pose->rig->edits;
    NodeEdit* edit = &edits.nodes[node];
    if (edit->planned == 0) edits.recent.data[edits.recent.count++] = node;
    if (parts & ~edit->planned) pose->rig->plan.lasting = false;
    edit->planned |= u8(parts);
    edit->touched = edits.updates;
    pose->is_stale = true;
    return edit;
}

void copy_parts(Trs* to, const Trs& from, u32 parts) {
    if (parts & EDIT_TRANSLATION) to->translation = from.translation;
    if (parts & EDIT_ROTATION) to->rotation = from.rotation;
    if (parts & EDIT_SCALE) to->scale = from.scale;
}

void reset_one(Pose* pose, u32 node, u32 parts) {
    Rig* rig = pose->rig;
    parts &= rig->edits.nodes[node].set;
    if (parts == 0) return;
    NodeEdit* edit = touch(pose, node, parts);
    edit->set &= u8(~parts);
    copy_parts(&edit->local, node_rest(*pose->model, node), parts);
    for (usize i = 0; parts & EDIT_WEIGHTS && i < pose_node_weights(*pose, node).count; i++)
        rig->edits.weights[rig->nodes[node].first_weight + i] = NAN;
}

void redo_all(Pose* pose) { pose->is_stale = pose->rig->redoes_all = true; }

} // namespace

void rig_forget_idle_edits(Rig* rig) {
    RigEdits& edits = rig->edits;
    if (++edits.updates % IDLE_UPDATES != 0) return;
    usize kept = 0;
    for (const u32 node : edits.recent) {
        if (edits.updates - edits.nodes[node].touched <= IDLE_UPDATES)
            edits.recent[kept++] = node;
        else
            edits.nodes[node].planned = 0;
    }
    if (std::exchange(edits.recent.count, kept) != kept) rig->plan.lasting = false;
}

bool pose_move_node(Pose* pose, u32 node, u32 parts, const Trs& local) {
    if (parts == 0) return true;
    if (!reserve_nodes(pose->rig)) return false;
    NodeEdit* edit = touch(pose, node, parts);
    if (!(edit->set & EDIT_TRANSFORM)) edit->local = node_rest(*pose->model, node);
    edit->set |= u8(parts);
    copy_parts(&edit->local, local, parts);
    return true;
}

bool pose_show_node(Pose* pose, u32 node, bool shown) {
    if (!reserve_nodes(pose->rig)) return false;
    NodeEdit* edit = touch(pose, node, EDIT_VISIBILITY);
    edit->set |= EDIT_VISIBILITY;
    edit->shown = shown;
    return true;
}

bool pose_set_weights(Pose* pose, u32 node, u32 first, Slice<const f32> weights) {
    if (weights.count == 0) return true;
    Rig* rig = pose->rig;
    if (!reserve_nodes(rig) || !reserve_weights(pose)) return false;
    touch(pose, node, EDIT_WEIGHTS)->set |= EDIT_WEIGHTS;
    memcpy(rig->edits.weights + rig->nodes[node].first_weight + first, weights.data, weights.count * sizeof(f32));
    return true;
}

void pose_reset_node(Pose* pose, u32 node, u32 parts) {
    if (!pose->rig->edits.nodes) return;
    if (node != NONE) return reset_one(pose, node, parts);
    for (u32 each = 0; each < pose->rig->order.count; each++) reset_one(pose, each, parts);
}

bool pose_isolate(Pose* pose, u32 node) {
    Rig* rig = pose->rig;
    RigEdits& edits = rig->edits;
    if (node == NONE && !edits.isolates) return true;
    if (!edits.is_left_out) edits.is_left_out = arena_push_uninit<bool>(rig->arena, rig->order.count);
    if (!edits.is_left_out) return false;
    edits.isolates = node != NONE;
    redo_all(pose);
    if (node == NONE) return true;
    memset(edits.is_left_out, true, rig->order.count);
    for (const u32 below : rig_subtree(*rig, node)) edits.is_left_out[below] = false;
    return true;
}

void pose_show(Pose* pose, bool shown) {
    if (std::exchange(pose->rig->edits.hides_all, !shown) == shown) redo_all(pose);
}

bool pose_is_shown(const Pose& pose) { return !pose.rig->edits.hides_all; }

void pose_ignore_edits(Pose* pose, bool ignore) {
    RigEdits& edits = pose->rig->edits;
    if (std::exchange(edits.are_ignored, ignore) != ignore && (edits.nodes || edits.isolates || edits.hides_all))
        redo_all(pose);
}

PosedNode pose_node(const Pose& pose, u32 node) {
    const Rig& rig = *pose.rig;
    const NodeValues values = rig_node_values(pose, node);
    const u32 edited = rig.edits.nodes ? rig.edits.nodes[node].set : 0;
    const bool keeps_matrix = pose.model->nodes[node].matrix != NONE && !(edited & EDIT_TRANSFORM);
    const bool is_left_out = rig.edits.isolates && rig.edits.is_left_out[node];
    return {keeps_matrix ? node_rest(*pose.model, node) : Trs{values.translation, values.rotation, values.scale},
            edited, values.visible != 0, rig.nodes[node].in_scene && !rig.nodes[node].hidden && !is_left_out};
}

const DAffine& pose_node_world(const Pose& pose, u32 node) { return pose.rig->worlds[node]; }

Slice<const f32> pose_node_weights(const Pose& pose, u32 node) {
    const RigNode& state = pose.rig->nodes[node];
    if (state.first_weight == NONE) return {};
    return pose.weights.sub(state.first_weight, pose.model->meshes[state.mesh].target_count);
}

Slice<const SkeletonJoint> pose_skeleton(Pose* pose) {
    Rig* rig = pose->rig;
    if (rig->skeleton.data) return rig->skeleton;
    const Model& model = *pose->model;
    Scratch scratch(rig->arena);
    bool* is_joint = arena_push<bool>(scratch, rig->order.count);
    u32* nearest = arena_push_uninit<u32>(scratch, rig->order.count); // the joint at or above each node
    if (!is_joint || !nearest) return {};
    rig->skeleton.data = arena_push_uninit<SkeletonJoint>(rig->arena, min(model.joints.count, rig->order.count));
    if (!rig->skeleton.data) return {};
    for (const Joint& joint : model.joints) is_joint[joint.node] = rig->nodes[joint.node].in_scene;
    for (const RigSkin& skin : rig->skins)
        for (const Joint& joint : model_range(model.joints, skin.joints)) is_joint[joint.node] = true;
    for (const u32 node : rig->order) {
        const u32 parent = rig->nodes[node].parent, above = parent == NONE ? NONE : nearest[parent];
        nearest[node] = is_joint[node] ? u32(rig->skeleton.count) : above;
        if (is_joint[node]) rig->skeleton.data[rig->skeleton.count++] = {node, above};
    }
    return rig->skeleton;
}

} // namespace vt
