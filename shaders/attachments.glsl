// Reads what either rasteriser drew, with one sample a pixel or four.
#ifndef ATTACHMENTS_GLSL
#define ATTACHMENTS_GLSL

#extension GL_EXT_samplerless_texture_functions : require

#include "numbering.glsl"
#include "packing.glsl"
#include "samples.glsl"

layout(set = SET_FRAME, binding = BIND_DEPTH) uniform texture2D depth_single;
layout(set = SET_FRAME, binding = BIND_DEPTH_MULTISAMPLED) uniform texture2DMS depth_multisampled;
layout(set = SET_FRAME, binding = BIND_IDS) uniform texture2D ids_single;
layout(set = SET_FRAME, binding = BIND_IDS_MULTISAMPLED) uniform texture2DMS ids_multisampled;
layout(set = SET_FRAME, binding = BIND_FORWARD) uniform texture2D forward_single;
layout(set = SET_FRAME, binding = BIND_FORWARD_MULTISAMPLED) uniform texture2DMS forward_multisampled;

#define FETCH_SAMPLE(single, multisampled, pixel, index)                                                               \
    if (SAMPLES == 1) return texelFetch(single, ivec2(pixel), 0);                                                      \
    return texelFetch(multisampled, ivec2(pixel), int(index))

vec4 depth_texel(uvec2 pixel, uint index) { FETCH_SAMPLE(depth_single, depth_multisampled, pixel, index); }
vec4 id_texel(uvec2 pixel, uint index) { FETCH_SAMPLE(ids_single, ids_multisampled, pixel, index); }
vec4 fetch_forward(uvec2 pixel, uint index) { FETCH_SAMPLE(forward_single, forward_multisampled, pixel, index); }

uvec2 computed_sample(uvec2 pixel, uint index) {
    pixel = min(pixel, uvec2(frame.width, frame.height) - 1); // a fragment's helpers can lie outside
    return unpackUint2x32(sample_row(pixel.y * SAMPLES + index).at[pixel.x]);
}

float fetch_depth(uvec2 pixel, uint index) {
    if (has_option(OPTION_COMPUTED_SAMPLES)) return uintBitsToFloat(computed_sample(pixel, index).y);
    return depth_texel(pixel, index).x;
}

// The colour attachments are never cleared, so they mean something only where this holds.
bool is_covered(uvec2 pixel, uint index) { return fetch_depth(pixel, index) > 0.0; }

// For a covered sample: one more than a cluster's number or than a place in the visible list, and a triangle of that.
uvec2 fetch_id(uvec2 pixel, uint index) {
    if (!has_option(OPTION_COMPUTED_SAMPLES)) return unpack_id(id_texel(pixel, index));
    uint id = computed_sample(pixel, index).x;
    return uvec2((id >> CLUSTER_SHIFT) + 1, id % CLUSTER_SIZE);
}

uint batch_of_id(uvec2 id) {
    if (has_option(OPTION_COMPUTED_SAMPLES)) return draw_at(Words(frame.raster.draw_of_cluster).at[id.x - 1]).batch;
    return Visibles(frame.visible).at[id.x - 1].batch;
}

struct PlacedPrimitive {
    uint draw;
    uint transform;
    uint primitive;
};

PlacedPrimitive primitive_of_id(uvec2 id) {
    if (!has_option(OPTION_COMPUTED_SAMPLES))
        return PlacedPrimitive(Visibles(frame.visible).at[id.x - 1].draw,
                               Visibles(frame.visible).at[id.x - 1].transform, id.y);
    PlacedCluster placed = place_cluster(id.x - 1);
    return PlacedPrimitive(placed.draw, placed.transform, placed.cluster << CLUSTER_SHIFT | id.y);
}

#endif
