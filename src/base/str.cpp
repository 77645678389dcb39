#include "base/str.h"

#include "base/simd.h"

#include <charconv>
#include <math.h>
#include <stdio.h>

namespace vt {

static bool ascii_is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

bool str_equal_ignore_case(Str a, Str b) {
    if (a.count != b.count) return false;
    for (usize i = 0; i < a.count; i++) {
        if (ascii_lower(a[i]) != ascii_lower(b[i])) return false;
    }
    return true;
}

int str_compare(Str a, Str b) {
    const usize common = min(a.count, b.count);
    const int order = common ? memcmp(a.data, b.data, common) : 0;
    return order ? order : int(a.count > b.count) - int(a.count < b.count);
}

static usize index_in(Str text, const void* found) {
    return found ? usize(static_cast<const char*>(found) - text.data) : NOT_FOUND;
}

usize str_find(Str text, char wanted) {
    return text.count ? index_in(text, memchr(text.data, wanted, text.count)) : NOT_FOUND;
}

usize str_find_last(Str text, char wanted) {
    return text.count ? index_in(text, memrchr(text.data, wanted, text.count)) : NOT_FOUND;
}

usize str_find(Str text, Str wanted) {
    if (wanted.count == 0) return 0;
    return text.count ? index_in(text, memmem(text.data, text.count, wanted.data, wanted.count)) : NOT_FOUND;
}

bool str_contains_ignore_case(Str text, Str part) {
    for (usize i = 0; i + part.count <= text.count; i++)
        if (str_equal_ignore_case(str_sub(text, i, part.count), part)) return true;
    return false;
}

Str str_trim(Str text) {
    while (text.count && ascii_is_space(text[0])) text = str_sub(text, 1);
    while (text.count && ascii_is_space(text[text.count - 1])) text.count--;
    return text;
}

Str str_split(Str* rest, char separator) {
    const Str head = str_sub(*rest, 0, str_find(*rest, separator));
    *rest = str_sub(*rest, head.count + 1);
    return head;
}

Str str_copy(Arena* arena, Str text) {
    char* copy = arena_push_uninit<char>(arena, text.count + 1);
    if (!copy) return {};
    if (text.count) memcpy(copy, text.data, text.count);
    copy[text.count] = '\0';
    return {copy, text.count};
}

Str str_format_list(Arena* arena, const char* format, va_list arguments) {
    char first_try[256];
    va_list copy;
    va_copy(copy, arguments);
    const int result = vsnprintf(first_try, sizeof(first_try), format, copy);
    va_end(copy);
    if (result < 0) return {};
    const usize length = usize(result);
    if (length < sizeof(first_try)) return str_copy(arena, {first_try, length});
    char* text = arena_push_uninit<char>(arena, length + 1);
    if (!text) return {};
    vsnprintf(text, length + 1, format, arguments);
    return {text, length};
}

Str str_format(Arena* arena, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const Str text = str_format_list(arena, format, arguments);
    va_end(arguments);
    return text;
}

template <typename Number>
static bool parse_number(Str text, Number* value) {
    if (text.count > 1 && text[0] == '+' && text[1] != '-') text = str_sub(text, 1);
    Number parsed = 0;
    const std::from_chars_result result = std::from_chars(text.begin(), text.end(), parsed);
    if (result.ec != std::errc() || result.ptr != text.end() || !isfinite(f64(parsed))) return false;
    *value = parsed;
    return true;
}

bool str_parse_u32(Str text, u32* value) { return parse_number(text, value); }
bool str_parse_u64(Str text, u64* value) { return parse_number(text, value); }
bool str_parse_f32(Str text, f32* value) { return parse_number(text, value); }
bool str_parse_f64(Str text, f64* value) { return parse_number(text, value); }

template <typename Number>
static NumberText format_shortest(Number value) {
    NumberText number = {};
    std::to_chars(number.text, number.text + sizeof(number.text) - 1, value);
    return number;
}

NumberText format_f32(f32 value) { return format_shortest(value); }
NumberText format_f64(f64 value) { return format_shortest(value); }

NumberText format_fixed(f64 value, u32 decimals) {
    NumberText number = {};
    char* end = number.text + sizeof(number.text) - 1;
    const int precision = int(min<usize>(decimals, sizeof(number.text)));
    const bool fits = std::to_chars(number.text, end, value, std::chars_format::fixed, precision).ec == std::errc();
    return fits ? number : format_f64(value);
}

// The length of the well-formed sequence of two to four bytes at the start, or 0.
static usize utf8_sequence_length(Bytes bytes) {
    const u32 lead = bytes[0];
    const usize length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    if (lead < 0xc2 || lead > 0xf4 || length > bytes.count) return 0;
    u32 code_point = lead & (0x7fu >> length);
    for (usize i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80) return 0;
        code_point = code_point << 6 | (bytes[i] & 0x3f);
    }
    const bool overlong = (length == 3 && code_point < 0x800) || (length == 4 && code_point < 0x10000);
    const bool surrogate = code_point >= 0xd800 && code_point <= 0xdfff;
    return overlong || surrogate || code_point > 0x10ffff ? 0 : length;
}

usize utf8_valid_prefix(Str text) {
    const Bytes bytes = str_bytes(text);
    usize at = 0;
    while (at < bytes.count) {
        if (bytes[at] < 0x80) {
            at++;
            while (bytes.count - at >= 32 &&
                   u8x16_mask(u8x16_load(bytes.data + at) | u8x16_load(bytes.data + at + 16)) == 0)
                at += 32;
        } else {
            const usize length = utf8_sequence_length(bytes.from(at));
            if (length == 0) break;
            at += length;
        }
    }
    return at;
}

Utf8Character utf8_decode(Str text) {
    const u32 lead = u8(text[0]);
    const u32 bytes = lead < 0x80 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    if (utf8_valid_prefix(str_sub(text, 0, bytes)) != bytes) return {};
    u32 code_point = bytes == 1 ? lead : lead & (0x7fu >> bytes);
    for (u32 i = 1; i < bytes; i++) code_point = code_point << 6 | (u8(text[i]) & 0x3fu);
    return {code_point, bytes};
}

u32 utf8_encode(u32 code_point, char* out) {
    if (code_point < 0x80) {
        out[0] = char(code_point);
        return 1;
    }
    const u32 length = code_point < 0x800 ? 2 : code_point < 0x10000 ? 3 : 4;
    for (u32 i = length - 1; i > 0; i--, code_point >>= 6) out[i] = char(0x80 | (code_point & 0x3f));
    out[0] = char(0xff00u >> length | code_point);
    return length;
}

} // namespace vt
