#include "render/recording.h"

#include "render/scene_materials.h"
#include "shared/channels.h"

namespace vt {
namespace {

constexpr u32 MAX_DRAWS_AT_ONCE = 65535; // what every device with multi-draw allows
constexpr u32 SAMPLE_OPTIONS = OPTION_MULTISAMPLED | OPTION_COMPUTED_SAMPLES;

VkPipelineBindPoint bind_point(Program program) {
    return program_is_compute(program) ? VK_PIPELINE_BIND_POINT_COMPUTE : VK_PIPELINE_BIND_POINT_GRAPHICS;
}

bool bind_pipeline(Recording* frame, const PipelineKey& key) {
    VkPipeline pipeline = pipeline_find(&frame->renderer->pipelines, key);
    if (!pipeline) {
        if (!array_push(&frame->missing, key)) frame->has_failed = !fail_memory(frame->error);
        return false;
    }
    if (pipeline != frame->bound_pipeline)
        frame->device->vk.CmdBindPipeline(frame->commands, bind_point(Program(key.recipe)), pipeline);
    frame->bound_pipeline = pipeline;
    return true;
}

bool bind_program(Recording* frame, Program program, Variant variant) {
    return bind_pipeline(frame, program_key(program, variant));
}

// Null unless the batch has a shader of the program's own.
const SceneOwnMaterial* custom_material(const Recording& frame, const Batch& batch) {
    const SceneOwnMaterial* own = frame.scene->materials[batch.material].own;
    return own && own->material->inputs.shader ? own : nullptr;
}

// The host that stands for a program where the batch's own shader has to run, else the program itself.
Program batch_program(const Recording& frame, Program program, const Batch& batch) {
    const SceneOwnMaterial* own = custom_material(frame, batch);
    if (own && program == Program::Layer) return Program::CustomLayer;
    if (!own || !own->material->is_cut_by_shader) return program;
    switch (program) {
    case Program::SamplesCutout: return Program::CustomSamples;
    case Program::ShadowTexels: return Program::CustomShadowTexels;
    case Program::ShadowCutout: return Program::CustomShadow;
    case Program::IdsCutout: return Program::CustomIds;
    case Program::DepthCutout: return Program::CustomDepth;
    default: return program;
    }
}

PipelineKey batch_key(const Recording& frame, Program program, const Batch& batch) {
    const Material& material = *frame.scene->materials[batch.material].values;
    Variant variant = {material.features, material.slots, batch.vertex, frame.options};
    const SceneOwnMaterial* own = custom_material(frame, batch);
    if (own && program_is_host(program)) return own_shader_key(*own->material->inputs.shader, program, variant);
    if (own && (program == Program::Shade || program == Program::Forward)) {
        // Its layer will hide this, so any colour will do, but every sample must have one.
        if (has_option(frame, OPTION_LAYERS))
            variant = {FEATURE_UNLIT, 0, batch.vertex, frame.options & SAMPLE_OPTIONS};
        variant.features &= ~FEATURE_MASK;
    }
    return program_key(program, variant);
}

VkDescriptorSet texture_set(const Renderer& renderer, const SceneMaterial& source) {
    if (source.own) return source.own->textures;
    return (source.values->slots ? source.gpu_model->texture_sets[source.index] : renderer.no_textures).handle;
}

bool bind_batch(Recording* frame, Program program, const Batch& batch) {
    if (!bind_pipeline(frame, batch_key(*frame, program, batch))) return false;
    if (!program_reads_material(program)) return true;
    const VkDescriptorSet sets[] = {texture_set(*frame->renderer, frame->scene->materials[batch.material]),
                                    frame->slot->material_set.handle};
    const u32 offset = batch.material * MATERIAL_STRIDE;
    frame->device->vk.CmdBindDescriptorSets(frame->commands, bind_point(program), frame->renderer->layout, SET_TEXTURES,
                                            count_of(sets), sets, 1, &offset);
    return true;
}

void dispatch(Recording* frame, Program program, u32 x, u32 y) {
    if (bind_program(frame, program, {.options = frame->options}))
        frame->device->vk.CmdDispatch(frame->commands, x, y, 1);
    record_barrier(frame);
}

bool is_shadow_program(Program program) {
    return program == Program::Shadow || program == Program::ShadowCutout || program == Program::ShadowTexels;
}

// The DRAW_ bits of what the compute rasteriser draws in a view.
u32 computed_draws(const Recording& frame, ViewKind kind) {
    if (!has_option(frame, kind == ViewKind::Shadow ? OPTION_COMPUTED_SHADOWS : OPTION_COMPUTED_SAMPLES)) return 0;
    return DRAW_OPAQUE | (has_option(frame, OPTION_CHANNEL) ? DRAW_TRANSPARENT : 0);
}

u32 batch_shape(const Batch& batch) { return batch.vertex & (VERTEX_LINES | VERTEX_POINTS); }

// Both sides of any surface cast shadows.
bool shows_both_sides(const Recording& frame, Program program, const Batch& batch) {
    return is_shadow_program(program) || frame.settings->channel == CHANNEL_FACE_ORIENTATION ||
           (batch.flags & DRAW_DOUBLE_SIDED);
}

void draw_range(Recording* frame, const GpuModel* model, Range draws, bool both_sides) {
    const Vulkan& vk = frame->device->vk;
    if (std::exchange(frame->bound_model, model) != model)
        vk.CmdBindIndexBuffer(frame->commands, model->geometry.span.buffer, model->geometry.span.offset,
                              VK_INDEX_TYPE_UINT32);
    const GpuSpan& commands = frame->scene->buffers.commands;
    vk.CmdSetCullMode(frame->commands, both_sides ? VK_CULL_MODE_NONE : VK_CULL_MODE_BACK_BIT);
    for (u32 mirrored = 0; mirrored <= u32(frame->scene->world.any_mirrored); mirrored++) {
        vk.CmdSetFrontFace(frame->commands, mirrored ? VK_FRONT_FACE_CLOCKWISE : VK_FRONT_FACE_COUNTER_CLOCKWISE);
        for (u32 done = 0; done < draws.count; done += MAX_DRAWS_AT_ONCE) {
            const u64 first = u64(mirrored) * frame->constants.draw_count + draws.first + done;
            vk.CmdDrawIndexedIndirect(frame->commands, commands.buffer, commands.offset + first * sizeof(DrawCommand),
                                      min(draws.count - done, MAX_DRAWS_AT_ONCE), sizeof(DrawCommand));
        }
    }
}

// One command for each run of draws that have the same parameters.
void draw_custom(Recording* frame, const Batch& batch, bool both_sides) {
    const Scene& scene = *frame->scene;
    const SceneMaterial& source = scene.materials[batch.material];
    auto offset_of = [&](u32 draw) {
        return instance_find_use(*scene.instances[scene.list.draws[draw].source], source.own->material)
            ->parameter_offset;
    };
    const u32 end = batch.draws.first + batch.draws.count;
    for (u32 first = batch.draws.first, count = 0; first < end; first += count) {
        const u32 offset = offset_of(first);
        for (count = 1; first + count < end && offset_of(first + count) == offset;) count++;
        frame->device->vk.CmdBindDescriptorSets(frame->commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                                                frame->renderer->layout, SET_CUSTOM, 1, &source.own->inputs, 1,
                                                &offset);
        draw_range(frame, source.gpu_model, {first, count}, both_sides);
    }
}

} // namespace

Push view_push(const Recording& frame, const Mat4& view_projection, ViewKind kind) {
    const FrameSettings& settings = *frame.settings;
    const bool is_shadow = kind == ViewKind::Shadow;
    u32 flags = is_shadow ? CULL_FOR_SHADOWS : settings.channel == CHANNEL_FACE_ORIENTATION ? 0 : CULL_BACK_FACES;
    if (is_enabled(settings, Optimization::FrustumCulling)) flags |= CULL_INSTANCES;
    if (is_enabled(settings, Optimization::ClusterCulling)) flags |= CULL_CLUSTERS;
    if (frame.needs.silhouette) flags |= CULL_UNOUTLINED;
    flags |= computed_draws(frame, kind);
    const u32 map_size = target_shadow_map_size(*frame.target);
    return {.view_projection = view_projection,
            .flags = flags,
            .width = is_shadow ? map_size : frame.target->width,
            .height = is_shadow ? map_size : frame.target->height};
}

// Points and lines have no width in the scene, so they cast no shadows.
bool is_left_to_hardware(const Recording& frame, const Batch& batch, ViewKind kind) {
    return !(batch.flags & computed_draws(frame, kind)) && !(kind == ViewKind::Shadow && batch_shape(batch));
}

Coverage batch_coverage(const Recording& frame, const Batch& batch) {
    if (!has_option(frame, OPTION_CHANNEL | OPTION_SURVEY)) return batch.coverage;
    const u32 cut_out = FEATURE_MASK | (has_option(frame, OPTION_SURVEY) ? FEATURE_BLEND : 0);
    return frame.scene->materials[batch.material].values->features & cut_out ? Coverage::Masked : Coverage::Opaque;
}

GpuSpan frame_allocate(Recording* frame, GpuArena* arena, u64 size) {
    GpuSpan span = {};
    frame->has_failed |= !gpu_allocate(&frame->renderer->device, arena, size, &span, frame->error);
    return span;
}

void record_copy(Recording* frame, const GpuSpan& from, const GpuSpan& to) {
    const VkBufferCopy region = {from.offset, to.offset, min(from.size, to.size)};
    if (region.size) frame->device->vk.CmdCopyBuffer(frame->commands, from.buffer, to.buffer, 1, &region);
}

void record_clear(Recording* frame, const GpuSpan& span, u32 word) {
    if (span.size) frame->device->vk.CmdFillBuffer(frame->commands, span.buffer, span.offset, span.size, word);
}

void record_barrier(Recording* frame) { barrier(*frame->device, frame->commands); }

void record_push(Recording* frame, const Push& push) {
    frame->device->vk.CmdPushConstants(frame->commands, frame->renderer->layout, ALL_STAGES, 0, sizeof push, &push);
}

void end_pass(Recording* frame, const char* name) {
    FrameSlot* slot = frame->slot;
    if (!slot->timestamps || slot->pass_count == MAX_TIMED_PASSES) return;
    slot->pass_names[slot->pass_count++] = name;
    frame->device->vk.CmdWriteTimestamp2(frame->commands, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, slot->timestamps,
                                         slot->pass_count);
}

void dispatch_pixels(Recording* frame, Program program, u32 width, u32 height) {
    dispatch(frame, program, div_ceil(width, TILE), div_ceil(height, TILE));
}

void dispatch_list(Recording* frame, Program program, u32 groups) {
    if (groups) dispatch(frame, program, min(groups, GROUPS_PER_ROW), div_ceil(groups, GROUPS_PER_ROW));
}

void dispatch_indirect(Recording* frame, Program program, const GpuSpan& arguments, u64 offset) {
    if (bind_program(frame, program, {.options = frame->options}))
        frame->device->vk.CmdDispatchIndirect(frame->commands, arguments.buffer, arguments.offset + offset);
    record_barrier(frame);
}

void dispatch_bins(Recording* frame, Program program) {
    const Slice<Batch> batches = frame->scene->list.batches;
    const GpuSpan& bins = frame->scene->buffers.bins;
    for (u32 i = 0; i < batches.count; i++) {
        if (batch_coverage(*frame, batches[i]) > Coverage::Masked || !bind_batch(frame, program, batches[i])) continue;
        record_push(frame, {.index = i});
        frame->device->vk.CmdDispatchIndirect(frame->commands, bins.buffer, bins.offset + i * sizeof(Bin));
    }
    record_barrier(frame);
}

RasterPass camera_pass(const Recording& frame, const Image* color) {
    return {view_push(frame, frame.constants.view_projection, ViewKind::Camera),
            has_option(frame, OPTION_COMPUTED_SAMPLES) ? VK_NULL_HANDLE : frame.target->depth.view, color};
}

void raster_begin(Recording* frame, const RasterPass& pass) {
    const Vulkan& vk = frame->device->vk;
    if (pass.color)
        image_transition(*frame->device, frame->commands, *pass.color, VK_IMAGE_LAYOUT_UNDEFINED,
                         VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL);
    const VkRenderingAttachmentInfo color = {.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                             .imageView = pass.color ? pass.color->view : VK_NULL_HANDLE,
                                             .imageLayout = VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL,
                                             .loadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                             .storeOp = VK_ATTACHMENT_STORE_OP_STORE};
    const VkRenderingAttachmentInfo depth = {
        .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
        .imageView = pass.depth,
        .imageLayout = pass.writes_depth ? VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL : VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL,
        .loadOp = pass.writes_depth ? VK_ATTACHMENT_LOAD_OP_CLEAR : VK_ATTACHMENT_LOAD_OP_LOAD,
        .storeOp = pass.writes_depth ? VK_ATTACHMENT_STORE_OP_STORE : VK_ATTACHMENT_STORE_OP_NONE,
        .clearValue = {.depthStencil = {pass.clear_depth}}};
    const VkRenderingInfo info = {.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                  .renderArea = {{}, {pass.view.width, pass.view.height}},
                                  .layerCount = 1,
                                  .colorAttachmentCount = pass.color ? 1u : 0u,
                                  .pColorAttachments = &color,
                                  .pDepthAttachment = pass.depth ? &depth : nullptr};
    const VkViewport viewport = {0, 0, f32(pass.view.width), f32(pass.view.height), 0, 1};
    vk.CmdBeginRendering(frame->commands, &info);
    vk.CmdSetViewport(frame->commands, 0, 1, &viewport);
    vk.CmdSetScissor(frame->commands, 0, 1, &info.renderArea);
    record_push(frame, pass.view);
}

void raster_end(Recording* frame, const RasterPass& pass) {
    frame->device->vk.CmdEndRendering(frame->commands);
    if (pass.color)
        image_transition(*frame->device, frame->commands, *pass.color, VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL,
                         VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL);
    record_barrier(frame);
}

void draw_batches(Recording* frame, Program program, Coverage coverage) {
    const Slice<Batch> batches = frame->scene->list.batches;
    const ViewKind kind = is_shadow_program(program) ? ViewKind::Shadow : ViewKind::Camera;
    auto is_drawn = [&](const Batch& batch) {
        return batch_coverage(*frame, batch) == coverage && is_left_to_hardware(*frame, batch, kind) &&
               (program != Program::CustomLayer || custom_material(*frame, batch));
    };
    auto model_of = [&](const Batch& batch) { return frame->scene->materials[batch.material].gpu_model; };
    for (usize i = 0; i < batches.count; i++) {
        const Batch& first = batches[i];
        if (!is_drawn(first)) continue;
        const bool both_sides = shows_both_sides(*frame, program, first);
        Range draws = first.draws;
        while (!program_reads_material(program) && i + 1 < batches.count && is_drawn(batches[i + 1]) &&
               model_of(batches[i + 1]) == model_of(first) && batch_shape(batches[i + 1]) == batch_shape(first) &&
               shows_both_sides(*frame, program, batches[i + 1]) == both_sides)
            draws.count += batches[++i].draws.count;
        const Program chosen = batch_program(*frame, program, first);
        if (!bind_batch(frame, chosen, first)) continue;
        if (program_is_host(chosen))
            draw_custom(frame, first, both_sides);
        else
            draw_range(frame, model_of(first), draws, both_sides);
    }
}

} // namespace vt
