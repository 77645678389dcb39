#include "scene/subtree.h"

#include "scene/rig.h"

namespace vt {

Slice<const u32> rig_subtree(const Rig& rig, u32 node) {
    if (node == NONE) return rig.order;
    usize first = 0;
    while (rig.order[first] != node) first++;
    return rig.order.sub(first, rig.nodes[node].subtree);
}

Slice<u32> subtree_placements(Arena* arena, const World& world, const Actor& actor, u32 node) {
    const Pose& pose = *actor.pose;
    const Rig& rig = *pose.rig;
    const Slice<u32> bits = arena_push_slice<u32>(arena, world.placement_count / 32 + 1);
    Scratch scratch(arena);
    bool* is_below = arena_push<bool>(scratch, rig.order.count);
    if (!bits.data || !is_below) return {};
    for (const u32 below : rig_subtree(rig, node)) is_below[below] = true;
    for (usize i = 0; i < pose.placements.count; i++) {
        const usize bit = actor.first_placement + i;
        bits[bit / 32] |= u32(is_below[pose.placements[i].node]) << bit % 32;
    }
    return bits;
}

bool subtree_view(Arena* arena, const World& world, const Actor& actor, u32 node, SubtreeView* view) {
    const Pose& whole = *actor.pose;
    view->pose = whole;
    view->actor = actor;
    view->actor.pose = &view->pose;
    view->actor.first_placement = 0;
    view->list = &view->actor;
    view->world = {.actors = {&view->list, 1}, .origin = world.origin, .placement_count = u32(whole.placements.count)};
    const Slice<u32> bits = subtree_placements(arena, view->world, view->actor, node);
    usize count = 0;
    for (const u32 word : bits) count += count_bits(word);
    auto* placements = arena_push_uninit<Placement>(arena, count);
    auto* transforms = arena_push_uninit<Transform>(arena, count);
    auto* boxes = arena_push_uninit<Aabb>(arena, count);
    if (!bits.data || !placements || !transforms || !boxes) return false;

    Pose& part = view->pose;
    part.placements = {placements, count};
    part.transforms = {transforms, count};
    part.boxes = {boxes, count};
    part.bounds = AABB_EMPTY;
    for (usize word = 0, next = 0; word < bits.count; word++) {
        for (u32 left = bits[word]; left; left &= left - 1, next++) {
            const usize at = 32 * word + lowest_bit(left);
            placements[next] = whole.placements[at];
            transforms[next] = whole.transforms[at];
            boxes[next] = whole.boxes[at];
            part.bounds = aabb_union(part.bounds, boxes[next]);
        }
    }
    return true;
}

} // namespace vt
