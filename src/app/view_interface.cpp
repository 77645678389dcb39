// The window's layout, its toolbar and timeline, and the order in which its parts lie on one another.
#include "app/viewer.h"

namespace vt {

constexpr f32 PANEL_WIDTH = 320, NARROW_PANEL_WIDTH = 280, TIMELINE_HEIGHT = 44;
constexpr f32 TOOL_SIZE = 30;

void interface_lay_out(Viewer* viewer) {
    const f32 scale = viewer->scale, width = f32(viewer->size.width) / scale, height = f32(viewer->size.height) / scale;
    const bool has_panel = has_model(viewer) && viewer->panel.is_wanted.value_or(width >= 600 && height >= 320);
    const f32 panel_width = !has_panel ? 0 : width >= 900 ? PANEL_WIDTH : NARROW_PANEL_WIDTH;
    const bool has_timeline = has_panel && list_count(viewer, VT_LIST_ANIMATIONS) && width - panel_width >= 160;
    const Size size = {u32(max(roundf((width - panel_width) * scale), 1.f)),
                       u32(max(roundf((height - (has_timeline ? TIMELINE_HEIGHT : 0)) * scale), 1.f))};
    const Rect viewport = {0, 0, f32(size.width) / scale, f32(size.height) / scale};
    viewer->layout = {size,
                      viewport,
                      {viewport.width, 0, has_panel ? width - viewport.width : 0, height},
                      {0, viewport.height, viewport.width, has_timeline ? height - viewport.height : 0}};
    if (std::exchange(viewer->picture.full_size, size) == size) return;
    steering_refresh(viewer);
    (viewer->picture.is_first ? note_change : note_movement)(viewer);
}

const char* entry_label(Viewer* viewer, vt_list list, const char* noun, u32 index) {
    const Str name = vt_model_name(context_of(viewer), viewer->document.model, list, index);
    return name.count ? ui_escape(&viewer->ui, name) : ui_format(&viewer->ui, "%s %u", noun, index);
}

// ---- The timeline ---------------------------------------------------------------------------------------------------

u32 clip_entries(const Viewer* viewer) {
    const u32 count = list_count(viewer, VT_LIST_ANIMATIONS);
    return 1 + count + (count > 1);
}

u32 clip_entry(const Viewer* viewer) {
    const i32 animation = viewer->document.stage.animation;
    return animation == VT_ANIMATION_ALL ? clip_entries(viewer) - 1 : u32(animation + 1);
}

i32 clip_animation(const Viewer* viewer, u32 entry) {
    return entry > list_count(viewer, VT_LIST_ANIMATIONS) ? VT_ANIMATION_ALL : i32(entry) - 1;
}

const char* clip_label(Viewer* viewer, u32 entry) {
    if (entry == 0) return "Rest pose";
    return clip_animation(viewer, entry) == VT_ANIMATION_ALL
               ? "All clips"
               : entry_label(viewer, VT_LIST_ANIMATIONS, "Clip", entry - 1);
}

static void describe_timeline(Viewer* viewer, Rect bar) {
    Ui* ui = &viewer->ui;
    Stage* stage = &viewer->document.stage;
    ui_fill(ui, bar, COLOR_PANEL);
    bar = inset(bar, 10, (bar.height - UI_ROW) / 2);
    const Rect button = centred(cut_left(&bar, TOOL_SIZE, UI_GAP), TOOL_SIZE, TOOL_SIZE);
    if (ui_icon_button(ui, button, viewer->playing ? Icon::Pause : Icon::Play, "Play or pause", "Space"))
        toggle_play(viewer);
    if (u32 entry = clip_entry(viewer);
        bar.width >= 380 && ui_choice(
                                ui, ui_id("clip"), cut_left(&bar, 150, 10), clip_entries(viewer),
                                [&](u32 i) { return clip_label(viewer, i); }, &entry))
        set_animation(viewer, clip_animation(viewer, entry));
    if (!stage_can_play(*stage)) return ui_fill(ui, centred(bar, bar.width - 12, 4), COLOR_CONTROL, 2);

    const Rect clock = bar.width >= 200 ? cut_right(&bar,
                                                    stage->end >= 100  ? 120
                                                    : stage->end >= 10 ? 104
                                                                       : 88,
                                                    4)
                                        : Rect{};
    f64 share = (stage->time - stage->start) / (stage->end - stage->start);
    if (ui_track(ui, ui_id("timeline"), bar, 0, 1, &share)) {
        viewer->playing = false;
        attempt(viewer, stage_seek, stage, stage->start + share * (stage->end - stage->start));
        if (stage->camera != NONE) steering_refresh(viewer);
        note_movement(viewer);
    }
    ui_text(ui, inset(clock, 4, 0), ui_format(ui, "%.2f / %.2f s", stage->time, stage->end),
            {COLOR_DIM, 12, VT_ALIGN_RIGHT});
}

// ---- The toolbar ----------------------------------------------------------------------------------------------------

// Takes its strip off the area, if there is room for it.
static void describe_toolbar(Viewer* viewer, Rect* area) {
    constexpr f32 PADDING = 4, GAP = 2, RULE = 7, WIDTH = 2 * PADDING + 9 * (TOOL_SIZE + GAP) - GAP + 2 * RULE;
    if (area->width < WIDTH || area->height < 160) return;
    Ui* ui = &viewer->ui;
    Rect bar = cut_top(area, TOOL_SIZE + 2 * PADDING, 10);
    bar.width = WIDTH;
    ui_card(ui, bar, COLOR_PANEL);
    ui_cover(ui, ui_id("toolbar"), bar);
    bar = inset(bar, PADDING, PADDING);
    auto tool = [&](Icon icon, const char* tip, const char* key, bool is_on = false) {
        return ui_icon_button(ui, cut_left(&bar, TOOL_SIZE, GAP), icon, tip, key, chosen_if(is_on));
    };
    auto rule = [&] { ui_fill(ui, centred(cut_left(&bar, RULE - GAP, GAP), 1, 18), COLOR_HOVER); };
    const u32 overlays = viewer->session.look.overlays;
    if (tool(Icon::Frame, "Frame the selection or the model", "F")) steering_frame(viewer, viewer->document.selected);
    if (tool(Icon::Ortho, "Orthographic", "5", viewer->steering.camera.orthographic))
        steering_toggle_orthographic(viewer);
    if (tool(Icon::Fly, "Fly", "V", viewer->steering.flies)) steering_toggle_flight(viewer);
    rule();
    if (tool(Icon::Grid, "Grid", "G", overlays & VT_OVERLAY_GRID)) toggle_overlay(viewer, VT_OVERLAY_GRID);
    if (tool(Icon::Wireframe, "Wireframe", "Z", overlays & VT_OVERLAY_WIREFRAME))
        toggle_overlay(viewer, VT_OVERLAY_WIREFRAME);
    rule();
    if (tool(Icon::Camera, "Save a screenshot", "F12")) viewer->picture.wants_screenshot = true;
    if (tool(Icon::Terminal, "Copy the render command for this view", "P")) export_command(viewer);
    if (tool(Icon::Help, "Keys", "H")) viewer->shows_help = true;
    if (tool(Icon::Panel, "Hide the panel", "Tab")) toggle_panel(viewer);
}

// ---- Passes ---------------------------------------------------------------------------------------------------------

// A picture that was drawn for another viewport keeps its shape until the next is ready.
static void describe_picture(Viewer* viewer, Rect viewport) {
    Ui* ui = &viewer->ui;
    const SceneView& picture = viewer->picture;
    if (!picture.size.width) return;
    const Rect outer = ui_clip(ui, viewport);
    if (picture.drawn_for != picture.full_size)
        viewport = centred(viewport, viewport.height * f32(picture.drawn_for.width) / f32(picture.drawn_for.height),
                           viewport.height);
    ui->digest += picture.serial;
    ui_image(ui, viewport, picture.texture, true);
    guides_describe(viewer, viewport);
    ui_restore_clip(ui, outer);
}

static void describe(Viewer* viewer, const vt_event& event, bool paints) {
    Ui* ui = &viewer->ui;
    interface_lay_out(viewer);
    const WindowLayout layout = viewer->layout;
    ui_begin(ui, viewer->size, viewer->scale, event, paints);
    describe_picture(viewer, layout.viewport);
    if (has_model(viewer)) steering_describe(viewer);
    if (!has_model(viewer) && !viewer->files.loading.id) welcome_describe(viewer, layout.viewport);
    Rect free_area = inset(layout.viewport, 12, 12);
    if (layout.panel.width > 0) describe_toolbar(viewer, &free_area);
    notices_describe(viewer, free_area);
    if (layout.timeline.height > 0) describe_timeline(viewer, layout.timeline);
    if (layout.panel.width > 0) panel_describe(viewer, layout.panel);
    ui_menu(ui);
    if (viewer->browser.is_open) browser_describe(viewer);
    if (viewer->shows_help) help_describe(viewer);
    ui_end(ui);
}

// The pass after the event's own takes what was picked from a menu, and finds what is now under the pointer.
void interface_handle(Viewer* viewer, const vt_event& event) {
    describe(viewer, event, false);
    keys_handle(viewer, viewer->ui.event);
    describe(viewer, {}, false);
    // Refining would hold up the answer to the next input.
    if (viewer->picture.size == viewer->picture.full_size) viewer->picture.still_at = clock_seconds() + SETTLE_SECONDS;
}

void interface_paint(Viewer* viewer) {
    const UiId hot = viewer->ui.hot;
    describe(viewer, {}, true);
    if (viewer->ui.hot != hot) describe(viewer, {}, true);
}

} // namespace vt
