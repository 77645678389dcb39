#include "render/compute_raster.h"
#include "render/frame_materials.h"
#include "render/passes.h"

namespace vt {
namespace {

GpuSpan send(Recording* frame, Bytes bytes) {
    const GpuSpan span = frame_allocate(frame, &frame->slot->uploads, bytes.count);
    if (span.mapped && bytes.count) memcpy(span.mapped, bytes.data, bytes.count);
    return span;
}

void set_addresses(Recording* frame) {
    const SceneBuffers& scene = frame->scene->buffers;
    const TargetBuffers& target = frame->target->buffers;
    Frame& constants = frame->constants;
    constants.draws = scene.draws.address;
    constants.transforms = scene.transforms.address;
    constants.boxes = scene.boxes.size ? scene.boxes.address : scene.transforms.address;
    constants.visible = scene.visible.address;
    constants.commands = scene.commands.address;
    constants.deformations = scene.deformations.address;
    constants.deformation_of_group = scene.deformation_of_group.address;
    constants.bins = scene.bins.address;
    constants.fragments = target.fragments.address;
    constants.owners = target.owners.address;
    constants.colors = target.colors.address;
    constants.distances = target.distances.address;
    constants.raw_occlusion = target.raw_occlusion.address;
    constants.occlusion = target.occlusion.address;
    constants.layer_heads = target.layer_heads.address;
    constants.counters = target.counters.address;
    constants.layers = frame->target->layers.span.address;
    constants.refractions = frame->target->refractions.span.address;
    constants.hidden_glass = target.hidden_glass.address;
    constants.layer_capacity = u32(frame->target->layers.span.size / sizeof(Layer));
}

void set_plane_addresses(Recording* frame) {
    auto address = [&](PlaneIndex plane) {
        return frame->needs.planes >> plane & 1 ? frame->target->planes[plane].span.address : 0;
    };
    Planes& planes = frame->constants.planes;
    planes = {address(PLANE_RADIANCE),
              address(PLANE_DEPTH),
              address(PLANE_NORMAL),
              address(PLANE_ALBEDO),
              address(PLANE_NODE),
              frame->scene->buffers.nodes.address,
              planes.eye};
}

Tracing tracing_addresses(const Recording& frame) {
    const TraceScene& scene = frame.scene->traced;
    const GpuEnvironment& environment = *frame.settings->environment;
    const Target& target = *frame.target;
    return {.cells = scene.cells.span.address,
            .draws_of_placements = scene.draws_of_placements.address,
            .draws_of_primitives = scene.draws_of_primitives.address,
            .proxy_materials = scene.proxy_materials.address,
            .proxy_texels = scene.proxy_texels.address,
            .sky = environment.sky_table.span.address,
            .guides = target.guides.span.address,
            .means = target.traced_means.span.address,
            .filtered = target.traced_filtered.span.address,
            .sky_size = environment.sky_size,
            .lobe_count = frame.needs.traced_lobes};
}

// For what every pixel reads, which must be in the device's own memory.
GpuSpan send_to_device(Recording* frame, Bytes bytes) {
    const GpuSpan span = frame_allocate(frame, &frame->slot->constants, bytes.count);
    record_copy(frame, send(frame, bytes), span);
    return span;
}

GpuSpan send_constants(Recording* frame) {
    Frame& constants = frame->constants;
    set_addresses(frame);
    set_plane_addresses(frame);
    constants.lights = send_to_device(frame, slice_bytes(frame->lights)).address;
    constants.light_grid.masks = send_to_device(frame, slice_bytes(frame->light_masks)).address;
    const Target& marked = frame->target->survey ? *frame->target->survey : *frame->target;
    constants.overlays.wires = marked.buffers.wires.address;
    constants.overlays.silhouette = marked.buffers.silhouette.address;
    constants.overlays.outlined = send_to_device(frame, slice_bytes(frame->outlined)).address;
    constants.tracing = tracing_addresses(*frame);
    constants.raster = compute_raster_tables(*frame);
    return send_to_device(frame, bytes_of(constants));
}

void write_images(const Recording& frame, DescriptorWrites* writes) {
    const Renderer& renderer = *frame.renderer;
    const Placeholders& placeholders = renderer.placeholders;
    const Target& target = *frame.target;
    const TargetNeeds& needs = frame.needs;
    VkDescriptorSet set = frame.slot->frame_set.handle;

    auto storage = [&](u32 binding, VkImageView view) {
        write_image(writes, set, binding, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
                    {VK_NULL_HANDLE, view, VK_IMAGE_LAYOUT_GENERAL});
    };
    storage(BIND_PICTURE, target.picture.view);
    storage(BIND_BACKDROP_TOP, needs.backdrop ? target.backdrop_top : target.picture.view);
    storage(BIND_SHADOW_TEXELS, needs.computed_shadows ? target.shadows.image.view : target.picture.view);

    auto filtered = [&](u32 binding, const VkDescriptorImageInfo& image) {
        write_image(writes, set, binding, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, image);
    };
    for (u32 i = 0; i < ENVIRONMENT_CUBES; i++)
        filtered(BIND_RADIANCE + i, sampled(frame.settings->environment->cubes[i], renderer.table_sampler));
    filtered(BIND_LOBES, sampled(renderer.lobe_tables, renderer.table_sampler));
    const bool has_depth_maps = needs.shadow_maps && !needs.computed_shadows;
    filtered(BIND_SHADOWS,
             sampled(has_depth_maps ? target.shadows.image : placeholders.shadow_maps, renderer.shadow_sampler));
    filtered(BIND_COMPUTED_SHADOWS,
             needs.computed_shadows
                 ? VkDescriptorImageInfo{renderer.texel_sampler, target.shadows.image.view, VK_IMAGE_LAYOUT_GENERAL}
                 : sampled(placeholders.shadow_texels, renderer.texel_sampler));
    filtered(BIND_BACKDROP, needs.backdrop ? VkDescriptorImageInfo{renderer.table_sampler, target.backdrop.view,
                                                                   VK_IMAGE_LAYOUT_GENERAL}
                                           : sampled(placeholders.texture, renderer.table_sampler));

    // Each attachment has one binding for a single sample, and the next for four.
    auto attachment = [&](u32 binding, bool is_used, const Image& image) {
        const bool is_single = is_used && target.samples == 1;
        const bool is_multisampled = is_used && target.samples > 1;
        write_image(writes, set, binding, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
                    sampled(is_single ? image : placeholders.texture));
        write_image(writes, set, binding + 1, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
                    sampled(is_multisampled ? image : placeholders.multisampled));
    };
    attachment(BIND_DEPTH, !needs.computed_samples, target.depth);
    attachment(BIND_IDS, needs.ids && !needs.computed_samples, target.ids);
    attachment(BIND_FORWARD, needs.forward, target.forward);
}

} // namespace

void frame_bind(Recording* frame) {
    const Vulkan& vk = frame->device->vk;
    const GpuSpan constants = send_constants(frame);
    own_materials_bind(frame);
    if (frame->has_failed) return;

    const FrameSlot& slot = *frame->slot;
    const GpuSpan& materials = frame->scene->buffers.materials;
    DescriptorWrites writes = {};
    write_buffer(&writes, slot.frame_set.handle, BIND_FRAME, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
                 {constants.buffer, constants.offset, constants.size});
    write_buffer(&writes, slot.material_set.handle, 0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC,
                 {materials.buffer, materials.offset, sizeof(Material)});
    write_images(*frame, &writes);
    writes_apply(*frame->device, writes);

    constexpr VkPipelineBindPoint POINTS[] = {VK_PIPELINE_BIND_POINT_GRAPHICS, VK_PIPELINE_BIND_POINT_COMPUTE};
    for (const VkPipelineBindPoint point : POINTS)
        vk.CmdBindDescriptorSets(frame->commands, point, frame->renderer->layout, SET_FRAME, 1, &slot.frame_set.handle,
                                 0, nullptr);
    record_push(frame, {});
}

} // namespace vt
