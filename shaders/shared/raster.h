// What the compute rasteriser's shaders share: the lists that lead from a scene's instances to its samples.
//
// Every instance of every draw has a run of the scene's cluster numbers, in the order of the draws. A triangle's id is
// its cluster's number, then its place in the cluster. Ids thus never depend on what was culled, and of two surfaces at
// one depth the later has the greater id. A *piece* is one part (see clusters.h) of one instance.
#ifndef VT_SHARED_RASTER_H
#define VT_SHARED_RASTER_H

#include "clusters.h"

SHARED_BEGIN

SHARED_CONST uint MAX_SCENE_CLUSTERS = 1u << (32 - CLUSTER_SHIFT);

// What a view is culled by, in Push::flags.
SHARED_CONST uint CULL_INSTANCES = 1u << 0;
SHARED_CONST uint CULL_CLUSTERS = 1u << 1;
SHARED_CONST uint CULL_BACK_FACES = 1u << 2;
SHARED_CONST uint CULL_FOR_SHADOWS = 1u << 3;
SHARED_CONST uint CULL_OPAQUE = 1u << 4;      // the hardware leaves out these two kinds of draw,
SHARED_CONST uint CULL_TRANSPARENT = 1u << 5; // which compute has drawn
SHARED_CONST uint CULL_UNOUTLINED = 1u << 6;

// The head of a list that shaders append to. It starts with the arguments of the dispatch that works through it.
struct WorkList {
    uint groups_x;
    uint groups_y;
    uint groups_z;
    uint count;
};

// The lists of one round of culling and drawing. The camera has two rounds: what the last frame's depth hides is put
// off to the second, which tests it against the depth of the first. Each shadow map has one.
struct RasterRound {
    WorkList pieces; // put off by the round before
    WorkList candidates;
    WorkList drawn;
    WorkList slices;
    uint spilled;
    uint unused[3];
};

SHARED_CONST uint ROUND_FIRST = 0;
SHARED_CONST uint ROUND_SECOND = 1;
SHARED_CONST uint ROUND_SHADOWS = 2; // and on

// The farthest depth of squares of pixels: 4 wide at level 0, and four times wider at each level.
SHARED_CONST uint PYRAMID_LEVELS = 4;

struct RasterTables {
    mat4 last_view_projection; // that the pyramid was drawn with, until the first round is over
    Address draw_of_piece;
    Address draw_of_cluster;
    Address later_pieces;
    Address candidates;
    Address later_candidates;
    Address drawn;
    Address slices; // of large triangles: an id, then the slice and the number of slices in 16 bits each
    Address rounds;
    // For each sample, its depth over its triangle's id. A row has one sample of each pixel in a row of pixels.
    Address samples;
    Address pyramid;
    uint level_starts[PYRAMID_LEVELS];
    uint slice_capacity;
    uint unused[3];
};

SHARED_END

#endif
