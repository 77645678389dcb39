// Writes the descriptor sets through which one submission reads a program's own textures and buffers.
#pragma once

#include "render/own_shader.h"

namespace vt {

struct Binder {
    Renderer* renderer;
    VkCommandBuffer commands; // outside any rendering, and after a barrier
    OwnSets* sets;            // which the GPU is done with
    Error* error;
    usize used_textures;
    usize used_inputs;
};

Binder binder_begin(Renderer* renderer, VkCommandBuffer commands, OwnSets* sets, Error* error);

// Fails for one that cannot be read while `drawn` is drawn in.
[[nodiscard]] bool texture_use_check(const TextureUse& use, const Target& drawn, Error* error);

// These record the copy, and the caller a barrier after it. The images are in VK_IMAGE_LAYOUT_GENERAL.
[[nodiscard]] bool binder_copy_picture(Binder* binder, const Target& target, VkFormat format, VkImageView* view);
[[nodiscard]] bool binder_copy_depth(Binder* binder, const Target& target, VkImageView* view);

// The texture must have been checked. A target's is copied, as above. No texture gives a placeholder.
[[nodiscard]] bool binder_texture(Binder* binder, const TextureUse& use, VkDescriptorImageInfo* image);

// The first of `sets` after the `used` ones, which is added, zeroed, if there is none. Null when memory runs out.
DescriptorSet* descriptor_sets_next(Array<DescriptorSet>* sets, usize* used, Error* error);
// A zeroed set is allocated first, with placeholders after the images.
[[nodiscard]] bool texture_set_write(Renderer* renderer, DescriptorSet* set, Slice<const VkDescriptorImageInfo> images,
                                     Error* error);

// For SET_TEXTURES, from its first binding on.
[[nodiscard]] bool binder_texture_set(Binder* binder, Slice<const VkDescriptorImageInfo> images,
                                      VkDescriptorSet* handle);
// For SET_CUSTOM. Its dynamic offset picks a block of `parameters`.
[[nodiscard]] bool binder_input_set(Binder* binder, const ShaderInputs& inputs, const GpuSpan& parameters,
                                    VkDescriptorSet* handle);

// The room that a block takes, and its contents: what is given, cut or filled up with zeros.
inline u32 parameter_stride(const OwnShader& shader) {
    return align_up<u32>(max(own_shader_parameter_size(shader), 1u), GPU_ALIGNMENT);
}
void parameters_write(const OwnShader& shader, Bytes given, u8* block);

} // namespace vt
