// Which placements belong to a node and those below it.
#pragma once

#include "scene/world.h"

namespace vt {

// A bit for each of the world's placements; NONE stands for all of the actor's nodes. The slice is null when memory
// runs out.
Slice<u32> subtree_placements(Arena* arena, const World& world, const Actor& actor, u32 node);

// A world that holds only those placements, as they are posed now. It is to be measured, and never posed or moved.
struct SubtreeView {
    Pose pose;
    Actor actor;
    Actor* list;
    World world;
};

// Fails only for lack of memory.
[[nodiscard]] bool subtree_view(Arena* arena, const World& world, const Actor& actor, u32 node, SubtreeView* view);

} // namespace vt
