// The materials of a program's own that a scene's instances have in place of their models'.
#pragma once

#include "render/scene.h"

namespace vt {

// Replaces a run of the model's materials. A null material brings them back.
[[nodiscard]] bool instance_set_material(Scene* scene, SceneInstance* instance, Range replaced, OwnMaterial* material,
                                         Error* error);
// Null when the instance does not have it.
MaterialUse* instance_find_use(const SceneInstance& instance, const OwnMaterial* material);
// Null data brings the material's back.
[[nodiscard]] bool use_set_parameters(MaterialUse* use, Bytes parameters, Error* error);
void instance_drop_materials(SceneInstance* instance);

// While the scene is laid out: numbers them from *material_count on, and tells the sources.
[[nodiscard]] bool scene_list_own_materials(Scene* scene, Slice<DrawSource> sources, u64* material_count, Error* error);

// These two are for a scene that is laid out.
bool scene_has_reshaped_material(const Scene& scene);
void scene_follow_materials(const Renderer& renderer, Scene* scene);

} // namespace vt
