// Brings the GPU's copy of the poses up to date, and morphs and skins the vertices that follow them.
#include "render/frame_materials.h"
#include "render/passes.h"

namespace vt {
namespace {

constexpr usize COPY_GRAIN = 256 * KIB;
constexpr u32 REGIONS_AT_ONCE = 256;

// An instance's part of one of the GPU's tables.
struct Table {
    const GpuSpan& destination;
    u32 first;
    usize stride;
    Slice<const Range> runs; // to be sent
};

// `stage(first, count, staged)` writes that many of the instance's elements.
template <typename Stage>
bool send_runs(Recording* frame, const Table& table, Stage stage) {
    u64 size = 0;
    for (const Range& run : table.runs) size += run.count * table.stride;
    if (size == 0 || table.destination.size == 0) return false;
    const GpuSpan staged = is_rehearsal(*frame) ? GpuSpan{} : frame_allocate(frame, &frame->slot->uploads, size);
    u64 offset = 0;
    for (usize first = 0; staged.mapped && first < table.runs.count; first += REGIONS_AT_ONCE) {
        VkBufferCopy regions[REGIONS_AT_ONCE];
        u32 count = 0;
        for (const Range& run : table.runs.sub(first, min<usize>(REGIONS_AT_ONCE, table.runs.count - first))) {
            parallel_for(frame->renderer->pool, Priority::High, run.count, COPY_GRAIN / table.stride,
                         [&](usize begin, usize end) {
                             stage(run.first + begin, end - begin, staged.mapped + offset + begin * table.stride);
                         });
            regions[count++] = {staged.offset + offset,
                                table.destination.offset + (table.first + run.first) * table.stride,
                                run.count * table.stride};
            offset += run.count * table.stride;
        }
        frame->device->vk.CmdCopyBuffer(frame->commands, staged.buffer, table.destination.buffer, count, regions);
    }
    return true;
}

template <typename T>
bool send_copy(Recording* frame, const Table& table, Slice<const T> values) {
    return send_runs(frame, table,
                     [&](usize first, usize count, u8* staged) { memcpy(staged, &values[first], count * sizeof(T)); });
}

template <typename Value>
void send_each(Recording* frame, const Table& table, Value value) {
    send_runs(frame, table, [&](usize first, usize count, u8* staged) {
        for (usize i = 0; i < count; i++) store_unaligned(staged + i * table.stride, value(first + i));
    });
}

// What the GPU lacks of a table. `held` is the version that it has, or 0.
struct StaleRuns {
    Range whole;
    const MovingRuns* moving; // null for the whole

    StaleRuns(const Recording& frame, usize count, const MovingRuns& runs, u64 held)
        : whole{0, u32(count)},
          moving(held != 0 && held >= runs.since && is_enabled(*frame.settings, Optimization::PartialUploads)
                     ? &runs
                     : nullptr) {}
    operator Slice<const Range>() const {
        return moving ? Slice<const Range>(moving->runs) : Slice<const Range>{&whole, 1};
    }
};

void send_placements(Recording* frame, const SceneInstance& instance) {
    const SceneBuffers& buffers = frame->scene->buffers;
    const Actor& actor = instance.actor;
    const Pose& pose = *actor.pose;
    const u64 held = instance.held.place == actor.place_version ? instance.held.geometry : 0;
    if (held == pose.geometry_version) return;
    const StaleRuns stale(*frame, pose.transforms.count, pose.moving_placements, held);
    const Table transforms = {buffers.transforms, actor.first_placement, sizeof(Transform), stale};
    const Table boxes = {buffers.boxes, actor.first_placement, sizeof(Aabb), stale};
    if (actor.is_moved) {
        send_each(frame, transforms, [&](usize i) { return actor_transform(actor, i); });
        send_each(frame, boxes, [&](usize i) { return actor_box(actor, pose.boxes[i]); });
    } else {
        send_copy(frame, transforms, pose.transforms);
        send_copy(frame, boxes, pose.boxes);
    }
}

// True when vertices have to follow.
bool send_deformation(Recording* frame, const SceneInstance& instance) {
    const SceneBuffers& buffers = frame->scene->buffers;
    const Pose& pose = *instance.actor.pose;
    if (instance.held.geometry == pose.geometry_version) return false;
    const StaleRuns joints(*frame, pose.joints.count, pose.moving_joints, instance.held.geometry);
    const StaleRuns weights(*frame, pose.weights.count, pose.moving_weights, instance.held.geometry);
    const bool has_joints =
        send_copy(frame, {buffers.joints, instance.first_joint, sizeof(Transform), joints}, pose.joints);
    return send_copy(frame, {buffers.weights, instance.first_weight, sizeof(f32), weights}, pose.weights) || has_joints;
}

void send_materials(Recording* frame, const SceneInstance& instance) {
    const Scene& scene = *frame->scene;
    const Pose& pose = *instance.actor.pose;
    if (!instance.sends_materials || instance.held.material == pose.material_version) return;
    const StaleRuns stale(*frame, pose.materials.count, pose.moving_materials, instance.held.material);
    send_each(frame, {scene.buffers.materials, instance.first_material, MATERIAL_STRIDE, stale},
              [&](usize i) { return *scene.materials[instance.first_material + i].values; });
}

void send_own_materials(Recording* frame) {
    constexpr Range ONE = {0, 1};
    for (const SceneOwnMaterial& own : frame->scene->own_materials) {
        if (own.sender->held.lacks_own_materials)
            send_each(frame, {frame->scene->buffers.materials, own.index, MATERIAL_STRIDE, {&ONE, 1}},
                      [&](usize) { return own.material->values; });
    }
}

} // namespace

void pass_pose(Recording* frame) {
    const Scene& scene = *frame->scene;
    send_own_materials(frame);
    bool deforms = false;
    for (const SceneInstance* instance : scene.instances) {
        send_materials(frame, *instance);
        send_placements(frame, *instance);
        deforms |= send_deformation(frame, *instance);
    }
    record_barrier(frame);
    own_materials_make_proxies(frame);
    end_pass(frame, "upload");
    if (!deforms || scene.deformation_groups == 0) return;
    record_push(frame, {.count = scene.deformation_groups});
    dispatch_list(frame, Program::Deform, scene.deformation_groups);
    end_pass(frame, "deform");
}

} // namespace vt
