// Turns a pose's placements into instanced draws, sorted into batches that each need one pipeline and one material.
#pragma once

#include "scene/pose.h"
#include "shared/frame.h"

namespace vt {

// In the order they are drawn.
enum class Coverage : u32 { Opaque, Masked, Blended, Glass };

struct Batch {
    Coverage coverage;
    u32 material;
    u32 vertex; // VERTEX_ bits
    Range draws;
};

// One primitive for a run of placements. Placements whose vertices move share no draw.
struct DrawPlan {
    u32 primitive;
    Range placements;
    u32 batch;
    bool is_deformed;
};

struct DrawList {
    Slice<Batch> batches;
    Slice<DrawPlan> draws;
    u32 instance_count;
    bool has_blended;
    bool has_glass;
};

// `variant` indexes Model::variants, or is NONE. The list lives in `arena`.
[[nodiscard]] bool draws_build(Arena* arena, const Pose& pose, u32 variant, DrawList* list, Error* error);

} // namespace vt
