// What a person has changed of a model: hidden nodes, an isolated one, and morph weights.
#pragma once

#include "base/array.h"
#include "base/error.h"
#include "base/str.h"

#include <vitrine/vitrine.h>

namespace vt {

struct MorphWeight {
    u32 node, target;
    f32 weight;
};

struct Edits {
    u32 isolated = NONE;
    Array<u32> hidden;
    Array<MorphWeight> weights;
};

// "NODE:TARGET=WEIGHT"
[[nodiscard]] bool morph_weight_parse(Str text, MorphWeight* weight);
// Adds the values of --hide and --morph.
[[nodiscard]] bool edits_parse(Str hidden, Str weights, Edits* edits, Error* error);
[[nodiscard]] bool edits_apply(const Edits& edits, vt_context* context, vt_instance instance, Error* error);
void edits_free(Edits* edits);

} // namespace vt
