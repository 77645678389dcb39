#include "render/frame_materials.h"

#include "render/own_binder.h"
#include "scene/edits.h"

namespace vt {
namespace {

// Calls `visit(shader, parameters, u32* offset)` for each block: the materials', then the instances' own.
template <typename Visit>
void each_block(const Scene& scene, Visit visit) {
    for (SceneOwnMaterial& own : scene.own_materials) {
        const ShaderInputs& inputs = own.material->inputs;
        if (inputs.shader) visit(*inputs.shader, inputs.parameters, &own.parameter_offset);
    }
    for (const SceneInstance* instance : scene.instances) {
        for (MaterialUse& use : instance->uses) {
            const OwnShader* shader = use.material->inputs.shader;
            use.parameter_offset = scene.own_materials[use.own].parameter_offset;
            if (shader && use.has_parameters) visit(*shader, use.parameters, &use.parameter_offset);
        }
    }
}

GpuSpan send_parameters(Recording* frame) {
    u32 size = 0;
    each_block(*frame->scene, [&](const OwnShader& shader, Bytes, u32*) { size += parameter_stride(shader); });
    const GpuSpan staged = frame_allocate(frame, &frame->slot->uploads, size);
    const GpuSpan span = frame_allocate(frame, &frame->slot->constants, size);
    if (frame->has_failed) return {};
    u8* next = staged.mapped;
    each_block(*frame->scene, [&](const OwnShader& shader, Bytes parameters, u32* offset) {
        parameters_write(shader, parameters, next);
        *offset = u32(next - staged.mapped);
        next += parameter_stride(shader);
    });
    record_copy(frame, staged, span);
    return span;
}

// What is hidden draws nothing, so it gets placeholders, and may show the very target that is drawn in.
bool write_sets(Binder* binder, SceneOwnMaterial* own, const GpuSpan& parameters) {
    const OwnMaterial& material = *own->material;
    own->textures = binder->renderer->no_textures.handle;
    if (own->is_shown && material.values.slots) {
        VkDescriptorImageInfo images[OWN_SLOT_COUNT];
        for (u32 slot = 0; slot < OWN_SLOT_COUNT; slot++) {
            if (!binder_texture(binder, material.maps[slot], &images[slot])) return false;
        }
        if (!binder_texture_set(binder, slice_of(images), &own->textures)) return false;
    }
    return !material.inputs.shader ||
           binder_input_set(binder, own->is_shown ? material.inputs : ShaderInputs{material.inputs.shader}, parameters,
                            &own->inputs);
}

} // namespace

bool own_materials_plan(const Recording& frame, Error* error) {
    const Scene& scene = *frame.scene;
    if (scene.own_materials.count == 0) return true;
    for (SceneOwnMaterial& own : scene.own_materials) own.is_shown = false;
    for (const SceneInstance* instance : scene.instances) {
        for (const MaterialUse& use : instance->uses)
            scene.own_materials[use.own].is_shown |= pose_is_shown(*instance->actor.pose);
    }
    bool is_sound = true;
    for (const SceneOwnMaterial& own : scene.own_materials) {
        if (!own.is_shown || is_rehearsal(frame)) continue;
        own_material_textures(*own.material, [&](const TextureUse& use) {
            is_sound =
                is_sound && (texture_use_check(use, *frame.target, error) || error_prefix(error, "a material: "));
        });
        const OwnShader* shader = own.material->inputs.shader;
        is_sound = is_sound && (!shader || own_shader_check_storage(*frame.renderer, *shader, error));
    }
    return is_sound;
}

void own_materials_bind(Recording* frame) {
    own_materials_collect(frame->renderer);
    Binder binder = binder_begin(frame->renderer, frame->commands, &frame->slot->own_sets, frame->error);
    const GpuSpan parameters = frame->scene->has_shaders ? send_parameters(frame) : GpuSpan{};
    for (SceneOwnMaterial& own : frame->scene->own_materials)
        frame->has_failed = frame->has_failed || !write_sets(&binder, &own, parameters);
}

void own_materials_make_proxies(Recording* frame) {
    const FrameStep& step = frame->step;
    if (step.kind != StepKind::Trace || step.rays != 0 || step.rows.first != 0) return;
    for (const SceneOwnMaterial& own : frame->scene->own_materials) {
        frame->device->vk.CmdBindDescriptorSets(frame->commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                                                frame->renderer->layout, SET_TEXTURES, 1, &own.textures, 0, nullptr);
        u32 texel = own.first_proxy_texel;
        for (const u32 slot : PROXY_SLOTS) {
            if (!own.material->maps[slot].texture) continue;
            record_push(frame, {.index = texel, .flags = slot, .width = OWN_PROXY_SIDE});
            dispatch_pixels(frame, Program::Proxy, OWN_PROXY_SIDE, OWN_PROXY_SIDE);
            texel += OWN_PROXY_SIDE * OWN_PROXY_SIDE;
        }
    }
}

} // namespace vt
