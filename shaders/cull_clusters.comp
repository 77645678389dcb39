#version 460
// Lists those of a round's candidates that are to be drawn.
#include "culling.glsl"
#include "work_lists.glsl"

layout(local_size_x = GROUP) in;

void main() {
    uint index = work_group() * GROUP + gl_LocalInvocationIndex;
    if (index >= list_head(push.index, LIST_CANDIDATES).list.count) return;
    uint number = Words(push.index == ROUND_SECOND ? frame.raster.later_candidates : frame.raster.candidates).at[index];
    PlacedCluster placed = place_cluster(number);

    uint verdict = VERDICT_NOW;
    if (has_flag(CULL_CLUSTERS) && (draw_at(placed.draw).flags & DRAW_DEFORMED) == 0)
        verdict = judge_bounds(placed.draw, placed.transform, placed.cluster, true);
    if (has_option(OPTION_PYRAMID)) {
        uint later = take_places(list_head(ROUND_SECOND, LIST_CANDIDATES), uint(verdict == VERDICT_LATER), GROUP, ~0u);
        if (verdict == VERDICT_LATER) Words(frame.raster.later_candidates).at[later] = number;
    }
    uint place = take_places(list_head(push.index, LIST_DRAWN), uint(verdict == VERDICT_NOW), 1, ~0u);
    if (verdict == VERDICT_NOW) Words(frame.raster.drawn).at[place] = number;

    uint triangles = min(draw_at(placed.draw).primitive_count - placed.cluster * CLUSTER_SIZE, CLUSTER_SIZE);
    uint total = subgroupAdd(verdict == VERDICT_NOW ? triangles : 0);
    if (subgroupElect()) count_triangles(total);
}
