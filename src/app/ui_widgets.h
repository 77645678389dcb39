// Controls. One that is given a value returns whether it has changed it.
#pragma once

#include "app/ui_icons.h"

namespace vt {

enum class ButtonKind { Plain, Chosen, Primary, Disabled };

bool ui_button(Ui* ui, Rect rect, const char* label, ButtonKind kind = ButtonKind::Plain, const char* tip = nullptr,
               const char* key = nullptr);
// The tip also tells it from others.
bool ui_icon_button(Ui* ui, Rect rect, Icon icon, const char* tip, const char* key,
                    ButtonKind kind = ButtonKind::Plain);
inline ButtonKind chosen_if(bool is_on) { return is_on ? ButtonKind::Chosen : ButtonKind::Plain; }
inline ButtonKind enabled_if(bool is_enabled) { return is_enabled ? ButtonKind::Plain : ButtonKind::Disabled; }

// A row of a list, which lights up under the pointer.
Touch ui_item(Ui* ui, UiId id, Rect rect, bool is_chosen);
bool ui_track(Ui* ui, UiId id, Rect rect, f64 low, f64 high, f64* value);
f32 ui_key_cap_width(Ui* ui, const char* key);
void ui_key_cap(Ui* ui, Rect rect, const char* key);
// Dims the window and returns the body of a card, of at most that size. Escape and a click outside close it.
Rect ui_dialog(Ui* ui, const char* title, f32 width, f32 height, bool* is_open);

struct UiText {
    char text[256];
};

// Typing adds at the end. Escape and Enter give the keys back.
bool ui_field(Ui* ui, UiId id, Rect rect, const char* hint, UiText* value);

// Shows the current name. True while its list is open, when the caller must give `ui->menu.names`.
bool ui_choice_button(Ui* ui, UiId id, Rect rect, const char* name, u32 current);
// Call it after all else.
void ui_menu(Ui* ui);

// `name(index)` gives the text of an entry.
template <typename Name>
bool ui_choice(Ui* ui, UiId id, Rect rect, u32 count, Name name, u32* index) {
    if (!ui_choice_button(ui, id, rect, name(*index), *index)) return false;
    if (const Maybe<u32> picked = ui->menu.picked; picked.given) {
        ui->menu = {};
        return picked.value < count && std::exchange(*index, picked.value) != picked.value;
    }
    ui->menu.names = arena_push_slice<const char*>(&ui->arena, count);
    for (u32 i = 0; i < ui->menu.names.count; i++) ui->menu.names[i] = name(i);
    return false;
}

// ---- Scrolling: between the two calls, cut rows off the top of `column`, or give the list's whole height
// -------------

struct ScrollArea {
    UiId id;
    UiScroll* scroll;
    Rect view, outer_clip;
    Rect column;
};

ScrollArea ui_scroll_begin(Ui* ui, UiId id, Rect view, UiScroll* scroll);
void ui_scroll_end(Ui* ui, const ScrollArea& area);
void ui_scroll_reveal(UiScroll* scroll, f64 top, f64 height, f64 view_height);

struct RowRange {
    usize first, end;
};

// For rows of one height, in any number: returns those that show, and leaves `column` at the first of them.
RowRange ui_scroll_rows(ScrollArea* area, usize count, f32 row_height);
void ui_scroll_rows_end(Ui* ui, const ScrollArea& area);

// ---- Forms: each takes a row off a column -------------------------------------------------------------------------

constexpr f32 FORM_LABEL_WIDTH = 96;

void form_heading(Ui* ui, Rect* column, const char* title);
// Returns the room beside the label.
Rect form_row(Ui* ui, Rect* column, const char* label);
void form_fact(Ui* ui, Rect* column, const char* label, const char* value);
void form_paragraph(Ui* ui, Rect* column, Str text, u32 color = COLOR_DIM);
bool form_switch(Ui* ui, Rect* column, const char* label, bool* value, const char* key = nullptr);

struct SliderRange {
    f64 low, high, step;
    u32 decimals;
    const char* unit;
};

// `index` tells apart those with one label.
bool form_slider(Ui* ui, Rect* column, const char* label, SliderRange range, f32* value, u64 index = 0);

template <typename Name>
bool form_choice(Ui* ui, Rect* column, const char* label, u32 count, Name name, u32* index) {
    return ui_choice(ui, ui_id(label, NONE), form_row(ui, column, label), count, name, index);
}

} // namespace vt
