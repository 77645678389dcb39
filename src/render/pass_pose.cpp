// Brings the GPU's copy of the pose up to date, and morphs and skins the vertices that follow it.
#include "render/passes.h"

namespace vt {
namespace {

constexpr usize COPY_GRAIN = 512 * KIB;

void send_table(Recording* frame, Bytes table, const GpuSpan& destination) {
    const GpuSpan staged = frame_allocate(frame, &frame->slot->uploads, table.count);
    if (!staged.mapped) return;
    parallel_for(frame->renderer->pool, Priority::High, table.count, COPY_GRAIN,
                 [&](usize begin, usize end) { memcpy(staged.mapped + begin, table.data + begin, end - begin); });
    record_copy(frame, staged, destination);
}

void send_materials(Recording* frame) {
    const Slice<const Material> materials = frame->scene->pose->materials;
    const GpuSpan& destination = frame->scene->buffers.materials;
    const GpuSpan staged = frame_allocate(frame, &frame->slot->uploads, destination.size);
    if (!staged.mapped) return;
    for (usize i = 0; i < materials.count; i++) store_unaligned(staged.mapped + i * MATERIAL_STRIDE, materials[i]);
    record_copy(frame, staged, destination);
}

} // namespace

void pass_pose(Recording* frame) {
    const Scene& scene = *frame->scene;
    const Pose& pose = *scene.pose;
    const bool has_moved = scene.geometry_version != pose.geometry_version;
    if (scene.material_version != pose.material_version) send_materials(frame);
    if (has_moved) {
        send_table(frame, slice_bytes(pose.transforms), scene.buffers.transforms);
        if (scene.buffers.boxes.size) send_table(frame, slice_bytes(pose.boxes), scene.buffers.boxes);
        send_table(frame, slice_bytes(pose.joints), scene.buffers.joints);
        send_table(frame, slice_bytes(pose.weights), scene.buffers.weights);
    }
    record_barrier(frame);
    end_pass(frame, "upload");
    if (!has_moved || scene.deformation_groups == 0) return;
    record_push(frame, {.count = scene.deformation_groups});
    dispatch_list(frame, Program::Deform, scene.deformation_groups);
    end_pass(frame, "deform");
}

} // namespace vt
