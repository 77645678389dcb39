#include "render/own_shader.h"

#include "formats/spirv_link.h"

namespace vt {
namespace {

bool may_be_called_by(const OwnShader& shader, Program program) {
    if (shader.kind == ShaderKind::Effect || program == Program::Effect)
        return shader.kind == ShaderKind::Effect && program == Program::Effect;
    return program == Program::CustomLayer ||
           (program_is_host(program) && (shader.discards || own_shader_gives_alpha(shader)));
}

bool link(Renderer* renderer, OwnShader* shader, Bytes spirv, Error* error) {
    Scratch scratch;
    SpirvModule module;
    if (!spirv_read(scratch, spirv, &module, error) ||
        !spirv_interface(&shader->arena, module, shader->kind, &shader->interface, error))
        return false;
    shader->discards = module.discards;
    for (u32 i = 0; i < u32(Program::Count); i++) {
        if (!may_be_called_by(*shader, Program(i))) continue;
        Spirv linked;
        if (!spirv_link(&shader->arena, renderer->pipelines.recipes[i].fragment, module, shader->interface, &linked,
                        error))
            return false;
        shader->fragments[i] = pipelines_add_fragment(&renderer->pipelines, linked);
        if (!shader->fragments[i]) return fail_memory(error);
    }
    return true;
}

} // namespace

OwnShader* own_shader_create(Renderer* renderer, const char* name, ShaderKind kind, Bytes spirv, Error* error) {
    const OwnAssets& own = renderer->own;
    if (!own.storages[own.storage].span.buffer && !shader_storage_set(renderer, {}, error)) return nullptr;
    auto* shader = static_cast<OwnShader*>(calloc(1, sizeof(OwnShader)));
    if (!shader) {
        fail_memory(error);
        return nullptr;
    }
    shader->references = 1;
    shader->kind = kind;
    shader->name = str_copy(&shader->arena, name).data;
    if (shader->name ? link(renderer, shader, spirv, error) : fail_memory(error)) return shader;
    own_shader_release(renderer, shader);
    error_prefix(error, "%s: ", name);
    return nullptr;
}

void own_shader_release(Renderer* renderer, OwnShader* shader) {
    if (--shader->references) return;
    for (const u32 fragment : shader->fragments) {
        if (fragment) pipelines_remove_fragment(&renderer->pipelines, fragment);
    }
    arena_release(&shader->arena);
    free(shader);
}

PipelineKey own_shader_key(const OwnShader& shader, Program program, Variant variant) {
    variant.features |= FEATURE_DERIVED_TANGENTS | (shader.discards ? FEATURE_DISCARDS : 0);
    // These two know only the nearest opaque surface.
    if (variant.features & FEATURE_BLEND) variant.options &= ~(OPTION_OCCLUSION | OPTION_TRACED);
    PipelineKey key = program_key(program, variant);
    key.fragment = shader.fragments[u32(program)];
    VT_ASSERT(key.fragment);
    return key;
}

bool own_shader_check_parameters(const OwnShader& shader, Bytes parameters, Error* error) {
    const ShaderBinding& block = shader.interface.bindings[CUSTOM_PARAMETERS];
    if (parameters.count > MAX_PARAMETER_BYTES)
        return fail(error, ErrorCode::InvalidArgument, "%s: %zu bytes of parameters are given, and the limit is %u",
                    shader.name, parameters.count, MAX_PARAMETER_BYTES);
    return parameters.count >= block.size ||
           fail(error, ErrorCode::InvalidArgument, "%s: %s takes %zu bytes, but %zu bytes of parameters are given",
                shader.name, block.name.data, usize(block.size), parameters.count);
}

bool own_shader_check_inputs(const ShaderInputs& inputs, ShaderKind kind, Error* error) {
    const OwnShader& shader = *inputs.shader;
    if (shader.kind != kind)
        return fail(error, ErrorCode::InvalidArgument, "%s: it was made as %s", shader.name,
                    kind == ShaderKind::Effect ? "a material shader, but an effect is expected"
                                               : "an effect, but a material shader is expected");
    for (u32 i = 0; i < CUSTOM_TEXTURE_COUNT; i++) {
        if (own_shader_reads(shader, CUSTOM_TEXTURES + i) && !inputs.textures[i].texture)
            return fail(error, ErrorCode::InvalidArgument, "%s: %s is at binding %u, but textures[%u] is not given",
                        shader.name, shader.interface.bindings[CUSTOM_TEXTURES + i].name.data, CUSTOM_TEXTURES + i, i);
    }
    return own_shader_check_parameters(shader, inputs.parameters, error);
}

bool own_shader_check_storage(const Renderer& renderer, const OwnShader& shader, Error* error) {
    const ShaderBinding& block = shader.interface.bindings[CUSTOM_STORAGE];
    return renderer.own.storage_size >= block.size ||
           fail(error, ErrorCode::InvalidArgument, "%s: %s takes at least %zu bytes, but the storage buffer has %zu",
                shader.name, block.name.data, usize(block.size), usize(renderer.own.storage_size));
}

bool shader_storage_set(Renderer* renderer, Bytes bytes, Error* error) {
    Device* device = &renderer->device;
    OwnAssets& own = renderer->own;
    const u32 limit = device->adapter->properties.limits.maxStorageBufferRange;
    if (bytes.count > limit)
        return fail(error, ErrorCode::Unsupported, "a storage buffer of %zu bytes is past this GPU's limit of %u",
                    bytes.count, limit);
    // An index into an empty array is clamped to 0, so one element past the end must be there to be read.
    GpuBuffer* next = &own.storages[1 - own.storage];
    gpu_buffer_release(device, next);
    if (!gpu_buffer_reserve(device, next, bytes.count + MAX_STORAGE_STRIDE, error)) return false;
    const bool is_sent = upload_buffer(&renderer->uploader, next->span, bytes, error);
    if (!upload_flush(&renderer->uploader, is_sent ? error : nullptr) || !is_sent) return false;
    gpu_buffer_release(device, &own.storages[own.storage]);
    own.storage = 1 - own.storage;
    own.storage_size = bytes.count;
    own.storage_hash = hash_bytes(bytes);
    return true;
}

} // namespace vt
