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

namespace vt {

constexpr u32 JSON_MAX_DEPTH = 4096; // of nesting within a skipped value

enum class JsonKind { Invalid, Null, Bool, Number, String, Array, Object };

// How often a lenient reader forgave one kind of fault, and where it first did.
struct JsonLapse {
    const char* first;
    usize count;
};

struct JsonReader {
    const char* at; // the first character of the next value
    const char* end;
    const char* start;
    Arena* arena; // for strings that have escapes
    Error* error;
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
bool json_read(JsonReader* json, u64* value);
bool json_read(JsonReader* json, f64* value);
bool json_read(JsonReader* json, f32* value);
inline bool json_read(JsonReader* json, u32* value); // below NONE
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

struct JsonPath {
    char text[256]; // terminated; empty for the root
};

// The path to a place that the reader has passed. It is found by reading from the start again, so that reading itself
// need not keep track.
JsonPath json_path(const JsonReader* json, const char* where);

inline void json_count_lapse(JsonLapse* lapse, const char* where) {
    if (lapse->count++ == 0) lapse->first = where;
}

// What follows is the machinery: short inline paths for the usual case, which call out for everything else.

// The next value is not the `expected` one: forgives a null or fails. Returns false.
bool json_mismatch(JsonReader* json, const char* expected);
bool json_unexpected(JsonReader* json, const char* where, const char* expected);
bool json_read_u32_general(JsonReader* json, u32* value);
// With a null `value` it only checks the string.
bool json_read_string_general(JsonReader* json, Str* value);
Str json_read_key_general(JsonReader* json);
void json_skip_number(JsonReader* json);

constexpr bool json_is_space(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }
constexpr bool json_is_digit(char c) { return u8(c - '0') < 10; }
VT_INLINE char json_char_at(const JsonReader* json, const char* at) { return at < json->end ? *at : '\0'; }

const char* json_skip_space_general(const char* at, const char* end);

VT_INLINE const char* json_skip_space(const char* at, const char* end) {
    if (VT_LIKELY(end - at > 32)) {
        if (u8(at[0]) > ' ') return at;
        if (at[0] == ' ' && u8(at[1]) > ' ') return at + 1;
        // A line break and its indentation.
        if (at[0] == '\n') {
            const u8x16 space = u8x16_splat(' ');
            const u32 spaces = u8x16_mask(u8x16_equal(u8x16_load(at + 1), space));
            const char* next = at + 1 + lowest_bit(~spaces);
            if (VT_LIKELY(u8(*next) > ' ')) return next;
        }
    }
    return json_skip_space_general(at, end);
}

// The bytes that end the plain part of a string: quotes, backslashes, controls and whatever is not ASCII.
VT_INLINE u8x16 json_string_stops(const char* at) {
    const u8x16 bytes = u8x16_load(at);
    return u8x16_equal(bytes, u8x16_splat('"')) | u8x16_equal(bytes, u8x16_splat('\\')) |
           u8x16_greater_signed(u8x16_splat(' '), bytes);
}

// How many of the next sixteen bytes are plain.
VT_INLINE u32 json_plain_length(const char* at) { return lowest_bit(u8x16_mask(json_string_stops(at)) | 0x10000); }

VT_INLINE bool json_read(JsonReader* json, Str* value) {
    const char* at = json->at;
    if (VT_LIKELY(json->end - at > 17 && *at == '"')) {
        const u32 length = json_plain_length(at + 1);
        if (at[1 + length] == '"') {
            *value = {at + 1, length};
            json->at = at + length + 2;
            return true;
        }
    }
    return json_read_string_general(json, value);
}

VT_INLINE bool json_read(JsonReader* json, u32* value) {
    const char* at = json->at;
    if (VT_LIKELY(json->end - at > 10 && json_is_digit(*at))) {
        u32 number = u32(*at - '0'), length = 1;
        if (number != 0)
            for (; length < 9 && json_is_digit(at[length]); length++) number = number * 10 + u32(at[length] - '0');
        const char next = at[length];
        if (VT_LIKELY(next == ',' || u8(next) <= ' ' || next == '}' || next == ']')) {
            *value = number;
            json->at = at + length;
            return true;
        }
    }
    return json_read_u32_general(json, value);
}

// Reads a key and its colon, and stops at the value. The key's `data` is null after a fault.
VT_INLINE Str json_read_key(JsonReader* json) {
    const char* at = json->at;
    if (VT_LIKELY(json->end - at > 20 && *at == '"')) {
        const u32 length = json_plain_length(at + 1);
        const char* after = at + 1 + length;
        if (VT_LIKELY(memcmp(after, "\":", 2) == 0)) {
            json->at = json_skip_space(after + 2, json->end);
            return {at + 1, length};
        }
    }
    return json_read_key_general(json);
}

// Enters an array or object. True if it has a first item, at which the reader then stands.
template <char OPEN, char CLOSE>
VT_INLINE bool json_enter(JsonReader* json) {
    if (VT_UNLIKELY(json_char_at(json, json->at) != OPEN))
        return json_mismatch(json, OPEN == '[' ? "an array" : "an object");
    const char* at = json_skip_space(json->at + 1, json->end);
    const bool empty = json_char_at(json, at) == CLOSE;
    json->at = at + empty;
    return !empty;
}

// Moves from the end of one item to the start of the next, or out of the array or object.
template <char CLOSE>
VT_INLINE bool json_advance(JsonReader* json) {
    const char* at = json->at;
    if (json_char_at(json, at) != ',') {
        at = json_skip_space(at, json->end);
        const char next = json_char_at(json, at);
        if (VT_LIKELY(next == CLOSE)) {
            json->at = at + 1;
            return false;
        }
        if (next != ',') return json_unexpected(json, at, CLOSE == ']' ? "',' or ']'" : "',' or '}'");
    }
    json->at = json_skip_space(at + 1, json->end);
    return true;
}

struct JsonLoopEnd {};

// Each of these is both the range and its iterator.
struct JsonMembers {
    JsonReader* json;
    Str key;

    JsonMembers begin() const { return *this; }
    JsonLoopEnd end() const { return {}; }
    bool operator!=(JsonLoopEnd) const { return key.data != nullptr; }
    Str operator*() const { return key; }
    VT_INLINE void operator++() { key = json_advance<'}'>(json) ? json_read_key(json) : Str{}; }
};

struct JsonElements {
    JsonReader* json;
    u32 index;
    bool more;

    JsonElements begin() const { return *this; }
    JsonLoopEnd end() const { return {}; }
    bool operator!=(JsonLoopEnd) const { return more; }
    u32 operator*() const { return index; }
    VT_INLINE void operator++() {
        index++;
        more = json_advance<']'>(json);
    }
};

// The keys of the next value, which must be an object.
VT_INLINE JsonMembers json_object(JsonReader* json) {
    return {json, json_enter<'{', '}'>(json) ? json_read_key(json) : Str{}};
}
// The indices of the next value, which must be an array.
VT_INLINE JsonElements json_array(JsonReader* json) { return {json, 0, json_enter<'[', ']'>(json)}; }

} // namespace vt
