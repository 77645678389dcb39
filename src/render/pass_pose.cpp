// Brings the GPU's copy of the pose up to date, and morphs and skins the vertices that follow it.
#include "render/passes.h"

namespace vt {
namespace {

constexpr usize COPY_GRAIN = 256 * KIB;
constexpr u32 REGIONS_AT_ONCE = 256;

// One of the pose's tables, and the GPU's copy of it.
struct Table {
    Bytes bytes;
    usize size;   // of an element
    usize stride; // on the GPU
    const GpuSpan& destination;
    Slice<const Range> runs; // to be sent
};

void stage_run(Pool* pool, const Table& table, Range run, u8* staged) {
    const u8* source = table.bytes.data + run.first * table.size;
    if (table.size != table.stride) {
        for (usize i = 0; i < run.count; i++) memcpy(staged + i * table.stride, source + i * table.size, table.size);
        return;
    }
    parallel_for(pool, Priority::High, run.count * table.size, COPY_GRAIN,
                 [&](usize begin, usize end) { memcpy(staged + begin, source + begin, end - begin); });
}

void send_runs(Recording* frame, const Table& table) {
    u64 size = 0;
    for (const Range& run : table.runs) size += run.count * table.stride;
    if (size == 0 || is_rehearsal(*frame)) return;
    const GpuSpan staged = frame_allocate(frame, &frame->slot->uploads, size);
    if (!staged.mapped) return;
    u64 offset = 0;
    for (usize first = 0; first < table.runs.count; first += REGIONS_AT_ONCE) {
        VkBufferCopy regions[REGIONS_AT_ONCE];
        u32 count = 0;
        for (const Range& run : table.runs.sub(first, min<usize>(REGIONS_AT_ONCE, table.runs.count - first))) {
            stage_run(frame->renderer->pool, table, run, staged.mapped + offset);
            regions[count++] = {staged.offset + offset, table.destination.offset + run.first * table.stride,
                                run.count * table.stride};
            offset += run.count * table.stride;
        }
        frame->device->vk.CmdCopyBuffer(frame->commands, staged.buffer, table.destination.buffer, count, regions);
    }
}

// `held` is the version that the GPU has, or 0. True when anything was sent.
template <typename T>
bool send_table(Recording* frame, Slice<const T> table, const MovingRuns& moving, u64 held, const GpuSpan& destination,
                usize stride = sizeof(T)) {
    if (table.count == 0 || destination.size == 0) return false;
    const Range whole = {0, u32(table.count)};
    Slice<const Range> runs = {&whole, 1};
    if (held != 0 && held >= moving.since && is_enabled(*frame->settings, Optimization::PartialUploads))
        runs = moving.runs;
    send_runs(frame, {slice_bytes(table), sizeof(T), stride, destination, runs});
    return runs.count > 0;
}

} // namespace

void pass_pose(Recording* frame) {
    const Scene& scene = *frame->scene;
    const SceneBuffers& buffers = scene.buffers;
    const Pose& pose = *scene.pose;
    if (scene.material_version != pose.material_version)
        send_table(frame, pose.materials, pose.moving_materials, scene.material_version, buffers.materials,
                   MATERIAL_STRIDE);
    bool deforms = false;
    if (const u64 held = scene.geometry_version; held != pose.geometry_version) {
        send_table(frame, pose.transforms, pose.moving_placements, held, buffers.transforms);
        send_table(frame, pose.boxes, pose.moving_placements, held, buffers.boxes);
        deforms |= send_table(frame, pose.joints, pose.moving_joints, held, buffers.joints);
        deforms |= send_table(frame, pose.weights, pose.moving_weights, held, buffers.weights);
    }
    record_barrier(frame);
    end_pass(frame, "upload");
    if (!deforms || scene.deformation_groups == 0) return;
    record_push(frame, {.count = scene.deformation_groups});
    dispatch_list(frame, Program::Deform, scene.deformation_groups);
    end_pass(frame, "deform");
}

} // namespace vt
