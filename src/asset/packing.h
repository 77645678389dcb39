// How directions and UV transforms are stored in a cooked model. shaders/packing.glsl is the GPU's side.
#pragma once

#include "asset/model.h"

#include <math.h>

namespace vt {

// Octahedral mapping of a direction to [-1, 1]^2 (Cigolle et al. 2014).
inline Vec2 octahedral_encode(Vec3 d) {
    f32 scale = 1.0f / (fabsf(d.x) + fabsf(d.y) + fabsf(d.z));
    f32 x = d.x * scale;
    f32 y = d.y * scale;
    if (d.z >= 0) return {x, y};
    return {copysignf(1 - fabsf(y), x), copysignf(1 - fabsf(x), y)};
}

inline Vec3 octahedral_decode(Vec2 e) {
    f32 z = 1 - fabsf(e.x) - fabsf(e.y);
    f32 fold = z < 0 ? -z : 0;
    return normalize(Vec3{e.x - copysignf(fold, e.x), e.y - copysignf(fold, e.y), z});
}

// Two 16-bit snorms, x in the low half. The direction must be finite and not zero.
inline u32 pack_normal(Vec3 normal) {
    Vec2 e = octahedral_encode(normal);
    auto snorm = [](f32 v) { return u32(u16(i16(v * 32767.0f + copysignf(0.5f, v)))); };
    return snorm(e.x) | snorm(e.y) << 16;
}

inline Vec3 unpack_normal(u32 packed) {
    return octahedral_decode({f32(i16(packed & 0xffff)) / 32767.0f, f32(i16(packed >> 16)) / 32767.0f});
}

// As a normal, with the lowest bit set when the handedness (glTF's w) is negative.
inline u32 pack_tangent(Vec3 tangent, f32 handedness) {
    u32 packed = pack_normal(tangent) & ~1u;
    if ((packed & 0xffff) == 0x8000) packed += 2;
    return packed | (handedness < 0 ? 1u : 0u);
}

inline Vec4 unpack_tangent(u32 packed) {
    Vec3 t = unpack_normal(packed & ~1u);
    return {t.x, t.y, t.z, (packed & 1) != 0 ? -1.0f : 1.0f};
}

// Scale, then turn, then offset. The turn is the one every major renderer uses, against the extension's sample code.
inline UvMapping uv_mapping(Vec2 offset, f32 rotation, Vec2 scale, u32 set) {
    f32 c = cosf(rotation);
    f32 s = sinf(rotation);
    return {{c * scale.x, s * scale.y, offset.x}, set, {-s * scale.x, c * scale.y, offset.y}, 0};
}

} // namespace vt
