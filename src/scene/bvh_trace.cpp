// The twin of shaders/bvh.glsl, step for step: change both. The reasons are given there.
#include "scene/bvh.h"

namespace vt {
namespace {

struct Ray {
    Vec3 origin, inverse;
    Vec3 across, up, along;
};

struct Queue {
    u32 first_child;
    u32 children;
    f32 reach;
};

Vec3 yzx(Vec3 v) { return {v.y, v.z, v.x}; }
Vec3 zxy(Vec3 v) { return {v.z, v.x, v.y}; }

Ray ray_make(Vec3 origin, Vec3 direction) {
    const Vec3 size = vec_abs(direction);
    const f32 longest = max_component(size);
    const Vec3 axis = size.x == longest ? Vec3{1, 0, 0} : size.y == longest ? Vec3{0, 1, 0} : Vec3{0, 0, 1};
    const Vec3 along = axis / dot(axis, direction);
    Vec3 inverse;
    for (usize i = 0; i < 3; i++) inverse[i] = (direction[i] < 0 ? -1.0f : 1.0f) / max(size[i], longest * 1e-12f);
    return {origin, inverse, zxy(axis) - along * dot(zxy(axis), direction),
            yzx(axis) - along * dot(yzx(axis), direction), along};
}

f32x4 bytes_to_floats(u32 word) {
    return i32x4_to_f32x4(i32x4_set(i32(word), i32(word >> 8), i32(word >> 16), i32(word >> 24)) & i32x4_splat(0xff));
}

void order(u32* a, u32* b) {
    const u32 least = min(*a, *b);
    *b = max(*a, *b);
    *a = least;
}

Queue hit_node(const BvhNode& node, const Ray& ray, f32 t_min, f32 t_max) {
    const Vec3 offset = node.origin - ray.origin;
    const Vec3 scale = {bit_cast<f32>(node.scale_xy << 16), bit_cast<f32>(node.scale_xy & 0xffff0000u),
                        bit_cast<f32>(node.scale_z_kinds & 0xffff0000u)};
    const Vec3 slack = vec_abs(ray.inverse) * (max_component(vec_abs(offset) + scale * 255) * BVH_BOX_SLACK);
    const Vec3 rate = scale * ray.inverse, early = offset * ray.inverse - slack, late = offset * ray.inverse + slack;
    f32x4 enter = f32x4_splat(t_min), leave = f32x4_splat(t_max);
    for (usize axis = 0; axis < 3; axis++) {
        const bool backwards = ray.inverse[axis] < 0;
        const u32 first = (backwards ? node.high : node.low)[axis], last = (backwards ? node.low : node.high)[axis];
        enter = f32x4_max(bytes_to_floats(first) * rate[axis] + f32x4_splat(early[axis]), enter);
        leave = f32x4_min(bytes_to_floats(last) * rate[axis] + f32x4_splat(late[axis]), leave);
    }

    constexpr u32 MISS = 0x7f7ffff0u;
    const u32 hits = f32x4_mask(f32x4_less_equal(enter, leave));
    u32 keys[4];
    f32x4_store(keys, enter);
    for (u32 i = 0; i < 4; i++) {
        const u32 name = node.scale_z_kinds >> 4 * i & 15;
        keys[i] = name != 0 && (hits >> i & 1) != 0 ? (keys[i] & 0x7ffffff0u) | name : MISS;
    }
    order(&keys[0], &keys[1]);
    order(&keys[2], &keys[3]);
    order(&keys[0], &keys[2]);
    order(&keys[1], &keys[3]);
    order(&keys[1], &keys[2]);
    const u32 children = (keys[0] & 15) | (keys[1] & 15) << 4 | (keys[2] & 15) << 8 | (keys[3] & 15) << 12;
    return {node.first_child, children, bit_cast<f32>(keys[1] & ~15u)};
}

bool hit_triangle(const BvhTriangle& triangle, const Ray& ray, f32 t_min, u32 placement, BvhHit* hit) {
    const Vec3 x = triangle.x - vec3_splat(ray.origin.x);
    const Vec3 y = triangle.y - vec3_splat(ray.origin.y);
    const Vec3 z = triangle.z - vec3_splat(ray.origin.z);
    const Vec3 u = x * ray.across.x + y * ray.across.y + z * ray.across.z;
    const Vec3 v = x * ray.up.x + y * ray.up.y + z * ray.up.z;
    const Vec3 edges = zxy(u) * yzx(v) - zxy(v) * yzx(u);
    const f32 area = edges.x + edges.y + edges.z;
    if (!(min_component(edges) >= 0 || max_component(edges) <= 0) || area == 0) return false;
    const Vec3 weights = edges / area;
    const f32 t = dot(weights, x * ray.along.x + y * ray.along.y + z * ray.along.z);
    if (!(t > t_min && t < hit->t)) return false;
    *hit = {t, {weights.y, weights.z}, min(triangle.placement, placement), triangle.primitive, triangle.triangle};
    return true;
}

} // namespace

BvhHit bvh_trace(const Bvh& bvh, const Line& line, f32 t_min, f32 t_max, bool any_hit) {
    BvhHit hit = {t_max, {}, NONE, NONE, NONE};
    const Ray world_ray = ray_make(line.origin, line.direction);
    Ray ray = world_ray;
    u32 placement = NONE;

    Queue stack[BVH_MAX_DEPTH];
    u32 depth = 0, world_depth = 0;
    Queue queue = {0, BVH_NODE * 4, 0};
    while (queue.children != 0 || depth > 0) {
        if (queue.children == 0) {
            queue = stack[--depth];
            if (depth < world_depth) {
                ray = world_ray;
                placement = NONE;
                world_depth = 0;
            }
            if (queue.reach > hit.t) {
                queue.children = 0;
                continue;
            }
        }
        const u32 place = queue.children & 3, kind = queue.children >> 2 & 3;
        queue.children >>= 4;
        const BvhCell& cell = bvh.cells[queue.first_child + place];

        Queue next = {};
        if (kind == BVH_NODE) {
            next = hit_node(cell.node, ray, t_min, hit.t);
        } else if (kind == BVH_TRIANGLE) {
            if (hit_triangle(cell.triangle, ray, t_min, placement, &hit) && any_hit) break;
            if (queue.reach > hit.t) queue.children = 0;
        } else {
            const BvhLink link = bvh.cells[queue.first_child - 1].links[place];
            next = {link.root, BVH_NODE * 4, 0};
            placement = link.placement;
            ray = ray_make(transform_point(cell.instance, line.origin),
                           transform_direction(cell.instance, line.direction));
            world_depth = depth + (queue.children != 0 ? 1 : 0);
        }
        if (next.children != 0) {
            if (queue.children != 0) stack[depth++] = queue;
            queue = next;
        }
    }
    return hit;
}

} // namespace vt
