#include "app/pattern.h"

#include "app/suggestion.h"
#include "os/file.h"

namespace vt {

constexpr ErrorCode USAGE = ErrorCode::InvalidArgument;
constexpr u32 MAX_PADDING = 20;
constexpr Str FIELD_NAMES[] = {"name", "dir", "index", "view", "frame", "pass"};

void file_name_add(FileName* path, Str piece) {
    piece = str_sub(piece, 0, sizeof path->text - 1 - path->count);
    if (piece.count) memcpy(path->text + path->count, piece.data, piece.count);
    path->count += piece.count;
    path->text[path->count] = '\0';
}

void file_name_add_number(FileName* path, u64 number, u32 digits) {
    char text[MAX_PADDING];
    usize count = 0;
    for (; count < MAX_PADDING && (number || count < max(digits, 1u)); number /= 10)
        text[MAX_PADDING - ++count] = char('0' + number % 10);
    file_name_add(path, {text + MAX_PADDING - count, count});
}

// Either text or a field.
struct PatternPiece {
    Str text;
    Field field;
    u32 digits;
};

// `inside` is what stands between the braces.
static bool read_field(Str inside, PatternPiece* piece, Error* error) {
    Str padding = inside;
    const Str name = str_split(&padding, ':');
    u32 number = 0;
    while (number < count_of(FIELD_NAMES) && FIELD_NAMES[number] != name) number++;
    if (number == count_of(FIELD_NAMES)) {
        Suggestion suggestion = {name};
        for (const Str known : FIELD_NAMES) suggestion_consider(&suggestion, known);
        return fail(error, USAGE, "the fields are {name}, {dir}, {index}, {view}, {frame} and {pass}, not {%.*s}%s",
                    VT_STR_ARGS(inside), suggestion_text(suggestion).text);
    }
    piece->field = Field(number);
    if (name.count == inside.count) return true;
    if (piece->field < Field::Index || piece->field > Field::Frame)
        return fail(error, USAGE, "{%.*s} is not a number and cannot be padded", VT_STR_ARGS(name));
    return (str_parse_u32(padding, &piece->digits) && piece->digits <= MAX_PADDING) ||
           fail(error, USAGE, "{%.*s} should give a number of digits up to %u, as in {%.*s:4}", VT_STR_ARGS(inside),
                MAX_PADDING, VT_STR_ARGS(name));
}

static bool take_piece(Str* pattern, PatternPiece* piece, Error* error) {
    const Str rest = *pattern;
    usize length = 0;
    while (length < rest.count && rest[length] != '{' && rest[length] != '}') length++;
    *piece = {str_sub(rest, 0, length)};
    if (length == 0 && rest.count > 1 && rest[1] == rest[0]) {
        piece->text = str_sub(rest, 0, 1);
        length = 2;
    } else if (length == 0) {
        const usize close = str_find(rest, '}');
        if (close == NOT_FOUND || close == 0)
            return fail(error, USAGE, "a '%c' has no partner; write it twice for the brace itself", rest[0]);
        if (!read_field(str_sub(rest, 1, close - 1), piece, error)) return false;
        length = close + 1;
    }
    *pattern = str_sub(rest, length);
    return true;
}

bool pattern_check(const char* option, Str pattern, u32* fields, Error* error) {
    *fields = 0;
    for (PatternPiece piece; pattern.count;) {
        if (!take_piece(&pattern, &piece, error)) return error_prefix(error, "%s: ", option);
        if (!piece.text.count) *fields |= field_bit(piece.field);
    }
    return true;
}

static void add_counter(FileName* path, char letter, u32 value, u32 digits) {
    const char hole[HOLE_SIZE] = {'\0', letter, char('A' + digits)};
    if (value == NONE)
        file_name_add(path, {hole, HOLE_SIZE});
    else
        file_name_add_number(path, value, digits);
}

// A model named "...glb" must not lead out of the pattern's folder.
static Str safe_name(const char* path) {
    const Str name = path_stem(path);
    return name == "" || name == "." || name == ".." ? "_" : name;
}

static void add_field(FileName* path, const PatternPiece& piece, const FieldValues& values) {
    switch (piece.field) {
    case Field::Name: return file_name_add(path, safe_name(values.input.path));
    case Field::Dir: return file_name_add(path, values.input.folder);
    case Field::Index: return file_name_add_number(path, values.index, piece.digits);
    case Field::View: return add_counter(path, 'v', values.view, piece.digits);
    case Field::Frame: return add_counter(path, 'f', values.frame, piece.digits);
    case Field::Pass: return file_name_add(path, values.pass);
    }
}

FileName pattern_expand(Str pattern, const FieldValues& values) {
    FileName path;
    for (PatternPiece piece; pattern.count && take_piece(&pattern, &piece, nullptr);) {
        if (piece.text.count) {
            file_name_add(&path, piece.text);
            continue;
        }
        add_field(&path, piece, values);
        // An empty {dir} takes its slash along, or "{dir}/a.png" would be in the root folder.
        const bool vanishes = piece.field == Field::Dir && (!path.count || str_ends_with(path, "/"));
        while (vanishes && str_starts_with(pattern, "/")) pattern = str_sub(pattern, 1);
    }
    return path;
}

FileName pattern_fill_holes(Str text, u32 view, u32 frame) {
    FileName path;
    for (;;) {
        file_name_add(&path, str_split(&text, '\0'));
        if (text.count < HOLE_SIZE - 1) return path;
        file_name_add_number(&path, text[0] == 'v' ? view : frame, u32(text[1] - 'A'));
        text = str_sub(text, HOLE_SIZE - 1);
    }
}

} // namespace vt
