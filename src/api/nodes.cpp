// The nodes of an instance.
#include "api/world.h"

#include "scene/edits.h"
#include "scene/subtree.h"

namespace vt {
namespace {

static_assert(VT_NODE_TRANSLATION == EDIT_TRANSLATION && VT_NODE_ROTATION == EDIT_ROTATION &&
              VT_NODE_SCALE == EDIT_SCALE && VT_NODE_WEIGHTS == EDIT_WEIGHTS && VT_NODE_VISIBILITY == EDIT_VISIBILITY);

enum class Nodes { One, OneOrAll };

// Runs `body(const InstanceEntry&, Pose*, Error*)`.
template <typename Body>
vt_result with_node(vt_context* context, vt_instance instance, u32 node, Nodes allowed, vt_error* out, Body body) {
    return with_instance(context, instance, out, [&](const InstanceEntry& entry, Error* error) {
        Pose* pose = entry.instance->actor.pose;
        return ((node == VT_NO_INDEX && allowed == Nodes::OneOrAll) ||
                require_index(node, pose->model->nodes.count, "node", "model", error)) &&
               body(entry, pose, error);
    });
}

bool require_weights(const Pose& pose, u32 node, u32 first, Slice<const f32> weights, Error* error) {
    const usize count = pose_node_weights(pose, node).count;
    return require(weights.data || weights.count == 0, "the weights are null", error) &&
           (range_fits(first, weights.count, count) ||
            fail(error, ErrorCode::InvalidArgument, "there are no %zu morph weights from %u on: node %u has %zu",
                 weights.count, first, node, count));
}

DVec3 node_position(const Actor& actor, u32 node) {
    return transform_point(actor.root, node == NONE ? DVec3{} : pose_node_world(*actor.pose, node).columns[3]);
}

bool view_subtree(vt_context* context, const InstanceEntry& entry, u32 node, Arena* arena, SubtreeView* view,
                  Error* error) {
    // The world's origin may have to follow an instance that has moved.
    if (!world_update(&entry.scene->world, context->pool) ||
        !subtree_view(arena, entry.scene->world, entry.instance->actor, node, view))
        return fail_memory(error);
    if (aabb_is_empty(view->pose.bounds)) view->world.origin = node_position(entry.instance->actor, node);
    return true;
}

} // namespace
} // namespace vt

using namespace vt;

vt_result vt_instance_isolate(vt_context* context, vt_instance instance, uint32_t node, vt_error* out) {
    return with_node(
        context, instance, node, Nodes::OneOrAll, out,
        [&](const InstanceEntry&, Pose* pose, Error* error) { return pose_isolate(pose, node) || fail_memory(error); });
}

vt_result vt_node_set_transform(vt_context* context, vt_instance instance, uint32_t node, uint32_t properties,
                                const vt_transform* transform, vt_error* out) {
    return with_node(context, instance, node, Nodes::One, out, [&](const InstanceEntry&, Pose* pose, Error* error) {
        Trs local;
        return require(properties <= EDIT_TRANSFORM, "only translation, rotation and scale can be moved", error) &&
               read_transform(transform, &local, error) &&
               (pose_move_node(pose, node, properties, local) || fail_memory(error));
    });
}

vt_result vt_node_set_shown(vt_context* context, vt_instance instance, uint32_t node, bool shown, vt_error* out) {
    return with_node(context, instance, node, Nodes::One, out, [&](const InstanceEntry&, Pose* pose, Error* error) {
        return pose_show_node(pose, node, shown) || fail_memory(error);
    });
}

vt_result vt_node_set_weights(vt_context* context, vt_instance instance, uint32_t node, uint32_t first, uint32_t count,
                              const float* weights, vt_error* out) {
    return with_node(context, instance, node, Nodes::One, out, [&](const InstanceEntry&, Pose* pose, Error* error) {
        if (!require_weights(*pose, node, first, {weights, count}, error)) return false;
        for (u32 i = 0; i < count; i++)
            if (!require(isfinite(weights[i]), "a morph weight is not finite", error)) return false;
        return pose_set_weights(pose, node, first, {weights, count}) || fail_memory(error);
    });
}

vt_result vt_node_reset(vt_context* context, vt_instance instance, uint32_t node, uint32_t properties, vt_error* out) {
    return with_node(
        context, instance, node, Nodes::OneOrAll, out, [&](const InstanceEntry&, Pose* pose, Error* error) {
            constexpr u32 KNOWN = VT_NODE_TRANSFORM | VT_NODE_WEIGHTS | VT_NODE_VISIBILITY;
            if (!require(properties <= KNOWN || properties == VT_NODE_ALL, "a property to reset is unknown", error))
                return false;
            pose_reset_node(pose, node, properties & KNOWN);
            return true;
        });
}

vt_result vt_node_weights(vt_context* context, vt_instance instance, uint32_t node, uint32_t first, uint32_t count,
                          float* weights, vt_error* out) {
    return with_node(context, instance, node, Nodes::One, out, [&](const InstanceEntry&, Pose* pose, Error* error) {
        if (!require_weights(*pose, node, first, {weights, count}, error)) return false;
        pose_update(pose, context->pool);
        for (u32 i = 0; i < count; i++) weights[i] = pose_node_weights(*pose, node)[first + i];
        return true;
    });
}

vt_result vt_node_describe(vt_context* context, vt_instance instance, uint32_t node, vt_node_info* info,
                           vt_error* out) {
    return with_node(
        context, instance, node, Nodes::One, out, [&](const InstanceEntry& entry, Pose* pose, Error* error) {
            pose_update(pose, context->pool);
            const PosedNode posed = pose_node(*pose, node);
            vt_node_info result = {0, posed.edited, posed.shown, posed.visible, public_transform(posed.local)};
            const DAffine world = entry.instance->actor.root * pose_node_world(*pose, node);
            for (usize i = 0; i < 4; i++) store_unaligned(&result.world[4 * i], world.columns[i]);
            result.world[15] = 1;
            return write_struct(result, info, error);
        });
}

vt_result vt_node_bounds(vt_context* context, vt_instance instance, uint32_t node, vt_bounds* bounds, vt_error* out) {
    return with_node(context, instance, node, Nodes::OneOrAll, out,
                     [&](const InstanceEntry& entry, Pose*, Error* error) {
                         Scratch scratch;
                         SubtreeView view;
                         if (!view_subtree(context, entry, node, scratch, &view, error)) return false;
                         Aabb box = world_exact_bounds(view.world, context->pool);
                         vt_bounds result = {0, aabb_is_empty(box)};
                         if (result.empty) box = {};
                         write_vector(view.world.origin + to_dvec3(box.min), result.min);
                         write_vector(view.world.origin + to_dvec3(box.max), result.max);
                         return write_struct(result, bounds, error);
                     });
}

vt_result vt_node_frame(vt_context* context, vt_instance instance, uint32_t node, const vt_framing* given,
                        vt_camera* camera, vt_error* out) {
    return with_node(
        context, instance, node, Nodes::OneOrAll, out, [&](const InstanceEntry& entry, Pose*, Error* error) {
            Scratch scratch;
            SubtreeView view;
            vt_framing framing;
            if (!read_struct(given, &framing, error) || !view_subtree(context, entry, node, scratch, &view, error))
                return false;
            framing.struct_size = sizeof framing;
            framing.whole_animation = false;
            return write_framed_camera(context, view.world, &framing, camera, error);
        });
}

vt_result vt_instance_joints(vt_context* context, vt_instance instance, vt_joint* joints, uint32_t capacity,
                             uint32_t* count, vt_error* out) {
    return with_instance(context, instance, out, [&](const InstanceEntry& entry, Error* error) {
        if (!require(count && (joints || capacity == 0), "there is nowhere to put the joints", error)) return false;
        const Actor& actor = entry.instance->actor;
        const Slice<const SkeletonJoint> skeleton = pose_skeleton(actor.pose);
        if (!skeleton.data) return fail_memory(error);
        pose_update(actor.pose, context->pool);
        *count = u32(skeleton.count);
        for (u32 i = 0; i < min(capacity, *count); i++) {
            vt_joint joint = {0, skeleton[i].node, skeleton[i].parent};
            write_vector(node_position(actor, skeleton[i].node), joint.position);
            if (!write_element(joint, joints, i, error)) return false;
        }
        return true;
    });
}
