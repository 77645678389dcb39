// What every shader starts from: the specialisation constants, the frame, its buffers and its camera.
#ifndef COMMON_GLSL
#define COMMON_GLSL

#include "shared/frame.h"
#include "shared/material.h"

layout(constant_id = 0) const uint FEATURES = 0;
layout(constant_id = 1) const uint SLOTS = 0;
layout(constant_id = 2) const uint VERTEX = 0;
layout(constant_id = 3) const uint OPTIONS = 0;

// Functions, since spirv-opt 2022 loses the operands of constant expressions over these. Drivers fold them all the
// same.
bool has_feature(uint bits) { return (FEATURES & bits) != 0; }
bool has_slot(uint slot) { return (SLOTS >> slot & 1u) != 0; }
bool has_vertex(uint bits) { return (VERTEX & bits) != 0; }
bool has_option(uint bits) { return (OPTIONS & bits) != 0; }

#define SAMPLES (has_option(OPTION_MULTISAMPLED) ? 4u : 1u)
#define ALL_SAMPLES ((1u << SAMPLES) - 1)

layout(set = SET_FRAME, binding = BIND_FRAME, scalar) uniform FrameBlock { Frame frames[1]; };
layout(push_constant, scalar) uniform PushBlock { Push push; };

// Mesa 22's lavapipe bakes the uniforms that branches depend on into a shader, and so compiles it again whenever the
// camera moves. It leaves alone those that are read at an offset which it does not know.
#define frame frames[push.zero]

#define DECLARE_BUFFER(Name, Type, alignment)                                                                          \
    layout(buffer_reference, scalar, buffer_reference_align = alignment) buffer Name { Type at[]; }

DECLARE_BUFFER(Words, uint, 4);
DECLARE_BUFFER(WordPairs, uvec2, 4);
DECLARE_BUFFER(Samples, uint64_t, 8);
DECLARE_BUFFER(Floats, float, 4);
DECLARE_BUFFER(Vec2s, vec2, 4);
DECLARE_BUFFER(Vec3s, vec3, 4);
DECLARE_BUFFER(Vec4s, vec4, 4);
DECLARE_BUFFER(HalfColors, uvec2, 8);
DECLARE_BUFFER(Transforms, Transform, 16);
DECLARE_BUFFER(Draws, Draw, 8);
DECLARE_BUFFER(Visibles, Visible, 16);
DECLARE_BUFFER(Bins, Bin, 4);
DECLARE_BUFFER(Layers, Layer, 16);
DECLARE_BUFFER(Refractions, Refraction, 16);
DECLARE_BUFFER(CounterBlock, Counters, 4);

const float PI = 3.14159265;
const float HALF_MAX = 65504.0;

#define saturate(x) clamp(x, 0.0, 1.0)

float square(float x) { return x * x; }
float max3(vec3 v) { return max(v.x, max(v.y, v.z)); }
float min3(vec3 v) { return min(v.x, min(v.y, v.z)); }
float mean3(vec3 v) { return (v.x + v.y + v.z) * (1.0 / 3.0); }

// Works at any scale, where squaring the components first would not.
vec3 normalize_or(vec3 v, vec3 fallback) {
    float largest = max3(abs(v));
    return largest > 1e-36 ? normalize(v / largest) : fallback;
}

// Duff et al., "Building an Orthonormal Basis, Revisited" (2017).
mat3 basis_around(vec3 n) {
    float s = n.z >= 0.0 ? 1.0 : -1.0;
    float a = -1.0 / (s + n.z);
    float b = n.x * n.y * a;
    return mat3(vec3(1.0 + s * n.x * n.x * a, s * b, -s * n.x), vec3(b, s + n.y * n.y * a, -n.y), n);
}

vec3 srgb_to_linear(vec3 c) {
    return mix(c / 12.92, pow((c + 0.055) / 1.055, vec3(2.4)), greaterThan(c, vec3(0.04045)));
}

vec3 linear_to_srgb(vec3 c) {
    return mix(c * 12.92, 1.055 * pow(c, vec3(1.0 / 2.4)) - 0.055, greaterThan(c, vec3(0.0031308)));
}

// Radiance as a half float can hold it; NaN becomes black.
vec3 storable(vec3 radiance) { return mix(vec3(0), min(radiance, HALF_MAX), greaterThan(radiance, vec3(0))); }

vec3 transform_direction(Transform t, vec3 v) { return vec3(dot(t.x.xyz, v), dot(t.y.xyz, v), dot(t.z.xyz, v)); }
vec3 transform_point(Transform t, vec3 p) { return transform_direction(t, p) + vec3(t.x.w, t.y.w, t.z.w); }

// The linear part, scaled to about unit size, so that directions survive the tiniest and the hugest of models.
struct Orientation {
    mat3 rows;
    mat3 normal_rows; // the inverse transpose, but for a positive factor
    float handedness; // -1 when it mirrors
};

Orientation orientation_of(Transform t) {
    float largest = max3(max(abs(t.x.xyz), max(abs(t.y.xyz), abs(t.z.xyz))));
    mat3 rows = mat3(t.x.xyz, t.y.xyz, t.z.xyz) * (1.0 / max(largest, 1e-36));
    mat3 cofactors = mat3(cross(rows[1], rows[2]), cross(rows[2], rows[0]), cross(rows[0], rows[1]));
    float handedness = dot(rows[0], cofactors[0]) < 0.0 ? -1.0 : 1.0;
    return Orientation(rows, cofactors * handedness, handedness);
}

// ---- Pixels and the camera

uint pixel_index(uvec2 pixel) { return pixel.y * frame.width + pixel.x; }
// The address of a pixel's row in a plane, which may be larger than a 32-bit offset reaches.
uint64_t plane_row(uint64_t plane, uvec2 pixel, uint bytes) { return plane + uint64_t(pixel.y * frame.width) * bytes; }
bool is_in_picture(uvec2 pixel) { return pixel.x < frame.width && pixel.y < frame.height; }
vec2 picture_size() { return vec2(frame.width, frame.height); }
vec2 pixel_to_clip(vec2 position) { return position * (2.0 / picture_size()) - 1.0; }

// Where a sample lies, from its pixel's centre: Vulkan's standard pattern.
vec2 sample_offset(uint index) {
    if (SAMPLES == 1) return vec2(0);
    return (vec2((uvec2(0xa2e6u, 0xea62u) >> (4 * index)) & 15u) - 8.0) / 16.0;
}

vec3 view_lateral(vec2 position) {
    vec2 clip = pixel_to_clip(position);
    return clip.x * frame.right + clip.y * frame.down;
}

vec3 view_origin(vec2 position) { return frame.orthographic != 0 ? frame.eye + view_lateral(position) : frame.eye; }

// One unit of it is one unit of distance along the view's axis.
vec3 view_direction(vec2 position) {
    return frame.orthographic != 0 ? frame.forward : frame.forward + view_lateral(position);
}

vec3 direction_to_eye(vec3 position) {
    return frame.orthographic != 0 ? -frame.forward : normalize_or(frame.eye - position, -frame.forward);
}

float view_distance(vec3 position) { return dot(position - frame.eye, frame.forward); }

float depth_to_distance(float depth) {
    vec4 k = frame.depth_to_distance;
    return (k.x + k.y * depth) / (k.z + k.w * depth);
}

// The length that a pixel spans at a distance.
float pixel_footprint(float distance) {
    return 2.0 * length(frame.down) / float(frame.height) * (frame.orthographic != 0 ? 1.0 : distance);
}

#endif
