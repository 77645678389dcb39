#version 460
// Lists the instances that one view can see. Each draw gets two commands: for the instances that keep their winding
// and, after all of those, for the mirrored ones. push.count is 2 when any instance is mirrored, else 1.
#include "lists.glsl"

DECLARE_BUFFER(Commands, DrawCommand, 4);

bool is_outside(vec4 plane, Transform t, vec3 center, vec3 half_size) {
    vec4 local = plane.x * t.x + plane.y * t.y + plane.z * t.z + vec4(0, 0, 0, plane.w);
    return dot(local, vec4(center, 1)) + dot(abs(local.xyz), half_size) < 0.0;
}

// The near and far planes hug the scene, so only the sides are worth testing. They are set out a little, for rounding
// and for the width of points and lines.
bool is_visible(Transform t, vec3 center, vec3 half_size) {
    if (t.x.xyz == vec3(0) && t.y.xyz == vec3(0) && t.z.xyz == vec3(0)) return false;
    if (half_size.x < 0.0) return true;
    mat4 rows = transpose(push.view_projection);
    vec4 w = rows[3] * 1.02;
    return !is_outside(w + rows[0], t, center, half_size) && !is_outside(w - rows[0], t, center, half_size) &&
           !is_outside(w + rows[1], t, center, half_size) && !is_outside(w - rows[1], t, center, half_size);
}

void main() {
    uint index = list_index();
    if (index >= frame.draw_count) return;
    Draw draw = Draws(frame.draws).at[index];

    uint next = draw.first_visible;
    for (uint mirrored = 0; mirrored < push.count; mirrored++) {
        uint first = next;
        for (uint i = draw.first_transform; i < draw.first_transform + draw.instance_count; i++) {
            Transform t = Transforms(frame.transforms).at[i];
            if (push.count > 1 && uint(orientation_of(t).handedness < 0.0) != mirrored) continue;
            if (is_visible(t, draw.center, draw.half_size))
                Visibles(frame.visible).at[next++] = Visible(i, index, draw.batch);
        }
        Commands(frame.commands).at[mirrored * frame.draw_count + index] =
            DrawCommand(draw.index_count, next - first, draw.first_index, 0, first);
    }
}
