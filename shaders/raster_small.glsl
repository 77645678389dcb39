// The first half of the compute rasteriser. A workgroup takes a cluster, and a thread a triangle: it draws a small one
// itself, and lists a large one for raster_large.glsl.
#include "triangles.glsl"

layout(local_size_x = CLUSTER_SIZE) in;

const int MAX_SMALL_SIDE = 64 << SUBPIXEL_BITS; // its edges then fit 32 bits
const uint MAX_SMALL_SAMPLES = 64;
const uint SAMPLES_IN_A_SLICE = 2048, MAX_SLICES = 1024;
const uint IS_SPILLED = 1u << 31;

void draw_small(Snapped snapped, Reach reach, int area, uint id) {
    Edges edges = edges_of(snapped, sign(area));
    vec4 plane = depth_plane(snapped, float(abs(area)));
    for (int row = reach.first_row; row <= reach.last_row; row++) {
        ivec2 span = row_span(reach, row);
        ivec3 inside = edges.a * ((span.x << SUBPIXEL_BITS) + row_offset(row) - edges.x) +
                       edges.b * (row_position(row) - edges.y) - edges.bias;
        for (int x = span.x; x <= span.y; x++, inside += edges.a << SUBPIXEL_BITS)
            if ((inside.x | inside.y | inside.z) >= 0)
                draw_sample(x, row, depth_at(plane, vec3(inside + edges.bias)), id);
    }
}

bool is_outside_one_plane(mat3x4 clip) {
    mat4x3 rows = transpose(clip);
    return min3(rows[0] - rows[3]) > 0.0 || max3(rows[0] + rows[3]) < 0.0 || min3(rows[1] - rows[3]) > 0.0 ||
           max3(rows[1] + rows[3]) < 0.0 || (CLIPS_DEPTH && min3(rows[2] - rows[3]) > 0.0);
}

// Returns the number of slices in which the triangle is still to be drawn.
uint draw_or_slice(Triangle triangle, uint id) {
    if (!needs_no_clipping(triangle.clip[0]) || !needs_no_clipping(triangle.clip[1]) ||
        !needs_no_clipping(triangle.clip[2]))
        return is_outside_one_plane(triangle.clip) ? 0 : clamp(push.height * SAMPLES / (4 * STRIP_ROWS), 1, MAX_SLICES);
    Snapped snapped = snap_triangle(triangle.clip);
    Reach reach = reach_of(snapped);
    ivec2 u = snapped.at[1] - snapped.at[0], v = snapped.at[2] - snapped.at[0];
    int64_t area = int64_t(u.x) * v.y - int64_t(u.y) * v.x;
    if (area == 0 || (area < 0 ? 1 : -1) == triangle.facing || reach.first_row > reach.last_row ||
        reach.low.x > reach.high.x)
        return 0;

    uint rows = reach.last_row - reach.first_row + 1,
         samples = rows * ((reach.high.x - reach.low.x >> SUBPIXEL_BITS) + 1);
    ivec2 sides = max(abs(u), abs(v));
    if (samples > MAX_SMALL_SAMPLES || max(sides.x, sides.y) > MAX_SMALL_SIDE)
        return clamp(samples / SAMPLES_IN_A_SLICE, 1, min((rows + STRIP_ROWS - 1) / STRIP_ROWS, MAX_SLICES));
    draw_small(snapped, reach, int(area), id);
    return 0;
}

// When the list of slices is full, the whole cluster goes on another, which has room for every cluster: the
// candidates', who are done with.
void spill_cluster(uint slot, uint number) {
    if ((atomicOr(Words(frame.raster.drawn).at[slot], IS_SPILLED) & IS_SPILLED) != 0) return;
    uint place = atomicAdd(RasterRounds(frame.raster.rounds).at[push.index].spilled, 1);
    Words(frame.raster.candidates).at[place] = number;
    uint groups = frame.raster.slice_capacity / TEAMS + (place + 1) * (CLUSTER_SIZE * SPILLED_SLICES / TEAMS);
    widen_dispatch(list_head(push.index, LIST_SLICES), 0, groups);
}

void main() {
    uint slot = work_group();
    if (slot >= list_head(push.index, LIST_DRAWN).list.count) return;
    uint number = Words(frame.raster.drawn).at[slot] & ~IS_SPILLED;
    uint id = number << CLUSTER_SHIFT | gl_LocalInvocationIndex;
    Triangle triangle;
    uint slices = load_triangle(number, gl_LocalInvocationIndex, triangle) ? draw_or_slice(triangle, id) : 0;
    if (subgroupBallot(slices != 0) == uvec4(0)) return;

    uint capacity = frame.raster.slice_capacity;
    uint first = take_places(list_head(push.index, LIST_SLICES), slices, TEAMS, capacity);
    for (uint i = 0; i < slices && first + i < capacity; i++)
        WordPairs(frame.raster.slices).at[first + i] = uvec2(id, i | slices << 16);
    if (slices != 0 && first + slices > capacity) spill_cluster(slot, number);
}
