#include "app/ui_widgets.h"

namespace vt {

static u32 face_color(Touch touch, u32 at_rest) {
    return touch.held ? COLOR_PRESSED : touch.hovered ? COLOR_HOVER : at_rest;
}

static u32 button_color(Touch touch, ButtonKind kind, u32 at_rest) {
    switch (kind) {
    case ButtonKind::Plain: return face_color(touch, at_rest);
    case ButtonKind::Chosen: return touch.held ? 0x3d619eff : touch.hovered ? 0x335287ff : COLOR_CHOSEN;
    case ButtonKind::Primary: return touch.held ? 0x2c62c4ff : touch.hovered ? 0x4a86f0ff : 0x3874e0ff;
    case ButtonKind::Disabled: return at_rest ? COLOR_CARD : 0;
    }
    return at_rest;
}

bool ui_button(Ui* ui, Rect rect, const char* label, ButtonKind kind, const char* tip, const char* key) {
    const UiId id = ui_id(label, 1);
    const Touch touch = ui_touch(ui, id, rect);
    ui_fill(ui, rect, button_color(touch, kind, COLOR_CONTROL), UI_RADIUS);
    const u32 color = kind == ButtonKind::Disabled  ? COLOR_FAINT
                      : kind == ButtonKind::Primary ? 0xffffffff
                                                    : COLOR_TEXT;
    ui_text(ui, inset(rect, 4, 0), label, {color, TEXT_BODY, VT_ALIGN_CENTER});
    ui_tip(ui, id, rect, tip, key);
    return touch.clicked && kind != ButtonKind::Disabled;
}

bool ui_icon_button(Ui* ui, Rect rect, Icon icon, const char* tip, const char* key, ButtonKind kind) {
    const UiId id = ui_id(tip, 2);
    const Touch touch = ui_touch(ui, id, rect);
    ui_fill(ui, rect, button_color(touch, kind, 0), UI_RADIUS);
    const bool is_lit = touch.hovered || kind != ButtonKind::Plain;
    ui_icon(ui, rect, icon, kind == ButtonKind::Disabled ? COLOR_PRESSED : is_lit ? COLOR_TEXT : 0xb4bac5ff);
    ui_tip(ui, id, rect, tip, key);
    return touch.clicked && kind != ButtonKind::Disabled;
}

Touch ui_item(Ui* ui, UiId id, Rect rect, bool is_chosen) {
    const Touch touch = ui_touch(ui, id, rect);
    ui_fill(ui, rect, is_chosen ? COLOR_CHOSEN : touch.held ? 0xffffff1c : touch.hovered ? 0xffffff10 : 0, UI_RADIUS);
    return touch;
}

bool ui_track(Ui* ui, UiId id, Rect rect, f64 low, f64 high, f64* value) {
    constexpr f32 KNOB = 12;
    const Touch touch = ui_touch(ui, id, rect);
    const Rect rail = centred(rect, rect.width - KNOB, 4);
    const f64 before = *value;
    if (touch.pressed || (touch.held && ui->event.kind == VT_EVENT_POINTER_MOVE))
        *value = low + (high - low) * clamp(f64(ui->pointer.x - rail.x) / rail.width, 0, 1);
    auto place = [&](f64 at) { return rail.x + rail.width * f32(clamp((at - low) / (high - low), 0, 1)); };
    const f32 x = place(*value), zero = place(0), knob = touch.hovered || touch.held ? KNOB + 2 : KNOB;
    ui_fill(ui, rail, COLOR_HOVER, 2);
    ui_fill(ui, {min(x, zero), rail.y, fabsf(x - zero), rail.height}, COLOR_ACCENT, 2);
    ui_fill(ui, centred({roundf(x), rect.y, 0, rect.height}, knob, knob), touch.held ? COLOR_ACCENT : COLOR_TEXT,
            knob / 2);
    return *value != before;
}

f32 ui_key_cap_width(Ui* ui, const char* key) { return max(ui_text_width(ui, key, TEXT_SMALL) + 12, 20.f); }

void ui_key_cap(Ui* ui, Rect rect, const char* key) {
    ui_fill(ui, centred(rect, rect.width, 20), COLOR_CONTROL, 4, COLOR_PRESSED);
    ui_text(ui, rect, key, {COLOR_TEXT, TEXT_SMALL, VT_ALIGN_CENTER});
}

Rect ui_dialog(Ui* ui, const char* title, f32 width, f32 height, bool* is_open) {
    Rect card = centred(ui->window, min(width, ui->window.width - 24), min(height, ui->window.height - 24));
    ui_fill(ui, ui->window, 0x08090b99);
    if (ui_cover(ui, ui_id(title, 5), ui->window).clicked || ui_take_key(ui, VT_KEY_ESCAPE)) *is_open = false;
    ui_card(ui, card, COLOR_PANEL);
    ui_cover(ui, ui_id(title, 6), card);
    Rect head = cut_top(&card, 46);
    ui_fill(ui, inset(cut_top(&card, 1), 1, 0), COLOR_LINE);
    if (ui_icon_button(ui, centred(cut_right(&head, 46), 28, 28), Icon::Close, "Close", "Esc")) *is_open = false;
    ui_text(ui, inset(head, UI_MARGIN + 4, 0), title, {COLOR_TEXT, TEXT_TITLE});
    return card;
}

// ---- Text fields ----------------------------------------------------------------------------------------------------

static bool ui_type(Ui* ui, UiText* value) {
    const vt_event event = ui->event;
    usize length = strlen(value->text);
    if (event.kind != VT_EVENT_KEY_DOWN || (!event.character && (event.key != VT_KEY_BACKSPACE || !length)))
        return false;
    if (!event.character) {
        do length--;
        while (length && (event.control || (value->text[length] & 0xc0) == 0x80));
    } else if (length + 4 < sizeof value->text) {
        length += utf8_encode(event.character, value->text + length);
    }
    value->text[length] = 0;
    ui->event = {};
    return true;
}

bool ui_field(Ui* ui, UiId id, Rect rect, const char* hint, UiText* value) {
    const Touch touch = ui_touch(ui, id, rect);
    if (touch.pressed) ui->focus = id;
    const bool has_focus = ui->focus == id;
    ui->has_met_focus |= has_focus;
    bool changed = has_focus && ui_type(ui, value), clears = has_focus && ui_take_key(ui, VT_KEY_ESCAPE);
    if (clears || (has_focus && ui_take_key(ui, VT_KEY_ENTER))) ui->focus = 0;

    ui_fill(ui, rect, COLOR_WELL, UI_RADIUS, has_focus ? COLOR_ACCENT : touch.hovered ? COLOR_PRESSED : COLOR_LINE);
    ui_icon(ui, cut_left(&rect, 28), Icon::Search, COLOR_FAINT, 14);
    const Rect end = cut_right(&rect, rect.height);
    if (*value->text) clears |= ui_icon_button(ui, inset(end, 3, 3), Icon::Close, "Clear", nullptr);
    if (clears) *value = {};
    const char* shown = ui_escape(ui, value->text);
    ui_text(ui, rect, *shown ? shown : hint, {*shown ? COLOR_TEXT : COLOR_FAINT, TEXT_BODY, VT_ALIGN_LEFT, true});
    if (has_focus)
        ui_fill(ui,
                {rect.x + (*shown ? min(ui_text_width(ui, shown), rect.width) : -2), rect.y + 6, 1, rect.height - 12},
                COLOR_TEXT);
    return changed || clears;
}

// ---- Choices --------------------------------------------------------------------------------------------------------

constexpr f32 MENU_PADDING = 4;
constexpr usize MENU_ROWS = 14;

bool ui_choice_button(Ui* ui, UiId id, Rect rect, const char* name, u32 current) {
    const Touch touch = ui_touch(ui, id, rect);
    if (touch.clicked) ui->menu = {.owner = id, .current = current, .scroll = {(f64(current) - 4) * UI_ROW, INFINITY}};
    const bool is_open = ui->menu.owner == id;
    if (is_open) ui->menu.anchor = rect;
    ui_fill(ui, rect, face_color(touch, is_open ? COLOR_HOVER : COLOR_CONTROL), UI_RADIUS);
    ui_icon(ui, cut_right(&rect, 24), Icon::Down, COLOR_DIM, 12);
    cut_left(&rect, 9);
    ui_text(ui, rect, name);
    return is_open;
}

static Rect menu_box(const Ui* ui) {
    constexpr f32 EDGE = 8, NARROWEST = 180;
    const Rect anchor = ui->menu.anchor;
    const f32 wanted = f32(min(ui->menu.names.count, MENU_ROWS)) * UI_ROW + 2 * MENU_PADDING;
    const f32 below = ui->window.height - bottom_of(anchor) - MENU_PADDING - EDGE,
              above = anchor.y - MENU_PADDING - EDGE;
    const bool drops = wanted <= below || below >= above;
    const f32 height = min(wanted, drops ? below : above), width = max(anchor.width, NARROWEST);
    return {max(min(anchor.x, ui->window.width - width - EDGE), 0.f),
            drops ? bottom_of(anchor) + MENU_PADDING : anchor.y - MENU_PADDING - height, width, height};
}

void ui_menu(Ui* ui) {
    UiMenu& menu = ui->menu;
    if (!menu.names.count || ui_cover(ui, ui_id("outside the menu"), ui->window).pressed ||
        ui_take_key(ui, VT_KEY_ESCAPE)) {
        menu = {};
        return;
    }
    const Rect box = menu_box(ui), view = inset(box, 0, MENU_PADDING);
    const i64 step = i64(ui_take_key(ui, VT_KEY_DOWN)) - i64(ui_take_key(ui, VT_KEY_UP));
    menu.current = u32(clamp(i64(menu.current) + step, 0, i64(menu.names.count) - 1));
    if (step) ui_scroll_reveal(&menu.scroll, f64(menu.current) * UI_ROW, UI_ROW, view.height);
    if (ui_take_key(ui, VT_KEY_ENTER)) menu.picked = {true, menu.current};

    ui_card(ui, box);
    ui_cover(ui, ui_id("menu"), box);
    ScrollArea area = ui_scroll_begin(ui, ui_id("menu list"), view, &menu.scroll);
    const RowRange rows = ui_scroll_rows(&area, menu.names.count, UI_ROW);
    for (usize i = rows.first; i < rows.end; i++) {
        Rect row = inset(cut_top(&area.column, UI_ROW), MENU_PADDING, 0);
        if (ui_item(ui, ui_id("menu row", i), row, false).clicked) menu.picked = {true, u32(i)};
        const Rect mark = cut_left(&row, 26);
        if (i == menu.current) ui_icon(ui, mark, Icon::Check, COLOR_ACCENT, 14);
        cut_right(&row, 8);
        ui_text(ui, row, menu.names[i]);
    }
    ui_scroll_rows_end(ui, area);
}

// ---- Scrolling ------------------------------------------------------------------------------------------------------

static void limit_offset(UiScroll* scroll, f32 view_height) {
    scroll->offset = round(clamp(scroll->offset, 0, max(scroll->content - view_height, 0.0)));
}

ScrollArea ui_scroll_begin(Ui* ui, UiId id, Rect view, UiScroll* scroll) {
    scroll->offset -= ui_wheel(ui, id, view) * 3 * UI_ROW;
    limit_offset(scroll, view.height);
    return {id, scroll, view, ui_clip(ui, view), {view.x, view.y - f32(scroll->offset), view.width, 0}};
}

RowRange ui_scroll_rows(ScrollArea* area, usize count, f32 row_height) {
    UiScroll* scroll = area->scroll;
    scroll->content = f64(count) * row_height;
    limit_offset(scroll, area->view.height);
    const usize first = min(usize(scroll->offset / row_height), count);
    area->column.y = area->view.y + f32(f64(first) * row_height - scroll->offset);
    return {first, min(first + usize(max(area->view.height, 0.f) / row_height) + 2, count)};
}

void ui_scroll_rows_end(Ui* ui, const ScrollArea& area) {
    UiScroll* scroll = area.scroll;
    const f64 range = scroll->content - area.view.height;
    if (range > 0 && area.view.height > 32) {
        const Rect lane = {right_of(area.view) - 10, area.view.y + 2, 10, area.view.height - 4};
        const f32 length = max(f32(lane.height * area.view.height / scroll->content), 24.f),
                  travel = lane.height - length;
        const Rect thumb = {lane.x, lane.y + f32(scroll->offset / range) * travel, lane.width, length};
        const Touch touch = ui_touch(ui, area.id + 2, lane);
        if (touch.pressed) ui->grabbed = rect_holds(thumb, ui->pointer) ? ui->pointer.y - thumb.y : length / 2;
        if (touch.held && travel > 0) scroll->offset = (ui->pointer.y - ui->grabbed - lane.y) / travel * range;
        ui_fill(ui, inset(thumb, 3, 0), touch.held ? COLOR_DIM : touch.hovered ? COLOR_FAINT : COLOR_PRESSED, 2);
    }
    ui_restore_clip(ui, area.outer_clip);
}

void ui_scroll_end(Ui* ui, const ScrollArea& area) {
    area.scroll->content = area.column.y - area.view.y + area.scroll->offset + UI_GAP;
    ui_scroll_rows_end(ui, area);
}

void ui_scroll_reveal(UiScroll* scroll, f64 top, f64 height, f64 view_height) {
    scroll->offset = min(max(scroll->offset, top + height - view_height), top);
    scroll->content = max(scroll->content, top + height);
}

// ---- Forms ----------------------------------------------------------------------------------------------------------

static Rect take_row(Rect* column, f32 height, f32 gap = 0) {
    return inset(cut_top(column, height, gap), UI_MARGIN, 0);
}

void form_heading(Ui* ui, Rect* column, const char* title) {
    cut_top(column, 8);
    Rect row = take_row(column, 24, 2);
    ui_text(ui, cut_left(&row, min(ui_text_width(ui, title, TEXT_SMALL) + 1, row.width), 8), title,
            {COLOR_DIM, TEXT_SMALL});
    ui_fill(ui, {row.x, centre_of(row).y, row.width, 1}, COLOR_LINE);
}

Rect form_row(Ui* ui, Rect* column, const char* label) {
    Rect row = take_row(column, UI_ROW, 4);
    ui_text(ui, cut_left(&row, FORM_LABEL_WIDTH - UI_GAP, UI_GAP), label, {COLOR_DIM});
    return row;
}

void form_fact(Ui* ui, Rect* column, const char* label, const char* value) {
    Rect row = take_row(column, 22);
    if (!ui_shows(ui, row)) return;
    ui_text(ui, cut_left(&row, FORM_LABEL_WIDTH - UI_GAP, UI_GAP), label, {COLOR_DIM});
    ui_text(ui, row, value);
    if (ui_text_width(ui, value) <= row.width) return;
    ui_touch(ui, ui_id(value, 3), row);
    ui_tip(ui, ui_id(value, 3), row, value);
}

void form_paragraph(Ui* ui, Rect* column, Str text, u32 color) {
    constexpr f32 SIZE = 12;
    for (const char* line : ui_wrap(ui, text, column->width - 2 * UI_MARGIN, SIZE, 8))
        ui_text(ui, take_row(column, 18), line, {color, SIZE});
    cut_top(column, UI_GAP);
}

bool form_switch(Ui* ui, Rect* column, const char* label, bool* value, const char* key) {
    Rect row = take_row(column, UI_ROW, 2);
    const Touch touch = ui_touch(ui, ui_id(label, 4), row);
    *value ^= touch.clicked;
    Rect pill = centred(cut_right(&row, 30, 10), 30, 16);
    ui_fill(ui, pill,
            *value          ? button_color(touch, ButtonKind::Primary, 0)
            : touch.held    ? COLOR_FAINT
            : touch.hovered ? COLOR_PRESSED
                            : COLOR_HOVER,
            8);
    ui_fill(ui, inset(*value ? cut_right(&pill, 16) : cut_left(&pill, 16), 2, 2), *value ? 0xffffffff : COLOR_DIM, 6);
    ui_text(ui, row, key, {COLOR_FAINT, TEXT_SMALL, VT_ALIGN_RIGHT});
    ui_text(ui, row, label, {touch.hovered ? COLOR_TEXT : COLOR_DIM});
    return touch.clicked;
}

bool form_slider(Ui* ui, Rect* column, const char* label, SliderRange range, f32* value, u64 index) {
    Rect row = form_row(ui, column, label);
    const Rect number = cut_right(&row, 48, 2);
    const f32 before = *value;
    if (f64 exact = *value; ui_track(ui, ui_id(label, index + 16), row, range.low, range.high, &exact))
        *value = f32(round(exact / range.step) * range.step + 0.0);
    ui_text(ui, number, ui_format(ui, "%s%s", format_fixed(*value, range.decimals).text, range.unit),
            {COLOR_TEXT, 12, VT_ALIGN_RIGHT});
    return *value != before;
}

} // namespace vt
