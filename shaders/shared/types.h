// Lets the other headers of this folder be read as both C++ and GLSL. Their structs use the scalar block layout, which
// packs members as C does.
#ifndef VT_SHARED_TYPES_H
#define VT_SHARED_TYPES_H

#ifdef __cplusplus

#include "base/math.h"

#define SHARED_BEGIN namespace vt {
#define SHARED_END }
#define SHARED_CONST inline constexpr

namespace vt {
using uint = u32;
using vec2 = Vec2;
using vec3 = Vec3;
using vec4 = Vec4;
using mat4 = Mat4;
using Address = u64; // a buffer device address
} // namespace vt

#else

#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require

#define SHARED_BEGIN
#define SHARED_END
#define SHARED_CONST const
#define Address uint64_t

const uint NONE = 0xffffffffu;

#endif

SHARED_BEGIN

// The rows of an affine transform.
struct Transform {
    vec4 x;
    vec4 y;
    vec4 z;
};

SHARED_END

#endif
