// Convolves an environment with a lobe by summing over the whole sphere, not by sampling it, so a sun leaves no
// fireflies. Far and small parts of the sphere count as single points at the centre of their light, as masses do in
// Barnes and Hut, "A Hierarchical O(N log N) Force-Calculation Algorithm", 1986. A tile of texels shares one such list.
#include "asset/environment_cube.h"

namespace vt {
namespace {

constexpr u32 TILE = 8;
constexpr u32 LIST_CAPACITY = 512;
constexpr f32 LOBE_WIDTH = 1.3f;   // from the peak to half of it, in radians for each unit of alpha
constexpr f32 WIDEST_LOBE = 0.35f; // any lobe bends at least this sharply, at its horizon
constexpr f32 LOPSIDED = 0.06f;    // the distance between a patch's two centres, over its size, that is worth a point

struct PatchAddress {
    u32 level, row, x; // rows run through all six faces
};

usize patch_index(const LightCube& cube, PatchAddress at) { return usize(at.row) * (cube.size >> at.level) + at.x; }
PatchAddress patch_child(PatchAddress at, u32 i) { return {at.level - 1, 2 * at.row + i / 2, 2 * at.x + i % 2}; }

LightPatch patch_at(const LightTree& tree, PatchAddress at) {
    if (tree.patches[at.level]) return tree.patches[at.level][patch_index(*tree.cube, at)];
    const u32 size = tree.cube->size >> at.level;
    const Vec3 center = cube_direction(at.row / size, f32(at.x) + 0.5f, f32(at.row % size) + 0.5f, size);
    return {center, center};
}

LightPatch merge_children(const LightTree& tree, PatchAddress at) {
    Vec3 area = {}, light = {};
    for (u32 i = 0; i < 4; i++) {
        const PatchAddress child = patch_child(at, i);
        const LightPatch patch = patch_at(tree, child);
        const Vec4 texel = tree.cube->levels[child.level][patch_index(*tree.cube, child)];
        area += patch.center * texel.w;
        light += patch.light_center * (texel.x + texel.y + texel.z);
    }
    const Vec3 center = normalize(area);
    return {center, normalize(light, center)};
}

// Four points of the sphere, with the light and the solid angle that each stands for.
struct PointGroup {
    f32 x[4], y[4], z[4];
    f32 red[4], green[4], blue[4], solid_angle[4];
};

struct Tile {
    Lobe lobe;
    u32 side;
    Vec3 center;
    f32 radius;
    Vec3 normals[TILE * TILE];
    f32x4 sums[TILE * TILE];
    u32 point_count;
    PointGroup points[LIST_CAPACITY / 4];
};

// With the view along the normal, the BRDF times the cosine is the GGX distribution times Smith's masking. But masking
// ends abruptly at the horizon, and from any other view that edge shows as a ring around a sun. So it gives way to
// c (2 - c), which fades gently and is closer to it than the usual c.
VT_INLINE f32x4 ggx_weight(f32x4 cosine, f32 alpha_squared) {
    const f32x4 spread = (f32x4_splat(1) - cosine) * (0.5f - 0.5f * alpha_squared) + f32x4_splat(alpha_squared);
    return cosine * (f32x4_splat(2) - cosine) / (spread * spread);
}

template <bool GGX>
void tile_sum_points(Tile* tile) {
    const f32 alpha_squared = tile->lobe.ggx_alpha * tile->lobe.ggx_alpha;
    const Slice<const PointGroup> groups = {tile->points, tile->point_count / 4};
    for (u32 texel = 0; texel < tile->side * tile->side; texel++) {
        const Vec3 n = tile->normals[texel];
        f32x4 red = f32x4_zero(), green = red, blue = red, total = red;
        for (const PointGroup& group : groups) {
            f32x4 weight = f32x4_load(group.x) * n.x + f32x4_load(group.y) * n.y + f32x4_load(group.z) * n.z;
            weight = f32x4_max(weight, f32x4_zero());
            if constexpr (GGX) weight = ggx_weight(weight, alpha_squared);
            red = red + weight * f32x4_load(group.red);
            green = green + weight * f32x4_load(group.green);
            blue = blue + weight * f32x4_load(group.blue);
            total = total + weight * f32x4_load(group.solid_angle);
        }
        f32x4_transpose(&red, &green, &blue, &total);
        tile->sums[texel] = tile->sums[texel] + (red + green) + (blue + total);
    }
}

void tile_put_point(Tile* tile, Vec3 direction, Vec4 light) {
    PointGroup& group = tile->points[tile->point_count / 4];
    const u32 lane = tile->point_count++ % 4;
    group.x[lane] = direction.x;
    group.y[lane] = direction.y;
    group.z[lane] = direction.z;
    group.red[lane] = light.x;
    group.green[lane] = light.y;
    group.blue[lane] = light.z;
    group.solid_angle[lane] = light.w;
}

void tile_flush(Tile* tile) {
    while (tile->point_count % 4 != 0) tile_put_point(tile, {}, {});
    if (tile->lobe.ggx_alpha > 0)
        tile_sum_points<true>(tile);
    else
        tile_sum_points<false>(tile);
    tile->point_count = 0;
}

// The sum is divided by that of the solid angles, which makes an even light come out exactly. Where the light is far
// from even, the two get a point each, so that a sun does not drag the solid angle along with it.
void tile_add_patch(Tile* tile, const LightPatch& patch, Vec4 light) {
    if (tile->point_count + 2 > LIST_CAPACITY) tile_flush(tile);
    const Vec3 apart = patch.light_center - patch.center;
    if (dot(apart, apart) < LOPSIDED * LOPSIDED * light.w) return tile_put_point(tile, patch.light_center, light);
    tile_put_point(tile, patch.light_center, to_vec4(to_vec3(light), 0));
    tile_put_point(tile, patch.center, {0, 0, 0, light.w});
}

void tile_gather(Tile* tile, const LightTree& tree) {
    const LightCube& cube = *tree.cube;
    const f32 width = tile->lobe.ggx_alpha > 0 ? tile->lobe.ggx_alpha * LOBE_WIDTH : WIDEST_LOBE;
    PatchAddress stack[6 + 3 * CUBE_MAX_LEVELS];
    u32 depth = 0;
    for (u32 face = 0; face < 6; face++) stack[depth++] = {cube.level_count - 1, face, 0};
    while (depth > 0) {
        const PatchAddress at = stack[--depth];
        const LightPatch& patch = tree.patches[at.level][patch_index(cube, at)];
        const Vec4 light = cube.levels[at.level][patch_index(cube, at)];
        const f32 size = sqrtf(light.w);
        if (dot(patch.center, tile->center) < -(tile->radius + size)) continue; // below every texel's horizon
        const f32 distance = length(patch.center - tile->center) - tile->radius;
        if (at.level == tree.first_level || size <= tile->lobe.opening * min(max(distance, width), WIDEST_LOBE)) {
            tile_add_patch(tile, patch, light);
            continue;
        }
        for (u32 i = 0; i < 4; i++) stack[depth++] = patch_child(at, i);
    }
    tile_flush(tile);
}

} // namespace

bool light_tree_create(LightTree* tree, Arena* arena, const LightCube& cube, u32 leaf_size, Pool* pool) {
    *tree = {&cube, floor_log2(cube.size / leaf_size)};
    for (u32 level = tree->first_level; level < cube.level_count; level++) {
        const u32 size = cube.size >> level;
        LightPatch* patches = arena_push_uninit<LightPatch>(arena, cube_texel_count(size));
        if (!patches) return false;
        parallel_for(pool, Priority::Normal, usize(6) * size, 64, [&](usize begin, usize end) {
            for (PatchAddress at = {level, u32(begin)}; at.row < end; at.row++) {
                for (at.x = 0; at.x < size; at.x++)
                    patches[patch_index(cube, at)] = level > 0 ? merge_children(*tree, at) : patch_at(*tree, at);
            }
        });
        tree->patches[level] = patches;
    }
    return true;
}

void light_tree_convolve(const LightTree& tree, Lobe lobe, u32 size, HalfTexel* output, Pool* pool) {
    const u32 side = min(TILE, size / 2), across = size / side;
    parallel_for(pool, Priority::Normal, cube_texel_count(across), 1, [&](usize index, usize) {
        const usize face = index / (usize(across) * across);
        const u32 left = u32(index % across) * side, top = u32(index / across % across) * side;
        Tile tile = {lobe, side, cube_direction(face, f32(left) + f32(side) / 2, f32(top) + f32(side) / 2, size)};
        for (u32 i = 0; i < side * side; i++) {
            const u32 x = left + i % side, y = top + i / side;
            tile.normals[i] = cube_direction(face, f32(x) + 0.5f, f32(y) + 0.5f, size);
            tile.radius = max(tile.radius, length(tile.normals[i] - tile.center));
        }
        tile_gather(&tile, tree);
        for (u32 i = 0; i < side * side; i++)
            output[(face * size + top + i / side) * size + left + i % side] = half_texel(tile.sums[i]);
    });
}

} // namespace vt
