// From the scene's cluster numbers and triangle ids (see shared/raster.h) to what they stand for.
#ifndef NUMBERING_GLSL
#define NUMBERING_GLSL

#include "common.glsl"

#define draw_at(index) Draws(frame.draws).at[index]

uint clusters_of(uint primitive_count) { return (primitive_count + CLUSTER_SIZE - 1) >> CLUSTER_SHIFT; }
uint parts_of(uint cluster_count) { return (cluster_count + PART_SIZE - 1) / PART_SIZE; }

struct PlacedCluster {
    uint draw;
    uint transform;
    uint cluster; // within the primitive
};

PlacedCluster place_cluster(uint number) {
    uint draw = Words(frame.raster.draw_of_cluster).at[number];
    uint within = number - draw_at(draw).first_cluster, count = max(clusters_of(draw_at(draw).primitive_count), 1);
    uint instance = within / count;
    return PlacedCluster(draw, draw_at(draw).first_transform + instance, within - instance * count);
}

#endif
