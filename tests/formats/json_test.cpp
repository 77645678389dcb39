#include "formats/base64.h"
#include "formats/guarded.h"
#include "formats/json.h"
#include "formats/uri.h"
#include "os/file.h"
#include "support/gltf_builder.h"

#include <cmath>
#include <gtest/gtest.h>
#include <random>

#ifdef WITH_SIMDJSON
#include <simdjson.h>
#endif

namespace vt {
namespace {

using namespace std::string_literals;

// The short paths need room after a value, so texts are tried with and without it.
const std::string ROOM(JSON_ROOM + 1, ' ');

struct Json {
    Guarded memory;
    Arena arena = {};
    Error error = {};
    JsonReader reader;

    explicit Json(std::string_view text, bool lenient = false)
        : memory(text), reader(json_begin(memory.text, &arena, &error)) {
        reader.lenient = lenient;
    }
    ~Json() { arena_release(&arena); }
    std::string verdict() { return json_end(&reader) ? "ok" : error.message; }
};

void read_everything(JsonReader* json) {
    bool flag;
    f64 number;
    Str text;
    switch (json_kind(json)) {
    case JsonKind::Bool: json_read(json, &flag); break;
    case JsonKind::Number: json_read(json, &number); break;
    case JsonKind::String: json_read(json, &text); break;
    case JsonKind::Array:
        for ([[maybe_unused]] u32 index : json_array(json)) read_everything(json);
        break;
    case JsonKind::Object:
        for ([[maybe_unused]] Str key : json_object(json)) read_everything(json);
        break;
    default: json_skip(json);
    }
}

// Of the four ways to go through a text.
int ways_that_accept(const std::string& text) {
    int count = 0;
    for (const std::string& padded : {text, text + ROOM}) {
        for (auto walk : {read_everything, json_skip}) {
            Json json(padded);
            walk(&json.reader);
            count += json_end(&json.reader);
        }
    }
    return count;
}

std::string skip_verdict(const std::string& text) {
    Json json(text);
    json_skip(&json.reader);
    return json.verdict();
}

TEST(Json, AcceptsThePublicSuite) {
    Scratch scratch;
    Slice<FolderEntry> entries;
    if (!folder_list(scratch, "../shared/corpus/json", &entries, nullptr)) GTEST_SKIP() << "no ../shared";
    int count = 0;
    for (const FolderEntry& entry : entries) {
        if (path_extension(entry.name) != ".json") continue;
        Bytes bytes;
        ASSERT_TRUE(file_read(scratch, path_join(scratch, "../shared/corpus/json", entry.name).data, &bytes, nullptr));
        EXPECT_EQ(ways_that_accept(string_of(bytes)), 4) << entry.name.data;
        count++;
    }
    EXPECT_GE(count, 95);
}

TEST(Json, RefusesMalformedText) {
    const std::string TEXTS[] = {"",
                                 " ",
                                 "[",
                                 "]",
                                 "{",
                                 "}",
                                 "[1,]",
                                 "[,1]",
                                 "[1 2]",
                                 "[1}",
                                 "{\"a\":1]",
                                 "{\"a\"}",
                                 "{\"a\":}",
                                 "{\"a\" 1}",
                                 "{\"a\":1,}",
                                 "{a:1}",
                                 "{'a':1}",
                                 "{1:1}",
                                 "{\"a\"::1}",
                                 "[1]]",
                                 "1 2",
                                 "01",
                                 "-01",
                                 "-",
                                 "+1",
                                 "1.",
                                 ".5",
                                 "1e",
                                 "1e+",
                                 "1.e1",
                                 "0x10",
                                 "1.5.5",
                                 "--1",
                                 "NaN",
                                 "Infinity",
                                 "-inf",
                                 "tru",
                                 "True",
                                 "nul",
                                 "nulll",
                                 "falsey",
                                 "\"a",
                                 "\"\\",
                                 "\"\\x\"",
                                 "\"\\u12\"",
                                 "\"\\u12g4\"",
                                 "\"\\ud800\"",
                                 "\"\\udc00\\ud800\"",
                                 "\"\\ud800\\u0041\"",
                                 "\"a\nb\"",
                                 "\"a\tb\"",
                                 "\"\x80\"",
                                 "\"\xc0\xaf\"",
                                 "\"\xe2\x82\"",
                                 "\"\xed\xa0\x80\"",
                                 "\"\xf4\x90\x80\x80\"",
                                 "{\"\xff\":1}",
                                 "[1,\f2]",
                                 "[\v]",
                                 "/**/1",
                                 "\xef\xbb\xbf{}",
                                 "[1]\0"s,
                                 "[\0]"s,
                                 "[1\0]"s};
    for (const std::string& text : TEXTS) EXPECT_EQ(ways_that_accept(text), 0) << text;
}

TEST(Json, RefusesEveryTruncation) {
    const std::string text =
        "{\"key\" :\t[1, -2.5e-3, true, null, {}, [[]], \"a\\u00e9\\ud83d\\ude00 \xe2\x82\xac\"],\r\n"
        "                         \"a key of more than sixteen bytes\": 0.12345678901234567}";
    EXPECT_EQ(ways_that_accept(text), 4);
    for (usize length = 0; length < text.size(); length++)
        EXPECT_EQ(ways_that_accept(text.substr(0, length)), 0) << length;
}

TEST(Json, TakesUnevenIndentation) {
    for (usize first = 0; first < 20; first++) {
        for (usize second = 0; second < 20; second++) {
            Json json("[\n" + std::string(first, ' ') + "1,\n" + std::string(second, ' ') + "23456,\n\n7]" + ROOM);
            f32 values[3] = {};
            json_read(&json.reader, &values);
            ASSERT_EQ(json.verdict(), "ok");
            ASSERT_EQ(std::vector(values, values + 3), (std::vector<f32>{1, 23456, 7}));
        }
    }
}

TEST(Json, SaysWhereAndWhy) {
    EXPECT_EQ(skip_verdict("{\"a\": [0, {\"b,\\\"\": [], \"c\": [1,\n \"\xc3\xa9\", ?]}]}"),
              "/a/1/c/2: expected a value, found '?' (line 2, column 7)");
    EXPECT_EQ(skip_verdict("{\"a\": 1, }"), "expected a key in double quotes, found '}' (line 1, column 10)");
    EXPECT_EQ(skip_verdict("{\"a\": [1"), "/a/0: expected ',' or ']', but the text is truncated (line 1, column 9)");
    EXPECT_EQ(skip_verdict("{\"a\": \"x\\q\"}"),
              "/a: a string has a backslash that starts no valid escape (line 1, column 9)");

    Json json(R"({"size": [1, 2], "name": 7, "later": ?})");
    for (Str key : json_object(&json.reader)) {
        Str name;
        if (key == "name")
            json_read(&json.reader, &name);
        else
            json_skip(&json.reader);
    }
    EXPECT_EQ(json.verdict(), "/name: expected a string, found a number (line 1, column 26)");
}

TEST(Json, SkipsDeepNestingUpToItsLimit) {
    const auto nested = [](usize depth) { return std::string(depth, '[') + std::string(depth, ']'); };
    EXPECT_EQ(skip_verdict(nested(JSON_MAX_DEPTH)), "ok");
    std::string mixed = "0";
    for (int level = 0; level < 300; level++)
        mixed = level % 3 && level % 7 ? "[" + mixed + ",1]" : "{\"a\":" + mixed + ",\"b\":1}";
    EXPECT_EQ(skip_verdict(mixed), "ok");
    EXPECT_EQ(
        skip_verdict(nested(1000000)),
        "/0/0/0/0/0/0/0/0/0/0/0/0/...: is nested more than 4096 deep, the limit on nesting (line 1, column 4097)");
}

TEST(Json, DecodesStringsAtEveryOffset) {
    const std::pair<std::string, std::string> PIECES[] = {
        {"", ""},
        {R"(\"\\\/\b\f\n\r\t)", "\"\\/\b\f\n\r\t"},
        {R"(\u0000\u00E9\u20ac\ud83d\ude00)", "\0\xc3\xa9\xe2\x82\xac\xf0\x9f\x98\x80"s},
        {"\xe2\x9d\xa4", "\xe2\x9d\xa4"}};
    for (const auto& [written, meant] : PIECES) {
        for (usize before = 0; before < 170; before++) {
            const std::string lead(before, 'x'), quoted = '"' + lead + written + "yz\"";
            Json json("{" + quoted + ":" + std::string(before % 40, before % 2 ? ' ' : '\n') + quoted + "}");
            for (Str key : json_object(&json.reader)) {
                Str value = {};
                json_read(&json.reader, &value);
                ASSERT_EQ(string_of(key), lead + meant + "yz");
                ASSERT_EQ(string_of(value), lead + meant + "yz");
                ASSERT_EQ(value.data > json.memory.text.begin() && value.data < json.memory.text.end(),
                          written == meant);
            }
            ASSERT_EQ(json.verdict(), "ok");
        }
    }
    std::string hearts;
    for (int i = 0; i < 100; i++) hearts += "\xe2\x9d\xa4";
    EXPECT_EQ(ways_that_accept('"' + hearts + '"'), 4);
}

void expect_as_strtod(const std::string& text) {
    const f64 expected = strtod(text.c_str(), nullptr);
    for (const std::string& padded : {text, text + ROOM}) {
        JsonReader json = json_begin({padded.data(), padded.size()}, nullptr, nullptr);
        f64 value = 0;
        ASSERT_EQ(json_read(&json, &value) && json_end(&json), std::isfinite(expected)) << text;
        if (std::isfinite(expected)) {
            ASSERT_EQ(bit_cast<u64>(value), bit_cast<u64>(expected)) << text;
        }
    }
}

TEST(Json, ReadsNumbersAsStrtodDoes) {
    for (const char* text : {"0",
                             "-0",
                             "-0.0",
                             "0e999",
                             "1e22",
                             "1e23",
                             "8.5e22",
                             "9007199254740993",
                             "9007199254740992.5",
                             "9007199254740995",
                             "18446744073709551615",
                             "18446744073709551616",
                             "9999999999999999999",
                             "0.1",
                             "0.50000000000000000",
                             "4.9e-324",
                             "2.4e-324",
                             "2.2250738585072011e-308",
                             "1.7976931348623157e308",
                             "1.7976931348623159e308",
                             "1e-400",
                             "1e400",
                             "1e99999999999999999999999",
                             "1e-99999999999999999999999",
                             "0.000000000000000000000000000001234567890123456789",
                             "1.00000000000000011102230246251565404236316680908203125",
                             "1.00000000000000011102230246251565404236316680908203126"})
        expect_as_strtod(text);

    std::mt19937_64 random(1);
    char text[64];
    for (int i = 0; i < 40000 && !HasFatalFailure(); i++) {
        const f64 any = bit_cast<f64>(random()), usual = f64(i64(random())) / f64(u64(1) << (40 + random() % 24));
        snprintf(text, sizeof(text), "%.*g", int(1 + random() % 21), std::isfinite(any) ? any : 1);
        expect_as_strtod(text);
        snprintf(text, sizeof(text), "%.*f", int(random() % 20), usual);
        expect_as_strtod(text);
        // Next to the midpoint of two doubles, where rounding is hardest.
        snprintf(text, sizeof(text), "%.18Le", (static_cast<long double>(usual) + std::nextafter(usual, INFINITY)) / 2);
        expect_as_strtod(text);
        expect_as_strtod(std::to_string(random() >> random() % 12));
    }
}

#ifdef WITH_SIMDJSON

std::string random_json(std::mt19937& random, int depth) {
    const auto any = [&](std::initializer_list<const char*> choices) {
        return std::string(choices.begin()[random() % choices.size()]);
    };
    const auto gap = [&] {
        return random() % 4 ? any({"", "", " ", "\t", "\r\n"}) : '\n' + std::string(random() % 20, ' ');
    };
    const auto quoted = [&] {
        std::string text = "\"";
        while (random() % 4)
            text += any({"a", "fifteen letters", "\\\"", "\\\\", "\\n", "\\u0000", "\\u20Ac", "\\ud83d\\ude00",
                         "\xc3\xa9", "\xed\x9f\xbf", "\xf4\x8f\xbf\xbf"});
        return text + '"';
    };
    const u32 kind = depth ? random() % 8 : random() % 4;
    if (kind == 0) return any({"true", "false", "null"});
    if (kind == 1) return quoted();
    if (kind < 4) {
        std::string text = any({"", "-"});
        text += std::to_string(random() >> random() % 32);
        return text + any({"", "", ".5", ".000123456789012345678901", "e-7", "E+21", ".25e300"});
    }
    const bool is_object = kind < 6;
    std::string text = is_object ? "{" : "[";
    for (u32 left = random() % 5; left > 0; left--) {
        text += gap();
        if (is_object) text += quoted() + any({":", ": ", " :\n"});
        text += random_json(random, depth - 1);
        text += left > 1 ? any({",", ",", " ,"}) : "";
    }
    return text + gap() + (is_object ? "}" : "]");
}

bool has_long_integer(const std::string& text) {
    for (usize at = 1; at < text.size(); at++)
        if (!strchr(".0123456789", text[at - 1]) && strspn(&text[at], "0123456789") >= 19) return true;
    return false;
}

// These spell out every value, with the length of each string and the bits of each number.
std::string spelled(std::string_view text) { return std::to_string(text.size()) + ":" + std::string(text); }
std::string spelled(f64 number) { return std::to_string(bit_cast<u64>(number + 0.0)); } // their -0 is an integer

std::string spelled(JsonReader* json) {
    bool flag = false;
    f64 number = 0;
    Str text = {};
    std::string items;
    switch (json_kind(json)) {
    case JsonKind::Bool: return json_read(json, &flag) && flag ? "true" : "false";
    case JsonKind::Number: json_read(json, &number); return spelled(number);
    case JsonKind::String: json_read(json, &text); return spelled(string_of(text));
    case JsonKind::Array:
        for ([[maybe_unused]] u32 index : json_array(json)) items += spelled(json) + ",";
        return "[" + items + "]";
    case JsonKind::Object:
        for (Str key : json_object(json)) items += spelled(string_of(key)) + spelled(json) + ",";
        return "{" + items + "}";
    default: json_skip(json); return "null";
    }
}

std::string spelled(simdjson::dom::element value) {
    std::string items;
    if (value.is_bool()) return bool(value) ? "true" : "false";
    if (value.is_number()) return spelled(f64(value));
    if (value.is_string()) return spelled(std::string_view(value));
    if (value.is_array()) {
        for (const auto item : simdjson::dom::array(value)) items += spelled(item) + ",";
        return "[" + items + "]";
    }
    if (!value.is_object()) return "null";
    for (const auto member : simdjson::dom::object(value)) items += spelled(member.key) + spelled(member.value) + ",";
    return "{" + items + "}";
}

#endif

TEST(Json, AgreesWithSimdjsonOnRandomAndDamagedTexts) {
#ifdef WITH_SIMDJSON
    const std::string DAMAGE = "\0\x1f\x7f\x80\xa0\xc0\xed\xf4\xff \n\"\\/,:[]{}-+.0189eEdu"s;
    std::mt19937 random(3);
    simdjson::dom::parser parser;
    Scratch scratch;
    int accepted = 0, refused = 0;
    for (int i = 0; i < 20000; i++) {
        // In an array, since simdjson overlooks some of what may follow a lone value.
        std::string text = "[" + random_json(random, 3) + "]";
        for (int left = i % 3; left > 0; left--) {
            const usize at = 1 + random() % (text.size() - 1), removed = random() % 2, added = random() % 2;
            text.replace(at, removed, added, DAMAGE[random() % DAMAGE.size()]);
        }
        if (i % 2) text += ROOM;
        simdjson::dom::element root;
        const bool is_valid = parser.parse(text).get(root) == simdjson::SUCCESS;
        JsonReader json = json_begin({text.data(), text.size()}, scratch, nullptr);
        const std::string ours = spelled(&json);
        const bool is_read = json_end(&json);
        // It refuses an integer past 64 bits, which JSON allows.
        if (is_read && !is_valid && has_long_integer(text)) continue;
        ASSERT_EQ(is_read ? ours : "refused", is_valid ? spelled(root) : "refused") << text;
        (is_valid ? accepted : refused)++;
    }
    EXPECT_GT(min(accepted, refused), 5000);
#else
    GTEST_SKIP() << "simdjson is not installed";
#endif
}

TEST(Json, ReadsIntegersInAnyNotation) {
    const auto read = [](const std::string& text) {
        Json json(text + ROOM);
        u32 value = 0;
        json_read(&json.reader, &value);
        const std::string verdict = json.verdict();
        return verdict == "ok" ? std::to_string(value) : verdict.substr(0, verdict.find(" ("));
    };
    const char* const CASES[][2] = {{"0", "0"},
                                    {"-0", "0"},
                                    {"123456789", "123456789"},
                                    {"4294967294", "4294967294"},
                                    {"7.0", "7"},
                                    {"1e2", "100"},
                                    {"2.50E+1", "25"},
                                    {"1.5", "1.5 is not an integer"},
                                    {"-1", "-1 is negative"},
                                    {"4294967295", "4294967295 is too large"},
                                    {"1e400", "1e400 is too large"},
                                    {"007", "malformed number"},
                                    {"\"1\"", "expected an integer, found a string"}};
    for (const auto& [text, expected] : CASES) EXPECT_EQ(read(text), expected);

    Json json("[9007199254740991, 9007199254740993]");
    u64 value = 0;
    for (u32 index : json_array(&json.reader)) EXPECT_EQ(json_read(&json.reader, &value), index == 0);
    EXPECT_EQ(value, 9007199254740991u);
}

TEST(Json, ReadsFixedArrays) {
    f32 values[3] = {};
    for (const char* text : {"[1, 2]", "[1, 2, 3, 4]", "[]", "[1, 2, 1e39]", "[1, null, 3]"}) {
        Json json(text);
        json_read(&json.reader, &values);
        EXPECT_NE(json.verdict(), "ok") << text;
    }
}

TEST(Json, ForgivesWhenLenient) {
    const std::string text = "[[1, NaN, -Infinity, null, inf, 1e39, -nan(ind), 8], \"caf\xe9\\udead\"]";
    Json json(text, true);
    f32 values[8] = {9, 9, 9, 9, 9, 9, 9, 9};
    Str name = {};
    for (u32 index : json_array(&json.reader)) {
        if (index == 0)
            json_read(&json.reader, &values);
        else
            json_read(&json.reader, &name);
    }
    ASSERT_EQ(json.verdict(), "ok");
    EXPECT_EQ(std::vector(values, values + 8), (std::vector<f32>{1, 9, 9, 9, 9, 9, 9, 8}));
    EXPECT_EQ(string_of(name), "caf\xef\xbf\xbd\xef\xbf\xbd");
    EXPECT_EQ(json.reader.non_finite.count, 5u);
    EXPECT_STREQ(json_path(&json.reader, json.reader.nulls.first).text, "/0/3");
    EXPECT_STREQ(json_path(&json.reader, json.reader.bad_unicode.first).text, "/1");
}

TEST(Json, CompactsAValue) {
    Json json("{ \"a b\" : [ 1.0,\n\t\"\\\" \\\\\" , { } ] }");
    EXPECT_EQ(string_of(json_read_compact(&json.reader)), R"({"a b":[1.0,"\" \\",{}]})");
    EXPECT_EQ(json.verdict(), "ok");
}

std::string decoded(usize (*decode)(Str, u8*), const std::string& text) {
    const Guarded input(text), output(std::string(base64_capacity(text.size()), '\0'));
    const usize size = decode(input.text, const_cast<u8*>(str_bytes(output.text).data));
    return size == NOT_FOUND ? "refused" : std::string(output.text.data, size);
}

TEST(Base64, DecodesEveryLength) {
    EXPECT_EQ(decoded(base64_decode, "Zm9vYmE="), "fooba");
    EXPECT_EQ(decoded(base64_decode, "Zm9v\r\nYg"), "foob");
    EXPECT_EQ(decoded(base64_decode, "-_-_"), "\xfb\xff\xbf");
    EXPECT_EQ(decoded(base64_decode, "Zm9vY"), "refused");
    EXPECT_EQ(decoded(base64_decode, "Zg==Zg=="), "refused");
    std::mt19937 random(2);
    for (std::vector<u8> bytes; bytes.size() < 300; bytes.push_back(u8(random())))
        for (auto decode : {base64_decode, base64_decode_scalar})
            ASSERT_EQ(decoded(decode, to_base64(bytes)), std::string(bytes.begin(), bytes.end()));
}

TEST(Base64, SimdAgreesWithScalarOnEveryByte) {
    for (usize position : {0, 17, 31, 45, 70, 100, 115}) {
        for (int byte = 0; byte < 256; byte++) {
            std::string text(120, 'Q');
            text[position] = char(byte);
            ASSERT_EQ(decoded(base64_decode, text), decoded(base64_decode_scalar, text)) << position << " " << byte;
        }
    }
}

TEST(Uri, FindsSchemesAndPayloads) {
    EXPECT_EQ(string_of(uri_scheme("git+ssh://a")), "git+ssh");
    for (const char* uri : {"a.bin", "C:\\a.bin", "maps/a:b", "12:30.png"}) EXPECT_EQ(uri_scheme(uri).count, 0u) << uri;

    const char* const CASES[][2] = {{"data:;base64,Zm9v", "foo"},
                                    {"DATA:a/b;BASE64,%2B%2f8%3D", "\xfb\xff"},
                                    {"data:text/plain,a%20b%zz%4", "a b%zz%4"},
                                    {"data:;base64,Zm*v", "the data URI is not valid base64"},
                                    {"data:;base64", "the data URI has no comma"}};
    for (const auto& [uri, expected] : CASES) {
        ASSERT_TRUE(uri_is_data(uri));
        std::vector<u8> room(uri_data_capacity(uri));
        Bytes payload;
        Error error;
        EXPECT_EQ(uri_data_decode(uri, room.data(), &payload, &error) ? string_of(payload) : error.message, expected);
    }
}

} // namespace
} // namespace vt
