// The list of keys.
#include "app/viewer.h"

namespace vt {

struct HelpLine {
    const char* keys; // parted by '|'; null for a heading
    const char* action;
};

constexpr HelpLine CAMERA_LINES[] = {
    {nullptr, "CAMERA"},
    {"Drag", "Orbit"},
    {"Middle drag|Shift drag", "Pan"},
    {"Wheel", "Zoom to the pointer"},
    {"Double click", "Centre on a point"},
    {"F", "Frame the selection"},
    {"Home", "Frame everything"},
    {"1|3|7", "Front, side, top"},
    {"Ctrl 1|Ctrl 3|Ctrl 7", "The opposite views"},
    {"5", "Orthographic"},
    {"0", "The file's cameras"},
    {"V", "Fly with W A S D, E and C"},
    {nullptr, "FILES"},
    {"O", "Open"},
    {"Left|Right", "Previous, next file"},
    {"R", "Reload"},
    {"F12", "Save a screenshot"},
    {"P", "Copy the render command"},
};

constexpr HelpLine MODEL_LINES[] = {
    {nullptr, "MODEL"},
    {"Click", "Select"},
    {"Up|Down", "Previous, next node"},
    {"Ctrl F", "Find a node"},
    {"X", "Hide the selection"},
    {"I", "Isolate the selection"},
    {"U", "Show everything"},
    {"Space", "Play or pause"},
    {nullptr, "OVERLAYS"},
    {"G", "Grid"},
    {"Z", "Wireframe"},
    {"B", "Bounds"},
    {"K", "Skeleton"},
    {nullptr, "WINDOW"},
    {"Tab", "Show or hide the panel"},
    {"H", "This list"},
    {"Q|Esc", "Quit"},
};

static void describe_lines(Ui* ui, Rect* column, Slice<const HelpLine> lines) {
    for (const HelpLine& line : lines) {
        if (!line.keys) {
            form_heading(ui, column, line.action);
            continue;
        }
        Rect row = inset(cut_top(column, UI_ROW), UI_MARGIN, 0);
        f32 width = 0;
        for (Str keys = line.keys; keys.count;) width += ui_key_cap_width(ui, ui_escape(ui, str_split(&keys, '|'))) + 4;
        Rect caps = cut_right(&row, width - 4, UI_GAP);
        for (Str keys = line.keys; keys.count;) {
            const char* key = ui_escape(ui, str_split(&keys, '|'));
            ui_key_cap(ui, cut_left(&caps, ui_key_cap_width(ui, key), 4), key);
        }
        ui_text(ui, row, line.action);
    }
}

void help_describe(Viewer* viewer) {
    constexpr f32 COLUMN = 320;
    Ui* ui = &viewer->ui;
    const bool is_wide = ui->window.width >= 2 * COLUMN + 48;
    Rect body = inset(ui_dialog(ui, "Keys", (is_wide ? 2 : 1) * COLUMN + 16, 548, &viewer->shows_help), 4, 0);
    cut_bottom(&body, 8);
    ScrollArea area = ui_scroll_begin(ui, ui_id("help"), body, &viewer->help_scroll);
    Rect second = is_wide ? cut_right(&area.column, body.width / 2) : Rect{};
    describe_lines(ui, &area.column, slice_of(CAMERA_LINES));
    describe_lines(ui, is_wide ? &second : &area.column, slice_of(MODEL_LINES));
    ui_scroll_end(ui, area);
}

} // namespace vt
