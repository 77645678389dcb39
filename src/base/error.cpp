#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

namespace vt {

void assertion_failed(const char* condition, const char* file, int line) {
    fprintf(stderr, "%s:%d: assertion failed: %s\n", file, line, condition);
    abort();
}

// The text is built apart from the error, because the arguments and the suffix may be its old message.
VT_PRINTF(2, 0) static void set_message(Error* error, const char* format, va_list arguments, const char* suffix) {
    constexpr usize SIZE = sizeof(error->message);
    char text[SIZE] = "";
    usize length = usize(max(vsnprintf(text, SIZE, format, arguments), 0));
    if (length < SIZE) length += usize(snprintf(text + length, SIZE - length, "%s", suffix));
    if (length >= SIZE) {
        usize cut = SIZE - sizeof("...");
        while (cut > 0 && (u8(text[cut]) & 0xc0) == 0x80) cut--;
        memcpy(text + cut, "...", sizeof("..."));
    }
    memcpy(error->message, text, SIZE);
}

bool fail(Error* error, ErrorCode code, const char* format, ...) {
    if (!error) return false;
    error->code = code;
    va_list arguments;
    va_start(arguments, format);
    set_message(error, format, arguments, "");
    va_end(arguments);
    return false;
}

bool fail_memory(Error* error) { return fail(error, ErrorCode::OutOfMemory, "out of memory"); }

bool error_prefix(Error* error, const char* format, ...) {
    if (!error) return false;
    va_list arguments;
    va_start(arguments, format);
    set_message(error, format, arguments, error->message);
    va_end(arguments);
    return false;
}

} // namespace vt
