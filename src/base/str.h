// String views, numbers as text whatever the locale, and UTF-8.
#pragma once

#include "base/arena.h"

#include <stdarg.h>

// printf("%.*s", VT_STR_ARGS(name))
#define VT_STR_ARGS(text) int((text).count), ((text).data ? (text).data : "")

namespace vt {

// Not terminated, unless it came from a function that says so. Converts from a C string, null included.
struct Str {
    const char* data;
    usize count;

    Str() = default;
    constexpr Str(const char* text, usize length) : data(text), count(length) {}
    constexpr Str(const char* text) : data(text), count(text ? __builtin_strlen(text) : 0) {}

    constexpr char operator[](usize index) const {
        VT_DEBUG_ASSERT(index < count);
        return data[index];
    }
    constexpr const char* begin() const { return data; }
    constexpr const char* end() const { return data + count; }
};

constexpr usize NOT_FOUND = ~usize(0);

constexpr char ascii_lower(char c) { return c >= 'A' && c <= 'Z' ? char(c - 'A' + 'a') : c; }

inline bool str_equal(Str a, Str b) {
    return a.count == b.count && (a.count == 0 || memcmp(a.data, b.data, a.count) == 0);
}
inline bool operator==(Str a, Str b) { return str_equal(a, b); }
bool str_equal_ignore_case(Str a, Str b); // ASCII letters only
int str_compare(Str a, Str b);            // by unsigned bytes: negative, zero or positive

// The part of [first, first + count) that exists.
constexpr Str str_sub(Str text, usize first, usize count = NOT_FOUND) {
    first = min(first, text.count);
    return {text.data + first, min(count, text.count - first)};
}
inline bool str_starts_with(Str text, Str prefix) { return str_sub(text, 0, prefix.count) == prefix; }
inline bool str_ends_with(Str text, Str suffix) {
    return text.count >= suffix.count && str_sub(text, text.count - suffix.count) == suffix;
}
inline Bytes str_bytes(Str text) { return {reinterpret_cast<const u8*>(text.data), text.count}; }
inline Str str_from_bytes(Bytes bytes) { return {reinterpret_cast<const char*>(bytes.data), bytes.count}; }

// An index, or NOT_FOUND.
usize str_find(Str text, char wanted);
usize str_find(Str text, Str wanted);
usize str_find_last(Str text, char wanted);
bool str_contains_ignore_case(Str text, Str part);
Str str_trim(Str text);
// Returns what comes before the first separator (all, if there is none), and leaves in *rest what comes after.
Str str_split(Str* rest, char separator);

// These results are terminated, so `data` is a C string. It is null when memory runs out.
Str str_copy(Arena* arena, Str text);
Str str_format(Arena* arena, const char* format, ...) VT_PRINTF(2, 3);
Str str_format_list(Arena* arena, const char* format, va_list arguments) VT_PRINTF(2, 0);

// The whole text must be one decimal number that is finite and in range; there may be a sign but no space.
[[nodiscard]] bool str_parse_u32(Str text, u32* value);
[[nodiscard]] bool str_parse_u64(Str text, u64* value);
[[nodiscard]] bool str_parse_f32(Str text, f32* value);
[[nodiscard]] bool str_parse_f64(Str text, f64* value);

struct NumberText {
    char text[48]; // terminated
};

// The shortest text that reads back as the same value: printf("%s", format_f64(x).text).
NumberText format_f32(f32 value);
NumberText format_f64(f64 value);
// As "%.*f"; a value too long for that comes out as from format_f64.
NumberText format_fixed(f64 value, u32 decimals);

// The length of the well-formed start of the text (RFC 3629: no overlong form, no surrogate, nothing past U+10FFFF).
usize utf8_valid_prefix(Str text);
inline bool utf8_is_valid(Str text) { return utf8_valid_prefix(text) == text.count; }
struct Utf8Character {
    u32 code_point;
    u32 bytes; // 0 if the text starts with no well-formed sequence
};
// The first of a text that is not empty.
Utf8Character utf8_decode(Str text);
// Writes one to four bytes and returns how many.
u32 utf8_encode(u32 code_point, char* out);

} // namespace vt
