#version 460
// Lists the clusters of the pieces that a view may see: of the first push.count pieces or, in the camera's second
// round, of those that the first put off.
#include "culling.glsl"
#include "lists.glsl"
#include "work_lists.glsl"

void main() {
    bool is_second = push.index == ROUND_SECOND;
    uint piece = is_second ? work_group() * GROUP + gl_LocalInvocationIndex : list_index();
    if (piece >= (is_second ? list_head(push.index, LIST_PIECES).list.count : push.count)) return;
    if (is_second) piece = Words(frame.raster.later_pieces).at[piece];

    uint draw = Words(frame.raster.draw_of_piece).at[piece];
    uint clusters = clusters_of(draw_at(draw).primitive_count), parts = max(parts_of(clusters), 1);
    uint within = piece - draw_at(draw).first_piece, instance = within / parts, part = within - instance * parts;
    uint verdict = judge_bounds(draw, draw_at(draw).first_transform + instance, clusters + part,
                                has_flag(parts > 1 ? CULL_CLUSTERS : CULL_INSTANCES));

    if (has_option(OPTION_PYRAMID)) {
        uint later = take_places(list_head(ROUND_SECOND, LIST_PIECES), uint(verdict == VERDICT_LATER), GROUP, ~0u);
        if (verdict == VERDICT_LATER) Words(frame.raster.later_pieces).at[later] = piece;
    }
    uint first = draw_at(draw).first_cluster + instance * clusters + part * PART_SIZE;
    uint count = verdict == VERDICT_NOW ? min(clusters - part * PART_SIZE, PART_SIZE) : 0;
    uint place = take_places(list_head(push.index, LIST_CANDIDATES), count, GROUP, ~0u);
    Words candidates = Words(is_second ? frame.raster.later_candidates : frame.raster.candidates);
    for (uint i = 0; i < count; i++) candidates.at[place + i] = first + i;
}
