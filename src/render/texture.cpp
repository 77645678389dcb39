#include "render/texture.h"

#include "render/asset_worker.h"
#include "render/target.h"

namespace vt {
namespace {

GpuTexture* texture_create(TextureKind kind, bool is_srgb, Error* error) {
    auto* texture = static_cast<GpuTexture*>(calloc(1, sizeof(GpuTexture)));
    if (!texture) {
        fail_memory(error);
        return nullptr;
    }
    texture->kind = kind;
    texture->is_srgb = is_srgb;
    texture->references = 1;
    texture->memory.kind = MemoryKind::Images;
    return texture;
}

usize byte_count(const TexturePixels& pixels) { return usize(pixels.width) * pixels.height * 4; }

bool is_opaque(const TexturePixels& pixels) {
    for (usize i = 3; i < byte_count(pixels); i += 4) {
        if (pixels.rgba[i] != 255) return false;
    }
    return true;
}

bool send(Renderer* renderer, const Image& image, const TexturePixels& pixels, Error* error) {
    if (!pixels.has_mips) return upload_image(&renderer->uploader, image, 4, pixels.rgba, error);
    Arena arena = {};
    defer { arena_release(&arena); };
    u8* chain = arena_push_bytes_uninit(&arena, mip_chain_size(pixels.width, pixels.height), CACHE_LINE);
    if (!chain) return fail_memory(error);
    memcpy(chain, pixels.rgba, byte_count(pixels));
    mips_generate(chain, pixels.width, pixels.height, pixels.is_srgb, renderer->pool);
    return upload_texture(&renderer->uploader, image, chain, error);
}

bool require_target(const GpuTexture& texture, Error* error) {
    return texture.target || fail(error, ErrorCode::InvalidArgument, "the texture's target has been released");
}

} // namespace

GpuTexture* texture_from_pixels(Renderer* renderer, const TexturePixels& pixels, Error* error) {
    GpuTexture* texture = texture_create(TextureKind::Pixels, pixels.is_srgb, error);
    if (!texture) return nullptr;
    const ImageDesc desc = {pixels.is_srgb ? VK_FORMAT_R8G8B8A8_SRGB : VK_FORMAT_R8G8B8A8_UNORM, pixels.width,
                            pixels.height, TEXTURE_USAGE,
                            pixels.has_mips ? mip_level_count(pixels.width, pixels.height) : 1};
    const bool is_sent = image_create(&renderer->device, &texture->memory, desc, &texture->image, error) &&
                         send(renderer, texture->image, pixels, error);
    // Copies that were recorded name the image, so they go to the GPU even after a failure.
    const bool is_flushed = upload_flush(&renderer->uploader, is_sent ? error : nullptr);
    texture->ticket = renderer->device.last_ticket;
    if (!is_sent || !is_flushed) {
        texture_release(renderer, texture);
        return nullptr;
    }
    texture->is_opaque = is_opaque(pixels);
    return texture;
}

GpuTexture* texture_from_model(Load* model, u32 index, Error* error) {
    const Slice<Image> images = model->gpu_model.textures;
    if (index >= images.count) {
        fail(error, ErrorCode::InvalidArgument, "%s: there is no texture %u: the model has %zu",
             model_label(model->path), index, images.count);
        return nullptr;
    }
    GpuTexture* texture = texture_create(TextureKind::Model, model->asset.model.textures[index].srgb, error);
    if (!texture) return nullptr;
    load_retain(model);
    texture->model = model;
    texture->image = images[index];
    return texture;
}

GpuTexture* texture_from_target(Target* target, Error* error) {
    if (!target->texture) target->texture = texture_create(TextureKind::Target, true, error);
    if (!target->texture) return nullptr;
    target->texture->target = target;
    texture_retain(target->texture);
    return target->texture;
}

void texture_release(Renderer* renderer, GpuTexture* texture) {
    if (--texture->references) return;
    if (texture->kind == TextureKind::Pixels) {
        device_wait(&renderer->device, texture->ticket, nullptr);
        image_destroy(&renderer->device, &texture->image);
        gpu_arena_release(&renderer->device, &texture->memory, 0);
    }
    if (texture->model) load_release(texture->model);
    free(texture);
}

bool texture_view(const GpuTexture& texture, TextureView* view, Error* error) {
    *view = {&texture.image, VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL, texture.is_opaque};
    if (texture.kind != TextureKind::Target) return true;
    if (!require_target(texture, error)) return false;
    *view = {&texture.target->picture, VK_IMAGE_LAYOUT_GENERAL, texture.target->is_opaque};
    return texture.target->has_picture || fail(error, ErrorCode::InvalidArgument,
                                               "nothing has been drawn in the texture's target at its present size");
}

bool texture_size(const GpuTexture& texture, ImageDesc* size, Error* error) {
    *size = texture.image.desc;
    if (texture.kind != TextureKind::Target) return true;
    if (!require_target(texture, error)) return false;
    *size = {.width = texture.target->width, .height = texture.target->height, .levels = 1};
    return true;
}

} // namespace vt
