// Makes the draws and the GPU's tables for the instances that a scene has.
#pragma once

#include "render/scene.h"

namespace vt {

[[nodiscard]] bool scene_lay_out(Renderer* renderer, Scene* scene, Error* error);
// Does not wait for the GPU.
void scene_drop_layout(Device* device, Scene* scene);

} // namespace vt
