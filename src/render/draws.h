// Turns the placements of poses into instanced draws, sorted into batches that each need one pipeline and one material.
#pragma once

#include "scene/pose.h"
#include "shared/frame.h"

namespace vt {

inline constexpr u64 MAX_SHADER_ARRAY = 2 * GIB - MIB; // a driver may find an element by a signed 32-bit offset

// In the order they are drawn.
enum class Coverage : u32 { Opaque, Masked, Blended, Glass };

struct Batch {
    Coverage coverage;
    u32 material; // among the scene's
    u32 vertex;   // VERTEX_ bits
    u32 flags;    // the DRAW_ bits that its draws share
    Range draws;
};

// One primitive for a run of placements. Placements whose vertices move share no draw.
struct DrawPlan {
    u32 primitive;
    Range placements;
    u32 batch;
    bool is_deformed;
    u32 first_cluster;
    u32 first_piece;
    u32 source; // whose primitive and placements these are
};

// What the compute rasteriser has to work through. Masked surfaces, points and lines are left to the hardware.
struct Workload {
    u64 triangles;
    u64 pieces; // see shared/raster.h
};

struct DrawList {
    Slice<Batch> batches;
    Slice<DrawPlan> draws;
    u32 instance_count;
    u64 cluster_count;
    Workload opaque;
    Workload transparent; // which the debug views show as opaque
    bool has_blended;
    bool has_glass;
};

// Of triangles, lines or points.
u32 primitive_count(const Primitive& primitive);

// What is drawn in place of one of a model's materials.
struct Replacement {
    const Material* values; // null for nothing
    u32 material;           // among the scene's
};

struct DrawSource {
    const Pose* pose;
    u32 variant; // into Model::variants, or NONE
    Slice<const Material> materials;
    u32 first_material;                    // where those stand among the scene's. Sources of one model may share them
    Slice<const Replacement> replacements; // for each material, or empty
};

// The list lives in `arena`.
[[nodiscard]] bool draws_build(Arena* arena, Slice<const DrawSource> sources, DrawList* list, Error* error);

} // namespace vt
