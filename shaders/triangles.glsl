// What both halves of the compute rasteriser do with a triangle. They follow the hardware's rules: vertices snap to a
// 256th of a pixel, edges are tested in integers, and a sample on an edge belongs to the triangle below or to the
// right. With SHADOW_MAP defined they draw a shadow map, and otherwise the camera's samples.
#ifndef TRIANGLES_GLSL
#define TRIANGLES_GLSL

#include "numbering.glsl"
#include "work_lists.glsl"

#ifdef SHADOW_MAP

#include "shadow_texels.glsl"
const bool CLIPS_DEPTH = false;
void draw_sample(int x, int row, float depth, uint id) { cast_shadow(ivec2(x, row), depth); }

#else

#extension GL_EXT_shader_atomic_int64 : require
#include "samples.glsl"
const bool CLIPS_DEPTH = true;
void draw_sample(int x, int row, float depth, uint id) {
    if (depth > 0.0) atomicMax(sample_row(row).at[x], pack_sample(depth, id));
}

#endif

const int SUBPIXEL_BITS = 8;
const float GUARD_PIXELS = 16384.0; // from the centre; beyond this triangles are clipped

// Samples lie in rows, four to a pixel when there are four, and each row has its own offset across.
int row_shift() { return SAMPLES == 1 ? SUBPIXEL_BITS : SUBPIXEL_BITS - 2; }
int row_position(int row) { return (row << row_shift()) + (1 << row_shift() - 1); }
int row_offset(int row) { return SAMPLES == 1 ? 128 : (0xa2e6 >> 4 * (row & 3) & 15) << 4; }

struct Triangle {
    mat3x4 clip;
    int facing; // the sign that its area on the screen must have, or 0 for either
};

// `precise` makes a vertex come out the same for every triangle that has it, which keeps meshes watertight.
vec4 clip_position(Transform t, vec3 p) {
    precise vec3 world =
        fma(vec3(t.x.x, t.y.x, t.z.x), p.xxx,
            fma(vec3(t.x.y, t.y.y, t.z.y), p.yyy, fma(vec3(t.x.z, t.y.z, t.z.z), p.zzz, vec3(t.x.w, t.y.w, t.z.w))));
    mat4 m = push.view_projection;
    precise vec4 clip = fma(m[0], world.xxxx, fma(m[1], world.yyyy, fma(m[2], world.zzzz, m[3])));
    return CLIPS_DEPTH ? clip : vec4(clip.xyz, 1);
}

// False for the places of a short cluster that have no triangle.
bool load_triangle(uint number, uint place, out Triangle triangle) {
    PlacedCluster placed = place_cluster(number);
    uint primitive = placed.cluster << CLUSTER_SHIFT | place;
    if (primitive >= draw_at(placed.draw).primitive_count) return false;
    Transform t = Transforms(frame.transforms).at[placed.transform];
    Words indices = Words(draw_at(placed.draw).indices);
    Vec3s positions = Vec3s(draw_at(placed.draw).positions);
    for (uint i = 0; i < 3; i++) triangle.clip[i] = clip_position(t, positions.at[indices.at[3 * primitive + i]]);
    triangle.facing = 0;
    if (CLIPS_DEPTH && (push.flags & CULL_BACK_FACES) != 0 && (draw_at(placed.draw).flags & DRAW_DOUBLE_SIDED) == 0)
        triangle.facing = -int(orientation_of(t).handedness);
    return true;
}

vec2 guard_band() { return 2.0 * GUARD_PIXELS / vec2(push.width, push.height); }

// False too for what is not a number.
bool needs_no_clipping(vec4 clip) {
    vec2 reach = guard_band() * clip.w;
    return abs(clip.x) < reach.x && abs(clip.y) < reach.y && (!CLIPS_DEPTH || clip.z <= clip.w);
}

struct Snapped {
    ivec2 at[3];
    vec3 depths;
};

Snapped snap_triangle(mat3x4 clip) {
    Snapped snapped;
    vec2 half_size = vec2(push.width, push.height) * float(1 << SUBPIXEL_BITS - 1);
    for (uint i = 0; i < 3; i++) {
        precise vec3 projected = clip[i].xyz * (1.0 / clip[i].w);
        precise vec2 position = fma(projected.xy, half_size, half_size);
        snapped.at[i] = ivec2(roundEven(position));
        snapped.depths[i] = projected.z;
    }
    return snapped;
}

// The samples of the view that the triangle's box holds.
struct Reach {
    ivec2 low; // in subpixels
    ivec2 high;
    int first_row;
    int last_row;
};

Reach reach_of(Snapped s) {
    ivec2 low = max(min(s.at[0], min(s.at[1], s.at[2])), 0);
    ivec2 high = min(max(s.at[0], max(s.at[1], s.at[2])), (ivec2(push.width, push.height) << SUBPIXEL_BITS) - 1);
    int half_row = 1 << row_shift() - 1;
    return Reach(low, high, (low.y + half_row - 1) >> row_shift(), (high.y - half_row) >> row_shift());
}

// The first and last pixel whose sample in this row is within reach.
ivec2 row_span(Reach reach, int row) {
    return (ivec2(reach.low.x + (1 << SUBPIXEL_BITS) - 1, reach.high.x) - row_offset(row)) >> SUBPIXEL_BITS;
}

// Edge n is opposite corner n. It is a * x + b * y from the corner after that one, and positive inside.
struct Edges {
    ivec3 a;
    ivec3 b;
    ivec3 x;
    ivec3 y;
    ivec3 bias; // 1 where a sample on the edge is not the triangle's
};

// `side` is the sign of the triangle's area.
Edges edges_of(Snapped s, int side) {
    ivec3 x = ivec3(s.at[1].x, s.at[2].x, s.at[0].x), y = ivec3(s.at[1].y, s.at[2].y, s.at[0].y);
    ivec3 a = (y - y.yzx) * side, b = (x.yzx - x) * side;
    return Edges(a, b, x, y, ivec3(lessThanEqual(2 * a + ivec3(greaterThan(b, ivec3(0))), ivec3(0))));
}

// Depth is the least of the corners' plus only positive terms. It so keeps its precision far from the eye, and is exact
// for a triangle that faces it.
vec4 depth_plane(Snapped s, float area) {
    float least = min3(s.depths);
    return vec4((s.depths - least) / area, least);
}

float depth_at(vec4 plane, vec3 edges) { return dot(plane.xyz, edges) + plane.w; }

// Large triangles are drawn in slices, by teams of threads. A slice is every nth strip of rows.
const uint TEAM_WIDTH = 4, STRIP_ROWS = 8, TEAM_SIZE = TEAM_WIDTH * STRIP_ROWS, TEAMS = 4;
const uint SPILLED_SLICES = 8;

#endif
