// The core of an immediate-mode interface on a canvas: layout, painting, and who has the pointer.
//
// The whole interface is described once for each event, and once more to paint it. Of things that overlap, the last
// to be described is on top and gets the pointer.
#pragma once

#include "app/options.h"

#include <vitrine/canvas.h>
#include <vitrine/window.h>

namespace vt {

constexpr f64 UNTIL_EVENT = INFINITY;

using Rect = vt_rect;
using Point = vt_point;
using UiId = u64;

constexpr u32 COLOR_PANEL = 0x1c1e23ff;
constexpr u32 COLOR_WELL = 0x15171bff;
constexpr u32 COLOR_CARD = 0x24272eff;
constexpr u32 COLOR_CONTROL = 0x2d3139ff;
constexpr u32 COLOR_HOVER = 0x393e48ff;
constexpr u32 COLOR_PRESSED = 0x474d5aff;
constexpr u32 COLOR_LINE = 0x30343cff;
constexpr u32 COLOR_TEXT = 0xe4e6ebff;
constexpr u32 COLOR_DIM = 0x9aa1aeff;
constexpr u32 COLOR_FAINT = 0x666d7aff;
constexpr u32 COLOR_ACCENT = 0x5b9cffff;
constexpr u32 COLOR_CHOSEN = 0x2a4470ff;
constexpr u32 COLOR_WARNING = 0xf0b44cff;
constexpr u32 COLOR_ERROR = 0xf2706bff;

constexpr f32 TEXT_SMALL = 11, TEXT_BODY = 13, TEXT_TITLE = 15;
constexpr f32 UI_MARGIN = 14, UI_GAP = 6, UI_ROW = 26, UI_RADIUS = 5;

// ---- Layout: each cut takes a strip off a rectangle, and returns it -------------------------------------------------

inline f32 right_of(Rect rect) { return rect.x + rect.width; }
inline f32 bottom_of(Rect rect) { return rect.y + rect.height; }
inline Point centre_of(Rect rect) { return {rect.x + rect.width / 2, rect.y + rect.height / 2}; }
inline Rect inset(Rect rect, f32 x, f32 y) { return {rect.x + x, rect.y + y, rect.width - 2 * x, rect.height - 2 * y}; }
inline Rect centred(Rect rect, f32 width, f32 height) {
    return inset(rect, (rect.width - width) / 2, (rect.height - height) / 2);
}
inline bool rect_holds(Rect rect, Point point) {
    return point.x >= rect.x && point.x < right_of(rect) && point.y >= rect.y && point.y < bottom_of(rect);
}
Rect cut_top(Rect* rect, f32 height, f32 gap = 0);
Rect cut_bottom(Rect* rect, f32 height, f32 gap = 0);
Rect cut_left(Rect* rect, f32 width, f32 gap = 0);
Rect cut_right(Rect* rect, f32 width, f32 gap = 0);

// ---- State ----------------------------------------------------------------------------------------------------------

struct UiScroll {
    f64 offset;
    f64 content; // its height when it was last described
};

// The list of a choice, while it is open.
struct UiMenu {
    UiId owner;
    Rect anchor;
    Slice<const char*> names; // of this pass
    u32 current;
    Maybe<u32> picked;
    UiScroll scroll;
};

struct Ui {
    vt_context* context;
    vt_canvas canvas;
    f32 scale;
    Rect window;
    Point pointer;
    UiId hot, wheeled; // what is under the pointer, and what the wheel would turn
    UiId active;       // what a button went down on
    UiId focus;        // the text field that has the keys
    vt_button active_button;
    Point pressed_at;
    f64 grabbed;   // for the active one's own use
    f64 hot_since; // infinite after a press, which dismisses the tooltip
    UiMenu menu;

    // Of one pass.
    Arena arena;
    vt_event event;
    Point motion;
    bool paints;
    u64 digest;  // of all that was painted: equal digests are equal pictures
    f64 wake_at; // when the picture will change by itself
    Rect clip;
    UiId next_hot, next_wheeled;
    bool has_met_focus;
    const char *tip, *tip_key;
    Rect tip_anchor;
};

void ui_begin(Ui* ui, Size window, f32 scale, const vt_event& event, bool paints);
void ui_end(Ui* ui);

UiId ui_id(Str name, u64 index = 0);
// Both last for the pass. The second spells out what is not printable, for names from files.
const char* ui_format(Ui* ui, const char* format, ...) VT_PRINTF(2, 3);
const char* ui_escape(Ui* ui, Str text);

// ---- Input ----------------------------------------------------------------------------------------------------------

struct Touch {
    bool hovered;
    bool held; // from the press up to and with the release
    bool pressed;
    bool clicked;
    bool double_clicked; // on the second press
};

Touch ui_touch(Ui* ui, UiId id, Rect rect, bool any_button = false);
// The notches that the wheel has turned over the rectangle.
f64 ui_wheel(Ui* ui, UiId id, Rect rect);
// Keeps the pointer and the wheel from what lies below.
Touch ui_cover(Ui* ui, UiId id, Rect rect);
// True if the event is that key, which nothing else then sees.
bool ui_take_key(Ui* ui, u32 key);
// Explains the thing with that id, once the pointer has rested on it. `key` may be null.
void ui_tip(Ui* ui, UiId id, Rect anchor, const char* text, const char* key = nullptr);

// ---- Painting -------------------------------------------------------------------------------------------------------

struct Ink {
    u32 color = COLOR_TEXT;
    f32 size = TEXT_BODY;
    vt_align align = VT_ALIGN_LEFT;
    bool cut_middle = false;
};

// Narrows the clip, and returns the one to restore.
Rect ui_clip(Ui* ui, Rect rect);
void ui_restore_clip(Ui* ui, Rect clip);
bool ui_shows(const Ui* ui, Rect rect);

void ui_fill(Ui* ui, Rect rect, u32 color, f32 radius = 0, u32 border = 0);
// A raised surface with a soft shadow.
void ui_card(Ui* ui, Rect rect, u32 color = COLOR_CARD);
void ui_line(Ui* ui, Point from, Point to, f32 width, u32 color);
void ui_polygon(Ui* ui, Slice<const Point> points, u32 color);
void ui_image(Ui* ui, Rect rect, vt_texture texture, bool opaque);
// One line, centred in the rectangle's height and cut to its width.
void ui_text(Ui* ui, Rect rect, const char* text, Ink ink = {});
f32 ui_text_width(Ui* ui, const char* text, f32 size = TEXT_BODY);
// Breaks text into escaped lines no wider than that. The last of `limit` takes all the rest.
Slice<const char*> ui_wrap(Ui* ui, Str text, f32 width, f32 size, u32 limit);

} // namespace vt
