#version 460
// Lists the instances that the hardware is to draw for one view. Each draw gets two commands: for the instances that
// keep their winding and, after all of those, for the mirrored ones. push.count is 2 when any instance is mirrored,
// else 1.
#include "culling.glsl"
#include "lists.glsl"

DECLARE_BUFFER(Commands, DrawCommand, 4);

// Glass leaves its mark even where it is hidden: see hidden_glass.frag.
bool is_visible(Box box, uint flags) {
    ClipBox clip = project_box(box, push.view_projection);
    return !is_hidden_node(box.transform) && !(has_flag(CULL_INSTANCES) && is_out_of_view(clip)) &&
           !(has_option(OPTION_PYRAMID) && (flags & DRAW_GLASS) == 0 && is_occluded(clip, 2.0));
}

void main() {
    uint index = list_index();
    if (index >= frame.draw_count) return;
    Draw draw = draw_at(index);
    if (has_flag(draw.flags & (DRAW_OPAQUE | DRAW_TRANSPARENT))) return;

    uint next = draw.first_visible;
    for (uint mirrored = 0; mirrored < push.count; mirrored++) {
        uint first = next;
        for (uint i = 0; i < draw.instance_count; i++) {
            uint transform = draw.first_transform + i;
            if (push.count > 1 &&
                uint(orientation_of(Transforms(frame.transforms).at[transform]).handedness < 0.0) != mirrored)
                continue;
            if (is_left_out(transform) ||
                !is_visible(placed_box(index, transform, draw.center, draw.half_size), draw.flags))
                continue;
            uint first_id = (draw.first_cluster + i * clusters_of(draw.primitive_count)) << CLUSTER_SHIFT;
            Visibles(frame.visible).at[next++] = Visible(transform, index, draw.batch, first_id);
        }
        Commands(frame.commands).at[mirrored * frame.draw_count + index] =
            DrawCommand(draw.index_count, next - first, draw.first_index, 0, first);
    }
    count_triangles(uint(min(uint64_t(next - draw.first_visible) * draw.primitive_count, uint64_t(~0u))));
}
