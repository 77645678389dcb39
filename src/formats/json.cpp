// The structure of JSON: white space, literals, skipping, and saying where a fault is.
#include "formats/json.h"

#include <stdio.h>

namespace vt {

static bool is_space(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }
static bool may_be_in_number(char c) {
    return json_is_digit(c) || c == '.' || c == '-' || c == '+' || (c | 0x20) == 'e';
}

static const char* skip_space(const char* at, const char* end) {
    if (at < end && u8(*at) > ' ') return at;
    for (; end - at >= 16; at += 16) {
        const u8x16 bytes = u8x16_load(at);
        const u32 spaces = u8x16_mask(u8x16_equal(bytes, u8x16_splat(' ')) | u8x16_equal(bytes, u8x16_splat('\n')) |
                                      u8x16_equal(bytes, u8x16_splat('\r')) | u8x16_equal(bytes, u8x16_splat('\t')));
        if (spaces != 0xffff) return at + lowest_bit(~spaces);
    }
    while (at < end && is_space(*at)) at++;
    return at;
}

static bool unexpected(JsonReader* json, const char* where, const char* expected) {
    if (where == json->end) return json_fail(json, where, "expected %s, but the text is truncated", expected);
    if (*where > ' ' && *where < 0x7f) return json_fail(json, where, "expected %s, found '%c'", expected, *where);
    return json_fail(json, where, "expected %s, found the byte 0x%02x", expected, u8(*where));
}

JsonReader json_begin(Str text, Arena* arena, Error* error) {
    usize roomy = text.count - min(text.count, JSON_ROOM);
    while (roomy > 0 && may_be_in_number(text[roomy])) roomy--;
    return {.at = skip_space(text.begin(), text.end()),
            .roomy = text.data + roomy,
            .end = text.end(),
            .start = text.begin(),
            .arena = arena,
            .error = error,
            .max_depth = JSON_MAX_DEPTH};
}

bool json_end(JsonReader* json) {
    const char* at = skip_space(json->at, json->end);
    if (at != json->end) unexpected(json, at, "the end of the text");
    return !json->failed;
}

static Str rest_of(const JsonReader* json) { return {json->at, usize(json->end - json->at)}; }

static bool accept_word(JsonReader* json, Str word) {
    if (!str_starts_with(rest_of(json), word)) return false;
    json->at += word.count;
    return true;
}

JsonKind json_kind(const JsonReader* json) {
    const char first = json_char_at(json, json->at);
    switch (first) {
    case '{': return JsonKind::Object;
    case '[': return JsonKind::Array;
    case '"': return JsonKind::String;
    case 't':
    case 'f': return JsonKind::Bool;
    case 'n': return str_starts_with(rest_of(json), "null") ? JsonKind::Null : JsonKind::Invalid;
    default: return first == '-' || json_is_digit(first) ? JsonKind::Number : JsonKind::Invalid;
    }
}

bool json_read(JsonReader* json, bool* value) {
    const bool is_true = accept_word(json, "true");
    if (!is_true && !accept_word(json, "false")) return json_mismatch(json, "true or false");
    *value = is_true;
    return true;
}

bool json_enter_general(JsonReader* json, char open, char close) {
    if (json_char_at(json, json->at) != open) return json_mismatch(json, open == '[' ? "an array" : "an object");
    const char* at = skip_space(json->at + 1, json->end);
    const bool empty = json_char_at(json, at) == close;
    json->at = at + empty;
    return !empty;
}

bool json_advance_general(JsonReader* json, char close) {
    const char* at = skip_space(json->at, json->end);
    const char next = json_char_at(json, at);
    if (next != ',' && next != close) return unexpected(json, at, close == ']' ? "',' or ']'" : "',' or '}'");
    json->at = next == ',' ? skip_space(at + 1, json->end) : at + 1;
    return next == ',';
}

Str json_read_key_general(JsonReader* json) {
    if (json_char_at(json, json->at) != '"') {
        unexpected(json, json->at, "a key in double quotes");
        return {};
    }
    Str key;
    if (!json_read_string_general(json, &key)) return {};
    const char* colon = skip_space(json->at, json->end);
    if (json_char_at(json, colon) != ':') {
        unexpected(json, colon, "':'");
        return {};
    }
    json->at = skip_space(colon + 1, json->end);
    return key;
}

// Skipping

static void skip_scalar(JsonReader* json, char first) {
    Str plain;
    if (first == '"' && json->at < json->roomy && json->at[1 + json_plain_length(json->at + 1)] == '"')
        json_read(json, &plain);
    else if (first == '"')
        json_read_string_general(json, nullptr);
    else if (u8(first) <= '9' ||
             !(accept_word(json, "true") || accept_word(json, "false") || accept_word(json, "null")))
        json_skip_number(json);
}

static VT_NOINLINE void skip_nested(JsonReader* json) {
    // A bit for each level, set for an object. The innermost 64 or fewer are in `kinds`, the last in its lowest bit.
    u64 outer_kinds[HIGHEST_LIMITS.nesting / 64], kinds = 0;
    u32 depth = 0;
    do {
        const char first = json_char_at(json, json->at);
        bool more = false;
        if (first != '{' && first != '[') {
            skip_scalar(json, first);
        } else if (depth == json->max_depth) {
            json_fail(json, json->at, "is nested more than %u deep, the limit on nesting", depth);
        } else {
            usize gap;
            more = first == '{' ? json_enter<'{', '}'>(json, &gap) : json_enter<'[', ']'>(json, &gap);
            if (more) {
                if (depth % 64 == 0) outer_kinds[depth / 64] = kinds;
                kinds = kinds << 1 | (first == '{');
                depth++;
            }
        }
        while (!more && depth > 0) {
            more = kinds & 1 ? json_advance<'}'>(json, 0) : json_advance<']'>(json, 0);
            if (!more) kinds = --depth % 64 ? kinds >> 1 : outer_kinds[depth / 64];
        }
        if (more && (kinds & 1)) json_read_key(json);
    } while (depth > 0);
}

void json_skip(JsonReader* json) {
    const char first = json_char_at(json, json->at);
    if (first == '{' || first == '[')
        skip_nested(json);
    else
        skip_scalar(json, first);
}

// Just past the string that opens at `at`, or `end`.
static const char* string_end(const char* at, const char* end) {
    for (at++; at < end; at++) {
        if (*at == '"') return at + 1;
        if (*at == '\\' && end - at > 1) at++;
    }
    return end;
}

Str json_read_compact(JsonReader* json) {
    const char* at = json->at;
    const usize lapses = json->non_finite.count + json->bad_unicode.count;
    json_skip(json);
    if (json->failed) return {};
    if (json->non_finite.count + json->bad_unicode.count != lapses) return "null"; // its text is not strict JSON
    char* const compact = arena_push_uninit<char>(json->arena, usize(json->at - at));
    if (!compact) {
        json_fail_memory(json);
        return {};
    }
    char* out = compact;
    while (at < json->at) {
        const char* next = *at == '"' ? string_end(at, json->at) : at + 1;
        if (!is_space(*at)) out = static_cast<char*>(mempcpy(out, at, usize(next - at)));
        at = next;
    }
    return {compact, usize(out - compact)};
}

// Faults

namespace {

struct PathStep {
    bool is_object;
    Str key; // null between members
    usize index;
};

} // namespace

// Fills the outermost steps of the way to `where`, and returns how many there are in all.
static usize trace_path(const char* at, const char* where, Slice<PathStep> steps) {
    PathStep beyond = {};
    usize depth = 0;
    while (at < where) {
        PathStep& step = depth > 0 && depth <= steps.count ? steps[depth - 1] : beyond;
        const char* next = *at == '"' ? string_end(at, where) : at + 1;
        if (*at == '{' || *at == '[') {
            if (depth < steps.count) steps[depth] = {.is_object = *at == '{'};
            depth++;
        } else if (*at == '}' || *at == ']') {
            depth -= depth > 0;
        } else if (*at == ',') {
            step.key = {};
            step.index++;
        } else if (*at == '"' && !step.key.data && next - at >= 2 && next < where) {
            step.key = {at + 1, usize(next - at - 2)};
        }
        at = next;
    }
    return depth;
}

JsonPath json_path(const JsonReader* json, const char* where) {
    constexpr usize LONGEST_KEY = 48;
    PathStep steps[12];
    const usize depth = trace_path(json->start, where, slice_of(steps));
    JsonPath path = {};
    char* out = path.text;
    for (usize i = 0; i < depth; i++) {
        const usize room = usize(path.text + sizeof(path.text) - out);
        if (i == count_of(steps) || room < LONGEST_KEY + sizeof("//...")) {
            memcpy(out, "/...", sizeof("/..."));
            break;
        }
        const Str key = str_sub(steps[i].key, 0, LONGEST_KEY);
        if (!steps[i].is_object)
            out += snprintf(out, room, "/%zu", steps[i].index);
        else if (key.data)
            out += snprintf(out, room, "/%.*s", int(utf8_valid_prefix(key)), key.data);
    }
    return path;
}

bool json_stop(JsonReader* json) {
    json->failed = true;
    json->at = json->end;
    return false;
}

bool json_fail(JsonReader* json, const char* where, const char* format, ...) {
    if (json->failed || !json->error) return json_stop(json);
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof(cause), format, arguments);
    va_end(arguments);

    usize line = 1, column = 1;
    for (const char* at = json->start; at < where; at++) {
        line += *at == '\n';
        column = *at == '\n' ? 1 : column + ((*at & 0xc0) != 0x80);
    }
    const JsonPath path = json_path(json, where);
    fail(json->error, ErrorCode::Format, "%s%s%s (line %zu, column %zu)", path.text, path.text[0] ? ": " : "", cause,
         line, column);
    return json_stop(json);
}

bool json_fail_memory(JsonReader* json) {
    if (!json->failed) fail_memory(json->error);
    return json_stop(json);
}

bool json_mismatch(JsonReader* json, const char* expected) {
    constexpr const char* NAMES[] = {"", "null", "true or false", "a number", "a string", "an array", "an object"};
    const char* where = json->at;
    const JsonKind kind = json_kind(json);
    if (kind == JsonKind::Null && json->lenient) {
        json_count_lapse(&json->nulls, where);
        accept_word(json, "null");
        return false;
    }
    if (kind == JsonKind::Invalid ||
        (kind == JsonKind::Bool && !accept_word(json, "true") && !accept_word(json, "false")))
        return unexpected(json, where, expected);
    return json_fail(json, where, "expected %s, found %s", expected, NAMES[u32(kind)]);
}

} // namespace vt
