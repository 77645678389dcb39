#version 460
// Gives each bin its stretch of the fragment list and its dispatch. A lone bin is not counted first: it is filled from
// the start of the list, and planned afterwards.
#include "lists.glsl"

void main() {
    uint batch = list_index();
    if (batch >= frame.batch_count) return;
    Bin bin = Bins(frame.bins).at[batch];
    uint groups = (max(bin.counted, bin.filled) + GROUP - 1) / GROUP;
    bin.groups_x = min(groups, GROUPS_PER_ROW);
    bin.groups_y = (groups + GROUPS_PER_ROW - 1) / GROUPS_PER_ROW;
    bin.groups_z = 1;
    bin.first = atomicAdd(CounterBlock(frame.counters).at[0].fragments, bin.counted);
    Bins(frame.bins).at[batch] = bin;
}
