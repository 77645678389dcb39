// Lists that one dispatch fills for the next. push.index is the round.
#ifndef WORK_LISTS_GLSL
#define WORK_LISTS_GLSL

#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require

#include "common.glsl"

layout(buffer_reference, scalar, buffer_reference_align = 16) buffer ListHead { WorkList list; };
DECLARE_BUFFER(RasterRounds, RasterRound, 16);

const uint ROUND_BYTES = 80;
const uint LIST_PIECES = 0, LIST_CANDIDATES = 1, LIST_DRAWN = 2, LIST_SLICES = 3;

ListHead list_head(uint round, uint list) { return ListHead(frame.raster.rounds + round * ROUND_BYTES + list * 16); }

// A software device pays in full for a workgroup with nothing to do, so rows are short, and fold again into layers.
const uint WORK_ROW = 64, WORK_ROWS = 65535;

uint work_group() { return (gl_WorkGroupID.z * WORK_ROWS + gl_WorkGroupID.y) * WORK_ROW + gl_WorkGroupID.x; }

// For the thread whose entries took the list from needing `before` workgroups to `after`.
void widen_dispatch(ListHead head, uint before, uint after) {
    uint rows = (after + WORK_ROW - 1) / WORK_ROW;
    if (before < WORK_ROW && after > before) atomicMax(head.list.groups_x, min(after, WORK_ROW));
    if (rows == (before + WORK_ROW - 1) / WORK_ROW) return;
    atomicMax(head.list.groups_y, min(rows, WORK_ROWS));
    atomicMax(head.list.groups_z, (rows + WORK_ROWS - 1) / WORK_ROWS);
}

// Takes places for `count` entries, which may be none, with one atomic for the subgroup. A workgroup of the next
// dispatch takes `per_group` of them. Places from `capacity` on do not exist.
uint take_places(ListHead head, uint count, uint per_group, uint capacity) {
    uint total = subgroupAdd(count), before = subgroupExclusiveAdd(count), first = 0;
    if (subgroupElect() && total > 0) {
        first = atomicAdd(head.list.count, total);
        if (first + total > capacity) atomicMin(head.list.count, capacity);
        widen_dispatch(head, (min(first, capacity) + per_group - 1) / per_group,
                       (min(first + total, capacity) + per_group - 1) / per_group);
    }
    return subgroupBroadcastFirst(first) + before;
}

#endif
