// What the program says, and how it ends. Every line is escaped, since names from files may hold control codes.
#pragma once

#include "base/error.h"
#include "base/str.h"

#include <stdio.h>

namespace vt {

// In rising order of gravity, so that `max` combines them. The last two are 128 and a signal's number.
enum class Status { Success = 0, Failed = 1, Usage = 2, NoDevice = 3, Interrupted = 130, Terminated = 143 };

struct Character {
    u32 code;  // of the character, or of the byte when it is not UTF-8
    u32 bytes; // at least 1
    bool is_valid;
    bool is_printable; // false for what moves the cursor, starts an escape sequence or reorders the line
};

// The first character of a text that is not empty.
Character text_first_character(Str text);
// The text with all that is not printable spelt out, as \x1b or \u202e. Terminated; empty when memory runs out.
const char* text_escape(Arena* arena, Str text);
// "1,234,567"
NumberText format_count(u64 count);
// "12.3 MB"
NumberText format_bytes(u64 bytes);

void print_line(FILE* stream, const char* format, ...) VT_PRINTF(2, 3);

// These write to standard error and give the status that goes with the error.
Status report_error(const Error& error);
Status report_file_error(const char* path, const Error& error);
// `command` is the one whose help to point at, or null.
Status report_usage_error(const char* command, const Error& error);

} // namespace vt
