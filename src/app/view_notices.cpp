// What the window says over the picture: problems, progress, short confirmations, and how to begin.
#include "app/viewer.h"

namespace vt {

constexpr f64 TOAST_SECONDS = 2;
constexpr f64 QUICK_SECONDS = 0.15; // work that is over sooner is not worth a mention

void show_problem(Viewer* viewer, Subject subject, const Error& error, const char* title, ...) {
    Problem* problem = &viewer->problems[subject];
    va_list arguments;
    va_start(arguments, title);
    vsnprintf(problem->title, sizeof problem->title, title, arguments);
    va_end(arguments);
    problem->error = error;
}

void show_toast(Viewer* viewer, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(viewer->toast, sizeof viewer->toast, format, arguments);
    va_end(arguments);
    viewer->toast_until = 0;
}

static void describe_problem(Viewer* viewer, Subject subject, Rect* area) {
    constexpr f32 WIDEST = 560, LINE = 18, SIZE = 12, INDENT = 40, HEAD = 38, FOOT = 10;
    Ui* ui = &viewer->ui;
    const Problem& problem = viewer->problems[subject];
    const f32 width = min(area->width, WIDEST);
    const u32 room = u32(clamp((area->height - HEAD - FOOT) / LINE, 0, 8));
    const Slice<const char*> lines = ui_wrap(ui, problem.error.message, width - INDENT - UI_MARGIN, SIZE, room);
    Rect card = cut_top(area, HEAD + (lines.count ? f32(lines.count) * LINE + FOOT - 4 : 0), 8);
    card = {viewer->layout.panel.width > 0 ? card.x : centre_of(card).x - width / 2, card.y, width, card.height};
    ui_card(ui, card);
    ui_fill(ui, card, 0, 8, COLOR_ERROR);
    ui_cover(ui, ui_id("problem", subject), card);

    Rect head = cut_top(&card, HEAD, -4);
    ui_icon(ui, cut_left(&head, INDENT), Icon::Warning, COLOR_ERROR);
    const Rect close = centred(cut_right(&head, HEAD), 24, 24);
    if (ui_item(ui, ui_id("dismiss", subject), close, false).clicked) clear_problem(viewer, subject);
    ui_icon(ui, close, Icon::Close, COLOR_DIM, 14);
    ui_text(ui, head, ui_escape(ui, problem.title), {COLOR_TEXT, TEXT_BODY, VT_ALIGN_LEFT, true});
    cut_left(&card, INDENT);
    cut_right(&card, UI_MARGIN);
    for (const char* line : lines) ui_text(ui, cut_top(&card, LINE), line, {COLOR_DIM, SIZE});
}

static void describe_progress(Viewer* viewer, Rect* area) {
    Ui* ui = &viewer->ui;
    const OpenFiles& files = viewer->files;
    const SceneView& picture = viewer->picture;
    const bool is_blank = !picture.size.width;
    const f64 since = files.loading.id || picture.is_first ? files.started_at
                      : picture.changed                    ? picture.compiling_since
                                                           : 0;
    const bool awaits_light = viewer->environment.loading.id && has_model(viewer);
    if (!awaits_light && (since == 0 || (!is_blank && clock_seconds() < since + QUICK_SECONDS))) return;

    const Str name = path_basename(files.loading.id ? files.list[files.current].path : viewer->environment.wanted.text);
    const char* label =
        files.loading.id || awaits_light ? ui_format(ui, "Loading %s", ui_escape(ui, name)) : "Preparing shaders";
    Rect card = centred(is_blank ? *area : cut_bottom(area, 52, 8), min(area->width, 300.f), 52);
    ui_card(ui, card, COLOR_PANEL);
    card = inset(card, UI_MARGIN, 10);
    Rect line = cut_top(&card, 20);
    if (files.loading.id)
        ui_text(ui, cut_right(&line, 40), ui_format(ui, "%.0f%%", 100.0 * files.progress),
                {COLOR_DIM, 12, VT_ALIGN_RIGHT});
    ui_text(ui, line, label, {COLOR_TEXT, TEXT_BODY, VT_ALIGN_LEFT, true});
    Rect bar = centred(card, card.width, 4);
    ui_fill(ui, bar, COLOR_HOVER, 2);
    bar.width *= files.loading.id ? files.progress : 1;
    ui_fill(ui, bar, COLOR_ACCENT, 2);
}

static void describe_pill(Ui* ui, Rect* area, const char* text) {
    const Rect pill =
        centred(cut_bottom(area, 30, 8), min(ui_text_width(ui, text) + 2 * UI_MARGIN + 1, area->width), 30);
    ui_card(ui, pill, COLOR_PANEL);
    ui_text(ui, inset(pill, UI_MARGIN, 0), text, {COLOR_TEXT, TEXT_BODY, VT_ALIGN_CENTER});
}

// Its time runs from when it is first seen, which may be after a slow frame.
static void describe_toast(Viewer* viewer, Rect* area) {
    Ui* ui = &viewer->ui;
    if (viewer->toast_until != 0 && clock_seconds() >= viewer->toast_until) *viewer->toast = 0;
    if (!*viewer->toast || !ui->paints) return;
    if (viewer->toast_until == 0) viewer->toast_until = clock_seconds() + TOAST_SECONDS;
    ui->wake_at = min(ui->wake_at, viewer->toast_until);
    describe_pill(ui, area, ui_escape(ui, viewer->toast));
}

void notices_describe(Viewer* viewer, Rect area) {
    // In a window so small, they would be all that shows.
    const bool has_room = area.width >= 200 && area.height >= 140;
    for (u32 subject = 0; subject < SUBJECT_COUNT; subject++)
        if (*viewer->problems[subject].title) describe_problem(viewer, Subject(subject), &area);
    if (!has_room) *viewer->toast = 0;
    if (has_room && viewer->steering.flies)
        describe_pill(&viewer->ui, &area,
                      area.width >= 440 ? "W A S D move  ·  E up, C down  ·  Drag to look  ·  V to stop"
                                        : "W A S D move  ·  V to stop");
    if (has_room || !viewer->picture.size.width) describe_progress(viewer, &area);
    describe_toast(viewer, &area);
}

void welcome_describe(Viewer* viewer, Rect area) {
    Ui* ui = &viewer->ui;
    if (*viewer->problems[SUBJECT_MODEL].title) cut_top(&area, area.height < 560 ? 130 : 0);
    if (area.width < 300 || area.height < 140) {
        if (area.height >= 40 &&
            ui_button(ui, centred(area, min(area.width - 16, 140.f), 30), "Open…", ButtonKind::Primary))
            browser_open(viewer);
        return;
    }
    const bool is_tall = area.height >= 340;
    Rect card = centred(area, min(area.width - 32, 460.f), is_tall ? 290 : 130);
    if (is_tall) {
        ui_fill(ui, card, COLOR_PANEL, 14, COLOR_LINE);
        cut_top(&card, 36);
        const Rect badge = centred(cut_top(&card, 64, 18), 64, 64);
        ui_fill(ui, badge, 0x5b9cff1e, 32);
        ui_icon(ui, badge, Icon::Cube, COLOR_ACCENT, 34);
    }
    ui_text(ui, cut_top(&card, 28), "Drop a model here", {COLOR_TEXT, 19, VT_ALIGN_CENTER});
    ui_text(ui, cut_top(&card, 22, 18), "A .gltf or .glb file, a folder, or an .hdr",
            {COLOR_DIM, TEXT_BODY, VT_ALIGN_CENTER});
    if (ui_button(ui, centred(cut_top(&card, 34, 16), 150, 34), "Open a file…", ButtonKind::Primary))
        browser_open(viewer);
    if (is_tall)
        ui_text(ui, cut_top(&card, 20), "O opens a file  ·  H lists the keys", {COLOR_FAINT, 12, VT_ALIGN_CENTER});
}

} // namespace vt
