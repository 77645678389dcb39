// Materials made in code, a program's own shaders, and effects.
#include "api/world.h"

#include "os/file.h"
#include "render/effect.h"
#include "render/glsl_compiler.h"
#include "render/scene_materials.h"

#include <vitrine/material.h>

namespace vt {
namespace {

static_assert(VT_MAX_PARAMETER_BYTES == MAX_PARAMETER_BYTES && VT_MAX_SHADER_TEXTURES == CUSTOM_TEXTURE_COUNT);
static_assert(VT_WRAP_CLAMP == u32(Wrap::Clamp) && VT_WRAP_MIRROR == u32(Wrap::Mirror) &&
              VT_FILTER_NEAREST == u32(Filter::Nearest) && VT_SHADER_EFFECT == u32(ShaderKind::Effect));

// C may put any value in an enum.
template <typename Enum>
u32 number(const Enum& choice) {
    return load_unaligned<u32>(&choice);
}

bool read_bytes(const void* data, usize size, Bytes* bytes, Error* error) {
    *bytes = {static_cast<const u8*>(data), size};
    return require(data || size == 0, "a size is given, but the bytes are null", error);
}

bool read_code(Arena* arena, const vt_shader_desc& desc, const char* name, Bytes* spirv, Error* error) {
    if (!require(!!desc.glsl + !!desc.spirv + !!desc.path == 1, "a shader needs exactly one of glsl, spirv and path",
                 error))
        return false;
    if (desc.spirv) return read_bytes(desc.spirv, desc.spirv_size, spirv, error);
    if (desc.glsl) return glsl_compile_text(arena, desc.glsl, name, spirv, error);
    return file_read(arena, desc.path, spirv, error) &&
           (spirv_has_magic(*spirv) || glsl_compile_file(arena, desc.path, name, spirv, error));
}

bool read_sampler(vt_context* context, const vt_sampler& given, TextureUse* use, Error* error) {
    for (const u32 word : given.reserved)
        if (!require(word == 0, "a sampler's reserved words must be zero", error)) return false;
    *use = {};
    if (given.texture.id == 0) return true;
    GpuTexture** texture = find(context->textures, given.texture.id, "texture", error);
    if (!texture || !require(number(given.wrap) <= VT_WRAP_MIRROR && number(given.filter) <= VT_FILTER_NEAREST,
                             "there is no such wrap or filter", error))
        return false;
    const Filter filter = Filter(given.filter);
    *use = {*texture,
            {Wrap(given.wrap), Wrap(given.wrap), filter, filter,
             filter == Filter::Nearest ? MipFilter::Nearest : MipFilter::Linear}};
    return true;
}

// Of a material's description or an effect's. What the shader does not read is left out.
template <typename Desc>
bool read_inputs(vt_context* context, const Desc& desc, ShaderKind kind, ShaderInputs* inputs, Error* error) {
    OwnShader** shader = find(context->shaders, desc.shader.id, "shader", error);
    if (!shader || !read_bytes(desc.parameters, desc.parameter_size, &inputs->parameters, error)) return false;
    inputs->shader = *shader;
    for (u32 i = 0; i < CUSTOM_TEXTURE_COUNT; i++) {
        if (!read_sampler(context, desc.textures[i], &inputs->textures[i], error)) return false;
        if (!own_shader_reads(**shader, CUSTOM_TEXTURES + i)) inputs->textures[i] = {};
    }
    return own_shader_check_inputs(*inputs, kind, error);
}

bool check_factors(const vt_material_desc& desc, Error* error) {
    const struct {
        const char* name;
        Slice<const f32> values;
    } factors[] = {{"base_color", slice_of(desc.base_color)}, {"metallic", {&desc.metallic, 1}},
                   {"roughness", {&desc.roughness, 1}},       {"occlusion_strength", {&desc.occlusion_strength, 1}},
                   {"alpha_cutoff", {&desc.alpha_cutoff, 1}}, {"emissive", slice_of(desc.emissive)}};
    for (const auto& factor : factors) {
        for (const f32 value : factor.values) {
            if (!isfinite(value) || value < 0)
                return fail(error, ErrorCode::InvalidArgument, "the material's %s is negative or not finite",
                            factor.name);
        }
    }
    return require(isfinite(desc.normal_scale), "the material's normal_scale is not finite", error) &&
           require(number(desc.alpha_mode) <= VT_ALPHA_BLEND, "there is no such alpha mode", error);
}

Material material_values(const vt_material_desc& desc) {
    Material values = {.base_color = bit_cast<Vec4>(desc.base_color),
                       .emissive = bit_cast<Vec3>(desc.emissive),
                       .emissive_strength = 1,
                       .specular_color = {1, 1, 1},
                       .specular = 1,
                       .metallic = desc.metallic,
                       .roughness = desc.roughness,
                       .normal_scale = desc.normal_scale,
                       .occlusion_strength = min(desc.occlusion_strength, 1.0f),
                       .alpha_cutoff = desc.alpha_cutoff,
                       .ior = 1.5f,
                       .features = (desc.alpha_mode == VT_ALPHA_MASK ? FEATURE_MASK : 0) |
                                   (desc.alpha_mode == VT_ALPHA_BLEND ? FEATURE_BLEND : 0) |
                                   (desc.double_sided ? FEATURE_DOUBLE_SIDED : 0) | (desc.unlit ? FEATURE_UNLIT : 0)};
    for (UvMapping& mapping : values.mappings) mapping = {{1, 0, 0}, 0, {0, 1, 0}, 0};
    return values;
}

bool read_material(vt_context* context, const vt_material_desc* given, MaterialRecipe* recipe, Error* error) {
    vt_material_desc desc = VT_MATERIAL_DEFAULTS;
    if ((given && !read_struct(given, &desc, error)) || !check_factors(desc, error)) return false;
    *recipe = {material_values(desc)};
    const vt_sampler maps[OWN_SLOT_COUNT] = {desc.base_color_map, desc.metallic_roughness_map, desc.normal_map,
                                             desc.occlusion_map, desc.emissive_map};
    for (u32 slot = 0; slot < OWN_SLOT_COUNT; slot++) {
        if (!read_sampler(context, maps[slot], &recipe->maps[slot], error)) return false;
    }
    return desc.shader.id == 0 || read_inputs(context, desc, ShaderKind::Material, &recipe->inputs, error);
}

} // namespace
} // namespace vt

using namespace vt;

vt_result vt_shader_create(vt_context* context, const vt_shader_desc* given, vt_shader* handle, vt_error* out) {
    return guarded(context, out, [&](Error* error) {
        vt_shader_desc desc;
        if (!read_struct(given, &desc, error) || !require(handle, "there is nowhere to put the shader", error) ||
            !require(number(desc.kind) <= VT_SHADER_EFFECT, "there is no such kind of shader", error))
            return false;
        const char* name = desc.name ? desc.name : desc.path ? desc.path : "shader";
        Scratch scratch;
        Bytes spirv;
        if (!read_code(scratch, desc, name, &spirv, error)) return false;
        Renderer* renderer = asset_worker_renderer(&context->worker, error);
        OwnShader* shader = renderer ? own_shader_create(renderer, name, ShaderKind(desc.kind), spirv, error) : nullptr;
        if (!shader) return false;
        handle->id = handle_add(&context->shaders, shader);
        if (handle->id == 0) own_shader_release(renderer, shader);
        return handle->id != 0 || fail_memory(error);
    });
}

void vt_shader_release(vt_context* context, vt_shader handle) {
    OwnShader** shader = context ? handle_find(context->shaders, handle.id) : nullptr;
    if (!shader) return;
    own_shader_release(&context->renderer, *shader);
    handle_remove(&context->shaders, handle.id);
}

vt_result vt_context_set_storage(vt_context* context, const void* data, size_t size, vt_error* out) {
    return guarded(context, out, [&](Error* error) {
        Bytes bytes;
        return read_bytes(data, size, &bytes, error) && asset_worker_renderer(&context->worker, error) &&
               shader_storage_set(&context->renderer, bytes, error);
    });
}

vt_result vt_material_create(vt_context* context, const vt_material_desc* desc, vt_material* handle, vt_error* out) {
    return guarded(context, out, [&](Error* error) {
        MaterialRecipe recipe;
        if (!require(handle, "there is nowhere to put the material", error) ||
            !read_material(context, desc, &recipe, error))
            return false;
        Renderer* renderer = asset_worker_renderer(&context->worker, error);
        OwnMaterial* material = renderer ? own_material_create(renderer, recipe, error) : nullptr;
        if (!material) return false;
        handle->id = handle_add(&context->materials, material);
        if (handle->id == 0) own_material_release(renderer, material);
        return handle->id != 0 || fail_memory(error);
    });
}

vt_result vt_material_set(vt_context* context, vt_material handle, const vt_material_desc* desc, vt_error* out) {
    return guarded(context, out, [&](Error* error) {
        OwnMaterial** material = find(context->materials, handle.id, "material", error);
        MaterialRecipe recipe;
        if (!material || !read_material(context, desc, &recipe, error)) return false;
        own_material_set(&context->renderer, *material, recipe);
        return true;
    });
}

void vt_material_release(vt_context* context, vt_material handle) {
    OwnMaterial** material = context ? handle_find(context->materials, handle.id) : nullptr;
    if (!material) return;
    own_material_release(&context->renderer, *material);
    handle_remove(&context->materials, handle.id);
}

vt_result vt_instance_set_material(vt_context* context, vt_instance instance, uint32_t replaced, vt_material handle,
                                   vt_error* out) {
    return with_instance(context, instance, out, [&](const InstanceEntry& entry, Error* error) {
        OwnMaterial* none = nullptr;
        OwnMaterial** material = handle.id ? find(context->materials, handle.id, "material", error) : &none;
        const u32 count = u32(entry.model->asset.model.materials.count) - 1; // the default one comes after these
        if (!material || (replaced < VT_MATERIAL_ALL && !require_index(replaced, count, "material", "model", error)))
            return false;
        const Range range = replaced == VT_MATERIAL_ALL ? Range{0, count + 1} : Range{min(replaced, count), 1};
        return instance_set_material(entry.scene, entry.instance, range, *material, error);
    });
}

vt_result vt_instance_set_parameters(vt_context* context, vt_instance instance, vt_material handle, const void* data,
                                     size_t size, vt_error* out) {
    return with_instance(context, instance, out, [&](const InstanceEntry& entry, Error* error) {
        OwnMaterial** material = find(context->materials, handle.id, "material", error);
        if (!material) return false;
        MaterialUse* use = instance_find_use(*entry.instance, *material);
        const OwnShader* shader = (*material)->inputs.shader;
        const Bytes parameters = {static_cast<const u8*>(data), data ? size : 0};
        return require(use, "the instance does not have that material", error) &&
               (!data || (require(shader, "the material has no shader to take parameters", error) &&
                          own_shader_check_parameters(*shader, parameters, error))) &&
               use_set_parameters(use, parameters, error);
    });
}

vt_result vt_effect_draw(vt_context* context, vt_target handle, const vt_effect_desc* given, vt_error* out) {
    return guarded(context, out, [&](Error* error) {
        Target** target = find(context->targets, handle.id, "target", error);
        vt_effect_desc desc;
        ShaderInputs inputs;
        return target && read_struct(given, &desc, error) &&
               read_inputs(context, desc, ShaderKind::Effect, &inputs, error) &&
               effect_draw(&context->renderer, *target, inputs, error);
    });
}
