#include "app/view_document.h"

namespace vt {

static vt_context* context_of(const Document* document) { return document->stage.session->context; }

static bool build(Document* document, vt_model model, Error* error) {
    vt_context* context = context_of(document);
    Stage* stage = &document->stage;
    document->facts = {sizeof document->facts};
    if (!stage_build(stage, model, error)) return false;
    document->instance = vt_scene_instance(context, stage->scene, 0);
    return api_call(error, vt_scene_describe, context, stage->scene, &document->facts) &&
           tree_build(&document->tree, context, model, VT_PICK(stage->file_scene), error);
}

static bool finish(Document* document, vt_model model, bool is_built) {
    if (is_built)
        document->model = model;
    else
        document_close(document);
    return is_built;
}

bool document_open(Document* document, const Session& session, vt_model model, Error* error) {
    *document = {};
    return finish(document, model,
                  stage_pick(&document->stage, session, model, &document->edits, error) &&
                      build(document, model, error) &&
                      edits_apply(document->edits, session.context, document->instance, error));
}

// The entry of the new model that stands for one of the old, or NONE.
static u32 counterpart(const Document& old, vt_model model, vt_list list, u32 index) {
    vt_context* context = context_of(&old);
    const char* name = vt_model_name(context, old.model, list, index);
    const char* in_place = vt_model_name(context, model, list, index);
    if (!name) return NONE;
    if (in_place && Str(name) == in_place) return index;
    return *name ? vt_model_find(context, model, list, name) : NONE;
}

// What no longer applies is dropped.
static void carry_over(Document* document, const Document& old, vt_model model) {
    auto node_for = [&](u32 old_node) {
        const u32 node = counterpart(old, model, VT_LIST_NODES, old_node);
        return tree_has(document->tree, node) ? node : NONE;
    };
    document->selected = node_for(old.selected);
    if (const u32 node = node_for(old.edits.isolated); node != NONE) (void)document_isolate(document, node, nullptr);
    for (const u32 hidden : old.edits.hidden)
        if (const u32 node = node_for(hidden); node != NONE) (void)document_toggle_node(document, node, nullptr);
    for (MorphWeight weight : old.edits.weights)
        if (weight.node = node_for(weight.node); weight.node != NONE)
            (void)document_set_weight(document, weight, nullptr);
    if (document->tree.nodes.count != old.tree.nodes.count) return;
    for (const u32 node : old.tree.order) document->tree.nodes[node].is_open = old.tree.nodes[node].is_open;
}

bool document_open_like(Document* document, const Document& old, Stage choices, vt_model model, Error* error) {
    *document = {};
    if (!api_call(error, vt_model_wait, context_of(&old), model)) return false;
    choices.scene = {};
    choices.file_scene = counterpart(old, model, VT_LIST_SCENES, choices.file_scene);
    choices.variant = counterpart(old, model, VT_LIST_VARIANTS, choices.variant);
    choices.camera = counterpart(old, model, VT_LIST_CAMERAS, choices.camera);
    static_assert(i32(NONE) == VT_ANIMATION_NONE);
    if (choices.animation >= 0 || !vt_model_count(context_of(&old), model, VT_LIST_ANIMATIONS))
        choices.animation = i32(counterpart(old, model, VT_LIST_ANIMATIONS, u32(choices.animation)));
    document->stage = choices;
    if (!finish(document, model, build(document, model, error))) return false;
    carry_over(document, old, model);
    return true;
}

void document_close(Document* document) {
    for (const vt_texture texture : document->thumbnails) vt_texture_release(context_of(document), texture);
    if (document->model.id) vt_model_release(context_of(document), document->model);
    stage_close(&document->stage);
    tree_free(&document->tree);
    edits_free(&document->edits);
    array_free(&document->thumbnails);
    *document = {};
}

bool document_toggle_node(Document* document, u32 node, Error* error) {
    Array<u32>& hidden = document->edits.hidden;
    for (usize i = 0; i < hidden.count; i++) {
        if (hidden[i] != node) continue;
        array_remove(&hidden, i);
        return api_call(error, vt_node_reset, context_of(document), document->instance, node, u32(VT_NODE_VISIBILITY));
    }
    return api_call(error, vt_node_set_shown, context_of(document), document->instance, node, false) &&
           (array_push(&hidden, node) || fail_memory(error));
}

bool document_isolate(Document* document, u32 node, Error* error) {
    if (!api_call(error, vt_instance_isolate, context_of(document), document->instance, node)) return false;
    document->edits.isolated = node;
    return true;
}

bool document_show_all(Document* document, Error* error) {
    array_clear(&document->edits.hidden);
    return api_call(error, vt_node_reset, context_of(document), document->instance, NONE, u32(VT_NODE_VISIBILITY)) &&
           document_isolate(document, NONE, error);
}

bool document_set_weight(Document* document, MorphWeight weight, Error* error) {
    if (!api_call(error, vt_node_set_weights, context_of(document), document->instance, weight.node, weight.target, 1u,
                  &weight.weight))
        return false;
    for (MorphWeight& known : document->edits.weights) {
        if (known.node != weight.node || known.target != weight.target) continue;
        known = weight;
        return true;
    }
    return array_push(&document->edits.weights, weight) || fail_memory(error);
}

bool document_reset_weights(Document* document, Error* error) {
    array_clear(&document->edits.weights);
    return api_call(error, vt_node_reset, context_of(document), document->instance, NONE, u32(VT_NODE_WEIGHTS));
}

vt_texture document_thumbnail(Document* document, u32 texture) {
    Array<vt_texture>& thumbnails = document->thumbnails;
    if (texture == NONE || (texture >= thumbnails.count && !array_resize(&thumbnails, usize(texture) + 1))) return {};
    if (!thumbnails[texture].id)
        vt_texture_from_model(context_of(document), document->model, texture, &thumbnails[texture], nullptr);
    return thumbnails[texture];
}

} // namespace vt
