// Moves the origin of a mesh that lies far from it. Meshes that share positions must share a pivot, so they are put in
// groups first.
#include "asset/streams.h"

namespace vt {
namespace {

// In radii of the group. That far out, a float has six bits fewer for the detail.
constexpr f32 PIVOT_DISTANCE = 64;

struct Group {
    u32 leader; // itself for the one that holds the rest
    Aabb bounds;
    bool skinned;
};

Group& group_of(Group* groups, u32 mesh) {
    while (groups[mesh].leader != mesh) mesh = groups[mesh].leader = groups[groups[mesh].leader].leader;
    return groups[mesh];
}

// A float itself, so that taking it off the nearby positions is exact.
Vec3 group_pivot(const Group& group) {
    if (group.skinned || aabb_is_empty(group.bounds)) return {};
    const Vec3 center = aabb_center(group.bounds);
    return max_component(vec_abs(center)) > PIVOT_DISTANCE * max_component(aabb_half_size(group.bounds)) ? center
                                                                                                         : Vec3{};
}

} // namespace

bool pivots_choose(Cook* cook, const Geometry& geometry, Slice<Mesh> meshes, Slice<Primitive> primitives) {
    Group* groups = arena_push<Group>(&cook->arena, meshes.count);
    u32* first_users = arena_push<u32>(&cook->arena, geometry.streams.count); // one more than the mesh, or 0
    if (!groups || !first_users) return fail_memory(cook->error);
    auto each_primitive = [&](auto visit) {
        for (u32 mesh = 0; mesh < meshes.count; mesh++)
            for (u32 i = meshes[mesh].primitives.first, end = i + meshes[mesh].primitives.count; i < end; i++)
                visit(mesh, primitives[i], geometry.primitives[i].positions);
    };
    for (u32 mesh = 0; mesh < meshes.count; mesh++) groups[mesh] = {mesh, AABB_EMPTY};
    each_primitive([&](u32 mesh, const Primitive&, u32 stream) {
        if (!first_users[stream]) first_users[stream] = mesh + 1;
        const u32 leader = group_of(groups, first_users[stream] - 1).leader;
        group_of(groups, mesh).leader = leader;
    });
    each_primitive([&](u32 mesh, const Primitive& primitive, u32) {
        Group& group = group_of(groups, mesh);
        group.bounds = aabb_union(group.bounds, primitive.bounds);
        group.skinned |= primitive.influences != NONE;
    });
    each_primitive([&](u32 mesh, Primitive& primitive, u32 stream) {
        const Vec3 pivot = group_pivot(group_of(groups, mesh));
        if (pivot == Vec3{}) return;
        meshes[mesh].pivot = to_dvec3(pivot);
        primitive.bounds = {primitive.bounds.min - pivot, primitive.bounds.max - pivot};
        if (std::exchange(first_users[stream], 0) == 0) return; // moved already
        for (Vec3& position : stream_elements<Vec3>(geometry, stream)) position -= pivot;
    });
    return true;
}

} // namespace vt
