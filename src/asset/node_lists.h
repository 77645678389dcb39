// What only those who browse a model need, and a load therefore leaves out.
#pragma once

#include "asset/model.h"
#include "base/arena.h"

namespace vt {

// `NodeLists lists = {};` is not built yet.
struct NodeLists {
    u32* child_ends; // where each node's run of `children` ends
    u32* children;
    u32* joints; // the node of each of Model::joints
};

// Does nothing the second time. Fails only for lack of memory.
[[nodiscard]] bool node_lists_build(NodeLists* lists, const Model& model, Arena* arena);
// In rising order.
Slice<const u32> node_children(const NodeLists& lists, u32 node);

struct Trs {
    DVec3 translation;
    Quat rotation;
    Vec3 scale;
};

// A matrix is taken apart.
Trs node_rest(const Model& model, u32 node);

} // namespace vt
