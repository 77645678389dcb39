// The GPU's side of src/asset/packing.h.
#ifndef PACKING_GLSL
#define PACKING_GLSL

vec3 unpack_normal(uint word) {
    vec2 e = unpackSnorm2x16(word);
    float z = 1.0 - abs(e.x) - abs(e.y);
    float fold = max(-z, 0.0);
    return normalize(vec3(e - mix(vec2(fold), vec2(-fold), lessThan(e, vec2(0))), z));
}

uint pack_normal(vec3 n) {
    vec2 e = n.xy / (abs(n.x) + abs(n.y) + abs(n.z));
    vec2 folded = (1.0 - abs(e.yx)) * mix(vec2(1), vec2(-1), lessThan(e, vec2(0)));
    return packSnorm2x16(n.z >= 0.0 ? e : folded);
}

vec4 unpack_tangent(uint word) { return vec4(unpack_normal(word & ~1u), (word & 1u) != 0 ? -1.0 : 1.0); }
uint pack_tangent(vec4 tangent) { return (pack_normal(tangent.xyz) & ~1u) | (tangent.w < 0.0 ? 1u : 0u); }

vec4 unpack_color(uvec2 words) { return vec4(unpackUnorm2x16(words.x), unpackUnorm2x16(words.y)); }
uvec2 pack_color(vec4 color) { return uvec2(packUnorm2x16(color.xy), packUnorm2x16(color.zw)); }

vec4 unpack_halves(uvec2 words) { return vec4(unpackHalf2x16(words.x), unpackHalf2x16(words.y)); }
uvec2 pack_halves(vec4 values) { return uvec2(packHalf2x16(values.xy), packHalf2x16(values.zw)); }

// Two words in an RGBA16 UNORM texel, since not every device can multisample an integer attachment.
vec4 pack_id(uvec2 id) { return vec4(id.x & 0xffffu, id.x >> 16, id.y & 0xffffu, id.y >> 16) / 65535.0; }

uvec2 unpack_id(vec4 texel) {
    uvec4 halves = uvec4(texel * 65535.0 + 0.5);
    return halves.xz | halves.yw << 16;
}

#endif
