// A pull reader of JSON (RFC 8259). It builds nothing: the caller asks for what it expects, and skips the rest.
//
//     JsonReader json = json_begin(text, arena, error);
//     for (Str key : json_object(&json)) {
//         if (key == "width") json_read(&json, &width);
//         else if (key == "frames") for (u32 index : json_array(&json)) read_frame(&json, index);
//         else json_skip(&json);
//     }
//     if (!json_end(&json)) return false;
//
// Each turn of a loop must consume one value. The first fault fills the error, as "/frames/3: cause (line 9, column
// 2)"; from then on loops end and reads change nothing, so one check at the end is enough. The text needs no padding.
#pragma once

#include "base/error.h"
#include "base/simd.h"
#include "base/str.h"
#include "formats/limits.h"

namespace vt {

constexpr u32 JSON_MAX_DEPTH = DEFAULT_LIMITS.nesting; // unless the caller sets another

enum class JsonKind { Invalid, Null, Bool, Number, String, Array, Object };

// How often a lenient reader forgave one kind of fault, and where it first did.
struct JsonLapse {
    const char* first;
    usize count;
};

struct JsonReader {
    const char* at;    // the first character of the next value
    const char* roomy; // what starts before this has JSON_ROOM bytes after it and, if it is a number, ends by here
    const char* end;
    const char* start;
    Arena* arena; // for strings that have escapes
    Error* error;
    u32 max_depth; // of nesting within a skipped value; at most HIGHEST_LIMITS.nesting
    bool failed;
    bool lenient;          // forgive the three faults below, which real exporters commit
    JsonLapse nulls;       // null in place of another value: the read changes nothing
    JsonLapse non_finite;  // NaN, Infinity, inf or a number too large for its type: likewise
    JsonLapse bad_unicode; // malformed UTF-8 or half a surrogate pair: becomes U+FFFD
};

JsonReader json_begin(Str text, Arena* arena, Error* error);
// Checks that only white space is left. False if anything has failed.
[[nodiscard]] bool json_end(JsonReader* json);

// Of the next value, judged by its first character.
JsonKind json_kind(const JsonReader* json);

// Each consumes one value, and returns whether it stored one. A double is the one that strtod gives. Integers may be
// written as 1.0 or 1e2, and go up to 2^53. A string is a view of the text unless it has escapes.
bool json_read(JsonReader* json, bool* value);
bool json_read(JsonReader* json, f64* value);
bool json_read(JsonReader* json, f32* value);
inline bool json_read(JsonReader* json, u32* value); // below NONE
inline bool json_read(JsonReader* json, u64* value);
inline bool json_read(JsonReader* json, Str* value);

// An array of exactly `count` numbers.
void json_read(JsonReader* json, f32* values, u32 count);
void json_read(JsonReader* json, f64* values, u32 count);
template <typename T, usize N>
void json_read(JsonReader* json, T (*values)[N]) {
    json_read(json, *values, u32(N));
}

// Consumes any value, and checks it as strictly as a read would.
void json_skip(JsonReader* json);
// Consumes any value, and gives its text without the white space, as strict JSON. It lives in the arena.
Str json_read_compact(JsonReader* json);

// Reports a fault in the value that starts at `where`, unless one has been reported already. Returns false.
bool json_fail(JsonReader* json, const char* where, const char* format, ...) VT_PRINTF(3, 4);
bool json_fail_memory(JsonReader* json);
// Ends the reading, for a caller that has filled the error itself. Returns false.
bool json_stop(JsonReader* json);

struct JsonPath {
    char text[256]; // terminated; empty for the root
};

// The path to a place that the reader has passed. It is found by reading from the start again, so that reading itself
// need not keep track.
JsonPath json_path(const JsonReader* json, const char* where);

inline void json_count_lapse(JsonLapse* lapse, const char* where) {
    if (lapse->count++ == 0) lapse->first = where;
}

// What follows is the machinery. The inline paths take the usual case, with one bounds check each, and leave anything
// else untouched for the _general functions.

constexpr usize JSON_ROOM = 48;

// The next value is not the `expected` one: forgives a null or fails. Returns false.
bool json_mismatch(JsonReader* json, const char* expected);
bool json_enter_general(JsonReader* json, char open, char close);
bool json_advance_general(JsonReader* json, char close);
bool json_read_integer_general(JsonReader* json, u32* value);
bool json_read_integer_general(JsonReader* json, u64* value);
// With a null `value` it only checks the string.
bool json_read_string_general(JsonReader* json, Str* value);
Str json_read_key_general(JsonReader* json);
void json_skip_number(JsonReader* json);

constexpr bool json_is_digit(char c) { return u8(c - '0') < 10; }
VT_INLINE char json_char_at(const JsonReader* json, const char* at) { return VT_LIKELY(at < json->end) ? *at : '\0'; }

// How many of the next sixteen bytes are spaces, up to the first that is not.
VT_INLINE usize json_indent(const char* at) {
    return lowest_bit(~u64(u8x16_mask(u8x16_equal(u8x16_load(at), u8x16_splat(' ')))));
}

// Passes one space, or a line break and up to sixteen spaces. More white space may follow.
VT_INLINE const char* json_skip_gap(const char* at) {
    if (VT_UNLIKELY(*at != '\n')) {
        if (VT_LIKELY(u8(*at) > ' ')) return at;
        return at + (*at == ' ');
    }
    return at + 1 + json_indent(at + 1);
}

// The bytes that end the plain part of a string: quotes, backslashes, controls and whatever is not ASCII. Flipping one
// bit moves the quote to 0x20, next to the controls, and those beyond ASCII are negative.
VT_INLINE u8x16 json_string_stops(const char* at) {
    const u8x16 bytes = u8x16_load(at);
    return u8x16_equal(bytes, u8x16_splat('\\')) | u8x16_greater_signed(u8x16_splat(0x21), bytes ^ u8x16_splat(2));
}

// How many of the next sixteen bytes are plain.
VT_INLINE usize json_plain_length(const char* at) { return lowest_bit(u8x16_mask(json_string_stops(at)) | 0x10000); }

VT_INLINE bool json_read(JsonReader* json, Str* value) {
    const char* at = json->at;
    if (VT_LIKELY(at < json->roomy) && VT_LIKELY(*at == '"')) {
        const usize length = json_plain_length(at + 1);
        if (VT_LIKELY(at[1 + length] == '"')) {
            *value = {at + 1, length};
            json->at = at + length + 2;
            return true;
        }
    }
    return json_read_string_general(json, value);
}

template <typename T>
VT_INLINE bool json_read_integer(JsonReader* json, T* value) {
    const char* const first = json->at;
    if (VT_LIKELY(first < json->roomy) && VT_LIKELY(json_is_digit(*first))) {
        const char* at = first + 1;
        u32 number = u32(*first - '0');
        if (number != 0)
            for (u32 digit; (digit = u32(u8(*at)) - '0') < 10; at++) number = number * 10 + digit;
        if (VT_LIKELY(at - first <= 9) && VT_LIKELY(*at <= ',' || *at == '}' || *at == ']')) {
            *value = number;
            json->at = at;
            return true;
        }
    }
    return json_read_integer_general(json, value);
}

VT_INLINE bool json_read(JsonReader* json, u32* value) { return json_read_integer(json, value); }
VT_INLINE bool json_read(JsonReader* json, u64* value) { return json_read_integer(json, value); }

// Reads a key and its colon, and stops at the value. The key's `data` is null after a fault.
VT_INLINE Str json_read_key(JsonReader* json) {
    const char* at = json->at;
    if (VT_LIKELY(at < json->roomy) && VT_LIKELY(*at == '"')) {
        const Str key = {at + 1, json_plain_length(at + 1)};
        const char* value = key.end() + 2;
        if (VT_LIKELY(memcmp(key.end(), "\":", 2) == 0)) {
            // Branches, so that the processor guesses the layout and does not wait for these bytes.
            if (VT_LIKELY(value[0] == ' ') && VT_LIKELY(u8(value[1]) > ' ')) {
                json->at = value + 1;
                return key;
            }
            if (VT_LIKELY(u8(value[0]) > ' ')) {
                json->at = value;
                return key;
            }
        }
    }
    return json_read_key_general(json);
}

// Enters an array or object. True if it has a first item, at which the reader then stands, `gap` bytes in.
template <char OPEN, char CLOSE>
VT_INLINE bool json_enter(JsonReader* json, usize* gap) {
    *gap = 0;
    if (VT_LIKELY(json->at < json->roomy) && VT_LIKELY(*json->at == OPEN)) {
        const char* at = json_skip_gap(json->at + 1);
        if (VT_LIKELY(u8(*at) > ' ') && VT_LIKELY(*at != CLOSE)) {
            *gap = usize(at - json->at) - 1;
            json->at = at;
            return true;
        }
    }
    return json_enter_general(json, OPEN, CLOSE);
}

// Moves from the end of one item to the start of the next, or out of the array or object. Items are usually indented
// as the first was. Counting the spaces then only confirms that, and the next load need not wait for the count.
template <char CLOSE>
VT_INLINE bool json_advance(JsonReader* json, usize gap) {
    const char* at = json->at;
    prefetch_ahead(at);
    if (VT_LIKELY(at < json->roomy)) {
        if (VT_LIKELY(*at == ',')) {
            const bool as_first =
                VT_LIKELY(at[1] == '\n') && VT_LIKELY(json_indent(at + 2) + 1 >= gap) && VT_LIKELY(gap > 1);
            at = as_first ? at + 1 + gap : json_skip_gap(at + 1);
            if (VT_LIKELY(u8(*at) > ' ')) {
                json->at = at;
                return true;
            }
        } else if (at = json_skip_gap(at); VT_LIKELY(*at == CLOSE)) {
            json->at = at + 1;
            return false;
        }
    }
    return json_advance_general(json, CLOSE);
}

struct JsonLoopEnd {};

// Each of these is both the range and its iterator.
struct JsonMembers {
    JsonReader* json;
    Str key;
    usize gap;

    JsonMembers begin() const { return *this; }
    JsonLoopEnd end() const { return {}; }
    bool operator!=(JsonLoopEnd) const { return key.data != nullptr; }
    Str operator*() const { return key; }
    VT_INLINE void operator++() { key = json_advance<'}'>(json, gap) ? json_read_key(json) : Str{}; }
};

struct JsonElements {
    JsonReader* json;
    u32 index;
    bool more;
    usize gap;

    JsonElements begin() const { return *this; }
    JsonLoopEnd end() const { return {}; }
    bool operator!=(JsonLoopEnd) const { return more; }
    u32 operator*() const { return index; }
    VT_INLINE void operator++() {
        index++;
        more = json_advance<']'>(json, gap);
    }
};

// The keys of the next value, which must be an object.
VT_INLINE JsonMembers json_object(JsonReader* json) {
    JsonMembers members = {json};
    if (json_enter<'{', '}'>(json, &members.gap)) members.key = json_read_key(json);
    return members;
}
// The indices of the next value, which must be an array.
VT_INLINE JsonElements json_array(JsonReader* json) {
    JsonElements elements = {json};
    elements.more = json_enter<'[', ']'>(json, &elements.gap);
    return elements;
}

} // namespace vt
