#include "render/gpu_environment.h"

namespace vt {
namespace {

constexpr u32 FACES = 6;
constexpr u32 TEXEL_SIZE = 4 * sizeof(u16);

f32 texel_brightness(const u8* texel) {
    f32 sum = 0;
    for (u32 channel = 0; channel < 3; channel++)
        sum += half_to_f32(load_unaligned<u16>(texel + channel * sizeof(u16)));
    return sum / 3;
}

// From the last level, which has one texel a face.
f32 mean_texel(const CubeMap& cube) {
    f32 sum = 0;
    for (usize face = 1; face <= FACES; face++) sum += texel_brightness(cube.texels.end() - face * TEXEL_SIZE);
    return sum / FACES;
}

} // namespace

bool gpu_environment_create(Renderer* renderer, const Environment& environment, GpuEnvironment* gpu, Error* error) {
    const CubeMap cubes[ENVIRONMENT_CUBES] = {environment.radiance, environment.specular[0], environment.specular[1],
                                              environment.diffuse};
    gpu->serial = ++renderer->serials;
    gpu->scale = environment.scale;
    gpu->mean_radiance = mean_texel(environment.radiance) * environment.scale;
    gpu->image_memory.kind = MemoryKind::Images;
    for (const CubeMap& cube : cubes) gpu->image_memory.block_size += cube.texels.count + cube.texels.count / 8;
    for (u32 i = 0; i < ENVIRONMENT_CUBES; i++) {
        const ImageDesc desc = {
            HDR_FORMAT, cubes[i].size,          cubes[i].size, TEXTURE_USAGE, cubes[i].levels, FACES,
            1,          VK_IMAGE_VIEW_TYPE_CUBE};
        if (!image_create(&renderer->device, &gpu->image_memory, desc, &gpu->cubes[i], error)) return false;
    }
    for (u32 i = 0; i < ENVIRONMENT_CUBES; i++) {
        if (!upload_image(&renderer->uploader, gpu->cubes[i], TEXEL_SIZE, cubes[i].texels.data, error)) return false;
    }
    return upload_flush(&renderer->uploader, error);
}

void gpu_environment_destroy(Renderer* renderer, GpuEnvironment* gpu) {
    if (!gpu->serial) return;
    Device* device = &renderer->device;
    device_wait(device, device->last_ticket, nullptr);
    for (Image& cube : gpu->cubes) image_destroy(device, &cube);
    gpu_arena_release(device, &gpu->image_memory, 0);
    gpu->serial = 0;
}

} // namespace vt
