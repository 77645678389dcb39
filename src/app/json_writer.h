// Writes JSON on one line, as it goes. Any bytes give valid UTF-8 that is safe to show in a terminal.
#pragma once

#include "base/str.h"

#include <stdio.h>
#include <stdlib.h>

namespace vt {

struct JsonWriter {
    FILE* stream;
    u32 depth;
    bool needs_comma;
};

// In all of these `key` is null for an array's element and for the outermost value. Closing that one ends the line.
void json_open_object(JsonWriter* json, const char* key);
void json_close_object(JsonWriter* json);
void json_open_array(JsonWriter* json, const char* key);
void json_close_array(JsonWriter* json);
void json_put_string(JsonWriter* json, const char* key, Str text);
void json_put_count(JsonWriter* json, const char* key, u64 count);
// Null when it is not finite.
void json_put_number(JsonWriter* json, const char* key, f64 number);
void json_put_numbers(JsonWriter* json, const char* key, Slice<const f64> numbers);
// A value that is JSON already; null when it is empty.
void json_put_document(JsonWriter* json, const char* key, Str document);

// Gathers what `write(JsonWriter*)` writes. The caller frees `data`, which is null when memory runs out.
template <typename Write>
Slice<u8> json_gather(Write write) {
    char* text = nullptr;
    usize size = 0;
    JsonWriter json = {open_memstream(&text, &size)};
    if (!json.stream) return {};
    write(&json);
    const bool is_whole = !ferror(json.stream);
    if (fclose(json.stream) == 0 && is_whole) return {reinterpret_cast<u8*>(text), size};
    free(text);
    return {};
}

} // namespace vt
