#include "app/edits.h"

#include "app/session.h"

#include <vitrine/world.h>

namespace vt {

bool morph_weight_parse(Str text, MorphWeight* weight) {
    const Str node = str_split(&text, ':'), target = str_split(&text, '=');
    return str_parse_u32(node, &weight->node) && str_parse_u32(target, &weight->target) &&
           str_parse_f32(text, &weight->weight);
}

bool edits_parse(Str hidden, Str weights, Edits* edits, Error* error) {
    for (u32 node; str_parse_u32(str_split(&hidden, ','), &node);)
        if (!array_push(&edits->hidden, node)) return fail_memory(error);
    for (MorphWeight weight; morph_weight_parse(str_split(&weights, ','), &weight);)
        if (!array_push(&edits->weights, weight)) return fail_memory(error);
    return true;
}

bool edits_apply(const Edits& edits, vt_context* context, vt_instance instance, Error* error) {
    for (const u32 node : edits.hidden)
        if (!api_call(error, vt_node_set_shown, context, instance, node, false)) return error_prefix(error, "--hide: ");
    for (const MorphWeight& set : edits.weights)
        if (!api_call(error, vt_node_set_weights, context, instance, set.node, set.target, 1u, &set.weight))
            return error_prefix(error, "--morph: ");
    return edits.isolated == NONE || api_call(error, vt_instance_isolate, context, instance, edits.isolated) ||
           error_prefix(error, "--isolate: ");
}

void edits_free(Edits* edits) {
    array_free(&edits->hidden);
    array_free(&edits->weights);
    edits->isolated = NONE;
}

} // namespace vt
