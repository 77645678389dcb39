// Draws a scene into a target. frame.cpp shows the order of the passes.
#pragma once

#include "render/gpu_environment.h"
#include "render/scene.h"
#include "render/target.h"
#include "scene/camera.h"

namespace vt {

enum class Background : u32 { Transparent, Environment, Color };
enum class Quality : u32 { Normal, High, Progressive };

enum class Raster : u32 { Auto, Compute, Hardware };

// The public vt_optimization bits that concern a frame.
enum class Optimization : u32 {
    FrustumCulling = 1 << 0,
    ClusterCulling = 1 << 1,
    OcclusionCulling = 1 << 2,
    LightCulling = 1 << 3,
    ShadowReuse = 1 << 4,
    PartialUploads = 1 << 5
};

struct FrameSettings {
    View view;
    const GpuEnvironment* environment;
    f32 environment_rotation; // radians
    bool has_sun;
    Vec3 to_sun;
    bool has_shadows;
    bool has_ground;
    bool is_metered;
    f32 exposure; // a factor
    Background background;
    Vec3 background_color; // linear
    u32 tonemap;           // a TONEMAP_ constant
    bool is_forward;
    Quality quality;
    u32 channel; // a CHANNEL_ constant, or NONE
    Raster raster;
    u32 disabled; // Optimization bits
    u32 planes;   // a bit for each PlaneIndex
    bool has_grid;
    bool has_wireframe;
    const SceneInstance* outlined_instance; // may be null
    u32 outlined;                           // one of its nodes, or NONE for all
};

inline bool is_enabled(const FrameSettings& settings, Optimization wanted) {
    return !(settings.disabled & u32(wanted));
}

// High quality takes many submissions, so that none runs for long.
struct FrameStep {
    StepKind kind;
    u32 rays;   // that each pixel has from earlier rounds
    Range rows; // starts at a whole tile
};

inline bool step_makes_picture(const FrameStep& step) {
    return step.kind == StepKind::Picture || step.kind == StepKind::TracedPicture;
}

inline bool step_marks(const FrameStep& step) {
    return step.kind == StepKind::Wires || step.kind == StepKind::Silhouette;
}

// Returns once the step is submitted. With transparent surfaces it waits for the GPU too, since only then is it known
// whether their layers found room.
[[nodiscard]] bool frame_submit(Renderer* renderer, Scene* scene, Target* target, const FrameSettings& settings,
                                FrameStep step, Error* error);

// Submits the steps that the settings' quality and planes call for.
[[nodiscard]] bool frame_draw(Renderer* renderer, Scene* scene, Target* target, const FrameSettings& settings,
                              Error* error);

// Goes through a step without the GPU, and appends the keys of the pipelines that it would lack.
[[nodiscard]] bool frame_rehearse(Renderer* renderer, Scene* scene, Target* target, const FrameSettings& settings,
                                  FrameStep step, Array<PipelineKey>* missing, Error* error);

// Starts to compile what frame_draw would lack, and says whether it would now start at once.
[[nodiscard]] bool frame_prepare(Renderer* renderer, Scene* scene, Target* target, const FrameSettings& settings,
                                 bool* is_ready, Error* error);

struct PassTime {
    const char* name;
    f64 milliseconds;
};

struct FrameTimes {
    u32 options; // OPTION_ bits
    f64 cpu_ms;
    f64 gpu_ms;
    u64 triangles;
    u64 shadow_triangles;
    u32 pass_count;
    PassTime passes[MAX_TIMED_PASSES]; // each name once
};

// Waits for the last frame.
[[nodiscard]] bool frame_times(Renderer* renderer, FrameTimes* times, Error* error);

} // namespace vt
