#include "scene/subtree.h"

#include "scene/rig.h"

namespace vt {

Slice<u32> subtree_placements(Arena* arena, const Pose& pose, u32 node) {
    const Rig& rig = *pose.rig;
    const Slice<u32> bits = arena_push_slice<u32>(arena, pose.placements.count / 32 + 1);
    Scratch scratch(arena);
    bool* is_below = arena_push<bool>(scratch, rig.order.count);
    if (!bits.data || !is_below) return {};
    usize first = 0;
    while (rig.order[first] != node) first++;
    for (const u32 below : rig.order.sub(first, rig.nodes[node].subtree)) is_below[below] = true;
    for (usize i = 0; i < pose.placements.count; i++) bits[i / 32] |= u32(is_below[pose.placements[i].node]) << i % 32;
    return bits;
}

} // namespace vt
