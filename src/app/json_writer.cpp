#include "app/json_writer.h"

#include "app/terminal.h"

#include <math.h>

namespace vt {

// Writes the first character as it may stand in a string, and returns the rest.
static Str write_character(FILE* stream, Str text) {
    const Character character = text_first_character(text);
    if (character.is_printable)
        fwrite(text.data, 1, character.bytes, stream);
    else
        fprintf(stream, "\\u%04x", character.is_valid ? character.code : 0xfffd);
    return str_sub(text, character.bytes);
}

static void write_string(FILE* stream, Str text) {
    fputc('"', stream);
    while (text.count) {
        if (text[0] == '"' || text[0] == '\\') fputc('\\', stream);
        text = write_character(stream, text);
    }
    fputc('"', stream);
}

static void start_value(JsonWriter* json, const char* key) {
    if (json->needs_comma) fputc(',', json->stream);
    json->needs_comma = true;
    if (!key) return;
    write_string(json->stream, key);
    fputc(':', json->stream);
}

static void open_with(JsonWriter* json, const char* key, char bracket) {
    start_value(json, key);
    fputc(bracket, json->stream);
    json->depth++;
    json->needs_comma = false;
}

static void close_with(JsonWriter* json, char bracket) {
    fputc(bracket, json->stream);
    json->needs_comma = --json->depth > 0;
    if (json->depth == 0) fputc('\n', json->stream);
}

void json_open_object(JsonWriter* json, const char* key) { open_with(json, key, '{'); }
void json_close_object(JsonWriter* json) { close_with(json, '}'); }
void json_open_array(JsonWriter* json, const char* key) { open_with(json, key, '['); }
void json_close_array(JsonWriter* json) { close_with(json, ']'); }

void json_put_string(JsonWriter* json, const char* key, Str text) {
    start_value(json, key);
    write_string(json->stream, text);
}

void json_put_count(JsonWriter* json, const char* key, u64 count) {
    start_value(json, key);
    fprintf(json->stream, "%llu", static_cast<unsigned long long>(count));
}

void json_put_number(JsonWriter* json, const char* key, f64 number) {
    start_value(json, key);
    fputs(isfinite(number) ? format_f64(number).text : "null", json->stream);
}

// These two copy the token at the start of the text and return what follows it.
static Str copy_string(FILE* stream, Str text) {
    text = write_character(stream, text);
    while (text.count && text[0] != '"') {
        if (text[0] == '\\' && text.count > 1) text = write_character(stream, text);
        text = write_character(stream, text);
    }
    fputc('"', stream);
    return str_sub(text, 1);
}

// Exporters' bare NaN and Infinity load, but are not JSON.
static Str copy_word(FILE* stream, Str text) {
    usize length = 1;
    while (length < text.count && u8(text[length]) > ' ' && !strchr(",]}", text[length])) length++;
    const Str word = str_sub(text, 0, length);
    f64 number;
    const Str kept = word == "true" || word == "false" || str_parse_f64(word, &number) ? word : "null";
    fwrite(kept.data, 1, kept.count, stream);
    return str_sub(text, length);
}

void json_put_numbers(JsonWriter* json, const char* key, Slice<const f64> numbers) {
    json_open_array(json, key);
    for (const f64 number : numbers) json_put_number(json, nullptr, number);
    json_close_array(json);
}

void json_put_document(JsonWriter* json, const char* key, Str document) {
    start_value(json, key);
    if (!document.count) document = "null";
    while (document.count) {
        if (u8(document[0]) <= ' ')
            document = str_sub(document, 1);
        else if (strchr("{}[],:", document[0]))
            document = write_character(json->stream, document);
        else
            document = document[0] == '"' ? copy_string(json->stream, document) : copy_word(json->stream, document);
    }
}

} // namespace vt
