// The panel's choice of scene, variant, camera, clip and morph weights.
#include "app/viewer.h"

namespace vt {

// Entry 0 stands for NONE.
static bool choose_entry(Viewer* viewer, Rect* column, const char* noun, vt_list list, const char* none, u32* index) {
    u32 entry = *index + 1;
    auto name = [&](u32 i) { return i ? entry_label(viewer, list, noun, i - 1) : none; };
    const bool changed = form_choice(&viewer->ui, column, noun, list_count(viewer, list) + 1, name, &entry);
    *index = entry - 1;
    return changed;
}

static void describe_choices(Viewer* viewer, Rect* column) {
    Stage choices = viewer->document.stage;
    const bool has_scenes = list_count(viewer, VT_LIST_SCENES) > 1, has_variants = list_count(viewer, VT_LIST_VARIANTS);
    if (has_scenes || has_variants) form_heading(&viewer->ui, column, "CONTENT");
    bool changed =
        has_scenes && choose_entry(viewer, column, "Scene", VT_LIST_SCENES, "The file's choice", &choices.file_scene);
    changed |= has_variants && choose_entry(viewer, column, "Variant", VT_LIST_VARIANTS, "None", &choices.variant);
    if (changed) files_restage(viewer, choices);
}

static void describe_camera(Viewer* viewer, Rect* column) {
    constexpr struct {
        const char *name, *key;
        Direction direction;
    } VIEWS[] = {{"Front", "1", {0, 0}}, {"Side", "3", {90, 0}}, {"Top", "7", {0, 90}}};
    Ui* ui = &viewer->ui;
    form_heading(ui, column, "CAMERA");
    if (u32 camera = viewer->document.stage.camera;
        list_count(viewer, VT_LIST_CAMERAS) && choose_entry(viewer, column, "Camera", VT_LIST_CAMERAS, "Free", &camera))
        steering_use_camera(viewer, camera);
    Rect row = form_row(ui, column, "View from");
    const f32 width = (row.width - 8) / 3;
    for (const auto& view : VIEWS)
        if (ui_button(ui, cut_left(&row, width, 4), view.name, ButtonKind::Plain,
                      "With Ctrl, the key gives the opposite", view.key))
            steering_look_from(viewer, view.direction);
    if (f32 fov = f32(viewer->steering.camera.fov);
        form_slider(ui, column, "Field of view", {10, 120, 1, 0, "°"}, &fov)) {
        steering_take(viewer)->fov = fov;
        steering_commit(viewer);
    }
    if (bool is_on = viewer->steering.camera.orthographic; form_switch(ui, column, "Orthographic", &is_on, "5"))
        steering_toggle_orthographic(viewer);
    if (bool is_on = viewer->steering.flies; form_switch(ui, column, "Fly", &is_on, "V"))
        steering_toggle_flight(viewer);
}

static void describe_clips(Viewer* viewer, Rect* column) {
    Ui* ui = &viewer->ui;
    form_heading(ui, column, "ANIMATION");
    for (u32 entry = 0; entry < clip_entries(viewer); entry++) {
        Rect row = inset(cut_top(column, UI_ROW), 8, 0);
        if (!ui_shows(ui, row)) continue;
        const i32 animation = clip_animation(viewer, entry);
        if (ui_item(ui, ui_id("clip row", entry), row, entry == clip_entry(viewer)).clicked)
            set_animation(viewer, animation);
        row = inset(row, UI_MARGIN - 8, 0);
        if (f64 start, end; entry && vt_model_animation_range(context_of(viewer), viewer->document.model, animation,
                                                              &start, &end, nullptr) == VT_OK)
            ui_text(ui, cut_right(&row, 60), ui_format(ui, "%.2f s", end - start), {COLOR_DIM, 12, VT_ALIGN_RIGHT});
        ui_text(ui, row, clip_label(viewer, entry));
    }
}

static void describe_morphs(Viewer* viewer, Rect* column) {
    Ui* ui = &viewer->ui;
    Document* document = &viewer->document;
    const Array<u32>& nodes = document->tree.morphing;
    u32* current = &viewer->panel.morphing;
    *current = min(*current, u32(nodes.count) - 1);
    form_heading(ui, column, "MORPH TARGETS");
    if (nodes.count > 1)
        form_choice(
            ui, column, "Node", u32(nodes.count),
            [&](u32 i) { return entry_label(viewer, VT_LIST_NODES, "Node", nodes[i]); }, current);
    MorphWeight set = {nodes[*current]};
    vt_model_node_info node = {sizeof node};
    vt_model_node(context_of(viewer), document->model, set.node, &node, nullptr);
    for (; const char* name = vt_model_morph_name(context_of(viewer), document->model, node.mesh, set.target);
         set.target++) {
        vt_node_weights(context_of(viewer), document->instance, set.node, set.target, 1, &set.weight, nullptr);
        const char* label = *name ? ui_escape(ui, name) : ui_format(ui, "Target %u", set.target);
        if (!form_slider(ui, column, label, {0, 1, 0.01, 2, ""}, &set.weight, set.target)) continue;
        attempt(viewer, document_set_weight, document, set);
        note_movement(viewer);
    }
    if (ui_button(ui, form_row(ui, column, ""), "Reset", enabled_if(document->edits.weights.count),
                  "Give the weights back to the file and its clips"))
        attempt(viewer, document_reset_weights, document);
}

void scene_tab_describe(Viewer* viewer, Rect* column) {
    describe_choices(viewer, column);
    describe_camera(viewer, column);
    if (list_count(viewer, VT_LIST_ANIMATIONS)) describe_clips(viewer, column);
    if (viewer->document.tree.morphing.count) describe_morphs(viewer, column);
}

} // namespace vt
