#version 460
// Orders each pixel's layers from front to back, by a merge sort of the list in place. Index 0 ends a list.
#include "common.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

#define layer_at(index) Layers(frame.layers).at[index]

// A total order, so that the picture does not depend on which fragment arrived first.
bool is_in_front(uint a, uint b) {
    if (layer_at(a).depth != layer_at(b).depth) return layer_at(a).depth > layer_at(b).depth;
    if (layer_at(a).order != layer_at(b).order) return layer_at(a).order > layer_at(b).order;
    if (layer_at(a).radiance_rg != layer_at(b).radiance_rg) return layer_at(a).radiance_rg > layer_at(b).radiance_rg;
    return layer_at(a).radiance_through_b >= layer_at(b).radiance_through_b;
}

// Merges each pair of neighbouring sorted runs, and says how many pairs there were.
uint merge_runs(inout uint head, uint run) {
    uint pairs = 0, tail = 0;
    for (uint a = head; a != 0; pairs++) {
        uint b = a, a_left = 0, b_left = run;
        for (; a_left < run && b != 0; a_left++) b = layer_at(b).next;
        while (a_left > 0 || (b_left > 0 && b != 0)) {
            bool takes_a = a_left > 0;
            if (takes_a && b_left > 0 && b != 0) takes_a = is_in_front(a, b);
            uint taken = takes_a ? a : b, after = layer_at(taken).next;
            if (takes_a) {
                a = after;
                a_left--;
            } else {
                b = after;
                b_left--;
            }
            if (tail == 0)
                head = taken;
            else
                layer_at(tail).next = taken;
            tail = taken;
        }
        a = b;
    }
    layer_at(tail).next = 0;
    return pairs;
}

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (!is_in_picture(pixel)) return;
    uint head = Words(frame.layer_heads).at[pixel_index(pixel)];
    if (head == 0 || layer_at(head).next == 0) return;
    uint run = 1;
    while (merge_runs(head, run) > 1) run *= 2;
    Words(frame.layer_heads).at[pixel_index(pixel)] = head;
}
