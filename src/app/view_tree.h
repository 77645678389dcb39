// A scene's nodes as the rows of an outline. Nothing here recurses, and the rows change only when asked to.
#pragma once

#include "app/session.h"

#include <vitrine/inspect.h>

namespace vt {

struct TreeNode {
    u32 place; // in `order`; NONE when the scene lacks the node
    u32 end;   // the place after all that is below it
    u32 parent, depth;
    bool is_open, is_joint;
};

struct NodeTree {
    Array<TreeNode> nodes; // by the file's index
    Array<u32> order;      // depth first
    Array<u32> rows;       // those of `order` that are listed
    Array<u32> morphing;   // those whose mesh has morph targets
};

[[nodiscard]] bool tree_build(NodeTree* tree, vt_context* context, vt_model model, u32 scene_pick, Error* error);
void tree_free(NodeTree* tree);

inline bool tree_has(const NodeTree& tree, u32 node) {
    return node < tree.nodes.count && tree.nodes[node].place != NONE;
}
inline bool tree_has_children(const NodeTree& tree, u32 node) {
    return tree.nodes[node].end > tree.nodes[node].place + 1;
}

// Lists the nodes whose parents are open or, with a filter, all whose names hold it in any letter case.
void tree_list(NodeTree* tree, vt_context* context, vt_model model, Str filter);
void tree_open_above(NodeTree* tree, u32 node);
// NONE when the node is not listed.
u32 tree_row(const NodeTree& tree, u32 node);

} // namespace vt
