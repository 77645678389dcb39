// Names with fields, as in "out/{name}/{view:2}.png". Wrong usage is ErrorCode::InvalidArgument.
#pragma once

#include "app/inputs.h"

#include <limits.h>

namespace vt {

enum class Field : u32 { Name, Dir, Index, View, Frame, Pass };
constexpr u32 field_bit(Field field) { return 1u << u32(field); }

// Terminated. What does not fit is dropped, and leaves a path that is too long for the system to take.
struct FileName {
    usize count;
    char text[PATH_MAX + 64];

    FileName() : count(0) { text[0] = '\0'; }
    operator Str() const { return {text, count}; }
};

void file_name_add(FileName* path, Str piece);
void file_name_add_number(FileName* path, u64 number, u32 digits);

// A view or frame of NONE is left as a hole: a zero byte, then 'v' or 'f', then 'A' plus the digits to pad to.
constexpr usize HOLE_SIZE = 3;

struct FieldValues {
    Input input;
    usize index;
    u32 view, frame;
    const char* pass;
};

// Gives the field_bit of each field in it. `option` is for messages.
[[nodiscard]] bool pattern_check(const char* option, Str pattern, u32* fields, Error* error);
// The pattern must have passed the check.
FileName pattern_expand(Str pattern, const FieldValues& values);
FileName pattern_fill_holes(Str text, u32 view, u32 frame);

} // namespace vt
