// The panel's head and tabs, and the tab about the file.
#include "app/viewer.h"

namespace vt {

static void describe_head(Viewer* viewer, Rect head) {
    Ui* ui = &viewer->ui;
    const OpenFiles& files = viewer->files;
    const ButtonKind stepping = enabled_if(files.list.count > 1);
    head = inset(head, 0, 10);
    cut_left(&head, UI_MARGIN);
    cut_right(&head, 8);
    auto button = [&] { return centred(cut_right(&head, 28), 28, 28); };
    if (ui_icon_button(ui, button(), Icon::Folder, "Open a file", "O")) browser_open(viewer);
    if (ui_icon_button(ui, button(), Icon::Right, "Next file", "Right", stepping)) files_step(viewer, 1);
    if (ui_icon_button(ui, button(), Icon::Left, "Previous file", "Left", stepping)) files_step(viewer, -1);

    ui_touch(ui, ui_id("name"), head);
    ui_tip(ui, ui_id("name"), head, ui_escape(ui, files.shown.text));
    ui_text(ui, cut_top(&head, 22), ui_escape(ui, path_basename(files.shown.text)),
            {COLOR_TEXT, TEXT_TITLE, VT_ALIGN_LEFT, true});
    const bool has_place = files.list.count > 1 && Str(files.shown.text) == files.list[files.current].path;
    const char* place = has_place ? ui_format(ui, "%zu of %zu  ·  ", files.current + 1, files.list.count) : "";
    const u64 triangles = viewer->document.facts.triangles;
    ui_text(ui, head, ui_format(ui, "%s%s triangle%s", place, format_count(triangles).text, triangles == 1 ? "" : "s"),
            {COLOR_DIM, TEXT_SMALL});
}

static void describe_tabs(Viewer* viewer, Rect strip) {
    constexpr const char* NAMES[TAB_COUNT] = {"Nodes", "Scene", "Look", "File", "Stats"};
    Ui* ui = &viewer->ui;
    ui_fill(ui, {strip.x, bottom_of(strip) - 1, strip.width, 1}, COLOR_LINE);
    strip = inset(strip, 8, 0);
    const f32 width = strip.width / f32(TAB_COUNT);
    for (u32 i = 0; i < TAB_COUNT; i++) {
        const Rect tab = cut_left(&strip, width);
        const Touch touch = ui_touch(ui, ui_id("tab", i), tab);
        if (touch.pressed) viewer->panel.tab = Tab(i);
        const bool is_current = viewer->panel.tab == i;
        ui_text(ui, tab, NAMES[i], {is_current || touch.hovered ? COLOR_TEXT : COLOR_DIM, TEXT_BODY, VT_ALIGN_CENTER});
        if (is_current || touch.hovered)
            ui_fill(ui, {tab.x + 6, bottom_of(tab) - 2, tab.width - 12, 2}, is_current ? COLOR_ACCENT : COLOR_PRESSED,
                    1);
        if (i == TAB_FILE && list_count(viewer, VT_LIST_WARNINGS))
            ui_fill(ui, {centre_of(tab).x + ui_text_width(ui, NAMES[i]) / 2 + 3, tab.y + 8, 6, 6}, COLOR_WARNING, 3);
    }
}

static void describe_texts(Viewer* viewer, Rect* column, const char* heading, vt_list list, u32 color) {
    constexpr u32 MOST_TEXTS = 256;
    if (list_count(viewer, list)) form_heading(&viewer->ui, column, heading);
    for (u32 i = 0; const char* text = vt_model_name(context_of(viewer), viewer->document.model, list, i); i++) {
        if (i == MOST_TEXTS) {
            form_paragraph(&viewer->ui, column, ui_format(&viewer->ui, "and %u more", list_count(viewer, list) - i),
                           color);
            break;
        }
        form_paragraph(&viewer->ui, column, text, color);
        if (list == VT_LIST_EXTENSIONS) cut_top(column, -4);
    }
}

static void file_tab_describe(Viewer* viewer, Rect* column) {
    constexpr struct {
        const char* label;
        vt_list list;
    } COUNTS[] = {{"Nodes", VT_LIST_NODES},     {"Meshes", VT_LIST_MESHES},         {"Materials", VT_LIST_MATERIALS},
                  {"Images", VT_LIST_IMAGES},   {"Animations", VT_LIST_ANIMATIONS}, {"Skins", VT_LIST_SKINS},
                  {"Cameras", VT_LIST_CAMERAS}, {"Lights", VT_LIST_LIGHTS}};
    Ui* ui = &viewer->ui;
    const vt_scene_info& facts = viewer->document.facts;
    describe_texts(viewer, column, "WARNINGS", VT_LIST_WARNINGS, COLOR_WARNING);
    if (!list_count(viewer, VT_LIST_WARNINGS)) {
        form_heading(ui, column, "WARNINGS");
        form_paragraph(ui, column, "None");
    }
    describe_texts(viewer, column, "NOTES", VT_LIST_NOTES, COLOR_DIM);

    form_heading(ui, column, "CONTENTS");
    for (const auto& count : COUNTS)
        if (const u32 number = list_count(viewer, count.list))
            form_fact(ui, column, count.label, format_count(number).text);
    const DVec3 size = point_from_array(facts.max) - point_from_array(facts.min);
    form_fact(ui, column, "Size", ui_format(ui, "%.3g × %.3g × %.3g m", size.x, size.y, size.z));
    if (vt_model_info info = {sizeof info};
        vt_model_describe(context_of(viewer), viewer->document.model, &info, nullptr) == VT_OK) {
        form_fact(ui, column, "Memory", format_bytes(info.cooked_bytes).text);
        if (*info.generator) form_fact(ui, column, "Generator", ui_escape(ui, info.generator));
        if (*info.copyright) form_fact(ui, column, "Copyright", ui_escape(ui, info.copyright));
    }
    describe_texts(viewer, column, "EXTENSIONS", VT_LIST_EXTENSIONS, COLOR_TEXT);
}

void panel_describe(Viewer* viewer, Rect area) {
    constexpr void (*FORMS[TAB_COUNT])(Viewer*, Rect*) = {nullptr, scene_tab_describe, look_tab_describe,
                                                          file_tab_describe, stats_tab_describe};
    Ui* ui = &viewer->ui;
    ui_fill(ui, area, COLOR_PANEL);
    ui_fill(ui, {area.x, area.y, 1, area.height}, COLOR_LINE);
    describe_head(viewer, cut_top(&area, 58, -4));
    describe_tabs(viewer, cut_top(&area, 34));
    const Tab tab = viewer->panel.tab;
    if (tab == TAB_NODES) return nodes_describe(viewer, area);
    ScrollArea form = ui_scroll_begin(ui, ui_id("form"), area, &viewer->panel.scrolls[tab]);
    FORMS[tab](viewer, &form.column);
    ui_scroll_end(ui, form);
}

} // namespace vt
