#include "mutate.h"

#include "formats/json.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace vt {
namespace {

// clang-format off
constexpr Str JSON_VALUES[] = {
    "0", "-1", "255", "256", "65535", "65536", "1000", "16777216", "1073741824", "2147483647", "2147483648",
    "4294967294", "4294967296", "9007199254740991", "0.5", "1e-8", "1e-30", "1e-45", "1e-320", "1e19", "3.4e38",
    "-3.4e38", "1e160", "1.7e308", "-1.7e308", "NaN", "5120", "5121", "5122", "5123", "5125", "5126", "null", "true",
    "false", "[]", "{}", "\"\"", "\"SCALAR\"", "\"VEC2\"", "\"VEC3\"", "\"VEC4\"", "\"MAT2\"", "\"MAT3\"", "\"MAT4\""};
// The last are floats: the least, a tiny one, 1, a huge one, the largest of either sign, and infinity.
constexpr u32 WORDS[] = {
    0, NONE, NONE - 1, 0xffff, 0x10000, 0x7fffffff, 0x80000000, 0x40000000, 0x55555556,
    1, 0x1e000000, 0x3f800000, 0x60000000, 0x7f7fffff, 0xff7fffff, 0x7f800000};
// clang-format on

constexpr usize GLB_JSON_AT = 20, CHUNK_HEADER_SIZE = 8;

struct Mutation {
    Slice<u8> room;
    usize size;
    u64 state;
};

// Below `count`, which is not zero.
usize pick(Mutation* m, usize count) {
    m->state = m->state * 6364136223846793005u + 1442695040888963407u;
    return (m->state >> 33) % count;
}

// `part` lies in the input, and `text` may.
void replace(Mutation* m, Str part, Str text) {
    if (m->size - part.count + text.count > m->room.count) return;
    Scratch scratch;
    const Str copy = str_copy(scratch, text);
    const usize at = usize(str_bytes(part).data - m->room.data), after = at + part.count;
    memmove(m->room.data + at + text.count, m->room.data + after, m->size - after);
    memcpy(m->room.data + at, copy.data, copy.count);
    m->size += text.count - part.count;
}

void mutate_word(Mutation* m, Slice<u8> bytes) {
    if (bytes.count < 4) return;
    const auto any_word = [&] { return bytes.data + 4 * pick(m, bytes.count / 4); };
    u8* place = any_word();
    for (u32 tries = 0; tries < 2 && load_unaligned<u32>(place) == 0; tries++) place = any_word(); // zeros are padding
    const u32 old = load_unaligned<u32>(place);
    const u32 choices[] = {WORDS[pick(m, count_of(WORDS))], u32(pick(m, 8)),         u32(pick(m, 128)),
                           old + u32(pick(m, 9)) - 4,       old ^ 1u << pick(m, 32), load_unaligned<u32>(any_word())};
    store_unaligned(place, choices[pick(m, count_of(choices))]);
}

// An element of an array, or a member of an object.
struct Item {
    Str whole;
    Str key; // with its quotes and colon; empty for an element
    Str value;
};

Str value_at(Str text) {
    Scratch scratch;
    JsonReader json = json_begin(text, scratch, nullptr);
    json.lenient = true;
    json_skip(&json);
    return {text.data, json.failed ? 0 : usize(json.at - text.data)};
}

// The first that follows a random place. It may be empty.
Item pick_item(Mutation* m, Str text) {
    usize at = pick(m, text.count);
    while (at < text.count && text[at] != ',' && text[at] != '[' && text[at] != '{') at++;
    const Str rest = str_sub(text, at + 1), first = value_at(rest);
    const Str key = str_sub(rest, 0, str_sub(rest, first.count, 1) == ":" ? first.count + 1 : 0);
    const Str value = value_at(str_sub(rest, key.count));
    return {str_sub(rest, 0, key.count + value.count), key, value};
}

// Another value of the same key if there is one, else of any.
Str pick_similar(Mutation* m, Str text, const Item& item) {
    const Str rest = str_sub(text, pick(m, text.count));
    const usize at = item.key.count ? str_find(rest, item.key) : NOT_FOUND;
    return at == NOT_FOUND ? pick_item(m, text).value : value_at(str_sub(rest, at + item.key.count));
}

void mutate_json(Mutation* m, Str text) {
    if (text.count == 0) return;
    const Item item = pick_item(m, text);
    if (item.value.count == 0) return;
    Scratch scratch;
    const auto put_before = [&](Str other) {
        replace(m, {item.whole.data, 0}, str_format(scratch, "%.*s,", VT_STR_ARGS(other)));
    };
    u32 number = 0;
    switch (pick(m, 9)) {
    case 0:
    case 1: return replace(m, item.value, JSON_VALUES[pick(m, count_of(JSON_VALUES))]);
    case 2:
    case 3:
        if (!str_parse_u32(item.value, &number)) break;
        return replace(m, item.value, str_format(scratch, "%zu", pick(m, 2) ? pick(m, 12) : number + pick(m, 5) - 2));
    case 4: {
        const bool is_last = item.whole.end() == text.end() || *item.whole.end() != ',';
        const usize comma_before = is_last && item.whole.data[-1] == ',';
        return replace(m, {item.whole.data - comma_before, item.whole.count + comma_before + !is_last}, "");
    }
    case 5: return put_before(item.key.count ? pick_item(m, text).whole : item.whole);
    case 6: {
        u8 bytes[64];
        if (item.whole.count > sizeof bytes) break;
        memcpy(bytes, item.whole.data, item.whole.count);
        return replace(m, item.whole, str_from_bytes({bytes, LLVMFuzzerMutate(bytes, item.whole.count, sizeof bytes)}));
    }
    }
    replace(m, item.value, pick_similar(m, text, item));
}

// The lengths follow a change to the JSON. Padding does not, which costs only a warning.
void mutate_glb(Mutation* m) {
    const Str file = str_from_bytes(m->room.sub(0, m->size));
    if (file.count < GLB_JSON_AT || !str_starts_with(file, "glTF")) return mutate_json(m, file);
    u8* json_size = &m->room[GLB_JSON_AT - CHUNK_HEADER_SIZE];
    const Str json = str_sub(file, GLB_JSON_AT, load_unaligned<u32>(json_size));
    const usize binary_at = GLB_JSON_AT + json.count + CHUNK_HEADER_SIZE;
    if (binary_at < file.count && pick(m, 4) == 0) return mutate_word(m, m->room.sub(binary_at, m->size - binary_at));
    mutate_json(m, json);
    store_unaligned(json_size, u32(json.count + m->size - file.count));
    store_unaligned(&m->room[8], u32(m->size));
}

} // namespace

usize mutate(InputForm form, Slice<u8> room, usize size, u32 seed) {
    Mutation m = {room, size, seed};
    if (form == InputForm::Raw || pick(&m, form == InputForm::Glb ? 10 : 4) == 0)
        return LLVMFuzzerMutate(room.data, size, room.count);
    if (form == InputForm::Words) mutate_word(&m, room.sub(0, size));
    if (form == InputForm::Json) mutate_json(&m, str_from_bytes(room.sub(0, size)));
    if (form == InputForm::Glb) mutate_glb(&m);
    return m.size;
}

} // namespace vt
