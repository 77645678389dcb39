// JSON strings that are long, or have escapes or characters beyond ASCII.
#include "formats/json.h"

namespace vt {

constexpr u32 REPLACEMENT_CHARACTER = 0xfffd;

// The first quote, backslash, control or byte beyond ASCII, or `end`.
static const char* skip_plain(const char* at, const char* end) {
    while (end - at >= 16) {
        if (const u32 stops = u8x16_mask(json_string_stops(at))) return at + lowest_bit(stops);
        at += 16;
        // Data URIs run to many megabytes.
        while (end - at >= 64 && !u8x16_mask(json_string_stops(at) | json_string_stops(at + 16) |
                                             json_string_stops(at + 32) | json_string_stops(at + 48)))
            prefetch_ahead(at += 64);
    }
    while (at < end && *at != '"' && *at != '\\' && i8(*at) >= ' ') at++;
    return at;
}

// The value of a \uXXXX escape at the start of the text, or NONE.
static u32 utf16_escape(Str text) {
    if (text.count < 6 || !str_starts_with(text, "\\u")) return NONE;
    u32 unit = 0;
    for (char digit : str_sub(text, 2, 4)) {
        const u32 letter = u32((digit | 0x20) - 'a');
        if (!json_is_digit(digit) && letter >= 6) return NONE;
        unit = unit * 16 + (json_is_digit(digit) ? u32(digit - '0') : letter + 10);
    }
    return unit;
}

namespace {

// An escape, or a run of bytes beyond ASCII.
struct Piece {
    usize length;      // in the text; 0 for a bad escape
    u32 code_point;    // NONE when the text stands for itself
    const char* fault; // one that a lenient reader forgives
};

} // namespace

static Piece escape_piece(Str text) {
    constexpr Str LETTERS = "\"\\/bfnrt", MEANINGS = "\"\\/\b\f\n\r\t";
    const usize letter = text.count >= 2 ? str_find(LETTERS, text[1]) : NOT_FOUND;
    if (letter != NOT_FOUND) return {2, u32(MEANINGS[letter])};
    const u32 unit = utf16_escape(text);
    if (unit == NONE) return {};
    if (unit < 0xd800 || unit > 0xdfff) return {6, unit};
    const u32 low = utf16_escape(str_sub(text, 6)) - 0xdc00;
    if (unit < 0xdc00 && low < 0x400) return {12, 0x10000 + ((unit - 0xd800) << 10) + low};
    return {6, REPLACEMENT_CHARACTER, "has half of a surrogate pair"};
}

static Piece next_piece(const char* at, const char* end) {
    const Str text = {at, usize(end - at)};
    if (*at == '\\') return escape_piece(text);
    usize run = 1; // bounded, or a string of bad bytes would take quadratic time
    while (run < min<usize>(text.count, 64) && u8(text[run]) >= 0x80) run++;
    const usize valid = utf8_valid_prefix({at, run});
    return valid ? Piece{valid, NONE} : Piece{1, REPLACEMENT_CHARACTER, "is not valid UTF-8"};
}

// Of a string that has been checked. The text may be a mapped file that has changed since, so the result ends early
// rather than overrun `room`.
static Str decode(const char* at, const char* end, Slice<char> room) {
    usize size = 0;
    const auto append = [&](const char* text, usize count) {
        if (count > room.count - size) return false;
        memcpy(room.data + size, text, count);
        size += count;
        return true;
    };
    for (;;) {
        const char* stop = skip_plain(at, end);
        if (!append(at, usize(stop - at)) || stop == end) break;
        const Piece piece = next_piece(stop, end);
        char encoded[4];
        if (piece.length == 0 || !(piece.code_point == NONE ? append(stop, piece.length)
                                                            : append(encoded, utf8_encode(piece.code_point, encoded))))
            break;
        at = stop + piece.length;
    }
    return {room.data, size};
}

bool json_read_string_general(JsonReader* json, Str* value) {
    const char* const opening = json->at;
    if (json_char_at(json, opening) != '"') return json_mismatch(json, "a string");
    bool verbatim = true;
    usize faults = 0;
    const char* at = skip_plain(opening + 1, json->end);
    while (json_char_at(json, at) != '"') {
        if (at == json->end) return json_fail(json, opening, "the text is truncated inside this string");
        if (u8(*at) < ' ') return json_fail(json, at, "a string has the control character 0x%02x", u8(*at));
        const Piece piece = next_piece(at, json->end);
        if (piece.length == 0) return json_fail(json, at, "a string has a backslash that starts no valid escape");
        if (piece.fault && !json->lenient) return json_fail(json, at, "a string %s", piece.fault);
        faults += piece.fault != nullptr;
        verbatim &= piece.code_point == NONE;
        at = skip_plain(at + piece.length, json->end);
    }
    if (faults) json_count_lapse(&json->bad_unicode, opening);
    json->at = at + 1;
    if (!value) return true;

    Str text = {opening + 1, usize(at - opening - 1)};
    if (!verbatim) {
        // Only a bad byte grows, to the three of U+FFFD.
        const usize capacity = text.count + 2 * faults;
        char* decoded = arena_push_uninit<char>(json->arena, capacity);
        if (!decoded) return json_fail_memory(json);
        text = decode(text.begin(), text.end(), {decoded, capacity});
    }
    *value = text;
    return true;
}

} // namespace vt
