#include "app/ui.h"

#include "app/terminal.h"
#include "base/hash.h"
#include "os/clock.h"

namespace vt {

constexpr f64 TIP_DELAY_SECONDS = 0.5;

Rect cut_top(Rect* rect, f32 height, f32 gap) {
    const Rect strip = {rect->x, rect->y, rect->width, height};
    rect->y += height + gap;
    rect->height -= height + gap;
    return strip;
}

Rect cut_bottom(Rect* rect, f32 height, f32 gap) {
    rect->height -= height + gap;
    return {rect->x, bottom_of(*rect) + gap, rect->width, height};
}

Rect cut_left(Rect* rect, f32 width, f32 gap) {
    const Rect strip = {rect->x, rect->y, width, rect->height};
    rect->x += width + gap;
    rect->width -= width + gap;
    return strip;
}

Rect cut_right(Rect* rect, f32 width, f32 gap) {
    rect->width -= width + gap;
    return {right_of(*rect) + gap, rect->y, width, rect->height};
}

// ---- Passes ---------------------------------------------------------------------------------------------------------

void ui_begin(Ui* ui, Size window, f32 scale, const vt_event& event, bool paints) {
    arena_reset(&ui->arena);
    vt_canvas_reset(ui->context, ui->canvas, scale);
    ui->scale = scale;
    ui->window = ui->clip = {0, 0, f32(window.width) / scale, f32(window.height) / scale};
    ui->event = event;
    ui->paints = paints;
    ui->digest = hash_combine(bit_cast<u64>(window), bit_cast<u32>(scale));
    ui->wake_at = UNTIL_EVENT;
    ui->next_hot = ui->next_wheeled = 0;
    ui->has_met_focus = false;
    ui->tip = nullptr;
    ui->menu.names = {};
    ui->motion = {};
    if (event.kind == VT_EVENT_POINTER_MOVE) {
        const Point pointer = {f32(event.x) / scale, f32(event.y) / scale};
        ui->motion = {pointer.x - ui->pointer.x, pointer.y - ui->pointer.y};
        ui->pointer = pointer;
    }
    if (event.kind == VT_EVENT_BUTTON_DOWN || event.kind == VT_EVENT_KEY_DOWN) ui->hot_since = INFINITY;
    if (event.kind == VT_EVENT_BUTTON_DOWN && ui->hot != ui->focus) ui->focus = 0;
}

static void draw_tip(Ui* ui) {
    constexpr f32 PADDING = 9, SIZE = 12;
    const f32 key_width = ui->tip_key ? ui_text_width(ui, ui->tip_key, SIZE) + PADDING : 0;
    const f32 width = min(ui_text_width(ui, ui->tip, SIZE) + key_width + 2 * PADDING + 1, ui->window.width - 8);
    Rect box = {clamp(centre_of(ui->tip_anchor).x - width / 2, 4, ui->window.width - width - 4),
                bottom_of(ui->tip_anchor) + 8, width, UI_ROW};
    if (bottom_of(box) > ui->window.height - 4) box.y = ui->tip_anchor.y - 8 - box.height;
    ui_fill(ui, box, 0x0e0f12ff, UI_RADIUS, COLOR_HOVER);
    box = inset(box, PADDING, 0);
    if (ui->tip_key) ui_text(ui, cut_right(&box, key_width), ui->tip_key, {COLOR_DIM, SIZE, VT_ALIGN_RIGHT});
    ui_text(ui, box, ui->tip, {COLOR_TEXT, SIZE, VT_ALIGN_LEFT, true});
}

void ui_end(Ui* ui) {
    if (ui->tip) draw_tip(ui);
    if (ui->next_hot != ui->hot) ui->hot_since = clock_seconds();
    ui->hot = ui->next_hot;
    ui->wheeled = ui->next_wheeled;
    if (!ui->has_met_focus) ui->focus = 0;
    if (ui->event.kind == VT_EVENT_BUTTON_UP && ui->event.button == ui->active_button) ui->active = 0;
}

UiId ui_id(Str name, u64 index) { return hash_combine(hash_str(name), index) | 1; }

const char* ui_format(Ui* ui, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const Str text = str_format_list(&ui->arena, format, arguments);
    va_end(arguments);
    return text.data ? text.data : "";
}

const char* ui_escape(Ui* ui, Str text) {
    constexpr usize LONGEST = 1024;
    return text_escape(&ui->arena, str_sub(text, 0, LONGEST));
}

// ---- Input ----------------------------------------------------------------------------------------------------------

static bool is_under_pointer(const Ui* ui, Rect rect) {
    return rect_holds(rect, ui->pointer) && rect_holds(ui->clip, ui->pointer);
}

Touch ui_touch(Ui* ui, UiId id, Rect rect, bool any_button) {
    const vt_event& event = ui->event;
    if (is_under_pointer(ui, rect)) ui->next_hot = id;
    Touch touch = {.hovered = ui->hot == id && (!ui->active || ui->active == id)};
    if (event.kind == VT_EVENT_BUTTON_DOWN && touch.hovered && !ui->active &&
        (any_button || event.button == VT_BUTTON_LEFT)) {
        ui->active = id;
        ui->active_button = event.button;
        ui->pressed_at = ui->pointer;
        touch.pressed = true;
        touch.double_clicked = event.double_click;
    }
    touch.held = ui->active == id;
    touch.clicked =
        touch.held && touch.hovered && event.kind == VT_EVENT_BUTTON_UP && event.button == ui->active_button;
    return touch;
}

f64 ui_wheel(Ui* ui, UiId id, Rect rect) {
    if (is_under_pointer(ui, rect)) ui->next_wheeled = id;
    return ui->event.kind == VT_EVENT_WHEEL && ui->wheeled == id ? ui->event.notches : 0;
}

Touch ui_cover(Ui* ui, UiId id, Rect rect) {
    ui_wheel(ui, id, rect);
    return ui_touch(ui, id, rect, true);
}

bool ui_take_key(Ui* ui, u32 key) {
    if (ui->event.kind != VT_EVENT_KEY_DOWN || ui->event.key != key) return false;
    ui->event = {};
    return true;
}

void ui_tip(Ui* ui, UiId id, Rect anchor, const char* text, const char* key) {
    if (ui->hot != id || ui->active || !text) return;
    if (const f64 due = ui->hot_since + TIP_DELAY_SECONDS; clock_seconds() < due) {
        ui->wake_at = min(ui->wake_at, due);
        return;
    }
    ui->tip = text;
    ui->tip_key = key;
    ui->tip_anchor = anchor;
}

// ---- Painting -------------------------------------------------------------------------------------------------------

template <typename... Values>
static void digest(Ui* ui, const Values&... values) {
    ((ui->digest = hash_str(str_from_bytes(bytes_of(values)), ui->digest)), ...);
}

void ui_restore_clip(Ui* ui, Rect clip) {
    ui->clip = clip;
    digest(ui, clip);
    vt_canvas_clip(ui->context, ui->canvas, &clip);
}

Rect ui_clip(Ui* ui, Rect rect) {
    const Rect outer = ui->clip;
    const f32 x = max(rect.x, outer.x), y = max(rect.y, outer.y);
    ui_restore_clip(ui, {x, y, max(min(right_of(rect), right_of(outer)) - x, 0.f),
                         max(min(bottom_of(rect), bottom_of(outer)) - y, 0.f)});
    return outer;
}

bool ui_shows(const Ui* ui, Rect rect) {
    return rect.width > 0 && rect.height > 0 && rect.y < bottom_of(ui->clip) && bottom_of(rect) > ui->clip.y;
}

void ui_fill(Ui* ui, Rect rect, u32 color, f32 radius, u32 border) {
    if (!ui->paints || !ui_shows(ui, rect) || (!color && !border)) return;
    digest(ui, rect, color, radius, border);
    const vt_rect_style style = {sizeof style, color, radius, border ? 1.f : 0.f, border};
    vt_canvas_rect(ui->context, ui->canvas, rect, &style);
}

void ui_card(Ui* ui, Rect rect, u32 color) {
    constexpr f32 RADIUS = 8;
    constexpr u32 SHADES[] = {0x16, 0x0e, 0x08, 0x04, 0x02};
    for (u32 i = 0; i < count_of(SHADES); i++)
        ui_fill(ui, inset(rect, -f32(i + 1), -f32(i + 1)), 0, RADIUS + f32(i + 1), SHADES[i]);
    ui_fill(ui, rect, color, RADIUS, COLOR_HOVER);
}

void ui_line(Ui* ui, Point from, Point to, f32 width, u32 color) {
    if (!ui->paints) return;
    digest(ui, from, to, width, color);
    vt_canvas_line(ui->context, ui->canvas, from, to, width, color);
}

void ui_polygon(Ui* ui, Slice<const Point> points, u32 color) {
    if (!ui->paints) return;
    for (const Point point : points) digest(ui, point, color);
    vt_canvas_polygon(ui->context, ui->canvas, points.data, u32(points.count), color);
}

void ui_image(Ui* ui, Rect rect, vt_texture texture, bool opaque) {
    if (!ui->paints || !ui_shows(ui, rect)) return;
    digest(ui, rect, texture);
    const vt_image_style style = {.struct_size = sizeof style, .opaque = opaque};
    vt_canvas_image(ui->context, ui->canvas, rect, texture, &style);
}

void ui_text(Ui* ui, Rect rect, const char* text, Ink ink) {
    if (!ui->paints || !ui_shows(ui, rect) || !text || !*text) return;
    digest(ui, rect, hash_str(text), ink.color, ink.size, ink.align);
    const vt_text_style style = {sizeof style,     ink.color,  ink.size,      ink.align,
                                 VT_ANCHOR_MIDDLE, rect.width, ink.cut_middle};
    const f32 x = ink.align == VT_ALIGN_LEFT    ? rect.x
                  : ink.align == VT_ALIGN_RIGHT ? right_of(rect)
                                                : centre_of(rect).x;
    vt_canvas_text(ui->context, ui->canvas, x, centre_of(rect).y, text, &style);
}

f32 ui_text_width(Ui* ui, const char* text, f32 size) {
    const vt_text_style style = {sizeof style, 0, size};
    return ceilf(vt_canvas_measure(ui->context, ui->canvas, text, &style).x);
}

// The bytes of the first line. It ends after a space or a slash if it can, and has at least one character.
static usize fitting_bytes(Ui* ui, Str text, f32 width, f32 size) {
    auto fits = [&](usize count) {
        return ui_text_width(ui, ui_escape(ui, str_trim(str_sub(text, 0, count))), size) <= width;
    };
    usize end = 0;
    for (usize next = 1; next <= text.count; next++) {
        if (next < text.count && text[next - 1] != ' ' && text[next - 1] != '/') continue;
        if (!fits(next)) break;
        end = next;
    }
    if (end) return end;
    for (end = text_first_character(text).bytes; end < text.count;) {
        const usize next = end + text_first_character(str_sub(text, end)).bytes;
        if (!fits(next)) break;
        end = next;
    }
    return end;
}

Slice<const char*> ui_wrap(Ui* ui, Str text, f32 width, f32 size, u32 limit) {
    constexpr usize LONGEST = 2048; // a file may hold any text, and finding a line's end is quadratic
    if (text.count > LONGEST) text = str_sub(text, 0, utf8_valid_prefix(str_sub(text, 0, LONGEST)));
    Slice<const char*> lines = {arena_push<const char*>(&ui->arena, limit), 0};
    while (lines.data && text.count && lines.count < limit) {
        for (Str rest = str_split(&text, '\n'); rest.count && lines.count < limit;) {
            const usize count = lines.count + 1 == limit ? rest.count : fitting_bytes(ui, rest, width, size);
            lines.data[lines.count++] = ui_escape(ui, str_trim(str_sub(rest, 0, count)));
            rest = str_sub(rest, count);
        }
    }
    return lines;
}

} // namespace vt
