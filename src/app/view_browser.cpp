// A dialog that walks through folders, to open a model or an environment.
#include "app/viewer.h"

namespace vt {

static bool is_folder(const FolderEntry& entry) { return entry.kind == FileKind::Folder; }

static void enter_folder(Browser* browser, Str path) {
    StoredPath given;
    path_set(&given, path);
    arena_reset(&browser->arena);
    *browser = {true, given, browser->arena};
    Str real;
    Slice<FolderEntry> found;
    if (!path_real(&browser->arena, given.text, &real, &browser->error)) return;
    path_set(&browser->folder, real);
    if (!folder_list(&browser->arena, real.data, &found, &browser->error)) return;
    browser->entries = {found.data, 0};
    for (FolderEntry entry : found) {
        const char* target =
            entry.kind == FileKind::Other ? path_join(&browser->arena, real, entry.name).data : nullptr;
        if (target) entry.kind = file_kind(target);
        if (entry.name[0] != '.' && (is_folder(entry) || is_model_path(entry.name) || is_environment_path(entry.name)))
            found[browser->entries.count++] = entry;
    }
    sort(found.data, browser->entries.count, [](const FolderEntry& a, const FolderEntry& b) {
        return is_folder(a) != is_folder(b) ? is_folder(a) : str_compare(a.name, b.name) < 0;
    });
}

void browser_open(Viewer* viewer) {
    const OpenFiles& files = viewer->files;
    viewer->shows_help = false;
    enter_folder(&viewer->browser, files.list.count ? path_dirname(files.list[files.current].path) : ".");
}

static void open_entry(Viewer* viewer, Str name) {
    Scratch scratch;
    const char* home = getenv("HOME");
    if (home && (name == "~" || str_starts_with(name, "~/"))) name = str_format(scratch, "%s%s", home, name.data + 1);
    const char* path = path_join(scratch, viewer->browser.folder.text, name).data;
    if (!path) return;
    if (file_kind(path) == FileKind::Folder) return enter_folder(&viewer->browser, path);
    files_open(viewer, {&path, 1});
}

static Slice<FolderEntry> matching_entries(Ui* ui, const Browser& browser) {
    Slice<FolderEntry> matches = {arena_push_uninit<FolderEntry>(&ui->arena, browser.entries.count), 0};
    for (const FolderEntry& entry : browser.entries)
        if (matches.data && str_contains_ignore_case(entry.name, browser.filter.text))
            matches.data[matches.count++] = entry;
    return matches;
}

// Returns the name of the entry to open, if any.
static Str describe_list(Ui* ui, Browser* browser, Rect view, Slice<FolderEntry> entries) {
    constexpr f32 ROW = 28;
    ui_fill(ui, view, COLOR_WELL, UI_RADIUS, COLOR_LINE);
    view = inset(view, 0, 4);
    const i64 step = i64(ui_take_key(ui, VT_KEY_DOWN)) - i64(ui_take_key(ui, VT_KEY_UP));
    browser->current = u32(max<i64>(min<i64>(browser->current + step, i64(entries.count) - 1), 0));
    if (step) ui_scroll_reveal(&browser->scroll, f64(browser->current) * ROW, ROW, view.height);
    const char* excuse = browser->error.code != ErrorCode::None ? ui_escape(ui, browser->error.message)
                         : *browser->filter.text                ? "Nothing here matches; Enter opens it as a path"
                                                                : "No models or folders here";
    if (!entries.count) ui_text(ui, inset(view, UI_MARGIN, 0), excuse, {COLOR_FAINT, TEXT_BODY, VT_ALIGN_CENTER, true});

    Str wanted = {};
    ScrollArea area = ui_scroll_begin(ui, ui_id("entries"), view, &browser->scroll);
    const RowRange rows = ui_scroll_rows(&area, entries.count, ROW);
    for (usize i = rows.first; i < rows.end; i++) {
        const FolderEntry& entry = entries[i];
        Rect row = inset(cut_top(&area.column, ROW), 4, 0);
        const Touch touch = ui_item(ui, ui_id("entry", i), row, i == browser->current);
        if (touch.pressed) browser->current = u32(i);
        if (touch.double_clicked) wanted = entry.name;
        const Icon icon = is_folder(entry) ? Icon::Folder : is_model_path(entry.name) ? Icon::Cube : Icon::Light;
        ui_icon(ui, cut_left(&row, 34), icon, is_folder(entry) ? COLOR_DIM : COLOR_ACCENT);
        cut_right(&row, 12);
        ui_text(ui, row, ui_escape(ui, entry.name), {COLOR_TEXT, TEXT_BODY, VT_ALIGN_LEFT, true});
    }
    ui_scroll_rows_end(ui, area);
    return wanted;
}

void browser_describe(Viewer* viewer) {
    Ui* ui = &viewer->ui;
    Browser* browser = &viewer->browser;
    Rect body = inset(ui_dialog(ui, "Open", 580, 500, &browser->is_open), UI_MARGIN, 0);
    cut_top(&body, 10);
    cut_bottom(&body, UI_MARGIN);

    Rect place = cut_top(&body, 28, 8);
    const bool climbs = ui_icon_button(ui, cut_left(&place, 28, 8), Icon::Up, "Parent folder", "Backspace") ||
                        (!*browser->filter.text && ui_take_key(ui, VT_KEY_BACKSPACE));
    ui_text(ui, place, ui_escape(ui, browser->folder.text), {COLOR_DIM, TEXT_BODY, VT_ALIGN_LEFT, true});
    bool opens = ui_take_key(ui, VT_KEY_ENTER);
    ui->focus = ui_id("browser filter");
    if (ui_field(ui, ui->focus, cut_top(&body, 28, 8), "Type a name or a path", &browser->filter)) {
        browser->current = 0;
        browser->scroll = {};
    }

    const Slice<FolderEntry> entries = matching_entries(ui, *browser);
    Rect foot = cut_bottom(&body, 30, 12);
    Str wanted = describe_list(ui, browser, body, entries);
    const Str chosen = entries.count ? entries[browser->current].name : Str(browser->filter.text);
    opens |= ui_button(ui, cut_right(&foot, 84, 8), "Open", chosen.count ? ButtonKind::Primary : ButtonKind::Disabled);
    const char* folder = browser->folder.text;
    if (ui_button(ui, cut_right(&foot, min(foot.width, 136.f)), "Open this folder", ButtonKind::Plain,
                  "Step through all the models under it"))
        return files_open(viewer, {&folder, 1});
    if (opens) wanted = chosen;
    if (climbs) wanted = "..";
    if (wanted.count) open_entry(viewer, wanted);
}

} // namespace vt
