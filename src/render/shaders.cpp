#include "render/shaders.h"

#include "shared/material.h"

namespace vt {
namespace {

// An array for each file of shaders/, such as CULL_COMP for cull.comp, and their table. See tools/embed_shaders.cpp.
#include "shaders.inc"

struct Row {
    Program program;
    PipelineRecipe recipe;
    Variant relevant;
};

constexpr u32 SHAPE = VERTEX_LINES | VERTEX_POINTS;
constexpr u32 UV_FEATURES = FEATURE_SECOND_UV | FEATURE_FURTHER_UV;
constexpr u32 ALPHA_VERTEX = SHAPE | VERTEX_COLORS | VERTEX_UV0 | VERTEX_UV1;
constexpr u32 SAMPLES = OPTION_MULTISAMPLED | OPTION_COMPUTED_SAMPLES;
constexpr u32 LIGHTING = SAMPLES | OPTION_LIGHTS | OPTION_LIGHT_GRID | OPTION_SHADOWS | OPTION_COMPUTED_SHADOWS;
constexpr u32 COMPOSITING = SAMPLES | OPTION_FORWARD | OPTION_LAYERS;

constexpr Variant POSITIONS = {0, 0, SHAPE, SAMPLES};
constexpr Variant CUTOUT = {UV_FEATURES | FEATURE_BLEND, 1u << SLOT_BASE_COLOR, ALPHA_VERTEX, SAMPLES};
constexpr Variant CASTER = {UV_FEATURES | FEATURE_MASK | FEATURE_BLEND | FEATURE_TRANSMISSION | FEATURE_VOLUME,
                            1u << SLOT_BASE_COLOR | 1u << SLOT_METAL_ROUGHNESS | 1u << SLOT_TRANSMISSION, ALPHA_VERTEX,
                            0};
constexpr Variant OPAQUE = {~(FEATURE_MASK | FEATURE_BLEND), ~0u, ~0u,
                            LIGHTING | OPTION_OCCLUSION | OPTION_TRACED | OPTION_CHANNEL};
constexpr Variant FORWARD = {OPAQUE.features | FEATURE_MASK, OPAQUE.slots, OPAQUE.vertex, OPAQUE.options};
constexpr Variant SURVEY = {UV_FEATURES | FEATURE_DOUBLE_SIDED | FEATURE_DERIVED_TANGENTS,
                            1u << SLOT_BASE_COLOR | 1u << SLOT_NORMAL, ~0u, SAMPLES};
constexpr Variant TRANSPARENT = {~FEATURE_DOUBLE_SIDED, ~0u, ~0u, LIGHTING | OPTION_SKY};
constexpr Variant CUSTOM_CUTOUT = {FEATURE_BLEND | FEATURE_DERIVED_TANGENTS | FEATURE_DISCARDS, ~0u, ~0u, SAMPLES};
constexpr Variant CUSTOM_CASTER = {FEATURE_MASK | FEATURE_BLEND | FEATURE_DERIVED_TANGENTS, ~0u, ~0u, 0};
constexpr Variant CUSTOM_LAYER = {FEATURE_BLEND | FEATURE_UNLIT | FEATURE_DERIVED_TANGENTS, ~0u, ~0u,
                                  LIGHTING | OPTION_OCCLUSION | OPTION_TRACED};

constexpr Row compute(Program program, Spirv code, u32 options) { return {program, {code}, {0, 0, 0, options}}; }

// Shadow maps run from 0 at the light; the camera's depth is reversed. Of two surfaces at one depth the later shows.
constexpr PipelineRecipe caster(Spirv vertex, Spirv fragment) {
    return {{}, vertex, fragment, VK_FORMAT_UNDEFINED, VK_COMPARE_OP_LESS, true, true};
}

constexpr PipelineRecipe nearest(Spirv vertex, Spirv fragment, VkFormat color) {
    return {{}, vertex, fragment, color, VK_COMPARE_OP_GREATER_OR_EQUAL, true};
}

constexpr PipelineRecipe tested(Spirv vertex, Spirv fragment, VkFormat color, VkCompareOp test) {
    return {{}, vertex, fragment, color, test};
}

constexpr Row painting(Program program, VkFormat color, bool blends) {
    return {program,
            {.vertex = slice_of(PAINT_VERT), .fragment = slice_of(PAINT_FRAG), .color = color, .blends = blends},
            {~0u}};
}

constexpr VkFormat NO_COLOR = VK_FORMAT_UNDEFINED;
constexpr Spirv PLACE = slice_of(DEPTH_VERT);
constexpr Spirv SURFACE = slice_of(SURFACE_VERT);

constexpr PipelineRecipe layered(Spirv fragment) {
    return {
        .vertex = SURFACE, .fragment = fragment, .depth_test = VK_COMPARE_OP_GREATER_OR_EQUAL, .biases_depth = true};
}

constexpr Row ROWS[] = {
    compute(Program::Deform, slice_of(DEFORM_COMP), 0),
    compute(Program::Cull, slice_of(CULL_COMP), OPTION_PYRAMID),
    compute(Program::Number, slice_of(NUMBER_COMP), 0),
    compute(Program::CullPieces, slice_of(CULL_PIECES_COMP), OPTION_PYRAMID),
    compute(Program::CullClusters, slice_of(CULL_CLUSTERS_COMP), OPTION_PYRAMID),
    compute(Program::RasterSmall, slice_of(RASTER_SMALL_COMP), OPTION_MULTISAMPLED),
    compute(Program::RasterLarge, slice_of(RASTER_LARGE_COMP), OPTION_MULTISAMPLED),
    compute(Program::Pyramid, slice_of(PYRAMID_COMP), OPTION_MULTISAMPLED),
    {Program::Samples, {{}, PLACE, slice_of(SAMPLES_FRAG)}, POSITIONS},
    {Program::SamplesCutout, {{}, SURFACE, slice_of(SAMPLES_CUTOUT_FRAG)}, CUTOUT},
    compute(Program::ClearShadows, slice_of(CLEAR_SHADOWS_COMP), 0),
    compute(Program::ShadowSmall, slice_of(RASTER_SMALL_SHADOW_COMP), 0),
    compute(Program::ShadowLarge, slice_of(RASTER_LARGE_SHADOW_COMP), 0),
    {Program::ShadowTexels,
     {.vertex = SURFACE, .fragment = slice_of(CASTER_TEXELS_FRAG), .clamps_depth = true},
     CASTER},
    {Program::Shadow, caster(PLACE, {}), {}},
    {Program::ShadowCutout, caster(SURFACE, slice_of(CASTER_FRAG)), CASTER},
    {Program::Ids, nearest(PLACE, slice_of(IDS_FRAG), ID_FORMAT), POSITIONS},
    {Program::IdsCutout, nearest(SURFACE, slice_of(CUTOUT_FRAG), ID_FORMAT), CUTOUT},
    {Program::Depth, nearest(PLACE, {}, NO_COLOR), POSITIONS},
    {Program::DepthCutout, nearest(SURFACE, slice_of(CUTOUT_FRAG), NO_COLOR), CUTOUT},
    {Program::Overdraw, tested(PLACE, slice_of(OVERDRAW_FRAG), NO_COLOR, VK_COMPARE_OP_ALWAYS), POSITIONS},
    compute(Program::Classify, slice_of(CLASSIFY_COMP), SAMPLES),
    compute(Program::PlanBins, slice_of(PLAN_BINS_COMP), 0),
    compute(Program::Distances, slice_of(DISTANCES_COMP), SAMPLES | OPTION_GROUND),
    compute(Program::Occlude, slice_of(OCCLUDE_COMP), SAMPLES),
    compute(Program::BlurOcclusion, slice_of(BLUR_OCCLUSION_COMP), 0),
    compute(Program::ClearGuides, slice_of(CLEAR_GUIDES_COMP), OPTION_GROUND),
    {Program::Guide, {slice_of(GUIDE_COMP)}, {OPAQUE.features, OPAQUE.slots, OPAQUE.vertex, SAMPLES}},
    compute(Program::Trace, slice_of(TRACE_COMP), OPTION_LIGHTS | OPTION_INSTANCED),
    compute(Program::FilterTraced, slice_of(FILTER_TRACED_COMP), 0),
    compute(Program::Wires, slice_of(WIRES_COMP), SAMPLES),
    compute(Program::Silhouette, slice_of(SILHOUETTE_COMP), SAMPLES),
    {Program::Survey, {slice_of(SURVEY_COMP)}, SURVEY},
    {Program::Shade, {slice_of(SHADE_COMP)}, OPAQUE},
    {Program::Forward, tested(SURFACE, slice_of(FORWARD_FRAG), HDR_FORMAT, VK_COMPARE_OP_EQUAL), FORWARD},
    {Program::Layer, layered(slice_of(LAYER_FRAG)), TRANSPARENT},
    compute(Program::SortLayers, slice_of(SORT_LAYERS_COMP), 0),
    {Program::HiddenGlass, tested(PLACE, slice_of(HIDDEN_GLASS_FRAG), NO_COLOR, VK_COMPARE_OP_LESS), POSITIONS},
    compute(Program::Backdrop, slice_of(BACKDROP_COMP), COMPOSITING),
    compute(Program::Refract, slice_of(REFRACT_COMP), 0),
    compute(Program::Meter, slice_of(METER_COMP), COMPOSITING),
    compute(Program::Resolve, slice_of(RESOLVE_COMP),
            ~(OPTION_LIGHTS | OPTION_LIGHT_GRID | OPTION_INSTANCED | OPTION_PYRAMID)),
    compute(Program::Proxy, slice_of(PROXY_COMP), 0),
    {Program::CustomSamples, {{}, SURFACE, slice_of(CUSTOM_SAMPLES_FRAG)}, CUSTOM_CUTOUT},
    {Program::CustomShadowTexels,
     {.vertex = SURFACE, .fragment = slice_of(CUSTOM_CASTER_TEXELS_FRAG), .clamps_depth = true},
     CUSTOM_CASTER},
    {Program::CustomShadow, caster(SURFACE, slice_of(CUSTOM_CASTER_FRAG)), CUSTOM_CASTER},
    {Program::CustomIds, nearest(SURFACE, slice_of(CUSTOM_CUTOUT_FRAG), ID_FORMAT), CUSTOM_CUTOUT},
    {Program::CustomDepth, nearest(SURFACE, slice_of(CUSTOM_CUTOUT_FRAG), NO_COLOR), CUSTOM_CUTOUT},
    {Program::CustomLayer, layered(slice_of(CUSTOM_LAYER_FRAG)), CUSTOM_LAYER},
    {Program::Effect, {{}, slice_of(EFFECT_VERT), slice_of(EFFECT_FRAG), PICTURE_FORMAT}, {}},
    painting(Program::Paint, PICTURE_FORMAT, false),
    painting(Program::PaintOver, PICTURE_FORMAT, true),
    painting(Program::PaintLayer, HDR_FORMAT, true),
};

struct Recipes {
    PipelineRecipe at[u32(Program::Count)];
};

constexpr Recipes RECIPES = [] {
    static_assert(count_of(ROWS) == u32(Program::Count));
    Recipes recipes = {};
    for (u32 i = 0; i < count_of(ROWS); i++) {
        VT_ASSERT(u32(ROWS[i].program) == i);
        recipes.at[i] = ROWS[i].recipe;
    }
    return recipes;
}();

constexpr VkShaderStageFlags SHADING_STAGES = VK_SHADER_STAGE_FRAGMENT_BIT | VK_SHADER_STAGE_COMPUTE_BIT;

constexpr BindingRun FRAME_BINDINGS[] = {
    {BIND_FRAME, 1, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, ALL_STAGES},
    {BIND_PICTURE, BIND_RADIANCE - BIND_PICTURE, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, VK_SHADER_STAGE_COMPUTE_BIT},
    {BIND_RADIANCE, BIND_DEPTH - BIND_RADIANCE, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, SHADING_STAGES},
    {BIND_DEPTH, BIND_SHADOW_TEXELS - BIND_DEPTH, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, SHADING_STAGES},
    {BIND_SHADOW_TEXELS, 1, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, SHADING_STAGES},
};
constexpr BindingRun TEXTURE_BINDINGS[] = {{0, SLOT_COUNT, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, SHADING_STAGES}};
constexpr BindingRun MATERIAL_BINDINGS[] = {{0, 1, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, SHADING_STAGES}};

constexpr BindingRun CUSTOM_BINDINGS[] = {
    {CUSTOM_PARAMETERS, 1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC, VK_SHADER_STAGE_FRAGMENT_BIT},
    {CUSTOM_STORAGE, 1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, VK_SHADER_STAGE_FRAGMENT_BIT},
    {CUSTOM_TEXTURES, CUSTOM_TEXTURE_COUNT, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, VK_SHADER_STAGE_FRAGMENT_BIT},
};

// The attributes that a material has a use for.
u32 wanted_vertex_bits(const Variant& variant) {
    if (variant.options & OPTION_CHANNEL) return ~0u;
    u32 bits = SHAPE | VERTEX_COLORS;
    if (!(variant.features & FEATURE_UNLIT)) bits |= VERTEX_NORMALS;
    if (variant.slots) bits |= VERTEX_UV0 | (variant.features & FEATURE_SECOND_UV ? VERTEX_UV1 : 0);
    if ((variant.slots & (1u << SLOT_NORMAL | 1u << SLOT_CLEARCOAT_NORMAL)) || (variant.features & FEATURE_ANISOTROPY))
        bits |= VERTEX_TANGENTS;
    return bits;
}

} // namespace

BuiltInShaders built_in_shaders() { return {slice_of(BUILT_IN_SHADERS), slice_of(GLSLC_FLAGS), SHARED_HEADERS_HASH}; }

Slice<const PipelineRecipe> program_recipes() { return slice_of(RECIPES.at); }

Slice<const BindingRun> set_bindings(u32 set) {
    if (set == SET_FRAME) return slice_of(FRAME_BINDINGS);
    if (set == SET_CUSTOM) return slice_of(CUSTOM_BINDINGS);
    return set == SET_TEXTURES ? slice_of(TEXTURE_BINDINGS) : slice_of(MATERIAL_BINDINGS);
}

PipelineKey program_key(Program program, Variant variant) {
    const Variant& relevant = ROWS[u32(program)].relevant;
    variant.features &= relevant.features;
    variant.slots &= relevant.slots;
    variant.options &= relevant.options;
    variant.vertex &= relevant.vertex & (program_is_host(program) ? ~0u : wanted_vertex_bits(variant));
    const VkPrimitiveTopology topology = variant.vertex & VERTEX_POINTS  ? VK_PRIMITIVE_TOPOLOGY_POINT_LIST
                                         : variant.vertex & VERTEX_LINES ? VK_PRIMITIVE_TOPOLOGY_LINE_LIST
                                                                         : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
    return {u32(program),
            {variant.features, variant.slots, variant.vertex, variant.options},
            topology,
            variant.options & OPTION_MULTISAMPLED ? 4u : 1u,
            program != Program::ShadowTexels && program != Program::CustomShadowTexels && program < Program::Effect &&
                !(variant.options & OPTION_COMPUTED_SAMPLES)};
}

bool program_is_compute(Program program) { return ROWS[u32(program)].recipe.compute.count != 0; }
bool program_reads_material(Program program) { return ROWS[u32(program)].relevant.slots != 0; }

} // namespace vt
