// The second half of the compute rasteriser: a team of threads clips a triangle and draws one slice of it.
#include "triangles.glsl"

layout(local_size_x = TEAMS * TEAM_SIZE) in;

struct Slice {
    uint id;
    uint index;
    uint count;
};

void draw_row(Edges edges, Reach reach, vec4 plane, int row, uint id) {
    ivec2 span = row_span(reach, row);
    i64vec3 step = i64vec3(edges.a) << SUBPIXEL_BITS;
    i64vec3 inside = i64vec3(edges.a) * i64vec3((span.x << SUBPIXEL_BITS) + row_offset(row) - edges.x) +
                     i64vec3(edges.b) * i64vec3(row_position(row) - edges.y) - i64vec3(edges.bias);

    // Where the edges cross the row, near enough: each sample is still tested.
    vec3 crossings = clamp(vec3(inside) / (vec3(edges.a) * -float(1 << SUBPIXEL_BITS)), -1e6, 1e6);
    int first = int(ceil(max(max3(mix(vec3(0), crossings, greaterThan(edges.a, ivec3(0)))) - 0.05, 0.0)));
    int last = int(floor(min3(mix(vec3(1e6), crossings, lessThan(edges.a, ivec3(0)))) + 0.05));
    first += int(gl_LocalInvocationIndex % TEAM_WIDTH);
    inside += step * first;
    for (int x = span.x + first; x <= min(span.x + last, span.y);
         x += int(TEAM_WIDTH), inside += step * int(TEAM_WIDTH))
        if ((inside.x | inside.y | inside.z) >= 0)
            draw_sample(x, row, depth_at(plane, vec3(inside + i64vec3(edges.bias))), id);
}

void draw_slice(mat3x4 clip, int facing, Slice slice) {
    Snapped snapped = snap_triangle(clip);
    ivec2 u = snapped.at[1] - snapped.at[0], v = snapped.at[2] - snapped.at[0];
    int64_t area = int64_t(u.x) * v.y - int64_t(u.y) * v.x;
    int side = area < 0 ? -1 : 1;
    if (area == 0 || -side == facing) return;
    Reach reach = reach_of(snapped);
    Edges edges = edges_of(snapped, side);
    vec4 plane = depth_plane(snapped, float(area * side));
    int first = reach.first_row + int(slice.index * STRIP_ROWS + gl_LocalInvocationIndex % TEAM_SIZE / TEAM_WIDTH);
    for (int row = first; row <= reach.last_row; row += int(slice.count * STRIP_ROWS))
        draw_row(edges, reach, plane, row, slice.id);
}

const uint MAX_CORNERS = 8;
vec4 corners[MAX_CORNERS];
uint corner_count;

// Sutherland and Hodgman (1974). An edge is always cut from its inner end, so both its triangles get the same corner.
void clip_polygon(vec4 plane) {
    vec4 given[MAX_CORNERS] = corners;
    uint count = corner_count;
    corner_count = 0;
    for (uint i = 0; i < count; i++) {
        vec4 from = given[i], to = given[i + 1 < count ? i + 1 : 0];
        precise vec2 heights = vec2(dot(plane, from), dot(plane, to));
        bool is_inside = heights.x >= 0.0;
        if (is_inside && corner_count < MAX_CORNERS) corners[corner_count++] = from;
        if (is_inside == heights.y >= 0.0 || corner_count == MAX_CORNERS) continue;
        vec4 inner = is_inside ? from : to, outer = is_inside ? to : from;
        if (!is_inside) heights = heights.yx;
        precise vec4 cut = inner + (outer - inner) * (heights.x / (heights.x - heights.y));
        corners[corner_count++] = cut;
    }
}

// Rounding can leave a cut corner outside the guard band, which the integers have no room for.
vec4 within_guard_band(vec4 corner) {
    float w = max(corner.w, 1e-36);
    return vec4(clamp(corner.xy, -guard_band() * w, guard_band() * w), CLIPS_DEPTH ? min(corner.z, w) : corner.z, w);
}

void clip_triangle(mat3x4 clip) {
    corner_count = 3;
    for (uint i = 0; i < 3; i++) corners[i] = clip[i];
    if (needs_no_clipping(clip[0]) && needs_no_clipping(clip[1]) && needs_no_clipping(clip[2])) return;
    float sum = dot(abs(clip[0]) + abs(clip[1]) + abs(clip[2]), vec4(1));
    if (isnan(sum) || isinf(sum)) corner_count = 0;
    for (uint i = CLIPS_DEPTH ? 0 : 1; i < 5; i++) {
        float side = (i & 1u) != 0 ? 1.0 : -1.0;
        clip_polygon(i == 0  ? vec4(0, 0, -1, 1)
                     : i < 3 ? vec4(side, 0, 0, guard_band().x)
                             : vec4(0, side, 0, guard_band().y));
    }
    for (uint i = 0; i < corner_count; i++) corners[i] = within_guard_band(corners[i]);
}

// After the list come the clusters that found no room in it, with every one of their triangles.
bool find_slice(out Slice slice) {
    uint job = work_group() * TEAMS + gl_LocalInvocationIndex / TEAM_SIZE;
    if (job < list_head(push.index, LIST_SLICES).list.count) {
        uvec2 entry = WordPairs(frame.raster.slices).at[job];
        slice = Slice(entry.x, entry.y & 0xffffu, entry.y >> 16);
        return true;
    }
    uint triangle = (job - frame.raster.slice_capacity) / SPILLED_SLICES, place = triangle >> CLUSTER_SHIFT;
    if (job < frame.raster.slice_capacity || place >= RasterRounds(frame.raster.rounds).at[push.index].spilled)
        return false;
    slice = Slice(Words(frame.raster.candidates).at[place] << CLUSTER_SHIFT | triangle % CLUSTER_SIZE,
                  job % SPILLED_SLICES, SPILLED_SLICES);
    return true;
}

void main() {
    Slice slice;
    Triangle triangle;
    if (!find_slice(slice) || !load_triangle(slice.id >> CLUSTER_SHIFT, slice.id % CLUSTER_SIZE, triangle)) return;
    clip_triangle(triangle.clip);
    for (uint i = 2; i < corner_count; i++)
        draw_slice(mat3x4(corners[0], corners[i - 1], corners[i]), triangle.facing, slice);
}
