// Reads the values of options. Each gives false for a text that is no such value. The text is terminated.
#pragma once

#include "app/options.h"

namespace vt {

// In the order of their vt_optimization bits.
#define OPTIMIZATIONS                                                                                                  \
    "frustum-culling, cluster-culling, occlusion-culling, light-culling, shadow-reuse, partial-uploads, "              \
    "triangle-order"

template <u32 LOW, u32 HIGH>
bool parse_count(Str text, u32* value) {
    return str_parse_u32(text, value) && *value >= LOW && *value <= HIGH;
}

bool parse_number(Str text, f64* value);
bool parse_fov(Str text, f64* value);
bool parse_samples(Str text, u32* value);
bool parse_text(Str text, const char** value);
bool parse_output_path(Str text, const char** path);
bool parse_on_off(Str text, bool* value);
bool parse_size(Str text, Size* size);
bool parse_point(Str text, DVec3* point);
bool parse_unit_vector(Str text, DVec3* vector);
bool parse_turn(Str text, f32* degrees);
bool parse_orbit(Str text, Direction* direction);
bool parse_sun(Str text, Sun* sun);
bool parse_background(Str text, Background* background);
bool parse_exposure(Str text, Exposure* exposure);
bool parse_score(Str text, f64* score);
bool parse_fps(Str text, f64* fps);
bool parse_passes(Str text, u32* bits);
bool parse_overlays(Str text, u32* bits);
bool parse_nodes(Str text, const char** list);
bool parse_weights(Str text, const char** list);
bool parse_shard(Str text, Shard* shard);
bool parse_memory(Str text, u64* bytes);
bool parse_limits(Str text, vt_limits* limits);
bool parse_optimizations(Str text, u32* bits);

} // namespace vt
