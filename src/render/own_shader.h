// A program's own shader, linked into each of ours that may have to call it, and what it is given to read.
#pragma once

#include "formats/spirv_interface.h"
#include "render/texture.h"

namespace vt {

// For the thread that draws.
struct OwnShader {
    u32 references;
    Arena arena;
    const char* name;
    ShaderKind kind;
    ShaderInterface interface;
    bool discards;
    u32 fragments[u32(Program::Count)]; // for PipelineKey, or 0
};

// Gives one reference, or null.
OwnShader* own_shader_create(Renderer* renderer, const char* name, ShaderKind kind, Bytes spirv, Error* error);
void own_shader_release(Renderer* renderer, OwnShader* shader);

PipelineKey own_shader_key(const OwnShader& shader, Program program, Variant variant);
inline bool own_shader_reads(const OwnShader& shader, u32 binding) {
    return shader.interface.bindings[binding].variable;
}
inline bool own_shader_gives_alpha(const OwnShader& shader) { return shader.interface.ports[PORT_OUTPUTS]; }
inline u32 own_shader_parameter_size(const OwnShader& shader) {
    return u32(shader.interface.bindings[CUSTOM_PARAMETERS].size);
}

struct TextureUse {
    GpuTexture* texture; // may be null
    Sampler sampler;
};

struct ShaderInputs {
    OwnShader* shader;
    Bytes parameters;
    TextureUse textures[CUSTOM_TEXTURE_COUNT];
};

// These name what the shader declares and is not given.
[[nodiscard]] bool own_shader_check_parameters(const OwnShader& shader, Bytes parameters, Error* error);
[[nodiscard]] bool own_shader_check_inputs(const ShaderInputs& inputs, ShaderKind kind, Error* error);
[[nodiscard]] bool own_shader_check_storage(const Renderer& renderer, const OwnShader& shader, Error* error);

// What has been submitted keeps the old contents.
[[nodiscard]] bool shader_storage_set(Renderer* renderer, Bytes bytes, Error* error);

} // namespace vt
