// The renderer's shaders: the table of pipelines that can be made from them, and the descriptor sets that they read.
#pragma once

#include "gpu/descriptors.h"
#include "gpu/pipelines.h"
#include "shared/custom.h"
#include "shared/frame.h"

namespace vt {

inline constexpr VkFormat PICTURE_FORMAT = VK_FORMAT_R8G8B8A8_UNORM;
inline constexpr VkFormat ID_FORMAT = VK_FORMAT_R16G16B16A16_UNORM;
inline constexpr VkFormat HDR_FORMAT = VK_FORMAT_R16G16B16A16_SFLOAT;
inline constexpr VkFormat SHADOW_TEXEL_FORMAT = VK_FORMAT_R32_UINT;
inline constexpr u32 SET_COUNT = 4;
inline constexpr VkShaderStageFlags ALL_STAGES =
    VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT | VK_SHADER_STAGE_COMPUTE_BIT;

enum class Program : u32 {
    Deform,
    Cull,
    Number,
    CullPieces,
    CullClusters,
    RasterSmall,
    RasterLarge,
    Pyramid,
    Samples,
    SamplesCutout,
    ClearShadows,
    ShadowSmall,
    ShadowLarge,
    ShadowTexels,
    Shadow,
    ShadowCutout,
    Ids,
    IdsCutout,
    Depth,
    DepthCutout,
    Overdraw,
    Classify,
    PlanBins,
    Distances,
    Occlude,
    BlurOcclusion,
    ClearGuides,
    Guide,
    Trace,
    FilterTraced,
    Wires,
    Silhouette,
    Survey,
    Shade,
    Forward,
    Layer,
    SortLayers,
    HiddenGlass,
    Backdrop,
    Refract,
    Meter,
    Resolve,
    Proxy,
    CustomSamples, // from here to Effect, the fragment shader is a host for a program's own
    CustomShadowTexels,
    CustomShadow,
    CustomIds,
    CustomDepth,
    CustomLayer,
    Effect,
    Paint, // this and the rest are the 2D layer's, and take PAINT_ bits as their features
    PaintOver,
    PaintLayer,
    Count
};

// The specialisation constants of shaders/common.glsl.
struct Variant {
    u32 features;
    u32 slots;
    u32 vertex;
    u32 options;
};

struct ShaderCode {
    const char* name; // in shaders/
    u64 source_hash;  // see shader_sources.h
    Spirv code;
};

struct BuiltInShaders {
    Slice<const ShaderCode> shaders;
    Slice<const char* const> flags; // that glslc was given
    u64 shared_hash;
};

BuiltInShaders built_in_shaders();
Slice<const PipelineRecipe> program_recipes();
Slice<const BindingRun> set_bindings(u32 set);

// Leaves out the bits that cannot change the program's work, so that as few pipelines as possible are compiled.
PipelineKey program_key(Program program, Variant variant);

inline bool program_is_host(Program program) { return program >= Program::CustomSamples && program <= Program::Effect; }
bool program_is_compute(Program program);
bool program_reads_material(Program program);

} // namespace vt
