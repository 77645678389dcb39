#include "app/terminal.h"

namespace vt {

static bool is_printable(u32 code) {
    const bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
    const bool breaks_or_reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return !control && !breaks_or_reorders;
}

Character text_first_character(Str text) {
    const auto [code, bytes] = utf8_decode(text);
    if (!bytes) return {u8(text[0]), 1, false, false};
    return {code, bytes, true, is_printable(code)};
}

const char* text_escape(Arena* arena, Str text) {
    const usize capacity = 4 * text.count + 1; // no escape takes more than four bytes for each that it stands for
    char* escaped = arena_push<char>(arena, capacity);
    if (!escaped) return "";
    for (usize used = 0; text.count;) {
        const Character character = text_first_character(text);
        if (character.is_printable) {
            memcpy(escaped + used, text.data, character.bytes);
            used += character.bytes;
        } else {
            used += usize(snprintf(escaped + used, capacity - used, character.bytes == 1 ? "\\x%02x" : "\\u%04x",
                                   character.code));
        }
        text = str_sub(text, character.bytes);
    }
    return escaped;
}

NumberText format_count(u64 count) {
    char digits[24];
    const int length = snprintf(digits, sizeof digits, "%llu", static_cast<unsigned long long>(count));
    NumberText result = {};
    char* out = result.text;
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0) *out++ = ',';
        *out++ = digits[i];
    }
    return result;
}

NumberText format_bytes(u64 bytes) {
    constexpr const char* UNITS[] = {"bytes", "kB", "MB", "GB", "TB"};
    usize unit = 0;
    f64 amount = f64(bytes);
    for (; amount >= 999.95 && unit + 1 < count_of(UNITS); unit++) amount /= 1000;
    NumberText result;
    snprintf(result.text, sizeof result.text, "%.*f %s", unit ? 1 : 0, amount, UNITS[unit]);
    return result;
}

void print_line(FILE* stream, const char* format, ...) {
    Scratch scratch;
    va_list arguments;
    va_start(arguments, format);
    const Str line = str_format_list(scratch, format, arguments);
    va_end(arguments);
    fprintf(stream, "%s\n", text_escape(scratch, line));
}

static bool is_device_error(const Error& error) {
    return error.code == ErrorCode::NoDevice || error.code == ErrorCode::DeviceLost;
}

Status report_error(const Error& error) {
    if (!is_device_error(error)) {
        print_line(stderr, "vitrine: %s", error.message);
        return Status::Failed;
    }
    // These hold no text from files, and their advice may run over several lines.
    const char* prefix = "vitrine: ";
    for (Str rest = error.message; rest.count; prefix = "") {
        const Str line = str_split(&rest, '\n');
        print_line(stderr, "%s%.*s", prefix, VT_STR_ARGS(line));
    }
    return Status::NoDevice;
}

Status report_file_error(const char* path, const Error& error) {
    if (is_device_error(error)) return report_error(error);
    const Str message = error.message, name = path;
    const bool is_named = str_starts_with(message, name) && str_starts_with(str_sub(message, name.count), ":");
    print_line(stderr, "%s%s%s", is_named ? "" : path, is_named ? "" : ": ", error.message);
    return Status::Failed;
}

Status report_usage_error(const char* command, const Error& error) {
    if (error.code != ErrorCode::InvalidArgument) return report_error(error);
    print_line(stderr, "vitrine: %s", error.message);
    print_line(stderr, "See 'vitrine %s%s--help'.", command ? command : "", command ? " " : "");
    return Status::Usage;
}

} // namespace vt
