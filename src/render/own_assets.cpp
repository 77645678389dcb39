#include "render/own_assets.h"

namespace vt {

void own_sets_destroy(Device* device, OwnSets* sets) {
    for (const DescriptorSet& set : sets->inputs) device->vk.DestroyDescriptorPool(device->handle, set.pool, nullptr);
    array_free(&sets->inputs);
    array_free(&sets->textures);
}

void target_copy_destroy(Device* device, TargetCopy* copy) {
    image_destroy(device, &copy->image);
    gpu_arena_release(device, &copy->memory, 0);
    free(copy);
}

void own_assets_destroy(Device* device, OwnAssets* assets) {
    for (OwnMaterial* material : assets->materials) free(material);
    for (TargetCopy* copy : assets->copies) target_copy_destroy(device, copy);
    array_free(&assets->materials);
    array_free(&assets->copies);
    for (GpuBuffer& buffer : assets->storages) gpu_buffer_release(device, &buffer);
    for (EffectSlot& slot : assets->effect_slots) {
        commands_destroy(device, &slot.commands);
        gpu_arena_release(device, &slot.uploads, 0);
        gpu_arena_release(device, &slot.constants, 0);
        own_sets_destroy(device, &slot.sets);
    }
}

} // namespace vt
