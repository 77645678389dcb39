// The panel's tree of nodes. Only the rows that show are described.
#include "app/viewer.h"

namespace vt {

constexpr f32 ROW = 24, INDENT = 14;

static Icon node_icon(const Viewer* viewer, u32 node) {
    vt_model_node_info info = {sizeof info};
    vt_model_node(context_of(viewer), viewer->document.model, node, &info, nullptr);
    if (info.mesh != NONE) return Icon::Cube;
    if (info.camera != NONE) return Icon::Camera;
    if (info.light != NONE) return Icon::Light;
    return viewer->document.tree.nodes[node].is_joint ? Icon::Bone : Icon::Node;
}

// Returns whether the node was opened or closed.
static bool describe_row(Viewer* viewer, Rect row, u32 node, f32 indent) {
    Ui* ui = &viewer->ui;
    Document* document = &viewer->document;
    const UiId id = ui_id("node", node), eye_id = ui_id("eye", node), fold_id = ui_id("fold", node);
    const bool is_selected = node == document->selected,
               is_hovered = ui->hot == id || ui->hot == eye_id || ui->hot == fold_id;
    vt_node_info state = {sizeof state};
    vt_node_describe(context_of(viewer), document->instance, node, &state, nullptr);

    ui_fill(ui, row, is_selected ? COLOR_CHOSEN : is_hovered && !ui->active ? 0xffffff10 : 0, UI_RADIUS);
    const Touch touch = ui_touch(ui, id, row);
    if (touch.pressed) select_node(viewer, node);
    if (touch.double_clicked) steering_frame(viewer, node);

    const Rect eye = cut_right(&row, 28);
    const Touch eye_touch = ui_touch(ui, eye_id, eye);
    if (eye_touch.clicked) attempt(viewer, document_toggle_node, document, node);
    if (is_hovered || is_selected || !state.shown)
        ui_icon(ui, eye, state.shown ? Icon::Eye : Icon::EyeShut, eye_touch.hovered ? COLOR_TEXT : COLOR_DIM, 14);
    ui_tip(ui, eye_id, eye, state.shown ? "Hide" : "Show", "X");

    cut_left(&row, indent);
    const Rect fold = cut_left(&row, *viewer->panel.filter.text ? 4 : 20);
    bool folds = false;
    if (tree_has_children(document->tree, node) && !*viewer->panel.filter.text) {
        const Touch fold_touch = ui_touch(ui, fold_id, fold);
        document->tree.nodes[node].is_open ^= folds = fold_touch.pressed;
        ui_icon(ui, fold, document->tree.nodes[node].is_open ? Icon::Down : Icon::Right,
                fold_touch.hovered ? COLOR_TEXT : COLOR_DIM, 11);
    }
    const Icon icon = node_icon(viewer, node);
    ui_icon(ui, cut_left(&row, 16, 6), icon,
            !state.visible       ? COLOR_FAINT
            : icon == Icon::Cube ? COLOR_ACCENT
                                 : COLOR_DIM,
            14);
    ui_text(ui, row, entry_label(viewer, VT_LIST_NODES, "Node", node), {state.visible ? COLOR_TEXT : COLOR_FAINT});
    return folds;
}

static void describe_tree(Viewer* viewer, Rect view) {
    Ui* ui = &viewer->ui;
    SidePanel* panel = &viewer->panel;
    const NodeTree& tree = viewer->document.tree;
    UiScroll* scroll = &panel->scrolls[TAB_NODES];
    if (std::exchange(panel->reveals_selection, false))
        if (const u32 row = tree_row(tree, viewer->document.selected); row != NONE)
            ui_scroll_reveal(scroll, f64(row) * ROW, ROW, view.height);
    if (!tree.rows.count)
        ui_text(ui, {view.x, view.y, view.width, 2 * ROW},
                *panel->filter.text ? "No node has such a name" : "The scene is empty",
                {COLOR_FAINT, TEXT_BODY, VT_ALIGN_CENTER});

    ScrollArea area = ui_scroll_begin(ui, ui_id("tree"), view, scroll);
    const RowRange range = ui_scroll_rows(&area, tree.rows.count, ROW);
    // However deep the rows are, their indents share a part of the width.
    u32 shallowest = NONE, deepest = 0;
    for (usize i = range.first; i < range.end; i++) {
        shallowest = min(shallowest, tree.nodes[tree.rows[i]].depth);
        deepest = max(deepest, tree.nodes[tree.rows[i]].depth);
    }
    const f32 room = 0.4f * view.width;
    const u32 base = f32(deepest) * INDENT > room ? shallowest : 0;
    const f32 step = *panel->filter.text ? 0 : min(INDENT, room / f32(max(deepest - base, 1u)));

    bool has_folded = false;
    for (usize i = range.first; i < min(range.end, tree.rows.count); i++)
        has_folded |= describe_row(viewer, inset(cut_top(&area.column, ROW), 10, 0), tree.rows[i],
                                   step * f32(tree.nodes[tree.rows[i]].depth - base));
    ui_scroll_rows_end(ui, area);
    if (has_folded) list_nodes(viewer);
}

static void describe_buttons(Viewer* viewer, Rect row) {
    Ui* ui = &viewer->ui;
    const Document& document = viewer->document;
    const bool has_selection = document.selected != NONE, isolates = document.edits.isolated != NONE;
    bool is_hidden = false;
    for (const u32 node : document.edits.hidden) is_hidden |= node == document.selected;
    const f32 width = (row.width - 2 * UI_GAP) / 3;
    if (ui_button(ui, cut_left(&row, width, UI_GAP), "Hide", is_hidden ? ButtonKind::Chosen : enabled_if(has_selection),
                  "Hide the selection", "X"))
        hide_selection(viewer);
    if (ui_button(ui, cut_left(&row, width, UI_GAP), "Isolate",
                  isolates ? ButtonKind::Chosen : enabled_if(has_selection), "Show only the selection", "I"))
        isolate_selection(viewer);
    if (ui_button(ui, row, "Show all", enabled_if(isolates || document.edits.hidden.count), "Undo hiding and isolating",
                  "U"))
        show_all(viewer);
}

void nodes_describe(Viewer* viewer, Rect area) {
    Ui* ui = &viewer->ui;
    SidePanel* panel = &viewer->panel;
    cut_top(&area, 10);
    const usize count = viewer->document.tree.order.count;
    const char* hint = ui_format(ui, "Filter %s node%s", format_count(count).text, count == 1 ? "" : "s");
    if (ui_field(ui, ui_id("filter"), inset(cut_top(&area, 28, UI_GAP), UI_MARGIN, 0), hint, &panel->filter)) {
        Document* document = &viewer->document;
        if (!*panel->filter.text && document->selected != NONE) tree_open_above(&document->tree, document->selected);
        list_nodes(viewer);
        panel->scrolls[TAB_NODES] = {};
        panel->reveals_selection = true;
    }

    // The split stays put when the selection changes, so that no row moves from under the pointer.
    const f32 tree_height = max(min(floorf(0.42f * (area.height - UI_ROW) / ROW), f32(count)), 2.f) * ROW;
    describe_tree(viewer, cut_top(&area, tree_height, 8));
    describe_buttons(viewer, inset(cut_top(&area, UI_ROW, 10), UI_MARGIN, 0));
    ui_fill(ui, cut_top(&area, 1), COLOR_LINE);
    if (viewer->document.selected == NONE)
        return ui_text(ui, inset(area, UI_MARGIN, 0), "Click the model or a node to inspect it",
                       {COLOR_FAINT, 12, VT_ALIGN_CENTER});
    ScrollArea inspector = ui_scroll_begin(ui, ui_id("inspector"), area, &panel->inspector_scroll);
    inspector_describe(viewer, &inspector.column);
    ui_scroll_end(ui, inspector);
}

} // namespace vt
