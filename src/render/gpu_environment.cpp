#include "render/gpu_environment.h"

#include "render/sky_table.h"

namespace vt {
namespace {

bool send_sky_table(Renderer* renderer, const Environment& environment, GpuEnvironment* gpu, Error* error) {
    Scratch scratch;
    const SkyTable table = sky_table_build(scratch, environment.radiance);
    if (!table.texels.data) return fail_memory(error);
    gpu->sky_size = table.size;
    gpu->mean_radiance = table.mean * environment.scale;
    const Bytes bytes = slice_bytes(table.texels);
    return gpu_buffer_reserve(&renderer->device, &gpu->sky_table, bytes.count, error) &&
           upload_buffer(&renderer->uploader, gpu->sky_table.span, bytes, error);
}

} // namespace

bool gpu_environment_create(Renderer* renderer, const Environment& environment, GpuEnvironment* gpu, Error* error) {
    const CubeMap cubes[ENVIRONMENT_CUBES] = {environment.radiance, environment.specular[0], environment.specular[1],
                                              environment.diffuse};
    gpu->serial = ++renderer->serials;
    gpu->scale = environment.scale;
    gpu->image_memory.kind = MemoryKind::Images;
    for (const CubeMap& cube : cubes) gpu->image_memory.block_size += cube.texels.count + cube.texels.count / 8;
    for (u32 i = 0; i < ENVIRONMENT_CUBES; i++) {
        const ImageDesc desc = {
            HDR_FORMAT, cubes[i].size,          cubes[i].size, TEXTURE_USAGE, cubes[i].levels, CUBE_FACES,
            1,          VK_IMAGE_VIEW_TYPE_CUBE};
        if (!image_create(&renderer->device, &gpu->image_memory, desc, &gpu->cubes[i], error)) return false;
    }
    if (!send_sky_table(renderer, environment, gpu, error)) return false;
    for (u32 i = 0; i < ENVIRONMENT_CUBES; i++) {
        if (!upload_image(&renderer->uploader, gpu->cubes[i], CUBE_TEXEL_SIZE, cubes[i].texels.data, error))
            return false;
    }
    return upload_flush(&renderer->uploader, error);
}

void gpu_environment_destroy(Renderer* renderer, GpuEnvironment* gpu) {
    if (!gpu->serial) return;
    Device* device = &renderer->device;
    device_wait(device, device->last_ticket, nullptr);
    for (Image& cube : gpu->cubes) image_destroy(device, &cube);
    gpu_arena_release(device, &gpu->image_memory, 0);
    gpu_buffer_release(device, &gpu->sky_table);
    gpu->serial = 0;
}

} // namespace vt
