// What both the keys and the buttons do, and which key does it.
#include "app/viewer.h"

namespace vt {

void list_nodes(Viewer* viewer) {
    tree_list(&viewer->document.tree, context_of(viewer), viewer->document.model, viewer->panel.filter.text);
}

void select_node(Viewer* viewer, u32 node) {
    Document* document = &viewer->document;
    SidePanel* panel = &viewer->panel;
    if (!tree_has(document->tree, node)) node = NONE;
    if (std::exchange(document->selected, node) == node) return;
    note_change(viewer);
    panel->primitive = 0;
    panel->inspector_scroll = {};
    if (node == NONE) return;
    panel->reveals_selection = true;
    for (u32 i = 0; i < document->tree.morphing.count; i++)
        if (document->tree.morphing[i] == node) panel->morphing = i;
    if (tree_row(document->tree, node) != NONE) return;
    panel->filter = {};
    tree_open_above(&document->tree, node);
    list_nodes(viewer);
}

static void step_selection(Viewer* viewer, i64 step) {
    const NodeTree& tree = viewer->document.tree;
    const u32 row = tree_row(tree, viewer->document.selected);
    if (tree.rows.count)
        select_node(viewer, tree.rows[row == NONE ? 0 : usize(clamp(row + step, 0, i64(tree.rows.count) - 1))]);
}

void hide_selection(Viewer* viewer) {
    Document* document = &viewer->document;
    if (document->selected != NONE) attempt(viewer, document_toggle_node, document, document->selected);
}

void isolate_selection(Viewer* viewer) {
    Document* document = &viewer->document;
    attempt(viewer, document_isolate, document,
            document->edits.isolated == document->selected ? NONE : document->selected);
}

void show_all(Viewer* viewer) { attempt(viewer, document_show_all, &viewer->document); }

void set_animation(Viewer* viewer, i32 animation) {
    Stage* stage = &viewer->document.stage;
    const bool was_at_rest = !stage_can_play(*stage);
    stage->time = -INFINITY;
    attempt(viewer, stage_set_animation, stage, viewer->document.model, animation);
    viewer->playing = stage_can_play(*stage) && (viewer->playing || was_at_rest);
    if (stage->camera != NONE) steering_refresh(viewer);
}

void toggle_play(Viewer* viewer) {
    const Stage& stage = viewer->document.stage;
    if (stage.animation == VT_ANIMATION_NONE && list_count(viewer, VT_LIST_ANIMATIONS)) return set_animation(viewer, 0);
    viewer->playing = !viewer->playing && stage_can_play(stage);
}

void toggle_overlay(Viewer* viewer, vt_overlay overlay) {
    viewer->session.look.overlays ^= overlay;
    note_change(viewer);
}

void toggle_panel(Viewer* viewer) {
    viewer->panel.is_wanted = {true, viewer->layout.panel.width == 0};
    if (!viewer->panel.is_wanted.value) show_toast(viewer, "Tab brings the panel back");
    interface_lay_out(viewer);
}

void set_present_mode(Viewer* viewer, vt_present_mode mode) {
    viewer->shown_digest = 0;
    Error error;
    if (api_call(&error, vt_target_set_present_mode, context_of(viewer), viewer->target, mode)) return;
    print_line(stderr, "vitrine: %s (note)", error.message);
    show_toast(viewer, "This window lacks that way of presenting");
}

// Passes over those that the scene lacks.
static void next_camera(Viewer* viewer) {
    const Stage& stage = viewer->document.stage;
    vt_camera placed = {sizeof placed};
    for (u32 i = stage.camera + 1; i < list_count(viewer, VT_LIST_CAMERAS); i++) {
        if (vt_scene_camera(context_of(viewer), stage.scene, i, &placed, nullptr) != VT_OK) continue;
        steering_use_camera(viewer, i);
        return show_toast(viewer, "%s", entry_label(viewer, VT_LIST_CAMERAS, "Camera", i));
    }
    if (stage.camera == NONE) return show_toast(viewer, "This scene has no cameras");
    steering_look_from(viewer, {VT_DEFAULT_AZIMUTH, VT_DEFAULT_ELEVATION});
    show_toast(viewer, "Free camera");
}

static void find_node(Viewer* viewer) {
    viewer->panel.is_wanted = {true, true};
    viewer->panel.tab = TAB_NODES;
    viewer->ui.focus = ui_id("filter");
}

static void toggle_guide(Viewer* viewer, bool* is_shown) {
    *is_shown ^= true;
    guides_build(viewer);
}

static void handle_model_key(Viewer* viewer, u32 key, bool control) {
    if (key == '1') return steering_look_from(viewer, {control ? 180.0 : 0.0, 0});
    if (key == '3') return steering_look_from(viewer, {control ? -90.0 : 90.0, 0});
    if (key == '7') return steering_look_from(viewer, {0, control ? -90.0 : 90.0});
    if (control && key == 'f') return find_node(viewer);
    if (control) return;
    switch (key) {
    case ' ': return toggle_play(viewer);
    case '0': return next_camera(viewer);
    case '5': return steering_toggle_orthographic(viewer);
    case 'b': return toggle_guide(viewer, &viewer->picture.shows_bounds);
    case 'f': return steering_frame(viewer, viewer->document.selected);
    case 'g': return toggle_overlay(viewer, VT_OVERLAY_GRID);
    case 'i': return isolate_selection(viewer);
    case 'k': return toggle_guide(viewer, &viewer->picture.shows_skeleton);
    case 'p': return export_command(viewer);
    case 'u': return show_all(viewer);
    case 'v': return steering_toggle_flight(viewer);
    case 'x': return hide_selection(viewer);
    case 'z': return toggle_overlay(viewer, VT_OVERLAY_WIREFRAME);
    case VT_KEY_HOME: return steering_frame(viewer, NONE);
    case VT_KEY_TAB: return toggle_panel(viewer);
    case VT_KEY_F12: viewer->picture.wants_screenshot = true;
    }
}

void keys_handle(Viewer* viewer, const vt_event& event) {
    const u32 key = event.key;
    if (event.kind == VT_EVENT_KEY_UP) steering_fly_key(viewer, event);
    if (event.kind != VT_EVENT_KEY_DOWN || viewer->browser.is_open || viewer->ui.menu.owner) return;
    if (!event.control && steering_fly_key(viewer, event)) return;
    if (key == VT_KEY_UP || key == VT_KEY_DOWN) return step_selection(viewer, key == VT_KEY_UP ? -1 : 1);
    if (viewer->ui.focus) return;
    if (key == VT_KEY_LEFT || key == VT_KEY_RIGHT) return files_step(viewer, key == VT_KEY_LEFT ? -1 : 1);
    if (event.repeat) return;
    if (key == VT_KEY_ESCAPE && viewer->steering.flies) return steering_toggle_flight(viewer);
    viewer->quits |= key == VT_KEY_ESCAPE || key == 'q';
    viewer->shows_help ^= key == 'h' || event.character == '?';
    if (key == 'o') browser_open(viewer);
    if (key == 'r' && viewer->files.list.count) files_load(viewer);
    if (has_model(viewer)) handle_model_key(viewer, key, event.control);
}

} // namespace vt
