// JSON numbers, rounded as strtod rounds them. The methods are those of Lemire, "Number Parsing at a Gigabyte per
// Second" (2021), with a table of half the width: the one number in three hundred that it cannot decide, and those with
// more than 19 digits or an extreme exponent, go to the standard library.
#include "formats/json.h"

#include <charconv>
#include <math.h>

namespace vt {

namespace {

using u128 = unsigned __int128;

// mantissa * 10^exponent
struct Decimal {
    u64 mantissa; // wraps beyond 19 digits
    i64 exponent;
    usize digits;
    bool negative;
};

constexpr i32 MAX_POWER = 280; // so that no result is subnormal or infinite

struct PowerTable {
    u64 leading_bits[2 * MAX_POWER + 1];
};

// The first 64 bits of each power of ten, rounded down. The 128-bit steps round down too, by far less.
constexpr PowerTable make_power_table() {
    PowerTable table = {};
    u128 up = u128(1) << 127, down = up;
    for (i32 power = 0; power <= MAX_POWER; power++) {
        table.leading_bits[MAX_POWER + power] = u64(up >> 64);
        table.leading_bits[MAX_POWER - power] = u64(down >> 64);
        for (up = (up >> 4) * 10; !(up >> 127);) up <<= 1;
        for (down /= 10; !(down >> 127);) down <<= 1;
    }
    return table;
}

constexpr PowerTable POWERS = make_power_table();
constexpr u64 SMALL_POWERS[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
constexpr f64 EXACT_POWERS[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

} // namespace

// One digit in each byte, the most significant in the lowest.
static VT_INLINE u64 eight_digits_value(u64 digits) {
    digits = (digits * (10 * 0x100 + 1) >> 8) & 0x00ff00ff00ff00ff;
    digits = (digits * (100 * 0x10000 + 1) >> 16) & 0x0000ffff0000ffff;
    return digits * (10000 * 0x100000000 + 1) >> 32;
}

// A number that is ROOMY starts before JsonReader::roomy, and needs no bounds checks.
template <bool ROOMY>
static VT_INLINE char char_at(const char* at, const char* end) {
    return ROOMY || at < end ? *at : '\0';
}

template <bool ROOMY>
static VT_INLINE const char* append_digits(const char* at, const char* end, u64* mantissa) {
    for (u64 digit; (digit = u64(u8(char_at<ROOMY>(at, end))) - '0') < 10; at++) *mantissa = *mantissa * 10 + digit;
    return at;
}

// The same, eight at a time, and with no branch on how many of the last eight are digits.
static VT_INLINE const char* append_many_digits(const char* at, u64* mantissa) {
    for (;; at += 8) {
        const u64 digits = load_unaligned<u64>(at) ^ 0x3030303030303030;
        const u64 others = (digits | (digits + 0x7676767676767676)) & 0x8080808080808080;
        if (others) {
            const u32 count = lowest_bit(others) / 8;
            *mantissa = *mantissa * SMALL_POWERS[count] + eight_digits_value(digits << 8 << (56 - 8 * count));
            return at + count;
        }
        *mantissa = *mantissa * SMALL_POWERS[8] + eight_digits_value(digits);
    }
}

// Returns null when there are no digits.
static VT_INLINE const char* scan_exponent(const char* at, const char* end, i64* exponent) {
    const bool negative = at < end && *at == '-';
    at += at < end && (*at == '-' || *at == '+');
    const char* first = at;
    i64 value = 0;
    for (; at < end && json_is_digit(*at); at++) value = min<i64>(value * 10 + (*at - '0'), i64(1) << 56);
    *exponent += negative ? -value : value;
    return at == first ? nullptr : at;
}

// Returns the end of the number, or null when there is none.
template <bool ROOMY>
static VT_INLINE const char* scan_decimal(const char* at, const char* end, Decimal* number) {
    *number = {.negative = char_at<ROOMY>(at, end) == '-'};
    const char* first = at + number->negative;
    at = append_digits<ROOMY>(first, end, &number->mantissa);
    number->digits = usize(at - first);
    if (VT_UNLIKELY(number->digits != 1 && (number->digits == 0 || *first == '0'))) return nullptr;
    if (char_at<ROOMY>(at, end) == '.') {
        first = at + 1;
        at = ROOMY ? append_many_digits(first, &number->mantissa) : append_digits<false>(first, end, &number->mantissa);
        if (VT_UNLIKELY(at == first)) return nullptr;
        number->digits += usize(at - first);
        number->exponent = first - at;
    }
    return VT_UNLIKELY((char_at<ROOMY>(at, end) | 0x20) == 'e') ? scan_exponent(at + 1, end, &number->exponent) : at;
}

// For a mantissa that is not zero. False when 64 bits of the power are too few to tell which way to round.
static VT_INLINE bool scale_by_table(u64 mantissa, i32 exponent, f64* value) {
    const u32 top = floor_log2(mantissa);
    const u64 product = u64(u128(mantissa << (63 - top)) * POWERS.leading_bits[MAX_POWER + exponent] >> 64);
    const u32 spare_bits = 10 + u32(product >> 63);
    const u64 half = u64(1) << (spare_bits - 1);
    // The true product is higher by less than three.
    if (VT_UNLIKELY(half - (product & (2 * half - 1)) < 3)) return false;
    const u64 significand = ((product >> (spare_bits - 1)) + 1) >> 1;
    const i32 power_of_two = (exponent * 217706 >> 16) + i32(top + spare_bits - 10); // 217706 / 2^16 is log2(10)
    // The significand's leading one adds to the exponent, as does a carry out of the rounding.
    *value = bit_cast<f64>((u64(power_of_two + 1022) << 52) + significand);
    return true;
}

static usize leading_zeros(const char* at, const char* end) {
    usize count = 0;
    for (; at < end && (*at == '0' || *at == '.'); at++) count += *at == '0';
    return count;
}

// False for a number that is left to the library.
static VT_INLINE bool quick_magnitude(const Decimal& number, f64* value) {
    // Both operands are exact, so the one operation rounds correctly (Clinger, 1990).
    if (VT_LIKELY(number.digits <= 15) && VT_LIKELY(u64(-number.exponent) < count_of(EXACT_POWERS))) {
        *value = f64(i64(number.mantissa)) / EXACT_POWERS[-number.exponent];
        return true;
    }
    return VT_LIKELY(number.digits <= 19 && u64(number.exponent + MAX_POWER) <= u64(2 * MAX_POWER)) &&
           VT_LIKELY(number.mantissa != 0) && scale_by_table(number.mantissa, i32(number.exponent), value);
}

// Of the number from `first` to `end`, less its sign.
static f64 any_magnitude(Decimal number, const char* first, const char* end) {
    first += number.negative;
    number.digits -= leading_zeros(first, end);
    f64 value;
    if (quick_magnitude(number, &value)) return value;
    value = number.exponent + i64(number.digits) > 0 ? INFINITY : 0; // stays if the number is out of range
    std::from_chars(first, end, value);
    return value;
}

// The length of the NaN or infinity that the text starts with, as C, Python or JavaScript prints it, or 0.
static usize non_finite_length(Str text) {
    const usize sign = str_starts_with(text, "-") || str_starts_with(text, "+");
    for (Str word : {"infinity", "inf", "nan(ind)", "nan"})
        if (str_equal_ignore_case(str_sub(text, sign, word.count), word)) return sign + word.count;
    return 0;
}

static bool not_a_number(JsonReader* json, const char* expected) {
    const char* where = json->at;
    if (const usize length = non_finite_length({where, usize(json->end - where)})) {
        if (!json->lenient) return json_fail(json, where, "%.*s is not allowed in JSON", int(length), where);
        json_count_lapse(&json->non_finite, where);
        json->at += length;
        return false;
    }
    if (json_kind(json) == JsonKind::Number) return json_fail(json, where, "malformed number");
    return json_mismatch(json, expected);
}

template <typename T>
static VT_NOINLINE bool read_real_general(JsonReader* json, T* value) {
    const char* where = json->at;
    Decimal number;
    const char* end = scan_decimal<false>(where, json->end, &number);
    if (!end) return not_a_number(json, "a number");
    json->at = end;
    const T magnitude = T(any_magnitude(number, where, end));
    if (magnitude == T(INFINITY)) {
        if (!json->lenient) return json_fail(json, where, "the number is too large");
        json_count_lapse(&json->non_finite, where);
        return false;
    }
    *value = number.negative ? -magnitude : magnitude;
    return true;
}

template <typename T>
static VT_INLINE bool read_real(JsonReader* json, T* value) {
    if (VT_LIKELY(json->at < json->roomy)) {
        Decimal number;
        f64 magnitude;
        const char* end = scan_decimal<true>(json->at, json->end, &number);
        // Without a positive exponent it is below 10^19, which any float holds.
        if (VT_LIKELY(end) && VT_LIKELY(number.exponent <= 0) && quick_magnitude(number, &magnitude)) {
            *value = T(bit_cast<f64>(bit_cast<u64>(magnitude) | u64(number.negative) << 63));
            json->at = end;
            return true;
        }
    }
    return read_real_general(json, value);
}

bool json_read(JsonReader* json, f64* value) { return read_real(json, value); }
bool json_read(JsonReader* json, f32* value) { return read_real(json, value); }

template <typename T>
static void read_reals(JsonReader* json, T* values, u32 count) {
    const char* where = json->at;
    u32 found = 0;
    for (u32 index : json_array(json)) {
        if (VT_LIKELY(index < count))
            read_real(json, &values[index]);
        else
            json_skip(json);
        found++;
    }
    // A lenient reader takes an empty array as it takes a null.
    if (VT_LIKELY(found == count) || json->failed || *where != '[') return;
    if (found == 0 && json->lenient)
        json_count_lapse(&json->nulls, where);
    else
        json_fail(json, where, "expected %u numbers, found %u", count, found);
}

void json_read(JsonReader* json, f32* values, u32 count) { read_reals(json, values, count); }
void json_read(JsonReader* json, f64* values, u32 count) { read_reals(json, values, count); }

static bool read_integer(JsonReader* json, u64 highest, u64* value) {
    const char* where = json->at;
    Decimal number;
    const char* end = scan_decimal<false>(where, json->end, &number);
    if (!end) {
        const bool is_number = json_kind(json) == JsonKind::Number;
        return is_number ? json_fail(json, where, "malformed number") : json_mismatch(json, "an integer");
    }
    const f64 magnitude = any_magnitude(number, where, end);
    const Str text = str_sub({where, usize(end - where)}, 0, 40);
    if (number.negative && magnitude != 0) return json_fail(json, where, "%.*s is negative", VT_STR_ARGS(text));
    if (magnitude > f64(highest)) return json_fail(json, where, "%.*s is too large", VT_STR_ARGS(text));
    if (f64(i64(magnitude)) != magnitude) return json_fail(json, where, "%.*s is not an integer", VT_STR_ARGS(text));
    json->at = end;
    *value = u64(i64(magnitude));
    return true;
}

bool json_read_integer_general(JsonReader* json, u64* value) { return read_integer(json, (u64(1) << 53) - 1, value); }

bool json_read_integer_general(JsonReader* json, u32* value) {
    u64 wide = 0;
    if (!read_integer(json, NONE - 1, &wide)) return false;
    *value = u32(wide);
    return true;
}

void json_skip_number(JsonReader* json) {
    Decimal number;
    if (const char* end = (json->at < json->roomy ? scan_decimal<true>(json->at, json->end, &number)
                                                  : scan_decimal<false>(json->at, json->end, &number)))
        json->at = end;
    else
        not_a_number(json, "a value");
}

} // namespace vt
