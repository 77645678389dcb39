#include "asset/node_lists.h"

namespace vt {

bool node_lists_build(NodeLists* lists, const Model& model, Arena* arena) {
    if (lists->children) return true;
    const NodeLists made = {arena_push<u32>(arena, model.nodes.count), arena_push<u32>(arena, model.nodes.count),
                            arena_push<u32>(arena, model.joints.count)};
    if (!made.child_ends || !made.children || !made.joints) return false;
    for (const Node& node : model.nodes)
        if (node.parent != NONE) made.child_ends[node.parent]++;
    for (u32 node = 0, total = 0; node < model.nodes.count; node++)
        total += std::exchange(made.child_ends[node], total);
    for (u32 node = 0; node < model.nodes.count; node++)
        if (model.nodes[node].parent != NONE) made.children[made.child_ends[model.nodes[node].parent]++] = node;
    for (usize i = 0; i < model.joints.count; i++) made.joints[i] = model.joints[i].node;
    *lists = made;
    return true;
}

Slice<const u32> node_children(const NodeLists& lists, u32 node) {
    const u32 first = node ? lists.child_ends[node - 1] : 0;
    return {lists.children + first, lists.child_ends[node] - first};
}

Trs node_rest(const Model& model, u32 node) {
    const Node& source = model.nodes[node];
    Trs rest = {source.translation, source.rotation, source.scale};
    if (source.matrix == NONE) return rest;
    Vec3 rounded;
    mat4_to_trs(daffine_to_mat4(model.node_matrices[source.matrix]), &rounded, &rest.rotation, &rest.scale);
    rest.translation = model.node_matrices[source.matrix].columns[3];
    return rest;
}

} // namespace vt
