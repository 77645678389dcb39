// Models as they are placed in scenes.
#include "api/context.h"

namespace vt {

bool adopt_instance(vt_context* context, const InstanceEntry& entry, Error* error) {
    entry.instance->handle = handle_add(&context->instances, entry);
    if (entry.instance->handle == 0) return fail_memory(error);
    load_retain(entry.model);
    return true;
}

} // namespace vt

using namespace vt;

vt_instance vt_scene_instance(vt_context* context, vt_scene handle, uint32_t index) {
    Scene** scene = context ? handle_find(context->scenes, handle.id) : nullptr;
    return {scene && index < (*scene)->instances.count ? (*scene)->instances[index]->handle : 0};
}
