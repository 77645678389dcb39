// The bounds that the cooker keeps for runs of a primitive's triangles, so that those which cannot be seen are skipped.
#ifndef VT_SHARED_CLUSTERS_H
#define VT_SHARED_CLUSTERS_H

#include "types.h"

SHARED_BEGIN

// Cluster n is the run of triangles that starts at n * CLUSTER_SIZE, and part n the run of clusters that starts at
// n * PART_SIZE. The last of either may be short.
SHARED_CONST uint CLUSTER_SHIFT = 7;
SHARED_CONST uint CLUSTER_SIZE = 1u << CLUSTER_SHIFT;
SHARED_CONST uint PART_SIZE = 64;

// Of a cluster or a part, before morphing and skinning, in the space of the stored positions.
struct ClusterBounds {
    vec3 center;
    uint cone_axis; // packed as a normal
    vec3 half_size; // large enough in spite of rounding
    // No triangle's normal is further from the axis, as it unpacks, than the angle that has this sine, which is less
    // than a right angle. Above 1 when there is no such cone. Triangles without area have no normal.
    float cone_sine;
};

SHARED_END

#endif
