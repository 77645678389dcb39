// The shader reads a copy of the picture and draws in the picture itself, so a pixel that it discards stays as it was.
#include "render/effect.h"

#include "render/own_binder.h"
#include "render/target.h"

namespace vt {
namespace {

bool check(const Renderer& renderer, const Target& target, const ShaderInputs& inputs, Error* error) {
    const OwnShader& shader = *inputs.shader;
    if (!target.has_picture)
        return fail(error, ErrorCode::InvalidArgument, "nothing has been drawn in the target at its present size");
    if (own_shader_reads(shader, CUSTOM_DEPTH) && !(target.drawn_planes >> PLANE_DEPTH & 1))
        return fail(error, ErrorCode::InvalidArgument,
                    "%s: %s is the depth, but the target's last frame was drawn without VT_PLANE_DEPTH", shader.name,
                    shader.interface.bindings[CUSTOM_DEPTH].name.data);
    for (const TextureUse& use : inputs.textures) {
        if (!texture_use_check(use, target, error)) return false;
    }
    return own_shader_check_storage(renderer, shader, error);
}

bool send_parameters(Device* device, EffectSlot* slot, const ShaderInputs& inputs, GpuSpan* span, Error* error) {
    const u32 size = parameter_stride(*inputs.shader);
    slot->uploads.kind = MemoryKind::Upload;
    gpu_arena_rewind(device, &slot->uploads);
    gpu_arena_rewind(device, &slot->constants);
    GpuSpan staged;
    if (!gpu_allocate(device, &slot->uploads, size, &staged, error) ||
        !gpu_allocate(device, &slot->constants, size, span, error))
        return false;
    parameters_write(*inputs.shader, inputs.parameters, staged.mapped);
    const VkBufferCopy region = {staged.offset, span->offset, size};
    device->vk.CmdCopyBuffer(slot->commands.buffer, staged.buffer, span->buffer, 1, &region);
    return true;
}

bool bind(Renderer* renderer, EffectSlot* slot, const Target& target, const ShaderInputs& inputs, Error* error) {
    VkCommandBuffer commands = slot->commands.buffer;
    Binder binder = binder_begin(renderer, commands, &slot->sets, error);
    VkDescriptorImageInfo images[] = {{renderer->table_sampler, {}, VK_IMAGE_LAYOUT_GENERAL},
                                      sampled(renderer->placeholders.texture, renderer->texel_sampler)};
    const bool reads_depth = own_shader_reads(*inputs.shader, CUSTOM_DEPTH);
    if (reads_depth) images[1].imageLayout = VK_IMAGE_LAYOUT_GENERAL;
    GpuSpan parameters;
    VkDescriptorSet pictures, own;
    if (!binder_copy_picture(&binder, target, PICTURE_FORMAT, &images[0].imageView) ||
        (reads_depth && !binder_copy_depth(&binder, target, &images[1].imageView)) ||
        !send_parameters(&renderer->device, slot, inputs, &parameters, error) ||
        !binder_texture_set(&binder, slice_of(images), &pictures) ||
        !binder_input_set(&binder, inputs, parameters, &own))
        return false;
    const auto bind_set = renderer->device.vk.CmdBindDescriptorSets;
    const u32 offset = 0;
    bind_set(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, renderer->layout, SET_TEXTURES, 1, &pictures, 0, nullptr);
    bind_set(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, renderer->layout, SET_CUSTOM, 1, &own, 1, &offset);
    return true;
}

void record_triangle(const Vulkan& vk, VkCommandBuffer commands, VkPipeline pipeline, const Target& target) {
    const VkRenderingAttachmentInfo color = {.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                             .imageView = target.picture.view,
                                             .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
                                             .loadOp = VK_ATTACHMENT_LOAD_OP_LOAD};
    const VkRenderingInfo info = {.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                  .renderArea = {{}, {target.width, target.height}},
                                  .layerCount = 1,
                                  .colorAttachmentCount = 1,
                                  .pColorAttachments = &color};
    const VkViewport viewport = {0, 0, f32(target.width), f32(target.height), 0, 1};
    vk.CmdBeginRendering(commands, &info);
    vk.CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    vk.CmdSetViewport(commands, 0, 1, &viewport);
    vk.CmdSetScissor(commands, 0, 1, &info.renderArea);
    vk.CmdSetCullMode(commands, VK_CULL_MODE_NONE);
    vk.CmdSetFrontFace(commands, VK_FRONT_FACE_COUNTER_CLOCKWISE);
    vk.CmdDraw(commands, 3, 1, 0, 0);
    vk.CmdEndRendering(commands);
}

} // namespace

bool effect_draw(Renderer* renderer, Target* target, const ShaderInputs& inputs, Error* error) {
    const TraceSpan span(renderer->trace, "draw an effect");
    Device* device = &renderer->device;
    EffectSlot* slot = &renderer->own.effect_slots[renderer->own.effect_count % EFFECTS_IN_FLIGHT];
    const PipelineKey key = own_shader_key(*inputs.shader, Program::Effect, {});
    if (!check(*renderer, *target, inputs, error) ||
        !pipelines_make(&renderer->pipelines, {&key, 1}, renderer->pool, Priority::High, error) ||
        !commands_begin(device, &slot->commands, error))
        return false;
    VkCommandBuffer commands = slot->commands.buffer;
    barrier(*device, commands);
    if (!bind(renderer, slot, *target, inputs, error)) return false;
    barrier(*device, commands);
    record_triangle(device->vk, commands, pipeline_find(&renderer->pipelines, key), *target);
    barrier(*device, commands);
    if (!commands_submit(device, &slot->commands, error)) return false;

    renderer->own.effect_count++;
    for (const TextureUse& use : inputs.textures) {
        if (use.texture) use.texture->ticket = slot->commands.ticket;
    }
    target->is_opaque = false;
    target_note_painting(target);
    return true;
}

} // namespace vt
