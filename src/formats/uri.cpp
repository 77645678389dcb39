#include "formats/uri.h"

#include "base/pages.h"
#include "formats/base64.h"

namespace vt {

static bool is_letter(char c) { return u8((c | 0x20) - 'a') < 26; }
static bool is_digit(char c) { return u8(c - '0') < 10; }

// Above 15 for anything but a hexadecimal digit.
static u32 hex_value(char c) { return is_digit(c) ? u32(c - '0') : is_letter(c) ? u32((c | 0x20) - 'a' + 10) : NONE; }

Str uri_scheme(Str uri) {
    for (usize i = 0; i < uri.count; i++) {
        const char c = uri[i];
        if (c == ':' && i > 1) return str_sub(uri, 0, i);
        if (!is_letter(c) && !(i > 0 && (is_digit(c) || c == '+' || c == '-' || c == '.'))) break;
    }
    return {};
}

usize uri_percent_decode(Str text, char* out) {
    usize length = 0;
    for (usize i = 0; i < text.count; i++) {
        const bool escaped =
            text[i] == '%' && text.count - i > 2 && (hex_value(text[i + 1]) | hex_value(text[i + 2])) < 16;
        out[length++] = escaped ? char(hex_value(text[i + 1]) * 16 + hex_value(text[i + 2])) : text[i];
        if (escaped) i += 2;
    }
    return length;
}

static bool is_base64(Str header) {
    constexpr Str MARK = ";base64";
    return header.count >= MARK.count && str_equal_ignore_case(str_sub(header, header.count - MARK.count), MARK);
}

// Enough for either encoding, since the header may lie in a mapped file and read differently the next time.
usize uri_data_capacity(Str uri) { return max(base64_capacity(uri.count), uri.count); }

bool uri_data_decode(Str uri, u8* out, Bytes* payload, Error* error) {
    if (str_find(uri, ',') == NOT_FOUND) return fail(error, ErrorCode::Format, "the data URI has no comma");
    Str text = uri;
    if (!is_base64(str_split(&text, ','))) {
        *payload = {out, uri_percent_decode(text, reinterpret_cast<char*>(out))};
        return true;
    }
    pages_prefault(out, base64_capacity(text.count));
    usize size = base64_decode(text, out);
    if (size == NOT_FOUND && str_find(text, '%') != NOT_FOUND) {
        // Some writers escape '+', '/' and '=' as they would in any other URI.
        Arena arena = {};
        defer { arena_release(&arena); };
        char* plain = arena_push_uninit<char>(&arena, text.count);
        if (!plain) return fail_memory(error);
        size = base64_decode({plain, uri_percent_decode(text, plain)}, out);
    }
    if (size == NOT_FOUND) return fail(error, ErrorCode::Format, "the data URI is not valid base64");
    *payload = {out, size};
    return true;
}

} // namespace vt
