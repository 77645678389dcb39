#version 460
// Fills the tables that lead from a cluster or a piece to its draw, once for a scene. push.count is the number of
// clusters, and push.index that of pieces, which is never more.
#include "lists.glsl"
#include "numbering.glsl"

// The last draw that starts at or before the number.
uint find_draw(uint number, bool is_piece) {
    uint low = 0;
    for (uint count = frame.draw_count; count > 1;) {
        uint middle = low + count / 2;
        if ((is_piece ? draw_at(middle).first_piece : draw_at(middle).first_cluster) <= number) low = middle;
        count -= count / 2;
    }
    return low;
}

void main() {
    uint number = list_index();
    if (number < push.count) Words(frame.raster.draw_of_cluster).at[number] = find_draw(number, false);
    if (number < push.index) Words(frame.raster.draw_of_piece).at[number] = find_draw(number, true);
}
