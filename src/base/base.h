// The vocabulary of every other file: number types, checked arithmetic, slices, assertions and `defer`.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <type_traits>
#include <utility>

#define VT_INLINE inline __attribute__((always_inline))
#define VT_NOINLINE __attribute__((noinline))
#define VT_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define VT_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define VT_PRINTF(format_index, first_argument) __attribute__((format(printf, format_index, first_argument)))

// For our own mistakes, never for bad input. VT_ASSERT is always on; VT_DEBUG_ASSERT, for hot paths, is on in
// AddressSanitizer builds and with -DVT_DEBUG=1.
#define VT_ASSERT(condition) (VT_LIKELY(condition) ? (void)0 : ::vt::assertion_failed(#condition, __FILE__, __LINE__))

#if defined(__SANITIZE_ADDRESS__)
#define VT_ASAN 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define VT_ASAN 1
#endif
#endif
#ifndef VT_ASAN
#define VT_ASAN 0
#endif
#ifndef VT_DEBUG
#define VT_DEBUG VT_ASAN
#endif
#define VT_DEBUG_ASSERT(condition) (VT_DEBUG ? VT_ASSERT(condition) : (void)0)

// `defer { close(fd); };` runs the block when the scope ends.
#define VT_JOIN_TOKENS(a, b) a##b
#define VT_JOIN(a, b) VT_JOIN_TOKENS(a, b)
#define defer const auto VT_JOIN(deferred_, __COUNTER__) = ::vt::DeferTag{} + [&]()

namespace vt {

using u8 = uint8_t;
using u16 = uint16_t;
using u32 = uint32_t;
using u64 = uint64_t;
using i8 = int8_t;
using i16 = int16_t;
using i32 = int32_t;
using i64 = int64_t;
using f32 = float;
using f64 = double;
using usize = size_t;

constexpr u32 NONE = 0xffffffffu; // no index
constexpr usize KIB = 1024;
constexpr usize MIB = 1024 * KIB;
constexpr usize GIB = 1024 * MIB;
constexpr usize CACHE_LINE = 64;

[[noreturn]] void assertion_failed(const char* condition, const char* file, int line);

// A parameter of this type takes no part in template deduction, so it converts as any other would.
template <typename T>
using Exactly = std::type_identity_t<T>;

using std::swap;

// As in SSE, min and max give their second argument when either is NaN; so clamp turns NaN into `low`.
template <typename T>
constexpr T min(T a, T b) {
    return a < b ? a : b;
}
template <typename T>
constexpr T max(T a, T b) {
    return a > b ? a : b;
}
template <typename T>
constexpr T clamp(T value, Exactly<T> low, Exactly<T> high) {
    return min(max(value, low), high);
}

// `alignment` is a power of two.
template <typename T>
constexpr T align_up(T value, Exactly<T> alignment) {
    return T((value + alignment - 1) & ~(alignment - 1));
}
template <typename T>
constexpr T div_ceil(T value, Exactly<T> divisor) {
    return T(value / divisor + (value % divisor != 0));
}
template <typename T, usize N>
constexpr usize count_of(const T (&)[N]) {
    return N;
}

// False when the exact result does not fit in *result.
template <typename A, typename B, typename R>
[[nodiscard]] constexpr bool checked_add(A a, B b, R* result) {
    return !__builtin_add_overflow(a, b, result);
}
template <typename A, typename B, typename R>
[[nodiscard]] constexpr bool checked_mul(A a, B b, R* result) {
    return !__builtin_mul_overflow(a, b, result);
}
// Whether [offset, offset + size) lies in [0, total), with no overflow on the way.
constexpr bool range_fits(u64 offset, u64 size, u64 total) { return offset <= total && size <= total - offset; }

constexpr bool is_power_of_two(u64 value) { return value != 0 && (value & (value - 1)) == 0; }
// lowest_bit and floor_log2 need a value that is not zero.
constexpr u32 lowest_bit(u64 value) { return u32(__builtin_ctzll(value)); }
constexpr u32 floor_log2(u64 value) { return 63 - u32(__builtin_clzll(value)); }
constexpr u32 count_bits(u64 value) { return u32(__builtin_popcountll(value)); }
constexpr u64 next_power_of_two(u64 value) { return value <= 1 ? 1 : u64(2) << floor_log2(value - 1); }

template <typename To, typename From>
constexpr To bit_cast(const From& value) {
    return __builtin_bit_cast(To, value);
}

template <typename T>
VT_INLINE T load_unaligned(const void* source) {
    T value;
    memcpy(&value, source, sizeof(T));
    return value;
}

template <typename T>
VT_INLINE void store_unaligned(void* destination, const T& value) {
    memcpy(destination, &value, sizeof(T));
}

// A view of elements that someone else owns.
template <typename T>
struct Slice {
    T* data;
    usize count;

    constexpr T& operator[](usize index) const {
        VT_DEBUG_ASSERT(index < count);
        return data[index];
    }
    constexpr T* begin() const { return data; }
    constexpr T* end() const { return data + count; }
    constexpr Slice sub(usize first, usize length) const {
        VT_ASSERT(range_fits(first, length, count));
        return {data + first, length};
    }
    constexpr Slice from(usize first) const { return sub(first, count - first); }
    constexpr operator Slice<const T>() const requires(!std::is_const_v<T>) { return {data, count}; }
};

using Bytes = Slice<const u8>;

template <typename T, usize N>
constexpr Slice<T> slice_of(T (&items)[N]) {
    return {items, N};
}
template <typename T>
Bytes slice_bytes(Slice<T> slice) {
    return {reinterpret_cast<const u8*>(slice.data), slice.count * sizeof(T)};
}
template <typename T>
Bytes bytes_of(const T& value) {
    return {reinterpret_cast<const u8*>(&value), sizeof(T)};
}

template <typename F>
struct Deferred {
    F action;
    ~Deferred() { action(); }
};
struct DeferTag {};
template <typename F>
Deferred<F> operator+(DeferTag, F action) {
    return {action};
}

} // namespace vt
