// Reads what the raster passes drew, with one sample a pixel or four.
#ifndef ATTACHMENTS_GLSL
#define ATTACHMENTS_GLSL

#extension GL_EXT_samplerless_texture_functions : require

#include "common.glsl"
#include "packing.glsl"

layout(set = SET_FRAME, binding = BIND_DEPTH) uniform texture2D depth_single;
layout(set = SET_FRAME, binding = BIND_DEPTH_MULTISAMPLED) uniform texture2DMS depth_multisampled;
layout(set = SET_FRAME, binding = BIND_IDS) uniform texture2D ids_single;
layout(set = SET_FRAME, binding = BIND_IDS_MULTISAMPLED) uniform texture2DMS ids_multisampled;
layout(set = SET_FRAME, binding = BIND_FORWARD) uniform texture2D forward_single;
layout(set = SET_FRAME, binding = BIND_FORWARD_MULTISAMPLED) uniform texture2DMS forward_multisampled;

#define FETCH_SAMPLE(single, multisampled, pixel, index)                                                               \
    if (SAMPLES == 1) return texelFetch(single, ivec2(pixel), 0);                                                      \
    return texelFetch(multisampled, ivec2(pixel), int(index))

vec4 fetch_depth(uvec2 pixel, uint index) { FETCH_SAMPLE(depth_single, depth_multisampled, pixel, index); }

// The colour attachments are never cleared, so they mean something only where this holds.
bool is_covered(uvec2 pixel, uint index) { return fetch_depth(pixel, index).x > 0.0; }

vec4 fetch_id(uvec2 pixel, uint index) { FETCH_SAMPLE(ids_single, ids_multisampled, pixel, index); }
vec4 fetch_forward(uvec2 pixel, uint index) { FETCH_SAMPLE(forward_single, forward_multisampled, pixel, index); }

#endif
