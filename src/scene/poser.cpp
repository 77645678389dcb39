#include "scene/poser.h"

#include "asset/cluster_bounds.h"
#include "scene/rig.h"

namespace vt {
namespace {

Vec3 skin_vertex(const Transform* joints, const u32* influences, u32 count, Vec3 position) {
    f32x4 x = f32x4_zero(), y = x, z = x;
    for (u32 i = 0; i < count; i++) {
        const Transform& joint = joints[influences[i] & 0xffff];
        const f32 weight = f32(influences[i] >> 16) * (1.0f / 65535);
        x = x + to_f32x4(joint.x) * weight;
        y = y + to_f32x4(joint.y) * weight;
        z = z + to_f32x4(joint.z) * weight;
    }
    return transform_point(transform_to_mat4({to_vec4(x), to_vec4(y), to_vec4(z)}), position);
}

// With a margin for the rounding of a vertex that is transformed alone.
Aabb transformed_box(const Mat4& m, const Aabb& box) {
    const Vec3 far = max(vec_abs(box.min), vec_abs(box.max));
    Vec3 terms = vec_abs(to_vec3(m.columns[3]));
    for (usize axis = 0; axis < 3; axis++) terms += vec_abs(to_vec3(m.columns[axis])) * far[axis];
    const Aabb moved = aabb_transform(m, box);
    return {moved.min - terms * (16 * FLT_EPSILON), moved.max + terms * (16 * FLT_EPSILON)};
}

} // namespace

Aabb morph_range(const Model& model, const Primitive& primitive, const f32* weights) {
    Aabb sum = {};
    for (u32 i = 0; weights && i < primitive.targets.count; i++) {
        const MorphTarget& target = model.morph_targets[primitive.targets.first + i];
        if (weights[i] == 0 || target.positions == NONE || aabb_is_empty(target.bounds)) continue;
        const Vec3 a = target.bounds.min * weights[i], b = target.bounds.max * weights[i];
        sum = {sum.min + min(a, b), sum.max + max(a, b)};
    }
    return sum;
}

Poser poser_make(const Pose& pose, u32 placement_index, const Primitive& primitive) {
    const Placement& placement = pose.placements[placement_index];
    const bool skinned = placement.first_joint != NONE && primitive.influences != NONE;
    return {pose.model,
            &primitive,
            placement.first_weight != NONE ? pose.weights.data + placement.first_weight : nullptr,
            skinned ? pose.joints.data + placement.first_joint : nullptr,
            transform_to_mat4(pose.transforms[placement_index]),
            pose.rig->meshes[placement.mesh].joint_bounds};
}

void pose_vertices(const Poser& poser, Slice<const u32> vertices, Vec3* positions) {
    const Primitive& primitive = *poser.primitive;
    const u32* geometry = poser.model->geometry.data;
    auto read = [&](u32 stream, usize i) { return load_unaligned<Vec3>(geometry + stream + usize(3) * vertices[i]); };

    for (usize i = 0; i < vertices.count; i++) positions[i] = read(primitive.positions, i);
    for (u32 target = 0; poser.weights && target < primitive.targets.count; target++) {
        const u32 stream = poser.model->morph_targets[primitive.targets.first + target].positions;
        const f32 weight = poser.weights[target];
        if (weight == 0 || stream == NONE) continue;
        for (usize i = 0; i < vertices.count; i++) positions[i] += read(stream, i) * weight;
    }
    for (usize i = 0; poser.joints && i < vertices.count; i++) {
        const u32* influences = geometry + primitive.influences + usize(primitive.influence_count) * vertices[i];
        positions[i] = skin_vertex(poser.joints, influences, primitive.influence_count, positions[i]);
    }
    for (usize i = 0; i < vertices.count; i++) positions[i] = transform_point(poser.transform, positions[i]);
}

// A skinned vertex is a weighted mean of where its joints take it, and lies within the bounds of each of them.
Aabb poser_cluster_box(const Poser& poser, u32 cluster) {
    const auto bounds = load_unaligned<ClusterBounds>(poser.model->geometry.data + poser.primitive->clusters +
                                                      usize(cluster) * CLUSTER_BOUNDS_WORDS);
    const Vec3 half_size = bounds.half_size + vec_abs(bounds.center) * FLT_EPSILON;
    const Aabb rest = {bounds.center - half_size, bounds.center + half_size},
               morph = morph_range(*poser.model, *poser.primitive, poser.weights);
    auto morphed = [&](const Aabb& box) { return Aabb{box.min + morph.min, box.max + morph.max}; };
    if (!poser.joints) return transformed_box(poser.transform, morphed(rest));
    Aabb skinned = AABB_EMPTY;
    for (u32 joint = 0; joint < poser.primitive->joint_limit; joint++) {
        const Aabb pulled = aabb_intersection(rest, poser.joint_bounds[joint]);
        if (!aabb_is_empty(pulled))
            skinned = aabb_union(skinned, transformed_box(transform_to_mat4(poser.joints[joint]), morphed(pulled)));
    }
    return transformed_box(poser.transform, skinned);
}

Aabb poser_part_box(const Poser& poser, u32 part) {
    return poser_cluster_box(poser, cluster_count(poser.primitive->index_count) + part);
}

} // namespace vt
