#include "app/view_tree.h"

namespace vt {

static bool note_node(NodeTree* tree, vt_context* context, vt_model model, u32 node, const vt_model_node_info& info) {
    vt_mesh_info mesh = {sizeof mesh};
    if (info.mesh != NONE) vt_model_mesh(context, model, info.mesh, &mesh, nullptr);
    const u32 place = u32(tree->order.count);
    tree->nodes[node] = {place, place + 1, info.parent, info.parent == NONE ? 0 : tree->nodes[info.parent].depth + 1};
    return array_push(&tree->order, node) && (!mesh.morph_target_count || array_push(&tree->morphing, node));
}

static void mark_joints(NodeTree* tree, vt_context* context, vt_model model) {
    vt_skin_info skin = {sizeof skin};
    for (u32 i = 0; vt_model_skin(context, model, i, &skin, nullptr) == VT_OK; i++)
        for (u32 joint = 0; joint < skin.joint_count; joint++) tree->nodes[skin.joints[joint]].is_joint = true;
}

// Opens whole levels for as long as they fit on a screen or so.
static void open_first_levels(NodeTree* tree) {
    constexpr u32 ROWS = 24;
    u32 counts[ROWS + 1] = {}, depth = 0;
    for (const u32 node : tree->order) counts[min(tree->nodes[node].depth, ROWS)]++;
    for (u32 rows = counts[0]; depth < ROWS && (rows += counts[depth + 1]) <= ROWS;) depth++;
    if (counts[0] == 1) depth = max(depth, 1u);
    for (TreeNode& node : tree->nodes) node.is_open = node.depth < depth;
}

bool tree_build(NodeTree* tree, vt_context* context, vt_model model, u32 scene_pick, Error* error) {
    Array<u32> waiting = {};
    defer { array_free(&waiting); };
    auto push_reversed = [&](const u32* nodes, u32 count) {
        u32* room = array_extend(&waiting, count);
        for (u32 i = 0; room && i < count; i++) room[i] = nodes[count - 1 - i];
        return room != nullptr;
    };
    const u32* roots;
    u32 root_count;
    if (!api_call(error, vt_model_roots, context, model, scene_pick, &roots, &root_count)) return false;
    if (!array_resize(&tree->nodes, vt_model_count(context, model, VT_LIST_NODES)) ||
        !array_reserve(&tree->rows, tree->nodes.count) || !push_reversed(roots, root_count))
        return fail_memory(error);
    for (TreeNode& node : tree->nodes) node.place = NONE;

    while (waiting.count) {
        const u32 node = array_pop(&waiting);
        vt_model_node_info info = {sizeof info};
        if (tree_has(*tree, node)) continue;
        if (!api_call(error, vt_model_node, context, model, node, &info)) return false;
        if (!tree_has(*tree, info.parent)) info.parent = NONE;
        if (!note_node(tree, context, model, node, info) || !push_reversed(info.children, info.child_count))
            return fail_memory(error);
    }
    for (usize place = tree->order.count; place-- > 0;) {
        const TreeNode& node = tree->nodes[tree->order[place]];
        if (node.parent != NONE) tree->nodes[node.parent].end = max(tree->nodes[node.parent].end, node.end);
    }
    mark_joints(tree, context, model);
    open_first_levels(tree);
    return true;
}

void tree_free(NodeTree* tree) {
    array_free(&tree->nodes);
    array_free(&tree->order);
    array_free(&tree->rows);
    array_free(&tree->morphing);
}

void tree_list(NodeTree* tree, vt_context* context, vt_model model, Str filter) {
    array_clear(&tree->rows);
    for (u32 place = 0; place < tree->order.count;) {
        const u32 node = tree->order[place];
        if (!filter.count || str_contains_ignore_case(vt_model_name(context, model, VT_LIST_NODES, node), filter))
            tree->rows.data[tree->rows.count++] = node;
        place = filter.count || tree->nodes[node].is_open ? place + 1 : tree->nodes[node].end;
    }
}

void tree_open_above(NodeTree* tree, u32 node) {
    while ((node = tree->nodes[node].parent) != NONE) tree->nodes[node].is_open = true;
}

u32 tree_row(const NodeTree& tree, u32 node) {
    for (u32 row = 0; row < tree.rows.count; row++)
        if (tree.rows[row] == node) return row;
    return NONE;
}

} // namespace vt
