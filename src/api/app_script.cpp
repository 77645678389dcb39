#include "api/app_script.h"

namespace vt {
namespace {

struct Parser {
    Arena* arena;
    Array<Cue>* cues;
    Error* error;
    f64 frame_rate;
    f64 x, y;
    bool modifiers[3]; // from VT_KEY_SHIFT on
};

// From VT_KEY_ESCAPE on.
constexpr const char* KEY_NAMES[] = {"escape", "enter", "tab",   "backspace", "insert",  "delete",
                                     "right",  "left",  "down",  "up",        "page_up", "page_down",
                                     "home",   "end",   "shift", "control",   "alt"};
constexpr const char* BUTTON_NAMES[] = {"left_button", "right_button", "middle_button"};
static_assert(VT_KEY_ESCAPE + count_of(KEY_NAMES) == VT_KEY_ALT + 1);

bool expect(const Parser& parser, bool holds, const char* wanted) {
    return holds || fail(parser.error, ErrorCode::InvalidArgument, "expected %s", wanted);
}

Str take_word(Str* rest) {
    const Str word = str_split(rest, ' ');
    *rest = str_trim(*rest);
    return word;
}

bool add(Parser* parser, const Cue& cue) { return array_push(parser->cues, cue) || fail_memory(parser->error); }

bool add_event(Parser* parser, vt_event event) {
    event.x = parser->x;
    event.y = parser->y;
    return add(parser, {CueKind::Event, event});
}

u32 key_named(Str name) {
    if (name.count == 1 && name[0] > ' ' && name[0] <= '~' && !(name[0] >= 'A' && name[0] <= 'Z')) return u32(name[0]);
    if (name == "space") return ' ';
    for (u32 i = 0; i < count_of(KEY_NAMES); i++)
        if (name == KEY_NAMES[i]) return VT_KEY_ESCAPE + i;
    u32 number;
    const bool is_numbered = str_starts_with(name, "f") && str_parse_u32(str_sub(name, 1), &number);
    return is_numbered && number >= 1 && number <= 12 ? VT_KEY_F1 + number - 1 : 0;
}

bool parse_press(Parser* parser, Str name, bool is_down) {
    const u32 key = key_named(name);
    if (key >= VT_KEY_SHIFT && key <= VT_KEY_ALT) parser->modifiers[key - VT_KEY_SHIFT] = is_down;
    vt_event event = {.shift = parser->modifiers[0], .control = parser->modifiers[1], .alt = parser->modifiers[2]};
    if (key) {
        event.kind = is_down ? VT_EVENT_KEY_DOWN : VT_EVENT_KEY_UP;
        event.key = event.place = key;
    }
    for (u32 i = 0; i < count_of(BUTTON_NAMES); i++) {
        if (name != BUTTON_NAMES[i]) continue;
        event.kind = is_down ? VT_EVENT_BUTTON_DOWN : VT_EVENT_BUTTON_UP;
        event.button = vt_button(i);
    }
    return expect(*parser, event.kind != VT_EVENT_NONE,
                  "a key or a button in lower case, such as w, space, left, f1 or left_button") &&
           add_event(parser, event);
}

bool parse_typing(Parser* parser, Str text) {
    if (!expect(*parser, text.count && utf8_is_valid(text), "text in UTF-8")) return false;
    for (usize i = 0; i < text.count;) {
        const u32 lead = u8(text[i++]), followers = (lead >= 0xc0) + (lead >= 0xe0) + (lead >= 0xf0);
        u32 character = followers ? lead & (0x3f >> followers) : lead;
        for (u32 k = 0; k < followers; k++) character = character << 6 | (u8(text[i++]) & 0x3f);
        if (!add_event(parser, {.kind = VT_EVENT_KEY_DOWN, .character = character})) return false;
    }
    return true;
}

bool parse_size(Parser* parser, Str rest) {
    vt_event event = {.kind = VT_EVENT_RESIZE};
    const bool has_numbers = str_parse_u32(take_word(&rest), &event.width) && str_parse_u32(rest, &event.height);
    return expect(*parser,
                  has_numbers && !event.width == !event.height && max(event.width, event.height) <= LARGEST_WINDOW_SIDE,
                  "a width and a height from 1 to 16384, or 0 0") &&
           add_event(parser, event);
}

bool parse_path(Parser* parser, Str text, const char** path) {
    *path = str_copy(parser->arena, text).data;
    return expect(*parser, text.count, "a path") && (*path || fail_memory(parser->error));
}

bool parse_command(Parser* parser, Str rest) {
    const Str verb = take_word(&rest);
    Cue cue = {.kind = verb == "save" ? CueKind::Save : CueKind::Frames, .frame_rate = parser->frame_rate};
    vt_event event = {};
    if (verb == "frames") return expect(*parser, str_parse_u64(rest, &cue.frames), "a count") && add(parser, cue);
    if (verb == "save") return parse_path(parser, rest, &cue.path) && add(parser, cue);
    if (verb == "rate")
        return expect(*parser, str_parse_f64(rest, &parser->frame_rate) && parser->frame_rate > 0, "a number above 0");
    if (verb == "size") return parse_size(parser, rest);
    if (verb == "down" || verb == "up") return parse_press(parser, rest, verb == "down");
    if (verb == "type") return parse_typing(parser, rest);
    if (verb == "move") {
        event.kind = VT_EVENT_POINTER_MOVE;
        const bool has_numbers = str_parse_f64(take_word(&rest), &parser->x) && str_parse_f64(rest, &parser->y);
        return expect(*parser, has_numbers, "two numbers") && add_event(parser, event);
    }
    if (verb == "wheel") {
        event.kind = VT_EVENT_WHEEL;
        return expect(*parser, str_parse_f64(rest, &event.notches), "a number") && add_event(parser, event);
    }
    if (verb == "drop") {
        event.kind = VT_EVENT_DROP;
        return parse_path(parser, rest, &event.path) && add_event(parser, event);
    }
    if (verb == "focus" || verb == "blur") {
        event.kind = verb == "focus" ? VT_EVENT_FOCUS : VT_EVENT_BLUR;
        if (event.kind == VT_EVENT_BLUR) memset(parser->modifiers, 0, sizeof parser->modifiers);
        return expect(*parser, !rest.count, "nothing more") && add_event(parser, event);
    }
    return expect(*parser, false, "frames, rate, size, down, up, type, move, wheel, drop, focus, blur or save");
}

} // namespace

bool script_parse(Arena* arena, Str text, Array<Cue>* cues, Error* error) {
    Parser parser = {arena, cues, error, 60, POINTER_OUTSIDE, POINTER_OUTSIDE};
    for (u32 number = 0; text.count;) {
        for (Str line = str_split(&text, '\n'); line.count;) {
            const Str command = str_trim(str_split(&line, ';'));
            number += command.count != 0;
            if (command.count && !parse_command(&parser, command))
                return error_prefix(error, "command %u, '%.*s': ", number, VT_STR_ARGS(str_sub(command, 0, 80)));
        }
    }
    return true;
}

} // namespace vt
