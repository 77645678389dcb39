// The model on show, with what has been chosen and changed of it.
#pragma once

#include "app/stage.h"
#include "app/view_tree.h"

#include <vitrine/canvas.h>
#include <vitrine/world.h>

namespace vt {

struct Document {
    vt_model model; // zero when there is none
    Stage stage;
    vt_instance instance;
    vt_scene_info facts;
    NodeTree tree;
    Edits edits;
    u32 selected = NONE;
    Array<vt_texture> thumbnails; // by the model's texture; zero until one is shown
};

// As the options ask. On success the document owns the model; on failure there is nothing to close.
[[nodiscard]] bool document_open(Document* document, const Session& session, vt_model model, Error* error);
// Likewise, but as another is, as far as the model still has the same things. `choices` is its stage, or a changed
// copy. Things are matched by name, since an editor may number them anew with each save.
[[nodiscard]] bool document_open_like(Document* document, const Document& old, Stage choices, vt_model model,
                                      Error* error);
// Clear `model` first to keep it.
void document_close(Document* document);

[[nodiscard]] bool document_toggle_node(Document* document, u32 node, Error* error);
[[nodiscard]] bool document_isolate(Document* document, u32 node, Error* error);
[[nodiscard]] bool document_show_all(Document* document, Error* error);
[[nodiscard]] bool document_set_weight(Document* document, MorphWeight weight, Error* error);
[[nodiscard]] bool document_reset_weights(Document* document, Error* error);
// Zero when it cannot be shown.
vt_texture document_thumbnail(Document* document, u32 texture);

} // namespace vt
