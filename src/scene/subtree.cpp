#include "scene/subtree.h"

#include "scene/rig.h"

namespace vt {

Slice<u32> subtree_placements(Arena* arena, const World& world, const Actor& actor, u32 node) {
    const Pose& pose = *actor.pose;
    const Rig& rig = *pose.rig;
    const Slice<u32> bits = arena_push_slice<u32>(arena, world.placement_count / 32 + 1);
    Scratch scratch(arena);
    bool* is_below = arena_push<bool>(scratch, rig.order.count);
    if (!bits.data || !is_below) return {};
    usize first = 0;
    while (node != NONE && rig.order[first] != node) first++;
    for (const u32 below : rig.order.sub(first, node == NONE ? rig.order.count : rig.nodes[node].subtree))
        is_below[below] = true;
    for (usize i = 0; i < pose.placements.count; i++) {
        const usize bit = actor.first_placement + i;
        bits[bit / 32] |= u32(is_below[pose.placements[i].node]) << bit % 32;
    }
    return bits;
}

} // namespace vt
