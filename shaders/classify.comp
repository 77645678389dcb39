#version 460
// Sorts the visibility buffer's fragments by batch. A fragment is the samples of a pixel that show one triangle, and is
// shaded once. With push.index 0 this counts them; with 1 it files them where plan_bins.comp made room.
#extension GL_KHR_shader_subgroup_ballot : require

#include "attachments.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

// Takes a place in a bin, with one atomic for all the lanes that want the same bin. The atomics of different bins go
// together, outside any loop, so that none waits for another.
uint take_place(uint batch) {
    uvec4 lanes;
    for (bool is_done = false; !is_done;) {
        is_done = batch == subgroupBroadcastFirst(batch);
        lanes = subgroupBallot(is_done);
    }
    uint rank = subgroupBallotExclusiveBitCount(lanes), count = subgroupBallotBitCount(lanes), first = 0;
    if (push.index == 0) {
        if (rank == 0) atomicAdd(Bins(frame.bins).at[batch].counted, count);
        return 0;
    }
    if (rank == 0) first = Bins(frame.bins).at[batch].first + atomicAdd(Bins(frame.bins).at[batch].filled, count);
    uint place;
    for (bool is_done = false; !is_done;) {
        is_done = batch == subgroupBroadcastFirst(batch);
        place = subgroupBroadcastFirst(first) + rank;
    }
    return place;
}

uint matches(uvec2 id, uvec4 instances, uvec4 triangles) {
    uvec4 same = uvec4(equal(instances, id.xxxx)) & uvec4(equal(triangles, id.yyyy));
    return same.x | same.y << 1 | same.z << 2 | same.w << 3;
}

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (!is_in_picture(pixel)) return;

    uvec4 instances = uvec4(0), triangles = uvec4(0);
    uint left = 0;
    for (uint i = 0; i < SAMPLES; i++) {
        uvec2 id = is_covered(pixel, i) ? fetch_id(pixel, i) : uvec2(0);
        instances[i] = id.x;
        triangles[i] = id.y;
        left |= id.x != 0 ? 1u << i : 0u;
    }

    uint owners = 0;
    while (left != 0) {
        uint owner = findLSB(left);
        uvec2 id = uvec2(instances[owner], triangles[owner]);
        uint mask = matches(id, instances, triangles);
        left &= ~mask;
        owners |= ((mask & 1u) | (mask & 2u) << 3 | (mask & 4u) << 6 | (mask & 8u) << 9) * (owner + 1);
        uint place = take_place(batch_of_id(id));
        if (push.index != 0) Words(frame.fragments).at[place] = pixel.x | pixel.y << 14 | mask << 28;
    }
    if (push.index != 0) Words(frame.owners).at[pixel_index(pixel)] = owners;
}
