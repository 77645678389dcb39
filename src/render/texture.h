// An image that a program can name: pixels of its own, a model's texture or a target's picture.
#pragma once

#include "render/renderer.h"

namespace vt {

struct Load;
struct Target;

enum class TextureKind : u8 { Pixels, Model, Target };

// For the thread that draws.
struct GpuTexture {
    TextureKind kind;
    bool is_srgb; // a target's format does not decode it; the others' do
    bool is_opaque;
    u32 references;
    u64 ticket;  // of the last submission that reads it; whoever submits one sets this
    Image image; // a model's is borrowed, and a target's is not here
    GpuArena memory;
    Load* model;    // one reference
    Target* target; // null once that is destroyed
};

struct TexturePixels {
    u32 width;
    u32 height;
    const u8* rgba;
    bool is_srgb;
    bool has_mips;
};

// Each gives one reference, or null.
GpuTexture* texture_from_pixels(Renderer* renderer, const TexturePixels& pixels, Error* error);
GpuTexture* texture_from_model(Load* model, u32 index, Error* error);
GpuTexture* texture_from_target(Target* target, Error* error);

inline void texture_retain(GpuTexture* texture) { texture->references++; }
// The last reference waits until the GPU is done with pixels of the texture's own.
void texture_release(Renderer* renderer, GpuTexture* texture);

// Good until a target is next drawn in, resized or destroyed.
struct TextureView {
    const Image* image;
    VkImageLayout layout;
    bool is_opaque;
};

[[nodiscard]] bool texture_view(const GpuTexture& texture, TextureView* view, Error* error);
// Needs no picture. Only the size and the levels are set.
[[nodiscard]] bool texture_size(const GpuTexture& texture, ImageDesc* size, Error* error);

} // namespace vt
