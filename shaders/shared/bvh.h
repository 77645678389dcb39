// The ray-tracing tree that scene/bvh.h builds and bvh.glsl walks: an array of 48-byte cells, with the root first.
//
// A software device pays for every word that it loads, and runs both sides of a branch. So nodes are four wide with
// boxes of eight bits a side (Ylitie, Karras and Laine, "Efficient Incoherent Ray Traversal on GPUs Through Compressed
// Wide BVHs", 2017), and every kind of cell has one size, so that one load serves them all.
#ifndef VT_SHARED_BVH_H
#define VT_SHARED_BVH_H

#include "types.h"

SHARED_BEGIN

SHARED_CONST uint BVH_CELL_BYTES = 48;
// The most nodes on a way down from the root, through an instance too. A traversal keeps one entry for each.
SHARED_CONST uint BVH_MAX_DEPTH = 32;
// Boxes are widened by this share of their distance from the ray's origin, which covers the rounding of both tests.
SHARED_CONST float BVH_BOX_SLACK = 1e-6f;

// The kinds of cell.
SHARED_CONST uint BVH_NOTHING = 0;
SHARED_CONST uint BVH_NODE = 1;
SHARED_CONST uint BVH_TRIANGLE = 2;
// A Transform from render space to a mesh's. The cell before its parent's first child holds a BvhLink for each child.
SHARED_CONST uint BVH_INSTANCE = 3;

struct BvhNode {
    vec3 origin;
    uint first_child; // the others follow it
    uint low[3];      // for each axis, a byte for each child: its box starts at origin + byte * scale
    uint high[3];
    uint scale_xy;      // the upper halves of two floats, x's in the low half
    uint scale_z_kinds; // z's in the high half; in the low half, four bits for each child: its kind * 4 + its place
};

struct BvhTriangle {
    vec3 x; // of the three corners
    vec3 y;
    vec3 z;
    uint placement; // NONE under an instance
    uint primitive;
    uint triangle;
};

struct BvhLink {
    uint root; // of the mesh's tree
    uint placement;
};

struct BvhHit {
    float t;
    vec2 barycentrics; // the weights of the second and third corners
    uint placement;    // among the world's; NONE for a miss
    uint primitive;    // into its model's primitives
    uint triangle;     // its corners are the primitive's indices from 3 * triangle
};

SHARED_END

#endif
