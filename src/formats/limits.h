// What a model may ask for, as vt_limits describes it. docs/safety.md says how each is counted.
#pragma once

#include "base/base.h"

namespace vt {

// Zero means the default.
struct Limits {
    u64 nesting;
    u64 items;
    u64 primitives;
    u64 triangles;
    u64 image_side;
    u64 decoded_bytes;
};

constexpr Limits DEFAULT_LIMITS = {4096, 1 << 24, 1 << 24, u64(1) << 34, 32768, 16 * GIB};
// What the code can count to.
constexpr Limits HIGHEST_LIMITS = {65536, 1u << 31, 1 << 28, u64(1) << 52, 65536, 1024 * GIB};

inline Limits limits_filled(Limits limits) {
    constexpr u64 Limits::*MEMBERS[] = {&Limits::nesting,   &Limits::items,      &Limits::primitives,
                                        &Limits::triangles, &Limits::image_side, &Limits::decoded_bytes};
    static_assert(sizeof(Limits) == count_of(MEMBERS) * sizeof(u64));
    for (const auto member : MEMBERS)
        limits.*member = limits.*member ? min(limits.*member, HIGHEST_LIMITS.*member) : DEFAULT_LIMITS.*member;
    return limits;
}

} // namespace vt
