// Traces a ray through the cells of shared/bvh.h. src/scene/bvh_trace.cpp is its twin, step for step: change both.
#ifndef VT_BVH_GLSL
#define VT_BVH_GLSL

#include "shared/bvh.h"

// Read as 64-bit words, since a software device loads one component at a time whatever its width.
layout(buffer_reference, scalar, buffer_reference_align = 16) readonly buffer BvhCellWords { u64vec2 parts[3]; };
layout(buffer_reference, scalar, buffer_reference_align = 8) readonly buffer BvhLinkWord { uint64_t word; };

struct BvhCell {
    uvec4 a;
    uvec4 b;
    uvec4 c;
};

struct BvhRay {
    vec3 origin;
    vec3 inverse;
    // The rows of a shear that takes the direction to (0, 0, 1).
    vec3 across;
    vec3 up;
    vec3 along;
};

// A node's children that are yet to be visited.
struct BvhQueue {
    uint first_child;
    uint children; // four bits each, as in BvhNode, the nearest lowest
    float reach;   // none but the node's nearest child starts before this t
};

uvec4 bvh_split_words(u64vec2 words) { return uvec4(unpackUint2x32(words.x), unpackUint2x32(words.y)); }

BvhCell bvh_load(Address cells, uint index) {
    BvhCellWords words = BvhCellWords(cells + Address(index) * BVH_CELL_BYTES);
    return BvhCell(bvh_split_words(words.parts[0]), bvh_split_words(words.parts[1]), bvh_split_words(words.parts[2]));
}

BvhRay bvh_ray(vec3 origin, vec3 direction) {
    vec3 size = abs(direction);
    float longest = max(max(size.x, size.y), size.z);
    vec3 axis = size.x == longest ? vec3(1, 0, 0) : size.y == longest ? vec3(0, 1, 0) : vec3(0, 0, 1);
    vec3 along = axis / dot(axis, direction);
    vec3 inverse = mix(vec3(1), vec3(-1), lessThan(direction, vec3(0))) / max(size, longest * 1e-12);
    return BvhRay(origin, inverse, axis.zxy - along * dot(axis.zxy, direction),
                  axis.yzx - along * dot(axis.yzx, direction), along);
}

vec4 bvh_bytes(uint word) { return vec4(ivec4(uvec4(word, word >> 8, word >> 16, word >> 24) & 0xffu)); }

void bvh_order(inout uint a, inout uint b) {
    uint least = min(a, b);
    b = max(a, b);
    a = least;
}

BvhQueue bvh_hit_node(BvhCell cell, BvhRay ray, float t_min, float t_max) {
    vec3 offset = uintBitsToFloat(cell.a.xyz) - ray.origin;
    vec3 scale = uintBitsToFloat(uvec3(cell.c.z << 16, cell.c.zw & 0xffff0000u));
    vec3 extent = abs(offset) + scale * 255.0;
    vec3 slack = abs(ray.inverse) * (max(max(extent.x, extent.y), extent.z) * BVH_BOX_SLACK);
    vec3 rate = scale * ray.inverse;
    vec3 early = offset * ray.inverse - slack;
    vec3 late = offset * ray.inverse + slack;

    uvec3 low = cell.b.xyz;
    uvec3 high = uvec3(cell.b.w, cell.c.xy);
    bvec3 backwards = lessThan(ray.inverse, vec3(0));
    uvec3 first = mix(low, high, backwards);
    uvec3 last = mix(high, low, backwards);
    vec4 enter = max(max(bvh_bytes(first.x) * rate.x + early.x, bvh_bytes(first.y) * rate.y + early.y),
                     max(bvh_bytes(first.z) * rate.z + early.z, t_min));
    vec4 leave = min(min(bvh_bytes(last.x) * rate.x + late.x, bvh_bytes(last.y) * rate.y + late.y),
                     min(bvh_bytes(last.z) * rate.z + late.z, t_max));

    // Floats that are not negative sort as their bits do. A miss sorts last, and names no child.
    const uint MISS = 0x7f7ffff0u;
    uvec4 names = uvec4(cell.c.w, cell.c.w >> 4, cell.c.w >> 8, cell.c.w >> 12) & 15u;
    uvec4 keys = mix(uvec4(MISS), (floatBitsToUint(enter) & 0x7ffffff0u) | names, lessThanEqual(enter, leave));
    keys = mix(keys, uvec4(MISS), equal(names, uvec4(0)));
    bvh_order(keys.x, keys.y);
    bvh_order(keys.z, keys.w);
    bvh_order(keys.x, keys.z);
    bvh_order(keys.y, keys.w);
    bvh_order(keys.y, keys.z);
    names = keys & 15u;
    return BvhQueue(cell.a.w, names.x | names.y << 4 | names.z << 8 | names.w << 12, uintBitsToFloat(keys.y & ~15u));
}

// Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection", 2013. Two triangles get the very same number for the
// edge between them, with opposite signs, as long as no multiplication is fused: hence `precise`.
bool bvh_hit_triangle(BvhCell cell, BvhRay ray, float t_min, uint placement, inout BvhHit hit) {
    precise vec3 x = uintBitsToFloat(cell.a.xyz) - ray.origin.x;
    precise vec3 y = uintBitsToFloat(uvec3(cell.a.w, cell.b.xy)) - ray.origin.y;
    precise vec3 z = uintBitsToFloat(uvec3(cell.b.zw, cell.c.x)) - ray.origin.z;
    precise vec3 u = x * ray.across.x + y * ray.across.y + z * ray.across.z;
    precise vec3 v = x * ray.up.x + y * ray.up.y + z * ray.up.z;
    precise vec3 edges = u.zxy * v.yzx - v.zxy * u.yzx;
    float area = edges.x + edges.y + edges.z;
    bool inside = all(greaterThanEqual(edges, vec3(0))) || all(lessThanEqual(edges, vec3(0)));
    vec3 weights = edges / area;
    float t = dot(weights, x * ray.along.x + y * ray.along.y + z * ray.along.z);
    bool nearer = inside && area != 0.0 && t > t_min && t < hit.t;
    if (nearer) hit = BvhHit(t, weights.yz, min(cell.c.y, placement), cell.c.z, cell.c.w);
    return nearer;
}

BvhRay bvh_ray_in_instance(BvhCell cell, vec3 origin, vec3 direction) {
    mat3x4 rows = mat3x4(uintBitsToFloat(cell.a), uintBitsToFloat(cell.b), uintBitsToFloat(cell.c));
    return bvh_ray(vec4(origin, 1) * rows, vec4(direction, 0) * rows);
}

// The nearest hit, from either side, with t in (t_min, t_max); t_min is not negative, and the direction need not be a
// unit. `cells` is aligned to 16 bytes. With `any_hit`, the first one found will do. `instanced` may be false when
// Bvh::instanced is. Give those two as constants where possible, and the code that they rule out is dropped.
BvhHit bvh_trace(Address cells, vec3 origin, vec3 direction, float t_min, float t_max, bool any_hit, bool instanced) {
    BvhHit hit = BvhHit(t_max, vec2(0), NONE, NONE, NONE);
    BvhRay world_ray = bvh_ray(origin, direction);
    BvhRay ray = world_ray;
    uint placement = NONE;

    uvec2 stack[BVH_MAX_DEPTH]; // queues: a waiting one has three children at most, which fit below its reach
    uint depth = 0;
    uint world_depth = 0; // entries below this are outside the present instance
    BvhQueue queue = BvhQueue(0, BVH_NODE * 4, 0.0);
    while (queue.children != 0 || depth > 0) {
        if (queue.children == 0) {
            uvec2 entry = stack[--depth];
            queue = BvhQueue(entry.x, entry.y & 0xfffu, uintBitsToFloat(entry.y & ~0xfffu));
            if (instanced && depth < world_depth) {
                ray = world_ray;
                placement = NONE;
                world_depth = 0;
            }
            if (queue.reach > hit.t) {
                queue.children = 0;
                continue;
            }
        }
        uint place = queue.children & 3u;
        uint kind = queue.children >> 2 & 3u;
        queue.children >>= 4;
        BvhCell cell = bvh_load(cells, queue.first_child + place);

        BvhQueue next = BvhQueue(0, 0, 0.0);
        if (kind == BVH_NODE) {
            next = bvh_hit_node(cell, ray, t_min, hit.t);
        } else if (kind == BVH_TRIANGLE) {
            if (bvh_hit_triangle(cell, ray, t_min, placement, hit) && any_hit) break;
            if (queue.reach > hit.t) queue.children = 0;
        } else if (instanced) {
            Address links = cells + Address(queue.first_child - 1) * BVH_CELL_BYTES;
            uvec2 link = unpackUint2x32(BvhLinkWord(links + place * 8).word);
            next = BvhQueue(link.x, BVH_NODE * 4, 0.0);
            placement = link.y;
            ray = bvh_ray_in_instance(cell, origin, direction);
            world_depth = depth + (queue.children != 0 ? 1 : 0);
        }
        if (next.children != 0) {
            if (queue.children != 0)
                stack[depth++] = uvec2(queue.first_child, (floatBitsToUint(queue.reach) & ~0xfffu) | queue.children);
            queue = next;
        }
    }
    return hit;
}

#endif
