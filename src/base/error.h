// Errors are values: a code for programs and a sentence for people. Every function here accepts a null Error.
#pragma once

#include "base/base.h"

namespace vt {

enum class ErrorCode {
    None,
    InvalidArgument,
    Io,
    Format,
    Unsupported,
    OutOfMemory,
    NoDevice,
    DeviceLost,
    Cancelled,
    Validation
};

struct Error {
    ErrorCode code;
    char message[1024]; // a longer one is cut between characters and ends in "..."
};

// All of these return false, for `return fail(...)`. An argument may point into the error's own message.
bool fail(Error* error, ErrorCode code, const char* format, ...) VT_PRINTF(3, 4);
bool fail_memory(Error* error);
// Puts the text, exactly as given, before the message: error_prefix(error, "%s: ", path).
bool error_prefix(Error* error, const char* format, ...) VT_PRINTF(2, 3);

} // namespace vt
